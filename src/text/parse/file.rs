//! The top level of a file: aliases, the module and its ops, and resources.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::ahead::Ahead;
use super::aliases::Aliases;
use super::locations::{self, Located, Trailing};
use super::{Parsed, Parser, error, error_with_note, fail, hints};
use crate::ir::def::Traits;
use crate::ir::{Attr, AttrData, Body, Context, Module, Type, TypeData, key};
use crate::text::ParseOptions;
use crate::text::syntax::{METADATA, words};
use crate::{Diagnostic, Source};

/// From this many bytes on, a file is worth the threads.
const LARGE: usize = 1 << 20;

/// A body, and the locations in it that name aliases.
pub(super) struct Unit<'a> {
    body: Body,
    later_locs: Vec<(Located, &'a [u8])>,
    /// Its place in the text, if an outline has left out its code.
    skipped: Option<Range<usize>>,
}

impl<'a> Unit<'a> {
    pub(super) fn resolve_locations(mut self, aliases: &Aliases<'a>, text: &[u8]) -> Parsed<Body> {
        for (located, name) in self.later_locs {
            located.set(&mut self.body, locations::resolve(aliases, name, super::tokens::offset_in(text, name))?);
        }
        Ok(self.body)
    }
}

#[derive(Default)]
pub(super) struct TopLevel<'a> {
    units: Vec<Unit<'a>>,
    ahead: Option<Ahead<Vec<Unit<'a>>>>,
    /// The ops that have values outside any function share a body, and keep its names: its place, and those.
    loose: Option<(usize, super::regions::Scope<'a>)>,
    /// What an outline needs: the aliases that the module's ops could see, and [`Unit::skipped`] of each.
    pub earlier_aliases: Option<Arc<Aliases<'a>>>,
    pub skipped: Vec<Option<Range<usize>>>,
}

/// A way to read a file. The first nearly always serves.
#[derive(Clone, Copy)]
pub(super) struct Attempt {
    /// Whether a `module` at the start of the file is the module itself, and not only its first op.
    has_root: bool,
    reads_ahead: bool,
}

impl Attempt {
    pub(super) const FIRST: Self = Self { has_root: true, reads_ahead: true };
}

pub(in crate::text) fn module(source: &Source, options: &ParseOptions) -> Parsed<Module> {
    let text = source.bytes();
    if u32::try_from(text.len()).is_err() {
        return Err(Diagnostic::error("dialect text is limited to 4 GiB").into());
    }
    let mut attempt = Attempt::FIRST;
    let mut module = loop {
        let mut module = Module::with_registry(options.registry.clone());
        let cx = module.context().clone();
        let mut parser = Parser { reads_ahead: attempt.reads_ahead, ..Parser::new(&cx, options, text, 0) };
        let outcome = parser.file(&mut module, &mut TopLevel::default(), attempt);
        match outcome.map_err(|error| hints::other_format(text).unwrap_or(error))? {
            Some(next) => attempt = next,
            None => break module,
        }
    };
    if let Some(error) = newer_version(&module) {
        return Err(error);
    }
    module.source = Some(source.clone());
    Ok(module)
}

/// The error for a module in a format that a later release has written.
pub(crate) fn newer_version(module: &Module) -> Option<Box<Diagnostic>> {
    hints::newer_version(module.offset.unwrap_or(0) as usize, module.context().as_i64(module.attr(key::RT_IMPORTED)?)?)
}

/// Each name has one meaning among the structs that were spelt out.
pub(super) fn check_structs<'s>(cx: &Context, structs: impl Iterator<Item = &'s (Type, usize)>) -> Parsed<()> {
    let mut first_uses = FxHashMap::default();
    for &(ty, offset) in structs {
        let TypeData::Struct { name, .. } = cx.type_data(ty) else { continue };
        let &mut (first, first_offset) = first_uses.entry(name).or_insert((ty, offset));
        if first != ty {
            let message = "identified type already used with a different body".into();
            return Err(error_with_note(offset, message, first_offset, "first used here"));
        }
    }
    Ok(())
}

/// The start of what looks like a line with a function or a global on it.
fn next_definition(text: &[u8]) -> Option<usize> {
    memchr::memchr_iter(b'\n', text).find_map(|at| {
        let start = at + 1 + text[at + 1..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        let line = text[start..].strip_prefix(b"\"").unwrap_or(&text[start..]);
        let name = &line[..words::word_len(line)];
        (name.ends_with(b".func") || name.ends_with(b".global")).then_some(start)
    })
}

impl<'a> Parser<'a> {
    /// Reads the file into `module`, or gives the way in which to try again.
    pub(super) fn file(
        &mut self,
        module: &mut Module,
        top: &mut TopLevel<'a>,
        attempt: Attempt,
    ) -> Parsed<Option<Attempt>> {
        let mut loc = None;
        while !self.at_end() {
            match self.peek() {
                b'#' | b'!' => self.alias_definition()?,
                b'{' if self.eat_text("{-#") => self.resource_section(&mut module.resources)?,
                _ if loc.is_some() => return Ok(Some(Attempt { has_root: false, ..attempt })),
                _ if attempt.has_root && top.units.is_empty() && self.at_module() => {
                    top.earlier_aliases = self.outlining.map(|_| Arc::clone(&self.aliases));
                    self.root_module(module, top)?;
                    loc = Some(self.trailing_loc()?);
                }
                _ => self.top_level_ops(top)?,
            }
        }
        if let Some((index, mut scope)) = top.loose.take() {
            top.units[index].later_locs = scope.finish(self.text)?;
        }
        match check_structs(self.cx, self.structs.iter()) {
            // Which of two structs comes first, if both are in the module at all, shows only when reading in order.
            Err(_) if attempt.reads_ahead => return Ok(Some(Attempt { reads_ahead: false, ..attempt })),
            checked => checked?,
        }
        top.skipped = top.units.iter().map(|unit| unit.skipped.clone()).collect();
        module.bodies = self.resolve_locations(std::mem::take(&mut top.units))?;
        match loc {
            Some(Trailing::Known(loc)) => module.loc = loc,
            Some(Trailing::Later(name)) => module.loc = locations::resolve(&self.aliases, name, self.offset_of(name))?,
            None => {}
        }
        Ok(None)
    }

    fn at_module(&self) -> bool {
        self.at_word("module") || self.at_word("builtin.module") || self.rest().starts_with(b"\"builtin.module\"")
    }

    fn root_module(&mut self, module: &mut Module, top: &mut TopLevel<'a>) -> Parsed<()> {
        let (start, is_generic) = (self.at, self.peek() == b'"');
        module.offset = Some(start as u32);
        self.key("module")?;
        let (mut properties, mut attrs) = (Attr::EMPTY_DICT, Attr::EMPTY_DICT);
        if is_generic {
            self.within(b"()", |_| Ok(()))?;
            if self.peek() == b'<' {
                properties = self.within(b"<>", Self::dict)?;
            }
            self.within(b"()", |parser| parser.module_region(top))?;
            if self.at_dict() {
                attrs = self.module_attrs(module)?;
            }
            self.expect(b':')?;
            if self.function_type()? != Default::default() {
                return fail(start, "'builtin.module' op requires zero operands and results");
            }
        } else {
            if self.peek() == b'@' {
                properties = self.cx.dict_attr([(key::SYM_NAME, self.cx.attr(AttrData::String(self.symbol()?)))]);
            }
            if self.eat_word("attributes") {
                attrs = self.module_attrs(module)?;
            }
            self.module_region(top)?;
        }
        module.attrs = self.merged(start, properties, attrs)?;
        Ok(())
    }

    fn module_attrs(&mut self, module: &mut Module) -> Parsed<Attr> {
        let mut has_table = false;
        self.dict_with(|parser, key| {
            if key != METADATA.as_bytes() {
                return parser.attr().map(Some);
            }
            if std::mem::replace(&mut has_table, true) {
                return fail(parser.at, format!("duplicate key '{METADATA}' in dictionary attribute"));
            }
            module.set_metadata(parser.metadata_table()?);
            Ok(None)
        })
    }

    fn module_region(&mut self, top: &mut TopLevel<'a>) -> Parsed<()> {
        self.expect(b'{')?;
        if self.peek() == b'^' {
            self.name(b'^', "block name")?;
            if self.eat(b'(') && !self.eat(b')') {
                return fail(self.at, "'builtin.module' op region should have no arguments");
            }
            self.expect(b':')?;
        }
        while !self.eat(b'}') {
            self.top_level_ops(top)?;
        }
        Ok(())
    }

    /// Reads at least one op.
    fn top_level_ops(&mut self, top: &mut TopLevel<'a>) -> Parsed<()> {
        let ahead = top.ahead.get_or_insert_with(|| {
            self.read_ahead(next_definition, |parser| {
                let mut units = Vec::new();
                while !matches!(parser.peek(), 0 | b'}' | b'{' | b'#' | b'!') && !parser.at_loose_op() {
                    units.push(parser.unit()?);
                }
                Ok(units)
            })
        });
        match ahead.take(self) {
            Some(units) => top.units.extend(units),
            None if self.at_loose_op() => self.loose_op(top)?,
            None => top.units.push(self.unit()?),
        }
        Ok(())
    }

    /// Whether the next op may define or use a value.
    fn at_loose_op(&mut self) -> bool {
        let (end, is_named) = (self.end, self.peek() == b'%');
        let opcode = self.key("").ok().and_then(|name| self.find_opcode(&name));
        let has_no_operands = self.eat(b'(') && self.peek() == b')';
        self.seek(end);
        let takes_values = |opcode: crate::ir::Opcode| {
            !opcode.def().traits.contains(Traits::ISOLATED) && !opcode.signature().operands.is_empty()
        };
        is_named || !has_no_operands && opcode.is_none_or(takes_values)
    }

    pub(super) fn unit(&mut self) -> Parsed<Unit<'a>> {
        let skipped = self.top_level_op()?;
        let later_locs = self.scope.finish(self.text)?;
        Ok(Unit { body: self.body.take_compact(), later_locs, skipped })
    }

    fn loose_op(&mut self, top: &mut TopLevel<'a>) -> Parsed<()> {
        let (index, scope) = top.loose.get_or_insert_with(|| {
            top.units.push(Unit { body: Body::new(self.cx), later_locs: Vec::new(), skipped: None });
            (top.units.len() - 1, Default::default())
        });
        let mut swap = |parser: &mut Self| {
            std::mem::swap(&mut parser.body, &mut top.units[*index].body);
            std::mem::swap(&mut parser.scope, scope);
        };
        swap(self);
        self.op(Body::TOP)?;
        swap(self);
        Ok(())
    }

    fn resolve_locations(&self, units: Vec<Unit<'a>>) -> Parsed<Vec<Body>> {
        let (aliases, text) = (&*self.aliases, self.text);
        let resolve = |unit: Unit<'a>| unit.resolve_locations(aliases, text);
        if text.len() < LARGE || units.iter().all(|unit| unit.later_locs.is_empty()) {
            return units.into_iter().map(resolve).collect();
        }
        units.into_par_iter().map(resolve).collect::<Vec<_>>().into_iter().collect()
    }

    /// The entries of two dictionaries in one.
    pub(crate) fn merged(&self, offset: usize, first: Attr, second: Attr) -> Parsed<Attr> {
        if first == Attr::EMPTY_DICT || second == Attr::EMPTY_DICT {
            return Ok(if first == Attr::EMPTY_DICT { second } else { first });
        }
        let dict = self.cx.dict(self.cx.entries(first).iter().chain(self.cx.entries(second)).copied().collect());
        let repeated = |key| format!("attribute '{}' occurs more than once in the attribute list", self.cx.text(key));
        self.repeated_key(dict).map_or(Ok(dict), |key| Err(error(offset, repeated(key))))
    }
}
