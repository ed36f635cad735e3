//! An op's name, attributes and properties.
//!
//! MLIR takes a property that is an attribute from the op's dictionary too, whatever order its release gives them. So
//! only the ops that have another kind of property get their own encoding.

use super::Writer;
use super::buffer::Buffer;
use crate::bytecode::Wire;
use crate::bytecode::codes::has;
use crate::ir::def::Traits;
use crate::ir::{Attr, AttrData, FOREIGN_NAME, Key, OpRef, Opcode};
use crate::text::generic_form::FOREIGN_PROPERTIES;

/// The dialects of MLIR 22 that have ops which we carry without knowing them. MLIR would read their properties in
/// layouts that we do not know.
const KNOWN_TO_MLIR: &str = "acc affine amdgpu amx arith arm_neon arm_sme arm_sve async bufferization cf complex emitc \
    func gpu index irdl linalg llvm math memref ml_program mpi nvgpu nvvm omp pdl pdl_interp ptr quant rocdl scf shape \
    shard smt sparse_tensor spirv tensor tosa transform ub vector wasmssa x86vector xegpu xevm";

/// Indices into the tables.
#[derive(Clone, Copy)]
pub(super) struct Form {
    pub name: u64,
    pub attrs: Option<u64>,
    pub properties: Option<u64>,
}

impl Form {
    /// The start of an op that has `parts` too.
    #[inline]
    pub(super) fn write(self, out: &mut Buffer, parts: u8, loc: u64) {
        out.number(self.name);
        out.byte(parts | self.attrs.map_or(0, |_| has::ATTRS) | self.properties.map_or(0, |_| has::PROPERTIES));
        out.number(loc);
        self.attrs.into_iter().chain(self.properties).for_each(|index| out.number(index));
    }
}

impl Writer<'_> {
    /// The key is the op's opcode and generic attributes. The op itself is read only if that is new.
    #[inline]
    pub(super) fn form(&mut self, op: OpRef<'_>, key: (Opcode, Attr)) -> Form {
        self.forms.get(&key).copied().unwrap_or_else(|| {
            let form = self.new_form(op, key.1);
            self.forms.insert(key, form);
            form
        })
    }

    pub(super) fn op_name(&mut self, name: &str, is_registered: bool) -> u64 {
        let (dialect, name) = name.split_once('.').unwrap_or((name, ""));
        let owner = (self.tables.dialect(dialect.as_bytes()), is_registered);
        self.tables.op_names.add(name.as_bytes(), owner)
    }

    fn new_form(&mut self, op: OpRef<'_>, mut attrs: Attr) -> Form {
        let is_foreign = op.opcode() == Opcode::Foreign;
        let name = self.op_name(op.name(), !is_foreign && !op.is(Traits::UNKNOWN_TO_MLIR));
        let properties = if is_foreign { self.foreign(op, &mut attrs) } else { self.properties(op, &mut attrs) };
        let properties = properties.map(|encoded| self.tables.properties.add(&encoded.0, ()));
        Form { name, attrs: (attrs != Attr::EMPTY_DICT).then(|| self.attr(attrs)), properties }
    }

    fn take(&self, attrs: &mut Attr, name: Key) -> Option<Attr> {
        let value = self.cx.entry(*attrs, name);
        *attrs = self.cx.with_entry(*attrs, name, None);
        value
    }

    fn foreign(&mut self, op: OpRef<'_>, attrs: &mut Attr) -> Option<Buffer> {
        let cx = self.cx;
        self.take(attrs, FOREIGN_NAME);
        let properties = self.take(attrs, FOREIGN_PROPERTIES)?;
        let is_known = KNOWN_TO_MLIR.split(' ').any(|dialect| op.name().split('.').next() == Some(dialect));
        match cx.attr_data(properties) {
            AttrData::Dict(entries) if is_known && entries.iter().all(|it| cx.entry(*attrs, it.0).is_none()) => {
                *attrs = cx.dict(entries.iter().chain(cx.entries(*attrs)).copied().collect());
                None
            }
            _ => Some(Buffer::of(self.attr(properties))),
        }
    }

    fn properties(&mut self, op: OpRef<'_>, attrs: &mut Attr) -> Option<Buffer> {
        let (cx, layout) = (self.cx, self.layouts.of(op.opcode()));
        if op.is(Traits::UNKNOWN_TO_MLIR) || !layout.iter().any(|property| property.1.is_native()) {
            return None;
        }
        let (mut out, mut rest) = (Buffer::default(), *attrs);
        for &(name, wire) in &*layout {
            let value = self.take(&mut rest, name);
            match wire {
                Wire::Attr => out.number(self.attr(value?)),
                Wire::OptionalAttr => out.optional(value.map(|value| self.attr(value))),
                Wire::Bool => out.byte(value.is_some().into()),
                Wire::LoneNumber => {
                    let number = value.and_then(|list| cx.as_u64(*cx.items(list).first()?));
                    out.byte(number.is_some().into());
                    number.into_iter().for_each(|number| out.number(number));
                }
                Wire::Sizes => {
                    let sizes = cx.numbers(value?);
                    out.flagged(sizes.len() as u64, false);
                    sizes.iter().for_each(|&size| out.number(size as u64));
                }
                _ => out.number(value.map_or(Some(0), |value| cx.as_u64(value))?),
            }
        }
        *attrs = rest;
        Some(out)
    }
}
