//! The attributes of the LLVM dialect: their parameters, and how they are written.

use super::{enums, syntax};
use crate::ir::def::shape::Holds::{self, Any, Bits, Bool, Braced, Distinct, Float, FusedLoc, Integer, List, Member};
use crate::ir::def::shape::Holds::{Of, Signed, Symbol, Unsigned, Word};
use crate::ir::def::shape::{Family, Layout, Style};
use crate::ir::def::{Shape, shapes};
use crate::ir::metadata::dwarf;
use crate::ir::{FAST_MATH, OVERFLOW};

const NODES: Family = Family { bits: 1 << 0, description: "a debug-info node" };
const SCOPES: Family = Family { bits: 1 << 1 | NODES.bits, description: "a debug-info scope" };
const TYPES: Family = Family { bits: 1 << 2 | NODES.bits, description: "a debug-info type" };
const VARIABLES: Family = Family { bits: 1 << 3 | NODES.bits, description: "a debug-info variable" };
const TBAA: Family = Family { bits: 1 << 4, description: "a TBAA root or type descriptor" };

const ALIASED: Style = Style::NAMED.aliased();
const DI_TYPE: Style = ALIASED.among(TYPES).among(SCOPES);

const U32: Holds = Unsigned(32);
const U64: Holds = Unsigned(64);
const TEXT: Holds = Holds::String;
const TAG: Holds = Word(&dwarf::TAG, "debug info tag");
const ENCODING: Holds = Word(&dwarf::ENCODING, "debug info encoding");
const FLAGS: Holds = Bits(&dwarf::FLAGS, "LLVM DI flags");
const FILE: Holds = Of("llvm.di_file");
const EXPRESSION: Holds = Of("llvm.di_expression");
const SCOPE: Holds = Member(SCOPES);
const TYPE: Holds = Member(TYPES);
const NODE: Holds = Member(NODES);
const LOOP: Holds = Of("llvm.loop_annotation");
const ACCESS: Holds = Word(&enums::MOD_REF, "LLVM ModRefInfo");

pub(super) const ATTRIBUTES: &[Shape] = shapes! {
    "llvm.undef", "llvm.poison", "llvm.zero" = Style::BARE, {};
    "llvm.cconv" = Style::ENCLOSED, { value: Word(&enums::CALLING_CONVENTION, "Calling Conventions") };
    "llvm.linkage" = Style::ENCLOSED, { value: Word(&enums::LINKAGE, "LLVM linkage types") };
    "llvm.framePointerKind" = Style::ENCLOSED, { value: Word(&enums::FRAME_POINTER, "LLVM FramePointerKind") };
    "llvm.tailcallkind" = Style::ENCLOSED, { value: Word(&enums::TAIL_CALL, "Tail Call Kind") };
    "llvm.uwtableKind" = Style::ENCLOSED, { value: Word(&enums::UNWIND_TABLE, "LLVM Unwind Behavior") };
    "llvm.comdat" = Style::PLAIN, { value: Word(&enums::COMDAT, "LLVM Comdat Types") };
    "llvm.fastmath" = Style::new(Layout::FlagList), { value~ Bits(&FAST_MATH, "fastmath flags") };
    "llvm.overflow" = Style::new(Layout::FlagList), { value~ Bits(&OVERFLOW, "overflow flags") };
    "llvm.address_space" = Style::ENCLOSED, { addressSpace: U32 };
    "llvm.dso_local_equivalent" = Style::PLAIN, { sym: Symbol };
    "llvm.blocktag" = Style::NAMED, { id: U32 };
    "llvm.blockaddress" = Style::NAMED, { function: Symbol, tag: Of("llvm.blocktag") };
    "llvm.constant_range" = Style::custom(&syntax::attributes::RANGE), { lower: Integer, upper: Integer };
    "llvm.vscale_range" = Style::NAMED, { minRange: Integer, maxRange: Integer };
    "llvm.dereferenceable" = Style::NAMED, { bytes: U64, mayBeNull~ Bool };
    "llvm.vec_type_hint" = Style::NAMED, { hint: Holds::Type, is_signed~ Bool };
    "llvm.mlir.workgroup_attribution" = Style::PAIR, { num_elements: Integer, element_type: Holds::Type };
    "llvm.target_features" = Style::between(&["<[", "]>"]), { features~ List(&TEXT) };
    "llvm.target" = Style::NAMED, { triple: TEXT, chip: TEXT, features? Of("llvm.target_features") };
    "llvm.dependent_libraries" = Style::ENCLOSED, { libs~ List(&TEXT) };
    "llvm.mmra_tag" = Style::between(&["<", ":", ">"]), { prefix: TEXT, suffix: TEXT };
    "llvm.memory_effects" = Style::NAMED, {
        other: ACCESS, argMem: ACCESS, inaccessibleMem: ACCESS, errnoMem: ACCESS, targetMem0: ACCESS, targetMem1: ACCESS
    };

    "llvm.mlir.module_flag" = Style::between(&["<", ", ", ", ", ">"]), {
        behavior: Word(&enums::MODULE_FLAG_BEHAVIOR, "LLVM Module Flag Behavior"), key: TEXT, value: Any
    };
    "llvm.cgprofile_entry" = Style::NAMED, { from? Symbol, to? Symbol, count: U64 };
    "llvm.profile_summary_detailed" = Style::NAMED, { cut_off: U32, min_count: U64, num_counts: U32 };
    "llvm.profile_summary" = Style::NAMED, {
        format: Word(&enums::PROFILE_FORMAT, "LLVM ProfileSummary format kinds"), total_count: U64, max_count: U64,
        max_internal_count: U64, max_function_count: U64, num_counts: U64, num_functions: U64, is_partial_profile? U64,
        partial_profile_ratio? Float, detailed_summary: List(&Of("llvm.profile_summary_detailed"))
    };

    "llvm.access_group" = ALIASED, { id: Distinct };
    "llvm.alias_scope_domain" = ALIASED, { id: Any, description? TEXT };
    "llvm.alias_scope" = ALIASED, { id: Any, domain: Of("llvm.alias_scope_domain"), description? TEXT };
    "llvm.tbaa_root" = Style::BARE.among(TBAA).aliased(), { id? TEXT };
    "llvm.tbaa_member" = Style::PAIR, { typeDesc: Member(TBAA), offset: Signed };
    "llvm.tbaa_type_desc" = ALIASED.among(TBAA), { id: TEXT, members: Braced(&Of("llvm.tbaa_member")) };
    "llvm.tbaa_tag" = ALIASED, {
        base_type: Of("llvm.tbaa_type_desc"), access_type: Of("llvm.tbaa_type_desc"), offset: Signed, constant~ Bool
    };

    "llvm.loop_vectorize" = ALIASED, {
        disable? Bool, predicateEnable? Bool, scalableEnable? Bool, width? Integer, followupVectorized? LOOP,
        followupEpilogue? LOOP, followupAll? LOOP
    };
    "llvm.loop_interleave" = ALIASED, { count: Integer };
    "llvm.loop_unroll" = ALIASED, {
        disable? Bool, count? Integer, runtimeDisable? Bool, full? Bool, followupUnrolled? LOOP,
        followupRemainder? LOOP, followupAll? LOOP
    };
    "llvm.loop_unroll_and_jam" = ALIASED, {
        disable? Bool, count? Integer, followupOuter? LOOP, followupInner? LOOP, followupRemainderOuter? LOOP,
        followupRemainderInner? LOOP, followupAll? LOOP
    };
    "llvm.loop_licm" = ALIASED, { disable? Bool, versioningDisable? Bool };
    "llvm.loop_distribute" = ALIASED, {
        disable? Bool, followupCoincident? LOOP, followupSequential? LOOP, followupFallback? LOOP, followupAll? LOOP
    };
    "llvm.loop_pipeline" = ALIASED, { disable? Bool, initiationinterval? Integer };
    "llvm.loop_peeled" = ALIASED, { count? Integer };
    "llvm.loop_unswitch" = ALIASED, { partialDisable? Bool };
    "llvm.loop_annotation" = ALIASED, {
        disableNonforced? Bool, vectorize? Of("llvm.loop_vectorize"), interleave? Of("llvm.loop_interleave"),
        unroll? Of("llvm.loop_unroll"), unrollAndJam? Of("llvm.loop_unroll_and_jam"), licm? Of("llvm.loop_licm"),
        distribute? Of("llvm.loop_distribute"), pipeline? Of("llvm.loop_pipeline"), peeled? Of("llvm.loop_peeled"),
        unswitch? Of("llvm.loop_unswitch"), mustProgress? Bool, isVectorized? Bool, startLoc? FusedLoc,
        endLoc? FusedLoc, parallelAccesses~ List(&Of("llvm.access_group"))
    };

    "llvm.di_expression" = Style::custom(&syntax::attributes::EXPRESSION), { operations~ List(&Of("llvm.di_expression_elem")) };
    "llvm.di_file" = Style::between(&["<", " in ", ">"]).among(SCOPES).aliased(), { name: TEXT, directory: TEXT };
    "llvm.di_null_type" = Style::BARE.among(TYPES).among(SCOPES).aliased(), {};
    "llvm.di_basic_type" = DI_TYPE, { tag? TAG, name: TEXT, sizeInBits~ U64, encoding? ENCODING };
    "llvm.di_derived_type" = DI_TYPE, {
        tag? TAG, name? TEXT, baseType? TYPE, sizeInBits~ U64, alignInBits~ U32, offsetInBits~ U64,
        dwarfAddressSpace? U32, extraData? NODE
    };
    "llvm.di_composite_type" = DI_TYPE, {
        recId? Distinct, isRecSelf~ Bool, tag? TAG, name? TEXT, file? FILE, line~ U32, scope? SCOPE, baseType? TYPE,
        flags~ FLAGS, sizeInBits~ U64, alignInBits~ U64, dataLocation? EXPRESSION, rank? EXPRESSION,
        allocated? EXPRESSION, associated? EXPRESSION, elements~ List(&NODE)
    };
    "llvm.di_subroutine_type" = DI_TYPE, {
        callingConvention? Word(&dwarf::CONVENTION, "debug info calling convention"), types~ List(&TYPE)
    };
    "llvm.di_string_type" = DI_TYPE, {
        tag? TAG, name: TEXT, sizeInBits~ U64, alignInBits~ U32, stringLength? Member(VARIABLES),
        stringLengthExp? EXPRESSION, stringLocationExp? EXPRESSION, encoding? ENCODING
    };
    "llvm.di_compile_unit" = ALIASED.among(SCOPES), {
        id: Distinct, sourceLanguage: Word(&dwarf::LANGUAGE, "debug info language"), file: FILE, producer? TEXT,
        isOptimized: Bool, emissionKind: Word(&dwarf::EMISSION_KIND, "LLVM debug emission kind"),
        nameTableKind? Word(&dwarf::NAME_TABLE_KIND, "LLVM debug name table kind"), splitDebugFilename? TEXT
    };
    "llvm.di_subprogram" = ALIASED.among(SCOPES), {
        recId? Distinct, isRecSelf~ Bool, id? Distinct, compileUnit? Of("llvm.di_compile_unit"), scope? SCOPE,
        name? TEXT, linkageName? TEXT, file? FILE, line~ U32, scopeLine~ U32,
        subprogramFlags~ Bits(&dwarf::SUBPROGRAM_FLAGS, "LLVM DISubprogram flags"), type? Of("llvm.di_subroutine_type"),
        retainedNodes~ List(&NODE), annotations~ List(&NODE)
    };
    "llvm.di_lexical_block" = ALIASED.among(SCOPES), { scope: SCOPE, file? FILE, line~ U32, column~ U32 };
    "llvm.di_lexical_block_file" = ALIASED.among(SCOPES), { scope: SCOPE, file? FILE, discriminator: U32 };
    "llvm.di_module" = ALIASED.among(SCOPES), {
        file? FILE, scope? SCOPE, name? TEXT, configMacros? TEXT, includePath? TEXT, apinotes? TEXT, line~ U32,
        isDecl~ Bool
    };
    "llvm.di_namespace" = ALIASED.among(SCOPES), { name? TEXT, scope? SCOPE, exportSymbols: Bool };
    "llvm.di_common_block" = ALIASED.among(SCOPES), {
        scope: SCOPE, decl? Of("llvm.di_global_variable"), name: TEXT, file? FILE, line~ U32
    };
    "llvm.di_global_variable" = ALIASED.among(VARIABLES), {
        scope? SCOPE, name? TEXT, linkageName? TEXT, file: FILE, line: U32, type: TYPE, isLocalToUnit~ Bool,
        isDefined~ Bool, alignInBits~ U32
    };
    "llvm.di_global_variable_expression" = ALIASED, { var: Of("llvm.di_global_variable"), expr? EXPRESSION };
    "llvm.di_local_variable" = ALIASED.among(VARIABLES), {
        scope: SCOPE, name? TEXT, file? FILE, line~ U32, arg~ U32, alignInBits~ U32, type? TYPE, flags~ FLAGS
    };
    "llvm.di_label" = ALIASED.among(NODES), { scope: SCOPE, name? TEXT, file? FILE, line~ U32 };
    "llvm.di_imported_entity" = ALIASED.among(NODES), {
        tag? TAG, scope: SCOPE, entity: NODE, file? FILE, line~ U32, name? TEXT, elements~ List(&NODE)
    };
    "llvm.di_annotation" = Style::NAMED.among(NODES), { name: TEXT, value: TEXT };
    "llvm.di_subrange" = Style::NAMED.among(NODES), {
        count? Any, lowerBound? Any, upperBound? Any, stride? Any
    };
    "llvm.di_generic_subrange" = Style::NAMED.among(NODES), {
        count? Any, lowerBound: Any, upperBound? Any, stride: Any
    };
};
