//! Constants that are ops. Each is made when something needs it, so that an aggregate is built in one step.

use cranelift_entity::SecondaryMap;

use super::instruction::Operands;
use super::literals::{MEMBER_SIZE, sequence, within_limit};
use super::{Exporter, Made};
use crate::dialects::llvm::key;
use crate::ir::def::Traits;
use crate::ir::{Body, Int, OpRef, Opcode, TypeData, Value};
use crate::llvm::sys::{self, Parts, Slice, ValueKind, Words};
use crate::llvm::tables::opcode_to_llvm;

#[derive(Clone, Copy, Default)]
enum State<'c> {
    #[default]
    Unasked,
    Open,
    Made(sys::Value<'c>),
}

/// The constants of one body.
pub(super) struct Constants<'a, 'c> {
    body: &'a Body,
    states: SecondaryMap<Value, State<'c>>,
}

/// An aggregate that is `value`, or else has these members if there are any.
struct Draft<'c> {
    value: sys::Value<'c>,
    members: Vec<Draft<'c>>,
}

impl<'c> Draft<'c> {
    fn of(value: sys::Value<'c>) -> Self {
        Self { value, members: Vec::new() }
    }

    /// `spelled` counts the members of the whole draft, beyond one for each insertion.
    fn set(&mut self, op: OpRef<'_>, position: &[i64], value: sys::Value<'c>, spelled: &mut i64) -> Made<()> {
        const NO_MEMBER: &str = "the aggregate has no such member";
        let (cx, mut ty, mut draft) = (op.context(), op.result_type(), self);
        for &at in position {
            if draft.members.is_empty() {
                let len = match cx.type_data(ty) {
                    TypeData::Struct { fields: Some(fields), .. } => fields.len() as u64,
                    _ => sequence(cx, ty).map_or(0, |(len, _)| len),
                };
                *spelled = spelled.saturating_add_unsigned(len);
                within_limit((*spelled).max(0) as u64, MEMBER_SIZE)?;
                let members = (0..len as u32).map(|at| draft.value.member(at).map(Self::of));
                draft.members = members.collect::<Option<_>>().ok_or(NO_MEMBER)?;
            }
            ty = cx.member_type(ty, at).unwrap_or(cx.scalar_type(ty));
            draft = draft.members.get_mut(at as usize).ok_or(NO_MEMBER)?;
        }
        *draft = Self::of(value);
        Ok(())
    }

    fn finish(self) -> Made<sys::Value<'c>> {
        if self.members.is_empty() {
            return Ok(self.value);
        }
        let members = crate::llvm::with_stack(|| self.members.into_iter().map(Self::finish).collect::<Made<Vec<_>>>())?;
        Ok(self.value.ty().aggregate(Slice::new(&members)).ok_or("a member of the aggregate has the wrong type")?)
    }
}

/// The lane that an `insertelement` sets, if that is plain to see.
fn lane(op: OpRef<'_>) -> Option<i64> {
    let cx = op.context();
    let index = op.body().defining_op(op.operands()[2]).filter(|index| index.opcode() == Opcode::Constant)?;
    let TypeData::Vector { shape, .. } = cx.type_data(op.result_type()) else { return None };
    let is_exact = cx.attr_type(index.attr(key::VALUE)?) == Some(index.result_type());
    index.int_attr(key::VALUE).filter(|&lane| is_exact && !shape[0].1 && (lane as u64) < shape[0].0)
}

fn is_insertion(op: OpRef<'_>) -> bool {
    op.opcode() == Opcode::InsertValue || (op.opcode() == Opcode::InsertElement && lane(op).is_some())
}

impl<'a, 'c> Constants<'a, 'c> {
    pub(super) fn new(body: &'a Body) -> Self {
        Self { body, states: SecondaryMap::new() }
    }

    /// A value as a constant, whether or not its op is marked as one.
    pub(super) fn get(&mut self, exporter: &mut Exporter<'c>, value: Value) -> Made<sys::Value<'c>> {
        let op = self
            .body
            .defining_op(value)
            .filter(|op| op.is(Traits::PURE))
            .ok_or("a value that it needs is not a constant")?;
        if op.is(Traits::CONSTANT) {
            return exporter.leaf(op);
        }
        match self.states[value] {
            State::Made(known) => return Ok(known),
            State::Open => return Err("a constant that it needs contains itself".into()),
            State::Unasked => self.states[value] = State::Open,
        }
        let new = crate::llvm::with_stack(|| {
            if is_insertion(op) { self.insertions(exporter, op) } else { self.expression(exporter, op) }
        })?;
        self.states[value] = State::Made(new);
        Ok(new)
    }

    /// The aggregate at the end of a chain of insertions.
    fn insertions(&mut self, exporter: &mut Exporter<'c>, last: OpRef<'_>) -> Made<sys::Value<'c>> {
        let (mut chain, mut start) = (vec![last], last.operands()[0]);
        while let (State::Unasked, Some(earlier)) =
            (self.states[start], self.body.defining_op(start).filter(|&op| is_insertion(op)))
        {
            if chain.len() > self.body.op_count() {
                return Err("a constant that it needs contains itself".into());
            }
            chain.push(earlier);
            start = earlier.operands()[0];
        }
        let start = self.get(exporter, start)?;
        if start.kind() == ValueKind::Expression {
            return self.expression(exporter, last);
        }
        let (mut draft, mut spelled) = (Draft::of(start), -(chain.len() as i64));
        for &op in chain.iter().rev() {
            let member = self.get(exporter, op.operands()[1])?;
            let lane = (op.opcode() == Opcode::InsertElement).then(|| lane(op)).flatten();
            let position = if lane.is_some() { lane.as_slice() } else { op.numbers_attr(key::POSITION) };
            draft.set(op, position, member, &mut spelled)?;
        }
        draft.finish()
    }

    fn expression(&mut self, exporter: &mut Exporter<'c>, op: OpRef<'_>) -> Made<sys::Value<'c>> {
        let operands =
            op.operands().iter().map(|&operand| self.get(exporter, operand)).collect::<Made<Operands<'c>>>()?;
        if op.opcode() == Opcode::ExtractValue && op.has_attr(key::RT_PTRAUTH) {
            let fields: Vec<_> = (0..5).filter_map(|at| operands[0].member(at)).collect();
            return Ok(exporter
                .context
                .pointer(ValueKind::PtrAuth, Slice::new(&fields))
                .ok_or("'rt.ptrauth' needs five fields")?);
        }
        let form = exporter.form(op)?;
        let operands = exporter.llvm_operands(op, &form, operands)?;
        let mut parts =
            Parts { operands: Slice::new(&operands), ..form.parts(exporter.ty(op.result_type())?, op.flags()) };
        if op.opcode() == Opcode::PtrToInt && op.has_attr(key::RT_PTRTOADDR) {
            parts.details.opcode = opcode_to_llvm(Opcode::PtrToAddr);
        }
        let bound =
            |&bound| Some(Int::new(exporter.target.index_width(operands.first()?.ty()), exporter.cx.as_i64(bound)?));
        let bounds: Vec<_> = op.items_attr(key::RT_INRANGE).iter().filter_map(bound).collect();
        let bounds: Vec<_> = bounds.iter().map(Words::new).collect();
        let new = exporter.target.expression(&parts, Slice::new(&bounds));
        let new = new.ok_or_else(|| format!("LLVM cannot make a constant of '{}' on these operands", op.name()))?;
        Ok(if exporter.is_imported { new } else { exporter.target.fold(new) })
    }
}

impl<'c> Exporter<'c> {
    /// A constant that is one op with no operands.
    #[inline]
    pub(super) fn leaf(&mut self, op: OpRef<'_>) -> Made<sys::Value<'c>> {
        let key = (op.opcode(), op.attrs(), op.result_type());
        if let Some(&known) = self.leaves.get(&key).filter(|_| op.opcode() != Opcode::BlockAddress) {
            return Ok(known);
        }
        let new = self.new_leaf(op)?;
        Ok(*self.leaves.entry(key).or_insert(new))
    }

    fn new_leaf(&mut self, op: OpRef<'_>) -> Made<sys::Value<'c>> {
        let ty = op.result_type();
        let (kind, target) = match op.opcode() {
            Opcode::Constant => return self.literal(op.attr(key::VALUE).ok_or("a constant has no value")?, ty),
            Opcode::Undef => return self.filler(ValueKind::Undef, ty),
            Opcode::Poison if !op.has_attr(key::RT_ZERO) => return self.filler(ValueKind::Poison, ty),
            Opcode::Poison | Opcode::Zero | Opcode::NoneToken => return self.filler(ValueKind::Zero, ty),
            Opcode::AddressOf => match self.address(op.attr(key::GLOBAL_NAME))? {
                symbol if op.has_attr(key::RT_NO_CFI) => (ValueKind::NoCfi, symbol),
                symbol if op.has_attr(key::RT_DSO_LOCAL_EQUIVALENT) => (ValueKind::DsoLocalEquivalent, symbol),
                symbol => return Ok(symbol),
            },
            Opcode::DsoLocalEquivalent => (ValueKind::DsoLocalEquivalent, self.address(op.attr(key::FUNCTION_NAME))?),
            Opcode::BlockAddress => (ValueKind::BlockAddress, self.tagged_block(op)?.as_value()),
            _ => return Err(format!("LLVM has no constant for '{}'", op.name())),
        };
        Ok(self.context.pointer(kind, Slice::new(&[target])).ok_or("LLVM cannot take that address")?)
    }
}
