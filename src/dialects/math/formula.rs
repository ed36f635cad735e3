//! Writing formulas over floats with Rust's operators. Each operation emits one op of arith or math.

use std::cell::RefCell;
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Sub};

use crate::convert::Rewriter;
use crate::dialects::arith::key;
use crate::dialects::arith::ops::CMPF;
use crate::ir::{Attr, Flags, NewOp, Opcode, Type, Value};

/// Where a formula's ops go.
pub(crate) struct Formula<'r, 'a> {
    code: RefCell<&'r mut Rewriter<'a>>,
    flags: Flags,
}

impl<'r, 'a> Formula<'r, 'a> {
    /// Each op on floats gets `flags`.
    pub(crate) fn new(code: &'r mut Rewriter<'a>, flags: Flags) -> Self {
        Self { code: RefCell::new(code), flags }
    }

    pub(crate) fn term(&self, value: Value) -> Term<'_> {
        Term { formula: self, value }
    }
}

/// Hides the lifetimes of a [`Formula`] from its terms.
trait Emit {
    fn emit(&self, build: &mut dyn FnMut(&mut Rewriter<'_>, Flags) -> Value) -> Value;
}

impl Emit for Formula<'_, '_> {
    fn emit(&self, build: &mut dyn FnMut(&mut Rewriter<'_>, Flags) -> Value) -> Value {
        let mut code = self.code.borrow_mut();
        let value = build(&mut code, self.flags);
        code.scaffold(value)
    }
}

/// A float or an `i1` in a formula.
#[derive(Clone, Copy)]
pub(crate) struct Term<'f> {
    formula: &'f dyn Emit,
    pub value: Value,
}

impl Term<'_> {
    fn then(self, mut build: impl FnMut(&mut Rewriter<'_>, Flags) -> Value) -> Self {
        Self { value: self.formula.emit(&mut build), ..self }
    }

    /// A constant of this term's type.
    pub(crate) fn number(self, number: f64) -> Self {
        self.then(|r, _| r.arith_float(r.type_of(self.value), number))
    }

    /// An op whose result has this term's type, with it as the first operand.
    pub(crate) fn apply(self, opcode: Opcode, others: &[Self]) -> Self {
        let operands: Vec<_> = [self].iter().chain(others).map(|term| term.value).collect();
        self.then(|r, flags| {
            let ty = r.type_of(self.value);
            r.value(NewOp::new(opcode).operands(&operands).flags(flags & opcode.def().flags), ty)
        })
    }

    /// `arith.cmpf`, with a predicate such as `olt`.
    pub(crate) fn is(self, predicate: &str, other: impl Operand<Self>) -> Self {
        let operands = [self.value, other.beside(self).value];
        self.then(|r, flags| {
            let predicate = CMPF.value(predicate.as_bytes()).and_then(|number| CMPF.attr(r.cx, number));
            let attrs = r.cx.with_entry(Attr::EMPTY_DICT, key::PREDICATE, predicate);
            r.value(NewOp::new(Opcode::ArithCmpF).operands(&operands).attrs(attrs).flags(flags), Type::I1)
        })
    }

    /// `if_true` where this condition holds, and else `if_false`.
    pub(crate) fn choose(self, if_true: impl Operand<Self>, if_false: Self) -> Self {
        let if_true = if_true.beside(if_false);
        self.then(|r, _| r.arith_select(self.value, if_true.value, if_false.value))
    }

    pub(crate) fn is_infinite(self) -> Self {
        self.abs().is("oeq", f64::INFINITY)
    }

    pub(crate) fn is_finite(self) -> Self {
        self.abs().is("olt", f64::INFINITY)
    }
}

/// A term, or a number that takes the type of the term beside it.
pub(crate) trait Operand<T> {
    fn beside(self, other: T) -> T;
}

impl<'f> Operand<Term<'f>> for Term<'f> {
    fn beside(self, _: Self) -> Self {
        self
    }
}

impl<'f> Operand<Term<'f>> for f64 {
    fn beside(self, other: Term<'f>) -> Term<'f> {
        other.number(self)
    }
}

macro_rules! functions {
    ($($name:ident($($other:ident)?) $opcode:ident,)*) => {
        impl Term<'_> {
            $(pub(crate) fn $name(self $(, $other: Self)?) -> Self {
                self.apply(Opcode::$opcode, &[$($other)?])
            })*
        }
    };
}

functions! {
    abs() MathAbsF, sqrt() MathSqrt, exp() MathExp, exp_m1() MathExpM1, ln() MathLog, ln_1p() MathLog1p,
    sin() MathSin, cos() MathCos, sinh() MathSinh, cosh() MathCosh,
    atan2(x) MathAtan2, copysign(sign) MathCopySign, max(other) ArithMaximumF, min(other) ArithMinimumF,
}

macro_rules! operators {
    ($($operator:ident $method:ident $opcode:ident,)*) => {$(
        impl<Rhs: Operand<Self>> $operator<Rhs> for Term<'_> {
            type Output = Self;

            fn $method(self, rhs: Rhs) -> Self {
                self.apply(Opcode::$opcode, &[rhs.beside(self)])
            }
        }
    )*};
}

operators! {
    Add add ArithAddF, Sub sub ArithSubF, Mul mul ArithMulF, Div div ArithDivF,
    BitAnd bitand ArithAndI, BitOr bitor ArithOrI,
}

impl Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.apply(Opcode::ArithNegF, &[])
    }
}
