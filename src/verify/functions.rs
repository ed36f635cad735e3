//! The rules of functions and their returns.

use rustc_hash::FxHashMap;

use super::calls::first_mismatch;
use super::globals::linkage;
use super::report::noting;
use super::{Check, Place, Verdict, Verifier, op_error};
use crate::Diagnostic;
use crate::dialect::signature::Class;
use crate::ir::{Attr, Context, OpRef, Opcode, Str, Type, TypeData};

/// What the walk has met in the function that it is in.
pub(super) struct Function<'m> {
    pub op: OpRef<'m>,
    pub exception_type: Option<Type>,
    pub block_tags: FxHashMap<Attr, OpRef<'m>>,
}

impl<'m> Function<'m> {
    pub(super) fn new(op: OpRef<'m>) -> Self {
        Self { op, exception_type: None, block_tags: FxHashMap::default() }
    }
}

/// The types of the arguments and results of a function, if its type is of its own dialect.
fn signature(function: OpRef<'_>) -> Option<(&[Type], &[Type])> {
    match (function.opcode(), function.context().type_data(function.type_attr("function_type")?)) {
        (Opcode::Func, TypeData::Func { result: Type::VOID, params, .. }) => Some((params, &[])),
        (Opcode::Func, TypeData::Func { result, params, .. }) => Some((params, std::slice::from_ref(result))),
        (Opcode::FuncFunc | Opcode::SpirvFunc, TypeData::Function { inputs, results }) => Some((inputs, results)),
        _ => None,
    }
}

impl<'m> Verifier<'m> {
    pub(super) fn llvm_func(&mut self, op: OpRef<'m>) -> Check {
        self.function_type(op, "LLVM function type")?;
        let ty = op.type_attr("function_type").unwrap_or(Type::VOID);
        ensure!(self.is(ty, Class::Llvm), op, "expected LLVM types for arguments and results, got {}", self.show(ty));
        ensure!(linkage(op) != "common", op, "functions cannot have 'common' linkage");
        self.comdat_use(op)?;
        if let Some(features) = op.attr("target_features") {
            target_features(self.cx, features).map_err(|message| op_error(op, message))?;
        }
        if op.blocks().next().is_none() {
            let is_external = matches!(linkage(op), "external" | "extern_weak");
            ensure!(is_external, op, "external functions must have 'external' or 'extern_weak' linkage");
        } else if op.has_attr("no_inline") {
            ensure_plain!(!op.has_attr("always_inline"), op, "no_inline and always_inline attributes are incompatible");
        } else {
            ensure!(!op.has_attr("optimize_none"), op, "with optimize_none must also be no_inline");
        }
        Ok(())
    }

    pub(super) fn func_func(&mut self, op: OpRef<'m>) -> Check {
        self.function_type(op, "function type")?;
        let is_public = op.bytes_attr("sym_visibility").is_none_or(|visibility| visibility == b"public");
        ensure!(op.blocks().next().is_some() || !is_public, op, "symbol declaration cannot have public visibility");
        Ok(())
    }

    pub(super) fn function_type(&mut self, op: OpRef<'m>, expected: &str) -> Check {
        let Some((inputs, results)) = signature(op) else {
            fail!(op, "attribute 'function_type' failed to satisfy constraint: type attribute of {expected}");
        };
        self.function_parameters(op, Place::Argument, inputs)?;
        self.function_parameters(op, Place::Result, results)?;
        let Some(entry) = op.blocks().next() else { return Ok(()) };
        let (args, count) = (op.body().block_args(entry), inputs.len());
        ensure!(args.len() == count, op, "entry block must have {count} arguments to match function signature");
        if let Some((index, found, expected)) = first_mismatch(op, args, inputs) {
            fail!(
                op,
                "type of entry block argument #{index}({}) must match the type of the corresponding argument in \
                 function signature({})",
                self.show(found),
                self.show(expected)
            );
        }
        Ok(())
    }

    pub(super) fn llvm_return(&self, op: OpRef<'m>) -> Check {
        if let Some(parent) = self.parent().filter(|parent| matches!(parent.opcode(), Opcode::Global | Opcode::Alias)) {
            return self.initializer_result(parent, op);
        }
        let function = self.function.as_ref().map(|function| function.op);
        let Some(function) = function.filter(|function| function.opcode() == Opcode::Func) else { return Ok(()) };
        let message = match (op.operands(), signature(function).map_or(&[][..], |(_, results)| results)) {
            ([], []) => return Ok(()),
            (_, []) => "expected no operands".into(),
            ([], _) => "expected 1 operand".into(),
            (_, &[expected, ..]) if expected == op.operand_type(0) => return Ok(()),
            (_, &[expected, ..]) => {
                format!("mismatching result types: {} != {}", self.show(op.operand_type(0)), self.show(expected))
            }
        };
        Err(noting("when returning from function", function)(op_error(op, message)))
    }

    pub(super) fn func_return(&self, op: OpRef<'m>) -> Check {
        let function = self.parent().filter(|parent| parent.opcode() == Opcode::FuncFunc);
        let Some((function, (_, results))) = function.and_then(|function| Some((function, signature(function)?)))
        else {
            fail!(op, "expects parent op 'func.func'");
        };
        let name = || self.cx.text(function.symbol_name().unwrap_or(Str::EMPTY));
        let (found, expected) = (op.operands().len(), results.len());
        ensure!(found == expected, op, "has {found} operands, but enclosing function (@{}) returns {expected}", name());
        let Some((index, found, expected)) = first_mismatch(op, op.operands(), results) else { return Ok(()) };
        let (found, expected, name) = (self.show(found), self.show(expected), name());
        let message = format!(
            "type of return operand {index} ({found}) doesn't match function result type ({expected}) in function @{name}"
        );
        Err(Diagnostic::error(message).at(op))
    }
}

fn target_features(cx: &Context, attr: Attr) -> Verdict {
    for &feature in cx.entry(attr, "features").map_or(&[][..], |features| cx.items(features)) {
        let feature = cx.as_bytes(feature).unwrap_or_default();
        require!(!feature.is_empty(), "target features can not be null or empty");
        require!(matches!(feature[0], b'+' | b'-'), "target features must start with '+' or '-'");
        require!(!feature.contains(&b','), "target features can not contain ','");
    }
    Ok(())
}
