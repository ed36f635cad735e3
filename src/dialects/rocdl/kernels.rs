//! The `rocdl.*` attributes of functions and of memory accesses, as LLVM's attributes and metadata.

use super::key;
use crate::convert::{Attached, Attempt, LowerAttr, Place, Rewriter, Translated};
use crate::dialects::llvm::as_intrinsic::with_attachment;
use crate::dialects::llvm::emit::case;
use crate::dialects::llvm::{self, enums};
use crate::ir::{Attr, Key, Op, Opcode};

const FLAT_SIZE: &str = "amdgpu-flat-work-group-size";
const UNIFORM: &str = "uniform-work-group-size";

/// The most threads in a work group of a kernel that does not say.
const DEFAULT_GROUP_SIZE: i64 = 256;

/// The attributes of an access, each with the kind of metadata that it stands for.
const MARKS: [(Key, &str); 4] = [
    (key::IGNORE_DENORMAL_MODE, "amdgpu.ignore.denormal.mode"),
    (key::LAST_USE, "amdgpu.last.use"),
    (key::NO_FINE_GRAINED_MEMORY, "amdgpu.no.fine.grained.memory"),
    (key::NO_REMOTE_MEMORY, "amdgpu.no.remote.memory"),
];

pub(super) const ATTRIBUTE: LowerAttr = LowerAttr(|r, attached| match attached.place {
    Place::Op if r.read().op(attached.op).opcode() == Opcode::Func => of_function(r, attached),
    Place::Op => Ok(of_instruction(r, attached)),
    _ => Ok(Translated::No),
});

fn of_instruction(r: &mut Rewriter<'_>, attached: &Attached<'_>) -> Translated {
    let Some((_, kind)) = MARKS.iter().find(|mark| mark.0.name() == attached.name) else { return Translated::No };
    let attrs = with_attachment(r.cx, r.read().op(attached.op).attrs(), kind, Attr::UNIT);
    r.body().set_attrs(attached.op, attrs);
    Translated::Yes
}

/// The attributes come in the order of their names, so a later one wins, as it does in MLIR.
fn of_function(
    r: &mut Rewriter<'_>,
    &Attached { op: function, name, value, .. }: &Attached<'_>,
) -> Attempt<Translated> {
    let (cx, is) = (r.cx, |key: Key| key.name() == name);
    let (number, truth) = (cx.as_i64(value).unwrap_or(0), (value == Attr::TRUE).to_string());
    match () {
        () if is(key::KERNEL) => make_kernel(r, function),
        () if is(key::FLAT_WORK_GROUP_SIZE) => set(r, function, FLAT_SIZE, cx.as_bytes(value).unwrap_or_default()),
        () if is(key::MAX_FLAT_WORK_GROUP_SIZE) => set(r, function, FLAT_SIZE, format!("1,{number}")),
        () if is(key::WAVES_PER_EU) => set(r, function, "amdgpu-waves-per-eu", number.to_string()),
        () if is(key::UNIFORM_WORK_GROUP_SIZE) => set(r, function, UNIFORM, truth),
        () if is(key::UNSAFE_FP_ATOMICS) => set(r, function, "amdgpu-unsafe-fp-atomics", truth),
        () if is(key::REQD_WORK_GROUP_SIZE) => {
            r.body().set_attr(function, llvm::key::REQD_WORK_GROUP_SIZE, Some(value))
        }
        () => return Ok(Translated::No),
    }
    Ok(Translated::Yes)
}

fn make_kernel(r: &mut Rewriter<'_>, function: Op) {
    let convention = case(r.cx, &enums::CALLING_CONVENTION, "amdgpu_kernelcc");
    r.body().set_attr(function, llvm::key::CCONV, convention);
    // Code for a smaller group than the one that the kernel demands might use too many registers to launch.
    let demanded = r.read().op(function).numbers_attr(key::REQD_WORK_GROUP_SIZE).iter();
    let most = demanded.fold(1_i64, |threads, &side| threads.saturating_mul(side)).max(DEFAULT_GROUP_SIZE);
    for (name, default) in [(FLAT_SIZE, format!("1,{most}")), (UNIFORM, "true".into())] {
        if passed_through(r, function).iter().all(|&item| !is_named(r, item, name)) {
            set(r, function, name, default);
        }
    }
}

fn passed_through<'r>(r: &'r Rewriter<'_>, function: Op) -> &'r [Attr] {
    r.read().op(function).items_attr(llvm::key::PASSTHROUGH)
}

fn is_named(r: &Rewriter<'_>, item: Attr, name: &str) -> bool {
    r.cx.as_bytes(r.cx.items(item).first().copied().unwrap_or(item)) == Some(name.as_bytes())
}

/// Gives a function one of LLVM's attributes, in place of any of that name.
fn set(r: &mut Rewriter<'_>, function: Op, name: &str, value: impl AsRef<[u8]>) {
    let new = r.cx.array_attr([r.cx.string_attr(name), r.cx.string_attr(value)]);
    let others = passed_through(r, function).iter().copied().filter(|&item| !is_named(r, item, name));
    let all = r.cx.array_attr(others.chain([new]));
    r.body().set_attr(function, llvm::key::PASSTHROUGH, Some(all));
}
