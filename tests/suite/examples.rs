//! The programs in `examples/`.

use crate::shell;

const PROGRAM: &str = r#"
@total = global i32 0
@format = constant [6 x i8] c"%lld \00"

define void @trace_store(ptr %address, i64 %size) !dbg !4 {
  call i32 (ptr, ...) @printf(ptr @format, i64 %size), !dbg !DILocation(line: 1, scope: !4)
  ret void
}

define i32 @main() !dbg !3 {
  store i32 1, ptr @total
  store i16 2, ptr @total, !dbg !DILocation(line: 7, column: 3, scope: !3)
  call i32 (ptr, ...) @printf(ptr @format, i64 0), !dbg !DILocation(line: 8, scope: !3)
  ret i32 0
}

declare i32 @printf(ptr, ...)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "main", file: !1, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!4 = distinct !DISubprogram(name: "trace_store", file: !1, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DISubroutineType(types: !{})
"#;

/// Runs a script in a folder with `program.bc`, in which `example NAME ARGS…` runs an example.
fn run(script: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("program.ll"), PROGRAM).unwrap();
    let example =
        r#"example() { "$CARGO" run --quiet --offline --manifest-path "$MANIFEST" --example "$1" -- "${@:2}"; }"#;
    let mut command = shell::command(&format!("set -e\n{example}\nllvm-as program.ll\n{script}"), folder.path());
    command.env("CARGO", env!("CARGO")).env("MANIFEST", env!("CARGO_MANIFEST_PATH"));
    shell::run(command).unwrap()
}

#[test]
fn factorial_builds_and_runs_a_function() {
    assert!(run("example factorial").ends_with("10! = 3628800\n"));
}

#[test]
fn count_calls_counts() {
    assert_eq!(run("example count_calls program.bc").trim(), "2 printf");
}

#[test]
fn trace_stores_gives_each_call_a_location() {
    let output = run("example trace_stores program.bc traced.bc; rtranslate --run traced.bc; rtranslate traced.bc");
    assert!(output.starts_with("4 2 0 "), "{output}");
    let calls: Vec<_> = output.lines().filter(|line| line.contains("llvm.call @trace_store")).collect();
    assert!(calls[0].contains(r#""a.c":0:0"#) && calls[1].contains(r#""a.c":7:3"#), "{output}");
}
