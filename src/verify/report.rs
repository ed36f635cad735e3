//! How rules word their errors.

use std::fmt::Display;

use super::Verifier;
use crate::Diagnostic;
use crate::ir::{Module, OpRef, Type};

/// The outcome of a rule about an op.
pub(super) type Check = Result<(), Diagnostic>;

/// The outcome of a rule about an attribute, which has no place of its own.
pub(super) type Verdict = Result<(), String>;

/// Fails at an op, with a message that starts `'name' op`.
macro_rules! fail {
    ($op:expr, $($message:tt)+) => {
        return Err($crate::verify::op_error($op, format_args!($($message)+)))
    };
}

/// Calls `fail!` unless a condition holds.
macro_rules! ensure {
    ($condition:expr, $op:expr, $($message:tt)+) => {
        if !$condition {
            fail!($op, $($message)+);
        }
    };
}

/// The same for the messages that MLIR gives without the op's name.
macro_rules! ensure_plain {
    ($condition:expr, $op:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::Diagnostic::error(format!($($message)+)).at($op));
        }
    };
}

/// The same for a [`Verdict`].
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(format!($($message)+));
        }
    };
}

#[cold]
pub(super) fn op_error(op: OpRef<'_>, message: impl Display) -> Diagnostic {
    Diagnostic::error(format!("'{}' op {message}", op.name())).at(op)
}

/// Adds a second place to an error.
pub(super) fn noting(message: &'static str, place: OpRef<'_>) -> impl FnOnce(Diagnostic) -> Diagnostic {
    move |error| error.with_note(Diagnostic::note(message).at(place))
}

impl Module {
    /// An error at the `module` op.
    pub(crate) fn own_error(&self, message: String) -> Diagnostic {
        Diagnostic { offset: self.offset, ..Diagnostic::error(message) }
    }
}

impl Verifier<'_> {
    /// A type, in quotes.
    pub(super) fn show(&self, ty: Type) -> String {
        format!("'{}'", self.cx.type_text(ty))
    }
}
