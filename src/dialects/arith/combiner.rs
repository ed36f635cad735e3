//! The ways in which an atomic update or a reduction combines two values.

use crate::ir::def::enumerations;
use crate::ir::{Attr, Context, Opcode};

enumerations! {
    COMBINER in Int(64): "addf" 0, "addi" 1, "andi" 2, "assign" 3, "maximumf" 4, "maxnumf" 5, "maxs" 6, "maxu" 7,
        "minimumf" 8, "minnumf" 9, "mins" 10, "minu" 11, "mulf" 12, "muli" 13, "ori" 14, "xori" 15;
}

/// One case of [`COMBINER`].
#[derive(Clone, Copy)]
pub(crate) struct Combiner {
    pub name: &'static str,
    /// The op that does it. `assign` has none.
    pub opcode: Option<Opcode>,
}

impl Combiner {
    pub(crate) fn of(cx: &Context, attr: Attr) -> Option<Self> {
        let name = COMBINER.keyword(COMBINER.read(cx, attr)?)?;
        // An op on integers ends in `i`, where `maxs` and its like do not.
        let suffix = if name.ends_with(['s', 'u']) { "i" } else { "" };
        Some(Self { name, opcode: cx.registry().opcode(format!("arith.{name}{suffix}").as_bytes()) })
    }

    pub(crate) fn is_for_floats(self) -> bool {
        self.name.ends_with('f')
    }
}
