//! Stack room for the descriptors of unranked memrefs.

use super::control::{Control, frame_entry};
use super::reach::holders_of_descriptor;
use crate::convert::{Attempt, Config, Rewriter};
use crate::dialects::llvm::{self, GepIndex, Predicate};
use crate::dialects::memref::lower::{Buffer, Index};
use crate::dialects::{func, memref::key};
use crate::ir::{Body, Flags, NewOp, Opcode, Type, TypeData, Value};

/// A descriptor whose rank only the running program knows has room for this many dimensions set aside.
const USUAL_RANKS: usize = 32;

/// Whether a type is an unranked memref, lowered or not.
pub(super) fn is_descriptor(config: &Config, ty: Type) -> bool {
    match config.cx.type_data(ty) {
        TypeData::MemRef { shape, .. } => shape.is_none(),
        TypeData::Struct { name: None, fields: Some(fields), .. } => **fields == [config.index, Type::PTR],
        _ => false,
    }
}

/// Whether a function puts an unranked memref in memory, where nothing tells how long its descriptor is needed.
pub(super) fn stores_descriptors(body: &Body, config: &Config) -> bool {
    let is_interface = body.root().has_attr(func::key::C_INTERFACE);
    // A C interface stores one only to pass it.
    let mut stores = body.walk().filter(|op| match op.opcode() {
        Opcode::Store => !is_interface,
        opcode => opcode == Opcode::MemRefStore,
    });
    stores.any(|store| is_descriptor(config, store.operand_type(0)))
}

impl Rewriter<'_> {
    /// Room for a ranked descriptor of type `ty`, which the result `unranked` of the op being lowered will point at.
    pub(crate) fn descriptor_slot(&mut self, unranked: Value, ty: Type) -> Attempt<Value> {
        if let Some(slot) = self.reused_slot(unranked, ty)? {
            return Ok(slot);
        }
        let one = self.index_value(Index::Static(1));
        Ok(self.alloca(ty, one))
    }

    /// The same for a descriptor that takes `bytes`.
    pub(crate) fn dynamic_descriptor_slot(
        &mut self,
        unranked: Value,
        buffer: &Buffer,
        rank: Value,
        bytes: Value,
    ) -> Attempt<Value> {
        let Some(usual) = self.reused_slot(unranked, self.config.descriptor_type(buffer.pointer, USUAL_RANKS))? else {
            return Ok(self.aligned_bytes(bytes));
        };
        let (fits, size_type) = (self.compare(Predicate::Ule, rank, USUAL_RANKS as i64), self.type_of(bytes));
        let nothing = self.splat(size_type, 0);
        let extra = self.select(fits, nothing, bytes);
        let extra = self.aligned_bytes(extra);
        Ok(self.select(fits, usual, extra))
    }

    /// Stack room that is aligned for any descriptor.
    fn aligned_bytes(&mut self, count: Value) -> Value {
        let cx = self.cx;
        let attrs = cx
            .dict_attr([(llvm::key::ELEM_TYPE, cx.type_attr(Type::I8)), (key::ALIGNMENT, cx.int_attr(Type::I64, 16))]);
        self.value(NewOp::new(Opcode::Alloca).operands(&[count]).attrs(attrs), Type::PTR)
    }

    /// In a loop, only the block arguments in sight can still hold a descriptor from an earlier iteration. So of one
    /// slot more than there are of those, some slot is always free.
    fn reused_slot(&mut self, unranked: Value, ty: Type) -> Attempt<Option<Value>> {
        let scope = self.scope;
        let (body, control) = self.state::<Control>();
        let Some(site) = body.defining_op(unranked).filter(|&site| control.may_repeat(site)) else { return Ok(None) };
        let (Some(entry), Some(mut holders)) = (frame_entry(site), holders_of_descriptor(body, unranked, scope)) else {
            return Ok(None);
        };
        holders.retain(|&holder| control.is_visible(holder, site));

        let site = site.id();
        let mut start = self.at_start(entry, site);
        let count = start.index_value(Index::Static(holders.len() as i64 + 1));
        let slots = start.alloca(ty, count);
        let mut held = Vec::new();
        for holder in holders {
            let holder = self.lowered(holder)?;
            let address = self.member(holder, &[1]);
            held.push(self.cast(Opcode::Freeze, address, Type::PTR));
        }
        let mut chosen = slots;
        for number in 1..=held.len() {
            // Moves on for as long as the choice is in use.
            let next = self.gep(ty, slots, &[GepIndex::Static(number as i32)], Flags::INBOUNDS);
            let candidate = chosen;
            for &address in &held {
                let is_taken = self.icmp(Predicate::Eq, candidate, address);
                chosen = self.select(is_taken, next, chosen);
            }
        }
        Ok(Some(chosen))
    }
}
