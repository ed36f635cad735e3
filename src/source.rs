//! An input file's name and bytes.

use std::fmt;
use std::panic::RefUnwindSafe;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use bytes::Bytes;

use crate::{Diagnostic, Error, Position, Result};

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";
/// Longer lines are not quoted, or many errors in a file of one line would take quadratic memory.
const LONGEST_EXCERPT: usize = 8 << 10;

/// The bytes of a file that the system brings into memory as they are read.
pub(crate) trait Mapping: Send + Sync + RefUnwindSafe {
    /// Takes a part of them out of memory, until it is read again.
    fn unload(&self, part: &[u8]);
}

/// The contents of one input, with the name that messages use for it. Clones share the bytes.
#[derive(Clone)]
pub struct Source(Arc<Contents>);

struct Contents {
    name: String,
    /// Unset after [`Source::released`], until a message needs the text again.
    bytes: OnceLock<Bytes>,
    /// The file that can be read again.
    path: Option<PathBuf>,
    mapping: Option<Arc<dyn Mapping>>,
    /// How many lines of the file come before `bytes`.
    lines_before: u32,
    line_starts: OnceLock<Vec<u32>>,
}

impl Contents {
    fn named(name: String) -> Self {
        Self { name, bytes: OnceLock::new(), path: None, mapping: None, lines_before: 0, line_starts: OnceLock::new() }
    }
}

impl Source {
    /// Wraps text or bitcode that is already in memory.
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self::part(name.into(), bytes.into(), 0)
    }

    /// Reads a file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        match std::fs::read(path) {
            Ok(bytes) => Ok(Self::of_file(path, bytes.into(), None)),
            Err(cause) => {
                let whole_file = Position::new(path.display().to_string(), 0, 0);
                Err(Diagnostic::error(format!("cannot read the file: {cause}")).at_position(whole_file).into())
            }
        }
    }

    /// A file whose contents are at hand.
    pub(crate) fn of_file(path: &Path, bytes: Bytes, mapping: Option<Arc<dyn Mapping>>) -> Self {
        let (name, path) = (path.display().to_string(), path.is_file().then(|| path.to_owned()));
        Self(Arc::new(Contents { bytes: bytes.into(), path, mapping, ..Contents::named(name) }))
    }

    /// A piece of a file, whose messages count lines from the start of the file.
    pub(crate) fn part(name: String, bytes: Vec<u8>, lines_before: u32) -> Self {
        Self(Arc::new(Contents { bytes: Bytes::from(bytes).into(), lines_before, ..Contents::named(name) }))
    }

    /// The same source without its bytes in memory, if they can be read again should a message need them.
    pub(crate) fn released(self) -> Self {
        match &self.0.path {
            Some(path) => Self(Arc::new(Contents { path: Some(path.clone()), ..Contents::named(self.0.name.clone()) })),
            None => self,
        }
    }

    /// Says that a part of the bytes will most likely not be read again.
    #[cfg_attr(not(feature = "llvm"), allow(dead_code))]
    pub(crate) fn unload(&self, part: &[u8]) {
        self.0.mapping.iter().for_each(|mapping| mapping.unload(part));
    }

    /// The name that messages use.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    fn contents(&self) -> &Bytes {
        let read_again = || self.0.path.as_ref().and_then(|path| std::fs::read(path).ok()).unwrap_or_default();
        self.0.bytes.get_or_init(|| read_again().into())
    }

    /// The contents, without a byte-order mark.
    pub fn bytes(&self) -> &[u8] {
        let bytes = self.contents();
        bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes)
    }

    /// The same, for parts that outlive the source without being copied.
    pub(crate) fn shared_bytes(&self) -> Bytes {
        self.contents().slice_ref(self.bytes())
    }

    /// Whether the contents start as LLVM's bitcode does, bare or in Apple's wrapper.
    pub(crate) fn is_bitcode(&self) -> bool {
        matches!(self.bytes(), [b'B', b'C', 0xC0, 0xDE, ..] | [0xDE, 0xC0, 0x17, 0x0B, ..])
    }

    pub(crate) fn lines_before(&self) -> u32 {
        self.0.lines_before
    }

    /// The line and column of a byte, both from 1.
    pub(crate) fn line_and_column(&self, offset: u32) -> (u32, u32) {
        let starts = self.0.line_starts.get_or_init(|| {
            std::iter::once(0).chain(memchr::memchr_iter(b'\n', self.bytes()).map(|at| at as u32 + 1)).collect()
        });
        let line = starts.partition_point(|&start| start <= offset);
        (line as u32 + self.0.lines_before, offset - starts[line - 1] + 1)
    }

    pub(crate) fn position(&self, offset: u32) -> Position {
        let offset = offset.min(self.bytes().len() as u32);
        let (line, column) = self.line_and_column(offset);
        let rest = &self.bytes()[(offset + 1 - column) as usize..];
        let rest = &rest[..rest.len().min(LONGEST_EXCERPT)];
        let text = &rest[..memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())];
        Position {
            excerpt: (text.len() < LONGEST_EXCERPT).then(|| String::from_utf8_lossy(text).into_owned()),
            ..Position::new(self.name(), line, column)
        }
    }

    /// Gives a diagnostic and its notes their positions in this file. One with no place blames the whole file.
    pub(crate) fn locate(&self, mut diagnostic: Diagnostic) -> Diagnostic {
        // An op in the text may also have a `loc(…)`, which is what the user of the compiler that wrote it knows.
        let origin = diagnostic.position.clone().filter(|_| diagnostic.offset.is_some());
        self.resolve_offsets(&mut diagnostic);
        if let Some(origin) = origin.filter(|origin| origin.line != 0 && origin.file != self.name()) {
            diagnostic.notes.insert(0, Diagnostic::note("the op comes from here").at_position(*origin));
        }
        diagnostic.position.get_or_insert_with(|| Box::new(Position::new(self.name(), 0, 0)));
        diagnostic
    }

    fn resolve_offsets(&self, diagnostic: &mut Diagnostic) {
        if let Some(offset) = diagnostic.offset.take() {
            diagnostic.position = Some(Box::new(self.position(offset)));
        }
        diagnostic.notes.iter_mut().for_each(|note| self.resolve_offsets(note));
    }

    pub(crate) fn error(&self, diagnostics: impl IntoIterator<Item = Diagnostic>) -> Error {
        Error::new(diagnostics.into_iter().map(|diagnostic| self.locate(diagnostic)).collect())
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Source").field("name", &self.name()).finish_non_exhaustive()
    }
}
