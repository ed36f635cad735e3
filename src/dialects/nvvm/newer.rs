//! How later releases of MLIR write these ops. We read that into MLIR 22's form.

use super::attributes::{REDUX, SCALE_KIND};
use super::{Nvvm, key};
use crate::ir::def::{Enumeration, Kind, Part, Property};
use crate::ir::key::{OPERAND_SEGMENT_SIZES, VALUE};
use crate::ir::{Attr, Context, Key, Opcode};
use crate::text::{Draft, Parsed, Parser, Spelling, Spellings};

pub(super) const SPELLINGS: Spellings = Spellings(&[Spelling {
    name: "nvvm.barrier.reduction",
    opcode: Nvvm::Barrier,
    parse: Some(|it, op| it.by_format(op, "#reductionOp $reductionPredicate {?id = $barrierId} -> %res {attrs}")),
}]);

/// The words for properties that are not just their names in snake case.
const RENAMED: &[(&str, Key)] = &[
    ("collector_a", key::COLLECTOR_OP),
    ("collector_b", key::COLLECTOR_OP),
    ("cta_only", key::IS_CTA_ONLY),
    ("element_type", key::ELT_TYPE),
    ("element_type", key::ELTYPE),
    ("element_type_a", key::ELTYPE_A),
    ("element_type_b", key::ELTYPE_B),
    ("fragment", key::FRAG),
    ("int_overflow", key::INT_OVERFLOW_BEHAVIOR),
    ("reduction", key::RED_KIND),
    ("source_format", key::SRC_FORMAT),
];

const NARROWINGS: &[Opcode] =
    &[Nvvm::TwoToF16, Nvvm::TwoToBf16, Nvvm::TwoToF8, Nvvm::TwoToF6, Nvvm::TwoToF4, Nvvm::F16ToF8, Nvvm::Bf16ToF8];
const TENSOR_PRODUCTS: &[Opcode] =
    &[Nvvm::TensorMma, Nvvm::TensorSparseMma, Nvvm::TensorScaledMma, Nvvm::TensorSparseScaledMma];

/// The properties that ops have gained, each with the value that means what MLIR 22's op does.
const ADDED: &[(&[Opcode], &str, &str)] = &[
    (NARROWINGS, "pzo", "false"),
    (&[Nvvm::TwoToF6, Nvvm::TwoToF4, Nvvm::F16ToF8], "rnd", "rn"),
    (&[Nvvm::Bf16ToF8, Nvvm::F8ToBf16], "relu", "false"),
    (&[Nvvm::F8ToBf16], "sat", "none"),
    (&[Nvvm::MBarrierInit], "layout", "0"),
    (&[Nvvm::TensorAlloc, Nvvm::TensorDealloc], "isExclusive", "false"),
    (&[Nvvm::TensorCommit], "smem_a_read", "false"),
    (TENSOR_PRODUCTS, "collectorOpB", "discard"),
];

/// The properties that ops have gained and that we translate. To MLIR 22 they are discardable attributes.
const TRANSLATED: &[(&[Opcode], Key)] =
    &[(&[Nvvm::Barrier, Nvvm::BarrierArrive], key::ALIGNED), (&[Nvvm::InlinePtx], key::MEMORY_CLOBBER)];

fn is_spelt(name: &str, word: &[u8]) -> bool {
    let letters = |text: &[u8]| text.iter().filter(|&&it| it != b'_').map(u8::to_ascii_lowercase).collect::<Vec<_>>();
    letters(name.as_bytes()) == letters(word)
}

fn property_for(opcode: Opcode, word: &[u8]) -> Option<&'static Property> {
    // Only where there is no collector for A is that of B the op's one collector.
    if word == b"collector_b" && TENSOR_PRODUCTS.contains(&opcode) {
        return None;
    }
    let is_renamed = |key: Key| RENAMED.iter().any(|row| row.0.as_bytes() == word && row.1 == key);
    opcode.def().properties.iter().find(|property| is_spelt(property.key.name(), word) || is_renamed(property.key))
}

/// `<async.shared>, space = <cta>` or `mode = im2col relaxed = true`, in place of entries of the dictionary.
pub(super) fn clauses(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    if parser.peek() == b'<'
        && matches!(op.opcode, Nvvm::FenceProxy | Nvvm::FenceRestricted | Nvvm::FenceProxyRestricted)
    {
        parser.part(op, Part::Property(&op.opcode.def().properties[0]))?;
    }
    loop {
        let end = parser.end;
        parser.eat(b',');
        if !clause(parser, op)? {
            parser.seek(end);
            return Ok(());
        }
    }
}

/// Reads one clause, and says whether there was one.
fn clause(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<bool> {
    let (opcode, word) = (op.opcode, parser.peek_word());
    if word.is_empty() {
        return Ok(false);
    }
    let translated = TRANSLATED.iter().find(|row| row.0.contains(&opcode) && is_spelt(row.1.name(), word));
    let group = opcode.signature().operands.iter().position(|group| is_spelt(group.name, word));
    let part = property_for(opcode, word).map(Part::Property).or(group.map(Part::Operands));
    if part.is_none() && translated.is_none() {
        return Ok(false);
    }
    parser.word("a keyword")?;
    if !matches!(part, Some(Part::Property(Property { kind: Kind::Unit, .. }))) {
        parser.expect(b'=')?;
    }
    match translated {
        Some(&(_, name)) => op.set(name, parser.attr()?),
        None => part.map_or(Ok(()), |part| parser.part(op, part))?,
    }
    Ok(true)
}

/// A case, a truth value or a number, as it is written.
fn word_of(cx: &Context, value: Attr) -> String {
    match (value, cx.entry(value, VALUE).and_then(|case| cx.as_bytes(case))) {
        (Attr::FALSE, _) => "false".into(),
        (_, Some(case)) => String::from_utf8_lossy(case).into_owned(),
        _ => cx.as_i64(value).map(|number| number.to_string()).unwrap_or_default(),
    }
}

pub(super) fn respell(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    let cx = parser.cx;
    for &(_, name, usual) in ADDED.iter().filter(|row| row.0.contains(&op.opcode)) {
        if cx.entry(op.dict, name).is_some_and(|value| word_of(cx, value) != usual) {
            return Err(
                op.invalid(&format!("has '{name}' from a later MLIR release; MLIR 22 can only do as for {usual}"))
            );
        }
    }
    match op.opcode {
        Nvvm::Barrier => regroup_barrier(cx, op),
        // The type of the size follows that of the address.
        Nvvm::BulkFill if parser.eat(b',') => parser.expect_word("i64")?,
        Nvvm::Redux => rekind(cx, op, "nvvm.reduction_kind", &REDUX),
        Nvvm::TensorScaledMma | Nvvm::TensorSparseScaledMma => rekind(cx, op, "nvvm.tcgen05_mma_kind", &SCALE_KIND),
        _ => {}
    }
    Ok(())
}

/// A barrier with a reduction is an op of its own there, so the generic form of each has fewer groups of operands.
fn regroup_barrier(cx: &Context, op: &mut Draft) {
    let sizes = match (op.get(cx, OPERAND_SEGMENT_SIZES).map(|sizes| cx.numbers(sizes)), op.operands.len()) {
        (Some(&[id, threads]), _) => [id as usize, threads as usize, 0],
        (None, count @ 1..) if op.get(cx, key::REDUCTION_OP).is_some() => [count - 1, 0, 1],
        _ => return,
    };
    op.dict = cx.with_group_sizes(op.dict, sizes);
}

/// Moves the op's kind from the attribute called `name` to the same case of `cases`.
fn rekind(cx: &Context, op: &mut Draft, name: &str, cases: &Enumeration) {
    let stated = cx.entry(op.dict, key::KIND).filter(|&kind| cx.dialect_attr_name(kind) == Some(name));
    if let Some(case) = stated.and_then(|kind| cases.value(word_of(cx, kind).as_bytes())) {
        op.dict = cx.with_entry(op.dict, key::KIND, cases.attr(cx, case));
    }
}
