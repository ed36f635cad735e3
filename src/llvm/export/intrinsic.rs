//! The `llvm.intr.*` ops: their names, and the arguments that they spell as attributes.

use super::call::{Call, Callee};
use super::instruction::Operands;
use super::symbols::alignment;
use super::{Exporter, Made};
use crate::dialects::llvm::{enums, key};
use crate::ir::def::Enumeration;
use crate::ir::{Key, OpRef, Opcode};
use crate::llvm::sys::{self, ValueKind};
use crate::llvm::tables::RENAMED_INTRINSICS;

/// The properties that follow the operands as metadata strings, with how each string starts.
const MODES: [(Key, &Enumeration, &str); 2] =
    [(key::ROUNDINGMODE, &enums::ROUNDING, "round."), (key::FP_EXCEPTION_BEHAVIOR, &enums::FP_EXCEPTIONS, "fpexcept.")];

impl<'c> Exporter<'c> {
    pub(super) fn add_intrinsic(&mut self, op: OpRef<'_>, call: &mut Call<'c>) -> Made<()> {
        let (cx, context, opcode) = (self.cx, self.context, op.opcode());
        let renamed = RENAMED_INTRINSICS.iter().find(|row| row.0 == opcode).map(|row| row.1.to_owned());
        call.callee = Callee::Intrinsic(cx.str(renamed.unwrap_or_else(|| opcode.name().replacen(".intr", "", 1))));
        for property in opcode.def().properties {
            let Some(value) = op.attr(property.key) else { continue };
            if let Some(position) = property.argument {
                call.immediates.push((position.into(), self.constant_attr(value)?));
            } else if let Some(&(name, modes, start)) = MODES.iter().find(|row| row.0 == property.key) {
                let mode = format!("{start}{}", modes.keyword(modes.of(op, name)).unwrap_or_default());
                call.immediates.push((usize::MAX, context.wrap(context.string(mode.as_bytes()))));
            } else if opcode == Opcode::NoAliasScopeDecl {
                let list = match call.metadata.first() {
                    Some(&general) => general,
                    None => context.wrap(self.native_node(cx.array_attr([value]))?),
                };
                call.immediates.push((0, list));
            }
        }
        Ok(())
    }

    /// The `align` attribute that an op's `alignment` stands for, with the position of its pointer.
    pub(super) fn implied_alignment(&mut self, op: OpRef<'_>) -> Made<Option<(usize, sys::Attribute<'c>)>> {
        let position = match op.opcode() {
            Opcode::MaskedLoad | Opcode::MaskedGather => 0,
            Opcode::MaskedStore | Opcode::MaskedScatter => 1,
            _ => return Ok(None),
        };
        let bytes = Some(alignment(op)?).filter(|&bytes| bytes != 0);
        bytes.map(|bytes| Ok((position, self.own_attribute(b"align", Some(bytes))?))).transpose()
    }

    /// A masked read that names no value for its other lanes leaves poison in them.
    #[inline]
    pub(super) fn add_default_argument(&mut self, op: OpRef<'_>, operands: &mut Operands<'c>) -> Made<()> {
        if matches!(op.opcode(), Opcode::MaskedLoad | Opcode::MaskedGather) && operands.len() == 2 {
            operands.push(self.filler(ValueKind::Poison, op.result_type())?);
        }
        Ok(())
    }
}
