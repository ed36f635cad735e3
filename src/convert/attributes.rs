//! The attributes that a dialect puts on the ops of others, such as `nvvm.kernel` on a function.
//!
//! Those of a target change what the code means, so each is translated or is an error.

use cranelift_entity::EntitySet;
use rayon::prelude::*;

use super::rewriter::Work;
use super::symbols::{self, NewSymbols};
use super::{Attached, Attempt, Config, LowerAttr, LowerModuleAttr, Place, Rewriter, Scope, Translated};
use crate::ir::def::Dialect;
use crate::ir::{Attr, Body, Context, Module, OpRef, Str, key};
use crate::threads::{Lent, Spares};
use crate::{Diagnostic, Result};

/// MLIR's dialects for targets, whether or not a context has them.
const TARGETS: &[&[u8]] = &[b"acc", b"amdgpu", b"gpu", b"nvgpu", b"nvvm", b"omp", b"rocdl", b"vcix", b"xegpu", b"xevm"];

fn dialect_of(cx: &Context, name: Str) -> Option<&'static Dialect> {
    cx.registry().dialect_of(cx.bytes(name))
}

/// Whether an attribute of this name must be translated.
pub(super) fn has_meaning(cx: &Context, name: Str) -> bool {
    let bytes = cx.bytes(name);
    let Some(dot) = memchr::memchr(b'.', bytes) else { return false };
    let has_hook =
        |dialect: &Dialect| dialect.hook::<LowerAttr>().is_some() || dialect.hook::<LowerModuleAttr>().is_some();
    !matches!(&bytes[..dot], b"llvm" | b"rt")
        && (TARGETS.contains(&&bytes[..dot]) || dialect_of(cx, name).is_some_and(has_hook))
}

/// Those among an op's attributes, and among the attributes of its parameters and results.
fn find(cx: &Context, attrs: Attr) -> impl Iterator<Item = (Place, Str, Attr)> {
    let listed = move |list, place: fn(usize) -> Place| {
        let dictionaries = cx.entry(attrs, list).map_or(&[][..], |list| cx.items(list));
        dictionaries.iter().enumerate().map(move |(position, &dict)| (place(position), dict))
    };
    let dictionaries = [(Place::Op, attrs)].into_iter();
    let dictionaries =
        dictionaries.chain(listed(key::ARG_ATTRS, Place::Param)).chain(listed(key::RES_ATTRS, Place::Result));
    let all =
        dictionaries.flat_map(|(place, dict)| cx.entries(dict).iter().map(move |&(name, value)| (place, name, value)));
    all.filter(|&(_, name, _)| has_meaning(cx, name))
}

/// Remembers dictionaries that have none, since most ops share theirs with others.
#[derive(Default)]
pub(crate) struct Finder(EntitySet<Attr>);

impl Finder {
    #[inline]
    pub(super) fn has_any(&mut self, cx: &Context, attrs: Attr) -> bool {
        if attrs == Attr::EMPTY_DICT || self.0.contains(attrs) {
            return false;
        }
        let has_any = find(cx, attrs).next().is_some();
        if !has_any {
            self.0.insert(attrs);
        }
        has_any
    }
}

fn untranslated(name: &str, place: &str) -> Diagnostic {
    Diagnostic::error(format!("cannot translate the attribute '{name}' on {place} to LLVM"))
}

pub(super) fn translate(module: &mut Module, config: &Config) -> Result<()> {
    let cx = &config.cx;
    let scope = Scope::new(config, &module.bodies, |_| false);
    let finders = Spares::new();
    let translate = |finder: &mut Lent<'_, Finder>, body: &mut Body| translate_in_body(body, &scope, finder);
    let outcomes: Vec<_> = module.bodies.par_iter_mut().map_init(|| finders.lend(Finder::default), translate).collect();
    let problems: Vec<_> = outcomes.iter().filter_map(|outcome| outcome.as_ref().err().cloned()).collect();
    if !problems.is_empty() {
        return Err(module.error(problems));
    }
    module.bodies = symbols::merge(module.bodies.drain(..).zip(outcomes.into_iter().flatten()).collect(), &scope);

    let found: Vec<_> = find(cx, module.attrs).collect();
    for &(_, name, value) in &found {
        let (hook, text) = (dialect_of(cx, name).and_then(Dialect::hook::<LowerModuleAttr>), cx.text(name));
        let problem = match hook.map_or(Ok(Translated::No), |hook| hook.0(module, &text, value)) {
            Ok(Translated::Yes) => continue,
            Ok(Translated::No) => untranslated(&text, "the module"),
            Err(problem) => problem,
        };
        return Err(module.error([Diagnostic { offset: module.offset, ..problem }]));
    }
    for (_, name, _) in found {
        module.set_attr(name, None);
    }
    Ok(())
}

fn translate_in_body(body: &mut Body, scope: &Scope<'_>, finder: &mut Finder) -> Attempt<NewSymbols> {
    let (cx, mut work) = (&scope.config.cx, Work::default());
    let ops: Vec<_> = body.walk().filter(|op| finder.has_any(cx, op.attrs())).map(OpRef::id).collect();
    for op in ops {
        let found: Vec<_> = find(cx, body.op(op).attrs()).collect();
        for &(place, name, value) in &found {
            let attached = Attached { op, place, name: &cx.text(name), value };
            let outcome = match dialect_of(cx, name).and_then(Dialect::hook) {
                Some(LowerAttr(lower)) => lower(&mut Rewriter::new(body, op, scope, &mut work), &attached),
                None => Ok(Translated::No),
            };
            if outcome.map_err(|problem| problem.at(body.op(op)))? == Translated::No {
                let owner = body.op(op).name();
                let place = match place {
                    Place::Op => format!("'{owner}'"),
                    Place::Param(position) => format!("argument {position} of '{owner}'"),
                    Place::Result(_) => format!("the result of '{owner}'"),
                };
                return Err(untranslated(attached.name, &place).at(body.op(op)));
            }
        }
        // They all stay until now, so that the hook for one can read the others.
        for (place, name, value) in found {
            Attached { op, place, name: "", value }.set_beside(body, name, None);
        }
    }
    work.remove_unused_scaffolding(body);
    Ok(work.symbols)
}
