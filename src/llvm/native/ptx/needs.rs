//! The version of PTX and the processors that an instruction needs.

use std::fmt;

/// An NVIDIA processor, such as `sm_90a`.
#[derive(Clone, Copy)]
pub(super) struct Processor {
    number: u32,
    /// Whether its code may use what later processors lack, as the suffixes `a` and `f` say.
    is_specific: bool,
}

impl Processor {
    pub(super) fn named(name: &str) -> Self {
        let digits = name.trim_start_matches("sm_").trim_end_matches(['a', 'f']);
        Self { number: digits.parse().unwrap_or(0), is_specific: name.ends_with(['a', 'f']) }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Processors {
    From(u32),
    /// Those with a suffix, between two numbers.
    Specific(u32, u32),
}

use Processors::{From, Specific};

const ANY: Processors = From(0);
const LATER: u32 = u32::MAX;

impl Processors {
    pub(super) fn contain(self, processor: Processor) -> bool {
        match self {
            From(first) => processor.number >= first,
            Specific(first, last) => processor.is_specific && (first..=last).contains(&processor.number),
        }
    }
}

impl fmt::Display for Processors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            From(first) => write!(f, "sm_{first} or later"),
            Specific(first, last) if first == last => write!(f, "sm_{first}a"),
            Specific(first, _) => write!(f, "a processor such as sm_{first}a"),
        }
    }
}

/// Each row has patterns, ten times a version, and the processors. A pattern is an opcode, or `*` for any, and
/// modifiers that the instruction has among its own. Every row that fits counts.
#[rustfmt::skip]
const ROWS: &[(&str, u32, Processors)] = &[
    ("lop3", 43, From(50)),
    ("atom.add.f64 red.add.f64 atom.cta atom.gpu atom.sys red.cta red.gpu red.sys", 50, From(60)),
    ("dp4a dp2a", 50, From(61)),
    ("*.f16x2 add.f16 sub.f16 mul.f16 fma.f16 setp.f16", 42, From(53)),
    ("shfl.sync vote.sync bar.warp barrier fns", 60, ANY),
    ("match fence *.acquire *.release *.relaxed *.acq_rel", 60, From(70)),
    ("activemask", 62, ANY),
    ("nanosleep wmma atom.f16 red.f16 atom.b16", 63, From(70)),
    ("atom.f16x2 red.f16x2", 62, From(60)),
    ("mma", 64, From(70)),
    ("ldmatrix mma.m16n8k8 mma.m8n8k16 mma.m8n8k32", 65, From(75)),
    ("cvt.pack", 65, From(72)),
    ("abs.f16 abs.f16x2", 65, From(53)),
    ("tanh ex2.f16 ex2.f16x2 mma.m8n8k128", 70, From(75)),
    ("cp.async mbarrier redux *.bf16 *.bf16x2 *.tf32 *.NaN *.relu cvt.f16x2 mma.f64", 70, From(80)),
    ("min.f16 min.f16x2 max.f16 max.f16x2 mma.m16n8k4 mma.m16n8k16 mma.m16n8k32 mma.m16n8k64 mma.m16n8k128", 70, From(80)),
    ("mma.sp mbarrier.parity cvt.f32.bf16 mma.and", 71, From(80)),
    ("*.xorsign", 72, From(86)),
    ("alloca stacksave stackrestore", 73, From(52)),
    ("*.L1::evict_first *.L1::evict_last *.L1::evict_normal *.L1::evict_unchanged *.L1::no_allocate", 74, From(70)),
    ("*.L2::64B *.L2::128B", 74, From(75)),
    ("createpolicy applypriority discard *.L2::cache_hint *.L2::256B prefetch.L2::evict_last", 74, From(80)),
    ("fence.alias", 75, From(70)),
    ("szext bmsk", 76, From(70)),
    ("*.shared::cta barrier.cta bar.cta", 78, ANY),
    ("movmatrix", 78, From(75)),
    ("stmatrix griddepcontrol mapa getctarank mbarrier.try_wait *.cluster *.shared::cluster", 78, From(90)),
    ("add.bf16 add.bf16x2 sub.bf16 sub.bf16x2 mul.bf16 mul.bf16x2 setp.bf16 setp.bf16x2 set.bf16 set.bf16x2", 78, From(90)),
    ("atom.bf16 atom.bf16x2 red.bf16 red.bf16x2 ex2.bf16 ex2.bf16x2 tanh.bf16 tanh.bf16x2", 78, From(90)),
    ("cvt.bf16.s16 cvt.bf16.s32 cvt.bf16.s64 cvt.bf16.u16 cvt.bf16.u32 cvt.bf16.u64", 78, From(90)),
    ("cvt.bf16.f16 cvt.bf16.f64 cvt.rn.tf32 cvt.rz.tf32 mma.m16n8k4.f64 mma.m16n8k8.f64 mma.m16n8k16.f64", 78, From(90)),
    ("elect cp.bulk *.expect_tx *.complete_tx fence.async fence.mbarrier_init prefetch.tensormap", 80, From(90)),
    ("barrier.release barrier.acquire barrier.relaxed mbarrier.cluster mbarrier.shared::cluster", 80, From(90)),
    ("mbarrier.release mbarrier.acquire", 80, From(80)),
    ("wgmma", 80, Specific(90, 90)),
    ("setmaxnreg", 80, Specific(90, LATER)),
    ("cvt.e4m3x2 cvt.e5m2x2", 81, From(89)),
    ("cvt.satfinite", 81, From(70)),
    ("multimem st.async red.async atom.v2 atom.v4 atom.v8 red.v2 red.v4 red.v8 *.oob", 81, From(90)),
    ("*.mmio", 82, From(70)),
    ("wgmma.sp", 82, Specific(90, 90)),
    ("ld.b128 st.b128 mov.b128 ldu.b128", 83, From(70)),
    ("atom.b128 fence.tensormap::generic tensormap", 83, From(90)),
    ("tensormap.replace", 83, Specific(90, LATER)),
    ("ld.b128.sys st.b128.sys atom.b128.sys wgmma.u8.s8", 84, ANY),
    ("mma.e4m3 mma.e5m2", 84, From(89)),
    ("mma.sp::ordered_metadata", 85, From(80)),
    ("mbarrier.relaxed fence.sync_restrict::shared::cta fence.sync_restrict::shared::cluster", 86, From(90)),
    ("st.bulk clusterlaunchcontrol *.f32x2 cvt.rn.satfinite.tf32 cvt.rz.satfinite.tf32", 86, From(100)),
    ("tcgen05 *.cta_group::1 *.cta_group::2 redux.f32", 86, Specific(100, 119)),
    ("cvt.e2m1x2 cvt.e2m3x2 cvt.e3m2x2 cvt.ue8m0x2 ldmatrix.b8 ldmatrix.b8x16 stmatrix.b8", 86, Specific(100, LATER)),
    ("*.tile::gather4 *.tile::scatter4 *.im2col::w *.im2col::w::128 cp.cp_mask", 86, From(100)),
    ("mma.m16n8k16.e4m3 mma.m16n8k16.e5m2 mma.f16.e4m3 mma.f16.e5m2", 87, From(89)),
    ("mma.block_scale mma.kind::f8f6f4", 87, Specific(120, LATER)),
    ("cvt.rs", 87, Specific(100, 119)),
    ("ld.v8.b32 st.v8.b32 ld.v8.f32 st.v8.f32 ld.v4.b64 st.v4.b64 ld.v4.f64 st.v4.f64", 88, From(100)),
];

/// The first version that knows each processor.
const PROCESSOR_VERSIONS: &[(u32, &str)] = &[
    (32, "20 21 30 35"),
    (40, "32 50"),
    (41, "37 52"),
    (42, "53"),
    (50, "60 61 62"),
    (60, "70"),
    (61, "72"),
    (63, "75"),
    (70, "80"),
    (71, "86"),
    (74, "87"),
    (78, "89 90"),
    (80, "90a"),
    (86, "100 100a 101 101a"),
    (87, "120 120a"),
    (88, "100f 101f 103 103a 103f 120f 121 121a 121f"),
    (90, "88 110 110a 110f"),
];

pub(super) fn oldest_version(cpu: &str) -> u32 {
    let has = |names: &str| names.split(' ').any(|name| cpu.strip_prefix("sm_") == Some(name));
    PROCESSOR_VERSIONS.iter().find(|row| has(row.1)).unwrap_or(&PROCESSOR_VERSIONS[PROCESSOR_VERSIONS.len() - 1]).0
}

pub(super) struct Need {
    /// The opcode with its modifiers.
    pub instruction: String,
    pub version: u32,
    pub processors: Processors,
}

/// The most demanding row comes first.
fn of_instruction(instruction: &str) -> Vec<Need> {
    let (opcode, modifiers) = instruction.split_once('.').unwrap_or((instruction, ""));
    let fits = |pattern: &str| {
        let mut words = pattern.split('.');
        words.next().is_some_and(|first| first == "*" || first == opcode)
            && words.all(|word| modifiers.split('.').any(|modifier| modifier == word))
    };
    let rows = ROWS.iter().filter(|row| row.0.split(' ').any(fits)).map(|row| (row.1, row.2));
    // Which way a bulk copy goes shows only in the order of its modifiers.
    let into_block = (opcode == "cp" && modifiers.contains("bulk") && modifiers.contains("shared::cta.global"))
        .then_some((86, From(90)));
    let need = |(version, processors)| Need { instruction: instruction.to_owned(), version, processors };
    rows.chain(into_block).rev().map(need).collect()
}

/// Most intrinsics are named after their instruction.
pub(super) fn of_intrinsic(name: &str) -> Vec<Need> {
    // These have the modifier in their name even where the instruction needs none.
    let is_exempt = |name: &&str| name.starts_with("barrier.cta") || name.starts_with("read.ptx");
    name.strip_prefix("llvm.nvvm.").filter(|name| !is_exempt(name)).map_or_else(Vec::new, of_instruction)
}

pub(super) fn of_assembly(text: &str) -> Vec<Need> {
    let code: Vec<_> = text.lines().map(|line| line.split("//").next().unwrap_or_default()).collect();
    let mut needs = Vec::new();
    for statement in code.join(" ").split(';') {
        // Braces, labels and a predicate come before the opcode, and a directive starts with a dot.
        let words = statement.split([' ', '\t', '{', '}']).filter(|word| !word.is_empty());
        let mut words = words.skip_while(|word| word.starts_with(['@', '!', '$', '(', ')']) || word.ends_with(':'));
        if let Some(instruction) = words.next().filter(|word| !word.starts_with('.')) {
            needs.extend(of_instruction(instruction));
        }
    }
    needs
}
