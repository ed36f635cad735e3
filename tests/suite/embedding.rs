//! The library inside a long-lived program: compiling, many threads and many modules.

use std::fmt::Write;
use std::{env, fs, process, thread};

use rtranslate::llvm::{self, CompileOptions, Format, OptLevel};
use rtranslate::{Source, text};

const COUNTER: &str = r#"
    %Pair = type { i32, double }
    @count = global i32 0
    @llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @start, ptr null }]

    define internal void @start() {
      store i32 40, ptr @count
      ret void
    }

    define double @scale(ptr %pair, i32 %extra) !dbg !3 {
      %count = load i32, ptr @count, !dbg !4
      %sum = add i32 %count, %extra
      %factor = sitofp i32 %sum to double
      %place = getelementptr %Pair, ptr %pair, i32 0, i32 1
      %value = load double, ptr %place
      %scaled = fmul double %value, %factor
      ret double %scaled
    }

    !llvm.module.flags = !{!0}
    !llvm.dbg.cu = !{!1}
    !0 = !{i32 2, !"Debug Info Version", i32 3}
    !1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: LineTablesOnly)
    !2 = !DIFile(filename: "counter.c", directory: "")
    !3 = distinct !DISubprogram(name: "scale", file: !2, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !1)
    !4 = !DILocation(line: 2, column: 3, scope: !3)
"#;

/// Imports, prints, parses and exports.
fn through_text(llvm_text: &str, format: Format) -> Vec<u8> {
    let imported = llvm::read(&Source::new("a.ll", llvm_text)).unwrap();
    let mut dialect = Vec::new();
    text::print(&imported, &Default::default(), &mut dialect).unwrap();
    let parsed = text::parse(&Source::new("a.mlir", dialect), &Default::default()).unwrap();
    let mut options = CompileOptions::default();
    options.format = format;
    llvm::compile(&parsed, &options).unwrap().bytes
}

#[test]
fn compiles_for_another_target() {
    let mut options = CompileOptions::default();
    (options.level, options.target.triple) = (Some(OptLevel::O2), Some("wasm32-wasi".into()));
    let module = llvm::read(&Source::new("a.ll", COUNTER)).unwrap();
    assert!(llvm::compile(&module, &options).unwrap().bytes.starts_with(b"\0asm"));

    options.target.cpu = Some("haswell".into());
    let error = llvm::compile(&module, &options).unwrap_err().to_string();
    assert!(error.starts_with("a.ll: error: unknown CPU 'haswell'"), "{error}");
}

#[test]
fn threads_get_the_same_results() {
    let work = || [Format::Text, Format::Object].map(|format| through_text(COUNTER, format));
    let results: Vec<_> = thread::scope(|scope| {
        let threads = [(); 6].map(|()| scope.spawn(|| [(); 5].map(|()| work())));
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    let alone = work();
    assert!(results.iter().all(|result| *result == alone));
}

#[test]
fn a_long_chain_of_metadata_fits_a_threads_stack() {
    let mut chain = "!chain = !{!30000}\n!0 = !{}\n".to_owned();
    (1..=30_000).for_each(|node| writeln!(chain, "!{node} = !{{!{}}}", node - 1).unwrap());
    let text = String::from_utf8(through_text(&chain, Format::Text)).unwrap();
    assert!(text.ends_with("!29999 = !{!30000}\n!30000 = !{}\n"));
}

fn resident_kilobytes() -> u64 {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    status.lines().find_map(|line| line.strip_prefix("RssAnon:")?.strip_suffix("kB")?.trim().parse().ok()).unwrap()
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "reads /proc")]
fn a_thousand_modules_leave_nothing_behind() {
    // The other tests' memory would count too, so this one starts itself again, alone.
    if env::var_os("IS_ALONE").is_none() {
        let mut alone = process::Command::new(env::current_exe().unwrap());
        let finished = alone.arg("a_thousand_modules_leave_nothing_behind").env("IS_ALONE", "1").output().unwrap();
        let said = String::from_utf8_lossy(&finished.stdout);
        return assert!(said.contains(" 1 passed"), "{said}");
    }
    let after = |rounds| {
        (0..rounds).for_each(|_| drop(through_text(COUNTER, Format::Text)));
        resident_kilobytes()
    };
    let (warm, late) = (after(100), after(900));
    assert!(late < warm + 512, "grew from {warm} kB to {late} kB");
}

#[test]
fn an_intrinsic_that_the_processor_lacks_is_an_error_and_the_process_goes_on() {
    let text = "llvm.func @f(%x: i32) -> i32 {
      %y = llvm.call_intrinsic \"llvm.x86.bmi.pext.32\"(%x, %x) : (i32, i32) -> i32
      llvm.return %y : i32 }";
    let module = text::parse(&Source::new("a.mlir", text), &Default::default()).unwrap();
    let mut options = CompileOptions::default();
    options.target.triple = Some("x86_64-linux-gnu".into());
    let error = llvm::compile(&module, &options).unwrap_err().to_string();
    assert!(
        error.starts_with("a.mlir:2:12: error: ") && error.contains("not support 'llvm.x86.bmi.pext.32'"),
        "{error}"
    );
    options.target.features = vec!["+bmi2".into()];
    assert!(llvm::compile(&module, &options).unwrap().bytes.starts_with(b"\x7fELF"));
}

#[test]
fn a_dialect_implies_a_triple_for_a_module_that_states_none() {
    use rtranslate::ir::def::{Dialect, Registry};
    use rtranslate::ir::{DataLayout, ImpliedTriple};

    static BOARD: Dialect = Dialect::new("board", &[]).on(&ImpliedTriple("msp430-none-elf"));
    let pointer_width = |text: &str| {
        let mut options = text::ParseOptions::default();
        options.registry = Registry::default().with(&BOARD);
        DataLayout::of(&text::parse(&Source::new("a.mlir", text), &options).unwrap()).pointer_width(0)
    };
    let handler = "llvm.func @tick() attributes {board.interrupt}";
    assert_eq!(pointer_width(handler), 16);
    assert_eq!(pointer_width(&format!("module attributes {{llvm.target_triple = \"wasm32\"}} {{ {handler} }}")), 32);
    assert_eq!(pointer_width("llvm.func @tick()"), usize::BITS);
}
