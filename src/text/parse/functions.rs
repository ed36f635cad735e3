//! The names and signatures that the functions and calls of every dialect share.

use smallvec::SmallVec;

use super::{Argument, Draft, Parsed, Parser, Types, fail};
use crate::ir::{Attr, AttrData, TypeData, key};

/// Types that each have a dictionary: the parameters or the results of a function or a call.
#[derive(Default)]
pub(crate) struct Attributed {
    pub types: Types,
    pub dicts: SmallVec<[Attr; 8]>,
}

#[derive(Default)]
pub(crate) struct FunctionSignature<'a> {
    pub inputs: Attributed,
    pub results: Attributed,
    /// The parameters, if they have names.
    pub arguments: Vec<Argument<'a>>,
    pub variadic: bool,
}

impl<'a> Parser<'a> {
    /// `@name`, as a string.
    pub(crate) fn symbol_name(&mut self, op: &Draft) -> Parsed<Attr> {
        if self.peek() != b'@' {
            return Err(op.error(self.at, "expected valid '@'-identifier for symbol name"));
        }
        Ok(self.cx.attr(AttrData::String(self.symbol()?)))
    }

    /// `@name`, as the name of the symbol that the op defines.
    pub fn name_symbol(&mut self, op: &mut Draft) -> Parsed<()> {
        self.symbol_name(op).map(|name| op.set(key::SYM_NAME, name))
    }

    /// `@name(%a: i32 {attrs}, ...) -> (i32 {attrs})`. Sets the name and the dictionaries.
    pub(crate) fn signature(&mut self, op: &mut Draft) -> Parsed<FunctionSignature<'a>> {
        let name = self.symbol_name(op)?;
        op.set(key::SYM_NAME, name);
        let mut signature = FunctionSignature::default();
        self.enclosed(b"()", |parser| parser.function_parameter(op, &mut signature))?;
        if self.eat_text("->") {
            signature.results = self.attributed_results()?;
        }
        self.set_dict_lists(op, &signature.inputs, &signature.results);
        Ok(signature)
    }

    fn function_parameter(&mut self, op: &Draft, signature: &mut FunctionSignature<'a>) -> Parsed<()> {
        if signature.variadic {
            return Err(op.error(self.at, "variadic arguments must be in the end of the argument list"));
        }
        signature.variadic = self.eat_text("...");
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

    pub(crate) fn set_dict_lists(&self, op: &mut Draft, inputs: &Attributed, results: &Attributed) {
        for (name, side) in [(key::ARG_ATTRS, inputs), (key::RES_ATTRS, results)] {
            op.properties.extend(self.dict_list(&side.dicts).map(|list| (name, list)));
        }
    }

    /// `i32 {attrs}`
    pub(super) fn attributed_type(&mut self, list: &mut Attributed) -> Parsed<()> {
        list.types.push(self.ty()?);
        self.optional_dict().map(|dict| list.dicts.push(dict))
    }

    pub(crate) fn attributed_list(&mut self) -> Parsed<Attributed> {
        let mut list = Attributed::default();
        self.enclosed(b"()", |parser| parser.attributed_type(&mut list))?;
        Ok(list)
    }

    /// `i32` or `(i32 {attrs}, f32)`, after an arrow.
    pub(crate) fn attributed_results(&mut self) -> Parsed<Attributed> {
        if self.peek() == b'(' {
            self.attributed_list()
        } else {
            Ok(Attributed { types: self.result_types()?, dicts: SmallVec::new() })
        }
    }

    /// A signature whose type is a builtin function type.
    pub fn builtin_signature(&mut self, op: &mut Draft) -> Parsed<Vec<Argument<'a>>> {
        let FunctionSignature { inputs, results, arguments, variadic } = self.signature(op)?;
        if variadic {
            return Err(op.error(op.offset, "cannot be variadic"));
        }
        let ty = self.cx.ty(TypeData::Function { inputs: inputs.types[..].into(), results: results.types[..].into() });
        op.set(key::FUNCTION_TYPE, self.cx.type_attr(ty));
        Ok(arguments)
    }

    /// `attributes {attrs} { ops }`, or either, or neither.
    pub fn function_body(&mut self, op: &mut Draft, arguments: &[Argument<'a>]) -> Parsed<()> {
        self.keyword_attrs(op)?;
        let start = self.at;
        self.optional_region(op, arguments)?;
        if self.at > start && self.body.op(op.id).blocks().next().is_none() {
            return Err(op.error(start, "expected non-empty function body"));
        }
        Ok(())
    }
}
