//! `canonicalize`: folds ops and branches, then removes what is dead.

mod branch;
mod dead;
mod merge;
mod worklist;

use rustc_hash::FxHashSet;

use super::constants::Constants;
use super::{Options, Pass, Session, flow};
use crate::ir::{Block, Body, DataLayout, Dominance, Module};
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
    tables: worklist::Tables,
    /// The blocks that lost an edge, or whose predecessor did.
    disturbed: &'a mut FxHashSet<Block>,
    /// Whether another iteration may find more.
    is_unfinished: bool,
}

impl Canonicalize {
    /// Returns whether nothing is left to do.
    fn iterate(&self, body: &mut Body, layout: &DataLayout, disturbed: &mut FxHashSet<Block>) -> bool {
        let mut iteration = Iteration {
            layout,
            regions: self.regions,
            rewrites_left: self.max_rewrites,
            constants: Constants::default(),
            tables: worklist::Tables::default(),
            disturbed,
            is_unfinished: false,
        };
        let mut regions = flow::code_regions(body);
        for &region in &regions {
            let dominance = Dominance::new(body, region);
            if self.regions != Regions::Disabled {
                flow::erase_unreachable(body, region, &dominance);
            }
            iteration.fold_region(body, region, &dominance);
        }
        if !iteration.disturbed.is_empty() && regions.len() > 1 {
            regions = flow::code_regions(body);
        }
        iteration.erase_dead(body, &regions);
        iteration.merge_blocks(body, &regions);
        !iteration.is_unfinished
    }
}

impl Pass for Canonicalize {
    fn name(&self) -> &str {
        "canonicalize"
    }

    fn run(&self, module: &mut Module, session: &mut Session) -> Result<()> {
        let layout = DataLayout::of(module);
        let failures = session.for_each_code(&mut module.bodies, &layout, |body, layout| {
            let mut disturbed = FxHashSet::default();
            let has_converged = (0..self.max_iterations).any(|_| self.iterate(body, layout, &mut disturbed));
            let message = || format!("canonicalize did not converge in {} iterations", self.max_iterations);
            (self.must_converge && !has_converged).then(|| Diagnostic::error(message()).at(body.root()))
        });
        let errors: Vec<_> = failures.into_iter().flatten().flatten().collect();
        if errors.is_empty() { Ok(()) } else { Err(Error::new(errors)) }
    }
}
