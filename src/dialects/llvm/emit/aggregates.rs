//! Structs, and the nested arrays that vectors of several dimensions become.

use std::iter::successors;

use crate::Diagnostic;
use crate::convert::{Attempt, Rewriter, Types, Values};
use crate::dialects::llvm::key;
use crate::ir::{NewOp, OpRef, Opcode, Type, TypeData, Value};

/// How far back a chain of `insertvalue` is searched for a member.
const SEARCH_DEPTH: usize = 64;

/// How many rows a vector of several dimensions may have, since each takes its own ops.
const MOST_ROWS: u64 = 1 << 13;

/// Makes results of the given types from scalars or from vectors of one dimension.
type RowWork<'a> = dyn FnMut(&mut Rewriter<'_>, &[Value], &[Type]) -> Attempt<Values> + 'a;

impl Rewriter<'_> {
    /// A member of an aggregate. One that was just inserted needs no op.
    pub fn member(&mut self, aggregate: Value, place: &[i64]) -> Value {
        let body = self.read();
        let insertion = |value| body.defining_op(value).filter(|op| op.opcode() == Opcode::InsertValue);
        let overlaps = |op: &OpRef<'_>| op.numbers_attr(key::POSITION).iter().zip(place).all(|(a, b)| a == b);
        let last = successors(insertion(aggregate), |op| insertion(op.operands()[0])).take(SEARCH_DEPTH).find(overlaps);
        if let Some(op) = last.filter(|op| op.numbers_attr(key::POSITION) == place) {
            return op.operands()[1];
        }
        let member = self.extract_value(aggregate, place);
        self.scaffold(member)
    }

    /// An aggregate with each member in its place.
    pub fn aggregate(&mut self, ty: Type, members: impl IntoIterator<Item = (impl AsRef<[i64]>, Value)>) -> Value {
        let mut aggregate = self.poison(ty);
        for (place, member) in members {
            self.scaffold(aggregate);
            aggregate = self.insert_value(aggregate, member, place.as_ref());
        }
        self.scaffold(aggregate)
    }

    /// Applies an elementwise op to lowered `operands` of any shape, for results of the lowered `types`. `work` gets
    /// the innermost vectors in turn, or else the operands as they are.
    pub fn each_row(&mut self, operands: &[Value], types: &[Type], work: &mut RowWork<'_>) -> Attempt<Values> {
        let TypeData::Array { len, element } = *self.cx.type_data(types[0]) else { return work(self, operands, types) };
        if self.row_count(types[0]) > MOST_ROWS {
            let row =
                self.cx.type_text(self.cx.nested_types(element).find(|&ty| self.row_count(ty) == 0).unwrap_or(element));
            return Err(Diagnostic::error(format!(
                "cannot lower an op on this many rows of '{row}': the limit is {MOST_ROWS} rows"
            )));
        }
        let inner_types: Types = types.iter().filter_map(|&ty| self.cx.member_type(ty, 0)).collect();
        let mut rows = Vec::new();
        for at in 0..len as i64 {
            let inner: Values = operands.iter().map(|&operand| self.member(operand, &[at])).collect();
            rows.push(self.each_row(&inner, &inner_types, work)?);
        }
        let mut results = Values::new();
        for (position, &ty) in types.iter().enumerate() {
            results.push(self.aggregate(ty, rows.iter().zip(0..).map(|(row, at)| ([at], row[position]))));
        }
        Ok(results)
    }

    /// Each level of the nested arrays costs ops, even one of length 1.
    fn row_count(&self, ty: Type) -> u64 {
        let TypeData::Array { len, element } = *self.cx.type_data(ty) else { return 0 };
        len.saturating_mul(self.row_count(element).saturating_add(1))
    }

    /// A scalar in every lane of `ty`, which is a vector of one dimension or the scalar's own type.
    pub fn in_each_lane(&mut self, scalar: Value, ty: Type) -> Value {
        let Some((lanes, _)) = self.cx.vector_lanes(ty) else { return scalar };
        let (empty, first) = (self.poison(ty), self.splat(Type::I32, 0));
        let one_lane = self.value(NewOp::new(Opcode::InsertElement).operands(&[empty, scalar, first]), ty);
        let attrs = self.cx.dict_attr([(key::MASK, self.cx.dense_array_attr(Type::I32, (0..lanes).map(|_| 0)))]);
        self.value(NewOp::new(Opcode::ShuffleVector).operands(&[one_lane, empty]).attrs(attrs), ty)
    }
}
