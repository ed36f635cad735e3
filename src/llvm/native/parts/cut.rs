//! Decides which part defines each symbol, and what it may know of the others'.
//!
//! Each function has a home. So that inlining is not lost at the borders, a part also gets copies of the small
//! functions and constants that it uses, and a function with one call lives with its caller.

use rustc_hash::{FxHashMap, FxHashSet};

use super::forecast::{Effort, Forecast, Sharing};
use super::graph::{Graph, Id, Kind, Linkage};

/// A part should be worth the work that each repeats.
const PART_SIZE: u64 = 6_000;
/// Up to this many parts are small; more are made only when each is [`LARGE_PART_SIZE`].
const SMALL_PARTS: u64 = 16;
const LARGE_PART_SIZE: u64 = 32_000;
const MOST_PARTS: u64 = 128;

/// What a part has of a symbol's definition.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    /// It has the definition, perhaps as other parts do.
    Defines,
    /// It has a copy for the optimiser, and another part has the definition.
    Borrows,
}

pub(super) struct Part {
    pub roles: FxHashMap<Id, Role>,
    pub size: u64,
}

pub(super) struct Cut {
    pub parts: Vec<Part>,
    /// The symbols that a part needs from another, with the part that has each.
    pub shared: FxHashMap<Id, usize>,
    /// The functions that are likely to be inlined at each call, and then dropped.
    pub vanishing: FxHashSet<Id>,
}

/// Disjoint sets of symbols, each named by its first, with their sizes.
struct Sets {
    parents: Vec<Id>,
    sizes: Vec<u64>,
}

impl Sets {
    fn find(&mut self, mut id: Id) -> Id {
        while self.parents[id] != id {
            self.parents[id] = self.parents[self.parents[id]];
            id = self.parents[id];
        }
        id
    }

    fn join_within(&mut self, first: Id, second: Id, limit: u64) {
        let (first, second) = (self.find(first), self.find(second));
        let size = self.sizes[first].saturating_add(self.sizes[second]);
        if first != second && size <= limit {
            self.parents[first.max(second)] = first.min(second);
            self.sizes[first.min(second)] = size;
        }
    }
}

/// A power of two, because most machines' cores then get equal shares.
fn usual_count(size: u64) -> u64 {
    let count = (size / PART_SIZE).min(SMALL_PARTS).max(size / LARGE_PART_SIZE).clamp(1, MOST_PARTS);
    1 << count.ilog2()
}

/// Follows references from what each part must define, to all that it needs.
struct Closure<'a> {
    graph: &'a Graph,
    sharing: Vec<Sharing>,
    /// The set that shares a home with each symbol, and each set's home once that is known.
    sets: Vec<Id>,
    homes: Vec<Option<usize>>,
    /// What must be defined wherever each symbol is.
    tied: FxHashMap<Id, Vec<Id>>,
    cut: Cut,
    to_visit: Vec<(usize, Id)>,
}

impl Closure<'_> {
    fn give(&mut self, part: usize, id: Id, role: Role) {
        if self.cut.parts[part].roles.insert(id, role).is_none() {
            self.to_visit.push((part, id));
        }
    }

    /// Has the symbol defined at its home. Data and repeated functions have none until a part asks for them.
    fn define(&mut self, id: Id, asker: usize) -> usize {
        let home = *self.homes[self.sets[id]].get_or_insert(asker);
        self.give(home, id, Role::Defines);
        home
    }

    fn refer(&mut self, part: usize, id: Id, sharing: Sharing) {
        if self.graph.symbols[id].linkage == Linkage::Declared {
            return;
        }
        if sharing == Sharing::Definition {
            return self.give(part, id, Role::Defines);
        }
        let home = self.define(id, part);
        if home != part {
            self.cut.shared.insert(id, home);
            if sharing == Sharing::Loan {
                self.give(part, id, Role::Borrows);
            }
        }
    }

    fn finish_visits(&mut self) {
        let graph = self.graph;
        while let Some((part, id)) = self.to_visit.pop() {
            for &callee in &graph.symbols[id].calls {
                self.refer(part, callee, self.sharing[callee]);
            }
            for &callee in &graph.symbols[id].constant_calls {
                if self.sharing[callee] == Sharing::LoanForConstants {
                    self.refer(part, callee, Sharing::Loan);
                }
            }
            for &other in &graph.symbols[id].mentions {
                // A table of functions would otherwise bring them all along.
                let is_from_table =
                    graph.symbols[id].kind != Kind::Function && graph.symbols[other].kind == Kind::Function;
                self.refer(part, other, if is_from_table { Sharing::Declaration } else { self.sharing[other] });
            }
            if self.cut.parts[part].roles[&id] == Role::Defines {
                for other in self.tied.remove(&id).unwrap_or_default() {
                    if graph.symbols[other].linkage != Linkage::Declared {
                        self.define(other, part);
                    }
                }
            }
        }
    }
}

/// Cuts the module into at most `count` parts, or as many as suit its size. `None` if that leaves one.
pub(super) fn cut(graph: &Graph, effort: Effort, count: Option<usize>) -> Option<Cut> {
    let Forecast { sharing, sizes, only_calls } = Forecast::new(graph, effort);
    let total: u64 = sizes.iter().sum();
    let count = count.map_or_else(|| usual_count(total / effort.discount()), |count| count as u64);
    if count < 2 {
        return None;
    }
    let mut sets = Sets { parents: (0..sizes.len()).collect(), sizes };
    let mut tied = FxHashMap::<Id, Vec<Id>>::default();
    for &(first, second) in &graph.ties {
        sets.join_within(first, second, u64::MAX);
        tied.entry(first).or_default().push(second);
        tied.entry(second).or_default().push(first);
    }
    for pair in graph.pinned.windows(2) {
        sets.join_within(pair[0], pair[1], u64::MAX);
    }
    let vanishing = (0..sharing.len()).filter(|&id| sharing[id] == Sharing::Definition).collect();
    for (caller, callee) in only_calls {
        sets.join_within(caller, callee, total / count);
    }

    // Neighbours in the module use the same helpers, so each part is one run of it.
    let first_set = graph.pinned.first().map(|&id| sets.find(id));
    let (mut homes, mut parts, mut left) = (vec![None; sets.parents.len()], Vec::<Part>::new(), total);
    let others = (0..homes.len()).filter(|&id| sets.parents[id] == id && sets.sizes[id] > 0 && Some(id) != first_set);
    for set in first_set.into_iter().chain(others) {
        let (size, parts_left) = (sets.sizes[set], count - parts.len() as u64);
        let is_full = |part: &Part| {
            part.size > 0 && parts_left > 0 && part.size + size / 2 > (left + part.size) / (parts_left + 1)
        };
        if parts.last().is_none_or(is_full) {
            parts.push(Part { roles: FxHashMap::default(), size: 0 });
        }
        homes[set] = Some(parts.len() - 1);
        parts.last_mut().expect("one was just added").size += size;
        left -= size;
    }
    if parts.len() < 2 {
        return None;
    }

    let sets = (0..homes.len()).map(|id| sets.find(id)).collect();
    let cut = Cut { parts, shared: FxHashMap::default(), vanishing };
    let mut closure = Closure { graph, sharing, sets, homes, tied, cut, to_visit: Vec::new() };
    let pinned: FxHashSet<_> = graph.pinned.iter().copied().collect();
    for (id, symbol) in graph.symbols.iter().enumerate() {
        let is_needed = match symbol.linkage {
            Linkage::Declared => false,
            Linkage::Local | Linkage::Repeatable => effort != Effort::Optimize || pinned.contains(&id),
            Linkage::Exported | Linkage::Replaceable => true,
        };
        if is_needed {
            closure.define(id, 0);
            closure.finish_visits();
        }
    }
    Some(closure.cut)
}
