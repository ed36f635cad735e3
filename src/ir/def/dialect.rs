//! Dialects, and the sets of them that contexts know.

use std::any::{Any, TypeId};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::hooks::Hooks;
use super::{OpTable, Shape, TypeClass, opcode};
use crate::ir::{Key, Opcode};

type TypedHook = (TypeId, &'static (dyn Any + Send + Sync));

/// How a dialect's ops state their [`Flags`](crate::ir::Flags) as properties.
#[derive(Clone, Copy, Debug)]
pub struct FlagSpelling {
    /// The property that holds the fast-math flags.
    pub fast_math: Key,
    /// The name of the attribute that it holds. With none, it holds an `i32`.
    pub fast_math_attr: Option<&'static str>,
    /// The same for `overflowFlags`.
    pub overflow_attr: Option<&'static str>,
}

/// A dialect's parts, by their full names.
struct Index {
    ops: FxHashMap<&'static [u8], Opcode>,
    attributes: FxHashMap<&'static [u8], &'static Shape>,
    types: FxHashMap<&'static [u8], &'static Shape>,
}

/// A named set of ops, types and attributes. It is a `static`, built with the `const` methods.
pub struct Dialect {
    name: &'static str,
    tables: &'static [&'static OpTable],
    attributes: &'static [Shape],
    types: &'static [Shape],
    pub(super) classes: &'static [TypeClass],
    pub(crate) flags: FlagSpelling,
    pub(crate) is_partial: bool,
    is_implied: bool,
    hooks: Hooks<32>,
    /// The same with their types, since asking each for its own is a call, and most look-ups pass them all.
    typed_hooks: OnceLock<Box<[TypedHook]>>,
    /// Built on first use, so that start-up does not pay for dialects that a file does not have.
    index: OnceLock<Index>,
}

/// Building.
impl Dialect {
    /// A dialect with these tables of ops.
    pub const fn new(name: &'static str, tables: &'static [&'static OpTable]) -> Self {
        Self {
            name,
            tables,
            attributes: &[],
            types: &[],
            classes: &[],
            flags: FlagSpelling { fast_math: Key::new("fastmath"), fast_math_attr: None, overflow_attr: None },
            is_partial: false,
            is_implied: false,
            hooks: Hooks::NONE,
            typed_hooks: OnceLock::new(),
            index: OnceLock::new(),
        }
    }

    /// Sets its attributes, which [`shapes!`](crate::shapes) declares.
    pub const fn with_attributes(mut self, attributes: &'static [Shape]) -> Self {
        self.attributes = attributes;
        self
    }

    /// Sets its types, which [`shapes!`](crate::shapes) declares.
    pub const fn with_types(mut self, types: &'static [Shape]) -> Self {
        self.types = types;
        self
    }

    /// Sets the words that its signatures may use beside the common ones.
    pub const fn with_classes(mut self, classes: &'static [TypeClass]) -> Self {
        self.classes = classes;
        self
    }

    /// Sets how its ops state their flags.
    pub const fn with_flags(mut self, flags: FlagSpelling) -> Self {
        self.flags = flags;
        self
    }

    /// Says that MLIR has more types and attributes in it than we define. Those are carried as their text.
    pub const fn partial(mut self) -> Self {
        self.is_partial = true;
        self
    }

    /// Lets text leave the dialect's name out of its ops' names.
    pub const fn implied(mut self) -> Self {
        self.is_implied = true;
        self
    }

    /// Adds behaviour for the dialect as a whole, or for each of its ops that has no hook of that type.
    pub const fn on(mut self, hook: &'static (dyn Any + Send + Sync)) -> Self {
        self.hooks = self.hooks.with(hook);
        self
    }
}

/// Reading.
impl Dialect {
    /// What its ops' names start with, up to the dot.
    #[inline]
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Its hook of a type.
    #[inline]
    pub fn hook<H: Any>(&self) -> Option<&'static H> {
        let typed = self.typed_hooks.get_or_init(|| self.hooks.iter().map(|hook| ((*hook).type_id(), hook)).collect());
        typed.iter().find(|hook| hook.0 == TypeId::of::<H>())?.1.downcast_ref()
    }

    /// Its ops.
    pub fn opcodes(&self) -> impl Iterator<Item = Opcode> + Clone + use<> {
        self.tables.iter().flat_map(|table| table.rows()).map(|row| row.0)
    }

    /// Its attributes.
    pub fn attributes(&self) -> &'static [Shape] {
        self.attributes
    }

    /// Its types.
    pub fn types(&self) -> &'static [Shape] {
        self.types
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let by_name = |shapes: &'static [Shape]| shapes.iter().map(|it| (it.name.as_bytes(), it)).collect();
            let rows = self.tables.iter().flat_map(|table| table.rows());
            let named = rows.filter(|row| row.0 != Opcode::Foreign);
            let ops = named.map(|(opcode, def)| (def.name.as_bytes(), opcode)).collect();
            Index { ops, attributes: by_name(self.attributes), types: by_name(self.types) }
        })
    }
}

impl std::fmt::Debug for Dialect {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name)
    }
}

/// The dialects that a context knows. The default is the [standard](Registry::standard) ones.
#[derive(Clone, Debug)]
pub struct Registry(Arc<Dialects>);

#[derive(Clone, Debug, Default)]
struct Dialects {
    in_order: Vec<&'static Dialect>,
    by_name: FxHashMap<&'static [u8], &'static Dialect>,
}

impl Default for Registry {
    fn default() -> Self {
        Self::standard().clone()
    }
}

impl Registry {
    pub(crate) fn of(dialects: &[&'static Dialect]) -> Self {
        dialects.iter().fold(Self(Arc::default()), |registry, dialect| registry.with(dialect))
    }

    /// Adds a dialect, in place of any that has its name.
    #[must_use]
    pub fn with(mut self, dialect: &'static Dialect) -> Self {
        for table in dialect.tables {
            opcode::list(table, dialect);
        }
        let dialects = Arc::make_mut(&mut self.0);
        if dialects.by_name.insert(dialect.name.as_bytes(), dialect).is_some() {
            dialects.in_order.retain(|other| other.name != dialect.name);
        }
        dialects.in_order.push(dialect);
        self
    }

    /// Its dialects, in the order in which they were added.
    pub fn dialects(&self) -> impl Iterator<Item = &'static Dialect> + Clone {
        self.0.in_order.iter().copied()
    }

    /// The dialect that a name such as `llvm` or `llvm.add` starts with.
    #[inline]
    pub fn dialect_of(&self, name: &[u8]) -> Option<&'static Dialect> {
        let end = name.iter().position(|&byte| byte == b'.').unwrap_or(name.len());
        self.0.by_name.get(&name[..end]).copied()
    }

    /// Every op of every dialect.
    pub fn opcodes(&self) -> impl Iterator<Item = Opcode> + Clone {
        self.dialects().flat_map(Dialect::opcodes)
    }

    /// The op with a full name.
    pub fn opcode(&self, name: &[u8]) -> Option<Opcode> {
        self.dialect_of(name)?.index().ops.get(name).copied()
    }

    /// The op whose name is this after that of an [implied](Dialect::implied) dialect.
    pub(crate) fn implied_opcode(&self, name: &[u8]) -> Option<Opcode> {
        let mut implied = self.dialects().filter(|dialect| dialect.is_implied);
        implied.find_map(|dialect| self.opcode(&[dialect.name.as_bytes(), name].join(&b'.')))
    }

    /// The attribute with a full name, such as `llvm.tbaa_tag`.
    pub fn attribute(&self, name: &[u8]) -> Option<&'static Shape> {
        self.dialect_of(name)?.index().attributes.get(name).copied()
    }

    /// The type with a full name.
    pub fn ty(&self, name: &[u8]) -> Option<&'static Shape> {
        self.dialect_of(name)?.index().types.get(name).copied()
    }
}
