//! Running totals along one dimension.

use super::build::{blank, broadcast, extract, insert, inverse, transpose};
use crate::convert::{Attempt, Old, Rewriter};
use crate::dialects::vector::combine::Combine;
use crate::dialects::vector::key;
use crate::dialects::vector::shape::{dims, positions};
use crate::ir::Attr;

pub(crate) fn scan(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let (op, shape) = (r.original(old), dims(r.cx, old.operand_types[0]));
    let (combine, along) =
        (Combine::of(op).expect("the op is verified"), op.int_attr(key::REDUCTION_DIM).unwrap_or(0) as usize);
    let is_inclusive = op.attr(key::INCLUSIVE) == Some(Attr::TRUE);
    let mut order: Vec<_> = (0..shape.len()).collect();
    order.sort_by_key(|&at| at != along);
    let source = transpose(r, old.operands[0], &order);

    // Only an exclusive scan starts from the initial value, and its terms lag by one.
    let mut total = if is_inclusive { extract(r, source, &[0]) } else { extract(r, old.operands[1], &[]) };
    let mut totals = blank(r, r.type_of(source));
    for place in positions(&shape[along..=along])? {
        if place[0] > 0 {
            let term = extract(r, source, &[place[0] - i64::from(!is_inclusive)]);
            total = combine.apply(r, total, term);
        }
        totals = insert(r, total, totals, &place);
    }
    let results = [transpose(r, totals, &inverse(&order)), broadcast(r, total, dims(r.cx, old.result_types[1]))];
    r.replace(old, &results);
    Ok(())
}
