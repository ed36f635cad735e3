//! Files that have no name until they are complete, so that not even SIGKILL can leave one behind.

use std::ffi::CString;
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

fn descriptor_path(file: &File) -> String {
    format!("/proc/self/fd/{}", file.as_raw_fd())
}

/// A new file in this folder, if the system and the file system have such files.
#[cfg(target_os = "linux")]
pub(crate) fn create_unnamed(folder: &Path) -> Option<File> {
    use std::os::unix::fs::OpenOptionsExt;
    let file = File::options().write(true).custom_flags(libc::O_TMPFILE).open(Path::new(".").join(folder)).ok()?;
    Path::new(&descriptor_path(&file)).exists().then_some(file)
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn create_unnamed(_: &Path) -> Option<File> {
    None
}

/// Gives such a file a name that is not taken.
pub(crate) fn give_name(file: &File, path: &Path) -> io::Result<()> {
    let (old, new) = (CString::new(descriptor_path(file))?, CString::new(path.as_os_str().as_bytes())?);
    // SAFETY: both paths are C strings.
    match unsafe { libc::linkat(libc::AT_FDCWD, old.as_ptr(), libc::AT_FDCWD, new.as_ptr(), libc::AT_SYMLINK_FOLLOW) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}
