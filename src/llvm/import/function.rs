//! The code of a function or initializer: its values, its blocks, and its phis as block arguments.

use rustc_hash::FxHashMap;

use super::{Attrs, Importer};
use crate::dialects::llvm::{key, packing};
use crate::ir::{Attr, Block, Body, Context, Flags, Loc, NewOp, Op, Opcode, Region, Type, Value};
use crate::llvm::sys::{self, Description, List, ValueKind};
use crate::llvm::tables::PHI;

struct Phi<'c> {
    block: Block,
    position: usize,
    inputs: List<sys::Value<'c>>,
    sources: List<sys::Block<'c>>,
}

pub(super) struct BodyImporter<'a, 'c> {
    pub importer: &'a mut Importer<'c>,
    pub cx: &'c Context,
    pub body: Body,
    pub region: Region,
    pub entry: Block,
    /// The entry block's first op that is not a constant; constants go before it.
    pub first_instruction: Option<Op>,
    /// What marks a constant expression. An initializer needs nothing.
    pub constant_mark: Flags,
    pub poisons: FxHashMap<Type, Value>,
    values: FxHashMap<sys::Value<'c>, Value>,
    blocks: FxHashMap<sys::Block<'c>, Block>,
    phis: Vec<Phi<'c>>,
}

impl<'a, 'c> BodyImporter<'a, 'c> {
    pub(super) fn new(importer: &'a mut Importer<'c>, opcode: Opcode, attrs: Attr) -> Self {
        let cx = importer.cx;
        let mut body = importer.spare_body.take().unwrap_or_else(|| Body::new(cx));
        let root = body.append_op(Body::TOP, NewOp::new(opcode).attrs(attrs));
        Self {
            importer,
            cx,
            region: body.add_region(root),
            body,
            entry: Body::TOP,
            first_instruction: None,
            constant_mark: if opcode == Opcode::Func { Flags::CONSTANT } else { Flags::empty() },
            poisons: FxHashMap::default(),
            values: FxHashMap::default(),
            blocks: FxHashMap::default(),
            phis: Vec::new(),
        }
    }

    pub(super) fn initializer(mut self, constant: Option<sys::Value<'c>>) -> Body {
        if let Some(constant) = constant {
            self.entry = self.body.append_block(self.region);
            let value = self.value(constant);
            self.body.append_op(self.entry, NewOp::new(Opcode::Return).operands(&[value]));
        }
        self.finish()
    }

    fn finish(mut self) -> Body {
        let body = self.body.take_compact();
        self.importer.spare_body = Some(self.body);
        body
    }

    pub(super) fn function(mut self, function: sys::Value<'c>) -> Body {
        let sources = function.blocks();
        self.locate_function();
        let Some(&first) = sources.first() else { return self.finish() };
        self.blocks.reserve(sources.len());
        self.values.reserve(sources.len() * 8);
        for &source in &sources {
            let block = self.body.append_block(self.region);
            if let name @ [_, ..] = source.as_value().name() {
                self.body.set_block_name(block, self.cx.str(name));
            }
            self.blocks.insert(source, block);
        }
        self.entry = self.block(first);
        for parameter in function.parameters() {
            let ty = self.importer.ty(parameter.ty());
            let value = self.define(parameter, ty, parameter.name());
            self.body.attach_block_arg(self.entry, value);
        }
        for &source in &sources {
            self.fill_block(source);
        }
        self.pass_phi_inputs();
        self.finish()
    }

    pub(super) fn block(&mut self, source: sys::Block<'c>) -> Block {
        self.blocks.get(&source).copied().unwrap_or_else(|| {
            self.importer.refuse("a branch to a block of another function");
            self.entry
        })
    }

    /// An operand. An instruction that comes later gets its value now, and its op when the walk reaches it.
    #[inline]
    pub(super) fn value(&mut self, source: sys::Value<'c>) -> Value {
        match self.values.get(&source) {
            Some(&known) => known,
            None => self.first_use(source),
        }
    }

    fn first_use(&mut self, source: sys::Value<'c>) -> Value {
        let value = match source.kind() {
            ValueKind::Local => self.body.create_value(self.importer.ty(source.ty())),
            _ => self.constant(source),
        };
        *self.values.entry(source).or_insert(value)
    }

    /// The value of an instruction or parameter, which the caller attaches to its definition.
    #[inline]
    pub(super) fn define(&mut self, source: sys::Value<'c>, ty: Type, name: &[u8]) -> Value {
        let value = *self.values.entry(source).or_insert_with(|| self.body.create_value(ty));
        if !name.is_empty() {
            self.body.set_value_name(value, self.cx.str(name));
        }
        value
    }

    #[inline]
    pub(super) fn append(&mut self, block: Block, new: NewOp<'_>) -> Op {
        let op = self.body.append_op(block, new);
        if block == self.entry {
            self.first_instruction.get_or_insert(op);
        }
        op
    }

    fn fill_block(&mut self, source: sys::Block<'c>) {
        let block = self.block(source);
        let mut next = source.first_instruction();
        while let Some(instruction) = next {
            let (description, operands) = instruction.describe();
            if description.details.opcode == PHI {
                self.phi(block, instruction, &description, operands);
            } else {
                if description.has_records {
                    for record in &instruction.records() {
                        self.record(block, record);
                    }
                }
                self.instruction(block, instruction, &description, &operands);
            }
            next = description.next;
        }
        if source.is_address_taken() {
            let attrs = self.cx.dict_attr([(key::TAG, self.importer.block_tag(source))]);
            let tag = self.body.create_op(NewOp::new(Opcode::BlockTag).attrs(attrs));
            self.insert_at_start(block, tag);
            self.importer.placed_tags += 1;
        }
    }

    /// Puts an op first in a block, or second if a landing pad must be first.
    fn insert_at_start(&mut self, block: Block, op: Op) {
        let next = self.body.ops(block).find(|first| first.opcode() != Opcode::LandingPad).map(|first| first.id());
        self.body.move_op(op, block, next);
    }

    fn phi(&mut self, block: Block, phi: sys::Value<'c>, description: &Description<'c>, inputs: List<sys::Value<'c>>) {
        let ty = self.importer.ty(phi.ty());
        let value = self.define(phi, ty, description.name.get());
        self.phis.push(Phi { block, position: self.body.block_args(block).len(), inputs, sources: phi.targets() });
        self.body.attach_block_arg(block, value);

        if !description.flags().is_empty() {
            self.body.set_arg_flags(value, description.flags());
        }
        if description.has_attachments {
            let mut attrs = Attrs::new(self.cx);
            attrs.dict(key::RT_MD, self.importer.general_attachments(&phi.attachments()));
            self.body.set_arg_attrs(value, attrs.finish());
        }
        let loc = self.importer.location(description.location);
        if loc != Loc::NONE {
            self.body.set_arg_loc(value, loc);
        }
    }

    /// Gives each edge the inputs of its target's phis.
    fn pass_phi_inputs(&mut self) {
        // The inputs from one block to another, as a run of `inputs`.
        let (mut rows, mut inputs) = (FxHashMap::<(Block, Block), usize>::default(), Vec::new());
        for phi in std::mem::take(&mut self.phis) {
            for (&input, &source) in phi.inputs.iter().zip(&phi.sources) {
                let value = self.value(input);
                let row = *rows.entry((self.block(source), phi.block)).or_insert_with(|| {
                    let start = inputs.len();
                    inputs.resize(start + self.body.block_args(phi.block).len(), value);
                    start
                });
                inputs[row + phi.position] = value;
            }
        }
        if rows.is_empty() {
            return;
        }
        let body = &self.body;
        let edges =
            body.blocks(self.region).flat_map(|block| body.block_edges(block).iter().map(move |&edge| (block, edge)));
        for (block, edge) in edges.collect::<Vec<_>>() {
            let target = self.body.edge_target(edge);
            let Some(&row) = rows.get(&(block, target)) else { continue };
            let args = &inputs[row..row + self.body.block_args(target).len()];
            let own_result = self.body.op(self.body.edge_owner(edge)).result();
            let edge = if own_result.is_some_and(|result| args.contains(&result)) {
                packing::bridge(&mut self.body, edge)
            } else {
                edge
            };
            self.body.set_edge_args(edge, args);
        }
    }
}
