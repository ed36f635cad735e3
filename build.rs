//! Compiles the C++ shim, which reaches what LLVM's C API lacks.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "llvm")]
    shim::compile();
}

#[cfg(feature = "llvm")]
mod shim {
    use std::path::PathBuf;
    use std::process::Command;

    const FOLDER: &str = "src/llvm/shim";
    const ADVICE: &str = "rtranslate needs LLVM 22 with its headers, and a C++ compiler. On Debian, run `apt-get install \
        llvm-22-dev g++`; elsewhere, set LLVM_SYS_221_PREFIX to where LLVM 22 is. `--no-default-features` needs neither.";

    fn cxx_flags() -> Option<String> {
        let output = Command::new(std::env::var_os("DEP_LLVM_22_CONFIG_PATH")?).arg("--cxxflags").output().ok()?;
        String::from_utf8(output.stdout).ok().filter(|_| output.status.success())
    }

    pub fn compile() {
        println!("cargo::rerun-if-changed={FOLDER}");
        let Some(flags) = cxx_flags() else { return println!("cargo::error={ADVICE}") };
        let entries = std::fs::read_dir(FOLDER).expect("the shim's folder is readable").flatten();
        let mut sources: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
        sources.retain(|path| path.extension().is_some_and(|extension| extension == "cpp"));
        sources.sort();

        let mut build = cc::Build::new();
        for flag in flags.split_whitespace() {
            match flag.strip_prefix("-I") {
                // LLVM's headers are not ours to warn about.
                Some(folder) => build.flag("-isystem").flag(folder),
                None => build.flag(flag),
            };
        }
        if let Err(cause) = build.cpp(true).define("NDEBUG", None).files(sources).try_compile("rtranslate_shim") {
            println!("cargo::error={ADVICE} ({cause})");
        }
    }
}
