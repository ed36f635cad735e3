//! `vector.print`, as calls of `printf`.

use super::build::{extract, extract_lane};
use crate::Diagnostic;
use crate::convert::{Attempt, Old, Rewriter, Values, show};
use crate::dialects::llvm::{FloatCast, Sign};
use crate::dialects::vector::key;
use crate::dialects::vector::ops::PUNCTUATION;
use crate::dialects::vector::shape::{check_unrolling, dims, is_vector, split as split_dims};
use crate::ir::{FloatKind, NewOp, Opcode, Signedness, Type, TypeData, Value};

fn punctuation(r: &Rewriter<'_>, old: &Old) -> &'static str {
    let op = r.original(old);
    if op.attr(key::PUNCTUATION).is_some() { PUNCTUATION.keyword_of(op, key::PUNCTUATION) } else { "newline" }
}

pub(crate) fn print(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    if old.operand_types.iter().any(|&ty| is_vector(r.cx, ty)) {
        return split(r, old);
    }
    let (mut format, mut args) = (String::new(), Vec::new());
    if let Some(&scalar) = old.operands.first() {
        let (conversion, argument) = argument(r, scalar)?;
        format.push_str(conversion);
        args.push(argument);
    }
    if let Some(text) = r.original(old).bytes_attr(key::STRING_LITERAL).map(<[u8]>::to_vec) {
        format.push_str("%s");
        args.push(r.c_string("print_text", text));
    } else {
        format.push_str(match punctuation(r, old) {
            "newline" => "\n",
            "comma" => ", ",
            "open" => "( ",
            "close" => " )",
            _ => "",
        });
    }
    args.insert(0, r.c_string("print_format", format));
    let printf = r.cx.ty(TypeData::Func { result: Type::I32, params: [Type::PTR].into(), variadic: true });
    r.call_as("printf", printf, &args)?;
    r.replace(old, &[]);
    Ok(())
}

/// A scalar as `printf` takes it, with its conversion.
fn argument(r: &mut Rewriter<'_>, scalar: Value) -> Attempt<(&'static str, Value)> {
    let (ty, lowered) = (r.type_of(scalar), r.lowered(scalar)?);
    Ok(match *r.cx.type_data(ty) {
        TypeData::Float(kind) if kind.width() <= 64 => {
            ("%g", r.convert_float(lowered, FloatCast::new(kind, FloatKind::F64))?)
        }
        TypeData::Index | TypeData::Int(1, _) | TypeData::Int(..=64, Signedness::Unsigned) => {
            ("%llu", r.resize(lowered, Type::I64, Sign::Unsigned))
        }
        TypeData::Int(..=64, _) => ("%lld", r.resize(lowered, Type::I64, Sign::Signed)),
        _ => {
            let message = format!("cannot print {}: only integers and floats of up to 64 bits", show(r.cx, ty));
            return Err(Diagnostic::error(message));
        }
    })
}

/// Makes the print of a vector into those of its scalars.
pub(crate) fn split(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let Some(&source) = old.operands.first().filter(|_| is_vector(r.cx, old.operand_types[0])) else { return Ok(()) };
    check_unrolling(split_dims(dims(r.cx, old.operand_types[0])).0)?;
    print_vector(r, source)?;
    r.insert(old.renamed(Opcode::VecPrint));
    r.replace(old, &[]);
    Ok(())
}

fn emit(r: &mut Rewriter<'_>, scalar: Option<Value>, punctuation: &str) {
    let case = PUNCTUATION.value(punctuation.as_bytes()).and_then(|case| PUNCTUATION.attr(r.cx, case));
    let attrs = r.cx.dict_attr(case.map(|case| (key::PUNCTUATION, case)));
    r.insert(NewOp::new(Opcode::VecPrint).operands(scalar.as_slice()).attrs(attrs));
}

fn print_vector(r: &mut Rewriter<'_>, source: Value) -> Attempt<()> {
    r.config.lower_type(r.type_of(source))?;
    emit(r, None, "open");
    match *dims(r.cx, r.type_of(source)) {
        [] => {
            let only = extract(r, source, &[]);
            emit(r, Some(only), "no_punctuation");
        }
        [(lanes, is_scalable)] => print_row(r, source, lanes, is_scalable.then_some(Opcode::VecScale))?,
        [(len, _), ..] => {
            for at in 0..len as i64 {
                if at > 0 {
                    emit(r, None, "comma");
                }
                let part = extract(r, source, &[at]);
                print_vector(r, part)?;
            }
        }
    }
    emit(r, None, "close");
    Ok(())
}

/// The row has `lanes` times what the op `scale` gives.
fn print_row(r: &mut Rewriter<'_>, row: Value, lanes: u64, scale: Option<Opcode>) -> Attempt<()> {
    let [zero, one, mut len] = [0, 1, lanes as i64].map(|number| r.arith_int(Type::INDEX, number));
    if let Some(scale) = scale {
        let scale = r.value(NewOp::new(scale), Type::INDEX);
        len = r.op(Opcode::ArithMulI, len, scale);
    }
    let last = r.op(Opcode::ArithSubI, len, one);
    r.counted_loop([zero, last, one], &[], |r, lane, _| {
        let scalar = extract_lane(r, row, lane);
        emit(r, Some(scalar), "comma");
        Attempt::Ok(Values::new())
    })?;
    let scalar = extract_lane(r, row, last);
    emit(r, Some(scalar), "no_punctuation");
    Ok(())
}
