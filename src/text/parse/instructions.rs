//! The instructions, other than calls, whose syntax no format string can state.

use smallvec::SmallVec;

use super::op::Draft;
use super::regions::Uses;
use super::{Parsed, Parser};
use crate::dialect::DYNAMIC_INDEX;
use crate::ir::{Attr, AttrData, Signedness, Type};

impl Parser<'_> {
    /// `inbounds %base[%i, 1] {attrs} : (ptr, i64) -> ptr, element`
    pub(super) fn gep(&mut self, op: &mut Draft) -> Parsed<()> {
        self.flags(op)?;
        let mut uses = Uses::new();
        uses.push(self.operand()?);
        let indices = self.list(b"[]", |parser| match parser.at_number() {
            true => parser.static_index(op),
            false => parser.operand().map(|index| uses.push(index)).map(|()| DYNAMIC_INDEX),
        })?;
        op.set("rawConstantIndices", self.cx.attr(AttrData::DenseArray(Type::I32, indices)));
        self.attrs_and_colon(op)?;
        let (start, inputs);
        (start, (inputs, op.results)) = (self.at, self.function_type()?);
        let element = if self.eat(b',') { self.ty()? } else { self.base_pointee(start)? };
        op.set("elem_type", self.cx.type_attr(element));
        self.resolve_all(&uses, &inputs, &mut op.operands)
    }

    fn static_index(&mut self, op: &Draft) -> Parsed<i64> {
        match (self.at, self.integer(32)?) {
            (start, DYNAMIC_INDEX) => Err(op.error(start, "expected an index above the lowest 32-bit integer")),
            (_, index) => Ok(index),
        }
    }

    /// `{attrs} :`
    #[inline]
    pub(super) fn attrs_and_colon(&mut self, op: &mut Draft) -> Parsed<()> {
        op.dict = self.optional_dict()?;
        self.expect(b':')
    }

    /// Sets a unit property if its keyword comes next.
    pub(super) fn unit_keyword(&mut self, op: &mut Draft, keyword: &str, property: &'static str) {
        if self.eat_word(keyword) {
            op.set(property, Attr::UNIT);
        }
    }

    /// `inalloca %count x element {attrs} : (i32) -> ptr`
    pub(super) fn alloca(&mut self, op: &mut Draft) -> Parsed<()> {
        self.unit_keyword(op, "inalloca", "inalloca");
        let count = self.operand()?;
        self.expect_word("x")?;
        op.set("elem_type", self.cx.type_attr(self.ty()?));
        self.attrs_and_colon(op)?;
        match self.cx.entry(op.dict, "alignment").map(|alignment| self.cx.as_int(alignment)) {
            Some(None) => return Err(op.error(op.offset, "expected integer alignment")),
            Some(Some(bytes)) if bytes.is_zero() => op.dict = self.cx.with_entry(op.dict, "alignment", None),
            _ => {}
        }
        let start = self.at;
        match (self.peek() == b'(').then(|| self.function_type()).transpose()? {
            Some((inputs, results)) if inputs.len() == 1 && results.len() == 1 => {
                op.results = results;
                self.resolve_all(&[count], &inputs, &mut op.operands)
            }
            _ => Err(op.error(start, "expected trailing function type with one argument and one result")),
        }
    }

    /// `%value : type`, as the op's next operand.
    pub(super) fn typed_operand(&mut self, op: &mut Draft) -> Parsed<Type> {
        let operand = self.operand()?;
        self.expect(b':')?;
        let ty = self.ty()?;
        op.operands.push(self.resolve(operand, ty)?);
        Ok(ty)
    }

    /// `%value : i32, ^default [1: ^one, 2: ^two(%x : i32)] {attrs}`
    pub(super) fn switch(&mut self, op: &mut Draft) -> Parsed<()> {
        let operand = self.operand()?;
        self.expect(b':')?;
        let (start, ty) = (self.at, self.ty()?);
        let width = self.cx.int_width(ty).ok_or_else(|| self.wrong_type(start, "builtin.integer", ty))?;
        self.expect(b',')?;
        self.successor(op)?;
        let (mut count, mut bytes) = (0, SmallVec::<[u8; 64]>::new());
        self.enclosed(b"[]", |parser| {
            if !parser.at_number() {
                return Err(op.error(parser.at, "expected integer value"));
            }
            bytes.extend(parser.literal()?.to_int(width, Signedness::Signless)?.bytes());
            count += 1;
            parser.expect(b':')?;
            parser.successor(op)
        })?;
        op.operands.push(self.resolve(operand, ty)?);
        if count > 0 {
            op.set(
                "case_values",
                self.cx.dense_attr(self.cx.vector_type(count, ty), width.div_ceil(8) as usize, &bytes),
            );
        }
        self.optional_dict().map(|dict| op.dict = dict)
    }

    /// `%address : ptr, [^a, ^b(%x : i32)] {attrs}`
    pub(super) fn indirect_branch(&mut self, op: &mut Draft) -> Parsed<()> {
        self.typed_operand(op)?;
        self.expect(b',')?;
        self.enclosed(b"[]", |parser| parser.successor(op))?;
        self.optional_dict().map(|dict| op.dict = dict)
    }

    /// `cleanup (catch %a : ptr) (filter %b : array) : type`
    pub(super) fn landing_pad(&mut self, op: &mut Draft) -> Parsed<()> {
        self.unit_keyword(op, "cleanup", "cleanup");
        while self.eat(b'(') {
            if !self.eat_word("catch") && !self.eat_word("filter") {
                return Err(self.expected("'catch' or 'filter'"));
            }
            self.typed_operand(op)?;
            self.expect(b')')?;
        }
        self.attrs_and_colon(op)?;
        self.ty().map(|ty| op.results.push(ty))
    }

    /// `{attrs} 7 : i32`
    pub(super) fn arith_constant(&mut self, op: &mut Draft) -> Parsed<()> {
        op.dict = self.optional_dict()?;
        let value = self.attr_where("a value with a type", |parser, value| parser.cx.attr_type(value).is_some())?;
        op.set("value", value);
        op.results.extend(self.cx.attr_type(value));
        Ok(())
    }
}
