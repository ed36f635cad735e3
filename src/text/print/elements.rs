//! `dense` and `sparse` constants, and the section at the end of a file that holds resources.

use super::Printer;
use super::tokens::hex_pair;
use crate::ir::{Attr, AttrData, Int, Resource, Type};
use crate::text::syntax::Elements;
use crate::text::with_stack;

/// More elements than this are written as the hexadecimal digits of their bytes, as MLIR writes them.
const LISTED: usize = 100;

impl Printer<'_> {
    pub(super) fn hex_bytes(&mut self, bytes: impl Iterator<Item = u8>) {
        self.out.extend(bytes.flat_map(hex_pair));
    }

    pub(super) fn dense(&mut self, ty: Type, bytes: &[u8]) {
        self.text("dense<");
        match Elements::of(self.cx, ty) {
            Some(elements) if elements.width == 1 || bytes.len() <= LISTED * elements.size() => {
                self.listed(&elements, bytes);
            }
            _ => {
                self.text("\"0x");
                self.hex_bytes(bytes.iter().copied());
                self.text("\"");
            }
        }
        self.text(">");
        self.colon_type(ty);
    }

    fn listed(&mut self, elements: &Elements, bytes: &[u8]) {
        match bytes.len() {
            _ if elements.count() == 0 => {}
            len if len == elements.size() => self.element(elements, bytes),
            _ => self.list_level(elements, &elements.shape, bytes),
        }
    }

    fn list_level(&mut self, elements: &Elements, shape: &[u64], bytes: &[u8]) {
        let Some((&len, inner)) = shape.split_first() else { return self.element(elements, bytes) };
        let parts = bytes.chunks((bytes.len() / len as usize).max(1));
        with_stack(|| self.enclosed(b"[]", parts, |printer, part| printer.list_level(elements, inner, part)));
    }

    fn element(&mut self, elements: &Elements, bytes: &[u8]) {
        let scalar =
            |printer: &mut Self, bytes| printer.scalar(&Int::from_bytes(elements.width, bytes), elements.scalar);
        if elements.complex {
            self.enclosed(b"()", <[_; 2]>::from(bytes.split_at(bytes.len() / 2)), scalar);
        } else {
            scalar(self, bytes);
        }
    }

    pub(super) fn sparse(&mut self, ty: Type, indices: Attr, values: Attr) {
        let cx = self.cx;
        let part = |attr| match cx.attr_data(attr) {
            AttrData::Dense(ty, bytes) => Some((Elements::of(cx, *ty)?, &**bytes)),
            _ => None,
        };
        self.text("sparse<");
        if let (Some((shape, indices)), Some((elements, values))) = (part(indices), part(values))
            && elements.count() > 0
        {
            // A splat would not say how many indices there are.
            let copies = if indices.len() == shape.size() { shape.count() as usize } else { 1 };
            self.list_level(&shape, &shape.shape, &indices.repeat(copies));
            self.text(", ");
            self.listed(&elements, values);
        }
        self.text(">");
        self.colon_type(ty);
    }

    pub(super) fn resource_section(&mut self, resources: &[Resource]) {
        if resources.is_empty() {
            return;
        }
        self.text("\n{-#\n  dialect_resources: {\n    builtin: {");
        for (index, resource) in resources.iter().enumerate() {
            self.text(if index > 0 { "," } else { "" });
            self.line_at(3);
            self.key(resource.name);
            self.text(": \"0x");
            self.hex_bytes(resource.alignment.to_le_bytes().into_iter().chain(resource.bytes.iter().copied()));
            self.text("\"");
        }
        self.text("\n    }\n  }\n#-}\n");
    }
}
