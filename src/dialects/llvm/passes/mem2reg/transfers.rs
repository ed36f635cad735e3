//! A `memset` or a copy of a whole slot, as a plain store or load.

use super::Promoter;
use crate::analysis;
use crate::dialects::llvm::key;
use crate::dialects::llvm::passes::slots::{self, Access, Kind, Slot, Transfer};
use crate::ir::{Builder, Flags, Int, Op, Opcode, Type, Value};
use crate::pass::Leaf;

impl Promoter<'_> {
    /// A value has no padding, so a copy of one would lose whatever a union keeps there.
    pub(super) fn can_lower(&self, access: &Access, ty: Type) -> bool {
        let is_dense = slots::is_dense(self.body.context(), ty, self.layout);
        let is_whole = access.size == self.layout.store_size(ty);
        match access.kind {
            Kind::Fill if self.plain_bits(ty).is_some() => is_whole || access.size == self.layout.size(ty),
            Kind::Fill => is_dense && is_whole && (self.fill_byte(access.op) == Some(0) || self.clears(access.op)),
            _ => is_dense && is_whole,
        }
    }

    fn clears(&self, fill: Op) -> bool {
        self.is_indeterminate(self.body.op(fill).operands()[1])
    }

    fn fill_byte(&self, fill: Op) -> Option<u8> {
        analysis::scalar(self.body, self.body.op(fill).operands()[1])?.bytes().next()
    }

    /// Leaves a promotable slot with only loads and stores, and with `ty` as its type.
    pub(super) fn lower_transfers(&mut self, mut slot: Slot, ty: Type) -> Slot {
        slot.element = ty;
        for access in slot.accesses.iter_mut().filter(|access| access.kind.value_type().is_none()) {
            let op = access.op;
            let (load, store) = match access.kind {
                Kind::Fill => (op, self.lower_fill(op, ty)),
                _ => self.lower_copy(op, ty),
            };
            (access.op, access.kind) =
                if access.kind == Kind::CopyOut { (load, Kind::Load(ty)) } else { (store, Kind::Store(ty)) };
            self.body.erase_op(op);
        }
        slot
    }

    fn lower_copy(&mut self, copy: Op, ty: Type) -> (Op, Op) {
        let view = self.body.op(copy);
        let (target, source) = (view.operands()[0], view.operands()[1]);
        let alignments = Transfer::of(view).map_or([1, 1], |transfer| transfer.alignments);
        let mut builder = Builder::before(self.body, copy);
        let value = builder.load(ty, source);
        let store = builder.store(value, target);
        let load = self.body.previous_op(store).expect("the load comes first");
        for (op, alignment) in [store, load].into_iter().zip(alignments) {
            self.body.set_attr(op, key::ALIGNMENT, Some(slots::alignment_attr(self.body.context(), alignment)));
        }
        (load, store)
    }

    fn lower_fill(&mut self, fill: Op, ty: Type) -> Op {
        let cx = self.body.context().clone();
        let value = match (self.fill_byte(fill), self.plain_bits(ty)) {
            _ if self.clears(fill) => self.constant(fill, Leaf::undef(ty)),
            (Some(0), _) | (_, None) => self.constant(fill, Leaf::zero(&cx, ty)),
            (Some(byte), Some(width)) => {
                let number = if cx.scalar_width(ty).is_some() { ty } else { cx.int_type(width) };
                self.constant(fill, Leaf::number(&cx, number, Int::from_bytes(width, &vec![byte; width as usize / 8])))
            }
            (None, Some(width)) => self.spread(fill, width),
        };
        let (value, target) = (self.reinterpret(fill, value, ty), self.body.op(fill).operands()[0]);
        Builder::before(self.body, fill).store(value, target)
    }

    /// An integer with the byte of a `memset` in each of its bytes.
    fn spread(&mut self, fill: Op, width: u32) -> Value {
        let (mut value, ty) = (self.body.op(fill).operands()[1], self.body.context().int_type(width));
        if width > 8 {
            value = Builder::before(self.body, fill).cast(Opcode::ZExt, value, ty);
        }
        for filled in std::iter::successors(Some(8), |filled| Some(filled * 2)).take_while(|&filled| filled < width) {
            let shifted = self.with_number(fill, Opcode::Shl, value, Int::new(width, filled.into()));
            value = Builder::before(self.body, fill).binary(Opcode::Or, value, shifted, Flags::empty());
        }
        value
    }
}
