//! How `mlir-opt` removes the ops that we do not take.

/// Takes tensors, linalg and sparse encodings down to loops over buffers, in one run.
const TO_LOOPS: &str = "--convert-elementwise-to-linalg --linalg-generalize-named-ops \
    --sparsification-and-bufferization --sparse-storage-specifier-to-llvm --convert-linalg-to-loops";

/// The start of an op's name, and the `mlir-opt` flags that remove it. The first match counts.
const REMOVED_BY: &[(&str, &str)] = &[
    ("amdgpu.", "--convert-amdgpu-to-rocdl"),
    ("arm_neon.2d.", "--arm-neon-2d-to-intr"),
    ("arm_sme.", "--convert-arm-sme-to-llvm"),
    ("arm_sve.", "--convert-vector-to-llvm=enable-arm-sve"),
    ("async.", "--async-to-async-runtime --convert-async-to-llvm"),
    ("bufferization.dealloc", "--bufferization-lower-deallocations"),
    ("bufferization.clone", "--convert-bufferization-to-memref"),
    ("bufferization.", TO_LOOPS),
    ("gpu.", "--gpu-kernel-outlining --convert-gpu-to-nvvm --gpu-to-llvm"),
    ("linalg.", TO_LOOPS),
    ("nvgpu.", "--convert-nvgpu-to-nvvm"),
    ("quant.", "--lower-quant-ops"),
    ("shape.", "--convert-shape-to-std"),
    ("sparse_tensor.", TO_LOOPS),
    ("spirv.", "--convert-spirv-to-llvm"),
    ("tensor.", TO_LOOPS),
    ("tosa.", "--tosa-to-linalg-pipeline"),
];

/// The flags with which `mlir-opt` removes an op, if there are any.
pub(crate) fn flags_that_remove(op_name: &str) -> Option<&'static str> {
    REMOVED_BY.iter().find(|row| op_name.starts_with(row.0)).map(|row| row.1)
}
