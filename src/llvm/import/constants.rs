//! Constants: as attributes where they can be, and else as ops at the start of the body that uses them.

use super::function::BodyImporter;
use super::{Attrs, Importer};
use crate::dialects::llvm::key;
use crate::dialects::llvm::packing::RT_BITS;
use crate::ir::{Attr, AttrData, Flags, FloatKind, Int, NewOp, Opcode, Type, TypeData, Value};
use crate::llvm::sys::{self, ValueKind};

/// A constant that is one op with no operands.
#[derive(Clone, Copy)]
pub(super) struct Leaf {
    opcode: Opcode,
    attrs: Attr,
}

/// Whether MLIR's text can hold a `ppc_fp128`: its halves must be in LLVM's normal form, and span at most 106 bits.
fn is_printable(halves: [u64; 2]) -> bool {
    const SPAN: i32 = 105;
    let [high, low] = halves.map(f64::from_bits);
    let exponent = |half: f64| (half.to_bits() >> 52 & 0x7FF) as i32;
    let last_bit = exponent(low) - 52 + low.to_bits().trailing_zeros().min(52) as i32;
    let is_normal = high.is_normal() && low.is_normal() && (high + low).to_bits() == high.to_bits();
    low.to_bits() == 0 || is_normal && last_bit >= exponent(high) - SPAN
}

impl<'c> Importer<'c> {
    /// The bits of a number or a vector that only an op can keep safe from MLIR.
    fn unprintable_bits(&self, literal: Attr) -> Option<Int> {
        let cx = self.cx;
        let is_double_double = |ty| cx.float_kind(cx.scalar_type(ty)) == Some(FloatKind::PpcF128);
        let bits = match cx.attr_data(literal) {
            AttrData::Float(bits, ty) if is_double_double(*ty) => bits.clone(),
            AttrData::Dense(ty, bytes) if is_double_double(*ty) => Int::from_bytes(bytes.len() as u32 * 8, bytes),
            _ => return None,
        };
        (!bits.words().as_chunks().0.iter().all(|&halves| is_printable(halves))).then_some(bits)
    }

    /// A number, a string or `dense<…>`, if the constant is one of those and any attribute can hold it.
    pub(super) fn literal(&mut self, constant: sys::Value<'c>) -> Option<Attr> {
        self.any_literal(constant).filter(|&literal| self.unprintable_bits(literal).is_none())
    }

    fn any_literal(&mut self, constant: sys::Value<'c>) -> Option<Attr> {
        let (cx, ty) = (self.cx, self.ty(constant.ty()));
        let (container, element) = match *cx.type_data(ty) {
            TypeData::Array { element: Type::I8, .. } if constant.kind() == ValueKind::Data => {
                return Some(cx.string_attr(constant.data().get()));
            }
            TypeData::Array { len, element } if constant.kind() == ValueKind::Data => {
                (cx.ty(TypeData::Tensor { shape: Some([Some(len)].into()), element, encoding: None }), element)
            }
            TypeData::Vector { element, .. } => (ty, element),
            _ => return self.scalar_bits(constant, ty).map(|bits| self.scalar(bits, ty)),
        };
        let size = cx.scalar_width(element)?.div_ceil(8) as usize;
        let elements = match constant.kind() {
            ValueKind::Data => return Some(cx.dense_attr(container, size, constant.data().get())),
            ValueKind::Aggregate => constant.describe().1,
            _ => [constant].into_iter().collect(),
        };
        let mut bytes = Vec::with_capacity(elements.len() * size);
        for member in elements {
            bytes.extend(self.scalar_bits(member, element)?.bytes());
        }
        Some(cx.dense_attr(container, size, &bytes))
    }

    fn scalar_bits(&self, constant: sys::Value<'c>, ty: Type) -> Option<Int> {
        match constant.kind() {
            ValueKind::Int => constant.int(),
            ValueKind::Float => Some(constant.float_bits(self.cx.scalar_width(ty)?)),
            _ => None,
        }
    }

    fn scalar(&self, bits: Int, ty: Type) -> Attr {
        self.cx.attr(if self.cx.float_kind(ty).is_some() { AttrData::Float(bits, ty) } else { AttrData::Int(bits, ty) })
    }

    /// A constant as an attribute can hold it.
    pub(super) fn constant_attr(&mut self, constant: sys::Value<'c>) -> Attr {
        let (cx, ty) = (self.cx, self.ty(constant.ty()));
        let word = match constant.kind() {
            ValueKind::Symbol => return self.symbol_ref(constant),
            ValueKind::Zero | ValueKind::NoneToken => "null",
            ValueKind::Undef => "undef",
            ValueKind::Poison => "poison",
            _ => {
                let number = cx.scalar_width(ty).and_then(|_| self.literal(constant));
                return number.unwrap_or_else(|| self.holder(Opcode::Global, constant));
            }
        };
        cx.dict_attr([(key::TYPE, cx.type_attr(ty)), (key::VALUE, cx.string_attr(word))])
    }

    /// The number that `llvm.blocktag` gives a block whose address is taken.
    pub(super) fn block_tag(&mut self, block: sys::Block<'c>) -> Attr {
        let next = self.block_tags.len();
        let id = *self.block_tags.entry(block).or_insert(next);
        self.cx.dialect_attr("llvm.blocktag", [("id", self.cx.int_attr(Type::I64, id as i64))])
    }

    fn new_leaf(&mut self, constant: sys::Value<'c>, ty: Type) -> Option<Leaf> {
        const EXTERN_WEAK: u8 = 9;
        let cx = self.cx;
        let mut attrs = Attrs::new(cx);
        let opcode = match constant.kind() {
            ValueKind::Undef => Opcode::Undef,
            ValueKind::Poison => Opcode::Poison,
            ValueKind::NoneToken => Opcode::NoneToken,
            ValueKind::Zero if self.is_plain_data(ty) => Opcode::Zero,
            ValueKind::Zero => {
                attrs.flag(key::RT_ZERO);
                Opcode::Poison
            }
            ValueKind::Symbol => {
                attrs.set(key::GLOBAL_NAME, self.symbol_ref(constant));
                Opcode::AddressOf
            }
            kind @ (ValueKind::NoCfi | ValueKind::DsoLocalEquivalent) => {
                let target = *constant.describe().1.first()?;
                if kind != ValueKind::NoCfi && target.is_function() && target.symbol().0.linkage != EXTERN_WEAK {
                    attrs.set(key::FUNCTION_NAME, self.symbol_ref(target));
                    Opcode::DsoLocalEquivalent
                } else {
                    attrs.set(key::GLOBAL_NAME, self.symbol_ref(target));
                    attrs.flag(if kind == ValueKind::NoCfi { "rt.no_cfi" } else { "rt.dso_local_equivalent" });
                    Opcode::AddressOf
                }
            }
            ValueKind::BlockAddress => {
                let block = constant.addressed_block()?;
                let params = [("function", self.symbol_ref(block.function()?)), ("tag", self.block_tag(block))];
                attrs.set(key::BLOCK_ADDR, cx.dialect_attr("llvm.blockaddress", params));
                Opcode::BlockAddress
            }
            _ => {
                let literal = self.any_literal(constant)?;
                attrs.set(key::VALUE, literal);
                attrs.set_some(RT_BITS, self.unprintable_bits(literal).map(|bits| cx.wide_int_attr(bits)));
                Opcode::Constant
            }
        };
        Some(Leaf { opcode, attrs: attrs.finish() })
    }
}

impl<'c> BodyImporter<'_, 'c> {
    /// Adds an op after the body's other constants.
    pub(super) fn constant_op(&mut self, new: NewOp<'_>, ty: Type) -> Value {
        let op = self.body.create_op(new);
        let value = self.body.create_value(ty);
        self.body.attach_result(op, value);
        self.body.move_op(op, self.entry, self.first_instruction);
        value
    }

    pub(super) fn constant(&mut self, constant: sys::Value<'c>) -> Value {
        let ty = self.importer.ty(constant.ty());
        let leaf = self.importer.leaves.get(&constant).copied().or_else(|| {
            let leaf = self.importer.new_leaf(constant, ty)?;
            Some(*self.importer.leaves.entry(constant).or_insert(leaf))
        });
        if let Some(Leaf { opcode, attrs }) = leaf {
            return self.constant_op(NewOp::new(opcode).attrs(attrs), ty);
        }
        crate::llvm::with_stack(|| match constant.kind() {
            ValueKind::Aggregate => self.aggregate(ty, &constant.describe().1),
            ValueKind::PtrAuth => self.signed_pointer(ty, &constant.describe().1),
            ValueKind::Expression => self.expression(constant, ty),
            kind => {
                let what = if kind == ValueKind::Block { "a label" } else { "inline assembly or metadata" };
                self.importer.refuse(format!("{what} that is used as a plain value"));
                self.poison(ty)
            }
        })
    }

    /// A poison value for the dialect's own use, such as to stand for a metadata argument.
    pub(super) fn poison(&mut self, ty: Type) -> Value {
        self.poisons.get(&ty).copied().unwrap_or_else(|| {
            let value = self.constant_op(NewOp::new(Opcode::Poison), ty);
            *self.poisons.entry(ty).or_insert(value)
        })
    }

    fn position(&self, index: usize) -> Attr {
        self.cx.dict_attr([(key::POSITION, self.cx.dense_array_attr(Type::I64, [index as i64]))])
    }

    fn aggregate(&mut self, ty: Type, members: &[sys::Value<'c>]) -> Value {
        let cx = self.cx;
        let mut whole = self.poison(ty);
        for (index, &member) in members.iter().enumerate() {
            let mut operands = [whole, self.value(member), whole];
            let new = if matches!(cx.type_data(ty), TypeData::Vector { .. }) {
                let attrs = cx.dict_attr([(key::VALUE, cx.int_attr(Type::I32, index as i64))]);
                operands[2] = self.constant_op(NewOp::new(Opcode::Constant).attrs(attrs), Type::I32);
                NewOp::new(Opcode::InsertElement).operands(&operands)
            } else {
                NewOp::new(Opcode::InsertValue).operands(&operands[..2]).attrs(self.position(index))
            };
            whole = self.constant_op(new.flags(self.constant_mark), ty);
        }
        whole
    }

    fn signed_pointer(&mut self, ty: Type, parts: &[sys::Value<'c>]) -> Value {
        let fields: Vec<_> = parts.iter().map(|part| self.importer.ty(part.ty())).collect();
        let whole = [self.aggregate(self.cx.struct_type(&fields), parts)];
        let attrs = self.cx.with_entry(self.position(0), key::RT_PTRAUTH, Some(Attr::UNIT));
        self.constant_op(NewOp::new(Opcode::ExtractValue).operands(&whole).attrs(attrs).flags(self.constant_mark), ty)
    }

    fn expression(&mut self, constant: sys::Value<'c>, ty: Type) -> Value {
        let cx = self.cx;
        let (description, sources) = constant.describe();
        let (form, operands) = self.form_and_operands(constant, &description, &sources, ty);
        let mut attrs = Attrs::extending(cx, form.attrs);
        if let Some(bounds) = constant.in_range() {
            attrs.set(key::RT_INRANGE, cx.array_attr(bounds.map(|bound| cx.int_attr(Type::I64, bound))));
        }
        // An initializer may hold no `rt.*` op.
        attrs.flag_if(key::RT_PTRTOADDR, form.opcode == Opcode::PtrToAddr);
        let opcode = if form.opcode == Opcode::PtrToAddr { Opcode::PtrToInt } else { form.opcode };
        let flags: Flags = description.flags() | self.constant_mark;
        self.constant_op(NewOp::new(opcode).operands(&operands).attrs(attrs.finish()).flags(flags), ty)
    }
}
