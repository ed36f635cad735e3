//! Reading the maps and groups that the ops hold.

use super::key;
use crate::ir::{AffineExpr, AffineMap, Attr, AttrData, Context, Key, OpRef};

/// The map in a map or a set.
pub(super) fn map_in(cx: &Context, attr: Attr) -> Option<&AffineMap> {
    cx.as_affine_map(attr).or_else(|| cx.as_affine_set(attr).map(|set| &set.map))
}

/// The map in a required property.
pub(super) fn map_of(op: OpRef<'_>, property: Key) -> &AffineMap {
    op.attr(property).and_then(|attr| map_in(op.context(), attr)).expect("the table's rules have passed")
}

/// How many operands a map takes.
pub(super) fn arity(map: &AffineMap) -> usize {
    map.dimensions as usize + map.symbols as usize
}

/// The place of a dimension or a symbol among the operands of a map.
pub(super) fn position(map: &AffineMap, leaf: &AffineExpr) -> usize {
    match *leaf {
        AffineExpr::Symbol(symbol) => map.dimensions as usize + symbol as usize,
        AffineExpr::Dimension(dimension) => dimension as usize,
        _ => unreachable!("only dimensions and symbols are operands"),
    }
}

/// One side of the bounds of an `affine.parallel`.
#[derive(Clone, Copy)]
pub(super) struct Side {
    pub map: Key,
    pub groups: Key,
    /// How several expressions for one bound combine.
    pub keyword: &'static str,
}

pub(super) const LOWER: Side = Side { map: key::LOWER_BOUNDS_MAP, groups: key::LOWER_BOUNDS_GROUPS, keyword: "max" };
pub(super) const UPPER: Side = Side { map: key::UPPER_BOUNDS_MAP, groups: key::UPPER_BOUNDS_GROUPS, keyword: "min" };

impl Side {
    /// The map, and its expressions for each dimension of the loop, if the groups divide them.
    pub(super) fn of(self, op: OpRef<'_>) -> Option<(&AffineMap, Vec<&[AffineExpr]>)> {
        let (cx, map) = (op.context(), op.context().as_affine_map(op.attr(self.map)?)?);
        let AttrData::Dense(ty, ref bytes) = *cx.attr_data(op.attr(self.groups)?) else { return None };
        let count = cx.element_count(ty).filter(|_| cx.scalar_type(ty) == crate::ir::Type::I32)?;
        let (mut rest, mut groups) = (&map.results[..], Vec::new());
        for &size in bytes.as_chunks().0.iter().cycle().take(count as usize) {
            let group;
            (group, rest) = rest.split_at_checked(u32::from_le_bytes(size) as usize).filter(|it| !it.0.is_empty())?;
            groups.push(group);
        }
        rest.is_empty().then_some((map, groups))
    }
}
