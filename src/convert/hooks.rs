//! What a dialect tells the driver. Each of these goes on an op's row or on the dialect, with `.on(&…)`.

use super::{Attempt, Claim, Config, Old, Rewriter, Scope};
use crate::ir::{Attr, AttrName, Body, Module, Op, OpRef, Type, key};

/// Lowers an op: the function builds what stands for it, and ends with [`Rewriter::replace`].
///
/// It may emit ops of any dialect, and may instead change the op where it stands. If it does neither, the op stays.
/// On a dialect, the hook serves each op that has none of its own. A terminator needs none if its parent removes it.
#[derive(Clone, Copy)]
pub struct Lower(pub Stage, pub fn(&mut Rewriter<'_>, &Old) -> Attempt<()>);

/// When a [`Lower`] hook runs. In each function the driver always goes on with the earliest stage that has work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// To other high ops, first to last. The ops that define the operands still have their own form.
    Expand,
    /// From regions to blocks, or anything else that splits a block. The order is from the outside in and from the
    /// end back. The op waits while it is in a region that must stay one block.
    Flatten,
    /// To the LLVM dialect, first to last.
    Convert,
    /// For target dialects such as `nvvm` or `omp`, which MLIR keeps beside the LLVM dialect. It runs only on export,
    /// once all else is lowered, in the order of [`Stage::Flatten`].
    Export,
}

/// On a dialect: the LLVM type for one of its types, or for a memref. `None` leaves it to the other dialects.
pub struct LowerType(pub fn(&Config, Type) -> Option<Attempt<Type>>);

/// On a dialect: the address space that one of its attributes stands for, as the memory space of a memref.
pub struct AddressSpace(pub fn(&Config, Attr) -> Option<u32>);

/// On a dialect: looks at all the top-level ops of a symbol table before any is lowered, and leaves what it learns with
/// [`Scope::learn`]. It runs if the table has an op of the dialect.
pub struct Survey(pub fn(&mut Scope<'_>, &[Body]));

/// On a dialect: works on a whole top-level op between [`Stage::Expand`] and the later stages, if ops of the dialect
/// are about to be lowered there.
pub struct Prepare(pub fn(&mut Body, &Scope<'_>));

/// On an op that is a symbol table: sets the target and the like for its contents. Its own [`Lower`] hook runs after
/// theirs. If that makes it a `builtin.module`, its symbols join those of the outermost one.
pub struct Configure(pub fn(&mut Config, OpRef<'_>));

/// On a symbol's op or dialect: how firmly it holds its name when nested modules are merged.
pub struct Linkage(pub fn(OpRef<'_>) -> Claim);

/// On a dialect: translates one of its attributes on an op of the LLVM dialect, on export. The rewriter stands before
/// that op, and the attribute is removed afterwards.
pub struct LowerAttr(pub fn(&mut Rewriter<'_>, &Attached<'_>) -> Attempt<Translated>);

/// On a dialect: the same for an attribute of the module, with its name and value.
pub struct LowerModuleAttr(pub fn(&mut Module, &str, Attr) -> Attempt<Translated>);

/// Whether a hook knew an attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Translated {
    /// It has had its effect, or is known to need none.
    Yes,
    /// It means nothing in that place, which is an error.
    No,
}

/// An attribute of a dialect, such as `nvvm.kernel`, on an op of another.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Attached<'a> {
    /// The op that has it.
    pub op: Op,
    /// The part of the op that it is about.
    pub place: Place,
    /// Its full name.
    pub name: &'a str,
    /// Its value.
    pub value: Attr,
}

/// Where on an op an attribute is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// On the op itself.
    Op,
    /// On this parameter of a function or argument of a call.
    Param(usize),
    /// On this result of one.
    Result(usize),
}

impl Attached<'_> {
    /// Sets another attribute in the same place, or removes it for `None`.
    pub fn set_beside(&self, body: &mut Body, name: impl AttrName, value: Option<Attr>) {
        let cx = body.context().clone();
        let (list, position) = match self.place {
            Place::Op => return body.set_attr(self.op, name, value),
            Place::Param(position) => (key::ARG_ATTRS, position),
            Place::Result(position) => (key::RES_ATTRS, position),
        };
        let mut dictionaries = body.op(self.op).items_attr(list).to_vec();
        dictionaries[position] = cx.with_entry(dictionaries[position], name, value);
        body.set_attr(self.op, list, Some(cx.array_attr(dictionaries)));
    }
}
