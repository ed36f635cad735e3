//! `llvm.func` and `func.func`.

use super::Printer;
use super::op::{Fits, Pending};
use super::regions::Implied;
use crate::dialect::enums;
use crate::ir::{Attr, OpRef, Type, TypeData};
use crate::text::syntax::VALUE_NAME;

impl Printer<'_> {
    /// ` @name`
    pub(super) fn symbol_name(&mut self, pending: &mut Pending<'_>) -> Fits {
        self.text(" ");
        pending.take_str("sym_name").map(|name| self.symbol(name))
    }

    /// ` @name(%a: i32 {attrs}, ...) -> (i32 {attrs})`, from the op's `function_type`.
    pub(super) fn signature(&mut self, pending: &mut Pending<'_>) -> Fits {
        let (op, body) = (pending.op, pending.op.body());
        let (inputs, results, variadic) = match self.cx.type_data(pending.take_type("function_type")?) {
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
        let dicts = self.take_dicts(pending, "arg_attrs", inputs.len());
        let has_displaced = arguments.into_iter().flatten().any(|&argument| self.names.is_displaced(argument));
        if has_displaced && pending.get("arg_attrs").is_some() && !pending.is_placed(b"arg_attrs") {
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
            let dicts = self.take_dicts(pending, "res_attrs", results.len());
            self.result_list(results.iter().copied().zip(dicts));
        }
        Some(())
    }

    /// The op's region, unless it is empty.
    pub(super) fn optional_region(&mut self, op: OpRef<'_>, implied: Implied) {
        if op.blocks().next().is_some() {
            self.text(" ");
            self.region(op.body(), op.regions()[0], implied);
        }
    }

    /// ` comdat(@outer::@inner)`, if the op has one.
    pub(super) fn comdat_reference(&mut self, pending: &mut Pending<'_>) {
        if let Some(comdat) = pending.take_symbol("comdat") {
            self.word("comdat");
            self.enclosed(b"()", [comdat], Self::attr);
        }
    }

    pub(super) fn llvm_function(&mut self, pending: &mut Pending<'_>) -> Fits {
        let cx = self.cx;
        self.linkage_keywords(pending);
        self.case_keyword(pending, "CConv", &enums::CALLING_CONVENTION);
        self.signature(pending)?;
        let bound = |range: Attr, name| cx.entry(range, name).filter(|&it| cx.attr_type(it) == Some(Type::I32));
        let bounds = |range| Some([cx.as_i64(bound(range, "minRange")?)?, cx.as_i64(bound(range, "maxRange")?)?]);
        if let Some(bounds) = pending.take_as("vscale_range", bounds) {
            self.word("vscale_range");
            self.enclosed(b"()", bounds, Self::signed);
        }
        self.comdat_reference(pending);
        self.keyword_attrs(pending);
        self.optional_region(pending.op, Implied::ARGUMENTS);
        Some(())
    }

    pub(super) fn func_function(&mut self, pending: &mut Pending<'_>) -> Fits {
        let keyword =
            |attr| ["public", "private", "nested"].into_iter().find(|it| self.cx.as_bytes(attr) == Some(it.as_bytes()));
        if let Some(visibility) = pending.take_as("sym_visibility", keyword) {
            self.word(visibility);
        }
        self.signature(pending)?;
        self.keyword_attrs(pending);
        self.optional_region(pending.op, Implied::ARGUMENTS);
        Some(())
    }
}
