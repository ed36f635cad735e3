//! From structured control flow to branches.

use super::rewriter::{Old, Values, constant_int};
use crate::ir::{Attr, Block, Body, Builder, Flags, NewOp, Op, OpRef, Opcode, Predicate, Region, Type, Value};

/// The dialect that loops and branches become.
#[derive(Clone, Copy)]
pub(super) enum Target {
    Cf,
    Llvm,
}

impl Target {
    fn opcode(self, high: Opcode, low: Opcode) -> Opcode {
        match self {
            Self::Cf => high,
            Self::Llvm => low,
        }
    }
}

pub(super) fn is_structured(op: OpRef<'_>) -> bool {
    matches!(op.opcode(), Opcode::ScfFor | Opcode::ScfIf | Opcode::ScfWhile)
}

pub(super) fn lower(body: &mut Body) {
    let ops: Vec<_> = body.walk().filter(|&op| is_structured(op)).map(OpRef::id).collect();
    lower_these(body, &ops, Target::Cf);
}

/// Lowers `ops`, in which each comes before those inside it and those later in its block.
pub(super) fn lower_these(body: &mut Body, ops: &[Op], target: Target) {
    // Going from the outside in and from the end back moves every op and block only once.
    let mut depths = rustc_hash::FxHashMap::default();
    for &op in ops {
        let depth = body.op(op).parent().and_then(|parent| depths.get(&parent.id())).map_or(0, |outer| outer + 1);
        depths.insert(op, depth);
    }
    let mut ordered: Vec<_> = ops.iter().rev().copied().collect();
    ordered.sort_by_key(|op| depths[op]);
    for op in ordered {
        let old = Old::of(body.op(op));
        let mut site = Site::open(body, op, target);
        match old.opcode {
            Opcode::ScfFor => site.counted_loop(&old),
            Opcode::ScfIf => site.conditional(&old),
            _ => site.general_loop(&old),
        }
        body.erase_op(op);
    }
}

/// Whether a step from below `end` may pass the largest value of the type.
fn counter_may_wrap(body: &Body, end: Value, step: Value) -> bool {
    /// An `index` is not known to be wider than this.
    const NARROWEST_INDEX: u32 = 16;
    let ty = body.value_type(end);
    let width = if ty == Type::INDEX { NARROWEST_INDEX } else { body.context().int_width(ty).unwrap_or(1).min(64) };
    match (constant_int(body, end), constant_int(body, step)) {
        (_, Some(1)) => false,
        (Some(end @ 0..), Some(step @ 1..)) => i128::from(end) + i128::from(step) > 1 << (width.max(1) - 1),
        _ => true,
    }
}

/// The place of a structured op, which is now the last op of its block.
struct Site<'a> {
    body: &'a mut Body,
    target: Target,
    op: Op,
    region: Region,
    /// The block with the ops that followed. Its arguments stand for the results.
    exit: Block,
}

impl<'a> Site<'a> {
    fn open(body: &'a mut Body, op: Op, target: Target) -> Self {
        let exit = match (body.next_op(op), body.op(op).block().and_then(|block| body.block_region(block))) {
            (Some(next), _) => body.split_block(next),
            (None, region) => body.append_block(region.expect("the op is in a region")),
        };
        let region = body.block_region(exit).expect("the block was added to a region");
        Self { body, target, op, region, exit }
    }

    /// Moves the block of one of the op's regions in front of the exit, and returns it with its terminator.
    fn inline(&mut self, region: usize) -> Option<(Block, Old)> {
        let block = self.body.entry_block(self.body.op(self.op).regions()[region])?;
        self.body.move_block(block, self.region, Some(self.exit));
        Some((block, Old::of(self.body.op(self.body.last_op(block)?))))
    }

    fn inline_required(&mut self, region: usize) -> (Block, Old) {
        self.inline(region).expect("the verifier requires this region")
    }

    fn replace_results(&mut self, values: &[Value]) {
        for (result, &value) in Values::from(self.body.op(self.op).results()).into_iter().zip(values) {
            self.body.replace_uses(result, value);
        }
    }

    /// Hands the op's results over to the exit, as its arguments.
    fn results_from_exit(&mut self, old: &Old) {
        let args: Values = old.result_types.iter().map(|&ty| self.body.add_block_arg(self.exit, ty)).collect();
        for (result, &arg) in Values::from(self.body.op(self.op).results()).into_iter().zip(&args) {
            self.body.set_value_name(arg, self.body.value_name(result));
        }
        self.replace_results(&args);
    }

    fn branch(&mut self, before: Op, target: Block, args: &[Value]) -> Op {
        let opcode = self.target.opcode(Opcode::CfBr, Opcode::Br);
        Builder::before(self.body, before).terminator(NewOp::new(opcode), &[(target, args)])
    }

    /// Replaces a terminator with a branch.
    fn jump(&mut self, terminator: &Old, target: Block, args: &[Value]) -> Op {
        let branch = self.branch(terminator.id, target, args);
        self.body.erase_op(terminator.id);
        branch
    }

    fn fork<'v>(&self, condition: &'v [Value]) -> NewOp<'v> {
        NewOp::new(self.target.opcode(Opcode::CfCondBr, Opcode::CondBr)).operands(condition)
    }

    /// LLVM reads a loop's hints from the branch that closes it.
    fn annotate(&mut self, latch: Op, attrs: Attr) {
        let cx = self.body.context();
        let mut values = cx.entries(attrs).iter().map(|entry| entry.1);
        let hints = values.find(|&value| cx.dialect_attr_name(value) == Some("llvm.loop_annotation"));
        self.body.set_attr(latch, "loop_annotation", hints);
    }

    fn compare(&self, builder_at: Op, predicate: Predicate) -> NewOp<'static> {
        let cx = self.body.op(builder_at).context();
        let attrs = cx.dict_attr([("predicate", cx.int_attr(Type::I64, predicate as i64))]);
        NewOp::new(self.target.opcode(Opcode::ArithCmpI, Opcode::ICmp)).attrs(attrs)
    }

    fn counted_loop(&mut self, old: &Old) {
        let (&[start, end, step], initial) = old.operands.split_first_chunk().expect("the op has its bounds");
        let is_unsigned = self.body.context().entry(old.attrs, "unsignedCmp").is_some();
        let is_below = self.compare(self.op, if is_unsigned { Predicate::Ult } else { Predicate::Slt });
        let (add, fork) = (self.target.opcode(Opcode::ArithAddI, Opcode::Add), self.fork(&[]));
        let may_wrap = counter_may_wrap(self.body, end, step);
        let (inner, last) = self.inline_required(0);
        let args = Values::from(self.body.block_args(inner));
        let first = [&[start], initial].concat();

        if may_wrap {
            // The distance to the end cannot wrap, so it decides whether to take another step.
            let mut builder = Builder::before(self.body, self.op);
            let runs = builder.value(is_below.operands(&[start, end]), Type::I1);
            builder.terminator(fork.operands(&[runs]), &[(inner, &first), (self.exit, initial)]);
            let (exceeds, subtract) =
                (self.compare(self.op, Predicate::Ugt), self.target.opcode(Opcode::ArithSubI, Opcode::Sub));
            let mut builder = Builder::before(self.body, last.id);
            let distance = builder.binary(subtract, end, args[0], Flags::empty());
            let more = builder.value(exceeds.operands(&[distance, step]), Type::I1);
            let next = builder.binary(add, args[0], step, if is_unsigned { Flags::NUW } else { Flags::NSW });
            let again = [&[next], &last.operands[..]].concat();
            let latch = builder.terminator(fork.operands(&[more]), &[(inner, &again), (self.exit, &last.operands)]);
            self.body.erase_op(last.id);
            self.annotate(latch, old.attrs);
            return self.results_from_exit(old);
        }

        let header = self.body.create_block();
        self.body.move_block(header, self.region, Some(inner));
        self.body.set_block_args(inner, &[]);
        self.body.set_block_args(header, &args);
        self.branch(self.op, header, &first);
        let mut builder = Builder::before(self.body, self.op);
        builder.move_to_end(header);
        let more = builder.value(is_below.operands(&[args[0], end]), Type::I1);
        builder.terminator(fork.operands(&[more]), &[(inner, &[]), (self.exit, &[])]);

        let next = Builder::before(self.body, last.id).binary(add, args[0], step, Flags::empty());
        let latch = self.jump(&last, header, &[&[next], &last.operands[..]].concat());
        self.annotate(latch, old.attrs);
        self.replace_results(&args[1..]);
    }

    fn conditional(&mut self, old: &Old) {
        let successors = [0, 1].map(|region| match self.inline(region) {
            Some((block, last)) => {
                self.jump(&last, self.exit, &last.operands);
                (block, &[][..])
            }
            None => (self.exit, &[][..]),
        });
        let fork = self.fork(&old.operands);
        Builder::before(self.body, self.op).terminator(fork, &successors);
        self.results_from_exit(old);
    }

    fn general_loop(&mut self, old: &Old) {
        let ((before, test), (after, last)) = (self.inline_required(0), self.inline_required(1));
        self.branch(self.op, before, &old.operands);
        let (condition, passed) = test.operands.split_at(1);
        let fork = self.fork(condition);
        Builder::before(self.body, test.id).terminator(fork, &[(after, passed), (self.exit, &[])]);
        self.body.erase_op(test.id);
        let latch = self.jump(&last, before, &last.operands);
        self.annotate(latch, old.attrs);
        self.replace_results(passed);
    }
}
