//! To the LLVM dialect.

mod access;
mod alias_scopes;
mod convention;
mod freed;
mod wrapper;

pub(crate) use alias_scopes::add_alias_scopes;
use freed::Freed;

use super::key;
use crate::Diagnostic;
use crate::convert::{Attempt, Old, Rewriter, Scope, Values};
use crate::dialects::llvm::emit::{memory_effects, without};
use crate::dialects::llvm::{self, enums};
use crate::dialects::memref::lower::stack;
use crate::ir::{Attr, Body, NewOp, Op, Opcode, Type, Value};
use convention::{Convention, Signature};

pub(super) fn survey(scope: &mut Scope<'_>, bodies: &[Body]) {
    stack::survey(scope, bodies);
    let (freed, borrowed) = freed::find(bodies);
    scope.learn(|_| freed);
    scope.learn(|_| borrowed);
}

pub(super) fn prepare(body: &mut Body, scope: &Scope<'_>) {
    stack::bound(body, scope);
    add_alias_scopes(body);
}

pub(super) fn lower(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let results = match old.opcode {
        Opcode::FuncFunc => return lower_function(r, old.id, old.attrs),
        Opcode::FuncReturn => {
            let function = r.body().root().attrs();
            let value = Convention::of(r.config, function).pack_results(r, &old.operands)?;
            r.insert(old.renamed(Opcode::Return).operands(value.as_slice()));
            Values::new()
        }
        Opcode::FuncConstant => {
            let attrs = r.cx.with_entry(
                without(r.cx, old.attrs, &[key::VALUE]),
                llvm::key::GLOBAL_NAME,
                r.cx.entry(old.attrs, key::VALUE),
            );
            Values::from_elem(r.value(NewOp::new(Opcode::AddressOf).attrs(attrs), Type::PTR), 1)
        }
        _ => call(r, old)?,
    };
    r.replace(old, &results);
    Ok(())
}

/// Makes a function of any dialect with these attributes an `llvm.func`. The ops in it are lowered afterwards.
pub(crate) fn lower_function(r: &mut Rewriter<'_>, function: Op, attrs: Attr) -> Attempt<()> {
    let (cx, op) = (r.cx, r.body().op(function));
    let (entry, name) = (op.blocks().next(), op.symbol_name());
    if op.block() != Some(Body::TOP) {
        return Err(Diagnostic::error(format!("cannot lower a '{}' that is not in a module", op.name())));
    }
    let (signature, freed) = (Signature::of(r.config, attrs), r.scope.fact::<Freed>());
    let lowered = access::lower_attrs(r.config, &signature, attrs, |position| {
        freed.is_none_or(|freed| freed.contains(name, position))
    })?;
    let lowered =
        cx.with_entry(own_attrs(r, lowered)?, key::FUNCTION_TYPE, Some(cx.type_attr(signature.lowered(r.config)?)));
    r.body().set_opcode(function, Opcode::Func);
    r.body().set_attrs(function, lowered);
    if let Some(entry) = entry {
        signature.convention.receive_params(&mut r.at_start(entry, function), entry)?;
    }
    if cx.entry(attrs, key::C_INTERFACE).is_some() && signature.convention == Convention::Descriptors {
        wrapper::add(r, function, &signature, attrs)?;
    }
    Ok(())
}

/// Turns the `llvm.*` attributes that a `func.func` may have into the properties of an `llvm.func`.
fn own_attrs(r: &Rewriter<'_>, attrs: Attr) -> Attempt<Attr> {
    let cx = r.cx;
    let mut lowered = without(cx, attrs, &[key::LLVM_LINKAGE, llvm::key::LLVM_READNONE, key::VARARGS]);
    if let Some(linkage) = cx.entry(attrs, key::LLVM_LINKAGE) {
        let number = enums::LINKAGE.read(cx, linkage);
        let number = number.ok_or_else(|| Diagnostic::error("'llvm.linkage' must be a '#llvm.linkage<…>'"))?;
        lowered = cx.with_entry(lowered, llvm::key::LINKAGE, Some(linkage).filter(|_| number != 0));
    }
    if cx.entry(attrs, llvm::key::LLVM_READNONE).is_some() {
        lowered = cx.with_entry(lowered, llvm::key::MEMORY_EFFECTS, Some(memory_effects(cx, "none")));
    }
    Ok(lowered)
}

fn call(r: &mut Rewriter<'_>, old: &Old) -> Attempt<Values> {
    let cx = r.cx;
    let callee = cx.entry(old.attrs, key::CALLEE).and_then(|name| r.scope.symbol(cx.as_symbol(name)?));
    let callee = callee.map_or(Attr::EMPTY_DICT, |symbol| symbol.attrs);
    let skipped = usize::from(old.opcode == Opcode::FuncCallIndirect);
    let (params, results) = (&old.operand_types[skipped..], &old.result_types[..]);
    let signature = Signature { params, results, ..Signature::of(r.config, callee) };
    let ty = signature.lowered(r.config)?;

    let attrs = access::lower_attrs(r.config, &signature, old.attrs, |_| true)?;
    let attrs = cx.with_entry(attrs, llvm::key::CCONV, cx.entry(callee, llvm::key::CCONV));
    let attrs = cx.with_entry(attrs, llvm::key::VAR_CALLEE_TYPE, signature.is_variadic.then(|| cx.type_attr(ty)));
    let mut operands = r.all_lowered(&old.operands[..skipped])?.into_vec();
    for (&arg, &ty) in old.operands[skipped..].iter().zip(params) {
        let arg = r.lowered(arg)?;
        operands.extend(signature.convention.split(r, ty, arg)?);
    }
    let packed = emit_call(r, attrs, &operands, signature.lowered_result(r.config)?);
    packed.map_or(Ok(Values::new()), |packed| signature.convention.unpack_results(r, packed, &old.results))
}

fn emit_call(r: &mut Rewriter<'_>, attrs: Attr, operands: &[Value], result: Type) -> Option<Value> {
    let results = Some(result).filter(|&ty| ty != Type::VOID);
    let call = r.insert(NewOp::new(Opcode::Call).operands(operands).results(results.as_slice()).attrs(attrs));
    r.body().op(call).result()
}
