//! The passes, under MLIR's names and with its options.

use super::lower;
use crate::convert::{Attempt, Conversion, INDEX_WIDTH, Lower, Old, Rewriter, Stage, Values};
use crate::ir::{FloatKind, OpRef, Opcode, TypeData};
use crate::pass::{NamedPass, Options, Pass, Passes};
use crate::{Diagnostic, Result};

pub(super) const PASSES: Passes = Passes(&[
    NamedPass::new("convert-arith-to-llvm", "Lower arith to the LLVM dialect", |options| {
        Conversion::of_dialect("arith").reading(options, &[INDEX_WIDTH])
    })
    .nestable(),
    NamedPass::new("arith-expand", "Lower the arith ops that LLVM has no instruction for", expand).nestable(),
    NamedPass::new("convert-arith-to-apfloat", "Lower arith on the float types that LLVM lacks", |options| {
        Conversion::of_ops(|op| computes_with(op, |kind| !kind.is_llvm())).reading(options, &[])
    }),
    NamedPass::new("arith-emulate-unsupported-floats", "Compute with some float types in a wider one", emulate)
        .nestable(),
]);

/// Whether an arith op does more with a float of some kind than to pass its bits on.
fn computes_with(op: OpRef<'_>, is_chosen: impl Fn(FloatKind) -> bool) -> bool {
    let (cx, mut types) = (op.context(), op.types_of(op.operands()).chain(op.types_of(op.results())));
    op.opcode().dialect() == "arith"
        && !matches!(op.opcode(), Opcode::ArithConstant | Opcode::ArithSelect | Opcode::ArithBitcast)
        && types.any(|ty| {
            !matches!(cx.type_data(ty), TypeData::Tensor { .. })
                && cx.float_kind(cx.scalar_type(ty)).is_some_and(&is_chosen)
        })
}

fn expand(options: &mut Options<'_>) -> Result<Box<dyn Pass>> {
    let mut kinds = Vec::new();
    for (option, kind) in [
        ("include-bf16", FloatKind::BF16),
        ("include-f4e2m1", FloatKind::F4E2M1FN),
        ("include-f8e8m0", FloatKind::F8E8M0FNU),
    ] {
        kinds.extend((options.flag(option)? == Some(true)).then_some(kind));
    }
    let is_chosen = move |op: OpRef<'_>| match op.opcode() {
        Opcode::ArithCeilDivSI | Opcode::ArithCeilDivUI | Opcode::ArithFloorDivSI => true,
        Opcode::ArithScalingExtF | Opcode::ArithScalingTruncF => computes_with(op, |_| true),
        Opcode::ArithExtF | Opcode::ArithTruncF => computes_with(op, |kind| kinds.contains(&kind)),
        _ => false,
    };
    Conversion::with(move |op| op.opcode().hook().copied().filter(|_| is_chosen(op))).reading(options, &[])
}

fn float_named(name: &str) -> Result<FloatKind> {
    let kind = FloatKind::ALL.iter().copied().find(|kind| kind.name() == name);
    kind.ok_or_else(|| Diagnostic::error(format!("'{name}' is not a float type")).into())
}

fn emulate(options: &mut Options<'_>) -> Result<Box<dyn Pass>> {
    let listed = options.text("source-types").unwrap_or_default().trim_matches(['{', '}']);
    let sources = listed.split(',').filter(|name| !name.is_empty()).map(float_named).collect::<Result<Vec<_>>>()?;
    let target = float_named(options.text("target-type").unwrap_or("f32"))?;
    if let Some(source) = sources.iter().find(|source| source.width() >= target.width()) {
        return Err(Diagnostic::error(format!("'{}' is no narrower than '{}'", source.name(), target.name())).into());
    }
    let choose = move |op: OpRef<'_>| {
        let is_chosen = lower::is_float_arithmetic(op.opcode()) && computes_with(op, |kind| sources.contains(&kind));
        is_chosen.then_some(Lower(Stage::Expand, in_wider_type))
    };
    Conversion::with(choose).switching_on(target.name()).reading(options, &[])
}

fn in_wider_type(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let target = FloatKind::ALL.iter().copied().find(|kind| r.config.is_on(kind.name())).unwrap_or(FloatKind::F32);
    let wide = r.cx.with_scalar_type(old.operand_types[0], r.cx.ty(TypeData::Float(target)));
    let operands: Values = old.operands.iter().map(|&operand| r.cast(Opcode::ArithExtF, operand, wide)).collect();
    let (new, ty) = (old.renamed(old.opcode).operands(&operands), old.result_types[0]);
    let result = if old.opcode == Opcode::ArithCmpF {
        r.value(new, ty)
    } else {
        let exact = r.value(new, wide);
        r.cast(Opcode::ArithTruncF, exact, ty)
    };
    r.replace(old, &[result]);
    Ok(())
}
