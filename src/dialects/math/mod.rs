//! The math dialect.

mod fold;
pub(crate) mod formula;
mod lower;
mod ops;
pub(crate) mod power;

use crate::analysis::Speculate;
use crate::convert::{Conversion, Lower, Stage};
use crate::dialects::arith::FLAGS;
use crate::dialects::arith::fold::MATERIALIZE;
use crate::ir::def::Dialect;
use crate::ir::{OpRef, Opcode};
use crate::pass::{NamedPass, Options, Pass, Passes};

pub(super) static DIALECTS: &[&Dialect] = &[&DIALECT];

static DIALECT: Dialect = Dialect::new("math", &[&ops::OPS])
    .with_flags(FLAGS)
    .on(&fold::EVALUATE)
    .on(&MATERIALIZE)
    .on(&Speculate::ALWAYS)
    .on(&Lower(Stage::Convert, lower::lower))
    .on(&PASSES);

const PASSES: Passes = Passes(&[
    // `approximate-log1p` asks for less than the exact result, which we give in any case.
    NamedPass::new("convert-math-to-llvm", "Lower math to intrinsics and calls of the C library", |options| {
        Conversion::of_dialect("math").all_the_way().reading(options, &["approximate-log1p"])
    })
    .nestable(),
    NamedPass::new("convert-math-to-libm", "Lower the math ops that need the C library", |options| {
        Conversion::of_ops(|op| lower::library_name(op.opcode()).is_some()).reading(options, &[])
    }),
    NamedPass::new("math-expand-ops", "Lower the math ops that `ops` names, or all", lower_named).nestable(),
    NamedPass::new("convert-math-to-funcs", "Lower powers with integer exponents to loops", expand_powers),
]);

/// MLIR's formulas for these ops lose digits, so they are lowered in the usual way.
fn lower_named(options: &mut Options<'_>) -> crate::Result<Box<dyn Pass>> {
    let names: Vec<_> = options.list("ops").into_iter().map(|name| format!("math.{name}")).collect();
    let is_chosen =
        move |op: Opcode| op.dialect() == "math" && (names.is_empty() || names.iter().any(|it| it == op.name()));
    Conversion::with(move |op| op.opcode().hook().copied().filter(|_| is_chosen(op.opcode()))).reading(options, &[])
}

fn expand_powers(options: &mut Options<'_>) -> crate::Result<Box<dyn Pass>> {
    let narrowest = options.number("min-width-of-fpowi-exponent")?.unwrap_or(1);
    let counts_zeros = options.flag("convert-ctlz")? == Some(true);
    let is_chosen = move |op: OpRef<'_>| match op.opcode() {
        Opcode::MathFPowI => op.context().int_width(op.context().scalar_type(op.operand_type(1))) >= Some(narrowest),
        opcode => opcode == Opcode::MathIPowI || opcode == Opcode::MathCtlz && counts_zeros,
    };
    Conversion::with(move |op| op.opcode().hook().copied().filter(|_| is_chosen(op))).reading(options, &[])
}
