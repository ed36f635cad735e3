//! From recipes to ops of the LLVM dialect.

use super::assembly::Assembly;
use super::key;
use super::recipe::{Argument, Callee, Recipe};
use crate::convert::{Attempt, Old, Rewriter, Values};
use crate::dialects::llvm::{self, Predicate};
use crate::ir::{Attr, Context, NewOp, Opcode, Type, Value};
use crate::verify::op_error;

pub(super) fn by_recipe(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let op = r.original(old);
    let (wanted, recipe) = (op.result_type(), Recipe::of(op).map_err(|problem| op_error(op, problem))?);
    let returned = recipe.returns.unwrap_or(wanted);
    let result = match &recipe.callee {
        Callee::Intrinsic(name) => {
            let arguments: Values = recipe.arguments.iter().map(|&given| argument(r, given)).collect();
            let attrs = call_attributes(r.cx, name, old.attrs);
            r.with_result(NewOp::new(Opcode::CallIntrinsic).operands(&arguments).attrs(attrs), returned)
        }
        Callee::Assembly { code, predicate } => assembly(r, code, &recipe.arguments, *predicate, returned)?,
    };
    let result = result.filter(|_| wanted != Type::VOID).map(|result| converted(r, result, wanted));
    r.replace(old, result.as_slice());
    Ok(())
}

fn call_attributes(cx: &Context, name: &str, stated: Attr) -> Attr {
    // LLVM has no attribute for the full range, whose bounds have all their bits set.
    let is_full = |range: &Attr| cx.entries(*range).iter().all(|bound| cx.as_i64(bound.1) == Some(-1));
    let range = cx.entry(stated, key::RANGE).filter(|range| !is_full(range));
    let result = range.map(|range| cx.array_attr([cx.dict_attr([(key::LLVM_RANGE, range)])]));
    cx.with_entry(cx.dict_attr([(llvm::key::INTRIN, cx.string_attr(name))]), llvm::key::RES_ATTRS, result)
}

fn assembly(
    r: &mut Rewriter<'_>,
    code: &str,
    arguments: &[Argument],
    predicate: Option<Value>,
    result: Type,
) -> Attempt<Option<Value>> {
    let mut assembly = Assembly::returning(r.cx, result)?;
    for &given in arguments {
        let value = argument(r, given);
        match given {
            Argument::Tied(_, output) => assembly.tie(value, output),
            _ => assembly.read(r, value)?,
        }
    }
    let guard = assembly.guard(predicate);
    Ok(assembly.emit(r, &(guard + code)))
}

fn argument(r: &mut Rewriter<'_>, argument: Argument) -> Value {
    match argument {
        Argument::Value(value) => value,
        Argument::Int(ty, number) => r.int(ty, number),
        Argument::Converted(value, ty) => converted(r, value, ty),
        Argument::IsNotZero(value) => r.compare(Predicate::Ne, value, 0),
        Argument::Tied(aggregate, field) => r.extract_value(aggregate, &[field as i64]),
    }
}

/// What a value is in another type. It is the one field of a struct, and a pair is its second field.
fn converted(r: &mut Rewriter<'_>, value: Value, to: Type) -> Value {
    let (cx, from) = (r.cx, r.type_of(value));
    match (cx.int_width(from), cx.int_width(to)) {
        _ if from == to => value,
        (Some(narrow), Some(wide)) if narrow < wide => r.cast(Opcode::ZExt, value, to),
        (Some(_), Some(_)) => r.cast(Opcode::Trunc, value, to),
        _ if cx.is_pointer(to) => r.cast(Opcode::AddrSpaceCast, value, to),
        _ if cx.member_type(to, 0) == Some(from) && cx.vector_lanes(to).is_none() => {
            let empty = r.poison(to);
            r.insert_value(empty, value, &[0])
        }
        _ if cx.scalar_width(cx.scalar_type(from)).is_some() => r.cast(Opcode::Bitcast, value, to),
        _ => r.extract_value(value, &[1]),
    }
}

/// The fields of a descriptor of a matrix in shared memory: the operand, its first bit and its width. The field with
/// no operand is always 1.
const DESCRIPTOR: [(Option<usize>, i64, u32); 7] = [
    (Some(0), 0, 14),
    (Some(1), 16, 14),
    (Some(2), 32, 14),
    (None, 46, 3),
    (Some(3), 49, 3),
    (Some(4), 52, 1),
    (Some(5), 61, 3),
];

pub(super) fn shared_descriptor(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let mut descriptor = r.int(Type::I64, 0);
    for (operand, start, width) in DESCRIPTOR {
        let field = match operand {
            Some(operand) => converted(r, old.operands[operand], Type::I32),
            None => r.int(Type::I32, 1),
        };
        let field = r.op_with(Opcode::And, field, (1 << width) - 1);
        let field = converted(r, field, Type::I64);
        let field = r.op_with(Opcode::Shl, field, start);
        descriptor = r.op(Opcode::Or, descriptor, field);
    }
    r.replace(old, &[descriptor]);
    Ok(())
}
