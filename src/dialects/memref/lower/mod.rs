//! To the LLVM dialect.

mod access;
mod alloc;
mod atomic;
mod copy;
pub(crate) mod descriptor;
mod global;
mod index;
mod reshape;
pub(crate) mod stack;
mod types;
mod view;

use rayon::prelude::*;

pub(crate) use self::alloc::Library;
pub(crate) use self::index::{Index, fill};
pub(crate) use self::types::{Buffer, lower_type};
pub(super) use self::view::derive;
use super::key;
use crate::Diagnostic;
use crate::analysis::{Effect, Effects};
use crate::convert::hints::removed_by;
use crate::convert::{Attempt, Config, Old, Rewriter, Scope, Values, show};
use crate::dialects::func::lower::add_alias_scopes;
use crate::ir::{Attr, Body, OpRef, Opcode, Type, Value};

/// Every function passes a memref as a pointer to its data.
pub(crate) const BARE_POINTERS: &str = "use-bare-ptr-memref-call-conv";
/// Allocate with `aligned_alloc`, not with `malloc` and padding.
pub(crate) const ALIGNED_ALLOC: &str = "use-aligned-alloc";
/// Allocate with functions that the user supplies, not with the C library's.
pub(crate) const GENERIC_FUNCTIONS: &str = "use-generic-functions";

const NORMALIZE: &str = "--normalize-memrefs";

pub(crate) fn passes_bare_pointers(config: &Config, function_attrs: Attr) -> bool {
    config.is_on(BARE_POINTERS) || config.cx.entry(function_attrs, key::BARE_POINTER).is_some()
}

/// Whether an op does no more with a memref than to read its shape or to reach its elements.
pub(crate) fn only_accesses(op: OpRef<'_>, memref: Value) -> bool {
    let is_target = |kinds| Effects::of(op).targets(op, kinds).map(|mut targets| targets.any(|it| it == memref));
    matches!(op.opcode(), Opcode::MemRefDim | Opcode::MemRefRank | Opcode::MemRefPrefetch)
        || !op.opcode().is_llvm()
            && is_target(Effect::READ | Effect::WRITE) == Some(true)
            && is_target(Effect::FREE) == Some(false)
}

fn unsupported_layout(r: &Rewriter<'_>, old: &Old, ty: Type) -> Diagnostic {
    let message = format!("cannot lower '{}' of {}: its layout is not row-major", old.opcode.name(), show(r.cx, ty));
    Diagnostic::error(message).with_note(removed_by(NORMALIZE))
}

pub(super) fn survey(scope: &mut Scope<'_>, bodies: &[Body]) {
    stack::survey(scope, bodies);
    scope.learn(|scope| {
        alloc::MayPassBarePointers(bodies.par_iter().any(|body| alloc::may_pass_bare_pointers(body, scope)))
    });
}

pub(super) fn prepare(body: &mut Body, scope: &Scope<'_>) {
    stack::bound(body, scope);
    add_alias_scopes(body);
}

pub(super) fn lower(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let one = |value| Values::from_elem(value, 1);
    let none = |()| Values::new();
    let results = match old.opcode {
        Opcode::MemRefAlloc | Opcode::MemRefAlloca => alloc::allocate(r, old).map(one),
        Opcode::MemRefDealloc => alloc::free(r, old).map(none),
        Opcode::MemRefLoad => access::load(r, old).map(one),
        Opcode::MemRefStore => access::store(r, old).map(none),
        Opcode::MemRefCopy => copy::copy(r, old).map(none),
        Opcode::MemRefDim => access::dim(r, old).map(one),
        Opcode::MemRefRank => access::rank(r, old).map(one),
        Opcode::MemRefCast => view::cast(r, old).map(one),
        Opcode::MemRefSubView
        | Opcode::MemRefReinterpretCast
        | Opcode::MemRefExpandShape
        | Opcode::MemRefCollapseShape
        | Opcode::MemRefTranspose => view::restride(r, old).map(one),
        Opcode::MemRefView => view::typed_bytes(r, old).map(one),
        Opcode::MemRefReshape => reshape::reshape(r, old).map(one),
        Opcode::MemRefSpaceCast => reshape::space_cast(r, old).map(one),
        Opcode::MemRefAlignedPointer => view::aligned_pointer(r, old).map(one),
        Opcode::MemRefAssumeAlignment => view::assume_alignment(r, old).map(one),
        // LLVM can only be told that whole allocations differ, and these may be parts of one.
        Opcode::MemRefDistinct => Ok(old.operands.clone()),
        Opcode::MemRefAllocaScope => Ok(stack::inline_scope(r, old)),
        Opcode::MemRefPrefetch => access::prefetch(r, old).map(none),
        Opcode::MemRefAtomic => atomic::update(r, old).map(one),
        Opcode::MemRefGenericAtomic => atomic::generic_update(r, old).map(one),
        Opcode::MemRefMetadata => view::metadata(r, old),
        Opcode::MemRefGetGlobal => global::address(r, old).map(one),
        Opcode::MemRefGlobal => return global::define(r, old),
        _ => return Ok(()),
    }?;
    r.replace(old, &results);
    Ok(())
}
