//! The attributes of functions, calls, parameters, results and variables.

use super::{Attrs, Importer};
use crate::dialects::llvm::{enums, key};
use crate::ir::{Attr, Context, Opcode, Type, TypeData};
use crate::llvm::sys::{self, AttributeForm, AttributeParts, AttributeSet};
use crate::llvm::tables::{CAPTURE_COMPONENTS, CAPTURE_PARTS, FUNCTION_ATTRIBUTES, MEMORY_PARTS, Spelling};

bitflags::bitflags! {
    /// What an attribute is on, as far as MLIR's verifier cares.
    #[derive(Clone, Copy, PartialEq, Eq, Hash)]
    pub(super) struct Place: u8 {
        const PARAMETER = 1;
        const POINTER = 2;
        const INTEGER = 4;
    }
}

const POINTER_PARAMETER: Place = Place::POINTER.union(Place::PARAMETER);

/// The attributes that MLIR spells as `llvm.` and their name, and where it accepts them.
const NATIVE: &[(Place, &[&str])] = &[
    (Place::empty(), &["noundef", "inreg"]),
    (Place::PARAMETER, &["returned"]),
    (Place::POINTER, &["noalias", "nonnull", "align", "dereferenceable", "dereferenceable_or_null"]),
    (POINTER_PARAMETER, &["readonly", "readnone", "writeonly", "nest", "nofree", "allocptr", "alignstack"]),
    (POINTER_PARAMETER, &["sret", "byval", "byref", "elementtype", "inalloca", "preallocated"]),
    (Place::INTEGER, &["signext", "zeroext", "range"]),
    (Place::INTEGER.union(Place::PARAMETER), &["allocalign"]),
];

fn memory_access(bits: u64, shift: u32) -> &'static str {
    enums::MOD_REF.keyword((bits >> shift & 3) as i64).unwrap_or_default()
}

fn captures(cx: &Context, bits: u64) -> Attr {
    let mut parts = Attrs::new(cx);
    for (part, shift) in CAPTURE_PARTS {
        let present = CAPTURE_COMPONENTS.iter().filter(|&&(_, value, mask)| bits >> shift & mask == value);
        parts.text(part, present.map(|component| component.0).collect::<Vec<_>>().join(", "));
    }
    parts.finish()
}

/// The value of the property that stands for an attribute, if it can state this one exactly.
fn property_value(cx: &Context, spelling: Spelling, parts: &AttributeParts<'_>) -> Option<Attr> {
    let (text, number) = (parts.text.get(), parts.number);
    let is_own = matches!(spelling, Spelling::Flag | Spelling::Memory | Spelling::UnwindTable | Spelling::VScale);
    if is_own == (parts.form == AttributeForm::Text) {
        return None;
    }
    match spelling {
        Spelling::UnwindTable => enums::UNWIND_TABLE.attr(cx, number as i64),
        Spelling::Memory => {
            let parts = MEMORY_PARTS.map(|(part, shift)| (part, cx.keyword_attr(memory_access(number, shift))));
            Some(cx.dialect_attr("llvm.memory_effects", parts))
        }
        Spelling::VScale => {
            let bound = |value: u64| cx.int_attr(Type::I32, value as i64);
            Some(cx.dialect_attr("llvm.vscale_range", [("minRange", bound(number >> 32)), ("maxRange", bound(number))]))
        }
        _ => spelling.of_text(cx, text),
    }
}

/// An item of `passthrough`, if `mlir-translate` would read it back as this attribute.
fn passthrough_item(cx: &Context, parts: &AttributeParts<'_>) -> Option<Attr> {
    let (name, text) = (parts.name.get(), parts.text.get());
    let pair = |value: &[u8]| cx.array_attr([cx.string_attr(name), cx.string_attr(value)]);
    match parts.form {
        AttributeForm::Text if AttributeForm::of(name) != AttributeForm::Text => None,
        AttributeForm::Flag | AttributeForm::Text => {
            Some(if text.is_empty() { cx.string_attr(name) } else { pair(text) })
        }
        AttributeForm::Number => Some(pair(parts.number.to_string().as_bytes())),
        _ => None,
    }
}

impl<'c> Importer<'c> {
    /// Adds an attribute to a dictionary in the form of `rt.attrs`.
    fn add_general(&mut self, attribute: sys::Attribute<'c>, attrs: &mut Attrs<'_>) {
        let (cx, parts) = (self.cx, attribute.parts());
        let name = parts.name.get();
        let bounds =
            || attribute.bounds().into_iter().map(|bound| cx.wide_int_attr(bound.to_int())).collect::<Vec<_>>();
        let value = match (parts.form, name) {
            (AttributeForm::Text, _) => {
                let is_ambiguous = matches!(name, [] | [b'=', ..]) || AttributeForm::of(name) != AttributeForm::Text;
                let prefix: &[u8] = if is_ambiguous { b"=" } else { b"" };
                return attrs.set(cx.str([prefix, name].concat()), cx.string_attr(parts.text.get()));
            }
            (AttributeForm::Flag, _) => Attr::UNIT,
            (AttributeForm::Number, b"captures") => captures(cx, parts.number),
            (AttributeForm::Number, b"memory") => {
                let accesses = MEMORY_PARTS.map(|(part, shift)| (part, memory_access(parts.number, shift)));
                let accesses = accesses.into_iter().filter(|&(_, access)| access != "none");
                cx.dict_attr(accesses.map(|(part, access)| (part, cx.string_attr(access))))
            }
            (AttributeForm::Number, _) => cx.int_attr(Type::I64, parts.number as i64),
            (AttributeForm::Type, _) => parts.ty.map_or(Attr::UNIT, |ty| cx.type_attr(self.ty(ty))),
            (AttributeForm::Range, _) => cx.array_attr(bounds()),
            (AttributeForm::Ranges, _) => cx.array_attr(bounds().chunks(2).map(|pair| cx.array_attr(pair.to_vec()))),
        };
        attrs.set(cx.str(name), value);
    }

    /// A set in the form of `rt.attrs`.
    pub(super) fn general_attrs(&mut self, set: AttributeSet<'c>) -> Attr {
        let mut attrs = Attrs::new(self.cx);
        for attribute in set.attributes() {
            self.add_general(attribute, &mut attrs);
        }
        attrs.finish()
    }

    /// Spreads a function's or a call's own attributes over the properties of `opcode`, and `rt.attrs`.
    pub(super) fn add_function_attrs(&mut self, opcode: Opcode, set: AttributeSet<'c>, attrs: &mut Attrs<'_>) {
        let cx = self.cx;
        let (mut passthrough, mut general) = (Vec::new(), Attrs::new(cx));
        for attribute in set.attributes() {
            let parts = attribute.parts();
            let row = FUNCTION_ATTRIBUTES.iter().find(|row| row.1.as_bytes() == parts.name.get());
            let row = row.filter(|row| opcode.def().property(row.0.as_bytes()).is_some());
            if let Some((property, value)) = row.and_then(|row| Some((row.0, property_value(cx, row.2, &parts)?))) {
                attrs.set(property, value);
            } else if let Some(item) = (opcode == Opcode::Func).then(|| passthrough_item(cx, &parts)).flatten() {
                passthrough.push(item);
            } else {
                self.add_general(attribute, &mut general);
            }
        }
        attrs.set_some(key::PASSTHROUGH, (!passthrough.is_empty()).then(|| cx.array_attr(passthrough)));
        attrs.dict(key::RT_ATTRS, general.finish());
    }

    /// The dictionary of a parameter or, without [`Place::PARAMETER`], of a result.
    fn value_attrs(&mut self, set: AttributeSet<'c>, ty: Type, place: Place) -> Attr {
        let cx = self.cx;
        let place = match cx.type_data(ty) {
            TypeData::Ptr(_) => place | Place::POINTER,
            TypeData::Int(..) => place | Place::INTEGER,
            _ => place,
        };
        if let Some(&known) = self.parameter_attrs.get(&(set, place)) {
            return known;
        }
        let (mut attrs, mut general) = (Attrs::new(cx), Attrs::new(cx));
        let all = self.general_attrs(set);
        for &(name, value) in cx.entries(all) {
            let text = cx.text(name);
            let is_native = NATIVE.iter().any(|&(needed, names)| place.contains(needed) && names.contains(&&*text));
            match (&*text, cx.items(value)) {
                ("captures", _) if value == Attr::EMPTY_DICT && place == POINTER_PARAMETER => {
                    attrs.flag(key::LLVM_NOCAPTURE)
                }
                ("range", &[lower, upper]) if is_native => {
                    attrs.set(
                        key::LLVM_RANGE,
                        cx.dialect_attr("llvm.constant_range", [("lower", lower), ("upper", upper)]),
                    );
                }
                _ if is_native => attrs.set(&format!("llvm.{text}"), value),
                _ => general.entries.push((name, value)),
            }
        }
        attrs.dict(key::RT_ATTRS, general.finish());
        *self.parameter_attrs.entry((set, place)).or_insert(attrs.finish())
    }

    /// Adds the attributes of a result and of parameters, whose sets come in that order.
    pub(super) fn add_signature_attrs(
        &mut self,
        opcode: Opcode,
        sets: &[AttributeSet<'c>],
        (result, params): (Type, &[Type]),
        attrs: &mut Attrs<'_>,
    ) {
        let cx = self.cx;
        let Some((&result_set, sets)) = sets.split_first() else { return };
        let has_params = sets.iter().any(|&set| set != AttributeSet::default());
        let params = params.iter().enumerate().map(|(at, &ty)| (sets.get(at).copied().unwrap_or_default(), ty));
        // MLIR's verifier knows nothing of `rt.*` ops, and they hold builtin attributes only.
        if !opcode.def().has(key::ARG_ATTRS) || opcode.dialect() == "rt" {
            attrs.dict(key::RT_RES_ATTRS, self.general_attrs(result_set));
            attrs.set_some(
                key::RT_ARG_ATTRS,
                has_params.then(|| cx.array_attr(params.map(|(set, _)| self.general_attrs(set)))),
            );
            return;
        }
        if result == Type::VOID {
            attrs.dict(key::RT_RES_ATTRS, self.general_attrs(result_set));
        } else if result_set != AttributeSet::default() {
            attrs.set(key::RES_ATTRS, cx.array_attr([self.value_attrs(result_set, result, Place::empty())]));
        }
        if has_params {
            attrs.set(
                key::ARG_ATTRS,
                cx.array_attr(params.map(|(set, ty)| self.value_attrs(set, ty, Place::PARAMETER))),
            );
        }
    }

    /// Adds a calling convention, as the property if the op has one and MLIR has a keyword.
    pub(super) fn add_convention(&self, opcode: Opcode, convention: u32, attrs: &mut Attrs<'_>) {
        let has_property = convention != 0 && opcode.def().has(key::CCONV) && opcode.dialect() != "rt";
        match has_property.then(|| enums::CALLING_CONVENTION.attr(self.cx, convention.into())).flatten() {
            Some(keyword) => attrs.set(key::CCONV, keyword),
            None => attrs.number(key::RT_CCONV, Type::I64, convention.into()),
        }
    }
}
