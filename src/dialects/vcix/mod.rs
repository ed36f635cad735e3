//! The vcix dialect: instructions for a coprocessor of SiFive's RISC-V vector units.
//!
//! The type of an op's `opcode` is that of the processor's integer registers.

use crate::convert::{Attempt, Lower, Old, Rewriter, Stage};
use crate::ir::def::{AttrClass, Dialect, Kind, Property, keys, op, ops, required};
use crate::ir::{Key, OpRef, Type};
use crate::verify::{Check, Verifier, Verify, ensure};

pub(super) static DIALECTS: &[&Dialect] = &[&DIALECT];

static DIALECT: Dialect = Dialect::new("vcix", &[&OPS]).on(&Lower(Stage::Export, lower));

keys! { IMM "imm", OPCODE "opcode" }

const fn word(key: Key) -> Property {
    const WORD: AttrClass = AttrClass {
        description: "32-bit or 64-bit signless integer attribute",
        contains: |cx, attr| matches!(cx.attr_type(attr), Some(Type::I32 | Type::I64)),
    };
    required(key, Kind::Where(&WORD))
}

struct Vcix;

ops! {
    "vcix.v." as Vcix;

    WithImmediate "iv" = op("vs2=vector, vl=i32|i64? -> vector").with(&[word(OPCODE), word(IMM)]).on(&Verify(length));
    WithValue "sv" = op("vs2=vector, op=vector|i32|i64|f16|f32|f64, vl=i32|i64? -> vector").with(&[word(OPCODE)])
        .on(&Verify(length));
}

fn length(verifier: &Verifier<'_>, op: OpRef<'_>) -> Check {
    let is_known = !op.group("vl").is_empty() || !verifier.context().is_scalable(op.result_type());
    ensure!(is_known, op, "needs a vector length operand, since its result is scalable");
    Ok(())
}

fn lower(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let (cx, op, result) = (r.cx, r.original(old), old.result_types[0]);
    let register = op.attr(OPCODE).and_then(|opcode| cx.attr_type(opcode)).unwrap_or(Type::I64);
    let [opcode, immediate] = [OPCODE, IMM].map(|key| op.int_attr(key).unwrap_or(0));
    let length = op.group("vl").first().copied();
    let opcode = r.int(register, opcode);
    let (form, second) = match old.opcode {
        Vcix::WithImmediate => ("iv", r.int(register, immediate)),
        _ if cx.vector_lanes(old.operand_types[1]).is_some() => ("vv", old.operands[1]),
        _ if cx.int_width(old.operand_types[1]).is_some() => ("xv", old.operands[1]),
        _ => ("fv", old.operands[1]),
    };
    let length = length.unwrap_or_else(|| r.int(register, cx.element_count(result).unwrap_or(0) as i64));
    let value =
        r.call_intrinsic(&format!("llvm.riscv.sf.vc.v.{form}.se"), &[opcode, old.operands[0], second, length], result);
    r.replace(old, value.as_slice());
    Ok(())
}
