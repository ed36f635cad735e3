//! `dense`, `sparse` and `dense_resource` constants, and the section at the end of a file that holds resources.

use bytes::Bytes;

use super::tokens::Slashes;
use super::{Parsed, Parser, error, fail, shown};
use crate::ir::{Attr, AttrData, Resource, Type, TypeData, limits};
use crate::text::syntax::Elements;

/// The elements that a literal lists.
#[derive(Default)]
struct Listed {
    bytes: Vec<u8>,
    /// The length at each level of brackets, once a list at that level has ended.
    shape: Vec<Option<u64>>,
    /// How many brackets are around each element.
    rank: Option<usize>,
}

impl Listed {
    /// The lengths of its lists; none for a splat.
    fn shape(&self) -> Vec<u64> {
        self.shape.iter().flatten().copied().collect()
    }
}

/// Weights run to gigabytes, so this allocates once, and has no branch that would keep it from being vectorised.
fn decode_hex(digits: &[u8]) -> Option<Vec<u8>> {
    let (pairs, []) = digits.as_chunks() else { return None };
    let are_digits = digits.iter().fold(true, |all, digit| all & digit.is_ascii_hexdigit());
    // A letter of either case has bit 6 set, and its value less 9 in the low four bits.
    let value = |digit: u8| (digit & 0xF) + (digit >> 6) * 9;
    are_digits.then(|| pairs.iter().map(|&[high, low]| value(high) << 4 | value(low)).collect())
}

impl Parser<'_> {
    /// Reads the type after `<…>`, then goes back so that `read` can read what is inside, knowing the type.
    fn typed_elements(&mut self, start: usize, read: fn(&mut Self, Type, &Elements) -> Parsed<Attr>) -> Parsed<Attr> {
        let inside = self.at;
        if self.peek() != b'<' {
            return Err(self.expected("'<'"));
        }
        self.skip_brackets(Slashes::Comment)?;
        let (ty, end) = (self.elements_type()?, self.end);
        let Some(elements) = Elements::of(self.cx, ty) else {
            // The elements are strings.
            return Ok(self.cx.attr(AttrData::Foreign(self.foreign_text(start)?)));
        };
        self.seek(inside);
        let attr = self.within(b"<>", |parser| read(parser, ty, &elements))?;
        self.seek(end);
        Ok(attr)
    }

    fn elements_type(&mut self) -> Parsed<Type> {
        if let Some(ty) = self.implied_elements_type.take() {
            return Ok(ty);
        }
        self.expect(b':')?;
        let (start, ty) = (self.at, self.ty()?);
        let is_shaped = Elements::shape_of(self.cx, ty).is_some();
        if is_shaped { Ok(ty) } else { fail(start, "elements literal must be a shaped type with a static shape") }
    }

    pub(super) fn dense(&mut self, start: usize) -> Parsed<Attr> {
        self.typed_elements(start, Self::dense_literal)
    }

    fn dense_literal(&mut self, ty: Type, elements: &Elements) -> Parsed<Attr> {
        let start = self.at;
        let bytes = match self.peek() {
            b'>' if elements.count() == 0 => Vec::new(),
            b'>' => {
                return fail(
                    start,
                    format!("parsed zero elements, but type ('{}') expected at least 1", self.cx.type_text(ty)),
                );
            }
            b'"' => self.raw_elements(elements)?,
            _ => {
                let listed = self.listed(elements)?;
                let (found, expected) = (listed.shape(), &elements.shape);
                if !found.is_empty() && found != *expected {
                    let message =
                        format!("inferred shape of elements literal ({found:?}) does not match type ({expected:?})");
                    return fail(start, message);
                }
                listed.bytes
            }
        };
        Ok(self.cx.owned_dense_attr(ty, elements.size(), bytes))
    }

    fn hex_string(&mut self) -> Parsed<Vec<u8>> {
        let (start, text) = (self.at, self.string()?);
        let bytes = text.strip_prefix(b"0x").and_then(decode_hex);
        bytes.ok_or_else(|| error(start, "expected string containing hex digits starting with `0x`"))
    }

    /// Elements as the hexadecimal digits of their bytes, where eight `i1`s share a byte.
    fn raw_elements(&mut self, elements: &Elements) -> Parsed<Vec<u8>> {
        let (start, bytes) = (self.at, self.hex_string()?);
        elements.unpack(bytes).ok_or_else(|| error(start, "elements hex data size is invalid for provided type"))
    }

    fn listed(&mut self, elements: &Elements) -> Parsed<Listed> {
        let mut listed = Listed::default();
        self.list_level(elements, 0, &mut listed)?;
        Ok(listed)
    }

    fn list_level(&mut self, elements: &Elements, level: usize, listed: &mut Listed) -> Parsed<()> {
        let start = self.at;
        let consistent = if self.peek() == b'[' {
            let mut len = 0;
            listed.shape.resize(listed.shape.len().max(level + 1), None);
            self.nested(|parser| {
                parser.enclosed(b"[]", |parser| parser.list_level(elements, level + 1, listed).map(|()| len += 1))
            })?;
            *listed.shape[level].get_or_insert(len) == len && listed.rank.is_none_or(|rank| rank > level)
        } else {
            self.element(elements, &mut listed.bytes)?;
            *listed.rank.get_or_insert(level) == level && listed.shape.len() == level
        };
        if consistent {
            Ok(())
        } else {
            fail(start, "tensor literal is invalid; ranks are not consistent between elements")
        }
    }

    fn element(&mut self, elements: &Elements, bytes: &mut Vec<u8>) -> Parsed<()> {
        if (bytes.len() + elements.size()) as u64 > limits::EXPANSION.max(self.text.len() as u64 * 4) {
            return fail(self.at, format!("the constant is larger than the limit of {} bytes", limits::EXPANSION));
        }
        let mut scalar = |parser: &mut Self| parser.scalar(elements.scalar).map(|bits| bytes.extend(bits.bytes()));
        if !elements.complex {
            return scalar(self);
        }
        self.within(b"()", |parser| {
            scalar(parser)?;
            parser.expect(b',')?;
            scalar(parser)
        })
    }

    pub(super) fn sparse(&mut self, start: usize) -> Parsed<Attr> {
        self.typed_elements(start, Self::sparse_literal)
    }

    fn sparse_literal(&mut self, ty: Type, elements: &Elements) -> Parsed<Attr> {
        let cx = self.cx;
        let tensor = |shape: &[u64], element| {
            cx.ty(TypeData::Tensor { shape: Some(shape.iter().copied().map(Some).collect()), element, encoding: None })
        };
        let (start, rank) = (self.at, elements.shape.len() as u64);
        let (mut shape, mut indices) = (vec![0, rank], Vec::new());
        if self.peek() != b'>' {
            let listed = self.listed(&Elements { shape: Vec::new(), scalar: Type::I64, width: 64, complex: false })?;
            (shape, indices) = match listed.shape() {
                shape if shape.is_empty() => (vec![1, rank], listed.bytes.repeat(rank as usize)),
                shape => (shape, listed.bytes),
            };
            self.expect(b',')?;
        }
        if shape[1..] != [rank] && (rank != 1 || shape.len() != 1) {
            return fail(start, format!("expected each sparse index to have {rank} dimensions"));
        }
        let coordinates = indices.as_chunks().0.iter().map(|&bytes| u64::from_le_bytes(bytes));
        if let Some(outside) = coordinates.zip(elements.shape.iter().cycle()).position(|(index, &len)| index >= len) {
            return fail(
                start,
                format!("sparse index #{} is not contained within the value shape", outside as u64 / rank),
            );
        }
        let element = if elements.complex { cx.ty(TypeData::Complex(elements.scalar)) } else { elements.scalar };
        let values = Elements { shape: vec![shape[0]], ..*elements };
        let values = self.dense_literal(tensor(&values.shape, element), &values)?;
        Ok(cx.attr(AttrData::Sparse { ty, indices: cx.dense_attr(tensor(&shape, Type::I64), 8, &indices), values }))
    }

    pub(super) fn dense_resource(&mut self, _start: usize) -> Parsed<Attr> {
        let name = self.cx.str(self.within(b"<>", |parser| parser.key("identifier key for 'resource' entry"))?);
        Ok(self.cx.attr(AttrData::Resource(self.elements_type()?, name)))
    }

    /// What follows `{-#`.
    pub(super) fn resource_section(&mut self, resources: &mut Vec<Resource>) -> Parsed<()> {
        while !self.eat_text("#-}") {
            let (start, key) = (self.at, self.word("identifier key in file metadata dictionary")?);
            self.expect(b':')?;
            match key {
                b"dialect_resources" => self.enclosed(b"{}", |parser| parser.dialect_resources(resources))?,
                // These are for tools, such as the pipeline of a crash reproducer, and no part of the module.
                b"external_resources" => self.skip_brackets(Slashes::Comment)?,
                _ => return fail(start, format!("unknown key '{}' in file metadata dictionary", shown(key))),
            }
            self.eat(b',');
        }
        Ok(())
    }

    fn dialect_resources(&mut self, resources: &mut Vec<Resource>) -> Parsed<()> {
        let (start, dialect) = (self.at, self.word("identifier key for 'resource' entry")?);
        if dialect != b"builtin" {
            return fail(start, format!("resources of dialect '{}' are not supported", shown(dialect)));
        }
        self.expect(b':')?;
        self.enclosed(b"{}", |parser| {
            let name = parser.cx.str(parser.key("identifier key for 'resource' entry")?);
            parser.expect(b':')?;
            let (start, bytes) = (parser.at, Bytes::from(parser.hex_string()?));
            let alignment = bytes.first_chunk().map(|&first| u32::from_le_bytes(first));
            let Some(alignment) = alignment.filter(|alignment| alignment.count_ones() <= 1) else {
                return fail(start, "expected the blob to start with its alignment, a power of 2, in 4 bytes");
            };
            resources.push(Resource { name, alignment, bytes: bytes.slice(4..) });
            Ok(())
        })
    }
}
