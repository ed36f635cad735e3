//! Reading a module in two steps: first its outline, which lacks the code of long functions, and then each of those.
//!
//! The outline guesses where a function ends from the way printers lay it out. A wrong guess is found when the function
//! is read. Nothing here explains a failure; reading the file whole does.

use std::ops::Range;
use std::sync::Arc;

use memchr::memmem;

use super::aliases::Aliases;
use super::file::{Attempt, TopLevel, check_structs, newer_version};
use super::{Parsed, Parser, fail};
use crate::Source;
use crate::ir::def::Traits;
use crate::ir::{Body, Context, Module, Type};
use crate::text::ParseOptions;

/// The line that ends a function of the module.
const CLOSING: &[u8] = b"\n  }";
/// For fewer bytes of code than this, reading a function's header twice does not pay.
const LONG: usize = 2 << 10;

/// Says whether an outline must have the code that has this text.
pub(crate) type IsEssential = fn(&[u8]) -> bool;

/// The state of a parser that makes an outline.
#[derive(Clone, Copy)]
pub(super) struct Outlining {
    is_essential: IsEssential,
    /// Where the top-level op at hand seems to close, and whether the parser has jumped there.
    guess: Option<(usize, bool)>,
}

impl Parser<'_> {
    /// At the start of a region's code, gives the place of its closing brace if the code is to be left out.
    pub(super) fn end_of_skipped_code(&mut self) -> Parsed<Option<usize>> {
        let is_function = || self.scope.depth() == 1 && self.body.root().is(Traits::FUNCTION);
        let Some(outlining) = self.outlining.filter(|_| is_function()) else { return Ok(None) };
        let rest = &self.text[self.end..];
        let Some(len) = memmem::find(rest, CLOSING) else { return fail(self.at, "expected the end of the function") };
        let (brace, skips) =
            (self.end + len + CLOSING.len() - 1, len >= LONG && !(outlining.is_essential)(&rest[..len]));
        self.outlining = Some(Outlining { guess: Some((brace, skips)), ..outlining });
        Ok(skips.then_some(brace))
    }

    /// Reads a top-level op, and gives its place in the text if its code was left out.
    pub(super) fn top_level_op(&mut self) -> Parsed<Option<Range<usize>>> {
        let start = self.at;
        self.outlining.iter_mut().for_each(|outlining| outlining.guess = None);
        self.op(Body::TOP)?;
        match self.outlining.and_then(|outlining| outlining.guess) {
            // To go on would search the same text again for each function.
            Some((brace, _)) if brace >= self.end => fail(self.end, "expected the function to end later"),
            Some((_, true)) => Ok(Some(start..self.end)),
            _ => Ok(None),
        }
    }
}

/// What it takes to read the functions that an outline lacks. In the module, each has an entry block and no ops.
pub(crate) struct Outline<'a> {
    cx: &'a Context,
    options: &'a ParseOptions,
    text: &'a [u8],
    /// Those that stand before the module, and those of the whole file.
    earlier_aliases: Arc<Aliases<'a>>,
    aliases: Arc<Aliases<'a>>,
    structs: Vec<(Type, usize)>,
    /// For each body that lacks its code, its place in the text.
    pub skipped: Vec<Option<Range<usize>>>,
}

impl<'a> Outline<'a> {
    /// Fills an empty module, whose context is `cx`.
    pub(crate) fn read(
        module: &mut Module,
        cx: &'a Context,
        source: &'a Source,
        options: &'a ParseOptions,
        is_essential: IsEssential,
    ) -> Option<Self> {
        let (text, mut top) = (source.bytes(), TopLevel::default());
        u32::try_from(text.len()).ok()?;
        let outlining = Some(Outlining { is_essential, guess: None });
        let mut parser = Parser { reads_ahead: true, outlining, ..Parser::new(cx, options, text, 0) };
        if !matches!(parser.file(module, &mut top, Attempt::FIRST), Ok(None)) || newer_version(module).is_some() {
            return None;
        }
        module.source = Some(source.clone());
        module.unpack();
        let Parser { aliases, structs, .. } = parser;
        Some(Self { cx, options, text, earlier_aliases: top.earlier_aliases?, aliases, structs, skipped: top.skipped })
    }

    /// One for each thread.
    pub(crate) fn reader(&self) -> CodeReader<'_, 'a> {
        let parser = Parser::new(self.cx, self.options, self.text, 0);
        CodeReader { outline: self, parser: Parser { aliases: Arc::clone(&self.earlier_aliases), ..parser } }
    }

    /// Whether each name of a struct has one meaning, in the outline and in the structs that its readers have met.
    pub(crate) fn agrees_with(&self, met: &[(Type, usize)]) -> bool {
        check_structs(self.cx, self.structs.iter().chain(met)).is_ok()
    }
}

pub(crate) struct CodeReader<'o, 'a> {
    outline: &'o Outline<'a>,
    parser: Parser<'a>,
}

impl CodeReader<'_, '_> {
    /// The whole of a function that was skipped, still packed. After a failure the reader is of no use.
    pub(crate) fn function(&mut self, position: usize) -> Option<Body> {
        let (Outline { aliases, text, skipped, .. }, parser) = (self.outline, &mut self.parser);
        let place = skipped[position].clone()?;
        parser.restart_at(place.start);
        let unit = parser.unit().ok().filter(|_| parser.end == place.end)?;
        unit.resolve_locations(aliases, text).ok()
    }

    pub(crate) fn into_structs(self) -> Vec<(Type, usize)> {
        self.parser.structs
    }
}
