//! Allocations, accesses, views and globals.

use crate::dialect::memref::{DYNAMIC, VIEW_KEYWORDS, VIEW_LISTS};
use crate::dialect::strided::{MemRef, tensor_like};
use crate::ir::{Attr, AttrData, Opcode, Type};
use crate::text::parse::op::Draft;
use crate::text::parse::regions::Uses;
use crate::text::parse::{Parsed, Parser};

impl<'a> Parser<'a> {
    fn ranked_memref(&mut self) -> Parsed<(Type, MemRef)> {
        let (start, ty) = (self.at, self.ty()?);
        let memref = MemRef::of(self.cx, ty).filter(|memref| memref.is_ranked);
        memref.map(|memref| (ty, memref)).ok_or_else(|| self.wrong_type(start, "builtin.memref", ty))
    }

    /// `(%size)[%symbol] {attrs} : memref<?xf32>`
    pub(super) fn memref_allocation(&mut self, op: &mut Draft) -> Parsed<()> {
        let sizes = self.within(b"()", Self::operands)?;
        let symbols = if self.peek() == b'[' { self.within(b"[]", Self::operands)? } else { Uses::new() };
        self.attrs_and_colon(op)?;
        let (ty, memref) = self.ranked_memref()?;
        // The IR has one list for both, so only the parser can tell a size from a symbol.
        if sizes.len() != memref.dynamic_sizes() {
            return Err(op.invalid("dimension operand count does not equal memref dynamic dimension count"));
        }
        op.results.push(ty);
        self.operands_of_type(op, &[sizes, symbols].concat(), Type::INDEX)
    }

    /// `%value, %memref[%i, %j] {attrs} : memref<4x4xf32>`, without the value for a load.
    pub(super) fn memref_access(&mut self, op: &mut Draft) -> Parsed<()> {
        let is_store = op.opcode == Opcode::MemRefStore;
        let value = is_store.then(|| self.operand().and_then(|value| self.expect(b',').map(|()| value))).transpose()?;
        let (base, subscripts) = (self.operand()?, self.within(b"[]", Self::operands)?);
        self.attrs_and_colon(op)?;
        let (ty, memref) = self.ranked_memref()?;
        op.results.extend((!is_store).then_some(memref.element));
        self.operands_of_type(op, value.as_slice(), memref.element)?;
        self.operands_of_type(op, &[base], ty)?;
        self.operands_of_type(op, &subscripts, Type::INDEX)
    }

    /// `%source[0, %i] [4, 4] [1, 1] {attrs} : type to type`. A `reinterpret_cast` has a keyword before each list.
    pub(super) fn memref_view(&mut self, op: &mut Draft) -> Parsed<()> {
        let (source, mut dynamic) = (self.operand()?, Uses::new());
        for (position, (list, keyword)) in VIEW_LISTS.into_iter().zip(VIEW_KEYWORDS).enumerate() {
            if op.opcode == Opcode::MemRefReinterpretCast {
                if position == 0 { self.expect_word("to") } else { self.expect(b',') }?;
                self.expect_word(keyword)?;
                self.expect(b':')?;
            }
            let numbers = self.list(b"[]", |parser| parser.view_item(op, &mut dynamic))?;
            op.set(list, self.cx.attr(AttrData::DenseArray(Type::I64, numbers)));
        }
        self.attrs_and_colon(op)?;
        let from = self.ty()?;
        self.expect_word("to")?;
        op.results.push(self.ty()?);
        self.operands_of_type(op, &[source], from)?;
        self.operands_of_type(op, &dynamic, Type::INDEX)
    }

    fn view_item(&mut self, op: &Draft, dynamic: &mut Uses<'a>) -> Parsed<i64> {
        if self.peek() == b'%' {
            return self.operand().map(|value| dynamic.push(value)).map(|()| DYNAMIC);
        }
        match (self.at, self.at_number().then(|| self.integer(64)).transpose()?) {
            (start, None | Some(DYNAMIC)) => Err(op.error(start, "expected SSA value or integer")),
            (_, Some(number)) => Ok(number),
        }
    }

    /// `"private" constant @name : memref<2xi32> = dense<[1, 2]> {attrs}`
    pub(super) fn memref_global(&mut self, op: &mut Draft) -> Parsed<()> {
        if self.peek() == b'"' {
            op.set("sym_visibility", self.cx.string_attr(self.string()?));
        }
        self.unit_keyword(op, "constant", "constant");
        self.name_symbol(op)?;
        self.expect(b':')?;
        let (start, ty) = (self.at, self.ty()?);
        if !MemRef::of(self.cx, ty).is_some_and(|memref| memref.has_static_shape()) {
            let message = format!("type should be static shaped memref, but got '{}'", self.cx.type_text(ty));
            return Err(op.error(start, &message));
        }
        op.set("type", self.cx.type_attr(ty));
        if self.eat(b'=') {
            let value = if self.eat_word("uninitialized") { Attr::UNIT } else { self.initial_value(op, ty)? };
            op.set("initial_value", value);
        }
        self.optional_dict().map(|dict| op.dict = dict)
    }

    fn initial_value(&mut self, op: &Draft, memref: Type) -> Parsed<Attr> {
        if !["dense", "sparse", "dense_resource"].into_iter().any(|word| self.at_word(word)) {
            return Err(op.error(self.at, "initial value should be a unit or elements attribute"));
        }
        self.implied_elements_type = Some(tensor_like(self.cx, memref));
        self.attr()
    }
}
