//! Where output goes. A file gets its name only when it is complete, so a failure leaves what was there.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

use super::backend::process::{self, RemovalAtSignal};

/// A name that is removed unless it is kept, even if the process is interrupted.
struct Temporary {
    path: TempPath,
    _removal: RemovalAtSignal,
}

impl Temporary {
    /// Has `make` put a file under a new name, beside `output`.
    fn beside<T>(output: &Path, make: impl Fn(&Path) -> io::Result<T>) -> io::Result<(T, Self)> {
        let mut removal = None;
        // The name is noted first, so that at no moment is there a file that a signal would leave behind.
        let created =
            tempfile::Builder::new().prefix(".rtranslate-").suffix(".tmp").make_in(folder_of(output), |path| {
                removal = None;
                removal = Some(RemovalAtSignal::new(path));
                make(path)
            });
        let (made, path) = created.map(NamedTempFile::into_parts)?;
        Ok((made, Self { path, _removal: removal.expect("the file was created") }))
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

enum Destination {
    /// Standard output, a pipe or a device, where nothing can be taken back.
    Stream {
        out: Box<dyn Write>,
        is_terminal: bool,
    },
    File {
        file: File,
        /// `None` while the file has no name at all.
        temporary: Option<Temporary>,
        path: PathBuf,
    },
    Memory(Vec<u8>),
}

/// One output, which becomes visible only if all checks pass.
pub(super) struct Output(Destination);

/// The file that a chain of symbolic links ends in, which need not exist yet. `None` if it is no regular file, or is a
/// descriptor by name, such as `/dev/stdout`.
fn replaceable_file(path: &Path) -> io::Result<Option<PathBuf>> {
    match fs::metadata(path) {
        Ok(found) if !found.is_file() => return Ok(None),
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(cause),
        _ => {}
    }
    let is_descriptor = |path: &Path| {
        let folder = path.parent().and_then(|folder| Path::new(".").join(folder).canonicalize().ok());
        folder.is_some_and(|folder| {
            folder == Path::new("/dev/fd") || folder.starts_with("/proc") && folder.ends_with("fd")
        })
    };
    let mut path = path.to_owned();
    while !is_descriptor(&path) {
        let Ok(target) = fs::read_link(&path) else { return Ok(Some(path)) };
        path.pop();
        path.push(target);
    }
    Ok(None)
}

/// Gives a file the owner and the permissions of the one that it replaces. Set-user-ID and set-group-ID were granted to
/// the old contents, so they go.
#[cfg(unix)]
fn take_place_of(file: &File, old: &fs::Metadata) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
    let (new, mut mode) = (file.metadata()?, old.mode() & 0o777);
    if new.uid() != old.uid() {
        let explain = |cause| io::Error::other(format!("it is another user's, and would become yours: {cause}"));
        fchown(file, Some(old.uid()), None).map_err(explain)?;
    }
    if new.gid() != old.gid() && fchown(file, None, Some(old.gid())).is_err() {
        // What the old group was allowed is not for another.
        mode &= 0o707 | (mode & 0o007) << 3;
    }
    // Some file systems have no permissions to keep.
    _ = file.set_permissions(fs::Permissions::from_mode(mode));
    Ok(())
}

#[cfg(not(unix))]
fn take_place_of(file: &File, old: &fs::Metadata) -> io::Result<()> {
    file.set_permissions(old.permissions())
}

impl Output {
    /// Opens a path, or standard output for `None`.
    pub(super) fn open(path: Option<&Path>) -> io::Result<Self> {
        let Some(path) = path else { return Ok(Self::stream(io::stdout())) };
        let Some(path) = replaceable_file(path)? else {
            return File::options().append(true).open(path).map(Self::stream);
        };
        let (file, temporary) = match process::create_unnamed(folder_of(&path)) {
            Some(file) => (file, None),
            None => Temporary::beside(&path, |name| File::create_new(name)).map(|(file, name)| (file, Some(name)))?,
        };
        if let Ok(old) = fs::metadata(&path) {
            take_place_of(&file, &old)?;
        }
        Ok(Self(Destination::File { file, temporary, path }))
    }

    /// Writes a file that goes with the output.
    #[cfg(feature = "llvm")]
    pub(super) fn write_file(path: &Path, bytes: &[u8]) -> Result<(), crate::Diagnostic> {
        let written = Self::open(Some(path)).and_then(|mut file| file.write_all(bytes).and_then(|()| file.commit()));
        written.map_err(|cause| crate::Diagnostic::error(format!("cannot write '{}': {cause}", path.display())))
    }

    pub(super) fn in_memory() -> Self {
        Self(Destination::Memory(Vec::new()))
    }

    /// What was written to an output in memory.
    pub(super) fn into_bytes(self) -> Vec<u8> {
        if let Destination::Memory(bytes) = self.0 { bytes } else { Vec::new() }
    }

    fn stream(out: impl Write + IsTerminal + 'static) -> Self {
        Self(Destination::Stream { is_terminal: out.is_terminal(), out: Box::new(out) })
    }

    pub(super) fn is_terminal(&self) -> bool {
        matches!(self.0, Destination::Stream { is_terminal: true, .. })
    }

    /// Lets whoever may read the file run it.
    #[cfg(feature = "llvm")]
    pub(super) fn make_executable(&self) -> io::Result<()> {
        use std::os::unix::fs::PermissionsExt;
        let Destination::File { file, .. } = &self.0 else { return Ok(()) };
        let mode = file.metadata()?.permissions().mode();
        file.set_permissions(fs::Permissions::from_mode(mode | (mode & 0o444) >> 2))
    }

    /// Makes the output visible under its name.
    pub(super) fn commit(mut self) -> io::Result<()> {
        process::await_check();
        self.flush()?;
        match self.0 {
            Destination::Stream { .. } | Destination::Memory(_) => Ok(()),
            Destination::File { file, temporary, path } => {
                let temporary = match temporary {
                    Some(temporary) => temporary,
                    None if process::give_name(&file, &path).is_ok() => return Ok(()),
                    // Only a file that has a name can replace another.
                    None => Temporary::beside(&path, |name| process::give_name(&file, name))?.1,
                };
                drop(file);
                Ok(temporary.path.persist(path)?)
            }
        }
    }

    fn writer(&mut self) -> &mut dyn Write {
        match &mut self.0 {
            Destination::Stream { out, .. } => {
                process::await_check();
                // A pipe may end at the same terminal.
                super::progress::clear();
                out
            }
            Destination::File { file, .. } => file,
            Destination::Memory(bytes) => bytes,
        }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}
