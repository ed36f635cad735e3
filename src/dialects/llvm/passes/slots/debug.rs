//! What a declaration says about its variable, and the records that take its place.

use std::ops::Range;

use crate::ir::debug::{DEREF, FRAGMENT, Record, RecordFields, RecordKind};
use crate::ir::metadata::NewNode;
use crate::ir::{Attr, Context, Loc, OpRef};

/// Whether an op says that a variable lives at its operand.
pub(crate) fn is_declaration(op: OpRef<'_>) -> bool {
    Record::of(op).is_some_and(|record| record.kind() == RecordKind::Declare && !record.fields().is_list)
}

/// The attributes and location for a record of each value that a declared slot gets, if that would be as true.
pub(crate) fn value_record(declaration: OpRef<'_>) -> Option<(Attr, Loc)> {
    let record = Record::of(declaration)?;
    let is_direct = matches!(record.expression()[..], [] | [DEREF] | [FRAGMENT, _, _] | [DEREF, FRAGMENT, _, _]);
    let fields = RecordFields { kind: RecordKind::Value, ..record.fields() };
    is_direct.then(|| (fields.attrs(record.context()), record.loc()))
}

/// The bits of a variable that a declared slot holds, from its start on.
pub(crate) struct Extent {
    fields: RecordFields,
    bits: Range<u64>,
    is_whole: bool,
}

impl Extent {
    /// `None` if the variable's size is unknown, or if the slot holds it in a roundabout way.
    pub(crate) fn of(declaration: OpRef<'_>) -> Option<Self> {
        let record = Record::of(declaration)?;
        let (bits, is_whole) = match record.expression()[..] {
            [] => (0..record.subject().size_in_bits()?, true),
            [FRAGMENT, start, len] => (start..start.checked_add(len)?, false),
            _ => return None,
        };
        Some(Self { fields: record.fields(), bits, is_whole })
    }

    /// The declaration of these bytes of the slot, unless they hold nothing of the variable.
    pub(crate) fn part(&self, cx: &Context, bytes: &Range<u64>) -> Option<RecordFields> {
        let at = |byte: u64| self.bits.start.saturating_add(byte.saturating_mul(8)).min(self.bits.end);
        let bits = Some(at(bytes.start)..at(bytes.end)).filter(|bits| !bits.is_empty())?;
        if self.is_whole && bits == self.bits {
            return Some(self.fields);
        }
        let fragment = NewNode::expression(cx, &[FRAGMENT, bits.start, bits.end - bits.start]).add();
        Some(RecordFields { expression: Some(fragment), ..self.fields })
    }
}
