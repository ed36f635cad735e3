//! The rules of allocations, accesses and globals.

use super::key;
use super::shapes::is_plain;
use super::strided::{MemRef, tensor_like};
use super::views::same_data;
use crate::analysis::Effects;
use crate::dialects::arith::Combiner;
use crate::ir::def::Traits;
use crate::ir::{Attr, AttrData, OpRef, Opcode, Str, Type};
use crate::verify::{Check, Verifier, ensure, fail};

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
    let (rank, found) =
        (memref(verifier, op.body().value_type(op.group("memref")[0])).rank(), op.group("indices").len());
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

pub(super) fn reallocation<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    alignment(op)?;
    let (source, result) = (memref(verifier, op.operand_type(0)), memref(verifier, op.result_type()));
    for (ty, role) in [(op.operand_type(0), "source"), (op.result_type(), "result")] {
        ensure!(memref(verifier, ty).rank() == 1, op, "{role} must be 1D memref, but got {}", verifier.show(ty));
        ensure!(is_plain(verifier, ty), op, "unsupported layout for {role} memref type {}", verifier.show(ty));
    }
    same_data(verifier, op, &source, &result)?;
    let problem = match (result.dynamic_sizes(), op.operands().len() - 1) {
        (1, 0) => "missing",
        (0, 1) => "unnecessary",
        _ => return Ok(()),
    };
    fail!(op, "{problem} dimension operand for result type {}", verifier.show(op.result_type()))
}

fn subscripts<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let rank = memref(verifier, op.body().value_type(op.group("memref")[0])).rank();
    ensure!(op.group("indices").len() == rank, op, "expects the number of subscripts to be equal to memref rank");
    Ok(())
}

fn atomic_element<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let ty = op.result_type();
    let is_number = verifier
        .cx
        .scalar_width(ty)
        .is_some_and(|width| verifier.cx.float_kind(ty).is_some() || ty == verifier.cx.int_type(width));
    ensure!(is_number, op, "result #0 must be signless integer or floating-point, but got {}", verifier.show(ty));
    subscripts(verifier, op)
}

pub(super) fn atomic<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    atomic_element(verifier, op)?;
    let kind = op.attr(key::KIND).and_then(|kind| Combiner::of(verifier.cx, kind));
    let Some(kind) = kind.filter(|kind| kind.opcode.is_some()) else { return Ok(()) };
    let expected = if kind.is_for_floats() { "a floating-point" } else { "an integer" };
    let is_float = verifier.cx.float_kind(op.result_type()).is_some();
    ensure!(is_float == kind.is_for_floats(), op, "with kind '{}' expects {expected} type", kind.name);
    Ok(())
}

/// The one block of an op's region, which is to end in its usual terminator and to give its results.
fn yielding_block<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    ensure!(op.blocks().count() == 1, op, "region #0 failed to verify constraint: region with 1 blocks");
    let expected = op.opcode().def().implicit_terminator;
    let is_closed = op.region_end(0).map(OpRef::opcode) == expected;
    ensure!(is_closed, op, "expects regions to end with '{}'", expected.map_or("", Opcode::name));
    verifier.flows(op, (op.yielded(0), "values passed on"), (op.results(), "results"))
}

pub(super) fn generic_atomic<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    atomic_element(verifier, op)?;
    yielding_block(verifier, op)?;
    let has_current = op.types_of(op.region_args(0)).eq([op.result_type()]);
    ensure!(has_current, op, "expected block argument of the same type result type");
    Ok(())
}

/// The region may run any number of times.
pub(super) fn atomic_body<'m>(_: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let has_effect = |inner: &OpRef<'_>| !inner.is(Traits::TERMINATOR) && !Effects::of(*inner).kinds().is_empty();
    let Some(inner) = op.walk().skip(1).find(has_effect) else { return Ok(()) };
    fail!(inner, "body of 'memref.generic_atomic_rmw' should contain only operations with no side effects")
}

pub(super) fn alloca_scope<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    yielding_block(verifier, op)?;
    ensure!(op.region_args(0).is_empty(), op, "region should have no arguments");
    Ok(())
}

pub(super) fn region_terminator<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let owner =
        if op.opcode() == Opcode::MemRefAtomicYield { Opcode::MemRefGenericAtomic } else { Opcode::MemRefAllocaScope };
    ensure!(verifier.parent().map(OpRef::opcode) == Some(owner), op, "expects parent op '{}'", owner.name());
    Ok(())
}

pub(super) fn assumed_alignment(_: &Verifier<'_>, op: OpRef<'_>) -> Check {
    let bytes = op.int_attr(key::ALIGNMENT).unwrap_or(0);
    ensure!(bytes > 0 && bytes.count_ones() == 1, op, "alignment must be power of 2");
    Ok(())
}

pub(super) fn distinct_objects<'m>(_: &Verifier<'m>, op: OpRef<'m>) -> Check {
    ensure!(!op.operands().is_empty(), op, "expected at least one operand");
    ensure!(op.types_of(op.operands()).eq(op.types_of(op.results())), op, "operand types and result types must match");
    Ok(())
}

pub(super) fn prefetch<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let has_locality = op.int_attr(key::LOCALITY_HINT).is_some_and(|hint| (0..=3).contains(&hint));
    ensure!(has_locality, op, "attribute 'localityHint' must be from 0 to 3");
    subscripts(verifier, op)
}
