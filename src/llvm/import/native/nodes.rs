//! One node as one attribute, by the attribute's definition.

use super::Speller;
use super::scopes::Extent;
use crate::ir::def::Presence;
use crate::ir::def::shape::{Holds, Parameter};
use crate::ir::metadata::{Class, Field, NodeRef, dwarf, spelled};
use crate::ir::{Attr, AttrData, Type};

pub(super) type Params = Vec<(&'static str, Attr)>;

/// The flags that MLIR has no name for, or the wrong number.
const UNSPELLED_FLAGS: &[u8] = b"VirtualInheritance|NameIsSimplified";

/// A member without one of these flags would be read from the wrong place.
const ESSENTIAL_FLAGS: &[u8] = b"BitField|StaticMember|Virtual";

/// What a declaration has of its struct.
const DECLARED: [&str; 6] = ["tag", "name", "file", "line", "scope", "flags"];

/// The fields that MLIR's exporter works out, or whose losses are counted one by one.
const IMPLIED: [(Class, &str); 3] =
    [(Class::CompileUnit, "globals"), (Class::CompileUnit, "splitDebugInlining"), (Class::DerivedType, "scope")];

fn flags(names: &[u8]) -> u64 {
    dwarf::FLAGS.bits(names).expect("those are flags") as u64
}

impl Speller<'_> {
    /// The attribute for a node that cannot refer to itself.
    pub(super) fn plain_attr(&mut self, node: NodeRef<'_>, extent: Extent) -> Option<Attr> {
        let cx = self.cx;
        let attr = match (node.class(), &node.operands()[..]) {
            (Class::Expression, _) => spelled::expression_attr(cx, node.id()),
            (Class::Tuple, &[Field::String(name), Field::String(value)]) => {
                let [name, value] = [name, value].map(|text| cx.attr(AttrData::String(text)));
                Some(cx.dialect_attr("llvm.di_annotation", [("name", name), ("value", value)]))
            }
            (Class::Tuple, _) => None,
            (Class::DerivedType, _) if node.number("flags") & flags(ESSENTIAL_FLAGS) != 0 => None,
            _ => self.params(node, extent).map(|(name, params)| cx.dialect_attr(name, params)),
        };
        if attr.is_none() && self.counted.insert(node.id()) {
            self.lose(node.class().name(), "");
        }
        attr
    }

    /// The name and the parameters of a node's attribute.
    pub(super) fn params(&mut self, node: NodeRef<'_>, extent: Extent) -> Option<(&'static str, Params)> {
        let class = node.class();
        let shape = self.cx.registry().attribute(spelled::name_of(class)?.as_bytes())?;
        let (mut params, mut spelled_fields) = (Params::new(), Vec::new());
        for parameter in shape.parameters {
            let field = str::from_utf8(spelled::field_name(class, parameter.name.as_bytes())).ok()?;
            let value = match (parameter.name, extent) {
                ("id", _) => node.is_distinct().then(|| self.identity(node)),
                ("flags", Extent::Declaration) => Some(self.cx.keyword_attr("FwdDecl")),
                (name, Extent::Declaration) if !DECLARED.contains(&name) => None,
                _ => self.value(node, field, parameter),
            };
            if value.is_some() || node.number(field) == 0 && node.get(field).as_node().is_none() {
                spelled_fields.push(field);
            }
            match value.or_else(|| self.default(parameter)) {
                Some(value) => params.push((parameter.name, value)),
                None if parameter.presence == Presence::Required => return None,
                None => {}
            }
        }
        if extent == Extent::Whole && self.counted.insert(node.id()) {
            self.count_fields(node, &spelled_fields);
        }
        Some((shape.name, params))
    }

    /// A compile unit may be spelled both inside a struct and outside.
    fn identity(&mut self, node: NodeRef<'_>) -> Attr {
        let new = || Some(self.cx.distinct_attr());
        self.distinct.entry(node.id()).or_insert_with(new).unwrap_or(Attr::UNIT)
    }

    fn count_fields(&mut self, node: NodeRef<'_>, spelled_fields: &[&str]) {
        let class = node.class();
        let is_empty =
            |name| node.node(name).is_some_and(|list| list.class() == Class::Tuple && list.operands().is_empty());
        for name in class.field_names() {
            let is_kept = spelled_fields.contains(&name) || IMPLIED.contains(&(class, name)) || name == "retainedNodes";
            let is_zero = node.get(name) == Field::Null || node.get(name).as_scalar(self.cx) == Some(0);
            if !is_kept && !is_zero && !is_empty(name) {
                self.lose(class.name(), name);
            }
        }
    }

    /// What a parameter that must be there holds if its field is null.
    fn default(&self, parameter: &Parameter) -> Option<Attr> {
        let cx = self.cx;
        Some(match Some(parameter.holds).filter(|_| parameter.presence == Presence::Required)? {
            Holds::Unsigned(_) => cx.int_attr(Type::I64, 0),
            Holds::Bool => Attr::FALSE,
            Holds::String => cx.string_attr(""),
            Holds::Word(cases, _) => cx.keyword_attr(cases.keyword(0).unwrap_or("DW_LANG_C")),
            Holds::Of("llvm.di_file") => {
                cx.dialect_attr("llvm.di_file", [("name", cx.string_attr("")), ("directory", cx.string_attr(""))])
            }
            _ => return None,
        })
    }

    fn value(&mut self, node: NodeRef<'_>, name: &str, parameter: &Parameter) -> Option<Attr> {
        let (cx, field) = (self.cx, node.get(name));
        let number = field.as_scalar(cx);
        let is_stated = |&number: &u64| number != 0 || parameter.presence == Presence::Optional;
        match (parameter.holds, field) {
            (_, Field::Null) => None,
            (Holds::String, Field::String(text)) => Some(cx.attr(AttrData::String(text))),
            (Holds::Unsigned(bits), _) => {
                let fits = |&number: &u64| number.checked_shr(bits).unwrap_or(0) == 0;
                number.filter(fits).filter(is_stated).map(|number| cx.int_attr(Type::I64, number as i64))
            }
            (Holds::Bool, _) => number.filter(is_stated).map(|_| Attr::TRUE),
            (Holds::Word(cases, _), _) => cases.keyword(number? as i64).map(|word| cx.keyword_attr(word)),
            (Holds::Bits(cases, _), _) => {
                let known = if name == "flags" { number? & !flags(UNSPELLED_FLAGS) } else { number? };
                cases
                    .split(known as i64)
                    .filter(|names| !names.is_empty())
                    .map(|names| cx.keyword_attr(&names.join("|")))
            }
            (Holds::Any, Field::Constant(constant)) => Some(cx.int_attr(Type::I64, cx.as_i64(constant)?)),
            (Holds::List(&item), Field::Node(list)) => self.list(name, cx.node(list), item),
            (holds, Field::Node(scope)) if name == "scope" && node.class() == Class::CompositeType => {
                self.scope_of_type(cx.node(scope), holds)
            }
            (holds, Field::Node(operand)) => self.operand(cx.node(operand), holds),
            _ => None,
        }
    }

    /// A block must be spelled only once, so a local type is in its subprogram.
    fn scope_of_type(&mut self, scope: NodeRef<'_>, holds: Holds) -> Option<Attr> {
        let scope = if Class::LOCAL_SCOPES.contains(&scope.class()) { scope.subprogram()? } else { scope };
        if scope.class() == Class::Subprogram && self.is_out_of_reach(scope.id()) {
            return None;
        }
        self.operand(scope, holds)
    }

    fn operand(&mut self, node: NodeRef<'_>, holds: Holds) -> Option<Attr> {
        let attr = self.attr(node)?;
        let name = self.cx.dialect_attr_name(attr)?;
        let fits = match holds {
            Holds::Of(wanted) => name == wanted,
            Holds::Member(family) => {
                self.cx.registry().attribute(name.as_bytes())?.style.families & family.bits == family.bits
            }
            Holds::Any => true,
            _ => false,
        };
        fits.then_some(attr)
    }

    fn list(&mut self, name: &str, list: NodeRef<'_>, holds: Holds) -> Option<Attr> {
        let (cx, mut items) = (self.cx, Vec::new());
        for operand in list.operands() {
            let node = operand.as_node().filter(|node| !self.recorded.contains(node));
            let item = node.and_then(|node| self.operand(cx.node(node), holds));
            // The place of a function's type in its list says what it is the type of.
            items.extend(item.or_else(|| (name == "types").then(|| cx.bare_attr("llvm.di_null_type"))));
        }
        (!items.is_empty()).then(|| cx.array_attr(items))
    }
}
