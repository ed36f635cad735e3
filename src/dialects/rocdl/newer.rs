//! Spellings from later releases of MLIR, read into today's form.
//!
//! There, the constant arguments of the buffer ops and the matrix products are properties, and many numbers have names.

use super::later::{self, Later};
use super::mfma::{self, Mfma};
use super::{Rocdl, key, lower};
use crate::dialects::llvm::as_intrinsic::IntrinsicCall;
use crate::dialects::llvm::key::VALUE;
use crate::ir::def::shape::Holds;
use crate::ir::def::{Enumeration, Kind, Part, Storage};
use crate::ir::{Attr, Builder, Context, Key, Opcode, Type};
use crate::text::{Draft, NamedNumber, OtherSyntax, Parsed, Parser, Respell};

/// Declares sets of named bits, each as `NAME "what messages call it": "keyword" bits, …;`.
macro_rules! named_bits {
    ($($name:ident $what:literal: $($keyword:literal $bits:expr),*;)*) => {$(
        pub(super) const $name: Holds =
            Holds::Bits(&Enumeration { storage: Storage::Int(32), cases: &[$(($keyword, $bits)),*] }, $what);
    )*};
}

const VOLATILE: i64 = 1 << 31;

named_bits! {
    SCHEDULED "kinds of instruction": "none" 0, "non_mem_non_sideeffect" 1, "valu" 2, "salu" 4, "mfma_wmma" 8,
        "all_vmem" 16, "vmem_read" 32, "vmem_write" 64, "all_ds" 128, "ds_read" 256, "ds_write" 512,
        "transcendental" 1024, "ldsdma" 2048, "all" 4095;
    PERMUTATION "permutations of lanes": "none" 0, "bcast_first_32" 1, "bcast_second_32" 2, "rotate_16_right" 3,
        "bcast_first_16" 4, "bcast_second_16" 5, "bcast_third_16" 6, "bcast_fourth_16" 7;
    NEGATION "negated matrices": "none" 0, "neg_a" 1, "neg_b" 2, "neg_c" 4;
    MATRIX_FORMAT "formats of a matrix": "fp8_e4m3" 0, "fp8_e5m2" 1, "fp6_e2m3" 2, "fp6_e3m2" 3, "fp4_e2m1" 4;
    SUM_MODIFIER "modifiers of the sum": "none" 0, "neg" 1, "abs" 2, "neg_abs" 3;
    SCALE_ROW "rows of scales": "row0" 0, "row1" 1;
    SCALE_FORMAT "formats of a scale": "e8" 0, "e5m3" 1, "e4m3" 2;
    PRE_GFX12 "cache policies": "none" 0, "glc" 1, "slc" 2, "dlc" 4, "swz" 8, "scc" 16, "all" 23, "volatile" VOLATILE;
    GFX942 "cache policies": "none" 0, "sc0" 1, "nt" 2, "swz" 8, "sc1" 16, "volatile" VOLATILE;
    GFX12 "cache policies": "none" 0, "nt" 1, "ht" 2, "lu" 3, "nt_rt" 4, "rt_nt" 5, "nt_ht" 6, "nt_wb" 7,
        "scope_se" 8, "scope_dev" 16, "scope_sys" 24, "nv" 32, "swz" 64, "scal" 2048, "volatile" VOLATILE;
    GFX12_ATOMIC "cache policies": "none" 0, "return" 1, "nt" 2, "cascade" 4,
        "scope_se" 8, "scope_dev" 16, "scope_sys" 24, "nv" 32, "volatile" VOLATILE;
}

const CACHE_POLICIES: [(&str, Holds); 4] =
    [("pre_gfx12", PRE_GFX12), ("gfx942", GFX942), ("gfx12", GFX12), ("gfx12_atomic", GFX12_ATOMIC)];

/// The number that keywords stand for.
fn bits(cx: &Context, names: Holds, keywords: Attr) -> Option<i64> {
    let Holds::Bits(cases, _) = names else { return None };
    cases.bits(cx.as_bytes(keywords)?)
}

/// `valu|salu`
fn parse_names(parser: &mut Parser<'_>, names: Holds) -> Parsed<i64> {
    let keywords = parser.parameter_value(names)?;
    Ok(bits(parser.context(), names, keywords).unwrap_or(0))
}

pub(super) const NAMED_NUMBER: NamedNumber = NamedNumber(parse_named_number);

fn parse_named_number(parser: &mut Parser<'_>, property: Key) -> Parsed<Option<i64>> {
    let names = match property {
        key::MASK => SCHEDULED,
        key::MOD_C => SUM_MODIFIER,
        key::FMT_A | key::FMT_B | key::CBSZ => MATRIX_FORMAT,
        key::SCALE_A_TYPE | key::SCALE_B_TYPE => SCALE_ROW,
        key::FMT_SCALE_A | key::FMT_SCALE_B => SCALE_FORMAT,
        // What this argument of a matrix product means depends on the product.
        key::BLGP if parser.peek_word().starts_with(b"neg_") => NEGATION,
        key::BLGP if parser.peek_word().starts_with(b"fp") => MATRIX_FORMAT,
        key::BLGP => PERMUTATION,
        key::AUX | key::CPOL | key::CACHE_POLICY | key::SCOPE => {
            let Some(&(_, names)) = CACHE_POLICIES.iter().find(|family| parser.eat_word(family.0)) else {
                return Ok(None);
            };
            return parser.within(b"<>", |parser| parse_names(parser, names)).map(Some);
        }
        _ => return Ok(None),
    };
    parse_names(parser, names).map(Some)
}

/// The operands that later releases have as properties, each with its position; and how many operands there are today.
fn constant_operands(opcode: Opcode) -> (&'static [(Key, usize)], usize) {
    let groups = &opcode.signature().operands;
    match opcode {
        Mfma::ScaleF32_16x16x128F8f6f4 | Mfma::ScaleF32_32x32x64F8f6f4 => {
            (&[(key::CBSZ, 3), (key::BLGP, 4), (key::OPSEL_A, 5), (key::OPSEL_B, 7)], 9)
        }
        _ if opcode.name().starts_with("rocdl.smfmac") => (&[(key::CBSZ, 4), (key::ABID, 5)], 6),
        _ if opcode.is_beside(mfma::TABLE) => (&[(key::CBSZ, 3), (key::ABID, 4), (key::BLGP, 5)], 6),
        _ if groups.last().is_some_and(|last| last.name == "aux") => (&[(key::AUX, usize::MAX)], groups.len()),
        _ => (&[], 0),
    }
}

/// Whether the op is an atomic update, which gives the old value only in later releases.
fn gains_result(opcode: Opcode) -> bool {
    opcode.name().contains(".buffer.atomic.") && opcode.signature().results.is_empty()
}

pub(super) const SYNTAX: OtherSyntax = OtherSyntax(parse_op);

fn parse_op(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    let rest = match op.opcode {
        Rocdl::GlobalPrefetch | Rocdl::FlatPrefetch => return parser.by_format(op, "$0, @scope {attrs} : %0"),
        Rocdl::TensorLoad | Rocdl::TensorStore => return parse_tensor_copy(parser, op),
        Rocdl::OldBufferCmpSwap => {
            parser.dictionary(op)?;
            parser.expect(b'(')?;
            ") : %r, %rsrc"
        }
        Rocdl::BufferLoad | Rocdl::OldBufferLoad | Rocdl::BufferCmpSwap => "{attrs} : %r",
        Rocdl::BufferLoadLds | Later::BufferLoadAsync => "{attrs}",
        _ if op.opcode.is_beside(mfma::TABLE) => "{attrs} : {types}",
        _ if !constant_operands(op.opcode).0.is_empty() => "{attrs} : %vdata",
        _ => return Err(parser.expected("today's syntax")),
    };
    parse_arguments(parser, op)?;
    parser.by_format(op, rest)?;
    if gains_result(op.opcode) {
        op.results.push(parser.body().value_type(op.operands[0]));
    }
    Ok(())
}

/// `%a, %b, %c, 0, 0, none`
fn parse_arguments(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    let ((constants, count), last_group) = (constant_operands(op.opcode), op.opcode.signature().operands.len() - 1);
    for position in 0..count {
        if position > 0 {
            parser.expect(b',')?;
        }
        let Some(&(key, _)) = constants.iter().find(|constant| constant.1.min(count - 1) == position) else {
            op.state_operands(position.min(last_group), [parser.operand()?]);
            continue;
        };
        let named = if parser.at_number() { None } else { parse_named_number(parser, key)? };
        let number = named.map_or_else(|| parser.integer(32), Ok)?;
        op.set(key, parser.context().int_attr(Type::I32, number));
    }
    Ok(())
}

/// `%0, %1, %2, %3, %4, 0 : vector<4xi32>, vector<8xi32>`
fn parse_tensor_copy(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    for group in 0..op.opcode.signature().operands.len() {
        parser.part(op, Part::Operands(group))?;
        parser.expect(b',')?;
    }
    let reserved = parser.operand()?;
    parser.by_format(op, ", @cachePolicy {attrs} : %0, %1")?;
    op.operands.push(parser.resolve(reserved, parser.context().vector_type(8, Type::I32))?);
    Ok(())
}

pub(super) const RESPELL: Respell = Respell(respell);

fn respell(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    let cx = parser.context();
    replace_names(cx, op);
    let mut builder = Builder::before(parser.body(), op.id);
    move_constants_to_operands(&mut builder, op)?;
    match op.opcode {
        Rocdl::GlobalPrefetch | Rocdl::FlatPrefetch => {
            let policy = op.take(cx, key::CACHE_POLICY);
            op.properties.extend(policy.map(|policy| (key::SCOPE, policy)));
        }
        // The fifth group of words is reserved, and no instruction reads it.
        Rocdl::TensorLoad | Rocdl::TensorStore if op.operands.len() == 5 => op.operands.truncate(4),
        // LLVM 22 cannot mark a point among the copies to the local data share, so a wait is for all of them.
        Later::BufferLoadAsync => op.opcode = Rocdl::BufferLoadLds,
        Later::GlobalLoadAsync => op.opcode = Rocdl::GlobalLoadLds,
        Later::LoadAsync => op.opcode = Rocdl::LoadToLds,
        Later::AsyncMark => call(&mut builder, op, "llvm.donothing".into())?,
        Later::WaitAsyncMark => {
            const NO_VECTOR_MEMORY_PENDING: i64 = 0x3F70;
            op.take(cx, key::COUNT);
            op.opcode = Rocdl::Waitcnt;
            op.set(key::BITFIELD, cx.int_attr(Type::I32, NO_VECTOR_MEMORY_PENDING));
        }
        opcode if opcode.is_beside(later::TABLE) || !op.results.is_empty() && gains_result(opcode) => {
            call(&mut builder, op, lower::intrinsic_name(opcode))?;
        }
        _ => {}
    }
    Ok(())
}

/// Turns each attribute such as `#rocdl.matrix_format<fp8_e5m2>` into its number.
fn replace_names(cx: &Context, op: &mut Draft) {
    for &(name, value) in cx.entries(op.dict) {
        let shape = cx.dialect_attr_name(value).filter(|shape| shape.starts_with("rocdl."));
        let shape = shape.and_then(|shape| cx.registry().attribute(shape.as_bytes()));
        let Some(number) = shape.and_then(|shape| bits(cx, shape.parameters[0].holds, cx.entry(value, VALUE)?)) else {
            continue;
        };
        let ty = match op.opcode.def().property(cx.bytes(name)).map(|property| property.kind) {
            Some(Kind::Int(width)) => cx.int_type(width),
            _ => Type::I32,
        };
        op.dict = cx.with_entry(op.dict, name, Some(cx.int_attr(ty, number)));
    }
}

fn move_constants_to_operands(builder: &mut Builder<'_>, op: &mut Draft) -> Parsed<()> {
    let ((constants, count), cx) = (constant_operands(op.opcode), builder.context().clone());
    if op.operands.len() + constants.len() != count || constants.iter().any(|it| op.get(&cx, it.0).is_none()) {
        return Ok(());
    }
    for &(key, position) in constants {
        let number = op.take(&cx, key).filter(|&number| cx.attr_type(number) == Some(Type::I32));
        let number = number.ok_or_else(|| op.invalid(&format!("attribute '{key}' must be a 32-bit integer")))?;
        op.operands.insert(position.min(op.operands.len()), builder.constant(Type::I32, number));
    }
    Ok(())
}

/// Makes the op a call of an intrinsic.
fn call(builder: &mut Builder<'_>, op: &mut Draft, name: String) -> Parsed<()> {
    let attrs = op.take_all(builder.context());
    let call = IntrinsicCall::new(builder, &name, op.opcode, attrs, &op.operands).map_err(|it| op.invalid(&it))?;
    (op.opcode, op.dict, op.operands) = (Opcode::CallIntrinsic, call.attrs, call.arguments.into_iter().collect());
    Ok(())
}
