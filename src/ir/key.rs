//! The keys that mean the same in every dialect.

crate::keys! {
    SYM_NAME "sym_name",
    SYM_VISIBILITY "sym_visibility",
    FUNCTION_TYPE "function_type",
    ARG_ATTRS "arg_attrs",
    RES_ATTRS "res_attrs",
    CALLEE "callee",
    /// On a call, the inline assembly that stands in place of a callee.
    ASM_STRING "asm_string",
    /// On a call, how many of its last operands each bundle has.
    OP_BUNDLE_SIZES "op_bundle_sizes",
    VALUE "value",
    ALIGNMENT "alignment",
    BRANCH_WEIGHTS "branch_weights",
    CASE_VALUES "case_values",
    OPERAND_SEGMENT_SIZES "operandSegmentSizes",
    /// On a module that came from LLVM IR, the version of the text format.
    RT_IMPORTED "rt.imported",
    /// The metadata that is attached to an op.
    RT_MD "rt.md",
    RT_METADATA_ARGS "rt.metadata_args",
    RT_NAMED_METADATA "rt.named_metadata",
    DBG_EXPRS "dbg_exprs",
    ID "id",
    NAME "name",
    NODE "node",
    NODES "nodes",
    SCOPE "scope",
}
