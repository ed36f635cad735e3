//! Ops, regions and blocks.

use std::io;

use cranelift_entity::SecondaryMap;

use super::Writer;
use super::buffer::Buffer;
use super::forms::Form;
use crate::bytecode::codes::{has, section};
use crate::ir::{Block, Body, Loc, OpRef, Region, Value};
use crate::text::{Values, generic_form, with_stack};

/// The numbers of a body's values and blocks.
#[derive(Default)]
pub(super) struct Numbers {
    values: SecondaryMap<Value, Option<u32>>,
    blocks: SecondaryMap<Block, u32>,
}

impl Numbers {
    pub(super) fn enter(&mut self, body: &Body) {
        self.values.clear();
        self.values.resize(body.value_count());
        self.blocks.clear();
    }

    /// Numbers the values of a block from `next` on.
    pub(super) fn assign(&mut self, body: &Body, block: Block, next: &mut u32) {
        for &value in body.block_args(block).iter().chain(body.ops(block).flat_map(OpRef::results)) {
            self.values[value] = Some(*next);
            *next += 1;
        }
    }
}

/// Where the regions of an op start to number their values.
#[derive(Clone, Copy)]
pub(super) enum Nesting {
    /// At zero, and in a section of their own, which a reader can skip.
    Isolated,
    After(u32),
}

impl Form {
    /// The start of an op that has `parts` too.
    pub(super) fn write(self, out: &mut Buffer, parts: u8, loc: u64) {
        out.number(self.name);
        out.byte(parts | self.attrs.map_or(0, |_| has::ATTRS) | self.properties.map_or(0, |_| has::PROPERTIES));
        out.number(loc);
        self.attrs.into_iter().chain(self.properties).for_each(|index| out.number(index));
    }
}

impl Writer<'_> {
    pub(super) fn op(&mut self, out: &mut Buffer, op: OpRef<'_>, numbers: &mut Numbers, nesting: Nesting) {
        let mut all = Values::new();
        if !op.edges().is_empty() {
            all.extend(generic_form::operands(op));
        }
        let (body, operands) = (op.body(), if op.edges().is_empty() { op.operands() } else { &all });
        let (attrs, loc) = if self.keeps_names { generic_form::with_names(op) } else { (op.attrs(), op.loc()) };
        let counts = [
            (has::RESULTS, op.results().len()),
            (has::OPERANDS, operands.len()),
            (has::SUCCESSORS, op.edges().len()),
            (has::REGIONS, op.regions().len()),
        ];
        let parts = counts.iter().filter(|part| part.1 > 0).map(|part| part.0).sum();
        self.form(op, attrs).write(out, parts, self.loc(loc));
        if parts & has::RESULTS != 0 {
            out.count(op.results().len());
            op.types_of(op.results()).for_each(|ty| out.number(self.ty(ty)));
        }
        if parts & has::OPERANDS != 0 {
            out.count(operands.len());
            for &operand in operands {
                match numbers.values[operand] {
                    Some(number) => out.number(number.into()),
                    None => self.problem = Some(io::Error::other(format!("'{}' uses an undefined value", op.name()))),
                }
            }
        }
        if parts & has::SUCCESSORS != 0 {
            out.count(op.edges().len());
            op.edges().iter().for_each(|&edge| out.number(numbers.blocks[body.edge_target(edge)].into()));
        }
        if parts & has::REGIONS != 0 {
            out.flagged(op.regions().len() as u64, matches!(nesting, Nesting::Isolated));
            let mut regions = |out: &mut Buffer, first| {
                op.regions().iter().for_each(|&region| with_stack(|| self.region(out, body, region, numbers, first)));
            };
            match nesting {
                Nesting::After(first) => regions(out, first),
                Nesting::Isolated => {
                    let mut contents = Buffer::default();
                    regions(&mut contents, 0);
                    out.section(section::OPS, &contents);
                }
            }
        }
    }

    fn region(&mut self, out: &mut Buffer, body: &Body, region: Region, numbers: &mut Numbers, first: u32) {
        let (mut blocks, mut next) = (0, first);
        for block in body.blocks(region) {
            numbers.blocks[block] = blocks;
            numbers.assign(body, block, &mut next);
            blocks += 1;
        }
        out.number(blocks.into());
        if blocks > 0 {
            out.number((next - first).into());
        }
        for block in body.blocks(region) {
            out.flagged(body.ops(block).count() as u64, !body.block_args(block).is_empty());
            self.arguments(out, body, block);
            body.ops(block).for_each(|op| self.op(out, op, numbers, Nesting::After(next)));
        }
    }

    fn arguments(&mut self, out: &mut Buffer, body: &Body, block: Block) {
        let arguments @ [_, ..] = body.block_args(block) else { return };
        out.count(arguments.len());
        for &argument in arguments {
            let loc = if self.keeps_names {
                generic_form::named_arg_loc(body, block, argument)
            } else {
                body.arg_loc(argument)
            };
            let has_loc = !matches!(loc, Loc::NONE | Loc::UNKNOWN);
            out.flagged(self.ty(body.value_type(argument)), has_loc);
            if has_loc {
                out.number(self.loc(loc));
            }
        }
        // Their uses are in no special order.
        out.byte(0);
    }
}
