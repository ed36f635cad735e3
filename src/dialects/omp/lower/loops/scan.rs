//! Loops with an `inscan` reduction. One thread runs the iterations in order, so the original holds the prefix.
//!
//! An `omp.scan` divides the body into a part that makes the iteration's input and a part that reads the prefix. For an
//! inclusive scan the input comes first.

use super::Wrapper;
use super::nest::Nest;
use crate::convert::Attempt;
use crate::dialects::omp::Omp;
use crate::dialects::omp::clauses::Binding;
use crate::dialects::omp::lower::code::Lowerer;
use crate::dialects::omp::lower::data::{Reducer, reduction_modifier};
use crate::dialects::omp::lower::refusals::unsupported;
use crate::dialects::omp::structure::members;
use crate::ir::{Attr, Value};

#[derive(Clone, Copy)]
struct Scanned {
    recipe: Option<Attr>,
    original: Value,
    own: Value,
}

#[derive(Clone)]
pub(crate) struct Scan {
    is_inclusive: bool,
    variables: Vec<Scanned>,
}

impl Lowerer<'_> {
    /// Gives the wrappers their scanned variables, if they have any. An inner wrapper shares those of an outer one.
    pub(super) fn begin_scan(&mut self, wrappers: &[Wrapper], nest: &Nest) -> Attempt<Option<Scan>> {
        let scanning: Vec<_> =
            wrappers.iter().filter(|it| reduction_modifier(self.read().op(it.op)) == "inscan").collect();
        if scanning.is_empty() {
            return Ok(None);
        }
        let points: Vec<_> = members(self.read().op(nest.op)).filter(|op| op.opcode() == Omp::Scan).collect();
        let (&[point], false) = (&points[..], nest.has_inner_levels()) else {
            return Err(unsupported(
                self.this(),
                "with 'inscan' unless its loops are collapsed and hold one 'omp.scan'",
            ));
        };
        let mut scan = Scan { is_inclusive: point.group("exclusive_vars").is_empty(), variables: Vec::new() };
        for wrapper in scanning {
            for variable in self.variables(wrapper.op, Binding::REDUCTION) {
                let mut own = variable.outer;
                if !scan.variables.iter().any(|known| known.own == own) {
                    own = self.slot(self.recipe_type(self.recipe(variable.symbol)?)?);
                    scan.variables.push(Scanned { recipe: variable.symbol, original: variable.outer, own });
                }
                self.substitute(variable.inner, own);
            }
        }
        Ok(Some(scan))
    }

    pub(super) fn scan_iteration(
        &mut self,
        scan: Option<&Scan>,
        body: impl FnOnce(&mut Self) -> Attempt<()>,
    ) -> Attempt<()> {
        let Some(scan) = scan else { return body(self) };
        if scan.is_inclusive {
            self.begin_input(scan)?
        } else {
            self.show_prefix(scan)?
        }
        let outer = self.frame.scan.replace(scan.clone());
        body(self)?;
        self.frame.scan = outer;
        if scan.is_inclusive { Ok(()) } else { self.add_input(scan) }
    }

    /// `omp.scan`
    pub fn scan_point(&mut self) -> Attempt<()> {
        let scan =
            self.frame.scan.take().ok_or_else(|| unsupported(self.this(), "unless it is directly in its loop"))?;
        if !scan.is_inclusive {
            return self.begin_input(&scan);
        }
        self.add_input(&scan)?;
        self.show_prefix(&scan)
    }

    fn begin_input(&mut self, scan: &Scan) -> Attempt<()> {
        for &Scanned { recipe, original, own } in &scan.variables {
            let identity = self.identity(Reducer { recipe: self.recipe(recipe)?, is_by_reference: false }, original)?;
            self.store(identity, own);
        }
        Ok(())
    }

    fn add_input(&mut self, scan: &Scan) -> Attempt<()> {
        for &Scanned { recipe, original, own } in &scan.variables {
            self.combine(Reducer { recipe: self.recipe(recipe)?, is_by_reference: false }, original, own)?;
        }
        Ok(())
    }

    fn show_prefix(&mut self, scan: &Scan) -> Attempt<()> {
        for &Scanned { recipe, original, own } in &scan.variables {
            let ty = self.recipe_type(self.recipe(recipe)?)?;
            let prefix = self.load(ty, original);
            self.store(prefix, own);
        }
        Ok(())
    }
}
