//! Generating types, attributes, locations and metadata.

use super::Generator;
use crate::ir::def::shape::{Holds, Layout};
use crate::ir::def::{Enumeration, Presence, Registry, Shape};
use crate::ir::metadata::{Class, Field, Identity, Node, Rest, Slot, Table};
use crate::ir::{Attr, AttrData, FilePosition, FloatKind, Int, Loc, LocData, Signedness, Str, Type, TypeData};

const STRINGS: &[&[u8]] =
    &[b"x", b"a.b", b"7", b"arg1", b"bb2", b"two words", b"\"%\\\n\t\0\xFF", b"-", b"} // loc(", "größe".as_bytes()];

/// The attributes that are generated.
fn shapes() -> impl Iterator<Item = &'static Shape> {
    let dialects =
        Registry::standard().dialects().filter(|dialect| ["llvm", "arith", "dlti"].contains(&dialect.name()));
    dialects.flat_map(|dialect| dialect.attributes())
}

impl Generator {
    pub(super) fn string(&mut self) -> Str {
        let bytes = self.pick(STRINGS);
        self.cx.str(bytes)
    }

    fn int(&mut self, width: u32) -> Int {
        let (small, words) = (self.below(5) as i64 - 2, self.several(4..=4, Self::bits));
        if self.one_in(2) { Int::new(width, small) } else { Int::from_words(width, &words) }
    }

    pub(super) fn int_type(&mut self) -> Type {
        let width = self.pick(&[1, 7, 8, 32, 64, 65, 128, 200]);
        self.cx.int_type(width)
    }

    fn scalar_type(&mut self) -> Type {
        let data = match self.below(6) {
            0 | 1 => TypeData::Float(self.pick(FloatKind::ALL)),
            2 => TypeData::Int(self.pick(&[1, 16, 130]), self.pick(&[Signedness::Signed, Signedness::Unsigned])),
            _ => return self.int_type(),
        };
        self.cx.ty(data)
    }

    pub(super) fn vector_type(&mut self) -> Type {
        let (shape, element) = ([(1 + self.below(4) as u64, self.one_in(3))].into(), self.scalar_type());
        self.cx.ty(TypeData::Vector { shape, element })
    }

    /// A type that LLVM's values can have.
    pub(super) fn llvm_type(&mut self, depth: usize) -> Type {
        if !self.types.is_empty() && self.one_in(2) {
            let index = self.below(self.types.len());
            return self.types[index];
        }
        let parts = |it: &mut Self| it.several(0..=3, |it| it.llvm_type(depth - 1)).into();
        let data = match self.below(if depth == 0 { 3 } else { 7 }) {
            0 => return self.scalar_type(),
            1 => return self.vector_type(),
            2 => TypeData::Ptr(self.pick(&[0, 0, 3])),
            3 => TypeData::Array { len: self.pick(&[0, 2, 1 << 40]), element: self.llvm_type(depth - 1) },
            4 => TypeData::Struct { name: None, fields: Some(parts(self)), packed: self.one_in(3) },
            5 => TypeData::Target { name: self.string(), types: parts(self), ints: [self.bits() as u32].into() },
            _ => {
                let name = [self.pick(STRINGS), self.bits().to_string().as_bytes()].join(&b"<".repeat(40)[..]);
                TypeData::Struct {
                    name: Some(self.cx.str(name)),
                    fields: self.one_in(2).then(|| parts(self)),
                    packed: false,
                }
            }
        };
        // Only shallow types repeat, which bounds the size of any.
        self.types.extend((depth < 2).then(|| self.cx.ty(data.clone())));
        self.cx.ty(data)
    }

    pub(super) fn any_type(&mut self) -> Type {
        let shape =
            |it: &mut Self| it.one_in(2).then(|| it.several(0..=2, |it| it.pick(&[None, Some(0), Some(4)])).into());
        let parts = |it: &mut Self| it.several(0..=2, Self::any_type).into();
        let data = match self.below(16) {
            0 => TypeData::Function { inputs: parts(self), results: parts(self) },
            1 => TypeData::Tuple(parts(self)),
            2 => TypeData::Complex(self.scalar_type()),
            3 => TypeData::Tensor { shape: shape(self), element: Type::INDEX, encoding: Some(Attr::TRUE) },
            4 => TypeData::MemRef { shape: shape(self), element: self.scalar_type(), layout: None, space: None },
            5 => TypeData::Foreign(self.cx.str("!other.thing<\">\", (i1) -> i1>")),
            6 => return self.func_type(),
            _ => return self.llvm_type(2),
        };
        self.cx.ty(data)
    }

    pub(super) fn func_type(&mut self) -> Type {
        let result = if self.one_in(2) { Type::VOID } else { self.llvm_type(1) };
        let (params, variadic) = (self.several(0..=3, |it| it.llvm_type(1)).into(), self.one_in(3));
        self.cx.ty(TypeData::Func { result, params, variadic })
    }

    pub(super) fn number(&mut self, ty: Type) -> Attr {
        let bits = self.int(self.cx.scalar_width(ty).unwrap());
        self.cx.attr(if self.cx.float_kind(ty).is_some() { AttrData::Float(bits, ty) } else { AttrData::Int(bits, ty) })
    }

    pub(super) fn dense(&mut self, shape: &[u64], element: Type) -> Attr {
        let (width, count) = (self.cx.scalar_width(element).unwrap(), shape.iter().product::<u64>() as usize);
        let bytes = self.several(count..=count, |it| it.int(width).bytes().collect::<Vec<_>>()).concat();
        let ty = self.cx.ty(TypeData::Vector { shape: shape.iter().map(|&len| (len, false)).collect(), element });
        self.cx.dense_attr(ty, width.div_ceil(8) as usize, &bytes)
    }

    pub(super) fn numbers(&mut self, width: u32, count: usize) -> Attr {
        let numbers = self.several(count..=count, |it| it.int(width).to_i64().unwrap());
        self.cx.dense_array_attr(self.cx.int_type(width), numbers)
    }

    pub(super) fn dict(&mut self, depth: usize) -> Attr {
        let keys = ["test.a", "odd key", "rt.more"].into_iter().filter(|_| self.one_in(3)).collect::<Vec<_>>();
        let entries: Vec<_> = keys.into_iter().map(|key| (key, self.attr(depth))).collect();
        self.cx.dict_attr(entries)
    }

    pub(super) fn attr(&mut self, depth: usize) -> Attr {
        if !self.attrs.is_empty() && self.one_in(3) {
            let index = self.below(self.attrs.len().min(8));
            return self.attrs[index];
        }
        let (scalar, shape) = (self.scalar_type(), self.pick(&[&[1][..], &[3], &[2, 2], &[101]]));
        let data = match self.below(if depth == 0 { 9 } else { 15 }) {
            0 => AttrData::Unit,
            1 | 2 => return self.number(scalar),
            3 => AttrData::String(self.string()),
            4 => AttrData::Type(self.any_type()),
            5 => AttrData::Symbol(self.several(1..=2, Self::string).into()),
            6 => return self.dense(shape, scalar),
            7 => return self.numbers(16, shape.len()),
            8 => AttrData::Foreign(self.cx.str("#other.thing<[1]> : i32")),
            9 => AttrData::Array(self.several(0..=3, |it| it.attr(depth - 1)).into()),
            10 => return self.dict(depth - 1),
            11 => AttrData::Loc(self.loc(depth - 1)),
            12 => AttrData::Strided { strides: [None, Some(-1)].into(), offset: self.pick(&[None, Some(0), Some(3)]) },
            _ => {
                let name = self.pick(&shapes().map(|shape| shape.name).collect::<Vec<_>>());
                self.cx.clone().attr_data(self.dialect_attr(name, depth - 1)).clone()
            }
        };
        self.attrs.push(self.cx.attr(data.clone()));
        self.cx.attr(data)
    }

    /// An attribute with parameters as its row in the table describes them.
    pub(super) fn dialect_attr(&mut self, name: &str, depth: usize) -> Attr {
        let (cx, shape) = (self.cx.clone(), self.cx.registry().attribute(name.as_bytes()).unwrap());
        match name {
            "llvm.constant_range" => {
                return cx.dialect_attr(name, ["lower", "upper"].map(|it| (it, self.number(Type::I8))));
            }
            "llvm.di_expression" => {
                let parts = [
                    ("opcode", cx.keyword_attr("DW_OP_constu")),
                    ("arguments", cx.array_attr([self.number(Type::I64)])),
                ];
                return cx.dialect_attr(
                    name,
                    [("operations", cx.array_attr([cx.dialect_attr("llvm.di_expression_elem", parts)]))],
                );
            }
            _ if matches!(shape.style.layout, Layout::Custom(_)) => {
                let entry = cx
                    .dialect_attr("dlti.dl_entry", [("key", cx.type_attr(self.llvm_type(1))), ("value", self.attr(0))]);
                return cx.dialect_attr(name, [("entries", cx.array_attr([entry]))]);
            }
            _ => {}
        }
        let mut parameters = Vec::new();
        for parameter in shape.parameters {
            if parameter.presence == Presence::Required || depth > 0 && self.one_in(2) {
                parameters.push((parameter.name, self.parameter(parameter.holds, depth.saturating_sub(1))));
            }
        }
        cx.dialect_attr(name, parameters)
    }

    /// A value that is never a parameter's default.
    fn parameter(&mut self, holds: Holds, depth: usize) -> Attr {
        let cx = self.cx.clone();
        match holds {
            Holds::Unsigned(width) => cx.int_attr(Type::I64, (self.bits() >> (64 - width) | 1) as i64),
            Holds::Signed => self.number(Type::I64),
            Holds::Bool => Attr::TRUE,
            Holds::String => cx.attr(AttrData::String(self.string())),
            Holds::Integer => self.number(Type::I32),
            Holds::Float => self.number(Type::F64),
            Holds::Type => cx.type_attr(self.llvm_type(1)),
            Holds::Symbol => cx.symbol_attr(self.pick(STRINGS)),
            Holds::Distinct => cx.attr(AttrData::Distinct(self.below(9) as u64, Attr::UNIT)),
            Holds::FusedLoc => cx.attr(AttrData::Loc(cx.fused_loc(Some(Attr::TRUE), &[Loc::UNKNOWN]))),
            Holds::Any => self.number(Type::I16),
            Holds::Word(cases, _) => cx.keyword_attr(self.pick(cases.cases).0),
            Holds::Bits(cases, _) => cx.keyword_attr(&cases.keywords(self.case(cases) | self.case(cases)).unwrap()),
            Holds::Of(name) => self.dialect_attr(name, depth),
            Holds::Member(family) => {
                let is_member = |shape: &&Shape| shape.style.families & family.bits == family.bits;
                let members: Vec<_> = shapes().filter(is_member).map(|shape| shape.name).collect();
                let name = if depth == 0 { members[0] } else { self.pick(&members) };
                self.dialect_attr(name, depth)
            }
            Holds::List(&item) | Holds::Braced(&item) | Holds::Bracketed(&item) => {
                cx.array_attr(self.several(1..=2, |it| it.parameter(item, depth)))
            }
        }
    }

    pub(super) fn case(&mut self, cases: &Enumeration) -> i64 {
        self.pick(cases.cases).1
    }

    pub(super) fn loc(&mut self, depth: usize) -> Loc {
        if !self.locs.is_empty() && self.one_in(3) {
            let index = self.below(self.locs.len().min(4));
            return self.locs[index];
        }
        let cx = self.cx.clone();
        let start =
            FilePosition { file: self.string(), line: self.pick(&[0, 7, u32::MAX]), column: self.below(9) as u32 };
        let loc = match self.below(if depth == 0 { 4 } else { 8 }) {
            0 => Loc::UNKNOWN,
            1 => cx.loc(LocData::File(start)),
            2 => cx.loc(LocData::Range { start, end_line: 7, end_column: 20 }),
            3 => {
                let others =
                    [("at", cx.int_attr(Type::I64, 9)), ("implicit", Attr::UNIT), ("kind", cx.string_attr("assign"))];
                let fields =
                    others.into_iter().filter(|_| self.one_in(2)).chain([("scope", cx.int_attr(Type::I64, 3))]);
                cx.fused_loc(Some(cx.dict_attr(fields)), &[cx.loc(LocData::File(start))])
            }
            4 => cx.loc(LocData::Name(self.string(), self.loc(depth - 1))),
            5 => cx.loc(LocData::CallSite { callee: self.loc(depth - 1), caller: self.loc(depth - 1) }),
            6 => cx.fused_loc(None, &self.several(2..=3, |it| it.loc(depth - 1))),
            _ => cx.fused_loc(Some(cx.array_attr([self.attr(depth - 1)])), &[self.loc(depth - 1)]),
        };
        self.locs.push(loc);
        loc
    }

    pub(super) fn node(&mut self, table: &mut Table) {
        let class = self.pick(Class::ALL);
        let mut fields: Vec<_> = class.fields().iter().map(|field| self.field(field.1)).collect();
        fields.extend(match class.rest() {
            Some(Rest::Operands) => self.several(0..=3, |it| it.field(Slot::Operand(0))),
            Some(Rest::Elements) => self.several(0..=4, |it| Field::Small(it.pick(&[0, 6, 16, 35, 4096, 99999]))),
            None => Vec::new(),
        });
        table.push(class, self.pick(&[Identity::Uniqued, Identity::Distinct]), fields);
    }

    fn field(&mut self, slot: Slot) -> Field {
        let (cx, int_type, number) = (self.cx.clone(), self.int_type(), self.bits() >> self.pick(&[0, 32, 63]));
        match slot {
            _ if self.one_in(3) => Field::Null,
            Slot::Operand(_) if self.one_in(2) => Field::Node(Node(number as u32 >> 2)),
            Slot::Operand(_) if self.one_in(2) => Field::Constant(self.number(int_type)),
            Slot::Operand(_) | Slot::Text(_) => Field::String(self.string()),
            Slot::Wide => Field::Constant(self.number(int_type)),
            Slot::Flag => Field::Small(1),
            Slot::Optional => Field::some_scalar(&cx, number),
            Slot::Named(cases) | Slot::Bits(cases) if self.one_in(2) => Field::scalar(&cx, self.case(cases) as u64),
            _ => Field::scalar(&cx, number),
        }
    }
}
