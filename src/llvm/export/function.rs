//! The code of a function: its values, and its block arguments as phis.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;

use super::blocks::{Blocks, blocks_of, reverse_postorder};
use super::expressions::Constants;
use super::folding::Sizes;
use super::instruction::Operands;
use super::records::Records;
use super::{Exporter, Made};
use crate::Diagnostic;
use crate::dialects::llvm::key;
use crate::ir::def::Traits;
use crate::ir::{Block, Body, Edge, Flags, OpRef, Opcode, Str, Value};
use crate::llvm::sys::{self, Parts, Placeholder, Slice};
use crate::llvm::tables::PHI;

pub(super) struct FunctionExporter<'a, 'c> {
    pub exporter: &'a mut Exporter<'c>,
    pub body: &'a Body,
    pub function: sys::Value<'c>,
    pub blocks: Blocks<'c>,
    pub detours: FxHashMap<Edge, sys::Block<'c>>,
    pub records: Records<'a, 'c>,
    pub sizes: Sizes,
    values: SecondaryMap<Value, Option<sys::Value<'c>>>,
    constants: Constants<'a, 'c>,
    /// The results of the constant expressions that the walk has passed.
    expressions: EntitySet<Value>,
    /// Only unreachable code can use a value before its definition.
    placeholders: FxHashMap<Value, Placeholder<'c>>,
}

impl<'a, 'c> FunctionExporter<'a, 'c> {
    pub(super) fn new(exporter: &'a mut Exporter<'c>, body: &'a Body, function: sys::Value<'c>) -> Self {
        exporter.locations.enter_function();
        Self {
            exporter,
            body,
            function,
            blocks: blocks_of(body, function),
            detours: FxHashMap::default(),
            records: Records::default(),
            sizes: Sizes::new(),
            values: SecondaryMap::with_capacity(body.value_count()),
            constants: Constants::new(body),
            expressions: EntitySet::new(),
            placeholders: FxHashMap::default(),
        }
    }

    pub(super) fn run(mut self) -> Result<(), Diagnostic> {
        let (body, root) = (self.body, self.body.root());
        let started = self.start_blocks().and_then(|()| self.add_detours());
        self.exporter.placed(root, started)?;
        for block in reverse_postorder(body) {
            for op in body.ops(block) {
                let start = self.start_trace(block);
                let exported = self.op(block, op);
                if let Some(start) = start {
                    self.end_trace(block, op, start);
                }
                self.exporter.placed(op, exported)?;
            }
        }
        self.connect_phis()?;
        self.add_records()?;
        let resolved = self.resolve_placeholders();
        self.exporter.placed(root, resolved)
    }

    /// Names the blocks, and defines their arguments.
    fn start_blocks(&mut self) -> Made<()> {
        let body = self.body;
        for (number, block) in body.root().blocks().enumerate() {
            let Some(made) = self.blocks[block] else { continue };
            self.name(made.as_value(), body.block_name(block));
            if number == 0 {
                for (&arg, parameter) in body.block_args(block).iter().zip(self.function.parameters()) {
                    self.define(arg, parameter);
                }
            } else {
                for &arg in body.block_args(block) {
                    self.phi(made, arg)?;
                }
            }
        }
        Ok(())
    }

    fn phi(&mut self, block: sys::Block<'c>, arg: Value) -> Made<()> {
        let (cx, loc) = (self.exporter.cx, self.body.arg_loc(arg));
        let (ty, location) = (self.exporter.ty(self.body.value_type(arg))?, self.exporter.location(loc)?);
        let phi = self.append_phi(block, ty, self.body.arg_flags(arg), location)?;
        self.define(arg, phi);
        let attachments = self.exporter.general_attachments(cx.entry(self.body.arg_attrs(arg), key::RT_MD))?;
        if attachments.is_empty() { Ok(()) } else { self.exporter.attach_at(phi, &attachments, loc) }
    }

    pub(super) fn append_phi(
        &self,
        block: sys::Block<'c>,
        ty: sys::Type<'c>,
        flags: Flags,
        location: Option<sys::Metadata<'c>>,
    ) -> Made<sys::Value<'c>> {
        const USUAL_INPUTS: &[i32] = &[2];
        let parts = Parts { numbers: Slice::new(USUAL_INPUTS), flags: flags.bits(), ..Parts::bare(PHI, ty) };
        Ok(self.exporter.target.append(block, &parts, location).ok_or("LLVM has no phi of a block argument's type")?)
    }

    #[inline]
    fn op(&mut self, block: Block, op: OpRef<'a>) -> Made<()> {
        if op.is(Traits::CONSTANT) || op.opcode() == Opcode::BlockTag {
            return Ok(());
        }
        if op.is(Traits::DEBUG) {
            self.records.note(op);
            return Ok(());
        }
        let Some(block) = self.blocks[block] else { return Ok(()) };
        match op.result() {
            // A pass may have given a constant expression an operand that is not constant.
            Some(result)
                if op.flags().contains(Flags::CONSTANT)
                    && op.operands().iter().all(|&operand| self.is_constant(operand)) =>
            {
                self.expressions.insert(result);
            }
            Some(result) if op.opcode() == Opcode::AsMetadata => self.values[result] = Some(self.local_metadata(op)?),
            _ => {
                self.note_if_foldable(op);
                let instruction = self.instruction(block, op)?;
                self.records.place_before(instruction);
            }
        }
        Ok(())
    }

    pub(super) fn is_constant(&self, value: Value) -> bool {
        self.expressions.contains(value) || self.body.defining_op(value).is_some_and(|op| op.is(Traits::CONSTANT))
    }

    pub(super) fn constant(&mut self, value: Value) -> Made<sys::Value<'c>> {
        self.constants.get(self.exporter, value)
    }

    #[inline]
    pub(super) fn value(&mut self, value: Value) -> Made<sys::Value<'c>> {
        match self.values[value] {
            Some(known) => Ok(known),
            None => self.first_use(value),
        }
    }

    fn first_use(&mut self, value: Value) -> Made<sys::Value<'c>> {
        if self.is_constant(value) {
            let constant = self.constant(value)?;
            self.values[value] = Some(constant);
            return Ok(constant);
        }
        let ty = self.exporter.ty(self.body.value_type(value))?;
        Ok(self.placeholders.entry(value).or_insert_with(|| Placeholder::new(ty)).value())
    }

    #[inline]
    pub(super) fn values(&mut self, values: &[Value]) -> Made<Operands<'c>> {
        let mut made = Operands::new();
        for &value in values {
            made.push(self.value(value)?);
        }
        Ok(made)
    }

    #[inline]
    pub(super) fn define(&mut self, value: Value, made: sys::Value<'c>) {
        self.values[value] = Some(made);
        self.name(made, self.body.value_name(value));
    }

    #[inline]
    fn name(&self, made: sys::Value<'c>, name: Str) {
        if name != Str::EMPTY && self.exporter.keeps_names {
            made.set_name(self.exporter.cx.bytes(name));
        }
    }

    fn resolve_placeholders(&mut self) -> Made<()> {
        let mut placeholders: Vec<_> = self.placeholders.drain().collect();
        placeholders.sort_unstable_by_key(|&(value, _)| value);
        for (value, placeholder) in &mut placeholders {
            placeholder.definition =
                if self.is_constant(*value) { Some(self.value(*value)?) } else { self.values[*value] };
        }
        Ok(())
    }
}
