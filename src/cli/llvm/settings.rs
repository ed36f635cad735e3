//! The flags that go to LLVM itself, and hold for the whole process.

use std::path::PathBuf;
use std::sync::OnceLock;

use crate::Result;
use crate::cli::args::refuse;
use crate::cli::passes::SEEING;
use crate::llvm::PassPlugin;
use crate::llvm::native::settings;

#[derive(clap::Args)]
pub(super) struct SettingArgs {
    /// One more of LLVM's own options, such as -mllvm -unroll-count=4
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true)]
    mllvm: Vec<String>,
    /// Load LLVM passes from this shared library
    #[arg(long, value_name = "FILE")]
    load_pass_plugin: Vec<PathBuf>,
    /// The syntax of x86 assembly
    #[arg(long, value_name = "SYNTAX", value_parser = ["att", "intel"])]
    x86_asm_syntax: Option<String>,

    /// Print LLVM IR before these LLVM passes
    #[arg(long, value_name = "PASSES", help_heading = SEEING)]
    print_before: Vec<String>,
    /// Print LLVM IR after these LLVM passes
    #[arg(long, value_name = "PASSES", help_heading = SEEING)]
    print_after: Vec<String>,
    /// Print LLVM IR before each LLVM pass
    #[arg(long, help_heading = SEEING)]
    print_before_all: bool,
    /// Print LLVM IR after each LLVM pass
    #[arg(long, help_heading = SEEING)]
    print_after_all: bool,
    /// Say what the LLVM passes whose names match have done
    #[arg(long, value_name = "REGEX", num_args = 0..=1, require_equals = true, default_missing_value = ".*", help_heading = SEEING)]
    pass_remarks: Option<String>,
    /// Say what they could not do
    #[arg(long, value_name = "REGEX", num_args = 0..=1, require_equals = true, default_missing_value = ".*", help_heading = SEEING)]
    pass_remarks_missed: Option<String>,
    /// Say why
    #[arg(long, value_name = "REGEX", num_args = 0..=1, require_equals = true, default_missing_value = ".*", help_heading = SEEING)]
    pass_remarks_analysis: Option<String>,

    #[arg(skip)]
    plugins: OnceLock<Vec<PassPlugin>>,
}

impl SettingArgs {
    fn llvm_options(&self) -> Vec<String> {
        let values = [
            ("x86-asm-syntax", self.x86_asm_syntax.as_slice()),
            ("print-before", &self.print_before),
            ("print-after", &self.print_after),
            ("pass-remarks", self.pass_remarks.as_slice()),
            ("pass-remarks-missed", self.pass_remarks_missed.as_slice()),
            ("pass-remarks-analysis", self.pass_remarks_analysis.as_slice()),
        ];
        let mut options = self.mllvm.clone();
        for (name, values) in values {
            options.extend(values.iter().map(|value| format!("-{name}={value}")));
        }
        options.extend(self.print_before_all.then(|| "-print-before-all".to_owned()));
        options.extend(self.print_after_all.then(|| "-print-after-all".to_owned()));
        options
    }

    /// Loads the plugins, then sets the options, some of which may be theirs. This comes before any thread starts.
    #[allow(unsafe_code)]
    pub(super) fn apply(&self) -> Result<()> {
        let mut plugins = Vec::new();
        for path in &self.load_pass_plugin {
            // The loader would look for a bare name only in the system's folders.
            let path = if path.is_file() { PathBuf::from(".").join(path) } else { path.clone() };
            // SAFETY: the user asked for this code to run in the process.
            plugins.push(unsafe { PassPlugin::load(&path) }?);
        }
        self.plugins.get_or_init(|| plugins);
        let options = self.llvm_options();
        if !options.is_empty() {
            // SAFETY: the process has one thread.
            unsafe { settings::set_options(&options) }.unwrap_or_else(|message| refuse(message));
        }
        Ok(())
    }

    pub(super) fn plugins(&self) -> Vec<PassPlugin> {
        self.plugins.get().cloned().unwrap_or_default()
    }

    /// Whether LLVM runs as it does by default. Otherwise it may print, or keep state, as if it had one module.
    pub(super) fn are_usual(&self) -> bool {
        self.load_pass_plugin.is_empty() && self.llvm_options().is_empty()
    }

    pub(super) fn has_remarks(&self) -> bool {
        self.pass_remarks.is_some() || self.pass_remarks_missed.is_some() || self.pass_remarks_analysis.is_some()
    }
}
