//! Ops, regions and blocks, encoded on any thread, with gaps where they refer to the file's tables.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::buffer::Buffer;
use crate::bytecode::codes::has;
use crate::ir::{Attr, Block, Body, Loc, Module, OpRef, Opcode, Region, Type, Value};
use crate::text::{Values, generic_form, with_stack};

/// What only the one thread that has the tables can write.
#[derive(Clone, Copy)]
pub(super) enum Gap<'a> {
    /// The start of an op, with its opcode and generic attributes, and the other parts that it has.
    Head {
        op: OpRef<'a>,
        form: (Opcode, Attr),
        parts: u8,
        loc: Loc,
    },
    Type(Type),
    Argument(Type, Loc),
    /// A section starts with its length. They do not nest.
    SectionStart,
    SectionEnd,
    UndefinedOperand(OpRef<'a>),
}

#[derive(Default)]
pub(super) struct Draft<'a> {
    pub bytes: Buffer,
    /// Each with its offset in the bytes.
    pub gaps: Vec<(usize, Gap<'a>)>,
}

impl<'a> Draft<'a> {
    pub(super) fn clear(&mut self) {
        self.bytes.0.clear();
        self.gaps.clear();
    }

    #[inline]
    fn leave(&mut self, gap: Gap<'a>) {
        self.gaps.push((self.bytes.0.len(), gap));
    }
}

/// Where the regions of an op start to number their values.
#[derive(Clone, Copy)]
enum Nesting {
    /// At zero, and in a section of their own, which a reader can skip.
    Isolated,
    After(u32),
}

/// An op's opcode, attributes and flags, and how many operands and successors it has.
type Shape = (Opcode, Attr, [u32; 3]);

pub(super) struct Drafter {
    keeps_names: bool,
    /// How many values there are outside any function.
    loose_values: u32,
    /// The numbers of the current body's values and blocks.
    values: SecondaryMap<Value, Option<u32>>,
    blocks: SecondaryMap<Block, u32>,
    generic_attrs: FxHashMap<Shape, Attr>,
}

impl Drafter {
    pub(super) fn new(module: &Module, loose_values: u32) -> Self {
        let (values, blocks, generic_attrs) = Default::default();
        Self { keeps_names: module.is_imported(), loose_values, values, blocks, generic_attrs }
    }

    /// The top-level ops of a body, whose results are numbered from `first` on.
    pub(super) fn body<'a>(&mut self, out: &mut Draft<'a>, body: &'a Body, first: u32) {
        self.values.clear();
        self.values.resize(body.value_count());
        self.blocks.clear();
        let has_results = self.assign(body, Body::TOP, first) > first;
        let nesting = if has_results { Nesting::After(self.loose_values) } else { Nesting::Isolated };
        body.ops(Body::TOP).for_each(|op| self.op(out, op, nesting));
    }

    /// Numbers the values of a block from `next` on, and returns the number after them.
    fn assign(&mut self, body: &Body, block: Block, mut next: u32) -> u32 {
        for &value in body.block_args(block).iter().chain(body.ops(block).flat_map(OpRef::results)) {
            self.values[value] = Some(next);
            next += 1;
        }
        next
    }

    /// Those of an op that has `attrs` in place of its own.
    #[inline]
    fn generic_attrs(&mut self, op: OpRef<'_>, attrs: Attr) -> Attr {
        // Without successors, the sizes of the groups follow from the rest of the shape.
        let known = if op.edges().is_empty() { attrs } else { generic_form::with_sizes(op, attrs) };
        let shape = (op.opcode(), known, [op.flags().bits(), op.operands().len() as u32, op.edges().len() as u32]);
        let new = || generic_form::attributes(op, generic_form::with_sizes(op, attrs));
        *self.generic_attrs.entry(shape).or_insert_with(new)
    }

    fn op<'a>(&mut self, out: &mut Draft<'a>, op: OpRef<'a>, nesting: Nesting) {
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
        out.leave(Gap::Head { op, form: (op.opcode(), self.generic_attrs(op, attrs)), parts, loc });
        if parts & has::RESULTS != 0 {
            out.bytes.count(op.results().len());
            op.types_of(op.results()).for_each(|ty| out.leave(Gap::Type(ty)));
        }
        if parts & has::OPERANDS != 0 {
            out.bytes.count(operands.len());
            for &operand in operands {
                match self.values[operand] {
                    Some(number) => out.bytes.number(number.into()),
                    None => out.leave(Gap::UndefinedOperand(op)),
                }
            }
        }
        if parts & has::SUCCESSORS != 0 {
            out.bytes.count(op.edges().len());
            op.edges().iter().for_each(|&edge| out.bytes.number(self.blocks[body.edge_target(edge)].into()));
        }
        if parts & has::REGIONS != 0 {
            out.bytes.flagged(op.regions().len() as u64, matches!(nesting, Nesting::Isolated));
            let mut regions = |out: &mut Draft<'a>, first| {
                op.regions().iter().for_each(|&region| with_stack(|| self.region(out, body, region, first)));
            };
            match nesting {
                Nesting::After(first) => regions(out, first),
                Nesting::Isolated => {
                    out.leave(Gap::SectionStart);
                    regions(out, 0);
                    out.leave(Gap::SectionEnd);
                }
            }
        }
    }

    fn region<'a>(&mut self, out: &mut Draft<'a>, body: &'a Body, region: Region, first: u32) {
        let (mut blocks, mut next) = (0, first);
        for block in body.blocks(region) {
            self.blocks[block] = blocks;
            next = self.assign(body, block, next);
            blocks += 1;
        }
        out.bytes.number(blocks.into());
        if blocks > 0 {
            out.bytes.number((next - first).into());
        }
        for block in body.blocks(region) {
            out.bytes.flagged(body.ops(block).count() as u64, !body.block_args(block).is_empty());
            self.arguments(out, body, block);
            body.ops(block).for_each(|op| self.op(out, op, Nesting::After(next)));
        }
    }

    fn arguments(&self, out: &mut Draft<'_>, body: &Body, block: Block) {
        let arguments @ [_, ..] = body.block_args(block) else { return };
        out.bytes.count(arguments.len());
        for &argument in arguments {
            let loc = if self.keeps_names {
                generic_form::named_arg_loc(body, block, argument)
            } else {
                body.arg_loc(argument)
            };
            out.leave(Gap::Argument(body.value_type(argument), loc));
        }
        // Their uses are in no special order.
        out.bytes.byte(0);
    }
}
