//! `Display` for the parts of a module, in the syntax of dialect text but with no aliases.

use std::fmt::{self, Display, Formatter};

use super::{Printer, without_aliases};
use crate::ir::{Attr, Block, Body, Context, Loc, Module, OpRef, Type, Value};
use crate::text::{self, PrintOptions};

fn shown(cx: &Context, write: impl Fn(&mut Printer<'_>)) -> impl Display {
    fmt::from_fn(move |f| f.pad(&String::from_utf8_lossy(&without_aliases(cx, usize::MAX, &write))))
}

/// The same with the labels that a body's values and blocks have, and with locations if the format is `{:#}`.
fn shown_in(body: &Body, write: impl Fn(&mut Printer<'_>)) -> impl Display {
    fmt::from_fn(move |f| {
        let (options, aliases) = (PrintOptions { locations: f.alternate(), ..Default::default() }, Default::default());
        let mut printer = Printer::new(body.context(), &options, &aliases);
        printer.names.assign(body, 0);
        write(&mut printer);
        f.pad(String::from_utf8_lossy(&printer.out).trim_start())
    })
}

impl Type {
    /// Its text, which [`Context::parse_type`] reads.
    pub fn display(self, cx: &Context) -> impl Display {
        shown(cx, move |printer| printer.ty(self))
    }
}

impl Attr {
    /// Its text, which [`Context::parse_attr`] reads.
    pub fn display(self, cx: &Context) -> impl Display {
        shown(cx, move |printer| printer.attr(self))
    }
}

impl Loc {
    /// Its text, `loc(…)`, which [`Context::parse_loc`] reads.
    pub fn display(self, cx: &Context) -> impl Display {
        shown(cx, move |printer| {
            printer.text("loc");
            printer.enclosed(b"()", [self], Printer::location);
        })
    }
}

impl Value {
    /// Its label in the text of its body, such as `%7`.
    pub fn display(self, body: &Body) -> impl Display {
        shown_in(body, move |printer| printer.value(self))
    }
}

impl Block {
    /// Its label in the text of its body, such as `^bb2`.
    pub fn display(self, body: &Body) -> impl Display {
        shown_in(body, move |printer| printer.block_label(self))
    }
}

/// The op as it stands in the text of its body; `{:#}` adds locations. Finding the labels takes a walk over that body.
impl Display for OpRef<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        shown_in(self.body(), |printer| printer.op(*self, None)).fmt(f)
    }
}

/// The function or global; `{:#}` adds locations.
impl Display for Body {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(&self.root(), f)
    }
}

/// What [`text::print`] writes by default.
impl Display for Module {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut out = Vec::new();
        text::print(self, &PrintOptions::default(), &mut out).map_err(|_| fmt::Error)?;
        f.write_str(&String::from_utf8_lossy(&out))
    }
}
