//! Runs each file under `fixtures/` that has `RUN:` lines, as LLVM's `lit` would.
//!
//! A line runs in `bash` with `pipefail`, and goes on in the next `RUN:` line if it ends in a backslash. `%s` is the
//! file, `%S` its folder, `%t` a path in an empty folder and `%%` a per cent sign. Folders called `Inputs` hold data.
//!
//! A `REQUIRES:` line lists, with commas, what a file needs beyond LLVM's tools: commands such as `gdb`, or a host such
//! as `x86_64` or `linux`. Without one of them the file is skipped.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::{Path, PathBuf};

use libtest_mimic::{Arguments, Failed, Trial};

#[path = "suite/shell.rs"]
mod shell;

fn find_files(folder: &Path, files: &mut Vec<PathBuf>) {
    for entry in fs::read_dir(folder).expect("the folder is readable") {
        let path = entry.expect("the folder is readable").path();
        if !path.is_dir() {
            files.push(path);
        } else if !path.ends_with("Inputs") {
            find_files(&path, files);
        }
    }
}

fn directives<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = &'a str> {
    text.lines().filter_map(move |line| line.trim_start_matches(['\u{FEFF}', ';', '/', '#', ' ']).strip_prefix(name))
}

fn run_lines(text: &str) -> Vec<String> {
    let script: String = directives(text, "RUN:").map(|line| line.trim().to_owned() + "\n").collect();
    script.replace("\\\n", " ").lines().map(str::to_owned).collect()
}

fn can_run(text: &str) -> bool {
    let has_command = |name: &str| shell::run(shell::command(&format!("command -v '{name}'"), Path::new("."))).is_ok();
    let is_met = |need: &str| [ARCH, OS].contains(&need) || has_command(need);
    cfg!(feature = "llvm") && directives(text, "REQUIRES:").flat_map(|line| line.split(',')).map(str::trim).all(is_met)
}

fn escape(path: &Path) -> String {
    let is_plain = |character: char| character.is_alphanumeric() || "/._-".contains(character);
    path.to_string_lossy().chars().map(|it| if is_plain(it) { it.to_string() } else { format!("\\{it}") }).collect()
}

fn substitute(line: &str, file: &Path, scratch: &Path) -> String {
    let [file, folder, temporary] = [file, file.parent().unwrap_or(file), &scratch.join("t")].map(escape);
    let replace = |part: &str| part.replace("%s", &file).replace("%S", &folder).replace("%t", &temporary);
    line.split("%%").map(replace).collect::<Vec<_>>().join("%")
}

fn run_file(path: &Path, text: &str) -> Result<(), Failed> {
    let lines = run_lines(text);
    if lines.is_empty() {
        return Err("the file has no RUN line".into());
    }
    let scratch = tempfile::tempdir()?;
    for line in lines {
        let command = shell::command(&substitute(&line, path, scratch.path()), scratch.path());
        shell::run(command).map_err(|report| format!("RUN: {line}\n{report}"))?;
    }
    Ok(())
}

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures");
    let mut files = Vec::new();
    find_files(&root, &mut files);
    files.retain(|path| {
        path.extension().is_some_and(|it| ["ll", "mlir", "test", "c", "cpp"].iter().any(|known| it == *known))
    });
    files.sort();
    let trial = |path: PathBuf| {
        let name = path.strip_prefix(&root).unwrap_or(&path).display().to_string();
        let text = String::from_utf8_lossy(&fs::read(&path).expect("the file is readable")).into_owned();
        let is_skipped = !can_run(&text);
        Trial::test(name, move || run_file(&path, &text)).with_ignored_flag(is_skipped)
    };
    libtest_mimic::run(&Arguments::from_args(), files.into_iter().map(trial).collect()).exit();
}
