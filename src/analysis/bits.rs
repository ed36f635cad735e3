//! Arithmetic on integers of any width. The operands of each function have one width, which is also the result's.

use std::cmp::Ordering;
use std::num::NonZeroUsize;

use awint::{Awi, Bits};

use crate::ir::Int;

/// How to read an integer's top bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    /// It is the sign.
    Signed,
    /// It is the highest digit.
    Unsigned,
}

/// A copy of `value` after one of awint's in-place operations, which fail only on unequal widths and long shifts.
pub(crate) fn changed<T>(value: &Int, change: impl FnOnce(&mut Bits) -> T) -> Int {
    let mut bits = value.to_awi();
    change(&mut bits);
    Int::from_awi(&bits)
}

pub(crate) fn combined<T>(lhs: &Int, rhs: &Int, change: impl FnOnce(&mut Bits, &Bits) -> T) -> Int {
    changed(lhs, |bits| change(bits, &rhs.to_awi()))
}

/// The sum, which wraps.
pub fn add(lhs: &Int, rhs: &Int) -> Int {
    combined(lhs, rhs, Bits::add_)
}

/// The difference, which wraps.
pub fn subtract(lhs: &Int, rhs: &Int) -> Int {
    combined(lhs, rhs, Bits::sub_)
}

/// The low bits of the product.
pub fn multiply(lhs: &Int, rhs: &Int) -> Int {
    changed(&Int::new(lhs.width(), 0), |product| product.mul_add_(&lhs.to_awi(), &rhs.to_awi()))
}

/// The quotient and the remainder, unless the division is undefined.
pub fn divide(lhs: &Int, rhs: &Int, sign: Sign) -> Option<(Int, Int)> {
    let (mut lhs, mut rhs) = (lhs.to_awi(), rhs.to_awi());
    let (mut quotient, mut remainder) = (lhs.clone(), lhs.clone());
    match sign {
        // One bit of -1 is also 1, and LLVM divides by it as that.
        Sign::Signed if lhs.is_imin() && rhs.is_umax() && lhs.bw() > 1 => return None,
        Sign::Signed => Bits::idivide(&mut quotient, &mut remainder, &mut lhs, &mut rhs)?,
        Sign::Unsigned => Bits::udivide(&mut quotient, &mut remainder, &lhs, &rhs)?,
    }
    Some((Int::from_awi(&quotient), Int::from_awi(&remainder)))
}

/// Extends or truncates.
pub fn resize(value: &Int, width: u32, sign: Sign) -> Int {
    let mut bits = Awi::zero(NonZeroUsize::new(width as usize).unwrap_or(NonZeroUsize::MIN));
    bits.resize_(&value.to_awi(), sign == Sign::Signed && value.is_negative());
    Int::from_awi(&bits)
}

/// Whether truncating to `width` bits keeps the value.
pub fn fits(value: &Int, width: u32, sign: Sign) -> bool {
    resize(&resize(value, width, sign), value.width(), sign) == *value
}

/// The order of two numbers.
pub fn compare(lhs: &Int, rhs: &Int, sign: Sign) -> Ordering {
    let by_sign = if sign == Sign::Signed { rhs.is_negative().cmp(&lhs.is_negative()) } else { Ordering::Equal };
    by_sign.then_with(|| lhs.words().iter().rev().cmp(rhs.words().iter().rev()))
}

/// The least number of a width.
pub fn minimum(width: u32, sign: Sign) -> Int {
    let zero = Int::new(width, 0);
    if sign == Sign::Signed { changed(&zero, Bits::imin_) } else { zero }
}

/// The greatest number of a width.
pub fn maximum(width: u32, sign: Sign) -> Int {
    changed(&minimum(width, sign), Bits::not_)
}

/// A shift's amount, if it is below the width.
pub fn shift_amount(amount: &Int) -> Option<usize> {
    amount.to_u64().filter(|&bits| bits < amount.width().into()).map(|bits| bits as usize)
}
