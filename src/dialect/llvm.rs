//! The ops of the LLVM dialect, apart from intrinsics.
//!
//! The operands of a call are the callee if it is not a symbol, the arguments, then the operands of its bundles. The
//! operands of a GEP are the base, then the indices that `rawConstantIndices` marks with [`DYNAMIC_INDEX`].

use super::Edges::{AtLeast, Exactly};
use super::Kind::{self, Any, ArrayOf, Dialect, Enum, Int, Numbers, Symbol};
use super::definition::{defaulted, op, optional, required, unit};
use super::{OpDef, Property, Traits, enums};
use crate::ir::Flags;

/// In a GEP's `rawConstantIndices`, the place of an index that is an operand.
pub(crate) const DYNAMIC_INDEX: i64 = i32::MIN as i64;

pub(super) const ACCESS_GROUPS: Property = optional("access_groups", ArrayOf(&Dialect("llvm.access_group")));
pub(super) const ALIAS_SCOPES: Property = optional("alias_scopes", ArrayOf(&Dialect("llvm.alias_scope")));
pub(super) const NOALIAS_SCOPES: Property = optional("noalias_scopes", ArrayOf(&Dialect("llvm.alias_scope")));
pub(super) const TBAA: Property = optional("tbaa", ArrayOf(&Dialect("llvm.tbaa_tag")));
pub(super) const ARG_ATTRS: Property = optional("arg_attrs", ArrayOf(&Kind::Dict));
pub(super) const RES_ATTRS: Property = optional("res_attrs", ArrayOf(&Kind::Dict));
pub(super) const BUNDLE_SIZES: Property = defaulted("op_bundle_sizes", Numbers(32));
pub(super) const BUNDLE_TAGS: Property = optional("op_bundle_tags", ArrayOf(&Any));
pub(super) const NAME: Property = required("sym_name", Kind::String);
pub(super) const ALIGNMENT: Property = optional("alignment", Int(64));
pub(super) const BRANCH_WEIGHTS: Property = optional("branch_weights", Numbers(32));
const VOLATILE: Property = unit("volatile_");
const SYNC_SCOPE: Property = optional("syncscope", Kind::String);
const ORDERING: Property = defaulted("ordering", Enum(&enums::ORDERING));
const DEREFERENCEABLE: Property = optional("dereferenceable", Dialect("llvm.dereferenceable"));
const LOOP: Property = optional("loop_annotation", Dialect("llvm.loop_annotation"));
const CONVENTION: Property = defaulted("CConv", Enum(&enums::CALLING_CONVENTION));
const CALLEE: Property = optional("callee", Symbol);
const VARIADIC_TYPE: Property = optional("var_callee_type", Kind::Type);
const MEMORY: Property = optional("memory_effects", Dialect("llvm.memory_effects"));
const LINKAGE: Property = defaulted("linkage", Enum(&enums::LINKAGE));
const DSO_LOCAL: Property = unit("dso_local");
const UNNAMED_ADDR: Property = defaulted("unnamed_addr", Enum(&enums::UNNAMED_ADDR));
const VISIBILITY: Property = defaulted("visibility_", Enum(&enums::VISIBILITY));
const COMDAT: Property = optional("comdat", Kind::SymbolPath);
const SECTION: Property = optional("section", Kind::String);
const POSITION: Property = required("position", Numbers(64));
const ELEMENT_TYPE: Property = required("elem_type", Kind::Type);
const PRIORITIES: Property = required("priorities", ArrayOf(&Int(32)));
const DATA: Property = required("data", ArrayOf(&Any));

const fn string(name: &'static str) -> Property {
    optional(name, Kind::String)
}

const INT_BINARY: OpDef = op("A:ints, A -> A").format("$0, $1 {flags} {attrs} : %r").pure();
const PREFIXED_BINARY: OpDef = INT_BINARY.format("{flags} $0, $1 {attrs} : %r");
const FLOAT_BINARY: OpDef = op("A:floats, A -> A").format("$0, $1 {attrs} : %r").flags(Flags::FAST).pure();
const COMPARISON: OpDef = op("->").format("\"predicate\" $0, $1 {attrs} : %0").pure();
const CAST: OpDef = op("->").format("$0 {flags} {attrs} : %0 to %r").pure().is(Traits::CAST);
const NON_NEGATIVE_CAST: OpDef = CAST.format("{flags} $0 {attrs} : %0 to %r").flags(Flags::NNEG);
const CONSTANT: OpDef = op("-> llvm").format("{attrs} : %r").pure().is(Traits::CONSTANT);
const DEFINITION: OpDef = op("->").custom().regions(1).is(Traits::SYMBOL).is(Traits::ISOLATED);

ops! {
    "llvm." after super::builtin::END, pub consts;

    Add "add", Mul "mul" = INT_BINARY.flags(Flags::OVERFLOW).is(Traits::COMMUTATIVE);
    Sub "sub", Shl "shl" = INT_BINARY.flags(Flags::OVERFLOW);
    UDiv "udiv", SDiv "sdiv", LShr "lshr", AShr "ashr" = PREFIXED_BINARY.flags(Flags::EXACT);
    URem "urem", SRem "srem" = INT_BINARY;
    And "and", Xor "xor" = INT_BINARY.is(Traits::COMMUTATIVE);
    Or "or" = PREFIXED_BINARY.flags(Flags::DISJOINT).is(Traits::COMMUTATIVE);
    FAdd "fadd", FSub "fsub", FMul "fmul", FDiv "fdiv", FRem "frem" = FLOAT_BINARY;
    FNeg "fneg" = FLOAT_BINARY.typed("A:floats -> A").format("$0 {attrs} : %r");
    ICmp "icmp" = COMPARISON.typed("A:comparable, A -> bool(A)").with(&[required("predicate", Enum(&enums::ICMP))]);
    FCmp "fcmp" = COMPARISON.typed("A:floats, A -> bool(A)").flags(Flags::FAST)
        .with(&[required("predicate", Enum(&enums::FCMP))]);
    Select "select" = op("bools, A:llvm, A -> A").format("$* {attrs} : %0, %r").flags(Flags::FAST).pure();
    Freeze "freeze" = op("A:llvm -> A").format("$0 {attrs} : %0").pure();

    Trunc "trunc" = CAST.typed("ints -> ints").flags(Flags::OVERFLOW);
    ZExt "zext" = NON_NEGATIVE_CAST.typed("ints -> ints");
    SExt "sext" = CAST.typed("ints -> ints");
    FpToUi "fptoui", FpToSi "fptosi" = CAST.typed("floats -> ints");
    UiToFp "uitofp" = NON_NEGATIVE_CAST.typed("ints -> floats");
    SiToFp "sitofp" = CAST.typed("ints -> floats");
    FpTrunc "fptrunc", FpExt "fpext" = CAST.typed("floats -> floats");
    PtrToInt "ptrtoint" = CAST.typed("ptrs -> ints");
    IntToPtr "inttoptr" = CAST.typed("ints -> ptrs").with(&[DEREFERENCEABLE])
        .format("$0 {?dereferenceable@dereferenceable} {attrs} : %0 to %r");
    Bitcast "bitcast" = CAST.typed("nonaggregate -> nonaggregate");
    AddrSpaceCast "addrspacecast" = CAST.typed("ptrs -> ptrs");

    Alloca "alloca" = op("int -> ptr").custom().with(&[ALIGNMENT, ELEMENT_TYPE, unit("inalloca")]);
    Gep "getelementptr" = op("ptrs, ints* -> ptrs").custom().pure().flags(Flags::GEP)
        .with(&[required("rawConstantIndices", Numbers(32)), ELEMENT_TYPE]);
    Load "load" = op("ptr -> loadable")
        .format("{?volatile@volatile_} $0 {?atomic {?syncscope(@syncscope)} @ordering} {?invariant@invariant} \
            {?invariant_group@invariantGroup} {?dereferenceable@dereferenceable} {attrs} : %0 -> %r")
        .with(&[
            ALIGNMENT, VOLATILE, unit("nontemporal"), unit("invariant"), unit("invariantGroup"), ORDERING, SYNC_SCOPE,
            DEREFERENCEABLE, ACCESS_GROUPS, ALIAS_SCOPES, NOALIAS_SCOPES, TBAA,
        ]);
    Store "store" = op("loadable, ptr ->")
        .format("{?volatile@volatile_} $0, $1 {?atomic {?syncscope(@syncscope)} @ordering} \
            {?invariant_group@invariantGroup} {attrs} : %0, %1")
        .with(&[
            ALIGNMENT, VOLATILE, unit("nontemporal"), unit("invariantGroup"), ORDERING, SYNC_SCOPE, ACCESS_GROUPS,
            ALIAS_SCOPES, NOALIAS_SCOPES, TBAA,
        ]);
    AtomicRmw "atomicrmw" = op("ptr, A:llvm -> A")
        .format("{?volatile@volatile_} @bin_op $0, $1 {?syncscope(@syncscope)} @ordering {attrs} : %0, %1")
        .with(&[
            required("bin_op", Enum(&enums::ATOMIC_OP)), required("ordering", Enum(&enums::ORDERING)), SYNC_SCOPE,
            ALIGNMENT, VOLATILE, ACCESS_GROUPS, ALIAS_SCOPES, NOALIAS_SCOPES, TBAA,
        ]);
    CmpXchg "cmpxchg" = op("ptr, A:llvm, A -> struct")
        .format("{?weak@weak} {?volatile@volatile_} $0, $1, $2 {?syncscope(@syncscope)} @success_ordering \
            @failure_ordering {attrs} : %0, %2")
        .with(&[
            required("success_ordering", Enum(&enums::ORDERING)), required("failure_ordering", Enum(&enums::ORDERING)),
            SYNC_SCOPE, ALIGNMENT, unit("weak"), VOLATILE, ACCESS_GROUPS, ALIAS_SCOPES, NOALIAS_SCOPES, TBAA,
        ]);
    Fence "fence" = op("->").format("{?syncscope(@syncscope)} @ordering {attrs}")
        .with(&[required("ordering", Enum(&enums::ORDERING)), SYNC_SCOPE]);

    ExtractElement "extractelement" = op("A:vector, int -> element(A)").format("$0[$1 : %1] {attrs} : %0").pure();
    InsertElement "insertelement" = op("A:vector, element(A), int -> A").format("$1, $0[$2 : %2] {attrs} : %0").pure();
    ShuffleVector "shufflevector" = op("A:vector, A -> vector").format("$0, $1 @mask {attrs} : %0").pure()
        .with(&[required("mask", Numbers(32))]);
    ExtractValue "extractvalue" = op("aggregate -> llvm").format("$0@position {attrs} : %0").pure().with(&[POSITION]);
    InsertValue "insertvalue" = op("A:aggregate, primitive -> A").format("$1, $0@position {attrs} : %0").pure()
        .with(&[POSITION]);

    Call "call" = op("llvm* -> llvm?").custom().flags(Flags::FAST).with(&[
        VARIADIC_TYPE, CALLEE, CONVENTION, defaulted("TailCallKind", Enum(&enums::TAIL_CALL)), MEMORY,
        unit("convergent"), unit("no_unwind"), unit("will_return"), BUNDLE_SIZES, BUNDLE_TAGS, ARG_ATTRS, RES_ATTRS,
        unit("no_inline"), unit("always_inline"), unit("inline_hint"), ACCESS_GROUPS, ALIAS_SCOPES, NOALIAS_SCOPES, TBAA,
    ]);
    CallIntrinsic "call_intrinsic" = op("llvm* -> llvm?").custom().flags(Flags::FAST)
        .with(&[required("intrin", Kind::String), BUNDLE_SIZES, BUNDLE_TAGS, ARG_ATTRS, RES_ATTRS]);
    InlineAsm "inline_asm" = op("llvm* -> llvm?")
        .format("{?has_side_effects@has_side_effects} {?is_align_stack@is_align_stack} \
            {?tail_call_kind = @tail_call_kind} {?asm_dialect = @asm_dialect} {?operand_attrs = @operand_attrs} \
            {attrs} @asm_string, @constraints $* : {types}")
        .with(&[
            required("asm_string", Kind::String), required("constraints", Kind::String), unit("has_side_effects"),
            unit("is_align_stack"), defaulted("tail_call_kind", Enum(&enums::TAIL_CALL)),
            optional("asm_dialect", Enum(&enums::ASM_DIALECT)), optional("operand_attrs", ArrayOf(&Any)),
        ]);
    VaArg "va_arg" = op("ptr -> llvm").format("$0 {attrs} : {types}");
    LandingPad "landingpad" = op("llvm* -> llvm").custom().with(&[unit("cleanup")]);

    Return "return" = op("llvm? ->").format("{attrs} {?$* : %*}").terminator(Exactly(0));
    Br "br" = op("->").format("^0 {attrs}").terminator(Exactly(1)).with(&[LOOP]);
    CondBr "cond_br" = op("i1 ->").format("$0 {?weights(@branch_weights)}, ^0, ^1 {attrs}").terminator(Exactly(2))
        .with(&[BRANCH_WEIGHTS, LOOP]);
    Switch "switch" = op("int ->").custom().terminator(AtLeast(1))
        .with(&[optional("case_values", Kind::IntElements), BRANCH_WEIGHTS]);
    IndirectBr "indirectbr" = op("ptr ->").custom().terminator(AtLeast(0));
    Invoke "invoke" = op("llvm* -> llvm?").custom().terminator(Exactly(2))
        .with(&[VARIADIC_TYPE, CALLEE, ARG_ATTRS, RES_ATTRS, BRANCH_WEIGHTS, CONVENTION, BUNDLE_SIZES, BUNDLE_TAGS]);
    Resume "resume" = op("llvm ->").format("$0 {attrs} : %0").terminator(Exactly(0));
    Unreachable "unreachable" = op("->").format("{attrs}").terminator(Exactly(0));

    Constant "mlir.constant" = CONSTANT.format("(@value) {attrs} : %r").with(&[required("value", Any)]);
    Undef "mlir.undef", Poison "mlir.poison", Zero "mlir.zero" = CONSTANT;
    NoneToken "mlir.none" = CONSTANT.typed("-> token");
    AddressOf "mlir.addressof" = CONSTANT.typed("-> ptr").format("@global_name {attrs} : %r")
        .with(&[required("global_name", Symbol)]);
    DsoLocalEquivalent "dso_local_equivalent" = CONSTANT.typed("-> ptr").format("@function_name {attrs} : %r")
        .with(&[required("function_name", Symbol)]);
    BlockAddress "blockaddress" = CONSTANT.typed("-> ptr").format("@block_addr {attrs} : %r")
        .with(&[required("block_addr", Dialect("llvm.blockaddress"))]);
    BlockTag "blocktag" = op("->").format("@tag {attrs}").with(&[required("tag", Dialect("llvm.blocktag"))]);

    Func "func" = DEFINITION.is(Traits::FUNCTION).with(&[
        NAME, string("sym_visibility"), required("function_type", Kind::Type), LINKAGE, DSO_LOCAL, CONVENTION, COMDAT,
        unit("convergent"), optional("personality", Symbol), string("garbageCollector"),
        optional("passthrough", ArrayOf(&Any)), ARG_ATTRS, RES_ATTRS, optional("function_entry_count", Int(64)), MEMORY,
        VISIBILITY, unit("arm_streaming"), unit("arm_locally_streaming"), unit("arm_streaming_compatible"),
        unit("arm_new_za"), unit("arm_in_za"), unit("arm_out_za"), unit("arm_inout_za"), unit("arm_preserves_za"),
        SECTION, UNNAMED_ADDR, ALIGNMENT, optional("vscale_range", Dialect("llvm.vscale_range")),
        optional("frame_pointer", Enum(&enums::FRAME_POINTER)), string("target_cpu"), string("tune_cpu"),
        string("reciprocal_estimates"), string("prefer_vector_width"),
        optional("target_features", Dialect("llvm.target_features")), optional("no_infs_fp_math", Int(1)),
        optional("no_nans_fp_math", Int(1)), optional("no_signed_zeros_fp_math", Int(1)), string("denormal_fp_math"),
        string("denormal_fp_math_f32"), string("fp_contract"), string("instrument_function_entry"),
        string("instrument_function_exit"), unit("no_inline"), unit("always_inline"), unit("inline_hint"),
        unit("no_unwind"), unit("will_return"), unit("optimize_none"),
        optional("vec_type_hint", Dialect("llvm.vec_type_hint")), optional("work_group_size_hint", Numbers(32)),
        optional("reqd_work_group_size", Numbers(32)), optional("intel_reqd_sub_group_size", Int(32)),
        optional("uwtable_kind", Enum(&enums::UNWIND_TABLE)),
    ]);
    Global "mlir.global" = DEFINITION.with(&[
        required("global_type", Kind::Type), unit("constant"), NAME, LINKAGE, DSO_LOCAL, unit("thread_local_"),
        unit("externally_initialized"), optional("value", Any), ALIGNMENT, defaulted("addr_space", Int(32)),
        UNNAMED_ADDR, SECTION, COMDAT, optional("dbg_exprs", ArrayOf(&Dialect("llvm.di_global_variable_expression"))),
        VISIBILITY, optional("target_specific_attrs", ArrayOf(&Any)),
    ]);
    Alias "mlir.alias" = DEFINITION.with(&[
        required("alias_type", Kind::Type), NAME, LINKAGE, DSO_LOCAL, unit("thread_local_"), UNNAMED_ADDR, VISIBILITY,
    ]);
    IFunc "mlir.ifunc" = DEFINITION.regions(0).with(&[
        NAME, required("i_func_type", Kind::Type), required("resolver", Symbol), required("resolver_type", Kind::Type),
        LINKAGE, DSO_LOCAL, defaulted("address_space", Int(32)), UNNAMED_ADDR, VISIBILITY,
    ]);
    Comdat "comdat" = DEFINITION.is(Traits::SYMBOL_TABLE).with(&[NAME]);
    ComdatSelector "comdat_selector" = op("->").format("@sym_name @comdat {attrs}").is(Traits::SYMBOL)
        .with(&[NAME, required("comdat", Enum(&enums::COMDAT))]);
    GlobalCtors "mlir.global_ctors" = op("->").with(&[required("ctors", ArrayOf(&Symbol)), PRIORITIES, DATA])
        .format("ctors = @ctors, priorities = @priorities, data = @data {attrs}");
    GlobalDtors "mlir.global_dtors" = op("->").with(&[required("dtors", ArrayOf(&Symbol)), PRIORITIES, DATA])
        .format("dtors = @dtors, priorities = @priorities, data = @data {attrs}");
    LinkerOptions "linker_options" = op("->").format("@options {attrs}")
        .with(&[required("options", ArrayOf(&Kind::String))]);
    ModuleFlags "module_flags" = op("->").format("@flags {attrs}").with(&[required("flags", ArrayOf(&Any))]);
}
