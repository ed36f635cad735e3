//! Globals, aliases, ifuncs, comdats and nested modules.

use super::Printer;
use super::op::{Fits, Pending};
use super::regions::Implied;
use crate::dialect::enums;
use crate::ir::{Opcode, Type, TypeData};

impl Printer<'_> {
    /// ` internal hidden thread_local unnamed_addr`, or any of those. Only a function leaves `external` out.
    pub(super) fn linkage_keywords(&mut self, pending: &mut Pending<'_>) {
        let opcode = pending.op.opcode();
        if opcode != Opcode::Func && pending.get("linkage").is_none() {
            self.word("external");
        }
        self.case_keyword(pending, "linkage", &enums::LINKAGE);
        self.case_keyword(pending, "visibility_", &enums::VISIBILITY);
        if opcode.def().property(b"thread_local_").is_some() {
            self.unit_keyword(pending, "thread_local", "thread_local_");
        }
        self.case_keyword(pending, "unnamed_addr", &enums::UNNAMED_ADDR);
    }

    /// `internal constant @name(value) comdat(@c::@s) {attrs} : type { initializer }`
    pub(super) fn global(&mut self, pending: &mut Pending<'_>) -> Fits {
        let (cx, op, ty, value) = (self.cx, pending.op, pending.take_type("global_type")?, pending.take("value"));
        self.linkage_keywords(pending);
        self.unit_keyword(pending, "constant", "constant");
        self.symbol_name(pending)?;
        self.enclosed(b"()", value, Self::attr);
        self.comdat_reference(pending);
        self.dict(pending);
        let string = value.and_then(|value| cx.as_str(value)).filter(|_| op.blocks().next().is_none());
        let implied = string.map(|string| TypeData::Array { len: cx.bytes(string).len() as u64, element: Type::I8 });
        if implied.as_ref() != Some(cx.type_data(ty)) {
            self.colon_type(ty);
        }
        self.optional_region(op, Implied::empty());
        Some(())
    }

    /// `private @name {attrs} : type { aliasee }`
    pub(super) fn alias(&mut self, pending: &mut Pending<'_>) -> Fits {
        let (op, ty) = (pending.op, pending.take_type("alias_type")?);
        self.linkage_keywords(pending);
        self.symbol_name(pending)?;
        self.attrs_and_colon(pending);
        self.ty(ty);
        self.text(" ");
        self.region(op.body(), op.regions()[0], Implied::empty());
        Some(())
    }

    /// `external @name : type, resolver_type @resolver {attrs}`
    pub(super) fn ifunc(&mut self, pending: &mut Pending<'_>) -> Fits {
        self.linkage_keywords(pending);
        self.symbol_name(pending)?;
        self.text(" : ");
        self.types([pending.take_type("i_func_type")?, pending.take_type("resolver_type")?]);
        self.text(" ");
        self.attr(pending.take_symbol("resolver")?);
        self.dict(pending);
        Some(())
    }

    /// `@name { selectors } {attrs}`
    pub(super) fn comdat(&mut self, pending: &mut Pending<'_>) -> Fits {
        pending.op.blocks().next()?;
        self.symbol_name(pending)?;
        self.optional_region(pending.op, Implied::BLOCK);
        self.dict(pending);
        Some(())
    }

    /// `@name attributes {attrs} { ops }`
    pub(super) fn inner_module(&mut self, pending: &mut Pending<'_>) -> Fits {
        pending.op.blocks().next()?;
        if pending.get("sym_name").is_some() {
            self.symbol_name(pending)?;
        }
        self.keyword_attrs(pending);
        self.optional_region(pending.op, Implied::BLOCK);
        Some(())
    }
}
