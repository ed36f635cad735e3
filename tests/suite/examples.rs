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

#[test]
fn toy_dialect_is_optimised_and_runs() {
    let output = run("example toy_dialect");
    let count = |op| output.matches(op).count();
    assert_eq!([count("toy.wrap"), count("toy.repeat"), count("toy.mul")], [1, 1, 1], "{output}");
    assert!(output.contains("toy.repeat 10 (%x = %base) : !toy.residue<1009> {"), "{output}");
    assert!(output.ends_with("power(3) = 763\n"), "{output}");
}

#[test]
fn toy_dialect_refuses_what_its_definitions_forbid() {
    for (code, message) in [
        ("%r = toy.wrap %n : !toy.residue<1>", "error: the modulus must be at least 2"),
        ("%r = toy.wrap %n : i64", "result #0 must be a residue"),
        ("%r = toy.wrap %n : !toy.residu<5>", "did you mean 'toy.residue'"),
        ("%r = toy.wrap %n : !toy.residue<5> %s = toy.repeat 1 (%x = %r) : !toy.residue<5> { return }", "'toy.yield'"),
    ] {
        let program = format!("func.func @power(%n: i64) {{ {code} return }}");
        let output = run(&format!("echo '{program}' > bad.mlir; ! example toy_dialect bad.mlir 2>&1"));
        assert!(output.contains(message), "{output}");
    }
}

#[test]
fn compiler_runs_a_program_that_gdb_can_stop() {
    let copy = r#"cp "$(dirname "$MANIFEST")/examples/points.toy" ."#;
    assert_eq!(run(&format!("{copy}; example compiler points.toy")), "corner: 215\n");

    if run("command -v gdb || true").is_empty() {
        return;
    }
    let commands = r"printf 'set breakpoint pending on\nbreak points.toy:24\nrun\nprint corner\nkill\n' > commands";
    let runner = format!("CARGO_TARGET_{}_RUNNER", env!("RTRANSLATE_HOST").to_uppercase().replace('-', "_"));
    let debugged = format!("{runner}='gdb -batch -nx -x commands --args' example compiler points.toy");
    let said = run(&format!("{copy}; {commands}; {debugged}"));
    assert!(said.contains("main () at points.toy:24") && said.contains("print(corner.name"), "{said}");
    assert!(said.contains("$1 = {x = 2, y = 15, name = 0x") && said.contains(r#" "corner"}"#), "{said}");
}
