//! The printer. A [`survey`] of the module first decides what gets an alias; then its parts are written in parallel.
//!
//! Text goes straight into a buffer of bytes. Most ops repeat an earlier one apart from their values, and are written
//! from a [`templates`] entry.

mod affine;
mod aliases;
mod attributes;
mod display;
mod elements;
mod file;
mod format;
mod functions;
mod generic;
mod locations;
mod metadata;
mod names;
mod op;
mod regions;
mod shapes;
mod survey;
mod templates;
mod texts;
mod tokens;
mod types;

pub(super) use self::file::module;
pub use self::op::{Fits, Pending, have_types};
pub use self::regions::Implied;
pub(crate) use self::tokens::append_string;
use super::PrintOptions;
use crate::ir::metadata::Table;
use crate::ir::{Attr, Context, Type};

/// How many bytes of a type or an attribute a message shows.
const SHOWN: usize = 1000;

/// Writes dialect text.
pub struct Printer<'a> {
    pub(crate) cx: &'a Context,
    options: &'a PrintOptions,
    aliases: &'a aliases::Aliases,
    pub(crate) out: Vec<u8>,
    /// Once `out` is longer than this, types and attributes are left out. With no aliases they can be huge.
    limit: usize,
    /// How many regions are open.
    pub(crate) depth: usize,
    names: names::Names,
    templates: templates::Templates,
    files: locations::Files,
    /// The module's nodes, if it is a whole module that is written.
    table: Option<&'a Table>,
}

impl<'a> Printer<'a> {
    fn new(cx: &'a Context, options: &'a PrintOptions, aliases: &'a aliases::Aliases) -> Self {
        Self {
            cx,
            options,
            aliases,
            out: Vec::new(),
            limit: usize::MAX,
            depth: 0,
            names: Default::default(),
            templates: Default::default(),
            files: Default::default(),
            table: None,
        }
    }

    /// The module's types, attributes and strings.
    pub fn context(&self) -> &'a Context {
        self.cx
    }
}

/// What `write` writes with no aliases, which is incomplete if it is longer than `limit`.
fn without_aliases(cx: &Context, limit: usize, write: impl FnOnce(&mut Printer<'_>)) -> Vec<u8> {
    let (options, aliases) = Default::default();
    let mut printer = Printer { limit, ..Printer::new(cx, &options, &aliases) };
    write(&mut printer);
    printer.out
}

/// The whole text of an attribute, unless that is longer than `limit`.
pub(super) fn spelt_out(cx: &Context, attr: Attr, limit: usize) -> Option<Vec<u8>> {
    Some(without_aliases(cx, limit, |printer| printer.attr(attr))).filter(|text| text.len() <= limit)
}

fn abridged(cx: &Context, write: impl FnOnce(&mut Printer<'_>)) -> String {
    let text = without_aliases(cx, SHOWN, write);
    let shown = String::from_utf8_lossy(&text[..text.len().min(SHOWN)]);
    if text.len() > SHOWN { format!("{shown}…") } else { shown.into_owned() }
}

impl Context {
    /// How dialect text spells a type, for a message. A very long one is cut short.
    pub fn type_text(&self, ty: Type) -> String {
        abridged(self, |printer| printer.ty(ty))
    }

    /// How dialect text spells an attribute, for a message. A very long one is cut short.
    pub fn attr_text(&self, attr: Attr) -> String {
        abridged(self, |printer| printer.attr(attr))
    }
}
