//! The rules of calls.

use super::report::noting;
use super::{Check, Verifier, control, op_error};
use crate::Diagnostic;
use crate::dialect::enums;
use crate::dialect::signature::Class;
use crate::ir::{Loc, OpRef, Opcode, Str, Type, TypeData, Value};

const DECLARED_HERE: &str = "callee declared here";

/// An op's operands without those of its bundles.
pub(super) fn without_bundles(op: OpRef<'_>) -> Result<&[Value], Diagnostic> {
    let (sizes, tags) = (op.numbers_attr("op_bundle_sizes"), op.items_attr("op_bundle_tags"));
    let are_strings = tags.iter().all(|&tag| op.context().as_str(tag).is_some());
    ensure_plain!(are_strings, op, "operand bundle tag must be a StringAttr");
    ensure_plain!(
        sizes.len() == tags.len(),
        op,
        "expected {} operand bundle tags, but actually got {}",
        sizes.len(),
        tags.len()
    );
    let own = sizes.iter().try_fold(op.operands().len(), |left, &size| left.checked_sub(size.try_into().ok()?));
    let Some(own) = own else { fail!(op, "'op_bundle_sizes' counts more operands than there are") };
    Ok(&op.operands()[..own])
}

pub(super) fn inline_asm(op: OpRef<'_>) -> Check {
    let kind = enums::TAIL_CALL.keyword(enums::TAIL_CALL.of(op, "tail_call_kind"));
    ensure!(kind != Some("musttail"), op, "tail call kind 'musttail' is not supported by this operation");
    Ok(())
}

impl<'m> Verifier<'m> {
    pub(super) fn call(&mut self, op: OpRef<'m>) -> Check {
        let operands = without_bundles(op)?;
        let callee = op.symbol_attr("callee");
        let arguments = if callee.is_some() { operands } else { self.without_callee(op, operands)? };
        let stated = op.type_attr("var_callee_type");
        if let Some(stated) = stated {
            self.variadic_type(op, stated, arguments)?;
        }
        if let Some(callee) = callee {
            self.direct_call(op, callee, stated, arguments)?;
        }
        self.call_parameters(op, arguments)
    }

    pub(super) fn invoke(&mut self, op: OpRef<'m>) -> Check {
        if op.opcode() == Opcode::CallBr {
            self.properties(op, Opcode::Invoke.def().properties).map_err(|message| op_error(op, message))?;
        }
        control::branch_weights(op)?;
        if op.opcode() != Opcode::Invoke && op.has_attr("asm_string") {
            self.properties(op, Opcode::InlineAsm.def().properties).map_err(|message| op_error(op, message))?;
            return self.call_parameters(op, without_bundles(op)?);
        }
        self.call(op)?;
        if op.opcode() == Opcode::Invoke { control::unwinds_to_landing_pad(op) } else { Ok(()) }
    }

    pub(super) fn call_intrinsic(&mut self, op: OpRef<'m>) -> Check {
        let is_named_well = op.bytes_attr("intrin").is_some_and(|name| name.starts_with(b"llvm."));
        ensure!(is_named_well, op, "intrinsic name must start with 'llvm.'");
        self.call_parameters(op, without_bundles(op)?)
    }

    fn without_callee(&self, op: OpRef<'m>, operands: &'m [Value]) -> Result<&'m [Value], Diagnostic> {
        let Some((&callee, arguments)) = operands.split_first() else {
            fail!(op, "must have either a `callee` attribute or at least an operand");
        };
        let ty = op.body().value_type(callee);
        ensure!(self.is(ty, Class::Ptr), op, "indirect call expects a pointer as callee: {}", self.show(ty));
        Ok(arguments)
    }

    fn variadic_type(&self, op: OpRef<'m>, stated: Type, arguments: &[Value]) -> Check {
        let TypeData::Func { result, ref params, variadic: true } = *self.cx.type_data(stated) else {
            fail!(op, "expected var_callee_type to be a variadic function type");
        };
        let count = arguments.len();
        ensure!(params.len() <= count, op, "expected var_callee_type to have at most {count} parameters");
        if let Some((_, found, expected)) = first_mismatch(op, arguments, params) {
            fail!(op, "var_callee_type parameter type mismatch: {} != {}", self.show(expected), self.show(found));
        }
        ensure!(result == Type::VOID || op.result().is_some(), op, "expected var_callee_type to return void");
        ensure!(
            result == op.result_type(),
            op,
            "var_callee_type return type mismatch: {} != {}",
            self.show(result),
            self.show(op.result_type())
        );
        Ok(())
    }

    fn direct_call(&self, op: OpRef<'m>, name: Str, stated: Option<Type>, arguments: &[Value]) -> Check {
        let Some(callee) = self.lookup(name) else {
            fail!(op, "'{}' does not reference a symbol in the current scope", self.cx.text(name));
        };
        let is_callable = matches!(callee.op.opcode(), Opcode::Func | Opcode::IFunc);
        let Some(ty) = callee.callee_type.filter(|_| is_callable) else {
            fail!(op, "'{}' does not reference a valid LLVM function or IFunc", self.cx.text(name));
        };
        let TypeData::Func { result, ref params, variadic } = *self.cx.type_data(ty) else {
            fail!(op, "callee does not have a functional type: {}", self.show(ty));
        };
        if op.opcode() == Opcode::Call {
            ensure!(stated.is_some() || !variadic, op, "missing var_callee_type attribute for vararg call");
            self.inlinable_call(op, callee.op)?;
        }
        let fixed = if variadic { &arguments[..params.len().min(arguments.len())] } else { arguments };
        self.matches_callee(op, fixed, params, result).map_err(noting(DECLARED_HERE, callee.op))
    }

    fn matches_callee(&self, op: OpRef<'m>, arguments: &[Value], params: &[Type], result: Type) -> Check {
        let (found, expected) = (arguments.len(), params.len());
        ensure!(found == expected, op, "incorrect number of operands ({found}) for callee (expecting: {expected})");
        if let Some((index, found, expected)) = first_mismatch(op, arguments, params) {
            fail!(op, "operand type mismatch for operand {index}: {} != {}", self.show(found), self.show(expected));
        }
        match (op.result(), result) {
            (None, Type::VOID) => {}
            (None, _) => fail!(op, "expected function call to produce a value"),
            (Some(_), Type::VOID) => fail!(op, "calling function with void result must not produce values"),
            (Some(_), _) => {
                let found = op.result_type();
                ensure!(found == result, op, "result type mismatch: {} != {}", self.show(found), self.show(result));
            }
        }
        Ok(())
    }

    /// Inlining needs the call's location for the callee's debug info.
    fn inlinable_call(&self, op: OpRef<'m>, callee: OpRef<'m>) -> Check {
        let has_subprogram = |function: OpRef<'_>| self.cx.subprogram_in(function.loc()).is_some();
        let is_inlinable = || callee.blocks().next().is_some() && has_subprogram(callee);
        let caller = self.function.as_ref().map(|function| function.op);
        ensure_plain!(
            op.loc() != Loc::UNKNOWN || !caller.is_some_and(has_subprogram) || !is_inlinable(),
            op,
            "inlinable function call in a function with a DISubprogram location must have a debug location"
        );
        Ok(())
    }

    pub(super) fn func_call(&self, op: OpRef<'m>) -> Check {
        let name = op.symbol_attr("callee").unwrap_or(Str::EMPTY);
        let callee = self.lookup(name).filter(|callee| callee.op.opcode() == Opcode::FuncFunc);
        let Some((callee, TypeData::Function { inputs, results })) =
            callee.and_then(|callee| Some((callee.op, self.cx.type_data(callee.callee_type?))))
        else {
            fail!(op, "'{}' does not reference a valid function", self.cx.text(name));
        };
        self.matches_func(op, inputs, results).map_err(noting(DECLARED_HERE, callee))
    }

    fn matches_func(&self, op: OpRef<'m>, inputs: &[Type], results: &[Type]) -> Check {
        ensure!(op.operands().len() == inputs.len(), op, "incorrect number of operands for callee");
        if let Some((index, found, expected)) = first_mismatch(op, op.operands(), inputs) {
            fail!(
                op,
                "operand type mismatch: expected operand type {}, but provided {} for operand number {index}",
                self.show(expected),
                self.show(found)
            );
        }
        ensure!(op.results().len() == results.len(), op, "incorrect number of results for callee");
        if let Some((index, found, expected)) = first_mismatch(op, op.results(), results) {
            fail!(op, "result type mismatch at index {index}: {} != {}", self.show(found), self.show(expected));
        }
        Ok(())
    }
}

/// The first value whose type is not the one beside it: its index, its type and that one.
pub(super) fn first_mismatch(op: OpRef<'_>, values: &[Value], types: &[Type]) -> Option<(usize, Type, Type)> {
    let pairs = values.iter().zip(types).enumerate();
    pairs.map(|(index, (&value, &ty))| (index, op.body().value_type(value), ty)).find(|(_, found, ty)| found != ty)
}
