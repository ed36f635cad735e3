//! The rules of allocations, accesses and globals.

use super::key;
use super::strided::{MemRef, tensor_like};
use crate::verify::{Check, Verifier, ensure, fail};
use crate::ir::{Attr, AttrData, Opcode, OpRef, Str, Type};

/// Whether two sizes, strides or offsets can be the same when the program runs.
pub(super) fn may_agree((a, b): (&Option<i64>, &Option<i64>)) -> bool {
    a.is_none() || b.is_none() || a == b
}

pub(super) fn shapes_may_agree(a: &MemRef, b: &MemRef) -> bool {
    !a.is_ranked || !b.is_ranked || a.rank() == b.rank() && a.sizes.iter().zip(&b.sizes).all(may_agree)
}

/// The parts of a type that the op's signature requires to be a memref.
pub(super) fn memref(verifier: &Verifier<'_>, ty: Type) -> MemRef {
    MemRef::of(verifier.cx, ty).expect("the signature was checked")
}

pub(super) fn global<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    alignment(op)?;
    let ty = op.type_attr(key::TYPE).unwrap_or(Type::VOID);
    let is_static = MemRef::of(verifier.cx, ty).is_some_and(|memref| memref.has_static_shape());
    ensure!(is_static, op, "type should be static shaped memref, but got {}", verifier.show(ty));
    let Some(value) = op.attr(key::INITIAL_VALUE).filter(|&value| value != Attr::UNIT) else { return Ok(()) };
    let is_number = matches!(verifier.cx.attr_data(value), AttrData::Int(..) | AttrData::Float(..));
    let Some(found) = verifier.cx.attr_type(value).filter(|_| !is_number) else {
        fail!(op, "initial value should be a unit or elements attribute");
    };
    let expected = tensor_like(verifier.cx, ty);
    ensure!(
        found == expected,
        op,
        "initial value expected to be of type {}, but was of type {}",
        verifier.show(expected),
        verifier.show(found)
    );
    Ok(())
}

pub(super) fn global_reference<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let name = op.symbol_attr(key::NAME).unwrap_or(Str::EMPTY);
    let global = verifier.symbol(name).filter(|global| global.opcode() == Opcode::MemRefGlobal);
    let Some(ty) = global.and_then(|global| global.type_attr(key::TYPE)) else {
        fail!(op, "'{}' does not reference a valid global memref", verifier.cx.text(name));
    };
    ensure!(
        ty == op.result_type(),
        op,
        "result type {} does not match type {} of the global memref @{}",
        verifier.show(op.result_type()),
        verifier.show(ty),
        verifier.cx.text(name)
    );
    Ok(())
}

fn alignment(op: OpRef<'_>) -> Check {
    let Some(bytes) = op.int_attr(key::ALIGNMENT) else { return Ok(()) };
    ensure!(bytes > 0 && bytes.count_ones() == 1, op, "alignment attribute value {bytes} is not a power of 2");
    Ok(())
}

pub(super) fn allocation<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    alignment(op)?;
    let (memref, symbols) = (memref(verifier, op.result_type()), op.group("symbolOperands").len());
    let has_sizes = op.group("dynamicSizes").len() == memref.dynamic_sizes();
    ensure!(has_sizes, op, "dimension operand count does not equal memref dynamic dimension count");
    ensure!(
        symbols == memref.symbols,
        op,
        "symbol operand count does not equal memref symbol count: expected {}, got {symbols}",
        memref.symbols
    );
    let has_frame = verifier.function().is_some() || op.opcode() == Opcode::MemRefAlloc;
    ensure!(has_frame, op, "requires an ancestor op with AutomaticAllocationScope trait");
    Ok(())
}

/// A load or a store.
pub(super) fn access<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    alignment(op)?;
    let (rank, found) = (memref(verifier, op.body().value_type(op.group("memref")[0])).rank(), op.group("indices").len());
    let kind = if op.result().is_some() { "load" } else { "store" };
    ensure!(found == rank, op, "incorrect number of indices for {kind}, expected {rank} but got {found}");
    Ok(())
}

pub(super) fn copy<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let (source, target) = (memref(verifier, op.operand_type(0)), memref(verifier, op.operand_type(1)));
    ensure!(source.element == target.element, op, "requires the same element type for all operands");
    ensure!(shapes_may_agree(&source, &target), op, "requires the same shape for all operands");
    Ok(())
}

pub(super) fn dimension<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let (ty, memref) = (op.operand_type(0), memref(verifier, op.operand_type(0)));
    let has_dimensions = !memref.is_ranked || memref.rank() > 0;
    ensure!(has_dimensions, op, "operand #0 must be unranked or non-0-ranked memref, but got {}", verifier.show(ty));
    Ok(())
}
