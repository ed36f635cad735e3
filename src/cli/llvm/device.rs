//! The `gpu.module`s of a file, each of which is compiled for its own target.
//!
//! Either the output is the code of one of them, or it is the host's, with those that it launches embedded.

use super::{export, hsaco, write};
use crate::cli::job::{Failure, Job};
use crate::dialects::gpu::device::{self, DeviceModule, Target};
use crate::ir::{Body, Module};
use crate::llvm::native::{Compiler, Session, triple};
use crate::llvm::{CompileOptions, Format, OptLevel};
use crate::{Diagnostic, Result, Source};

fn device_modules(module: &Module) -> impl Iterator<Item = DeviceModule<'_>> {
    module.bodies().iter().filter_map(|body| DeviceModule::of(body.root())).filter(|device| !device.is_empty())
}

/// Replaces a module with the contents of its `gpu.module`, if the options ask for GPU code or there is no other code.
/// What the options leave open, its target then settles.
pub(super) fn choose(job: &mut Job<'_>, module: &mut Module, options: &mut CompileOptions) -> Result<()> {
    let wanted = options.target.triple.as_deref().or(options.triple_of_format).filter(|wanted| triple::is_gpu(wanted));
    let has_host_code = module.bodies().iter().any(|body| DeviceModule::of(body.root()).is_none());
    if wanted.is_none() && has_host_code {
        return Ok(());
    }
    let mut candidates = Vec::new();
    for device in device_modules(module) {
        let targets = device.targets().map_err(|error| module.error([error]))?;
        let fits = |target: &&Target<'_>| wanted.is_none_or(|it| triple::same_architecture(it, &target.triple()));
        let target = targets.iter().find(fits).copied();
        if target.is_some() || targets.is_empty() {
            candidates.push((device, target));
        }
    }
    let (device, target) = match candidates[..] {
        [only] => only,
        [] => {
            let Some((other, wanted)) = device_modules(module).next().zip(wanted) else { return Ok(()) };
            return Err(
                module.error([Diagnostic::error(format!("no gpu.module has a target for '{wanted}'")).at(other.0)])
            );
        }
        [_, (second, _), ..] => {
            let error = Diagnostic::error("one output holds one gpu.module, and this is a second").at(second.0);
            return Err(module.error([error.with_note(Diagnostic::note("put each in a file of its own"))]));
        }
    };
    if let Some(target) = target {
        follow_target(job, module, device, target, options)?;
    }
    *module = device.extract(module, target);
    Ok(())
}

/// Adds what a target states to the options. Plain translation stays that.
fn follow_target(
    job: &mut Job<'_>,
    around: &Module,
    device: DeviceModule<'_>,
    target: Target<'_>,
    options: &mut CompileOptions,
) -> Result<()> {
    for flag in target.unused_flags() {
        let warning = Diagnostic::warning(format!(
            "the target's flag '{flag}' is for the vendor's tools, and has no effect here"
        ));
        job.diagnostics.push(around.locate(warning.at(device.0)));
    }
    for path in target.libraries() {
        options.libraries.push(Source::read(path)?);
    }
    if !options.needs_target() {
        return Ok(());
    }
    options.target.cpu.get_or_insert_with(|| target.chip());
    options.target.features.splice(..0, target.features());
    if matches!(options.format, Format::Assembly | Format::Object) && options.passes.is_none() {
        options.level.get_or_insert([OptLevel::O0, OptLevel::O1, OptLevel::O2, OptLevel::O3][target.level() as usize]);
    }
    Ok(())
}

/// Makes each `gpu.module` that the host's code launches a `gpu.binary`, and removes the others.
pub(super) fn embed(job: &mut Job<'_>, module: &mut Module) -> Result<(), Failure> {
    if device_modules(module).next().is_none() {
        return Ok(());
    }
    let (launched, mut binaries) = (device::launched(module), Vec::new());
    for device in device_modules(module) {
        if device.0.symbol_name().is_some_and(|name| launched.contains(&name)) {
            binaries.push(compile(job, module, device)?);
        } else {
            let warning = Diagnostic::warning("nothing launches this device code, so the host's code is without it");
            let hint = Diagnostic::note("an output that ends in .ptx or .hsaco compiles it");
            job.diagnostics.push(module.locate(warning.at(device.0).with_note(hint)));
        }
    }
    module.retain(|body| DeviceModule::of(body.root()).is_none_or(DeviceModule::is_empty));
    module.bodies.extend(binaries);
    Ok(())
}

/// PTX, which NVIDIA's driver compiles as it loads it, or a code object for AMD's.
fn compile(job: &mut Job<'_>, around: &Module, device: DeviceModule<'_>) -> Result<Body, Failure> {
    let targets = device.targets().map_err(|error| around.error([error]))?;
    let Some(&target) = targets.first() else {
        let error = Diagnostic::error("this device code is launched, but has no target").at(device.0);
        let hint = Diagnostic::note("add one, as in `gpu.module @kernels [#nvvm.target<chip = \"sm_80\">]`");
        return Err(around.error([error.with_note(hint)]).into());
    };
    let is_amd = triple::same_architecture(&target.triple(), triple::AMD);
    let mut options =
        CompileOptions { format: if is_amd { Format::Object } else { Format::Assembly }, ..Default::default() };
    follow_target(job, around, device, target, &mut options)?;
    let mut module = device.extract(around, Some(target));
    let (session, compiler) = (Session::new(), Compiler::new(&mut module, &options, &mut job.diagnostics)?);
    let built = export(job, vec![module], &compiler, &session)?;
    compiler.optimize(&built, &session, &mut job.diagnostics)?;
    let mut code = Vec::new();
    if is_amd {
        hsaco::make(job, &built, &compiler, &session, &mut code)?;
    } else {
        write(job, &built, &compiler, &session, &mut code)?;
    }
    Ok(device.binary(target, if is_amd { "bin" } else { "assembly" }, &code))
}
