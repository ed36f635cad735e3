//! The reader. It decodes the top-level ops in parallel, and the entries of the tables as those need them.

mod attributes;
mod cursor;
mod debug;
mod dialects;
mod elements;
mod entries;
mod metadata;
mod ops;
mod records;
mod sections;
mod types;

use bytes::Bytes;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use self::cursor::Cursor;
use self::entries::{Entries, Tables};
use self::ops::OpReader;
use self::records::Record;
use self::sections::File;
use super::Encodings;
use crate::ir::{Body, Context, Module, Opcode, TypeData};
use crate::text::generic_form::{self, METADATA};
use crate::text::{ParseOptions, Parsed, shown};
use crate::threads::Spares;

/// From this many bytes of ops on, a file is worth the threads.
const LARGE: usize = 1 << 16;

pub(super) fn module(bytes: &Bytes, options: &ParseOptions) -> Parsed<Module> {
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
    let tables = Tables::new(cx, options, file);
    let mut entries = Entries::new(&tables);
    let nodes = root.as_ref().and_then(|root| root.attrs).map(|dict| metadata::find(&mut entries, dict));
    let nodes = nodes.transpose()?.flatten();
    entries.number_identities(nodes.map(|nodes| nodes.index))?;
    if let Some(nodes) = nodes {
        module.set_metadata(metadata::read(&mut entries, &tables, nodes)?);
    }

    let mut values = 0;
    if let Some(root) = root {
        let (_, attrs) = match nodes {
            Some(nodes) => metadata::beside(&mut entries, nodes).and_then(|attrs| entries.form_with(&root, attrs))?,
            None => entries.form(&root)?,
        };
        // The whole dictionary may be one text.
        if let Some(rows) = cx.entry(attrs, METADATA).filter(|_| nodes.is_none()) {
            module.set_metadata(entries.respell(&root.start, rows, |pieces, text| pieces.table(text))?);
        }
        module.attrs = cx.with_entry(attrs, METADATA, None);
        module.loc = entries.loc_at(&root.start, root.loc)?;
        if let Some(error) = generic_form::newer_version(&module) {
            return root.start.fail(error.message);
        }
        input = root.section.unwrap_or(input);
        if input.count()? != 1 {
            return input.fail("'builtin.module' op region should have one block");
        }
        (values, count) = (input.count()?, block_without_arguments(&mut input)?);
    }
    module.bodies = bodies(&tables, file, input, count, values)?;
    check_structs(cx, &file.ops)?;
    if entries.has_split_identities {
        let encodings = cx.registry().dialects().filter_map(|dialect| dialect.hook::<Encodings>());
        encodings.filter_map(|encodings| encodings.mend_identities).for_each(|mend| mend(&mut module));
    }
    Ok(module)
}

/// Each entry spells out the structs in it, and all must agree on what a name stands for.
fn check_structs(cx: &Context, at: &Cursor<'_>) -> Parsed<()> {
    let mut seen = FxHashSet::default();
    let repeated = cx.all_types().filter_map(|ty| match *ty {
        TypeData::Struct { name, .. } => name.filter(|&name| !seen.insert(name)).map(|name| cx.bytes(name)),
        _ => None,
    });
    let refuse = |name| at.fail(format!("identified type \"{}\" is used with different bodies", shown(name)));
    repeated.min().map_or(Ok(()), refuse)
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

enum Unit<'a> {
    Encoded(Box<Record<'a>>),
    Decoded(Box<Body>),
    /// The place of the body that the ops share which have values outside any function.
    Loose,
}

fn bodies<'a>(
    tables: &'a Tables<'a>,
    file: &File<'_>,
    mut input: Cursor<'a>,
    count: u64,
    values: usize,
) -> Parsed<Vec<Body>> {
    let is_large = input.rest().len() >= LARGE;
    let (mut alone, mut loose, mut has_loose) = (OpReader::new(tables), OpReader::new(tables), false);
    let (mut scope, mut units) = (loose.open_scope(&input, values)?, Vec::new());
    for _ in 0..count {
        let record = Record::read(&mut input, file.version)?;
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
    let readers = Spares::new();
    let lend = || readers.lend(|| OpReader::new(tables));
    units.into_par_iter().map_init(lend, |reader, unit| decode(reader, unit)).collect::<Vec<_>>().into_iter().collect()
}
