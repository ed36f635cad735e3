//! The ops for which `mlir-translate` does not make quite what they spell.

use crate::dialect::Traits;
use crate::ir::{Attr, Body, DataLayout, Op, OpRef, Opcode, Type};

/// The properties of a function that are only about its own code.
const ABOUT_CODE: &str = "denormal_fp_math denormal_fp_math_f32 fp_contract instrument_function_entry \
    instrument_function_exit no_infs_fp_math no_nans_fp_math no_signed_zeros_fp_math personality prefer_vector_width \
    reciprocal_estimates target_cpu tune_cpu vscale_range";

pub(super) fn adjust(body: &mut Body, layout: &DataLayout) {
    let (cx, root) = (body.context().clone(), body.root());
    if root.opcode() == Opcode::Func && root.blocks().next().is_none() {
        let attrs = ABOUT_CODE.split(' ').fold(root.attrs(), |attrs, name| cx.with_entry(attrs, name, None));
        return body.set_attrs(root.id(), attrs);
    }
    let is_candidate = |op: &OpRef<'_>| op.opcode().is_intrinsic() || is_idle_cast(*op);
    for id in body.walk().filter(is_candidate).map(OpRef::id).collect::<Vec<_>>() {
        let op = body.op(id);
        let aligned = |matrix| {
            let bytes = layout.alignment(cx.scalar_type(matrix)).unwrap_or(1);
            cx.dict_attr([("align", cx.int_attr(Type::I64, bytes as i64))])
        };
        let (name, value) = match op.opcode() {
            Opcode::MatrixLoad => ("rt.arg_attrs", cx.array_attr([aligned(op.result_type())])),
            Opcode::MatrixStore => ("rt.arg_attrs", cx.array_attr([Attr::EMPTY_DICT, aligned(op.operand_type(0))])),
            _ if op.has_attr("fpExceptionBehavior") => ("rt.attrs", cx.dict_attr([("strictfp", Attr::UNIT)])),
            _ => {
                simplify(body, id);
                continue;
            }
        };
        body.set_attr(id, name, Some(body.op(id).attr(name).unwrap_or(value)));
    }
}

/// MLIR allows any cast from a type to itself. LLVM allows only `bitcast`, and not between an `alloca` and its markers.
fn is_idle_cast(op: OpRef<'_>) -> bool {
    op.is(Traits::CAST) && op.operand_type(0) == op.result_type()
}

fn simplify(body: &mut Body, id: Op) {
    let op = body.op(id);
    match (op.results(), op.operands()) {
        // MLIR's op still has the result that LLVM's intrinsic has lost.
        (&[result], _) if op.opcode() == Opcode::CoroEnd && !body.is_used(result) => {
            body.set_value_type(result, Type::VOID);
        }
        // Unreachable code may cast a value to itself.
        (&[result], &[operand]) if is_idle_cast(op) && result != operand => {
            body.replace_uses(result, operand);
            body.erase_op(id);
        }
        _ => {}
    }
}
