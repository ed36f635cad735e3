//! The module's top-level ops. A function's is freed once LLVM has its code, so the two are never both whole in memory.

use std::borrow::Cow;
use std::rc::Rc;

use crate::ir::{Body, Module, OpRef};

/// A body that stays while the exporter changes.
pub(super) type Held<'c> = Rc<Cow<'c, Body>>;

pub(super) struct Bodies<'c>(Vec<Option<Held<'c>>>);

impl<'c> Bodies<'c> {
    /// Takes those of a module that is ours, and borrows those of any other.
    pub(super) fn of(module: &mut Cow<'c, Module>) -> Self {
        let hold = |body| Some(Rc::new(body));
        Self(match module {
            Cow::Borrowed(module) => module.bodies.iter().map(Cow::Borrowed).map(hold).collect(),
            Cow::Owned(module) => std::mem::take(&mut module.bodies).into_iter().map(Cow::Owned).map(hold).collect(),
        })
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    /// `None` if it has been freed.
    pub(super) fn get(&self, position: usize) -> Option<Held<'c>> {
        self.0[position].clone()
    }

    /// One that has not been exported yet, or is not a function.
    pub(super) fn unexported(&self, position: usize) -> Held<'c> {
        self.get(position).expect("a body is freed only after its export")
    }

    /// Those that are not freed.
    pub(super) fn roots(&self) -> impl Iterator<Item = OpRef<'_>> {
        self.0.iter().flatten().map(|body| body.root())
    }

    pub(super) fn free(&mut self, position: usize) {
        self.0[position] = None;
    }
}
