//! The rules of branches, exception handling and block addresses.

use super::report::noting;
use super::{Check, Verifier};
use crate::Diagnostic;
use crate::ir::{OpRef, Opcode, Type, TypeData};

pub(super) fn branch_weights(op: OpRef<'_>) -> Check {
    let (weights, successors) = (op.numbers_attr("branch_weights").len(), op.edges().len());
    ensure_plain!(
        weights == 0 || weights == successors,
        op,
        "expects number of branch weights to match number of successors: {weights} vs {successors}"
    );
    Ok(())
}

pub(super) fn switch(op: OpRef<'_>) -> Check {
    let cx = op.context();
    let values = op.attr("case_values").and_then(|values| cx.attr_type(values));
    let count = values.map_or(Some(0), |ty| cx.element_count(ty));
    ensure!(
        count == Some(op.edges().len() as u64 - 1),
        op,
        "expects number of case values to match number of case destinations"
    );
    let has_type = values.is_none_or(|ty| cx.scalar_type(ty) == op.operand_type(0));
    ensure_plain!(has_type, op, "expects case value type to match condition value type");
    branch_weights(op)
}

pub(super) fn cleanup_return(op: OpRef<'_>) -> Check {
    ensure!(op.edges().len() <= 1, op, "has at most one successor");
    Ok(())
}

pub(super) fn unwinds_to_landing_pad(op: OpRef<'_>) -> Check {
    let body = op.body();
    let Some(first) = body.ops(body.edge_target(op.edges()[1])).next() else {
        return Err(Diagnostic::error("must have at least one operation in unwind destination").at(op));
    };
    if matches!(first.opcode(), Opcode::LandingPad | Opcode::RtLandingPad) {
        return Ok(());
    }
    let error = Diagnostic::error("first operation in unwind destination should be a llvm.landingpad operation");
    Err(noting("the unwind destination starts here", first)(error.at(op)))
}

impl<'m> Verifier<'m> {
    pub(super) fn landing_pad(&mut self, op: OpRef<'m>) -> Check {
        if let Some(function) = self.function.as_ref().filter(|function| function.op.opcode() == Opcode::Func) {
            let has_personality = function.op.has_attr("personality") || function.op.has_attr("rt.personality");
            ensure_plain!(has_personality, op, "llvm.landingpad needs to be in a function with a personality");
        }
        ensure_plain!(
            op.has_attr("cleanup") || !op.operands().is_empty(),
            op,
            "landingpad instruction expects at least one clause or cleanup attribute"
        );
        (0..op.operands().len()).try_for_each(|index| self.clause(op, index))?;
        self.exception_type(op, op.result_type(), "result")
    }

    fn clause(&self, op: OpRef<'m>, index: usize) -> Check {
        let is_filter = matches!(self.cx.type_data(op.operand_type(index)), TypeData::Array { .. });
        let source = op.body().defining_op(op.operands()[index]);
        if let Some(cast) = source.filter(|source| source.opcode() == Opcode::Bitcast) {
            let inner = cast.operands().first().and_then(|&inner| op.body().defining_op(inner));
            if inner.is_some_and(|inner| inner.opcode() == Opcode::AddressOf) {
                return Ok(());
            }
            let note = noting("global addresses expected as operand to bitcast used in clauses for landingpad", cast);
            return Err(note(Diagnostic::error("constant clauses expected").at(op)));
        }
        ensure_plain!(
            is_filter || source.is_some_and(|source| matches!(source.opcode(), Opcode::Zero | Opcode::AddressOf)),
            op,
            "clause #{index} is not a known constant - null, addressof, bitcast"
        );
        Ok(())
    }

    /// All landing pads and resumes of a function share one type.
    pub(super) fn exception_type(&mut self, op: OpRef<'m>, ty: Type, role: &str) -> Check {
        let Some(function) = &mut self.function else { return Ok(()) };
        if *function.exception_type.get_or_insert(ty) == ty {
            return Ok(());
        }
        let message = format!("'{}' should have a consistent {role} type inside a function", op.name());
        Err(noting("this type differs from an earlier one", op)(Diagnostic::error(message).at(function.op)))
    }

    pub(super) fn block_tag(&mut self, op: OpRef<'m>) -> Check {
        let (Some(function), Some(tag)) = (&mut self.function, op.attr("tag")) else {
            fail!(op, "must be inside a function");
        };
        let Some(first) = function.block_tags.insert(tag, op) else { return Ok(()) };
        let id = self.cx.entry(tag, "id").and_then(|id| self.cx.as_u64(id)).unwrap_or(0);
        let error = Diagnostic::error(format!("duplicate block tag '{id}' in the same function")).at(op);
        Err(noting("the first one is here", first)(error))
    }

    pub(super) fn block_address(&self, op: OpRef<'m>) -> Check {
        let part = |name| self.cx.entry(op.attr("block_addr")?, name);
        let function = part("function").and_then(|function| self.lookup(self.cx.as_symbol(function)?));
        let Some(function) = function.filter(|function| function.op.opcode() == Opcode::Func) else {
            fail!(op, "must reference a function defined by 'llvm.func'");
        };
        let exists = part("tag").is_some_and(|tag| function.has_block_tag(tag));
        ensure!(exists, op, "expects an existing block label target in the referenced function");
        Ok(())
    }
}
