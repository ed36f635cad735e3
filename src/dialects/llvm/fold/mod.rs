//! The folds of LLVM's ops. What LLVM calls poison or undefined behaviour folds to poison.
//!
//! A dialect whose ops mean what some of these do gets their folds through [`Like`] and [`evaluate_as`].

mod aggregate;
pub(crate) mod cast;
mod float;
pub(crate) mod identity;
pub(crate) mod integer;
mod lanes;

use std::ops::Deref;

use smallvec::SmallVec;

use crate::analysis::{Lane, Lanes, Literal, scalar};
use crate::dialects::llvm::key;
use crate::ir::def::Traits;
use crate::ir::{Attr, Body, Context, DataLayout, Gep, OpRef, Opcode, Value};
use crate::pass::{Evaluate, Fold, Folded, Inputs, Materialize};

pub(super) const FOLD: Fold = Fold(fold);
pub(super) const MATERIALIZE: Materialize = Materialize::By(|cx, literal, _| Some(constant_op(cx, literal)));
pub(super) const EVALUATE: Evaluate = Evaluate::Table(|op| {
    (can_evaluate(op.opcode()) && !is_marked(op)).then_some(|inputs| evaluate_as(inputs.op.opcode(), inputs))
});

/// The op and the attributes for a constant.
pub(super) fn constant_op(cx: &Context, literal: Literal) -> (Opcode, Attr) {
    match literal {
        Literal::Value(value) => (Opcode::Constant, cx.dict_attr([(key::VALUE, value)])),
        Literal::Zero => (Opcode::Zero, Attr::EMPTY_DICT),
        Literal::Undef => (Opcode::Undef, Attr::EMPTY_DICT),
        Literal::Poison => (Opcode::Poison, Attr::EMPTY_DICT),
    }
}

/// An op of any dialect, seen as the LLVM op that means the same.
#[derive(Clone, Copy)]
pub(crate) struct Like<'a> {
    op: OpRef<'a>,
    opcode: Opcode,
    counterpart: fn(Opcode) -> Option<Opcode>,
}

impl<'a> Like<'a> {
    pub(crate) fn new(op: OpRef<'a>, counterpart: fn(Opcode) -> Option<Opcode>) -> Option<Self> {
        Some(Self { op, opcode: counterpart(op.opcode())?, counterpart })
    }

    fn opcode(self) -> Opcode {
        self.opcode
    }

    /// The op that defines a value, seen in the same way.
    fn producer(self, value: Value) -> Option<Self> {
        Self::new(producer(self.op.body(), value)?, self.counterpart)
    }

    /// The identities that hold in every dialect.
    pub(crate) fn fold(self) -> Option<Folded> {
        use Opcode as O;
        match self.opcode {
            O::Add | O::Sub | O::Mul | O::UDiv | O::SDiv | O::URem | O::SRem => identity::binary(self),
            O::And | O::Or | O::Xor | O::Shl | O::LShr | O::AShr => identity::binary(self),
            O::SMax | O::SMin | O::UMax | O::UMin => identity::binary(self),
            O::FAdd | O::FSub | O::FMul | O::FDiv => float::identity(self),
            O::FNeg | O::ByteSwap | O::BitReverse => identity::involution(*self),
            O::ICmp => identity::comparison(self),
            O::Select => identity::select(*self),
            O::Trunc | O::ZExt | O::SExt | O::FpExt | O::FpTrunc | O::Bitcast => cast::number_pair(self),
            _ => None,
        }
    }
}

impl<'a> Deref for Like<'a> {
    type Target = OpRef<'a>;

    fn deref(&self) -> &OpRef<'a> {
        &self.op
    }
}

/// One lane of an op, seen as the LLVM op that means the same.
#[derive(Clone, Copy)]
struct Scalar<'a> {
    op: OpRef<'a>,
    opcode: Opcode,
    /// That of the result.
    width: u32,
}

impl Scalar<'_> {
    fn opcode(self) -> Opcode {
        self.opcode
    }
}

impl<'a> Deref for Scalar<'a> {
    type Target = OpRef<'a>;

    fn deref(&self) -> &OpRef<'a> {
        &self.op
    }
}

pub(crate) fn can_evaluate(opcode: Opcode) -> bool {
    integer::evaluator(opcode).is_some() || float::evaluator(opcode).is_some()
}

/// Computes a lane as the LLVM op `opcode` would.
pub(crate) fn evaluate_as(opcode: Opcode, inputs: Inputs<'_>) -> Option<Lane> {
    let op = Scalar { op: inputs.op, opcode, width: inputs.width };
    match integer::evaluator(opcode) {
        Some(evaluate) => Some(evaluate(op, inputs.args)),
        None => float::evaluator(opcode)?(op, inputs.args),
    }
}

fn fold(op: OpRef<'_>, layout: &DataLayout) -> Option<Folded> {
    use Opcode as O;
    if !op.is(Traits::PURE) || is_marked(op) {
        return None;
    }
    match op.opcode() {
        O::Freeze => identity::freeze(op),
        O::Expect | O::ExpectWithProbability => scalar(op.body(), op.operands()[0]).map(|_| op.operands()[0].into()),
        O::Gep => cast::gep(Gep::of(op)?),
        O::RtBitcast | O::PtrToAddr => None,
        O::ExtractValue => aggregate::extract_value(op),
        O::InsertValue => aggregate::insert_value(op),
        O::ExtractElement => aggregate::extract_element(op),
        O::InsertElement => aggregate::insert_element(op),
        O::ShuffleVector => aggregate::shuffle(op),
        _ if let Some(lanes) = evaluate_vector(op, layout) => {
            lanes.into_literal(op.context(), op.result_type()).map(Folded::from)
        }
        _ => cast::cast(op, layout).or_else(|| Like::new(op, Some)?.fold()).or_else(|| aggregate::reduction(op)),
    }
}

/// Evaluates an op on vectors that are built lane by lane, which no one constant op states.
fn evaluate_vector(op: OpRef<'_>, layout: &DataLayout) -> Option<Lanes> {
    let (cx, ty) = (op.context(), op.result_type());
    let evaluator = Some(op).filter(|_| cx.scalar_type(ty) != ty).and_then(Evaluate::of)?;
    let operands: SmallVec<[Lanes; 3]> =
        op.operands().iter().map(|&operand| lanes::of(op.body(), operand)).collect::<Option<_>>()?;
    Evaluate::lanes(op, evaluator, &operands, 0, layout)
}

/// Whether an attribute gives the op another meaning than its opcode's; see `docs/format.md`.
pub(super) fn is_marked(op: OpRef<'_>) -> bool {
    match op.opcode() {
        Opcode::Gep => op.has_attr(key::RT_INRANGE) || op.has_attr(key::RT_SPLAT_INDICES),
        Opcode::PtrToInt => op.has_attr(key::RT_PTRTOADDR),
        Opcode::ExtractValue => op.has_attr(key::RT_PTRAUTH),
        Opcode::Poison => op.has_attr(key::RT_ZERO),
        _ => op.has_attr(key::RT_OP_BUNDLE_SIZES),
    }
}

/// The op that defines a value, if it means what its opcode says.
fn producer(body: &Body, value: Value) -> Option<OpRef<'_>> {
    body.defining_op(value).filter(|&op| !is_marked(op))
}

fn is_poison(body: &Body, value: Value) -> bool {
    Literal::of(body, value) == Some(Literal::Poison)
}
