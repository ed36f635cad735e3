//! What the ops do besides defining their results, and how their branches and constants are to be read.

use super::enums;
use crate::analysis::{self, Branch, Denotes, Effects, Flow, Literal, Return, Speculate};
use crate::dialects::llvm::key;
use crate::ir::{Attr, OpRef, Opcode, Str, Value};

const UNORDERED: i64 = 1;

pub(super) const EFFECTS: Effects = Effects::computed(effects);
pub(super) const SPECULATE: Speculate = Speculate(is_always_defined);
pub(super) const BRANCH: Branch = Branch { jump: Opcode::Br, loop_hints };
/// For a `select` of any dialect.
pub(crate) const SELECT: Flow = Flow::Choice(|op, paths| {
    for (condition, operand) in [(true, 1), (false, 2)] {
        if paths.may_be(op.operands()[0], condition) {
            paths.add(&op.operands()[operand..=operand], op.results());
        }
    }
});
pub(super) const RETURN: Return = Return {
    is_tied_to: |call| enums::TAIL_CALL.keyword(enums::TAIL_CALL.of(call, key::TAIL_CALL_KIND)) == Some("musttail"),
};
pub(super) const DENOTES: Denotes = Denotes(|op| match op.opcode() {
    Opcode::Poison if !op.has_attr(key::RT_ZERO) => Some(Literal::Poison),
    Opcode::Poison | Opcode::Zero => Some(Literal::Zero),
    Opcode::Undef => Some(Literal::Undef),
    _ => None,
});

fn effects(op: OpRef<'_>) -> Effects {
    use Opcode as O;
    const NONE: Effects = Effects::NONE;
    let is_ordered = || op.has_attr(key::VOLATILE) || enums::ORDERING.of(op, key::ORDERING) > UNORDERED;
    let is_volatile = || op.attr(key::IS_VOLATILE) == Some(Attr::TRUE);
    match op.opcode() {
        // An operand bundle may mean anything.
        _ if op.has_attr(key::RT_OP_BUNDLE_SIZES) => Effects::UNKNOWN,
        O::Load if !is_ordered() => NONE.reading(0),
        O::Store if !is_ordered() => NONE.writing(1),
        O::MaskedLoad | O::MaskedGather | O::ExpandLoad | O::VpLoad | O::VpStridedLoad => NONE.reading(0),
        O::MaskedStore | O::MaskedScatter | O::CompressStore | O::VpStore | O::VpStridedStore => NONE.writing(1),
        O::Memset | O::MemsetInline if !is_volatile() => NONE.writing(0),
        O::Memcpy | O::MemcpyInline | O::Memmove if !is_volatile() => NONE.writing(0).reading(1),
        O::LifetimeStart | O::LifetimeEnd => NONE.writing(0),
        O::Alloca if !op.has_attr(key::INALLOCA) => NONE.allocating_on_stack(),
        O::VScale => NONE,
        O::Assume | O::BlockTag | O::NoAliasScopeDecl => NONE.staying(),
        // A coroutine may resume on another thread.
        O::ThreadLocalAddress => NONE.reading_anything(),
        O::InlineAsm if is_plain_assembly(op) => NONE.reading_anything(),
        // These read the rounding mode and may have to raise exceptions, though MLIR calls them pure.
        O::ConstrainedFpExt | O::ConstrainedFpTrunc | O::ConstrainedSiToFp | O::ConstrainedUiToFp => {
            match enums::FP_EXCEPTIONS.keyword(enums::FP_EXCEPTIONS.of(op, key::FP_EXCEPTION_BEHAVIOR)) {
                Some("strict") => Effects::UNKNOWN,
                _ => NONE.reading_anything(),
            }
        }
        _ => Effects::implied(op),
    }
}

/// Whether inline assembly only computes its results. Like any call, it may write memory unless it says otherwise.
fn is_plain_assembly(op: OpRef<'_>) -> bool {
    let cx = op.context();
    let stated = |name| cx.entry(op.attr(key::RT_ATTRS)?, name);
    let only_reads = |&(_, access): &(Str, Attr)| matches!(cx.as_bytes(access), Some(b"none" | b"read"));
    stated(key::MEMORY).is_some_and(|memory| cx.entries(memory).iter().all(only_reads))
        && op.result().is_some()
        && stated(key::CONVERGENT).is_none()
        && !op.has_attr(key::HAS_SIDE_EFFECTS)
        && !op.has_attr(key::RT_UNWIND)
}

fn is_always_defined(op: OpRef<'_>) -> bool {
    use Opcode as O;
    // These may make a promise, such as `noundef`, that holds only where the op is now.
    let promises = [key::RT_ATTRS, key::RT_ARG_ATTRS, key::RT_RES_ATTRS, key::RT_MD, key::DEREFERENCEABLE];
    !promises.into_iter().any(|key| op.has_attr(key))
        && match op.opcode() {
            O::UDiv | O::URem | O::SDiv | O::SRem => is_safe_divisor(op, op.operands()[1]),
            O::VpUDiv | O::VpURem | O::VpSDiv | O::VpSRem | O::AsMetadata | O::IsConstant | O::SsaCopy => false,
            // The others that take a length of their own are undefined if it is too long.
            opcode => !opcode.name().starts_with("llvm.intr.vp."),
        }
}

/// Whether no division by a value is undefined.
pub(crate) fn is_safe_divisor(op: OpRef<'_>, divisor: Value) -> bool {
    analysis::scalar(op.body(), divisor).is_some_and(|divisor| !divisor.is_zero() && divisor.to_i64() != Some(-1))
}

/// What a branch says about its loop. The rest, such as weights, is about a choice that is no longer made.
pub(crate) fn loop_hints(op: OpRef<'_>) -> Attr {
    let cx = op.context();
    let id = op.attr(key::RT_MD).and_then(|attachments| cx.entry(attachments, key::LLVM_LOOP));
    let attrs = cx.with_entry(Attr::EMPTY_DICT, key::RT_MD, id.map(|id| cx.dict_attr([(key::LLVM_LOOP, id)])));
    cx.with_entry(attrs, key::LOOP_ANNOTATION, op.attr(key::LOOP_ANNOTATION))
}
