//! The ops, as those of the llvm dialect.

use super::key;
use super::ops::{ADD_FLAGS, DIFF_FLAGS, ORDERING, Ptr};
use super::types::is_pointer;
use crate::Diagnostic;
use crate::convert::{Attempt, Lower, Old, Rewriter, Stage};
use crate::dialects::llvm::emit::{Sign, case};
use crate::dialects::llvm::{GepIndex, enums};
use crate::ir::{Flags, NewOp, Opcode, Type, TypeData, Value};

/// The place in a memref's descriptor of the pointer that its accesses use.
const ALIGNED_POINTER: &[i64] = &[1];

pub(super) const LOWER: Lower = Lower(Stage::Export, |r, old| {
    let operands = r.all_lowered(&old.operands)?;
    let result = r.lowered_types(&old.result_types)?.first().copied().unwrap_or(Type::VOID);
    let value = match old.opcode {
        Ptr::Constant => Some(constant(r, old, result)),
        Ptr::TypeOffset => Some(type_offset(r, old, result)?),
        Ptr::Add => Some(add(r, old, &operands, result)),
        Ptr::Diff => Some(diff(r, old, &operands, result)),
        Ptr::ToPtr | Ptr::FromPtr | Ptr::GetMetadata => Some(conversion(r, old, &operands)?),
        _ => access(r, old, &operands, result),
    };
    r.replace(old, value.as_slice());
    Ok(())
});

fn address_space(r: &Rewriter<'_>, pointers: Type) -> u32 {
    if let TypeData::Ptr(space) = *r.cx.type_data(r.cx.scalar_type(pointers)) { space } else { 0 }
}

fn constant(r: &mut Rewriter<'_>, old: &Old, ty: Type) -> Value {
    let cx = r.cx;
    let Some(address) = cx.entry(old.attrs, key::VALUE).and_then(|value| cx.entry(value, key::VALUE)) else {
        return r.zero(ty);
    };
    let address = r.constant(Type::I64, address);
    r.value(NewOp::new(Opcode::IntToPtr).operands(&[address]).flags(Flags::CONSTANT), ty)
}

fn type_offset(r: &mut Rewriter<'_>, old: &Old, ty: Type) -> Attempt<Value> {
    let element = r.config.lower_type(r.original(old).type_attr(key::ELEMENT_TYPE).unwrap_or(Type::VOID))?;
    let null = r.zero(Type::PTR);
    let second = r.gep(element, null, &[GepIndex::Static(1)], Flags::empty());
    Ok(r.cast(Opcode::PtrToInt, second, ty))
}

fn add(r: &mut Rewriter<'_>, old: &Old, operands: &[Value], ty: Type) -> Value {
    let flags = match ADD_FLAGS.keyword_of(r.original(old), key::FLAGS) {
        "nusw" => Flags::NUSW,
        "nuw" => Flags::NUW,
        "inbounds" => Flags::INBOUNDS,
        _ => Flags::empty(),
    };
    let sum = r.gep(Type::I8, operands[0], &[GepIndex::Dynamic(operands[1])], flags);
    // One pointer and a vector of offsets give a vector.
    r.body().set_value_type(sum, ty);
    sum
}

fn diff(r: &mut Rewriter<'_>, old: &Old, operands: &[Value], ty: Type) -> Value {
    let (cx, pointers) = (r.cx, r.type_of(operands[0]));
    let flags = match DIFF_FLAGS.keyword_of(r.original(old), key::FLAGS) {
        "nuw" => Flags::NUW,
        "nsw" => Flags::NSW,
        "nuw|nsw" => Flags::OVERFLOW,
        _ => Flags::empty(),
    };
    let addresses =
        cx.with_scalar_type(pointers, cx.int_type(r.config.layout.offset_width(address_space(r, pointers))));
    let [lhs, rhs] = [0, 1].map(|at| r.cast(Opcode::PtrToAddr, operands[at], addresses));
    let distance = r.binary(Opcode::Sub, lhs, rhs, flags);
    r.resize(distance, ty, if flags == Flags::NUW { Sign::Unsigned } else { Sign::Signed })
}

fn access(r: &mut Rewriter<'_>, old: &Old, operands: &[Value], result: Type) -> Option<Value> {
    let (cx, op) = (r.cx, r.original(old));
    let opcode = match old.opcode {
        Ptr::Load => Opcode::Load,
        Ptr::Store => Opcode::Store,
        Ptr::MaskedLoad => Opcode::MaskedLoad,
        Ptr::MaskedStore => Opcode::MaskedStore,
        Ptr::Gather => Opcode::MaskedGather,
        _ => Opcode::MaskedScatter,
    };
    let mut alignment = op.items_attr(key::ALIGNMENT).first().copied();
    if !matches!(opcode, Opcode::Load | Opcode::Store) {
        // To promise less is always right.
        let bytes = alignment.and_then(|bytes| cx.as_i64(bytes)).unwrap_or(1).min(1 << 30);
        alignment = Some(cx.int_attr(Type::I32, bytes));
    }
    let ordering =
        op.attr(key::ORDERING).and_then(|_| case(cx, &enums::ORDERING, ORDERING.keyword_of(op, key::ORDERING)));
    let attrs = cx.with_entry(cx.with_entry(old.attrs, key::ALIGNMENT, alignment), key::ORDERING, ordering);
    r.with_result(NewOp::new(opcode).operands(operands).attrs(attrs), result)
}

fn conversion(r: &mut Rewriter<'_>, old: &Old, operands: &[Value]) -> Attempt<Value> {
    let other = if old.opcode == Ptr::FromPtr { old.result_types[0] } else { old.operand_types[0] };
    if is_pointer(r.cx, other) || old.opcode == Ptr::GetMetadata {
        return Ok(operands[0]);
    }
    match (r.cx.type_data(other), old.opcode, operands) {
        (TypeData::MemRef { shape: None, .. }, ..) => {
            Err(Diagnostic::error("cannot convert an unranked memref to or from a pointer"))
        }
        (_, Ptr::ToPtr, _) => Ok(r.member(operands[0], ALIGNED_POINTER)),
        (_, _, &[pointer, descriptor]) => Ok(r.insert_value(descriptor, pointer, ALIGNED_POINTER)),
        _ => Err(Diagnostic::error("cannot make a memref from a pointer without its metadata")),
    }
}
