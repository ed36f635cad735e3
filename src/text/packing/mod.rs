//! Between the IR and the form that MLIR's files can hold, which `docs/format.md` specifies.

mod shields;

use std::borrow::Cow;

use crate::dialect::FORMAT_VERSION;
use crate::ir::{Module, Type};

/// Turns what a reader has read, in any version of the format, into the IR.
pub(super) fn unpack(module: &mut Module) {
    let cx = module.context().clone();
    let version = module.attr("rt.imported").and_then(|version| cx.as_i64(version));
    if version.is_some_and(|version| version > 0) {
        module.set_attr("rt.imported", Some(cx.int_attr(Type::I64, FORMAT_VERSION)));
        module.bodies.iter_mut().for_each(shields::remove);
    }
}

/// The module as a writer writes it.
pub(super) fn packed(module: &Module) -> Cow<'_, Module> {
    let mut module = Cow::Borrowed(module);
    if module.is_imported() && module.bodies.iter().any(|body| body.walk().any(shields::is_needed)) {
        module.to_mut().bodies.iter_mut().for_each(shields::add);
    }
    module
}
