//! A temporary folder, and a tool that works in it, neither of which outlives the process.
//!
//! No handler runs at SIGKILL, so a *janitor* cleans up: a child that reads a pipe of ours until it closes, which it
//! does however we end. Through the pipe it learns which tool is running.

use std::fs::{self, DirBuilder};
use std::io::{self, PipeReader, Read};
use std::os::fd::{AsRawFd, IntoRawFd};
use std::os::unix::fs::DirBuilderExt;
use std::os::unix::process::CommandExt;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::atomic::{AtomicI32, Ordering};
use std::time::Duration;
use std::{env, thread};

use super::fork::{fork, wait};
use super::signals::{INTERRUPTIONS, set_action};

/// The janitor, or 0, and our end of its pipe.
static JANITOR: AtomicI32 = AtomicI32::new(0);
static PIPE: AtomicI32 = AtomicI32::new(-1);

/// There is one at a time.
pub(crate) struct Scratch(PathBuf);

fn clean_up_after(mut parent: PipeReader, folder: &Path) -> u8 {
    let mut news = Vec::new();
    _ = parent.read_to_end(&mut news);
    if let Some(tool) = news.last_chunk().map(|bytes| i32::from_ne_bytes(*bytes)).filter(|&tool| tool != 0) {
        // SAFETY: `kill` touches no memory.
        unsafe { libc::kill(-tool, libc::SIGKILL) };
    }
    // A tool may make one last file as it dies.
    for _ in 0..100 {
        if fs::remove_dir_all(folder).is_ok() || !folder.exists() {
            break;
        }
        thread::sleep(Duration::from_millis(10));
    }
    0
}

fn hire_janitor(folder: &Path) -> io::Result<()> {
    let (reader, writer) = io::pipe()?;
    let work = || {
        for signal in INTERRUPTIONS {
            set_action(signal, libc::SIG_IGN);
        }
        // SAFETY: the child never drops its copy of the writer. In a group of its own, it survives the end of ours.
        unsafe {
            libc::close(writer.as_raw_fd());
            libc::setpgid(0, 0);
        }
        clean_up_after(reader, folder)
    };
    // SAFETY: the command forks between its steps, when its other threads are idle.
    let janitor = unsafe { fork(work)? };
    PIPE.store(writer.into_raw_fd(), Ordering::SeqCst);
    JANITOR.store(janitor, Ordering::SeqCst);
    Ok(())
}

/// Has the janitor, if there is one, clean up now. A signal handler may call this.
pub(super) fn dismiss_janitor() {
    let janitor = JANITOR.swap(0, Ordering::SeqCst);
    if janitor != 0 {
        // SAFETY: the descriptor is ours, and is closed once.
        unsafe { libc::close(PIPE.swap(-1, Ordering::SeqCst)) };
        _ = wait(janitor);
    }
}

/// Tells the janitor which group of processes to kill, or none for 0.
fn report_tool(group: i32) {
    // SAFETY: the pointer and the length are an integer's.
    unsafe { libc::write(PIPE.load(Ordering::SeqCst), (&raw const group).cast(), size_of_val(&group)) };
}

impl Scratch {
    pub(crate) fn create() -> io::Result<Self> {
        let parent = path::absolute(env::temp_dir())?;
        // The janitor comes first, so that at no moment is there a folder that nobody would remove.
        let create = |folder: &Path| {
            hire_janitor(folder)?;
            let scratch = Self(folder.to_owned());
            DirBuilder::new().mode(0o700).create(folder).map(|()| scratch)
        };
        let mut names = tempfile::Builder::new();
        Ok(names.prefix("rtranslate-").rand_bytes(16).disable_cleanup(true).make_in(parent, create)?.into_file())
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    /// Runs a tool, whose own temporary files go here too.
    pub(crate) fn run(&self, tool: &mut Command) -> io::Result<Output> {
        tool.env("TMPDIR", &self.0).stdin(Stdio::null()).process_group(0);
        // The tool holds the pipe open until it starts, so the janitor cannot miss it.
        let announce = || {
            report_tool(std::process::id().cast_signed());
            Ok(())
        };
        // SAFETY: the closure makes two system calls, and allocates nothing.
        let finished = unsafe { tool.pre_exec(announce) }.output();
        report_tool(0);
        finished
    }

    /// Keeps the folder for as long as the program lives that this process is about to become.
    pub(super) fn keep_across_exec(&self) {
        // SAFETY: this only clears the descriptor's close-on-exec flag.
        unsafe { libc::fcntl(PIPE.load(Ordering::SeqCst), libc::F_SETFD, 0) };
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        dismiss_janitor();
    }
}
