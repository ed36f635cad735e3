//! Runs the commands in `README.md` and `docs/`. A page's blocks run in order, in a folder with a copy of `examples/`.
//!
//! | A block that opens with | Is |
//! |---|---|
//! | `sh` | a script that must succeed |
//! | `console` | lines `$ COMMAND`, each with what it must print below it; `...` stands for any text |
//! | `LANGUAGE file=NAME` | written to that file |
//! | `sh no-run`, or any other language | left alone |

use std::fs;
use std::path::Path;

use crate::shell;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A test cannot build the project again, so `cargo run -- …` means the binary that is built, and the rest of cargo does
/// nothing.
const PRELUDE: &str = r#"
ci/with-llvm() { "$@"; }
cargo() {
  [[ $1 == run && " $* " == *" -- "* && " $* " != *" --example "* ]] || return 0
  while [[ $1 != -- ]]; do shift; done
  rtranslate "${@:2}"
}
exec 2>&1
"#;

/// Each fenced block: the words after its opening fence, and its text.
fn blocks(page: &str) -> Vec<(Vec<&str>, String)> {
    let (mut lines, mut blocks) = (page.lines(), Vec::new());
    while let Some(opening) = lines.find_map(|line| line.strip_prefix("```")) {
        let text = lines.by_ref().take_while(|line| *line != "```").flat_map(|line| [line, "\n"]).collect();
        blocks.push((opening.split_whitespace().collect(), text));
    }
    blocks
}

fn fits(printed: &str, expected: &str) -> bool {
    let parts: Vec<_> = expected.trim().split("...").map(|part| regex_lite::escape(part.trim())).collect();
    regex_lite::Regex::new(&format!("(?s)^{}$", parts.join(".*"))).unwrap().is_match(printed.trim())
}

fn run(script: &str, folder: &Path) -> Result<String, String> {
    shell::run(shell::command(&format!("{PRELUDE}{script}"), folder)).map_err(|report| format!("{script}\n{report}"))
}

/// A command of a transcript may fail, as long as it prints what the page says.
fn replay(transcript: &str, folder: &Path) -> Result<(), String> {
    for step in format!("\n{transcript}").replace("\\\n", "").split("\n$ ").skip(1) {
        let (command, expected) = step.split_once('\n').unwrap_or((step, ""));
        let printed =
            run(&format!("{command}\ntest $? = 0 {}", if expected.is_empty() { "" } else { "|| true" }), folder)?;
        if !fits(&printed, expected) {
            return Err(format!("$ {command}\nshould print:\n{expected}\nbut prints:\n{printed}"));
        }
    }
    Ok(())
}

/// Returns how many blocks ran.
fn check_page(page: &Path) -> Result<usize, String> {
    let scratch = tempfile::tempdir().unwrap();
    let (folder, text, mut count) = (scratch.path(), fs::read_to_string(page).unwrap(), 0);
    let mut copy = shell::command(r#"cp -R "$ROOT/examples" ."#, folder);
    copy.env("ROOT", ROOT);
    shell::run(copy)?;
    for (opening, text) in blocks(&text) {
        match opening[..] {
            ["sh"] => drop(run(&format!("set -e\n{text}"), folder)?),
            ["console"] => replay(&text, folder)?,
            [_, file] if file.starts_with("file=") => fs::write(folder.join(&file["file=".len()..]), text).unwrap(),
            _ => continue,
        }
        count += 1;
    }
    Ok(count)
}

#[test]
fn the_commands_in_the_manual_work() {
    let docs = fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.chain([Path::new(ROOT).join("README.md")]).filter(|path| path.extension() == Some("md".as_ref()));
    let (mut count, mut failures) = (0, String::new());
    for page in pages {
        match check_page(&page) {
            Ok(blocks) => count += blocks,
            Err(report) => failures += &format!("\n{}:\n{report}\n", page.display()),
        }
    }
    assert!(failures.is_empty(), "{failures}");
    assert!(count > 0, "no block ran");
}

#[test]
fn the_manual_names_every_flag() {
    let help = run("rtranslate --help", Path::new(ROOT)).unwrap();
    let manual = run("cat docs/*.md", Path::new(ROOT)).unwrap();
    let flags = regex_lite::Regex::new(r"(?m)^ +(?:-\w, )?(--[\w-]+)").unwrap();
    let flags = flags.captures_iter(&help).map(|found| found[1].to_owned());
    let missing: Vec<_> = flags.filter(|flag| !manual.contains(flag)).collect();
    assert!(missing.is_empty(), "no page mentions {missing:?}");
}
