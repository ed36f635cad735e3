//! How the generic form's one list of operands divides among an op and its successors.

use std::iter::once;

use crate::dialect::{Edges, memref};
use crate::ir::{Attr, Context, OpRef, Opcode, Type, Value};

const SIZES: &str = "operandSegmentSizes";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::text) enum Segments {
    /// All operands are the op's own.
    Whole,
    /// All go to the one successor.
    Branch,
    /// The op's own, then those of each of two successors.
    Conditional,
    /// The op's own, the default's, then those of all cases.
    Switch,
    /// The op's own, then those of each successor, which this attribute counts.
    Counted(&'static str),
    /// The arguments, those of each successor, then those of all bundles.
    Call,
    /// All are the op's own, in groups whose sizes follow from its types and its other attributes.
    Groups,
}

/// Where the successors' arguments are among the operands.
pub(in crate::text) struct Division {
    pub start: usize,
    pub counts: Vec<usize>,
}

impl Segments {
    pub(in crate::text) fn of(opcode: Opcode) -> Self {
        match (opcode, opcode.def().edges) {
            (Opcode::Call | Opcode::CallIntrinsic | Opcode::Invoke, _) => Self::Call,
            (Opcode::MemRefAlloc | Opcode::MemRefAlloca, _) => Self::Groups,
            (Opcode::MemRefSubView | Opcode::MemRefReinterpretCast, _) => Self::Groups,
            (Opcode::Foreign, _) | (_, Edges::Exactly(0)) => Self::Whole,
            (Opcode::IndirectBr, _) => Self::Counted("indbr_operand_segments"),
            _ if opcode.dialect() == "rt" => Self::Counted("edge_args"),
            (_, Edges::Exactly(1)) => Self::Branch,
            (_, Edges::Exactly(_)) => Self::Conditional,
            (_, Edges::AtLeast(_)) => Self::Switch,
        }
    }

    /// The attributes that state the division. The IR does not keep them.
    pub(in crate::text) fn attribute_names(self) -> impl Iterator<Item = &'static str> {
        let names = match self {
            Self::Whole | Self::Branch => [None, None],
            Self::Conditional | Self::Call | Self::Groups => [Some(SIZES), None],
            Self::Switch => [Some(SIZES), Some("case_operand_segments")],
            Self::Counted(name) => [Some(name), None],
        };
        names.into_iter().flatten()
    }

    /// How many of an op's own operands come after its successors' arguments.
    fn trailing(self, op: OpRef<'_>) -> usize {
        let sizes = if self == Self::Call { op.numbers_attr("op_bundle_sizes") } else { &[] };
        sizes.iter().fold(0usize, |sum, &size| sum.saturating_add(size as usize)).min(op.operands().len())
    }

    /// The generic form's operands.
    pub(in crate::text) fn operands<'a>(self, op: OpRef<'a>) -> impl Iterator<Item = Value> + use<'a> {
        let (before, after) = op.operands().split_at(op.operands().len() - self.trailing(op));
        before.iter().chain(op.edges().iter().flat_map(move |&edge| op.body().edge_args(edge))).chain(after).copied()
    }

    /// `attrs` with the attributes that state an op's division.
    pub(in crate::text) fn state(self, op: OpRef<'_>, attrs: Attr) -> Attr {
        let counts = || op.edges().iter().map(|&edge| op.body().edge_args(edge).len());
        let (own, trailing) = (op.operands().len(), self.trailing(op));
        let lists: [Vec<usize>; 2] = match self {
            Self::Whole | Self::Branch => return attrs,
            Self::Counted(_) if op.opcode() != Opcode::IndirectBr && counts().all(|count| count == 0) => return attrs,
            Self::Counted(_) => [counts().collect(), vec![]],
            Self::Groups => [memref::operand_groups(op), vec![]],
            Self::Conditional => [once(own).chain(counts()).collect(), vec![]],
            Self::Call => [once(own - trailing).chain(counts()).chain([trailing]).collect(), vec![]],
            Self::Switch => [vec![own, counts().take(1).sum(), counts().skip(1).sum()], counts().skip(1).collect()],
        };
        let cx = op.context();
        self.attribute_names().zip(lists).fold(attrs, |attrs, (name, list)| {
            let sizes = cx.dense_array_attr(Type::I32, list.into_iter().map(|size| size as i64));
            cx.with_entry(attrs, name, Some(sizes))
        })
    }

    /// Reads the division from the generic form's attributes, or says what is wrong with them.
    pub(in crate::text) fn read(
        self,
        cx: &Context,
        attrs: Attr,
        operands: usize,
        edges: usize,
    ) -> Result<Division, String> {
        let list = |name: &str, len: usize| {
            let attr = match cx.entry(attrs, name) {
                Some(attr) => attr,
                None if operands == 0 => return Ok(vec![0; len]),
                None => return Err(format!("requires dense i32 array attribute '{name}'")),
            };
            let sizes: Result<Vec<_>, _> = cx.numbers(attr).iter().map(|&size| u32::try_from(size)).collect();
            let sizes = sizes.map_err(|_| format!("'{name}' attribute cannot have negative elements"))?;
            if sizes.len() != len {
                return Err(format!("'{name}' attribute must have {len} elements, but got {}", sizes.len()));
            }
            Ok(sizes.into_iter().map(|size| size as usize).collect::<Vec<_>>())
        };
        let mismatch = |name: &str, count: usize, total: usize| {
            format!(
                "operand count ({count}) does not match with the total size ({total}) specified in attribute '{name}'"
            )
        };
        let exact = |name: &str, len: usize, count: usize| {
            let sizes = list(name, len)?;
            let total = sizes.iter().sum();
            if total == count { Ok(sizes) } else { Err(mismatch(name, count, total)) }
        };
        let (start, counts) = match self {
            Self::Whole | Self::Groups => (operands, vec![0; edges]),
            Self::Branch => (0, once(operands).chain(std::iter::repeat(0)).take(edges).collect()),
            Self::Counted(name) if cx.entry(attrs, name).is_none() => (operands, vec![0; edges]),
            Self::Counted(name) => {
                let counts = list(name, edges)?;
                let total = counts.iter().sum();
                (operands.checked_sub(total).ok_or_else(|| mismatch(name, operands, total))?, counts)
            }
            Self::Conditional | Self::Call => {
                let sizes = exact(SIZES, 1 + edges + usize::from(self == Self::Call), operands)?;
                (sizes[0], sizes[1..=edges].to_vec())
            }
            Self::Switch => {
                let sizes = exact(SIZES, 3, operands)?;
                let cases = exact("case_operand_segments", edges.saturating_sub(1), sizes[2])?;
                (sizes[0], once(sizes[1]).chain(cases).take(edges).collect())
            }
        };
        Ok(Division { start, counts })
    }
}
