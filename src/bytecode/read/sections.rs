//! A file's header, and its tables with their entries still encoded.

use bytes::Bytes;

use super::cursor::Cursor;
use crate::bytecode::codes::{MAGIC, PRODUCER, resource, section, version};
use crate::ir::{Context, Resource, Str};
use crate::text::{Parsed, shown};

/// A type or an attribute.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub dialect: &'a [u8],
    pub is_text: bool,
    pub data: Cursor<'a>,
}

/// Where an [`Entry`] is. A large file has millions.
#[derive(Clone, Copy)]
pub(super) struct Place {
    start: u32,
    end: u32,
    dialect: u32,
    is_text: bool,
    is_builtin: bool,
}

pub(super) struct OpName {
    pub name: Vec<u8>,
    /// Whether the writer knew the op, so that its properties have the op's own layout.
    pub was_registered: bool,
}

#[derive(Default)]
pub(super) struct File<'a> {
    /// All of it. The resources share these.
    pub bytes: Bytes,
    pub version: u64,
    pub is_ours: bool,
    pub strings: Vec<&'a [u8]>,
    dialects: Vec<&'a [u8]>,
    pub op_names: Vec<OpName>,
    pub attrs: Vec<Place>,
    pub types: Vec<Place>,
    pub properties: Vec<Cursor<'a>>,
    /// Also of the resources that are only declared.
    pub resource_names: Vec<Str>,
    pub resources: Vec<Resource>,
    pub ops: Cursor<'a>,
}

/// An op's name is joined from two strings, so many long ones would take quadratic memory.
const LONGEST_NAME: usize = 1 << 10;

impl<'a> File<'a> {
    pub(super) fn open(cx: &Context, bytes: &'a Bytes) -> Parsed<Self> {
        let (mut file, mut input) = (Self { bytes: bytes.clone(), ..Self::default() }, Cursor::new(bytes));
        file.header(&mut input)?;
        let mut sections = [None; section::PROPERTIES as usize + 1];
        while !input.is_empty() {
            let (kind, contents) = input.section()?;
            match sections.get_mut(usize::from(kind)) {
                Some(slot @ None) => *slot = Some(contents),
                _ => return contents.fail(format!("section {kind} is unknown or repeated")),
            }
        }
        let optional = |kind: u8| sections[usize::from(kind)];
        let required = |kind| optional(kind).map_or_else(|| input.fail(format!("section {kind} is missing")), Ok);
        file.read_strings(required(section::STRINGS)?)?;
        file.read_dialects(required(section::DIALECTS)?)?;
        file.read_entries(required(section::ENTRY_SIZES)?, required(section::ENTRIES)?)?;
        if let Some(mut properties) = optional(section::PROPERTIES).filter(|it| !it.is_empty()) {
            file.properties = properties.list(Cursor::sized)?;
        }
        if let Some(sizes) = optional(section::RESOURCE_SIZES) {
            file.read_resources(cx, sizes, required(section::RESOURCES)?)?;
        }
        file.ops = required(section::OPS)?;
        Ok(file)
    }

    #[inline]
    pub(super) fn entry(&self, Place { start, end, dialect, is_text, .. }: Place) -> Entry<'_> {
        let data = Cursor::within(&self.bytes, start as usize..end as usize);
        Entry { dialect: self.dialects[dialect as usize], is_text, data }
    }

    /// What follows the code of a builtin attribute, if there is one at that index with that code.
    #[inline]
    pub(super) fn builtin(&self, index: u64, code: u64) -> Option<Cursor<'_>> {
        let place = self.attrs.get(usize::try_from(index).ok()?).filter(|place| place.is_builtin && !place.is_text)?;
        let mut data = Cursor::within(&self.bytes, place.start as usize..place.end as usize);
        (data.number().ok()? == code).then_some(data)
    }

    fn header(&mut self, input: &mut Cursor<'a>) -> Parsed<()> {
        if !input.rest().starts_with(MAGIC) {
            return input.fail("the file does not start with the format's signature");
        }
        input.bytes(MAGIC.len() as u64)?;
        self.version = input.number()?;
        if self.version > version::LATEST {
            let (found, latest) = (self.version, version::LATEST);
            return input.fail(format!(
                "the file has version {found}, but this release reads up to version {latest}; \
                 write it with `mlir-opt --emit-bytecode --emit-bytecode-version={latest}`"
            ));
        }
        let len = memchr::memchr(0, input.rest()).unwrap_or(input.rest().len());
        self.is_ours = input.bytes(len as u64 + 1)?.starts_with(PRODUCER.as_bytes());
        Ok(())
    }

    fn read_strings(&mut self, mut input: Cursor<'a>) -> Parsed<()> {
        let sizes: Vec<u64> = input.list(Cursor::number)?;
        for &size in sizes.iter().rev() {
            let [string @ .., 0] = input.bytes(size)? else { return input.fail("a string does not end in a zero") };
            self.strings.push(string);
        }
        input.finish("the strings")
    }

    /// A string whose index has a flag from some version on.
    fn flagged_string(&self, input: &mut Cursor<'a>, since: u64) -> Parsed<(&'a [u8], bool)> {
        let (index, flag) = if self.version >= since { input.flagged()? } else { (input.number()?, false) };
        Ok((*input.look_up(&self.strings, index, "string")?, flag))
    }

    fn read_dialects(&mut self, mut input: Cursor<'a>) -> Parsed<()> {
        for _ in 0..input.count()? {
            let (name, has_version) = self.flagged_string(&mut input, version::DIALECT_VERSIONS)?;
            if has_version {
                input.section_of(section::DIALECT_VERSION)?;
            }
            self.dialects.push(name);
        }
        if self.version >= version::OPTIONAL_LOCATIONS {
            input.count()?;
        }
        while !input.is_empty() {
            let dialect = input.pick(&self.dialects, "dialect")?;
            for _ in 0..input.count()? {
                let (name, was_registered) = self.flagged_string(&mut input, version::PROPERTIES)?;
                if dialect.len() + name.len() > LONGEST_NAME {
                    return input.fail(format!("an op's name is longer than the limit of {LONGEST_NAME} bytes"));
                }
                let name = if name.is_empty() { dialect.to_vec() } else { [dialect, name].join(&b'.') };
                self.op_names.push(OpName { name, was_registered });
            }
        }
        Ok(())
    }

    fn read_entries(&mut self, mut sizes: Cursor<'a>, mut data: Cursor<'a>) -> Parsed<()> {
        let (attrs, types) = (sizes.count()?, sizes.count()?);
        self.attrs.reserve(attrs + types);
        while !sizes.is_empty() {
            let dialect = sizes.number32()?;
            let is_builtin = *sizes.look_up(&self.dialects, dialect.into(), "dialect")? == b"builtin";
            for _ in 0..sizes.count()? {
                let ((size, is_binary), start) = (sizes.flagged()?, data.offset() as u32);
                data.bytes(size)?;
                self.attrs.push(Place { start, end: data.offset() as u32, dialect, is_text: !is_binary, is_builtin });
            }
        }
        if self.attrs.len() != attrs + types {
            return sizes.fail(format!("expected {attrs} attributes and {types} types"));
        }
        self.types = self.attrs.split_off(attrs);
        Ok(())
    }

    fn read_resources(&mut self, cx: &Context, mut sizes: Cursor<'a>, mut data: Cursor<'a>) -> Parsed<()> {
        // The first groups are for tools, such as the pipeline of a crash reproducer, and no part of the module.
        let (external, mut group) = (sizes.count()?, 0);
        while !sizes.is_empty() {
            let is_external = group < external;
            let owner = sizes.pick(if is_external { &self.strings } else { &self.dialects }, "owner of resources")?;
            for _ in 0..sizes.count()? {
                let (name, size, kind) = (sizes.pick(&self.strings, "string")?, sizes.number()?, sizes.byte()?);
                let blob = data.part(size)?;
                if is_external {
                    continue;
                }
                if owner != b"builtin" || kind != resource::BLOB {
                    return sizes.fail(format!("this resource of dialect '{}' is not supported", shown(owner)));
                }
                self.add_resource(cx.str(name), blob)?;
            }
            group += 1;
        }
        Ok(())
    }

    fn add_resource(&mut self, name: Str, mut blob: Cursor<'a>) -> Parsed<()> {
        self.resource_names.push(name);
        if !blob.is_empty() {
            let (alignment, len) = (blob.number32()?, blob.number()?);
            blob.align(alignment.into())?;
            self.resources.push(Resource { name, alignment, bytes: self.bytes.slice_ref(blob.bytes(len)?) });
        }
        blob.finish("a resource")
    }
}
