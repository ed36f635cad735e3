//! What LLVM knows of a target from its triple alone.

use std::sync::Once;

use inkwell::targets::{InitializationConfig, Target, TargetMachine};

use super::bytes::{Sink, Text, collect};

// SAFETY: the shim defines these signatures, and keeps nothing that it is lent.
unsafe extern "C" {
    safe fn rt_normalize_triple(triple: Text<'_>, out: Sink<'_>);
    safe fn rt_triple_architecture(triple: Text<'_>, name: Sink<'_>, family: Sink<'_>);
    safe fn rt_triple_system(triple: Text<'_>, out: Sink<'_>);
    safe fn rt_triple_layout(triple: Text<'_>, abi: Text<'_>, out: Sink<'_>);
    safe fn rt_target_names(triple: Text<'_>, cpus: Sink<'_>, features: Sink<'_>) -> bool;
}

pub(crate) const NVIDIA: &str = "nvptx64-nvidia-cuda";
pub(crate) const AMD: &str = "amdgcn-amd-amdhsa";

/// Registering the targets takes milliseconds, which translation alone need not spend.
pub(crate) fn register_targets() {
    static DONE: Once = Once::new();
    DONE.call_once(|| Target::initialize_all(&InitializationConfig { disassembler: false, ..Default::default() }));
}

/// The name and description of each architecture that this LLVM compiles for.
pub(crate) fn architectures() -> Vec<(String, String)> {
    register_targets();
    let describe = |it: Target| (it.get_name().to_string_lossy().into(), it.get_description().to_string_lossy().into());
    let mut all: Vec<_> = std::iter::successors(Target::get_first(), Target::get_next).map(describe).collect();
    all.sort();
    all
}

pub(crate) fn host_triple() -> String {
    normalize(&TargetMachine::get_default_triple().as_str().to_string_lossy())
}

/// Fills in the parts that a triple leaves out.
pub(crate) fn normalize(triple: &str) -> String {
    collect(|out| rt_normalize_triple(triple.into(), out)).1
}

/// The usual name of the architecture, such as `powerpc64`, and that of its family, such as `ppc`.
fn architecture_and_family(triple: &str) -> (String, String) {
    let (((), family), name) = collect(|name| collect(|family| rt_triple_architecture(triple.into(), name, family)));
    (name, family)
}

pub(super) fn architecture(triple: &str) -> String {
    architecture_and_family(triple).0
}

/// The word that follows `llvm.` in the names of the target's intrinsics.
pub(super) fn family(triple: &str) -> String {
    architecture_and_family(triple).1
}

pub(crate) fn is_gpu(triple: &str) -> bool {
    matches!(&*family(triple), "nvvm" | "amdgcn")
}

/// The operating system, without its version.
pub(super) fn system(triple: &str) -> String {
    collect(|out| rt_triple_system((&normalize(triple)).into(), out)).1
}

pub(crate) fn same_architecture(first: &str, second: &str) -> bool {
    architecture(first) == architecture(second)
}

/// Whether two triples differ at most in the vendor, the environment and the system's version.
pub(crate) fn same_platform(first: &str, second: &str) -> bool {
    same_architecture(first, second) && system(first) == system(second)
}

/// The data layout under an ABI, or under the usual one for an empty name.
pub(super) fn layout(triple: &str, abi: &str) -> String {
    collect(|out| rt_triple_layout(triple.into(), abi.into(), out)).1
}

/// The processors and the features of a target, each on a line. `None` if this LLVM cannot compile for it.
pub(super) fn processors_and_features(triple: &str) -> Option<(String, String)> {
    register_targets();
    let ((is_known, features), cpus) =
        collect(|cpus| collect(|features| rt_target_names(triple.into(), cpus, features)));
    is_known.then_some((cpus, features))
}

#[cfg(test)]
mod tests {
    use crate::ir::{Context, DataLayout, FloatKind, TypeData, target};

    const ARCHITECTURES: &str = "x86_64 x86_64h amd64 i386 i686 aarch64 arm64 arm64e arm armv5te armv7 armv7a thumbv7 \
        thumbv7em thumbv6m thumbv8m.main riscv32 riscv64 riscv32be riscv64be loongarch32 loongarch64 powerpc powerpcle \
        powerpc64 ppc64 powerpc64le mips mipsel mips64 mips64el mipsisa32r6 mipsisa64r6el sparc sparcel sparcv9 s390x \
        wasm32 wasm64 nvptx nvptx64 amdgcn r600 spirv spirv32 spirv64 hexagon avr msp430 m68k xcore xtensa lanai ve \
        bpfel bpfeb arc csky dxil";
    const SYSTEMS: &str = "unknown-unknown linux-gnu unknown-linux-musl none-eabi unknown-freebsd unknown-netbsd \
        apple-macosx14 apple-ios pc-windows-msvc w64-mingw32 pc-windows-gnu pc-cygwin unknown-emscripten";
    const OTHERS: &str = "x86_64-linux-gnux32 i386-pc-elfiamcu arm64_32-apple-watchos aarch64-linux-gnu_ilp32 \
        aarch64_be-linux-gnu armeb-linux-gnueabi armv7k-apple-watchos armv7-unknown-netbsd-eabihf powerpc-ibm-aix \
        powerpc64-ibm-aix mips64-linux-gnuabin32 mips64el-linux-gnuabin32 s390x-ibm-zos armv7-linux-android";

    #[test]
    fn our_table_of_layouts_agrees_with_llvm() {
        let cx = Context::new();
        let mut types: Vec<_> = [1, 8, 16, 32, 64, 128, 256].map(|width| cx.int_type(width)).into();
        types.extend(FloatKind::ALL[..6].iter().map(|&kind| cx.ty(TypeData::Float(kind))));
        types.extend([0, 1, 3, 5, 6, 7, 270, 272].map(|space| cx.ty(TypeData::Ptr(space))));
        types.extend([2, 3, 4, 8, 12, 16, 32, 64].map(|len| cx.vector_type(len, cx.int_type(8))));
        let measure = |text: &str| {
            let layout = DataLayout::parse(&cx, text);
            let sizes: Vec<_> = types.iter().map(|&ty| (layout.size(ty), layout.alignment(ty))).collect();
            (layout.is_big_endian(), layout.index_width(), sizes)
        };
        let mut triples: Vec<_> = OTHERS.split(' ').map(str::to_owned).collect();
        for architecture in ARCHITECTURES.split(' ') {
            triples.extend(SYSTEMS.split(' ').map(|system| format!("{architecture}-{system}")));
        }
        let differs = |triple: &String| {
            measure(target::layout_of_triple(triple)) != measure(&super::layout(&super::normalize(triple), ""))
        };
        triples.retain(differs);
        assert_eq!(triples, [""; 0]);
    }
}
