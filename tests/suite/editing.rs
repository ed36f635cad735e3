//! Random edits of a function, checked after each against a plain model of its blocks and of who uses what.

use std::collections::BTreeMap;

use rtranslate::ir::{Block, Body, Builder, Flags, Module, Op, OpRef, Opcode, Type, Value};

use crate::passes::random::Random;

/// What the body should hold.
#[derive(Default)]
struct Model {
    blocks: Vec<(Block, Vec<Op>)>,
    /// Each op's operands, then the arguments of its successor.
    inputs: BTreeMap<Op, Vec<Value>>,
    values: Vec<Value>,
}

impl Model {
    fn place_of(&self, op: Op) -> (usize, usize) {
        let find = |(block, (_, ops)): (usize, &(Block, Vec<Op>))| Some((block, ops.iter().position(|&it| it == op)?));
        self.blocks.iter().enumerate().find_map(find).expect("the op is in a block")
    }

    fn remove(&mut self, op: Op) {
        let (block, position) = self.place_of(op);
        self.blocks[block].1.remove(position);
    }

    fn substitute(&mut self, old: Value, new: Value, chosen: impl Fn(Op) -> bool) {
        for (_, inputs) in self.inputs.iter_mut().filter(|(op, _)| chosen(**op)) {
            inputs.iter_mut().filter(|input| **input == old).for_each(|input| *input = new);
        }
    }

    fn add(&mut self, body: &mut Body, random: &mut Random) {
        let (inputs, block) = (self.some_values(random, 2), random.below(self.blocks.len()));
        let (target, (block, ops)) = (self.blocks[0].0, &mut self.blocks[block]);
        let position = random.below(ops.len() + 1);
        let mut code = match ops.get(position) {
            Some(&next) => Builder::before(body, next),
            None => Builder::at_end(body, *block),
        };
        let op = if random.below(4) == 0 {
            code.br(target, &inputs)
        } else {
            let sum = code.binary(Opcode::Add, inputs[0], inputs[1], Flags::empty());
            self.values.push(sum);
            body.defining_op(sum).unwrap().id()
        };
        ops.insert(position, op);
        self.inputs.insert(op, inputs);
    }

    fn some_values(&self, random: &mut Random, count: usize) -> Vec<Value> {
        (0..count).map(|_| self.values[random.below(self.values.len())]).collect()
    }

    fn edit(&mut self, body: &mut Body, random: &mut Random) {
        let ops: Vec<_> = self.inputs.keys().copied().collect();
        let Some(&op) = ops.get(random.below(ops.len() + 3)) else { return self.add(body, random) };
        let (count, pair) = (random.below(5), self.some_values(random, 2));
        match random.below(9) {
            0 => {
                body.erase_op(op);
                self.remove(op);
                self.inputs.remove(&op);
            }
            1 => {
                let inputs = self.some_values(random, count);
                match body.op(op).edges() {
                    &[edge] => body.set_edge_args(edge, &inputs),
                    _ => body.set_operands(op, &inputs),
                }
                self.inputs.insert(op, inputs);
            }
            2 if count < body.op(op).operands().len() => {
                body.set_operand(op, count, pair[0]);
                self.inputs.get_mut(&op).unwrap()[count] = pair[0];
            }
            3 => {
                body.replace_uses(pair[0], pair[1]);
                self.substitute(pair[0], pair[1], |_| true);
            }
            4 => {
                body.replace_uses_if(pair[0], pair[1], |user| user.id() < op);
                self.substitute(pair[0], pair[1], |user| user < op);
            }
            5 => {
                self.remove(op);
                let block = random.below(self.blocks.len());
                let (block, ops) = &mut self.blocks[block];
                let position = random.below(ops.len() + 1);
                body.move_op(op, *block, ops.get(position).copied());
                ops.insert(position, op);
            }
            6 => {
                let (block, position) = self.place_of(op);
                let tail = self.blocks[block].1.split_off(position);
                self.blocks.insert(block + 1, (body.split_block(op), tail));
                self.values.push(body.add_block_arg(self.blocks[block + 1].0, Type::I32));
            }
            7 if self.place_of(op).0 > 0 => {
                let (block, ops) = self.blocks.remove(self.place_of(op).0);
                body.erase_block(block);
                self.inputs.retain(|op, _| !ops.contains(op));
            }
            _ => self.add(body, random),
        }
    }

    fn check_order(&self, body: &Body) {
        let listed = |block| (block, body.ops(block).map(OpRef::id).collect::<Vec<_>>());
        assert_eq!(body.root().blocks().map(listed).collect::<Vec<_>>(), self.blocks);
        for (block, ops) in &self.blocks {
            let backwards = std::iter::successors(body.last_op(*block), |&op| body.previous_op(op));
            assert!(backwards.eq(ops.iter().rev().copied()));
            assert!(ops.iter().all(|&op| body.op(op).block() == Some(*block)));
        }
        for (&op, inputs) in &self.inputs {
            assert_eq!(&body.op(op).inputs().collect::<Vec<_>>(), inputs);
        }
    }

    fn check_uses(&self, body: &Body) {
        for &value in &self.values {
            let uses =
                self.inputs.iter().flat_map(|(&op, inputs)| inputs.iter().filter(|&&it| it == value).map(move |_| op));
            let mut users: Vec<_> = body.users(value).map(OpRef::id).collect();
            users.sort();
            assert_eq!(body.is_used(value), !users.is_empty());
            assert_eq!(users, uses.collect::<Vec<_>>());
        }
    }
}

#[test]
fn edits_keep_the_lists_of_ops_and_of_uses_right() {
    let mut random = Random::new();
    for _ in 0..60 {
        let mut module = Module::new();
        let mut code = module.define_function("f", module.context().func_type(Type::VOID, &[Type::I32]));
        let mut model =
            Model { blocks: vec![(code.block(), Vec::new())], values: vec![code.arg(0)], ..Model::default() };
        // Use lists are built when first asked for, and must be right whenever that is.
        let first_question = random.below(60);
        for step in 0..120 {
            model.edit(code.body(), &mut random);
            model.check_order(code.body());
            if step >= first_question {
                model.check_uses(code.body());
            }
        }
    }
}
