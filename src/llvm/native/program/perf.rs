//! The list of functions in which `perf` looks up code that has no file.

use std::fs::{self, File};
use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};
use std::{env, process};

/// Whether `perf` started this process, or the user says that it will watch.
pub(crate) fn is_profiled() -> bool {
    ["PERF_BUILDID_DIR", "RTRANSLATE_PERF"].iter().any(|name| env::var_os(name).is_some_and(|value| !value.is_empty()))
}

/// Adds lines of an address, a size and a name. The file outlives the process, because `perf report` reads it.
pub(super) fn announce(lines: &str) -> io::Result<()> {
    static MAP: Mutex<Option<File>> = Mutex::new(None);
    let mut map = MAP.lock().unwrap_or_else(PoisonError::into_inner);
    let file = match &mut *map {
        Some(file) => file,
        None => {
            // `perf` fixes the name. What is there already is stale or somebody else's, so it is never opened.
            let path = format!("/tmp/perf-{}.map", process::id());
            _ = fs::remove_file(&path);
            map.insert(File::create_new(path)?)
        }
    };
    file.write_all(lines.as_bytes())
}
