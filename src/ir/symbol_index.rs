//! Finding a symbol while a module is being built, in constant time however many it has.

use rustc_hash::FxHashMap;

use super::{Body, Module, Str};

/// The positions of the symbols among a module's first bodies. It is filled when asked, so readers and passes, which
/// change the list freely, pay nothing; it starts afresh when it finds that bodies have moved.
#[derive(Clone, Debug, Default)]
pub(super) struct SymbolIndex {
    positions: FxHashMap<Str, usize>,
    /// The last body that it covers, and that one's name.
    last: Option<(usize, Option<Str>)>,
}

impl SymbolIndex {
    fn find(&mut self, bodies: &[Body], name: Str) -> Option<usize> {
        let has_moved = |position: usize, name| bodies.get(position).is_none_or(|it| it.root().symbol_name() != name);
        if self.last.is_some_and(|(position, name)| has_moved(position, name))
            || self.positions.get(&name).is_some_and(|&position| has_moved(position, Some(name)))
        {
            *self = Self::default();
        }
        for (position, body) in bodies.iter().enumerate().skip(self.last.map_or(0, |last| last.0 + 1)) {
            let name = body.root().symbol_name();
            if let Some(name) = name {
                self.positions.entry(name).or_insert(position);
            }
            self.last = Some((position, name));
        }
        self.positions.get(&name).copied()
    }
}

impl Module {
    pub(crate) fn symbol_position(&mut self, name: &[u8]) -> Option<usize> {
        let name = self.context().str(name);
        self.symbol_index.find(&self.bodies, name)
    }

    /// The function or global with a name, for editing.
    pub fn symbol_mut(&mut self, name: impl AsRef<[u8]>) -> Option<&mut Body> {
        let position = self.symbol_position(name.as_ref())?;
        Some(&mut self.bodies[position])
    }
}
