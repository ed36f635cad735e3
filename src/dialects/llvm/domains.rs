//! Joins the domains of alias scopes that MLIR's bytecode has split.
//!
//! MLIR stores each scope as a text of its own, so each is read back with a domain of its own. That changes the meaning:
//! two accesses are apart if one excludes *all* the other's scopes in some domain, and now one scope would do. Domains
//! that look alike and meet on one op are joined. Joining too many only promises less.

use rustc_hash::{FxHashMap, FxHashSet};

use super::key;
use crate::ir::{Attr, AttrData, Context, Key, Module, Op};

const LISTS: [Key; 2] = [key::ALIAS_SCOPES, key::NOALIAS_SCOPES];

/// The domain of a scope, and its description, unless it has a name that the file has kept.
fn distinct_domain(cx: &Context, scope: Attr) -> Option<(Attr, Option<Attr>)> {
    let domain = cx.entry(scope, "domain")?;
    matches!(cx.attr_data(cx.entry(domain, "id")?), AttrData::Distinct(..))
        .then(|| (domain, cx.entry(domain, "description")))
}

/// Disjoint sets of domains: each that has been joined to another, with that one.
#[derive(Default)]
struct Joined(FxHashMap<Attr, Attr>);

impl Joined {
    fn find(&mut self, mut domain: Attr) -> Attr {
        while let Some(&parent) = self.0.get(&domain) {
            let next = self.0.get(&parent).copied().unwrap_or(parent);
            self.0.insert(domain, next);
            domain = next;
        }
        domain
    }

    /// Joins the domains that look alike in some of an op's lists.
    fn join(&mut self, cx: &Context, attrs: Attr, lists: &[Key]) {
        let scopes = lists.iter().filter_map(|&list| cx.entry(attrs, list)).flat_map(|list| cx.items(list));
        let mut firsts = FxHashMap::default();
        for (domain, description) in scopes.filter_map(|&scope| distinct_domain(cx, scope)) {
            let (own, first) = (self.find(domain), self.find(*firsts.entry(description).or_insert(domain)));
            if own != first {
                self.0.insert(own, first);
            }
        }
    }

    fn scope(&mut self, cx: &Context, scope: Attr) -> Attr {
        let (Some((domain, _)), AttrData::Dialect(name, parameters)) =
            (distinct_domain(cx, scope), cx.attr_data(scope))
        else {
            return scope;
        };
        let joined = self.find(domain);
        let parameters = parameters.iter().map(|&(key, value)| (key, if value == domain { joined } else { value }));
        cx.attr(AttrData::Dialect(*name, parameters.collect()))
    }

    fn op_attrs(&mut self, cx: &Context, mut attrs: Attr) -> Attr {
        for list in LISTS {
            if let Some(AttrData::Array(scopes)) = cx.entry(attrs, list).map(|scopes| cx.attr_data(scopes)) {
                attrs = cx.with_entry(attrs, list, Some(cx.array_attr(scopes.iter().map(|&it| self.scope(cx, it)))));
            }
        }
        cx.with_entry(attrs, key::SCOPE, cx.entry(attrs, key::SCOPE).map(|declared| self.scope(cx, declared)))
    }
}

pub(super) fn join(module: &mut Module) {
    let cx = module.context().clone();
    let mut users: Vec<(usize, Op, Attr)> = Vec::new();
    for (position, body) in module.bodies.iter().enumerate() {
        let ops = body.walk().filter(|op| LISTS.into_iter().chain([key::SCOPE]).any(|name| op.has_attr(name)));
        users.extend(ops.map(|op| (position, op.id(), op.attrs())));
    }
    let (mut joined, mut seen) = (Joined::default(), FxHashSet::default());
    let dicts: Vec<_> = users.iter().map(|user| user.2).filter(|&attrs| seen.insert(attrs)).collect();
    dicts.iter().for_each(|&attrs| joined.join(&cx, attrs, &[key::ALIAS_SCOPES]));
    // If no access is in two scopes of one domain, the split changes no answer.
    if joined.0.is_empty() {
        return;
    }
    dicts.iter().for_each(|&attrs| joined.join(&cx, attrs, &LISTS));
    let mended: FxHashMap<_, _> = dicts.into_iter().map(|attrs| (attrs, joined.op_attrs(&cx, attrs))).collect();
    for (position, op, attrs) in users {
        module.bodies[position].set_attrs(op, mended[&attrs]);
    }
}
