//! Symbol tables, and the rules of every op that defines a symbol.

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::report::noting;
use super::{Check, Verifier};
use crate::Diagnostic;
use crate::dialect::Traits;
use crate::ir::{Attr, AttrData, OpRef, Opcode, Str, Type};

/// The first definition of a name, with what its many users ask about it.
pub(super) struct Symbol<'m> {
    pub op: OpRef<'m>,
    /// The type of a function or an ifunc.
    pub callee_type: Option<Type>,
    inner: OnceLock<Box<Symbols<'m>>>,
    block_tags: OnceLock<FxHashSet<Attr>>,
}

impl<'m> Symbol<'m> {
    fn new(op: OpRef<'m>) -> Self {
        let callee_type = match op.opcode() {
            Opcode::Func | Opcode::FuncFunc => op.type_attr("function_type"),
            Opcode::IFunc => op.type_attr("i_func_type"),
            _ => None,
        };
        Self { op, callee_type, inner: OnceLock::new(), block_tags: OnceLock::new() }
    }

    pub(super) fn has_block_tag(&self, tag: Attr) -> bool {
        let tags = || self.op.walk().filter(|op| op.opcode() == Opcode::BlockTag).filter_map(|op| op.attr("tag"));
        self.block_tags.get_or_init(|| tags().collect()).contains(&tag)
    }
}

pub(super) struct Symbols<'m>(FxHashMap<Str, Symbol<'m>>);

impl<'m> Symbols<'m> {
    pub(super) fn new(ops: impl Iterator<Item = OpRef<'m>>) -> Self {
        let mut table = FxHashMap::with_capacity_and_hasher(ops.size_hint().0, Default::default());
        for (name, op) in ops.filter_map(|op| Some((op.symbol_name()?, op))) {
            table.entry(name).or_insert_with(|| Symbol::new(op));
        }
        Self(table)
    }

    pub(super) fn inside(op: OpRef<'m>) -> Self {
        Self::new(op.blocks().flat_map(|block| op.body().ops(block)))
    }
}

impl<'m> Verifier<'m> {
    /// A symbol of the nearest symbol table.
    pub(super) fn lookup(&self, name: Str) -> Option<&Symbol<'m>> {
        self.nested_symbols.last().unwrap_or(self.module_symbols).0.get(&name)
    }

    /// The op that defines a symbol. It may not have been checked yet.
    pub(super) fn symbol(&self, name: Str) -> Option<OpRef<'m>> {
        self.lookup(name).map(|symbol| symbol.op)
    }

    /// The op that `@name` or `@outer::@inner` refers to.
    pub(super) fn resolve(&self, reference: Attr) -> Option<OpRef<'m>> {
        let AttrData::Symbol(path) = self.cx.attr_data(reference) else { return None };
        let (&first, rest) = path.split_first()?;
        let mut symbol = self.lookup(first)?;
        for name in rest {
            symbol = symbol.inner.get_or_init(|| Box::new(Symbols::inside(symbol.op))).0.get(name)?;
        }
        Some(symbol.op)
    }

    pub(super) fn symbol_definition(&self, op: OpRef<'m>) -> Check {
        if let Some(visibility) = op.bytes_attr("sym_visibility") {
            ensure!(
                matches!(visibility, b"public" | b"private" | b"nested"),
                op,
                "visibility expected to be one of [\"public\", \"private\", \"nested\"], but got \"{}\"",
                visibility.escape_ascii()
            );
        }
        match self.parent() {
            Some(parent) if parent.opcode() == Opcode::Foreign => return Ok(()),
            Some(parent) if !parent.is(Traits::SYMBOL_TABLE) => {
                fail!(op, "symbol's parent must have the SymbolTable trait");
            }
            _ => {}
        }
        let Some((name, first)) = op.symbol_name().and_then(|name| Some((name, self.symbol(name)?))) else {
            return Ok(());
        };
        if std::ptr::eq(first.body(), op.body()) && first.id() == op.id() {
            return Ok(());
        }
        let error = Diagnostic::error(format!("redefinition of symbol named '{}'", self.cx.text(name))).at(op);
        Err(noting("see existing symbol definition here", first)(error))
    }
}
