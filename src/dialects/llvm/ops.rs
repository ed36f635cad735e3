//! The ops of the LLVM dialect, apart from intrinsics.
//!
//! The operands of a call are the callee if it is not a symbol, the arguments, then the operands of its bundles. The
//! operands of a GEP are the base, then the indices that `rawConstantIndices` marks with [`DYNAMIC_INDEX`].

use super::effects::{BRANCH, RETURN, SELECT};
use super::syntax::{self, inference};
use super::verify::{aggregates, calls, casts, constants, control, functions, globals, memory};
use super::{enums, key};
use crate::analysis::{BlockTag, Flow};
use crate::ir::def::Count::{AtLeast, Exactly};
use crate::ir::def::Kind::{Any, ArrayOf, Dialect, Enum, Int, Numbers, Symbol};
use crate::ir::def::{Kind, Segments, defaulted, op, ops, optional, required, unit};
use crate::ir::def::{OpDef, Property, Traits};
use crate::ir::{Flags, Key, Opcode};
use crate::text::{Infer, Upgrade};
use crate::verify::{Verify, VerifyMember, branch_weights, single_block, switch_cases};

/// In a GEP's `rawConstantIndices`, the place of an index that is an operand.
pub(crate) const DYNAMIC_INDEX: i64 = i32::MIN as i64;

const SCOPES: Kind = Kind::Called("LLVM dialect alias scope array", &ArrayOf(&Dialect("llvm.alias_scope")));

pub(crate) const ACCESS_GROUPS: Property = optional(
    key::ACCESS_GROUPS,
    Kind::Called("LLVM dialect access group metadata array", &ArrayOf(&Dialect("llvm.access_group"))),
);
pub(crate) const ALIAS_SCOPES: Property = optional(key::ALIAS_SCOPES, SCOPES);
pub(crate) const NOALIAS_SCOPES: Property = optional(key::NOALIAS_SCOPES, SCOPES);
pub(crate) const TBAA: Property =
    optional(key::TBAA, Kind::Called("LLVM dialect TBAA tag metadata array", &ArrayOf(&Dialect("llvm.tbaa_tag"))));
pub(crate) const ARG_ATTRS: Property = optional(key::ARG_ATTRS, ArrayOf(&Kind::Dict));
pub(crate) const RES_ATTRS: Property = optional(key::RES_ATTRS, ArrayOf(&Kind::Dict));
pub(crate) const BUNDLE_SIZES: Property = defaulted(key::OP_BUNDLE_SIZES, Numbers(32));
pub(crate) const BUNDLE_TAGS: Property = optional(key::OP_BUNDLE_TAGS, ArrayOf(&Any));
pub(crate) const NAME: Property = required(key::SYM_NAME, Kind::String);
pub(crate) const ALIGNMENT: Property = optional(key::ALIGNMENT, Int(64));
pub(crate) const BRANCH_WEIGHTS: Property = optional(key::BRANCH_WEIGHTS, Numbers(32));
const VOLATILE: Property = unit(key::VOLATILE);
const SYNC_SCOPE: Property = optional(key::SYNCSCOPE, Kind::String);
const ORDERING: Property = defaulted(key::ORDERING, Enum(&enums::ORDERING));
const DEREFERENCEABLE: Property = optional(key::DEREFERENCEABLE, Dialect("llvm.dereferenceable"));
const LOOP: Property = optional(key::LOOP_ANNOTATION, Dialect("llvm.loop_annotation"));
const CONVENTION: Property = defaulted(key::CCONV, Enum(&enums::CALLING_CONVENTION));
const CALLEE: Property = optional(key::CALLEE, Symbol);
const VARIADIC_TYPE: Property = optional(key::VAR_CALLEE_TYPE, Kind::Type);
const MEMORY: Property = optional(key::MEMORY_EFFECTS, Dialect("llvm.memory_effects"));
const LINKAGE: Property = defaulted(key::LINKAGE, Enum(&enums::LINKAGE));
const DSO_LOCAL: Property = unit(key::DSO_LOCAL);
const UNNAMED_ADDR: Property = defaulted(key::UNNAMED_ADDR, Enum(&enums::UNNAMED_ADDR));
const VISIBILITY: Property = defaulted(key::VISIBILITY, Enum(&enums::VISIBILITY));
const COMDAT: Property = optional(key::COMDAT, Kind::SymbolPath);
const SECTION: Property = optional(key::SECTION, Kind::String);
const POSITION: Property = required(key::POSITION, Numbers(64));
const ELEMENT_TYPE: Property = required(key::ELEM_TYPE, Kind::Type);
const PRIORITIES: Property = required(key::PRIORITIES, ArrayOf(&Int(32)));
const DATA: Property = required(key::DATA, ArrayOf(&Any));

const fn string(name: Key) -> Property {
    optional(name, Kind::String)
}

const INT_BINARY: OpDef = op("lhs=A:ints, rhs=A -> A").format("$0, $1 {flags} {attrs} : %r").pure();
const PREFIXED_BINARY: OpDef = INT_BINARY.format("{flags} $0, $1 {attrs} : %r");
const FLOAT_BINARY: OpDef = op("A:floats, A -> A").format("$0, $1 {attrs} : %r").flags(Flags::FAST).pure();
const COMPARISON: OpDef = op("->").format("\"predicate\" $0, $1 {attrs} : %0").pure();
const CAST: OpDef = op("->").format("$0 {flags} {attrs} : %0 to %r").pure().is(Traits::CAST);
const NON_NEGATIVE_CAST: OpDef = CAST.format("{flags} $0 {attrs} : %0 to %r").flags(Flags::NNEG);
const CONSTANT: OpDef = op("-> llvm").format("{attrs} : %r").pure().is(Traits::CONSTANT);
const DEFINITION: OpDef = op("->").regions(1).is(Traits::SYMBOL).is(Traits::ISOLATED);

ops! {
    "llvm." as pub Opcode;

    Add "add", Mul "mul" = INT_BINARY.flags(Flags::OVERFLOW).is(Traits::COMMUTATIVE);
    Sub "sub", Shl "shl" = INT_BINARY.flags(Flags::OVERFLOW);
    UDiv "udiv", SDiv "sdiv", LShr "lshr", AShr "ashr" = PREFIXED_BINARY.flags(Flags::EXACT);
    URem "urem", SRem "srem" = INT_BINARY;
    And "and", Xor "xor" = INT_BINARY.is(Traits::COMMUTATIVE);
    Or "or" = PREFIXED_BINARY.flags(Flags::DISJOINT).is(Traits::COMMUTATIVE);
    FAdd "fadd", FSub "fsub", FMul "fmul", FDiv "fdiv", FRem "frem" = FLOAT_BINARY;
    FNeg "fneg" = FLOAT_BINARY.typed("A:floats -> A").format("$0 {attrs} : %r");
    ICmp "icmp" = COMPARISON.typed("lhs=A:comparable, rhs=A -> bool(A)").with(&[required(key::PREDICATE, Enum(&enums::ICMP))]);
    FCmp "fcmp" = COMPARISON.typed("lhs=A:floats, rhs=A -> bool(A)").flags(Flags::FAST)
        .with(&[required(key::PREDICATE, Enum(&enums::FCMP))]);
    Select "select" = op("condition=bools, trueValue=A:llvm, falseValue=A -> A").format("$* {attrs} : %0, %r").flags(Flags::FAST).pure().on(&SELECT);
    Freeze "freeze" = op("val=A:llvm -> A").format("$0 {attrs} : %0").pure();

    Trunc "trunc" = CAST.typed("arg=ints -> ints").flags(Flags::OVERFLOW);
    ZExt "zext" = NON_NEGATIVE_CAST.typed("ints -> ints").on(&Verify(casts::extension));
    SExt "sext" = CAST.typed("ints -> ints").on(&Verify(casts::extension));
    FpToUi "fptoui", FpToSi "fptosi" = CAST.typed("floats -> ints");
    UiToFp "uitofp" = NON_NEGATIVE_CAST.typed("ints -> floats");
    SiToFp "sitofp" = CAST.typed("ints -> floats");
    FpTrunc "fptrunc", FpExt "fpext" = CAST.typed("floats -> floats");
    PtrToInt "ptrtoint" = CAST.typed("ptrs -> ints");
    IntToPtr "inttoptr" = CAST.typed("ints -> ptrs").with(&[DEREFERENCEABLE])
        .format("$0 {?dereferenceable@dereferenceable} {attrs} : %0 to %r").on(&Verify(memory::dereferenceable));
    Bitcast "bitcast" = CAST.typed("nonaggregate -> nonaggregate").on(&Verify(casts::bitcast)).on(&Flow::View(0));
    AddrSpaceCast "addrspacecast" = CAST.typed("ptrs -> ptrs").on(&Flow::View(0));

    Alloca "alloca" = op("arraySize=int -> ptr").is(Traits::REPEATABLE_TEXT).with(&[ALIGNMENT, ELEMENT_TYPE, unit(key::INALLOCA)])
        .on(&syntax::instructions::ALLOCA).on(&Verify(memory::alloca));
    Gep "getelementptr" = op("base=ptrs, dynamicIndices=ints* -> ptrs").is(Traits::REPEATABLE_TEXT).pure().flags(Flags::GEP)
        .with(&[required(key::RAW_CONSTANT_INDICES, Numbers(32)), ELEMENT_TYPE])
        .on(&syntax::instructions::GEP).on(&Verify(memory::gep)).on(&Flow::View(0));
    Load "load" = op("addr=ptr -> loadable").is(Traits::REPEATABLE_TEXT)
        .format("{?volatile@volatile_} $0 {?atomic {?syncscope(@syncscope)} @ordering} {?invariant@invariant} \
            {?invariant_group@invariantGroup} {?dereferenceable@dereferenceable} {attrs} : {=load_types}")
        .with(&[
            ALIGNMENT, VOLATILE, unit(key::NONTEMPORAL), unit(key::INVARIANT), unit(key::INVARIANT_GROUP), ORDERING, SYNC_SCOPE,
            DEREFERENCEABLE, ACCESS_GROUPS, ALIAS_SCOPES, NOALIAS_SCOPES, TBAA,
        ]).on(&Verify(memory::load));
    Store "store" = op("value=loadable, addr=ptr ->").is(Traits::REPEATABLE_TEXT)
        .format("{?volatile@volatile_} $0, $1 {?atomic {?syncscope(@syncscope)} @ordering} \
            {?invariant_group@invariantGroup} {attrs} : {=store_types}")
        .with(&[
            ALIGNMENT, VOLATILE, unit(key::NONTEMPORAL), unit(key::INVARIANT_GROUP), ORDERING, SYNC_SCOPE, ACCESS_GROUPS,
            ALIAS_SCOPES, NOALIAS_SCOPES, TBAA,
        ]).on(&Verify(memory::store));
    AtomicRmw "atomicrmw" = op("ptr=ptr, val=A:llvm -> A")
        .format("{?volatile@volatile_} @bin_op $0, $1 {?syncscope(@syncscope)} @ordering {attrs} : %0, %1")
        .with(&[
            required(key::BIN_OP, Enum(&enums::ATOMIC_OP)), required(key::ORDERING, Enum(&enums::ORDERING)), SYNC_SCOPE,
            ALIGNMENT, VOLATILE, ACCESS_GROUPS, ALIAS_SCOPES, NOALIAS_SCOPES, TBAA,
        ])
        .relation("failed to verify that result #0 and operand #1 have the same type").on(&Verify(memory::atomic_rmw));
    CmpXchg "cmpxchg" = op("ptr=ptr, cmp=A:llvm, val=A -> struct")
        .format("{?weak@weak} {?volatile@volatile_} $0, $1, $2 {?syncscope(@syncscope)} @success_ordering \
            @failure_ordering {attrs} : %0, %2")
        .with(&[
            required(key::SUCCESS_ORDERING, Enum(&enums::ORDERING)), required(key::FAILURE_ORDERING, Enum(&enums::ORDERING)),
            SYNC_SCOPE, ALIGNMENT, unit(key::WEAK), VOLATILE, ACCESS_GROUPS, ALIAS_SCOPES, NOALIAS_SCOPES, TBAA,
        ])
        .relation("failed to verify that operand #1 and operand #2 have the same type")
        .on(&Infer(inference::cmpxchg)).on(&Verify(memory::cmpxchg));
    Fence "fence" = op("->").format("{?syncscope(@syncscope)} @ordering {attrs}")
        .with(&[required(key::ORDERING, Enum(&enums::ORDERING)), SYNC_SCOPE]).on(&Verify(memory::fence));

    ExtractElement "extractelement" = op("vector=A:vector, position=int -> element(A)").format("$0[$1 : %1] {attrs} : %0").pure()
        .relation("failed to verify that result type matches vector element type");
    InsertElement "insertelement" = op("vector=A:vector, value=element(A), position=int -> A").format("$1, $0[$2 : %2] {attrs} : %0").pure()
        .relation("failed to verify that argument type matches vector element type");
    ShuffleVector "shufflevector" = op("v1=A:vector, v2=A -> vector").format("$0, $1 @mask {attrs} : %0").pure()
        .with(&[required(key::MASK, Numbers(32))]).on(&Infer(inference::shuffle)).on(&Verify(aggregates::shuffle));
    ExtractValue "extractvalue" = op("container=aggregate -> llvm").format("$0@position {attrs} : %0").pure().with(&[POSITION])
        .on(&Infer(inference::extract_value)).on(&Verify(aggregates::extract_value));
    InsertValue "insertvalue" = op("container=A:aggregate, value=primitive -> A").format("$1, $0@position {attrs} : %0").pure()
        .with(&[POSITION]).on(&Infer(inference::insert_value)).on(&Verify(aggregates::insert_value));

    Call "call" = op("llvm* -> llvm?").is(Traits::REPEATABLE_TEXT).flags(Flags::FAST).with(&[
        VARIADIC_TYPE, CALLEE, CONVENTION, defaulted(key::TAIL_CALL_KIND, Enum(&enums::TAIL_CALL)), MEMORY,
        unit(key::CONVERGENT), unit(key::NO_UNWIND), unit(key::WILL_RETURN), BUNDLE_SIZES, BUNDLE_TAGS, ARG_ATTRS, RES_ATTRS,
        unit(key::NO_INLINE), unit(key::ALWAYS_INLINE), unit(key::INLINE_HINT), ACCESS_GROUPS, ALIAS_SCOPES, NOALIAS_SCOPES, TBAA,
    ])
        .on(&syntax::calls::CALL).is(Traits::CALL).divided(Segments::Bundled).on(&Verify(calls::call));
    CallIntrinsic "call_intrinsic" = op("args=llvm* -> llvm?").is(Traits::REPEATABLE_TEXT).flags(Flags::FAST)
        .with(&[required(key::INTRIN, Kind::String), BUNDLE_SIZES, BUNDLE_TAGS, ARG_ATTRS, RES_ATTRS])
        .on(&syntax::calls::CALL_INTRINSIC).divided(Segments::Bundled).on(&Verify(calls::call_intrinsic));
    InlineAsm "inline_asm" = op("llvm* -> llvm?")
        .format("{?has_side_effects@has_side_effects} {?is_align_stack@is_align_stack} \
            {?tail_call_kind = @tail_call_kind} {?asm_dialect = @asm_dialect} {?operand_attrs = @operand_attrs} \
            {attrs} @asm_string, @constraints $* : {types}")
        .with(&[
            required(key::ASM_STRING, Kind::String), required(key::CONSTRAINTS, Kind::String), unit(key::HAS_SIDE_EFFECTS),
            unit(key::IS_ALIGN_STACK), defaulted(key::ASM_TAIL_CALL_KIND, Enum(&enums::TAIL_CALL)),
            optional(key::ASM_DIALECT, Enum(&enums::ASM_DIALECT)), optional(key::OPERAND_ATTRS, ArrayOf(&Any)),
        ]).on(&Verify(calls::inline_asm));
    VaArg "va_arg" = op("arg=ptr -> llvm").format("$0 {attrs} : {types}");
    LandingPad "landingpad" = op("clauses=llvm* -> llvm").is(Traits::REPEATABLE_TEXT).with(&[unit(key::CLEANUP)])
        .on(&syntax::instructions::LANDING_PAD).is(Traits::NAME_IN_LOCATION).on(&Verify(control::landing_pad));

    Return "return" = op("arg=llvm? ->").format("{attrs} {?$* : %*}").terminator(Exactly(0)).on(&Verify(functions::ret))
        .on(&RETURN);
    Br "br" = op("->").format("^0 {attrs}").terminator(Exactly(1)).with(&[LOOP]).on(&BRANCH);
    CondBr "cond_br" = op("condition=i1 ->").format("$0 {?weights(@branch_weights)}, ^0, ^1 {attrs}").terminator(Exactly(2))
        .with(&[BRANCH_WEIGHTS, LOOP]).on(&Verify(|_, op| branch_weights(op))).on(&BRANCH);
    Switch "switch" = op("value=int ->").is(Traits::REPEATABLE_TEXT).terminator(AtLeast(1))
        .with(&[optional(key::CASE_VALUES, Kind::IntElements), BRANCH_WEIGHTS])
        .on(&syntax::branches::SWITCH).on(&Verify(|_, op| switch_cases(op))).on(&BRANCH);
    IndirectBr "indirectbr" = op("addr=ptr ->").is(Traits::REPEATABLE_TEXT).terminator(AtLeast(0))
        .on(&syntax::branches::INDIRECT_BRANCH).divided(Segments::Counted(key::INDBR_OPERAND_SEGMENTS));
    Invoke "invoke" = op("llvm* -> llvm?").is(Traits::REPEATABLE_TEXT).terminator(Exactly(2))
        .with(&[VARIADIC_TYPE, CALLEE, ARG_ATTRS, RES_ATTRS, BRANCH_WEIGHTS, CONVENTION, BUNDLE_SIZES, BUNDLE_TAGS])
        .on(&syntax::calls::CALL).is(Traits::CALL).divided(Segments::Bundled).on(&Verify(calls::invoke));
    Resume "resume" = op("value=llvm ->").format("$0 {attrs} : %0").terminator(Exactly(0)).on(&Verify(control::resume));
    Unreachable "unreachable" = op("->").format("{attrs}").terminator(Exactly(0));

    Constant "mlir.constant" = CONSTANT.is(Traits::LITERAL).format("(@value) {attrs} : %r").with(&[required(key::VALUE, Any)]).on(&Verify(constants::constant));
    Undef "mlir.undef", Poison "mlir.poison" = CONSTANT;
    Zero "mlir.zero" = CONSTANT.on(&Verify(constants::zero));
    NoneToken "mlir.none" = CONSTANT.typed("-> token");
    AddressOf "mlir.addressof" = CONSTANT.typed("-> ptr").format("@global_name {attrs} : %r")
        .with(&[required(key::GLOBAL_NAME, Symbol)]).on(&Verify(globals::address_of));
    DsoLocalEquivalent "dso_local_equivalent" = CONSTANT.typed("-> ptr").format("@function_name {attrs} : %r")
        .with(&[required(key::FUNCTION_NAME, Symbol)]).on(&Verify(globals::dso_local_equivalent));
    BlockAddress "blockaddress" = CONSTANT.typed("-> ptr").format("@block_addr {attrs} : %r")
        .with(&[required(key::BLOCK_ADDR, Dialect("llvm.blockaddress"))]).on(&Verify(control::block_address));
    BlockTag "blocktag" = op("->").format("@tag {attrs}").with(&[required(key::TAG, Dialect("llvm.blocktag"))]).on(&Verify(control::block_tag))
        .on(&BlockTag { unreachable: Opcode::Unreachable });

    Func "func" = DEFINITION.is(Traits::FUNCTION).with(&[
        NAME, string(key::SYM_VISIBILITY), required(key::FUNCTION_TYPE, Kind::Type), LINKAGE, DSO_LOCAL, CONVENTION, COMDAT,
        unit(key::CONVERGENT), optional(key::PERSONALITY, Symbol), string(key::GARBAGE_COLLECTOR),
        optional(key::PASSTHROUGH, ArrayOf(&Any)), ARG_ATTRS, RES_ATTRS, optional(key::FUNCTION_ENTRY_COUNT, Int(64)), MEMORY,
        VISIBILITY, unit(key::ARM_STREAMING), unit(key::ARM_LOCALLY_STREAMING), unit(key::ARM_STREAMING_COMPATIBLE),
        unit(key::ARM_NEW_ZA), unit(key::ARM_IN_ZA), unit(key::ARM_OUT_ZA), unit(key::ARM_INOUT_ZA), unit(key::ARM_PRESERVES_ZA),
        SECTION, UNNAMED_ADDR, ALIGNMENT, optional(key::VSCALE_RANGE, Dialect("llvm.vscale_range")),
        optional(key::FRAME_POINTER, Enum(&enums::FRAME_POINTER)), string(key::TARGET_CPU), string(key::TUNE_CPU),
        string(key::RECIPROCAL_ESTIMATES), string(key::PREFER_VECTOR_WIDTH),
        optional(key::TARGET_FEATURES, Dialect("llvm.target_features")), optional(key::NO_INFS_FP_MATH, Int(1)),
        optional(key::NO_NANS_FP_MATH, Int(1)), optional(key::NO_SIGNED_ZEROS_FP_MATH, Int(1)), string(key::DENORMAL_FP_MATH),
        string(key::DENORMAL_FP_MATH_F32), string(key::FP_CONTRACT), string(key::INSTRUMENT_FUNCTION_ENTRY),
        string(key::INSTRUMENT_FUNCTION_EXIT), unit(key::NO_INLINE), unit(key::ALWAYS_INLINE), unit(key::INLINE_HINT),
        unit(key::NO_UNWIND), unit(key::WILL_RETURN), unit(key::OPTIMIZE_NONE),
        optional(key::VEC_TYPE_HINT, Dialect("llvm.vec_type_hint")), optional(key::WORK_GROUP_SIZE_HINT, Numbers(32)),
        optional(key::REQD_WORK_GROUP_SIZE, Numbers(32)), optional(key::INTEL_REQD_SUB_GROUP_SIZE, Int(32)),
        optional(key::UWTABLE_KIND, Enum(&enums::UNWIND_TABLE)),
    ]).on(&syntax::functions::FUNCTION).on(&Upgrade(syntax::older::upgrade_function)).on(&Verify(functions::function));
    Global "mlir.global" = DEFINITION.with(&[
        required(key::GLOBAL_TYPE, Kind::Type), unit(key::CONSTANT), NAME, LINKAGE, DSO_LOCAL, unit(key::THREAD_LOCAL),
        unit(key::EXTERNALLY_INITIALIZED), optional(key::VALUE, Any), ALIGNMENT, defaulted(key::ADDR_SPACE, Int(32)),
        UNNAMED_ADDR, SECTION, COMDAT, optional(key::DBG_EXPRS, ArrayOf(&Dialect("llvm.di_global_variable_expression"))),
        VISIBILITY, optional(key::TARGET_SPECIFIC_ATTRS, ArrayOf(&Any)),
    ]).on(&syntax::globals::GLOBAL).on(&VerifyMember(globals::initializer_op)).on(&Verify(globals::global));
    Alias "mlir.alias" = DEFINITION.with(&[
        required(key::ALIAS_TYPE, Kind::Type), NAME, LINKAGE, DSO_LOCAL, unit(key::THREAD_LOCAL), UNNAMED_ADDR, VISIBILITY,
    ]).on(&syntax::globals::ALIAS).on(&VerifyMember(globals::initializer_op)).on(&Verify(globals::alias));
    IFunc "mlir.ifunc" = DEFINITION.regions(0).with(&[
        NAME, required(key::I_FUNC_TYPE, Kind::Type), required(key::RESOLVER, Symbol), required(key::RESOLVER_TYPE, Kind::Type),
        LINKAGE, DSO_LOCAL, defaulted(key::ADDRESS_SPACE, Int(32)), UNNAMED_ADDR, VISIBILITY,
    ]).on(&syntax::globals::IFUNC).on(&Verify(globals::ifunc));
    Comdat "comdat" = DEFINITION.format("@sym_name &0 {attrs}").is(Traits::SYMBOL_TABLE).with(&[NAME])
        .on(&VerifyMember(globals::comdat_member)).on(&Verify(|_, op| single_block(op)));
    ComdatSelector "comdat_selector" = op("->").format("@sym_name @comdat {attrs}").is(Traits::SYMBOL)
        .with(&[NAME, required(key::COMDAT, Enum(&enums::COMDAT))]);
    GlobalCtors "mlir.global_ctors" = op("->").with(&[required(key::CTORS, ArrayOf(&Symbol)), PRIORITIES, DATA])
        .format("ctors = @ctors, priorities = @priorities, data = @data {attrs}").on(&Verify(globals::constructors));
    GlobalDtors "mlir.global_dtors" = op("->").with(&[required(key::DTORS, ArrayOf(&Symbol)), PRIORITIES, DATA])
        .format("dtors = @dtors, priorities = @priorities, data = @data {attrs}").on(&Verify(globals::destructors));
    LinkerOptions "linker_options" = op("->").format("@options {attrs}")
        .with(&[required(key::OPTIONS, ArrayOf(&Kind::String))]).on(&Verify(globals::at_module_level));
    ModuleFlags "module_flags" = op("->").format("@flags {attrs}").with(&[required(key::FLAGS, ArrayOf(&Any))]).on(&Verify(globals::module_flags));
}
