//! The attributes of the LLVM and DLTI dialects: their parameters, and how they are written.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use self::Holds::{
    Any, Bits, Bool, Braced, Distinct, Float, FusedLoc, Integer, List, Member, Of, Signed, Symbol, Unsigned, Word,
};
use super::Presence::{self, Defaulted, Optional, Required};
use super::{Enumeration, dwarf, enums};

bitflags::bitflags! {
    /// The groups of attributes that a parameter can ask for.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Family: u8 {
        const NODE = 1 << 0;
        const SCOPE = 1 << 1 | Self::NODE.bits();
        const TYPE = 1 << 2 | Self::NODE.bits();
        const VARIABLE = 1 << 3 | Self::NODE.bits();
        const TBAA = 1 << 4;
    }
}

/// What a parameter holds.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Holds {
    /// A bare number of at most this many bits, kept as an `i64`.
    Unsigned(u32),
    Signed,
    Bool,
    String,
    /// An integer attribute, with its type.
    Integer,
    Float,
    Type,
    Symbol,
    Distinct,
    FusedLoc,
    Any,
    /// One case, kept as a keyword. The text says what it is, for messages.
    Word(&'static Enumeration, &'static str),
    /// Any number of cases, kept as one keyword in which `|` joins them.
    Bits(&'static Enumeration, &'static str),
    /// The attribute of this name, which may be written without it.
    Of(&'static str),
    Member(Family),
    /// `a, b`, kept as an array.
    List(&'static Holds),
    /// `{a, b}`, kept as an array.
    Braced(&'static Holds),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Parameter {
    pub name: &'static str,
    pub holds: Holds,
    pub presence: Presence,
}

/// How the parameters are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layout {
    /// `<a = 1, b = 2>`, in any order.
    Named,
    /// The same, or nothing at all if there are none.
    NamedOrBare,
    /// In order, with these texts before, between and after them.
    Between(&'static [&'static str]),
    /// `<nnan, ninf>`
    FlagList,
    /// `<i32, 0, 10>`
    Range,
    /// `<[DW_OP_deref, DW_OP_plus_uconst(8)]>`
    Expression,
    /// `<key = value, …>`, each a `dlti.dl_entry`.
    Entries,
}

/// One row of the table.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    pub name: &'static str,
    pub layout: Layout,
    pub parameters: &'static [Parameter],
    pub family: Family,
    /// Whether it is written once, under an alias.
    pub aliased: bool,
}

impl Shape {
    pub(crate) fn find(name: &[u8]) -> Option<&'static Self> {
        static BY_NAME: LazyLock<FxHashMap<&[u8], &Shape>> =
            LazyLock::new(|| SHAPES.iter().map(|shape| (shape.name.as_bytes(), shape)).collect());
        BY_NAME.get(name).copied()
    }

    pub(crate) fn names() -> impl Iterator<Item = &'static str> {
        SHAPES.iter().map(|shape| shape.name)
    }
}

/// The parts of a row that its parameters do not give.
struct Style(Layout, Family, bool);

const INLINE: Style = inline(Layout::Named);
const ENCLOSED: Style = between(&["<", ">"]);
const PAIR: Style = between(&["<", ", ", ">"]);
const BARE: Style = inline(Layout::NamedOrBare);
const ALIASED: Style = node(Family::empty());
const DI_TYPE: Style = node(Family::TYPE.union(Family::SCOPE));

const fn inline(layout: Layout) -> Style {
    Style(layout, Family::empty(), false)
}

const fn between(texts: &'static [&'static str]) -> Style {
    inline(Layout::Between(texts))
}

const fn node(family: Family) -> Style {
    Style(Layout::Named, family, true)
}

/// A row is `"name", … style { parameter: holds, … }`. `?` marks an optional parameter, and `~` one that is left
/// out while it is zero, false or empty.
macro_rules! shapes {
    (@presence :) => { Required };
    (@presence ?) => { Optional };
    (@presence ~) => { Defaulted };
    (@parameters { $($name:ident $mark:tt $holds:expr),* }) => {
        &[$(Parameter { name: stringify!($name), holds: $holds, presence: shapes!(@presence $mark) }),*]
    };
    ($($($name:literal),+ = $style:expr, $parameters:tt;)*) => {
        static SHAPES: &[Shape] = &[$($(Shape {
            name: $name,
            layout: $style.0,
            family: $style.1,
            aliased: $style.2,
            parameters: shapes!(@parameters $parameters),
        },)+)*];
    };
}

const U32: Holds = Unsigned(32);
const U64: Holds = Unsigned(64);
const TEXT: Holds = Holds::String;
const TAG: Holds = Word(&dwarf::TAG, "debug info tag");
const ENCODING: Holds = Word(&dwarf::ENCODING, "debug info encoding");
const FLAGS: Holds = Bits(&dwarf::FLAGS, "LLVM DI flags");
const FILE: Holds = Of("llvm.di_file");
const EXPRESSION: Holds = Of("llvm.di_expression");
const SCOPE: Holds = Member(Family::SCOPE);
const TYPE: Holds = Member(Family::TYPE);
const NODE: Holds = Member(Family::NODE);
const LOOP: Holds = Of("llvm.loop_annotation");
const ACCESS: Holds = Word(&enums::MOD_REF, "LLVM ModRefInfo");

shapes! {
    "llvm.undef", "llvm.poison", "llvm.zero" = BARE, {};
    "llvm.cconv" = ENCLOSED, { value: Word(&enums::CALLING_CONVENTION, "Calling Conventions") };
    "llvm.linkage" = ENCLOSED, { value: Word(&enums::LINKAGE, "LLVM linkage types") };
    "llvm.framePointerKind" = ENCLOSED, { value: Word(&enums::FRAME_POINTER, "LLVM FramePointerKind") };
    "llvm.tailcallkind" = ENCLOSED, { value: Word(&enums::TAIL_CALL, "Tail Call Kind") };
    "llvm.uwtableKind" = ENCLOSED, { value: Word(&enums::UNWIND_TABLE, "LLVM Unwind Behavior") };
    "llvm.comdat" = between(&[" ", ""]), { value: Word(&enums::COMDAT, "LLVM Comdat Types") };
    "llvm.fastmath", "arith.fastmath" = inline(Layout::FlagList), { value~ Bits(&enums::FAST_MATH, "fastmath flags") };
    "llvm.overflow", "arith.overflow" = inline(Layout::FlagList), { value~ Bits(&enums::OVERFLOW, "overflow flags") };
    "llvm.address_space" = ENCLOSED, { addressSpace: U32 };
    "llvm.dso_local_equivalent" = between(&[" ", ""]), { sym: Symbol };
    "llvm.blocktag" = INLINE, { id: U32 };
    "llvm.blockaddress" = INLINE, { function: Symbol, tag: Of("llvm.blocktag") };
    "llvm.constant_range" = inline(Layout::Range), { lower: Integer, upper: Integer };
    "llvm.vscale_range" = INLINE, { minRange: Integer, maxRange: Integer };
    "llvm.dereferenceable" = INLINE, { bytes: U64, mayBeNull~ Bool };
    "llvm.vec_type_hint" = INLINE, { hint: Holds::Type, is_signed~ Bool };
    "llvm.mlir.workgroup_attribution" = PAIR, { num_elements: Integer, element_type: Holds::Type };
    "llvm.target_features" = between(&["<[", "]>"]), { features~ List(&TEXT) };
    "llvm.target" = INLINE, { triple: TEXT, chip: TEXT, features? Of("llvm.target_features") };
    "llvm.dependent_libraries" = ENCLOSED, { libs~ List(&TEXT) };
    "llvm.mmra_tag" = between(&["<", ":", ">"]), { prefix: TEXT, suffix: TEXT };
    "llvm.memory_effects" = INLINE, {
        other: ACCESS, argMem: ACCESS, inaccessibleMem: ACCESS, errnoMem: ACCESS, targetMem0: ACCESS, targetMem1: ACCESS
    };

    "llvm.mlir.module_flag" = between(&["<", ", ", ", ", ">"]), {
        behavior: Word(&enums::MODULE_FLAG_BEHAVIOR, "LLVM Module Flag Behavior"), key: TEXT, value: Any
    };
    "llvm.cgprofile_entry" = INLINE, { from? Symbol, to? Symbol, count: U64 };
    "llvm.profile_summary_detailed" = INLINE, { cut_off: U32, min_count: U64, num_counts: U32 };
    "llvm.profile_summary" = INLINE, {
        format: Word(&enums::PROFILE_FORMAT, "LLVM ProfileSummary format kinds"), total_count: U64, max_count: U64,
        max_internal_count: U64, max_function_count: U64, num_counts: U64, num_functions: U64, is_partial_profile? U64,
        partial_profile_ratio? Float, detailed_summary: List(&Of("llvm.profile_summary_detailed"))
    };

    "llvm.access_group" = ALIASED, { id: Distinct };
    "llvm.alias_scope_domain" = ALIASED, { id: Any, description? TEXT };
    "llvm.alias_scope" = ALIASED, { id: Any, domain: Of("llvm.alias_scope_domain"), description? TEXT };
    "llvm.tbaa_root" = Style(Layout::NamedOrBare, Family::TBAA, true), { id? TEXT };
    "llvm.tbaa_member" = PAIR, { typeDesc: Member(Family::TBAA), offset: Signed };
    "llvm.tbaa_type_desc" = node(Family::TBAA), { id: TEXT, members: Braced(&Of("llvm.tbaa_member")) };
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

    "llvm.di_expression" = inline(Layout::Expression), { operations~ List(&Of("llvm.di_expression_elem")) };
    "llvm.di_file" = Style(Layout::Between(&["<", " in ", ">"]), Family::SCOPE, true), { name: TEXT, directory: TEXT };
    "llvm.di_null_type" = Style(Layout::NamedOrBare, DI_TYPE.1, true), {};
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
        tag? TAG, name: TEXT, sizeInBits~ U64, alignInBits~ U32, stringLength? Member(Family::VARIABLE),
        stringLengthExp? EXPRESSION, stringLocationExp? EXPRESSION, encoding? ENCODING
    };
    "llvm.di_compile_unit" = node(Family::SCOPE), {
        id: Distinct, sourceLanguage: Word(&dwarf::LANGUAGE, "debug info language"), file: FILE, producer? TEXT,
        isOptimized: Bool, emissionKind: Word(&dwarf::EMISSION_KIND, "LLVM debug emission kind"),
        nameTableKind? Word(&dwarf::NAME_TABLE_KIND, "LLVM debug name table kind"), splitDebugFilename? TEXT
    };
    "llvm.di_subprogram" = node(Family::SCOPE), {
        recId? Distinct, isRecSelf~ Bool, id? Distinct, compileUnit? Of("llvm.di_compile_unit"), scope? SCOPE,
        name? TEXT, linkageName? TEXT, file? FILE, line~ U32, scopeLine~ U32,
        subprogramFlags~ Bits(&dwarf::SUBPROGRAM_FLAGS, "LLVM DISubprogram flags"), type? Of("llvm.di_subroutine_type"),
        retainedNodes~ List(&NODE), annotations~ List(&NODE)
    };
    "llvm.di_lexical_block" = node(Family::SCOPE), { scope: SCOPE, file? FILE, line~ U32, column~ U32 };
    "llvm.di_lexical_block_file" = node(Family::SCOPE), { scope: SCOPE, file? FILE, discriminator: U32 };
    "llvm.di_module" = node(Family::SCOPE), {
        file? FILE, scope? SCOPE, name? TEXT, configMacros? TEXT, includePath? TEXT, apinotes? TEXT, line~ U32,
        isDecl~ Bool
    };
    "llvm.di_namespace" = node(Family::SCOPE), { name? TEXT, scope? SCOPE, exportSymbols: Bool };
    "llvm.di_common_block" = node(Family::SCOPE), {
        scope: SCOPE, decl? Of("llvm.di_global_variable"), name: TEXT, file? FILE, line~ U32
    };
    "llvm.di_global_variable" = node(Family::VARIABLE), {
        scope? SCOPE, name? TEXT, linkageName? TEXT, file: FILE, line: U32, type: TYPE, isLocalToUnit~ Bool,
        isDefined~ Bool, alignInBits~ U32
    };
    "llvm.di_global_variable_expression" = ALIASED, { var: Of("llvm.di_global_variable"), expr? EXPRESSION };
    "llvm.di_local_variable" = node(Family::VARIABLE), {
        scope: SCOPE, name? TEXT, file? FILE, line~ U32, arg~ U32, alignInBits~ U32, type? TYPE, flags~ FLAGS
    };
    "llvm.di_label" = node(Family::NODE), { scope: SCOPE, name? TEXT, file? FILE, line~ U32 };
    "llvm.di_imported_entity" = node(Family::NODE), {
        tag? TAG, scope: SCOPE, entity: NODE, file? FILE, line~ U32, name? TEXT, elements~ List(&NODE)
    };
    "llvm.di_annotation" = Style(Layout::Named, Family::NODE, false), { name: TEXT, value: TEXT };
    "llvm.di_subrange" = Style(Layout::Named, Family::NODE, false), {
        count? Any, lowerBound? Any, upperBound? Any, stride? Any
    };
    "llvm.di_generic_subrange" = Style(Layout::Named, Family::NODE, false), {
        count? Any, lowerBound: Any, upperBound? Any, stride: Any
    };

    "dlti.dl_entry" = PAIR, { key: Any, value: Any };
    "dlti.dl_spec", "dlti.map", "dlti.target_system_spec", "dlti.target_device_spec" = inline(Layout::Entries), {
        entries~ List(&Of("dlti.dl_entry"))
    };
    "dlti.function_pointer_alignment" = between(&["<", ", function_dependent = ", ">"]), {
        alignment: U64, function_dependent: Bool
    };
}
