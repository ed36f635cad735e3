//! How rules word their errors.

use std::fmt::Display;

use super::Verifier;
use crate::Diagnostic;
use crate::ir::{OpRef, Type};

/// The outcome of a rule about an op.
pub type Check<T = ()> = Result<T, Diagnostic>;

/// The outcome of a rule about an attribute, which has no place of its own.
pub type Verdict = Result<(), String>;

/// Fails at an op, with a message that starts `'name' op`.
#[macro_export]
#[doc(hidden)]
macro_rules! __fail {
    ($op:expr, $($message:tt)+) => {
        return Err($crate::verify::op_error($op, format_args!($($message)+)))
    };
}

/// Calls `fail!` unless a condition holds.
#[macro_export]
#[doc(hidden)]
macro_rules! __ensure {
    ($condition:expr, $op:expr, $($message:tt)+) => {
        if !$condition {
            $crate::verify::fail!($op, $($message)+);
        }
    };
}

/// The same for the messages that MLIR gives without the op's name.
#[macro_export]
#[doc(hidden)]
macro_rules! __ensure_plain {
    ($condition:expr, $op:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::Diagnostic::error(format!($($message)+)).at($op));
        }
    };
}

/// The same for a [`Verdict`].
#[macro_export]
#[doc(hidden)]
macro_rules! __require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(format!($($message)+));
        }
    };
}

/// An error at an op, with a message that starts `'name' op`.
#[cold]
pub fn op_error(op: OpRef<'_>, message: impl Display) -> Diagnostic {
    Diagnostic::error(format!("'{}' op {message}", op.name())).at(op)
}

/// Adds a second place to an error.
pub fn noting(message: &'static str, place: OpRef<'_>) -> impl FnOnce(Diagnostic) -> Diagnostic {
    move |error| error.with_note(Diagnostic::note(message).at(place))
}

impl Verifier<'_> {
    /// A type, in quotes.
    pub fn show(&self, ty: Type) -> String {
        format!("'{}'", self.cx.type_text(ty))
    }
}
