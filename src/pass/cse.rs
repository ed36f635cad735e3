//! `cse`: replaces an op by an equal one that dominates it.

use std::hash::BuildHasher;

use cranelift_entity::SecondaryMap;
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::{Options, Pass, Session};
use crate::Result;
use crate::analysis::{Effect, EffectTable};
use crate::ir::def::Traits;
use crate::ir::{Attr, Block, Body, Dominance, Flags, Module, Op, OpRef, Opcode, Region, Type, Value};
use crate::threads::with_stack;

struct Cse;

pub(super) fn build(_: &mut Options<'_>) -> Result<Box<dyn Pass>> {
    Ok(Box::new(Cse))
}

impl Pass for Cse {
    fn name(&self) -> &str {
        "cse"
    }

    fn run(&self, module: &mut Module, session: &mut Session) -> Result<()> {
        session.for_each_body(&mut module.bodies, |body| {
            let (effects, exit_epochs) = (EffectTable::new(body), SecondaryMap::new());
            let mut eliminator = Eliminator { effects, scopes: Vec::new(), last_epoch: TIMELESS, exit_epochs };
            eliminator.regions(body, body.root().id(), None);
        });
        Ok(())
    }
}

/// A state of memory. Two reads in the same one have no write between them.
type Epoch = u32;

/// The epoch of an op that does not read memory.
const TIMELESS: Epoch = 0;

/// All that decides an op's results, apart from memory. Flags and metadata count, so neither can become false.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    opcode: Opcode,
    flags: Flags,
    attrs: Attr,
    operands: SmallVec<[Value; 4]>,
    types: SmallVec<[Type; 2]>,
}

impl Key {
    fn of(op: OpRef<'_>) -> Self {
        let mut operands = SmallVec::from_slice(op.operands());
        if op.is(Traits::COMMUTATIVE) && operands.len() == 2 {
            operands.sort_unstable();
        }
        let types = op.results().iter().map(|&result| op.body().value_type(result)).collect();
        Self { opcode: op.opcode(), flags: op.flags(), attrs: op.attrs(), operands, types }
    }
}

struct Known {
    hash: u64,
    epoch: Epoch,
    op: Op,
    block: Block,
}

/// A region that the walk is inside.
struct Scope {
    dominance: Dominance,
    /// The block that the walk is in.
    block: Block,
    /// In a preorder of the dominator tree, an op that fails to dominate one block dominates no later one. So entries
    /// are overwritten, and never removed.
    known: HashTable<Known>,
}

struct Eliminator {
    effects: EffectTable,
    scopes: Vec<Scope>,
    last_epoch: Epoch,
    exit_epochs: SecondaryMap<Block, Epoch>,
}

impl Eliminator {
    fn new_epoch(&mut self) -> Epoch {
        self.last_epoch += 1;
        self.last_epoch
    }

    /// `epoch` is the one outside, if it lasts through the regions.
    fn regions(&mut self, body: &mut Body, owner: Op, epoch: Option<Epoch>) {
        let view = body.op(owner);
        if view.opcode() == Opcode::Foreign {
            return;
        }
        let hidden = view.is(Traits::ISOLATED).then(|| std::mem::take(&mut self.scopes));
        for region in view.regions().to_vec() {
            with_stack(|| self.region(body, region, epoch));
        }
        if let Some(hidden) = hidden {
            self.scopes = hidden;
        }
    }

    fn region(&mut self, body: &mut Body, region: Region, outer_epoch: Option<Epoch>) {
        let (dominance, depth) = (Dominance::new(body, region), self.scopes.len());
        let blocks = dominance.preorder();
        self.scopes.push(Scope { dominance, block: Body::TOP, known: HashTable::new() });
        for block in blocks {
            let scope = &mut self.scopes[depth];
            scope.block = block;
            let is_only_source = |&idom: &Block| scope.dominance.predecessors(block).all(|(source, _)| source == idom);
            let inherited = scope.dominance.idom(block).filter(is_only_source).map(|idom| self.exit_epochs[idom]);
            let epoch = inherited.or(outer_epoch).unwrap_or_else(|| self.new_epoch());
            self.exit_epochs[block] = self.block(body, block, epoch);
        }
        self.scopes.pop();
    }

    fn block(&mut self, body: &mut Body, block: Block, mut epoch: Epoch) -> Epoch {
        let mut next = body.first_op(block);
        while let Some(op) = next {
            next = body.next_op(op);
            let (view, effect) = (body.op(op), self.effects.get(op));
            if !view.regions().is_empty() {
                self.regions(body, op, Some(epoch).filter(|_| !effect.changes_memory()));
            } else if Effect::READ.contains(effect) && !view.results().is_empty() && !view.is(Traits::TERMINATOR) {
                self.eliminate(body, op, if effect.is_empty() { TIMELESS } else { epoch });
            }
            if effect.changes_memory() {
                epoch = self.new_epoch();
            }
        }
        epoch
    }

    fn eliminate(&mut self, body: &mut Body, op: Op, epoch: Epoch) {
        let key = Key::of(body.op(op));
        let hash = FxBuildHasher.hash_one((&key, epoch));
        let is_equal = |known: &Known| known.hash == hash && known.epoch == epoch && Key::of(body.op(known.op)) == key;
        let available = |scope: &Scope| {
            let known = scope.known.find(hash, is_equal)?;
            scope.dominance.dominates(known.block, scope.block).then_some(known.op)
        };
        if let Some(earlier) = self.scopes.iter().find_map(available) {
            let results: SmallVec<[Value; 2]> = body.op(earlier).results().into();
            body.replace_op(op, &results);
        } else if let Some(scope) = self.scopes.last_mut() {
            scope.known.entry(hash, is_equal, |known| known.hash).insert(Known { hash, epoch, op, block: scope.block });
        }
    }
}
