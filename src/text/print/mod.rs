//! The printer.

use std::io::{self, Write};

pub(super) fn module(_: &crate::ir::Module, _: &super::PrintOptions, _: &mut impl Write) -> io::Result<()> {
    Err(io::Error::other("printing is not supported yet"))
}

pub(super) fn spelt_out(_: &crate::ir::Context, _: crate::ir::Attr) -> Option<Vec<u8>> {
    None
}

impl crate::ir::Context {
    /// How dialect text spells a type.
    pub fn type_text(&self, ty: crate::ir::Type) -> String {
        format!("{:?}", self.type_data(ty))
    }
}
