//! The ops for which `mlir-translate` does not make quite what they spell.

use std::iter::successors;

use cranelift_entity::EntitySet;

use crate::dialects::llvm::key;
use crate::ir::def::Traits;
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
    remove_idle_casts(body);
    for id in body.walk().filter(|op| op.opcode().is_intrinsic()).map(OpRef::id).collect::<Vec<_>>() {
        intrinsic(body, id, layout);
    }
}

fn intrinsic(body: &mut Body, id: Op, layout: &DataLayout) {
    let (cx, op) = (body.context(), body.op(id));
    let aligned = |matrix| {
        let bytes = layout.alignment(cx.scalar_type(matrix)).unwrap_or(1);
        cx.dict_attr([(key::ALIGN, cx.int_attr(Type::I64, bytes as i64))])
    };
    let (name, implied) = match (op.opcode(), op.results()) {
        // MLIR's op still has the result that LLVM's intrinsic has lost.
        (Opcode::CoroEnd, &[result]) if !body.is_used(result) => return body.set_value_type(result, Type::VOID),
        (Opcode::MatrixLoad, _) => (key::RT_ARG_ATTRS, cx.array_attr([aligned(op.result_type())])),
        (Opcode::MatrixStore, _) => (key::RT_ARG_ATTRS, cx.array_attr([Attr::EMPTY_DICT, aligned(op.operand_type(0))])),
        _ if op.has_attr(key::FP_EXCEPTION_BEHAVIOR) => (key::RT_ATTRS, cx.dict_attr([(key::STRICTFP, Attr::UNIT)])),
        _ => return,
    };
    body.set_attr(id, name, op.attr(name).or(Some(implied)));
}

/// MLIR allows any cast from a type to itself. LLVM allows only `bitcast`, and not between an `alloca` and its markers.
fn remove_idle_casts(body: &mut Body) {
    let is_idle = |op: &OpRef<'_>| {
        op.is(Traits::CAST)
            && op.context().as_llvm_type(op.operand_type(0)) == op.context().as_llvm_type(op.result_type())
    };
    let mut seen = EntitySet::new();
    for last in body.walk().filter(is_idle).map(OpRef::id).collect::<Vec<_>>() {
        // A chain goes from its start, so that no use moves twice. In unreachable code it may be a cycle.
        let chain = successors(Some(body.op(last)).filter(|op| op.block().is_some()), |cast| {
            body.defining_op(cast.operands()[0]).filter(is_idle)
        });
        let chain: Vec<_> = chain.map(OpRef::id).take_while(|&cast| seen.insert(cast)).collect();
        for cast in chain.into_iter().rev() {
            let (result, operand) = (body.op(cast).results()[0], body.op(cast).operands()[0]);
            if result != operand {
                body.replace_uses(result, operand);
                body.erase_op(cast);
            }
        }
    }
}
