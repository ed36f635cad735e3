//! The ops that reach memory.

use crate::dialects::memref::strided::MemRef;
use crate::dialects::vector::shape::{dims, is_vector};
use crate::dialects::vector::transfer::{Transfer, moved};
use crate::ir::{OpRef, Opcode, Type, Value};
use crate::verify::{Check, Verifier, ensure, op_error};

/// The type of the buffer, for which `indices` must be a subscript in each dimension.
fn base(op: OpRef<'_>, indices: &[Value]) -> Check<Type> {
    let (cx, base) = (op.context(), op.body().value_type(op.group("base")[0]));
    let rank = Transfer::rank_of(cx, base).unwrap_or(0);
    ensure!(indices.len() == rank, op, "requires {rank} indices");
    if matches!(op.opcode(), Opcode::VecTransferWrite | Opcode::VecScatter) {
        let new_tensor = MemRef::of(cx, base).is_none().then_some(base);
        ensure!(op.types_of(op.results()).eq(new_tensor), op, "must have a result if, and only if, it writes a tensor");
    }
    Ok(base)
}

pub(crate) fn access<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let (cx, is_indexed) = (verifier.context(), matches!(op.opcode(), Opcode::VecGather | Opcode::VecScatter));
    let indices = op.group(if is_indexed { "offsets" } else { "indices" });
    let (element, ty) = (cx.element_type(base(op, indices)?), op.body().value_type(moved(op)));
    let is_plain = matches!(op.opcode(), Opcode::VecLoad | Opcode::VecStore);
    if is_plain && is_vector(cx, element) {
        ensure!(element == ty, op, "base memref and vector types should match");
        return Ok(());
    }
    ensure!(element == cx.scalar_type(ty), op, "base and vector element types should match");
    let fits = is_indexed || dims(cx, ty).len() <= indices.len().max(1);
    ensure!(fits, op, "base memref has lower rank than the vector");
    for other in op.types_of(op.operands()).filter(|&other| is_vector(cx, other)) {
        ensure!(dims(cx, other) == dims(cx, ty), op, "expected all its vectors to have the same dimensions");
    }
    if is_indexed {
        let offset = cx.scalar_type(op.body().value_type(op.group("indices")[0]));
        ensure!(
            offset == Type::INDEX || cx.int_width(offset).is_some(),
            op,
            "requires a vector of integer or index values"
        );
    }
    Ok(())
}

pub(crate) fn transfer<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let (cx, element) = (verifier.context(), op.context().element_type(base(op, op.group("indices"))?));
    let transfer = Transfer::of(op).map_err(|problem| op_error(op, problem))?;
    if let Some(mask) = op.types_of(op.group("mask")).next() {
        ensure!(!is_vector(cx, element), op, "does not support masks with vector element type");
        let expected = transfer.mask_type(cx);
        ensure!(mask == expected, op, "requires a mask of type {}", verifier.show(expected));
    }
    if op.opcode() == Opcode::VecTransferWrite {
        ensure!(transfer.axes.iter().all(|axis| axis.along.is_some()), op, "should not have broadcast dimensions");
    } else {
        ensure!(op.types_of(op.group("padding")).eq([element]), op, "requires padding of the source's element type");
    }
    Ok(())
}

pub(crate) fn type_cast<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let cx = verifier.context();
    let [from, to] = [op.operand_type(0), op.result_type()].map(|ty| {
        let memref = MemRef::of(cx, ty).filter(|memref| memref.has_static_shape() && memref.is_contiguous)?;
        let inner = dims(cx, memref.element).iter().map(|dim| Some(dim.0 as i64));
        Some((
            memref.sizes.iter().copied().chain(inner).collect::<Vec<_>>(),
            cx.scalar_type(memref.element),
            memref.space,
        ))
    });
    ensure!(from.is_some() && to.is_some(), op, "expects memrefs with static shapes and the identity layout");
    ensure!(from == to, op, "expects the same scalars, memory space and dimensions, counting those of the elements");
    Ok(())
}
