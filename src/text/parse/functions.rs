//! `llvm.func` and `func.func`.

use super::calls::Attributed;
use super::format::is_builtin_only;
use super::op::Draft;
use super::regions::Argument;
use super::{Parsed, Parser, fail};
use crate::dialect::enums;
use crate::ir::{Attr, AttrData, Opcode, Type, TypeData};

#[derive(Default)]
pub(super) struct Signature<'a> {
    pub inputs: Attributed,
    pub results: Attributed,
    /// The parameters, if they have names.
    pub arguments: Vec<Argument<'a>>,
    variadic: bool,
}

impl<'a> Parser<'a> {
    /// `@name`, as a string.
    pub(super) fn symbol_name(&mut self, op: &Draft) -> Parsed<Attr> {
        if self.peek() != b'@' {
            return Err(op.error(self.at, "expected valid '@'-identifier for symbol name"));
        }
        Ok(self.cx.attr(AttrData::String(self.symbol()?)))
    }

    /// `@name(%a: i32 {attrs}, ...) -> (i32 {attrs})`. Sets the name and the dictionaries.
    pub(super) fn signature(&mut self, op: &mut Draft) -> Parsed<Signature<'a>> {
        let name = self.symbol_name(op)?;
        op.set("sym_name", name);
        let mut signature = Signature::default();
        self.enclosed(b"()", |parser| parser.function_parameter(op, &mut signature))?;
        if self.eat_text("->") {
            signature.results = self.attributed_results()?;
        }
        self.set_dict_lists(op, &signature.inputs, &signature.results);
        Ok(signature)
    }

    fn function_parameter(&mut self, op: &Draft, signature: &mut Signature<'a>) -> Parsed<()> {
        if signature.variadic {
            return Err(op.error(self.at, "variadic arguments must be in the end of the argument list"));
        }
        signature.variadic = op.opcode == Opcode::Func && self.eat_text("...");
        if signature.variadic {
            return Ok(());
        }
        let (index, is_named) = (signature.inputs.types.len(), self.peek() == b'%');
        if index > 0 && is_named == signature.arguments.is_empty() {
            return fail(
                self.at,
                if is_named { "expected type instead of SSA identifier" } else { "expected SSA identifier" },
            );
        }
        let name = is_named.then(|| self.operand().and_then(|name| self.expect(b':').map(|()| name))).transpose()?;
        self.attributed_type(&mut signature.inputs)?;
        let (ty, loc) = (signature.inputs.types[index], self.trailing_loc()?);
        signature.arguments.extend(name.map(|name| Argument { name, ty, loc }));
        Ok(())
    }

    /// `attributes {attrs}`, if that comes next.
    pub(super) fn keyword_attrs(&mut self, op: &mut Draft) -> Parsed<()> {
        if self.eat_word("attributes") {
            op.dict = self.dict()?;
        }
        Ok(())
    }

    /// The op's region, which is empty if none comes next.
    pub(super) fn optional_region(&mut self, op: &Draft, arguments: &[Argument<'a>]) -> Parsed<()> {
        match self.peek() == b'{' && !self.rest().starts_with(b"{-#") {
            true => self.region(op.id, arguments)?,
            false => self.body.add_region(op.id),
        };
        Ok(())
    }

    /// `comdat(@outer::@inner)`, if that comes next.
    pub(super) fn comdat_reference(&mut self, op: &mut Draft) -> Parsed<()> {
        if self.eat_word("comdat") {
            op.set("comdat", self.within(b"()", Self::symbol_path)?);
        }
        Ok(())
    }

    pub(super) fn llvm_function(&mut self, op: &mut Draft) -> Parsed<()> {
        self.linkage_keywords(op);
        self.case_keyword(op, "CConv", &enums::CALLING_CONVENTION);
        let (start, signature) = (self.at, self.signature(op)?);
        let ty = self.llvm_function_type(&signature);
        let ty = ty.map_err(|what| op.error(start, &format!("failed to construct function type: expected {what}")))?;
        op.set("function_type", self.cx.type_attr(ty));
        if self.eat_word("vscale_range") {
            let bounds: Vec<_> = self.list(b"()", |parser| Ok(parser.cx.int_attr(Type::I32, parser.integer(32)?)))?;
            let [min, max] = bounds[..] else {
                return Err(op.error(self.end, "expected two bounds in 'vscale_range'"));
            };
            op.set("vscale_range", self.cx.dialect_attr("llvm.vscale_range", [("minRange", min), ("maxRange", max)]));
        }
        self.comdat_reference(op)?;
        self.keyword_attrs(op)?;
        self.optional_region(op, &signature.arguments)
    }

    fn llvm_function_type(&self, signature: &Signature<'_>) -> Result<Type, &'static str> {
        let data = |&ty: &Type| self.cx.type_data(ty);
        let params = &signature.inputs.types[..];
        if params
            .iter()
            .map(data)
            .any(|data| is_builtin_only(data) || matches!(data, TypeData::Void | TypeData::Func { .. }))
        {
            return Err("LLVM type for function arguments");
        }
        let result = match signature.results.types[..] {
            [] => Type::VOID,
            [result] if is_builtin_only(data(&result)) => return Err("LLVM type for function results"),
            [result] => result,
            _ => return Err("zero or one function result"),
        };
        Ok(self.cx.ty(TypeData::Func { result, params: params.into(), variadic: signature.variadic }))
    }

    pub(super) fn func_function(&mut self, op: &mut Draft) -> Parsed<()> {
        if let Some(visibility) = ["public", "private", "nested"].into_iter().find(|word| self.eat_word(word)) {
            op.set("sym_visibility", self.cx.string_attr(visibility));
        }
        let arguments = self.builtin_signature(op)?;
        self.function_body(op, &arguments)
    }

    /// A signature whose type is a builtin function type.
    pub(super) fn builtin_signature(&mut self, op: &mut Draft) -> Parsed<Vec<Argument<'a>>> {
        let Signature { inputs, results, arguments, .. } = self.signature(op)?;
        let ty = self.cx.ty(TypeData::Function { inputs: inputs.types[..].into(), results: results.types[..].into() });
        op.set("function_type", self.cx.type_attr(ty));
        Ok(arguments)
    }

    /// `attributes {attrs} { ops }`, or either, or neither.
    pub(super) fn function_body(&mut self, op: &mut Draft, arguments: &[Argument<'a>]) -> Parsed<()> {
        self.keyword_attrs(op)?;
        let start = self.at;
        self.optional_region(op, arguments)?;
        if self.at > start && self.body.op(op.id).blocks().next().is_none() {
            return Err(op.error(start, "expected non-empty function body"));
        }
        Ok(())
    }
}
