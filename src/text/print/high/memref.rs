//! Allocations, accesses, views and globals.

use std::iter::repeat_n;
use std::ops::Range;

use super::have_types;
use crate::dialect::memref::{DYNAMIC, VIEW_KEYWORDS, VIEW_LISTS};
use crate::dialect::strided::{MemRef, tensor_like};
use crate::ir::{Attr, OpRef, Opcode, Type};
use crate::text::print::Printer;
use crate::text::print::op::{Fits, Pending};

/// Goes on only if the operands from one on are all of type `index`.
fn indices_from(op: OpRef<'_>, first: usize) -> Fits {
    have_types(op, &op.operands()[first..], repeat_n(Type::INDEX, op.operands().len() - first))
}

impl Printer<'_> {
    fn ranked_memref(&self, ty: Type) -> Option<MemRef> {
        MemRef::of(self.cx, ty).filter(|memref| memref.is_ranked)
    }

    fn enclosed_operands(&mut self, pair: &[u8; 2], op: OpRef<'_>, range: Range<usize>) {
        self.enclosed(pair, range, |printer, index| printer.operand(op, index));
    }

    /// `(%size)[%symbol] {attrs} : memref<?xf32>`
    pub(super) fn memref_allocation(&mut self, pending: &mut Pending<'_>) -> Fits {
        let (op, count) = (pending.op, pending.op.operands().len());
        let sizes = Some(self.ranked_memref(op.result_type())?.dynamic_sizes()).filter(|&sizes| sizes <= count)?;
        indices_from(op, 0)?;
        self.enclosed_operands(b"()", op, 0..sizes);
        if sizes < count {
            self.enclosed_operands(b"[]", op, sizes..count);
        }
        self.attrs_and_colon(pending);
        self.ty(op.result_type());
        Some(())
    }

    /// `%value, %memref[%i, %j] {attrs} : memref<4x4xf32>`, without the value for a load.
    pub(super) fn memref_access(&mut self, pending: &mut Pending<'_>) -> Fits {
        let (op, base) = (pending.op, usize::from(pending.op.opcode() == Opcode::MemRefStore));
        let element = self.ranked_memref(op.operand_type(base))?.element;
        have_types(op, if base == 0 { op.results() } else { &op.operands()[..1] }, [element])?;
        indices_from(op, base + 1)?;
        self.text(" ");
        self.operands(op, 0..base + 1);
        self.enclosed_operands(b"[]", op, base + 1..op.operands().len());
        self.attrs_and_colon(pending);
        self.ty(op.operand_type(base));
        Some(())
    }

    /// `%source[0, %i] [4, 4] [1, 1] {attrs} : type to type`. A `reinterpret_cast` has a keyword before each list.
    pub(super) fn memref_view(&mut self, pending: &mut Pending<'_>) -> Fits {
        let (cx, op) = (self.cx, pending.op);
        let lists: Vec<_> =
            VIEW_LISTS.iter().map(|list| Some(cx.numbers(pending.take(list)?))).collect::<Option<_>>()?;
        let dynamic = lists.iter().copied().flatten().filter(|&&number| number == DYNAMIC).count();
        have_types(op, &op.operands()[1..], repeat_n(Type::INDEX, dynamic))?;
        self.text(" ");
        self.operand(op, 0);
        let mut operand = 0;
        for (position, (list, keyword)) in lists.into_iter().zip(VIEW_KEYWORDS).enumerate() {
            if op.opcode() == Opcode::MemRefReinterpretCast {
                self.text(if position == 0 { " to" } else { "," });
                self.word(keyword);
                self.text(": ");
            } else if position > 0 {
                self.text(" ");
            }
            self.enclosed(b"[]", list, |printer, &number| {
                operand += usize::from(number == DYNAMIC);
                if number == DYNAMIC { printer.operand(op, operand) } else { printer.signed(number) }
            });
        }
        self.attrs_and_colon(pending);
        self.ty(op.operand_type(0));
        self.text(" to ");
        self.ty(op.result_type());
        Some(())
    }

    /// `"private" constant @name : memref<2xi32> = dense<[1, 2]> {attrs}`
    pub(super) fn memref_global(&mut self, pending: &mut Pending<'_>) -> Fits {
        let ty =
            pending.take_type("type").filter(|&ty| self.ranked_memref(ty).is_some_and(|it| it.has_static_shape()))?;
        if let Some(visibility) = pending.take_str("sym_visibility") {
            self.text(" ");
            self.string(visibility);
        }
        self.unit_keyword(pending, "constant", "constant");
        self.symbol_name(pending)?;
        self.colon_type(ty);
        match pending.take("initial_value") {
            None => {}
            Some(Attr::UNIT) => self.text(" = uninitialized"),
            Some(value) => self.initial_value(value, tensor_like(self.cx, ty))?,
        }
        self.dict(pending);
        Some(())
    }

    /// An elements attribute without its type, which is the end of its usual text.
    fn initial_value(&mut self, value: Attr, ty: Type) -> Fits {
        (self.cx.attr_type(value) == Some(ty)).then(|| {
            self.text(" = ");
            self.spell_attr(value);
            let end = self.out.len();
            self.colon_type(ty);
            self.rewind(end - (self.out.len() - end));
        })
    }
}
