//! MLIR's LLVM dialect, and `rt`, which has the rest of LLVM.

pub(crate) mod as_intrinsic;
mod attributes;
pub(crate) mod builder;
mod bytecode;
mod domains;
pub(crate) mod effects;
pub(crate) mod emit;
pub(crate) mod enums;
pub(crate) mod fold;
pub(crate) mod function_attributes;
pub(crate) mod inline;
pub(crate) mod intrinsics;
pub mod key;
mod known;
pub(crate) mod ops;
pub(crate) mod packing;
mod passes;
mod records;
pub(crate) mod rt;
mod runtime;
mod strip;
mod symbols;
pub(crate) mod syntax;
pub(crate) mod verify;
pub(crate) mod views;

pub use self::builder::*;
pub use self::emit::{FloatCast, Rounding, Sign};
pub(crate) use self::ops::DYNAMIC_INDEX;
pub use self::views::*;
use crate::convert;
use crate::ir::Opcode;
use crate::ir::def::{Dialect, FlagSpelling};
use crate::verify::{VerifyAttribute, VerifyParameter};

pub(super) static DIALECTS: &[&Dialect] = &[&LLVM, &RT];

static LLVM: Dialect = Dialect::new("llvm", &[&ops::OPS, &intrinsics::OPS])
    .with_attributes(attributes::ATTRIBUTES)
    .with_flags(FlagSpelling {
        fast_math: key::FASTMATH_FLAGS,
        fast_math_attr: Some("llvm.fastmath"),
        overflow_attr: None,
    })
    .on(&convert::Linkage(emit::claim))
    .on(&syntax::older::DIRECTIVES)
    .on(&syntax::older::SPELLINGS)
    .on(&syntax::newer::SYNTAX)
    .on(&syntax::newer::BEFORE_DICTIONARY)
    .on(&syntax::newer::RESPELL)
    .on(&syntax::newer::OMITTED)
    .on(&bytecode::ENCODINGS)
    .on(&VerifyAttribute(verify::attributes::discardable))
    .on(&VerifyParameter(verify::parameters::attribute))
    .on(&effects::EFFECTS)
    .on(&effects::SPECULATE)
    .on(&fold::FOLD)
    .on(&fold::MATERIALIZE)
    .on(&effects::DENOTES)
    .on(&fold::EVALUATE)
    .on(&passes::PASSES)
    .on(&known::COMPOSE)
    .on(&symbols::BIND)
    .on(&symbols::RENAMED)
    .on(&inline::INLINE)
    .on(&strip::STRIP);

static RT: Dialect = Dialect::new("rt", &[&rt::OPS, &records::OPS])
    .on(&syntax::older::DIRECTIVES)
    .on(&packing::PACKING)
    .on(&VerifyAttribute(verify::attributes::discardable))
    .on(&effects::EFFECTS)
    .on(&effects::SPECULATE)
    .on(&fold::FOLD)
    .on(&fold::MATERIALIZE);

impl Opcode {
    /// Whether this is an `llvm.intr.*` op.
    #[inline]
    pub(crate) fn is_intrinsic(self) -> bool {
        self.is_beside(intrinsics::TABLE)
    }

    /// Whether this is an `llvm.*` or `rt.*` op, which export translates without lowering.
    #[inline]
    pub(crate) fn is_llvm(self) -> bool {
        self.is_beside(ops::TABLE) || self.is_intrinsic() || self.is_beside(rt::TABLE) || self == Self::DebugRecord
    }
}
