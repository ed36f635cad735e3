//! Checking a module in two steps: its outline, in which some functions lack their code, and later that code.

use std::mem::swap;

use super::symbols::Symbols;
use super::{Extent, Verifier, findings};
use crate::ir::{Body, Module};

/// The verifier of an outline, whose two steps may run at once.
pub(crate) struct OutlineVerifier<'m> {
    module: &'m Module,
    symbols: Symbols<'m>,
}

impl<'m> OutlineVerifier<'m> {
    pub(crate) fn new(module: &'m Module) -> Self {
        Self { module, symbols: Symbols::new(module.bodies.iter().map(Body::root)) }
    }

    /// Whether there is nothing to say about the outline. `lacks_code` is asked about the position of each body.
    pub(crate) fn accepts(&self, lacks_code: impl Fn(usize) -> bool + Sync) -> bool {
        let extent = |position| if lacks_code(position) { Extent::Header } else { Extent::Whole };
        findings(self.module, &self.symbols, extent).is_empty()
    }

    /// One for each thread.
    pub(crate) fn for_code(&self) -> Verifier<'_> {
        Verifier::new(self.module, &self.symbols)
    }
}

impl Verifier<'_> {
    /// Whether there is nothing to say about a function whose header is at `position` in the outline.
    pub(crate) fn accepts_code(&mut self, position: usize, function: &Body) -> bool {
        // A verifier keeps references into the bodies that it walks, and this body does not last.
        let mut brief = Verifier::new(self.module, self.module_symbols);
        brief.swap_knowledge(self);
        // The rules of the code rely on a sound header.
        let steps = [(&self.module.bodies[position], Extent::Header), (function, Extent::Code)];
        let is_sound = steps.into_iter().all(|(body, extent)| brief.body(body, extent).is_empty());
        brief.swap_knowledge(self);
        is_sound
    }

    fn swap_knowledge(&mut self, other: &mut Verifier<'_>) {
        self.classes.swap_knowledge(&mut other.classes);
        swap(&mut self.passed, &mut other.passed);
        swap(&mut self.profiles, &mut other.profiles);
        swap(&mut self.scopes, &mut other.scopes);
    }
}
