//! What we do not lower. Each is an error that names it, before any code changes.

use super::data::reduction_modifier;
use super::module::offloading;
use crate::Diagnostic;
use crate::convert::{Attempt, Config};
use crate::dialects::omp::attributes::SCHEDULE;
use crate::dialects::omp::clauses::{Binding, operands};
use crate::dialects::omp::structure::{is_omp, members};
use crate::dialects::omp::{Omp, key};
use crate::ir::OpRef;
use crate::ir::def::Traits;

pub(super) fn unsupported(op: OpRef<'_>, detail: &str) -> Diagnostic {
    Diagnostic::error(format!("cannot lower '{}' {detail}", op.name())).at(op)
}

fn has_reference(op: OpRef<'_>, binding: Binding) -> bool {
    binding.variables(op).iter().any(|variable| variable.is_by_reference)
}

fn allocates_own_variables(op: OpRef<'_>) -> bool {
    let is_task = matches!(op.opcode(), Omp::Task | Omp::Taskloop | Omp::Target);
    let is_own = |&listed: &_| {
        let variables = [Binding::PRIVATE, Binding::REDUCTION].map(|binding| binding.variables(op)).concat();
        variables.iter().any(|variable| variable.outer == listed && !variable.is_by_reference)
    };
    operands(op, "allocate_vars").iter().all(|listed| !is_task && reduction_modifier(op) != "inscan" && is_own(listed))
}

fn has_task_reduction_by_reference(op: OpRef<'_>) -> bool {
    let own = (op.opcode() == Omp::Taskloop).then_some(Binding::REDUCTION);
    let mut bindings = [Binding::IN_REDUCTION, Binding::TASK_REDUCTION].into_iter().chain(own);
    bindings.any(|binding| has_reference(op, binding))
}

fn has_typed_linear_variables(op: OpRef<'_>) -> bool {
    let (cx, variables) = (op.context(), operands(op, "linear_vars"));
    let is_integer = |&ty: &_| cx.as_type(ty).and_then(|ty| cx.int_width(ty)).is_some();
    let types = op.items_attr(key::LINEAR_VAR_TYPES);
    variables.is_empty()
        || !types.is_empty() && types.iter().all(is_integer) && op.types_of(variables).all(|ty| cx.is_pointer(ty))
}

fn reduces_pointers(op: OpRef<'_>) -> bool {
    let groups = [Binding::REDUCTION, Binding::IN_REDUCTION, Binding::TASK_REDUCTION].map(|it| operands(op, it.group));
    groups.into_iter().flat_map(|group| op.types_of(group)).all(|ty| op.context().is_pointer(ty))
}

fn is_tiled_doacross(op: OpRef<'_>) -> bool {
    op.int_attr(key::ORDERED) > Some(0) && members(op).any(|nest| nest.has_attr(key::TILE_SIZES))
}

type Test = fn(OpRef<'_>) -> bool;

#[rustfmt::skip]
const REFUSED: &[(Test, &str)] = &[
    (|op| matches!(op.opcode(), Omp::TargetAllocmem | Omp::TargetFreemem), "without a device, and offloading is not supported"),
    (|op| op.has_attr(key::BARE), "with the clause 'ompx_bare', which needs a device"),
    (|op| op.opcode() == Omp::AllocateDir, "as a directive; use the clause 'allocate'"),
    (|op| !allocates_own_variables(op), "with the clause 'allocate' on a task, or on a variable that is shared or 'byref'"),
    (|op| reduction_modifier(op) == "inscan" && !matches!(op.opcode(), Omp::Wsloop | Omp::Simd), "with the reduction modifier 'inscan'"),
    (|op| reduction_modifier(op) != "defaultmod" && has_reference(op, Binding::REDUCTION), "with both 'byref' and a reduction modifier"),
    (has_task_reduction_by_reference, "with a task reduction that is 'byref'"),
    (|op| !reduces_pointers(op), "with a reduction variable that is not an '!llvm.ptr'"),
    (|op| !has_typed_linear_variables(op), "with a 'linear' variable that 'linear_var_types' does not give an integer type"),
    (|op| SCHEDULE.keyword_of(op, key::SCHEDULE_KIND) == "distribute", "with the schedule 'distribute'"),
    (|op| op.numbers_attr(key::TILE_SIZES).iter().any(|&size| size <= 0), "with a size in 'tiles' that is not positive"),
    (is_tiled_doacross, "with both 'tiles' and an 'ordered' depth"),
];

pub(super) fn check(op: OpRef<'_>, config: &Config) -> Attempt<()> {
    if let Some(reason) = offloading(op.context(), config.module_attrs) {
        return Err(reason.at(op));
    }
    if let Some((_, detail)) = REFUSED.iter().find(|(applies, _)| applies(op)) {
        return Err(unsupported(op, detail));
    }
    match op.parent() {
        Some(parent) if is_omp(parent) || parent.is(Traits::FUNCTION) && parent.parent().is_none() => Ok(()),
        Some(parent) => Err(unsupported(op, &format!("inside '{}'; lower that first", parent.name()))),
        None => Err(unsupported(op, "outside a function")),
    }
}

/// A construct in a recipe could use that recipe again, without end.
pub(super) fn check_recipe(recipe: OpRef<'_>) -> Attempt<()> {
    let has_recipes = |op: &OpRef<'_>| is_omp(*op) && Binding::of(op.opcode()).next().is_some();
    match recipe.walk().skip(1).find(has_recipes) {
        Some(construct) => Err(unsupported(construct, &format!("inside '{}'", recipe.name()))),
        None => Ok(()),
    }
}
