//! The steps from the dialect to native code. The library runs them in a row; the command line puts more between them.

use std::borrow::Cow;
use std::io::{self, Write};

use inkwell::module::Module;

use super::machine::{self, Machine};
use super::{CompileOptions, Format, Session, write_bitcode, write_text};
use crate::llvm::{ExportOptions, export_unverified, read};
use crate::{Diagnostic, Result, ir, lower};

const TRIPLE: &str = "llvm.target_triple";
const LAYOUT: &str = "llvm.data_layout";

/// What [`compile`] makes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compiled {
    /// The contents of the output file.
    pub bytes: Vec<u8>,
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
        Ok(Compiled { bytes, warnings })
    })
}

fn text_attr(module: &ir::Module, name: &str) -> Option<String> {
    let bytes = module.context().as_bytes(module.attr(name)?)?;
    (!bytes.is_empty()).then(|| String::from_utf8_lossy(bytes).into_owned())
}

/// A target and the options, for one module.
pub(crate) struct Compiler<'a> {
    options: &'a CompileOptions,
    /// Absent when the module is only translated, and must not gain a triple or a layout.
    pub(super) machine: Option<Machine>,
    /// The module's own triple.
    made_for: Option<String>,
    index_width: Option<u32>,
}

impl<'a> Compiler<'a> {
    /// Chooses the target. If there is one, the module gets its triple and layout now, for our passes to see.
    pub(crate) fn new(
        module: &mut ir::Module,
        options: &'a CompileOptions,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self> {
        let target = &options.target;
        let made_for = text_attr(module, TRIPLE);
        let mut compiler = Self { options, machine: None, made_for, index_width: options.export.index_width };
        let is_asked_for = target.triple.is_some() || target.cpu.is_some() || !target.features.is_empty();
        let is_needed = matches!(options.format, Format::Assembly | Format::Object) || options.pipeline().is_some();
        if is_asked_for || is_needed {
            let triple = target.triple.as_deref().map(machine::normalize).or_else(|| compiler.made_for.clone());
            let machine = Machine::new(triple.unwrap_or_else(machine::host_triple), target, options.level);
            let machine = machine.map_err(|error| module.error([error]))?;
            warnings.extend(retarget(module, &machine).map(|warning| module.locate(warning)));
            compiler.index_width.get_or_insert(machine.index_width());
            compiler.machine = Some(machine);
        } else if compiler.index_width.is_none() {
            compiler.index_width = implied_index_width(module, options);
        }
        Ok(compiler)
    }

    pub(crate) fn index_width(&self) -> Option<u32> {
        self.index_width
    }

    /// Exports a module that has passed our verifier. The caller runs LLVM's.
    pub(crate) fn export<'ctx>(
        &self,
        module: ir::Module,
        session: &'ctx Session,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Module<'ctx>> {
        let options = ExportOptions { index_width: self.index_width, ..self.options.export.clone() };
        let exported = export_unverified(Cow::Owned(module), session.context(), &options)?;
        warnings.extend(exported.warnings);
        if let Some(machine) = &self.machine {
            machine.adopt(&exported.module, self.made_for.as_deref());
        }
        Ok(exported.module)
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
        let code = machine.emit(module, self.options.format)?;
        warnings.extend(session.take_diagnostics()?);
        Ok(out.write_all(&code))
    }
}

/// Gives the module the machine's triple and layout. The warning is about any that it had.
fn retarget(module: &mut ir::Module, machine: &Machine) -> Option<Diagnostic> {
    let (triple, layout) = (&machine.triple, machine.data_layout());
    let other_triple = text_attr(module, TRIPLE).filter(|own| machine::normalize(own) != machine::normalize(triple));
    let other_layout = text_attr(module, LAYOUT).filter(|own| *own != layout);
    for (name, text) in [(TRIPLE, triple), (LAYOUT, &layout)] {
        module.set_attr(name, Some(module.context().string_attr(text)));
    }
    let message = match (other_triple, other_layout) {
        (Some(own), _) => format!("overriding the module's target triple '{own}' with '{triple}'"),
        (None, own) => format!("overriding the module's data layout '{}' with the target's, '{layout}'", own?),
    };
    Some(Diagnostic::warning(message))
}

/// The width of `index` in a module that states a triple and no layout, so that its IR and its object agree.
fn implied_index_width(module: &ir::Module, options: &CompileOptions) -> Option<u32> {
    let triple = text_attr(module, TRIPLE)?;
    let states_layout = module.attr(LAYOUT).is_some() || module.attr("dlti.dl_spec").is_some();
    if states_layout || !lower::is_needed(module) {
        return None;
    }
    Machine::new(triple, &options.target, None).ok().map(|machine| machine.index_width())
}
