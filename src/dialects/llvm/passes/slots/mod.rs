//! Stack slots whose address does not escape: what `mem2reg` and `sroa` both work on.

pub(super) mod debug;
mod members;
mod transfer;

use std::ops::Range;

pub(super) use self::members::{Member, is_aggregate, is_dense, leaves};
pub(super) use self::transfer::{Transfer, alignment_attr};
use crate::analysis;
use crate::dialects::llvm::key;
use crate::ir::def::Traits;
use crate::ir::{
    Alloca, Body, DataLayout, Gep, GepIndex, Load, Op, OpRef, Opcode, Region, Store, Type, TypeData, Value,
};
use crate::pass::Constants;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Load(Type),
    Store(Type),
    /// A `memset`.
    Fill,
    /// A copy from elsewhere into the slot.
    CopyIn,
    CopyOut,
}

impl Kind {
    pub(super) fn value_type(self) -> Option<Type> {
        match self {
            Self::Load(ty) | Self::Store(ty) => Some(ty),
            _ => None,
        }
    }

    /// Which operand is the address in the slot.
    pub(super) fn operand(self) -> usize {
        usize::from(matches!(self, Self::Store(_) | Self::CopyOut))
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Access {
    pub op: Op,
    pub kind: Kind,
    /// In bytes from the start of the slot.
    pub offset: u64,
    /// `None` for a load or store of a type with no fixed size.
    pub size: Option<u64>,
}

impl Access {
    pub(super) fn bytes(&self) -> Option<Range<u64>> {
        Some(self.offset..self.offset.checked_add(self.size?)?)
    }
}

/// An `alloca` and everything that uses it.
pub(super) struct Slot {
    pub alloca: Op,
    pub address: Value,
    pub element: Type,
    pub count: Option<u64>,
    /// In the order of their handles.
    pub accesses: Vec<Access>,
    /// The `dbg.declare` ops of its start.
    pub declarations: Vec<Op>,
    /// The markers that start and end its lifetime.
    pub lifetimes: Vec<Op>,
    /// The other ops that go with the slot: derived pointers, invariant markers, and copies that do nothing.
    attendants: Vec<Op>,
}

/// The allocas of a region.
pub(super) fn allocas(body: &Body, region: Region) -> Vec<Op> {
    body.blocks(region).flat_map(|block| body.ops(block)).filter_map(Alloca::of).map(|alloca| alloca.id()).collect()
}

impl Slot {
    /// `None` if the address escapes, or if an access has no constant offset or lies in another region.
    pub(super) fn of(body: &Body, alloca: Op, layout: &DataLayout) -> Option<Self> {
        let view = Alloca::of(body.op(alloca)).filter(|view| !view.has_attr(key::INALLOCA))?;
        let region = body.block_region(view.block()?);
        let mut slot = Self {
            alloca,
            address: view.result()?,
            element: view.element_type(),
            count: analysis::scalar(body, view.count()).and_then(|count| count.to_u64()),
            accesses: Vec::new(),
            declarations: Vec::new(),
            lifetimes: Vec::new(),
            attendants: Vec::new(),
        };
        let mut pointers = vec![(slot.address, Some(0))];
        while let Some((pointer, offset)) = pointers.pop() {
            for user in body.users(pointer) {
                if let Some(derived) = derived_pointer(user, pointer, offset, layout) {
                    pointers.push(derived);
                    slot.attendants.push(user.id());
                } else if user.is(Traits::DEBUG) {
                    slot.declarations.extend((debug::is_declaration(user) && offset == Some(0)).then(|| user.id()));
                } else if user.opcode() == Opcode::InvariantEnd {
                    slot.attendants.push(user.id());
                } else if body.block_region(user.block()?) != region {
                    return None;
                } else if matches!(user.opcode(), Opcode::LifetimeStart | Opcode::LifetimeEnd) {
                    offset.filter(|&offset| offset == 0)?;
                    slot.lifetimes.push(user.id());
                } else {
                    slot.accesses.push(access(user, pointer, u64::try_from(offset?).ok()?, layout)?);
                }
            }
        }
        slot.declarations.sort_unstable();
        slot.lifetimes.sort_unstable();
        slot.accesses.sort_unstable_by_key(|access| access.op);
        slot.set_aside_idle_copies(body)?;
        Some(slot)
    }

    /// A copy within the slot counts twice. One that moves nothing can go; any other keeps the slot whole.
    fn set_aside_idle_copies(&mut self, body: &Body) -> Option<()> {
        let mut accesses = Vec::with_capacity(self.accesses.len());
        for uses in self.accesses.chunk_by(|a, b| a.op == b.op) {
            match *uses {
                [only] if only.size != Some(0) || only.kind.value_type().is_some() => accesses.push(only),
                [first, ..]
                    if Transfer::of(body.op(first.op)).is_some() && uses.iter().all(|it| it.offset == first.offset) =>
                {
                    self.attendants.push(first.op);
                }
                _ => return None,
            }
        }
        self.accesses = accesses;
        Some(())
    }

    /// Erases the slot, once no access uses it. Debug records that still name its address get poison.
    pub(super) fn erase(&self, body: &mut Body, constants: &mut Constants) {
        for &op in self.lifetimes.iter().chain(self.attendants.iter().rev()).chain([&self.alloca]) {
            if let Some(pointer) = body.op(op).result() {
                super::poison_uses(body, constants, pointer);
            }
            body.erase_op(op);
        }
    }
}

/// The result of an op that only computes a pointer from `pointer`, and its offset in the slot if that is known.
fn derived_pointer(
    op: OpRef<'_>,
    pointer: Value,
    offset: Option<i64>,
    layout: &DataLayout,
) -> Option<(Value, Option<i64>)> {
    let result =
        op.result().filter(|_| op.context().is_pointer(op.result_type()) && op.operands().first() == Some(&pointer))?;
    match op.opcode() {
        Opcode::Bitcast | Opcode::AddrSpaceCast | Opcode::LaunderInvariantGroup | Opcode::StripInvariantGroup => {
            Some((result, offset))
        }
        Opcode::InvariantStart => Some((result, None)),
        _ => Gep::of(op).map(|gep| (result, offset.and_then(|offset| offset.checked_add(gep_offset(gep, layout)?)))),
    }
}

pub(crate) fn gep_offset(gep: Gep<'_>, layout: &DataLayout) -> Option<i64> {
    let cx = gep.context();
    // The first index steps through an array of the element type.
    let (mut indexed, mut total) = (None, 0i64);
    for index in gep.indices() {
        let index = match index {
            GepIndex::Static(number) => number.into(),
            GepIndex::Dynamic(value) => analysis::scalar(gep.body(), value)?.to_i64()?,
        };
        let stride =
            |element| if index == 0 { Some(0) } else { index.checked_mul(layout.size(element)?.try_into().ok()?) };
        let (inner, step) = match indexed.map(|ty| (ty, cx.type_data(ty))) {
            None => (gep.element_type(), stride(gep.element_type())?),
            Some((_, &TypeData::Array { element, .. })) => (element, stride(element)?),
            Some((_, &TypeData::Vector { element, .. }))
                if layout.bits(element) == layout.size(element).map(|size| size * 8) =>
            {
                (element, stride(element)?)
            }
            Some((ty, _)) => (cx.member_type(ty, index)?, layout.offset(ty, index as u64)?.try_into().ok()?),
        };
        (indexed, total) = (Some(inner), total.checked_add(step)?);
    }
    Some(total)
}

fn access(op: OpRef<'_>, pointer: Value, offset: u64, layout: &DataLayout) -> Option<Access> {
    let (kind, size) = if Load::of(op).is_some() {
        (Kind::Load(op.result_type()), layout.store_size(op.result_type()))
    } else if let Some(store) = Store::of(op) {
        (store.value() != pointer).then(|| (Kind::Store(op.operand_type(0)), layout.store_size(op.operand_type(0))))?
    } else {
        let transfer = Transfer::of(op)?;
        let copy = if op.operands()[0] == pointer { Kind::CopyIn } else { Kind::CopyOut };
        (if transfer.is_fill { Kind::Fill } else { copy }, Some(transfer.len))
    };
    Some(Access { op: op.id(), kind, offset, size })
}
