//! Blocks and the edges between them.

use cranelift_entity::{EntitySet, SecondaryMap};
use smallvec::SmallVec;

use super::function::FunctionExporter;
use super::{Exporter, Made};
use crate::Diagnostic;
use crate::dialects::llvm::key;
use crate::ir::{Block, Body, Edge, Flags, OpRef, Opcode};
use crate::llvm::sys::{self, Slice};
use crate::llvm::tables::{instruction_of, opcode_to_llvm};

/// LLVM's block for each of a function's. A bridge has none.
pub(super) type Blocks<'c> = SecondaryMap<Block, Option<sys::Block<'c>>>;

/// How control goes along an edge in LLVM.
pub(super) struct Route<'c> {
    /// The successor of LLVM's terminator: the edge's target, or a detour to it.
    pub block: sys::Block<'c>,
    /// The edge that reaches the target, after any bridges.
    edge: Edge,
}

/// The blocks that exist only because MLIR cannot pass a terminator's result along its own edge.
fn bridges(body: &Body) -> EntitySet<Block> {
    let terminators = || body.root().blocks().filter_map(|block| Some(body.op(body.last_op(block)?)));
    let calls = terminators().filter(|op| matches!(instruction_of(op.opcode()), Opcode::Invoke | Opcode::CallBr));
    let is_empty = |block| {
        body.block_args(block).is_empty()
            && body.ops(block).all(|op| op.opcode() == Opcode::Br && op.has_attr(key::RT_BRIDGE))
    };
    let targets = |op: OpRef<'_>| op.edges().iter().map(|&edge| body.edge_target(edge)).collect::<SmallVec<[_; 2]>>();
    let (mut pending, mut found): (Vec<_>, _) =
        (calls.flat_map(targets).filter(|&block| is_empty(block)).collect(), EntitySet::new());
    if pending.is_empty() {
        return found;
    }
    let mut entries = SecondaryMap::<Block, u32>::new();
    for target in terminators().flat_map(targets) {
        entries[target] += 1;
    }
    while let Some(block) = pending.pop() {
        if entries[block] == 1 && is_empty(block) {
            found.insert(block);
            pending.extend(body.block_edges(block).iter().map(|&edge| body.edge_target(edge)));
        }
    }
    found
}

/// A function's blocks in LLVM. They are made on the first call, which may be for the address of one.
pub(super) fn blocks_of<'c>(body: &Body, function: sys::Value<'c>) -> Blocks<'c> {
    let (bridges, mut made) = (bridges(body), function.blocks().into_iter());
    let mut blocks = Blocks::with_capacity(body.block_count());
    for block in body.root().blocks().filter(|&block| !bridges.contains(block)) {
        blocks[block] = Some(made.next().unwrap_or_else(|| function.append_block()));
    }
    blocks
}

/// Each reachable block after those that dominate it, then the others: the order in which `mlir-translate` meets
/// intrinsics, and so declares them.
pub(super) fn reverse_postorder(body: &Body) -> Vec<Block> {
    let (mut order, mut stack) = (Vec::with_capacity(body.block_count()), Vec::new());
    let mut seen = EntitySet::with_capacity(body.block_count());
    for root in body.root().blocks() {
        let start = order.len();
        stack.extend(seen.insert(root).then(|| (root, body.block_edges(root).iter())));
        while let Some((block, edges)) = stack.last_mut() {
            match edges.map(|&edge| body.edge_target(edge)).find(|&target| seen.insert(target)) {
                Some(target) => stack.push((target, body.block_edges(target).iter())),
                None => {
                    order.push(*block);
                    stack.pop();
                }
            }
        }
        order[start..].reverse();
    }
    order
}

impl<'c> Exporter<'c> {
    /// The block that an `llvm.blockaddress` names.
    pub(super) fn tagged_block(&mut self, op: OpRef<'_>) -> Made<sys::Block<'c>> {
        let cx = self.cx;
        let part = |name| cx.entry(op.attr(key::BLOCK_ADDR)?, name);
        let function = self.address(part(key::FUNCTION))?;
        let name = part(key::FUNCTION).and_then(|function| cx.as_symbol(function)).ok_or("it names no function")?;
        let position = self.symbol(name)?.position;
        let tags = self.tagged_blocks.entry(name).or_insert_with(|| {
            let Some(body) = self.bodies.get(position) else { return Default::default() };
            let blocks = if function.is_function() { blocks_of(&body, function) } else { Default::default() };
            let tags = body.walk().filter(|op| op.opcode() == Opcode::BlockTag);
            tags.filter_map(|tag| Some((tag.attr(key::TAG)?, blocks[tag.block()?]?))).collect()
        });
        let block = *part(key::TAG).and_then(|tag| tags.get(&tag)).ok_or("no block has the tag of a block address")?;
        // LLVM cannot read its own text if a later function takes the address of a block that has no name.
        let is_later = op.body().root().opcode() == Opcode::Func && self.function > Some(position);
        if is_later && block.as_value().name().is_empty() {
            block.as_value().set_name(b"addressed");
        }
        Ok(block)
    }
}

impl<'c> FunctionExporter<'_, 'c> {
    /// The way to the block that an edge leads to in LLVM.
    #[inline]
    fn direct_route(&self, mut edge: Edge) -> Made<Route<'c>> {
        loop {
            let target = self.body.edge_target(edge);
            match self.blocks[target] {
                Some(block) => return Ok(Route { block, edge }),
                None => edge = *self.body.block_edges(target).first().ok_or("it leaves its function")?,
            }
        }
    }

    /// A phi has one input for each block before it, so a second edge to a block, with other values, takes a detour.
    /// `mlir-translate` makes one even for the same values, and puts them last, in the order of their sources.
    pub(super) fn add_detours(&mut self) -> Made<()> {
        let (body, mut passing) = (self.body, Vec::new());
        for edges in body.root().blocks().map(|block| body.block_edges(block)).filter(|edges| edges.len() > 1) {
            passing.clear();
            for &edge in edges {
                let last = self.direct_route(edge)?.edge;
                passing.extend((!body.edge_args(last).is_empty()).then_some(last));
            }
            passing.sort_by_key(|&edge| body.edge_target(edge));
            for same_target in passing.chunk_by(|&a, &b| body.edge_target(a) == body.edge_target(b)) {
                for &edge in &same_target[1..] {
                    if !self.exporter.is_imported || body.edge_args(edge) != body.edge_args(same_target[0]) {
                        self.detours.insert(edge, self.function.append_block());
                    }
                }
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn route(&self, edge: Edge) -> Made<Route<'c>> {
        let Route { block, edge } = self.direct_route(edge)?;
        Ok(Route { block: self.detours.get(&edge).copied().unwrap_or(block), edge })
    }

    /// Gives every phi its inputs. Their order sways LLVM's passes, so other people's text gets `mlir-translate`'s: the
    /// last block first.
    pub(super) fn connect_phis(&mut self) -> Result<(), Diagnostic> {
        let (body, mut passing) = (self.body, Vec::new());
        for block in body.root().blocks() {
            let (Some(source), Some(last)) = (self.blocks[block], body.last_op(block)) else { continue };
            for &edge in body.op(last).edges() {
                let route = self.exporter.placed(body.op(last), self.route(edge))?;
                if !body.edge_args(route.edge).is_empty() {
                    passing.push((body.op(last), source, route));
                }
            }
        }
        passing.sort_by_key(|(.., route)| self.detours.contains_key(&route.edge));
        if !self.exporter.is_imported {
            passing.reverse();
        }
        for (terminator, source, route) in passing {
            let followed = self.follow(terminator, source, &route);
            self.exporter.placed(terminator, followed)?;
        }
        Ok(())
    }

    /// Gives the phis at the end of a route their inputs from the block at its start.
    fn follow(&mut self, terminator: OpRef<'_>, source: sys::Block<'c>, route: &Route<'c>) -> Made<()> {
        let (body, target) = (self.body, self.body.edge_target(route.edge));
        let detour_to = self.blocks[target].filter(|&block| block != route.block);
        for (&arg, &input) in body.block_args(target).iter().zip(body.edge_args(route.edge)) {
            let (phi, input) = (self.value(arg)?, self.value(input)?);
            if detour_to.is_some() {
                let location = self.exporter.location(body.arg_loc(arg))?;
                let passed = self.append_phi(route.block, input.ty(), Flags::empty(), location)?;
                passed.add_incoming(input, source);
                phi.add_incoming(passed, route.block);
            } else {
                phi.add_incoming(input, source);
            }
        }
        if let Some(target) = detour_to {
            let mut parts = sys::Parts::bare(opcode_to_llvm(Opcode::Br), self.exporter.ty(crate::ir::Type::VOID)?);
            let successors = [target];
            parts.successors = Slice::new(&successors);
            let location = self.exporter.location(terminator.loc())?;
            self.exporter.target.append(route.block, &parts, location);
        }
        Ok(())
    }
}
