//! Lowers OpenMP to calls of LLVM's runtime, with the ABI that Clang and Flang use.
//!
//! A function is lowered in one walk from first op to last, which moves each op to the end of the code so far. What runs
//! on another thread is first built in a region of its own, and then becomes a function. So inner constructs leave
//! before outer ones, and no op is copied twice.

mod atomics;
mod cancellation;
mod code;
mod data;
mod debug;
mod loops;
mod module;
mod outline;
mod recipes;
mod refusals;
mod runtime;
mod targets;
mod tasks;
mod teams;
mod types;
mod worksharing;

use self::code::{Frame, Lowerer};
pub(super) use self::module::{ATTRIBUTE, MODULE_ATTRIBUTE};
pub(super) use self::recipes::SURVEY;
use super::Omp;
use super::structure::{is_loop_wrapper, is_omp};
use crate::convert::{Attempt, Conversion, INDEX_WIDTH, Lower, Old, Rewriter, Stage};
use crate::ir::def::Traits;
use crate::ir::metadata::NodeRef;
use crate::ir::{OpRef, Opcode};
use crate::pass::{NamedPass, Passes};

pub(super) const LOWER: Lower = Lower(Stage::Export, lower);

pub(super) const PASSES: Passes = Passes(&[
    NamedPass::new("convert-omp-to-llvm", "Lower omp to calls of LLVM's OpenMP runtime", |options| {
        Conversion::of_dialect("omp").reading(options, &[INDEX_WIDTH])
    }),
    NamedPass::new("convert-openmp-to-llvm", "Give omp ops LLVM's types, and keep them", |options| {
        Conversion::with(|op| is_omp(op).then_some(types::RETYPE)).reading(options, &[INDEX_WIDTH])
    }),
]);

/// The first op that the driver offers takes all the others of its function with it.
fn lower(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let root = r.read().root();
    if is_omp(root) && root.is(Traits::SYMBOL) {
        refusals::check_recipe(root)?;
        r.replace(old, &[]);
        return Ok(());
    }
    root.walk().filter(|&op| is_omp(op)).try_for_each(|op| refusals::check(op, r.config))?;
    loops::transform(r)?;

    let root = r.read().root();
    let (function, subprogram, blocks) =
        (root.id(), root.subprogram().map(NodeRef::id), root.blocks().collect::<Vec<_>>());
    let mut frame = Frame::new(blocks[0], r.body().create_block(), subprogram);
    for block in blocks {
        if r.read().ops(block).any(is_omp) {
            let ops = r.read().ops(block).map(OpRef::id).collect();
            Lowerer::new(r, &mut frame, block, function).lower_ops(ops)?;
        } else {
            Lowerer::new(r, &mut frame, block, function).note_declarations(block);
        }
    }
    r.body().erase_block(frame.descriptions);
    Ok(())
}

/// Whether an op only describes something to the ops that use it.
fn is_description(opcode: Opcode) -> bool {
    matches!(opcode, Omp::MapInfo | Omp::MapBounds | Omp::NewCli)
}

/// Whether the code for an op itself may name the thread that runs it.
fn needs_thread(opcode: Opcode) -> bool {
    let is_atomic = matches!(opcode, Omp::AtomicRead | Omp::AtomicWrite | Omp::AtomicUpdate | Omp::AtomicCapture);
    !is_atomic
        && !matches!(
            opcode,
            Omp::Flush | Omp::Scan | Omp::Simd | Omp::CanonicalLoop | Omp::TargetData | Omp::WorkshareLoop
        )
}

impl Lowerer<'_> {
    /// Appends the code for the current op.
    fn construct(&mut self) -> Attempt<()> {
        match self.this().opcode() {
            Omp::Parallel => self.parallel(),
            Omp::Teams => self.teams(),
            Omp::Sections => self.sections(),
            // One thread is a valid way to share out the statements of a `workshare`.
            Omp::Single | Omp::Workshare => self.single(),
            Omp::Master | Omp::Masked => self.masked(),
            Omp::Workdistribute => self.first_team(),
            Omp::Critical => self.critical(),
            Omp::OrderedRegion => self.ordered_region(),
            Omp::Ordered => self.doacross_point(),
            Omp::Barrier => self.barrier(runtime::Site::EXPLICIT_BARRIER),
            Omp::Flush => self.flush(),
            Omp::Threadprivate => self.threadprivate(),
            Omp::CanonicalLoop => self.canonical_loop(),
            Omp::Scan => self.scan_point(),
            opcode if is_loop_wrapper(opcode) => self.loop_construct(),
            Omp::Task => self.task(),
            Omp::Taskgroup => self.taskgroup(),
            Omp::Taskwait => self.taskwait(),
            Omp::Taskyield => self.taskyield(),
            Omp::Cancel | Omp::CancellationPoint => self.cancel(),
            Omp::AtomicRead | Omp::AtomicWrite | Omp::AtomicUpdate | Omp::AtomicCapture => self.atomic(),
            Omp::Target => self.target(),
            Omp::TargetData => self.target_data(),
            // The host already has the data, so only the order among tasks is left.
            Omp::TargetEnterData | Omp::TargetExitData | Omp::TargetUpdate => self.wait_for_dependences(),
            _ => Err(refusals::unsupported(self.this(), "in this place")),
        }
    }
}
