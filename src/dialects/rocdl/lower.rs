//! The ops, as LLVM's instructions. All but a few call the intrinsic of their own name.

use super::{Rocdl, key};
use crate::convert::{Attempt, Lower, Old, Rewriter, Stage};
use crate::dialects::llvm::emit::{Sign, case};
use crate::dialects::llvm::{self, as_intrinsic, enums};
use crate::ir::{Attr, Context, Int, NewOp, Opcode, Type};
use crate::verify::op_error;

pub(super) fn intrinsic_name(opcode: Opcode) -> String {
    as_intrinsic::renamed(opcode, "rocdl.", "llvm.amdgcn.")
}

pub(super) const INTRINSIC: Lower =
    Lower(Stage::Export, |r, old| as_intrinsic::lower(r, old, &intrinsic_name(old.opcode)));

/// For an atomic update, whose intrinsic gives the old value.
pub(super) const UNUSED_RESULT: Lower = Lower(Stage::Export, |r, old| {
    as_intrinsic::lower_with_result(r, old, &intrinsic_name(old.opcode), old.operand_types[0])
});

/// A product has the type of its third operand. MLIR lets the text state another, which is harmless if nothing uses it.
pub(super) const PRODUCT: Lower = Lower(Stage::Export, |r, old| {
    let sum = old.operand_types.get(2).filter(|_| !r.body().is_used(old.results[0]));
    as_intrinsic::lower_with_result(r, old, &intrinsic_name(old.opcode), *sum.unwrap_or(&old.result_types[0]))
});

/// `llvm.amdgcn.exp` has this op's name, but exports a shader's output.
pub(super) const EXPONENTIAL: Lower = Lower(Stage::Export, |r, old| {
    r.rename(old, Opcode::Exp, old.attrs);
    Ok(())
});

pub(super) const BARRIER: Lower = Lower(Stage::Export, |r, old| {
    fence(r, "release");
    r.call_intrinsic("llvm.amdgcn.s.barrier", &[], Type::VOID);
    fence(r, "acquire");
    r.replace(old, &[]);
    Ok(())
});

fn fence(r: &mut Rewriter<'_>, ordering: &str) {
    let attrs = r.cx.dict_attr([(llvm::key::SYNCSCOPE, r.cx.string_attr("workgroup"))]);
    let attrs = r.cx.with_entry(attrs, llvm::key::ORDERING, case(r.cx, &enums::ORDERING, ordering));
    r.insert(NewOp::new(Opcode::Fence).attrs(attrs));
}

pub(super) const DIMENSION: Lower = Lower(Stage::Export, dimension);

/// The sizes of a work group and of the grid come from ROCm's device library.
fn dimension(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let (function, axis) = match old.opcode {
        Rocdl::WorkgroupDimX => ("__ockl_get_local_size", 0),
        Rocdl::WorkgroupDimY => ("__ockl_get_local_size", 1),
        Rocdl::WorkgroupDimZ => ("__ockl_get_local_size", 2),
        Rocdl::GridDimX => ("__ockl_get_num_groups", 0),
        Rocdl::GridDimY => ("__ockl_get_num_groups", 1),
        _ => ("__ockl_get_num_groups", 2),
    };
    let (cx, ty) = (r.cx, old.result_types[0]);
    if cx.int_width(ty).is_none() {
        return Err(op_error(r.original(old), "must have an integer result"));
    }
    let axis = r.int(Type::I32, axis);
    let size = r.call_runtime(function, &[axis], Type::I64)?.expect("the function has a result");
    let range = cx.entry(old.attrs, key::RANGE).and_then(|range| widened(cx, range));
    if let Some((range, call)) = range.zip(r.read().defining_op(size).map(|call| call.id())) {
        r.body().set_attr(call, llvm::key::RES_ATTRS, Some(as_intrinsic::in_range(cx, range)));
    }
    let size = r.resize(size, ty, Sign::Unsigned);
    r.replace(old, &[size]);
    Ok(())
}

/// A range with bounds of 64 bits, if they fit.
fn widened(cx: &Context, range: Attr) -> Option<Attr> {
    let bound = |key| Some((key, cx.wide_int_attr(Int::from_words(64, &[cx.as_u64(cx.entry(range, key)?)?]))));
    Some(cx.dialect_attr("llvm.constant_range", [bound(llvm::key::LOWER)?, bound(llvm::key::UPPER)?]))
}
