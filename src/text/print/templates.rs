//! The text of ops that were written before, with holes for their operands and successors.
//!
//! If its definition says so, an op's text depends only on its opcode, attributes, flags and types, so those are the
//! key. The first op with a key is written in the ordinary way while its holes are noted. Writing a value in any other way than as a hole, or
//! writing a region, keeps that text from becoming a template.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::Printer;
use super::texts::{Span, Texts};
use crate::ir::{Attr, OpRef};

/// A longer text is not kept.
const LONGEST: usize = 2 << 10;
/// With more text than this, all is forgotten.
const CAPACITY: usize = 4 << 20;

#[derive(Clone, Copy)]
enum Hole {
    Operand(u32),
    Successor(u32),
    End,
}

struct Template {
    hash: u64,
    key: Range<u32>,
    first_step: u32,
}

#[derive(Default)]
pub(super) struct Templates {
    table: HashTable<Template>,
    texts: Texts,
    keys: Vec<u32>,
    /// Some text, and the hole after it.
    steps: Vec<(Span, Hole)>,
    /// The key of the op at hand, and its hash.
    key: Vec<u32>,
    hash: u64,
    is_recording: bool,
    /// The holes in the op at hand, and where they are in the output.
    holes: Vec<(Range<usize>, Hole)>,
}

impl Templates {
    /// The first step of the template for `op`, which is to be written with `attrs`.
    #[inline]
    fn find(&mut self, op: OpRef<'_>, attrs: Attr) -> Option<usize> {
        let (body, results) = (op.body(), op.results());
        let head = [
            op.opcode().bits(),
            attrs.0,
            results.len() as u32,
            op.flags().bits() | (op.edges().len().min(LONGEST) as u32) << 20,
        ];
        self.key.clear();
        self.key.extend_from_slice(&head);
        self.key.extend(results.iter().map(|&result| body.value_type(result).0));
        self.key.extend(op.operands().iter().map(|&operand| body.value_type(operand).0));
        self.hash = FxBuildHasher.hash_one(&self.key);
        let is_same = |it: &Template| self.keys[it.key.start as usize..it.key.end as usize].iter().eq(&self.key);
        self.table.find(self.hash, is_same).map(|template| template.first_step as usize)
    }

    #[inline]
    pub(super) fn stop_recording(&mut self) {
        self.is_recording = false;
    }

    /// Keeps the text from `start` on as the template of the op at hand.
    fn keep(&mut self, out: &[u8], mut start: usize) {
        if self.texts.len() > CAPACITY {
            self.table.clear();
            self.texts.clear();
            self.keys.clear();
            self.steps.clear();
        }
        let key = self.keys.len() as u32..(self.keys.len() + self.key.len()) as u32;
        let template = Template { hash: self.hash, key, first_step: self.steps.len() as u32 };
        self.table.insert_unique(self.hash, template, |template| template.hash);
        self.keys.extend_from_slice(&self.key);
        for (place, hole) in self.holes.drain(..).chain([(out.len()..out.len(), Hole::End)]) {
            self.steps.push((self.texts.add(&out[start..place.start]), hole));
            start = place.end;
        }
    }
}

// The key holds the flags and the number of successors in one word. No kept text has room for more successors.
const _: () = assert!(crate::ir::Flags::all().bits() < 1 << 20 && LONGEST < 1 << 12);

impl Printer<'_> {
    /// Writes an op from its template if there is one, and otherwise with `write`.
    #[inline]
    pub(crate) fn templated(&mut self, op: OpRef<'_>, attrs: Attr, write: impl FnOnce(&mut Self)) {
        let Some(mut step) = self.templates.find(op, attrs) else {
            let start = self.out.len();
            self.templates.holes.clear();
            self.templates.is_recording = true;
            write(self);
            if std::mem::take(&mut self.templates.is_recording) && self.out.len() - start <= LONGEST {
                self.templates.keep(&self.out, start);
            }
            return;
        };
        let operands = op.operands();
        loop {
            let (text, hole) = self.templates.steps[step];
            self.templates.texts.copy(text, &mut self.out);
            match hole {
                Hole::Operand(index) => self.names.write_value(operands[index as usize], &mut self.out),
                Hole::Successor(index) => self.edge(op.body(), op.edges()[index as usize]),
                Hole::End => return,
            }
            step += 1;
        }
    }

    fn hole(&mut self, hole: Hole, write: impl FnOnce(&mut Self)) {
        let (start, is_recording) = (self.out.len(), self.templates.is_recording);
        write(self);
        self.templates.is_recording = is_recording;
        if is_recording {
            self.templates.holes.push((start..self.out.len(), hole));
        }
    }

    /// Keeps the op at hand from becoming a template.
    pub(crate) fn stop_recording(&mut self) {
        self.templates.stop_recording();
    }

    /// Takes back the text from `start` on.
    pub(crate) fn rewind(&mut self, start: usize) {
        self.out.truncate(start);
        self.templates.stop_recording();
    }

    /// The name of one operand.
    pub fn operand(&mut self, op: OpRef<'_>, index: usize) {
        self.hole(Hole::Operand(index as u32), |printer| printer.value(op.operands()[index]));
    }

    /// `^name` or `^name(%a : i32)`
    pub fn successor(&mut self, op: OpRef<'_>, index: usize) {
        self.hole(Hole::Successor(index as u32), |printer| printer.edge(op.body(), op.edges()[index]));
    }
}
