//! Mutable variables, turned into SSA values.
//!
//! A read that its block has no assignment for gives a stand-in: a value with no definition yet. When all branches
//! exist, each stand-in gets an input from each edge to its block, which may make more stand-ins. One whose inputs are
//! all the same value is replaced by that, and the rest become arguments of their blocks. This is the method of Braun
//! and others ("Simple and Efficient Construction of Static Single Assignment Form") with worklists for its recursion.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::ir::{Block, Body, Builder, Edge, Loc, Region, Type, Value};

/// One of a function's [`Variables`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variable(usize);

/// What a variable holds on entry to a block.
#[derive(Debug)]
struct StandIn {
    variable: Variable,
    block: Block,
    value: Value,
    /// One for each edge to the block.
    inputs: SmallVec<[Value; 2]>,
}

/// A function's mutable variables, which need no memory: they become SSA values and arguments of blocks.
///
/// Blocks may be filled in any order, and need no sealing, but each must be filled from its start to its end. A variable
/// is zero until it is set.
///
/// ```
/// use rtranslate::ir::{Flags, Module, Opcode, Predicate, Type, Variables};
///
/// let mut module = Module::new();
/// let mut code = module.define_function("round_up", module.context().func_type(Type::I32, &[Type::I32]));
/// let (limit, again, done) = (code.arg(0), code.add_block(&[]), code.add_block(&[]));
/// let mut variables = Variables::new(&code);
/// let (power, one) = (variables.declare(Type::I32), code.int(Type::I32, 1));
/// variables.set(&code, power, one);
/// code.br(again, &[]);
///
/// code.move_to_end(again);
/// let old = variables.get(&mut code, power);
/// let doubled = code.binary(Opcode::Add, old, old, Flags::empty());
/// variables.set(&code, power, doubled);
/// let is_small = code.icmp(Predicate::Ult, doubled, limit);
/// code.cond_br(is_small, (again, &[]), (done, &[]));
///
/// code.move_to_end(done);
/// let result = variables.get(&mut code, power);
/// code.ret(Some(result));
/// variables.finish(code.body());
///
/// assert_eq!([again, done].map(|block| code.body().block_args(block).len()), [1, 0]);
/// rtranslate::verify(&module)?;
/// # Ok::<(), rtranslate::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "what `get` returns has no definition until `finish`"]
pub struct Variables {
    region: Region,
    types: Vec<Type>,
    /// What a variable holds at the end of a block, as far as that is built.
    current: FxHashMap<(Variable, Block), Value>,
    stand_ins: Vec<StandIn>,
}

impl Variables {
    /// No variables yet, for the region that `code` is in.
    pub fn new(code: &Builder<'_>) -> Self {
        Self { region: code.region(), types: Vec::new(), current: FxHashMap::default(), stand_ins: Vec::new() }
    }

    /// Adds a variable.
    pub fn declare(&mut self, ty: Type) -> Variable {
        self.types.push(ty);
        Variable(self.types.len() - 1)
    }

    /// Assigns to a variable in the builder's block. The result of an `invoke` is assigned in its normal successor.
    ///
    /// # Panics
    ///
    /// If the value has another type, or the builder is in another region.
    #[track_caller]
    pub fn set(&mut self, code: &Builder<'_>, variable: Variable, value: Value) {
        let (cx, declared, found) = (code.context(), self.types[variable.0], code.type_of(value));
        assert!(
            declared == found,
            "a variable of type '{}' is set to a '{}'",
            cx.type_text(declared),
            cx.type_text(found)
        );
        self.current.insert((variable, self.block_of(code)), value);
    }

    /// What a variable holds in the builder's block. The value is for building with; [`Variables::finish`] may replace it.
    ///
    /// # Panics
    ///
    /// If the builder is in another region.
    #[track_caller]
    pub fn get(&mut self, code: &mut Builder<'_>, variable: Variable) -> Value {
        let block = self.block_of(code);
        self.at_end(code.body(), variable, block)
    }

    #[track_caller]
    fn block_of(&self, code: &Builder<'_>) -> Block {
        assert!(code.region() == self.region, "the variables belong to another region");
        code.block()
    }

    fn at_end(&mut self, body: &mut Body, variable: Variable, block: Block) -> Value {
        *self.current.entry((variable, block)).or_insert_with(|| {
            let value = body.create_value(self.types[variable.0]);
            self.stand_ins.push(StandIn { variable, block, value, inputs: SmallVec::new() });
            value
        })
    }

    /// Gives blocks the arguments, and branches the values, that the variables need. All branches must exist by now.
    pub fn finish(mut self, body: &mut Body) {
        let mut incoming = FxHashMap::<Block, SmallVec<[(Block, Edge); 2]>>::default();
        for block in body.blocks(self.region) {
            for &edge in body.block_edges(block) {
                incoming.entry(body.edge_target(edge)).or_default().push((block, edge));
            }
        }
        let edges_to = |block| incoming.get(&block).map_or(&[][..], |edges| &edges[..]);

        let mut next = 0;
        while let Some(&StandIn { variable, block, .. }) = self.stand_ins.get(next) {
            let inputs = edges_to(block).iter().map(|&(source, _)| self.at_end(body, variable, source)).collect();
            self.stand_ins[next].inputs = inputs;
            next += 1;
        }

        let mut replaced = self.replace_trivial(body);
        let mut passed = FxHashMap::<Edge, Vec<Value>>::default();
        for stand_in in &self.stand_ins {
            let value = replaced.resolve(stand_in.value);
            if value != stand_in.value {
                body.replace_uses(stand_in.value, value);
                continue;
            }
            body.attach_block_arg(stand_in.block, value);
            for (&(_, edge), &input) in edges_to(stand_in.block).iter().zip(&stand_in.inputs) {
                passed.entry(edge).or_default().push(replaced.resolve(input));
            }
        }
        for (edge, more) in passed {
            body.set_edge_args(edge, &[body.edge_args(edge), &more].concat());
        }
    }

    /// Finds the stand-ins that only one value reaches, or none.
    fn replace_trivial(&self, body: &mut Body) -> Replacements {
        let positions: FxHashMap<_, _> = self.stand_ins.iter().enumerate().map(|(at, it)| (it.value, at)).collect();
        let mut users = FxHashMap::<Value, Vec<usize>>::default();
        for (position, stand_in) in self.stand_ins.iter().enumerate() {
            for &input in &stand_in.inputs {
                users.entry(input).or_default().push(position);
            }
        }

        let (mut replaced, mut zeros) = (Replacements::default(), FxHashMap::default());
        let mut queue: VecDeque<_> = (0..self.stand_ins.len()).collect();
        let mut is_queued = vec![true; queue.len()];
        while let Some(position) = queue.pop_front() {
            is_queued[position] = false;
            let StandIn { value, variable, ref inputs, .. } = self.stand_ins[position];
            if replaced.0.contains_key(&value) {
                continue;
            }
            let mut others = inputs.iter().map(|&input| replaced.resolve(input)).filter(|&input| input != value);
            let first = others.next();
            if others.any(|input| Some(input) != first) {
                continue;
            }
            let ty = self.types[variable.0];
            let only = first.unwrap_or_else(|| *zeros.entry(ty).or_insert_with(|| self.zero(body, ty)));
            replaced.0.insert(value, only);

            // What has become trivial is `only` itself, or used both values and so is in the shorter list too.
            let (mut few, mut many) =
                (users.remove(&value).unwrap_or_default(), users.remove(&only).unwrap_or_default());
            if few.len() > many.len() {
                std::mem::swap(&mut few, &mut many);
            }
            for &user in few.iter().chain(positions.get(&only)) {
                if !std::mem::replace(&mut is_queued[user], true) {
                    queue.push_back(user);
                }
            }
            many.append(&mut few);
            users.insert(only, many);
        }
        replaced
    }

    fn zero(&self, body: &mut Body, ty: Type) -> Value {
        let entry = body.entry_block(self.region).expect("the region has the builder's block");
        let mut start = Builder::at_start(body, entry);
        start.set_loc(Loc::NONE);
        start.zero(ty)
    }
}

/// For each stand-in that is not needed, a value that it equals, which may be another such.
#[derive(Default)]
struct Replacements(FxHashMap<Value, Value>);

impl Replacements {
    /// The end of the chain from `value`, to which all of the chain then leads at once.
    fn resolve(&mut self, mut value: Value) -> Value {
        let mut last = value;
        while let Some(&next) = self.0.get(&last) {
            last = next;
        }
        while let Some(next) = self.0.get_mut(&value) {
            value = std::mem::replace(next, last);
        }
        last
    }
}
