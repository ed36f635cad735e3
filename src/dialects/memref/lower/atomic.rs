//! Atomic updates. Each gives the value that the element had before.

use smallvec::smallvec;

use super::access::element;
use crate::Diagnostic;
use crate::convert::{Attempt, Old, Rewriter, show};
use crate::dialects::arith::Combiner;
use crate::dialects::llvm::emit::case;
use crate::dialects::llvm::{self, Sign, enums};
use crate::dialects::memref::key;
use crate::ir::{Attr, FloatKind, Key, NewOp, Opcode, Type, Value};

/// The kinds that `llvm.atomicrmw` has, with its names for them.
#[rustfmt::skip]
const NATIVE: &[(&str, &str)] = &[
    ("assign", "xchg"), ("addi", "add"), ("andi", "_and"), ("ori", "_or"), ("xori", "_xor"), ("maxs", "max"),
    ("mins", "min"), ("maxu", "umax"), ("minu", "umin"), ("addf", "fadd"), ("maxnumf", "fmax"), ("minnumf", "fmin"),
    ("maximumf", "fmaximum"), ("minimumf", "fminimum"),
];

fn with_ordering(r: &Rewriter<'_>, attrs: Attr, name: Key, ordering: &str) -> Attr {
    r.cx.with_entry(attrs, name, case(r.cx, &enums::ORDERING, ordering))
}

pub(super) fn update(r: &mut Rewriter<'_>, old: &Old) -> Attempt<Value> {
    let (cx, ty) = (r.cx, old.result_types[0]);
    let kind = cx.entry(old.attrs, key::KIND).and_then(|kind| Combiner::of(cx, kind)).expect("the kind is required");
    let (address, item) = element(r, &old.operands[1..])?;
    let is_native_type = match cx.float_kind(ty) {
        Some(float) => matches!(float, FloatKind::F16 | FloatKind::BF16 | FloatKind::F32 | FloatKind::F64),
        None => r.width(ty) >= 8 && r.width(ty).is_power_of_two(),
    };
    if let Some(&(_, name)) = NATIVE.iter().find(|row| row.0 == kind.name).filter(|_| is_native_type) {
        let attrs = cx.with_entry(Attr::EMPTY_DICT, llvm::key::BIN_OP, case(cx, &enums::ATOMIC_OP, name));
        let attrs = with_ordering(r, attrs, llvm::key::ORDERING, "acq_rel");
        return Ok(r.value(NewOp::new(Opcode::AtomicRmw).operands(&[address, old.operands[0]]).attrs(attrs), item));
    }
    retry(r, address, item, |r, current| {
        let current = r.disguised(current, ty);
        kind.opcode.map_or(old.operands[0], |opcode| r.op(opcode, current, old.operands[0]))
    })
}

pub(super) fn generic_update(r: &mut Rewriter<'_>, old: &Old) -> Attempt<Value> {
    let ((address, item), block) = (element(r, &old.operands)?, r.original(old).blocks().next());
    retry(r, address, item, |r, current| r.inline_block(block.expect("the op has its block"), &[current]).operands[0])
}

/// Stores what `next` makes of the element, unless another thread has changed that meanwhile; then it tries again.
fn retry(
    r: &mut Rewriter<'_>,
    address: Value,
    item: Type,
    next: impl FnOnce(&mut Rewriter<'_>, Value) -> Value,
) -> Attempt<Value> {
    let (cx, layout) = (r.cx, &r.config.layout);
    let Some((size, alignment)) = layout.size(item).filter(|size| size.is_power_of_two()).zip(layout.alignment(item))
    else {
        return Err(Diagnostic::error(format!("cannot update a value of type {} atomically", show(cx, item))));
    };
    // Only integers of whole bytes can be exchanged, and comparing bits also works for NaN.
    let (word, bits) = (cx.int_type(size as u32 * 8), cx.int_type(r.width(item)));
    let decode = |r: &mut Rewriter<'_>, stored: Value| {
        let exact = r.resize(stored, bits, Sign::Unsigned);
        if bits == item { exact } else { r.cast(Opcode::Bitcast, exact, item) }
    };
    let aligned = cx.dict_attr([(key::ALIGNMENT, cx.int_attr(Type::I64, alignment as i64))]);
    let attrs = with_ordering(r, aligned, llvm::key::ORDERING, "monotonic");
    let first = r.value(NewOp::new(Opcode::Load).operands(&[address]).attrs(attrs), word);
    let last = r.repeat_while(&[first], |r, seen| {
        let current = decode(r, seen[0]);
        let wanted = next(r, current);
        let wanted = r.lowered(wanted)?;
        let wanted = r.float_bits(wanted);
        let operands = [address, seen[0], r.resize(wanted, word, Sign::Unsigned)];
        let attrs = with_ordering(r, aligned, llvm::key::SUCCESS_ORDERING, "acq_rel");
        let attrs = with_ordering(r, attrs, llvm::key::FAILURE_ORDERING, "monotonic");
        let outcome =
            r.value(NewOp::new(Opcode::CmpXchg).operands(&operands).attrs(attrs), cx.struct_type(&[word, Type::I1]));
        let (found, has_succeeded) = (r.extract_value(outcome, &[0]), r.extract_value(outcome, &[1]));
        Attempt::Ok((r.op_with(Opcode::Xor, has_succeeded, 1), smallvec![found]))
    })?;
    Ok(decode(r, last[0]))
}
