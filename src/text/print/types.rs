//! Types.

use super::Printer;
use super::survey::Item;
use crate::ir::{Attr, Signedness, Type, TypeData};
use crate::text::syntax::LLVM_WORD_TYPES;
use crate::text::with_stack;

const LLVM_PREFIX: &str = "!llvm.";

impl Printer<'_> {
    /// Any type.
    #[inline]
    pub fn ty(&mut self, ty: Type) {
        if !self.use_alias(Item::Type(ty)) {
            self.spell_type(ty, LLVM_PREFIX);
        }
    }

    /// A type inside one of the LLVM dialect, where `!llvm.` is left out.
    fn inner_type(&mut self, ty: Type) {
        match self.aliases.texts.get(self.aliases.spans.types[ty]) {
            [] => self.spell_type(ty, ""),
            text => self.out.extend_from_slice(text.strip_prefix(LLVM_PREFIX.as_bytes()).unwrap_or(text)),
        }
    }

    /// `i32, f32`
    pub fn types(&mut self, types: impl IntoIterator<Item = Type>) {
        self.separated(types, Self::ty);
    }

    /// `(i32, f32) -> i1`
    pub fn function_type(&mut self, inputs: impl IntoIterator<Item = Type>, results: impl IntoIterator<Item = Type>) {
        self.enclosed(b"()", inputs, Self::ty);
        self.text(" -> ");
        self.result_list(results.into_iter().map(|ty| (ty, Attr::EMPTY_DICT)));
    }

    /// `i32 {attrs}`
    pub(crate) fn attributed_type(&mut self, (ty, dict): (Type, Attr)) {
        self.ty(ty);
        self.optional_entries(self.cx.entries(dict).iter().copied());
    }

    /// `i32` or `(i32 {attrs}, f32)`, after an arrow.
    pub(crate) fn result_list(&mut self, results: impl IntoIterator<Item = (Type, Attr)>) {
        let mut results = results.into_iter().peekable();
        match (results.next(), results.peek()) {
            (Some((ty, Attr::EMPTY_DICT)), None) if !matches!(self.cx.type_data(ty), TypeData::Function { .. }) => {
                self.ty(ty);
            }
            (first, _) => self.enclosed(b"()", first.into_iter().chain(results), Self::attributed_type),
        }
    }

    /// The type itself and not its alias, with `prefix` before one of the LLVM dialect.
    pub(crate) fn spell_type(&mut self, ty: Type, prefix: &str) {
        if self.out.len() <= self.limit {
            with_stack(|| self.type_data(self.cx.type_data(ty), prefix));
        }
    }

    fn type_data(&mut self, data: &TypeData, prefix: &str) {
        match data {
            _ if let Some((word, _)) = LLVM_WORD_TYPES.iter().find(|word| word.1 == *data) => {
                self.text(prefix);
                self.text(word);
            }
            TypeData::Int(width, sign) => {
                self.text(match sign {
                    Signedness::Signless => "i",
                    Signedness::Signed => "si",
                    Signedness::Unsigned => "ui",
                });
                self.unsigned(*width);
            }
            TypeData::Index => self.text("index"),
            TypeData::None => self.text("none"),
            TypeData::Float(kind) => self.text(kind.name()),
            TypeData::Foreign(text) => self.raw(*text),
            TypeData::Dialect { name, parameters } => {
                self.text("!");
                self.shaped(*name, self.cx.registry().ty(self.cx.bytes(*name)), parameters);
            }
            TypeData::Function { inputs, results } => {
                self.function_type(inputs.iter().copied(), results.iter().copied())
            }
            TypeData::Vector { shape, element } => {
                self.text("vector<");
                for &(len, scalable) in shape {
                    self.text(if scalable { "[" } else { "" });
                    self.unsigned(len);
                    self.text(if scalable { "]x" } else { "x" });
                }
                self.ty(*element);
                self.text(">");
            }
            TypeData::MemRef { shape, element, layout, space } => {
                self.shaped_type("memref<", shape.as_deref(), *element, &[*layout, *space]);
            }
            TypeData::Tensor { shape, element, encoding } => {
                self.shaped_type("tensor<", shape.as_deref(), *element, &[*encoding]);
            }
            TypeData::Complex(part) => {
                self.text("complex");
                self.enclosed(b"<>", [*part], Self::ty);
            }
            TypeData::Tuple(parts) => {
                self.text("tuple");
                self.enclosed(b"<>", parts.iter().copied(), Self::ty);
            }
            _ => {
                self.text(prefix);
                self.llvm_type(data);
            }
        }
    }

    fn shaped_type(&mut self, start: &str, shape: Option<&[Option<u64>]>, element: Type, attrs: &[Option<Attr>]) {
        self.text(start);
        self.text(if shape.is_none() { "*x" } else { "" });
        for &len in shape.unwrap_or_default() {
            self.size(len.map(|len| len as i64));
            self.text("x");
        }
        self.ty(element);
        for &attr in attrs.iter().flatten() {
            self.text(", ");
            self.short_attr(attr);
        }
        self.text(">");
    }

    /// A number, or `?`.
    pub(crate) fn size(&mut self, size: Option<i64>) {
        match size {
            Some(size) => self.signed(size),
            None => self.text("?"),
        }
    }

    fn llvm_type(&mut self, data: &TypeData) {
        match data {
            TypeData::Ptr(0) => return self.text("ptr"),
            TypeData::Ptr(space) => {
                self.text("ptr<");
                self.unsigned(*space);
            }
            TypeData::Array { len, element } => {
                self.text("array<");
                self.unsigned(*len);
                self.text(" x ");
                self.inner_type(*element);
            }
            TypeData::Struct { name, fields, packed } => {
                self.text("struct<");
                if let Some(name) = *name {
                    self.string(name);
                    self.text(", ");
                }
                self.text(if *packed { "packed " } else { "" });
                match fields {
                    Some(fields) => self.enclosed(b"()", fields.iter().copied(), Self::inner_type),
                    None => self.text("opaque"),
                }
            }
            TypeData::Func { result, params, variadic } => {
                self.text("func<");
                self.inner_type(*result);
                self.text(" (");
                self.separated(params.iter().copied(), Self::inner_type);
                self.close_parameters(params.len(), variadic.then_some("..."));
            }
            TypeData::Target { name, types, ints } => {
                self.text("target<");
                self.string(*name);
                for &ty in types {
                    self.text(", ");
                    self.inner_type(ty);
                }
                for &number in ints {
                    self.text(", ");
                    self.unsigned(number);
                }
            }
            _ => unreachable!("the other types are builtin or one word"),
        }
        self.text(">");
    }

    /// Ends a list of `count` parameters, after `last` if there is one.
    pub(crate) fn close_parameters(&mut self, count: usize, last: Option<&str>) {
        if let Some(last) = last {
            self.text(if count > 0 { ", " } else { "" });
            self.text(last);
        }
        self.text(")");
    }
}
