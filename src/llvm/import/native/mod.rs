//! From the debug info and loop hints of an imported module to MLIR's own attributes, for `mlir-translate` and for
//! passes that read them. MLIR cannot spell all that LLVM has, so this counts what it leaves out.

mod code;
mod globals;
mod loops;
mod nodes;
mod rest;
mod scopes;

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Diagnostic;
use crate::ir::debug::Record;
use crate::ir::metadata::Node;
use crate::ir::{Attr, Context, Loc, Module};

/// How many kinds of loss the warning names.
const LISTED: usize = 8;

struct Speller<'a> {
    cx: &'a Context,
    types: scopes::Recursion,
    /// The variables and labels that records name. A subprogram needs to list only its others.
    recorded: FxHashSet<Node>,
    calls: FxHashMap<Node, Loc>,
    /// What each loop ID and access group has become, and the `id` of each other distinct node.
    distinct: FxHashMap<Node, Option<Attr>>,
    /// The nodes whose losses have been counted.
    counted: FxHashSet<Node>,
    /// How many of each kind of thing are left out: a class or other noun, and perhaps a field.
    losses: BTreeMap<(&'static str, &'static str), usize>,
}

/// Returns the warning, if anything is left out.
pub(super) fn spell_natively(module: &mut Module) -> Option<Diagnostic> {
    let cx = module.context().clone();
    let ops = module.bodies.iter().flat_map(|body| body.walk());
    let recorded = ops.filter_map(Record::of).map(|record| record.fields().subject).collect();
    let (types, calls, distinct, counted, losses) = Default::default();
    let mut speller = Speller { cx: &cx, types, recorded, calls, distinct, counted, losses };
    for body in &mut module.bodies {
        speller.body(body);
    }
    speller.globals_without_storage(module);
    rest::state_flags(module);
    rest::keep_other_metadata(&mut speller, module);
    speller.warning()
}

impl Speller<'_> {
    fn lose(&mut self, what: &'static str, field: &'static str) {
        *self.losses.entry((what, field)).or_default() += 1;
    }

    fn warning(self) -> Option<Diagnostic> {
        let total: usize = self.losses.values().sum();
        let mut kinds: Vec<_> = self.losses.into_iter().collect();
        kinds.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let mut listed = Vec::new();
        for &((what, field), count) in kinds.iter().take(LISTED) {
            listed.push(format!("{count} {what}{}{field}", if field.is_empty() { "" } else { "." }));
        }
        if kinds.len() > LISTED {
            listed.push(format!("{} more", kinds[LISTED..].iter().map(|kind| kind.1).sum::<usize>()));
        }
        let message = format!(
            "MLIR cannot spell {total} of the parts of the debug info and loop hints, which are left out: {}",
            listed.join(", ")
        );
        (total != 0).then(|| Diagnostic::warning(message))
    }
}
