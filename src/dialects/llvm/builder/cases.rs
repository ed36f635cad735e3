//! The dialect's enumerations as Rust's enums.

use crate::dialects::llvm::enums;
use crate::ir::def::FromAttr;
use crate::ir::{Attr, Context};

/// Declares enums whose first variant is the case numbered zero, and whose others each name their keyword.
macro_rules! cases {
    ($($(#[$doc:meta])* $name:ident in $table:path {
        $(#[$first_doc:meta])* $first:ident, $($(#[$case_doc:meta])* $case:ident $keyword:literal),* $(,)?
    })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $(#[$first_doc])*
            $first,
            $(#[doc = concat!("`", $keyword, "`")] #[doc = ""] $(#[$case_doc])* $case),*
        }

        impl $name {
            /// The attribute that stands for it.
            pub fn attr(self, cx: &Context) -> Attr {
                let number = match self {
                    Self::$first => Some(0),
                    $(Self::$case => $table.value($keyword.as_bytes())),*
                };
                number.and_then(|number| $table.attr(cx, number)).expect("the table has each case")
            }

            /// The case that dialect text spells so.
            pub fn from_keyword(keyword: &str) -> Option<Self> {
                match keyword {
                    $($keyword => Some(Self::$case),)*
                    _ => ($table.keyword(0) == Some(keyword)).then_some(Self::$first),
                }
            }
        }

        impl FromAttr<'_> for $name {
            fn from_attr(cx: &Context, attr: Option<Attr>) -> Self {
                let keyword = attr.and_then(|attr| $table.keyword($table.read(cx, attr)?));
                keyword.and_then(Self::from_keyword).unwrap_or(Self::$first)
            }
        })*

        #[test]
        fn each_case_of_a_table_has_its_variant() {
            let cx = Context::new();
            $(for &(keyword, number) in $table.cases {
                let attr = $name::from_keyword(keyword).expect(keyword).attr(&cx);
                assert_eq!($table.read(&cx, attr), Some(number), "{keyword}");
            })*
        }
    };
}

cases! {
    /// How `icmp` compares. `S` reads the operands as signed numbers, and `U` as unsigned ones.
    Predicate in enums::ICMP {
        /// `eq`
        Eq,
        Ne "ne", Slt "slt", Sle "sle", Sgt "sgt", Sge "sge", Ult "ult", Ule "ule", Ugt "ugt", Uge "uge",
    }

    /// How `fcmp` compares. If an operand is a NaN, those with `O` are false and those with `U` are true.
    FloatPredicate in enums::FCMP {
        /// Never true.
        False,
        Oeq "oeq", Ogt "ogt", Oge "oge", Olt "olt", Ole "ole", One "one", Ord "ord",
        Ueq "ueq", Ugt "ugt", Uge "uge", Ult "ult", Ule "ule", Une "une", Uno "uno", True "_true",
    }

    /// How an access to memory is ordered with those of other threads.
    AtomicOrdering in enums::ORDERING {
        /// A plain access.
        NotAtomic,
        Unordered "unordered",
        /// Rust and C++ call it relaxed.
        Monotonic "monotonic",
        Acquire "acquire", Release "release", AcqRel "acq_rel", SeqCst "seq_cst",
    }

    /// What `atomicrmw` does to the value in memory.
    #[non_exhaustive]
    AtomicOp in enums::ATOMIC_OP {
        /// Replaces it.
        Xchg,
        Add "add", Sub "sub", And "_and", Nand "nand", Or "_or", Xor "_xor", Max "max", Min "min", UMax "umax",
        UMin "umin", FAdd "fadd", FSub "fsub", FMax "fmax", FMin "fmin", UIncWrap "uinc_wrap", UDecWrap "udec_wrap",
        USubCond "usub_cond", USubSat "usub_sat", FMaximum "fmaximum", FMinimum "fminimum",
    }

    /// How the linker treats a symbol.
    Linkage in enums::LINKAGE {
        /// Other modules can refer to it.
        External,
        AvailableExternally "available_externally", LinkOnce "linkonce", LinkOnceOdr "linkonce_odr", Weak "weak",
        WeakOdr "weak_odr", Appending "appending",
        /// As C's `static`.
        Internal "internal",
        /// Internal, and left out of the object's symbol table.
        Private "private",
        ExternWeak "extern_weak", Common "common",
    }

    /// Whether a symbol is seen outside its shared library.
    Visibility in enums::VISIBILITY {
        /// It is, and another library may override it.
        Default,
        Hidden "hidden", Protected "protected",
    }

    /// Whether a symbol's address matters, or only its contents.
    UnnamedAddr in enums::UNNAMED_ADDR {
        /// The address matters.
        None,
        Local "local_unnamed_addr", Global "unnamed_addr",
    }

    /// Whether a call may, must or must not reuse its caller's frame.
    TailCall in enums::TAIL_CALL {
        /// Nothing is stated.
        None,
        Tail "tail", MustTail "musttail", NoTail "notail",
    }

    /// How arguments and results are passed. A call and its callee must agree.
    #[non_exhaustive]
    CallingConvention in enums::CALLING_CONVENTION {
        /// The target's convention for C.
        C,
        Fast "fastcc", Cold "coldcc", Ghc "cc_10", HiPe "cc_11", AnyReg "anyregcc", PreserveMost "preserve_mostcc",
        PreserveAll "preserve_allcc", Swift "swiftcc", CxxFastTls "cxx_fast_tlscc", Tail "tailcc",
        CfGuardCheck "cfguard_checkcc", SwiftTail "swifttailcc", X86StdCall "x86_stdcallcc",
        X86FastCall "x86_fastcallcc", ArmApcs "arm_apcscc", ArmAapcs "arm_aapcscc", ArmAapcsVfp "arm_aapcs_vfpcc",
        Msp430Interrupt "msp430_intrcc", X86ThisCall "x86_thiscallcc", PtxKernel "ptx_kernelcc",
        PtxDevice "ptx_devicecc", SpirFunction "spir_funccc", SpirKernel "spir_kernelcc",
        IntelOpenClBuiltin "intel_ocl_bicc", X86_64SysV "x86_64_sysvcc", Win64 "win64cc",
        X86VectorCall "x86_vectorcallcc", Hhvm "hhvmcc", HhvmC "hhvm_ccc", X86Interrupt "x86_intrcc",
        AvrInterrupt "avr_intrcc", AvrBuiltin "avr_builtincc", AmdGpuVs "amdgpu_vscc", AmdGpuGs "amdgpu_gscc",
        AmdGpuCs "amdgpu_cscc", AmdGpuKernel "amdgpu_kernelcc", X86RegCall "x86_regcallcc", AmdGpuHs "amdgpu_hscc",
        Msp430Builtin "msp430_builtincc", AmdGpuLs "amdgpu_lscc", AmdGpuEs "amdgpu_escc",
        AArch64VectorCall "aarch64_vectorcallcc", AArch64SveVectorCall "aarch64_sve_vectorcallcc",
        WasmEmscriptenInvoke "wasm_emscripten_invokecc", AmdGpuGfx "amdgpu_gfxcc", M68kInterrupt "m68k_intrcc",
    }
}
