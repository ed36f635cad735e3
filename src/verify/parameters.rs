//! The attributes of arguments and results, on functions and on calls.

use super::table::has_kind;
use super::{Check, Question, Verdict, Verifier};
use crate::Diagnostic;
use crate::dialect::Kind;
use crate::dialect::signature::Class;
use crate::ir::{Attr, OpRef, Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Place {
    Argument,
    Result,
}

impl Place {
    fn property(self) -> &'static str {
        match self {
            Self::Argument => "arg_attrs",
            Self::Result => "res_attrs",
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Argument => "argument",
            Self::Result => "result",
        }
    }
}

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

impl<'m> Verifier<'m> {
    pub(super) fn function_parameters(&mut self, op: OpRef<'m>, place: Place, types: &[Type]) -> Check {
        let Some(list) = op.attr(place.property()) else { return Ok(()) };
        let (dicts, noun) = (self.cx.items(list), place.noun());
        ensure!(
            dicts.len() == types.len(),
            op,
            "expects {noun} attribute array to have the same number of elements as the number of function {noun}s, \
             got {}, but expected {}",
            dicts.len(),
            types.len()
        );
        for (&dict, &ty) in dicts.iter().zip(types) {
            self.parameter(op, dict, Some(ty), place)?;
            for &(name, value) in self.cx.entries(dict) {
                let name = self.cx.bytes(name);
                ensure!(name.contains(&b'.'), op, "{noun}s may only have dialect attributes");
                if name.starts_with(b"func.") {
                    self.high_parameter(op, name, value)?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn call_parameters(&mut self, op: OpRef<'m>, arguments: &[Value]) -> Check {
        for (place, values) in [(Place::Argument, arguments), (Place::Result, op.results())] {
            for (index, &dict) in op.items_attr(place.property()).iter().enumerate() {
                // MLIR does not check a call, and LLVM allows some of these on vectors.
                let ty = values.get(index).map(|&value| self.cx.scalar_type(op.body().value_type(value)));
                self.parameter(op, dict, ty, place)?;
            }
        }
        Ok(())
    }

    fn parameter(&mut self, op: OpRef<'m>, dict: Attr, ty: Option<Type>, place: Place) -> Check {
        if dict == Attr::EMPTY_DICT {
            return Ok(());
        }
        self.once(Question::Parameter(dict, ty, place), |this| this.parameter_attributes(dict, ty, place))
            .map_err(|message| Diagnostic::error(message).at(op))
    }

    fn parameter_attributes(&self, dict: Attr, ty: Option<Type>, place: Place) -> Verdict {
        // Another dialect's type may yet be lowered to one that fits.
        let ty = ty.filter(|&ty| self.is(ty, Class::Llvm));
        for &(name, value) in self.cx.entries(dict) {
            let Some((holds, applies_to, places)) = self.cx.bytes(name).strip_prefix(b"llvm.").and_then(rule) else {
                continue;
            };
            let name = self.cx.text(name);
            require!(places.contains(&place), "\"{name}\" is not a valid {} attribute", place.noun());
            require!(has_kind(self.cx, value, &holds.0), "\"{name}\" should be {} attribute", holds.1);
            let fits = ty.is_none_or(|ty| self.is(ty, applies_to.0));
            require!(fits, "\"{name}\" attribute attached to non-{} LLVM type", applies_to.1);
        }
        self.discardable_attributes(dict)
    }
}
