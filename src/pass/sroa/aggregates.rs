//! Turning the load or store of a whole struct or array into one for each member, where it is in the way of a cut.

use super::rewrite::alignment_at;
use super::{Splitter, partition};
use crate::ir::{Builder, Opcode};
use crate::pass::constants::Leaf;
use crate::pass::slots::{self, Access, Slot};

impl Splitter<'_> {
    /// Returns whether anything changed.
    pub(super) fn take_aggregates_apart(&mut self, slot: &Slot) -> bool {
        let mut has_changed = false;
        for (_, accesses) in partition::clusters(slot) {
            let shape = |access: &Access| (access.offset, access.kind.value_type());
            if accesses.iter().any(|access| shape(access) != shape(&accesses[0])) {
                accesses.iter().for_each(|access| has_changed |= self.take_apart(access).is_some());
            }
        }
        has_changed
    }

    fn take_apart(&mut self, access: &Access) -> Option<()> {
        let (cx, op) = (self.body.context().clone(), self.body.op(access.op));
        let ty = access.kind.value_type().filter(|&ty| slots::is_aggregate(&cx, ty))?;
        let is_simple = matches!(op.opcode(), Opcode::Load | Opcode::Store) && !op.has_attr("volatile_");
        let members = slots::leaves(&cx, ty, self.layout).filter(|_| is_simple)?;
        let (address, loaded, block) = (op.operands()[access.kind.operand()], op.result(), op.block()?);
        let alignment = self.stated_alignment(access.op, ty);
        let mut whole = match loaded {
            Some(_) => self.constants.get(self.body, block, Leaf::poison(ty)),
            None => op.operands()[0],
        };
        for member in members {
            let address = self.advance(access.op, address, member.offset);
            let mut builder = Builder::before(self.body, access.op);
            let part = if loaded.is_some() {
                let value = builder.load(member.ty, address);
                whole = builder.insert_value(whole, value, &member.position);
                self.body.defining_op(value)?.id()
            } else {
                let value = builder.extract_value(whole, &member.position);
                builder.store(value, address)
            };
            self.body.set_attr(
                part,
                "alignment",
                Some(slots::alignment_attr(&cx, alignment_at(alignment, member.offset))),
            );
        }
        loaded.into_iter().for_each(|loaded| self.body.replace_uses(loaded, whole));
        self.body.erase_op(access.op);
        Some(())
    }
}
