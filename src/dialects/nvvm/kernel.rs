//! The attributes that make a function a kernel, and say how it is launched.

use super::key;
use crate::Diagnostic;
use crate::convert::{Attached, Attempt, Place, Rewriter, Translated};
use crate::dialects::llvm::{self, enums};
use crate::ir::def::Kind;
use crate::ir::{Attr, Context, OpRef, Opcode};
use crate::verify::{Verdict, Verifier, has_kind, require};

#[derive(Clone, Copy)]
enum Meaning {
    Kernel,
    /// Up to three extents, for LLVM's attribute of the same name.
    Extents,
    /// A number, for LLVM's attribute of this name.
    Limit(&'static str),
    BlocksAreClusters,
    GridConstant,
}

fn meaning(name: &[u8]) -> Option<Meaning> {
    Some(match name.strip_prefix(b"nvvm.")? {
        b"kernel" => Meaning::Kernel,
        b"maxntid" | b"reqntid" | b"cluster_dim" => Meaning::Extents,
        b"minctasm" => Meaning::Limit("nvvm.minctasm"),
        b"maxnreg" => Meaning::Limit("nvvm.maxnreg"),
        b"cluster_max_blocks" => Meaning::Limit("nvvm.maxclusterrank"),
        b"blocksareclusters" => Meaning::BlocksAreClusters,
        b"grid_constant" => Meaning::GridConstant,
        _ => return None,
    })
}

pub(super) fn verify(verifier: &Verifier<'_>, name: &[u8], value: Attr) -> Verdict {
    check_value(verifier.context(), name, value)
}

fn check_value(cx: &Context, name: &[u8], value: Attr) -> Verdict {
    let (fits, expected) = match meaning(name) {
        Some(Meaning::Extents) => {
            let is_array = has_kind(cx, value, &Kind::Numbers(32));
            (is_array && (1..=3).contains(&cx.numbers(value).len()), "an array of one to three i32")
        }
        Some(Meaning::Limit(_)) => (cx.as_i64(value).is_some(), "an integer"),
        Some(Meaning::GridConstant) => (value == Attr::UNIT, "a unit attribute"),
        _ => return Ok(()),
    };
    require!(fits, "attribute '{}' must be {expected}", name.escape_ascii());
    Ok(())
}

/// What an attribute needs beside it.
fn check_company(function: OpRef<'_>, meaning: Meaning, attached: &Attached<'_>) -> Verdict {
    let name = attached.name;
    match (meaning, attached.place) {
        (Meaning::BlocksAreClusters, _) => {
            let needed = [key::NVVM_REQNTID, key::NVVM_CLUSTER_DIM];
            require!(
                needed.iter().all(|&it| function.has_attr(it)),
                "'{name}' needs '{}' and '{}'",
                needed[0],
                needed[1]
            );
        }
        (Meaning::GridConstant, Place::Param(position)) => {
            require!(function.has_attr(key::NVVM_KERNEL), "'{name}' is only for the arguments of a kernel");
            let parameter = function.items_attr(llvm::key::ARG_ATTRS)[position];
            let is_by_value = function.context().entry(parameter, key::LLVM_BYVAL).is_some();
            require!(is_by_value, "'{name}' needs '{}' on the same argument", key::LLVM_BYVAL);
        }
        _ => {}
    }
    Ok(())
}

pub(super) fn lower(r: &mut Rewriter<'_>, attached: &Attached<'_>) -> Attempt<Translated> {
    let (cx, &Attached { op, place, name, value, .. }) = (r.cx, attached);
    let function = r.read().op(op);
    let Some(meaning) = meaning(name.as_bytes()).filter(|_| function.opcode() == Opcode::Func) else {
        return Ok(Translated::No);
    };
    check_value(cx, name.as_bytes(), value).map_err(Diagnostic::error)?;
    check_company(function, meaning, attached).map_err(Diagnostic::error)?;
    match (meaning, place) {
        (Meaning::Kernel, Place::Op) => {
            let conventions = &enums::CALLING_CONVENTION;
            let kernel = conventions.value(b"ptx_kernelcc").and_then(|number| conventions.attr(cx, number));
            r.body().set_attr(op, llvm::key::CCONV, kernel);
        }
        (Meaning::Extents, Place::Op) => {
            let extents: Vec<_> = cx.numbers(value).iter().map(i64::to_string).collect();
            r.add_passthrough(op, name, Some(&extents.join(",")));
        }
        (Meaning::Limit(name), Place::Op) => {
            r.add_passthrough(op, name, cx.as_i64(value).map(|limit| limit.to_string()).as_deref());
        }
        (Meaning::BlocksAreClusters, Place::Op) => r.add_passthrough(op, name, None),
        (Meaning::GridConstant, Place::Param(position)) => {
            let others = cx.entry(function.items_attr(llvm::key::ARG_ATTRS)[position], llvm::key::RT_ATTRS);
            let general = cx.with_entry(others.unwrap_or(Attr::EMPTY_DICT), name, Some(cx.string_attr("")));
            attached.set_beside(r.body(), llvm::key::RT_ATTRS, Some(general));
        }
        _ => return Ok(Translated::No),
    }
    Ok(Translated::Yes)
}
