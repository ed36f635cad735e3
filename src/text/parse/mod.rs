//! The parser: recursive descent straight over the bytes, with no separate stream of tokens.
//!
//! Long lists, which are the top-level ops and the metadata nodes, are read in parallel; see [`ahead`].

mod affine;
mod ahead;
mod aliases;
mod attributes;
mod draft;
mod elements;
mod file;
mod format;
mod functions;
mod generic;
mod hints;
mod legacy;
mod llvm_types;
mod locations;
mod metadata;
mod numbers;
mod op;
#[cfg_attr(not(feature = "llvm"), allow(dead_code))]
mod outline;
mod properties;
mod regions;
mod releases;
mod seen;
mod settle;
mod shapes;
mod templates;
mod tokens;
mod types;
mod values;

use std::sync::Arc;

pub use self::affine::AffineLeaf;
pub use self::draft::Draft;
pub(super) use self::file::module;
pub(crate) use self::file::newer_version;
pub(crate) use self::functions::FunctionSignature;
#[cfg(feature = "llvm")]
pub(crate) use self::outline::{CodeReader, Outline};
pub use self::regions::{Argument, Use, Uses, Values};
pub use self::types::Types;
use super::{ParseOptions, with_stack};
use crate::ir::{Attr, Body, Context, Loc, Type, limits};
use crate::{Diagnostic, Source};

/// What a syntax function gives. The error is boxed so that a result fits in registers.
pub type Parsed<T> = Result<T, Box<Diagnostic>>;

pub(crate) fn fail<T>(offset: usize, message: impl Into<String>) -> Parsed<T> {
    Err(error(offset, message))
}

#[cold]
pub(crate) fn error(offset: usize, message: impl Into<String>) -> Box<Diagnostic> {
    Box::new(Diagnostic::error(message).at_offset(offset as u32))
}

#[cold]
fn error_with_note(offset: usize, message: String, other: usize, note: &str) -> Box<Diagnostic> {
    Box::new(error(offset, message).with_note(Diagnostic::note(note).at_offset(other as u32)))
}

/// Bytes of the input, for a message.
pub(crate) fn shown(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    String::from_utf8_lossy(bytes)
}

/// Reads dialect text. Whatever takes a token also skips the space and comments after it.
pub struct Parser<'a> {
    pub(crate) cx: &'a Context,
    options: &'a ParseOptions,
    text: &'a [u8],
    /// The start of the next token.
    pub(crate) at: usize,
    /// The end of the last token.
    pub(crate) end: usize,
    aliases: Arc<aliases::Aliases<'a>>,
    /// How deep the parser is inside a type, an attribute or a location.
    depth: usize,
    /// What the aliases used so far stand for.
    extent: aliases::Extent,
    /// How many bytes of aliases were spelt out in the text of unknown dialects.
    spelt_out: usize,
    /// Types and dictionaries that were read before, by their text.
    known_types: seen::Seen<Type>,
    known_dicts: seen::Seen<Attr>,
    /// Out of its place only while it is being read.
    templates: Option<Box<templates::Templates<'a>>>,
    /// Counts what keeps a text from standing for the same thing next time: a name for a value or a block, and a
    /// location inside an attribute, which is a new one each time.
    one_offs: usize,
    recent: locations::Recent<'a>,
    settled: settle::Memo,
    /// Whether long lists are read in parallel.
    reads_ahead: bool,
    outlining: Option<outline::Outlining>,
    /// Each named struct that was spelt out, and where. The order is that of the text unless the parser read ahead.
    structs: Vec<(Type, usize)>,
    legacy: legacy::State,
    /// The type of the next elements attribute, if the op's syntax leaves it out.
    pub(crate) implied_elements_type: Option<Type>,
    /// The top-level op that is being read.
    pub(crate) body: Body,
    scope: regions::Scope<'a>,
}

impl<'a> Parser<'a> {
    fn new(cx: &'a Context, options: &'a ParseOptions, text: &'a [u8], start: usize) -> Self {
        let mut parser = Self {
            cx,
            options,
            text,
            at: start,
            end: start,
            aliases: Arc::default(),
            depth: 0,
            extent: aliases::Extent::default(),
            spelt_out: 0,
            known_types: seen::Seen::default(),
            known_dicts: seen::Seen::default(),
            templates: None,
            one_offs: 0,
            recent: locations::Recent::default(),
            settled: settle::Memo::default(),
            reads_ahead: false,
            outlining: None,
            structs: Vec::new(),
            legacy: legacy::State::default(),
            implied_elements_type: None,
            body: Body::new(cx),
            scope: regions::Scope::default(),
        };
        parser.seek(start);
        parser
    }

    /// The module's types, attributes and strings.
    pub fn context(&self) -> &'a Context {
        self.cx
    }

    /// Where the next token starts, for messages.
    pub fn offset(&self) -> usize {
        self.at
    }

    /// The top-level op that is being read.
    pub fn body(&mut self) -> &mut Body {
        &mut self.body
    }

    /// Goes to an item that has nothing to do with the last one.
    fn restart_at(&mut self, offset: usize) {
        self.spelt_out = 0;
        self.recent.forget_loc();
        self.seek(offset);
    }

    /// Reads one more level of a type, an attribute or a location.
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.reach(1, self.at)?;
        self.depth += 1;
        let result = with_stack(|| read(self));
        self.depth -= 1;
        result
    }

    /// Notes that what is being read goes `levels` deeper.
    fn reach(&mut self, levels: usize, offset: usize) -> Parsed<()> {
        self.extent.depth = self.extent.depth.max(self.depth + levels);
        if self.depth + levels > limits::NESTING { Err(too_deep(offset)) } else { Ok(()) }
    }
}

impl Context {
    /// The type that some text spells, such as `vector<4xf32>`.
    pub fn parse_type(&self, text: &str) -> crate::Result<Type> {
        self.parse_whole(text, |parser| parser.ty())
    }

    /// The attribute that some text spells, such as `[1 : i32, "two"]`.
    pub fn parse_attr(&self, text: &str) -> crate::Result<Attr> {
        self.parse_whole(text, |parser| parser.attr())
    }

    /// The location that some text spells, such as `loc("a.c":4:10)`. The `loc(…)` around it may be left out.
    pub fn parse_loc(&self, text: &str) -> crate::Result<Loc> {
        self.parse_whole(text, |parser| match parser.eat_word("loc") {
            true => parser.within(b"()", Parser::location),
            false => parser.location(),
        })
    }

    fn parse_whole<T>(&self, text: &str, read: fn(&mut Parser<'_>) -> Parsed<T>) -> crate::Result<T> {
        let options = ParseOptions::default();
        let mut parser = Parser::new(self, &options, text.as_bytes(), 0);
        let result = read(&mut parser);
        let whole =
            result.and_then(|value| if parser.at_end() { Ok(value) } else { fail(parser.at, "expected no more") });
        whole.map_err(|error| Source::new("<text>", text).error([*error]))
    }

    /// A type whose text is in a definition.
    pub(crate) fn defined_type(&self, text: &'static str) -> Type {
        self.parse_type(text).unwrap_or_else(|error| panic!("a definition has the bad type or class '{text}': {error}"))
    }

    /// The same for an attribute.
    pub(crate) fn defined_attr(&self, text: &'static str) -> Attr {
        self.parse_attr(text).unwrap_or_else(|error| panic!("a definition has the bad attribute '{text}': {error}"))
    }
}

fn too_deep(offset: usize) -> Box<Diagnostic> {
    error(offset, format!("nesting is deeper than the limit of {} levels", limits::NESTING))
}
