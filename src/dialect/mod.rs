//! The op tables. The parser, printer, verifier, importer and exporter all read them, so a regular op is one entry.

/// Declares a dialect's ops. Each entry is `Const "name", … = definition;`, and the table follows the one in `$before`.
macro_rules! ops {
    ($prefix:literal after $before:path, $visibility:vis consts; $($($op:ident $name:literal),+ = $def:expr;)*) => {
        #[allow(clippy::upper_case_acronyms, clippy::enum_variant_names)]
        enum Row { $($($op,)+)* }

        #[allow(non_upper_case_globals, dead_code)]
        impl $crate::dialect::Opcode {
            $($(
                #[doc = concat!("`", $prefix, $name, "`")]
                $visibility const $op: Self = Self(($before + Row::$op as usize) as u16);
            )+)*
        }

        pub(super) const TABLE: &[$crate::dialect::OpDef] = &[$($($def.named(concat!($prefix, $name)),)+)*];
        pub(super) const END: usize = $before + TABLE.len();
    };
}

pub(crate) mod access;
mod affine;
pub(crate) mod arith;
pub(crate) mod attributes;
mod builtin;
mod cf;
mod definition;
pub(crate) mod dwarf;
mod enumeration;
pub(crate) mod enums;
pub(crate) mod flow;
mod func;
mod intrinsics;
mod llvm;
pub(crate) mod llvm_attributes;
pub(crate) mod memref;
mod rt;
mod scf;
pub(crate) mod signature;
pub(crate) mod spirv;
pub(crate) mod strided;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

pub(crate) use definition::{Edges, Kind, OpDef, Presence, Property, Syntax, Traits};
pub(crate) use enumeration::{Enumeration, Storage};
pub(crate) use llvm::DYNAMIC_INDEX;

/// The attribute that holds the name of an [`Opcode::Foreign`] op. Text cannot spell an empty name.
pub(crate) const FOREIGN_NAME: &str = "";

/// The version of the `rt.*` attributes and ops, which imported text states as `rt.imported = N`.
pub(crate) const FORMAT_VERSION: i64 = 2;

const START: usize = 0;

static DEFINITIONS: [OpDef; Opcode::COUNT] = {
    let tables = [
        builtin::TABLE,
        llvm::TABLE,
        intrinsics::TABLE,
        rt::TABLE,
        func::TABLE,
        arith::TABLE,
        cf::TABLE,
        scf::TABLE,
        memref::TABLE,
        spirv::TABLE,
    ];
    let mut all = [OpDef::NEW; Opcode::COUNT];
    let (mut table, mut at) = (0, 0);
    while table < tables.len() {
        all.split_at_mut(at).1.split_at_mut(tables[table].len()).0.copy_from_slice(tables[table]);
        at += tables[table].len();
        table += 1;
    }
    all
};

/// What kind of op an op is. The LLVM dialect's instructions have constants; [`Opcode::from_name`] finds any other.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Opcode(u16);

impl Opcode {
    pub(crate) const COUNT: usize = spirv::END;

    /// The op with a full name, such as `llvm.intr.memcpy`.
    pub fn from_name(name: impl AsRef<[u8]>) -> Option<Self> {
        static BY_NAME: LazyLock<FxHashMap<&[u8], Opcode>> = LazyLock::new(|| {
            Opcode::all().filter(|&op| op != Opcode::Foreign).map(|op| (op.name().as_bytes(), op)).collect()
        });
        BY_NAME.get(name.as_ref()).copied()
    }

    /// The full name.
    #[inline]
    pub fn name(self) -> &'static str {
        self.def().name
    }

    /// The name up to its first dot.
    pub(crate) fn dialect(self) -> &'static str {
        self.name().split_once('.').map_or("", |(dialect, _)| dialect)
    }

    #[inline]
    pub(crate) fn def(self) -> &'static OpDef {
        &DEFINITIONS[self.index()]
    }

    /// A number below [`Opcode::COUNT`], for side tables.
    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }

    pub(crate) fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT as u16).map(Self)
    }

    /// Whether this is an `llvm.intr.*` op.
    #[inline]
    pub(crate) fn is_intrinsic(self) -> bool {
        (llvm::END..intrinsics::END).contains(&self.index())
    }

    /// Whether this is an `llvm.*` or `rt.*` op, which export translates without lowering.
    #[inline]
    pub(crate) fn is_llvm(self) -> bool {
        (builtin::END..rt::END).contains(&self.index())
    }
}

impl std::fmt::Debug for Opcode {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn constants_name_their_rows() {
        assert_eq!((Opcode::Add.name(), Opcode::FuncFunc.name()), ("llvm.add", "func.func"));
        assert!(Opcode::all().skip(1).all(|op| Opcode::from_name(op.name()) == Some(op)));
    }
}
