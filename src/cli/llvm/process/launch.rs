//! Hands the process over to the user's program, which is what `--run` asks for.

use std::ffi::{CString, OsString, c_char, c_int, c_void};
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::{env, io, process, ptr};

use super::Scratch;
use super::signals::restore_inherited_actions;
use crate::Result;
use crate::llvm::native::program::{Image, Imports, is_profiled, plugins};

#[allow(improper_ctypes, reason = "the C library only hands the image back")]
unsafe extern "C" {
    static environ: *const *const c_char;
    fn __cxa_atexit(function: extern "C" fn(&Image), argument: &'static Image, handle: *mut c_void) -> c_int;
}

/// Strings as C's `main` takes them. They live as long as the process.
fn string_array(strings: &[OsString]) -> *const *const c_char {
    let terminated =
        strings.iter().map(|string| [string.as_bytes(), &[0]].concat().leak().as_mut_ptr().cast_const().cast());
    terminated.chain([ptr::null()]).collect::<Vec<_>>().leak().as_mut_ptr()
}

/// Undoes what we changed that a program would inherit.
fn hand_over() {
    restore_inherited_actions();
    #[cfg(all(target_os = "linux", feature = "shared-allocator"))]
    // SAFETY: this only allows huge pages again, which our allocator does without.
    unsafe {
        libc::prctl(libc::PR_SET_THP_DISABLE, 0, 0, 0, 0);
    }
}

/// Loads the libraries of `--shared-libs`.
pub(crate) fn load_plugins(paths: &[PathBuf]) -> Result<Imports> {
    let mut imports = Imports::default();
    for path in paths {
        // SAFETY: the user asked for this code to run in the process.
        unsafe { plugins::load(path, &mut imports)? };
    }
    Ok(imports)
}

/// Runs loaded code as the C library runs a program. `entry` is one of its functions, with the type of C's `main`.
pub(crate) fn enter(image: Image, entry: &str, arguments: &[OsString]) -> ! {
    type Main = unsafe extern "C" fn(c_int, *const *const c_char, *const *const c_char) -> c_int;
    extern "C" fn stop(image: &Image) {
        // SAFETY: `exit` calls this once, after the image has started.
        unsafe { image.stop() };
    }
    let main = image.address(entry).expect("the code defines its entry");
    let image = Box::leak(Box::new(image));
    let (count, arguments) = (arguments.len() as c_int, string_array(arguments));
    hand_over();
    // SAFETY: the user asked for this code to run in the process, which has nothing else left to do.
    unsafe {
        __cxa_atexit(stop, image, ptr::null_mut());
        image.start((count, arguments, environ));
        let main = std::mem::transmute::<*mut c_void, Main>(main.as_ptr());
        libc::exit(main(count, arguments, environ))
    }
}

fn is_being_debugged() -> bool {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    status.lines().find_map(|line| line.strip_prefix("TracerPid:")).is_some_and(|tracer| tracer.trim() != "0")
}

/// Replaces the process with a program that is in the folder, and returns only if that fails.
///
/// As a rule no file is left by then. A debugger needs one while the program runs, and `perf` even afterwards.
pub(crate) fn execute(folder: Scratch, program: &Path, arguments: &[OsString]) -> io::Error {
    let arguments = string_array(arguments);
    if is_profiled() {
        let kept = env::temp_dir().join(format!("rtranslate-{}.exe", process::id()));
        _ = fs::remove_file(&kept);
        let copy = File::options().write(true).create_new(true).mode(0o700).open(&kept);
        if let Err(cause) = copy.and_then(|mut copy| io::copy(&mut File::open(program)?, &mut copy)) {
            return cause;
        }
        drop(folder);
        return execute_file(&kept, arguments);
    }
    #[cfg(target_os = "linux")]
    if !is_being_debugged()
        && let Ok(copy) = copy_to_memory(program)
    {
        drop(folder);
        hand_over();
        // SAFETY: the descriptor is open, and both arrays end in a null.
        unsafe { libc::fexecve(std::os::fd::AsRawFd::as_raw_fd(&copy), arguments, environ) };
        return io::Error::last_os_error();
    }
    folder.keep_across_exec();
    execute_file(program, arguments)
}

/// `Command::exec` would also reset the signals that our parent ignored or blocked.
fn execute_file(program: &Path, arguments: *const *const c_char) -> io::Error {
    let Ok(program) = CString::new(program.as_os_str().as_bytes()) else {
        return io::ErrorKind::InvalidFilename.into();
    };
    hand_over();
    // SAFETY: the path is a C string, and the array ends in a null.
    unsafe { libc::execv(program.as_ptr(), arguments) };
    io::Error::last_os_error()
}

/// A file in memory needs no name, and runs even where the temporary folder forbids that.
#[cfg(target_os = "linux")]
fn copy_to_memory(program: &Path) -> io::Result<File> {
    use std::os::fd::FromRawFd;
    // SAFETY: the name is a C string.
    let mut copy = match unsafe { libc::memfd_create(c"program".as_ptr(), libc::MFD_CLOEXEC) } {
        -1 => return Err(io::Error::last_os_error()),
        // SAFETY: the descriptor is new, and has no other owner.
        descriptor => unsafe { File::from_raw_fd(descriptor) },
    };
    io::copy(&mut File::open(program)?, &mut copy)?;
    Ok(copy)
}
