//! The steps from the dialect to native code. The library runs them in a row; the command line puts more between them.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};
use std::io::{self, Write};

use inkwell::module::Module;

use super::generate::Generation;
use super::machine::{Code, Machine};
use super::places::{self, Places};
use super::plan::Plan;
use super::{CompileOptions, Format, Linker, Session, adopt, link, ptx, triple, write_bitcode, write_text};
use crate::ir::target::LAYOUT;
use crate::llvm::export::{Trace, Traced};
use crate::llvm::{ExportOptions, export_unverified, read};
use crate::{Diagnostic, Error, Result, Severity, ir};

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
/// LLVM's back ends report what a processor lacks by a fatal error. To return that as an error, the first call sets
/// LLVM's process-wide handler of fatal errors, and each such error leaves the back end's memory and a sleeping thread.
pub fn compile(module: &ir::Module, options: &CompileOptions) -> Result<Compiled> {
    let mut warnings = crate::verify(module)?;
    let mut module = module.clone();
    let compiler = Compiler::new(&mut module, options, &mut warnings)?;
    read::with_large_stack(|| {
        let session = Session::new();
        let module = compiler.build(module, &session, &mut warnings)?;
        let mut bytes = Vec::new();
        compiler.write(&module, &session, &mut bytes, &mut warnings)?.expect("a vector takes any bytes");
        Ok(Compiled { bytes, split_dwarf: compiler.split_dwarf().to_vec(), warnings })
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
    pub(super) options: &'a CompileOptions,
    /// Absent when the module is only translated, and must not gain a triple or a layout.
    pub(super) machine: Option<Machine>,
    /// One for each module, in their order.
    origins: Vec<Origin>,
    pub(super) places: Places,
    /// Whether the module's debug info is ours, and only there to give remarks their places.
    has_numbered_lines: Cell<bool>,
    split_dwarf: OnceCell<Vec<u8>>,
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

    /// The same for modules that are to be linked. There is at least one if the options need a target.
    pub(crate) fn for_modules(
        modules: &mut [ir::Module],
        options: &'a CompileOptions,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self> {
        let lacks_layout = |module: &ir::Module| module.is_imported() && module.attr(LAYOUT).is_none();
        let lack_layouts: Vec<_> = modules.iter().map(lacks_layout).collect();
        if !options.target.names_triple() && modules.len() > 1 {
            link::share_target(modules)?;
        }
        let mut compiler = Self {
            options,
            machine: None,
            origins: Vec::new(),
            places: Places::default(),
            has_numbered_lines: Cell::new(false),
            split_dwarf: OnceCell::new(),
        };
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
            let source = module.source.clone();
            let file = source.as_ref().map_or("", |source| source.name()).to_owned();
            let trace = Trace { what: self.traced(), taken: self.places.len() };
            let is_for_object = self.options.format == Format::Object;
            let options = ExportOptions { trace, is_for_object, ..self.options.export.clone() };
            let part = export_unverified(Cow::Owned(module), session.context(), &options)?;
            self.places.add(part.places, source);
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
            if self.makes_code() && triple::same_architecture(&machine.triple, triple::AMD) {
                warnings.extend(link::supply_amd_sizes(&whole, &file, session)?);
            }
            warnings.extend(adopt::set_processor(&whole, &machine.asked));
            machine.adopt(&whole)?;
            if self.follows_code_model() {
                machine.follow_code_model(&whole);
            }
        }
        if self.traced() == Traced::Everything {
            self.has_numbered_lines.set(!places::has_debug_info(&whole));
            if self.has_numbered_lines.get() {
                places::turn_numbers_into_lines(&whole);
            }
        }
        Ok(whole)
    }

    /// Whether the options or the exported module name a processor for all of the code.
    pub(crate) fn has_processor(&self) -> bool {
        self.machine.as_ref().is_some_and(|machine| !machine.plan().cpu.is_empty())
    }

    /// A code model that a module states is for its own architecture.
    pub(super) fn follows_code_model(&self) -> bool {
        !self.origins.iter().any(|origin| origin.is_for_other_architecture)
    }

    fn makes_code(&self) -> bool {
        matches!(self.options.format, Format::Assembly | Format::Object)
    }

    fn traced(&self) -> Traced {
        match self.machine {
            Some(_) if self.options.has_remarks && (self.makes_code() || self.options.pipeline().is_some()) => {
                Traced::Everything
            }
            Some(_) if self.makes_code() => Traced::SpecialCalls,
            _ => Traced::Nothing,
        }
    }

    /// LLVM makes a few remarks unasked.
    fn pass_on(&self, mut messages: Vec<Diagnostic>, warnings: &mut Vec<Diagnostic>) -> Result<()> {
        messages.retain(|message| self.options.has_remarks || message.severity != Severity::Remark);
        if messages.iter().any(|message| message.severity == Severity::Error) {
            return Err(Error::new(messages));
        }
        warnings.extend(messages);
        Ok(())
    }

    /// Runs LLVM's pipeline, if the options ask for one.
    pub(crate) fn optimize(
        &self,
        module: &Module<'_>,
        session: &Session,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<()> {
        if let (Some(machine), Some(pipeline)) = (&self.machine, self.options.pipeline()) {
            machine.run_passes(module, &pipeline, &self.options.plugins)?;
            self.pass_on(session.take_located(&self.places), warnings)?;
            if self.traced() == Traced::Everything && !self.makes_code() {
                places::remove_numbers(module);
                if self.has_numbered_lines.get() {
                    module.strip_debug_info();
                }
            }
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
        Ok(match self.options.format {
            Format::Bitcode => write_bitcode(module, out),
            Format::Text => write_text(module, out),
            Format::Assembly | Format::Object => out.write_all(&self.generate(module, session, warnings)?),
        })
    }

    /// Makes assembly or an object, which changes the module.
    pub(crate) fn generate(
        &self,
        module: &Module<'_>,
        session: &Session,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Vec<u8>> {
        let machine = self.machine.as_ref().expect("native code has a target");
        let generation = Generation { module, session, machine, format: self.options.format, places: &self.places };
        let is_ptx = triple::family(&machine.triple) == "nvvm" && self.options.format == Format::Assembly;
        let (Code { bytes, split_dwarf }, messages) =
            if is_ptx { ptx::generate(&generation) } else { generation.run() }?;
        self.pass_on(messages, warnings)?;
        self.split_dwarf.get_or_init(|| split_dwarf);
        Ok(bytes)
    }

    /// The debug info that [`Self::write`] has left out of its first object.
    pub(crate) fn split_dwarf(&self) -> &[u8] {
        self.split_dwarf.get().map_or(&[], Vec::as_slice)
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
