//! Numbers the instructions that LLVM may later complain of, so that its messages can be placed at their ops.

use super::function::FunctionExporter;
use crate::Diagnostic;
use crate::ir::{Block, OpRef};
use crate::llvm::sys::Instruction;

/// Which instructions get a number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Traced {
    #[default]
    Nothing,
    /// Calls of intrinsics and inline assembly.
    SpecialCalls,
    Everything,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Trace {
    pub what: Traced,
    /// How many numbers other modules have taken. The first number is 1.
    pub taken: usize,
}

impl<'c> FunctionExporter<'_, 'c> {
    /// Where an op's instructions will start, if they are traced.
    #[inline]
    pub(super) fn start_trace(&self, block: Block) -> Option<Option<Instruction<'c>>> {
        let block = (self.exporter.trace.what != Traced::Nothing).then(|| self.blocks[block])??;
        Some(block.backwards().next())
    }

    /// Numbers what an op has added to its block after `start`.
    pub(super) fn end_trace(&mut self, block: Block, op: OpRef<'_>, start: Option<Instruction<'c>>) {
        let (Trace { what, taken }, places) = (self.exporter.trace, &mut self.exporter.places);
        let added = self.blocks[block].into_iter().flat_map(|it| it.backwards()).take_while(|&it| Some(it) != start);
        for instruction in added.filter(|it| what == Traced::Everything || it.is_special_call()) {
            places.push(Diagnostic::note("").at(op));
            instruction.set_mark(taken + places.len());
        }
    }
}
