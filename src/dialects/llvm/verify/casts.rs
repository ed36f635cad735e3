//! The rules of casts.

use crate::ir::OpRef;
use crate::verify::{Check, Verifier, ensure, ensure_plain};

pub(crate) fn extension(_: &Verifier<'_>, op: OpRef<'_>) -> Check {
    let (cx, from, to) = (op.context(), op.operand_type(0), op.result_type());
    let (from_lanes, to_lanes) = (cx.vector_lanes(from), cx.vector_lanes(to));
    if from_lanes.is_some() {
        ensure_plain!(to_lanes.is_some(), op, "input type is a vector but output type is an integer");
        ensure_plain!(from_lanes == to_lanes, op, "input and output vectors are of incompatible shape");
    } else {
        ensure_plain!(to_lanes.is_none(), op, "input type is an integer but output type is a vector");
    }
    ensure_plain!(
        cx.int_width(cx.scalar_type(to)) > cx.int_width(cx.scalar_type(from)),
        op,
        "integer width of the output type is smaller or equal to the integer width of the input type"
    );
    Ok(())
}

pub(crate) fn bitcast(_: &Verifier<'_>, op: OpRef<'_>) -> Check {
    let (cx, from, to) = (op.context(), op.operand_type(0), op.result_type());
    let (from_scalar, to_scalar) = (cx.scalar_type(from), cx.scalar_type(to));
    ensure!(cx.is_pointer(from_scalar) == cx.is_pointer(to_scalar), op, "can only cast pointers from and to pointers");
    if cx.is_pointer(from_scalar) {
        ensure!(cx.is_pointer(to) || !cx.is_pointer(from), op, "cannot cast pointer to vector of pointers");
        ensure!(cx.is_pointer(from) || !cx.is_pointer(to), op, "cannot cast vector of pointers to pointer");
        ensure!(
            from_scalar == to_scalar,
            op,
            "cannot cast pointers of different address spaces, use 'llvm.addrspacecast' instead"
        );
    }
    Ok(())
}
