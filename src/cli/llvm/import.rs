//! The flags for importing.

use crate::llvm::ImportOptions;

#[derive(clap::Args)]
#[command(next_help_heading = "Importing")]
pub(in crate::cli) struct ImportArgs {
    /// Write debug info and loop hints in MLIR's own attributes, leaving out what those cannot hold
    #[arg(long, conflicts_with = "roundtrip")]
    native_debug_info: bool,
    /// Leave out the members of the structs in the debug info
    #[arg(long, conflicts_with = "roundtrip")]
    drop_di_composite_type_elements: bool,
    /// Make each struct that has fields a literal one, with no name
    #[arg(long, conflicts_with = "roundtrip")]
    import_structs_as_literals: bool,
    /// Call every intrinsic with llvm.call_intrinsic
    #[arg(long)]
    prefer_unregistered_intrinsics: bool,
}

impl ImportArgs {
    pub(super) fn options(&self) -> ImportOptions {
        ImportOptions {
            native_debug_info: self.native_debug_info,
            drop_composite_elements: self.drop_di_composite_type_elements,
            literal_structs: self.import_structs_as_literals,
            intrinsics_by_name: self.prefer_unregistered_intrinsics,
        }
    }
}
