//! `noalias` on an unranked memref. Its data pointer is no parameter, so the promise goes on the loads and stores.

use rustc_hash::FxHashMap;

use super::access::dictionaries;
use crate::analysis::hands_on;
use crate::dialects::func::access::Access;
use crate::dialects::func::key;
use crate::dialects::llvm;
use crate::ir::{Attr, Body, Builder, NewOp, OpRef, Opcode, TypeData, Value};

/// The buffers that a value may refer to: one bit for each parameter that has a scope, and [`ELSEWHERE`].
type Origins = u64;

/// Any buffer that is not reached through a parameter with a scope.
const ELSEWHERE: Origins = 1 << MOST_SCOPES;
const MOST_SCOPES: usize = Origins::BITS as usize - 1;

/// Marks the accesses of a `func.func`. The lowering of func and that of memref both ask, and the first finds work.
pub(crate) fn add_alias_scopes(body: &mut Body) {
    let scoped = scoped_params(body.root());
    if scoped.is_empty() {
        return;
    }
    let (cx, origins, scopes) = (body.context().clone(), origins(body, &scoped), scopes(body.root(), &scoped));
    let access = |op: OpRef<'_>| match op.opcode() {
        Opcode::MemRefLoad => Some((op.id(), op.operands()[0])),
        Opcode::MemRefStore => Some((op.id(), op.operands()[1])),
        _ => None,
    };
    let accesses: Vec<_> = body.walk().filter_map(access).collect();
    let list = |chosen: Origins| {
        let chosen: Vec<_> =
            scopes.iter().enumerate().filter(|(bit, _)| chosen >> bit & 1 == 1).map(|(_, &scope)| scope).collect();
        (!chosen.is_empty()).then(|| cx.array_attr(chosen))
    };
    for &(op, memref) in &accesses {
        let origins = origins.get(&memref).copied().unwrap_or(Origins::MAX);
        body.set_attr(op, llvm::key::ALIAS_SCOPES, list(origins).filter(|_| origins & ELSEWHERE == 0));
        body.set_attr(op, llvm::key::NOALIAS_SCOPES, list(!origins));
    }
    // The declarations limit the promise to one call, even when that is inlined into a loop.
    let first = body.root().blocks().next().and_then(|entry| body.first_op(entry));
    if let Some(first) = first.filter(|_| !accesses.is_empty()) {
        let mut builder = Builder::before(body, first);
        for &scope in &scopes {
            builder.insert(NewOp::new(Opcode::NoAliasScopeDecl).attrs(cx.dict_attr([(llvm::key::SCOPE, scope)])));
        }
    }
}

/// The unranked `noalias` parameters, with their positions.
fn scoped_params(function: OpRef<'_>) -> Vec<(usize, Value)> {
    let (cx, body) = (function.context(), function.body());
    let entry = function.blocks().next().filter(|_| function.opcode() == Opcode::FuncFunc);
    let params = entry.map_or(&[][..], |entry| body.block_args(entry)).iter().copied().enumerate();
    let is_scoped = |&((_, param), dict): &((usize, Value), Attr)| {
        matches!(cx.type_data(body.value_type(param)), TypeData::MemRef { shape: None, .. })
            && Access::of(cx, dict).contains(Access::NO_ALIAS)
    };
    let with_attrs = params.zip(dictionaries(cx, function.attrs(), key::ARG_ATTRS));
    with_attrs.filter(is_scoped).map(|(param, _)| param).take(MOST_SCOPES).collect()
}

/// They are identified by name, which is the same on every run. Inlining gives each call its own copies.
fn scopes(function: OpRef<'_>, scoped: &[(usize, Value)]) -> Vec<Attr> {
    let (cx, name) = (function.context(), function.bytes_attr(key::SYM_NAME).unwrap_or_default());
    let id = |suffix: &str| (llvm::key::ID, cx.string_attr([name, suffix.as_bytes()].concat()));
    let domain = (llvm::key::DOMAIN, cx.dialect_attr("llvm.alias_scope_domain", [id(": arguments")]));
    let scope = |position: usize| cx.dialect_attr("llvm.alias_scope", [id(&format!(": argument {position}")), domain]);
    scoped.iter().map(|&(position, _)| scope(position)).collect()
}

fn origins(body: &Body, scoped: &[(usize, Value)]) -> FxHashMap<Value, Origins> {
    let (mut becomes, mut derived) = (FxHashMap::<Value, Vec<Value>>::default(), rustc_hash::FxHashSet::default());
    for op in body.walk() {
        hands_on(op, |from, to| {
            becomes.entry(from).or_default().push(to);
            derived.insert(to);
        });
    }
    let params = body.root().blocks().next().map_or(&[][..], |entry| body.block_args(entry));
    let mut pending: Vec<(Value, Origins)> = Vec::new();
    for &param in params {
        pending.push((param, scoped.iter().position(|entry| entry.1 == param).map_or(ELSEWHERE, |bit| 1 << bit)));
    }
    let is_new_buffer =
        |op: &OpRef<'_>| matches!(op.opcode(), Opcode::MemRefAlloc | Opcode::MemRefAlloca | Opcode::MemRefGetGlobal);
    pending.extend(body.walk().filter(is_new_buffer).filter_map(|op| Some((op.result()?, ELSEWHERE))));
    // What comes from a call, from memory or from an unknown op may be anything.
    derived.extend(pending.iter().map(|seed| seed.0));
    pending.extend(becomes.keys().filter(|value| !derived.contains(value)).map(|&value| (value, Origins::MAX)));

    let mut origins = FxHashMap::<Value, Origins>::default();
    while let Some((value, more)) = pending.pop() {
        let known = origins.entry(value).or_default();
        if more & !*known != 0 {
            *known |= more;
            pending.extend(becomes.get(&value).into_iter().flatten().map(|&next| (next, *known)));
        }
    }
    origins
}
