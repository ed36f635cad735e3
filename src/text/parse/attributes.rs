//! MLIR's builtin attributes.

use super::tokens::Slashes;
use super::{Parsed, Parser, fail, shown};
use crate::ir::{Attr, AttrData, Entries, Str};

impl<'a> Parser<'a> {
    /// Any attribute.
    pub fn attr(&mut self) -> Parsed<Attr> {
        let data = match self.peek() {
            b'0'..=b'9' | b'-' => return self.number_attr(),
            b'{' => return self.dict(),
            b'#' => return self.hash_attr(),
            b'[' => AttrData::Array(self.nested(|parser| parser.list(b"[]", Self::attr))?),
            b'@' => return self.symbol_path(),
            b'"' => {
                let string = self.interned_string()?;
                // MLIR lets a string have a type, which means nothing to any op of ours.
                self.eat(b':').then(|| self.ty()).transpose()?;
                AttrData::String(string)
            }
            _ => return self.keyword_attr(),
        };
        Ok(self.cx.attr(data))
    }

    fn keyword_attr(&mut self) -> Parsed<Attr> {
        let (start, word) = (self.at, self.peek_word());
        let read: fn(&mut Self, usize) -> Parsed<Attr> = match word {
            b"true" => |_, _| Ok(Attr::TRUE),
            b"false" => |_, _| Ok(Attr::FALSE),
            b"unit" => |_, _| Ok(Attr::UNIT),
            b"array" => |parser, _| parser.within(b"<>", Self::dense_array),
            b"dense" => Self::dense,
            b"sparse" => Self::sparse,
            b"dense_resource" => Self::dense_resource,
            b"distinct" => |parser, _| parser.nested(Self::distinct),
            b"strided" => |parser, _| parser.within(b"<>", Self::strided),
            b"loc" => |parser, _| {
                parser.one_offs += 1;
                Ok(parser.cx.attr(AttrData::Loc(parser.within(b"()", Self::location)?)))
            },
            b"affine_map" => |parser, _| parser.within(b"<>", Self::affine_map),
            b"affine_set" => |parser, _| parser.within(b"<>", Self::affine_set),
            _ if self.at_type() => return Ok(self.cx.type_attr(self.ty()?)),
            _ => return Err(self.expected("attribute value")),
        };
        self.take(word.len());
        read(self, start)
    }

    /// The rest of an attribute of a dialect that we do not know, and the type that may follow it.
    pub(crate) fn foreign_attr(&mut self, start: usize) -> Parsed<Attr> {
        if self.byte(self.end) == b'<' {
            self.skip_brackets(Slashes::Text)?;
        }
        if self.eat(b':') {
            self.ty()?;
        }
        Ok(self.cx.attr(AttrData::Foreign(self.foreign_text(start)?)))
    }

    /// `@outer::@inner`
    pub fn symbol_path(&mut self) -> Parsed<Attr> {
        let mut path = smallvec::smallvec![self.symbol()?];
        while self.eat_text("::") {
            path.push(self.symbol()?);
        }
        Ok(self.cx.attr(AttrData::Symbol(path)))
    }

    /// `{a = 1, b}`
    pub fn dict(&mut self) -> Parsed<Attr> {
        let start = self.at;
        let end = if self.depth == 0 { self.closing(start) } else { None };
        if let Some((end, dict)) = end.and_then(|end| Some((end, self.known_dicts.get(&self.text[start..end])?))) {
            self.seek(end);
            return Ok(dict);
        }
        let one_offs = self.one_offs;
        let dict = self.nested(|parser| parser.dict_with(|parser, _| parser.attr().map(Some)))?;
        if end == Some(self.end) && self.one_offs == one_offs {
            self.known_dicts.insert(&self.text[start..self.end], dict);
        }
        Ok(dict)
    }

    /// Whether a dictionary or a region comes next. A file's resource section starts with a brace too.
    #[inline]
    pub fn at_dict(&self) -> bool {
        self.peek() == b'{' && !self.rest().starts_with(b"{-#")
    }

    /// Whether an attribute that starts with a keyword comes next.
    pub(crate) fn at_builtin_attr(&self) -> bool {
        let words = ["true", "false", "array", "dense", "sparse", "dense_resource", "affine_map", "affine_set"];
        words.into_iter().any(|word| self.at_word(word))
    }

    /// A dictionary, or the empty one if none comes next.
    #[inline]
    pub fn optional_dict(&mut self) -> Parsed<Attr> {
        if self.at_dict() { self.dict() } else { Ok(Attr::EMPTY_DICT) }
    }

    /// A dictionary whose values `value` reads. It leaves out those for which that gives `None`.
    pub(crate) fn dict_with(
        &mut self,
        mut value: impl FnMut(&mut Self, &[u8]) -> Parsed<Option<Attr>>,
    ) -> Parsed<Attr> {
        let (start, mut entries) = (self.at, Entries::new());
        self.enclosed(b"{}", |parser| {
            let key = parser.entry_key()?;
            let value = if parser.eat(b'=') { value(parser, &key)? } else { Some(Attr::UNIT) };
            entries.extend(value.map(|value| (parser.cx.str(key), value)));
            Ok(())
        })?;
        let dict = self.cx.dict(entries);
        match self.repeated_key(dict) {
            Some(key) => fail(start, format!("duplicate key '{}' in dictionary attribute", shown(self.cx.bytes(key)))),
            None => Ok(dict),
        }
    }

    #[inline]
    pub(crate) fn entry_key(&mut self) -> Parsed<std::borrow::Cow<'a, [u8]>> {
        let (start, key) = (self.at, self.key("attribute name")?);
        if key.is_empty() { fail(start, "expected valid attribute name") } else { Ok(key) }
    }

    pub(crate) fn repeated_key(&self, dict: Attr) -> Option<Str> {
        self.cx.entries(dict).windows(2).find(|pair| pair[0].0 == pair[1].0).map(|pair| pair[0].0)
    }

    /// `i32: 1, 2` inside `array<…>`.
    fn dense_array(&mut self) -> Parsed<Attr> {
        let (start, element) = (self.at, self.ty()?);
        let is_float = self.cx.float_kind(element).is_some();
        let is_supported = |&width: &u32| width == 1 || width % 8 == 0 && width <= 64;
        let Some(width) = self.cx.scalar_width(element).filter(is_supported) else {
            return fail(start, "expected an integer or float type of 1 bit, or of up to 8 whole bytes");
        };
        let mut items = smallvec::SmallVec::new();
        if self.eat(b':') {
            self.separated(|parser| {
                let bits = parser.scalar(element)?;
                items.push(bits.to_i64().filter(|_| !is_float && width > 1).unwrap_or(bits.words()[0] as i64));
                Ok(())
            })?;
        }
        Ok(self.cx.attr(AttrData::DenseArray(element, items)))
    }

    /// `[3]<attribute>`, after `distinct`.
    fn distinct(&mut self) -> Parsed<Attr> {
        let id = self.within(b"[]", |parser| parser.unsigned(64))?;
        let inner = self.within(b"<>", |parser| if parser.peek() == b'>' { Ok(Attr::UNIT) } else { parser.attr() })?;
        Ok(self.cx.attr(AttrData::Distinct(id, inner)))
    }

    /// `[?, 1], offset: 4` inside `strided<…>`.
    fn strided(&mut self) -> Parsed<Attr> {
        let size = |parser: &mut Self| if parser.eat(b'?') { Ok(None) } else { parser.integer(64).map(Some) };
        let strides: Vec<_> = self.list(b"[]", size)?;
        let mut offset = Some(0);
        if self.eat(b',') {
            self.expect_word("offset")?;
            self.expect(b':')?;
            offset = size(self)?;
        }
        Ok(self.cx.attr(AttrData::Strided { strides: strides.into(), offset }))
    }
}
