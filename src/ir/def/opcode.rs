//! Tables of ops, and the numbers that stand for their rows.
//!
//! A table's number is a hash of the Rust module that declares it, so an [`Opcode`] is a constant with no central list
//! to take a number from. Definitions are `static`, so one directory serves every context of the process.

use std::any::Any;
use std::sync::OnceLock;

use super::format::Format;
use super::signature::Signature;
use super::{Dialect, OpDef, Registry, Traits, const_hash};

const ROW_BITS: u32 = 10;
const DIRECTORY_SIZE: usize = 1 << 10;

/// Declares a table of ops, as the static `OPS`, with an [`Opcode`] constant for each on the given type.
///
/// ```
/// use rtranslate::ir::def::{op, ops};
///
/// struct Calc;
/// ops! {
///     "calc." as pub Calc;
///     Min "min", Max "max" = op("A:int, A -> A").format("$0, $1 {attrs} : %r").pure();
/// }
/// ```
///
/// A Rust module holds one table, and a dialect may have several.
#[macro_export]
macro_rules! ops {
    ($prefix:literal as $visibility:vis $owner:ident; $($($op:ident $name:literal),+ = $def:expr;)*) => {
        #[allow(clippy::upper_case_acronyms, clippy::enum_variant_names, non_camel_case_types)]
        enum Row { $($($op,)+)* }

        #[allow(non_upper_case_globals, dead_code)]
        impl $owner {
            $($(
                #[doc = concat!("`", $prefix, $name, "`")]
                $visibility const $op: $crate::ir::Opcode = TABLE.with_row(Row::$op as usize);
            )+)*
        }

        /// The table's first opcode.
        pub(crate) const TABLE: $crate::ir::Opcode = $crate::ir::Opcode::first_in(module_path!());
        pub(crate) const ROWS: &[$crate::ir::def::OpDef] = &[$($($def.named(concat!($prefix, $name)),)+)*];
        pub(crate) static OPS: $crate::ir::def::OpTable = $crate::ir::def::OpTable::new(TABLE, ROWS);
    };
}

/// What is worked out from a row when it is first needed.
#[derive(Default)]
struct Derived {
    signature: OnceLock<Box<Signature>>,
    format: OnceLock<Box<Format>>,
}

/// The rows that [`ops!`](crate::ops) declares.
pub struct OpTable {
    first: Opcode,
    rows: &'static [OpDef],
    derived: OnceLock<Box<[Derived]>>,
}

impl OpTable {
    #[doc(hidden)]
    pub const fn new(first: Opcode, rows: &'static [OpDef]) -> Self {
        assert!(rows.len() <= 1 << ROW_BITS, "a table holds at most 1024 ops");
        Self { first, rows, derived: OnceLock::new() }
    }

    /// Each op with its definition.
    pub fn rows(&self) -> impl Iterator<Item = (Opcode, &'static OpDef)> + Clone + use<> {
        let first = self.first;
        self.rows.iter().enumerate().map(move |(row, def)| (first.with_row(row), def))
    }
}

struct Listing {
    first: Opcode,
    rows: &'static [OpDef],
    table: &'static OpTable,
    dialect: &'static Dialect,
}

static DIRECTORY: [OnceLock<Listing>; DIRECTORY_SIZE] = [const { OnceLock::new() }; DIRECTORY_SIZE];

/// The places where a table may be listed, in the order in which they are taken.
fn places(opcode: Opcode) -> impl Iterator<Item = &'static OnceLock<Listing>> {
    let start = (opcode.0 >> ROW_BITS) as usize;
    (start..start + DIRECTORY_SIZE).map(|at| &DIRECTORY[at % DIRECTORY_SIZE])
}

pub(super) fn list(table: &'static OpTable, dialect: &'static Dialect) {
    let new = || Listing { first: table.first, rows: table.rows, table, dialect };
    let listing = places(table.first).map(|place| place.get_or_init(new)).find(|listing| listing.first == table.first);
    assert!(
        listing.is_some_and(|listing| std::ptr::eq(listing.table, table)),
        "an op table of '{}' has the number of another; rename the Rust module that declares it",
        dialect.name()
    );
}

/// What kind of op an op is: a table and a row in it. Built-in ones are constants, which a `match` can use.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Opcode(u32);

impl Opcode {
    #[doc(hidden)]
    pub const fn first_in(module: &str) -> Self {
        Self((const_hash(module) as u32) << ROW_BITS)
    }

    #[doc(hidden)]
    pub const fn with_row(self, row: usize) -> Self {
        Self(self.0 >> ROW_BITS << ROW_BITS | row as u32)
    }

    /// Its place in its table.
    #[inline]
    pub const fn row(self) -> usize {
        (self.0 % (1 << ROW_BITS)) as usize
    }

    /// Whether one table declares both.
    #[inline]
    pub const fn is_beside(self, other: Self) -> bool {
        self.0 >> ROW_BITS == other.0 >> ROW_BITS
    }

    /// A number for keys of caches. It differs from build to build, so no output may depend on it.
    #[inline]
    pub(crate) fn bits(self) -> u32 {
        self.0
    }

    /// The built-in op with a full name, such as `llvm.intr.memcpy`. [`Registry::opcode`] also finds users' ops.
    pub fn from_name(name: impl AsRef<[u8]>) -> Option<Self> {
        Registry::standard().opcode(name.as_ref())
    }

    #[inline]
    fn listing(self) -> &'static Listing {
        match DIRECTORY[(self.0 >> ROW_BITS) as usize % DIRECTORY_SIZE].get() {
            Some(listing) if listing.first.is_beside(self) => listing,
            _ => self.displaced_listing(),
        }
    }

    #[inline(never)]
    fn displaced_listing(self) -> &'static Listing {
        // A built-in constant may be asked about before any context exists.
        Registry::standard();
        let found = places(self).map_while(OnceLock::get).find(|listing| listing.first.is_beside(self));
        found.expect("the op's dialect is in a `Registry`")
    }

    /// Its definition.
    #[inline]
    pub fn def(self) -> &'static OpDef {
        &self.listing().rows[self.row()]
    }

    /// The full name.
    #[inline]
    pub fn name(self) -> &'static str {
        self.def().name
    }

    /// The dialect that defines it.
    #[inline]
    pub fn owner(self) -> &'static Dialect {
        self.listing().dialect
    }

    /// The name of that dialect.
    #[inline]
    pub fn dialect(self) -> &'static str {
        self.owner().name()
    }

    /// Whether its definition has all of `traits`.
    #[inline]
    pub fn is(self, traits: Traits) -> bool {
        self.def().traits.contains(traits)
    }

    /// Its hook of a type or, if it has none, its dialect's.
    #[inline]
    pub fn hook<H: Any>(self) -> Option<&'static H> {
        let listing = self.listing();
        listing.rows[self.row()].hook().or_else(|| listing.dialect.hook())
    }

    #[inline]
    fn derived(self) -> &'static Derived {
        let table = self.listing().table;
        &table.derived.get_or_init(|| table.rows.iter().map(|_| Derived::default()).collect())[self.row()]
    }

    /// Its groups of operands and results.
    #[inline]
    pub fn signature(self) -> &'static Signature {
        self.derived().signature.get_or_init(|| Box::new(Signature::of(self)))
    }

    #[inline]
    pub(crate) fn format(self) -> Option<&'static Format> {
        let text = self.def().format?;
        Some(self.derived().format.get_or_init(|| Box::new(Format::new(self, text))))
    }
}

impl std::fmt::Debug for Opcode {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}
