//! What corresponds to what in LLVM and in the dialect. Import reads these tables one way and export the other.

use std::borrow::Cow;
use std::sync::LazyLock;

use super::sys::Marks;
pub(super) use crate::dialects::llvm::function_attributes::{FUNCTION_ATTRIBUTES, Spelling};
use crate::dialects::llvm::{enums, key, ops, rt};
use crate::ir::{Key, Opcode};

/// A phi's opcode in LLVM. In the dialect it is a block argument.
pub(super) const PHI: u8 = 56;

/// The op for each of LLVM's opcodes, which count from 1 in the order of `Instruction.def`.
#[rustfmt::skip]
const OPCODES: [Opcode; 68] = {
    const NONE: Opcode = Opcode::Foreign;
    [
        Opcode::Return, Opcode::Br, Opcode::Switch, Opcode::IndirectBr, Opcode::Invoke, Opcode::Resume,
        Opcode::Unreachable, Opcode::CleanupRet, Opcode::CatchRet, Opcode::CatchSwitch, Opcode::CallBr, Opcode::FNeg,
        Opcode::Add, Opcode::FAdd, Opcode::Sub, Opcode::FSub, Opcode::Mul, Opcode::FMul, Opcode::UDiv, Opcode::SDiv,
        Opcode::FDiv, Opcode::URem, Opcode::SRem, Opcode::FRem, Opcode::Shl, Opcode::LShr, Opcode::AShr, Opcode::And,
        Opcode::Or, Opcode::Xor, Opcode::Alloca, Opcode::Load, Opcode::Store, Opcode::Gep, Opcode::Fence,
        Opcode::CmpXchg, Opcode::AtomicRmw, Opcode::Trunc, Opcode::ZExt, Opcode::SExt, Opcode::FpToUi, Opcode::FpToSi,
        Opcode::UiToFp, Opcode::SiToFp, Opcode::FpTrunc, Opcode::FpExt, Opcode::PtrToInt, Opcode::PtrToAddr,
        Opcode::IntToPtr, Opcode::Bitcast, Opcode::AddrSpaceCast, Opcode::CleanupPad, Opcode::CatchPad, Opcode::ICmp,
        Opcode::FCmp, NONE, Opcode::Call, Opcode::Select, NONE, NONE, Opcode::VaArg, Opcode::ExtractElement,
        Opcode::InsertElement, Opcode::ShuffleVector, Opcode::ExtractValue, Opcode::InsertValue, Opcode::LandingPad,
        Opcode::Freeze,
    ]
};

pub(super) fn opcode_from_llvm(number: u8) -> Opcode {
    OPCODES.get(usize::from(number).wrapping_sub(1)).copied().unwrap_or(Opcode::Foreign)
}

/// The op that stands for the same kind of instruction as `opcode` and has a row in [`OPCODES`].
#[inline]
pub(super) fn instruction_of(opcode: Opcode) -> Opcode {
    match opcode {
        Opcode::CondBr => Opcode::Br,
        Opcode::CallIntrinsic | Opcode::InlineAsm => Opcode::Call,
        _ if opcode.is_intrinsic() => Opcode::Call,
        _ => opcode.def().stands_for.unwrap_or(opcode),
    }
}

/// Zero for an op that is not an instruction.
#[inline]
pub(super) fn opcode_to_llvm(opcode: Opcode) -> u8 {
    static NUMBERS: LazyLock<[Vec<u8>; 2]> = LazyLock::new(|| {
        let row = |opcode| OPCODES.iter().position(|&row| row == opcode && row != Opcode::Foreign);
        [&ops::OPS, &rt::OPS].map(|table| {
            table.rows().map(|(opcode, _)| row(instruction_of(opcode)).map_or(0, |row| row as u8 + 1)).collect()
        })
    });
    match opcode {
        _ if opcode.is_beside(ops::TABLE) => NUMBERS[0][opcode.row()],
        _ if opcode.is_beside(rt::TABLE) => NUMBERS[1][opcode.row()],
        _ if opcode.is_intrinsic() => NUMBERS[0][Opcode::Call.row()],
        _ => 0,
    }
}

/// A property whose cases LLVM numbers in its own way.
pub(super) struct Variants {
    pub property: Key,
    pub enumeration: &'static crate::ir::def::Enumeration,
    /// LLVM's number for the first keyword.
    pub first: u16,
    pub keywords: &'static [&'static str],
}

#[rustfmt::skip]
pub(super) fn variants(instruction: Opcode) -> Option<Variants> {
    let (property, enumeration, first, keywords): (_, _, _, &[&str]) = match instruction {
        Opcode::ICmp => (key::PREDICATE, &enums::ICMP, 32, &["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"]),
        Opcode::FCmp => (key::PREDICATE, &enums::FCMP, 0, &[
            "_false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une",
            "_true",
        ]),
        Opcode::AtomicRmw => (key::BIN_OP, &enums::ATOMIC_OP, 0, &[
            "xchg", "add", "sub", "_and", "nand", "_or", "_xor", "max", "min", "umax", "umin", "fadd", "fsub", "fmax",
            "fmin", "fmaximum", "fminimum", "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat",
        ]),
        _ => return None,
    };
    Some(Variants { property, enumeration, first, keywords })
}

pub(super) const MARKS: [(Marks, Key); 6] = [
    (Marks::VOLATILE, key::VOLATILE),
    (Marks::WEAK, key::WEAK),
    (Marks::INALLOCA, key::INALLOCA),
    (Marks::SWIFTERROR, key::RT_SWIFTERROR),
    (Marks::CLEANUP, key::CLEANUP),
    (Marks::UNWINDS, key::UNWINDS),
];

/// The attributes for the sizes and the tags of operand bundles: an op's properties, and those for an op with none.
pub(super) const BUNDLES: [[Key; 2]; 2] =
    [[key::OP_BUNDLE_SIZES, key::OP_BUNDLE_TAGS], [key::RT_OP_BUNDLE_SIZES, key::RT_OP_BUNDLE_TAGS]];

/// Words by LLVM's number; an empty one is the default, which no attribute states.
pub(super) const DLL_STORAGE: &[&str] = &["", "import", "export"];
pub(super) const TLS_MODELS: &[&str] = &["", "", "localdynamic", "initialexec", "localexec"];
pub(super) const CODE_MODELS: &[&str] = &["", "tiny", "small", "kernel", "medium", "large"];
/// By bit.
pub(super) const SANITIZERS: &[&str] =
    &["no_sanitize_address", "no_sanitize_hwaddress", "sanitize_memtag", "sanitize_address_dyninit"];

/// The ops that list constructors or destructors: the op, its property, and LLVM's global.
pub(super) const STRUCTORS: [(Opcode, Key, &str); 2] =
    [(Opcode::GlobalCtors, key::CTORS, "llvm.global_ctors"), (Opcode::GlobalDtors, key::DTORS, "llvm.global_dtors")];

/// The intrinsics whose op is not named `llvm.intr.` and then LLVM's name.
pub(super) const RENAMED_INTRINSICS: [(Opcode, &str); 3] =
    [(Opcode::VaCopy, "llvm.va_copy"), (Opcode::VaStart, "llvm.va_start"), (Opcode::VaEnd, "llvm.va_end")];

/// The parts of `memory(…)` in MLIR's order, each with the place of its two bits in LLVM's number.
pub(super) const MEMORY_PARTS: [(&str, u32); 6] =
    [("other", 6), ("argMem", 0), ("inaccessibleMem", 2), ("errnoMem", 4), ("targetMem0", 8), ("targetMem1", 10)];

/// The parts of `captures(…)`, each with the place of its four bits in LLVM's number.
pub(super) const CAPTURE_PARTS: [(&str, u32); 2] = [("other", 4), ("ret", 0)];
pub(super) const CAPTURE_COMPONENTS: [(&str, u64, u64); 4] =
    [("address_is_null", 1, 3), ("address", 3, 3), ("read_provenance", 4, 12), ("provenance", 12, 12)];

/// The symbol of the `llvm.comdat` op that holds every imported comdat.
pub(super) const COMDATS: &str = "__llvm_global_comdat";
/// The start of the name of a global that only holds a constant.
pub(super) const HOLDER: &str = "rt.const.";
pub(super) const UNNAMED: &str = "rt.anon.";
const ESCAPED: &str = "rt.name.";

/// The dialect's name for a symbol or struct that has one in LLVM.
pub(super) fn escape_name(name: &[u8]) -> Cow<'_, [u8]> {
    let is_ours = name.starts_with(b"rt.") || name == COMDATS.as_bytes() || name.is_empty();
    if is_ours { [ESCAPED.as_bytes(), name].concat().into() } else { name.into() }
}

pub(super) fn unescape_name(name: &[u8]) -> &[u8] {
    if name.starts_with(UNNAMED.as_bytes()) { &[] } else { name.strip_prefix(ESCAPED.as_bytes()).unwrap_or(name) }
}
