//! Allocations, accesses and globals.

use crate::dialect::strided::{MemRef, tensor_like};
use crate::ir::{Attr, AttrData, OpRef, Opcode, Str, Type};
use crate::verify::{Check, Verifier};

/// Whether two sizes, strides or offsets can be the same when the program runs.
pub(super) fn may_agree((a, b): (&Option<i64>, &Option<i64>)) -> bool {
    a.is_none() || b.is_none() || a == b
}

pub(super) fn shapes_may_agree(a: &MemRef, b: &MemRef) -> bool {
    !a.is_ranked || !b.is_ranked || a.rank() == b.rank() && a.sizes.iter().zip(&b.sizes).all(may_agree)
}

impl<'m> Verifier<'m> {
    /// The parts of a type that the op's signature requires to be a memref.
    pub(super) fn memref(&self, ty: Type) -> MemRef {
        MemRef::of(self.cx, ty).expect("the signature was checked")
    }

    pub(super) fn memref_op(&self, op: OpRef<'m>) -> Check {
        if let Some(alignment) = op.int_attr("alignment") {
            let is_power = alignment > 0 && alignment.count_ones() == 1;
            ensure!(is_power, op, "alignment attribute value {alignment} is not a power of 2");
        }
        match op.opcode() {
            Opcode::MemRefAlloc | Opcode::MemRefAlloca => self.allocation(op),
            Opcode::MemRefLoad => self.element_access(op, 0, op.result_type()),
            Opcode::MemRefStore => self.element_access(op, 1, op.operand_type(0)),
            Opcode::MemRefCopy => {
                let (source, target) = (self.memref(op.operand_type(0)), self.memref(op.operand_type(1)));
                ensure!(source.element == target.element, op, "requires the same element type for all operands");
                ensure!(shapes_may_agree(&source, &target), op, "requires the same shape for all operands");
                Ok(())
            }
            Opcode::MemRefDim => {
                let (ty, memref) = (op.operand_type(0), self.memref(op.operand_type(0)));
                let has_dimensions = !memref.is_ranked || memref.rank() > 0;
                ensure!(
                    has_dimensions,
                    op,
                    "operand #0 must be unranked or non-0-ranked memref, but got {}",
                    self.show(ty)
                );
                Ok(())
            }
            Opcode::MemRefCast => self.memref_cast(op),
            Opcode::MemRefSubView => self.subview(op),
            Opcode::MemRefReinterpretCast => self.reinterpret_cast(op),
            Opcode::MemRefMetadata => self.strided_metadata(op),
            Opcode::MemRefGlobal => self.memref_global(op),
            Opcode::MemRefGetGlobal => self.global_reference(op),
            _ => Ok(()),
        }
    }

    fn allocation(&self, op: OpRef<'m>) -> Check {
        let memref = self.memref(op.result_type());
        let Some(symbols) = op.operands().len().checked_sub(memref.dynamic_sizes()) else {
            fail!(op, "dimension operand count does not equal memref dynamic dimension count");
        };
        ensure!(
            symbols == memref.symbols,
            op,
            "symbol operand count does not equal memref symbol count: expected {}, got {symbols}",
            memref.symbols
        );
        let has_frame = self.function.is_some() || op.opcode() == Opcode::MemRefAlloc;
        ensure!(has_frame, op, "requires an ancestor op with AutomaticAllocationScope trait");
        Ok(())
    }

    fn element_access(&self, op: OpRef<'m>, position: usize, element: Type) -> Check {
        let (memref, subscripts) = (self.memref(op.operand_type(position)), op.operands().len() - position - 1);
        let (kind, role) = if position == 0 { ("load", "result type") } else { ("store", "type of 'value'") };
        ensure!(element == memref.element, op, "failed to verify that {role} matches element type of 'memref'");
        let rank = memref.rank();
        ensure!(subscripts == rank, op, "incorrect number of indices for {kind}, expected {rank} but got {subscripts}");
        Ok(())
    }

    fn memref_global(&self, op: OpRef<'m>) -> Check {
        let ty = op.type_attr("type").unwrap_or(Type::VOID);
        let is_static = MemRef::of(self.cx, ty).is_some_and(|memref| memref.has_static_shape());
        ensure!(is_static, op, "type should be static shaped memref, but got {}", self.show(ty));
        let Some(value) = op.attr("initial_value").filter(|&value| value != Attr::UNIT) else { return Ok(()) };
        let is_number = matches!(self.cx.attr_data(value), AttrData::Int(..) | AttrData::Float(..));
        let Some(found) = self.cx.attr_type(value).filter(|_| !is_number) else {
            fail!(op, "initial value should be a unit or elements attribute");
        };
        let expected = tensor_like(self.cx, ty);
        ensure!(
            found == expected,
            op,
            "initial value expected to be of type {}, but was of type {}",
            self.show(expected),
            self.show(found)
        );
        Ok(())
    }

    fn global_reference(&self, op: OpRef<'m>) -> Check {
        let name = op.symbol_attr("name").unwrap_or(Str::EMPTY);
        let global = self.symbol(name).filter(|global| global.opcode() == Opcode::MemRefGlobal);
        let Some(ty) = global.and_then(|global| global.type_attr("type")) else {
            fail!(op, "'{}' does not reference a valid global memref", self.cx.text(name));
        };
        ensure!(
            ty == op.result_type(),
            op,
            "result type {} does not match type {} of the global memref @{}",
            self.show(op.result_type()),
            self.show(ty),
            self.cx.text(name)
        );
        Ok(())
    }
}
