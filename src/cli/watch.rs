//! The flags that print the module around dialect passes.

use std::io::{self, Write};

use super::passes::SEEING;
use crate::ir::Module;
use crate::ir::def::Registry;
use crate::pass::{Moment, registry};
use crate::text::{self, PrintOptions};

#[derive(clap::Args)]
#[command(next_help_heading = SEEING)]
pub(super) struct WatchArgs {
    /// Print dialect text before these dialect passes
    #[arg(long, value_name = "PASSES", value_delimiter = ',', value_parser = pass_name)]
    mlir_print_ir_before: Vec<String>,
    /// Print dialect text after these dialect passes
    #[arg(long, value_name = "PASSES", value_delimiter = ',', value_parser = pass_name)]
    mlir_print_ir_after: Vec<String>,
    /// Print dialect text before each dialect pass
    #[arg(long)]
    mlir_print_ir_before_all: bool,
    /// Print dialect text after each dialect pass
    #[arg(long)]
    mlir_print_ir_after_all: bool,
}

fn pass_name(name: &str) -> Result<String, String> {
    let is_known = registry::all(Registry::standard()).any(|pass| pass.name == name);
    if is_known { Ok(name.to_owned()) } else { Err(format!("unknown pass '{name}'")) }
}

impl WatchArgs {
    /// Prints the module to standard error, if that is asked for at this moment.
    pub(super) fn show(&self, moment: Moment, pass: &str, module: &Module, options: &PrintOptions) {
        let (word, always, names) = match moment {
            Moment::Before => ("Before", self.mlir_print_ir_before_all, &self.mlir_print_ir_before),
            Moment::After => ("After", self.mlir_print_ir_after_all, &self.mlir_print_ir_after),
        };
        if always || names.iter().any(|name| name == pass) {
            let mut out = io::stderr();
            // Nobody is left to tell if this fails.
            _ = writeln!(out, "// -----// IR Dump {word} {pass} //----- //")
                .and_then(|()| text::print(module, options, &mut out));
        }
    }
}
