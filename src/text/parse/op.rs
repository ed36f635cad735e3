//! One op: its results, its name, its own syntax and its location.

use smallvec::SmallVec;

use super::locations::Located;
use super::regions::Use;
use super::{Draft, Parsed, Parser, fail, hints};
use crate::ir::{Block, NewOp, Op, Opcode, Type};
use crate::text::{ParseOp, Respell, Spelling, Spellings, Syntax};

/// The names before an op's `=`, each with how many results it stands for.
pub(super) type ResultNames<'a> = SmallVec<[(&'a [u8], u32); 2]>;

impl<'a> Parser<'a> {
    /// Reads an op onto the end of `block`.
    pub(super) fn op(&mut self, block: Block) -> Parsed<()> {
        let mut names = ResultNames::new();
        if self.peek() == b'%' {
            self.separated(|parser| parser.result_name().map(|name| names.push(name)))?;
            self.expect(b'=')?;
        }
        let op = self.templated_op(block, &names)?;
        let loc = self.trailing_loc()?;
        self.place(Located::Op(op), loc);
        Ok(())
    }

    /// The op that a name stands for in its own syntax, where the name of an implied dialect may be left out.
    pub(super) fn find_opcode(&self, name: &[u8]) -> Option<Opcode> {
        self.cx.registry().opcode(name).or_else(|| self.cx.registry().implied_opcode(name))
    }

    /// How other releases of MLIR write the op with a name.
    pub(super) fn spellings(&self, name: &[u8]) -> impl Iterator<Item = &'static Spelling> {
        let known = self.cx.registry().dialect_of(name).and_then(|dialect| dialect.hook::<Spellings>());
        known.into_iter().flat_map(|known| known.0).filter(move |spelling| spelling.name.as_bytes() == name)
    }

    /// Parses an op from its name to its location.
    #[inline(never)]
    pub(super) fn spelt_op(&mut self, block: Block, names: &ResultNames<'a>) -> Parsed<Op> {
        let (offset, is_generic) = (self.at, self.peek() == b'"');
        let name = self.key("operation name in quotes").map_err(|error| self.after_last_op(block, offset, error))?;
        let known = if is_generic { self.cx.registry().opcode(&name) } else { self.find_opcode(&name) };
        let renamed = if known.is_none() { self.spellings(&name).next() } else { None };
        let opcode = match known.or(renamed.map(|spelling| spelling.opcode)) {
            Some(opcode) => opcode,
            None if is_generic && self.options.allow_unregistered && hints::may_be_foreign(&name) => Opcode::Foreign,
            None => {
                let error = hints::unknown_op(self.cx.registry(), offset, &name, is_generic);
                return Err(if name.contains(&b'.') { error } else { self.after_last_op(block, offset, error) });
            }
        };
        let id = self.body.append_op(block, NewOp::new(opcode).offset(Some(offset as u32)));
        let (mut op, after_name) = (Draft::new(id, opcode, offset), self.end);
        if is_generic {
            self.generic_op(&mut op, &name)?;
        } else if let Err(error) = self.own_syntax(&mut op, renamed.and_then(|spelling| spelling.parse)) {
            op = self.other_syntax(&op, &name, after_name).ok_or_else(|| self.in_syntax_of(&op, error))?;
        }
        if let Some(Respell(respell)) = op.opcode.hook() {
            respell(self, &mut op)?;
            self.body.set_opcode(op.id, op.opcode);
        }
        self.body.set_operands(op.id, &op.operands);
        self.bind_results(op.id, &op.results, names)?;
        self.settle(&mut op, block)?;
        Ok(op.id)
    }

    pub(super) fn own_syntax(&mut self, op: &mut Draft, chosen: Option<ParseOp>) -> Parsed<()> {
        match chosen.or_else(|| op.opcode.def().hook::<Syntax>().map(|syntax| syntax.parse)) {
            Some(parse) => parse(self, op),
            None if let Some(format) = op.opcode.format() => self.formatted_op(op, format),
            None => Err(op.error(op.offset, "has no custom assembly form")),
        }
    }

    /// `%name`, or `%name:2` for several results.
    #[inline]
    fn result_name(&mut self) -> Parsed<(&'a [u8], u32)> {
        let name = self.name(b'%', "valid ssa identifier")?;
        match if self.eat(b':') { self.unsigned32()? } else { 1 } {
            0 => fail(self.end, "expected named operation to have at least 1 result"),
            count => Ok((name, count)),
        }
    }

    #[inline]
    pub(super) fn bind_results(&mut self, op: Op, types: &[Type], names: &[(&'a [u8], u32)]) -> Parsed<()> {
        match (types, names) {
            ([], []) => Ok(()),
            (&[ty], &[(name, 1)]) => self.define(Use { name, number: 0 }, ty).map(|it| self.body.attach_result(op, it)),
            _ => self.bind_any_results(op, types, names),
        }
    }

    fn bind_any_results(&mut self, op: Op, types: &[Type], names: &[(&'a [u8], u32)]) -> Parsed<()> {
        let (defined, named) = (types.len() as u64, names.iter().map(|name| u64::from(name.1)).sum::<u64>());
        if let Some(&(first, _)) = names.first().filter(|_| named != defined) {
            let message = match defined {
                0 => "cannot name an operation with no results".into(),
                _ => format!("operation defines {defined} results but was provided {named} to bind"),
            };
            return fail(self.offset_of(first), message);
        }
        let mut names = names.iter().flat_map(|&(name, count)| (0..count).map(move |number| Use { name, number }));
        for &ty in types {
            let value = match names.next() {
                Some(name) => self.define(name, ty)?,
                None => self.body.create_value(ty),
            };
            self.body.attach_result(op, value);
        }
        Ok(())
    }
}
