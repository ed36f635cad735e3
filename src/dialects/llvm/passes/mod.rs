//! The passes that are about LLVM's stack slots.

mod mem2reg;
mod slots;
mod sroa;

pub(super) use self::slots::gep_offset;
use super::fold::constant_op;
use crate::analysis::Literal;
use crate::ir::{Attr, Body, Context, Int, OpRef, Opcode, Type, Value};
use crate::pass::{Constants, Leaf, NamedPass, Passes};

pub(super) const PASSES: Passes = Passes(&[
    NamedPass::new("mem2reg", "Keep the contents of stack slots in SSA values", mem2reg::build).nestable(),
    NamedPass::new("sroa", "Split stack slots of structs and arrays into their parts", sroa::build).nestable(),
]);

/// The constants of this dialect.
impl Leaf {
    fn llvm(cx: &Context, literal: Literal, ty: Type) -> Self {
        let (opcode, attrs) = constant_op(cx, literal);
        Self { opcode, attrs, ty }
    }

    fn undef(ty: Type) -> Self {
        Self { opcode: Opcode::Undef, attrs: Attr::EMPTY_DICT, ty }
    }

    fn poison(ty: Type) -> Self {
        Self { opcode: Opcode::Poison, attrs: Attr::EMPTY_DICT, ty }
    }

    fn number(cx: &Context, ty: Type, bits: Int) -> Self {
        Self::llvm(cx, Literal::number(cx, ty, bits), ty)
    }

    fn int(cx: &Context, ty: Type, value: i64) -> Self {
        Self::llvm(cx, Literal::int(cx, ty, value), ty)
    }

    fn zero(cx: &Context, ty: Type) -> Self {
        Self::llvm(cx, Literal::zero(cx, ty), ty)
    }
}

/// Makes the users of a value that is about to go, which are debug records or never run, use poison.
fn poison_uses(body: &mut Body, constants: &mut Constants, value: Value) {
    let Some(near) = body.users(value).next().and_then(OpRef::block) else { return };
    let poison = constants.get(body, near, Leaf::poison(body.value_type(value)));
    body.replace_uses(value, poison);
}
