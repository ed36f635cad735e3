//! The functions of a complex number, in forms that neither overflow early nor cancel.

use crate::dialects::math::formula::Term;

/// Both parts are within `f32`'s range, so these serve every format that we compute in.
const HUGE: f64 = 1e37;
const TINY: f64 = 1e-30;

/// From here on, the hyperbolic tangent of a real number rounds to 1 in every format, and its `sinh` squared is still
/// finite in `f32`.
const SATURATED: f64 = 40.0;

#[derive(Clone, Copy)]
pub(super) struct Complex<'f> {
    pub re: Term<'f>,
    pub im: Term<'f>,
}

/// Arithmetic.
impl<'f> Complex<'f> {
    pub(super) fn plus(self, other: Self) -> Self {
        Self { re: self.re + other.re, im: self.im + other.im }
    }

    pub(super) fn times(self, other: Self) -> Self {
        Self { re: self.re * other.re - self.im * other.im, im: self.im * other.re + self.re * other.im }
    }

    pub(super) fn conjugate(self) -> Self {
        Self { im: -self.im, ..self }
    }

    pub(super) fn times_i(self) -> Self {
        Self { re: -self.im, im: self.re }
    }

    pub(super) fn over_i(self) -> Self {
        Self { re: self.im, im: -self.re }
    }

    fn scaled(self, factor: Term<'f>) -> Self {
        Self { re: self.re * factor, im: self.im * factor }
    }

    pub(super) fn shrunk(self, divisor: Term<'f>) -> Self {
        Self { re: self.re / divisor, im: self.im / divisor }
    }

    /// `other` where `condition` holds, and else this.
    fn unless(self, condition: Term<'f>, other: Self) -> Self {
        Self { re: condition.choose(other.re, self.re), im: condition.choose(other.im, self.im) }
    }

    fn real(self, number: f64) -> Self {
        Self { re: self.re.number(number), im: self.re.number(0.0) }
    }

    fn is_zero(self) -> Term<'f> {
        self.re.is("oeq", 0.0) & self.im.is("oeq", 0.0)
    }

    fn is_infinite(self) -> Term<'f> {
        self.re.is_infinite() | self.im.is_infinite()
    }

    fn is_finite(self) -> Term<'f> {
        self.re.is_finite() & self.im.is_finite()
    }

    /// Each part as 1 if it is infinite and else 0, with its sign.
    fn direction(self) -> Self {
        let unit = |part: Term<'f>| part.is_infinite().choose(1.0, part.number(0.0)).copysign(part);
        Self { re: unit(self.re), im: unit(self.im) }
    }

    /// Smith's quotient, which divides by the divisor's larger part first. Where that gives no number, zeros and
    /// infinities give what they do in C.
    pub(super) fn over(self, divisor: Self) -> Self {
        let is_steep = divisor.re.abs().is("olt", divisor.im.abs());
        let (top, bottom) = (self.unless(is_steep, self.over_i()), divisor.unless(is_steep, divisor.over_i()));
        let ratio = bottom.im / bottom.re;
        let quotient =
            Self { re: top.re + top.im * ratio, im: top.im - top.re * ratio }.shrunk(bottom.re + bottom.im * ratio);

        let (zero, infinity) = (self.re.number(0.0), self.re.number(f64::INFINITY));
        let is_lost = quotient.re.is("uno", quotient.re) & quotient.im.is("uno", quotient.im);
        let vanishing = self.times(divisor.direction().conjugate()).scaled(zero);
        let growing = self.direction().times(divisor.conjugate()).scaled(infinity);
        quotient
            .unless(is_lost & self.is_finite() & divisor.is_infinite(), vanishing)
            .unless(is_lost & self.is_infinite() & divisor.is_finite(), growing)
            .unless(divisor.is_zero(), self.scaled(infinity.copysign(divisor.re)))
    }
}

/// Magnitudes and roots.
impl<'f> Complex<'f> {
    /// The larger part's magnitude, and the square of the smaller's share of that.
    fn proportions(self) -> (Term<'f>, Term<'f>) {
        let (larger, smaller) = (self.re.abs().max(self.im.abs()), self.re.abs().min(self.im.abs()));
        let ratio = (larger.is("oeq", 0.0) | self.is_infinite()).choose(0.0, smaller / larger);
        (self.is_infinite().choose(f64::INFINITY, larger), ratio * ratio)
    }

    pub(super) fn abs(self) -> Term<'f> {
        let (larger, share) = self.proportions();
        larger * (share + 1.0).sqrt()
    }

    pub(super) fn angle(self) -> Term<'f> {
        self.im.atan2(self.re)
    }

    pub(super) fn sign(self) -> Self {
        self.shrunk(self.abs()).unless(self.is_zero(), self)
    }

    pub(super) fn sqrt(self) -> Self {
        // Scaling by a power of four is exact, and keeps the sum below from overflowing or losing bits.
        let (larger, _) = self.proportions();
        let scale = larger.is("ogt", HUGE).choose(0.5, larger.is("olt", TINY).choose(65536.0, larger.number(1.0)));
        let z = self.scaled(scale * scale);
        let long = ((z.re.abs() + z.abs()) * 0.5).sqrt() / scale;
        let short = self.is_zero().choose(0.0, self.im.abs() / long * 0.5);
        let root = Self { re: long, im: short }.unless(self.re.is("olt", 0.0), Self { re: short, im: long });
        Self { im: root.im.copysign(self.im), ..root }.unless(self.im.is_infinite(), Self { re: self.im.abs(), ..self })
    }

    pub(super) fn rsqrt(self) -> Self {
        self.real(1.0).over(self.sqrt())
    }
}

/// Exponentials and logarithms.
impl Complex<'_> {
    pub(super) fn exp(self) -> Self {
        let (growth, half) = (self.re.exp(), (self.re * 0.5).exp());
        let unit = Self { re: self.im.cos(), im: self.im.sin() };
        // A part may be finite though the magnitude is not.
        let power = unit.scaled(growth).unless(growth.is_infinite(), unit.scaled(half).scaled(half));
        Self { im: self.im.is("oeq", 0.0).choose(self.im, power.im), ..power }
    }

    pub(super) fn exp_m1(self) -> Self {
        let half_sine = (self.im * 0.5).sin();
        let near = self.re.exp_m1() * self.im.cos() - half_sine * half_sine * 2.0;
        let power = self.exp();
        Self { re: self.re.is("olt", 1.0).choose(near, power.re - 1.0), ..power }
    }

    pub(super) fn ln(self) -> Self {
        let (larger, share) = self.proportions();
        Self { re: larger.ln() + share.ln_1p() * 0.5, im: self.angle() }
    }

    pub(super) fn ln_1p(self) -> Self {
        let far = Self { re: self.re + 1.0, ..self }.ln();
        let near = (self.re * (self.re + 2.0) + self.im * self.im).ln_1p() * 0.5;
        Self { re: self.proportions().0.is("olt", 0.5).choose(near, far.re), ..far }
    }

    pub(super) fn pow(self, exponent: Self) -> Self {
        let power = exponent.times(self.ln()).exp();
        power
            .unless(self.is_zero() & exponent.re.is("ogt", 0.0), self.real(0.0))
            .unless(exponent.is_zero(), self.real(1.0))
    }
}

/// Trigonometry. A zero factor stays zero beside one that has overflowed.
impl Complex<'_> {
    pub(super) fn sin(self) -> Self {
        let re = self.re.is("oeq", 0.0).choose(self.re, self.re.sin() * self.im.cosh());
        Self { re, im: self.re.cos() * self.im.sinh() }
    }

    pub(super) fn cos(self) -> Self {
        let growth = self.re.is("oeq", 0.0).choose(self.re.number(1.0).copysign(self.im), self.im.sinh());
        Self { re: self.re.cos() * self.im.cosh(), im: -(self.re.sin() * growth) }
    }

    pub(super) fn tanh(self) -> Self {
        let (sinh, sine, cosine) = (self.re.sinh(), self.im.sin(), self.im.cos());
        let near = Self { re: sinh * self.re.cosh(), im: sine * cosine }.shrunk(sinh * sinh + cosine * cosine);
        let decay = (self.re.abs() * -2.0).exp() * 4.0;
        let far = Self { re: self.re.number(1.0).copysign(self.re), im: sine * cosine * decay };
        near.unless(self.re.abs().is("ogt", SATURATED), far)
    }
}
