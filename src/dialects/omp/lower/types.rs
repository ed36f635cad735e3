//! Variables and counts whose types are not LLVM's yet.

use super::code::Lowerer;
use crate::Diagnostic;
use crate::convert::{Attempt, Lower, Old, Rewriter, Stage, Values, show};
use crate::dialects::omp::key;
use crate::dialects::omp::structure::wrappers;
use crate::ir::{TypeData, Value};

/// Lowers the types of an op's operands, results, regions and properties, and keeps the op.
pub(super) const RETYPE: Lower = Lower(Stage::Convert, retype);

fn retype(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let cx = r.cx;
    let is_kept = |ty| cx.dialect_type_name(ty).is_some_and(|name| name.starts_with("omp."));
    // A loop wrapper's region may hold nothing but the loop, so casts go before the outermost wrapper.
    let first = wrappers(r.original(old)).last().map_or(old.id, |wrapper| wrapper.id());
    let mut operands = Values::new();
    for (&operand, &ty) in old.operands.iter().zip(&old.operand_types) {
        operands.push(if is_kept(ty) { operand } else { r.before(first).lowered(operand)? });
    }
    r.body().set_operands(old.id, &operands);
    for region in r.original(old).regions().to_vec() {
        if let Some(entry) = r.read().entry_block(region) {
            r.lower_block_args(entry)?;
        }
    }
    for key in [key::TYPE, key::ELEMENT_TYPE, key::VAR_TYPE, key::BYREF_ELEMENT_TYPE] {
        if let Some(ty) = r.original(old).type_attr(key) {
            let lowered = cx.type_attr(r.config.lower_type(ty)?);
            r.body().set_attr(old.id, key, Some(lowered));
        }
    }
    Ok(())
}

impl Lowerer<'_> {
    /// Where a variable's first element is.
    pub fn address(&mut self, variable: Value) -> Attempt<Value> {
        let (ty, lowered) = (self.type_of(variable), self.lowered(variable)?);
        match self.cx.type_data(ty) {
            TypeData::Ptr(_) => Ok(lowered),
            TypeData::MemRef { shape: Some(_), layout: None, .. } => Ok(self.extract_value(lowered, &[1])),
            _ => Err(Diagnostic::error(format!("cannot take the address of a variable of type {}", show(self.cx, ty)))),
        }
    }
}
