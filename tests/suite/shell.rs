//! Shell commands with `rtranslate` and LLVM 22's tools on the path.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// A script to run in `folder`, which fails if any part of a pipeline does.
pub fn command(script: &str, folder: &Path) -> Command {
    let ours = Path::new(env!("CARGO_BIN_EXE_rtranslate")).parent().map(Path::to_owned);
    let llvm = option_env!("RTRANSLATE_LLVM_BINDIR").map(PathBuf::from);
    let inherited = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths(ours.into_iter().chain(llvm).chain(env::split_paths(&inherited)));
    let mut command = Command::new("bash");
    command.args(["-o", "pipefail", "-c", script]).current_dir(folder).stdin(Stdio::null());
    command.env("PATH", path.expect("the folders can be listed")).env_remove("CLICOLOR_FORCE");
    command
}

/// What the command printed; or, if it failed, all that there is to know.
pub fn run(mut command: Command) -> Result<String, String> {
    let output = command.output().map_err(|cause| format!("cannot start bash: {cause}"))?;
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
    if output.status.success() { Ok(stdout) } else { Err(format!("{}\n{stdout}{stderr}", output.status)) }
}
