//! The rules of branches, exception handling and block addresses.

use crate::Diagnostic;
use crate::dialects::llvm::key;
use crate::ir::{Attr, OpRef, Opcode, TypeData};
use crate::verify::{Check, Verifier, ensure, ensure_plain, fail, noting};

pub(crate) fn cleanup_return(_: &Verifier<'_>, op: OpRef<'_>) -> Check {
    ensure!(op.edges().len() <= 1, op, "has at most one successor");
    Ok(())
}

pub(crate) fn unwinds_to_landing_pad(op: OpRef<'_>) -> Check {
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

pub(crate) fn landing_pad<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    if let Some(function) = verifier.function().filter(|function| function.opcode() == Opcode::Func) {
        let has_personality = function.has_attr(key::PERSONALITY) || function.has_attr(key::RT_PERSONALITY);
        ensure_plain!(has_personality, op, "llvm.landingpad needs to be in a function with a personality");
    }
    ensure_plain!(
        op.has_attr(key::CLEANUP) || !op.operands().is_empty(),
        op,
        "landingpad instruction expects at least one clause or cleanup attribute"
    );
    (0..op.operands().len()).try_for_each(|index| clause(verifier, op, index))?;
    exception_type(verifier, op, "result")
}

fn clause<'m>(verifier: &Verifier<'m>, op: OpRef<'m>, index: usize) -> Check {
    let is_filter = matches!(verifier.cx.type_data(op.operand_type(index)), TypeData::Array { .. });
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

pub(crate) fn resume<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    exception_type(verifier, op, "input")
}

/// All landing pads and resumes of a function share one type.
fn exception_type<'m>(verifier: &Verifier<'m>, op: OpRef<'m>, role: &str) -> Check {
    let Some(function) = verifier.function() else { return Ok(()) };
    let type_of = |op: OpRef<'_>| if op.result().is_some() { op.result_type() } else { op.operand_type(0) };
    if type_of(verifier.first_in_function(Attr::UNIT, op)) == type_of(op) {
        return Ok(());
    }
    let message = format!("'{}' should have a consistent {role} type inside a function", op.name());
    Err(noting("this type differs from an earlier one", op)(Diagnostic::error(message).at(function)))
}

fn tag_of(op: OpRef<'_>) -> Option<Attr> {
    if op.opcode() == Opcode::BlockTag { op.attr(key::TAG) } else { None }
}

pub(crate) fn block_tag<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let (Some(_), Some(tag)) = (verifier.function(), tag_of(op)) else { fail!(op, "must be inside a function") };
    let first = verifier.first_in_function(tag, op);
    if first.id() == op.id() {
        return Ok(());
    }
    let id = verifier.cx.entry(tag, key::ID).and_then(|id| verifier.cx.as_u64(id)).unwrap_or(0);
    let error = Diagnostic::error(format!("duplicate block tag '{id}' in the same function")).at(op);
    Err(noting("the first one is here", first)(error))
}

pub(crate) fn block_address<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let part = |name| verifier.cx.entry(op.attr(key::BLOCK_ADDR)?, name);
    let function = part(key::FUNCTION).and_then(|function| verifier.lookup(verifier.cx.as_symbol(function)?));
    let Some(function) = function.filter(|function| function.op.opcode() == Opcode::Func) else {
        fail!(op, "must reference a function defined by 'llvm.func'");
    };
    let exists = part(key::TAG).is_some_and(|tag| function.has_label(tag, tag_of));
    ensure!(exists, op, "expects an existing block label target in the referenced function");
    Ok(())
}
