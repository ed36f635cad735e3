//! MLIR's builtin types.

use smallvec::SmallVec;

use super::aliases::Meaning;
use super::llvm_types::is_llvm_keyword;
use super::{Parsed, Parser, error, fail, shown};
use crate::ir::{AffineMap, Attr, AttrData, FloatKind, Signedness, Type, TypeData, limits};

/// A short list of types.
pub type Types = SmallVec<[Type; 8]>;

/// The dimensions of a tensor or memref, as [`TypeData`] holds them.
type Shape = Option<Box<[Option<u64>]>>;

impl<'a> Parser<'a> {
    /// Any type.
    #[inline]
    pub fn ty(&mut self) -> Parsed<Type> {
        const COMMON: [(&str, Type); 5] =
            [("!llvm.ptr", Type::PTR), ("i32", Type::I32), ("i64", Type::I64), ("i8", Type::I8), ("i1", Type::I1)];
        let rest = self.rest();
        for (text, ty) in COMMON {
            if let Some([b' ' | b',' | b')' | b'\n', ..]) = rest.strip_prefix(text.as_bytes()) {
                self.seek(self.at + text.len());
                return Ok(ty);
            }
        }
        self.any_type()
    }

    fn any_type(&mut self) -> Parsed<Type> {
        let start = self.at;
        match self.peek() {
            b'(' => self.nested(|parser| {
                let (inputs, results) = parser.function_type()?;
                Ok(parser.cx.ty(TypeData::Function { inputs: inputs[..].into(), results: results[..].into() }))
            }),
            b'!' => {
                let name = self.name(b'!', "type")?;
                if !self.is_alias(name) {
                    return self.remembered(start, |parser| parser.dialect_type(name));
                }
                let Meaning::Type(ty, pointee) = self.use_alias(name)? else { return fail(start, "expected a type") };
                self.note_pointee(start, pointee);
                Ok(ty)
            }
            _ => match self.word("non-function type")? {
                word @ (b"vector" | b"tensor" | b"memref" | b"complex" | b"tuple") => {
                    self.remembered(start, |parser| parser.within(b"<>", |parser| parser.container_type(word)))
                }
                word => self.scalar_type(word),
            },
        }
    }

    /// Reads the rest of a type that began at `start`, unless the same text was read before.
    fn remembered(&mut self, start: usize, read: impl FnOnce(&mut Self) -> Parsed<Type>) -> Parsed<Type> {
        let end = if self.depth == 0 && self.peek() == b'<' { self.closing(self.at) } else { None };
        let Some(end) = end else { return self.nested(read) };
        let text = &self.text[start..end];
        if let Some(ty) = self.known_types.get(text) {
            self.seek(end);
            return Ok(ty);
        }
        let (one_offs, ty) = (self.one_offs, self.nested(read)?);
        if self.end == end && self.one_offs == one_offs && self.pointee_at(start).is_none() {
            self.known_types.insert(text, ty);
        }
        Ok(ty)
    }

    fn scalar_type(&self, word: &'a [u8]) -> Parsed<Type> {
        let offset = self.offset_of(word);
        let (sign, digits) = match word {
            b"index" => return Ok(Type::INDEX),
            b"none" => return Ok(self.cx.ty(TypeData::None)),
            [b'i', digits @ ..] => (Signedness::Signless, digits),
            [b's', b'i', digits @ ..] => (Signedness::Signed, digits),
            [b'u', b'i', digits @ ..] => (Signedness::Unsigned, digits),
            _ => (Signedness::Signless, &[][..]),
        };
        if digits.is_empty() || !digits.iter().all(u8::is_ascii_digit) {
            let kind = FloatKind::ALL.iter().find(|kind| kind.name().as_bytes() == word);
            return kind
                .map(|&kind| self.cx.ty(TypeData::Float(kind)))
                .ok_or_else(|| super::hints::unknown_type(offset, word));
        }
        match shown(digits).parse() {
            Ok(width @ ..=limits::INTEGER_WIDTH) => Ok(self.cx.ty(TypeData::Int(width, sign))),
            _ => fail(offset, format!("integer bitwidth is limited to {} bits", limits::INTEGER_WIDTH)),
        }
    }

    /// Whether a type comes next, where an attribute could too.
    pub fn at_type(&self) -> bool {
        match self.peek_word() {
            b"" => matches!(self.peek(), b'!' | b'('),
            word => self.is_builtin_type(word),
        }
    }

    /// Whether `word` is one of MLIR's builtin types, or the start of one.
    pub(crate) fn is_builtin_type(&self, word: &'a [u8]) -> bool {
        match word {
            _ if is_llvm_keyword(word) => false,
            b"vector" | b"tensor" | b"memref" | b"complex" | b"tuple" => true,
            [b'i', b'0'..=b'9', ..] => true,
            word => self.scalar_type(word).is_ok(),
        }
    }

    /// One or more types with commas between them.
    pub fn types(&mut self) -> Parsed<Types> {
        let mut types = Types::new();
        self.separated(|parser| parser.ty().map(|ty| types.push(ty)))?;
        Ok(types)
    }

    /// `i32` or `(i32, f32)`, after an arrow.
    pub fn result_types(&mut self) -> Parsed<Types> {
        if self.peek() == b'(' { self.list(b"()", Self::ty) } else { Ok([self.ty()?].into_iter().collect()) }
    }

    /// `(i32, f32) -> i1`, as inputs and results.
    pub fn function_type(&mut self) -> Parsed<(Types, Types)> {
        let start = self.at;
        if self.peek() != b'(' {
            let ty = self.ty()?;
            let TypeData::Function { inputs, results } = self.cx.type_data(ty) else {
                return Err(self.wrong_type(start, "builtin.function", ty));
            };
            return Ok((inputs[..].into(), results[..].into()));
        }
        let inputs = self.list(b"()", Self::ty)?;
        self.expect_text("->")?;
        Ok((inputs, self.result_types()?))
    }

    /// The error for a type of another kind than `expected`.
    pub fn wrong_type(&self, offset: usize, expected: &str, found: Type) -> Box<crate::Diagnostic> {
        let found = self.cx.type_text(found);
        error(offset, format!("invalid kind of type specified: expected {expected}, but found '{found}'"))
    }

    /// A type for which `valid` holds.
    pub(crate) fn checked(
        &mut self,
        read: fn(&mut Self) -> Parsed<Type>,
        role: &str,
        valid: fn(&TypeData) -> bool,
    ) -> Parsed<Type> {
        let (start, ty) = (self.at, read(self)?);
        if valid(self.cx.type_data(ty)) {
            Ok(ty)
        } else {
            fail(start, format!("invalid {role} type: '{}'", self.cx.type_text(ty)))
        }
    }

    fn container_type(&mut self, word: &[u8]) -> Parsed<Type> {
        use TypeData::{Complex, Float, Foreign, Index, Int, Ptr};
        let data = match word {
            b"vector" => {
                let shape = self.vector_shape()?;
                let valid = |data: &_| {
                    matches!(data, Int(..) | Index | Float(_) | Ptr(_) | Foreign(_) | TypeData::Dialect { .. })
                };
                TypeData::Vector { shape, element: self.checked(Self::ty, "vector element", valid)? }
            }
            b"complex" => {
                Complex(self.checked(Self::ty, "complex element", |data| matches!(data, Int(..) | Float(_)))?)
            }
            b"tuple" if self.peek() == b'>' => TypeData::Tuple(Box::default()),
            b"tuple" => TypeData::Tuple(self.types()?[..].into()),
            b"tensor" => {
                let (shape, element) = (self.shape()?, self.ty()?);
                TypeData::Tensor { shape, element, encoding: self.eat(b',').then(|| self.attr()).transpose()? }
            }
            _ => self.memref_type()?,
        };
        Ok(self.cx.ty(data))
    }

    /// One length. In `0x4xf32` the `0x` is not the start of a hexadecimal number.
    pub fn dimension(&mut self) -> Parsed<u64> {
        let len = self.rest().iter().take_while(|byte| byte.is_ascii_digit()).count();
        let start = self.at;
        shown(self.take(len)).parse().map_err(|_| error(start, "invalid dimension"))
    }

    /// The `x` after a length.
    pub fn times(&mut self) -> Parsed<()> {
        if self.eat(b'x') { Ok(()) } else { Err(self.expected("'x' in dimension list")) }
    }

    fn vector_shape(&mut self) -> Parsed<Box<[(u64, bool)]>> {
        let mut shape = Vec::new();
        while let first @ (b'0'..=b'9' | b'[') = self.peek() {
            let (start, scalable) = (self.at, first == b'[');
            let len = if scalable { self.within(b"[]", Self::dimension)? } else { self.dimension()? };
            if len as i64 <= 0 {
                return fail(start, "vector types must have positive constant sizes");
            }
            shape.push((len, scalable));
            self.times()?;
        }
        Ok(shape.into())
    }

    fn shape(&mut self) -> Parsed<Shape> {
        if self.eat(b'*') {
            return self.times().map(|()| None);
        }
        let mut shape = Vec::new();
        while matches!(self.peek(), b'0'..=b'9' | b'?') {
            let (start, len) = (self.at, if self.eat(b'?') { None } else { Some(self.dimension()?) });
            if len > Some(i64::MAX as u64) {
                return fail(start, "invalid dimension");
            }
            shape.push(len);
            self.times()?;
        }
        Ok(Some(shape.into()))
    }

    fn memref_type(&mut self) -> Parsed<TypeData> {
        use TypeData::{Complex, Float, Foreign, Index, Int, MemRef, Vector};
        let valid = |data: &_| {
            matches!(
                data,
                Int(..)
                    | Index
                    | Float(_)
                    | Complex(_)
                    | Vector { .. }
                    | MemRef { .. }
                    | Foreign(_)
                    | TypeData::Dialect { .. }
            )
        };
        let (shape, element) = (self.shape()?, self.checked(Self::ty, "memref element", valid)?);
        let (mut layout, mut space) = (None, None::<Attr>);
        while self.eat(b',') {
            let (start, attr) = (self.at, self.attr()?);
            let (is_layout, rank) = match self.cx.attr_data(attr) {
                AttrData::Strided { strides, .. } => (true, Some(strides.len())),
                AttrData::AffineMap(map) => (true, Some(map.dimensions as usize)),
                _ => (false, None),
            };
            match &shape {
                _ if space.is_some() => return fail(start, "expected memory space to be last in memref type"),
                _ if !is_layout => space = Some(attr),
                None => return fail(start, "cannot have affine map for unranked memref type"),
                Some(shape) if rank.is_some_and(|rank| rank != shape.len()) => {
                    return fail(start, "expected the layout to have as many strides or dimensions as the rank");
                }
                Some(_) => {
                    layout = Some(attr).filter(|&it| !self.cx.as_affine_map(it).is_some_and(AffineMap::is_identity))
                }
            }
        }
        Ok(TypeData::MemRef { shape, element, layout, space: space.filter(|&space| self.cx.as_i64(space) != Some(0)) })
    }
}
