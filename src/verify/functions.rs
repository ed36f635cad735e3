//! The rules that the functions and calls of every dialect share.

use super::{Check, ParameterAttribute, Question, Verdict, Verifier, VerifyParameter, ensure, fail};
use crate::Diagnostic;
use crate::ir::{Attr, Function, Key, OpRef, Type, Value, key};

/// What an attribute of a function or a call is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// One of its arguments.
    Argument,
    /// One of its results.
    Result,
}

impl Place {
    fn property(self) -> Key {
        match self {
            Self::Argument => key::ARG_ATTRS,
            Self::Result => key::RES_ATTRS,
        }
    }

    /// What a message calls it.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Argument => "argument",
            Self::Result => "result",
        }
    }
}

/// The first value whose type is not the one beside it: its index, its type and that one.
pub fn first_mismatch(op: OpRef<'_>, values: &[Value], types: &[Type]) -> Option<(usize, Type, Type)> {
    let pairs = values.iter().zip(types).enumerate();
    pairs.map(|(index, (&value, &ty))| (index, op.body().value_type(value), ty)).find(|(_, found, ty)| found != ty)
}

impl<'m> Verifier<'m> {
    /// The rules of a function whose `function_type` is of the right kind: its parameters, and their attributes.
    pub fn function_signature(&self, function: Function<'m>) -> Check {
        let (op, inputs, results) = (*function, function.param_types(), function.result_types());
        self.function_parameters(op, Place::Argument, inputs)?;
        self.function_parameters(op, Place::Result, results)?;
        let Some(entry) = op.blocks().next() else { return Ok(()) };
        let (args, count) = (op.body().block_args(entry), inputs.len());
        ensure!(args.len() == count, op, "entry block must have {count} arguments to match function signature");
        if let Some((index, found, expected)) = first_mismatch(op, args, inputs) {
            fail!(
                op,
                "type of entry block argument #{index}({}) must match the type of the corresponding argument in \
             function signature({})",
                self.show(found),
                self.show(expected)
            );
        }
        Ok(())
    }

    fn function_parameters(&self, op: OpRef<'m>, place: Place, types: &[Type]) -> Check {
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
            for &(name, _) in self.cx.entries(dict) {
                let name = self.cx.bytes(name);
                ensure!(name.contains(&b'.'), op, "{noun}s may only have dialect attributes");
            }
        }
        Ok(())
    }

    /// The rules of a call's `arg_attrs` and `res_attrs`.
    pub fn call_parameters(&self, op: OpRef<'m>, arguments: &[Value]) -> Check {
        for (place, values) in [(Place::Argument, arguments), (Place::Result, op.results())] {
            for (index, &dict) in op.items_attr(place.property()).iter().enumerate() {
                // MLIR does not check a call, and LLVM allows some of these on vectors.
                let ty = values.get(index).map(|&value| self.cx.scalar_type(op.body().value_type(value)));
                self.parameter(op, dict, ty, place)?;
            }
        }
        Ok(())
    }

    fn parameter(&self, op: OpRef<'m>, dict: Attr, ty: Option<Type>, place: Place) -> Check {
        if dict == Attr::EMPTY_DICT {
            return Ok(());
        }
        self.once(Question::Parameter(dict, ty, place), |this| this.parameter_attributes(dict, ty, place))
            .map_err(|message| Diagnostic::error(message).at(op))
    }

    fn parameter_attributes(&self, dict: Attr, ty: Option<Type>, place: Place) -> Verdict {
        for &(name, value) in self.cx.entries(dict) {
            let name = self.cx.bytes(name);
            if let Some(VerifyParameter(rule)) = self.attribute_hook(name) {
                rule(self, ParameterAttribute { name, value, ty, place })?;
            }
        }
        self.discardable_attributes(dict)
    }
}
