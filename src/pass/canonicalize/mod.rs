//! `canonicalize`: folds ops and branches, then removes what is dead.

mod branch;
mod dead;
mod folder;
mod merge;
mod worklist;

use rustc_hash::FxHashSet;

use super::constants::Constants;
use super::regions::erase_unreachable;
use super::{Options, Pass, Session, Simplifier, Simplify};
use crate::analysis::code_regions;
use crate::ir::{Block, Body, DataLayout, Dominance, Module, Op, OpRef, Region};
use crate::{Diagnostic, Error, Result};

/// How far to go in changing blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Regions {
    /// Every block and block argument stays.
    Disabled,
    /// Blocks are joined only where a folded branch left a straight line.
    Normal,
    Aggressive,
}

const REGIONS: &[(&str, Regions)] = &[
    ("disabled", Regions::Disabled),
    ("normal", Regions::Normal),
    ("aggressive", Regions::Aggressive),
    ("false", Regions::Disabled),
    ("true", Regions::Normal),
];

struct Canonicalize {
    regions: Regions,
    max_iterations: u64,
    max_rewrites: u64,
    must_converge: bool,
}

pub(super) fn build(options: &mut Options<'_>) -> Result<Box<dyn Pass>> {
    // The result is the same in either direction.
    options.flag("top-down")?;
    let mut limit = |name, default: i64| -> Result<u64> {
        Ok(u64::try_from(options.number(name)?.unwrap_or(default)).unwrap_or(u64::MAX))
    };
    Ok(Box::new(Canonicalize {
        max_iterations: limit("max-iterations", 10)?,
        max_rewrites: limit("max-num-rewrites", -1)?,
        regions: options.choice("region-simplify", REGIONS)?.unwrap_or(Regions::Normal),
        must_converge: options.flag("test-convergence")?.unwrap_or(false),
    }))
}

/// The state of one iteration over one body.
struct Iteration<'a> {
    layout: &'a DataLayout,
    regions: Regions,
    rewrites_left: u64,
    constants: Constants,
    tables: folder::Tables,
    /// The blocks that lost an edge, or whose predecessor did.
    disturbed: &'a mut FxHashSet<Block>,
    /// Whether another iteration may find more.
    is_unfinished: bool,
    /// Whether an op has changed in a way that may leave the list of regions out of date.
    has_simplified: bool,
}

impl Iteration<'_> {
    /// Lets an op rewrite itself, and returns whether it did.
    fn simplify(&mut self, body: &mut Body, op: Op) -> bool {
        let Some(hook) = body.op(op).opcode().hook::<Simplify>().filter(|_| self.rewrites_left > 0) else {
            return false;
        };
        let has_changed = hook.0(&mut Simplifier { body, constants: &mut self.constants, layout: self.layout }, op);
        if has_changed {
            self.rewrites_left -= 1;
            (self.is_unfinished, self.has_simplified) = (true, true);
        }
        has_changed
    }

    /// Ops with successors have their turn once the folder is done, since they may change the edges that it relies on.
    fn simplify_branches(&mut self, body: &mut Body, region: Region) {
        let ends = body.blocks(region).filter_map(|block| body.last_op(block)).map(|op| body.op(op));
        let is_chosen = |op: &OpRef<'_>| !op.edges().is_empty() && op.opcode().hook::<Simplify>().is_some();
        let branches: Vec<_> = ends.filter(is_chosen).map(OpRef::id).collect();
        for branch in branches {
            self.simplify(body, branch);
        }
    }
}

impl Canonicalize {
    /// Returns whether nothing is left to do.
    fn iterate(&self, body: &mut Body, layout: &DataLayout, disturbed: &mut FxHashSet<Block>) -> bool {
        let mut iteration = Iteration {
            layout,
            regions: self.regions,
            rewrites_left: self.max_rewrites,
            constants: Constants::default(),
            tables: folder::Tables::default(),
            disturbed,
            is_unfinished: false,
            has_simplified: false,
        };
        let mut regions = code_regions(body);
        let may_simplify = |&region: &Region| body.op(body.region_owner(region)).opcode().hook::<Simplify>().is_some();
        let has_structure = regions.iter().any(may_simplify);
        for &region in &regions {
            if body.op(body.region_owner(region)).block().is_none() {
                continue;
            }
            let dominance = Dominance::new(body, region);
            if self.regions != Regions::Disabled {
                erase_unreachable(body, region, &dominance);
            }
            iteration.fold_region(body, region, &dominance);
            iteration.simplify_branches(body, region);
        }
        if iteration.has_simplified || (!iteration.disturbed.is_empty() && regions.len() > 1) {
            regions = code_regions(body);
        }
        let has_erased = iteration.erase_dead(body, &regions);
        iteration.merge_blocks(body, &regions);
        // An op with regions had its turn before the code in them and after it.
        iteration.is_unfinished |= has_structure && (has_erased || iteration.rewrites_left < self.max_rewrites);
        !iteration.is_unfinished
    }
}

impl Pass for Canonicalize {
    fn name(&self) -> &str {
        "canonicalize"
    }

    fn run(&self, module: &mut Module, session: &mut Session) -> Result<()> {
        let failures = session.for_each_code(module, |body, layout| {
            let mut disturbed = FxHashSet::default();
            for _ in 0..self.max_iterations {
                if self.iterate(body, layout, &mut disturbed) {
                    return None;
                }
            }
            let message = format!("canonicalize did not converge in {} iterations", self.max_iterations);
            self.must_converge.then(|| Diagnostic::error(message).at(body.root()))
        });
        let errors: Vec<_> = failures.into_iter().flatten().collect();
        if errors.is_empty() { Ok(()) } else { Err(Error::new(errors)) }
    }
}
