//! The private and reduction variables of a construct.

use super::code::Lowerer;
use super::outline::Callback;
use super::recipes::arguments;
use super::runtime::Site;
use crate::convert::{Attempt, Values};
use crate::dialects::llvm::GepIndex::Static;
use crate::dialects::llvm::Predicate;
use crate::dialects::llvm::emit::Sign;
use crate::dialects::omp::attributes::REDUCTION_MODIFIER;
use crate::dialects::omp::clauses::{Binding, Bound, operands};
use crate::dialects::omp::key;
use crate::dialects::omp::ops::{private_region, reduction_region};
use crate::ir::{Flags, Op, OpRef, Opcode, Type, Value};

/// How a variable is reduced.
#[derive(Clone, Copy)]
pub(super) struct Reducer<'a> {
    pub recipe: OpRef<'a>,
    /// The recipe works on the variable's address, and not on what it holds.
    pub is_by_reference: bool,
}

#[derive(Clone, Copy)]
struct Reduction<'a> {
    reducer: Reducer<'a>,
    original: Value,
    own: Value,
}

/// The variables that a construct has made, and must finish with.
#[derive(Default)]
pub(super) struct Environment<'a> {
    privates: Vec<(OpRef<'a>, Value)>,
    reductions: Vec<Reduction<'a>>,
    /// The storage that came from an allocator, each with that allocator.
    allocated: Vec<[Value; 2]>,
    /// Tasks may take part in the reductions, in a task group that is still open.
    has_group: bool,
}

/// Who takes part in a construct's reductions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reducers {
    /// This thread alone.
    Alone,
    /// Every thread of the team or the league, so that the runtime may combine them as a tree.
    Team,
    /// Any threads.
    Unknown,
}

pub(super) fn reduction_modifier(op: OpRef<'_>) -> &'static str {
    REDUCTION_MODIFIER.keyword_of(op, key::REDUCTION_MOD)
}

impl<'a> Lowerer<'a> {
    pub fn variables(&self, op: Op, binding: Binding) -> Vec<Bound> {
        binding.variables(self.read().op(op))
    }

    /// Makes an op's private and reduction variables, and gives them to its region.
    pub fn enter_environment(&mut self, op: Op) -> Attempt<Environment<'a>> {
        let mut environment = Environment::default();
        for variable in self.variables(op, Binding::PRIVATE) {
            let (recipe, original) = (self.recipe(variable.symbol)?, self.lowered(variable.outer)?);
            let storage = self.storage(op, variable, self.recipe_type(recipe)?, &mut environment)?;
            let own = self.privatize(recipe, original, storage)?;
            self.substitute(variable.inner, own);
            environment.privates.push((recipe, own));
        }
        if self.read().op(op).has_attr(key::PRIVATE_NEEDS_BARRIER) {
            self.barrier(Site::IMPLICIT_BARRIER)?;
        }
        let modifier = reduction_modifier(self.read().op(op));
        if modifier == "inscan" {
            return Ok(environment);
        }
        for variable in self.variables(op, Binding::REDUCTION) {
            let (reducer, original) = (self.reducer(variable)?, self.lowered(variable.outer)?);
            let mut own = self.identity(reducer, original)?;
            if !reducer.is_by_reference {
                let storage = self.storage(op, variable, self.type_of(own), &mut environment)?;
                self.store(own, storage);
                own = storage;
            }
            self.substitute(variable.inner, own);
            environment.reductions.push(Reduction { reducer, original, own });
        }
        // Each thread has a group of its own, whose tasks reduce into that thread's copies.
        if modifier == "task" {
            environment.has_group = true;
            self.tell("__kmpc_taskgroup", &[])?;
            self.register_reductions(
                &environment.reductions.iter().map(|it| (it.reducer, it.own)).collect::<Vec<_>>(),
            )?;
        }
        Ok(environment)
    }

    /// Room for a variable: on the stack, unless the op's `allocate` clause lists it.
    fn storage(&mut self, op: Op, variable: Bound, ty: Type, environment: &mut Environment<'_>) -> Attempt<Value> {
        let op = self.read().op(op);
        let mut listed = operands(op, "allocate_vars").iter().zip(operands(op, "allocator_vars"));
        let Some((_, &handle)) = listed.find(|(listed, _)| **listed == variable.outer) else {
            return Ok(self.slot(ty));
        };
        let (mut allocator, size_type) = (self.lowered(handle)?, self.config.size_type());
        if !self.cx.is_pointer(self.type_of(allocator)) {
            let number = self.resize(allocator, size_type, Sign::Unsigned);
            allocator = self.cast(Opcode::IntToPtr, number, Type::PTR);
        }
        let alignment = self.config.layout.alignment(ty).unwrap_or(1) as i64;
        let args = [self.thread()?, self.splat(size_type, alignment), self.size_of(ty), allocator];
        let storage = self.evaluate("__kmpc_aligned_alloc", &args, Type::PTR)?;
        environment.allocated.push([storage, allocator]);
        Ok(storage)
    }

    /// Combines the reduction variables into their originals, and releases all the variables.
    pub fn leave_environment(&mut self, environment: &Environment<'a>, reducers: Reducers) -> Attempt<()> {
        if environment.has_group {
            self.tell("__kmpc_end_taskgroup", &[])?;
        }
        let reductions = &environment.reductions[..];
        match reducers {
            _ if reductions.is_empty() => {}
            Reducers::Alone => self.combine_all(reductions)?,
            Reducers::Team if !self.frame.cancellation.may_lose_threads() => self.reduce_in_team(reductions)?,
            Reducers::Team | Reducers::Unknown => {
                let lock = self.lock(b".combination");
                self.tell("__kmpc_critical", &[lock])?;
                self.combine_all(reductions)?;
                self.tell("__kmpc_end_critical", &[lock])?;
            }
        }
        for reduction in reductions {
            self.clean_up(reduction.reducer, reduction.own)?;
        }
        for &(recipe, own) in &environment.privates {
            self.perform(recipe, private_region::DEALLOC, &[own])?;
        }
        for &[storage, allocator] in &environment.allocated {
            let args = [self.thread()?, storage, allocator];
            self.call_c("__kmpc_free", &args, Type::VOID)?;
        }
        Ok(())
    }

    /// Makes a private variable in `storage`, and gives what stands for it.
    pub fn privatize(&mut self, recipe: OpRef<'_>, original: Value, storage: Value) -> Attempt<Value> {
        let ty = self.type_of(original);
        let mut own = if self.cx.is_pointer(ty) { self.in_space(storage, ty) } else { self.undef(ty) };
        for region in [private_region::INIT, private_region::COPY] {
            own = self.compute(recipe, region, &[original, own], ty)?.unwrap_or(own);
        }
        Ok(own)
    }

    pub fn reducer(&self, variable: Bound) -> Attempt<Reducer<'a>> {
        Ok(Reducer { recipe: self.recipe(variable.symbol)?, is_by_reference: variable.is_by_reference })
    }

    /// What a reduction starts from: a value or, by reference, an address.
    pub fn identity(&mut self, Reducer { recipe, is_by_reference }: Reducer<'_>, original: Value) -> Attempt<Value> {
        let ty = self.recipe_type(recipe)?;
        // Another thread may be combining into the original already, so it is read only on demand.
        let is_read = arguments(recipe, reduction_region::INIT).is_some_and(|args| recipe.body().is_used(args[0]));
        let model = match (is_by_reference, is_read) {
            (true, _) => original,
            (false, true) => self.load(ty, original),
            (false, false) => self.poison(ty),
        };
        let storage = self.compute(recipe, reduction_region::ALLOC, &[], ty)?;
        let args: Values = [model].into_iter().chain(storage).collect();
        Ok(self.compute(recipe, reduction_region::INIT, &args, ty)?.expect("a reduction has an initializer"))
    }

    /// Combines the variable at `from` into the one at `into`.
    pub fn combine(
        &mut self,
        Reducer { recipe, is_by_reference }: Reducer<'_>,
        into: Value,
        from: Value,
    ) -> Attempt<()> {
        if is_by_reference {
            return self.perform(recipe, reduction_region::COMBINER, &[into, from]);
        }
        let ty = self.recipe_type(recipe)?;
        let args = [self.load(ty, into), self.load(ty, from)];
        let combined = self.compute(recipe, reduction_region::COMBINER, &args, ty)?;
        self.store(combined.expect("a reduction has a combiner"), into);
        Ok(())
    }

    pub fn clean_up(&mut self, Reducer { recipe, is_by_reference }: Reducer<'_>, own: Value) -> Attempt<()> {
        if arguments(recipe, reduction_region::CLEANUP).is_none() {
            return Ok(());
        }
        let ty = self.recipe_type(recipe)?;
        let own = if is_by_reference { own } else { self.load(ty, own) };
        self.perform(recipe, reduction_region::CLEANUP, &[own])
    }

    fn combine_all(&mut self, reductions: &[Reduction<'_>]) -> Attempt<()> {
        reductions.iter().try_for_each(|it| self.combine(it.reducer, it.original, it.own))
    }

    /// The runtime either lets the threads combine in turn, or combines their lists in pairs and leaves the last step
    /// to one of them.
    fn reduce_in_team(&mut self, reductions: &[Reduction<'_>]) -> Attempt<()> {
        let combine_lists = self.helper(Callback::helper("reduce", &[Type::PTR; 2]), |this, lists| {
            for (position, reduction) in (0..).zip(reductions) {
                let [into, from] = [lists[0], lists[1]].map(|list| {
                    let place = this.gep(Type::PTR, list, &[Static(position)], Flags::INBOUNDS);
                    this.load(Type::PTR, place)
                });
                this.combine(reduction.reducer, into, from)?;
            }
            Ok(())
        })?;
        // The runtime sees copies of the values, so that the variables themselves can stay in registers.
        let mut shown = reductions.to_vec();
        for reduction in shown.iter_mut().filter(|reduction| !reduction.reducer.is_by_reference) {
            let ty = self.recipe_type(reduction.reducer.recipe)?;
            let value = self.load(ty, reduction.own);
            reduction.own = self.slot_holding(value);
        }
        let list = self.array_of(&shown.iter().map(|it| Values::from_elem(it.own, 1)).collect::<Vec<_>>());
        let size = self.size_of(self.cx.array_type(shown.len() as u64, Type::PTR));
        let (count, lock) = (self.int32(shown.len() as i64), self.lock(b".reduction"));
        let method = self.ask("__kmpc_reduce_nowait", &[count, size, list, combine_lists, lock], Type::I32)?;
        let is_ours = self.compare(Predicate::Eq, method, 1);
        self.when(is_ours, |this| {
            this.combine_all(&shown)?;
            this.tell("__kmpc_end_reduce_nowait", &[lock])
        })
    }
}
