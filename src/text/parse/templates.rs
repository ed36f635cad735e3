//! The ops that were read before, by their text with the names of values and blocks left out.
//!
//! Most ops repeat an earlier one apart from those names, and are then made without being parsed. A text is kept only
//! if the parser read exactly one op from it, and each name in it went to exactly one operand or successor.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::op::ResultNames;
use super::regions::{Use, Values};
use super::{Parsed, Parser};
use crate::ir::def::Traits;
use crate::ir::{Attr, Block, Flags, NewOp, Op, Opcode, Type};
use crate::text::syntax::words;

/// An op on a longer line, or with more names, is not looked up.
const LONGEST: usize = 4 << 10;
const NAMES: usize = 32;
/// With more bytes of text than this, all is forgotten.
const CAPACITY: usize = 1 << 20;

/// An op, with the place among its names of each value and block that it uses.
struct Template {
    opcode: Opcode,
    flags: Flags,
    attrs: Attr,
    results: SmallVec<[Type; 2]>,
    /// The operands, then the arguments of each successor.
    inputs: SmallVec<[(u8, Type); 3]>,
    /// Each successor, and its part of `inputs`.
    edges: SmallVec<[(u8, Range<u8>); 4]>,
}

#[derive(Default)]
pub(super) struct Templates<'a> {
    known: FxHashMap<Box<[u8]>, Template>,
    bytes: usize,
    /// The text of the op at hand without its names, and those.
    key: Vec<u8>,
    names: Vec<&'a [u8]>,
}

impl<'a> Templates<'a> {
    /// Takes in the op at the start of `text`, up to its location or the end of its line, and gives that length.
    fn scan(&mut self, text: &'a [u8]) -> Option<usize> {
        static LOCATION: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new(" loc("));
        let line = text[..memchr::memchr(b'\n', &text[..text.len().min(LONGEST)])?].trim_ascii_end();
        // A debug record has a comment after its location.
        let may_have_location = line.ends_with(b")") || line.starts_with(b"llvm.intr.dbg.");
        let head = &line[..may_have_location.then(|| LOCATION.find(line)).flatten().unwrap_or(line.len())];
        self.key.clear();
        self.names.clear();
        let mut rest = head;
        while let Some(sigil) = memchr::memchr2(b'%', b'^', rest) {
            let len = words::name_len(&rest[sigil + 1..]);
            if len == 0 || self.names.len() == NAMES {
                return None;
            }
            self.key.extend_from_slice(&rest[..=sigil]);
            self.names.push(&rest[sigil..=sigil + len]);
            rest = &rest[sigil + 1 + len..];
        }
        self.key.extend_from_slice(rest);
        Some(head.len())
    }
}

/// Whether `next` cannot be more of an op that was complete without it. [`Traits::REPEATABLE_TEXT`] promises that only
/// terminators end in optional operands, and no keyword has a dot.
fn ends_op(opcode: Opcode, next: &[u8]) -> bool {
    match next {
        [b'%', ..] => !opcode.is(Traits::TERMINATOR),
        [b'^' | b'}' | b'"', ..] | [b'l', b'o', b'c', b'(', ..] => true,
        _ => next.iter().find(|byte| !byte.is_ascii_lowercase() && **byte != b'_') == Some(&b'.'),
    }
}

impl<'a> Parser<'a> {
    /// Reads an op from its name to its location, by its template if it has one.
    #[inline]
    pub(super) fn templated_op(&mut self, block: Block, results: &ResultNames<'a>) -> Parsed<Op> {
        let mut templates = self.templates.take().unwrap_or_default();
        let (start, before) = (self.at, self.end);
        let Some(end) = templates.scan(self.rest()).map(|len| start + len) else {
            self.templates = Some(templates);
            return self.spelt_op(block, results);
        };
        let template = templates.known.get(&templates.key[..]);
        let is_new = template.is_none();
        if let Some(template) = template {
            self.seek(end);
            if ends_op(template.opcode, self.rest()) {
                let op = self.instantiate(template, &templates.names, block, start, results);
                self.templates = Some(templates);
                return op;
            }
            (self.at, self.end) = (start, before);
        }
        self.templates = Some(templates);
        let one_offs = self.one_offs;
        let op = self.spelt_op(block, results)?;
        if is_new && self.end == end && self.one_offs == one_offs {
            self.keep_template(op);
        }
        Ok(op)
    }

    #[inline]
    fn instantiate(
        &mut self,
        template: &Template,
        names: &[&'a [u8]],
        block: Block,
        offset: usize,
        results: &ResultNames<'a>,
    ) -> Parsed<Op> {
        let mut inputs = Values::new();
        for &(place, ty) in &template.inputs {
            inputs.push(self.resolve(Use { name: names[usize::from(place)], number: 0 }, ty)?);
        }
        let own = template.edges.first().map_or(inputs.len(), |edge| edge.1.start.into());
        let new = NewOp::new(template.opcode).flags(template.flags).attrs(template.attrs);
        let op = self.body.append_op(block, new.operands(&inputs[..own]).offset(Some(offset as u32)));
        for (place, passed) in &template.edges {
            let target = self.block_named(names[usize::from(*place)])?;
            self.body.add_edge(op, target, &inputs[passed.start.into()..passed.end.into()]);
        }
        self.bind_results(op, &template.results, results)?;
        Ok(op)
    }

    /// Keeps `op`, which was just read from the text that was last scanned.
    fn keep_template(&mut self, op: Op) -> Option<()> {
        let (body, op, templates) = (&self.body, self.body.op(op), self.templates.as_mut()?);
        if !op.regions().is_empty()
            || op.is(Traits::SYMBOL)
            || !op.opcode().has_repeatable_text()
            || op.inputs().count() + op.edges().len() != templates.names.len()
        {
            return None;
        }
        // A name that stands twice matches in its first place only, and leaves the other unclaimed.
        let mut claimed = 0u64;
        let mut claim = |is_it: &dyn Fn(&'a [u8]) -> bool| {
            let place = templates.names.iter().position(|&name| is_it(name))?;
            claimed |= 1 << place;
            Some(place as u8)
        };
        let results = op.results().iter().map(|&result| body.value_type(result)).collect();
        let (inputs, edges) = Default::default();
        let mut template =
            Template { opcode: op.opcode(), flags: op.flags(), attrs: op.attrs(), results, inputs, edges };
        for input in op.inputs() {
            let place = claim(&|name| self.scope.values.get(Use { name, number: 0 }) == Some(input))?;
            template.inputs.push((place, body.value_type(input)));
        }
        let mut passed = op.operands().len() as u8;
        for &edge in op.edges() {
            let place = claim(&|name| self.scope.block(name) == Some(body.edge_target(edge)))?;
            let start = passed;
            passed += body.edge_args(edge).len() as u8;
            template.edges.push((place, start..passed));
        }
        if claimed.count_ones() as usize != templates.names.len() {
            return None;
        }
        templates.bytes += templates.key.len();
        if templates.bytes > CAPACITY {
            templates.known.clear();
            templates.bytes = 0;
        }
        templates.known.insert(templates.key[..].into(), template);
        Some(())
    }
}
