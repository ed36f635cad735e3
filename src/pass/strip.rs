//! `strip-debuginfo`: removes every location, and all else that only a debugger reads.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::Result;
use crate::ir::def::Traits;
use crate::ir::metadata::{Class, Field, NewNode, Node, NodeRef};
use crate::ir::{Attr, Body, Context, Loc, Module, Op, OpRef};
use crate::pass::{Options, Pass, Session};

/// The kinds of attachment that are debug info.
const DEBUG_KINDS: [&str; 3] = ["dbg", "DIAssignID", "heapallocsite"];

/// The hook by which a dialect takes the debug info out of the attributes of an op, which may be another dialect's.
#[derive(Clone, Copy, Debug)]
pub struct StripDebugInfo(pub fn(&Context, Attr) -> Attr);

struct Strip;

pub(super) fn build(_: &mut Options<'_>) -> Result<Box<dyn Pass>> {
    Ok(Box::new(Strip))
}

impl Pass for Strip {
    fn name(&self) -> &str {
        "strip-debuginfo"
    }

    fn run(&self, module: &mut Module, _: &mut Session) -> Result<()> {
        let hooks: Vec<_> = module.context().registry().dialects().filter_map(|dialect| dialect.hook()).collect();
        module.bodies_mut().par_iter_mut().for_each(|body| strip(body, &hooks));
        module.drop_own_debug_info();
        Ok(())
    }
}

fn strip(body: &mut Body, hooks: &[&StripDebugInfo]) {
    let cx = body.context().clone();
    let (mut stripped, mut loop_ids) = (FxHashMap::default(), FxHashMap::default());
    for op in body.walk().map(OpRef::id).collect::<Vec<Op>>() {
        if body.op(op).is(Traits::DEBUG) {
            body.erase_op(op);
            continue;
        }
        let old = body.op(op).attrs();
        body.set_attrs(op, *stripped.entry(old).or_insert_with(|| without_debug_info(&cx, old, hooks)));
        if let Some(id) = body.op(op).attachment("llvm.loop") {
            let id = *loop_ids.entry(id.id()).or_insert_with(|| without_locations(id));
            body.set_attachment(op, "llvm.loop", id);
        }
        body.set_loc(op, Loc::UNKNOWN);
        let blocks = body.op(op).regions().iter().flat_map(|&region| body.blocks(region));
        for arg in blocks.flat_map(|block| body.block_args(block)).copied().collect::<Vec<_>>() {
            body.set_arg_loc(arg, Loc::UNKNOWN);
        }
    }
}

fn without_debug_info(cx: &Context, attrs: Attr, hooks: &[&StripDebugInfo]) -> Attr {
    let attrs = DEBUG_KINDS.iter().fold(attrs, |attrs, kind| cx.with_attachment(attrs, kind, None));
    hooks.iter().fold(attrs, |attrs, hook| hook.0(cx, attrs))
}

/// A loop's ID with only its hints, or `None` if it has none.
fn without_locations(id: NodeRef<'_>) -> Option<Node> {
    let (cx, operands) = (id.context(), id.operands());
    let is_location = |operand: &Field| operand.as_node().is_some_and(|node| cx.node(node).class() == Class::Location);
    if !operands.iter().any(is_location) {
        return Some(id.id());
    }
    let hints: Vec<_> = operands.into_iter().skip(1).filter(|operand| !is_location(operand)).collect();
    (!hints.is_empty()).then(|| {
        let new = cx.reserve_node();
        NewNode::tuple(cx, [Field::Node(new)].into_iter().chain(hints)).distinct().define(new)
    })
}
