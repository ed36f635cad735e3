//! Types.

use smallvec::SmallVec;

use super::aliases::Meaning;
use super::{Parsed, Parser, error, fail, shown};
use crate::ir::{Attr, AttrData, FloatKind, Signedness, Type, TypeData, limits};
use crate::text::syntax::LLVM_WORD_TYPES;

pub(super) type Types = SmallVec<[Type; 8]>;

/// The dimensions of a tensor or memref, as [`TypeData`] holds them.
type Shape = Option<Box<[Option<u64>]>>;

const LLVM_KEYWORDS: &[&[u8]] = &[b"ptr", b"struct", b"array", b"func", b"target", b"vec"];

impl<'a> Parser<'a> {
    #[inline]
    pub(super) fn ty(&mut self) -> Parsed<Type> {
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
        if let Some(&ty) = self.known_types.get(text) {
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
    pub(super) fn at_type(&self) -> bool {
        match self.peek_word() {
            b"" => matches!(self.peek(), b'!' | b'('),
            word => self.is_builtin_type(word),
        }
    }

    /// Whether `word` is one of MLIR's builtin types, or the start of one.
    fn is_builtin_type(&self, word: &'a [u8]) -> bool {
        match word {
            _ if is_llvm_keyword(word) => false,
            b"vector" | b"tensor" | b"memref" | b"complex" | b"tuple" => true,
            [b'i', b'0'..=b'9', ..] => true,
            word => self.scalar_type(word).is_ok(),
        }
    }

    /// One or more types with commas between them.
    pub(super) fn types(&mut self) -> Parsed<Types> {
        let mut types = Types::new();
        self.separated(|parser| parser.ty().map(|ty| types.push(ty)))?;
        Ok(types)
    }

    /// `i32` or `(i32, f32)`, after an arrow.
    pub(super) fn result_types(&mut self) -> Parsed<Types> {
        if self.peek() == b'(' { self.list(b"()", Self::ty) } else { Ok([self.ty()?].into_iter().collect()) }
    }

    /// `(i32, f32) -> i1`, as inputs and results.
    pub(super) fn function_type(&mut self) -> Parsed<(Types, Types)> {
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

    pub(super) fn wrong_type(&self, offset: usize, expected: &str, found: Type) -> Box<crate::Diagnostic> {
        let found = self.cx.type_text(found);
        error(offset, format!("invalid kind of type specified: expected {expected}, but found '{found}'"))
    }

    /// A type for which `valid` holds.
    fn checked(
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
                let valid = |data: &_| matches!(data, Int(..) | Index | Float(_) | Ptr(_) | Foreign(_));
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
    pub(super) fn dimension(&mut self) -> Parsed<u64> {
        let len = self.rest().iter().take_while(|byte| byte.is_ascii_digit()).count();
        let start = self.at;
        shown(self.take(len)).parse().map_err(|_| error(start, "invalid dimension"))
    }

    pub(super) fn times(&mut self) -> Parsed<()> {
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
            shape.push(if self.eat(b'?') { None } else { Some(self.dimension()?) });
            self.times()?;
        }
        Ok(Some(shape.into()))
    }

    fn memref_type(&mut self) -> Parsed<TypeData> {
        use TypeData::{Complex, Float, Foreign, Index, Int, MemRef, Vector};
        let valid = |data: &_| {
            matches!(data, Int(..) | Index | Float(_) | Complex(_) | Vector { .. } | MemRef { .. } | Foreign(_))
        };
        let (shape, element) = (self.shape()?, self.checked(Self::ty, "memref element", valid)?);
        let (mut layout, mut space) = (None, None::<Attr>);
        while self.eat(b',') {
            let (start, attr) = (self.at, self.attr()?);
            let (is_layout, rank) = match self.cx.attr_data(attr) {
                AttrData::Strided { strides, .. } => (true, Some(strides.len())),
                AttrData::Foreign(text) => (self.cx.bytes(*text).starts_with(b"affine_map"), None),
                _ => (false, None),
            };
            match &shape {
                _ if space.is_some() => return fail(start, "expected memory space to be last in memref type"),
                _ if !is_layout => space = Some(attr),
                None => return fail(start, "cannot have affine map for unranked memref type"),
                Some(shape) if rank.is_some_and(|rank| rank != shape.len()) => {
                    return fail(start, "expected the number of strides to match the rank");
                }
                Some(_) => layout = Some(attr),
            }
        }
        Ok(TypeData::MemRef { shape, element, layout, space: space.filter(|&space| self.cx.as_i64(space) != Some(0)) })
    }

    /// What follows `!dialect` or `!dialect.name`.
    fn dialect_type(&mut self, name: &'a [u8]) -> Parsed<Type> {
        let start = self.offset_of(name);
        match name.strip_prefix(b"!llvm") {
            Some([b'.', keyword @ ..]) if self.is_builtin_type(keyword) => {
                fail(start, "unexpected type, expected keyword")
            }
            Some([b'.', keyword @ ..]) => self.llvm_type(start, keyword),
            Some([]) => self.within(b"<>", |parser| {
                let keyword = parser.peek_word();
                if keyword.is_empty() || parser.at_type() {
                    return fail(parser.at, "unexpected type, expected keyword");
                }
                parser.take(keyword.len());
                parser.llvm_type(start, keyword)
            }),
            _ => {
                if self.byte(self.end) == b'<' {
                    self.skip_brackets()?;
                }
                Ok(self.cx.ty(TypeData::Foreign(self.foreign_text(start)?)))
            }
        }
    }

    /// A type inside one of the LLVM dialect, where `!llvm.` may be left out.
    pub(super) fn inner_type(&mut self) -> Parsed<Type> {
        let (start, keyword) = (self.at, self.peek_word());
        if !is_llvm_keyword(keyword) {
            return self.ty();
        }
        self.take(keyword.len());
        self.nested(|parser| parser.llvm_type(start, keyword))
    }

    fn member_type(&mut self, role: &str) -> Parsed<Type> {
        use TypeData::{Func, Label, Metadata, Token, Void};
        self.checked(Self::inner_type, role, |data| !matches!(data, Void | Label | Metadata | Token | Func { .. }))
    }

    fn llvm_type(&mut self, start: usize, keyword: &[u8]) -> Parsed<Type> {
        let data = match keyword {
            b"ptr" if self.peek() != b'<' => return Ok(Type::PTR),
            b"ptr" => TypeData::Ptr(self.within(b"<>", |parser| match parser.at_number() {
                true => parser.unsigned32(),
                false => parser.typed_pointer(start),
            })?),
            b"array" => self.within(b"<>", |parser| {
                let len = parser.dimension()?;
                parser.times()?;
                Ok(TypeData::Array { len, element: parser.member_type("array element")? })
            })?,
            b"struct" => return self.within(b"<>", |parser| parser.struct_type(start)),
            b"func" => self.within(b"<>", Self::func_type)?,
            b"target" => self.within(b"<>", Self::target_type)?,
            b"vec" => self.within(b"<>", Self::old_vector)?,
            _ => match LLVM_WORD_TYPES.iter().find(|(word, _)| word.as_bytes() == keyword) {
                Some((_, data)) => data.clone(),
                None => return fail(start, format!("unknown LLVM type: {}", shown(keyword))),
            },
        };
        Ok(self.cx.ty(data))
    }

    fn struct_type(&mut self, start: usize) -> Parsed<Type> {
        let name = (self.peek() == b'"').then(|| self.interned_string()).transpose()?;
        if name.is_some() && !self.eat(b',') {
            return self.struct_reference(start, name);
        }
        let (fields, packed) = match self.eat_word("opaque") {
            true if name.is_none() => return fail(start, "only identified structs can be opaque"),
            true => (None, false),
            false => {
                let packed = self.eat_word("packed");
                let fields: Types = self.list(b"()", |parser| parser.member_type("LLVM structure element"))?;
                (Some(fields[..].into()), packed)
            }
        };
        let ty = self.cx.ty(TypeData::Struct { name, fields, packed });
        self.structs.extend(name.map(|_| (ty, start)));
        Ok(ty)
    }

    fn func_type(&mut self) -> Parsed<TypeData> {
        use TypeData::{Func, Label, Metadata, Void};
        let valid = |data: &_| !matches!(data, Func { .. } | Label | Metadata);
        let result = self.checked(Self::inner_type, "function result", valid)?;
        let (mut params, mut variadic) = (Vec::new(), false);
        self.enclosed(b"()", |parser| {
            if variadic {
                return fail(parser.at, "variadic arguments must be in the end of the argument list");
            }
            variadic = parser.eat_text("...");
            if !variadic {
                let valid = |data: &_| !matches!(data, Void | Func { .. });
                params.push(parser.checked(Self::inner_type, "function argument", valid)?);
            }
            Ok(())
        })?;
        Ok(Func { result, params: params.into(), variadic })
    }

    fn target_type(&mut self) -> Parsed<TypeData> {
        let (name, mut types, mut ints) = (self.interned_string()?, Vec::new(), Vec::new());
        while self.eat(b',') {
            match self.at_number() || !ints.is_empty() {
                true => ints.push(self.unsigned32()?),
                false => types.push(self.inner_type()?),
            }
        }
        Ok(TypeData::Target { name, types: types.into(), ints: ints.into() })
    }
}

pub(super) fn is_llvm_keyword(word: &[u8]) -> bool {
    LLVM_KEYWORDS.contains(&word) || LLVM_WORD_TYPES.iter().any(|(keyword, _)| keyword.as_bytes() == word)
}
