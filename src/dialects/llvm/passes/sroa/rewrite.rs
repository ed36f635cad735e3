//! Moving a slot's accesses and debug declarations to its pieces.

use super::Splitter;
use super::partition::{self, Piece};
use crate::dialects::llvm::key;
use crate::dialects::llvm::passes::slots::debug::Extent;
use crate::dialects::llvm::passes::slots::{self, Access, Slot, Transfer};
use crate::ir::{Attr, Builder, Flags, Gep, GepIndex, NewOp, Op, Opcode, Str, Type, Value};
use crate::pass::Leaf;

/// MLIR keeps a static index in 29 bits, with a sign.
const STATIC_INDEX_LIMIT: u64 = 1 << 28;

/// The alignment that is certain `offset` bytes after an aligned address.
pub(super) fn alignment_at(alignment: u64, offset: u64) -> u64 {
    1 << (alignment | offset).trailing_zeros().min(63)
}

/// The slot that has been made for a piece.
#[derive(Clone, Copy)]
struct Home {
    address: Value,
    alignment: u64,
}

impl Splitter<'_> {
    pub(super) fn split(&mut self, slot: &Slot, pieces: &[Piece]) {
        let mut homes = Vec::new();
        for piece in pieces {
            homes.push(self.allocate(slot, piece));
        }
        for access in &slot.accesses {
            let touched = partition::overlapped(pieces, access);
            if let Some(ty) = access.kind.value_type() {
                self.redirect(access, ty, &pieces[touched.start], homes[touched.start]);
                continue;
            }
            for index in touched {
                self.transfer_part(access, &pieces[index], homes[index]);
            }
            let other = self.body.op(access.op).operands()[1 - access.kind.operand()];
            self.body.erase_op(access.op);
            self.revisit(other);
        }
        for &marker in &slot.lifetimes {
            let opcode = self.body.op(marker).opcode();
            for home in &homes {
                Builder::before(self.body, marker).insert(NewOp::new(opcode).operands(&[home.address]));
            }
        }
        for &declaration in &slot.declarations {
            self.declare_pieces(declaration, pieces, &homes);
        }
        slot.erase(self.body, &mut self.constants);
    }

    /// Queues the slot that a pointer leads into, which may now have a reason to split.
    fn revisit(&mut self, mut pointer: Value) {
        while let Some(base) = self.body.defining_op(pointer).and_then(Gep::of).map(Gep::base) {
            pointer = base;
            if self.spend(1).is_none() {
                return;
            }
        }
        if let Some(source) = self.body.defining_op(pointer) {
            self.enqueue(source.id());
        }
    }

    /// The alignment of an alloca, load or store of `ty`.
    pub(super) fn stated_alignment(&self, op: Op, ty: Type) -> u64 {
        let stated = self.body.op(op).attr(key::ALIGNMENT).and_then(|bytes| self.body.context().as_u64(bytes));
        stated.filter(|&bytes| bytes != 0).or_else(|| self.layout.alignment(ty)).unwrap_or(1)
    }

    pub(super) fn number(&mut self, user: Op, ty: Type, value: u64) -> Value {
        let block = self.body.op(user).block().expect("the op is in a block");
        self.constants.get(self.body, block, Leaf::int(self.body.context(), ty, value as i64))
    }

    /// The address `offset` bytes after `pointer`, computed just before `user`.
    pub(super) fn advance(&mut self, user: Op, pointer: Value, offset: u64) -> Value {
        let index = match offset {
            0 => return pointer,
            1..STATIC_INDEX_LIMIT => GepIndex::Static(offset as i32),
            _ => GepIndex::Dynamic(self.number(user, Type::I64, offset)),
        };
        Builder::before(self.body, user).gep(Type::I8, pointer, &[index], Flags::INBOUNDS)
    }

    fn allocate(&mut self, slot: &Slot, piece: &Piece) -> Home {
        let cx = self.body.context().clone();
        let inherited = alignment_at(self.stated_alignment(slot.alloca, slot.element), piece.bytes.start);
        let alignment = inherited.max(self.layout.alignment(piece.ty).unwrap_or(1));
        let count = if slot.count == Some(1) {
            self.body.op(slot.alloca).operands()[0]
        } else {
            self.number(slot.alloca, Type::I32, 1)
        };
        let attrs = cx.dict_attr([
            (key::ALIGNMENT, slots::alignment_attr(&cx, alignment)),
            (key::ELEM_TYPE, cx.type_attr(piece.ty)),
        ]);
        let (pointer_type, name) = (self.body.value_type(slot.address), self.body.value_name(slot.address));
        let mut builder = Builder::before(self.body, slot.alloca);
        let address = builder.value(NewOp::new(Opcode::Alloca).operands(&[count]).attrs(attrs), pointer_type);
        if name != Str::EMPTY {
            self.body.set_value_name(
                address,
                cx.str([cx.bytes(name), format!(".{}", piece.bytes.start).as_bytes()].concat()),
            );
        }
        self.revisit(address);
        Home { address, alignment }
    }

    fn redirect(&mut self, access: &Access, ty: Type, piece: &Piece, home: Home) {
        let offset = access.offset - piece.bytes.start;
        let address = self.advance(access.op, home.address, offset);
        self.body.set_operand(access.op, access.kind.operand(), address);
        self.leave_invariant_group(access.op);
        let alignment = alignment_at(home.alignment, offset);
        if alignment < self.stated_alignment(access.op, ty) {
            self.body.set_attr(access.op, key::ALIGNMENT, Some(slots::alignment_attr(self.body.context(), alignment)));
        }
    }

    /// An invariant group is about one pointer, and the piece's pointer now stands for several.
    fn leave_invariant_group(&mut self, access: Op) {
        let attachments = self.body.op(access).attr(key::RT_MD);
        let rest = attachments.map(|all| self.body.context().with_entry(all, key::INVARIANT_GROUP_KIND, None));
        self.body.set_attr(access, key::RT_MD, rest.filter(|&rest| rest != Attr::EMPTY_DICT));
        self.body.set_attr(access, key::INVARIANT_GROUP, None);
    }

    /// Adds the part of a copy or fill that touches one piece. It has none of the metadata, which is about the whole.
    fn transfer_part(&mut self, access: &Access, piece: &Piece, home: Home) {
        let (cx, op, ours) = (self.body.context().clone(), self.body.op(access.op), access.kind.operand());
        let (opcode, mut operands) = (op.opcode(), op.operands().to_vec());
        let len_type = op.attr(key::LEN).and_then(|len| cx.attr_type(len));
        let transfer = Transfer::of(op).expect("the access is a transfer");
        let start = access.offset.max(piece.bytes.start);
        let len = partition::bytes(access).end.min(piece.bytes.end) - start;

        let aligned = |alignment, offset| {
            cx.dict_attr([(key::LLVM_ALIGN, slots::alignment_attr(&cx, alignment_at(alignment, offset)))])
        };
        let mut arg_attrs = vec![Attr::EMPTY_DICT; operands.len()];
        operands[ours] = self.advance(access.op, home.address, start - piece.bytes.start);
        arg_attrs[ours] = aligned(home.alignment, start - piece.bytes.start);
        if !transfer.is_fill {
            operands[1 - ours] = self.advance(access.op, operands[1 - ours], start - access.offset);
            arg_attrs[1 - ours] = aligned(transfer.alignments[1 - ours], start - access.offset);
        }
        if let Some(operand) = operands.get_mut(2) {
            *operand = self.number(access.op, self.body.value_type(*operand), len);
        }
        let len = len_type.map(|ty| (key::LEN, cx.int_attr(ty, len as i64)));
        let attrs = cx.dict_attr(
            [(key::IS_VOLATILE, Attr::FALSE), (key::ARG_ATTRS, cx.array_attr(arg_attrs))].into_iter().chain(len),
        );
        Builder::before(self.body, access.op).insert(NewOp::new(opcode).operands(&operands).attrs(attrs));
    }

    /// A declaration that cannot be split stays, and is left with no location.
    fn declare_pieces(&mut self, declaration: Op, pieces: &[Piece], homes: &[Home]) {
        let Some(extent) = Extent::of(self.body.op(declaration)) else { return };
        let (loc, mut is_replaced) = (self.body.op(declaration).loc(), false);
        for (piece, home) in pieces.iter().zip(homes) {
            let Some(fields) = extent.part(self.body.context(), &piece.bytes) else { break };
            let mut builder = Builder::before(self.body, declaration);
            builder.set_loc(loc);
            builder.record(&fields, &[home.address]);
            is_replaced = true;
        }
        if is_replaced {
            self.body.erase_op(declaration);
        }
    }
}
