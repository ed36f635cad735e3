//! Instructions on constants. `mlir-translate` folds them, so export does too unless the module was imported.

use cranelift_entity::SecondaryMap;

use super::expressions::is_insertion;
use super::function::FunctionExporter;
use super::literals::sequence;
use crate::dialect::Traits;
use crate::ir::{Context, OpRef, Opcode, Type, Value};

/// LLVM prints a constant in full wherever it is used, so a few ops that share operands could stand for any amount of
/// text. One that would be larger than this stays an instruction.
const LARGEST: u64 = 1 << 14;

/// About how many words each folded value has.
pub(super) type Sizes = SecondaryMap<Value, u32>;

/// The members or words of a type, without those inside its members.
fn breadth(cx: &Context, ty: Type) -> u64 {
    let words = cx.int_width(cx.scalar_type(ty)).map_or(1, |width| width.div_ceil(64));
    sequence(cx, ty).map_or(1, |(len, _)| len).saturating_mul(words.into())
}

impl<'c> FunctionExporter<'_, 'c> {
    /// Whether an op has become a constant, and so needs no instruction.
    #[inline]
    pub(super) fn fold(&mut self, op: OpRef<'c>, result: Value) -> bool {
        let is_foldable = !self.exporter.is_imported
            && op.is(Traits::PURE)
            && !op.opcode().is_intrinsic()
            && op.opcode() != Opcode::Freeze
            && op.operands().iter().all(|&operand| self.is_constant(operand))
            && self.exporter.form(op).is_ok_and(|form| form.attachments.is_empty());
        if !is_foldable {
            return false;
        }
        let size = self.size(op);
        self.sizes[result] = size as u32;
        // An insertion always folds, and waits so that a chain of them is built in one step.
        size <= LARGEST && (is_insertion(op) || self.constant(result).is_ok())
    }

    fn size(&self, op: OpRef<'c>) -> u64 {
        let cx = self.exporter.cx;
        let path = op.numbers_attr("position").iter().filter(|_| op.opcode() == Opcode::InsertValue);
        let members = path.scan(op.result_type(), |ty, &at| cx.member_type(*ty, at).inspect(|&member| *ty = member));
        let own = members.chain([op.result_type()]).map(|ty| breadth(cx, ty));
        own.chain(op.operands().iter().map(|&operand| self.sizes[operand].into())).fold(0, u64::saturating_add)
    }
}
