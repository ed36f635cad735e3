//! MLIR's builtin attributes.

use super::Printer;
use super::survey::{Item, is_dict_list};
use crate::ir::{Attr, AttrData, Int, Signedness, Str, Type, TypeData};
use crate::text::syntax::floats;
use crate::text::with_stack;

impl Printer<'_> {
    /// Any attribute.
    pub fn attr(&mut self, attr: Attr) {
        if !self.use_alias(Item::Attr(attr)) {
            self.spell_attr(attr);
        }
    }

    /// An attribute, but an `i64` without its type.
    #[inline]
    pub(crate) fn short_attr(&mut self, attr: Attr) {
        match self.cx.attr_data(attr) {
            AttrData::Int(bits, Type::I64) => self.signed(bits.words()[0] as i64),
            AttrData::Node(node) => self.unsigned(node.0),
            _ => self.attr(attr),
        }
    }

    /// The attribute itself and not its alias.
    pub(crate) fn spell_attr(&mut self, attr: Attr) {
        if self.out.len() > self.limit {
            return;
        }
        match self.cx.attr_data(attr) {
            AttrData::Unit => self.text("unit"),
            AttrData::Node(node) => self.unsigned(node.0),
            AttrData::Int(bits, Type::I1) => self.scalar(bits, Type::I1),
            AttrData::Int(bits, ty) | AttrData::Float(bits, ty) => {
                self.scalar(bits, *ty);
                self.colon_type(*ty);
            }
            AttrData::String(string) => self.string(*string),
            AttrData::Keyword(word) => self.key(*word),
            AttrData::Foreign(text) => self.raw(*text),
            AttrData::Type(ty) => self.ty(*ty),
            AttrData::Symbol(path) => {
                for (index, &name) in path.iter().enumerate() {
                    self.text(if index > 0 { "::" } else { "" });
                    self.symbol(name);
                }
            }
            AttrData::Array(items) => with_stack(|| self.enclosed(b"[]", items.iter().copied(), Self::short_attr)),
            AttrData::Dict(entries) => with_stack(|| self.enclosed(b"{}", entries.iter().copied(), Self::short_entry)),
            AttrData::Dialect(name, parameters) => {
                self.text("#");
                with_stack(|| self.shaped(*name, self.cx.registry().attribute(self.cx.bytes(*name)), parameters));
            }
            AttrData::AffineMap(map) => self.affine_map(map),
            AttrData::AffineSet(set) => self.affine_set(set),
            AttrData::DenseArray(element, numbers) => self.dense_array(*element, numbers),
            AttrData::Dense(ty, bytes) => self.dense(*ty, bytes),
            &AttrData::Sparse { ty, indices, values } => self.sparse(ty, indices, values),
            AttrData::Resource(ty, name) => {
                self.text("dense_resource");
                self.enclosed(b"<>", [*name], Self::key);
                self.colon_type(*ty);
            }
            &AttrData::Distinct(id, inner) => {
                self.text("distinct");
                self.enclosed(b"[]", [id], Self::unsigned);
                with_stack(|| self.enclosed(b"<>", Some(inner).filter(|&inner| inner != Attr::UNIT), Self::attr));
            }
            AttrData::Loc(loc) => {
                self.text("loc");
                self.enclosed(b"()", [*loc], Self::location);
            }
            AttrData::Strided { strides, offset } => {
                self.text("strided<");
                self.enclosed(b"[]", strides.iter().copied(), Self::size);
                if *offset != Some(0) {
                    self.text(", offset: ");
                    self.size(*offset);
                }
                self.text(">");
            }
        }
    }

    /// ` : type`
    pub fn colon_type(&mut self, ty: Type) {
        self.text(" : ");
        self.ty(ty);
    }

    /// `key = value`, where an `i64` has no type.
    pub(crate) fn short_entry(&mut self, (key, value): (Str, Attr)) {
        self.key(key);
        if value != Attr::UNIT {
            self.text(" = ");
            self.short_attr(value);
        }
    }

    /// An entry in the dictionary of an op or a parameter. MLIR's own are written as MLIR writes them.
    pub(crate) fn entry(&mut self, (key, value): (Str, Attr)) {
        let name = self.cx.bytes(key);
        if value == Attr::UNIT || name.starts_with(b"rt.") {
            return self.short_entry((key, value));
        }
        self.key(key);
        self.text(" = ");
        if matches!(name, b"arg_attrs" | b"res_attrs") && is_dict_list(self.cx, value) {
            self.enclosed(b"[]", self.cx.items(value), |printer, &dict| {
                with_stack(|| printer.enclosed(b"{}", printer.cx.entries(dict).iter().copied(), Self::entry));
            });
        } else {
            self.attr(value);
        }
    }

    /// ` {entries}`, unless there are none.
    pub(crate) fn optional_entries(&mut self, entries: impl Iterator<Item = (Str, Attr)>) {
        let mut entries = entries.peekable();
        if entries.peek().is_some() {
            self.text(" ");
            self.enclosed(b"{}", entries, Self::entry);
        }
    }

    /// A number of a type that is stated elsewhere.
    pub fn scalar(&mut self, bits: &Int, ty: Type) {
        match *self.cx.type_data(ty) {
            TypeData::Int(1, Signedness::Signless) => self.text(if bits.is_zero() { "false" } else { "true" }),
            TypeData::Int(_, Signedness::Unsigned) => self.magnitude(bits),
            TypeData::Float(kind) => match bits.to_u64().and_then(|bits| floats::to_decimal(kind, bits.into())) {
                Some(decimal) => self.text(&decimal),
                None => self.hexadecimal(bits),
            },
            _ => self.signed_int(bits),
        }
    }

    pub(crate) fn signed_int(&mut self, bits: &Int) {
        match bits.to_i64() {
            Some(number) => self.signed(number),
            None if bits.is_negative() => {
                self.text("-");
                self.magnitude(&bits.negated());
            }
            None => self.magnitude(bits),
        }
    }

    /// Decimal takes quadratic time, so it ends at 128 bits.
    fn magnitude(&mut self, bits: &Int) {
        match *significant_words(bits) {
            [low] => self.unsigned(low),
            [low, high] => self.text(itoa::Buffer::new().format(u128::from(high) << 64 | u128::from(low))),
            ref words => self.hexadecimal(&Int::from_words(words.len() as u32 * 64, words)),
        }
    }

    fn hexadecimal(&mut self, bits: &Int) {
        self.text("0x");
        let bytes: smallvec::SmallVec<[u8; 16]> = bits.bytes().collect();
        self.hex_bytes(bytes.into_iter().rev());
    }

    /// `array<i32: 1, 2>`
    fn dense_array(&mut self, element: Type, numbers: &[i64]) {
        self.text("array<");
        self.ty(element);
        self.text(if numbers.is_empty() { "" } else { ": " });
        let width = self.cx.scalar_width(element).unwrap_or(64);
        self.separated(numbers, |printer, &number| printer.scalar(&Int::new(width, number), element));
        self.text(">");
    }
}

/// The words of a number, without leading zeros but at least one.
fn significant_words(bits: &Int) -> &[u64] {
    &bits.words()[..=bits.words().iter().rposition(|&word| word != 0).unwrap_or(0)]
}
