//! Floats of every format. One that LLVM lacks is lowered to an integer that holds its bits.
//!
//! Each function takes lowered scalars, or vectors of one dimension.

mod integers;
mod narrow;
mod widen;

use crate::ir::float::Format;

use crate::Diagnostic;
use crate::convert::{Attempt, Config, Rewriter, Values};
use crate::dialects::llvm::Predicate;
use crate::ir::{Flags, FloatKind, FloatPredicate, NewOp, Opcode, Type, TypeData, Value};

/// Which way a number goes that a format cannot hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    /// To the nearest, and from a tie to the one whose last bit is clear.
    NearestEven,
    /// Toward negative infinity.
    Downward,
    /// Toward positive infinity.
    Upward,
    /// Toward zero.
    TowardZero,
    /// To the nearest, and from a tie away from zero.
    NearestAway,
}

/// A conversion from one format to another.
#[derive(Clone, Copy, Debug)]
pub struct FloatCast {
    /// The format that the number has.
    pub from: FloatKind,
    /// The one that it gets.
    pub to: FloatKind,
    /// How it is rounded.
    pub rounding: Rounding,
    /// Fast-math flags.
    pub flags: Flags,
    /// An `i32` for each lane. The number is divided by two to this power as it is narrowed, exactly.
    pub scale: Option<Value>,
}

impl FloatCast {
    /// One that rounds to the nearest.
    pub fn new(from: FloatKind, to: FloatKind) -> Self {
        Self { from, to, rounding: Rounding::NearestEven, flags: Flags::empty(), scale: None }
    }
}

/// x86 has no way to round to bf16 but a call, or an instruction that makes zeros of subnormal numbers.
fn lacks_bf16(config: &Config) -> bool {
    let architecture = config.architecture();
    architecture.starts_with("x86") || architecture.ends_with("86") || architecture == "amd64"
}

fn format(kind: FloatKind) -> Attempt<Format> {
    let refusal = || Diagnostic::error(format!("cannot round to or from '{}' in this way", kind.name()));
    Format::of(kind).ok_or_else(refusal)
}

/// The bits of a float that hold its exponent.
pub(crate) fn exponent_mask(kind: FloatKind) -> Option<u128> {
    Format::of(kind).map(|format| format.sign() - format.unit())
}

impl Rewriter<'_> {
    /// The lowered type of `kind`, in the shape of `like`.
    fn float_like(&mut self, like: Value, kind: FloatKind) -> Type {
        let scalar = if kind.is_llvm() { self.cx.ty(TypeData::Float(kind)) } else { self.cx.int_type(kind.width()) };
        self.cx.with_scalar_type(self.type_of(like), scalar)
    }

    /// The bits of a float, as an integer.
    pub fn float_bits(&mut self, value: Value) -> Value {
        let ty = self.type_of(value);
        let ints = self.cx.with_scalar_type(ty, self.cx.int_type(self.width(ty)));
        if ints == ty { value } else { self.cast(Opcode::Bitcast, value, ints) }
    }

    /// A float in another format, rounded once.
    pub fn convert_float(&mut self, value: Value, cast: FloatCast) -> Attempt<Value> {
        let FloatCast { from, to, rounding, flags, scale } = cast;
        if from == to && scale.is_none() {
            return Ok(value);
        }
        if !from.is_llvm() {
            let single = widen::to_single(self, value, format(from)?);
            return self.convert_float(single, FloatCast { from: FloatKind::F32, ..cast });
        }
        // Not every code generator can go from bf16 straight to the widest types.
        if from == FloatKind::BF16 && to.width() > 64 {
            let single = self.convert_float(value, FloatCast::new(from, FloatKind::F32))?;
            return self.convert_float(single, FloatCast { from: FloatKind::F32, ..cast });
        }
        let ty = self.float_like(value, to);
        if to.is_llvm() && to.width() > from.width() {
            return Ok(self.value(NewOp::new(Opcode::FpExt).operands(&[value]).flags(flags), ty));
        }
        let is_native = from == FloatKind::F32 && !lacks_bf16(self.config);
        let is_trusted = to != FloatKind::BF16 || is_native || from == FloatKind::PpcF128;
        let is_plain = rounding == Rounding::NearestEven && scale.is_none();
        if to.is_llvm() && to.width() < from.width() && is_plain && is_trusted {
            return Ok(self.value(NewOp::new(Opcode::FpTrunc).operands(&[value]).flags(flags), ty));
        }
        let regular = match from {
            FloatKind::F16 | FloatKind::BF16 => FloatKind::F32,
            FloatKind::F80 => FloatKind::F128,
            _ => from,
        };
        let value = self.convert_float(value, FloatCast::new(from, regular))?;
        let (bits, formats) = (self.float_bits(value), (format(regular)?, format(to)?));
        let has_same_exponents = regular == FloatKind::F32 && matches!(to, FloatKind::BF16 | FloatKind::TF32);
        let mut rounded = if is_plain && has_same_exponents {
            narrow::drop_low_bits(self, bits, formats)
        } else {
            narrow::round(self, bits, formats, rounding, scale)
        };
        if to == FloatKind::F80 {
            rounded = self.with_leading_bit(rounded, formats.1);
        }
        let ints = self.cx.with_scalar_type(ty, self.cx.int_type(to.width()));
        let encoded = self.cast(Opcode::Trunc, rounded, ints);
        Ok(if ints == ty { encoded } else { self.cast(Opcode::Bitcast, encoded, ty) })
    }

    /// The format in which to compute with `kind`: itself, or one so much wider that rounding twice does no harm.
    pub fn working_format(&self, kind: FloatKind) -> FloatKind {
        match kind {
            FloatKind::BF16 if lacks_bf16(self.config) => FloatKind::F32,
            _ if kind.is_llvm() => kind,
            FloatKind::TF32 | FloatKind::F8E8M0FNU => FloatKind::F64,
            _ => FloatKind::F32,
        }
    }

    /// Floats of the format `kind`, in its working format.
    pub fn widened(&mut self, kind: FloatKind, values: &[Value]) -> Attempt<Values> {
        let cast = FloatCast::new(kind, self.working_format(kind));
        values.iter().map(|&value| self.convert_float(value, cast)).collect()
    }

    /// A float in the working format of `kind`, rounded to `kind`.
    pub fn narrowed(&mut self, kind: FloatKind, value: Value) -> Attempt<Value> {
        self.convert_float(value, FloatCast::new(self.working_format(kind), kind))
    }

    /// An `f80` stores the bit that the other formats imply.
    fn with_leading_bit(&mut self, bits: Value, format: Format) -> Value {
        let high = self.op_with_bits(Opcode::And, bits, !(format.unit() - 1));
        let moved = self.op(Opcode::Add, bits, high);
        let field = self.op_with_bits(Opcode::And, high, format.sign() - 1);
        let leading = self.op_with_bits(Opcode::UMin, field, format.unit());
        self.op(Opcode::Or, moved, leading)
    }

    /// `llvm.intr.maximum`, `minimum`, `maxnum` or `minnum`, which code generators lack for types wider than `f64`.
    pub fn float_extreme(&mut self, opcode: Opcode, lhs: Value, rhs: Value, flags: Flags) -> Value {
        let ty = self.type_of(lhs);
        if self.width(ty) <= 64 {
            return self.binary(opcode, lhs, rhs, flags);
        }
        let (beats, zero_beats) = match opcode {
            Opcode::Maximum | Opcode::MaxNum => (FloatPredicate::Ogt, Predicate::Sge),
            _ => (FloatPredicate::Olt, Predicate::Slt),
        };
        let wins = self.fcmp(beats, lhs, rhs);
        if let Opcode::MaxNum | Opcode::MinNum = opcode {
            let is_unopposed = self.fcmp(FloatPredicate::Uno, rhs, rhs);
            let wins = self.op(Opcode::Or, wins, is_unopposed);
            return self.select(wins, lhs, rhs);
        }
        let (is_tie, bits) = (self.fcmp(FloatPredicate::Oeq, lhs, rhs), self.float_bits(lhs));
        let has_better_sign = self.compare(zero_beats, bits, 0);
        let wins = self.select(is_tie, has_better_sign, wins);
        let (ordered, is_nan) = (self.select(wins, lhs, rhs), self.fcmp(FloatPredicate::Uno, lhs, rhs));
        let nan = self.op(Opcode::FAdd, lhs, rhs);
        self.select(is_nan, nan, ordered)
    }
}
