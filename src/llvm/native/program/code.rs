//! The objects of one program.

use std::collections::BTreeSet;
use std::error::Error;
use std::fs;
use std::io::Read;
use std::path::Path;

use inkwell::module::Module;
use inkwell::values::BasicValue;
use object::read::archive::ArchiveFile;

use super::builtins;
use super::inventory::Inventory;
use crate::llvm::native::adopt::{FEATURES, attribute};
use crate::llvm::native::implied::definitions;
use crate::llvm::native::{Compiler, Session};
use crate::llvm::read;
use crate::{Diagnostic, Result, Source};

const ABI_FEATURES: [&str; 3] = ["+sse2", "+soft-float", "-fp-armv8"];

/// Compiled code on its way to a linker or into this process.
#[derive(Default)]
pub(crate) struct Code {
    objects: Vec<Vec<u8>>,
    pub symbols: Inventory,
    /// Whether it writes code on the stack and runs that.
    pub has_trampolines: bool,
    /// Whether objects of ours, and not only another compiler's, call [`builtins::EXTEND_BFLOAT`].
    extends_bfloat: bool,
    /// Those of its functions' features that decide where a float is passed.
    abi_features: BTreeSet<&'static str>,
}

/// The objects in a file: the file itself, or the members of an archive.
fn objects_in(path: &Path) -> Result<Vec<Vec<u8>>, Box<dyn Error>> {
    let bytes = fs::read(path)?;
    let Ok(archive) = ArchiveFile::parse(&*bytes) else { return Ok(vec![bytes]) };
    let mut members = Vec::new();
    for member in archive.members() {
        let member = member?;
        members.push(match member.is_thin() {
            true => fs::read(path.with_file_name(&*String::from_utf8_lossy(member.name())))?,
            false => member.data(&*bytes)?.to_vec(),
        });
    }
    Ok(members)
}

/// The first bytes of a file say whether it is an object, an archive or something else.
fn starts_like(path: &Path) -> Option<FileKind> {
    let mut start = Vec::new();
    fs::File::open(path).ok()?.take(18).read_to_end(&mut start).ok()?;
    match start[..] {
        [b'!', b'<', ..] => Some(FileKind::Archive),
        [0x7f, b'E', b'L', b'F', .., 1, 0] | [0x7f, b'E', b'L', b'F', .., 0, 1] => Some(FileKind::Object),
        [0xcf, 0xfa, 0xed, 0xfe, .., 1, 0, 0, 0, _, _] => Some(FileKind::Object),
        _ => None,
    }
}

#[derive(Clone, Copy, PartialEq)]
enum FileKind {
    Object,
    Archive,
}

impl Code {
    /// No objects yet, for a module that is about to be compiled.
    pub(crate) fn for_module(module: &Module<'_>) -> Self {
        let intrinsic = module.get_function("llvm.init.trampoline");
        let has_trampolines = intrinsic.is_some_and(|function| function.as_global_value().get_first_use().is_some());
        let mut abi_features = BTreeSet::new();
        for features in definitions(module).filter_map(|function| attribute(function, FEATURES)) {
            abi_features.extend(ABI_FEATURES.iter().filter(|known| features.split(',').any(|it| it == **known)));
        }
        Self { has_trampolines, abi_features, ..Self::default() }
    }

    /// Adds an object of ours. The symbols of one for Windows or WebAssembly stay unknown.
    pub(crate) fn push(&mut self, object: Vec<u8>) {
        _ = self.symbols.add(&object);
        self.extends_bfloat = self.symbols.lacks(builtins::EXTEND_BFLOAT);
        self.objects.push(object);
    }

    pub(crate) fn objects(&self) -> &[Vec<u8>] {
        &self.objects
    }

    /// Why the JIT cannot run this code, if it cannot.
    pub(crate) fn obstacle(&self) -> Option<&str> {
        let trampolines = self.has_trampolines.then_some("'llvm.init.trampoline', which needs an executable stack");
        trampolines.or(self.symbols.obstacle.as_deref())
    }

    /// How many bytes it takes at most once it is loaded.
    pub(crate) fn memory(&self) -> u64 {
        self.symbols.memory
    }

    /// Takes in the objects among the files, and the archives' members that are needed. Returns the other files.
    pub(crate) fn add_files<'a>(&mut self, paths: impl Iterator<Item = &'a Path>) -> Result<Vec<&'a Path>> {
        let cannot_load =
            |path: &Path, cause: &dyn Error| Diagnostic::error(format!("cannot load '{}': {cause}", path.display()));
        let (mut members, mut others) = (Vec::new(), Vec::new());
        for path in paths {
            let Some(kind) = starts_like(path) else {
                others.push(path);
                continue;
            };
            for object in objects_in(path).map_err(|cause| cannot_load(path, &*cause))? {
                if kind == FileKind::Archive {
                    members.push((path, object));
                } else {
                    self.symbols.add(&object).map_err(|cause| cannot_load(path, &cause))?;
                    self.objects.push(object);
                }
            }
        }
        loop {
            let before = self.objects.len();
            for (path, member) in std::mem::take(&mut members) {
                // An archive may hold other things than objects.
                if self.symbols.wants(&member).unwrap_or(false) {
                    self.symbols.add(&member).map_err(|cause| cannot_load(path, &cause))?;
                    self.objects.push(member);
                } else {
                    members.push((path, member));
                }
            }
            if self.objects.len() == before {
                return Ok(others);
            }
        }
    }

    /// Learns what the files that the linker gets will need. What is wrong with them is for the linker to say.
    pub(crate) fn survey_files<'a>(&mut self, paths: impl Iterator<Item = &'a Path>) {
        let ours = self.objects.len();
        _ = self.add_files(paths);
        self.keep_first(ours);
    }

    /// Drops the other objects, whose symbols the linker gets from elsewhere.
    pub(crate) fn keep_first(&mut self, count: usize) {
        self.objects.truncate(count);
    }

    /// Adds the conversions of 16-bit floats that the code calls.
    pub(crate) fn add_builtins(&mut self, compiler: &Compiler<'_>) -> Result<()> {
        let undefined = self.symbols.undefined().map(|(name, _)| name);
        let wanted: Vec<_> = undefined.filter(|&name| self.extends_bfloat || name != builtins::EXTEND_BFLOAT).collect();
        let features = Vec::from_iter(self.abi_features.iter().copied()).join(",");
        self.add_ir(&builtins::float_conversions(super::triple(compiler), &features, &wanted), compiler)
    }

    /// Adds what a linker would take from the C library's start-up files.
    pub(crate) fn add_start_files(&mut self, compiler: &Compiler<'_>) -> Result<()> {
        self.add_ir(&builtins::start_files(&self.symbols), compiler)
    }

    /// Compiles and adds LLVM text of our own, if there is any.
    pub(crate) fn add_ir(&mut self, text: &str, compiler: &Compiler<'_>) -> Result<()> {
        let Some(machine) = compiler.machine.as_ref().filter(|_| !text.is_empty()) else { return Ok(()) };
        let session = Session::new();
        let module =
            read::parse(&Source::new("rtranslate-support", text), session.context(), &read::Request::default())?;
        machine.adopt(&module)?;
        let mut object = Vec::new();
        compiler.write(&module, &session, &mut object, &mut Vec::new())?.expect("a vector takes any bytes");
        self.push(object);
        Ok(())
    }
}
