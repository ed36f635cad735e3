//! `noalias` parameters, whose promise lives on as alias scopes.

use rustc_hash::{FxHashMap, FxHashSet};

use super::ops_of;
use crate::analysis::{Effect, Effects, hands_on};
use crate::dialects::llvm::key;
use crate::ir::def::Traits;
use crate::ir::{Attr, Body, Builder, Key, NewOp, Op, OpRef, Opcode, Value};
use crate::pass::Splice;

/// What a pointer may be based on. Each of the low bits is a `noalias` parameter.
type Origins = u64;
/// Another parameter, a slot or a global.
const ELSEWHERE: Origins = 1 << 62;
/// Whatever memory or a call gives, which includes any pointer that has got there.
const UNKNOWN: Origins = 1 << 63;

pub(super) fn keep_noalias(splice: &mut Splice<'_>) {
    let cx = splice.callee.context();
    let with_attrs = splice.body.block_args(splice.blocks[0]).iter().zip(splice.callee.items_attr(key::ARG_ATTRS));
    let is_noalias = |&(_, &attrs): &(_, &Attr)| cx.entry(attrs, key::LLVM_NOALIAS).is_some();
    let params: Vec<_> =
        with_attrs.filter(is_noalias).map(|(&param, _)| param).take(ELSEWHERE.trailing_zeros() as usize).collect();
    if params.is_empty() {
        return;
    }
    let ops = ops_of(splice);
    let (origins, escaped) = trace(splice, &ops, &params);
    let mut accesses = Vec::new();
    for op in ops.into_iter().map(|op| splice.body.op(op)).filter(|&op| takes_scopes(op)) {
        let Some(pointers) = addresses(op) else { continue };
        accesses
            .push((op.id(), pointers.iter().fold(0, |all, pointer| all | origins.get(pointer).unwrap_or(&UNKNOWN))));
    }
    let is_scoped = |origins: Origins| origins & (ELSEWHERE | UNKNOWN) == 0;
    let scoped =
        accesses.iter().map(|access| access.1).filter(|&origins| is_scoped(origins)).fold(0, |all, one| all | one);
    if scoped == 0 {
        return;
    }

    let domain = cx.dialect_attr("llvm.alias_scope_domain", [(key::ID, cx.distinct_attr())]);
    let mut scopes = Vec::new();
    for bit in (0..params.len()).map(|at| 1 << at).filter(|bit| scoped & bit != 0) {
        let scope = cx.dialect_attr("llvm.alias_scope", [(key::ID, cx.distinct_attr()), (key::DOMAIN, domain)]);
        let declaration = NewOp::new(Opcode::NoAliasScopeDecl).attrs(cx.dict_attr([(key::SCOPE, scope)]));
        Builder::before(splice.body, splice.call).insert(declaration);
        scopes.push((bit, scope));
    }
    for (op, origins) in accesses {
        let reached = if origins & UNKNOWN != 0 { origins | escaped } else { origins };
        add_scopes(splice.body, op, key::NOALIAS_SCOPES, &scopes, !reached);
        add_scopes(splice.body, op, key::ALIAS_SCOPES, &scopes, if is_scoped(origins) { origins } else { 0 });
    }
}

/// An op whose scopes are nodes, because MLIR cannot spell them, gets no more.
fn takes_scopes(op: OpRef<'_>) -> bool {
    op.opcode().def().has(key::ALIAS_SCOPES)
        && op.attachment("alias.scope").is_none()
        && op.attachment("noalias").is_none()
}

/// The pointers through which an op reaches memory, if they are all its operands.
fn addresses(op: OpRef<'_>) -> Option<Vec<Value>> {
    match op.opcode() {
        Opcode::Load | Opcode::AtomicRmw | Opcode::CmpXchg => Some(vec![op.operands()[0]]),
        Opcode::Store => Some(vec![op.operands()[1]]),
        _ => Some(Effects::of(op).targets(op, Effect::all())?.collect()).filter(|all: &Vec<_>| !all.is_empty()),
    }
}

/// The origins of the values, and the parameters of which a copy may get out of sight.
fn trace(splice: &Splice<'_>, ops: &[Op], params: &[Value]) -> (FxHashMap<Value, Origins>, Origins) {
    let body = &*splice.body;
    let (mut becomes, mut derived, mut leaks) =
        (FxHashMap::<Value, Vec<Value>>::default(), FxHashSet::default(), Vec::new());
    for op in ops.iter().map(|&op| body.op(op)) {
        let only_hands_on = hands_on(op, |from, to| {
            becomes.entry(from).or_default().push(to);
            derived.insert(to);
        });
        if !only_hands_on && !op.is(Traits::DEBUG) && !matches!(op.opcode(), Opcode::ICmp | Opcode::Return) {
            let mut operands = op.operands().to_vec();
            for address in addresses(op).unwrap_or_default() {
                if let Some(at) = operands.iter().position(|&operand| operand == address) {
                    operands.swap_remove(at);
                }
            }
            leaks.append(&mut operands);
        }
    }
    let all_params = body.block_args(splice.blocks[0]);
    let origin = |value: Value| match params.iter().position(|&param| param == value) {
        Some(at) => 1 << at,
        None if body.defining_block(value) == Some(splice.blocks[0]) && body.defining_op(value).is_none() => ELSEWHERE,
        None if body.defining_op(value).is_some_and(|op| op.is(Traits::CONSTANT) || op.opcode() == Opcode::Alloca) => {
            ELSEWHERE
        }
        None => UNKNOWN,
    };
    let used = ops.iter().flat_map(|&op| body.op(op).inputs()).chain(all_params.iter().copied());
    let mut pending: Vec<_> =
        used.filter(|value| !derived.contains(value)).map(|value| (value, origin(value))).collect();
    let mut origins = FxHashMap::<Value, Origins>::default();
    while let Some((value, more)) = pending.pop() {
        let known = origins.entry(value).or_default();
        if more & !*known != 0 {
            *known |= more;
            pending.extend(becomes.get(&value).into_iter().flatten().map(|&next| (next, *known)));
        }
    }
    let escaped = leaks.iter().filter_map(|value| origins.get(value)).fold(0, |all, one| all | one);
    (origins, escaped)
}

fn add_scopes(body: &mut Body, op: Op, list: Key, scopes: &[(Origins, Attr)], chosen: Origins) {
    let new = scopes.iter().filter(|scope| scope.0 & chosen != 0).map(|scope| scope.1);
    let all: Vec<_> = body.op(op).items_attr(list).iter().copied().chain(new).collect();
    let all = (!all.is_empty()).then(|| body.context().array_attr(all));
    body.set_attr(op, list, all);
}
