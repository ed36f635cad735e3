//! Turning the load or store of a whole struct or array into one for each member, where it is in the way of a cut.

use super::rewrite::alignment_at;
use super::{Splitter, partition};
use crate::dialects::llvm::key;
use crate::dialects::llvm::passes::slots::{self, Access, Member, Slot};
use crate::ir::{Attr, Builder, NewOp, Opcode, Type, Value};
use crate::pass::Leaf;

impl Splitter<'_> {
    /// Returns whether anything changed.
    pub(super) fn take_aggregates_apart(&mut self, slot: &Slot) -> bool {
        let mut has_changed = false;
        for (_, accesses) in partition::clusters(slot) {
            let shape = |access: &Access| (access.offset, access.kind.value_type());
            if accesses.iter().any(|access| shape(access) != shape(&accesses[0])) {
                for access in &accesses {
                    has_changed |= self.take_apart(access).is_some();
                }
            }
        }
        has_changed
    }

    fn take_apart(&mut self, access: &Access) -> Option<()> {
        let (cx, op) = (self.body.context().clone(), self.body.op(access.op));
        let ty = access.kind.value_type().filter(|&ty| slots::is_aggregate(&cx, ty))?;
        let is_simple = matches!(op.opcode(), Opcode::Load | Opcode::Store) && !op.has_attr(key::VOLATILE);
        let members = slots::leaves(&cx, ty, self.layout).filter(|_| is_simple)?;
        let (address, loaded, block) = (op.operands()[access.kind.operand()], op.result(), op.block()?);
        let alignment = self.stated_alignment(access.op, ty);
        let mut whole = match loaded {
            Some(_) => self.constants.get(self.body, block, Leaf::poison(ty)),
            None => op.operands()[0],
        };
        if loaded.is_none() {
            self.clear_padding(access, address, &members);
        }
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
                key::ALIGNMENT,
                Some(slots::alignment_attr(&cx, alignment_at(alignment, member.offset))),
            );
        }
        if let Some(loaded) = loaded {
            self.body.replace_uses(loaded, whole);
        }
        self.body.erase_op(access.op);
        Some(())
    }

    /// The store of an aggregate makes its padding `undef`, which is more defined than the poison that may be there.
    fn clear_padding(&mut self, store: &Access, address: Value, members: &[Member]) {
        let Some(block) = self.body.op(store.op).block() else { return };
        let ends = members.iter().map(|member| member.offset + self.layout.store_size(member.ty).unwrap_or(0));
        let next_starts = members.iter().skip(1).map(|member| member.offset).chain(store.size);
        let gaps: Vec<_> = ends.zip(next_starts).filter(|(start, end)| start < end).collect();
        for (start, end) in gaps {
            let undef = self.constants.get(self.body, block, Leaf::undef(Type::I8));
            let operands =
                [self.advance(store.op, address, start), undef, self.number(store.op, Type::I64, end - start)];
            let attrs = self.body.context().dict_attr([(key::IS_VOLATILE, Attr::FALSE)]);
            Builder::before(self.body, store.op).insert(NewOp::new(Opcode::Memset).operands(&operands).attrs(attrs));
        }
    }
}
