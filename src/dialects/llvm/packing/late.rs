//! LLVM lets a record name a value that does not dominate it, and MLIR does not. In a file, such a record has poison
//! and a number, and an op with that number follows the value's definition.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::records::field;
use super::{Poisons, key};
use crate::analysis::Dominance;
use crate::ir::{Attr, Block, Body, Context, Definition, Edge, Loc, LocData, NewOp, Op, OpRef, Opcode, Region, Type};

/// Finds the ops whose one operand comes too late.
struct Order<'a> {
    body: &'a Body,
    dominance: FxHashMap<Region, Dominance>,
    /// The place of each op in the blocks that were asked about.
    places: Vec<u32>,
}

impl Order<'_> {
    fn is_late(&mut self, user: OpRef<'_>) -> Option<bool> {
        let (body, value) = (self.body, *user.operands().first()?);
        let home = body.defining_block(value)?;
        let region = body.block_region(home)?;
        let in_region = |op: &OpRef<'_>| op.block().and_then(|block| body.block_region(block)) == Some(region);
        let user = std::iter::successors(Some(body.op(user.id())), |op| op.parent()).find(in_region)?;
        let (block, definition) = (user.block()?, body.defining_op(value));
        if block == home {
            return Some(definition.is_some_and(|definition| self.place(definition) >= self.place(user)));
        }
        if Some(home) == body.entry_block(region) {
            return Some(false);
        }
        let dominance = self.dominance.entry(region).or_insert_with(|| Dominance::new(body, region));
        Some(!dominance.dominates(home, block))
    }

    fn place(&mut self, op: OpRef<'_>) -> u32 {
        self.places.resize(self.body.op_count(), 0);
        if self.places[op.id().0 as usize] == 0 {
            for (place, sibling) in (1..).zip(op.block().into_iter().flat_map(|block| self.body.ops(block))) {
                self.places[sibling.id().0 as usize] = place;
            }
        }
        self.places[op.id().0 as usize]
    }
}

/// Whether any of the ops was late.
pub(super) fn defer(body: &mut Body, ops: &[Op], stand_in: Attr, poisons: &mut Poisons) -> bool {
    let mut order = Order { body, dominance: FxHashMap::default(), places: Vec::new() };
    let late: Vec<_> = ops.iter().copied().filter(|&op| order.is_late(body.op(op)) == Some(true)).collect();
    let cx = body.context().clone();
    for (number, &op) in (0..).zip(&late) {
        let (value, loc, number) = (body.op(op).operands()[0], body.op(op).loc(), cx.int_attr(Type::I64, number));
        let poison = poisons.get(body, op, body.value_type(value));
        body.set_operand(op, 0, poison);
        body.set_loc(op, cx.with_loc_fields(loc, cx.with_entry(cx.loc_fields(loc), field::LATE, Some(number))));

        let loc = cx.with_loc_fields(Loc::NONE, cx.dict_attr([(field::FILLS, number)]));
        let fill = body.create_op(NewOp::new(Opcode::DbgValue).operands(&[value]).attrs(stand_in).loc(loc));
        place_after(body, fill, body.definition(value));
    }
    !late.is_empty()
}

fn place_after(body: &mut Body, op: Op, definition: Definition) {
    let block = match definition {
        Definition::Result(producer) => match (body.op(producer).edges().first(), body.op(producer).block()) {
            (Some(&edge), _) => {
                if !is_bridge(body, body.edge_target(edge)) {
                    bridge(body, edge);
                }
                body.edge_target(edge)
            }
            (None, Some(block)) => return body.move_op(op, block, body.next_op(producer)),
            (None, None) => return,
        },
        Definition::Argument(block) => block,
        Definition::Missing => return,
    };
    let next = body.ops(block).find(|first| first.opcode() != Opcode::LandingPad).map(OpRef::id);
    body.move_op(op, block, next);
}

fn is_bridge(body: &Body, block: Block) -> bool {
    body.last_op(block).is_some_and(|last| body.op(last).has_attr(key::RT_BRIDGE))
}

/// Splits an edge with a block in which the result of the edge's terminator exists. Returns the new block's edge.
pub(crate) fn bridge(body: &mut Body, edge: Edge) -> Edge {
    let (target, args) = (body.edge_target(edge), body.edge_args(edge).to_vec());
    let source = body.op(body.edge_owner(edge)).block().expect("the terminator is in a block");
    let (bridge, region) = (body.create_block(), body.block_region(source).expect("the block is in a region"));
    body.move_block(bridge, region, body.next_block(source));
    body.set_edge_target(edge, bridge);
    body.set_edge_args(edge, &[]);
    let attrs = body.context().dict_attr([(key::RT_BRIDGE, Attr::UNIT)]);
    let branch = body.append_op(bridge, NewOp::new(Opcode::Br).attrs(attrs));
    body.add_edge(branch, target, &args)
}

/// Gives each late op its value, and returns the ops without those that only supplied one.
pub(super) fn fill<'a>(body: &mut Body, ops: &'a [Op]) -> Cow<'a, [Op]> {
    let cx = body.context().clone();
    let number = |op: OpRef<'_>, name| Some((cx.entry(cx.loc_fields(op.loc()), name)?, calls(&cx, op.loc())));
    let is_numbered =
        |&op: &Op| [field::LATE, field::FILLS].into_iter().any(|name| number(body.op(op), name).is_some());
    if !ops.iter().any(is_numbered) {
        return ops.into();
    }
    let (mut values, mut others) = (FxHashMap::default(), Vec::new());
    for &op in ops {
        match (number(body.op(op), field::FILLS), body.op(op).operands()) {
            (Some(number), &[value]) if body.op(op).results().is_empty() => {
                values.insert(number, value);
                body.erase_op(op);
            }
            _ => others.push(op),
        }
    }
    for &op in &others {
        let Some(number) = number(body.op(op), field::LATE) else { continue };
        let loc = body.op(op).loc();
        body.set_loc(op, cx.with_loc_fields(loc, cx.with_entry(cx.loc_fields(loc), field::LATE, None)));
        if let Some(&value) = values.get(&number).filter(|_| body.op(op).operands().len() == 1) {
            body.set_operand(op, 0, value);
        }
    }
    others.into()
}

/// Where MLIR has inlined an op, which tells the copies of one number apart.
fn calls(cx: &Context, mut loc: Loc) -> Vec<(crate::ir::metadata::Node, u32, u32)> {
    let mut calls = Vec::new();
    while let LocData::CallSite { callee, caller } = *cx.loc_data(loc) {
        calls.extend(cx.frames(caller, None).iter().map(|frame| (frame.scope.id(), frame.line, frame.column)));
        loc = callee;
    }
    calls
}
