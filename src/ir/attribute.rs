//! Attributes: the constant data that ops carry.

use smallvec::SmallVec;

use super::{AffineMap, AffineSet, Attr, AttrName, Context, Int, Loc, Str, Type};

/// The named values of a dictionary or of a dialect attribute.
pub type Entries = SmallVec<[(Str, Attr); 4]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum AttrData {
    Unit,
    /// `7 : i32`; `true` is `1 : i1`.
    Int(Int, Type),
    /// The exact bits, as wide as the type.
    Float(Int, Type),
    String(Str),
    Type(Type),
    Array(SmallVec<[Attr; 8]>),
    /// Sorted by the bytes of the names.
    Dict(Entries),
    /// `@outer::@inner`, outermost first.
    Symbol(SmallVec<[Str; 2]>),
    /// `array<i32: 1, 2>`: the element type, and each element sign-extended or, for floats, its bits.
    DenseArray(Type, SmallVec<[i64; 3]>),
    /// `dense<[1, 2]> : vector<2xi32>`. Each scalar takes `width.div_ceil(8)` little-endian bytes, and a complex
    /// number is two scalars. A splat, and only a splat, holds one element.
    Dense(Type, Box<[u8]>),
    /// `sparse<indices, values> : type`, where both parts are `Dense`.
    Sparse {
        ty: Type,
        indices: Attr,
        values: Attr,
    },
    /// `dense_resource<name> : type`, whose bytes are among the module's resources.
    Resource(Type, Str),
    /// `distinct[3]<attribute>`. The number is the identity, and is unique in the module.
    Distinct(u64, Attr),
    Loc(Loc),
    /// A reference to a metadata node, which a file has as its number.
    Node(super::metadata::Node),
    /// `strided<[?, 1], offset: 4>`, where `None` is dynamic.
    Strided {
        strides: Box<[Option<i64>]>,
        offset: Option<i64>,
    },
    AffineMap(Box<AffineMap>),
    AffineSet(Box<AffineSet>),
    /// A bare word inside a dialect attribute, such as `DW_TAG_member`.
    Keyword(Str),
    /// An attribute of a dialect that we know, such as `llvm.tbaa_tag`: its name and its parameters, which have the
    /// names that MLIR's definitions give them.
    Dialect(Str, Entries),
    /// Any other attribute, as its text.
    Foreign(Str),
}

impl Attr {
    /// `unit`, the value of an attribute whose presence is all that matters.
    pub const UNIT: Self = Self(0);
    /// `{}`
    pub const EMPTY_DICT: Self = Self(1);
    /// `false`
    pub const FALSE: Self = Self(2);
    /// `true`
    pub const TRUE: Self = Self(3);
}

pub(super) fn predefined() -> impl Iterator<Item = AttrData> {
    let boolean = |value| AttrData::Int(Int::new(1, value), Type::I1);
    [AttrData::Unit, AttrData::Dict(Entries::new()), boolean(0), boolean(1)].into_iter()
}

/// Making attributes.
impl Context {
    /// An integer attribute: `value`, sign-extended or truncated to the integer type `ty`.
    pub fn int_attr(&self, ty: Type, value: i64) -> Attr {
        self.attr(AttrData::Int(Int::new(self.int_width(ty).unwrap_or(64), value), ty))
    }

    /// An integer attribute of any width, whose type is the signless one of that width.
    pub fn wide_int_attr(&self, value: Int) -> Attr {
        let ty = self.int_type(value.width());
        self.attr(AttrData::Int(value, ty))
    }

    /// A string attribute.
    pub fn string_attr(&self, bytes: impl AsRef<[u8]>) -> Attr {
        self.attr(AttrData::String(self.str(bytes)))
    }

    /// A type as an attribute.
    pub fn type_attr(&self, ty: Type) -> Attr {
        self.attr(AttrData::Type(ty))
    }

    /// `@name`
    pub fn symbol_attr(&self, name: impl AsRef<[u8]>) -> Attr {
        self.attr(AttrData::Symbol([self.str(name)].into_iter().collect()))
    }

    /// `[a, b, c]`
    pub fn array_attr(&self, items: impl IntoIterator<Item = Attr>) -> Attr {
        self.attr(AttrData::Array(items.into_iter().collect()))
    }

    /// `{a = 1, b}`. The names must differ.
    pub fn dict_attr(&self, entries: impl IntoIterator<Item = (impl AttrName, Attr)>) -> Attr {
        self.dict(self.entries_of(entries))
    }

    pub(crate) fn dict(&self, mut entries: Entries) -> Attr {
        if entries.is_empty() {
            return Attr::EMPTY_DICT;
        }
        entries.sort_unstable_by_key(|&(name, _)| self.bytes(name));
        self.attr(AttrData::Dict(entries))
    }

    /// `array<i32: 1, 2>`
    pub fn dense_array_attr(&self, element: Type, items: impl IntoIterator<Item = i64>) -> Attr {
        self.attr(AttrData::DenseArray(element, items.into_iter().collect()))
    }

    /// `dense<…> : ty` from elements of `size` bytes each; equal ones become a splat.
    pub(crate) fn dense_attr(&self, ty: Type, size: usize, bytes: &[u8]) -> Attr {
        self.owned_dense_attr(ty, size, bytes.to_vec())
    }

    /// The same, with no copy of the bytes.
    pub(crate) fn owned_dense_attr(&self, ty: Type, size: usize, mut bytes: Vec<u8>) -> Attr {
        if bytes.len() > size && bytes[size..] == bytes[..bytes.len() - size] {
            bytes.truncate(size);
        }
        self.attr(AttrData::Dense(ty, bytes.into()))
    }

    /// A bare word, as a parameter of a dialect's attribute or type.
    pub fn keyword_attr(&self, word: &str) -> Attr {
        self.attr(AttrData::Keyword(self.str(word)))
    }

    /// `#name<…>`, with parameters in the order of MLIR's definition.
    pub fn dialect_attr(&self, name: &str, params: impl IntoIterator<Item = (impl AttrName, Attr)>) -> Attr {
        self.attr(AttrData::Dialect(self.str(name), self.entries_of(params)))
    }

    /// `#name`, for an attribute with no parameters.
    pub fn bare_attr(&self, name: &str) -> Attr {
        self.attr(AttrData::Dialect(self.str(name), Entries::new()))
    }

    /// Values with their names interned.
    pub fn entries_of(&self, entries: impl IntoIterator<Item = (impl AttrName, Attr)>) -> Entries {
        entries.into_iter().map(|(name, value)| (name.interned(self), value)).collect()
    }

    /// `dict` with the entry `name` set to `value`, or removed for `None`.
    pub fn with_entry(&self, dict: Attr, name: impl AttrName, value: Option<Attr>) -> Attr {
        if self.entry(dict, name) == value {
            return dict;
        }
        let name = name.interned(self);
        let others = self.entries(dict).iter().copied().filter(|entry| entry.0 != name);
        self.dict(others.chain(value.map(|value| (name, value))).collect())
    }
}

/// Reading attributes. Each reader gives `None`, or nothing, for an attribute of another kind.
impl Context {
    /// The entries of a dictionary, or the parameters of a dialect attribute.
    #[inline]
    pub fn entries(&self, attr: Attr) -> &[(Str, Attr)] {
        match self.attr_data(attr) {
            AttrData::Dict(entries) | AttrData::Dialect(_, entries) => entries,
            _ => &[],
        }
    }

    /// One entry of a dictionary, or one parameter of a dialect attribute.
    #[inline]
    pub fn entry(&self, attr: Attr, name: impl AttrName) -> Option<Attr> {
        if attr == Attr::EMPTY_DICT { None } else { name.find(self, self.entries(attr)) }
    }

    /// The items of an array.
    pub fn items(&self, attr: Attr) -> &[Attr] {
        match self.attr_data(attr) {
            AttrData::Array(items) => items,
            _ => &[],
        }
    }

    /// The numbers of an `array<i32: …>` or the like.
    pub fn numbers(&self, attr: Attr) -> &[i64] {
        match self.attr_data(attr) {
            AttrData::DenseArray(_, items) => items,
            _ => &[],
        }
    }

    /// The bits of an integer attribute.
    pub fn as_int(&self, attr: Attr) -> Option<&Int> {
        match self.attr_data(attr) {
            AttrData::Int(value, _) => Some(value),
            _ => None,
        }
    }

    /// An integer attribute read as signed, if it fits.
    pub fn as_i64(&self, attr: Attr) -> Option<i64> {
        self.as_int(attr)?.to_i64()
    }

    /// An integer attribute read as unsigned, if it fits.
    pub fn as_u64(&self, attr: Attr) -> Option<u64> {
        self.as_int(attr)?.to_u64()
    }

    /// The contents of a string attribute.
    pub fn as_str(&self, attr: Attr) -> Option<Str> {
        match *self.attr_data(attr) {
            AttrData::String(string) => Some(string),
            _ => None,
        }
    }

    /// The bytes of a string attribute or of a bare word.
    pub fn as_bytes(&self, attr: Attr) -> Option<&[u8]> {
        match *self.attr_data(attr) {
            AttrData::String(string) | AttrData::Keyword(string) => Some(self.bytes(string)),
            _ => None,
        }
    }

    /// The type that a type attribute holds.
    pub fn as_type(&self, attr: Attr) -> Option<Type> {
        match *self.attr_data(attr) {
            AttrData::Type(ty) => Some(ty),
            _ => None,
        }
    }

    /// The name in `@name`.
    pub fn as_symbol(&self, attr: Attr) -> Option<Str> {
        match self.attr_data(attr) {
            AttrData::Symbol(path) if path.len() == 1 => Some(path[0]),
            _ => None,
        }
    }

    /// The name of a dialect attribute, such as `llvm.tbaa_tag`.
    pub fn dialect_attr_name(&self, attr: Attr) -> Option<&str> {
        match *self.attr_data(attr) {
            AttrData::Dialect(name, _) => str::from_utf8(self.bytes(name)).ok(),
            _ => None,
        }
    }

    /// The type of a number or of an elements attribute.
    pub fn attr_type(&self, attr: Attr) -> Option<Type> {
        match *self.attr_data(attr) {
            AttrData::Int(_, ty)
            | AttrData::Float(_, ty)
            | AttrData::Dense(ty, _)
            | AttrData::Sparse { ty, .. }
            | AttrData::Resource(ty, _) => Some(ty),
            _ => None,
        }
    }
}
