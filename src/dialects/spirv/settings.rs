//! The properties that hold one of SPIR-V's own enumerations, which are kept as their text.

use super::key;
use crate::ir::{Attr, AttrData, Context, Key, OpRef};

/// A property that holds `#spirv.PROPERTY<Case>`.
pub(crate) struct Setting {
    pub property: Key,
    cases: &'static [&'static str],
    /// Whether `|` may join several cases.
    is_set: bool,
}

pub(crate) const ADDRESSING_MODEL: Setting = Setting {
    property: key::ADDRESSING_MODEL,
    cases: &["Logical", "Physical32", "Physical64", "PhysicalStorageBuffer64"],
    is_set: false,
};
pub(crate) const MEMORY_MODEL: Setting =
    Setting { property: key::MEMORY_MODEL, cases: &["Simple", "GLSL450", "OpenCL", "Vulkan"], is_set: false };
pub(crate) const FUNCTION_CONTROL: Setting = Setting {
    property: key::FUNCTION_CONTROL,
    cases: &["None", "Inline", "DontInline", "Pure", "Const", "OptNoneINTEL"],
    is_set: true,
};

impl Setting {
    fn cases_in(&self, text: &str) -> Option<Vec<&'static str>> {
        let case = |word: &str| self.cases.iter().copied().find(|&case| case == word.trim());
        text.split('|').map(case).collect::<Option<Vec<_>>>().filter(|cases| self.is_set || cases.len() == 1)
    }

    pub(crate) fn attr(&self, cx: &Context, text: &str) -> Option<Attr> {
        let text = format!("#spirv.{}<{}>", self.property, self.cases_in(text)?.join("|"));
        Some(cx.attr(AttrData::Foreign(cx.str(text))))
    }

    /// The cases that an op has, if its attribute is well formed.
    pub(crate) fn of(&self, op: OpRef<'_>) -> Option<Vec<&'static str>> {
        let AttrData::Foreign(text) = *op.context().attr_data(op.attr(self.property)?) else { return None };
        let text = op.context().text(text);
        self.cases_in(
            text.strip_prefix("#spirv.")?.strip_prefix(self.property.name())?.strip_prefix('<')?.strip_suffix('>')?,
        )
    }
}
