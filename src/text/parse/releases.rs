//! What the parser does for text from other releases of MLIR, whatever its dialect.
//!
//! Later releases take an op's properties out of its dictionary, and write them just before it.

use super::{Draft, Parsed, Parser};
use crate::Diagnostic;
use crate::ir::def::shape::Parameter;
use crate::ir::def::{Kind, Property, Shape};
use crate::ir::{Attr, Block, Context, Key};
use crate::text::{BeforeDictionary, NamedNumber, Omitted, OtherSyntax, Spelling};

impl Parser<'_> {
    /// An op's dictionary if it has one, and before that what later releases have there.
    #[inline]
    pub fn dictionary(&mut self, op: &mut Draft) -> Parsed<()> {
        if !matches!(self.peek(), b'{' | b':' | b'%') {
            self.properties_before_dictionary(op)?;
        }
        if self.at_dict() { self.more_attrs(op) } else { Ok(()) }
    }

    /// What the op's dialect has of its own, then `, rows = 3`, then `<alignment = 4, nontemporal>`.
    fn properties_before_dictionary(&mut self, op: &mut Draft) -> Parsed<()> {
        if let Some(BeforeDictionary(read)) = op.opcode.hook() {
            read(self, op)?;
        }
        while self.at_property_after(b',', op) {
            self.expect(b',')?;
            self.named_property(op)?;
        }
        if self.at_property_after(b'<', op) {
            self.enclosed(b"<>", |parser| parser.named_property(op))?;
        }
        Ok(())
    }

    fn at_property_after(&mut self, punctuation: u8, op: &Draft) -> bool {
        let (at, end) = (self.at, self.end);
        let is_next = self.eat(punctuation) && op.opcode.def().property(self.peek_word()).is_some();
        (self.at, self.end) = (at, end);
        is_next
    }

    /// `name = value`, or the name alone of a unit property.
    pub fn named_property(&mut self, op: &mut Draft) -> Parsed<()> {
        let (start, name) = (self.at, self.word("the name of a property")?);
        let Some(property) = op.opcode.def().property(name) else {
            return Err(op.error(start, &format!("has no property '{}' in MLIR 22", super::shown(name))));
        };
        if op.get(self.cx, property.key).is_some() {
            return Err(op.error(start, &format!("has the property '{}' twice", property.key)));
        }
        if !matches!(property.kind, Kind::Unit) {
            self.expect(b'=')?;
        }
        op.set(property.key, self.property(op, property)?);
        Ok(())
    }

    /// The value of an integer property, if it is written as a word that its dialect knows.
    pub(super) fn named_number(&mut self, op: &Draft, property: &Property) -> Parsed<Option<i64>> {
        match op.opcode.hook() {
            Some(NamedNumber(read)) if self.peek().is_ascii_alphabetic() => read(self, property.key),
            _ => Ok(None),
        }
    }

    /// The value of a parameter that later releases leave out.
    pub(super) fn omitted(&self, shape: &Shape, parameter: &Parameter) -> Option<Attr> {
        let Omitted(known) = self.cx.registry().dialect_of(shape.name.as_bytes())?.hook()?;
        known.iter().find(|row| (row.0, row.1) == (shape.name, parameter.name)).map(|row| row.2(self.cx))
    }

    /// Reads an op again from `start`, in each of its other spellings until one fits.
    #[cold]
    pub(super) fn other_syntax(&mut self, failed: &Draft, name: &[u8], start: usize) -> Option<Draft> {
        let mut spellings: Vec<_> =
            self.spellings(name).map(|&Spelling { opcode, parse, .. }| (opcode, parse)).collect();
        spellings.extend(failed.opcode.hook().map(|&OtherSyntax(parse)| (failed.opcode, Some(parse))));
        for (opcode, parse) in spellings {
            let begun = self.body.op(failed.id);
            if !begun.edges().is_empty() || begun.blocks().next().is_some() {
                return None;
            }
            self.seek(start);
            self.body.set_opcode(failed.id, opcode);
            let mut op = Draft::new(failed.id, opcode, failed.offset);
            if self.own_syntax(&mut op, parse).is_ok() {
                return Some(op);
            }
        }
        None
    }

    /// Adds the likely cause to an error in the syntax of an op itself, as opposed to one in its values or regions.
    #[cold]
    pub(super) fn in_syntax_of(&self, op: &Draft, error: Box<Diagnostic>) -> Box<Diagnostic> {
        let is_unexpected =
            error.message.starts_with("expected ") || error.message.ends_with("no custom assembly form");
        let is_its_own = self.body.op(op.id).blocks().next().is_none() && error.notes.is_empty();
        if is_unexpected && is_its_own { from_another_release(error, op.opcode.name()) } else { error }
    }

    /// The same for text at `start` that is no op, if it goes on where the last op of `block` seemed to end.
    #[cold]
    pub(super) fn after_last_op(&self, block: Block, start: usize, error: Box<Diagnostic>) -> Box<Diagnostic> {
        let line = self.text[..start].rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
        let last = self.body.last_op(block).map(|last| self.body.op(last));
        let is_on_line = |offset: u32| offset as usize >= start - line.len();
        match last.filter(|last| last.offset().is_some_and(is_on_line)) {
            Some(last) => from_another_release(error, last.opcode().name()),
            None => error,
        }
    }
}

fn from_another_release(mut error: Box<Diagnostic>, op_name: &str) -> Box<Diagnostic> {
    error.notes = vec![Diagnostic::note(format!(
        "this is not MLIR 22's syntax for '{op_name}'. The text may be from another MLIR release; the generic form \
         (--mlir-print-op-generic) is steadier"
    ))];
    error
}

impl Draft {
    /// Removes an attribute that was read so far, and gives its value.
    pub fn take(&mut self, cx: &Context, key: Key) -> Option<Attr> {
        let value = self.get(cx, key)?;
        self.properties.retain(|property| property.0 != key);
        self.dict = cx.with_entry(self.dict, key, None);
        Some(value)
    }

    /// Removes all the attributes that were read so far, and gives them as a dictionary.
    pub fn take_all(&mut self, cx: &Context) -> Attr {
        let dict = std::mem::replace(&mut self.dict, Attr::EMPTY_DICT);
        self.properties.drain(..).fold(dict, |dict, (key, value)| cx.with_entry(dict, key, Some(value)))
    }
}
