//! Folds. What SPIR-V leaves undefined stays as it is.

use crate::analysis::bits::{self, Sign};
use crate::analysis::{Lane, Speculate};
use crate::dialects::llvm::effects::is_safe_divisor;
use crate::dialects::llvm::fold::{Like, evaluate_as, identity};
use crate::ir::{Int, OpRef, Opcode};
use crate::pass::{Evaluate, Evaluator, Fold, Inputs, Materialize};

pub(super) const EVALUATE: Evaluate = Evaluate::Table(evaluator);
pub(super) const MATERIALIZE: Materialize = Materialize::Literal(Opcode::SpirvConstant);

pub(super) const FOLD: Fold = Fold(|op, _| match op.opcode() {
    Opcode::SpirvNot | Opcode::SpirvSNegate => identity::involution(op),
    _ => Like::new(op, counterpart)?.fold(),
});

pub(super) const SPECULATE: Speculate = Speculate(|op| match op.opcode() {
    Opcode::SpirvSDiv | Opcode::SpirvUDiv | Opcode::SpirvSRem | Opcode::SpirvSMod | Opcode::SpirvUMod => {
        is_safe_divisor(op, op.operands()[1])
    }
    _ => true,
});

fn counterpart(opcode: Opcode) -> Option<Opcode> {
    paired_with! { opcode in
        SpirvIAdd Add, SpirvISub Sub, SpirvIMul Mul, SpirvSDiv SDiv, SpirvUDiv UDiv, SpirvSRem SRem, SpirvUMod URem,
        SpirvBitwiseAnd And, SpirvBitwiseOr Or, SpirvBitwiseXor Xor, SpirvBitCount CtPop, SpirvBitReverse BitReverse,
        SpirvShiftLeftLogical Shl, SpirvShiftRightLogical LShr, SpirvShiftRightArithmetic AShr
    }
}

fn evaluator(op: OpRef<'_>) -> Option<Evaluator> {
    Some(match op.opcode() {
        Opcode::SpirvNot => |it| Some(Some(bits::subtract(&Int::new(it.width, -1), &it.args[0]))),
        Opcode::SpirvSNegate => |it| Some(Some(it.args[0].negated())),
        Opcode::SpirvSMod => |it| Some(modulo(&it.args[0], &it.args[1])),
        Opcode::SpirvShiftLeftLogical | Opcode::SpirvShiftRightLogical | Opcode::SpirvShiftRightArithmetic => shift,
        Opcode::SpirvBitFieldInsert | Opcode::SpirvBitFieldSExtract | Opcode::SpirvBitFieldUExtract => {
            |inputs| Some(bit_field(inputs))
        }
        opcode => {
            counterpart(opcode)?;
            |it| evaluate_as(counterpart(it.op.opcode())?, it)
        }
    })
}

/// The remainder that has the sign of the divisor.
fn modulo(lhs: &Int, rhs: &Int) -> Lane {
    let (_, remainder) = bits::divide(lhs, rhs, Sign::Signed)?;
    let is_off = !remainder.is_zero() && lhs.is_negative() != rhs.is_negative();
    Some(if is_off { bits::add(&remainder, rhs) } else { remainder })
}

/// The amount has a type of its own.
fn shift(inputs: Inputs<'_>) -> Option<Lane> {
    let amount = inputs.args[1].to_u64().filter(|&amount| amount < inputs.width.into())?;
    let args = [inputs.args[0].clone(), Int::new(inputs.width, amount as i64)];
    evaluate_as(counterpart(inputs.op.opcode())?, Inputs { args: &args, ..inputs })
}

fn bit_field(Inputs { op, args, width, .. }: Inputs<'_>) -> Lane {
    let [offset, count] = args.last_chunk()?.each_ref().map(Int::to_u64);
    let (offset, count) = (offset?, count?);
    let is_insertion = op.opcode() == Opcode::SpirvBitFieldInsert;
    if offset.checked_add(count)? > width.into() {
        return None;
    } else if count == 0 {
        return Some(if is_insertion { args[0].clone() } else { Int::new(width, 0) });
    }
    let (offset, count) = (offset as usize, count as u32);
    if is_insertion {
        return Some(bits::changed(&args[0], |base| base.field_to(offset, &args[1].to_awi(), count as usize)));
    }
    let sign = if op.opcode() == Opcode::SpirvBitFieldSExtract { Sign::Signed } else { Sign::Unsigned };
    let field = bits::resize(&bits::changed(&args[0], |base| base.lshr_(offset)), count, sign);
    Some(bits::resize(&field, width, sign))
}
