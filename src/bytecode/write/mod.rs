//! The writer. The tables take what the ops refer to, in the order of the ops.

mod buffer;
mod draft;
mod entries;
mod forms;
mod ops;
mod tables;

use std::io::{self, Write};

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use self::buffer::Buffer;
use self::forms::Form;
use self::tables::{Pool, TEXT, Tables};
use super::codes::{MAGIC, PRODUCER, has, resource, section, version};
use super::encoding::Layouts;
use crate::ir::{Attr, Body, Context, Loc, Module, Opcode, Resource, Str, Type};
use crate::text::generic_form::METADATA;

struct Writer<'a> {
    cx: &'a Context,
    tables: Tables,
    type_indices: SecondaryMap<Type, Option<u32>>,
    attr_indices: SecondaryMap<Attr, Option<u32>>,
    loc_indices: SecondaryMap<Loc, Option<u32>>,
    /// Of the strings that are attributes.
    string_indices: SecondaryMap<Str, Option<u32>>,
    /// Of the numbers that stand for metadata nodes.
    node_indices: Vec<Option<u32>>,
    /// The dictionary of a debug location, by its scope, the place where it was inlined and its other fields.
    debug_fields: FxHashMap<(u32, Option<u32>, Attr), u64>,
    /// By opcode and generic attributes.
    forms: FxHashMap<(Opcode, Attr), Form>,
    layouts: Layouts,
    resource_names: Pool,
    scratch: Buffer,
    /// Why the module cannot be written.
    problem: Option<io::Error>,
}

pub(super) fn module(module: &Module, out: &mut impl Write) -> io::Result<()> {
    let mut writer = Writer::new(module);
    let (root, region) = writer.root(module);
    if let Some(problem) = writer.problem {
        return Err(problem);
    }
    let (resource_sizes, blobs) = writer.resources(module);
    let tables = &mut writer.tables;
    let dialects = tables.dialect_section();

    let mut head = Buffer(MAGIC.to_vec());
    head.number(version::LATEST);
    head.0.extend(PRODUCER.bytes().chain([0]));
    head.section(section::DIALECTS, &dialects);
    head.section(section::STRINGS, &tables.string_section());
    head.section(section::ENTRY_SIZES, &tables.entry_sizes());
    head.section(section::PROPERTIES, &tables.property_section());
    head.section(section::RESOURCE_SIZES, &resource_sizes);
    // The large sections are not copied.
    head.byte(section::OPS);
    head.count(root.0.len() + region.0.len());
    let mut entries = Buffer(vec![section::ENTRIES]);
    entries.count(tables.attrs.bytes.0.len() + tables.types.bytes.0.len());
    let parts = [&head.0, &root.0, &region.0, &entries.0, &tables.attrs.bytes.0, &tables.types.bytes.0];
    parts.iter().try_for_each(|part| out.write_all(part))?;

    let alignment = blobs.iter().map(|blob| blob.1.alignment).fold(1, u32::max);
    let mut start = Buffer(vec![section::RESOURCES | section::ALIGNED]);
    start.count(blobs.iter().map(|(head, blob)| head.0.len() + blob.bytes.len()).sum());
    start.number(alignment.into());
    start.align(parts.iter().map(|part| part.len()).sum(), alignment);
    out.write_all(&start.0)?;
    blobs.iter().try_for_each(|(head, blob)| out.write_all(&head.0).and_then(|()| out.write_all(&blob.bytes)))
}

impl<'a> Writer<'a> {
    fn new(module: &'a Module) -> Self {
        let mut tables = Tables::default();
        tables.dialect(Opcode::Module.dialect().as_bytes());
        // With debug info, an op has two entries for its location.
        let ops: usize = module.bodies.iter().map(Body::op_count).sum();
        tables.attrs.reserve(2 * ops, 16 * ops + 128 * module.metadata.len());
        Self {
            cx: module.context(),
            tables,
            type_indices: SecondaryMap::new(),
            attr_indices: SecondaryMap::new(),
            loc_indices: SecondaryMap::with_capacity(2 * ops),
            string_indices: SecondaryMap::new(),
            node_indices: vec![None; module.metadata.len()],
            debug_fields: FxHashMap::default(),
            forms: FxHashMap::default(),
            layouts: Layouts::new(version::LATEST),
            resource_names: Pool::default(),
            scratch: Buffer::default(),
            problem: None,
        }
    }

    /// A block that holds the module: up to the contents of its region, and those.
    fn root(&mut self, module: &Module) -> (Buffer, Buffer) {
        let mut entries = self.indexed(module.attrs);
        let table = || (module.metadata.len() > 0).then(|| module.metadata.text(module.context()));
        let (region, table) = rayon::join(|| self.top_level(module), table);
        if let Some(pieces) = table {
            let index = self.tables.attrs.push_with(TEXT, |out| {
                pieces.iter().for_each(|piece| out.0.extend_from_slice(piece));
                out.byte(0);
            });
            entries.push((self.cx.str(METADATA), index));
        }
        let attrs = (!entries.is_empty()).then(|| self.dict(entries));
        let form = Form { name: self.op_name(Opcode::Module.name(), true), attrs, properties: None };
        let mut out = Buffer::default();
        out.flagged(1, false);
        form.write(&mut out, has::REGIONS, self.loc(module.loc));
        out.flagged(1, true);
        out.byte(section::OPS);
        out.count(region.0.len());
        (out, region)
    }

    fn resource(&mut self, name: Str) -> u64 {
        self.resource_names.add(self.cx.bytes(name), ())
    }

    /// The list of the resources, and those that have bytes, each with what comes before them.
    fn resources<'m>(&mut self, module: &'m Module) -> (Buffer, Vec<(Buffer, &'m Resource)>) {
        let by_index: FxHashMap<_, _> = module.resources.iter().map(|it| (self.resource(it.name), it)).collect();
        let (mut sizes, mut blobs, mut offset) = (Buffer::of(0), Vec::new(), 0);
        sizes.number(self.tables.dialect(Opcode::Module.dialect().as_bytes()).into());
        sizes.count(self.resource_names.len());
        for (index, (name, ())) in (0..).zip(self.resource_names.iter()) {
            let start = offset;
            if let Some(&blob) = by_index.get(&index) {
                let alignment = blob.alignment.max(1);
                let mut head = Buffer::of(alignment.into());
                head.count(blob.bytes.len());
                head.align(offset, alignment);
                offset += head.0.len() + blob.bytes.len();
                blobs.push((head, blob));
            }
            sizes.number(self.tables.string(name));
            sizes.count(offset - start);
            sizes.byte(resource::BLOB);
        }
        (sizes, blobs)
    }
}
