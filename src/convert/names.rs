//! Keeping the names of values distinct when regions merge and an op's results part.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Body, Str, Value};

/// Gives each later value of a name a suffix: `%i`, `%i_1`, `%i_2`. Results such as `%pair:2` count as one value.
pub(super) fn make_distinct(body: &mut Body) {
    let mut groups: Vec<&[Value]> = Vec::new();
    for op in body.walk() {
        groups.extend(op.results().chunk_by(|&a, &b| body.value_name(a) == body.value_name(b)));
        let blocks = op.regions().iter().flat_map(|&region| body.blocks(region));
        groups.extend(blocks.flat_map(|block| body.block_args(block).chunks(1)));
    }
    let mut taken = FxHashSet::default();
    let mut repeated = Vec::new();
    for group in groups {
        let name = body.value_name(group[0]);
        if name != Str::EMPTY && !taken.insert(name) {
            repeated.push(group);
        }
    }

    let (cx, mut suffixes, mut renamed) = (body.context(), FxHashMap::default(), Vec::new());
    for group in repeated {
        let name = body.value_name(group[0]);
        let numbers = suffixes.entry(name).or_insert(1_u64..);
        let mut candidates = numbers.map(|number| cx.str([cx.bytes(name), format!("_{number}").as_bytes()].concat()));
        let fresh = candidates.find(|&candidate| taken.insert(candidate)).unwrap_or(Str::EMPTY);
        renamed.extend(group.iter().map(|&value| (value, fresh)));
    }
    for (value, name) in renamed {
        body.set_value_name(value, name);
    }
}
