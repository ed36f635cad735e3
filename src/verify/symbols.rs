//! Symbol tables, and the rules of every op that defines a symbol.

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Check, Verifier, ensure, fail, noting};
use crate::Diagnostic;
use crate::ir::def::Traits;
use crate::ir::{Attr, AttrData, Op, OpRef, Opcode, Str, Type, key};

/// The first definition of a name, with what its many users ask about it.
pub(crate) struct Symbol<'m> {
    pub op: OpRef<'m>,
    pub function_type: Option<Type>,
    inner: OnceLock<Members>,
    labels: OnceLock<FxHashSet<Attr>>,
}

impl<'m> Symbol<'m> {
    fn new(op: OpRef<'m>) -> Self {
        Self { op, function_type: op.type_attr(key::FUNCTION_TYPE), inner: OnceLock::new(), labels: OnceLock::new() }
    }

    /// Whether an op inside the symbol has a label, which `label_of` reads. One symbol has one kind of label.
    pub(crate) fn has_label(&self, label: Attr, label_of: fn(OpRef<'_>) -> Option<Attr>) -> bool {
        self.labels.get_or_init(|| self.op.walk().filter_map(label_of).collect()).contains(&label)
    }
}

/// The symbols inside an op. It borrows nothing, so that one module's table can serve a body that lives less long.
struct Members(FxHashMap<Str, (Op, OnceLock<Self>)>);

impl Members {
    fn of(op: OpRef<'_>) -> Self {
        let mut table = FxHashMap::default();
        for (name, member) in members(op).filter_map(|member| Some((member.symbol_name()?, member))) {
            table.entry(name).or_insert((member.id(), OnceLock::new()));
        }
        Self(table)
    }
}

fn members(op: OpRef<'_>) -> impl Iterator<Item = OpRef<'_>> {
    op.blocks().flat_map(move |block| op.body().ops(block))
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
        Self::new(members(op))
    }
}

impl<'m> Verifier<'m> {
    /// A symbol of the nearest symbol table.
    pub(crate) fn lookup(&self, name: Str) -> Option<&Symbol<'m>> {
        self.nested_symbols.last().unwrap_or(self.module_symbols).0.get(&name)
    }

    /// The op that defines a symbol. It may not have been checked yet.
    pub fn symbol(&self, name: Str) -> Option<OpRef<'m>> {
        self.lookup(name).map(|symbol| symbol.op)
    }

    /// The op that `@name` or `@outer::@inner` refers to.
    pub fn resolve(&self, reference: Attr) -> Option<OpRef<'m>> {
        let AttrData::Symbol(path) = self.cx.attr_data(reference) else { return None };
        let (&first, rest) = path.split_first()?;
        let (mut op, mut inner) = self.lookup(first).map(|symbol| (symbol.op, &symbol.inner))?;
        for name in rest {
            let (member, its_own) = inner.get_or_init(|| Members::of(op)).0.get(name)?;
            (op, inner) = (op.body().op(*member), its_own);
        }
        Some(op)
    }

    /// The rules of an op that defines a symbol.
    pub fn symbol_definition(&self, op: OpRef<'m>) -> Check {
        if let Some(visibility) = op.bytes_attr(key::SYM_VISIBILITY) {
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
