//! What definitions can tell the verifier.

use super::{Check, Place, Verdict, Verifier};
use crate::ir::{Attr, OpRef, Type};

/// A rule about an op that has passed its table entry: it may index the operands and rely on required properties.
pub type Rule = for<'m> fn(&Verifier<'m>, OpRef<'m>) -> Check;

/// An op's hook: the rules that its table entry cannot state. The ops in its regions are not checked yet.
pub struct Verify(pub Rule);

/// An op's hook: rules that need the ops in its regions to be valid.
pub struct VerifyAfterRegions(pub Rule);

/// An op's hook: a rule for each op that stands directly in its regions.
pub struct VerifyMember(pub Rule);

/// A dialect's hook: the rule for an attribute whose name starts with the dialect's, wherever it stands.
pub struct VerifyAttribute(pub fn(&Verifier<'_>, &[u8], Attr) -> Verdict);

/// An attribute on an argument or a result of a function or a call.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ParameterAttribute<'a> {
    /// Its name.
    pub name: &'a [u8],
    /// Its value.
    pub value: Attr,
    /// The type of what it is on, if that is known.
    pub ty: Option<Type>,
    /// What it is on.
    pub place: Place,
}

/// A dialect's hook: the further rule for such an attribute on an argument or a result.
pub struct VerifyParameter(pub fn(&Verifier<'_>, ParameterAttribute<'_>) -> Verdict);
