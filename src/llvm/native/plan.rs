//! The one target of a compilation. The order is: the options, the module's own statements, what its triple implies,
//! the host.

use inkwell::module::Module;
use inkwell::targets::TargetMachine;

use super::{CompileOptions, ExceptionModel, FloatAbi, OptLevel, TargetOptions, implied, ptx, triple};
use crate::Diagnostic;
use crate::ir::target::{LAYOUT, TRIPLE, statement};
use crate::ir::{self, DataLayout};

/// The ABIs of each family of architectures that has several.
const ABIS: &[(&str, &str)] = &[
    ("aarch64", "aapcs aapcs-soft darwinpcs pauthtest"),
    ("arm", "aapcs aapcs-linux aapcs16 apcs-gnu"),
    ("loongarch", "ilp32s ilp32f ilp32d lp64s lp64f lp64d"),
    ("mips", "o32 n32 n64"),
    ("ppc", "elfv1 elfv2"),
    ("riscv", "ilp32 ilp32f ilp32d ilp32e lp64 lp64f lp64d lp64e"),
    ("wasm", "mvp experimental-mv"),
];

/// All that it takes to make a target machine, on any thread.
#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pub triple: String,
    /// Empty for the target's usual one, as are `cpu` and `features`.
    pub abi: String,
    pub cpu: String,
    pub features: String,
    pub float_abi: Option<FloatAbi>,
    pub exception_model: Option<ExceptionModel>,
    pub level: Option<OptLevel>,
    /// What the user asked for.
    pub options: TargetOptions,
    /// Whether it has what the module implies, so that a part of the module cannot change it.
    pub is_settled: bool,
}

/// LLVM would only warn of a name that it does not know, and compile for something else.
fn require_known(what: &str, name: &str, known: &str, triple: &str) -> Result<(), Diagnostic> {
    if known.lines().any(|line| line == name) {
        return Ok(());
    }
    let hint = match known.lines().min_by_key(|line| strsim::damerau_levenshtein(line, name)) {
        Some(near) if strsim::damerau_levenshtein(near, name) <= 2 => format!("did you mean '{near}'?"),
        Some(_) => format!("the choices are {}", known.replace('\n', ", ")),
        None => "this target has none to choose from".to_owned(),
    };
    Err(Diagnostic::error(format!("unknown {what} '{name}' for the target '{triple}'"))
        .with_note(Diagnostic::note(hint)))
}

pub(super) fn unknown_target(triple: &str) -> Diagnostic {
    let names: Vec<_> = triple::architectures().into_iter().map(|(name, _)| name).collect();
    let hint = Diagnostic::note(format!("this LLVM compiles for {}", names.join(", ")));
    Diagnostic::error(format!("unknown target '{triple}'")).with_note(hint)
}

/// The processor and the features, as LLVM wants them.
fn processor(triple: &str, options: &TargetOptions) -> Result<(String, String), Diagnostic> {
    let (known_cpus, known_features) = triple::processors_and_features(triple).ok_or_else(|| unknown_target(triple))?;
    let mut features = Vec::new();
    let cpu = match options.cpu.as_deref() {
        None => String::new(),
        Some("native") if !triple::same_architecture(triple, &triple::host_triple()) => {
            return Err(Diagnostic::error(format!(
                "the CPU 'native' is this machine's, not one for the target '{triple}'"
            )));
        }
        Some("native") => {
            features
                .extend(TargetMachine::get_host_cpu_features().to_string().split_terminator(',').map(str::to_owned));
            TargetMachine::get_host_cpu_name().to_string()
        }
        Some(cpu) => require_known("CPU", cpu, &known_cpus, triple).map(|()| cpu.to_owned())?,
    };
    for feature in options.features.iter().map(|feature| feature.trim().to_lowercase()).filter(|it| !it.is_empty()) {
        let name = feature.strip_prefix(['+', '-']);
        require_known("feature", name.unwrap_or(&feature), &known_features, triple)?;
        features.push(if name.is_some() { feature } else { format!("+{feature}") });
    }
    Ok((cpu, features.join(",")))
}

/// The ABI that is asked for, or else the one that has the module's layout.
fn abi(triple: &str, options: &TargetOptions, stated_layout: Option<String>) -> Result<String, Diagnostic> {
    let family = triple::family(triple);
    let known = ABIS.iter().find(|row| row.0 == family).map_or("", |row| row.1);
    if let Some(abi) = &options.abi {
        return require_known("ABI", abi, &known.replace(' ', "\n"), triple).map(|()| abi.clone());
    }
    let is_64_bit = triple::architecture(triple).contains("64");
    let fits_width = |abi: &&str| !abi.starts_with(if is_64_bit { "ilp32" } else { "lp64" });
    let mut candidates = [""].into_iter().chain(known.split(' ')).filter(fits_width);
    let found = stated_layout.and_then(|stated| candidates.find(|abi| triple::layout(triple, abi) == stated));
    Ok(found.unwrap_or_default().to_owned())
}

/// `base`, with one of the architectures that `llc -march` knows in place of its own.
fn with_architecture(base: String, name: &str) -> Result<String, Diagnostic> {
    let architecture = match name {
        "x86-64" => "x86_64",
        "x86" => "i386",
        _ => name,
    };
    if triple::processors_and_features(architecture).is_none() {
        return Err(unknown_target(name));
    }
    let rest = base.split_once('-').map_or("", |(_, rest)| rest);
    Ok(match [&base, triple::NVIDIA, triple::AMD].into_iter().find(|it| triple::same_architecture(it, architecture)) {
        Some(fitting) => fitting.to_owned(),
        None => triple::normalize(&format!("{architecture}-{rest}")),
    })
}

fn choose_triple(module: &ir::Module, options: &CompileOptions) -> Result<String, Diagnostic> {
    let target = &options.target;
    let stated = target.triple.as_deref().map(triple::normalize).or_else(|| module.triple());
    let mut triple = stated
        .or_else(|| module.implied_triple().or(options.triple_of_format).map(str::to_owned))
        .unwrap_or_else(triple::host_triple);
    if let Some(name) = &target.architecture {
        triple = with_architecture(triple, name)?;
    }
    match options.triple_of_format {
        Some(needed) if triple::family(needed) != triple::family(&triple) => {
            let message = format!("this kind of output is for '{needed}', but the target is '{triple}'");
            Err(Diagnostic::error(message).with_note(Diagnostic::note("--target replaces the module's own target")))
        }
        _ => Ok(triple),
    }
}

impl Plan {
    pub(super) fn new(module: &ir::Module, options: &CompileOptions) -> Result<Self, Diagnostic> {
        let target = &options.target;
        let triple = choose_triple(module, options)?;
        let (cpu, features) = processor(&triple, target)?;
        let abi = abi(&triple, target, statement(module.context(), module.attrs, LAYOUT))?;
        let (float_abi, exception_model) = (target.float_abi, target.exception_model);
        Ok(Self {
            triple,
            abi,
            cpu,
            features,
            float_abi,
            exception_model,
            level: options.level,
            options: target.clone(),
            is_settled: false,
        })
    }

    /// Gives a module the triple and the layout. Returns a warning if it had others, and fails if the layout that it
    /// states gives it another meaning and the user has not asked for that.
    pub(super) fn retarget(&self, module: &mut ir::Module) -> Result<Option<Diagnostic>, Diagnostic> {
        let (cx, triple) = (module.context().clone(), &self.triple);
        let layout = triple::layout(triple, &self.abi);
        let other_triple = module.triple().filter(|own| triple::normalize(own) != triple::normalize(triple));
        // MLIR's own layout for AMD's GPUs lacks only the part that names ELF.
        let is_other = |own: &String| *own != layout && *own != layout.replace("-m:e-", "-");
        let other_layout = statement(&cx, module.attrs, LAYOUT).map(|own| Some(own).filter(is_other));
        let conflict = || DataLayout::of(module).conflict(&DataLayout::parse(&cx, &layout), module);
        let (other_layout, conflict) = match other_layout {
            Some(None) => (None, None),
            Some(own) => (own, conflict()),
            None => cx.layout_spec(module.attrs).and_then(|own| Some((own, conflict()?))).unzip(),
        };
        if let Some(conflict) = conflict.filter(|_| !self.options.names_triple() && self.options.abi.is_none()) {
            let message = format!("the module's data layout is not that of the target '{triple}': {conflict}");
            let advice =
                "state the triple that the layout is for, or name a target with --target to replace the layout";
            return Err(Diagnostic::error(message).with_note(Diagnostic::note(advice)));
        }
        for (name, text) in [(TRIPLE, triple), (LAYOUT, &layout)] {
            module.set_attr(name, Some(cx.string_attr(text)));
        }
        let message = match (other_triple, other_layout) {
            (Some(own), None) => format!("overriding the module's target triple '{own}' with '{triple}'"),
            (Some(own), _) => format!("overriding the module's target triple '{own}' with '{triple}', and its layout"),
            (None, Some(own)) => format!("overriding the module's data layout '{own}' with the target's, '{layout}'"),
            (None, None) => return Ok(None),
        };
        Ok(Some(Diagnostic::warning(message)))
    }

    /// Fills in what the options leave open and the module's code implies.
    pub(super) fn following(&self, module: &Module<'_>) -> Result<Self, Diagnostic> {
        if self.is_settled {
            return Ok(self.clone());
        }
        let (mut plan, family) = (Self { is_settled: true, ..self.clone() }, triple::family(&self.triple));
        if let Some(stated) = implied::abi(module) {
            if self.options.abi.as_ref().is_some_and(|asked| *asked != stated) {
                return Err(Diagnostic::error(format!("the module is for the ABI '{stated}', not '{}'", self.abi)));
            }
            if ABIS.iter().any(|row| row.0 == family && row.1.split(' ').any(|known| known == stated)) {
                plan.abi = stated;
            }
        }
        if family == "riscv" && self.cpu.is_empty() && self.features.is_empty() {
            plan.features = implied::riscv_features(&plan.abi).to_owned();
        }
        // These back ends do not ask each function.
        if let Some((cpu, features)) = triple::is_gpu(&self.triple).then(|| implied::processor(module)).flatten() {
            plan.cpu = cpu;
            plan.features = features;
        }
        if family == "nvvm" {
            ptx::check(&plan)?;
        }
        if family == "arm" {
            plan.float_abi = self.float_abi.or_else(|| implied::arm_float_abi(module));
        }
        plan.exception_model = self.exception_model.or_else(|| implied::exception_model(module, &self.triple));
        Ok(plan)
    }
}
