//! Types, attributes and locations, as entries of a file's tables.

use std::io;

use smallvec::{SmallVec, smallvec};

use super::Writer;
use super::buffer::Buffer;
use super::tables::{BUILTIN, TEXT};
use crate::bytecode::codes::attr;
use crate::bytecode::{Encodings, Wire};
use crate::ir::def::shape::Holds;
use crate::ir::metadata::dwarf;
use crate::ir::{Attr, AttrData, AttrName, DebugLoc, FilePosition, Int, Key, Loc, LocData, Str, Type, limits};
use crate::text::generic_form::{self, Elements};
use crate::text::with_stack;

/// The entries of a dictionary, each value by its index.
type Indexed = SmallVec<[(Str, u64); 8]>;

const SCOPE: Key = Key::new("scope");
const INLINED_AT: Key = Key::new("at");

impl Writer<'_> {
    /// Types are few, so all are text.
    #[inline]
    pub(super) fn ty(&mut self, ty: Type) -> u64 {
        if self.type_indices[ty].is_none() {
            let text = self.text(self.cx.type_attr(ty));
            self.type_indices[ty] = Some(self.tables.types.add(&text, TEXT) as u32);
        }
        self.type_indices[ty].unwrap_or(0).into()
    }

    fn text(&mut self, attr: Attr) -> Vec<u8> {
        let limit = if self.problem.is_some() { 0 } else { limits::EXPANSION as usize };
        let mut text = generic_form::spelt_out(self.cx, attr, limit).unwrap_or_else(|| {
            let message = format!("bytecode spells out a type or an attribute past the limit of {limit} bytes");
            self.problem.get_or_insert(io::Error::other(message));
            Vec::new()
        });
        text.push(0);
        text
    }

    pub(super) fn attr(&mut self, attr: Attr) -> u64 {
        if let Some(index) = self.attr_indices[attr] {
            return index.into();
        }
        let index = with_stack(|| self.binary_attr(attr)).unwrap_or_else(|| {
            let text = self.text(attr);
            self.tables.attrs.add(&text, TEXT)
        });
        self.attr_indices[attr] = Some(index as u32);
        index
    }

    fn string_attr(&mut self, string: Str) -> u64 {
        if let Some(index) = self.string_indices[string] {
            return index.into();
        }
        let index = self.attr(self.cx.attr(AttrData::String(string)));
        self.string_indices[string] = Some(index as u32);
        index
    }

    /// A builtin attribute that is all numbers.
    fn entry(&mut self, code: u64, numbers: &[u64]) -> u64 {
        self.scratch.0.clear();
        self.scratch.coded(code, numbers);
        self.tables.attrs.add(&self.scratch.0, BUILTIN)
    }

    /// The same for one that is nearly always new, such as a location. Looking for an equal one would only cost time.
    fn unshared_entry(&mut self, code: u64, numbers: &[u64]) -> u64 {
        self.tables.attrs.push_with(BUILTIN, |out| out.coded(code, numbers))
    }

    /// A dictionary of attributes that have their indices.
    pub(super) fn dict(&mut self, mut entries: Indexed) -> u64 {
        entries.sort_unstable_by_key(|entry| self.cx.bytes(entry.0));
        let mut numbers: SmallVec<[_; 16]> = smallvec![entries.len() as u64];
        for (name, value) in entries {
            numbers.extend([self.string_attr(name), value]);
        }
        self.unshared_entry(attr::DICT, &numbers)
    }

    pub(super) fn indexed(&mut self, dict: Attr) -> Indexed {
        self.cx.entries(dict).iter().map(|&(name, value)| (name, self.attr(value))).collect()
    }

    /// `None` for an attribute that is to be text. `distinct` is, so that its number survives.
    fn binary_attr(&mut self, value: Attr) -> Option<u64> {
        let cx = self.cx;
        let (code, numbers) = match cx.attr_data(value) {
            AttrData::Unit => (attr::UNIT, vec![]),
            AttrData::String(string) => (attr::STRING, vec![self.tables.string(cx.bytes(*string))]),
            AttrData::Type(ty) => (attr::TYPE, vec![self.ty(*ty)]),
            AttrData::Symbol(path) if path.len() == 1 => (attr::SYMBOL, vec![self.string_attr(path[0])]),
            AttrData::Array(items) => {
                (attr::ARRAY, [items.len() as u64].into_iter().chain(items.iter().map(|&it| self.attr(it))).collect())
            }
            &AttrData::Resource(ty, name) => (attr::RESOURCE, vec![self.ty(ty), self.resource(name)]),
            AttrData::Dict(_) => return Some(self.indexed(value)).map(|entries| self.dict(entries)),
            AttrData::Int(bits, ty) => return Some(self.scalar(attr::INT, bits, *ty)),
            AttrData::Float(bits, ty) => return Some(self.scalar(attr::FLOAT, bits, *ty)),
            AttrData::Node(node) => return Some(self.node_number(node.0)),
            AttrData::Loc(loc) => return Some(self.loc(*loc)),
            AttrData::Dense(ty, bytes) => return self.dense(*ty, bytes),
            AttrData::DenseArray(element, numbers) => return self.dense_array(*element, numbers),
            AttrData::Dialect(..) => return self.dialect_attr(value),
            _ => return None,
        };
        Some(self.entry(code, &numbers))
    }

    fn scalar(&mut self, code: u64, bits: &Int, ty: Type) -> u64 {
        let mut out = Buffer::of(code);
        out.number(self.ty(ty));
        out.bits(bits);
        self.tables.attrs.add(&out.0, BUILTIN)
    }

    fn node_number(&mut self, number: u32) -> u64 {
        if let Some(&Some(index)) = self.node_indices.get(number as usize) {
            return index.into();
        }
        let (ty, zigzag) = (self.ty(Type::I64), u64::from(number) << 1);
        let index = self.unshared_entry(attr::INT, &[ty, zigzag]);
        if let Some(known) = self.node_indices.get_mut(number as usize) {
            *known = Some(index as u32);
        }
        index
    }

    fn dense(&mut self, ty: Type, bytes: &[u8]) -> Option<u64> {
        let (raw, mut out) = (Elements::of(self.cx, ty)?.pack(bytes)?, Buffer::of(attr::DENSE));
        out.number(self.ty(ty));
        out.sized(&raw);
        Some(self.tables.attrs.push(&out.0, BUILTIN))
    }

    fn dense_array(&mut self, element: Type, numbers: &[i64]) -> Option<u64> {
        let (width, mut out) = (self.cx.scalar_width(element)?, Buffer::of(attr::DENSE_ARRAY));
        // A true `i1` may be -1 here, but MLIR takes its byte as a `bool`.
        let (size, mask) = (width.div_ceil(8) as usize, if width == 1 { 1 } else { -1 });
        out.number(self.ty(element));
        out.count(numbers.len());
        out.sized(&numbers.iter().flat_map(|it| (it & mask).to_le_bytes().into_iter().take(size)).collect::<Vec<_>>());
        Some(self.tables.attrs.add(&out.0, BUILTIN))
    }

    /// `None` also if the attribute has a parameter that its encoding would lose.
    fn dialect_attr(&mut self, value: Attr) -> Option<u64> {
        let (cx, name) = (self.cx, self.cx.dialect_attr_name(value)?);
        let dialect = cx.registry().dialect_of(name.as_bytes())?;
        let encodings: &Encodings = dialect.hook()?;
        let code = encodings.attributes.iter().position(|row| row.0 == name)?;
        let (parameters, wires) = (encodings.shape(cx.registry(), name)?.parameters, encodings.attributes[code].1);
        if parameters[wires.len()..].iter().any(|parameter| cx.entry(value, parameter.name).is_some()) {
            return None;
        }
        let mut out = Buffer::of(code as u64);
        for (parameter, &wire) in parameters.iter().zip(wires) {
            let part = cx.entry(value, parameter.name);
            let number = |part| match (parameter.holds, cx.as_bytes(part)) {
                (Holds::Word(cases, _) | Holds::Bits(cases, _), Some(words)) => cases.bits(words).map(|it| it as u64),
                (_, Some(word)) => dwarf::ENCODING.value(word).map(|it| it as u64),
                (_, None) => cx.as_u64(part),
            };
            match wire {
                Wire::Attr => out.number(self.attr(part?)),
                Wire::OptionalAttr => out.optional(part.map(|part| self.attr(part))),
                Wire::Text => out.number(self.tables.string(cx.as_bytes(part?)?)),
                Wire::Bool => out.byte((part == Some(Attr::TRUE)).into()),
                Wire::OptionalNumber => out.optional(part.and_then(number)),
                Wire::Attrs | Wire::Numbers => {
                    let items = part.map_or(&[][..], |part| cx.items(part));
                    out.byte((!items.is_empty()).into());
                    if !items.is_empty() {
                        out.count(items.len());
                    }
                    for &item in items {
                        match wire {
                            Wire::Attrs => out.flagged(self.attr(item), true),
                            _ => out.number(number(item)?),
                        }
                    }
                }
                _ => out.number(part.map_or(Some(0), number)?),
            }
        }
        let owner = (self.tables.dialect(dialect.name().as_bytes()), true);
        Some(self.tables.attrs.add(&out.0, owner))
    }

    #[inline]
    pub(super) fn loc(&mut self, loc: Loc) -> u64 {
        if self.loc_indices[loc].is_none() {
            self.loc_indices[loc] = Some(with_stack(|| self.new_loc(loc)) as u32);
        }
        self.loc_indices[loc].unwrap_or(0).into()
    }

    fn new_loc(&mut self, loc: Loc) -> u64 {
        let cx = self.cx;
        let (code, numbers) = match *cx.loc_data(loc) {
            LocData::File(position) => return self.file_position(position),
            LocData::Debug(debug) => return self.debug_loc(debug),
            LocData::Implicit | LocData::Unknown => (attr::UNKNOWN, vec![]),
            LocData::Range { start, end_line, end_column } => {
                let numbers = [4, start.line, start.column, end_line, end_column].map(u64::from);
                (attr::FILE_RANGE, [self.string_attr(start.file)].into_iter().chain(numbers).collect())
            }
            LocData::Name(name, inner) => (attr::NAME, vec![self.string_attr(name), self.loc(inner)]),
            LocData::CallSite { callee, caller } => (attr::CALL_SITE, vec![self.loc(callee), self.loc(caller)]),
            LocData::Fused(metadata, ref parts) => {
                let mut numbers = vec![parts.len() as u64];
                numbers.extend(parts.iter().map(|&part| self.loc(part)));
                numbers.extend(metadata.map(|metadata| self.attr(metadata)));
                (if metadata.is_some() { attr::FUSED_WITH_METADATA } else { attr::FUSED }, numbers)
            }
        };
        self.unshared_entry(code, &numbers)
    }

    fn file_position(&mut self, FilePosition { file, line, column }: FilePosition) -> u64 {
        let file = self.string_attr(file);
        self.unshared_entry(attr::FILE_POSITION, &[file, line.into(), column.into()])
    }

    fn debug_loc(&mut self, DebugLoc { position, scope, inlined_at, extra }: DebugLoc) -> u64 {
        let key = (scope.0, inlined_at.map(|node| node.0), extra);
        let fields = self.debug_fields.get(&key).copied().unwrap_or_else(|| {
            let mut entries = self.indexed(extra);
            entries.push((SCOPE.interned(self.cx), self.node_number(scope.0)));
            entries.extend(inlined_at.map(|node| (INLINED_AT.interned(self.cx), self.node_number(node.0))));
            let fields = self.dict(entries);
            self.debug_fields.insert(key, fields);
            fields
        });
        let position = self.file_position(position);
        self.unshared_entry(attr::FUSED_WITH_METADATA, &[1, position, fields])
    }
}
