//! The frame that an inlined callee no longer has: its `byval` copies, and the lifetimes of its slots.

use super::ops_of;
use crate::analysis;
use crate::dialects::llvm::{Alloca, key};
use crate::ir::{Attr, Builder, Call, DataLayout, Function, NewOp, Op, OpRef, Opcode, Type, Value};
use crate::pass::{Splice, Wish};

/// A callee with a larger frame is inlined only if it must be, since the caller may be deep in a recursion.
const LARGE_FRAME: u64 = 4096;

/// The type and the alignment of the copy that a parameter points at, if it is `byval`.
fn by_value(call: OpRef<'_>, callee: Function<'_>, position: usize) -> Option<(Type, Option<u64>)> {
    let cx = call.context();
    let stated =
        |name| [*callee, call].into_iter().find_map(|op| cx.entry(*op.items_attr(key::ARG_ATTRS).get(position)?, name));
    Some((cx.as_type(stated(key::LLVM_BYVAL)?)?, stated(key::LLVM_ALIGN).and_then(|bytes| cx.as_u64(bytes))))
}

pub(super) fn allows(call: Call<'_>, callee: Function<'_>, wish: Wish, layout: &DataLayout) -> bool {
    let copies = (0..call.args().len()).filter_map(|position| by_value(*call, callee, position));
    let Some(copied) = copies.map(|(ty, _)| layout.size(ty)).collect::<Option<Vec<_>>>() else { return false };
    let size = |slot: Alloca<'_>| {
        let count = analysis::scalar(slot.body(), slot.count())?.to_u64()?;
        Some(layout.size(slot.element_type())?.saturating_mul(count))
    };
    let sizes = callee.walk().filter_map(Alloca::of).filter_map(size).chain(copied);
    wish == Wish::Always || sizes.fold(0, u64::saturating_add) <= LARGE_FRAME
}

pub(super) fn keep_frame(splice: &mut Splice<'_>) {
    let caller = splice.body.root();
    let is_outermost = splice.body.op(splice.call).parent().is_some_and(|parent| parent.id() == caller.id());
    let start = caller.blocks().next().and_then(|entry| splice.body.first_op(entry)).filter(|_| is_outermost);
    let copies: Vec<_> = (0..splice.args.len())
        .filter_map(|position| Some((position, by_value(splice.body.op(splice.call), splice.callee, position)?)))
        .collect();

    let unhoisted = ops_of(splice).into_iter().find_map(|op| Alloca::of(splice.body.op(op))?.result());
    let unhoisted_copy = copies.first().filter(|_| start.is_none()).map(|copy| splice.args[copy.0]);
    if let Some(pointer) = unhoisted.or(unhoisted_copy) {
        let ty = splice.body.value_type(pointer);
        let saved = Builder::before(splice.body, splice.call).value(NewOp::new(Opcode::StackSave), ty);
        at_each_return(splice, Opcode::StackRestore, saved);
    }
    for slot in splice.slots.clone() {
        let Some(address) = Alloca::of(splice.body.op(slot)).and_then(|slot| slot.result()) else { continue };
        if !splice.body.users(address).any(|user| user.opcode() == Opcode::LifetimeStart) {
            limit_lifetime(splice, address);
        }
    }
    for (position, (ty, alignment)) in copies {
        let source = splice.args[position];
        let copy = allocate(splice, start.unwrap_or(splice.call), source, ty, alignment);
        if start.is_some() {
            limit_lifetime(splice, copy);
        }
        copy_bytes(splice, [copy, source], ty, alignment);
        splice.args[position] = copy;
    }
}

fn at_each_return(splice: &mut Splice<'_>, opcode: Opcode, operand: Value) {
    for &end in &splice.returns {
        Builder::before(splice.body, end).insert(NewOp::new(opcode).operands(&[operand]));
    }
}

/// Each call had a new slot, whose room others could use afterwards.
fn limit_lifetime(splice: &mut Splice<'_>, address: Value) {
    Builder::before(splice.body, splice.call).insert(NewOp::new(Opcode::LifetimeStart).operands(&[address]));
    at_each_return(splice, Opcode::LifetimeEnd, address);
}

fn allocate(splice: &mut Splice<'_>, before: Op, like: Value, ty: Type, alignment: Option<u64>) -> Value {
    let (cx, pointer) = (splice.callee.context(), splice.body.value_type(like));
    let alignment = alignment.max(splice.layout.alignment(ty)).unwrap_or(1);
    let attrs =
        cx.dict_attr([(key::ELEM_TYPE, cx.type_attr(ty)), (key::ALIGNMENT, cx.int_attr(Type::I64, alignment as i64))]);
    let mut builder = Builder::before(splice.body, before);
    let one = builder.int(Type::I32, 1);
    builder.value(NewOp::new(Opcode::Alloca).operands(&[one]).attrs(attrs), pointer)
}

fn copy_bytes(splice: &mut Splice<'_>, [target, source]: [Value; 2], ty: Type, alignment: Option<u64>) {
    let (cx, len) = (splice.callee.context(), splice.layout.store_size(ty).unwrap_or(0));
    let aligned = cx.dict_attr(alignment.map(|bytes| (key::LLVM_ALIGN, cx.int_attr(Type::I64, bytes as i64))));
    let attrs = cx.dict_attr([
        (key::IS_VOLATILE, Attr::FALSE),
        (key::ARG_ATTRS, cx.array_attr([aligned, aligned, Attr::EMPTY_DICT])),
    ]);
    let mut builder = Builder::before(splice.body, splice.call);
    let len = builder.int(Type::I64, len as i64);
    builder.insert(NewOp::new(Opcode::Memcpy).operands(&[target, source, len]).attrs(attrs));
}
