//! Globals, aliases, ifuncs, comdats and nested modules.

use super::op::Draft;
use super::{Parsed, Parser};
use crate::dialect::enums;
use crate::ir::Type;

impl Parser<'_> {
    /// `internal hidden thread_local unnamed_addr`, or any of those.
    pub(super) fn linkage_keywords(&mut self, op: &mut Draft) {
        self.case_keyword(op, "linkage", &enums::LINKAGE);
        self.case_keyword(op, "visibility_", &enums::VISIBILITY);
        if op.opcode.def().property(b"thread_local_").is_some() {
            self.unit_keyword(op, "thread_local", "thread_local_");
        }
        self.case_keyword(op, "unnamed_addr", &enums::UNNAMED_ADDR);
    }

    pub(super) fn name_symbol(&mut self, op: &mut Draft) -> Parsed<()> {
        self.symbol_name(op).map(|name| op.set("sym_name", name))
    }

    /// `: type`, if that comes next.
    fn optional_type(&mut self, op: &Draft) -> Parsed<Option<Type>> {
        match self.eat(b':').then(|| self.types()).transpose()?.as_deref() {
            None => Ok(None),
            Some(&[ty]) => Ok(Some(ty)),
            Some(_) => Err(op.error(op.offset, "expected zero or one type")),
        }
    }

    /// `internal constant @name(value) comdat(@c::@s) {attrs} : type { initializer }`
    pub(super) fn global(&mut self, op: &mut Draft) -> Parsed<()> {
        self.linkage_keywords(op);
        self.unit_keyword(op, "constant", "constant");
        self.name_symbol(op)?;
        let value = self.within(b"()", |parser| (parser.peek() != b')').then(|| parser.attr()).transpose())?;
        op.properties.extend(value.map(|value| ("value", value)));
        self.comdat_reference(op)?;
        op.dict = self.optional_dict()?;
        let ty = match (self.optional_type(op)?, value.and_then(|value| self.cx.as_str(value))) {
            (Some(ty), _) => ty,
            (None, Some(string)) => self.cx.array_type(self.cx.bytes(string).len() as u64, Type::I8),
            (None, None) => return Err(op.error(op.offset, "type can only be omitted for string globals")),
        };
        op.set("global_type", self.cx.type_attr(ty));
        self.optional_region(op, &[])
    }

    /// `private @name {attrs} : type { aliasee }`
    pub(super) fn alias(&mut self, op: &mut Draft) -> Parsed<()> {
        self.linkage_keywords(op);
        self.name_symbol(op)?;
        op.dict = self.optional_dict()?;
        let ty = self.optional_type(op)?.ok_or_else(|| self.expected("':'"))?;
        op.set("alias_type", self.cx.type_attr(ty));
        self.region(op.id, &[]).map(drop)
    }

    /// `external @name : type, resolver_type @resolver {attrs}`
    pub(super) fn ifunc(&mut self, op: &mut Draft) -> Parsed<()> {
        self.linkage_keywords(op);
        self.name_symbol(op)?;
        for (separator, property) in [(b':', "i_func_type"), (b',', "resolver_type")] {
            self.expect(separator)?;
            op.set(property, self.cx.type_attr(self.ty()?));
        }
        op.set("resolver", self.symbol_path()?);
        self.optional_dict().map(|dict| op.dict = dict)
    }

    /// `@name { selectors } {attrs}`
    pub(super) fn comdat(&mut self, op: &mut Draft) -> Parsed<()> {
        self.name_symbol(op)?;
        self.symbol_table(op)?;
        self.optional_dict().map(|dict| op.dict = dict)
    }

    /// `@name attributes {attrs} { ops }`
    pub(super) fn inner_module(&mut self, op: &mut Draft) -> Parsed<()> {
        if self.peek() == b'@' {
            self.name_symbol(op)?;
        }
        self.keyword_attrs(op)?;
        self.symbol_table(op)
    }

    /// A region that has a block even if it has no ops.
    pub(super) fn symbol_table(&mut self, op: &Draft) -> Parsed<()> {
        let region = self.region(op.id, &[])?;
        if self.body.entry_block(region).is_none() {
            self.body.append_block(region);
        }
        Ok(())
    }
}
