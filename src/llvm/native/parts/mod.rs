//! Optimises and compiles a large module in parts, on several threads.
//!
//! `survey` reads which symbol needs which, and `cut` gives each a part, from the module alone. The first part is made
//! from the module itself. For each other, a thread reads the module's bitcode into a context of its own, skipping the
//! functions that it does not need, and `carve` turns the rest into declarations. At `-O0`, each part is carved from the
//! module in a copy of the process instead.

mod assembly;
mod carve;
mod cut;
mod forecast;
mod graph;
mod survey;

use std::cmp::Reverse;
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use inkwell::module::Module;
use rustc_hash::FxHashSet;

use self::cut::Cut;
use self::forecast::Effort;
use self::graph::Graph;
use super::generate::Generation;
use super::machine::Machine;
use super::places::Places;
use super::plan::Plan;
use super::{Compiler, Format, OptLevel, Session};
use crate::llvm::read;
use crate::{Diagnostic, Error, Result, Severity, Source};

/// The systems whose linkers are known to join the parts as this module expects.
const SYSTEMS: [&str; 5] = ["linux", "freebsd", "netbsd", "openbsd", "fuchsia"];

/// What the parts could not find out once the local symbols are shared: which never change, and what each function
/// may do. It takes about 1% of the pipeline's time.
const WHOLE_MODULE_PASSES: &str = "globalopt,cgscc(function-attrs)";

/// Compiles the part with a number.
pub(crate) type Task<'a> = dyn Fn(usize) -> Option<Vec<u8>> + 'a;
/// The result of each task, and how long it took.
type Timed = Vec<(Vec<u8>, Duration)>;

/// How to spread the work. None of this changes the result.
pub(crate) struct Spread<'a> {
    pub threads: usize,
    pub stack_size: usize,
    /// Does some numbered tasks, each on a copy of the process, and returns their results unless one has failed.
    pub in_copies: &'a dyn Fn(usize, &Task<'_>) -> Option<Timed>,
    /// Is told how many parts are done, and how many there are.
    pub progress: &'a (dyn Fn(usize, usize) + Sync),
}

/// One part, compiled.
pub(crate) struct Piece {
    pub object: Vec<u8>,
    /// That of the whole process, so it is the part's own only on one thread.
    pub processor_time: Duration,
}

/// What all threads read.
struct Work<'a> {
    graph: &'a Graph,
    cut: &'a Cut,
    fingerprint: u64,
    plan: &'a Plan,
    places: &'a Places,
    follows_code_model: bool,
    pipeline: Option<String>,
}

type Outcome = (Option<Piece>, Vec<Diagnostic>);

fn processor_time() -> Duration {
    let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is to a live `timespec`.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &raw mut now) };
    Duration::new(now.tv_sec as u64, now.tv_nsec as u32)
}

fn timed(work: impl FnOnce() -> Result<(Vec<u8>, Vec<Diagnostic>)>) -> Outcome {
    let start = processor_time();
    match work() {
        Ok((object, warnings)) => (Some(Piece { object, processor_time: processor_time() - start }), warnings),
        Err(error) => (None, error.into_diagnostics()),
    }
}

impl Work<'_> {
    /// Returns the object, and what LLVM has said.
    fn compile(
        &self,
        part: usize,
        module: &Module<'_>,
        machine: &Machine,
        session: &Session,
    ) -> Result<(Vec<u8>, Vec<Diagnostic>)> {
        carve::carve(module, self.graph, self.cut, part, self.fingerprint)?;
        debug_assert_eq!(read::verify(module), Ok(()));
        if let Some(pipeline) = &self.pipeline {
            machine.run_passes(module, pipeline, &[])?;
        }
        let generation = Generation { module, session, machine, format: Format::Object, places: self.places };
        generation.run().map(|(code, messages)| (code.bytes, messages))
    }

    fn read_and_compile(&self, part: usize, bitcode: &Source) -> Outcome {
        timed(|| {
            let (session, machine) = (Session::new(), Machine::new(self.plan.clone()));
            let request = read::Request { is_lazy: true, ..read::Request::default() };
            let module = read::parse(bitcode, session.context(), &request)?;
            machine.adopt(&module)?;
            if self.follows_code_model {
                machine.follow_code_model(&module);
            }
            self.compile(part, &module, &machine, &session)
        })
    }

    /// The outcome of each part, in order.
    fn run(&self, bitcode: &Source, first: impl FnOnce() -> Outcome, spread: &Spread<'_>) -> Vec<Outcome> {
        let count = self.cut.parts.len();
        let mut waiting: Vec<_> = (1..count).collect();
        // The largest is taken first, so that no thread starts on a long one when the others are done.
        waiting.sort_by_key(|&part| (self.cut.parts[part].size, Reverse(part)));
        let (progress, waiting, done) = (spread.progress, Mutex::new(waiting), Mutex::new(Vec::new()));
        let finish = |part, outcome| {
            let mut done = done.lock().expect("no thread panics");
            done.push((part, outcome));
            progress(done.len(), count);
        };
        let next = || waiting.lock().expect("no thread panics").pop();
        let serve = || {
            while let Some(part) = next() {
                finish(part, self.read_and_compile(part, bitcode));
            }
        };
        progress(0, count);
        thread::scope(|scope| {
            for _ in 1..spread.threads.min(count) {
                // If the system refuses a thread, the others do its share.
                _ = thread::Builder::new().stack_size(spread.stack_size).spawn_scoped(scope, serve);
            }
            finish(0, first());
            serve();
        });
        let mut done = done.into_inner().expect("no thread panics");
        done.sort_by_key(|(part, _)| *part);
        done.into_iter().map(|(_, outcome)| outcome).collect()
    }
}

/// A function that several parts have would otherwise be complained of by each.
fn gather(outcomes: Vec<Outcome>, warnings: &mut Vec<Diagnostic>) -> Result<Vec<Piece>> {
    let (mut pieces, mut said, mut seen) = (Vec::new(), Vec::new(), FxHashSet::default());
    for (piece, diagnostics) in outcomes {
        pieces.extend(piece);
        for diagnostic in diagnostics {
            if diagnostic.severity != Severity::Remark && seen.insert(format!("{diagnostic:?}")) {
                said.push(diagnostic);
            }
        }
    }
    if said.iter().any(|diagnostic| diagnostic.severity == Severity::Error) {
        return Err(Error::new(said));
    }
    warnings.extend(said);
    Ok(pieces)
}

/// A module that is worth cutting, and how.
pub(crate) struct Parts {
    graph: Graph,
    cut: Cut,
    effort: Effort,
    /// What is left to run on each part.
    pipeline: Option<String>,
}

impl Parts {
    /// `None` if the module is best compiled whole. `count` is the most parts, in place of what suits its size.
    ///
    /// The parts go through the pipeline of the compiler's level. Passes that the user has listed must have run.
    pub(crate) fn of(module: &Module<'_>, compiler: &Compiler<'_>, count: Option<usize>) -> Result<Option<Self>> {
        let (machine, options) = (compiler.machine.as_ref().expect("native code has a target"), compiler.options);
        let is_served = machine.triple.split('-').any(|word| SYSTEMS.iter().any(|system| word.starts_with(system)));
        if count == Some(1) || !is_served || options.target.split_dwarf_file.is_some() {
            return Ok(None);
        }
        let pipeline = options.pipeline().filter(|_| options.passes.is_none());
        let effort = match (options.level, &pipeline) {
            (Some(OptLevel::O0), _) => Effort::GenerateQuickly,
            (_, Some(_)) => Effort::Optimize,
            (_, None) => Effort::Generate,
        };
        let plan = || {
            let graph = survey::survey(module)?;
            Some(Self { cut: cut::cut(&graph, effort, count)?, graph, effort, pipeline: pipeline.clone() })
        };
        let parts = plan();
        if parts.is_none() || effort != Effort::Optimize {
            return Ok(parts);
        }
        machine.run_passes(module, WHOLE_MODULE_PASSES, &[])?;
        Ok(plan())
    }

    /// Returns an object for each part, and leaves the module of no further use.
    pub(crate) fn compile(
        self,
        module: &Module<'_>,
        compiler: &Compiler<'_>,
        session: &Session,
        spread: &Spread<'_>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Vec<Piece>> {
        let machine = compiler.machine.as_ref().expect("native code has a target");
        let work = Work {
            graph: &self.graph,
            cut: &self.cut,
            fingerprint: survey::fingerprint(module, &self.graph),
            plan: machine.plan(),
            places: &compiler.places,
            follows_code_model: compiler.follows_code_model(),
            pipeline: self.pipeline,
        };
        let compile = |part| work.compile(part, module, machine, session);
        // At `-O0`, bitcode would cost what a second core saves. A copy has no way to report, so if LLVM has anything to
        // say, the parts are compiled again.
        let silently = |part| compile(part).ok().filter(|(_, said)| said.is_empty()).map(|(object, _)| object);
        if self.effort == Effort::GenerateQuickly
            && let Some(pieces) = (spread.in_copies)(self.cut.parts.len(), &silently)
        {
            return Ok(pieces.into_iter().map(|(object, processor_time)| Piece { object, processor_time }).collect());
        }
        let bitcode = Source::new(module.get_name().to_string_lossy(), carve::bitcode_for_others(module, &self.graph));
        gather(work.run(&bitcode, || timed(|| compile(0)), spread), warnings)
    }
}
