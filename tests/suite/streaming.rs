//! Large imported text, which the command exports while it reads. With one thread it takes a step at a time, so both must
//! give the same bytes and the same messages.

use std::fs;

use crate::large::as_with_one_thread;
use crate::shell;

const FUNCTIONS: usize = 60;
const LAST: &str = "  llvm.func @last() {\n";

/// Enough ops for a function to be left out of the outline. They define `%0` to `%99`.
fn filler() -> String {
    let steps =
        (1..100).map(|at| format!("    %{at} = llvm.mul %{0}, %{0} : i32 // to make the line longer\n", at - 1));
    ["    %0 = llvm.mlir.constant(3 : i32) : i32\n".to_owned()].into_iter().chain(steps).collect()
}

/// A module whose last function has `header` and ends in `code`.
fn module(header: &str, code: &str) -> String {
    let function =
        |number| format!("  llvm.func @pad{number}() -> i32 {{\n{}    llvm.return %99 : i32\n  }}\n", filler());
    let padding: String = (0..FUNCTIONS).map(function).collect();
    let last = format!("{header}{}    {code}\n    llvm.return\n  }}\n", filler());
    format!("module attributes {{rt.imported = 1 : i64}} {{\n{padding}{last}}}\n")
}

/// How the export of a text went.
struct Outcome {
    /// The output, the messages and the status.
    said: String,
    was_streamed: bool,
}

/// `prepare` makes `b.mlir` of the text, which is in `a`.
fn export_prepared(text: &str, prepare: &str) -> Outcome {
    let scratch = tempfile::tempdir().unwrap();
    fs::write(scratch.path().join("a"), text).unwrap();
    let run = |script: &str| shell::run(shell::command(script, scratch.path())).unwrap();
    run(prepare);
    let said = as_with_one_thread(3, "b.mlir -S", scratch.path());
    let steps = run("rtranslate -j3 b.mlir -o b.bc --timing 2>&1; true");
    assert!(steps.contains("parse, verify and export"), "{steps}");
    Outcome { said, was_streamed: !steps.contains("parse dialect text") }
}

fn export(text: &str) -> Outcome {
    export_prepared(text, "mv a b.mlir")
}

#[track_caller]
fn assert_streamed(Outcome { said, was_streamed }: Outcome, parts: &[&str]) {
    assert!(was_streamed && said.ends_with("status 0\n"));
    parts.iter().for_each(|part| assert!(said.contains(part), "{part}"));
}

#[track_caller]
fn assert_refused(text: &str, message: &str) {
    let said = export(text).said;
    assert!(said.contains(message) && said.ends_with("status 1\n") && !said.contains("@pad0"), "{said}");
}

#[test]
fn plain_code_is_streamed() {
    let text = module(LAST, "%r = llvm.call @pad7() : () -> i32");
    assert_streamed(export(&text), &["define i32 @pad59()", "%r = call i32 @pad7()"]);
    assert_streamed(export(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), &["%r = call i32 @pad7()"]);
}

#[test]
fn debug_info_and_block_addresses_are_streamed() {
    let steps: String = (0..40).map(|at| format!("  %v{} = mul i32 %v{at}, 3\n", at + 1)).collect();
    let function = |number| {
        format!(
            "define ptr @f{number}(i32 %v0, ptr %to) {{\n{steps}  br label %there\n\
             there:\n  ret ptr blockaddress(@f{}, %there)\n}}\n",
            number / 10 * 10 + 5
        )
    };
    let source: String = (0..FUNCTIONS).map(function).collect();
    let import = "opt --passes=debugify a | rtranslate";
    for prepare in [format!("{import} -o b.mlir"), format!("{import} | mlir-opt --mlir-print-debuginfo -o b.mlir")] {
        assert_streamed(export_prepared(&source, &prepare), &["#dbg_value(i32 %", "blockaddress(@f55, %"]);
    }
}

#[test]
fn code_that_needs_more_than_export_takes_the_usual_steps() {
    let lowered = export(&module(LAST, "%r = arith.addi %1, %2 : i32"));
    assert!(!lowered.was_streamed && lowered.said.contains("add i32 %1, %2"));
    let warned = export(&module(LAST, "%p = llvm.alloca %0 x i8 {alignmen = 4} : (i32) -> !llvm.ptr")).said;
    assert!(warned.matches("did you mean 'alignment'").count() == 1 && warned.ends_with("status 0\n"));
}

#[test]
fn a_function_may_end_in_any_column() {
    let text = module(LAST, "");
    for other in [text.replacen("\n  }", " }", 1), text.replace("\n  }", "\n}")] {
        assert_eq!(export(&other).said, export(&text).said);
    }
}

#[test]
fn errors_in_late_code_are_reported() {
    assert_refused(&module(LAST, "llvm.frobnicate"), "llvm.frobnicate");
    assert_refused(&module(LAST, "llvm.call @absent() : () -> ()"), "absent");
    assert_refused(&module(LAST, "%a = llvm.add %a, %a : i32"), "does not dominate");
    assert_refused(
        &module("  llvm.func @unused() attributes {rt.on_use} {\n", "%a = llvm.add %a, %a : i32"),
        "dominate",
    );
}

#[test]
fn errors_in_headers_are_reported() {
    assert_refused(&module("  llvm.func @pad3() {\n", ""), "redefinition of symbol named 'pad3'");
    assert_refused(&module("  llvm.func common @last() {\n", ""), "'common' linkage");
}

#[test]
fn code_and_outline_share_their_names_as_in_one_reading() {
    let zero = |fields| format!("%z = llvm.mlir.zero : !llvm.struct<\"s\", ({fields})>");
    let in_pad = |text: String| text.replacen("llvm.return", &format!("{}\n    llvm.return", zero("i8")), 1);
    assert_streamed(export(&in_pad(module(LAST, &zero("i8")))), &["@last"]);
    assert_refused(&in_pad(module(LAST, &zero("i16"))), "already used with a different body");
    assert_refused(&(module(LAST, "%z = llvm.mlir.zero : !late") + "!late = i8\n"), "late");
}
