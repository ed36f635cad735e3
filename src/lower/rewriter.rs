//! Replacing one op with ops of the LLVM dialect.

use std::cmp::Ordering;
use std::ops::{Deref, DerefMut};

use smallvec::SmallVec;

use super::Attempt;
use super::runtime::Library;
use super::stack::Control;
use super::step::{Config, Scope};
use crate::ir::{Attr, Block, Body, Builder, Context, Flags, Int, NewOp, Op, OpRef, Opcode, Str, Type, Value};

pub(super) type Values = SmallVec<[Value; 4]>;
pub(super) type Types = SmallVec<[Type; 4]>;

/// The op that is being lowered, read out so that its body can change.
pub(super) struct Old {
    pub id: Op,
    pub opcode: Opcode,
    pub flags: Flags,
    pub attrs: Attr,
    pub operands: Values,
    pub operand_types: Types,
    pub result_types: Types,
}

impl Old {
    pub(super) fn of(op: OpRef<'_>) -> Self {
        let types = |values: &[Value]| values.iter().map(|&value| op.body().value_type(value)).collect();
        let (operands, operand_types, result_types) = (op.operands().into(), types(op.operands()), types(op.results()));
        Self {
            id: op.id(),
            opcode: op.opcode(),
            flags: op.flags(),
            attrs: op.attrs(),
            operands,
            operand_types,
            result_types,
        }
    }

    /// An op of another kind with the same flags and attributes.
    pub(super) fn renamed<'a>(&self, opcode: Opcode) -> NewOp<'a> {
        NewOp::new(opcode).flags(self.flags).attrs(self.attrs)
    }
}

/// What lowering adds to a body and beside it.
#[derive(Default)]
pub(super) struct Additions {
    /// Ops made in case they are needed, such as casts and the parts of descriptors.
    scaffolding: Vec<Op>,
    /// The `scf.for` ops that a copy became.
    pub loops: Vec<Op>,
    pub calls: Vec<Library>,
    control: Control,
    /// The other half of a function's C interface.
    pub companion: Option<Box<Body>>,
}

impl Additions {
    pub(super) fn remove_unused_scaffolding(&mut self, body: &mut Body) {
        for op in std::mem::take(&mut self.scaffolding).into_iter().rev() {
            if body.op(op).result().is_some_and(|result| !body.is_used(result)) {
                body.erase_op(op);
            }
        }
    }
}

/// How an integer gets wider.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sign {
    Signed,
    Unsigned,
}

/// A builder that knows the lowered form of every value.
pub(super) struct Rewriter<'a> {
    builder: Builder<'a>,
    pub cx: &'a Context,
    pub config: &'a Config,
    pub scope: &'a Scope<'a>,
    pub added: &'a mut Additions,
}

impl<'a> Deref for Rewriter<'a> {
    type Target = Builder<'a>;

    fn deref(&self) -> &Builder<'a> {
        &self.builder
    }
}

impl DerefMut for Rewriter<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.builder
    }
}

impl<'a> Rewriter<'a> {
    pub(super) fn before(body: &'a mut Body, op: Op, scope: &'a Scope<'a>, added: &'a mut Additions) -> Self {
        Self { builder: Builder::before(body, op), cx: &scope.config.cx, config: scope.config, scope, added }
    }

    /// A rewriter for the start of a block, which takes its location from `op` if the block is empty.
    pub(super) fn at_start(&mut self, block: Block, op: Op) -> Rewriter<'_> {
        let first = self.body().first_op(block);
        let mut inner = Rewriter::before(self.builder.body(), first.unwrap_or(op), self.scope, self.added);
        if first.is_none() {
            inner.move_to_end(block);
        }
        inner
    }

    pub(super) fn type_of(&mut self, value: Value) -> Type {
        self.body().value_type(value)
    }

    /// Lets the op that defines `value` go if nothing comes to use it.
    pub(super) fn scaffold(&mut self, value: Value) -> Value {
        let op = self.body().defining_op(value).map(OpRef::id);
        self.added.scaffolding.extend(op);
        value
    }

    fn disguised(&mut self, value: Value, ty: Type) -> Value {
        if self.type_of(value) == ty {
            return value;
        }
        let cast = self.cast(Opcode::UnrealizedCast, value, ty);
        self.scaffold(cast)
    }

    /// `value` in its lowered type: what it was cast from, or else a new cast of it.
    pub(super) fn lowered(&mut self, value: Value) -> Attempt<Value> {
        let ty = self.config.lower_type(self.type_of(value))?;
        let body = &*self.body();
        let cast =
            body.defining_op(value).filter(|op| op.opcode() == Opcode::UnrealizedCast && op.results().len() == 1);
        Ok(match cast.map(OpRef::operands) {
            Some(&[source]) if body.value_type(source) == ty => source,
            _ => self.disguised(value, ty),
        })
    }

    pub(super) fn all_lowered(&mut self, values: &[Value]) -> Attempt<Values> {
        values.iter().map(|&value| self.lowered(value)).collect()
    }

    /// Makes the users of `old` use `new`, through a cast if their types differ.
    pub(super) fn substitute(&mut self, old: Value, new: Value) {
        let ty = self.type_of(old);
        let stand_in = self.disguised(new, ty);
        let body = self.body();
        if body.value_name(new) == Str::EMPTY && new > old {
            body.set_value_name(new, body.value_name(old));
        }
        body.replace_uses(old, stand_in);
    }

    /// Erases `old`, whose results are now `values`. Nothing may be inserted afterwards.
    pub(super) fn replace(&mut self, old: &Old, values: &[Value]) {
        let results = Values::from(self.body().op(old.id).results());
        results.iter().zip(values).for_each(|(&result, &value)| self.substitute(result, value));
        self.body().erase_op(old.id);
    }

    /// An integer constant, or a vector of equal ones.
    pub(super) fn splat(&mut self, ty: Type, number: i64) -> Value {
        self.splat_int(ty, Int::new(self.width(ty), number))
    }

    /// The same from unsigned bits.
    pub(super) fn splat_bits(&mut self, ty: Type, bits: u128) -> Value {
        self.splat_int(ty, Int::from_words(self.width(ty), &[bits as u64, (bits >> 64) as u64]))
    }

    fn splat_int(&mut self, ty: Type, number: Int) -> Value {
        let value = if self.cx.scalar_type(ty) == ty {
            self.cx.wide_int_attr(number)
        } else {
            let bytes: Vec<_> = number.bytes().collect();
            self.cx.dense_attr(ty, bytes.len(), &bytes)
        };
        let constant = self.constant(ty, value);
        self.scaffold(constant)
    }

    pub(super) fn op_with_bits(&mut self, opcode: Opcode, lhs: Value, bits: u128) -> Value {
        let ty = self.type_of(lhs);
        let rhs = self.splat_bits(ty, bits);
        self.op(opcode, lhs, rhs)
    }

    pub(super) fn compare_bits(&mut self, predicate: crate::ir::Predicate, lhs: Value, bits: u128) -> Value {
        let ty = self.type_of(lhs);
        let rhs = self.splat_bits(ty, bits);
        self.icmp(predicate, lhs, rhs)
    }

    pub(super) fn body_and_control(&mut self) -> (&Body, &mut Control) {
        (self.builder.body(), &mut self.added.control)
    }

    /// The number of bits in a scalar, or in each lane of a vector.
    pub(super) fn width(&self, ty: Type) -> u32 {
        self.cx.scalar_width(self.cx.scalar_type(ty)).unwrap_or(0)
    }

    /// A binary op with no flags.
    pub(super) fn op(&mut self, opcode: Opcode, lhs: Value, rhs: Value) -> Value {
        self.binary(opcode, lhs, rhs, Flags::empty())
    }

    /// A binary op whose second operand is a constant.
    pub(super) fn op_with(&mut self, opcode: Opcode, lhs: Value, number: i64) -> Value {
        let ty = self.type_of(lhs);
        let rhs = self.splat(ty, number);
        self.op(opcode, lhs, rhs)
    }

    /// Compares with a constant.
    pub(super) fn compare(&mut self, predicate: crate::ir::Predicate, lhs: Value, number: i64) -> Value {
        let ty = self.type_of(lhs);
        let rhs = self.splat(ty, number);
        self.icmp(predicate, lhs, rhs)
    }

    /// `value` converted by `narrow` or `widen` to a type of another width.
    pub(super) fn convert(&mut self, value: Value, ty: Type, narrow: Opcode, widen: Opcode) -> Value {
        let from = self.type_of(value);
        match self.width(ty).cmp(&self.width(from)) {
            Ordering::Less => self.cast(narrow, value, ty),
            Ordering::Equal => value,
            Ordering::Greater => self.cast(widen, value, ty),
        }
    }

    /// An integer, truncated or extended to `ty`.
    pub(super) fn resize(&mut self, value: Value, ty: Type, sign: Sign) -> Value {
        self.convert(value, ty, Opcode::Trunc, if sign == Sign::Signed { Opcode::SExt } else { Opcode::ZExt })
    }
}

/// The number that a value is known to be, before or after its lowering.
pub(super) fn constant_int(body: &Body, value: Value) -> Option<i64> {
    let mut op = body.defining_op(value)?;
    if let (Opcode::UnrealizedCast, &[source]) = (op.opcode(), op.operands()) {
        op = body.defining_op(source)?;
    }
    op.int_attr("value").filter(|_| matches!(op.opcode(), Opcode::ArithConstant | Opcode::Constant))
}

/// A body that holds one symbol, with an empty region.
pub(super) fn new_symbol(cx: &Context, new: NewOp<'_>) -> Body {
    let mut body = Body::new(cx);
    let root = body.append_op(Body::TOP, new);
    body.add_region(root);
    body
}

/// `attrs` without some of its entries.
pub(super) fn without(cx: &Context, attrs: Attr, names: &[&str]) -> Attr {
    names.iter().fold(attrs, |attrs, name| cx.with_entry(attrs, name, None))
}

/// The attribute for a case of an enumeration, which is absent if that case is the default.
pub(super) fn case(cx: &Context, enumeration: &crate::dialect::Enumeration, keyword: &str) -> Option<Attr> {
    enumeration.attr(cx, enumeration.value(keyword.as_bytes())?)
}

/// `#llvm.memory_effects<…>` with the same access, such as `read`, to every kind of memory.
pub(super) fn memory_effects(cx: &Context, access: &str) -> Attr {
    let kinds = ["other", "argMem", "inaccessibleMem", "errnoMem", "targetMem0", "targetMem1"];
    cx.dialect_attr("llvm.memory_effects", kinds.map(|kind| (kind, cx.keyword_attr(access))))
}
