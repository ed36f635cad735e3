//! The names and signatures that the functions and calls of every dialect share.

use std::iter::repeat;

use super::survey::is_dict_list;
use super::{Fits, Pending, Printer};
use crate::ir::{Attr, Key, Type, TypeData, key};
use crate::text::syntax::VALUE_NAME;

impl<'a> Printer<'a> {
    /// ` @name`
    pub fn symbol_name(&mut self, pending: &mut Pending<'_>) -> Fits {
        self.text(" ");
        pending.take_str(key::SYM_NAME).map(|name| self.symbol(name))
    }

    /// ` @name(%a: i32 {attrs}, ...) -> (i32 {attrs})`, from the op's `function_type`.
    pub fn signature(&mut self, pending: &mut Pending<'_>) -> Fits {
        let (op, body) = (pending.op, pending.op.body());
        let (inputs, results, variadic) = match self.cx.type_data(pending.take_type(key::FUNCTION_TYPE)?) {
            TypeData::Func { result: Type::VOID, params, variadic } => (params, &[][..], *variadic),
            TypeData::Func { result, params, variadic } => (params, std::slice::from_ref(result), *variadic),
            TypeData::Function { inputs, results } => (inputs, &**results, false),
            _ => return None,
        };
        let arguments = op.blocks().next().map(|entry| body.block_args(entry));
        if arguments.is_some_and(|it| it.iter().map(|&argument| body.value_type(argument)).ne(inputs.iter().copied())) {
            return None;
        }
        self.symbol_name(pending)?;
        self.text("(");
        let dicts = self.take_dicts(pending, key::ARG_ATTRS, inputs.len());
        let has_displaced = arguments.into_iter().flatten().any(|&argument| self.names.is_displaced(argument));
        if has_displaced && pending.get(key::ARG_ATTRS).is_some() && !pending.is_placed(key::ARG_ATTRS) {
            return None;
        }
        self.separated(inputs.iter().zip(dicts).enumerate(), |printer, (index, (&ty, mut dict))| {
            let Some(argument) = arguments.map(|arguments| arguments[index]) else {
                return printer.attributed_type((ty, dict));
            };
            if printer.names.is_displaced(argument) {
                dict = printer.with_name(dict, VALUE_NAME, body.value_name(argument));
            }
            printer.value(argument);
            printer.text(": ");
            printer.attributed_type((ty, dict));
            printer.trailing_loc(body.arg_loc(argument));
        });
        self.close_parameters(inputs.len(), variadic.then_some("..."));
        if !results.is_empty() {
            self.text(" -> ");
            let dicts = self.take_dicts(pending, key::RES_ATTRS, results.len());
            self.result_list(results.iter().copied().zip(dicts));
        }
        Some(())
    }

    /// The dictionary of each of `count` arguments or results, then empty ones without end. A list that would not read
    /// back from those stays in the op's dictionary.
    pub(crate) fn take_dicts(
        &self,
        pending: &mut Pending<'_>,
        name: Key,
        count: usize,
    ) -> impl Iterator<Item = Attr> + use<'a> {
        let cx = self.cx;
        let dicts = pending.take_as(name, |list| {
            let reads_back = |dicts: &&[Attr]| dicts.len() == count && dicts.iter().any(|&it| it != Attr::EMPTY_DICT);
            Some(cx.items(list)).filter(reads_back).filter(|_| is_dict_list(cx, list))
        });
        dicts.unwrap_or_default().iter().copied().chain(repeat(Attr::EMPTY_DICT))
    }
}
