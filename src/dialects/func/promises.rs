//! Holds a `func.func` to what `readonly` and `writeonly` say about its memref arguments.

use rustc_hash::FxHashMap;

use super::access::Access;
use super::key;
use crate::Diagnostic;
use crate::analysis::{Effect, Effects, hands_on};
use crate::ir::{Attr, OpRef, Opcode, Str, Value};
use crate::verify::{Check, ParameterAttribute, Verdict, Verifier, fail, op_error, require};

/// What is known about the buffer that a value refers to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    /// On every path it is an argument with the promise in question. This is the position of one of them.
    Argument(usize),
    Other,
}

/// The values that are sure to refer to an argument that makes `promise`. One that may also be another buffer is left
/// out, since the program may well know which it is.
fn origins(function: OpRef<'_>, params: &[Value], promises: &[Access], promise: Access) -> FxHashMap<Value, Origin> {
    let mut becomes = FxHashMap::<Value, Vec<Value>>::default();
    let mut pending = FxHashMap::default();
    let mut flows = Vec::new();
    for op in function.walk() {
        hands_on(op, |from, to| flows.push((from, to)));
    }
    for &(from, to) in &flows {
        becomes.entry(from).or_default().push(to);
        pending.insert(from, Origin::Other);
    }
    for (_, to) in &flows {
        pending.remove(to);
    }
    let promising = params.iter().zip(promises).enumerate().filter(|(_, (_, made))| made.contains(promise));
    pending.extend(promising.map(|(position, (&param, _))| (param, Origin::Argument(position))));

    let mut pending: Vec<_> = pending.into_iter().collect();
    pending.sort_unstable_by_key(|&(value, _)| std::cmp::Reverse(value));
    let mut origins = FxHashMap::default();
    while let Some((value, origin)) = pending.pop() {
        if origins.get(&value).is_none_or(|&known| known != Origin::Other && origin == Origin::Other) {
            origins.insert(value, origin);
            pending.extend(becomes.get(&value).into_iter().flatten().map(|&next| (next, origin)));
        }
    }
    origins
}

/// The buffers on which an op has one of these kinds of effect.
fn affected(op: OpRef<'_>, kinds: Effect) -> impl Iterator<Item = Value> {
    Effects::of(op).targets(op, kinds).filter(|_| !op.opcode().is_llvm()).into_iter().flatten()
}

/// The first op whose use of a memref goes against an argument's `promise`, with the position of that argument.
fn first_breach<'a>(function: OpRef<'a>, promise: Access, kinds: Effect) -> Option<(usize, OpRef<'a>)> {
    let promises: Vec<_> =
        function.items_attr(key::ARG_ATTRS).iter().map(|&dict| Access::of(function.context(), dict)).collect();
    let entry = function.blocks().next().filter(|_| promises.iter().any(|made| made.contains(promise)))?;
    let origins = origins(function, function.body().block_args(entry), &promises, promise);
    let position =
        |buffer| if let Some(&Origin::Argument(position)) = origins.get(&buffer) { Some(position) } else { None };
    function.walk().find_map(|op| Some((affected(op, kinds).find_map(position)?, op)))
}

/// The first op of a valid `func.func` that changes a `readonly` argument, with the position of that argument.
pub(crate) fn write_to_readonly(function: OpRef<'_>) -> Option<(usize, OpRef<'_>)> {
    first_breach(function, Access::READ_ONLY, Effect::WRITE | Effect::FREE)
}

fn report(function: OpRef<'_>, promise: Access, (position, op): (usize, OpRef<'_>)) -> Diagnostic {
    let (cx, body) = (function.context(), function.body());
    let name = promise.spelling_in(cx, function.items_attr(key::ARG_ATTRS)[position]).unwrap_or_default();
    let argument = match function.blocks().next().map(|entry| body.value_name(body.block_args(entry)[position])) {
        None | Some(Str::EMPTY) => format!("argument #{position}"),
        Some(own) => format!("argument #{position} (%{})", cx.text(own)),
    };
    let verb = match op.opcode() {
        Opcode::MemRefDealloc | Opcode::MemRefRealloc if promise == Access::READ_ONLY => "frees",
        _ if promise == Access::READ_ONLY => "writes to",
        _ => "reads from",
    };
    let note = Diagnostic::note(format!("{argument} is declared '{name}' here")).at(function);
    op_error(op, format_args!("{verb} {argument}, which is '{name}'")).with_note(note)
}

/// Checks a `func.func` whose ops are all valid.
pub(super) fn check<'m>(verifier: &Verifier<'m>, function: OpRef<'m>) -> Check {
    let (cx, dicts) = (verifier.cx, function.items_attr(key::ARG_ATTRS));
    for (position, &dict) in dicts.iter().enumerate() {
        if let [Some(read), Some(write)] = [Access::READ_ONLY, Access::WRITE_ONLY].map(|it| it.spelling_in(cx, dict)) {
            fail!(function, "argument #{position} cannot be both '{read}' and '{write}'");
        }
    }
    if let Some(breach) = first_breach(function, Access::WRITE_ONLY, Effect::READ) {
        let reason = Diagnostic::note("that is sound only for data that the function has written itself");
        verifier.warn(report(function, Access::WRITE_ONLY, breach).with_note(reason));
    }
    write_to_readonly(function).map_or(Ok(()), |breach| Err(report(function, Access::READ_ONLY, breach)))
}

/// The rules of a `func.*` attribute on a function's argument or result.
pub(super) fn attribute(_: &Verifier<'_>, ParameterAttribute { name, value, .. }: ParameterAttribute<'_>) -> Verdict {
    let is_known = !Access::named(name).is_empty();
    require!(!is_known || value == Attr::UNIT, "expects '{}' to be a unit attribute", name.escape_ascii());
    Ok(())
}
