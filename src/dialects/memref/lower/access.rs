//! Reading a memref's elements and its shape.

use super::Index;
use crate::convert::{Attempt, Old, Rewriter, constant_int};
use crate::dialects::llvm::{self, Predicate};
use crate::dialects::memref::key;
use crate::ir::{Attr, Flags, NewOp, Opcode, Type, Value};

/// The address and the type of the element that a memref and its subscripts select.
pub(super) fn element(r: &mut Rewriter<'_>, operands: &[Value]) -> Attempt<(Value, Type)> {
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
    let is_nontemporal = r.cx.entry(old.attrs, key::NONTEMPORAL) == Some(Attr::TRUE);
    r.cx.with_entry(old.attrs, key::NONTEMPORAL, is_nontemporal.then_some(Attr::UNIT))
}

pub(super) fn load(r: &mut Rewriter<'_>, old: &Old) -> Attempt<Value> {
    let ((address, ty), attrs) = (element(r, &old.operands)?, access_attrs(r, old));
    Ok(r.value(NewOp::new(Opcode::Load).operands(&[address]).attrs(attrs), ty))
}

pub(super) fn store(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let (value, (address, _), attrs) =
        (r.lowered(old.operands[0])?, element(r, &old.operands[1..])?, access_attrs(r, old));
    r.insert(NewOp::new(Opcode::Store).operands(&[value, address]).attrs(attrs));
    Ok(())
}

pub(super) fn rank(r: &mut Rewriter<'_>, old: &Old) -> Attempt<Value> {
    let buffer = r.buffer(old.operand_types[0])?;
    if buffer.is_ranked {
        let index = r.config.index;
        return Ok(r.int(index, buffer.rank() as i64));
    }
    let unranked = r.lowered(old.operands[0])?;
    Ok(r.member(unranked, &[0]))
}

pub(super) fn dim(r: &mut Rewriter<'_>, old: &Old) -> Attempt<Value> {
    let (memref, at) = (old.operands[0], old.operands[1]);
    let buffer = r.buffer(old.operand_types[0])?;
    if !buffer.is_ranked {
        let (unranked, at) = (r.lowered(memref)?, r.lowered(at)?);
        return Ok(r.load_extent(&buffer, unranked, at));
    }
    let (sizes, lowered_at) = (r.unpack(memref)?.1.sizes, r.lowered(at)?);
    let known = constant_int(r.read(), at).and_then(|at| usize::try_from(at).ok());
    if let Some(&size) = known.and_then(|at| sizes.get(at)) {
        return Ok(r.index_value(size));
    }
    let mut chosen = r.index_value(sizes[0]);
    for (&size, at) in sizes.iter().zip(0..).skip(1) {
        let (is_this, size) = (r.compare(Predicate::Eq, lowered_at, at), r.index_value(size));
        chosen = r.select(is_this, size, chosen);
    }
    Ok(chosen)
}

pub(super) fn prefetch(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    // The place need not be inside the buffer.
    let (cx, address) = (r.cx, r.element_address(old.operands[0], &old.operands[1..])?);
    let renamed =
        [(llvm::key::RW, key::IS_WRITE), (llvm::key::HINT, key::LOCALITY_HINT), (llvm::key::CACHE, key::IS_DATA_CACHE)];
    let number = |name| cx.entry(old.attrs, name).and_then(|value| cx.as_u64(value)).unwrap_or(0) as i64;
    let attrs = cx.dict_attr(renamed.map(|(new, name)| (new, cx.int_attr(Type::I32, number(name)))));
    r.insert(NewOp::new(Opcode::Prefetch).operands(&[address]).attrs(attrs));
    Ok(())
}
