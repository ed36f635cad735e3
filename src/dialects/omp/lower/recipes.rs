//! Running the regions of `omp.private` and `omp.declare_reduction`.

use rustc_hash::FxHashMap;

use super::code::Lowerer;
use super::refusals;
use crate::Diagnostic;
use crate::convert::{Attempt, Survey};
use crate::dialects::omp::{Omp, key};
use crate::ir::def::Traits;
use crate::ir::{Attr, Body, Loc, OpRef, Str, Type, Value};

struct Recipes(FxHashMap<Str, Body>);

pub(crate) const SURVEY: Survey = Survey(|scope, bodies| {
    let recipes = bodies.iter().filter(|body| matches!(body.root().opcode(), Omp::Private | Omp::DeclareReduction));
    scope.learn(|_| Recipes(recipes.filter_map(|body| Some((body.root().symbol_name()?, body.clone()))).collect()));
});

/// The arguments of one of a recipe's regions, unless it is empty.
pub(super) fn arguments(recipe: OpRef<'_>, region: usize) -> Option<&[Value]> {
    recipe.body().entry_block(recipe.regions()[region]).map(|entry| recipe.body().block_args(entry))
}

/// The values that one of a recipe's regions may yield.
pub(super) fn yielded(recipe: OpRef<'_>, region: usize) -> impl Iterator<Item = Value> {
    let body = recipe.body();
    let terminators = body.blocks(recipe.regions()[region]).filter_map(|block| body.last_op(block));
    terminators
        .map(|last| body.op(last))
        .filter(|last| last.opcode() == Omp::Yield)
        .flat_map(|last| last.operands())
        .copied()
}

impl<'a> Lowerer<'a> {
    pub fn recipe(&self, symbol: Option<Attr>) -> Attempt<OpRef<'a>> {
        let (name, recipes) = (symbol.and_then(|symbol| self.cx.as_symbol(symbol)), self.scope.fact::<Recipes>());
        let found = name.zip(recipes).and_then(|(name, recipes)| recipes.0.get(&name));
        let recipe = found.ok_or_else(|| Diagnostic::error("a recipe must be in the same module as its user"))?.root();
        refusals::check_recipe(recipe).map(|()| recipe)
    }

    /// The lowered type that a recipe is for.
    pub fn recipe_type(&self, recipe: OpRef<'_>) -> Attempt<Type> {
        self.config.lower_type(recipe.type_attr(key::TYPE).unwrap_or(Type::VOID))
    }

    /// Appends the code of one of a recipe's regions, and gives the value of type `result` that it yields.
    pub fn compute(
        &mut self,
        recipe: OpRef<'_>,
        region: usize,
        args: &[Value],
        result: Type,
    ) -> Attempt<Option<Value>> {
        Ok(self.expand(recipe, region, args, &[result])?.first().copied())
    }

    /// The same, for its effects alone.
    pub fn perform(&mut self, recipe: OpRef<'_>, region: usize, args: &[Value]) -> Attempt<()> {
        self.expand(recipe, region, args, &[]).map(drop)
    }

    fn expand(&mut self, recipe: OpRef<'_>, region: usize, args: &[Value], results: &[Type]) -> Attempt<Vec<Value>> {
        if arguments(recipe, region).is_none() {
            return Ok(Vec::new());
        }
        let (current, loc) = (self.current, self.this().loc());
        let body = self.body();
        let copy = body.add_region(current);
        // A recipe belongs to no function, so its code counts as part of the construct.
        for block in body.append_copies(recipe.body(), recipe.regions()[region], copy) {
            for arg in body.block_args(block).to_vec() {
                body.set_arg_loc(arg, Loc::NONE);
            }
            for op in body.ops(block).flat_map(OpRef::walk).map(OpRef::id).collect::<Vec<_>>() {
                if body.op(op).is(Traits::DEBUG) { body.erase_op(op) } else { body.set_loc(op, loc) }
            }
        }
        self.hoist_allocations(copy);
        Ok(self.inline(copy, args, results)?.to_vec())
    }
}
