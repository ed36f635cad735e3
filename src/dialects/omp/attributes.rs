//! The dialect's enumerations, attributes and types.

use super::syntax::{MAP_FLAG_SET, REQUIREMENT_SET};
use crate::ir::TypeData;
use crate::ir::def::shape::Holds::{Any, Bool, Of, Unsigned, Word};
use crate::ir::def::shape::Style;
use crate::ir::def::{Shape, TypeClass, enumerations, shapes};

enumerations! {
    BIND in Dialect("omp.bindkind"): "parallel" 0, "teams" 1, "thread" 2;
    CANCELLED in Dialect("omp.cancellationconstructtype"): "parallel" 0, "loop" 1, "sections" 2, "taskgroup" 3;
    CAPTURE in Dialect("omp.variable_capture_kind"): "This" 0, "ByRef" 1, "ByCopy" 2, "VLAType" 3;
    DATA_SHARING in Dialect("omp.data_sharing_type"): "private" 0, "firstprivate" 1;
    DECLARED_CAPTURE in Dialect("omp.capture_clause"): "none" 0, "to" 1, "link" 2, "enter" 3;
    DEVICE_TYPE in Dialect("omp.device_type"): "any" 0, "host" 1, "nohost" 2;
    DOACROSS in Dialect("omp.clause_depend"): "dependsource" 0, "dependsink" 1;
    GRAINSIZE in Dialect("omp.grainsizetype"): "strict" 0;
    MEMORY_ORDER in Dialect("omp.memoryorderkind"): "seq_cst" 0, "acq_rel" 1, "acquire" 2, "release" 3, "relaxed" 4;
    NUM_TASKS in Dialect("omp.numtaskstype"): "strict" 0;
    NUM_THREADS in Dialect("omp.numthreadstype"): "strict" 0;
    ORDER in Dialect("omp.orderkind"): "concurrent" 1;
    ORDER_MODIFIER in Dialect("omp.order_mod"): "reproducible" 0, "unconstrained" 1;
    PROC_BIND in Dialect("omp.procbindkind"): "primary" 0, "master" 1, "close" 2, "spread" 3;
    REDUCTION_MODIFIER in Dialect("omp.reduction_modifier"): "defaultmod" 0, "inscan" 1, "task" 2;
    SCHEDULE in Dialect("omp.schedulekind"): "static" 0, "dynamic" 1, "guided" 2, "auto" 3, "runtime" 4, "distribute" 5;
    SCHEDULE_MODIFIER in Dialect("omp.sched_mod"): "none" 0, "monotonic" 1, "nonmonotonic" 2, "simd" 3;
    TASK_DEPENDENCE in Dialect("omp.clause_task_depend"): "taskdependin" 0, "taskdependout" 1, "taskdependinout" 2,
        "taskdependmutexinoutset" 3, "taskdependinoutset" 4;

    /// Bits, with the numbers that the runtime takes.
    HINTS in Int(64): "uncontended" 1, "contended" 2, "nonspeculative" 4, "speculative" 8;
    /// Bits.
    REQUIREMENTS in Int(64): "reverse_offload" 1, "unified_address" 2, "unified_shared_memory" 4,
        "dynamic_allocators" 8;
    /// Bits, as `#omp<clause_map_flags …>` spells them.
    MAP_FLAGS in Int(64): "storage" 1, "to" 2, "from" 4, "always" 8, "del" 16, "return_param" 32, "priv" 64,
        "literal" 128, "implicit" 256, "close" 512, "present" 1024, "ompx_hold" 2048, "attach" 4096,
        "attach_always" 8192, "attach_none" 16384, "attach_auto" 32768, "ref_ptr" 65536, "ref_ptee" 131072,
        "ref_ptr_ptee" 262144, "is_device_ptr" 524288;
    /// The same bits, as `map_clauses(…)` spells them, in its order.
    MAP_CLAUSES in Int(64): "always" 8, "implicit" 256, "ompx_hold" 2048, "close" 512, "present" 1024, "tofrom" 6,
        "to" 2, "from" 4, "delete" 16, "return_param" 32, "storage" 1, "private" 64, "literal" 128, "attach" 4096,
        "attach_always" 8192, "attach_none" 16384, "attach_auto" 32768, "ref_ptr" 65536, "ref_ptee" 131072,
        "ref_ptr_ptee" 262144, "is_device_ptr" 524288;
}

pub(super) const MAP_FLAGS_NAME: &str = "omp.clause_map_flags";

const PARENTHESIZED: Style = Style::between(&["(", ")"]);

#[rustfmt::skip]
pub(super) const ATTRIBUTES: &[Shape] = shapes! {
    "omp.bindkind" = Style::PLAIN, { value: Word(&BIND, "binding") };
    "omp.cancellationconstructtype" = Style::PLAIN, { value: Word(&CANCELLED, "construct") };
    "omp.grainsizetype" = Style::PLAIN, { value: Word(&GRAINSIZE, "grainsize modifier") };
    "omp.memoryorderkind" = Style::PLAIN, { value: Word(&MEMORY_ORDER, "memory order") };
    "omp.numtaskstype" = Style::PLAIN, { value: Word(&NUM_TASKS, "num_tasks modifier") };
    "omp.numthreadstype" = Style::PLAIN, { value: Word(&NUM_THREADS, "num_threads modifier") };
    "omp.orderkind" = Style::PLAIN, { value: Word(&ORDER, "order") };
    "omp.order_mod" = Style::PLAIN, { value: Word(&ORDER_MODIFIER, "order modifier") };
    "omp.procbindkind" = Style::PLAIN, { value: Word(&PROC_BIND, "thread affinity") };
    "omp.schedulekind" = Style::PLAIN, { value: Word(&SCHEDULE, "schedule") };
    "omp.sched_mod" = Style::PLAIN, { value: Word(&SCHEDULE_MODIFIER, "schedule modifier") };

    "omp.capture_clause" = PARENTHESIZED, { value: Word(&DECLARED_CAPTURE, "capture clause") };
    "omp.clause_depend" = PARENTHESIZED, { value: Word(&DOACROSS, "dependence") };
    "omp.clause_task_depend" = PARENTHESIZED, { value: Word(&TASK_DEPENDENCE, "dependence") };
    "omp.device_type" = PARENTHESIZED, { value: Word(&DEVICE_TYPE, "device type") };
    "omp.reduction_modifier" = PARENTHESIZED, { value: Word(&REDUCTION_MODIFIER, "reduction modifier") };
    "omp.variable_capture_kind" = PARENTHESIZED, { value: Word(&CAPTURE, "capture") };
    "omp.data_sharing_type" = Style::between(&["{type = ", "}"]), { value: Word(&DATA_SHARING, "data sharing") };

    "omp.clause_map_flags" = Style::custom(&MAP_FLAG_SET), { value: Any };
    "omp.clause_requires" = Style::custom(&REQUIREMENT_SET), { value: Any };

    "omp.atomic_control" = Style::NAMED, { ignore_denormal_mode ~ Bool, fine_grained_memory ~ Bool, remote_memory ~ Bool };
    "omp.declaretarget" = Style::NAMED, {
        device_type? Of("omp.device_type"), capture_clause? Of("omp.capture_clause"), automap? Bool
    };
    "omp.flags" = Style::NAMED, {
        debug_kind ~ Unsigned(32), assume_teams_oversubscription ~ Bool, assume_threads_oversubscription ~ Bool,
        assume_no_thread_state ~ Bool, assume_no_nested_parallelism ~ Bool, no_gpu_lib ~ Bool,
        openmp_device_version? Unsigned(32)
    };
    "omp.version" = Style::NAMED, { version: Unsigned(32) };
};

pub(super) const TYPES: &[Shape] = shapes! {
    "omp.cli", "omp.map_bounds_ty" = Style::BARE, {};
};

pub(super) const CLASSES: &[TypeClass] = &[
    TypeClass {
        word: "variable",
        description: "OpenMP-compatible variable type",
        // A dialect that we do not know, such as Flang's, may have references of its own.
        contains: |cx, ty| {
            matches!(cx.type_data(ty), TypeData::Ptr(_) | TypeData::MemRef { .. } | TypeData::Foreign(_))
        },
    },
    TypeClass { word: "count", description: "integer or index", contains: |cx, ty| cx.int_width(ty).is_some() },
];
