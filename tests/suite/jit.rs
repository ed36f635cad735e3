//! The library's JIT.
#![allow(unsafe_code)]

use std::path::Path;
use std::sync::Mutex;
use std::{env, fs, thread};

use rtranslate::llvm::{self, Arguments, Jit, JitOptions, Scalar};
use rtranslate::{Result, Source};

use crate::shell;

fn load(text: &str, options: &JitOptions) -> Result<Jit> {
    // SAFETY: the modules of this file are sound.
    unsafe { Jit::new(&llvm::read(&Source::new("a.ll", text))?, options) }
}

fn call<R: Scalar>(jit: &Jit, name: &str, arguments: impl Arguments) -> Result<R> {
    // SAFETY: the modules of this file are sound, and get live pointers.
    unsafe { jit.call(name, arguments) }
}

fn run(script: &str, folder: &Path) -> String {
    shell::run(shell::command(script, folder)).unwrap()
}

/// LLVM's text for some C or C++.
fn from_clang(language: &str, code: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("unit"), code).unwrap();
    run(&format!("clang -g -fPIC -S -emit-llvm -x {language} unit -o -"), folder.path())
}

#[test]
fn calls_are_checked() {
    let text = "@unit = global i32 40
        define internal void @private() { ret void }
        define i32 @add(ptr %place, i32 %y) { %x = load i32, ptr %place  %sum = add i32 %x, %y  ret i32 %sum }";
    let jit = load(text, &JitOptions::default()).unwrap();
    assert_eq!(call::<i32>(&jit, "add", (jit.address("unit").unwrap().as_ptr(), 2)).unwrap(), 42);
    let error = call::<f64>(&jit, "add", (2,)).unwrap_err().to_string();
    assert_eq!(error, "error: 'add' has the type i32 (ptr, i32), but is called as double (i32)");
    assert!(call::<()>(&jit, "private", ()).is_err() && jit.address("absent").is_err());
}

#[test]
fn the_host_gives_functions_and_data() {
    extern "C" fn halve(x: f64) -> f64 {
        x / 2.0
    }
    let text = "@total = external global double  declare double @sqrt(double)
        define void @step() { %x = load double, ptr @total  %y = call double @sqrt(double %x) nobuiltin
                              store double %y, ptr @total  ret void }";
    let (mut total, mut options) = (9.0, JitOptions::default());
    let error = load(text, &options).unwrap_err().to_string();
    assert!(error.starts_with("error: unresolved symbol: total\n"), "{error}");

    options.define("total", &raw mut total).define_function("sqrt", halve as extern "C" fn(_) -> _);
    call::<()>(&load(text, &options).unwrap(), "step", ()).unwrap();
    assert_eq!(total, 4.5);

    let error = load("declare float @sqrt(float)", &options).unwrap_err().to_string();
    assert_eq!(error, "error: the host's 'sqrt' has the type double (double), but is declared as float (float)");
}

#[test]
#[cfg(target_os = "linux")]
fn constructors_and_destructors_run_as_in_a_shared_library() {
    static EVENTS: Mutex<Vec<i32>> = Mutex::new(Vec::new());
    extern "C" fn note(event: i32) {
        EVENTS.lock().unwrap().push(event);
    }
    let folder = tempfile::tempdir().unwrap();
    let member = |name: &str, event: i32| {
        let code = format!(
            "void note(int); int {name}; __attribute__((constructor(200))) static void f() {{ note({event}); }}"
        );
        run(&format!("echo '{code}' | clang -c -fPIC -x c - -o {name}.o"), folder.path());
    };
    member("object", 2);
    member("needed", 3);
    member("spare", -1);
    run("llvm-ar rc parts.a spare.o needed.o", folder.path());
    let code = "void note(int); int atexit(void (*)(void)); extern int needed; int *user = &needed;
        static void leave(void) { note(5); }
        __attribute__((constructor)) static void late(void) { note(4); atexit(leave); }
        __attribute__((constructor(101))) static void early(void) { note(1); }
        __attribute__((destructor(101))) static void last(void) { note(7); }
        __attribute__((destructor(300))) static void first(void) { note(6); }";
    let mut options = JitOptions::default();
    options.libraries = ["object.o", "parts.a"].map(|name| folder.path().join(name)).into();
    options.define_function("note", note as extern "C" fn(_));

    let jit = load(&from_clang("c", code), &options).unwrap();
    assert_eq!(*EVENTS.lock().unwrap(), [1, 2, 3, 4]);
    drop(jit);
    assert_eq!(*EVENTS.lock().unwrap(), [1, 2, 3, 4, 5, 6, 7]);
}

#[test]
fn exceptions_and_thread_local_variables_work() {
    let code = "static thread_local int count = 10;
        extern \"C\" int next() { try { throw ++count; } catch (int thrown) { return thrown; } }";
    let jit = load(&from_clang("c++", code), &JitOptions::default()).unwrap();
    assert_eq!([(); 2].map(|()| call::<i32>(&jit, "next", ()).unwrap()), [11, 12]);
    // SAFETY: this is the function's type, and the JIT outlives the thread.
    let next: extern "C" fn() -> i32 = unsafe { std::mem::transmute(jit.address("next").unwrap()) };
    assert_eq!(thread::spawn(move || next()).join().unwrap(), 11);
}

#[test]
fn what_the_back_end_calls_is_there() {
    let text = "@wide = global i128 5, align 16
        define float @f(float %x) {
          %small = fptrunc float %x to bfloat
          %rounded = fpext bfloat %small to float
          %old = atomicrmw add ptr @wide, i128 1 seq_cst
          %divisor = uitofp i128 %old to float
          %rest = frem float %rounded, %divisor
          ret float %rest
        }";
    assert_eq!(call::<f32>(&load(text, &JitOptions::default()).unwrap(), "f", (259.0f32,)).unwrap(), 260.0 % 5.0);
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn what_needs_a_linker_is_refused_by_name() {
    let cases = [
        ("the ifunc 'f'", "@f = ifunc void (), ptr @pick  define ptr @pick() { ret ptr null }"),
        ("the linker's symbol '__start_s'", "@__start_s = extern_weak global i8  @p = global ptr @__start_s"),
        ("the section '.preinit_array'", "@p = global ptr null, section \".preinit_array\""),
        (
            "the thread-local variable 'theirs'",
            "@theirs = external thread_local global i32  define i32 @f() { %x = load i32, ptr @theirs  ret i32 %x }",
        ),
        (
            "'llvm.init.trampoline'",
            "define void @f(ptr %p) { call void @llvm.init.trampoline(ptr %p, ptr @f, ptr null)  ret void }",
        ),
    ];
    for (name, text) in cases {
        let error = load(text, &JitOptions::default()).unwrap_err().to_string();
        assert!(error.starts_with(&format!("error: the JIT cannot run code with {name}")), "{error}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn gdb_and_perf_see_the_code() {
    // The test starts itself again, as the program that is watched.
    if env::var_os("IS_WATCHED").is_some() {
        let text = from_clang("c", "int triple(int x) {\n  int product = 3 * x;\n  return product;\n}");
        let jit = load(&text, &JitOptions::default()).unwrap();
        assert_eq!(call::<i32>(&jit, "triple", (14,)).unwrap(), 42);
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(env::current_exe().unwrap(), folder.path().join("tests")).unwrap();
    let watched = "./tests gdb_and_perf_see_the_code";
    let script = format!("IS_WATCHED=1 RTRANSLATE_PERF=1 {watched} & wait $! && mv /tmp/perf-$!.map map && cat map");
    assert!(run(&script, folder.path()).contains(" triple\n"));

    if shell::run(shell::command("command -v gdb", folder.path())).is_ok() {
        let commands = "-ex 'set breakpoint pending on' -ex 'break unit:3' -ex run -ex 'print product' -ex kill";
        let said = run(&format!("IS_WATCHED=1 gdb -batch -nx {commands} --args {watched}"), folder.path());
        assert!(said.contains("triple (x=14) at unit:3") && said.contains("$1 = 42"), "{said}");
    }
}
