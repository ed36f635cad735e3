//! Where the attributes of parameters and results go, `readonly`, `writeonly` and `noalias` above all.

use super::convention::{Convention, Signature};
use crate::Diagnostic;
use crate::convert::{Attempt, Config, show};
use crate::dialects::func::access::Access;
use crate::dialects::func::key;
use crate::ir::{Attr, Context, Key, Type};

/// In a ranked descriptor, the place of the pointer through which all data is reached.
const ALIGNED_POINTER: usize = 1;

/// The dictionaries in `arg_attrs` or `res_attrs`, and empty ones after them.
pub(super) fn dictionaries<'a>(cx: &'a Context, attrs: Attr, list: Key) -> impl Iterator<Item = Attr> + use<'a> {
    let stated = cx.entry(attrs, list).map_or(&[][..], |list| cx.items(list));
    stated.iter().copied().chain(std::iter::repeat(Attr::EMPTY_DICT))
}

/// `attrs` with a new `arg_attrs` or `res_attrs`, which is absent if it says nothing.
pub(super) fn with_dictionaries(cx: &Context, attrs: Attr, list: Key, dictionaries: Vec<Attr>) -> Attr {
    let says_something = dictionaries.iter().any(|&dict| dict != Attr::EMPTY_DICT);
    cx.with_entry(attrs, list, says_something.then(|| cx.array_attr(dictionaries)))
}

/// The attributes of a function or call, with those of its parameters and results in their lowered places.
pub(super) fn lower_attrs(
    config: &Config,
    signature: &Signature<'_>,
    attrs: Attr,
    may_be_freed: impl Fn(usize) -> bool,
) -> Attempt<Attr> {
    let cx = &config.cx;
    let mut params = Vec::new();
    for (position, (&ty, dict)) in signature.params.iter().zip(dictionaries(cx, attrs, key::ARG_ATTRS)).enumerate() {
        let mut access = Access::of(cx, dict);
        if !config.is_memref(ty) || signature.convention == Convention::BarePointers {
            let fits = config.is_memref(ty) || cx.is_pointer(ty);
            refuse(cx, dict, if fits { Access::empty() } else { access }, "an argument", ty)?;
            params.push(placed(cx, others(config, dict)?, access));
            continue;
        }
        // `free` takes the other pointer, and changes the data through it.
        if may_be_freed(position) && !access.contains(Access::READ_ONLY) {
            access.remove(Access::NO_ALIAS);
        }
        let mut parts = vec![Attr::EMPTY_DICT; signature.convention.param_types(config, ty)?.len()];
        if config.buffer(ty)?.is_ranked {
            parts[ALIGNED_POINTER] = placed(cx, Attr::EMPTY_DICT, access);
        }
        params.extend(parts);
    }
    let results = result_attrs(config, signature, attrs)?;
    Ok(with_dictionaries(cx, with_dictionaries(cx, attrs, key::ARG_ATTRS, params), key::RES_ATTRS, results))
}

fn result_attrs(config: &Config, signature: &Signature<'_>, attrs: Attr) -> Attempt<Vec<Attr>> {
    let (cx, is_alone) = (&config.cx, signature.results.len() == 1);
    let mut lowered = Vec::new();
    for (&ty, dict) in signature.results.iter().zip(dictionaries(cx, attrs, key::RES_ATTRS)) {
        let is_pointer = cx.is_pointer(ty) || config.is_memref(ty) && signature.convention == Convention::BarePointers;
        let (access, allowed) =
            (Access::of(cx, dict), if is_pointer && is_alone { Access::NO_ALIAS } else { Access::empty() });
        refuse(cx, dict, access - allowed, if is_alone { "a result" } else { "one of several results," }, ty)?;
        // The members of a returned struct cannot have attributes.
        if is_alone && (is_pointer || !config.is_memref(ty)) {
            lowered.push(placed(cx, others(config, dict)?, access));
        }
    }
    Ok(lowered)
}

fn refuse(cx: &Context, dict: Attr, misplaced: Access, place: &str, ty: Type) -> Attempt<()> {
    let Some(name) = misplaced.spelling_in(cx, dict) else { return Ok(()) };
    Err(Diagnostic::error(format!("cannot lower '{name}' on {place} of type {}", show(cx, ty))))
}

/// A dictionary without the three attributes, and with the types in `llvm.byval` and the like lowered.
pub(super) fn others(config: &Config, dict: Attr) -> Attempt<Attr> {
    let cx = &config.cx;
    let kept = cx.entries(dict).iter().filter(|entry| Access::named(cx.bytes(entry.0)).is_empty());
    let lowered = kept.map(|&(name, value)| match cx.as_type(value).filter(|_| cx.bytes(name).starts_with(b"llvm.")) {
        Some(ty) => Ok((name, cx.type_attr(config.lower_type(ty)?))),
        None => Ok((name, value)),
    });
    Ok(cx.dict(lowered.collect::<Attempt<_>>()?))
}

fn placed(cx: &Context, dict: Attr, access: Access) -> Attr {
    access.llvm_names().fold(dict, |dict, name| cx.with_entry(dict, name, Some(Attr::UNIT)))
}
