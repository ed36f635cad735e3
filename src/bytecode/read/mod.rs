//! The reader. It decodes the tables first, and then the top-level ops in parallel.

mod attributes;
mod cursor;
mod dialects;
mod elements;
mod entries;
mod ops;
mod sections;
mod tables;
mod types;

use rayon::prelude::*;

use self::cursor::Cursor;
use self::entries::Entries;
use self::ops::OpReader;
use self::sections::File;
use self::tables::{Record, Tables};
use super::codes::attr;
use crate::ir::metadata::Table;
use crate::ir::{Body, Module, Opcode, key};
use crate::text::generic_form::{self, METADATA};
use crate::text::{ParseOptions, Parsed};

/// From this many bytes of ops on, a file is worth the threads.
const LARGE: usize = 1 << 16;

pub(super) fn module(bytes: &[u8], options: &ParseOptions) -> Parsed<Module> {
    if u32::try_from(bytes.len()).is_err() {
        return Err(crate::Diagnostic::error("MLIR bytecode is limited to 4 GiB").into());
    }
    let mut module = Module::with_registry(options.registry.clone());
    let cx = &module.context().clone();
    let mut file = File::open(cx, bytes)?;
    module.resources = std::mem::take(&mut file.resources);

    let (file, mut input) = (&file, file.ops);
    let mut count = block_without_arguments(&mut input)?;
    let root = root_module(file, &mut input, count)?;
    let mut entries = Entries::new(cx, options, file);
    if let Some(dict) = root.as_ref().and_then(|root| root.attrs)
        && let Some(table) = metadata(&mut entries, &input, dict)?
    {
        module.set_metadata(table);
    }
    let (attrs, types) = entries.all()?;
    let tables = Tables { cx, options, file, attrs, types };

    let mut values = 0;
    if let Some(root) = root {
        module.attrs = cx.with_entry(tables.form(&root)?.1, METADATA, None);
        module.loc = tables.loc(&root.start, root.loc)?;
        let version = module.attr(key::RT_IMPORTED).and_then(|version| cx.as_i64(version));
        if let Some(error) = version.and_then(generic_form::newer_version) {
            return root.start.fail(error.message);
        }
        input = root.section.unwrap_or(input);
        if input.count()? != 1 {
            return input.fail("'builtin.module' op region should have one block");
        }
        (values, count) = (input.count()?, block_without_arguments(&mut input)?);
    }
    module.bodies = bodies(&tables, input, count, values)?;
    Ok(module)
}

/// The number of its ops.
fn block_without_arguments(input: &mut Cursor<'_>) -> Parsed<u64> {
    match input.flagged()? {
        (ops, false) => Ok(ops),
        (_, true) => input.fail("'builtin.module' op region should have no arguments"),
    }
}

/// Takes the first op if it is the module itself, and not only an op in it.
fn root_module<'a>(file: &File<'a>, input: &mut Cursor<'a>, ops: u64) -> Parsed<Option<Record<'a>>> {
    if ops != 1 {
        return Ok(None);
    }
    let mut after = *input;
    let root = Record::read(&mut after, file.version)?;
    if input.look_up(&file.op_names, root.name, "name of an op")?.name != Opcode::Module.name().as_bytes() {
        return Ok(None);
    }
    if root.regions != 1 || !(root.results.is_empty() && root.operands.is_empty() && root.successors.is_empty()) {
        return input.fail("'builtin.module' op requires one region, and zero operands, results and successors");
    }
    *input = after;
    Ok(Some(root))
}

/// The table of nodes in the module's dictionary. If it is text, as we write it, no attribute is made of it.
fn metadata<'a>(entries: &mut Entries<'a>, at: &Cursor<'_>, dict: u64) -> Parsed<Option<Table>> {
    let (cx, file) = (entries.cx, entries.file);
    let entry = at.look_up(&file.attrs, dict, "attribute")?;
    let mut input = entry.data;
    if !entry.is_text && entry.dialect == b"builtin" && input.number()? == attr::DICT {
        for _ in 0..input.count()? {
            let (name, index) = (entries.string_attr(&mut input)?, input.number()?);
            let mut value = *input.look_up(&file.attrs, index, "attribute")?;
            if value.is_text && cx.bytes(name) == METADATA.as_bytes() {
                entries.skip(index as usize);
                return entries.text(&mut value.data, |pieces, text| pieces.table(text)).map(Some);
            }
        }
    }
    let nodes = cx.entry(entries.decoded_at(at, dict)?.attr(cx), METADATA);
    nodes.map(|nodes| entries.respell(&entry.data, nodes, |pieces, text| pieces.table(text))).transpose()
}

enum Unit<'a> {
    Encoded(Box<Record<'a>>),
    Decoded(Box<Body>),
    /// The place of the body that the ops share which have values outside any function.
    Loose,
}

fn bodies<'a>(tables: &'a Tables<'a>, mut input: Cursor<'a>, count: u64, values: usize) -> Parsed<Vec<Body>> {
    let is_large = input.rest().len() >= LARGE;
    let (mut alone, mut loose, mut has_loose) = (OpReader::new(tables), OpReader::new(tables), false);
    let (mut scope, mut units) = (loose.open_scope(&input, values)?, Vec::new());
    for _ in 0..count {
        let record = Record::read(&mut input, tables.file.version)?;
        let may_capture = values > 0 && record.regions > 0 && !record.is_isolated;
        if may_capture || !record.results.is_empty() || !record.operands.is_empty() {
            loose.op(&record, &mut input, Body::TOP, &mut scope)?;
            units.extend((!std::mem::replace(&mut has_loose, true)).then_some(Unit::Loose));
        } else if is_large && (record.regions == 0 || record.section.is_some()) {
            units.push(Unit::Encoded(record.into()));
        } else {
            units.push(Unit::Decoded(alone.body(&record, &mut input)?.into()));
        }
    }
    OpReader::check_defined(&input, &scope)?;
    input.finish("the ops")?;

    let loose = &loose.take_body();
    let decode = |reader: &mut OpReader<'a>, unit| match unit {
        Unit::Encoded(record) => reader.body(&record, &mut Cursor::default()),
        Unit::Decoded(body) => Ok(*body),
        Unit::Loose => Ok(loose.clone()),
    };
    if !is_large {
        return units.into_iter().map(|unit| decode(&mut alone, unit)).collect();
    }
    units.into_par_iter().map_init(|| OpReader::new(tables), decode).collect::<Vec<_>>().into_iter().collect()
}
