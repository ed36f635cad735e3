//! How the generic form's one list of operands divides among an op and its successors.

use std::iter::once;

use crate::ir::def::{Segments, Traits};
use crate::ir::{Attr, Context, Key, OpRef, Type, Value, key};

const SIZES: Key = key::OPERAND_SEGMENT_SIZES;
const CASE_SIZES: Key = Key::new("case_operand_segments");

/// Where the successors' arguments are among the operands.
pub(in crate::text) struct Division {
    pub start: usize,
    pub counts: Vec<usize>,
}

impl Segments {
    /// The attributes that state the division, and that the IR does not keep.
    pub(in crate::text) fn attribute_names(self) -> impl Iterator<Item = Key> {
        let names = match self {
            Self::Whole | Self::Sized | Self::Branch => [None, None],
            Self::Conditional | Self::Bundled => [Some(SIZES), None],
            Self::Switch => [Some(SIZES), Some(CASE_SIZES)],
            Self::Counted(name) => [Some(name), None],
        };
        names.into_iter().flatten()
    }

    /// How many of an op's own operands come after its successors' arguments.
    fn trailing(self, op: OpRef<'_>) -> usize {
        let sizes = if self == Self::Bundled { op.numbers_attr(key::OP_BUNDLE_SIZES) } else { &[] };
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
            Self::Whole | Self::Sized | Self::Branch => return attrs,
            Self::Counted(_) if op.is(Traits::UNKNOWN_TO_MLIR) && counts().all(|count| count == 0) => return attrs,
            Self::Counted(_) => [counts().collect(), vec![]],
            Self::Conditional => [once(own).chain(counts()).collect(), vec![]],
            Self::Bundled => [once(own - trailing).chain(counts()).chain([trailing]).collect(), vec![]],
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
        let list = |name: Key, len: usize| {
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
        let mismatch = |name: Key, count: usize, total: usize| {
            format!(
                "operand count ({count}) does not match with the total size ({total}) specified in attribute '{name}'"
            )
        };
        let exact = |name: Key, len: usize, count: usize| {
            let sizes = list(name, len)?;
            let total = sizes.iter().sum();
            if total == count { Ok(sizes) } else { Err(mismatch(name, count, total)) }
        };
        let (start, counts) = match self {
            Self::Whole | Self::Sized => (operands, vec![0; edges]),
            Self::Branch => (0, once(operands).chain(std::iter::repeat(0)).take(edges).collect()),
            Self::Counted(name) if cx.entry(attrs, name).is_none() => (operands, vec![0; edges]),
            Self::Counted(name) => {
                let counts = list(name, edges)?;
                let total = counts.iter().sum();
                (operands.checked_sub(total).ok_or_else(|| mismatch(name, operands, total))?, counts)
            }
            Self::Conditional | Self::Bundled => {
                let sizes = exact(SIZES, 1 + edges + usize::from(self == Self::Bundled), operands)?;
                (sizes[0], sizes[1..=edges].to_vec())
            }
            Self::Switch => {
                let sizes = exact(SIZES, 3, operands)?;
                let cases = exact(CASE_SIZES, edges.saturating_sub(1), sizes[2])?;
                (sizes[0], once(sizes[1]).chain(cases).take(edges).collect())
            }
        };
        Ok(Division { start, counts })
    }
}
