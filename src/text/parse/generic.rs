//! The generic form: `"name"(operands)[successors] <{properties}> (regions) {attributes} : type`.

use super::locations::{Located, Trailing};
use super::regions::Values;
use super::{Draft, Parsed, Parser, fail, hints};
use crate::ir::def::{Segments, Traits};
use crate::ir::metadata::Table;
use crate::ir::{Attr, Block, Context, FOREIGN_NAME, Loc, NewOp, Op, Opcode, Value, key};
use crate::text::generic_form::GenericOp;
use crate::text::syntax::segments::Division;
use crate::text::syntax::{BLOCK_NAME, FOREIGN_PROPERTIES, VALUE_NAME};
use crate::text::{ParseOptions, Respell};

impl Parser<'_> {
    pub(super) fn generic_op(&mut self, op: &mut Draft, name: &[u8]) -> Parsed<()> {
        let uses = self.within(b"()", Self::operands)?;
        let targets: Vec<Block> =
            if self.peek() == b'[' { self.list(b"[]", Self::block_reference)? } else { Vec::new() };
        let mut properties = (self.peek() == b'<').then(|| self.within(b"<>", Self::attr)).transpose()?;
        if op.opcode == Opcode::Foreign {
            op.set(FOREIGN_NAME, self.cx.string_attr(name));
            op.properties.extend(properties.take().map(|properties| (FOREIGN_PROPERTIES, properties)));
        }
        let properties = properties.unwrap_or(Attr::EMPTY_DICT);
        if !matches!(self.cx.attr_data(properties), crate::ir::AttrData::Dict(_)) {
            return Err(op.invalid("expected DictionaryAttr to set properties"));
        }
        if self.peek() == b'(' {
            self.enclosed(b"()", |parser| parser.region(op.id, &[]).map(drop))?;
        }
        let dict = self.optional_dict()?;
        op.dict = self.merged(op.offset, properties, dict)?;
        if !self.eat(b':') {
            return Err(self.expected("':' followed by operation type"));
        }
        let (start, inputs);
        (start, (inputs, op.results)) = (self.at, self.function_type()?);
        if inputs.len() != uses.len() {
            let plural = if uses.len() == 1 { "" } else { "s" };
            return fail(start, format!("expected {} operand type{plural} but had {}", uses.len(), inputs.len()));
        }
        self.resolve_all(&uses, &inputs, &mut op.operands)?;
        self.divide_operands(op, &targets)
    }

    /// Gives each successor its share of the operands.
    fn divide_operands(&mut self, op: &mut Draft, targets: &[Block]) -> Parsed<()> {
        let segments = op.opcode.def().segments;
        if segments == Segments::Sized
            && op.operands.is_empty()
            && op.get(self.cx, key::OPERAND_SEGMENT_SIZES).is_none()
        {
            op.dict = self.cx.with_group_sizes(op.dict, op.opcode.signature().operands.iter().map(|_| 0));
        }
        let division = segments.read(self.cx, op.dict, op.operands.len(), targets.len());
        let Division { start, counts } = division.map_err(|problem| op.invalid(&problem))?;
        op.dict = segments.attribute_names().fold(op.dict, |dict, name| self.cx.with_entry(dict, name, None));
        let mut passed = op.operands.drain(start..start + counts.iter().sum::<usize>());
        for (&target, count) in targets.iter().zip(counts) {
            self.body.add_edge(op.id, target, &passed.by_ref().take(count).collect::<Values>());
        }
        Ok(())
    }
}

/// Making ops of what another format has decoded.
impl<'a> Parser<'a> {
    pub(crate) fn without_text(cx: &'a Context, options: &'a ParseOptions) -> Self {
        Self::new(cx, options, b"", 0)
    }

    pub(in crate::text) fn read_piece<T>(
        cx: &'a Context,
        options: &'a ParseOptions,
        text: &'a [u8],
        read: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        let mut parser = Self { reads_ahead: true, ..Self::new(cx, options, text, 0) };
        let value = read(&mut parser)?;
        if parser.at_end() { Ok(value) } else { fail(parser.at, "expected no more") }
    }

    pub(in crate::text) fn read_table(cx: &'a Context, options: &'a ParseOptions, text: &'a [u8]) -> Parsed<Table> {
        Self::read_piece(cx, options, text, Self::metadata_table)
    }

    pub(in crate::text) fn generic_opcode(&self, name: &[u8]) -> Parsed<Opcode> {
        match self.cx.registry().opcode(name).or_else(|| Some(self.spellings(name).next()?.opcode)) {
            Some(opcode) => Ok(opcode),
            None if self.options.allow_unregistered && hints::may_be_foreign(name) => Ok(Opcode::Foreign),
            None => Err(hints::unknown_op(self.cx.registry(), 0, name, true)),
        }
    }

    /// Puts an op at the end of `block`. The caller gives it the draft's results and its regions, and then ends it.
    #[inline]
    pub(crate) fn begin_generic(&mut self, block: Block, generic: GenericOp<'_>) -> Parsed<Draft> {
        let mut op =
            Draft::new(self.body.append_op(block, NewOp::new(generic.opcode).in_binary_file()), generic.opcode, 0);
        (op.dict, op.operands, op.results) = (generic.attrs, generic.operands, generic.results);
        self.divide_operands(&mut op, generic.successors)?;
        if let Some(Respell(respell)) = op.opcode.hook() {
            respell(self, &mut op)?;
            self.body.set_opcode(op.id, op.opcode);
        }
        self.body.set_operands(op.id, &op.operands);
        Ok(op)
    }

    #[inline]
    pub(crate) fn end_generic(&mut self, op: &mut Draft, block: Block, loc: Loc) -> Parsed<()> {
        self.settle(op, block)?;
        self.locate_op(op.id, loc);
        Ok(())
    }

    /// Whether each op of a form, and with as many operands and results, is the same apart from its values and location.
    pub(crate) fn is_repeatable(&self, opcode: Opcode, attrs: Attr) -> bool {
        let has_name = [VALUE_NAME, BLOCK_NAME].into_iter().any(|name| self.cx.entry(attrs, name).is_some());
        // The LLVM dialect's hook goes by attributes alone, but others may go by types.
        (opcode.is_llvm() || opcode.hook::<Respell>().is_none()) && !opcode.is(Traits::SYMBOL) && !has_name
    }

    #[inline]
    pub(crate) fn locate_op(&mut self, op: Op, loc: Loc) {
        self.place(Located::Op(op), Trailing::Known(loc));
    }

    pub(crate) fn locate_argument(&mut self, argument: Value, loc: Loc) {
        self.place(Located::Argument(argument), Trailing::Known(loc));
    }
}
