//! To the LLVM dialect.

use super::key;
use super::settings::FUNCTION_CONTROL;
use crate::Diagnostic;
use crate::convert::{Attempt, Old, Rewriter, show};
use crate::dialects::func::lower::lower_function;
use crate::dialects::llvm::emit::{memory_effects, without};
use crate::dialects::llvm::{self, Predicate, Sign};
use crate::ir::{Attr, Body, Key, Opcode, Signedness, Type, TypeData, Value};

/// The attributes of a `spirv.module` that say nothing to LLVM.
const MODULE_SETTINGS: &[Key] = &[key::ADDRESSING_MODEL, key::MEMORY_MODEL, key::VCE_TRIPLE];

fn counterpart(opcode: Opcode) -> Option<Opcode> {
    paired_with! { opcode in
        SpirvIAdd Add, SpirvISub Sub, SpirvIMul Mul, SpirvSDiv SDiv, SpirvUDiv UDiv, SpirvSRem SRem, SpirvUMod URem,
        SpirvBitwiseAnd And, SpirvBitwiseOr Or, SpirvBitwiseXor Xor, SpirvBitCount CtPop, SpirvBitReverse BitReverse
    }
}

pub(super) fn lower(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let operands = r.all_lowered(&old.operands)?;
    match old.opcode {
        Opcode::SpirvFunc => return function(r, old),
        Opcode::SpirvReturn | Opcode::SpirvReturnValue => {
            r.insert(old.renamed(Opcode::Return).operands(&operands));
            r.replace(old, &[]);
        }
        Opcode::SpirvModule if r.original(old).block() == Some(Body::TOP) => {
            r.rename(old, Opcode::Module, without(r.cx, old.attrs, MODULE_SETTINGS));
        }
        Opcode::SpirvModule => return Err(Diagnostic::error("cannot lower a 'spirv.module' that is not in a module")),
        _ => {
            let result = compute(r, old, &operands, r.config.lower_type(old.result_types[0])?)?;
            r.replace(old, &[result]);
        }
    }
    Ok(())
}

fn function(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let cx = r.cx;
    let mut attrs = without(cx, old.attrs, &[key::FUNCTION_CONTROL]);
    for control in FUNCTION_CONTROL.of(r.body().op(old.id)).unwrap_or_default() {
        let (name, value) = match control {
            "Inline" => (llvm::key::ALWAYS_INLINE, Attr::UNIT),
            "DontInline" => (llvm::key::NO_INLINE, Attr::UNIT),
            "Pure" => (llvm::key::MEMORY_EFFECTS, memory_effects(cx, "read")),
            "Const" => (llvm::key::MEMORY_EFFECTS, memory_effects(cx, "none")),
            _ => continue,
        };
        attrs = cx.with_entry(attrs, name, Some(value));
    }
    lower_function(r, old.id, attrs)
}

fn compute(r: &mut Rewriter<'_>, old: &Old, operands: &[Value], ty: Type) -> Attempt<Value> {
    if let Some(opcode) = counterpart(old.opcode) {
        return Ok(r.value(old.renamed(opcode).operands(operands), ty));
    }
    Ok(match (old.opcode, operands) {
        (Opcode::SpirvNot, &[value]) => r.op_with(Opcode::Xor, value, -1),
        (Opcode::SpirvSNegate, &[value]) => {
            let zero = r.splat(ty, 0);
            r.op(Opcode::Sub, zero, value)
        }
        (Opcode::SpirvSMod, &[lhs, rhs]) => modulo(r, lhs, rhs),
        (Opcode::SpirvShiftLeftLogical, _) => shift(r, old, Opcode::Shl, operands)?,
        (Opcode::SpirvShiftRightLogical, _) => shift(r, old, Opcode::LShr, operands)?,
        (Opcode::SpirvShiftRightArithmetic, _) => shift(r, old, Opcode::AShr, operands)?,
        (Opcode::SpirvBitFieldInsert, &[base, field, offset, count]) => {
            Field::new(r, ty, offset, count).insert(r, base, field)
        }
        (Opcode::SpirvBitFieldSExtract, &[base, offset, count]) => {
            Field::new(r, ty, offset, count).extract(r, base, Opcode::AShr)
        }
        (Opcode::SpirvBitFieldUExtract, &[base, offset, count]) => {
            Field::new(r, ty, offset, count).extract(r, base, Opcode::LShr)
        }
        _ => r.lower_literal(old)?,
    })
}

/// The remainder that has the sign of the divisor.
fn modulo(r: &mut Rewriter<'_>, lhs: Value, rhs: Value) -> Value {
    let (remainder, signs) = (r.op(Opcode::SRem, lhs, rhs), r.op(Opcode::Xor, lhs, rhs));
    let (inexact, signs_differ) = (r.compare(Predicate::Ne, remainder, 0), r.compare(Predicate::Slt, signs, 0));
    let (is_off, corrected) = (r.op(Opcode::And, inexact, signs_differ), r.op(Opcode::Add, remainder, rhs));
    r.select(is_off, corrected, remainder)
}

fn shift(r: &mut Rewriter<'_>, old: &Old, opcode: Opcode, operands: &[Value]) -> Attempt<Value> {
    let (base_type, amount_type) = (old.operand_types[0], old.operand_types[1]);
    if r.width(amount_type) > r.width(base_type) {
        let (name, base, amount) = (old.opcode.name(), show(r.cx, base_type), show(r.cx, amount_type));
        return Err(Diagnostic::error(format!(
            "cannot lower '{name}': the amount, {amount}, is wider than the base, {base}"
        )));
    }
    let is_unsigned = matches!(r.cx.type_data(r.cx.scalar_type(amount_type)), TypeData::Int(_, Signedness::Unsigned));
    let ty = r.type_of(operands[0]);
    let amount = r.resize(operands[1], ty, if is_unsigned { Sign::Unsigned } else { Sign::Signed });
    Ok(r.value(old.renamed(opcode).operands(&[operands[0], amount]), ty))
}

/// A run of bits. It may be empty or the whole word, and no shift that counts is then by the word's width.
struct Field {
    ty: Type,
    offset: Value,
    /// The width of the word, less that of the field.
    spare: Value,
    is_empty: Value,
}

impl Field {
    fn new(r: &mut Rewriter<'_>, ty: Type, offset: Value, count: Value) -> Self {
        let (offset, count) = (in_each_lane(r, offset, ty), in_each_lane(r, count, ty));
        let width = r.splat(ty, r.width(ty).into());
        Self { ty, offset, spare: r.op(Opcode::Sub, width, count), is_empty: r.compare(Predicate::Eq, count, 0) }
    }

    fn extract(&self, r: &mut Rewriter<'_>, base: Value, shift_right: Opcode) -> Value {
        let above = r.op(Opcode::Sub, self.spare, self.offset);
        let at_top = r.op(Opcode::Shl, base, above);
        let (field, zero) = (r.op(shift_right, at_top, self.spare), r.splat(self.ty, 0));
        r.select(self.is_empty, zero, field)
    }

    fn insert(&self, r: &mut Rewriter<'_>, base: Value, field: Value) -> Value {
        let ones = r.splat(self.ty, -1);
        let low_mask = r.op(Opcode::LShr, ones, self.spare);
        let (mask, moved) = (r.op(Opcode::Shl, low_mask, self.offset), r.op(Opcode::Shl, field, self.offset));
        let differences = r.op(Opcode::Xor, base, moved);
        let flips = r.op(Opcode::And, differences, mask);
        let merged = r.op(Opcode::Xor, base, flips);
        r.select(self.is_empty, base, merged)
    }
}

/// An unsigned scalar as a value of type `ty`.
fn in_each_lane(r: &mut Rewriter<'_>, scalar: Value, ty: Type) -> Value {
    let scalar = r.resize(scalar, r.cx.scalar_type(ty), Sign::Unsigned);
    r.in_each_lane(scalar, ty)
}
