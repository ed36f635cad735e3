//! Whatever is wrong with a file, the command ends with exit status 0 or 1, and never blames itself.
//!
//! `DAMAGED_COPIES=300` tries more copies than the usual few.

use std::path::Path;
use std::{env, fs};

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, TestRunner};

use crate::shell;

const PROGRAM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/programs/program.cpp");

fn survives_damage_to(file: &str, edit: impl Fn(&mut Vec<u8>, usize, usize)) {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    fs::copy(PROGRAM, folder.join("a.cpp")).unwrap();
    let build = "clang++ -O1 -g -fdebug-compilation-dir=. -c -emit-llvm a.cpp && rtranslate a.bc -o a.mlir";
    shell::run(shell::command(build, folder)).unwrap();
    let whole = fs::read(folder.join(file)).unwrap();

    let cases = env::var("DAMAGED_COPIES").map_or(40, |count| count.parse().unwrap());
    let config = Config { cases, failure_persistence: None, max_shrink_iters: 0, ..Config::default() };
    let random = proptest::test_runner::TestRng::deterministic_rng(config.rng_algorithm);
    let edits = prop::collection::vec(any::<(Index, Index)>(), 1..4);
    let outcome = TestRunner::new_with_rng(config, random).run(&edits, |edits| {
        let mut bytes = whole.clone();
        for (place, other) in edits {
            let size = bytes.len();
            edit(&mut bytes, place.index(size), other.index(size));
        }
        fs::write(folder.join(file), bytes).unwrap();
        translate(file, folder)
    });
    outcome.unwrap();
}

fn translate(file: &str, folder: &Path) -> Result<(), TestCaseError> {
    let finished = shell::command(&format!("rtranslate {file} -S -o /dev/null"), folder).output()?;
    let said = String::from_utf8_lossy(&finished.stderr);
    prop_assert!(matches!(finished.status.code(), Some(0 | 1)), "{}: {said}", finished.status);
    prop_assert!(finished.status.success() || said.contains("error: "), "{said}");
    prop_assert!(!said.contains("bug in rtranslate"), "{said}");
    Ok(())
}

#[test]
fn bitcode_with_flipped_bits() {
    survives_damage_to("a.bc", |bytes, place, other| bytes[place] ^= 1 << (other % 8));
}

#[test]
fn dialect_text_with_misplaced_bytes() {
    survives_damage_to("a.mlir", |bytes, place, other| match other % 3 {
        0 => drop(bytes.remove(place)),
        1 => bytes.insert(place, bytes[other]),
        _ => bytes[place] = bytes[other],
    });
}
