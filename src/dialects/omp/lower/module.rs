//! The dialect's attributes on modules, functions and globals.

use crate::Diagnostic;
use crate::convert::{Attached, Attempt, LowerAttr, LowerModuleAttr, Place, Rewriter, Translated};
use crate::dialects::llvm::emit::case;
use crate::dialects::llvm::{enums, key as llvm_key};
use crate::dialects::omp::attributes::DEVICE_TYPE;
use crate::dialects::omp::key;
use crate::ir::{Attr, Context, Module, NewOp, Opcode, Type};

/// The parameters of `#omp.flags` that become constants for a device's runtime to read.
const RUNTIME_FLAGS: [&str; 5] = [
    "debug_kind",
    "assume_teams_oversubscription",
    "assume_threads_oversubscription",
    "assume_no_thread_state",
    "assume_no_nested_parallelism",
];

const DEFAULT_DEVICE_VERSION: u64 = 50;

pub(crate) const ATTRIBUTE: LowerAttr = LowerAttr(declare_target);
pub(crate) const MODULE_ATTRIBUTE: LowerModuleAttr = LowerModuleAttr(translate);

/// The error for a module that is compiled for a device, or for a host that has some.
pub(super) fn offloading(cx: &Context, attrs: Attr) -> Option<Diagnostic> {
    let is_set = |value| value == Attr::TRUE || !cx.items(value).is_empty();
    let mut names = [key::IS_TARGET_DEVICE, key::IS_GPU, key::TARGET_TRIPLES].into_iter();
    let name = names.find(|&name| cx.entry(attrs, name).is_some_and(is_set))?;
    let advice = Diagnostic::note("without Flang's --offload-arch or -fopenmp-targets, target regions run on the host");
    Some(
        Diagnostic::error(format!("offloading to a device is not supported, and the module sets '{name}'"))
            .with_note(advice),
    )
}

fn translate(module: &mut Module, name: &str, value: Attr) -> Attempt<Translated> {
    let cx = module.context().clone();
    if let Some(reason) = offloading(&cx, module.attrs) {
        return Err(reason);
    }
    let number = |parameter: &str| cx.entry(value, parameter).and_then(|number| cx.as_u64(number));
    let holds_its_kind = cx.dialect_attr_name(value) == Some(name);
    if name == key::VERSION.name() && holds_its_kind {
        add_flag(module, "openmp", number("version").unwrap_or(0));
    } else if name == key::FLAGS.name() && holds_its_kind {
        add_flag(module, "openmp-device", number("openmp_device_version").unwrap_or(DEFAULT_DEVICE_VERSION));
        for flag in RUNTIME_FLAGS.into_iter().filter(|_| number("no_gpu_lib").is_none()) {
            add_runtime_flag(module, flag, number(flag).unwrap_or(0));
        }
    } else {
        // A host with no device meets every requirement.
        let inert = [key::IS_TARGET_DEVICE, key::IS_GPU, key::TARGET_TRIPLES, key::HOST_IR_FILEPATH, key::REQUIRES];
        if !inert.iter().any(|key| key.name() == name) {
            return Ok(Translated::No);
        }
    }
    Ok(Translated::Yes)
}

fn add_flag(module: &mut Module, name: &str, value: u64) {
    let cx = module.context().clone();
    let parameters = [
        ("behavior", cx.keyword_attr("max")),
        ("key", cx.string_attr(name)),
        ("value", cx.int_attr(Type::I32, value as i64)),
    ];
    let flags = cx.array_attr([cx.dialect_attr("llvm.mlir.module_flag", parameters)]);
    module.add(NewOp::new(Opcode::ModuleFlags).attrs(cx.dict_attr([(llvm_key::FLAGS, flags)])));
}

fn add_runtime_flag(module: &mut Module, flag: &str, value: u64) {
    let cx = module.context().clone();
    let global = module.add_global(format!("__omp_rtl_{flag}"), Type::I32, Some(cx.int_attr(Type::I32, value as i64)));
    let root = global.root().id();
    global.set_attr(root, llvm_key::CONSTANT, Some(Attr::UNIT));
    global.set_attr(root, llvm_key::LINKAGE, case(&cx, &enums::LINKAGE, "weak_odr"));
    global.set_attr(root, llvm_key::VISIBILITY, case(&cx, &enums::VISIBILITY, "hidden"));
}

/// That a symbol is also for devices changes nothing. A function that is only for them is not offered to other objects,
/// but stays for the target regions here.
fn declare_target(r: &mut Rewriter<'_>, attached: &Attached<'_>) -> Attempt<Translated> {
    if attached.name != key::DECLARE_TARGET.name() || attached.place != Place::Op {
        return Ok(Translated::No);
    }
    let (cx, op) = (r.cx, r.read().op(attached.op));
    let is_for_devices = cx.entry(attached.value, "device_type") == case(cx, &DEVICE_TYPE, "nohost");
    if is_for_devices && op.opcode() == Opcode::Func && op.blocks().next().is_some() {
        r.body().set_attr(attached.op, llvm_key::LINKAGE, case(cx, &enums::LINKAGE, "internal"));
        r.body().set_attr(attached.op, llvm_key::VISIBILITY, None);
    }
    Ok(Translated::Yes)
}
