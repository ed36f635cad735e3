//! Spellings from later releases of MLIR, read into today's form.
//!
//! Those releases give most properties a place of their own in the syntax, and have properties for some attributes of
//! functions that MLIR 22 only passes through.

use crate::dialects::llvm::key;
use crate::ir::{Attr, Builder, Context, FAST_MATH, Flags, Key, Opcode, Type};
use crate::text::{BeforeDictionary, Draft, Omitted, OtherSyntax, Parsed, Parser, Respell};

const TLS_MODE: Key = Key::new("tls_mode");
const RT_TLS_MODEL: Key = Key::new("rt.tls_model");

/// By their number in `tls_mode`, from 1.
const TLS_MODELS: [&str; 4] = ["generaldynamic", "localdynamic", "initialexec", "localexec"];

/// The unit properties of functions and calls that are LLVM's attributes of the same names.
const FUNCTION_FLAGS: [&str; 10] = [
    "builtin",
    "cold",
    "hot",
    "minsize",
    "nobuiltin",
    "nocallback",
    "noduplicate",
    "noreturn",
    "optsize",
    "returns_twice",
];

pub(crate) const OMITTED: Omitted = Omitted(&[
    ("llvm.di_compile_unit", "isOptimized", |_| Attr::FALSE),
    ("llvm.di_compile_unit", "emissionKind", |cx| cx.keyword_attr("None")),
]);

fn is_masked(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::MaskedLoad | Opcode::MaskedGather | Opcode::MaskedStore | Opcode::MaskedScatter)
}

pub(crate) const BEFORE_DICTIONARY: BeforeDictionary = BeforeDictionary(parse_clause);

fn parse_clause(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    let cx = parser.context();
    match op.opcode {
        Opcode::Br | Opcode::CondBr if parser.at_word("loop_annotation") => parser.named_property(op)?,
        Opcode::UbsanTrap if parser.at_word("failureKind") => parser.named_property(op)?,
        Opcode::IFunc => parser.unit_keyword(op, "dso_local", key::DSO_LOCAL),
        Opcode::Switch if parser.eat_word("weights") => {
            let weights: Vec<_> = parser.within(b"()", |parser| parser.list(b"[]", |parser| parser.integer(32)))?;
            op.set(key::BRANCH_WEIGHTS, cx.dense_array_attr(Type::I32, weights));
        }
        Opcode::MatrixLoad | Opcode::MatrixStore if parser.eat(b',') => {
            parser.expect_word("is_volatile")?;
            parser.expect(b'=')?;
            op.set(key::IS_VOLATILE, parser.attr()?);
        }
        opcode if is_masked(opcode) && parser.eat(b',') => {
            parser.expect_word("alignment")?;
            op.set(key::ALIGNMENT, cx.int_attr(Type::I32, parser.within(b"()", |parser| parser.integer(32))?));
        }
        opcode if may_be_fast(opcode) && parser.eat_word("fastmath") => {
            op.flags |= fast_math(parser.flag_list(&FAST_MATH, "fastmath")?);
        }
        _ => {}
    }
    Ok(())
}

fn may_be_fast(opcode: Opcode) -> bool {
    opcode.def().flags.contains(Flags::FAST) || gains_fast_math(opcode)
}

fn gains_fast_math(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::FpExt | Opcode::FpTrunc) || opcode.def().has(key::FP_EXCEPTION_BEHAVIOR)
}

fn fast_math(bits: i64) -> Flags {
    let in_order = [Flags::NNAN, Flags::NINF, Flags::NSZ, Flags::ARCP, Flags::CONTRACT, Flags::AFN, Flags::REASSOC];
    (0..).zip(in_order).filter(|(bit, _)| bits >> bit & 1 == 1).map(|(_, flag)| flag).collect()
}

pub(crate) const SYNTAX: OtherSyntax = OtherSyntax(parse_op);

fn parse_op(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    let format = match op.opcode {
        Opcode::MaskedLoad | Opcode::MaskedGather | Opcode::ReduceFAdd | Opcode::ReduceFMul => "($*) {attrs} : {types}",
        Opcode::MaskedStore | Opcode::MaskedScatter => "($*) {attrs} : %0, %2 into %1",
        Opcode::MatrixMultiply => "$0, $1 {attrs} : {types}",
        _ => return Err(parser.expected("today's syntax")),
    };
    parser.by_format(op, format)?;
    if is_masked(op.opcode) && op.get(parser.context(), key::ALIGNMENT).is_none() {
        op.set(key::ALIGNMENT, parser.context().int_attr(Type::I32, 0));
    }
    Ok(())
}

/// `(localexec)`, if that comes after `thread_local`.
pub(super) fn parse_tls_model(parser: &mut Parser<'_>, op: &mut Draft) {
    if parser.peek() != b'(' {
        return;
    }
    let Some(position) = TLS_MODELS.iter().position(|model| parser.eat_text(&format!("({model})"))) else { return };
    op.set(TLS_MODE, parser.context().int_attr(Type::I64, position as i64 + 1));
}

pub(crate) const RESPELL: Respell = Respell(respell);

#[inline]
fn respell(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    let cx = parser.context();
    match op.opcode {
        Opcode::Global | Opcode::Alias => respell_tls_mode(cx, op)?,
        Opcode::CallIntrinsic => respell_matrix_product(parser, op),
        _ if op.dict == Attr::EMPTY_DICT => {}
        Opcode::Func | Opcode::Call => respell_function_flags(cx, op),
        opcode if is_masked(opcode) => {
            let wide = cx.entry(op.dict, key::ALIGNMENT).filter(|&bytes| cx.attr_type(bytes) == Some(Type::I64));
            if let Some(bytes) = wide.and_then(|bytes| i32::try_from(cx.as_i64(bytes)?).ok()) {
                op.dict = cx.with_entry(op.dict, key::ALIGNMENT, Some(cx.int_attr(Type::I32, bytes.into())));
            }
        }
        opcode if gains_fast_math(opcode) => {
            let words = op.take(cx, key::FASTMATH_FLAGS).and_then(|flags| cx.as_bytes(cx.entry(flags, key::VALUE)?));
            op.flags |= fast_math(words.and_then(|words| FAST_MATH.bits(words)).unwrap_or(0));
        }
        _ => {}
    }
    Ok(())
}

/// In LLVM 22 these products of AMD's also take a flag before each factor that negates it.
fn respell_matrix_product(parser: &mut Parser<'_>, op: &mut Draft) {
    const SHAPES: [&[u8]; 3] = [b".16x16x4.f32", b".16x16x32.f16", b".16x16x32.bf16"];
    let cx = parser.context();
    let name = op.get(cx, key::INTRIN).and_then(|name| cx.as_bytes(name)).unwrap_or_default();
    if op.operands.len() == 6
        && name.starts_with(b"llvm.amdgcn.wmma.")
        && SHAPES.iter().any(|shape| name.ends_with(shape))
    {
        let no = Builder::before(parser.body(), op.id).constant(Type::I1, Attr::FALSE);
        op.operands.insert(1, no);
        op.operands.insert(0, no);
    }
}

fn respell_tls_mode(cx: &Context, op: &mut Draft) -> Parsed<()> {
    let mode = match op.take(cx, TLS_MODE).map(|mode| cx.as_i64(mode)) {
        None | Some(Some(0)) => return Ok(()),
        Some(Some(mode @ 1..=4)) => mode as usize,
        Some(_) => return Err(op.invalid("attribute 'tls_mode' must be from 0 to 4")),
    };
    op.take(cx, key::THREAD_LOCAL);
    op.set(key::THREAD_LOCAL, Attr::UNIT);
    if mode > 1 {
        op.set(RT_TLS_MODEL, cx.string_attr(TLS_MODELS[mode - 1]));
    }
    Ok(())
}

/// A function's go to `passthrough`. A call has no such property, and takes them in `rt.attrs`.
fn respell_function_flags(cx: &Context, op: &mut Draft) {
    for &(name, value) in cx.entries(op.dict) {
        if value != Attr::UNIT || !FUNCTION_FLAGS.iter().any(|flag| flag.as_bytes() == cx.bytes(name)) {
            continue;
        }
        let (place, gathered) = if op.opcode == Opcode::Func {
            let others = cx.entry(op.dict, key::PASSTHROUGH).map_or(&[][..], |others| cx.items(others));
            (key::PASSTHROUGH, cx.array_attr(others.iter().copied().chain([cx.string_attr(cx.bytes(name))])))
        } else {
            let others = cx.entry(op.dict, key::RT_ATTRS).unwrap_or(Attr::EMPTY_DICT);
            (key::RT_ATTRS, cx.with_entry(others, name, Some(Attr::UNIT)))
        };
        op.dict = cx.with_entry(cx.with_entry(op.dict, name, None), place, Some(gathered));
    }
}
