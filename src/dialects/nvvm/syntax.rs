//! The pieces of syntax that no format states.

use super::attributes::MMA_TYPE;
use super::{Nvvm, key};
use crate::ir::def::{Part, Traits};
use crate::ir::{Attr, Context, FloatKind, Opcode, Type};
use crate::text::{Directive, Directives, Draft, Fits, Parsed, Parser, Pending, Printer, Syntax, Types};

pub(super) const DIRECTIVES: Directives = Directives(&[
    Directive { name: "fragments", parse: parse_fragments, print: print_fragments },
    Directive { name: "closed", parse: |_, _, _| Ok(()), print: require_closed },
]);

const FRAGMENTS: [&str; 3] = ["operandA", "operandB", "operandC"];

/// The elements that registers of a type hold, if only one kind can.
fn implied_element(cx: &Context, ty: Type) -> Option<Attr> {
    let keyword: &[u8] = match cx.float_kind(cx.scalar_type(ty))? {
        FloatKind::F16 => b"f16",
        FloatKind::F32 => b"tf32",
        FloatKind::F64 => b"f64",
        _ => return None,
    };
    MMA_TYPE.attr(cx, MMA_TYPE.value(keyword)?)
}

/// `(i32, i32, f32)`: one type for all the registers of each of A, B and C.
fn parse_fragments(parser: &mut Parser<'_>, op: &mut Draft, _: &[Part]) -> Parsed<()> {
    let (cx, start) = (parser.cx, parser.at);
    let types: Types = parser.list(b"()", Parser::ty)?;
    if types.len() != FRAGMENTS.len() {
        return Err(op.error(start, &format!("needs one type for each of A, B and C, but has {}", types.len())));
    }
    for (group, &ty) in FRAGMENTS.into_iter().zip(&types) {
        op.state_types(group, std::iter::repeat_n(ty, op.operand_count(group)));
    }
    for (property, &ty) in [key::MULTIPLICAND_A_PTX_TYPE, key::MULTIPLICAND_B_PTX_TYPE].into_iter().zip(&types) {
        if let (None, Some(element)) = (op.get(cx, property), implied_element(cx, ty)) {
            op.set(property, element);
        }
    }
    if op.opcode == Nvvm::SparseScaledMma && op.get(cx, key::ORDERED_METADATA).is_none() {
        op.set(key::ORDERED_METADATA, Attr::UNIT);
    }
    Ok(())
}

fn print_fragments(printer: &mut Printer<'_>, pending: &mut Pending<'_>, _: &[Part]) -> Fits {
    let (op, mut types) = (pending.op, Types::new());
    for group in FRAGMENTS {
        let mut registers = op.types_of(op.group(group));
        types.push(registers.next().filter(|&first| registers.all(|ty| ty == first))?);
    }
    printer.enclosed(b"()", types, Printer::ty);
    Some(())
}

/// MLIR 22 takes whatever attribute follows a barrier for its reduction: a dictionary, a location, or the quoted name
/// of the next op. Where one of those might follow, only the generic form reads back.
fn require_closed(printer: &mut Printer<'_>, pending: &mut Pending<'_>, _: &[Part]) -> Fits {
    let (op, body) = (pending.op, pending.op.body());
    let next = body.next_op(op.id()).map(|next| body.op(next));
    let is_next_plain = next.is_none_or(|next| !next.results().is_empty() || has_own_syntax(next.opcode()));
    let is_located = printer.writes_location(op);
    (op.has_attr(key::REDUCTION_OP) || is_next_plain && !is_located && pending.rest().next().is_none()).then_some(())
}

fn has_own_syntax(opcode: Opcode) -> bool {
    let is_defined = opcode.def().format.is_some() || opcode.def().hook::<Syntax>().is_some();
    is_defined && opcode != Nvvm::Barrier && !opcode.is(Traits::UNKNOWN_TO_MLIR)
}
