//! The intrinsic ops of the arm_neon dialect.

use crate::convert::{Lower, Stage};
use crate::dialects::llvm::as_intrinsic;
use crate::ir::OpRef;
use crate::ir::def::{Dialect, OpDef, op, ops};
use crate::verify::{Check, Verifier, Verify, ensure};

pub(super) static DIALECTS: &[&Dialect] = &[&DIALECT];

static DIALECT: Dialect = Dialect::new("arm_neon", &[&OPS]).on(&Lower(Stage::Export, |r, old| {
    as_intrinsic::lower(r, old, &as_intrinsic::renamed(old.opcode, "arm_neon.intr.", "llvm.aarch64.neon."))
}));

struct Neon;

const MATRIX: OpDef = op("acc=vector<4xi32>, src1=vector<16xi8>, src2=vector<16xi8> -> vector<4xi32>")
    .format("$acc, $src1, $src2 {attrs} : %src1 to %r")
    .pure();

ops! {
    "arm_neon.intr." as Neon;

    SMull "smull" = op("a=A:vector<8xi8>|vector<4xi16>|vector<2xi32>, b=A -> vector<8xi16>|vector<4xi32>|vector<2xi64>")
        .format("$a, $b {attrs} : %a to %r").pure().on(&Verify(|verifier, op| lanes_per_result(verifier, op, 1)));
    SDot "sdot" = op("a=A:vector<2xi32>|vector<4xi32>, b=B:vector<8xi8>|vector<16xi8>, c=B -> A")
        .format("$a, $b, $c {attrs} : %b, %c to %r").pure().on(&Verify(|verifier, op| lanes_per_result(verifier, op, 4)));
    SMmla "smmla", UMmla "ummla", USMmla "usmmla" = MATRIX;
    BfMmla "bfmmla" = MATRIX.typed("acc=vector<4xf32>, src1=vector<8xbf16>, src2=vector<8xbf16> -> vector<4xf32>");
}

/// Each lane of the result comes from this many lanes of `b`.
fn lanes_per_result(verifier: &Verifier<'_>, op: OpRef<'_>, count: u64) -> Check {
    let lanes = |ty| verifier.context().element_count(ty).unwrap_or(0);
    let (source, result) = (op.operand_type(1), op.result_type());
    ensure!(
        lanes(source) == count * lanes(result),
        op,
        "cannot make {} from {}",
        verifier.show(result),
        verifier.show(source)
    );
    Ok(())
}
