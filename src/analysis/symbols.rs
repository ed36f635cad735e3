//! The symbols of a module, and the ops that name them.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::ir::def::Traits;
use crate::ir::{Attr, AttrData, Body, Context, Module, Op, OpRef, Str, key};

/// An op anywhere in a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    /// The position of its body among the module's.
    pub body: usize,
    /// The op in that body.
    pub op: Op,
}

impl Site {
    /// Reads the op.
    pub fn in_module(self, module: &Module) -> OpRef<'_> {
        module.bodies()[self.body].op(self.op)
    }
}

/// One symbol of a [`SymbolTable`]. They are numbered in the module's order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(u32);

impl Symbol {
    /// Its number, for side tables.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// One op's reference to a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SymbolUse {
    /// The op with the reference among its attributes.
    pub user: Site,
    /// The innermost symbol that the user is or is in.
    pub within: Option<Symbol>,
    /// The symbol that it names.
    pub target: Symbol,
}

/// Who can see a symbol, and what removing it takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Binding {
    /// Nothing outside the module can name it.
    pub is_local: bool,
    /// It can go if the module does not use it.
    pub is_discardable: bool,
    /// The symbols with one group stay or go together.
    pub group: Option<Attr>,
}

/// The hook of a symbol whose [`Binding`] depends on more than its `sym_visibility`.
#[derive(Clone, Copy, Debug)]
pub struct Bind(pub fn(OpRef<'_>) -> Binding);

impl Binding {
    /// That of the op that defines a symbol.
    pub fn of(symbol: OpRef<'_>) -> Self {
        symbol.opcode().hook::<Bind>().map_or_else(|| Self::by_visibility(symbol), |bind| bind.0(symbol))
    }

    /// What `sym_visibility` alone says.
    pub fn by_visibility(symbol: OpRef<'_>) -> Self {
        let visibility = symbol.attr(key::SYM_VISIBILITY).and_then(|word| symbol.context().as_bytes(word));
        let is_local = visibility == Some(b"private");
        let is_discardable = is_local || (visibility == Some(b"nested") && symbol.parent().is_none());
        Self { is_local, is_discardable, group: None }
    }
}

/// The table that a name is looked up in: the module's own, or that of an op such as a nested module.
type Scope = Option<Site>;

/// What one body defines and names. Definitions go by their position in the body.
#[derive(Default)]
struct Survey {
    /// Each op with its scope, its name, and the definition around it.
    definitions: Vec<(Op, Option<Op>, Str, Option<u32>)>,
    /// Each user with its scope, the definition that it is in, and the `@name`.
    references: Vec<(Op, Option<Op>, Option<u32>, Attr)>,
}

impl Survey {
    /// `known` has the names in each dictionary that has been met, since bodies share most of those.
    fn of(known: &mut FxHashMap<Attr, Vec<Attr>>, body: &Body) -> Self {
        let mut survey = Self::default();
        let mut pending = vec![(body.root(), None, None)];
        while let Some((op, scope, mut within)) = pending.pop() {
            let is_table = op.is(Traits::SYMBOL_TABLE);
            if let Some(name) = Some(op).filter(|op| is_table || op.is(Traits::SYMBOL)).and_then(OpRef::symbol_name) {
                survey.definitions.push((op.id(), scope, name, within));
                within = Some(survey.definitions.len() as u32 - 1);
            }
            if op.attrs() != Attr::EMPTY_DICT {
                let names = known.entry(op.attrs()).or_insert_with(|| names_in(body.context(), op.attrs()));
                survey.references.extend(names.iter().map(|&name| (op.id(), scope, within, name)));
            }
            let (start, scope) = (pending.len(), if is_table { Some(op.id()) } else { scope });
            for block in op.regions().iter().flat_map(|&region| body.blocks(region)) {
                pending.extend(body.ops(block).map(|inner| (inner, scope, within)));
            }
            pending[start..].reverse();
        }
        survey
    }
}

/// The `@name`s in a dictionary, at any depth.
fn names_in(cx: &Context, attrs: Attr) -> Vec<Attr> {
    let (mut names, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), SmallVec::<[Attr; 16]>::new());
    pending.extend(cx.entries(attrs).iter().map(|entry| entry.1));
    while let Some(attr) = pending.pop() {
        match cx.attr_data(attr) {
            AttrData::Symbol(_) => names.push(attr),
            AttrData::Dict(entries) | AttrData::Dialect(_, entries) if seen.insert(attr) => {
                pending.extend(entries.iter().map(|entry| entry.1));
            }
            AttrData::Array(items) if seen.insert(attr) => pending.extend_from_slice(items),
            AttrData::Foreign(text) => names.extend(names_in_text(cx.bytes(*text)).map(|name| cx.symbol_attr(name))),
            _ => {}
        }
    }
    names
}

/// Whatever looks like a name in the text of an unknown attribute.
fn names_in_text(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| byte == b'@').skip(1).filter_map(|rest| match rest.strip_prefix(b"\"") {
        Some(quoted) => quoted.split(|&byte| byte == b'"').next(),
        None => rest.split(|&byte| !byte.is_ascii_alphanumeric() && !b"_$.".contains(&byte)).next(),
    })
}

/// The symbols of a module and of the tables nested in it, with their uses. Each look-up takes constant time.
///
/// It is a snapshot. Metadata keeps no symbol alive, and so is no user.
#[derive(Clone, Debug)]
pub struct SymbolTable {
    cx: Context,
    /// Each definition, and the symbol around it.
    symbols: Vec<(Site, Option<Symbol>)>,
    by_name: FxHashMap<(Scope, Str), Symbol>,
    /// In the module's order.
    uses: Vec<SymbolUse>,
    /// For each symbol, its places in `uses`.
    uses_by_target: Vec<Vec<u32>>,
    named_by_module: Vec<Symbol>,
}

impl SymbolTable {
    /// Analyses a module, with its bodies in parallel.
    pub fn new(module: &Module) -> Self {
        crate::threads::ensure();
        let surveys: Vec<_> = module.bodies().par_iter().map_init(FxHashMap::default, Survey::of).collect();
        let (symbols, by_name, uses, uses_by_target, named_by_module) = Default::default();
        let mut table = Self { cx: module.context().clone(), symbols, by_name, uses, uses_by_target, named_by_module };
        let mut starts = Vec::with_capacity(surveys.len());
        for (body, survey) in surveys.iter().enumerate() {
            let start = table.symbols.len() as u32;
            starts.push(start);
            for &(op, scope, name, parent) in &survey.definitions {
                table.by_name.insert((scope.map(|op| Site { body, op }), name), Symbol(table.symbols.len() as u32));
                table.symbols.push((Site { body, op }, parent.map(|parent| Symbol(start + parent))));
            }
        }
        table.uses_by_target.resize(table.symbols.len(), Vec::new());
        for (body, (survey, start)) in surveys.iter().zip(starts).enumerate() {
            for &(op, scope, within, name) in &survey.references {
                let Some(target) = table.resolve_in(scope.map(|op| Site { body, op }), name) else { continue };
                table.uses_by_target[target.index()].push(table.uses.len() as u32);
                let within = within.map(|within| Symbol(start + within));
                table.uses.push(SymbolUse { user: Site { body, op }, within, target });
            }
        }
        let names = names_in(&table.cx, module.attrs);
        table.named_by_module = names.into_iter().filter_map(|name| table.resolve_in(None, name)).collect();
        table
    }

    fn resolve_in(&self, mut scope: Scope, name: Attr) -> Option<Symbol> {
        let AttrData::Symbol(path) = self.cx.attr_data(name) else { return None };
        let mut found = None;
        for &part in path {
            found = Some(*self.by_name.get(&(scope, part))?);
            scope = found.map(|table| self.site(table));
        }
        found
    }

    /// The symbol with a name among the module's own.
    pub fn get(&self, name: impl AsRef<[u8]>) -> Option<Symbol> {
        self.named(self.cx.str(name))
    }

    /// The same for an interned name.
    pub fn named(&self, name: Str) -> Option<Symbol> {
        self.by_name.get(&(None, name)).copied()
    }

    /// The symbol that an attribute such as `@f` or `@inner::@f` names, as seen from the module.
    pub fn resolve(&self, name: Attr) -> Option<Symbol> {
        self.resolve_in(None, name)
    }

    /// Every symbol, each before those inside it.
    pub fn symbols(&self) -> impl ExactSizeIterator<Item = Symbol> + DoubleEndedIterator + use<> {
        (0..self.symbols.len() as u32).map(Symbol)
    }

    /// The op that defines a symbol.
    pub fn site(&self, symbol: Symbol) -> Site {
        self.symbols[symbol.index()].0
    }

    /// The symbol, such as a named module, that a symbol is in.
    pub fn parent(&self, symbol: Symbol) -> Option<Symbol> {
        self.symbols[symbol.index()].1
    }

    /// The references to a symbol, in the module's order.
    pub fn users(&self, symbol: Symbol) -> impl ExactSizeIterator<Item = SymbolUse> + Clone {
        self.uses_by_target[symbol.index()].iter().map(|&at| self.uses[at as usize])
    }

    /// Every reference to any symbol, in the module's order.
    pub fn uses(&self) -> &[SymbolUse] {
        &self.uses
    }

    /// The symbols that the module's own attributes name.
    pub fn named_by_module(&self) -> &[Symbol] {
        &self.named_by_module
    }
}
