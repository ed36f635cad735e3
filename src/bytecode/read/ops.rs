//! Ops, regions and blocks.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::cursor::Cursor;
use super::entries::{Entries, Tables, too_deep};
use super::records::{Record, skip_use_lists};
use crate::bytecode::codes::version;
use crate::ir::{Attr, Block, Body, NewOp, Op, Opcode, Type, Value, limits};
use crate::text::generic_form::GenericOp;
use crate::text::{Parsed, Parser, Types, Values, with_stack};

/// The values and blocks that the ops of a region name by number.
#[derive(Default)]
pub(super) struct Scope {
    /// Where the values of the innermost isolated op start among those of all open regions.
    base: usize,
    /// The places of the values that the region has yet to define.
    undefined: std::ops::Range<usize>,
    blocks: Vec<Block>,
    depth: usize,
}

/// An op's name, attributes and properties, each by its number, and how many operands, results and successors it has.
type Key = (u64, Option<u64>, Option<u64>, [u32; 3]);

#[derive(Clone, Copy)]
enum Form {
    /// The opcode and the attributes, as the file has them.
    Written(Opcode, Attr),
    /// What each op of the form comes to, once one has been read.
    Settled(NewOp<'static>),
}

/// Reads top-level ops into one body.
pub(super) struct OpReader<'a> {
    entries: Entries<'a>,
    parser: Parser<'a>,
    /// The values of all open regions. One that is used before its definition gets its type only there.
    values: Vec<Option<Value>>,
    /// Most ops have the form of an earlier one.
    forms: FxHashMap<Key, Form>,
}

impl<'a> OpReader<'a> {
    pub(super) fn new(tables: &'a Tables<'a>) -> Self {
        let entries = Entries::new(tables);
        let parser = Parser::without_text(entries.cx, entries.options);
        Self { entries, parser, values: Vec::new(), forms: FxHashMap::default() }
    }

    pub(super) fn take_body(&mut self) -> Body {
        self.parser.body().take_compact()
    }

    /// An op that shares no value with others, as a body of its own.
    pub(super) fn body(&mut self, record: &Record<'a>, input: &mut Cursor<'a>) -> Parsed<Body> {
        self.values.clear();
        // Which ops share a location must not depend on what this thread read before.
        self.entries.last_loc = None;
        let read = self.op(record, input, Body::TOP, &mut Scope::default());
        let body = self.take_body();
        read.map(|()| body)
    }

    /// Makes room for the values of a region. Each takes a byte of the file at least, and so does each block.
    pub(super) fn open_scope(&mut self, input: &Cursor<'_>, values: usize) -> Parsed<Scope> {
        let start = self.values.len();
        if start + values > self.entries.file.bytes.len() {
            return input.fail("the regions have more values than the file can hold");
        }
        self.values.resize(start + values, None);
        Ok(Scope { undefined: start..start + values, ..Scope::default() })
    }

    pub(super) fn check_defined(input: &Cursor<'_>, scope: &Scope) -> Parsed<()> {
        if scope.undefined.is_empty() { Ok(()) } else { input.fail("a region defines fewer values than it states") }
    }

    pub(super) fn op(
        &mut self,
        record: &Record<'a>,
        input: &mut Cursor<'a>,
        block: Block,
        scope: &mut Scope,
    ) -> Parsed<()> {
        let at = &record.start;
        let counts = [&record.operands, &record.results, &record.successors].map(|list| list.len() as u32);
        let key = (record.name, record.attrs, record.properties, counts);
        let form = match self.forms.get(&key) {
            Some(&form) => form,
            None => {
                let (opcode, attrs) = self.entries.form(record)?;
                *self.forms.entry(key).or_insert(Form::Written(opcode, attrs))
            }
        };
        let mut operands = Values::new();
        for &index in &record.operands {
            operands.push(self.operand(at, index, scope)?);
        }
        let mut results = Types::new();
        for &index in &record.results {
            results.push(self.entries.type_at(at, index)?);
        }
        let (opcode, attrs) = match form {
            Form::Written(opcode, attrs) => (opcode, attrs),
            Form::Settled(new) if record.regions == 0 => {
                let op = self.parser.body().append_op(block, new.operands(&operands));
                self.define_results(at, op, &results, scope)?;
                return self.entries.loc_at(at, record.loc).map(|loc| self.parser.locate_op(op, loc));
            }
            Form::Settled(_) => self.entries.form(record)?,
        };
        let target = |&index: &u64| at.look_up(&scope.blocks, index, "block").copied();
        let successors: SmallVec<[Block; 2]> = record.successors.iter().map(target).collect::<Parsed<_>>()?;

        let generic = GenericOp { opcode, attrs, operands, results, successors: &successors };
        let mut draft = self.parser.begin_generic(block, generic).or_else(|error| at.fail(error.message))?;
        if draft.results.len() != record.results.len() {
            return at.fail(format!("'{}' has the results of another release of MLIR", opcode.name()));
        }
        self.define_results(at, draft.id, &draft.results, scope)?;
        let mut section = record.section;
        for _ in 0..record.regions {
            let base = if record.is_isolated { self.values.len() } else { scope.base };
            with_stack(|| self.region(section.as_mut().unwrap_or(input), draft.id, base, scope.depth + 1))?;
        }
        section.map_or(Ok(()), |section| section.finish("an op's regions"))?;
        let loc = self.entries.loc_at(at, record.loc)?;
        self.parser.end_generic(&mut draft, block, loc).or_else(|error| at.fail(error.message))?;
        let is_as_written = draft.opcode == opcode && draft.operands.len() == record.operands.len();
        if successors.is_empty() && is_as_written && self.parser.is_repeatable(opcode, attrs) {
            let op = self.parser.body().op(draft.id);
            let new = NewOp::new(opcode).attrs(op.attrs()).flags(op.flags()).in_binary_file();
            self.forms.insert(key, Form::Settled(new));
        }
        Ok(())
    }

    #[inline]
    fn define_results(&mut self, at: &Cursor<'_>, op: Op, types: &[Type], scope: &mut Scope) -> Parsed<()> {
        for &ty in types {
            let value = self.define(at, ty, scope)?;
            self.parser.body().attach_result(op, value);
        }
        Ok(())
    }

    #[inline]
    fn operand(&mut self, at: &Cursor<'_>, index: u64, scope: &Scope) -> Parsed<Value> {
        at.look_up(&self.values[scope.base..], index, "value")?;
        Ok(*self.values[scope.base + index as usize].get_or_insert_with(|| self.parser.body().create_value(Type::VOID)))
    }

    #[inline]
    fn define(&mut self, at: &Cursor<'_>, ty: Type, scope: &mut Scope) -> Parsed<Value> {
        let Some(place) = scope.undefined.next() else { return at.fail("a region defines more values than it states") };
        let body = self.parser.body();
        let value = *self.values[place].get_or_insert_with(|| body.create_value(ty));
        body.set_value_type(value, ty);
        Ok(value)
    }

    fn region(&mut self, input: &mut Cursor<'a>, owner: Op, base: usize, depth: usize) -> Parsed<()> {
        if depth > limits::NESTING {
            return Err(too_deep(input));
        }
        let (blocks, region) = (input.count()?, self.parser.body().add_region(owner));
        if blocks == 0 {
            return Ok(());
        }
        let (values, body) = (input.count()?, self.parser.body());
        if body.block_count() + blocks > self.entries.file.bytes.len() {
            return input.fail("the regions have more blocks than the file can hold");
        }
        let blocks = (0..blocks).map(|_| body.append_block(region)).collect();
        let outer_values = self.values.len();
        let mut scope = Scope { base, blocks, depth, ..self.open_scope(input, values)? };
        for index in 0..scope.blocks.len() {
            let (block, (ops, has_arguments)) = (scope.blocks[index], input.flagged()?);
            if has_arguments {
                self.arguments(input, block, &mut scope)?;
            }
            for _ in 0..ops {
                let record = Record::read(input, self.entries.file.version)?;
                self.op(&record, input, block, &mut scope)?;
            }
        }
        self.values.truncate(outer_values);
        Self::check_defined(input, &scope)
    }

    fn arguments(&mut self, input: &mut Cursor<'a>, block: Block, scope: &mut Scope) -> Parsed<()> {
        let (version, count) = (self.entries.file.version, input.count()?);
        let may_lack_loc = version >= version::OPTIONAL_LOCATIONS;
        for _ in 0..count {
            let (ty, has_loc) = if may_lack_loc { input.flagged()? } else { (input.number()?, true) };
            let ty = self.entries.type_at(input, ty)?;
            let value = self.define(input, ty, scope)?;
            self.parser.body().attach_block_arg(block, value);
            if has_loc {
                let index = input.number()?;
                self.parser.locate_argument(value, self.entries.loc_at(input, index)?);
            }
        }
        if version >= version::USE_LISTS && input.byte()? != 0 {
            skip_use_lists(input, count)?;
        }
        Ok(())
    }
}
