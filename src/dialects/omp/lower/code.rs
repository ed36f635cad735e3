//! Appending code: blocks, branches, stack slots, and the contents of regions.

use std::ops::{Deref, DerefMut};

use super::cancellation::Cancellation;
use super::loops::{Doacross, Scan};
use super::{is_description, needs_thread};
use crate::convert::{Attempt, Rewriter, Values, constant_int};
use crate::dialects::llvm::GepIndex::Static;
use crate::dialects::llvm::Predicate;
use crate::dialects::llvm::emit::Sign;
use crate::dialects::omp::clauses::operand;
use crate::dialects::omp::structure::is_omp;
use crate::ir::def::Traits;
use crate::ir::metadata::Node;
use crate::ir::{Block, Flags, Loc, NewOp, Op, OpRef, Opcode, Region, Type, Value};

/// What is known of the function that the code will end up in.
pub(super) struct Frame {
    /// Its first block, where stack slots go.
    pub entry: Block,
    /// A block in no region, where ops wait that only describe something to others.
    pub descriptions: Block,
    pub subprogram: Option<Node>,
    /// The runtime's number for the thread.
    pub thread: Option<Value>,
    pub cancellation: Cancellation,
    pub doacross: Option<Doacross>,
    pub scan: Option<Scan>,
}

impl Frame {
    pub fn new(entry: Block, descriptions: Block, subprogram: Option<Node>) -> Self {
        Self {
            entry,
            descriptions,
            subprogram,
            thread: None,
            cancellation: Cancellation::default(),
            doacross: None,
            scan: None,
        }
    }
}

/// Appends the code for one op to a block that has no terminator yet.
pub(super) struct Lowerer<'a> {
    rewriter: Rewriter<'a>,
    pub frame: &'a mut Frame,
    /// The op that is being lowered.
    pub current: Op,
}

impl<'a> Deref for Lowerer<'a> {
    type Target = Rewriter<'a>;

    fn deref(&self) -> &Rewriter<'a> {
        &self.rewriter
    }
}

impl DerefMut for Lowerer<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.rewriter
    }
}

/// Ops and regions.
impl<'a> Lowerer<'a> {
    pub fn new(rewriter: &'a mut Rewriter<'_>, frame: &'a mut Frame, block: Block, current: Op) -> Self {
        Self { rewriter: rewriter.at_end(block, current), frame, current }
    }

    pub fn this(&self) -> OpRef<'_> {
        self.read().op(self.current)
    }

    /// The lowered operand of one of an op's clauses, if it has that clause.
    pub fn clause(&mut self, op: Op, group: &str) -> Attempt<Option<Value>> {
        operand(self.read().op(op), group).map(|value| self.lowered(value)).transpose()
    }

    /// The same, as an integer of type `ty`.
    pub fn clause_as(&mut self, op: Op, group: &str, ty: Type) -> Attempt<Option<Value>> {
        Ok(self.clause(op, group)?.map(|value| self.resize(value, ty, Sign::Signed)))
    }

    /// Appends ops, in lowered form where they are OpenMP's.
    pub fn lower_ops(&mut self, ops: Vec<Op>) -> Attempt<()> {
        for op in ops {
            let (view, block, descriptions) = (self.read().op(op), self.block(), self.frame.descriptions);
            if !is_omp(view) {
                self.note_declaration(op);
                self.body().move_op(op, block, None);
            } else if is_description(view.opcode()) {
                self.body().move_op(op, descriptions, None);
            } else {
                self.lower_op(op)?;
            }
        }
        Ok(())
    }

    fn lower_op(&mut self, op: Op) -> Attempt<()> {
        let (block, outer_thread) = (self.block(), self.frame.thread);
        let mut inner = Lowerer::new(&mut self.rewriter, self.frame, block, op);
        inner.prepare_debug_info();
        let outcome = stacker::maybe_grow(256 << 10, 2 << 20, || {
            if needs_thread(inner.this().opcode()) {
                inner.frame.thread = Some(inner.thread()?);
            }
            inner.construct()
        });
        outcome.map_err(|error| if error.offset.is_some() { error } else { error.at(inner.this()) })?;
        let end = inner.block();
        self.frame.thread = outer_thread;
        self.move_to_end(end);
        self.body().erase_op(op);
        Ok(())
    }

    /// Appends the code of an op's first region, whose arguments have been replaced.
    pub fn inline_body(&mut self, op: Op) -> Attempt<()> {
        self.inline(self.read().op(op).regions()[0], &[], &[]).map(drop)
    }

    /// Appends the code of a region, and gives the values that it yields, which have the types `results`.
    pub fn inline(&mut self, region: Region, args: &[Value], results: &[Type]) -> Attempt<Values> {
        let blocks: Vec<_> = self.read().blocks(region).collect();
        let Some(&entry) = blocks.first() else { return Ok(Values::new()) };
        for (arg, &value) in self.read().block_args(entry).to_vec().into_iter().zip(args) {
            self.substitute(arg, value);
        }
        let mut exit = None;
        for &block in &blocks {
            let mut ops: Vec<_> = self.read().ops(block).map(OpRef::id).collect();
            let ending =
                ops.pop_if(|&mut last| is_omp(self.read().op(last)) && self.read().op(last).is(Traits::TERMINATOR));
            if block != entry {
                self.enter(block);
            }
            self.lower_ops(ops)?;
            let Some(ending) = ending else { continue };
            let yielded: Values = self.read().op(ending).operands().iter().copied().take(results.len()).collect();
            let yielded = self.all_lowered(&yielded)?;
            self.body().erase_op(ending);
            if blocks.len() == 1 {
                return Ok(yielded);
            }
            let exit = *exit.get_or_insert_with(|| self.new_block(results));
            self.br(exit, &yielded);
        }
        let exit = exit.unwrap_or_else(|| self.new_block(results));
        self.enter(exit);
        Ok(self.read().block_args(exit).into())
    }
}

/// Control flow.
impl Lowerer<'_> {
    /// A block that has no place until it is entered.
    pub fn new_block(&mut self, args: &[Type]) -> Block {
        let block = self.body().create_block();
        for &ty in args {
            self.body().add_block_arg(block, ty);
        }
        block
    }

    /// Goes on in a block, which comes to stand after the one that has just ended.
    pub fn enter(&mut self, block: Block) {
        let region = self.read().block_region(self.block()).expect("code is appended inside a region");
        let next = self.read().next_block(self.block());
        self.body().move_block(block, region, next);
        self.move_to_end(block);
    }

    /// Ends the block with a branch to another, and goes on there.
    pub fn fall_into(&mut self, block: Block, args: &[Value]) {
        self.br(block, args);
        self.enter(block);
    }

    /// Goes on if a condition holds, and else leaves for `exit`.
    pub fn go_on_if(&mut self, condition: Value, exit: Block) {
        let next = self.new_block(&[]);
        self.cond_br(condition, (next, &[]), (exit, &[]));
        self.enter(next);
    }

    /// Appends code that runs if a condition holds.
    pub fn when(&mut self, condition: Value, then: impl FnOnce(&mut Self) -> Attempt<()>) -> Attempt<()> {
        let join = self.new_block(&[]);
        self.go_on_if(condition, join);
        then(self)?;
        self.fall_into(join, &[]);
        Ok(())
    }

    /// Appends both arms of a choice.
    pub fn either(
        &mut self,
        condition: Value,
        then: impl FnOnce(&mut Self) -> Attempt<()>,
        otherwise: impl FnOnce(&mut Self) -> Attempt<()>,
    ) -> Attempt<()> {
        let (other, join) = (self.new_block(&[]), self.new_block(&[]));
        self.go_on_if(condition, other);
        then(self)?;
        self.br(join, &[]);
        self.enter(other);
        otherwise(self)?;
        self.fall_into(join, &[]);
        Ok(())
    }
}

/// Values and memory.
impl Lowerer<'_> {
    pub fn int32(&mut self, number: i64) -> Value {
        self.splat(Type::I32, number)
    }

    pub fn int64(&mut self, number: i64) -> Value {
        self.splat(Type::I64, number)
    }

    pub fn is_set(&mut self, flag: Value) -> Value {
        self.compare(Predicate::Ne, flag, 0)
    }

    /// The smaller of two unsigned numbers.
    pub fn smaller(&mut self, first: Value, second: Value) -> Value {
        self.op(Opcode::UMin, first, second)
    }

    /// The bytes in a type, as a `size_t`.
    pub fn size_of(&mut self, ty: Type) -> Value {
        self.byte_offset(ty, &[Static(1)])
    }

    /// Stack room that lasts as long as the function.
    pub fn slot(&mut self, ty: Type) -> Value {
        let (entry, current) = (self.frame.entry, self.current);
        let mut start = self.at_start(entry, current);
        start.set_loc(Loc::UNKNOWN);
        let one = start.int(Type::I32, 1);
        start.alloca(ty, one)
    }

    pub fn slot_holding(&mut self, value: Value) -> Value {
        let slot = self.slot(self.type_of(value));
        self.store(value, slot);
        slot
    }

    /// A slot that holds these structs or scalars, one after the other. They all have the same types.
    pub fn array_of(&mut self, rows: &[Values]) -> Value {
        let types: Vec<_> = rows[0].iter().map(|&value| self.type_of(value)).collect();
        let ty = self.cx.array_type(rows.len() as u64, self.cx.struct_type(&types));
        let array = self.slot(ty);
        for (row, values) in (0..).zip(rows) {
            for (column, &value) in (0..).zip(values) {
                let place = self.gep(ty, array, &[Static(0), Static(row), Static(column)], Flags::INBOUNDS);
                self.store(value, place);
            }
        }
        array
    }

    /// The address of a field of a struct.
    pub fn field(&mut self, record: Type, address: Value, position: usize) -> Value {
        self.gep(record, address, &[Static(0), Static(position as i32)], Flags::INBOUNDS)
    }

    /// Makes slots of the fixed-size allocations that start a region, so that running it again takes no more stack.
    pub fn hoist_allocations(&mut self, region: Region) {
        let body = self.read();
        let ops = body.entry_block(region).into_iter().flat_map(|entry| body.ops(entry));
        let sized = |op: OpRef<'_>| Some((op.id(), op.operand_type(0), constant_int(body, op.operands()[0])?));
        let fixed: Vec<_> = ops.filter(|op| op.opcode() == Opcode::Alloca).filter_map(sized).collect();
        let entry = self.frame.entry;
        for (alloca, ty, count) in fixed {
            let first = self.read().first_op(entry);
            self.body().move_op(alloca, entry, first);
            let count = self.before(alloca).int(ty, count);
            self.body().set_operand(alloca, 0, count);
        }
    }
}

/// A new op, where the rewriter stands, for a constant that may be defined anywhere.
pub(super) fn constant_again(r: &mut Rewriter<'_>, value: Value) -> Option<Value> {
    let op = r.read().defining_op(value).filter(|op| op.is(Traits::CONSTANT))?;
    let (new, ty) = (NewOp::new(op.opcode()).attrs(op.attrs()), op.result_type());
    Some(r.value(new, ty))
}
