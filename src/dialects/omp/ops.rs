//! The ops. Nearly all may synchronise threads or run code on others, so they state no effects: each may do anything.

use super::attributes::*;
use super::clauses::{SYMBOLS, clause, joined, total, with_clauses};
use super::verify::{atomics, constructs, devices, loops, recipes, synchronization, transformations};
use super::{key, syntax};
use crate::ir::def::Count::Exactly;
use crate::ir::def::Kind::{ArrayOf, Dialect, Enum, Int, Numbers, Symbol};
use crate::ir::def::{Kind, OpDef, Property, Traits, defaulted, defaults_to, op, ops, optional, required, unit};
use crate::verify::{Verify, VerifyAfterRegions};

/// The opcodes of the dialect.
pub(crate) struct Omp;

/// The regions of `omp.private`.
pub(super) mod private_region {
    pub const INIT: usize = 0;
    pub const COPY: usize = 1;
    pub const DEALLOC: usize = 2;
}

/// The regions of `omp.declare_reduction`.
pub(super) mod reduction_region {
    pub const ALLOC: usize = 0;
    pub const INIT: usize = 1;
    pub const COMBINER: usize = 2;
    pub const ATOMIC: usize = 3;
    pub const CLEANUP: usize = 4;
    pub const DATA_POINTER: usize = 5;
}

/// An op with clauses and a region whose arguments they give.
macro_rules! construct {
    ($($clause:tt)*) => {
        with_clauses!("", [$($clause)*], " {=region} {attrs}").regions(1).sized().on(&Verify(constructs::clauses))
    };
}

/// The same, where the region holds only a loop nest or another such op.
macro_rules! loop_wrapper {
    ($($clause:tt)*) => {
        construct!($($clause)*).is(Traits::NO_TERMINATOR).on(&VerifyAfterRegions(loops::wrapper))
    };
}

const NAME: Property = required(key::SYM_NAME, Kind::String);
const TYPE: Property = required(key::TYPE, Kind::Type);
const CONSTRUCT_TYPE: Property = required(key::CANCEL_DIRECTIVE, Enum(&CANCELLED));
const STANDALONE: OpDef = op("->").format("{attrs}");
const BLOCK: OpDef = op("->").format("&0 {attrs}").regions(1);
const RECIPE: OpDef = op("->").is(Traits::SYMBOL).is(Traits::ISOLATED);

ops! {
    "omp." as pub(crate) Omp;

    Terminator "terminator" = STANDALONE.terminator(Exactly(0)).pure();
    Yield "yield" = op("results=any* ->").format("{?($0 : %0)} {attrs}").terminator(Exactly(0)).pure()
        .on(&Verify(recipes::yield_parent));

    Private "private" = RECIPE.regions(3).with(&[NAME, TYPE, required(key::DATA_SHARING_TYPE, Enum(&DATA_SHARING))])
        .format("@data_sharing_type @sym_name : @type {?init &0} {?copy &1} {?dealloc &2} {attrs}")
        .on(&VerifyAfterRegions(recipes::privatizer));
    DeclareReduction "declare_reduction" = RECIPE.regions(6)
        .with(&[NAME, TYPE, optional(key::BYREF_ELEMENT_TYPE, Kind::Type)])
        .format("@sym_name : @type {attributes} {?alloc &0} init &1 combiner &2 {?atomic &3} {?cleanup &4} \
            {?data_ptr_ptr &5}")
        .on(&VerifyAfterRegions(recipes::reduction));
    Threadprivate "threadprivate" = op("sym_addr=A:variable -> tls_addr=A").format("$0 : %0 -> %r {attrs}")
        .relation("failed to verify that all of {sym_addr, tls_addr} have same type");
    AllocateDir "allocate_dir" = op("varList=any*, allocator=i64? ->").sized().with(&[optional(key::ALIGN, Int(64))])
        .format("($varList : %varList) {|align(@align)|allocator($allocator)} {attrs}")
        .on(&Verify(constructs::allocate_directive));

    Parallel "parallel" = construct!(allocate if num_threads private proc_bind reduction)
        .on(&VerifyAfterRegions(loops::parallel));
    Teams "teams" = construct!(allocate if num_teams private reduction thread_limit)
        .on(&VerifyAfterRegions(constructs::teams));
    Sections "sections" = construct!(allocate nowait private reduction).on(&VerifyAfterRegions(constructs::sections));
    Section "section" = BLOCK.on(&Verify(constructs::section));
    Single "single" = construct!(allocate copyprivate nowait private);
    Master "master" = BLOCK;
    Masked "masked" = with_clauses!("", [filter], " &0 {attrs}").regions(1);
    Workshare "workshare" = with_clauses!("", [nowait], " &0 {attrs}").regions(1);
    Workdistribute "workdistribute" = BLOCK.on(&VerifyAfterRegions(constructs::workdistribute));

    LoopNest "loop_nest" = op("loop_lower_bounds=count*, loop_upper_bounds=count*, loop_steps=count* ->").regions(1)
        .with(&[
            defaults_to(key::COLLAPSE_NUM_LOOPS, Int(64), "1 : i64"), unit(key::LOOP_INCLUSIVE),
            optional(key::TILE_SIZES, Numbers(64)),
        ]).on(&syntax::LOOP_NEST).on(&Verify(loops::nest));
    Wsloop "wsloop" = loop_wrapper!(allocate linear nowait order ordered private reduction schedule);
    Simd "simd" = loop_wrapper!(aligned if linear nontemporal order private reduction safelen simdlen);
    Distribute "distribute" = loop_wrapper!(allocate dist_schedule order private);
    Loop "loop" = loop_wrapper!(bind private order reduction);
    Taskloop "taskloop" = loop_wrapper!(
        allocate final grainsize if in_reduction mergeable nogroup num_tasks priority private reduction untied
    );
    WorkshareLoop "workshare.loop_wrapper" = BLOCK.is(Traits::NO_TERMINATOR).on(&VerifyAfterRegions(loops::wrapper));
    Scan "scan" = with_clauses!("", [scan], " {attrs}").sized().on(&Verify(loops::scan));

    NewCli "new_cli" = op("-> result=!omp.cli").format("{attrs}").on(&Verify(transformations::handle));
    CanonicalLoop "canonical_loop" = op("tripCount=count, cli=!omp.cli? ->").regions(1)
        .on(&syntax::CANONICAL_LOOP).on(&Verify(transformations::canonical_loop));
    UnrollHeuristic "unroll_heuristic" = op("applyee=!omp.cli ->").format("($0) {attrs}");
    Tile "tile" = op("generatees=!omp.cli*, applyees=!omp.cli*, sizes=count* ->").sized()
        .format("{?($generatees)} <- ($applyees) {|sizes($sizes : %sizes)} {attrs}").on(&Verify(transformations::tile));

    Task "task" = construct!(allocate depend final if in_reduction mergeable priority private untied detach);
    Taskgroup "taskgroup" = construct!(allocate task_reduction);
    Taskwait "taskwait" = with_clauses!("", [depend nowait], " {attrs}").on(&Verify(constructs::clauses));
    Taskyield "taskyield", Barrier "barrier" = STANDALONE;

    Flush "flush" = op("varList=any* ->").format("{?($0 : %0)} {attrs}");
    CriticalDeclare "critical.declare" = op("->").is(Traits::SYMBOL).with(&[NAME, optional(key::HINT, Int(64))])
        .format("@sym_name {|hint({=hint @hint})} {attrs}").on(&Verify(|_, op| synchronization::hint(op)));
    Critical "critical" = BLOCK.format("{?(@name)} &0 {attrs}").with(&[optional(key::NAME, Symbol)])
        .on(&Verify(synchronization::critical));
    Ordered "ordered" = op("doacross_depend_vars=any* ->")
        .with(&[optional(key::DOACROSS_DEPEND_TYPE, Enum(&DOACROSS)), optional(key::DOACROSS_NUM_LOOPS, Int(64))])
        .format("{?depend_type@doacross_depend_type} {?depend_vec($0 : %0)} {attrs}")
        .on(&Verify(synchronization::ordered));
    OrderedRegion "ordered.region" = with_clauses!("", [par_level_simd], " &0 {attrs}").regions(1)
        .on(&Verify(synchronization::ordered));
    Cancel "cancel" = op("if_expr=i1? ->").with(&[CONSTRUCT_TYPE])
        .format("cancellation_construct_type(@cancel_directive) {|if($if_expr)} {attrs}")
        .on(&Verify(synchronization::cancellation));
    CancellationPoint "cancellation_point" = op("->").with(&[CONSTRUCT_TYPE])
        .format("cancellation_construct_type(@cancel_directive) {attrs}").on(&Verify(synchronization::cancellation));

    AtomicRead "atomic.read" = with_clauses!("$v = $x ", [element_type hint memory_order], " : %v, %x, @element_type {attrs}")
        .typed("x=variable, v=variable ->").on(&Verify(atomics::read));
    AtomicWrite "atomic.write" = with_clauses!("$x = $expr ", [hint memory_order], " : %x, %expr {attrs}")
        .typed("x=variable, expr=any ->").on(&Verify(atomics::write));
    AtomicUpdate "atomic.update" = with_clauses!("", [atomic_control hint memory_order], " $x : %x &0 {attrs}")
        .typed("x=variable ->").regions(1).ends_with(Omp::Yield).on(&VerifyAfterRegions(atomics::update));
    AtomicCapture "atomic.capture" = with_clauses!("", [hint memory_order], " &0 {attrs}")
        .regions(1).ends_with(Omp::Terminator).on(&VerifyAfterRegions(atomics::capture));

    Target "target" = construct!(
        allocate bare depend device has_device_addr host_eval if in_reduction is_device_ptr map_arguments nowait private
        thread_limit
    ).is(Traits::ISOLATED).on(&VerifyAfterRegions(devices::target));
    TargetData "target_data" = construct!(device if map use_device).on(&VerifyAfterRegions(devices::data));
    TargetEnterData "target_enter_data", TargetExitData "target_exit_data", TargetUpdate "target_update"
        = with_clauses!("", [depend device if map nowait], " {attrs}").sized().on(&Verify(devices::motion));
    TargetAllocmem "target_allocmem" = op("device=anyint, typeparams=count*, shape=count* -> i64").sized()
        .with(&[
            required(key::IN_TYPE, Kind::Type), optional(key::UNIQ_NAME, Kind::String),
            optional(key::BINDC_NAME, Kind::String),
        ])
        .format("$device : %device, @in_type{?($typeparams : %typeparams)}{?, {=extents $shape}} {attrs}");
    TargetFreemem "target_freemem" = op("device=anyint, heapref=i64 ->").format("$0, $1 {attrs} : %0, %1");
    MapBounds "map.bounds" = op(
        "lower_bound=count?, upper_bound=count?, extent=count?, stride=count?, start_idx=count? -> result=!omp.map_bounds_ty"
    ).sized().pure().with(&[defaulted(key::STRIDE_IN_BYTES, Int(1))])
        .format("{|lower_bound($lower_bound : %lower_bound)|upper_bound($upper_bound : %upper_bound)\
            |extent($extent : %extent)|stride($stride : %stride)|start_idx($start_idx : %start_idx)} {attrs}")
        .on(&Verify(devices::bounds));
    MapInfo "map.info" = op(
        "var_ptr=variable, var_ptr_ptr=variable?, members=variable*, bounds=!omp.map_bounds_ty* -> omp_ptr=variable"
    ).sized()
        .with(&[
            required(key::VAR_TYPE, Kind::Type), required(key::MAP_TYPE, Dialect(MAP_FLAGS_NAME)),
            required(key::MAP_CAPTURE_TYPE, Enum(&CAPTURE)), optional(key::MEMBERS_INDEX, ArrayOf(&ArrayOf(&Int(64)))),
            optional(key::MAPPER_ID, Symbol), optional(key::NAME, Kind::String), defaulted(key::PARTIAL_MAP, Int(1)),
        ])
        .format("var_ptr($var_ptr : %var_ptr, @var_type) map_clauses({=map_clauses}) capture@map_capture_type \
            {|var_ptr_ptr($var_ptr_ptr : %var_ptr_ptr)|mapper(@mapper_id)\
            |members($members : {=member_positions} : %members)|bounds($bounds)} -> %r {attrs}")
        .on(&Verify(devices::map_info));
    DeclareMapper "declare_mapper" = RECIPE.regions(1).with(&[NAME, TYPE]).format("@sym_name : @type &0 {attrs}")
        .on(&VerifyAfterRegions(recipes::mapper));
    DeclareMapperInfo "declare_mapper.info" = with_clauses!("", [map], " {attrs}").terminator(Exactly(0))
        .on(&Verify(devices::mapper_info));
}
