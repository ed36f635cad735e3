//! Where output goes. A file is written under a temporary name and renamed, so a failure leaves what was there.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

use super::backend::process::{self, RemovalAtSignal};

/// A file that is removed unless it is kept, even if the process is interrupted.
pub(super) struct Temporary {
    pub path: TempPath,
    _removal: RemovalAtSignal,
}

impl Temporary {
    pub(super) fn create(folder: &Path, suffix: &str) -> io::Result<(File, Self)> {
        let mut removal = None;
        // The name is noted first, so that at no moment is there a file that a signal would leave behind.
        let created = tempfile::Builder::new().prefix(".rtranslate-").suffix(suffix).make_in(folder, |path| {
            removal = None;
            removal = Some(RemovalAtSignal::new(path));
            File::create_new(path)
        });
        let (file, path) = created.map(NamedTempFile::into_parts)?;
        Ok((file, Self { path, _removal: removal.expect("the file was created") }))
    }
}

enum Destination {
    /// Standard output, a pipe or a device, where nothing can be taken back.
    Stream {
        out: Box<dyn Write>,
        is_terminal: bool,
    },
    File {
        file: File,
        temporary: Temporary,
        path: PathBuf,
    },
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
    let mut path = path.to_owned();
    while !path.starts_with("/proc") && !path.starts_with("/dev/fd") {
        let Ok(target) = fs::read_link(&path) else { return Ok(Some(path)) };
        path.pop();
        path.push(target);
    }
    Ok(None)
}

impl Output {
    /// Opens a path, or standard output for `None`.
    pub(super) fn open(path: Option<&Path>) -> io::Result<Self> {
        let Some(path) = path else { return Ok(Self::stream(io::stdout())) };
        let Some(path) = replaceable_file(path)? else {
            return File::options().append(true).open(path).map(Self::stream);
        };
        let (file, temporary) = Temporary::create(path.parent().unwrap_or(&path), ".tmp")?;
        if let Ok(old) = fs::metadata(&path) {
            // Some file systems have no permissions to keep.
            _ = file.set_permissions(old.permissions());
        }
        Ok(Self(Destination::File { file, temporary, path }))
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
            Destination::Stream { .. } => Ok(()),
            Destination::File { file, temporary, path } => {
                drop(file);
                Ok(temporary.path.persist(path)?)
            }
        }
    }

    fn writer(&mut self) -> &mut dyn Write {
        match &mut self.0 {
            Destination::Stream { out, .. } => {
                process::await_check();
                out
            }
            Destination::File { file, .. } => file,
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
