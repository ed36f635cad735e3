//! The attributes of functions, calls, parameters, results and variables.

use smallvec::SmallVec;

use super::{Exporter, Made};
use crate::dialects::llvm::{enums, key};
use crate::ir::{Attr, AttrData, Context, OpRef};
use crate::llvm::sys::{Attribute, AttributeForm, AttributeList, AttributeParts, AttributeSet, Bytes, Slice, Words};
use crate::llvm::tables::{CAPTURE_COMPONENTS, CAPTURE_PARTS, FUNCTION_ATTRIBUTES, MEMORY_PARTS, Spelling};

pub(super) type Attributes<'c> = SmallVec<[Attribute<'c>; 8]>;

/// Where the sets of an attribute list start.
const RESULT: usize = 1;
pub(super) const PARAMETERS: usize = 2;

/// The dialects whose attributes change the code. Each translates its own before export.
const TARGET_DIALECTS: [&str; 4] = ["nvvm.", "omp.", "rocdl.", "xevm."];

/// Refuses an attribute that has a meaning in LLVM, and that nothing has translated.
pub(super) fn refuse_untranslated(cx: &Context, dict: Attr) -> Made<()> {
    for &(name, _) in cx.entries(dict) {
        if TARGET_DIALECTS.iter().any(|dialect| cx.bytes(name).starts_with(dialect.as_bytes())) {
            return Err(format!("the attribute '{}' has no translation to LLVM IR here", cx.text(name)));
        }
    }
    Ok(())
}

/// LLVM's number for `#llvm.memory_effects` or for the dictionary with the same parts.
fn memory_bits(cx: &Context, effects: Attr) -> Option<u64> {
    cx.entries(effects).iter().try_fold(0, |bits, &(part, access)| {
        let (_, shift) = MEMORY_PARTS.iter().find(|row| row.0.as_bytes() == cx.bytes(part))?;
        Some(bits | (enums::MOD_REF.value(cx.as_bytes(access)?)? as u64) << shift)
    })
}

fn capture_bits(cx: &Context, captures: Attr) -> Option<u64> {
    cx.entries(captures).iter().try_fold(0, |bits, &(part, components)| {
        let (_, shift) = CAPTURE_PARTS.iter().find(|row| row.0.as_bytes() == cx.bytes(part))?;
        cx.as_bytes(components)?.split(|&byte| byte == b',').try_fold(bits, |bits, component| {
            Some(bits | CAPTURE_COMPONENTS.iter().find(|row| row.0.as_bytes() == component.trim_ascii())?.1 << shift)
        })
    })
}

/// A number in `passthrough`, in any of C's bases.
fn passthrough_number(text: &[u8]) -> Option<u64> {
    let text = str::from_utf8(text).ok()?;
    match (text.strip_prefix("0x"), text.strip_prefix('0')) {
        (Some(digits), _) => u64::from_str_radix(digits, 16).ok(),
        (_, Some(digits)) if !digits.is_empty() => u64::from_str_radix(digits, 8).ok(),
        _ => text.parse().ok(),
    }
}

fn unfit(name: &[u8]) -> String {
    format!("the value of the attribute '{}' is not one that LLVM accepts", String::from_utf8_lossy(name))
}

impl<'c> Exporter<'c> {
    fn text_attribute(&self, name: &[u8], text: &[u8]) -> Made<Attribute<'c>> {
        let parts = AttributeParts {
            name: Bytes::new(name),
            text: Bytes::new(text),
            form: AttributeForm::Text,
            ..Default::default()
        };
        self.context.attribute(&parts, Slice::default()).ok_or_else(|| unfit(name))
    }

    /// One of LLVM's own attributes: a flag, or one with a number.
    pub(super) fn own_attribute(&self, name: &[u8], number: Option<u64>) -> Made<Attribute<'c>> {
        let form = if number.is_some() { AttributeForm::Number } else { AttributeForm::Flag };
        let is_alignment = matches!(name, b"align" | b"alignstack");
        let parts = AttributeParts { name: Bytes::new(name), number: number.unwrap_or(0), form, ..Default::default() };
        let is_sound = !is_alignment || parts.number.is_power_of_two();
        self.context.attribute(&parts, Slice::default()).filter(|_| is_sound).ok_or_else(|| unfit(name))
    }

    /// An entry of `rt.attrs`, or an `llvm.*` attribute of a parameter without that prefix.
    fn general_attribute(&mut self, name: &[u8], value: Attr) -> Made<Attribute<'c>> {
        let (cx, form) = (self.cx, AttributeForm::of(name));
        let mut parts = AttributeParts { name: Bytes::new(name), form, ..Default::default() };
        let bounds: Vec<Attr> = match (form, cx.attr_data(value)) {
            (AttributeForm::Text, AttrData::String(text)) => {
                return self.text_attribute(name.strip_prefix(b"=").unwrap_or(name), cx.bytes(*text));
            }
            (AttributeForm::Flag, AttrData::Unit) => return self.own_attribute(name, None),
            (AttributeForm::Number, data) => {
                let number = match (name, data) {
                    (b"memory", AttrData::Dict(_)) => memory_bits(cx, value),
                    (b"captures", AttrData::Dict(_)) => capture_bits(cx, value),
                    _ => cx.as_u64(value),
                };
                return self.own_attribute(name, Some(number.ok_or_else(|| unfit(name))?));
            }
            (AttributeForm::Type, &AttrData::Type(ty)) => {
                parts.ty = Some(self.ty(ty)?);
                Vec::new()
            }
            (AttributeForm::Range, AttrData::Array(bounds)) => bounds.to_vec(),
            (AttributeForm::Range, AttrData::Dialect(_, bounds)) => bounds.iter().map(|bound| bound.1).collect(),
            (AttributeForm::Ranges, AttrData::Array(ranges)) => {
                ranges.iter().flat_map(|&range| cx.items(range)).copied().collect()
            }
            _ => return Err(unfit(name)),
        };
        let bounds: Option<Vec<_>> = bounds.iter().map(|&bound| cx.as_int(bound).map(Words::new)).collect();
        bounds.and_then(|bounds| self.context.attribute(&parts, Slice::new(&bounds))).ok_or_else(|| unfit(name))
    }

    fn add_general(&mut self, dict: Option<Attr>, attributes: &mut Attributes<'c>) -> Made<()> {
        for &(name, value) in dict.map_or(&[][..], |dict| self.cx.entries(dict)) {
            attributes.push(self.general_attribute(self.cx.bytes(name), value)?);
        }
        Ok(())
    }

    fn passthrough(&self, item: Attr) -> Made<Attribute<'c>> {
        let cx = self.cx;
        let (name, value) = match cx.items(item) {
            &[name, value] => (cx.as_bytes(name), cx.as_bytes(value)),
            _ => (cx.as_bytes(item), Some(&[][..])),
        };
        let (name, value) =
            name.zip(value).ok_or("an attribute to pass through must be a string or a pair of strings")?;
        let shown = String::from_utf8_lossy(name);
        match (AttributeForm::of(name), value) {
            (AttributeForm::Text, _) => self.text_attribute(name, value),
            (AttributeForm::Number, []) => Err(format!("LLVM attribute '{shown}' expects a value")),
            (AttributeForm::Number, _) => {
                self.own_attribute(name, Some(passthrough_number(value).ok_or_else(|| unfit(name))?))
            }
            (_, []) => self.own_attribute(name, None),
            _ => Err(format!(
                "LLVM attribute '{shown}' does not expect a value, found '{}'",
                String::from_utf8_lossy(value)
            )),
        }
    }

    /// The attribute that a property stands for, unless its value means that there is none.
    fn property(&self, name: &[u8], spelling: Spelling, value: Attr) -> Made<Option<Attribute<'c>>> {
        let cx = self.cx;
        let part = |name| cx.entry(value, name);
        let number = |number: Option<u64>| self.own_attribute(name, Some(number.ok_or_else(|| unfit(name))?));
        let text = |text: Option<&[u8]>| self.text_attribute(name, text.ok_or_else(|| unfit(name))?);
        let made = match spelling {
            Spelling::Flag => self.own_attribute(name, None),
            Spelling::TextFlag => text(Some(b"")),
            Spelling::Text => text(cx.as_bytes(value)),
            Spelling::Bool => text(Some(if value == Attr::TRUE { b"true" } else { b"false" })),
            Spelling::FramePointer => text(part(key::VALUE).and_then(|word| cx.as_bytes(word))),
            Spelling::Features => {
                let features = part(key::FEATURES).into_iter().flat_map(|list| cx.items(list));
                text(Some(&features.filter_map(|&feature| cx.as_bytes(feature)).collect::<Vec<_>>().join(&b',')))
            }
            Spelling::Memory => number(memory_bits(cx, value)),
            Spelling::UnwindTable => match enums::UNWIND_TABLE.read(cx, value) {
                Some(0) => return Ok(None),
                kind => number(kind.map(|kind| kind as u64)),
            },
            Spelling::VScale => {
                let bound = |name| Some(cx.as_u64(part(name)?)? & 0xFFFF_FFFF);
                number(bound(key::MIN_RANGE).zip(bound(key::MAX_RANGE)).map(|(min, max)| min << 32 | max))
            }
        };
        made.map(Some)
    }

    /// The attributes of a function, call or variable itself. The native spelling comes last, so that it wins.
    pub(super) fn own_attributes(&mut self, op: OpRef<'_>) -> Made<AttributeSet<'c>> {
        let (cx, mut attributes) = (self.cx, Attributes::new());
        self.add_general(op.attr(key::RT_ATTRS), &mut attributes)?;
        for &(name, value) in cx.entries(op.attrs()) {
            let Some(property) = op.opcode().def().property(cx.bytes(name)) else { continue };
            if let Some(&(_, name, spelling)) = FUNCTION_ATTRIBUTES.iter().find(|row| row.0 == property.key.name()) {
                attributes.extend(self.property(name.as_bytes(), spelling, value)?);
            } else if [key::PASSTHROUGH, key::TARGET_SPECIFIC_ATTRS].contains(&property.key) {
                let items = cx.items(value).iter().map(|&item| self.passthrough(item));
                attributes.insert_many(0, items.collect::<Made<Attributes<'c>>>()?);
            }
        }
        Ok(self.context.attribute_set(Slice::new(&attributes)))
    }

    /// The set for an item of `arg_attrs` or `res_attrs`.
    fn value_attributes(&mut self, dict: Attr) -> Made<AttributeSet<'c>> {
        if let Some(&known) = self.value_attributes.get(&dict) {
            return Ok(known);
        }
        let (cx, mut attributes) = (self.cx, Attributes::new());
        refuse_untranslated(cx, dict)?;
        self.add_general(cx.entry(dict, key::RT_ATTRS), &mut attributes)?;
        for &(full_name, value) in cx.entries(dict) {
            match cx.bytes(full_name).strip_prefix(b"llvm.") {
                Some(b"nocapture") => attributes.push(self.own_attribute(b"captures", Some(0))?),
                Some(name) if AttributeForm::of(name) != AttributeForm::Text => {
                    attributes.push(self.general_attribute(name, value)?)
                }
                Some(_) => {
                    self.remarks.push(format!("LLVM has no attribute for '{}', so it is left out", cx.text(full_name)))
                }
                None => {}
            }
        }
        Ok(*self.value_attributes.entry(dict).or_insert(self.context.attribute_set(Slice::new(&attributes))))
    }

    /// The attributes of a function or call. `implied` has one more for a parameter, by its position.
    pub(super) fn attribute_list(
        &mut self,
        op: OpRef<'_>,
        implied: Option<(usize, Attribute<'c>)>,
    ) -> Made<AttributeList<'c>> {
        let (context, mut sets) = (self.context, SmallVec::<[AttributeSet<'c>; 8]>::new());
        sets.push(self.own_attributes(op)?);
        let mut add = |at: usize, set: AttributeSet<'c>| {
            sets.resize(sets.len().max(at + 1), AttributeSet::default());
            sets[at] = if sets[at] == AttributeSet::default() {
                set
            } else {
                context.attribute_set(Slice::new(&[sets[at].attributes().to_vec(), set.attributes().to_vec()].concat()))
            };
        };
        let general_result = op.attr(key::RT_RES_ATTRS).into_iter().map(|dict| (RESULT, dict));
        let listed = |name, first| (first..).zip(op.items_attr(name).iter().copied());
        for (at, dict) in
            general_result.chain(listed(key::RT_ARG_ATTRS, PARAMETERS)).chain(listed(key::OPERAND_ATTRS, PARAMETERS))
        {
            let mut attributes = Attributes::new();
            self.add_general(Some(dict), &mut attributes)?;
            add(at, context.attribute_set(Slice::new(&attributes)));
        }
        for (at, dict) in listed(key::RES_ATTRS, RESULT).take(1).chain(listed(key::ARG_ATTRS, PARAMETERS)) {
            add(at, self.value_attributes(dict)?);
        }
        if let Some((position, attribute)) = implied {
            add(PARAMETERS + position, context.attribute_set(Slice::new(&[attribute])));
        }
        Ok(context.attribute_list(Slice::new(&sets)))
    }
}

/// The calling convention of a function or call.
pub(super) fn convention(op: OpRef<'_>) -> Made<u16> {
    const LARGEST: i64 = 1023;
    match (enums::CALLING_CONVENTION.of(op, key::CCONV), op.int_attr(key::RT_CCONV).unwrap_or(0)) {
        (0, number @ 0..=LARGEST) | (number @ 1.., _) => Ok(number as u16),
        _ => Err(format!("'rt.cconv' must be from 0 to {LARGEST}")),
    }
}
