//! What a dialect tells the inliner about its calls.

use crate::ir::{Block, Body, Call, DataLayout, Function, Module, Op, Opcode, Value};

/// The hook of a dialect whose calls can be inlined. It makes the rules for one module, before anything changes.
#[derive(Clone, Copy, Debug)]
pub struct Inline(pub fn(&Module) -> Box<dyn InlineRules>);

/// How much a call asks to be inlined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Wish {
    /// It must stay a call.
    Never,
    /// If the callee is small.
    Usual,
    /// If the callee is not large.
    Hinted,
    /// Unless the callee is huge.
    Always,
}

/// The rules for calls of one dialect. Each callee is a function of that dialect with code.
///
/// The inliner itself refuses a callee that calls itself, or that has an unknown op, a symbol, or a block whose address
/// is taken. The ops that leave a function must have the [`Return`](crate::analysis::Return) hook.
pub trait InlineRules: Sync {
    /// The branch with one successor.
    fn jump(&self) -> Opcode;

    /// What the call and the two functions say of inlining. It is asked of every call, so it does not read the code.
    fn wish(&self, call: Call<'_>, callee: Function<'_>) -> Wish;

    /// Whether the code would mean the same in place of the call. It is asked only of a callee that is small enough.
    fn allows(&self, call: Call<'_>, callee: Function<'_>, wish: Wish) -> bool;

    /// Whether [`Self::adapt`] frees what the code puts on the stack outside the caller's entry block. If not, such
    /// code is inlined only where it runs once.
    fn restores_stack(&self) -> bool {
        false
    }

    /// Makes the copied code do what the call did for it.
    fn adapt(&self, _splice: &mut Splice<'_>) {}
}

/// A callee's code that has been copied into the caller, but is not yet connected.
#[derive(Debug)]
#[non_exhaustive]
pub struct Splice<'a> {
    /// The caller.
    pub body: &'a mut Body,
    /// The call, which is still in place. What is inserted before it runs before the code.
    pub call: Op,
    /// The original.
    pub callee: Function<'a>,
    /// The target's layout.
    pub layout: &'a DataLayout,
    /// The copied blocks. The arguments of the first are the parameters.
    pub blocks: Vec<Block>,
    /// What the parameters will be replaced by.
    pub args: Vec<Value>,
    /// The copied ops that leave the callee normally. What is inserted before them runs after the code.
    pub returns: Vec<Op>,
    /// The stack allocations of a fixed size, which have moved to the caller's entry block.
    pub slots: Vec<Op>,
}
