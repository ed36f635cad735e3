//! The memref dialect.

mod alloc;
mod copy;
mod global;
mod view;

pub(super) use copy::lower_own_loops;

use super::Attempt;
use super::descriptor::Index;
use super::rewriter::{Old, Rewriter, Values};
use crate::ir::{Attr, Flags, NewOp, Opcode, Predicate, Type, Value};

pub(super) fn lower(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let one = |value| Values::from_elem(value, 1);
    let none = |()| Values::new();
    let results = match old.opcode {
        Opcode::MemRefAlloc | Opcode::MemRefAlloca => alloc::allocate(r, old).map(one),
        Opcode::MemRefDealloc => alloc::free(r, old).map(none),
        Opcode::MemRefLoad => load(r, old).map(one),
        Opcode::MemRefStore => store(r, old).map(none),
        Opcode::MemRefCopy => copy::copy(r, old).map(none),
        Opcode::MemRefDim => dim(r, old).map(one),
        Opcode::MemRefRank => rank(r, old).map(one),
        Opcode::MemRefCast => view::cast(r, old).map(one),
        Opcode::MemRefSubView => view::subview(r, old).map(one),
        Opcode::MemRefReinterpretCast => view::reinterpret(r, old).map(one),
        Opcode::MemRefMetadata => view::metadata(r, old),
        Opcode::MemRefGetGlobal => global::address(r, old).map(one),
        _ => return global::define(r, old),
    }?;
    r.replace(old, &results);
    Ok(())
}

/// The address and the type of the element that a memref and its subscripts select.
fn element(r: &mut Rewriter<'_>, operands: &[Value]) -> Attempt<(Value, Type)> {
    let (buffer, descriptor) = r.unpack(operands[0])?;
    let subscripts: Vec<_> = r.all_lowered(&operands[1..])?.into_iter().map(Index::Dynamic).collect();
    let (start, distance) = (r.start(&buffer, &descriptor), r.dot(&subscripts, &descriptor.strides));
    // A stride may be negative, unless the type says otherwise.
    let goes_forward = buffer.is_contiguous || buffer.strides.iter().all(|&stride| stride >= Some(0));
    let flags = if goes_forward { Flags::GEP } else { Flags::INBOUNDS };
    Ok((r.advance(buffer.item, start, distance, flags), buffer.item))
}

/// The attributes of an access have LLVM's names already, but `nontemporal` is a boolean.
fn access_attrs(r: &Rewriter<'_>, old: &Old) -> Attr {
    let is_nontemporal = r.cx.entry(old.attrs, "nontemporal") == Some(Attr::TRUE);
    r.cx.with_entry(old.attrs, "nontemporal", is_nontemporal.then_some(Attr::UNIT))
}

fn load(r: &mut Rewriter<'_>, old: &Old) -> Attempt<Value> {
    let ((address, ty), attrs) = (element(r, &old.operands)?, access_attrs(r, old));
    Ok(r.value(NewOp::new(Opcode::Load).operands(&[address]).attrs(attrs), ty))
}

fn store(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let (value, (address, _), attrs) =
        (r.lowered(old.operands[0])?, element(r, &old.operands[1..])?, access_attrs(r, old));
    r.insert(NewOp::new(Opcode::Store).operands(&[value, address]).attrs(attrs));
    Ok(())
}

fn rank(r: &mut Rewriter<'_>, old: &Old) -> Attempt<Value> {
    let buffer = r.config.memref(old.operand_types[0])?;
    if buffer.is_ranked {
        let index = r.config.index;
        return Ok(r.int(index, buffer.rank() as i64));
    }
    let unranked = r.lowered(old.operands[0])?;
    Ok(r.member(unranked, &[0]))
}

fn dim(r: &mut Rewriter<'_>, old: &Old) -> Attempt<Value> {
    let (memref, at) = (old.operands[0], old.operands[1]);
    let buffer = r.config.memref(old.operand_types[0])?;
    if !buffer.is_ranked {
        let (unranked, at) = (r.lowered(memref)?, r.lowered(at)?);
        return Ok(r.load_extent(&buffer, unranked, at));
    }
    let (sizes, lowered_at) = (r.unpack(memref)?.1.sizes, r.lowered(at)?);
    let body = &*r.body();
    let constant =
        |value| body.defining_op(value).filter(|op| matches!(op.opcode(), Opcode::ArithConstant | Opcode::Constant));
    let known = constant(at).or(constant(lowered_at)).and_then(|op| usize::try_from(op.int_attr("value")?).ok());
    if let Some(&size) = known.and_then(|at| sizes.get(at)) {
        return Ok(r.index_value(size));
    }
    let first = r.index_value(sizes[0]);
    Ok(sizes.iter().zip(0..).skip(1).fold(first, |other, (&size, at)| {
        let (is_this, size) = (r.compare(Predicate::Eq, lowered_at, at), r.index_value(size));
        r.select(is_this, size, other)
    }))
}
