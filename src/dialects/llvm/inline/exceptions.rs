//! Code that is inlined at an `invoke` must unwind to that one's landing pad.

use super::attributes::Attributes;
use crate::dialects::llvm::function_attributes::FUNCTION_ATTRIBUTES;
use crate::dialects::llvm::key;
use crate::ir::def::Traits;
use crate::ir::{Attr, Block, Body, Builder, Call, Flags, Function, NewOp, Op, OpRef, Opcode, Value};
use crate::pass::Splice;

/// The intrinsics that start with these may unwind.
const UNWINDING: [&str; 6] =
    ["llvm.coro.", "llvm.wasm.", "llvm.seh.", "llvm.experimental.gc.", "llvm.experimental.patchpoint", "llvm.objc."];

fn has_pads(function: Function<'_>) -> bool {
    function.has_attr(key::PERSONALITY)
        && function.walk().any(|op| matches!(op.opcode(), Opcode::LandingPad | Opcode::Resume))
}

fn is_unwinding_call(op: OpRef<'_>) -> bool {
    op.opcode() == Opcode::Call && !op.has_attr(key::NO_UNWIND) && !Attributes::of(op).has("nounwind")
}

pub(super) fn allows(call: Call<'_>, callee: Function<'_>) -> bool {
    let caller = call.body().root();
    let is_outermost = |op: OpRef<'_>| op.parent().is_some_and(|parent| parent.is(Traits::FUNCTION));
    let takes_personality = caller.opcode() == Opcode::Func
        && !caller.has_attr(key::RT_PERSONALITY)
        && caller.attr(key::PERSONALITY).is_none_or(|own| Some(own) == callee.attr(key::PERSONALITY));
    let can_become_invoke = |op: OpRef<'_>| match op.opcode() {
        Opcode::Call => is_outermost(op) || !is_unwinding_call(op),
        Opcode::CallIntrinsic => {
            let name = op.bytes_attr(key::INTRIN).unwrap_or_default();
            !UNWINDING.iter().any(|start| name.starts_with(start.as_bytes()))
        }
        Opcode::CoroResume => false,
        // An op of another dialect may become a call.
        opcode => opcode.is_llvm() && !op.has_attr(key::RT_UNWIND),
    };
    let is_landed = || pad_of(call.body(), call.body().edge_target(call.edges()[1])).is_some();
    (!has_pads(callee) || takes_personality && is_outermost(*call))
        && (call.edges().is_empty() || is_landed() && callee.walk().all(can_become_invoke))
}

fn pad_of(body: &Body, block: Block) -> Option<OpRef<'_>> {
    body.ops(block).find(|op| !op.is(Traits::DEBUG)).filter(|op| op.opcode() == Opcode::LandingPad)
}

pub(super) fn keep_unwinding(splice: &mut Splice<'_>) {
    let body = &mut *splice.body;
    if has_pads(splice.callee) {
        body.set_attr(body.root().id(), key::PERSONALITY, splice.callee.attr(key::PERSONALITY));
    }
    let &[normal, unwind] = body.op(splice.call).edges() else { return };
    // The block that passed the result to a phi is now like any other.
    if let Some(bridge) = body.last_op(body.edge_target(normal)) {
        body.set_attr(bridge, key::RT_BRIDGE, None);
    }
    let (landing, passed) = (body.edge_target(unwind), body.edge_args(unwind).to_vec());
    let outer = pad_of(body, landing).expect("the block has a landing pad").id();
    let cannot_unwind = Attributes::of(*splice.callee).has("nounwind");
    // From the end, so that each op moves to a new block only once.
    let ops: Vec<_> = splice.blocks.iter().flat_map(|&block| body.ops(block)).map(OpRef::id).collect();
    for op in ops.into_iter().rev() {
        match body.op(op).opcode() {
            Opcode::LandingPad => add_clauses(body, op, outer),
            Opcode::Resume => {
                let (handler, passed) = (after_pad(body, outer), [&passed, body.op(op).operands()].concat());
                Builder::before(body, op).br(handler, &passed);
                body.erase_op(op);
            }
            _ if !cannot_unwind && is_unwinding_call(body.op(op)) => make_invoke(body, op, landing, &passed),
            _ => {}
        }
    }
}

/// What the inner pad does not catch goes on to the outer one, so the unwinder has to stop for that too.
fn add_clauses(body: &mut Body, inner: Op, outer: Op) {
    body.set_operands(inner, &[body.op(inner).operands(), body.op(outer).operands()].concat());
    if body.op(outer).has_attr(key::CLEANUP) {
        body.set_attr(inner, key::CLEANUP, Some(Attr::UNIT));
    }
}

/// The block with the code after a pad. It takes the arguments of the pad's block, and then the exception.
fn after_pad(body: &mut Body, pad: Op) -> Block {
    let (landing, next) =
        (body.op(pad).block().expect("the pad is in a block"), body.next_op(pad).expect("a pad is no terminator"));
    let values = [body.block_args(landing), body.op(pad).results()].concat();
    let is_only_passed = |&value: &Value| body.users(value).nth(1).is_none();
    if let (Opcode::Br, &[edge]) = (body.op(next).opcode(), body.op(next).edges())
        && body.edge_args(edge) == values
        && values.iter().all(is_only_passed)
    {
        return body.edge_target(edge);
    }
    let handler = body.split_block(next);
    for &value in &values {
        let arg = body.add_block_arg(handler, body.value_type(value));
        body.replace_uses(value, arg);
    }
    Builder::after(body, pad).terminator(NewOp::new(Opcode::Br), &[(handler, &values)]);
    handler
}

fn make_invoke(body: &mut Body, call: Op, landing: Block, passed: &[Value]) {
    let cx = body.context().clone();
    let (mut attrs, mut general) =
        (body.op(call).attrs(), body.op(call).attr(key::RT_ATTRS).unwrap_or(Attr::EMPTY_DICT));
    // An `invoke` has fewer properties. It keeps LLVM's plain attributes in the general place, and loses mere hints.
    for property in Opcode::Call.def().properties.iter().filter(|property| !Opcode::Invoke.def().has(property.key)) {
        let row = FUNCTION_ATTRIBUTES.iter().find(|row| row.0 == property.key.name());
        if let (Some(row), Some(Attr::UNIT)) = (row, cx.entry(attrs, property.key)) {
            general = cx.with_entry(general, row.1, Some(Attr::UNIT));
        }
        attrs = cx.with_entry(attrs, property.key, None);
    }
    let attrs = cx.with_entry(attrs, key::RT_ATTRS, Some(general).filter(|&general| general != Attr::EMPTY_DICT));
    let rest = body.split_block(body.next_op(call).expect("a call is no terminator"));
    body.set_opcode(call, Opcode::Invoke);
    body.set_attrs(call, attrs);
    body.set_flags(call, Flags::empty());
    body.add_edge(call, rest, &[]);
    body.add_edge(call, landing, passed);
}
