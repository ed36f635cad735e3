//! `llvm.call`, `llvm.invoke`, `llvm.call_intrinsic` and operand bundles.

use smallvec::SmallVec;

use super::op::Draft;
use super::regions::{Use, Uses, Values};
use super::types::Types;
use super::{Parsed, Parser};
use crate::dialect::{Enumeration, enums};
use crate::ir::{Attr, Opcode, Type};

/// Types that each have a dictionary: the parameters or the results of a function or a call.
#[derive(Default)]
pub(super) struct Attributed {
    pub types: Types,
    pub dicts: SmallVec<[Attr; 8]>,
}

impl<'a> Parser<'a> {
    /// Sets a property if one of its cases comes next, as a bare word.
    pub(super) fn case_keyword(&mut self, op: &mut Draft, property: &'static str, cases: &Enumeration) {
        let word = self.peek_word();
        if let Some(value) = Some(word).filter(|word| !word.is_empty()).and_then(|word| cases.value(word)) {
            self.take(word.len());
            op.properties.extend(cases.attr(self.cx, value).map(|attr| (property, attr)));
        }
    }

    /// `fastcc tail @f(%a) vararg(type) ["tag"(%b : i32)] {attrs} : (i32) -> i32`; an invoke has successors after its
    /// arguments.
    pub(super) fn call(&mut self, op: &mut Draft) -> Parsed<()> {
        self.case_keyword(op, "CConv", &enums::CALLING_CONVENTION);
        if op.opcode == Opcode::Call {
            self.case_keyword(op, "TailCallKind", &enums::TAIL_CALL);
        }
        let pointer = (self.peek() == b'%').then(|| self.operand()).transpose()?;
        if pointer.is_none() {
            op.set("callee", self.symbol_path()?);
        }
        let arguments = self.within(b"()", Self::operands)?;
        if op.opcode == Opcode::Invoke {
            for keyword in ["to", "unwind"] {
                self.expect_word(keyword)?;
                self.successor(op)?;
            }
        }
        if self.eat_word("vararg") {
            op.set("var_callee_type", self.cx.type_attr(self.within(b"()", Self::ty)?));
        }
        self.rest_of_call(op, pointer, &arguments)
    }

    /// `"llvm.name"(%a) ["tag"(%b : i32)] {attrs} : (i32) -> i32`
    pub(super) fn call_intrinsic(&mut self, op: &mut Draft) -> Parsed<()> {
        op.set("intrin", self.attr_where("a string", |parser, name| parser.cx.as_str(name).is_some())?);
        let arguments = self.within(b"()", Self::operands)?;
        self.rest_of_call(op, None, &arguments)
    }

    fn rest_of_call(&mut self, op: &mut Draft, pointer: Option<Use<'a>>, arguments: &Uses<'a>) -> Parsed<()> {
        let bundled = self.bundles(op)?;
        self.attrs_and_colon(op)?;
        let start = self.at;
        if let Some(pointer) = pointer {
            let ty = self.ty()?;
            if !self.eat(b',') {
                return Err(op.error(start, "expected indirect call to have 2 trailing types"));
            }
            op.operands.push(self.resolve(pointer, ty)?);
        }
        if self.peek() != b'(' {
            self.ty()?;
            let is_direct_with_two = pointer.is_none() && self.peek() == b',';
            let problem =
                if is_direct_with_two { "direct call to have 1 trailing type" } else { "trailing function type" };
            return Err(op.error(start, &format!("expected {problem}")));
        }
        let inputs = self.attributed_list()?;
        self.expect_text("->")?;
        let results = self.attributed_results()?;
        match results.types[..] {
            [_, _, ..] => return Err(op.error(start, "expected function with 0 or 1 result")),
            [Type::VOID] => return Err(op.error(start, "expected a non-void result type")),
            _ => {}
        }
        self.set_dict_lists(op, &inputs, &results);
        op.results = results.types;
        self.resolve_all(arguments, &inputs.types, &mut op.operands)?;
        op.operands.extend(bundled);
        Ok(())
    }

    pub(super) fn set_dict_lists(&self, op: &mut Draft, inputs: &Attributed, results: &Attributed) {
        for (name, side) in [("arg_attrs", inputs), ("res_attrs", results)] {
            op.properties.extend(self.dict_list(&side.dicts).map(|list| (name, list)));
        }
    }

    /// `i32 {attrs}`
    pub(super) fn attributed_type(&mut self, list: &mut Attributed) -> Parsed<()> {
        list.types.push(self.ty()?);
        self.optional_dict().map(|dict| list.dicts.push(dict))
    }

    fn attributed_list(&mut self) -> Parsed<Attributed> {
        let mut list = Attributed::default();
        self.enclosed(b"()", |parser| parser.attributed_type(&mut list))?;
        Ok(list)
    }

    /// `i32` or `(i32 {attrs}, f32)`, after an arrow.
    pub(super) fn attributed_results(&mut self) -> Parsed<Attributed> {
        if self.peek() == b'(' {
            self.attributed_list()
        } else {
            Ok(Attributed { types: self.result_types()?, dicts: SmallVec::new() })
        }
    }

    /// `["tag"(%a, %b : i32, f32), "other"()]`, if that comes next. Gives the operands of all.
    fn bundles(&mut self, op: &mut Draft) -> Parsed<Values> {
        let (mut operands, mut tags, mut sizes) = (Values::new(), Vec::new(), Vec::new());
        if self.peek() != b'[' {
            return Ok(operands);
        }
        self.enclosed(b"[]", |parser| {
            let (start, tag) = (parser.at, parser.string()?);
            parser.expect(b'(')?;
            let uses = parser.operands()?;
            let types = if uses.is_empty() { Types::new() } else { parser.expect(b':').and_then(|()| parser.types())? };
            if uses.len() != types.len() {
                let (wanted, index, found) = (uses.len(), tags.len(), types.len());
                let message = format!(
                    "expected {wanted} types for operand bundle operands for operand bundle #{index}, but actually got {found}"
                );
                return Err(op.error(start, &message));
            }
            tags.push(parser.cx.string_attr(tag));
            sizes.push(uses.len() as i64);
            parser.resolve_all(&uses, &types, &mut operands)?;
            parser.expect(b')')
        })?;
        if !tags.is_empty() {
            op.set("op_bundle_tags", self.cx.array_attr(tags));
            op.set("op_bundle_sizes", self.cx.dense_array_attr(Type::I32, sizes));
        }
        Ok(operands)
    }

    /// `%condition ["tag"(%a : i32)] : i1 {attrs}`
    pub(super) fn assume(&mut self, op: &mut Draft) -> Parsed<()> {
        let (condition, bundled) = (self.operand()?, self.bundles(op)?);
        self.expect(b':')?;
        let ty = self.ty()?;
        op.operands.push(self.resolve(condition, ty)?);
        op.operands.extend(bundled);
        self.optional_dict().map(|dict| op.dict = dict)
    }
}
