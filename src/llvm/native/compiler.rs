//! The steps from the dialect to native code. The library runs them in a row; the command line puts more between them.

use std::borrow::Cow;
use std::cell::Cell;
use std::io::{self, Write};

use inkwell::module::Module;

use super::machine::{Code, Machine};
use super::plan::Plan;
use super::{CompileOptions, Format, Linker, Session, adopt, link, triple, write_bitcode, write_text};
use crate::ir::target::LAYOUT;
use crate::llvm::{export_unverified, read};
use crate::{Diagnostic, Result, ir};

/// What [`compile`] makes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compiled {
    /// The contents of the output file.
    pub bytes: Vec<u8>,
    /// The contents of the file that [`TargetOptions::split_dwarf_file`](super::TargetOptions::split_dwarf_file) names.
    pub split_dwarf: Vec<u8>,
    /// What the user should know about it.
    pub warnings: Vec<Diagnostic>,
}

/// Verifies, exports, optimises and compiles a module.
///
/// Where LLVM's back end has no way to report an error, as for an intrinsic of another target, it aborts the process.
/// The `rtranslate` command turns that into a message.
pub fn compile(module: &ir::Module, options: &CompileOptions) -> Result<Compiled> {
    let mut warnings = crate::verify(module)?;
    let mut module = module.clone();
    let compiler = Compiler::new(&mut module, options, &mut warnings)?;
    read::with_large_stack(|| {
        let session = Session::new();
        let module = compiler.build(module, &session, &mut warnings)?;
        let mut bytes = Vec::new();
        compiler.write(&module, &session, &mut bytes, &mut warnings)?.expect("a vector takes any bytes");
        Ok(Compiled { bytes, split_dwarf: compiler.take_split_dwarf(), warnings })
    })
}

/// What a module was before it got the target.
struct Origin {
    is_for_other_architecture: bool,
    /// LLVM's reader may have filled in its alignments with no target in mind.
    has_default_alignments: bool,
}

/// A target and the options, for the modules of one output.
pub(crate) struct Compiler<'a> {
    options: &'a CompileOptions,
    /// Absent when the module is only translated, and must not gain a triple or a layout.
    pub(super) machine: Option<Machine>,
    /// One for each module, in their order.
    origins: Vec<Origin>,
    split_dwarf: Cell<Vec<u8>>,
}

impl<'a> Compiler<'a> {
    /// Chooses the target. If there is one, the module gets its triple and layout now, for our passes to see.
    pub(crate) fn new(
        module: &mut ir::Module,
        options: &'a CompileOptions,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self> {
        Self::for_modules(std::slice::from_mut(module), options, warnings)
    }

    /// The same for modules that are to be linked. There is at least one.
    pub(crate) fn for_modules(
        modules: &mut [ir::Module],
        options: &'a CompileOptions,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self> {
        let lacks_layout = |module: &ir::Module| module.is_imported() && module.attr(LAYOUT).is_none();
        let lack_layouts: Vec<_> = modules.iter().map(lacks_layout).collect();
        if options.target.triple.is_none() && modules.len() > 1 {
            link::share_target(modules)?;
        }
        let mut compiler = Self { options, machine: None, origins: Vec::new(), split_dwarf: Cell::default() };
        if !options.needs_target() {
            return Ok(compiler);
        }
        let plan = Plan::new(&modules[0], options).map_err(|error| modules[0].error([error]))?;
        for (module, has_default_alignments) in modules.iter_mut().zip(lack_layouts) {
            let is_other = module.triple().is_some_and(|own| !triple::same_architecture(&own, &plan.triple));
            compiler.origins.push(Origin { is_for_other_architecture: is_other, has_default_alignments });
            let warning = plan.retarget(module).map_err(|error| module.error([error]))?;
            warnings.extend(warning.map(|warning| module.locate(warning)));
        }
        compiler.machine = Some(Machine::new(plan));
        Ok(compiler)
    }

    /// Exports a module that has passed our verifier. The caller runs LLVM's.
    pub(crate) fn export<'ctx>(
        &self,
        module: ir::Module,
        session: &'ctx Session,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Module<'ctx>> {
        self.export_all(vec![module], session, warnings)
    }

    /// The same for the modules that the compiler was made for, which it links.
    pub(crate) fn export_all<'ctx>(
        &self,
        modules: Vec<ir::Module>,
        session: &'ctx Session,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Module<'ctx>> {
        let mut exported = Vec::new();
        for (position, module) in modules.into_iter().enumerate() {
            let file = module.source.as_ref().map_or("", |source| source.name()).to_owned();
            let part = export_unverified(Cow::Owned(module), session.context(), &self.options.export)?;
            warnings.extend(part.warnings);
            if let Some(origin) = self.origins.get(position) {
                origin.mend(&part.module);
            }
            exported.push((part.module, file));
        }
        let (whole, file) = exported.remove(0);
        if !exported.is_empty() || !self.options.libraries.is_empty() {
            let mut linker = Linker::new(&whole, &file, session);
            for (module, file) in exported {
                warnings.extend(linker.add(module, &file)?);
            }
            for library in &self.options.libraries {
                warnings.extend(linker.add_library(library)?);
            }
        }
        if let Some(machine) = &self.machine {
            warnings.extend(adopt::set_processor(&whole, &machine.asked));
            machine.adopt(&whole)?;
            if !self.origins.iter().any(|origin| origin.is_for_other_architecture) {
                machine.follow_code_model(&whole);
            }
        }
        Ok(whole)
    }

    /// Runs LLVM's pipeline, if the options ask for one.
    pub(crate) fn optimize(
        &self,
        module: &Module<'_>,
        session: &Session,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<()> {
        if let (Some(machine), Some(pipeline)) = (&self.machine, self.options.pipeline()) {
            machine.run_passes(module, &pipeline)?;
            warnings.extend(session.take_diagnostics()?);
        }
        Ok(())
    }

    /// Exports, verifies and optimises.
    pub(super) fn build<'ctx>(
        &self,
        module: ir::Module,
        session: &'ctx Session,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Module<'ctx>> {
        let module = self.export(module, session, warnings)?;
        read::verify(&module).map_err(|report| read::invalid_output(&report))?;
        self.optimize(&module, session, warnings)?;
        Ok(module)
    }

    /// Writes the module in the chosen format. Code generation changes it, so this is the last step.
    pub(crate) fn write(
        &self,
        module: &Module<'_>,
        session: &Session,
        out: &mut dyn Write,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<io::Result<()>> {
        let machine = match (self.options.format, &self.machine) {
            (Format::Bitcode, _) => return Ok(write_bitcode(module, out)),
            (Format::Text, _) | (_, None) => return Ok(write_text(module, out)),
            (Format::Assembly | Format::Object, Some(machine)) => machine,
        };
        let Code { bytes, split_dwarf } = machine.emit(module, self.options.format)?;
        warnings.extend(session.take_diagnostics()?);
        self.split_dwarf.set(split_dwarf);
        Ok(out.write_all(&bytes))
    }

    /// The debug info that [`Self::write`] has left out of the object.
    pub(crate) fn take_split_dwarf(&self) -> Vec<u8> {
        self.split_dwarf.take()
    }
}

impl Origin {
    fn mend(&self, module: &Module<'_>) {
        if self.is_for_other_architecture {
            adopt::forget_processor(module);
        }
        if self.has_default_alignments {
            adopt::mend_default_alignments(module);
        }
    }
}
