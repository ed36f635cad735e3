//! Instructions on constants. Export never folds one, but a debug record or `immarg` gets the constant it comes to.
//!
//! Text that we did not import cannot mark a constant expression, and a record of an instruction that nothing else uses
//! would lose its value when LLVM removes that.

use cranelift_entity::SecondaryMap;

use super::Made;
use super::attributes::PARAMETERS;
use super::function::FunctionExporter;
use super::literals::sequence;
use crate::dialects::llvm::key;
use crate::ir::def::Traits;
use crate::ir::{Context, OpRef, Opcode, Type, Value};
use crate::llvm::sys;

/// LLVM prints a constant in full wherever it is used, so a few ops that share operands could stand for any amount of
/// text. A record names the instruction if its constant would be larger than this.
const LARGEST: u64 = 1 << 14;

/// About how many words each value would have as a constant, or zero if it cannot be one.
pub(super) type Sizes = SecondaryMap<Value, u32>;

/// The members or words of a type, without those inside its members.
fn breadth(cx: &Context, ty: Type) -> u64 {
    let words = cx.int_width(cx.scalar_type(ty)).map_or(1, |width| width.div_ceil(64));
    sequence(cx, ty).map_or(1, |(len, _)| len).saturating_mul(words.into())
}

impl<'c> FunctionExporter<'_, 'c> {
    #[inline]
    pub(super) fn note_if_foldable(&mut self, op: OpRef<'_>) {
        let is_foldable = !self.exporter.is_imported
            && op.is(Traits::PURE)
            && !op.opcode().is_intrinsic()
            && op.opcode() != Opcode::Freeze
            && op.operands().iter().all(|&operand| self.sizes[operand] != 0 || self.is_constant(operand));
        if let Some(result) = op.result().filter(|_| is_foldable) {
            self.sizes[result] = Some(self.size(op)).filter(|&size| size <= LARGEST).unwrap_or(0) as u32;
        }
    }

    /// A value as a debug record names it.
    pub(super) fn folded(&mut self, value: Value) -> Made<sys::Value<'c>> {
        let constant = (self.sizes[value] != 0).then(|| self.constant(value).ok()).flatten();
        constant.map_or_else(|| self.value(value), Ok)
    }

    /// Gives an intrinsic the constants for its `immarg` parameters, where LLVM accepts no instruction.
    pub(super) fn fold_immediates(
        &mut self,
        intrinsic: sys::Value<'c>,
        inputs: &[Value],
        operands: &mut [sys::Value<'c>],
    ) -> Made<()> {
        if inputs.iter().all(|&input| self.sizes[input] == 0) {
            return Ok(());
        }
        let immediate = self.exporter.own_attribute(b"immarg", None)?;
        let sets = intrinsic.symbol().0.function_attributes.sets();
        for ((&input, operand), set) in inputs.iter().zip(operands).zip(sets.iter().skip(PARAMETERS)) {
            if set.attributes().contains(&immediate) {
                *operand = self.folded(input)?;
            }
        }
        Ok(())
    }

    fn size(&self, op: OpRef<'_>) -> u64 {
        let cx = self.exporter.cx;
        let path = op.numbers_attr(key::POSITION).iter().filter(|_| op.opcode() == Opcode::InsertValue);
        let members = path.scan(op.result_type(), |ty, &at| cx.member_type(*ty, at).inspect(|&member| *ty = member));
        let own = members.chain([op.result_type()]).map(|ty| breadth(cx, ty));
        own.chain(op.operands().iter().map(|&operand| self.sizes[operand].into())).fold(0, u64::saturating_add)
    }
}
