//! The top level of a file, cut into pieces that are written in parallel and leave in order.

use std::io::{self, Write};
use std::ops::Range;

use super::Printer;
use super::aliases::Aliases;
use crate::ir::metadata::Node;
use crate::ir::{Attr, Body, Module, Str};
use crate::text::PrintOptions;
use crate::text::syntax::METADATA;
use crate::threads::{Spares, pipeline, runs};

/// About how many aliases, metadata nodes or ops one piece has.
const PIECE: usize = 2048;
/// A module with no more of those than this is not worth the threads.
const SMALL: usize = 4 * PIECE;

enum Piece {
    Aliases(Range<usize>),
    /// Up to the module's region.
    Opening,
    /// Up to the first metadata node, and after the last.
    AttrsOpening,
    AttrsClosing,
    Nodes(Range<usize>),
    RegionOpening,
    Bodies(Range<usize>),
    RegionClosing,
    Closing,
}

fn pieces(module: &Module, options: &PrintOptions, aliases: &Aliases) -> Vec<Piece> {
    let nodes = runs(module.metadata.len(), PIECE, |_| 1).map(Piece::Nodes);
    let attrs = [Piece::AttrsOpening].into_iter().chain(nodes).chain([Piece::AttrsClosing]);
    let bodies = runs(module.bodies.len(), PIECE, |index| 4 + module.bodies[index].op_count()).map(Piece::Bodies);
    let region = [Piece::RegionOpening].into_iter().chain(bodies).chain([Piece::RegionClosing]);
    let mut pieces: Vec<_> =
        runs(aliases.defined.len(), PIECE, |_| 1).map(Piece::Aliases).chain([Piece::Opening]).collect();
    if options.generic {
        pieces.extend(region.chain(attrs));
    } else {
        pieces.extend(attrs.chain(region));
    }
    pieces.push(Piece::Closing);
    pieces
}

pub(in crate::text) fn module(module: &Module, options: &PrintOptions, out: &mut impl Write) -> io::Result<()> {
    let aliases = Aliases::of(module, options);
    let pieces = pieces(module, options, &aliases);
    let new_printer = || Printer { table: Some(&module.metadata), ..Printer::new(module.context(), options, &aliases) };
    let size = aliases.defined.len() + module.metadata.len() + module.bodies.iter().map(Body::op_count).sum::<usize>();
    if size <= SMALL {
        let mut printer = new_printer();
        pieces.iter().for_each(|piece| printer.top_piece(module, piece));
        return out.write_all(&printer.out);
    }
    // What a printer has learnt makes it faster, but changes nothing that it writes.
    let printers = Spares::new();
    let fill = |piece: &Piece, buffer: &mut Vec<u8>| {
        let mut printer = printers.lend(new_printer);
        buffer.clear();
        std::mem::swap(&mut printer.out, buffer);
        printer.top_piece(module, piece);
        std::mem::swap(&mut printer.out, buffer);
    };
    pipeline(&pieces, fill, |text| out.write_all(text))
}

impl Printer<'_> {
    fn top_piece(&mut self, module: &Module, piece: &Piece) {
        let (is_generic, has_nodes) = (self.options.generic, module.metadata.len() > 0);
        match piece {
            Piece::Aliases(range) => {
                self.aliases.defined[range.clone()].iter().for_each(|&item| self.alias_definition(item));
            }
            Piece::Opening => self.module_opening(module),
            Piece::AttrsOpening | Piece::AttrsClosing if !has_nodes && self.other_attrs(module).is_empty() => {}
            Piece::AttrsOpening => {
                self.text(if is_generic { " {" } else { " attributes {" });
                let entries = self.other_attrs(module);
                self.separated(entries.iter().copied(), Self::entry);
                if has_nodes {
                    self.text(if entries.is_empty() { "" } else { ", " });
                    self.text(METADATA);
                    self.text(" = [");
                }
            }
            Piece::AttrsClosing => self.text(if has_nodes { "\n]}" } else { "}" }),
            Piece::Nodes(range) => range.clone().for_each(|index| self.node(&module.metadata, Node(index as u32))),
            Piece::RegionOpening if is_generic => {
                self.text(if module.bodies.is_empty() { " ({\n^bb0:" } else { " ({" })
            }
            Piece::RegionOpening => self.text(" {"),
            Piece::Bodies(range) => module.bodies[range.clone()].iter().for_each(|body| self.body(module, body)),
            Piece::RegionClosing => self.text(if is_generic { "\n})" } else { "\n}" }),
            Piece::Closing => {
                self.text(if is_generic { " : () -> ()" } else { "" });
                self.trailing_loc(module.loc);
                self.text("\n");
                self.resource_section(&module.resources);
            }
        }
    }

    /// Whether one of the module's attributes comes before its dictionary.
    fn is_in_opening(&self, (key, value): (Str, Attr)) -> bool {
        match self.cx.bytes(key) {
            b"sym_name" => self.cx.as_str(value).is_some(),
            name => self.options.generic && name == b"sym_visibility",
        }
    }

    fn other_attrs(&self, module: &Module) -> Vec<(Str, Attr)> {
        self.cx.entries(module.attrs).iter().copied().filter(|&entry| !self.is_in_opening(entry)).collect()
    }

    fn module_opening(&mut self, module: &Module) {
        let entries = self.cx.entries(module.attrs).iter().copied();
        let properties: Vec<_> = entries.filter(|&entry| self.is_in_opening(entry)).collect();
        self.text(if self.options.generic { "\"builtin.module\"()" } else { "module" });
        match properties.first().map(|property| self.cx.as_str(property.1)) {
            Some(Some(name)) if !self.options.generic => {
                self.text(" ");
                self.symbol(name);
            }
            Some(_) => {
                self.text(" <");
                self.enclosed(b"{}", properties, Self::entry);
                self.text(">");
            }
            None => {}
        }
    }

    fn body(&mut self, module: &Module, body: &Body) {
        // A value outside any function is in scope in all that follow it, so its number must be above theirs.
        let is_loose = body.ops(Body::TOP).any(|op| !op.results().is_empty());
        let others = module.bodies.iter().filter(|other| !std::ptr::eq(*other, body));
        self.names.assign(body, if is_loose { others.map(Body::value_count).max().unwrap_or(0) as u64 } else { 0 });
        self.depth = 1;
        body.ops(Body::TOP).for_each(|op| self.op(op, None));
    }
}
