//! To intrinsics and, where LLVM has none, to calls of the C library. No result is approximated.

use smallvec::smallvec;

use super::ops::counterpart;
use crate::Diagnostic;
use crate::convert::{Attempt, Old, Rewriter, Values, show};
use crate::dialects::llvm::emit::float::exponent_mask;
use crate::dialects::llvm::{FloatCast, Predicate, key};
use crate::ir::{Attr, Flags, FloatKind, NewOp, Opcode, Type, Value};

/// The bits that `llvm.intr.is.fpclass` takes, each for both signs.
const NAN: i64 = 0b00_0000_0011;
const INFINITE: i64 = 0b10_0000_0100;
const NORMAL: i64 = 0b01_0000_1000;
const FINITE: i64 = 0b01_1111_1000;

/// The C function for an `f64`, if LLVM has no intrinsic for the op.
pub(super) fn library_name(opcode: Opcode) -> Option<&'static str> {
    use Opcode as O;
    let is_missing = matches!(opcode, O::MathCbrt | O::MathExpM1 | O::MathLog1p | O::MathErf | O::MathErfc)
        || matches!(opcode, O::MathAsinh | O::MathAcosh | O::MathAtanh);
    opcode.name().strip_prefix("math.").filter(|_| is_missing)
}

pub(super) fn lower(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let (types, operands) = (r.lowered_types(&old.result_types)?, r.all_lowered(&old.operands)?);
    let kind = r.cx.float_kind(r.cx.scalar_type(old.operand_types[0]));
    let results = r.each_row(&operands, &types, &mut |r, operands, _| match kind {
        Some(kind) => float_row(r, old, kind, operands),
        None => Ok(smallvec![integer_row(r, old.opcode, operands[0])]),
    })?;
    r.replace(old, &results);
    Ok(())
}

/// Each of these is defined for every operand.
fn integer_row(r: &mut Rewriter<'_>, opcode: Opcode, operand: Value) -> Value {
    let poison = match opcode {
        Opcode::MathAbsI => Some(key::IS_INT_MIN_POISON),
        Opcode::MathCtPop => None,
        _ => Some(key::IS_ZERO_POISON),
    };
    let (attrs, ty) = (r.cx.dict_attr(poison.map(|key| (key, Attr::FALSE))), r.type_of(operand));
    let intrinsic = counterpart(opcode).expect("the integer ops are intrinsics");
    r.value(NewOp::new(intrinsic).operands(&[operand]).attrs(attrs), ty)
}

fn float_row(r: &mut Rewriter<'_>, old: &Old, kind: FloatKind, operands: &[Value]) -> Attempt<Values> {
    let working = match r.working_format(kind) {
        // A product of narrow floats and its sum with another are then exact, or as good as exact.
        wider if wider != kind && old.opcode == Opcode::MathFma => FloatKind::F64,
        // These would otherwise round twice in a narrow format, or have no C function.
        narrow if narrow.width() < 32 && counterpart(old.opcode).is_none() => FloatKind::F32,
        usual => usual,
    };
    let mut args = Values::new();
    for &operand in operands {
        args.push(r.convert_float(operand, FloatCast::new(kind, working))?);
    }
    let results: Values = match old.opcode {
        Opcode::MathIsNan => return Ok(smallvec![is_of_class(r, args[0], NAN)]),
        Opcode::MathIsInf => return Ok(smallvec![is_of_class(r, args[0], INFINITE)]),
        Opcode::MathIsFinite => return Ok(smallvec![is_of_class(r, args[0], FINITE)]),
        Opcode::MathIsNormal => return Ok(smallvec![is_normal(r, kind, operands[0], args[0])]),
        Opcode::MathSinCos => [Opcode::Sin, Opcode::Cos].map(|part| apply(r, part, &args, old.flags))[..].into(),
        _ => smallvec![compute(r, old, working, &args)?],
    };
    results.into_iter().map(|result| r.convert_float(result, FloatCast::new(working, kind))).collect()
}

fn apply(r: &mut Rewriter<'_>, opcode: Opcode, args: &[Value], flags: Flags) -> Value {
    let ty = r.type_of(args[0]);
    r.value(NewOp::new(opcode).operands(args).flags(flags), ty)
}

fn compute(r: &mut Rewriter<'_>, old: &Old, kind: FloatKind, args: &[Value]) -> Attempt<Value> {
    Ok(match (counterpart(old.opcode), library_name(old.opcode)) {
        (Some(intrinsic), _) => apply(r, intrinsic, args, old.flags),
        (_, Some(name)) => call_in_each_lane(r, name, kind, args[0])?,
        _ if old.opcode == Opcode::MathClampF => {
            let capped = r.float_extreme(Opcode::Minimum, args[0], args[2], old.flags);
            r.float_extreme(Opcode::Maximum, capped, args[1], old.flags)
        }
        _ => {
            let ty = r.type_of(args[0]);
            let (one, root) =
                (r.splat(r.cx.with_scalar_type(ty, Type::I8), 1), apply(r, Opcode::Sqrt, args, old.flags));
            let one = r.cast(Opcode::UiToFp, one, ty);
            r.binary(Opcode::FDiv, one, root, old.flags)
        }
    })
}

fn is_of_class(r: &mut Rewriter<'_>, value: Value, classes: i64) -> Value {
    let attrs = r.cx.dict_attr([(key::BIT, r.cx.int_attr(Type::I32, classes))]);
    let ty = r.cx.with_scalar_type(r.type_of(value), Type::I1);
    r.value(NewOp::new(Opcode::IsFpClass).operands(&[value]).attrs(attrs), ty)
}

/// A subnormal number may be a normal one in a wider format, so the exponent is read from its own bits.
fn is_normal(r: &mut Rewriter<'_>, kind: FloatKind, own: Value, wide: Value) -> Value {
    if kind.is_llvm() {
        return is_of_class(r, own, NORMAL);
    }
    let is_finite = is_of_class(r, wide, FINITE);
    // This format has neither a zero nor subnormal numbers.
    if kind == FloatKind::F8E8M0FNU {
        return is_finite;
    }
    let exponent = r.op_with_bits(Opcode::And, own, exponent_mask(kind).unwrap_or(0));
    let is_large = r.compare(Predicate::Ne, exponent, 0);
    r.op(Opcode::And, is_finite, is_large)
}

fn call_in_each_lane(r: &mut Rewriter<'_>, name: &str, kind: FloatKind, operand: Value) -> Attempt<Value> {
    let suffix = match kind {
        FloatKind::F32 => "f",
        FloatKind::F64 => "",
        FloatKind::F128 => "f128",
        _ => "l",
    };
    let (name, ty) = (format!("{name}{suffix}"), r.type_of(operand));
    let scalar = r.cx.scalar_type(ty);
    let call = |r: &mut Rewriter<'_>, lane| {
        let result = r.call_library(&name, &[lane], scalar)?;
        Attempt::Ok(result.expect("the function returns a float"))
    };
    let lanes = match r.cx.vector_lanes(ty) {
        None => return call(r, operand),
        Some((lanes, false)) => lanes,
        Some(_) => return Err(Diagnostic::error(format!("cannot call '{name}' for each lane of {}", show(r.cx, ty)))),
    };
    let mut results = r.poison(ty);
    for lane in 0..lanes as i64 {
        let place = r.splat(Type::I64, lane);
        let argument = r.value(NewOp::new(Opcode::ExtractElement).operands(&[operand, place]), scalar);
        let result = call(r, argument)?;
        results = r.value(NewOp::new(Opcode::InsertElement).operands(&[results, result, place]), ty);
    }
    Ok(results)
}
