//! The func dialect.

mod access;
mod alias_scopes;
mod convention;
mod freed;
mod wrapper;

pub(super) use alias_scopes::add_alias_scopes;
pub(super) use freed::Freed;

use super::Attempt;
use super::rewriter::{Old, Rewriter, Values, memory_effects, without};
use super::step::Config;
use crate::Diagnostic;
use crate::dialect::enums;
use crate::ir::{Attr, Body, NewOp, Op, Opcode, Type, Value};
use convention::{Convention, Signature};

/// Asks for a second function, which C can call with pointers to descriptors.
pub(super) const C_INTERFACE: &str = "llvm.emit_c_interface";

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
            let attrs =
                r.cx.with_entry(without(r.cx, old.attrs, &["value"]), "global_name", r.cx.entry(old.attrs, "value"));
            Values::from_elem(r.value(NewOp::new(Opcode::AddressOf).attrs(attrs), Type::PTR), 1)
        }
        _ => call(r, old)?,
    };
    r.replace(old, &results);
    Ok(())
}

/// Whether a function passes a memref as a bare pointer, or did before it was lowered. Unless the choice of
/// convention `is_final`, a later pass may still make it do so.
pub(super) fn may_pass_bare_pointers(body: &Body, config: &Config, is_final: bool) -> bool {
    let is_static = |ty: Type| config.is_memref(ty) && Convention::BarePointers.param_types(config, ty).is_ok();
    let function = body.root();
    // With the user's own allocator, a mere guess would ask for a function that may not exist.
    let may_guess = !config.generic_functions;
    if function.opcode() == Opcode::Func {
        let mut casts = body.walk().filter(|op| op.opcode() == Opcode::UnrealizedCast);
        return (may_guess || function.has_attr("llvm.bareptr"))
            && casts.any(|cast| cast.inputs().chain(cast.result()).any(|value| is_static(body.value_type(value))));
    }
    let signature = Signature::of(config, function.attrs());
    (signature.convention == Convention::BarePointers || may_guess && !is_final)
        && signature.params.iter().chain(signature.results).any(|&ty| is_static(ty))
}

/// Makes a `func.func` or `spirv.func` with these attributes an `llvm.func`. The ops in it are lowered afterwards.
pub(super) fn lower_function(r: &mut Rewriter<'_>, function: Op, attrs: Attr) -> Attempt<()> {
    let (cx, op) = (r.cx, r.body().op(function));
    let (entry, name) = (op.blocks().next(), op.symbol_name());
    if op.block() != Some(Body::TOP) {
        return Err(Diagnostic::error(format!("cannot lower a '{}' that is not in a module", op.name())));
    }
    let (signature, freed) = (Signature::of(r.config, attrs), &r.scope.freed);
    let lowered = access::lower_attrs(r.config, &signature, attrs, |position| freed.contains(name, position))?;
    let lowered =
        cx.with_entry(own_attrs(r, lowered)?, "function_type", Some(cx.type_attr(signature.lowered(r.config)?)));
    r.body().set_opcode(function, Opcode::Func);
    r.body().set_attrs(function, lowered);
    if let Some(entry) = entry {
        signature.convention.receive_params(&mut r.at_start(entry, function), entry)?;
    }
    if cx.entry(attrs, C_INTERFACE).is_some() && signature.convention == Convention::Descriptors {
        wrapper::add(r, function, &signature, attrs)?;
    }
    Ok(())
}

/// Turns the `llvm.*` attributes that a `func.func` may have into the properties of an `llvm.func`.
fn own_attrs(r: &Rewriter<'_>, attrs: Attr) -> Attempt<Attr> {
    let cx = r.cx;
    let mut lowered = without(cx, attrs, &["llvm.linkage", "llvm.readnone", "func.varargs"]);
    if let Some(linkage) = cx.entry(attrs, "llvm.linkage") {
        let number = enums::LINKAGE.read(cx, linkage);
        let number = number.ok_or_else(|| Diagnostic::error("'llvm.linkage' must be a '#llvm.linkage<…>'"))?;
        lowered = cx.with_entry(lowered, "linkage", Some(linkage).filter(|_| number != 0));
    }
    if cx.entry(attrs, "llvm.readnone").is_some() {
        lowered = cx.with_entry(lowered, "memory_effects", Some(memory_effects(cx, "none")));
    }
    Ok(lowered)
}

fn call(r: &mut Rewriter<'_>, old: &Old) -> Attempt<Values> {
    let cx = r.cx;
    let callee = cx.entry(old.attrs, "callee").and_then(|name| r.scope.symbols.get(&cx.as_symbol(name)?));
    let callee = callee.map_or(Attr::EMPTY_DICT, |&(_, attrs)| attrs);
    let skipped = usize::from(old.opcode == Opcode::FuncCallIndirect);
    let (params, results) = (&old.operand_types[skipped..], &old.result_types[..]);
    let signature = Signature { params, results, ..Signature::of(r.config, callee) };
    let ty = signature.lowered(r.config)?;

    let attrs = access::lower_attrs(r.config, &signature, old.attrs, |_| true)?;
    let attrs = cx.with_entry(attrs, "CConv", cx.entry(callee, "CConv"));
    let attrs = cx.with_entry(attrs, "var_callee_type", signature.is_variadic.then(|| cx.type_attr(ty)));
    let mut operands = r.all_lowered(&old.operands[..skipped])?.into_vec();
    for (&arg, &ty) in old.operands[skipped..].iter().zip(params) {
        let arg = r.lowered(arg)?;
        operands.extend(signature.convention.split(r, ty, arg)?);
    }
    let packed = emit_call(r, attrs, &operands, signature.lowered_result(r.config)?);
    let results = Values::from(r.body().op(old.id).results());
    packed.map_or(Ok(Values::new()), |packed| signature.convention.unpack_results(r, packed, &results))
}

fn emit_call(r: &mut Rewriter<'_>, attrs: Attr, operands: &[Value], result: Type) -> Option<Value> {
    let results = Some(result).filter(|&ty| ty != Type::VOID);
    let call = r.insert(NewOp::new(Opcode::Call).operands(operands).results(results.as_slice()).attrs(attrs));
    r.body().op(call).result()
}
