//! Compiles the C++ shim, which reaches what LLVM's C API lacks.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "llvm")]
    shim::compile();
}

#[cfg(feature = "llvm")]
mod shim {
    use std::error::Error;
    use std::hash::{DefaultHasher, Hash, Hasher};
    use std::path::{Path, PathBuf};
    use std::process::Command;
    use std::{env, fs};

    type Result<T> = std::result::Result<T, Box<dyn Error>>;

    const FOLDER: &str = "src/llvm/shim";
    const ADVICE: &str = "rtranslate needs LLVM 22 with its headers, and a C++ compiler. On Debian, run `apt-get install \
        llvm-22-dev g++`; elsewhere, set LLVM_SYS_221_PREFIX to where LLVM 22 is. `--no-default-features` needs neither.";

    pub fn compile() {
        println!("cargo::rerun-if-changed={FOLDER}");
        if let Err(cause) = try_compile() {
            println!("cargo::error={ADVICE} ({cause})");
        }
    }

    fn llvm_config(question: &str) -> Result<String> {
        let program = env::var_os("DEP_LLVM_22_CONFIG_PATH").ok_or("found no llvm-config of release 22")?;
        Ok(String::from_utf8(Command::new(program).arg(question).output()?.stdout)?.trim().to_owned())
    }

    fn compiler() -> Result<cc::Build> {
        let mut build = cc::Build::new();
        for flag in llvm_config("--cxxflags")?.split_whitespace() {
            match flag.strip_prefix("-I") {
                // LLVM's headers are not ours to warn about.
                Some(folder) => build.flag("-isystem").flag(folder),
                None => build.flag(flag),
            };
        }
        build.cpp(true).define("NDEBUG", None);
        Ok(build)
    }

    fn files(extension: &str) -> Result<Vec<PathBuf>> {
        let paths = fs::read_dir(FOLDER)?.flatten().map(|entry| entry.path());
        let mut files: Vec<_> = paths.filter(|path| path.extension().is_some_and(|it| it == extension)).collect();
        files.sort();
        Ok(files)
    }

    /// Each file takes seconds to compile, so its object is kept under a hash of all that went into it.
    fn cached_object(source: &Path, mut inputs: DefaultHasher) -> Result<PathBuf> {
        fs::read(source)?.hash(&mut inputs);
        Ok(Path::new(&env::var("OUT_DIR")?).join(format!("{:016x}.o", inputs.finish())))
    }

    fn try_compile() -> Result<()> {
        println!("cargo::rustc-env=RTRANSLATE_LLVM_BINDIR={}", llvm_config("--bindir")?);
        let mut build = compiler()?;
        let mut inputs = DefaultHasher::new();
        let tool = build.try_get_compiler()?;
        (llvm_config("--version")?, tool.path(), tool.args()).hash(&mut inputs);
        for header in files("h")? {
            fs::read(header)?.hash(&mut inputs);
        }

        let sources = files("cpp")?;
        let objects = sources.iter().map(|source| cached_object(source, inputs.clone())).collect::<Result<Vec<_>>>()?;
        let (stale, places): (Vec<_>, Vec<_>) = sources.iter().zip(&objects).filter(|(_, it)| !it.exists()).unzip();
        for (object, place) in build.clone().files(stale).try_compile_intermediates()?.iter().zip(places) {
            fs::rename(object, place)?;
        }
        Ok(build.objects(objects).try_compile("rtranslate_shim")?)
    }
}
