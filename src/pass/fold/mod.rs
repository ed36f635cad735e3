//! The folders: each looks at one op and its operands, changes nothing, and says what simpler thing the op is.
//!
//! A fold may make a result more defined, never less. What LLVM calls poison or undefined behaviour folds to poison.

mod aggregate;
mod bits;
mod cast;
mod float;
mod identity;
mod integer;
mod lanes;

use smallvec::SmallVec;

pub(super) use self::lanes::scalar;
use self::lanes::{Lane, Lanes, MAX_BITS};
use super::constants::Leaf;
use crate::dialect::Traits;
use crate::ir::{Attr, Body, DataLayout, Flags, Gep, Int, OpRef, Opcode, Value};

/// What an op with one result simplifies to.
pub(super) enum Folded {
    Value(Value),
    Constant(Leaf),
    /// Another way to compute the same result.
    Rewrite(Rewrite),
}

pub(super) struct Rewrite {
    pub opcode: Opcode,
    pub operands: SmallVec<[Value; 4]>,
    pub flags: Flags,
    pub attrs: Attr,
}

impl Rewrite {
    fn of(op: OpRef<'_>) -> Self {
        Self { opcode: op.opcode(), operands: op.operands().into(), flags: op.flags(), attrs: op.attrs() }
    }

    fn operands(self, operands: &[Value]) -> Self {
        Self { operands: operands.into(), ..self }
    }
}

impl From<Value> for Folded {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl From<Leaf> for Folded {
    fn from(leaf: Leaf) -> Self {
        Self::Constant(leaf)
    }
}

impl From<Rewrite> for Folded {
    fn from(rewrite: Rewrite) -> Self {
        Self::Rewrite(rewrite)
    }
}

pub(super) fn fold(op: OpRef<'_>, layout: &DataLayout) -> Option<Folded> {
    use Opcode as O;
    if !op.is(Traits::PURE) || !op.opcode().is_llvm() || is_marked(op) {
        return None;
    }
    if let Some(lanes) = evaluate(op) {
        return lanes.into_leaf(op.context(), op.result_type()).map(Folded::from);
    }
    match op.opcode() {
        O::Add | O::Sub | O::Mul | O::UDiv | O::SDiv | O::URem | O::SRem => identity::binary(op),
        O::And | O::Or | O::Xor | O::Shl | O::LShr | O::AShr => identity::binary(op),
        O::SMax | O::SMin | O::UMax | O::UMin => identity::binary(op),
        O::FNeg | O::ByteSwap | O::BitReverse => identity::involution(op),
        O::ICmp => identity::comparison(op),
        O::Select => identity::select(op),
        O::Freeze => identity::freeze(op),
        O::Expect | O::ExpectWithProbability => scalar(op.body(), op.operands()[0]).map(|_| op.operands()[0].into()),
        O::Gep => cast::gep(Gep::of(op)?),
        O::RtBitcast | O::PtrToAddr => None,
        _ if op.is(Traits::CAST) => cast::cast(op, layout),
        O::ExtractValue => aggregate::extract_value(op),
        O::InsertValue => aggregate::insert_value(op),
        O::ExtractElement => aggregate::extract_element(op),
        O::InsertElement => aggregate::insert_element(op),
        O::ShuffleVector => aggregate::shuffle(op),
        _ => aggregate::reduction(op),
    }
}

/// Whether the op builds an aggregate or a vector, whose users' folders look through it at its operands.
pub(super) fn is_transparent(op: OpRef<'_>) -> bool {
    let is_scalar = |ty| op.context().scalar_type(ty) == ty && op.context().member_type(ty, 0).is_none();
    op.is(Traits::PURE) && !is_scalar(op.result_type())
}

/// The result of an op that works lane by lane, if its operands are constants or one of them is poison.
fn evaluate(op: OpRef<'_>) -> Option<Lanes> {
    let (integer, float) = (integer::evaluator(op.opcode()), float::evaluator(op.opcode()));
    if integer.is_none() && float.is_none() {
        return None;
    }
    if op.operands().iter().any(|&operand| is_poison(op.body(), operand)) {
        return Some(Lanes([None].into()));
    }
    let cx = op.context();
    let is_sound = |lane: &Lane| {
        let width = cx.scalar_width(cx.scalar_type(op.result_type()));
        lane.as_ref().is_none_or(|bits| Some(bits.width()) == width)
    };
    // MLIR does not check the result type of every intrinsic.
    map_lanes(op, |args| integer.map(|evaluate| evaluate(op, args)).or_else(|| float?(op, args)).filter(is_sound))
}

/// Applies `evaluate` to each lane of constant operands. A poison lane stays poison.
fn map_lanes(op: OpRef<'_>, evaluate: impl Fn(&[Int]) -> Option<Lane>) -> Option<Lanes> {
    let operands: SmallVec<[Lanes; 3]> =
        op.operands().iter().map(|&operand| Lanes::of(op.body(), operand)).collect::<Option<_>>()?;
    let count = operands.iter().map(|lanes| lanes.0.len()).max().filter(|_| integer::result_width(op) <= MAX_BITS)?;
    let lane = |at| {
        let args: Option<SmallVec<[Int; 3]>> = operands.iter().map(|lanes| lanes.get(at).clone()).collect();
        args.map_or(Some(None), |args| evaluate(&args))
    };
    (0..count).map(lane).collect::<Option<_>>().map(Lanes)
}

/// Whether an attribute gives the op another meaning than its opcode's; see `docs/format.md`.
pub(super) fn is_marked(op: OpRef<'_>) -> bool {
    match op.opcode() {
        Opcode::Gep => op.has_attr("rt.inrange") || op.has_attr("rt.splat_indices"),
        Opcode::PtrToInt => op.has_attr("rt.ptrtoaddr"),
        Opcode::ExtractValue => op.has_attr("rt.ptrauth"),
        Opcode::Poison => op.has_attr("rt.zero"),
        _ => op.has_attr("rt.op_bundle_sizes"),
    }
}

/// The op that defines a value, if it means what its opcode says.
fn producer(body: &Body, value: Value) -> Option<OpRef<'_>> {
    body.defining_op(value).filter(|&op| !is_marked(op))
}

fn is_poison(body: &Body, value: Value) -> bool {
    producer(body, value).is_some_and(|op| op.opcode() == Opcode::Poison)
}
