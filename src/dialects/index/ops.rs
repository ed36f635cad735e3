//! The ops.

use super::lower;
use crate::convert::{Lower, Stage};
use crate::dialects::llvm::enums;
use crate::ir::def::shape::{Holds, Style};
use crate::ir::def::{Enumeration, Kind, OpDef, Shape, Storage, Traits, keys, op, ops, required, shapes};
use crate::ir::{OpRef, Opcode, Type, key};
use crate::verify::{Check, Verifier, Verify};

keys! { PRED "pred" }

pub(super) const PREDICATE: Enumeration =
    Enumeration { storage: Storage::Dialect("index.cmp_predicate"), cases: enums::ICMP.cases };

pub(super) const ATTRIBUTES: &[Shape] = shapes! {
    "index.cmp_predicate" = Style::PLAIN, { value: Holds::Word(&PREDICATE, "index comparison predicate kind") };
};

const BINARY: OpDef = op("lhs=index, rhs=index -> index").format("$lhs, $rhs {attrs}").pure();
const CONSTANT: OpDef = op("->").format("{attrs} @value").pure().is(Traits::LITERAL);

ops! {
    "index." as pub(crate) Opcode;

    IndexAdd "add", IndexMul "mul", IndexAnd "and", IndexOr "or", IndexXor "xor", IndexMaxS "maxs", IndexMaxU "maxu",
    IndexMinS "mins", IndexMinU "minu" = BINARY.is(Traits::COMMUTATIVE);
    IndexSub "sub", IndexShl "shl", IndexShrS "shrs", IndexShrU "shru", IndexDivS "divs", IndexDivU "divu",
    IndexRemS "rems", IndexRemU "remu", IndexCeilDivS "ceildivs", IndexCeilDivU "ceildivu",
    IndexFloorDivS "floordivs" = BINARY;
    IndexCmp "cmp" = op("lhs=index, rhs=index -> i1").format("@pred($lhs, $rhs) {attrs}").pure()
        .with(&[required(PRED, Kind::Enum(&PREDICATE))]);
    IndexCastS "casts", IndexCastU "castu" = op("input=anyint|index -> anyint|index").pure()
        .format("$input {attrs} : %input to %r").on(&Verify(verify_cast)).on(&Lower(Stage::Convert, lower::cast));
    IndexSizeOf "sizeof" = op("-> index").format("{attrs}").pure().on(&Lower(Stage::Expand, lower::size_of));
    IndexConstant "constant" = CONSTANT.typed("-> index").with(&[required(key::VALUE, Kind::Scalar(Type::INDEX))]);
    IndexBoolConstant "bool.constant" = CONSTANT.typed("-> i1").with(&[required(key::VALUE, Kind::Int(1))]);
}

fn verify_cast<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    verifier.cast_compatible(op, (op.operand_type(0) == Type::INDEX) != (op.result_type() == Type::INDEX))
}

/// The op of arith that means the same.
pub(super) fn counterpart(opcode: Opcode) -> Option<Opcode> {
    paired_with! { opcode in
        IndexAdd ArithAddI, IndexSub ArithSubI, IndexMul ArithMulI, IndexAnd ArithAndI, IndexOr ArithOrI,
        IndexXor ArithXOrI, IndexMaxS ArithMaxSI, IndexMaxU ArithMaxUI, IndexMinS ArithMinSI, IndexMinU ArithMinUI,
        IndexShl ArithShLI, IndexShrS ArithShRSI, IndexShrU ArithShRUI, IndexDivS ArithDivSI, IndexDivU ArithDivUI,
        IndexRemS ArithRemSI, IndexRemU ArithRemUI, IndexCeilDivS ArithCeilDivSI, IndexCeilDivU ArithCeilDivUI,
        IndexFloorDivS ArithFloorDivSI, IndexConstant ArithConstant, IndexBoolConstant ArithConstant
    }
}
