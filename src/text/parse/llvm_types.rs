//! The types of LLVM, which the IR has built in, and the way to those of other dialects.

use super::tokens::Slashes;
use super::types::Types;
use super::{Parsed, Parser, fail, shown};
use crate::ir::{Opcode, Type, TypeData};
use crate::text::syntax::LLVM_WORD_TYPES;

const LLVM_KEYWORDS: &[&[u8]] = &[b"ptr", b"struct", b"array", b"func", b"target", b"vec"];

impl<'a> Parser<'a> {
    /// A type in an op's format. Where the op takes only pointers or only structs, MLIR writes `<3>` or `<(i32, i1)>`.
    /// In a dialect with types of its own, that stands for its first.
    pub(super) fn stripped_type(&mut self, opcode: Opcode) -> Parsed<Type> {
        if self.peek() != b'<' {
            return self.ty();
        }
        if let Some(shape) = opcode.owner().types().first() {
            return self.shaped_type(shape);
        }
        let is_pointer = self.rest()[1..].trim_ascii_start().first().is_some_and(u8::is_ascii_digit);
        self.llvm_type(self.at, if is_pointer { b"ptr" } else { b"struct" })
    }

    /// What follows `!dialect` or `!dialect.name`.
    pub(crate) fn dialect_type(&mut self, name: &'a [u8]) -> Parsed<Type> {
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
            _ if let Some(ty) = self.defined_type(name)? => Ok(ty),
            _ => {
                if self.byte(self.end) == b'<' {
                    self.skip_brackets(Slashes::Text)?;
                }
                Ok(self.cx.ty(TypeData::Foreign(self.foreign_text(start)?)))
            }
        }
    }

    /// A type inside one of the LLVM dialect, where `!llvm.` may be left out.
    pub(crate) fn inner_type(&mut self) -> Parsed<Type> {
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
