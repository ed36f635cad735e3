//! The C interface of a function: `_mlir_ciface_NAME` takes each memref as a pointer to its descriptor, and returns a
//! struct through a pointer that comes first. It calls a function that the module defines, and is called by one that
//! the module only declares.

use super::access::{dictionaries, others, with_dictionaries};
use super::convention::Signature;
use super::emit_call;
use crate::Diagnostic;
use crate::convert::{Attempt, Config, Rewriter};
use crate::dialects::func::key;
use crate::dialects::llvm::emit::{case, without};
use crate::dialects::llvm::{self, enums};
use crate::dialects::memref::lower::Index;
use crate::ir::{Attr, Block, Body, Key, Loc, NewOp, Op, Opcode, Type, TypeData, Value};

/// What describes the function itself, and would be false of its C interface.
const OWN_ATTRS: &[Key] =
    &[llvm::key::LINKAGE, llvm::key::MEMORY_EFFECTS, llvm::key::CCONV, llvm::key::COMDAT, key::RES_ATTRS];

struct Interface<'a> {
    signature: &'a Signature<'a>,
    name: Vec<u8>,
    params: Vec<Type>,
    /// What the lowered function returns.
    result: Type,
    returns_in_memory: bool,
}

/// Adds the interface of a lowered function, which had `old_attrs`.
pub(super) fn add(r: &mut Rewriter<'_>, function: Op, signature: &Signature<'_>, old_attrs: Attr) -> Attempt<()> {
    let (cx, config, scope) = (r.cx, r.config, r.scope);
    let op = r.body().op(function);
    let (attrs, is_defined) = (op.attrs(), op.blocks().next().is_some());
    let interface = Interface::new(config, signature, op.bytes_attr(key::SYM_NAME).unwrap_or_default())?;
    if scope.symbol(cx.str(&interface.name)).is_some() {
        let name = String::from_utf8_lossy(&interface.name);
        return Err(Diagnostic::error(format!("cannot add the C interface '@{name}': the name is taken")));
    }
    let mut body = r.new_symbol(NewOp::new(Opcode::Func).attrs(interface.attrs(config, attrs, old_attrs)?));
    if is_defined {
        let (root, (entry, args)) = (body.root().id(), add_entry(&mut body, &interface.params));
        r.edit_symbol(&mut body, |r| interface.call_function(&mut r.at_start(entry, root), &args, attrs))?;
    } else {
        let TypeData::Func { params, .. } = cx.type_data(signature.lowered(config)?) else { unreachable!() };
        let (entry, args) = add_entry(r.body(), params);
        r.body().set_attr(function, llvm::key::LINKAGE, case(cx, &enums::LINKAGE, "private"));
        let mut inner = r.at_start(entry, function);
        inner.set_loc(Loc::NONE);
        interface.call_c(&mut inner, &args)?;
    }
    r.add_symbol(body);
    Ok(())
}

fn add_entry(function: &mut Body, params: &[Type]) -> (Block, Vec<Value>) {
    let entry = function.append_block(function.root().regions()[0]);
    (entry, params.iter().map(|&ty| function.add_block_arg(entry, ty)).collect())
}

impl<'a> Interface<'a> {
    fn new(config: &Config, signature: &'a Signature<'a>, function_name: &[u8]) -> Attempt<Self> {
        if signature.is_variadic {
            return Err(Diagnostic::error("a variadic function cannot have a C interface"));
        }
        let result = signature.lowered_result(config)?;
        let returns_in_memory = matches!(config.cx.type_data(result), TypeData::Struct { .. });
        let params =
            signature.params.iter().map(|&ty| if config.is_memref(ty) { Ok(Type::PTR) } else { config.lower_type(ty) });
        let params = returns_in_memory.then_some(Ok(Type::PTR)).into_iter().chain(params).collect::<Attempt<_>>()?;
        Ok(Self { signature, name: [b"_mlir_ciface_", function_name].concat(), params, result, returns_in_memory })
    }

    fn c_result(&self) -> Type {
        if self.returns_in_memory { Type::VOID } else { self.result }
    }

    /// Its pointers address descriptors, so what was said about the data is left to the function.
    fn attrs(&self, config: &Config, function_attrs: Attr, old_attrs: Attr) -> Attempt<Attr> {
        let cx = &config.cx;
        let mut params = vec![Attr::EMPTY_DICT; usize::from(self.returns_in_memory)];
        for (&ty, dict) in self.signature.params.iter().zip(dictionaries(cx, old_attrs, key::ARG_ATTRS)) {
            params.push(if config.is_memref(ty) { Attr::EMPTY_DICT } else { others(config, dict)? });
        }
        let results = dictionaries(cx, function_attrs, key::RES_ATTRS).take(usize::from(!self.returns_in_memory));
        let results = results.map(|dict| others(config, dict)).collect::<Attempt<_>>()?;
        let attrs = with_dictionaries(cx, without(cx, function_attrs, OWN_ATTRS), key::ARG_ATTRS, params);
        let attrs = cx.with_entry(
            with_dictionaries(cx, attrs, key::RES_ATTRS, results),
            key::SYM_NAME,
            Some(cx.string_attr(&self.name)),
        );
        Ok(cx.with_entry(attrs, key::FUNCTION_TYPE, Some(cx.type_attr(cx.func_type(self.c_result(), &self.params)))))
    }

    /// The code of the interface.
    fn call_function(&self, r: &mut Rewriter<'_>, args: &[Value], function_attrs: Attr) -> Attempt<()> {
        let (cx, (result_slot, args)) = (r.cx, args.split_at(usize::from(self.returns_in_memory)));
        let mut operands = Vec::new();
        for (&ty, &arg) in self.signature.params.iter().zip(args) {
            let lowered = r.config.lower_type(ty)?;
            let value = if r.config.is_memref(ty) { r.load(lowered, arg) } else { arg };
            operands.extend(self.signature.convention.split(r, ty, value)?);
        }
        let callee = cx.entry(function_attrs, key::SYM_NAME).and_then(|name| cx.as_bytes(name)).unwrap_or_default();
        let attrs = cx.with_entry(
            cx.dict_attr([(key::CALLEE, cx.symbol_attr(callee))]),
            llvm::key::CCONV,
            cx.entry(function_attrs, llvm::key::CCONV),
        );
        match (emit_call(r, attrs, &operands, self.result), result_slot) {
            (Some(result), &[slot]) => {
                r.store(result, slot);
                r.ret(None)
            }
            (result, _) => r.ret(result),
        };
        Ok(())
    }

    /// The code of a function whose interface is written in C.
    fn call_c(&self, r: &mut Rewriter<'_>, mut args: &[Value]) -> Attempt<()> {
        let result_slot = self.returns_in_memory.then(|| {
            let one = r.index_value(Index::Static(1));
            r.alloca(self.result, one)
        });
        let mut operands = Vec::from_iter(result_slot);
        for &ty in self.signature.params {
            let parts;
            (parts, args) = args.split_at(self.signature.convention.param_types(r.config, ty)?.len());
            let value = self.signature.convention.join(r, ty, parts)?;
            operands.push(if r.config.is_memref(ty) { r.spill(value) } else { value });
        }
        let returned = r.call(&self.name, &operands, self.c_result());
        let result = result_slot.map(|slot| r.load(self.result, slot)).or(returned);
        r.ret(result);
        Ok(())
    }
}
