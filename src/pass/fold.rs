//! The hooks by which an op says what simpler thing it is. They look at the op and its operands, and change nothing.
//!
//! A fold may make a result more defined, never less.

use smallvec::SmallVec;

use crate::analysis::bits::{self, Sign};
use crate::analysis::literal::{MAX_BITS, NARROW_INDEX};
use crate::analysis::{Lane, Lanes, Literal};
use crate::ir::{Attr, DataLayout, Flags, Int, OpRef, Opcode, Type, Value};

/// The hook for the identities of an op that has one result and can go if that is unused.
///
/// ```
/// use rtranslate::ir::def::{OpDef, op};
/// use rtranslate::pass::Fold;
///
/// const MIN: OpDef = op("A:int, A -> A").pure().on(&Fold(|op, _| match *op.operands() {
///     [lhs, rhs] if lhs == rhs => Some(lhs.into()),
///     _ => None,
/// }));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Fold(pub fn(OpRef<'_>, &DataLayout) -> Option<Folded>);

/// What the result of an op simplifies to. `.into()` makes each.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Folded {
    /// A value that is there already.
    Value(Value),
    /// A constant, which the op's dialect [materialises](super::Materialize). If it cannot, the op stays.
    Constant(Literal),
    /// Another way to compute the same result. It must be a step towards an end, since it is folded in turn.
    Rewrite(Rewrite),
}

/// What an op is to become. It keeps its result and its location.
#[derive(Clone, Debug)]
#[must_use]
pub struct Rewrite {
    pub(crate) opcode: Opcode,
    pub(crate) operands: SmallVec<[Value; 4]>,
    pub(crate) flags: Flags,
    pub(crate) attrs: Attr,
}

impl Rewrite {
    /// The op as it is.
    pub fn of(op: OpRef<'_>) -> Self {
        Self { opcode: op.opcode(), operands: op.operands().into(), flags: op.flags(), attrs: op.attrs() }
    }

    /// Replaces the opcode.
    pub fn opcode(self, opcode: Opcode) -> Self {
        Self { opcode, ..self }
    }

    /// Replaces the operands.
    pub fn operands(self, operands: &[Value]) -> Self {
        Self { operands: operands.into(), ..self }
    }

    /// Replaces the flags.
    pub fn flags(self, flags: Flags) -> Self {
        Self { flags, ..self }
    }

    /// Replaces the dictionary of attributes.
    pub fn attrs(self, attrs: Attr) -> Self {
        Self { attrs, ..self }
    }
}

impl From<Value> for Folded {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl From<Literal> for Folded {
    fn from(literal: Literal) -> Self {
        Self::Constant(literal)
    }
}

impl From<Rewrite> for Folded {
    fn from(rewrite: Rewrite) -> Self {
        Self::Rewrite(rewrite)
    }
}

/// One lane of an op whose operands are all known.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Inputs<'a> {
    /// The op, for its flags, attributes and types.
    pub op: OpRef<'a>,
    /// The bits of that lane of each operand.
    pub args: &'a [Int],
    /// Which result is asked for.
    pub result: usize,
    /// How many bits it has.
    pub width: u32,
}

/// Computes one lane: `Some(Some(bits))`, `Some(None)` for poison or undefined behaviour, or `None` to decline.
pub type Evaluator = fn(Inputs<'_>) -> Option<Lane>;

/// The hook that computes an op on numbers, for `canonicalize` and `sccp`.
///
/// They apply it to each lane of vectors, and make the result poison where an operand is. If the op has an `index`
/// they try it at several widths, and keep only a result that is right for all.
///
/// ```
/// use rtranslate::ir::Int;
/// use rtranslate::ir::def::{OpDef, op};
/// use rtranslate::pass::Evaluate;
///
/// const HALF: OpDef =
///     op("A:ints -> A").pure().on(&Evaluate::With(|it| Some(Some(Int::new(it.width, it.args[0].to_i64()? / 2)))));
/// ```
#[derive(Clone, Copy, Debug)]
pub enum Evaluate {
    /// For one op.
    With(Evaluator),
    /// For a whole dialect: the evaluator of each op that has one.
    Table(fn(OpRef<'_>) -> Option<Evaluator>),
}

impl Evaluate {
    /// The evaluator of an op, if it has one.
    pub fn of(op: OpRef<'_>) -> Option<Evaluator> {
        match *op.opcode().hook()? {
            Self::With(evaluator) => Some(evaluator),
            Self::Table(choose) => choose(op),
        }
    }

    /// One result of an op whose operands have these lanes.
    pub fn lanes(
        op: OpRef<'_>,
        evaluator: impl Fn(Inputs<'_>) -> Option<Lane>,
        operands: &[Lanes],
        result: usize,
        layout: &DataLayout,
    ) -> Option<Lanes> {
        let (cx, body) = (op.context(), op.body());
        let element = cx.scalar_type(body.value_type(op.results()[result]));
        let width = cx.scalar_width(element).filter(|&width| width <= MAX_BITS)?;
        let is_index = |value: Value| cx.scalar_type(body.value_type(value)) == Type::INDEX;
        let has_index = element == Type::INDEX || op.operands().iter().any(|&operand| is_index(operand));
        let other_widths = if has_index { &[NARROW_INDEX, layout.index_width()][..] } else { &[] };

        let mut lanes = SmallVec::new();
        for at in 0..operands.iter().map(|lanes| lanes.0.len()).max()? {
            let args: Option<SmallVec<[Int; 3]>> = operands.iter().map(|lanes| lanes.get(at).clone()).collect();
            let Some(args) = args else {
                lanes.push(None);
                continue;
            };
            let lane = evaluator(Inputs { op, args: &args, result, width })?;
            // MLIR does not check the result type of every intrinsic.
            if lane.as_ref().is_some_and(|bits| bits.width() != width) {
                return None;
            }
            for &index_width in other_widths {
                let resized = |bits: &Int, value| match is_index(value) {
                    true => bits::resize(bits, index_width, Sign::Signed),
                    false => bits.clone(),
                };
                let args: SmallVec<[Int; 3]> = args.iter().zip(op.operands()).map(|(a, &b)| resized(a, b)).collect();
                let width = if element == Type::INDEX { index_width } else { width };
                let expected = lane.as_ref().map(|bits| resized(bits, op.results()[result]));
                if evaluator(Inputs { op, args: &args, result, width })? != expected {
                    return None;
                }
            }
            lanes.push(lane);
        }
        Some(Lanes(lanes))
    }

    /// Each result of an op, if it has an evaluator and `known` gives all its operands, or poison for one.
    pub fn literals(
        op: OpRef<'_>,
        known: impl Fn(Value) -> Option<Literal>,
        layout: &DataLayout,
    ) -> Option<SmallVec<[Literal; 2]>> {
        let (cx, body) = (op.context(), op.body());
        let literals: SmallVec<[_; 3]> = op.operands().iter().map(|&operand| known(operand)).collect();
        if literals.contains(&Some(Literal::Poison)) {
            return Self::of(op).map(|_| op.results().iter().map(|_| Literal::Poison).collect());
        }
        let evaluator = Some(op).filter(|_| !literals.contains(&None)).and_then(Self::of)?;
        let typed = literals.iter().zip(op.operands());
        let operands: SmallVec<[Lanes; 3]> = typed
            .map(|(&literal, &value)| Lanes::of_literal(cx, literal?, body.value_type(value)))
            .collect::<Option<_>>()?;
        let literal = |(at, &result)| {
            Self::lanes(op, evaluator, &operands, at, layout)?.into_literal(cx, body.value_type(result))
        };
        op.results().iter().enumerate().map(literal).collect()
    }
}
