//! The module's top-level ops. A function's is freed once LLVM has its code, so the two are never both whole in memory.

use std::borrow::Cow;
use std::rc::Rc;

use crate::Diagnostic;
use crate::ir::{Body, Module, OpRef};

/// A body that stays while the exporter changes.
pub(super) type Held<'c> = Rc<Cow<'c, Body>>;

/// Gives the whole of the function at a position, if the module has only its header.
type Code<'c> = Box<dyn FnMut(usize) -> Result<Option<Body>, Diagnostic> + 'c>;

pub(super) struct Bodies<'c> {
    held: Vec<Option<Held<'c>>>,
    code: Code<'c>,
}

impl<'c> Bodies<'c> {
    /// Takes those of a module that is ours, and borrows those of any other.
    pub(super) fn of(module: &mut Cow<'c, Module>) -> Self {
        let code = Box::new(|_| Ok(None));
        match module {
            Cow::Borrowed(module) => Self::new(module.bodies.iter().map(Cow::Borrowed), code),
            Cow::Owned(module) => Self::new(std::mem::take(&mut module.bodies).into_iter().map(Cow::Owned), code),
        }
    }

    pub(super) fn of_outline(
        outline: &'c Module,
        code: impl FnMut(usize) -> Result<Option<Body>, Diagnostic> + 'c,
    ) -> Self {
        Self::new(outline.bodies.iter().map(Cow::Borrowed), Box::new(code))
    }

    fn new(bodies: impl Iterator<Item = Cow<'c, Body>>, code: Code<'c>) -> Self {
        Self { held: bodies.map(|body| Some(Rc::new(body))).collect(), code }
    }

    pub(super) fn len(&self) -> usize {
        self.held.len()
    }

    /// `None` if it has been freed.
    pub(super) fn get(&self, position: usize) -> Option<Held<'c>> {
        self.held[position].clone()
    }

    /// One that has not been exported yet, or is not a function.
    pub(super) fn unexported(&self, position: usize) -> Held<'c> {
        self.get(position).expect("a body is freed only after its export")
    }

    /// The same with its code, which is given only once.
    pub(super) fn with_code(&mut self, position: usize) -> Result<Held<'c>, Diagnostic> {
        Ok((self.code)(position)?.map_or_else(|| self.unexported(position), |whole| Rc::new(Cow::Owned(whole))))
    }

    /// Those that are not freed.
    pub(super) fn roots(&self) -> impl Iterator<Item = OpRef<'_>> {
        self.held.iter().flatten().map(|body| body.root())
    }

    pub(super) fn free(&mut self, position: usize) {
        self.held[position] = None;
    }
}
