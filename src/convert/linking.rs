//! Putting the symbols of several lowered modules into one scope, as a linker would.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Attempt, Linkage};
use crate::Diagnostic;
use crate::ir::{Attr, AttrData, Body, Context, OpRef, Str, key};

/// A top-level op, and the number of the module that it was in. The outermost is 0.
pub(super) struct Member {
    pub table: usize,
    pub body: Body,
}

/// How firmly a symbol holds its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Claim {
    /// Nothing outside its module can name it, so it may take another.
    Local,
    /// It only names something that is defined elsewhere.
    Declaration,
    /// Any other definition may stand for it.
    Weak,
    /// No other definition may have the name.
    Definition,
}

fn claim(symbol: OpRef<'_>) -> Claim {
    symbol.opcode().hook::<Linkage>().map_or(Claim::Local, |hook| hook.0(symbol))
}

/// Leaves one symbol of each name: declarations give way to definitions, and local symbols are renamed.
pub(super) fn merge(members: &mut Vec<Member>) -> Attempt<()> {
    let mut owners = FxHashMap::<Str, usize>::default();
    let (mut redundant, mut displaced) = (FxHashSet::default(), Vec::new());
    for (at, member) in members.iter().enumerate() {
        let Some(name) = member.body.root().symbol_name() else { continue };
        let mut owner = match owners.entry(name) {
            Entry::Occupied(owner) => owner,
            Entry::Vacant(free) => {
                free.insert(at);
                continue;
            }
        };
        let (first, second) = (members[*owner.get()].body.root(), member.body.root());
        let loser = if claim(second) > claim(first) { owner.insert(at) } else { at };
        if claim(members[loser].body.root()) == Claim::Local {
            displaced.push(loser);
        } else {
            check_alike(first, second, name)?;
            redundant.insert(loser);
        }
    }
    rename(members, &displaced, owners.into_keys().collect());
    let mut places = 0..;
    members.retain(|_| places.next().is_some_and(|at| !redundant.contains(&at)));
    Ok(())
}

fn check_alike(first: OpRef<'_>, second: OpRef<'_>, name: Str) -> Attempt<()> {
    let problem = if claim(first).min(claim(second)) == Claim::Definition {
        "define"
    } else if first.opcode() != second.opcode() || first.attr(key::FUNCTION_TYPE) != second.attr(key::FUNCTION_TYPE) {
        "give different types to"
    } else {
        return Ok(());
    };
    let name = first.context().text(name);
    Err(Diagnostic::error(format!("two modules {problem} '@{name}', and LLVM has one scope for both")).at(second))
}

fn rename(members: &mut [Member], displaced: &[usize], mut taken: FxHashSet<Str>) {
    let mut new_names = FxHashMap::<usize, FxHashMap<Str, Str>>::default();
    for &at in displaced {
        let Member { table, body } = &mut members[at];
        let (cx, Some(old)) = (body.context().clone(), body.root().symbol_name()) else { continue };
        let mut new = old;
        while !taken.insert(new) {
            new = cx.str([cx.bytes(new), format!(".{table}").as_bytes()].concat());
        }
        body.set_attr(body.root().id(), key::SYM_NAME, Some(cx.attr(AttrData::String(new))));
        new_names.entry(*table).or_default().insert(old, new);
    }
    for Member { table, body } in members {
        if let Some(new_names) = new_names.get(table) {
            rename_symbols(body, new_names);
        }
    }
}

/// Brings a body's references to symbols up to date.
pub(super) fn rename_symbols(body: &mut Body, new_names: &FxHashMap<Str, Str>) {
    let (cx, mut known) = (body.context().clone(), FxHashMap::default());
    for op in body.walk().map(OpRef::id).collect::<Vec<_>>() {
        let attrs = body.op(op).attrs();
        body.set_attrs(op, *known.entry(attrs).or_insert_with(|| with_names(&cx, attrs, new_names)));
    }
}

fn with_names(cx: &Context, attr: Attr, new_names: &FxHashMap<Str, Str>) -> Attr {
    let renamed = |inner: Attr| with_names(cx, inner, new_names);
    match cx.attr_data(attr) {
        AttrData::Symbol(path) if let Some(&new) = new_names.get(&path[0]) => {
            cx.attr(AttrData::Symbol([new].into_iter().chain(path[1..].iter().copied()).collect()))
        }
        AttrData::Array(items) => cx.array_attr(items.iter().copied().map(renamed)),
        AttrData::Dict(entries) => cx.dict(entries.iter().map(|&(name, value)| (name, renamed(value))).collect()),
        _ => attr,
    }
}
