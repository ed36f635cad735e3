//! Reading the operands and properties of an op that has passed its table entry.

use std::ops::Deref;

use super::key;
use super::recipe::Recipe;
use crate::ir::def::Kind;
use crate::ir::{Attr, FloatKind, Key, OpRef, Type, TypeData, Value};
use crate::verify::{Verdict, require};

pub(super) const GENERIC: u32 = 0;
pub(super) const GLOBAL: u32 = 1;
pub(super) const SHARED: u32 = 3;
pub(super) const CONSTANT: u32 = 4;
pub(super) const LOCAL: u32 = 5;
pub(super) const SHARED_CLUSTER: u32 = 7;
pub(super) const PARAMETER: u32 = 101;

#[derive(Clone, Copy)]
pub(super) struct Instruction<'a>(OpRef<'a>);

impl<'a> Deref for Instruction<'a> {
    type Target = OpRef<'a>;

    fn deref(&self) -> &OpRef<'a> {
        &self.0
    }
}

impl<'a> Instruction<'a> {
    pub(super) fn new(op: OpRef<'a>) -> Self {
        Self(op)
    }

    /// A call of `llvm.nvvm.NAME` with all the operands.
    pub(super) fn calls(self, name: impl AsRef<str>) -> Recipe {
        Recipe::intrinsic(name).values(self.operands())
    }

    pub(super) fn operand(self, group: &str) -> Value {
        self.group(group)[0]
    }

    pub(super) fn optional(self, group: &str) -> Option<Value> {
        self.group(group).first().copied()
    }

    pub(super) fn has(self, group: &str) -> bool {
        self.optional(group).is_some()
    }

    /// The operands before the last group, which is an optional `predicate`.
    pub(super) fn guarded_operands(self) -> &'a [Value] {
        &self.operands()[..self.operand_range("predicate").start]
    }

    pub(super) fn type_of(self, group: &str) -> Type {
        self.body().value_type(self.operand(group))
    }

    /// The address space of an operand, if it is a pointer.
    pub(super) fn space(self, group: &str) -> Option<u32> {
        match *self.context().type_data(self.type_of(group)) {
            TypeData::Ptr(space) => Some(space),
            _ => None,
        }
    }

    pub(super) fn is_in(self, group: &str, space: u32) -> bool {
        self.space(group) == Some(space)
    }

    pub(super) fn pointer_type(self, space: u32) -> Type {
        self.context().ty(TypeData::Ptr(space))
    }

    /// `vector<2xf16>`
    pub(super) fn half_pair(self) -> Type {
        self.context().vector_type(2, self.context().ty(TypeData::Float(FloatKind::F16)))
    }

    /// Whether a unit property is there, or a boolean one is true.
    pub(super) fn is_set(self, property: Key) -> bool {
        self.attr(property).is_some_and(|value| value != Attr::FALSE)
    }

    /// An integer property, or the number of a case. It is zero if absent.
    pub(super) fn number(self, property: Key) -> i64 {
        self.read_case(property).map(|case| case.1).or_else(|| self.int_attr(property)).unwrap_or(0)
    }

    /// The keyword of a case. It is empty if the property is optional and absent.
    pub(super) fn case(self, property: Key) -> &'static str {
        self.read_case(property).map_or("", |case| case.0)
    }

    fn read_case(self, property: Key) -> Option<(&'static str, i64)> {
        let Kind::Enum(cases) = self.opcode().def().property(property.name().as_bytes())?.kind else { return None };
        let number = cases.read(self.context(), self.attr_or_default(property)?)?;
        Some((cases.keyword(number)?, number))
    }

    /// The keyword of a case, which must be one of those that this op takes.
    pub(super) fn case_among(self, property: Key, allowed: &[&str]) -> Result<&'static str, String> {
        let case = self.case(property);
        require!(allowed.contains(&case), "requires '{property}' to be {}, not {case}", allowed.join(" or "));
        Ok(case)
    }

    /// The `m`, `n` and `k` of its `shape`. One that is not there is zero.
    pub(super) fn shape(self) -> [i64; 3] {
        let cx = self.context();
        [key::M, key::N, key::K]
            .map(|name| cx.as_i64(cx.entry(self.attr(key::SHAPE)?, name)?))
            .map(|it| it.unwrap_or(0))
    }

    pub(super) fn require_result(self, expected: Type) -> Verdict {
        let text = |ty| self.context().type_text(ty);
        let found = self.result_type();
        require!(found == expected, "must return '{}', not '{}'", text(expected), text(found));
        Ok(())
    }
}
