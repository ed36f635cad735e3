//! The rules of the arith, cf, scf, memref and spirv dialects.

use super::{Check, Place, Verifier};
use crate::ir::{Attr, OpRef, Type};

impl<'m> Verifier<'m> {
    /// The rules of an op outside the LLVM dialect. The ops in its regions are not checked yet.
    pub(super) fn high_op(&mut self, _op: OpRef<'m>) -> Check {
        Ok(())
    }

    /// The rules of a `func.*` attribute on a function's argument or result.
    pub(super) fn high_parameter(
        &mut self,
        _function: OpRef<'m>,
        _place: Place,
        _ty: Type,
        _name: &[u8],
        _value: Attr,
    ) -> Check {
        Ok(())
    }
}
