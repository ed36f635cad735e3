//! The enumerations of the LLVM dialect, with the numbers that MLIR gives them.

use crate::ir::def::enumerations;

enumerations! {
    ASM_DIALECT in Int(64): "att" 0, "intel" 1;
    ATOMIC_OP in Int(64): "xchg" 0, "add" 1, "sub" 2, "_and" 3, "nand" 4, "_or" 5, "_xor" 6, "max" 7, "min" 8, "umax" 9,
        "umin" 10, "fadd" 11, "fsub" 12, "fmax" 13, "fmin" 14, "uinc_wrap" 15, "udec_wrap" 16, "usub_cond" 17,
        "usub_sat" 18, "fmaximum" 19, "fminimum" 20;
    ORDERING in Int(64): "not_atomic" 0, "unordered" 1, "monotonic" 2, "acquire" 4, "release" 5, "acq_rel" 6,
        "seq_cst" 7;
    CALLING_CONVENTION in Dialect("llvm.cconv"): "ccc" 0, "fastcc" 8, "coldcc" 9, "cc_10" 10, "cc_11" 11, "anyregcc" 13,
        "preserve_mostcc" 14, "preserve_allcc" 15, "swiftcc" 16, "cxx_fast_tlscc" 17, "tailcc" 18, "cfguard_checkcc" 19,
        "swifttailcc" 20, "x86_stdcallcc" 64, "x86_fastcallcc" 65, "arm_apcscc" 66, "arm_aapcscc" 67,
        "arm_aapcs_vfpcc" 68, "msp430_intrcc" 69, "x86_thiscallcc" 70, "ptx_kernelcc" 71, "ptx_devicecc" 72,
        "spir_funccc" 75, "spir_kernelcc" 76, "intel_ocl_bicc" 77, "x86_64_sysvcc" 78, "win64cc" 79,
        "x86_vectorcallcc" 80, "hhvmcc" 81, "hhvm_ccc" 82, "x86_intrcc" 83, "avr_intrcc" 84, "avr_builtincc" 86,
        "amdgpu_vscc" 87, "amdgpu_gscc" 88, "amdgpu_cscc" 90, "amdgpu_kernelcc" 91, "x86_regcallcc" 92,
        "amdgpu_hscc" 93, "msp430_builtincc" 94, "amdgpu_lscc" 95, "amdgpu_escc" 96, "aarch64_vectorcallcc" 97,
        "aarch64_sve_vectorcallcc" 98, "wasm_emscripten_invokecc" 99, "amdgpu_gfxcc" 100, "m68k_intrcc" 101;
    COMDAT in Int(64): "any" 0, "exactmatch" 1, "largest" 2, "nodeduplicate" 3, "samesize" 4;
    PROFILE_FORMAT in Int(64): "SampleProfile" 0, "InstrProf" 1, "CSInstrProf" 2;
    FCMP in Int(64): "_false" 0, "oeq" 1, "ogt" 2, "oge" 3, "olt" 4, "ole" 5, "one" 6, "ord" 7, "ueq" 8, "ugt" 9,
        "uge" 10, "ult" 11, "ule" 12, "une" 13, "uno" 14, "_true" 15;
    ICMP in Int(64): "eq" 0, "ne" 1, "slt" 2, "sle" 3, "sgt" 4, "sge" 5, "ult" 6, "ule" 7, "ugt" 8, "uge" 9;
    FP_EXCEPTIONS in Int(64): "ignore" 0, "maytrap" 1, "strict" 2;
    ROUNDING in Int(64): "towardzero" 0, "tonearest" 1, "upward" 2, "downward" 3, "tonearestaway" 4, "dynamic" 7;
    FRAME_POINTER in Dialect("llvm.framePointerKind"): "none" 0, "non-leaf" 1, "all" 2, "reserved" 3,
        "non-leaf-no-reserve" 4;
    LINKAGE in Dialect("llvm.linkage"): "external" 0, "available_externally" 1, "linkonce" 2, "linkonce_odr" 3,
        "weak" 4, "weak_odr" 5, "appending" 6, "internal" 7, "private" 8, "extern_weak" 9, "common" 10;
    MODULE_FLAG_BEHAVIOR in Int(64): "error" 1, "warning" 2, "require" 3, "override" 4, "append" 5, "append_unique" 6,
        "max" 7, "min" 8;
    MOD_REF in Int(64): "none" 0, "read" 1, "write" 2, "readwrite" 3;
    TAIL_CALL in Dialect("llvm.tailcallkind"): "none" 0, "notail" 3, "musttail" 2, "tail" 1;
    UNWIND_TABLE in Dialect("llvm.uwtableKind"): "none" 0, "sync" 1, "async" 2;
    UNNAMED_ADDR in Int(64): "" 0, "local_unnamed_addr" 1, "unnamed_addr" 2;
    VISIBILITY in Int(64): "" 0, "hidden" 1, "protected" 2;
}
