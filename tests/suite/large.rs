//! Large inputs, which the command verifies in a child and imports one function at a time. With one thread it does
//! neither, so both must give the same bytes and the same messages.

use std::fs;
use std::path::Path;

use crate::shell;

/// Enough code to pass the sizes from which a child pays.
fn padding() -> String {
    let function = |number: usize| {
        let steps: String = (0..100).map(|at| format!("  %v{} = mul i32 %v{at}, {}\n", at + 1, number + at)).collect();
        format!("define i32 @pad{number}(i32 %v0) {{\n{steps}  ret i32 %v100\n}}\n")
    };
    (0..250).map(function).collect()
}

/// What `rtranslate FLAGS` prints and says, and its status, after a script has made its input of `a.ll`.
fn outcome(before: &str, after: &str, prepare: &str, flags: &str) -> String {
    let scratch = tempfile::tempdir().unwrap();
    fs::write(scratch.path().join("a.ll"), [before, &padding(), after].concat()).unwrap();
    shell::run(shell::command(prepare, scratch.path())).unwrap();
    as_with_one_thread(2, flags, scratch.path())
}

/// What `rtranslate FLAGS` prints and says on several threads, and its status, which must be those of one thread.
pub fn as_with_one_thread(threads: usize, flags: &str, folder: &Path) -> String {
    let script = |threads| format!("rtranslate -j{threads} {flags} 2>&1; echo status $?");
    let [alone, beside] = [1, threads].map(|threads| shell::run(shell::command(&script(threads), folder)).unwrap());
    assert!(alone == beside, "the first difference: {:?}", alone.lines().zip(beside.lines()).find(|(a, b)| a != b));
    beside
}

fn imported(before: &str, after: &str) -> String {
    outcome(before, after, "llvm-as --disable-verify a.ll && test $(wc -c < a.bc) -gt 140000", "a.bc")
}

#[test]
fn functions_are_imported_as_they_are_read() {
    let before = "@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] \
                    [{ i32, ptr, ptr } { i32 1, ptr @start, ptr null }]
                  define void @jump(ptr %to) { indirectbr ptr %to, [label %there] \n there: ret void }";
    let after = "define void @start() { call void @jump(ptr blockaddress(@jump, %there)) \n ret void }";
    let text = imported(before, after);
    for part in ["llvm.mlir.global_ctors", "llvm.blocktag <id = 0>", "llvm.blockaddress", "@pad249", "status 0"] {
        assert!(text.contains(part), "{part}");
    }
}

#[test]
fn the_timings_show_that_reading_and_importing_are_one_step() {
    let steps = "llvm-as a.ll && rtranslate -j2 a.bc --timing -o a.mlir 2> steps && ! grep 'read LLVM IR' steps";
    assert!(outcome("", "", steps, "--version > /dev/null; cat steps").contains("read and import"));
}

#[test]
fn a_late_invalid_tag_strips_the_earlier_ones() {
    let load = |name, tag| format!("define i8 @{name}(ptr %p) {{ %v = load i8, ptr %p, !tbaa !{tag} \n ret i8 %v }}\n");
    let nodes = "!0 = !{!\"root\"} \n !1 = !{!\"char\", !0, i64 0} \n !2 = !{!1, !1, i64 0} \n !3 = !{!1, !1, i64 7}";
    assert!(imported(&load("early", 2), &(load("late", 2) + nodes)).contains("tbaa"));
    let text = imported(&load("early", 2), &(load("late", 3) + nodes));
    assert!(text.ends_with("status 0\n") && !text.contains("tbaa"));
}

#[test]
fn what_the_reader_adds_to_a_function_is_imported() {
    let old = "define void @add(ptr %p) \"amdgpu-unsafe-fp-atomics\"=\"true\" {
                 %v = atomicrmw fadd ptr %p, float 1.0 seq_cst \n ret void }";
    assert!(imported("", old).contains("amdgpu.ignore.denormal.mode"));
}

#[test]
fn an_invalid_function_is_reported_once() {
    let said = imported("", "define i32 @wrong() { %a = add i32 %b, 1 \n %b = add i32 %a, 1 \n ret i32 %b }");
    assert_eq!(said.matches("error: ").count(), 1, "{said}");
    assert!(said.contains("does not dominate all uses") && said.contains("@wrong") && said.ends_with("status 1\n"));
}

#[test]
fn an_invalid_global_is_reported() {
    let said = imported("@wrong = common global i32 1\n", "");
    assert!(said.contains("must have a zero initializer") && said.ends_with("status 1\n"), "{said}");
}

#[test]
fn globals_alone_are_read_once() {
    let prepare = "seq -f '@g%.0f = global i32 7' 20000 | llvm-as -o a.bc && test $(wc -c < a.bc) -gt 140000 \
                   && rtranslate -j2 a.bc --timing -o a.mlir 2> steps && ! grep 'read LLVM IR' steps";
    assert!(outcome("", "", prepare, "a.bc").contains("@g20000"));
}

#[test]
fn a_large_summary_with_no_code_is_kept() {
    const FUNCTION: &str = "function: (module: ^0, flags: (linkage: external), insts: 1)";
    let entries: String =
        (1..10_000).map(|at| format!("^{at} = gv: (guid: {at}, summaries: ({FUNCTION}))\n")).collect();
    let scratch = tempfile::tempdir().unwrap();
    fs::write(scratch.path().join("a.ll"), format!("^0 = module: (path: \"a.o\", hash: (0, 0, 0, 0, 0))\n{entries}"))
        .unwrap();
    let script = "llvm-as a.ll && test $(wc -c < a.bc) -gt 140000 && rtranslate -j2 a.bc | grep -c rt.summary";
    shell::run(shell::command(script, scratch.path())).unwrap();
}

#[test]
fn bytecode_is_the_same_for_any_number_of_threads() {
    let prepare = "opt --passes=debugify a.ll | rtranslate -o a.mlirbc && rtranslate a.mlirbc -S > a.out.ll \
                   && opt --passes=debugify a.ll | rtranslate -S | diff -I ModuleID - a.out.ll";
    assert!(outcome("", "", prepare, "a.mlirbc --emit-bytecode | cksum").ends_with("status 0\n"));
}

#[test]
fn a_long_table_of_nodes_comes_back_from_mlirs_writer() {
    let nodes = "!named = !{!0, !1} \n !0 = !{!\"a \\22b\\22\\0A\\FF\", i64 -7, i8 3, null, !1} \n !1 = distinct !{}";
    let prepare = "opt --passes=debugify a.ll | rtranslate -o a.mlirbc && rtranslate a.mlirbc -S > a.out.ll \
                   && mlir-opt --allow-unregistered-dialect a.mlirbc --emit-bytecode -o b.mlirbc \
                   && rtranslate b.mlirbc -S | diff -I ModuleID - a.out.ll";
    assert!(outcome("", nodes, prepare, "b.mlirbc -S").contains("!{!\"a \\22b\\22\\0A\\FF\", i64 -7, i8 3, null, "));
}

#[test]
fn a_jump_table_of_unnamed_blocks_prints_as_llvm_prints_it() {
    const BLOCKS: usize = 6000;
    let list = |item: fn(usize) -> String| (0..BLOCKS).map(|at| item(2 + 2 * at)).collect::<Vec<_>>().join(", ");
    let blocks: String =
        (0..BLOCKS).map(|at| format!("{}: %{} = add i8 1, 2 \n ret void\n", 2 + 2 * at, 3 + 2 * at)).collect();
    let table = list(|block| format!("ptr blockaddress(@run, %{block})"));
    let targets = list(|block| format!("label %{block}"));
    let source = format!(
        "@table = constant [{BLOCKS} x ptr] [{table}]\n\
                          define void @run(ptr %0) {{ indirectbr ptr %0, [{targets}]\n{blocks}}}\n"
    );
    let text = outcome(&source, "", "true", "a.ll -S");
    assert!(text.contains(&format!("[{table}]\n")) && text.contains(&format!("[{targets}]\n")));
}
