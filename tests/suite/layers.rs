//! Keeps the source tree in its layers, as `docs/architecture.md` draws them.

use std::fs;
use std::path::{Path, PathBuf};

use regex_lite::Regex;
use rtranslate::ir::def::Registry;

/// Each module of the crate uses only those before it.
const ORDER: &[&str] = &[
    "threads",
    "diagnostic",
    "source",
    "ir",
    "analysis",
    "text",
    "bytecode",
    "verify",
    "pass",
    "convert",
    "dialects",
    "llvm",
    "cli",
];

fn sources(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let is_source = |path: &PathBuf| path.extension() == Some("rs".as_ref());
    paths.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).filter(is_source).collect()
}

/// Each file's path under `src`, and its code without comments and tests.
fn files() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut files = Vec::new();
    for path in sources(&root) {
        let (name, text) =
            (path.strip_prefix(&root).unwrap().display().to_string(), fs::read_to_string(&path).unwrap());
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
        if !name.contains("/tests") {
            files.push((name, code.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")));
        }
    }
    files
}

fn module_of(file: &str) -> &str {
    file.split(['/', '.']).next().unwrap()
}

#[test]
fn a_module_uses_only_those_below_it() {
    let path = Regex::new(r"(pub use )?crate::([a-z_]+)::(\w*)").unwrap();
    let rank = |module: &str| ORDER.iter().position(|&known| known == module);
    let mut problems = Vec::new();
    for (file, code) in files().iter().filter(|(file, _)| !matches!(&**file, "lib.rs" | "main.rs")) {
        let own = rank(module_of(file)).unwrap_or_else(|| panic!("{file} is in no layer"));
        for found in path.captures_iter(code) {
            // Users find some views and analyses under `ir`, and the passes that are about LLVM's memory know its ops.
            let is_for_users = file == "ir/mod.rs" && found.get(1).is_some();
            let is_about_llvm = module_of(file) == "pass" && (&found[2], &found[3]) == ("dialects", "llvm");
            if rank(&found[2]) > Some(own) && !is_for_users && !is_about_llvm {
                problems.push(format!("{file} uses {}", &found[0]));
            }
        }
    }
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

/// An opcode's constant needs no `use`, so the test above cannot see it.
#[test]
fn only_dialects_name_ops() {
    let (files, row) = (files(), Regex::new(r#"\b([A-Z]\w*) "[\w.]+"[,\s]"#).unwrap());
    let mut owners = std::collections::BTreeMap::new();
    for (file, code) in files.iter().filter(|(file, _)| module_of(file) == "dialects") {
        let table = code.split_once("ops! {").map_or("", |(_, rest)| rest.split("\n}").next().unwrap());
        // The other tables keep their constants in types of their own, which need a `use`.
        if !table.contains(" Opcode;") {
            continue;
        }
        owners.extend(row.captures_iter(table).map(|found| (found[1].to_owned(), file.split('/').nth(1).unwrap())));
    }
    assert_eq!(owners.get("ScfFor"), Some(&"scf"), "the tables were found");

    let (constant, text) = (Regex::new(r"Opcode::(\w+)").unwrap(), Regex::new(r#""(\w+\.[\w.]+)""#).unwrap());
    let mut problems = Vec::new();
    for (file, code) in files.iter().filter(|(file, _)| module_of(file) != "dialects") {
        let may_know = |dialect: &str| {
            let is_about_llvm =
                ["pass/", "convert/", "llvm/", "ir/debug/"].iter().any(|folder| file.starts_with(folder));
            dialect == "builtin" || matches!(dialect, "llvm" | "rt") && is_about_llvm
        };
        for found in constant.captures_iter(code) {
            if owners.get(&found[1]).is_some_and(|dialect| !may_know(dialect)) {
                problems.push(format!("{file} names {}", &found[0]));
            }
        }
        for found in text.captures_iter(code).filter(|_| !file.ends_with("advice.rs")) {
            let dialect = Registry::standard().opcode(found[1].as_bytes()).map(|opcode| opcode.dialect());
            if dialect.is_some_and(|dialect| !may_know(dialect) && !matches!(dialect, "llvm" | "rt")) {
                problems.push(format!("{file} names {}", &found[0]));
            }
        }
    }
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}
