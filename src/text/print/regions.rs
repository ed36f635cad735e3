//! Regions and blocks.

use super::Printer;
use crate::ir::def::Traits;
use crate::ir::{Attr, Block, Body, Edge, Loc, Op, OpRef, Region, Str, Value};
use crate::text::syntax::NAME_FIELD;
use crate::text::with_stack;

bitflags::bitflags! {
    /// What an op's own syntax says about its region, so that the region leaves it out.
    #[derive(Clone, Copy)]
    pub struct Implied: u8 {
        /// The arguments of the first block.
        const ARGUMENTS = 1 << 0;
        /// That there is a first block, even if it is empty.
        const BLOCK = 1 << 1;
        /// The last op of the first block, if it has no operands or attributes.
        const TERMINATOR = 1 << 2;
    }
}

impl Printer<'_> {
    /// `{ … }`
    pub fn region(&mut self, body: &Body, region: Region, implied: Implied) {
        self.templates.stop_recording();
        self.text("{");
        with_stack(|| {
            let mut blocks = body.blocks(region);
            if let Some(entry) = blocks.next() {
                self.entry_block(body, entry, implied);
            }
            for block in blocks {
                self.label(body, block);
                self.ops(body, block, self.names.is_block_displaced(block).then_some(block), None);
            }
        });
        self.new_line();
        self.text("}");
    }

    /// `{ … }` for the op's region at `position`, without what its definition implies either.
    pub fn numbered_region(&mut self, op: OpRef<'_>, position: usize, mut implied: Implied) {
        let (body, region) = (op.body(), op.regions()[position]);
        let only = body.entry_block(region).filter(|&entry| body.next_block(entry).is_none());
        let last = only.and_then(|block| body.last_op(block)).map(|last| body.op(last).opcode());
        if last.is_some() && last == op.opcode().def().implicit_terminator {
            implied |= Implied::BLOCK | Implied::TERMINATOR;
        }
        if op.is(Traits::SYMBOL_TABLE) {
            implied |= Implied::BLOCK;
        }
        self.region(body, region, implied);
    }

    /// The op's region, unless it is empty.
    pub fn optional_region(&mut self, op: OpRef<'_>, implied: Implied) {
        if op.blocks().next().is_some() {
            self.text(" ");
            self.region(op.body(), op.regions()[0], implied);
        }
    }

    /// `(%name = %initial, …)`
    pub fn assignments(&mut self, names: &[Value], initial: &[Value]) {
        self.enclosed(b"()", names.iter().zip(initial), |printer, (&name, &initial)| {
            printer.value(name);
            printer.text(" = ");
            printer.value(initial);
        });
    }

    fn entry_block(&mut self, body: &Body, block: Block, implied: Implied) {
        let is_named = body.block_name(block) != Str::EMPTY;
        let has_label = match body.block_args(block) {
            [] => is_named || body.first_op(block).is_none() && !implied.contains(Implied::BLOCK),
            _ => !implied.contains(Implied::ARGUMENTS),
        };
        if has_label {
            self.label(body, block);
        }
        let displaced = (is_named && !has_label || self.names.is_block_displaced(block)).then_some(block);
        let is_plain = |&last: &Op| body.op(last).operands().is_empty() && body.op(last).attrs() == Attr::EMPTY_DICT;
        let left_out = body.last_op(block).filter(|_| implied.contains(Implied::TERMINATOR) && displaced.is_none());
        self.ops(body, block, displaced, left_out.filter(is_plain));
    }

    /// The ops of a block. The last one carries the name of `displaced`.
    fn ops(&mut self, body: &Body, block: Block, displaced: Option<Block>, left_out: Option<Op>) {
        self.depth += 1;
        for op in body.ops(block).filter(|op| Some(op.id()) != left_out) {
            self.op(op, displaced.filter(|&block| body.last_op(block) == Some(op.id())));
        }
        self.depth -= 1;
    }

    /// `^name(%a: i32):`
    fn label(&mut self, body: &Body, block: Block) {
        self.new_line();
        self.block_label(block);
        if let arguments @ [_, ..] = body.block_args(block) {
            self.enclosed(b"()", arguments, |printer, &argument| printer.argument(body, argument));
        }
        self.text(":");
    }

    /// `%a: i32 loc(…)`
    pub fn argument(&mut self, body: &Body, argument: Value) {
        self.value(argument);
        self.text(": ");
        self.ty(body.value_type(argument));
        self.trailing_loc(self.named_loc(body, argument, body.arg_loc(argument)));
    }

    /// `%a loc(…)`
    pub fn untyped_argument(&mut self, body: &Body, argument: Value) {
        self.value(argument);
        self.trailing_loc(self.named_loc(body, argument, body.arg_loc(argument)));
    }

    /// `loc`, with the name of `value` if that is displaced.
    #[inline]
    pub(super) fn named_loc(&self, body: &Body, value: Value, loc: Loc) -> Loc {
        if !self.names.is_displaced(value) {
            return loc;
        }
        let fields = self.with_name(self.cx.loc_fields(loc), NAME_FIELD, body.value_name(value));
        self.cx.with_loc_fields(loc, fields)
    }

    /// `^name` or `^name(%a : i32)`
    #[inline]
    pub(super) fn edge(&mut self, body: &Body, edge: Edge) {
        self.block_label(body.edge_target(edge));
        if let arguments @ [_, ..] = body.edge_args(edge) {
            self.text("(");
            self.separated(arguments.iter().copied(), Self::value);
            self.text(" : ");
            self.types(arguments.iter().map(|&argument| body.value_type(argument)));
            self.text(")");
        }
    }
}
