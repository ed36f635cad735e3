//! The ways in which reductions combine two values.

use super::key;
use super::ops::COMBINING;
use crate::convert::Rewriter;
use crate::ir::{Flags, OpRef, Opcode, Type, Value};

/// One way to combine elements of one type.
#[derive(Clone, Copy)]
pub(super) struct Combine {
    /// The op of arith that does it.
    pub pairwise: Opcode,
    /// The intrinsic that does it across a vector.
    pub across: Opcode,
    pub flags: Flags,
}

const INTEGERS: &[(&str, Opcode, Opcode)] = &[
    ("add", Opcode::ArithAddI, Opcode::ReduceAdd),
    ("mul", Opcode::ArithMulI, Opcode::ReduceMul),
    ("minui", Opcode::ArithMinUI, Opcode::ReduceUMin),
    ("minsi", Opcode::ArithMinSI, Opcode::ReduceSMin),
    ("maxui", Opcode::ArithMaxUI, Opcode::ReduceUMax),
    ("maxsi", Opcode::ArithMaxSI, Opcode::ReduceSMax),
    ("and", Opcode::ArithAndI, Opcode::ReduceAnd),
    ("or", Opcode::ArithOrI, Opcode::ReduceOr),
    ("xor", Opcode::ArithXOrI, Opcode::ReduceXor),
];

const FLOATS: &[(&str, Opcode, Opcode)] = &[
    ("add", Opcode::ArithAddF, Opcode::ReduceFAdd),
    ("mul", Opcode::ArithMulF, Opcode::ReduceFMul),
    ("minnumf", Opcode::ArithMinNumF, Opcode::ReduceFMin),
    ("maxnumf", Opcode::ArithMaxNumF, Opcode::ReduceFMax),
    ("minimumf", Opcode::ArithMinimumF, Opcode::ReduceFMinimum),
    ("maximumf", Opcode::ArithMaximumF, Opcode::ReduceFMaximum),
];

impl Combine {
    /// What an op's `kind` means for the elements of its result, if it applies to them.
    pub(super) fn of(op: OpRef<'_>) -> Option<Self> {
        let (cx, element) = (op.context(), op.context().scalar_type(op.body().value_type(op.results()[0])));
        let kind = if op.attr(key::KIND).is_some() { COMBINING.keyword_of(op, key::KIND) } else { "add" };
        let is_float = cx.float_kind(element).is_some();
        if !is_float && element != Type::INDEX {
            cx.int_width(element)?;
        }
        let &(_, pairwise, across) = if is_float { FLOATS } else { INTEGERS }.iter().find(|row| row.0 == kind)?;
        Some(Self { pairwise, across, flags: if is_float { op.flags() } else { Flags::empty() } })
    }

    pub(super) fn apply(self, r: &mut Rewriter<'_>, lhs: Value, rhs: Value) -> Value {
        let ty = r.type_of(lhs);
        let [lhs, rhs] = [lhs, rhs].map(|value| r.disguised(value, signless(r, ty)));
        let result = r.binary(self.pairwise, lhs, rhs, self.flags);
        r.disguised(result, ty)
    }

    /// `values`, with lanes that change nothing where `mask` is off.
    pub(super) fn masked(self, r: &mut Rewriter<'_>, mask: Value, values: Value) -> Value {
        let ty = r.type_of(values);
        let identity = r.arith_identity(self.pairwise, signless(r, ty));
        let identity = r.disguised(identity, ty);
        r.arith_select(mask, values, identity)
    }
}

/// arith takes no integers that have a sign.
fn signless(r: &Rewriter<'_>, ty: Type) -> Type {
    let cx = r.cx;
    cx.int_width(cx.scalar_type(ty)).map_or(ty, |width| cx.with_scalar_type(ty, cx.int_type(width)))
}
