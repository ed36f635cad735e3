//! The `llvm.*` attributes of arguments and results, on functions and on calls.

use crate::ir::def::{Class, Kind};
use crate::verify::{ParameterAttribute, Place, Verdict, Verifier, has_kind, require};

/// The value of an attribute, and what a message calls it.
type Holds = (Kind, &'static str);
const UNIT: Holds = (Kind::Unit, "a unit");
const TYPE: Holds = (Kind::Type, "a type");
const NUMBER: Holds = (Kind::AnyInt, "an integer");
const RANGE: Holds = (Kind::Dialect("llvm.constant_range"), "a #llvm.constant_range");

/// The types that an attribute applies to, and what a message calls them.
type AppliesTo = (Class, &'static str);
const ANYTHING: AppliesTo = (Class::Any, "");
const POINTERS: AppliesTo = (Class::Ptr, "pointer");
const INTEGERS: AppliesTo = (Class::Int, "integer");

const BOTH: &[Place] = &[Place::Argument, Place::Result];
const ARGUMENT: &[Place] = &[Place::Argument];

/// The rule for the attribute `llvm.NAME`.
fn rule(name: &[u8]) -> Option<(Holds, AppliesTo, &'static [Place])> {
    Some(match name {
        b"noalias" | b"nonnull" => (UNIT, POINTERS, BOTH),
        b"readonly" | b"readnone" | b"writeonly" | b"nest" | b"nocapture" | b"nofree" => (UNIT, POINTERS, ARGUMENT),
        b"sret" | b"byval" | b"byref" | b"inalloca" | b"preallocated" => (TYPE, POINTERS, ARGUMENT),
        b"elementtype" => (TYPE, POINTERS, BOTH),
        b"align" | b"dereferenceable" | b"dereferenceable_or_null" => (NUMBER, POINTERS, BOTH),
        b"signext" | b"zeroext" => (UNIT, INTEGERS, BOTH),
        b"noundef" | b"inreg" => (UNIT, ANYTHING, BOTH),
        b"returned" | b"allocalign" | b"allocptr" => (UNIT, ANYTHING, ARGUMENT),
        b"alignstack" => (NUMBER, ANYTHING, ARGUMENT),
        b"range" => (RANGE, ANYTHING, BOTH),
        _ => return None,
    })
}

pub(crate) fn attribute(verifier: &Verifier<'_>, attribute: ParameterAttribute<'_>) -> Verdict {
    let ParameterAttribute { name, value, ty, place } = attribute;
    let Some((holds, applies_to, places)) = name.strip_prefix(b"llvm.").and_then(rule) else { return Ok(()) };
    let name = name.escape_ascii();
    require!(places.contains(&place), "\"{name}\" is not a valid {} attribute", place.noun());
    require!(has_kind(verifier.cx, value, &holds.0), "\"{name}\" should be {} attribute", holds.1);
    // Another dialect's type may yet be lowered to one that fits.
    let fits = ty.is_none_or(|ty| !verifier.is(ty, Class::Llvm) || verifier.is(ty, applies_to.0));
    require!(fits, "\"{name}\" attribute attached to non-{} LLVM type", applies_to.1);
    Ok(())
}
