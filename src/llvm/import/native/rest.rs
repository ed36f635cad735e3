//! The metadata that is left once the debug info has MLIR's spelling.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Speller;
use crate::dialects::llvm::{enums, key};
use crate::ir::metadata::{Class, Field, NewNode, Node, Rewrite};
use crate::ir::{Attr, AttrData, Body, Context, Loc, Module, NewOp, OpRef, Opcode, Type};

const FLAGS: &str = "llvm.module.flags";

/// Moves the flags that MLIR can state, such as the version of DWARF, to where its exporter sees them.
pub(super) fn state_flags(module: &mut Module) {
    let cx = module.context().clone();
    let (mut stated, mut others) = (Vec::new(), Vec::new());
    for node in module.named_metadata(FLAGS) {
        let operands = cx.node(node).operands();
        if operands.get(1) == Some(&Field::String(cx.str("debug-info-assignment-tracking"))) {
            continue;
        }
        match flag(&cx, &operands) {
            Some(flag) => stated.push(flag),
            None => others.push(node),
        }
    }
    module.set_named_metadata(FLAGS, &others);
    if !stated.is_empty() {
        let mut body = Body::new(&cx);
        let attrs = cx.dict_attr([(key::FLAGS, cx.array_attr(stated))]);
        body.append_op(Body::TOP, NewOp::new(Opcode::ModuleFlags).attrs(attrs));
        module.bodies.push(body);
    }
}

fn flag(cx: &Context, operands: &[Field]) -> Option<Attr> {
    let &[behavior, Field::String(name), value] = operands else { return None };
    let value = match value {
        Field::String(text) => cx.attr(AttrData::String(text)),
        Field::Constant(number) if cx.attr_type(number) == Some(Type::I32) => number,
        _ => return None,
    };
    let behavior = cx.keyword_attr(enums::MODULE_FLAG_BEHAVIOR.keyword(behavior.as_scalar(cx)? as i64)?);
    let params = [("behavior", behavior), ("key", cx.attr(AttrData::String(name))), ("value", value)];
    Some(cx.dialect_attr("llvm.mlir.module_flag", params))
}

/// Makes a new table of the tuples that are still in use. What they had of the debug info is null.
pub(super) fn keep_other_metadata(speller: &mut Speller<'_>, module: &mut Module) {
    let cx = speller.cx;
    module.set_named_metadata("llvm.dbg.cu", &[]);
    let mut kept = Kept { speller, copies: FxHashMap::default(), attrs: FxHashMap::default(), pending: Vec::new() };
    module.attrs = kept.attr(module.attrs);
    for body in &mut module.bodies {
        for op in body.walk().filter(|op| op.opcode() != Opcode::DebugRecord).map(OpRef::id).collect::<Vec<_>>() {
            let attrs = kept.op_attrs(body.op(op).attrs());
            body.set_attrs(op, attrs);
        }
        for arg in body.annotated_args() {
            let attrs = kept.op_attrs(body.arg_attrs(arg));
            body.set_arg_attrs(arg, attrs);
        }
    }
    while let Some((old, copy)) = kept.pending.pop() {
        let operands: Vec<_> = cx.node(old).operands().into_iter().map(|operand| kept.operand(operand)).collect();
        let new = NewNode::tuple(cx, operands);
        if cx.node(old).is_distinct() { new.distinct() } else { new }.define(copy);
    }
    module.metadata = Arc::default();
    module.set_attr(key::RT_LOCATIONS, None);
    module.loc = Loc::NONE;
}

struct Kept<'a, 'c> {
    speller: &'a mut Speller<'c>,
    copies: FxHashMap<Node, Node>,
    attrs: FxHashMap<Attr, Attr>,
    /// The tuples whose copies are only reserved.
    pending: Vec<(Node, Node)>,
}

impl Kept<'_, '_> {
    fn is_debug_info(&self, node: Node) -> bool {
        self.speller.cx.node(node).class() != Class::Tuple
    }

    fn op_attrs(&mut self, attrs: Attr) -> Attr {
        let (cx, mut new) = (self.speller.cx, attrs);
        for &(kind, node) in cx.entries(cx.entry(attrs, key::RT_MD).unwrap_or(Attr::EMPTY_DICT)) {
            if cx.as_node(node).is_some_and(|node| self.is_debug_info(node)) {
                self.speller.lose("attachments", "");
                new = cx.with_attachment(new, &cx.text(kind), None);
            }
        }
        self.attr(new)
    }

    fn operand(&mut self, operand: Field) -> Field {
        match operand {
            Field::Node(node) if self.is_debug_info(node) => {
                self.speller.lose("references to debug info", "");
                Field::Null
            }
            Field::Node(node) => Field::Node(self.node(node)),
            other => other,
        }
    }
}

impl Rewrite for Kept<'_, '_> {
    fn node(&mut self, node: Node) -> Node {
        let cx = self.speller.cx;
        if self.is_debug_info(node) {
            self.speller.lose("references to debug info", "");
            return NewNode::new(cx, Class::Tuple).add();
        }
        *self.copies.entry(node).or_insert_with(|| self.pending.push_mut((node, cx.reserve_node())).1)
    }

    fn attr(&mut self, attr: Attr) -> Attr {
        let cx = self.speller.cx;
        if cx.dialect_attr_name(attr).is_some() {
            return attr;
        }
        let new = self.attrs.get(&attr).copied().unwrap_or_else(|| self.attr_parts(cx, attr));
        *self.attrs.entry(attr).or_insert(new)
    }

    fn loc(&mut self, loc: Loc) -> Loc {
        loc
    }
}
