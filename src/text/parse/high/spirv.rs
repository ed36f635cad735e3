//! SPIR-V's modules, functions and constants.

use crate::dialect::spirv::{self, Setting};
use crate::ir::Attr;
use crate::text::parse::op::Draft;
use crate::text::parse::{Parsed, Parser, shown};

impl Parser<'_> {
    fn spirv_setting(&mut self, op: &mut Draft, setting: &Setting) -> Parsed<()> {
        let (start, words) = (self.at, self.key(setting.property)?);
        let words = shown(&words);
        let invalid = || op.error(start, &format!("invalid {} attribute specification: \"{words}\"", setting.property));
        let value = setting.attr(self.cx, &words).ok_or_else(invalid)?;
        op.set(setting.property, value);
        Ok(())
    }

    /// `@name Logical GLSL450 requires #spirv.vce<…> attributes {attrs} { ops }`
    pub(super) fn spirv_module(&mut self, op: &mut Draft) -> Parsed<()> {
        if self.peek() == b'@' {
            self.name_symbol(op)?;
        }
        self.spirv_setting(op, &spirv::ADDRESSING_MODEL)?;
        self.spirv_setting(op, &spirv::MEMORY_MODEL)?;
        if self.eat_word("requires") {
            op.set("vce_triple", self.attr()?);
        }
        self.keyword_attrs(op)?;
        self.symbol_table(op)
    }

    /// `@name(%a: i32) -> i32 "Inline" attributes {attrs} { ops }`
    pub(super) fn spirv_function(&mut self, op: &mut Draft) -> Parsed<()> {
        let arguments = self.builtin_signature(op)?;
        self.spirv_setting(op, &spirv::FUNCTION_CONTROL)?;
        self.function_body(op, &arguments)
    }

    /// `7 : i32`
    pub(super) fn spirv_constant(&mut self, op: &mut Draft) -> Parsed<()> {
        let has_type = |parser: &Self, value: Attr| parser.cx.attr_type(value).is_some();
        let value = self.attr_where("an integer, a float or a vector of those", has_type)?;
        op.set("value", value);
        op.results.extend(self.cx.attr_type(value));
        Ok(())
    }
}
