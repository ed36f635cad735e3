//! The built-in dialects, each in a folder of its own. A dialect may use those that it lowers to.

use std::sync::LazyLock;

use crate::ir::def::{Dialect, Registry};

/// Declares each folder as a module, and lists the `DIALECTS` that it exports.
macro_rules! dialects {
    ($($visibility:vis mod $folder:ident;)*) => {
        $($visibility mod $folder;)*

        fn built_in() -> Vec<&'static Dialect> {
            [$($folder::DIALECTS),*].concat()
        }
    };
}

/// The op that stands second in the pair where `opcode` stands first, if there is one.
macro_rules! paired_with {
    ($opcode:ident in $($first:ident $second:ident),*) => {
        match $opcode {
            $(Opcode::$first => Some(Opcode::$second),)*
            _ => None,
        }
    };
}

dialects! {
    pub(crate) mod builtin;
    pub mod llvm;
    pub(crate) mod affine;
    pub(crate) mod arith;
    pub(crate) mod arm_neon;
    pub(crate) mod arm_sme;
    pub(crate) mod arm_sve;
    pub(crate) mod cf;
    pub(crate) mod complex;
    pub(crate) mod dlti;
    pub(crate) mod func;
    pub(crate) mod gpu;
    pub(crate) mod index;
    pub(crate) mod math;
    pub(crate) mod memref;
    pub(crate) mod nvvm;
    pub(crate) mod omp;
    pub(crate) mod ptr;
    pub(crate) mod rocdl;
    pub(crate) mod scf;
    pub(crate) mod spirv;
    pub(crate) mod ub;
    pub(crate) mod vcix;
    pub(crate) mod vector;
}

impl Registry {
    /// The built-in dialects. This is the one way by which the engines come to know them.
    pub fn standard() -> &'static Self {
        static STANDARD: LazyLock<Registry> = LazyLock::new(|| Registry::of(&built_in()));
        &STANDARD
    }
}
