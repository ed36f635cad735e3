//! The clauses that constructs share. An op is a list of them, from which its signature, format and properties follow.

use super::key;
use crate::ir::def::{Kind, Property, unit};
use crate::ir::{Attr, Key, OpRef, Opcode, Value};

/// One row for each clause: its operands, its syntax and its properties. A clause that gives the region arguments has
/// no syntax here, since the `region` directive writes it.
#[rustfmt::skip]
macro_rules! clause {
    (@ operands $operands:literal $format:literal [$($property:expr),*]) => { $operands };
    (@ format $operands:literal $format:literal [$($property:expr),*]) => { $format };
    (@ properties $operands:literal $format:literal [$($property:expr),*]) => { &[$($property),*] };

    (aligned $part:tt) => { clause!(@ $part "aligned_vars=variable*, " "|aligned({=aligned $aligned_vars})"
        [optional(key::ALIGNMENTS, ArrayOf(&Int(64)))]) };
    (allocate $part:tt) => { clause!(@ $part "allocate_vars=any*, allocator_vars=any*, "
        "|allocate({=allocate $allocate_vars})" []) };
    (atomic_control $part:tt) => { clause!(@ $part "" ""
        [optional(key::ATOMIC_CONTROL, Dialect("omp.atomic_control"))]) };
    (bare $part:tt) => { clause!(@ $part "" "|ompx_bare@bare" [unit(key::BARE)]) };
    (bind $part:tt) => { clause!(@ $part "" "|bind(@bind_kind)" [optional(key::BIND_KIND, Enum(&BIND))]) };
    (copyprivate $part:tt) => { clause!(@ $part "copyprivate_vars=variable*, "
        "|copyprivate({=copyprivate $copyprivate_vars})" [optional(key::COPYPRIVATE_SYMS, SYMBOLS)]) };
    (depend $part:tt) => { clause!(@ $part "depend_vars=variable*, " "|depend({=depend $depend_vars})"
        [optional(key::DEPEND_KINDS, ArrayOf(&Enum(&TASK_DEPENDENCE)))]) };
    (detach $part:tt) => { clause!(@ $part "event_handle=variable?, " "|detach($event_handle : %event_handle)" []) };
    (device $part:tt) => { clause!(@ $part "device=anyint?, " "|device($device : %device)" []) };
    (dist_schedule $part:tt) => { clause!(@ $part "dist_schedule_chunk_size=count?, "
        "|dist_schedule_static@dist_schedule_static\
         |dist_schedule_chunk_size($dist_schedule_chunk_size : %dist_schedule_chunk_size)"
        [unit(key::DIST_SCHEDULE_STATIC)]) };
    (element_type $part:tt) => { clause!(@ $part "" "" [required(key::ELEMENT_TYPE, Kind::Type)]) };
    (filter $part:tt) => { clause!(@ $part "filtered_thread_id=count?, "
        "|filter($filtered_thread_id : %filtered_thread_id)" []) };
    (final $part:tt) => { clause!(@ $part "final=i1?, " "|final($final)" []) };
    (grainsize $part:tt) => { clause!(@ $part "grainsize=count?, "
        "|grainsize({?@grainsize_mod, }$grainsize: %grainsize)" [optional(key::GRAINSIZE_MOD, Enum(&GRAINSIZE))]) };
    (has_device_addr $part:tt) => { clause!(@ $part "has_device_addr_vars=variable*, " "" []) };
    (hint $part:tt) => { clause!(@ $part "" "|hint({=hint @hint})" [optional(key::HINT, Int(64))]) };
    (host_eval $part:tt) => { clause!(@ $part "host_eval_vars=any*, " "" []) };
    (if $part:tt) => { clause!(@ $part "if_expr=i1?, " "|if($if_expr)" []) };
    (in_reduction $part:tt) => { clause!(@ $part "in_reduction_vars=variable*, " ""
        [optional(key::IN_REDUCTION_BYREF, Numbers(1)), optional(key::IN_REDUCTION_SYMS, SYMBOLS)]) };
    (is_device_ptr $part:tt) => { clause!(@ $part "is_device_ptr_vars=variable*, "
        "|is_device_ptr($is_device_ptr_vars : %is_device_ptr_vars)" []) };
    (linear $part:tt) => { clause!(@ $part "linear_vars=any*, linear_step_vars=i32*, " "|linear({=linear $linear_vars})"
        [optional(key::LINEAR_VAR_TYPES, ArrayOf(&Kind::Any))]) };
    (map $part:tt) => { clause!(@ $part "map_vars=variable*, " "|map_entries($map_vars : %map_vars)" []) };
    (map_arguments $part:tt) => { clause!(@ $part "map_vars=variable*, " ""
        [optional(key::PRIVATE_MAPS, Numbers(64))]) };
    (memory_order $part:tt) => { clause!(@ $part "" "|memory_order(@memory_order)"
        [optional(key::MEMORY_ORDER, Enum(&MEMORY_ORDER))]) };
    (mergeable $part:tt) => { clause!(@ $part "" "|mergeable@mergeable" [unit(key::MERGEABLE)]) };
    (nogroup $part:tt) => { clause!(@ $part "" "|nogroup@nogroup" [unit(key::NOGROUP)]) };
    (nontemporal $part:tt) => { clause!(@ $part "nontemporal_vars=variable*, "
        "|nontemporal($nontemporal_vars : %nontemporal_vars)" []) };
    (nowait $part:tt) => { clause!(@ $part "" "|nowait@nowait" [unit(key::NOWAIT)]) };
    (num_tasks $part:tt) => { clause!(@ $part "num_tasks=count?, "
        "|num_tasks({?@num_tasks_mod, }$num_tasks: %num_tasks)" [optional(key::NUM_TASKS_MOD, Enum(&NUM_TASKS))]) };
    (num_teams $part:tt) => { clause!(@ $part "num_teams_lower=anyint?, num_teams_upper=anyint?, "
        "|num_teams({?$num_teams_lower : %num_teams_lower} to $num_teams_upper : %num_teams_upper)" []) };
    (num_threads $part:tt) => { clause!(@ $part "num_threads=count?, " "|num_threads($num_threads : %num_threads)" []) };
    (order $part:tt) => { clause!(@ $part "" "|order({?@order_mod:}@order)"
        [optional(key::ORDER, Enum(&ORDER)), optional(key::ORDER_MOD, Enum(&ORDER_MODIFIER))]) };
    (ordered $part:tt) => { clause!(@ $part "" "|ordered(@ordered)" [optional(key::ORDERED, Int(64))]) };
    (par_level_simd $part:tt) => { clause!(@ $part "" "|par_level_simd@par_level_simd" [unit(key::PAR_LEVEL_SIMD)]) };
    (priority $part:tt) => { clause!(@ $part "priority=anyint?, " "|priority($priority : %priority)" []) };
    (private $part:tt) => { clause!(@ $part "private_vars=any*, " ""
        [optional(key::PRIVATE_SYMS, SYMBOLS), unit(key::PRIVATE_NEEDS_BARRIER)]) };
    (proc_bind $part:tt) => { clause!(@ $part "" "|proc_bind(@proc_bind_kind)"
        [optional(key::PROC_BIND_KIND, Enum(&PROC_BIND))]) };
    (reduction $part:tt) => { clause!(@ $part "reduction_vars=variable*, " "" [
        optional(key::REDUCTION_MOD, Enum(&REDUCTION_MODIFIER)), optional(key::REDUCTION_BYREF, Numbers(1)),
        optional(key::REDUCTION_SYMS, SYMBOLS)]) };
    (safelen $part:tt) => { clause!(@ $part "" "|safelen(@safelen)" [optional(key::SAFELEN, Int(64))]) };
    (scan $part:tt) => { clause!(@ $part "inclusive_vars=any*, exclusive_vars=any*, "
        "|inclusive($inclusive_vars : %inclusive_vars)|exclusive($exclusive_vars : %exclusive_vars)" []) };
    (schedule $part:tt) => { clause!(@ $part "schedule_chunk=any?, "
        "|schedule(@schedule_kind{? = $schedule_chunk : %schedule_chunk}{=schedule_modifiers})" [
        optional(key::SCHEDULE_KIND, Enum(&SCHEDULE)), optional(key::SCHEDULE_MOD, Enum(&SCHEDULE_MODIFIER)),
        unit(key::SCHEDULE_SIMD)]) };
    (simdlen $part:tt) => { clause!(@ $part "" "|simdlen(@simdlen)" [optional(key::SIMDLEN, Int(64))]) };
    (task_reduction $part:tt) => { clause!(@ $part "task_reduction_vars=variable*, " ""
        [optional(key::TASK_REDUCTION_BYREF, Numbers(1)), optional(key::TASK_REDUCTION_SYMS, SYMBOLS)]) };
    (thread_limit $part:tt) => { clause!(@ $part "thread_limit=anyint?, "
        "|thread_limit($thread_limit : %thread_limit)" []) };
    (untied $part:tt) => { clause!(@ $part "" "|untied@untied" [unit(key::UNTIED)]) };
    (use_device $part:tt) => { clause!(@ $part "use_device_addr_vars=variable*, use_device_ptr_vars=variable*, " "" []) };
}

/// An op that has these clauses, between two more pieces of format.
macro_rules! with_clauses {
    ($before:literal, [$($clause:tt)*], $after:literal) => {{
        const LISTS: &[&[Property]] = &[$(clause!($clause properties)),*];
        const PROPERTIES: [Property; total(LISTS)] = joined(LISTS);
        op(concat!($(clause!($clause operands),)* "->"))
            .format(concat!($before, "{", $(clause!($clause format),)* "}", $after))
            .with(&PROPERTIES)
    }};
}

pub(super) use {clause, with_clauses};

pub(super) const SYMBOLS: Kind = Kind::ArrayOf(&Kind::SymbolPath);

pub(super) const fn total(lists: &[&[Property]]) -> usize {
    match lists {
        [first, rest @ ..] => first.len() + total(rest),
        [] => 0,
    }
}

pub(super) const fn joined<const N: usize>(lists: &[&[Property]]) -> [Property; N] {
    let (mut all, mut list, mut within, mut at) = ([unit(key::NAME); N], 0, 0, 0);
    while at < N {
        if within == lists[list].len() {
            (list, within) = (list + 1, 0);
        } else {
            all[at] = lists[list][within];
            (at, within) = (at + 1, within + 1);
        }
    }
    all
}

/// The operands of a clause, which are none if the op cannot have it.
pub(super) fn operands<'a>(op: OpRef<'a>, group: &str) -> &'a [Value] {
    let position = op.opcode().signature().operands.iter().position(|it| it.name == group);
    position.map_or(&[], |position| op.group(position))
}

/// The operand of a clause that has at most one.
pub(super) fn operand(op: OpRef<'_>, group: &str) -> Option<Value> {
    operands(op, group).first().copied()
}

/// A clause that gives the op's region an argument for each of its variables.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Binding {
    pub keyword: &'static str,
    pub group: &'static str,
    /// The property that names a recipe for each variable.
    pub symbols: Option<Key>,
    /// The property that says which variables are reduced by reference.
    pub by_reference: Option<Key>,
}

/// A variable of such a clause.
#[derive(Clone, Copy)]
pub(super) struct Bound {
    pub outer: Value,
    pub inner: Value,
    pub symbol: Option<Attr>,
    pub is_by_reference: bool,
}

impl Binding {
    pub const HAS_DEVICE_ADDR: Self = Self::plain("has_device_addr", "has_device_addr_vars");
    pub const HOST_EVAL: Self = Self::plain("host_eval", "host_eval_vars");
    pub const IN_REDUCTION: Self =
        Self::plain("in_reduction", "in_reduction_vars").reducing(key::IN_REDUCTION_SYMS, key::IN_REDUCTION_BYREF);
    pub const MAP: Self = Self::plain("map_entries", "map_vars");
    pub const PRIVATE: Self = Self { symbols: Some(key::PRIVATE_SYMS), ..Self::plain("private", "private_vars") };
    pub const REDUCTION: Self =
        Self::plain("reduction", "reduction_vars").reducing(key::REDUCTION_SYMS, key::REDUCTION_BYREF);
    pub const TASK_REDUCTION: Self = Self::plain("task_reduction", "task_reduction_vars")
        .reducing(key::TASK_REDUCTION_SYMS, key::TASK_REDUCTION_BYREF);
    pub const USE_DEVICE_ADDR: Self = Self::plain("use_device_addr", "use_device_addr_vars");
    pub const USE_DEVICE_PTR: Self = Self::plain("use_device_ptr", "use_device_ptr_vars");

    /// In the order of the region's arguments.
    const ALL: [Self; 9] = [
        Self::HAS_DEVICE_ADDR,
        Self::HOST_EVAL,
        Self::IN_REDUCTION,
        Self::MAP,
        Self::PRIVATE,
        Self::REDUCTION,
        Self::TASK_REDUCTION,
        Self::USE_DEVICE_ADDR,
        Self::USE_DEVICE_PTR,
    ];

    const fn plain(keyword: &'static str, group: &'static str) -> Self {
        Self { keyword, group, symbols: None, by_reference: None }
    }

    const fn reducing(self, symbols: Key, by_reference: Key) -> Self {
        Self { symbols: Some(symbols), by_reference: Some(by_reference), ..self }
    }

    /// Those that an op can have.
    pub fn of(opcode: Opcode) -> impl Iterator<Item = Self> {
        let has_group = move |it: &Self| opcode.signature().operands.iter().any(|group| group.name == it.group);
        Self::ALL.into_iter().filter(has_group).filter(move |&it| it != Self::MAP || opcode == super::Omp::Target)
    }

    /// The clause's variables in an op. They stop short if its region has too few arguments.
    pub fn variables(self, op: OpRef<'_>) -> Vec<Bound> {
        let earlier = Self::of(op.opcode()).take_while(|&it| it != self).map(|it| op.group(it.group).len());
        let inner = region_arguments(op).iter().skip(earlier.sum());
        let symbols = self.symbols.map_or(&[][..], |key| op.items_attr(key));
        let by_reference = self.by_reference.map_or(&[][..], |key| op.numbers_attr(key));
        let bound = |(at, (&outer, &inner)): (usize, _)| Bound {
            outer,
            inner,
            symbol: symbols.get(at).copied(),
            is_by_reference: by_reference.get(at).is_some_and(|&flag| flag != 0),
        };
        operands(op, self.group).iter().zip(inner).enumerate().map(bound).collect()
    }
}

/// The arguments of an op's first region.
pub(super) fn region_arguments(op: OpRef<'_>) -> &[Value] {
    op.blocks().next().map_or(&[], |entry| op.body().block_args(entry))
}
