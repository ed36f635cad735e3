//! What the runtime keeps for a task: its `kmp_task_t`, then the private variables, then the captured values.
//!
//! A private variable is made by the thread that creates the task, while the original still exists. One allocation
//! holds all of it, and the runtime calls the destructor even for a task that it discards.

use super::super::cancellation::Cancelled;
use super::super::code::Lowerer;
use super::super::outline::Callback;
use super::super::recipes::{arguments, yielded};
use crate::convert::Attempt;
use crate::dialects::omp::clauses::{Binding, Bound};
use crate::dialects::omp::key;
use crate::dialects::omp::ops::private_region::{COPY, DEALLOC, INIT};
use crate::ir::{OpRef, Str, Type, Value};

/// The fields of `kmp_task_t`.
const HEADER: [Type; 5] = [Type::PTR, Type::PTR, Type::I32, Type::PTR, Type::PTR];
const DESTRUCTOR_FIELD: usize = 3;
const PRIORITY_FIELD: usize = 4;

const TIED: i64 = 0x1;
const FINAL: i64 = 0x2;
const HAS_DESTRUCTOR: i64 = 0x8;
const HAS_PRIORITY: i64 = 0x20;
const DETACHABLE: i64 = 0x40;

/// The runtime calls a task's code and its destructor with the thread and the task.
const ROUTINE_PARAMS: &[Type] = &[Type::I32, Type::PTR];

/// A private variable in the record.
#[derive(Clone, Copy)]
struct Kept<'a> {
    recipe: OpRef<'a>,
    variable: Bound,
    storage: usize,
    /// The field for what stands for the variable, unless that is the address of its storage.
    value: Option<usize>,
}

struct Layout<'a> {
    fields: Vec<Type>,
    kept: Vec<Kept<'a>>,
    /// The private variables that need no code, and so live on the task's stack.
    plain: Vec<(OpRef<'a>, Bound)>,
}

/// A task that is ready to start.
pub(crate) struct Task<'a> {
    pub address: Value,
    pub function: Str,
    /// The addresses of the fields that follow the runtime's own.
    pub extras: Vec<Value>,
    layout: Layout<'a>,
}

fn yields_its_storage(recipe: OpRef<'_>) -> bool {
    let keeps = |region| arguments(recipe, region).is_none_or(|args| yielded(recipe, region).all(|it| it == args[1]));
    keeps(INIT) && keeps(COPY)
}

impl<'a> Lowerer<'a> {
    /// Makes a task for the current op, with more fields of the types `extras`. `run` gets their addresses.
    pub fn new_task(
        &mut self,
        purpose: &'static str,
        extras: &[Type],
        run: impl FnOnce(&mut Self, &[Value]) -> Attempt<()>,
    ) -> Attempt<Task<'a>> {
        let (op, layout) = (self.current, self.layout(extras)?);
        let callback = Callback { purpose, params: ROUTINE_PARAMS, result: Type::I32, record: (1, &layout.fields) };
        let function = self.outline(callback, |this, params| {
            this.frame.thread = Some(params[0]);
            this.hoist_allocations(this.this().regions()[0]);
            this.bind_privates(&layout, params[1])?;
            this.join_reductions()?;
            let (extras, end) = (this.extras(&layout, params[1], extras.len()), this.new_block(&[]));
            this.leaving_for(Cancelled::Taskgroup, end, |this| run(this, &extras))?;
            this.fall_into(end, &[]);
            Ok(())
        })?;
        let destructor = self.destructor(&layout)?;
        let (priority, event) = (self.clause_as(op, "priority", Type::I32)?, self.clause(op, "event_handle")?);
        let stated = [
            (TIED, !self.this().has_attr(key::UNTIED)),
            (HAS_DESTRUCTOR, destructor.is_some()),
            (HAS_PRIORITY, priority.is_some()),
            (DETACHABLE, event.is_some()),
        ];
        let bits = stated.iter().filter(|flag| flag.1).map(|flag| flag.0).sum();
        let mut flags = self.int32(bits);
        if let Some(is_final) = self.clause(op, "final")? {
            let with_final = self.int32(bits | FINAL);
            flags = self.select(is_final, with_final, flags);
        }
        let size_type = self.config.size_type();
        let args = [flags, self.size_of(function.record), self.splat(size_type, 0), self.function_address(&function)];
        let address = self.ask("__kmpc_omp_task_alloc", &args, Type::PTR)?;

        // The handle may itself be firstprivate, so it comes first.
        if let Some(handle) = event {
            let event = self.ask("__kmpc_task_allow_completion_event", &[address], Type::PTR)?;
            self.store(event, handle);
        }
        for (position, value) in [(DESTRUCTOR_FIELD, destructor), (PRIORITY_FIELD, priority)] {
            if let Some(value) = value {
                let place = self.task_field(&layout, address, position);
                self.store(value, place);
            }
        }
        self.store_captured(&function, address)?;
        for &kept in &layout.kept {
            let original = self.lowered(kept.variable.outer)?;
            self.make_private(&layout, kept, original, address)?;
        }
        Ok(Task { address, function: function.name, extras: self.extras(&layout, address, extras.len()), layout })
    }

    /// The function that gives the runtime's bitwise copy of a task its own private variables, or null.
    pub fn duplicator(&mut self, Task { layout, .. }: &Task<'_>) -> Attempt<Value> {
        if layout.kept.is_empty() {
            return Ok(self.zero(Type::PTR));
        }
        self.helper(Callback::helper("duplicate", &[Type::PTR, Type::PTR, Type::I32]), |this, tasks| {
            for &kept in &layout.kept {
                let original = this.private_in(layout, kept, tasks[1]);
                this.make_private(layout, kept, original, tasks[0])?;
            }
            Ok(())
        })
    }

    fn layout(&self, extras: &[Type]) -> Attempt<Layout<'a>> {
        let mut layout = Layout { fields: [&HEADER, extras].concat(), kept: Vec::new(), plain: Vec::new() };
        for variable in self.variables(self.current, Binding::PRIVATE) {
            let (recipe, ty) = (self.recipe(variable.symbol)?, self.config.lower_type(self.type_of(variable.outer))?);
            if ty == Type::PTR && [INIT, COPY, DEALLOC].iter().all(|&region| arguments(recipe, region).is_none()) {
                layout.plain.push((recipe, variable));
                continue;
            }
            let storage = layout.fields.len();
            let value = (ty != Type::PTR || !yields_its_storage(recipe)).then_some(storage + 1);
            layout.fields.push(self.recipe_type(recipe)?);
            layout.fields.extend(value.map(|_| ty));
            layout.kept.push(Kept { recipe, variable, storage, value });
        }
        Ok(layout)
    }

    fn task_field(&mut self, layout: &Layout<'_>, task: Value, position: usize) -> Value {
        self.field(self.cx.struct_type(&layout.fields), task, position)
    }

    fn extras(&mut self, layout: &Layout<'_>, task: Value, count: usize) -> Vec<Value> {
        (HEADER.len()..HEADER.len() + count).map(|position| self.task_field(layout, task, position)).collect()
    }

    fn private_in(&mut self, layout: &Layout<'_>, kept: Kept<'_>, task: Value) -> Value {
        let place = self.task_field(layout, task, kept.value.unwrap_or(kept.storage));
        kept.value.map_or(place, |position| self.load(layout.fields[position], place))
    }

    fn make_private(&mut self, layout: &Layout<'_>, kept: Kept<'_>, original: Value, task: Value) -> Attempt<()> {
        let storage = self.task_field(layout, task, kept.storage);
        let own = self.privatize(kept.recipe, original, storage)?;
        if let Some(position) = kept.value {
            let place = self.task_field(layout, task, position);
            self.store(own, place);
        }
        Ok(())
    }

    fn bind_privates(&mut self, layout: &Layout<'_>, task: Value) -> Attempt<()> {
        for &kept in &layout.kept {
            let own = self.private_in(layout, kept, task);
            self.substitute(kept.variable.inner, own);
        }
        for &(recipe, variable) in &layout.plain {
            let own = self.slot(self.recipe_type(recipe)?);
            self.substitute(variable.inner, own);
        }
        Ok(())
    }

    fn destructor(&mut self, layout: &Layout<'_>) -> Attempt<Option<Value>> {
        let released: Vec<_> = layout.kept.iter().filter(|kept| arguments(kept.recipe, DEALLOC).is_some()).collect();
        if released.is_empty() {
            return Ok(None);
        }
        let callback = Callback { result: Type::I32, ..Callback::helper("release", ROUTINE_PARAMS) };
        let release = |this: &mut Self, params: &[Value]| {
            for &kept in released {
                let own = this.private_in(layout, kept, params[1]);
                this.perform(kept.recipe, DEALLOC, &[own])?;
            }
            Ok(())
        };
        self.helper(callback, release).map(Some)
    }
}
