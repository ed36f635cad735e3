//! The lowering passes, under MLIR's names and with its options.

use super::step::{Config, Step, stated_index_width};
use crate::ir::{Attr, Module, Opcode, limits};
use crate::pass::{NamedPass, Options, Pass, Session};
use crate::{Diagnostic, Error, Result};

const INDEX_WIDTH: &str = "index-bitwidth";
const BARE_POINTERS: &str = "use-bare-ptr-memref-call-conv";
const ALIGNED_ALLOC: &str = "use-aligned-alloc";
const GENERIC_FUNCTIONS: &str = "use-generic-functions";
/// It tunes MLIR's conversion driver, and never changes the result.
const ROLLBACK: &str = "allow-pattern-rollback";

macro_rules! passes {
    (@ModuleOnly $pass:expr) => { $pass };
    (@Anywhere $pass:expr) => { $pass.nestable() };
    ($($name:literal $nesting:ident $work:expr, [$($option:ident),*] $help:literal;)*) => {
        pub(crate) const PASSES: &[NamedPass] = &[$(passes!(
            @$nesting NamedPass::new($name, $help, |options| Lowering::build($name, $work, &[$($option),*], options))
        )),*];
    };
}

passes! {
    "convert-to-llvm" ModuleOnly Work::Everything, [INDEX_WIDTH, BARE_POINTERS, ALIGNED_ALLOC, GENERIC_FUNCTIONS, ROLLBACK]
        "Lower func, arith, cf, scf, memref and spirv to the LLVM dialect";
    "convert-func-to-llvm" ModuleOnly Work::Only(Step::Func), [INDEX_WIDTH, BARE_POINTERS] "Lower func to the LLVM dialect";
    "convert-arith-to-llvm" Anywhere Work::Only(Step::Arith), [INDEX_WIDTH] "Lower arith to the LLVM dialect";
    "convert-scf-to-cf" Anywhere Work::Only(Step::Scf), [ROLLBACK] "Lower scf to cf and arith";
    "convert-cf-to-llvm" ModuleOnly Work::Only(Step::Cf), [INDEX_WIDTH] "Lower cf to the LLVM dialect";
    "finalize-memref-to-llvm" ModuleOnly Work::Only(Step::MemRef), [INDEX_WIDTH, ALIGNED_ALLOC, GENERIC_FUNCTIONS]
        "Lower memref to the LLVM dialect";
    "convert-spirv-to-llvm" ModuleOnly Work::Only(Step::Spirv), [] "Lower spirv to the LLVM dialect";
    "reconcile-unrealized-casts" Anywhere Work::Only(Step::Casts), [] "Remove the conversion casts that cancel out";
    "llvm-request-c-wrappers" Anywhere Work::RequestWrappers, [] "Mark each func.func with llvm.emit_c_interface";
}

#[derive(Clone, Copy)]
enum Work {
    Everything,
    Only(Step),
    RequestWrappers,
}

struct Lowering {
    name: &'static str,
    work: Work,
    index_width: Option<u32>,
    /// The options that are switched on.
    switches: Vec<&'static str>,
}

impl Lowering {
    fn build(
        name: &'static str,
        work: Work,
        known: &[&'static str],
        options: &mut Options<'_>,
    ) -> Result<Box<dyn Pass>> {
        let mut pass = Self { name, work, index_width: None, switches: Vec::new() };
        for &option in known {
            if option == INDEX_WIDTH {
                // For MLIR, 0 asks for the default.
                pass.index_width = options.number(option)?.filter(|&width| width != 0);
            } else if options.flag(option)? == Some(true) {
                pass.switches.push(option);
            }
        }
        if pass.index_width > Some(limits::INTEGER_WIDTH) {
            return Err(Diagnostic::error(format!("'{INDEX_WIDTH}' can be at most {}", limits::INTEGER_WIDTH)).into());
        }
        Ok(Box::new(pass))
    }
}

impl Pass for Lowering {
    fn name(&self) -> &str {
        self.name
    }

    fn run(&self, module: &mut Module, session: &mut Session) -> Result<()> {
        let config = Config {
            is_index_fixed: self.index_width.is_some(),
            bare_pointers: self.switches.contains(&BARE_POINTERS),
            aligned_alloc: self.switches.contains(&ALIGNED_ALLOC),
            generic_functions: self.switches.contains(&GENERIC_FUNCTIONS),
            ..Config::new(
                module,
                self.index_width
                    .or_else(|| stated_index_width(module.context(), module.attrs))
                    .unwrap_or_else(|| session.index_width(module)),
            )
        };
        match self.work {
            Work::Everything => super::lower_all(module, config),
            Work::Only(step) => {
                Step::run(&[step], &mut module.bodies, &config, &|body| session.selects(body)).map_err(Error::new)
            }
            Work::RequestWrappers => {
                session.for_each_body(&mut module.bodies, |body| {
                    if body.root().opcode() == Opcode::FuncFunc {
                        body.set_attr(body.root().id(), super::func::C_INTERFACE, Some(Attr::UNIT));
                    }
                });
                Ok(())
            }
        }
    }
}
