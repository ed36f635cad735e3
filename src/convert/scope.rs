//! What lowering one top-level op knows about the others in its symbol table.

use std::any::{Any, TypeId};

use rustc_hash::FxHashMap;

use super::Config;
use crate::ir::{Attr, Body, Opcode, Str};

/// A symbol, as it was before the lowering began.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Symbol {
    /// The kind of op that defines it.
    pub opcode: Opcode,
    /// That op's attributes.
    pub attrs: Attr,
    /// Whether this run lowers that op.
    pub is_being_lowered: bool,
}

/// A symbol table as it was before the lowering began.
pub struct Scope<'a> {
    /// Its target, and the pass's options.
    pub config: &'a Config,
    symbols: FxHashMap<Str, Symbol>,
    facts: FxHashMap<TypeId, Box<dyn Any + Send + Sync>>,
}

impl<'a> Scope<'a> {
    pub(super) fn new(config: &'a Config, bodies: &[Body], is_chosen: impl Fn(&Body) -> bool) -> Self {
        let mut symbols = FxHashMap::default();
        for body in bodies {
            let op = body.root();
            if let Some(name) = op.symbol_name() {
                symbols
                    .insert(name, Symbol { opcode: op.opcode(), attrs: op.attrs(), is_being_lowered: is_chosen(body) });
            }
        }
        Self { config, symbols, facts: FxHashMap::default() }
    }

    /// The symbol with a name.
    pub fn symbol(&self, name: Str) -> Option<Symbol> {
        self.symbols.get(&name).copied()
    }

    /// Keeps what a [`Survey`](super::Survey) finds, unless another has found a fact of this type already.
    pub fn learn<T: Any + Send + Sync>(&mut self, find: impl FnOnce(&Self) -> T) {
        if self.fact::<T>().is_none() {
            let fact = find(self);
            self.facts.insert(TypeId::of::<T>(), Box::new(fact));
        }
    }

    /// The fact of a type, if a survey has found one.
    pub fn fact<T: Any>(&self) -> Option<&T> {
        self.facts.get(&TypeId::of::<T>())?.downcast_ref()
    }
}
