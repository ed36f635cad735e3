//! Clauses that list variables, each with something beside it.

use super::super::attributes::TASK_DEPENDENCE;
use super::super::key;
use crate::ir::{Attr, Key, OpRef, Type, Value};
use crate::text::{Directive, Draft, Fits, Parsed, Parser, Pending, Printer, have_types};

/// `%value : type`, as one more operand of a group.
fn parse_typed(parser: &mut Parser<'_>, op: &mut Draft, group: &str) -> Parsed<()> {
    op.state_operands(group, [parser.operand()?]);
    parse_type(parser, op, group)
}

fn parse_type(parser: &mut Parser<'_>, op: &mut Draft, group: &str) -> Parsed<()> {
    parser.expect(b':')?;
    op.state_types(group, [parser.ty()?]);
    Ok(())
}

fn print_typed(printer: &mut Printer<'_>, op: OpRef<'_>, value: Value) {
    printer.value(value);
    printer.colon_type(op.body().value_type(value));
}

/// Items with commas between them, each of which gives one element of an array property.
fn parse_items(
    parser: &mut Parser<'_>,
    op: &mut Draft,
    property: Key,
    item: fn(&mut Parser<'_>, &mut Draft) -> Parsed<Attr>,
) -> Parsed<()> {
    let mut items = Vec::new();
    parser.separated(|parser| item(parser, op).map(|attr| items.push(attr)))?;
    op.set(property, parser.context().array_attr(items));
    Ok(())
}

/// Writes each operand of a group with its element of an array property.
fn print_items(
    printer: &mut Printer<'_>,
    pending: &mut Pending<'_>,
    (group, property): (&str, Key),
    item: fn(&mut Printer<'_>, OpRef<'_>, Value, Attr),
) -> Fits {
    let (op, values) = (pending.op, pending.op.group(group));
    let items = Some(op.context().items(pending.take(property)?)).filter(|items| items.len() == values.len())?;
    printer.separated(values.iter().zip(items), |printer, (&value, &attr)| item(printer, op, value, attr));
    Some(())
}

/// `%pointer : type -> 32 : i64`
pub(super) const ALIGNED: Directive = Directive {
    name: "aligned",
    parse: |parser, op, _| {
        parse_items(parser, op, key::ALIGNMENTS, |parser, op| {
            parse_typed(parser, op, "aligned_vars")?;
            parser.expect_text("->")?;
            parser.attr()
        })
    },
    print: |printer, pending, _| {
        print_items(printer, pending, ("aligned_vars", key::ALIGNMENTS), |printer, op, value, alignment| {
            print_typed(printer, op, value);
            printer.text(" -> ");
            printer.attr(alignment);
        })
    },
};

/// `%variable -> @assign : type`
pub(super) const COPYPRIVATE: Directive = Directive {
    name: "copyprivate",
    parse: |parser, op, _| {
        parse_items(parser, op, key::COPYPRIVATE_SYMS, |parser, op| {
            op.state_operands("copyprivate_vars", [parser.operand()?]);
            parser.expect_text("->")?;
            let function = parser.symbol_path()?;
            parse_type(parser, op, "copyprivate_vars").map(|()| function)
        })
    },
    print: |printer, pending, _| {
        print_items(printer, pending, ("copyprivate_vars", key::COPYPRIVATE_SYMS), |printer, op, value, function| {
            printer.value(value);
            printer.text(" -> ");
            printer.attr(function);
            printer.colon_type(op.body().value_type(value));
        })
    },
};

/// `taskdependin -> %variable : type`
pub(super) const DEPEND: Directive = Directive {
    name: "depend",
    parse: |parser, op, _| {
        parse_items(parser, op, key::DEPEND_KINDS, |parser, op| {
            let (_, kind) = parser.case(&TASK_DEPENDENCE, "dependence")?;
            parser.expect_text("->")?;
            parse_typed(parser, op, "depend_vars")?;
            Ok(TASK_DEPENDENCE.attr(parser.context(), kind).expect("it is one of the cases"))
        })
    },
    print: |printer, pending, _| {
        let (cx, kinds) = (pending.op.context(), pending.op.items_attr(key::DEPEND_KINDS));
        kinds.iter().try_for_each(|&kind| TASK_DEPENDENCE.read(cx, kind).map(drop))?;
        print_items(printer, pending, ("depend_vars", key::DEPEND_KINDS), |printer, op, value, kind| {
            let kind = TASK_DEPENDENCE.read(op.context(), kind).and_then(|kind| TASK_DEPENDENCE.keyword(kind));
            printer.text(kind.unwrap_or_default());
            printer.text(" -> ");
            print_typed(printer, op, value);
        })
    },
};

/// `%allocator : type -> %variable : type`
pub(super) const ALLOCATE: Directive = Directive {
    name: "allocate",
    parse: |parser, op, _| {
        parser.separated(|parser| {
            parse_typed(parser, op, "allocator_vars")?;
            parser.expect_text("->")?;
            parse_typed(parser, op, "allocate_vars")
        })
    },
    print: |printer, pending, _| {
        let op = pending.op;
        let (allocators, variables) = (op.group("allocator_vars"), op.group("allocate_vars"));
        printer.separated(allocators.iter().zip(variables), |printer, (&allocator, &variable)| {
            print_typed(printer, op, allocator);
            printer.text(" -> ");
            print_typed(printer, op, variable);
        });
        (allocators.len() == variables.len()).then_some(())
    },
};

/// `%variable = %step : type`
pub(super) const LINEAR: Directive = Directive {
    name: "linear",
    parse: |parser, op, _| {
        parser.separated(|parser| {
            op.state_operands("linear_vars", [parser.operand()?]);
            parser.expect(b'=')?;
            op.state_operands("linear_step_vars", [parser.operand()?]);
            parse_type(parser, op, "linear_vars")
        })
    },
    print: |printer, pending, _| {
        let op = pending.op;
        let (variables, steps) = (op.group("linear_vars"), op.group("linear_step_vars"));
        printer.separated(variables.iter().zip(steps), |printer, (&variable, &step)| {
            printer.value(variable);
            printer.text(" = ");
            printer.value(step);
            printer.colon_type(op.body().value_type(variable));
        });
        have_types(op, steps, variables.iter().map(|_| Type::I32))
    },
};

/// `%rows, %columns`, which are of type `index`.
pub(super) const EXTENTS: Directive = Directive {
    name: "extents",
    parse: |parser, op, _| {
        let extents = parser.operands()?;
        op.state_types("shape", extents.iter().map(|_| Type::INDEX));
        op.state_operands("shape", extents);
        Ok(())
    },
    print: |printer, pending, _| {
        let extents = pending.op.group("shape");
        printer.separated(extents.iter().copied(), Printer::value);
        have_types(pending.op, extents, extents.iter().map(|_| Type::INDEX))
    },
};

/// `[0, 1], [2]`
pub(super) const MEMBER_POSITIONS: Directive = Directive {
    name: "member_positions",
    parse: |parser, op, _| {
        parse_items(parser, op, key::MEMBERS_INDEX, |parser, _| {
            let cx = parser.context();
            let path: Vec<_> = parser.list(b"[]", |parser| Ok(cx.int_attr(Type::I64, parser.integer(64)?)))?;
            Ok(cx.array_attr(path))
        })
    },
    print: |printer, pending, _| {
        let cx = pending.op.context();
        let paths = Some(cx.items(pending.take(key::MEMBERS_INDEX)?)).filter(|paths| !paths.is_empty())?;
        printer.separated(paths, |printer, &path| {
            printer.enclosed(b"[]", cx.items(path).iter().copied(), Printer::short_attr);
        });
        Some(())
    },
};
