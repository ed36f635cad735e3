//! From LLVM's module to one object, or to one for each part of a large module.

use inkwell::module::Module as LlvmModule;

use crate::Result;
use crate::cli::backend::{GENERATE, OPTIMIZE, process};
use crate::cli::job::Job;
use crate::cli::progress;
use crate::cli::steps::Step;
use crate::llvm::native::parts::{Parts, Spread, Task};
use crate::llvm::native::{Compiler, Session};

const CUT: Step = Step { name: "cut into parts", ..OPTIMIZE };
const COMPILE_PARTS: Step = Step { name: "compile the parts", ..GENERATE };

pub(super) fn compile(
    job: &mut Job<'_>,
    module: &LlvmModule<'_>,
    compiler: &Compiler<'_>,
    session: &Session,
) -> Result<Vec<Vec<u8>>> {
    let native = &job.args.native;
    let optimize = |job: &mut Job<'_>| {
        job.steps.begin(OPTIMIZE);
        compiler.optimize(module, session, &mut job.diagnostics)
    };
    // The user's own passes may need to see the whole module.
    let has_own_passes = native.llvm_passes.is_some();
    if has_own_passes {
        optimize(job)?;
    }
    if native.settings.are_usual() && !native.program.dump_object_file {
        job.steps.begin(CUT);
        if let Some(parts) = Parts::of(module, compiler, native.program.codegen_units.map(usize::from))? {
            return compile_parts(job, parts, module, compiler, session);
        }
    }
    if native.optimizes() && !has_own_passes {
        optimize(job)?;
    }
    job.steps.begin(GENERATE);
    Ok(vec![compiler.generate(module, session, &mut job.diagnostics)?])
}

fn compile_parts(
    job: &mut Job<'_>,
    parts: Parts,
    module: &LlvmModule<'_>,
    compiler: &Compiler<'_>,
    session: &Session,
) -> Result<Vec<Vec<u8>>> {
    job.steps.begin(COMPILE_PARTS);
    let (file, threads) = (job.input_name(), rayon::current_num_threads());
    let progress = |done, count| progress::show(format!("{file}: {}: {done} of {count} done", COMPILE_PARTS.name));
    let in_copies = |count, task: &Task<'_>| process::in_copies(count, threads, task, |done| progress(done, count));
    let spread = Spread { threads, stack_size: process::stack_size() / 4, in_copies: &in_copies, progress: &progress };
    let pieces = parts.compile(module, compiler, session, &spread, &mut job.diagnostics)?;
    if threads == 1 {
        job.steps
            .itemize(pieces.iter().zip(1..).map(|(piece, number)| (format!("part {number}"), piece.processor_time)));
    }
    Ok(pieces.into_iter().map(|piece| piece.object).collect())
}
