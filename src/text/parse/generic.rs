//! The generic form: `"name"(operands)[successors] <{properties}> (regions) {attributes} : type`.

use super::regions::Values;
use super::{Draft, Parsed, Parser, fail};
use crate::ir::def::Segments;
use crate::ir::{Attr, Block, FOREIGN_NAME, Opcode, key};
use crate::text::syntax::FOREIGN_PROPERTIES;
use crate::text::syntax::segments::Division;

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
