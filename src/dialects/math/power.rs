//! Powers with integer exponents, by repeated squaring. LLVM's `powi` takes only one narrow exponent for all lanes.

use smallvec::smallvec;

use crate::convert::{Attempt, Old, Rewriter, Values};
use crate::ir::{Flags, NewOp, Opcode, Predicate, Type, Value};

/// A kind of number that can be raised to a power.
#[derive(Clone, Copy)]
pub(crate) struct Ring {
    pub one: Value,
    pub multiply: Opcode,
    pub flags: Flags,
}

impl Ring {
    /// `base` to the magnitude of a signed `exponent`.
    fn power(self, r: &mut Rewriter<'_>, base: Value, exponent: Value) -> Attempt<Value> {
        let ty = r.type_of(exponent);
        let magnitude = r.value(NewOp::new(Opcode::MathAbsI).operands(&[exponent]), ty);
        let start = [self.one, base, magnitude];
        if r.cx.scalar_type(ty) == ty {
            let step = |r: &mut Rewriter<'_>, state: &[Value]| {
                let (next, zero) = (self.step(r, state), r.arith_int(ty, 0));
                Attempt::Ok((r.arith_compare(Predicate::Ne, next[2], zero), next))
            };
            return Ok(r.repeat_while(&start, step)?[0]);
        }
        let bits = r.width(r.config.lower_type(r.cx.scalar_type(ty))?);
        let bounds = [0, bits.into(), 1].map(|number| r.arith_int(Type::I32, number));
        Ok(r.counted_loop(bounds, &start, |r, _, state| Attempt::Ok(self.step(r, state)))?[0])
    }

    /// Takes one bit off the exponent. The state is the product so far, the next square, and the rest of the exponent.
    fn step(self, r: &mut Rewriter<'_>, state: &[Value]) -> Values {
        let (product, square, rest) = (state[0], state[1], state[2]);
        let (is_set, larger) = (is_odd(r, rest), r.binary(self.multiply, product, square, self.flags));
        // A shift of an `i1` by one would be poison.
        let ty = r.type_of(rest);
        let rest = if r.width(ty) == 1 { r.arith_int(ty, 0) } else { with(r, Opcode::ArithShRUI, rest, 1) };
        smallvec![r.arith_select(is_set, larger, product), r.binary(self.multiply, square, square, self.flags), rest]
    }

    /// `base` to a signed `exponent`, where the op `divide` gives reciprocals.
    pub(crate) fn signed_power(self, r: &mut Rewriter<'_>, old: &Old, divide: Opcode) -> Attempt<()> {
        let (base, exponent) = (old.operands[0], old.operands[1]);
        let power = self.power(r, base, exponent)?;
        let (reciprocal, is_inverse) = (r.binary(divide, self.one, power, self.flags), is_negative(r, exponent));
        let result = r.arith_select(is_inverse, reciprocal, power);
        r.replace(old, &[result]);
        Ok(())
    }
}

fn with(r: &mut Rewriter<'_>, opcode: Opcode, value: Value, number: i64) -> Value {
    let number = r.arith_int(r.type_of(value), number);
    r.op(opcode, value, number)
}

fn compare(r: &mut Rewriter<'_>, predicate: Predicate, value: Value, number: i64) -> Value {
    let number = r.arith_int(r.type_of(value), number);
    r.arith_compare(predicate, value, number)
}

fn is_odd(r: &mut Rewriter<'_>, value: Value) -> Value {
    let lowest = with(r, Opcode::ArithAndI, value, 1);
    compare(r, Predicate::Ne, lowest, 0)
}

fn is_negative(r: &mut Rewriter<'_>, value: Value) -> Value {
    compare(r, Predicate::Slt, value, 0)
}

pub(super) fn of_floats(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let one = r.arith_float(old.result_types[0], 1.0);
    Ring { one, multiply: Opcode::ArithMulF, flags: old.flags }.signed_power(r, old, Opcode::ArithDivF)
}

/// The reciprocal of an integer rounds to zero, unless that is 1 or -1.
pub(super) fn of_integers(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let (base, exponent, ty) = (old.operands[0], old.operands[1], old.result_types[0]);
    let (zero, one) = (r.arith_int(ty, 0), r.arith_int(ty, 1));
    let power = Ring { one, multiply: Opcode::ArithMulI, flags: Flags::empty() }.power(r, base, exponent)?;
    let magnitude = r.value(NewOp::new(Opcode::MathAbsI).operands(&[base]), ty);
    let (is_fraction, is_inverse) = (r.arith_compare(Predicate::Ne, magnitude, one), is_negative(r, exponent));
    let vanishes = r.op(Opcode::ArithAndI, is_fraction, is_inverse);
    let result = r.arith_select(vanishes, zero, power);
    r.replace(old, &[result]);
    Ok(())
}
