//! Finds LLVM, links it, and compiles the C++ shim, which reaches what LLVM's C API lacks.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-env=RTRANSLATE_HOST={}", std::env::var("TARGET").expect("cargo names the target"));
    #[cfg(feature = "llvm")]
    shim::build();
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
    /// The variable and the names that llvm-sys goes by, so that both find the same LLVM.
    const PREFIX: &str = "LLVM_SYS_221_PREFIX";
    const CONFIG_NAMES: [&str; 4] = ["llvm-config-22", "llvm-config22", "llvm22-config", "llvm-config"];

    pub fn build() {
        println!("cargo::rerun-if-changed={FOLDER}");
        println!("cargo::rerun-if-env-changed={PREFIX}");
        if let Err(cause) = Llvm::find().and_then(|llvm| compile(&llvm).and_then(|()| llvm.link())) {
            for line in [
                &format!("{cause}."),
                "rtranslate needs LLVM 22 with its headers and shared library, and a C++ compiler.",
                "On Debian or Ubuntu, run `apt-get install llvm-22-dev g++`.",
                &format!("Elsewhere, install LLVM 22 and set {PREFIX} to the folder that holds its bin/llvm-config."),
                "With `--no-default-features --features cli`, the IR, text and passes build without LLVM.",
            ] {
                println!("cargo::error={line}");
            }
        }
    }

    /// An installation, by its `llvm-config`. llvm-sys could find and link it, but would fail before we could say why.
    struct Llvm(PathBuf);

    impl Llvm {
        fn find() -> Result<Self> {
            let folder = env::var_os(PREFIX).map(|prefix| Path::new(&prefix).join("bin"));
            let place = folder.as_ref().map_or("on PATH".to_owned(), |folder| format!("in {}", folder.display()));
            let mut problem = format!("There is no llvm-config {place}");
            for llvm in CONFIG_NAMES.map(|name| Self(folder.clone().unwrap_or_default().join(name))) {
                match llvm.ask(&["--version"]) {
                    Ok(version) if version.starts_with("22.") => return Ok(llvm),
                    Ok(version) => problem = format!("The LLVM {place} is {version}"),
                    Err(_) => {}
                }
            }
            Err(problem.into())
        }

        fn ask(&self, question: &[&str]) -> Result<String> {
            let answer = Command::new(&self.0).args(question).output()?;
            if !answer.status.success() {
                return Err(format!("`{} {}` failed", self.0.display(), question.join(" ")).into());
            }
            Ok(String::from_utf8(answer.stdout)?.trim().to_owned())
        }

        fn link(&self) -> Result<()> {
            let folder = self.ask(&["--libdir"])?;
            println!("cargo::rustc-link-search=native={folder}");
            for flag in self.ask(&["--link-shared", "--libs"])?.split_whitespace() {
                println!("cargo::rustc-link-lib=dylib={}", flag.trim_start_matches("-l"));
            }
            // The loader does not know of an LLVM that is not the system's.
            if env::var_os(PREFIX).is_some() {
                println!("cargo::rustc-link-arg=-Wl,-rpath,{folder}");
            }
            println!("cargo::rustc-env=RTRANSLATE_LLVM_BINDIR={}", self.ask(&["--bindir"])?);
            Ok(())
        }

        fn compiler(&self) -> Result<cc::Build> {
            let headers = self.ask(&["--includedir"])?;
            if !Path::new(&headers).join("llvm/IR/Module.h").exists() {
                return Err(format!("LLVM's headers are not in {headers}").into());
            }
            let mut build = cc::Build::new();
            for flag in self.ask(&["--cxxflags"])?.split_whitespace() {
                match flag.strip_prefix("-I") {
                    // LLVM's headers are not ours to warn about.
                    Some(folder) => build.flag("-isystem").flag(folder),
                    None => build.flag(flag),
                };
            }
            // GCC gives that warning even for code from a system header, once it is inlined.
            build.cpp(true).define("NDEBUG", None).flag_if_supported("-Wno-maybe-uninitialized");
            Ok(build)
        }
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

    fn compile(llvm: &Llvm) -> Result<()> {
        let mut build = llvm.compiler()?;
        let mut inputs = DefaultHasher::new();
        let tool = build.try_get_compiler()?;
        (llvm.ask(&["--version"])?, tool.path(), tool.args()).hash(&mut inputs);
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
