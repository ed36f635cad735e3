//! What a module says about the machine that it is for, and the data layout that its triple implies.
//!
//! The order is: the module's own layout, that of its triple or of the one that its dialects imply, the host's.
//! Whoever has flags that name a target writes them into the module's attributes first.

use rayon::prelude::*;

use super::def::{Dialect, Traits};
use super::{Attr, Body, Context, Module, OpRef, Opcode};

/// The hook of a dialect whose ops exist on one target only. A module that has such an op, or a symbol with an
/// attribute of the dialect, is for this triple unless it states another.
#[derive(Clone, Copy, Debug)]
pub struct ImpliedTriple(pub &'static str);

/// The hook of an op whose regions are compiled for another target than the code around it. A symbol table other than
/// `builtin.module` counts as one anyway.
#[derive(Clone, Copy, Debug)]
pub struct OwnTarget;

pub(crate) const TRIPLE: &str = "llvm.target_triple";
pub(crate) const LAYOUT: &str = "llvm.data_layout";

/// For an architecture that LLVM has no layout for.
const UNKNOWN: &str = "i64:64-i128:128";

/// The layouts of LLVM's targets, as far as they decide the sizes and alignments of types. They are here so that a build
/// without LLVM gives a module the same meaning, and a test holds them against LLVM's.
///
/// The first row counts whose architectures have the triple's, and whose systems have another part of the triple. A
/// `*` stands for any letters. A row with no systems fits all.
#[rustfmt::skip]
const LAYOUTS: &[(&str, &str, &str)] = &[
    ("x86_64* amd64", "*x32", "p:32:32-p272:64:64-i64:64-i128:128"),
    ("x86_64* amd64", "", "p270:32:32-p271:32:32-i64:64-i128:128"),
    ("i*86", "elfiamcu", "p:32:32-p272:64:64-f64:32-f128:32"),
    ("i*86", "msvc*", "p:32:32-p272:64:64-i64:64-i128:128"),
    ("i*86", "mingw* cygwin cygnus msys", "p:32:32-p272:64:64-i64:64-i128:128-f80:32"),
    ("i*86", "windows*+gnu* windows*+itanium", "p:32:32-p272:64:64-i64:64-i128:128-f80:32"),
    ("i*86", "windows* win32", "p:32:32-p272:64:64-i64:64-i128:128"),
    ("i*86", APPLE, "p:32:32-p272:64:64-i128:128-f64:32"),
    ("i*86", "", "p:32:32-p272:64:64-i128:128-f64:32-f80:32"),
    ("arm64_32 aarch64_32", APPLE, "p:32:32-p272:64:64-i64:64-i128:128"),
    ("aarch64_be", "gnu_ilp32", "E-p:32:32-p272:64:64-i64:64-i128:128"),
    ("aarch64_be", "", "E-p270:32:32-p271:32:32-i64:64-i128:128"),
    ("aarch64* arm64*", "gnu_ilp32", "p:32:32-p272:64:64-i64:64-i128:128"),
    ("aarch64* arm64*", "", "p270:32:32-p271:32:32-i64:64-i128:128"),
    ("armeb* thumbeb* arm*eb thumb*eb xscaleeb", "", "E-p:32:32-i64:64-v128:64"),
    ("armv7k thumbv7k", APPLE, "p:32:32-i64:64"),
    ("armv*m armv*m.* thumbv*m thumbv*m.*", APPLE, "p:32:32-i64:64-v128:64"),
    ("arm* thumb* xscale", "*eabi*", "p:32:32-i64:64-v128:64"),
    ("arm* thumb* xscale", APPLE, "p:32:32-f64:32-v64:32-v128:32"),
    ("arm* thumb* xscale", "netbsd*", "p:32:32-f64:32-v64:32-v128:32"),
    ("arm* thumb* xscale", "", "p:32:32-i64:64-v128:64"),
    ("riscv32be", "", "E-p:32:32-i64:64"),
    ("riscv64be", "", "E-i64:64-i128:128"),
    ("riscv32* loongarch32 xtensa powerpcle ppcle ppc32le", "", "p:32:32-i64:64"),
    ("powerpc64le ppc64le bpf bpfel bpf_le riscv64* loongarch64", "", "i64:64-i128:128"),
    ("powerpc64 ppc64 ppu", "lv2", "E-p:32:32-i64:64-i128:128"),
    ("powerpc64 ppc64", "aix*", "E-i64:64-i128:128-f64:32"),
    ("powerpc64 ppc64 ppu bpfeb bpf_be sparcv9 sparc64", "", "E-i64:64-i128:128"),
    ("powerpc* ppc*", "aix*", "E-p:32:32-i64:64-f64:32"),
    ("powerpc* ppc* lanai", "", "E-p:32:32-i64:64"),
    ("mips*el", "*abin32", "p:32:32-i64:64-i128:128"),
    ("mips*", "*abin32", "E-p:32:32-i64:64-i128:128"),
    ("mipsn32*el", "", "p:32:32-i64:64-i128:128"),
    ("mipsn32*", "", "E-p:32:32-i64:64-i128:128"),
    ("mips*64*el", "", "i64:64-i128:128"),
    ("mips*64*", "", "E-i64:64-i128:128"),
    ("mips*el", "", "p:32:32-i64:64"),
    ("mips*", "", "E-p:32:32-i64:64"),
    ("sparc", "", "E-p:32:32-i64:64-i128:128-f128:64"),
    ("sparcel", "", "p:32:32-i64:64-i128:128-f128:64"),
    ("s390x systemz", "zos*", "E-p1:32:32-i64:64-f128:64-v128:64"),
    ("s390x systemz", "", "E-i64:64-f128:64-v128:64"),
    ("wasm32*", "emscripten", "p:32:32-p10:8:8-p20:8:8-i64:64-i128:128-f128:64-ni:1:10:20"),
    ("wasm32*", "", "p:32:32-p10:8:8-p20:8:8-i64:64-i128:128-ni:1:10:20"),
    ("wasm64", "emscripten", "p10:8:8-p20:8:8-i64:64-i128:128-f128:64-ni:1:10:20"),
    ("wasm64", "", "p10:8:8-p20:8:8-i64:64-i128:128-ni:1:10:20"),
    ("nvptx", "", "p:32:32-i64:64-i128:128-i256:256"),
    ("nvptx64", "", "p6:32:32-i64:64-i128:128-i256:256"),
    ("amdgcn", "", "p2:32:32-p3:32:32-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-A5-G1-ni:7:8:9"),
    ("r600", "", "p:32:32-i64:64-A5-G1"),
    ("spirv32*", "", "p:32:32-i64:64-G1"),
    ("spirv64* spir spir64", "", "i64:64-G1"),
    ("spirv*", "", "i64:64-G10"),
    ("dxil*", "", "p:32:32-i1:32-i64:64-v48:16-v96:32-v192:64"),
    ("hexagon", "", "p:32:32-i64:64"),
    ("avr", "", "P1-p:16:8-i16:8-i32:8-i64:8-f32:8-f64:8"),
    ("msp430", "", "p:16:16-i32:16-i64:16-f32:16-f64:16"),
    ("m68k", "", "E-p:32:16-i32:16"),
    ("arc xcore", "", "p:32:32-f64:32"),
    ("csky", "", "p:32:32-f64:32-v64:32-v128:32"),
    ("ve", "", "i64:64-v128:64-v256:64-v512:64-v1024:64-v2048:64-v4096:64-v8192:64-v16384:64"),
];

const APPLE: &str = "darwin* macos* ios* tvos* watchos* xros* visionos* driverkit* bridgeos*";

fn fits(pattern: &str, word: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == word };
    word.strip_prefix(start)
        .is_some_and(|tail| (0..=tail.len()).any(|at| tail.get(at..).is_some_and(|it| fits(rest, it))))
}

/// The layout of a triple, in LLVM's spelling.
pub(crate) fn layout_of_triple(triple: &str) -> &'static str {
    let (architecture, rest) = triple.split_once('-').unwrap_or((triple, ""));
    // `a+b` asks for both parts.
    let has_system = |parts: &str| parts.split('+').all(|pattern| rest.split('-').any(|part| fits(pattern, part)));
    for &(architectures, systems, layout) in LAYOUTS {
        let has_architecture = architectures.split(' ').any(|pattern| fits(pattern, architecture));
        if has_architecture && (systems.is_empty() || systems.split(' ').any(has_system)) {
            return layout;
        }
    }
    UNKNOWN
}

pub(crate) fn host_layout() -> &'static str {
    layout_of_triple(env!("RTRANSLATE_HOST"))
}

/// A string among a module's attributes. An empty one says nothing.
pub(crate) fn statement(cx: &Context, attrs: Attr, name: &str) -> Option<String> {
    let text = cx.text(cx.as_str(cx.entry(attrs, name)?)?);
    (!text.is_empty()).then(|| text.into_owned())
}

fn is_for_own_module(op: OpRef<'_>) -> bool {
    let has_own_target = |outer: OpRef<'_>| {
        outer.opcode().hook::<OwnTarget>().is_some()
            || outer.is(Traits::SYMBOL_TABLE) && outer.opcode() != Opcode::Module
    };
    op.block().is_some() && !std::iter::successors(Some(op), |op| op.parent()).any(has_own_target)
}

/// The first of the dialects that a body uses.
fn dialect_in(body: &Body, dialects: &[&'static Dialect]) -> Option<&'static Dialect> {
    let cx = body.context();
    let listed = |used: &'static Dialect| dialects.iter().copied().find(|&dialect| std::ptr::eq(dialect, used));
    let in_attributes = |op: OpRef<'_>| {
        let names = cx.entries(op.attrs()).iter().map(|&(name, _)| cx.bytes(name));
        names.filter(|name| name.contains(&b'.')).find_map(|name| listed(cx.registry().dialect_of(name)?))
    };
    // Scanning the records in storage order is several times faster than a walk.
    for op in body.stored_ops() {
        let found =
            listed(op.opcode().owner()).or_else(|| in_attributes(Some(op).filter(|op| op.is(Traits::FUNCTION))?));
        if found.is_some() && is_for_own_module(op) {
            return found;
        }
    }
    None
}

impl Module {
    /// The triple that the module states.
    pub fn triple(&self) -> Option<String> {
        statement(self.context(), self.attrs, TRIPLE)
    }

    /// The triple that its dialects call for; see [`ImpliedTriple`].
    pub fn implied_triple(&self) -> Option<&'static str> {
        let dialects: Vec<_> =
            self.context().registry().dialects().filter(|it| it.hook::<ImpliedTriple>().is_some()).collect();
        if dialects.is_empty() {
            return None;
        }
        crate::threads::ensure();
        let dialect = self.bodies.par_iter().find_map_first(|body| dialect_in(body, &dialects))?;
        dialect.hook::<ImpliedTriple>().map(|hook| hook.0)
    }
}
