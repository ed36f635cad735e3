//! SPIR-V's modules, functions and constants.

use crate::dialect::spirv::{self, Setting};
use crate::text::print::Printer;
use crate::text::print::op::{Fits, Pending};
use crate::text::print::regions::Implied;

fn take_setting(pending: &mut Pending<'_>, setting: &Setting) -> Option<String> {
    pending.take(setting.property)?;
    Some(setting.of(pending.op)?.join("|"))
}

impl Printer<'_> {
    /// `@name Logical GLSL450 requires #spirv.vce<…> attributes {attrs} { ops }`
    pub(super) fn spirv_module(&mut self, pending: &mut Pending<'_>) -> Fits {
        pending.op.blocks().next()?;
        if pending.get("sym_name").is_some() {
            self.symbol_name(pending)?;
        }
        self.word(&take_setting(pending, &spirv::ADDRESSING_MODEL)?);
        self.word(&take_setting(pending, &spirv::MEMORY_MODEL)?);
        if let Some(triple) = pending.take("vce_triple") {
            self.text(" requires ");
            self.attr(triple);
        }
        self.keyword_attrs(pending);
        self.optional_region(pending.op, Implied::BLOCK);
        Some(())
    }

    /// `@name(%a: i32) -> i32 "Inline" attributes {attrs} { ops }`
    pub(super) fn spirv_function(&mut self, pending: &mut Pending<'_>) -> Fits {
        self.signature(pending)?;
        self.text(" ");
        self.quoted(&take_setting(pending, &spirv::FUNCTION_CONTROL)?);
        self.keyword_attrs(pending);
        self.optional_region(pending.op, Implied::ARGUMENTS);
        Some(())
    }

    /// `7 : i32`. The syntax has no place for other attributes.
    pub(super) fn spirv_constant(&mut self, pending: &mut Pending<'_>) -> Fits {
        let value =
            pending.take("value").filter(|&value| self.cx.attr_type(value) == Some(pending.op.result_type()))?;
        pending.rest().next().is_none().then(|| {
            self.text(" ");
            self.attr(value);
        })
    }
}
