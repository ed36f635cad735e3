//! Carrying out the rows of one function.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::catalog::{Attribute, Target, Value, whole_number};
use super::sheet::{Row, Sheet};
use super::store::{Holder, Store};
use super::{Existing, rules};
use crate::Diagnostic;
use crate::dialects::llvm::key;
use crate::ir::{Body, Function, Opcode, Type, TypeData};

/// What one cell asks for.
pub(super) struct Request<'s> {
    pub holder: Holder,
    pub attribute: &'s Attribute,
    pub value: &'s Value,
    /// Where its row starts.
    pub offset: u32,
}

/// What a message calls a function or one of its arguments.
pub(super) fn describe(function: Function<'_>, holder: Holder) -> String {
    let name = function.context().text(function.symbol());
    holder.map_or_else(|| format!("'{name}'"), |position| format!("argument {position} of '{name}'"))
}

pub(super) fn annotate(body: &mut Body, rows: &[&Row], sheet: &Sheet, existing: Existing) -> Result<(), Diagnostic> {
    let Some(function) = Function::of(body.root()) else { return Ok(()) };
    let (mut requests, mut store) = (requests(function, rows, sheet)?, Store::of(function));
    requests.retain(|request| {
        let (holder, name) = (request.holder, &request.attribute.name);
        let is_there = store.has(holder, name);
        if is_there && existing == Existing::Keep {
            return false;
        }
        if is_there {
            store.remove(holder, name);
        }
        store.add(holder, name, request.value);
        is_there || *request.value != Value::Absent
    });
    for request in &requests {
        rules::check(function, &store, request, &requests, sheet)?;
    }
    store.write_to(body);
    rules::check_code(body.root(), &requests, sheet)
}

/// The cells of a function's rows, without those that repeat an earlier one.
fn requests<'s>(function: Function<'_>, rows: &[&'s Row], sheet: &'s Sheet) -> Result<Vec<Request<'s>>, Diagnostic> {
    let (mut requests, mut places) = (Vec::<Request<'s>>::new(), FxHashMap::default());
    for row in rows {
        let fail = |message: String| sheet.error(row.offset, message);
        let holder = (!row.argument.is_empty()).then(|| argument(function, &row.argument)).transpose().map_err(fail)?;
        for (column, value) in &row.values {
            let request = Request { holder, attribute: &sheet.attributes[*column], value, offset: row.offset };
            // A column of yes and no may well say no in the rows that it is not meant for.
            if *value != Value::Absent {
                check_target(function, &request).map_err(fail)?;
            }
            match places.entry((holder, *column)) {
                Entry::Vacant(entry) => {
                    entry.insert(requests.len());
                    requests.push(request);
                }
                Entry::Occupied(entry) if requests[*entry.get()].value == value => {}
                Entry::Occupied(entry) => return Err(disagreement(function, &requests[*entry.get()], &request, sheet)),
            }
        }
    }
    Ok(requests)
}

fn disagreement(function: Function<'_>, first: &Request<'_>, second: &Request<'_>, sheet: &Sheet) -> Diagnostic {
    let spelled = |request: &Request<'_>| match request.value {
        Value::Absent => "no".to_owned(),
        Value::Present => "yes".to_owned(),
        Value::Number(number) => number.to_string(),
        Value::Text(text) => format!("'{text}'"),
    };
    let (name, holder) = (&second.attribute.name, describe(function, second.holder));
    let parts = if first.offset == second.offset { "columns" } else { "rows" };
    let error = sheet.error(
        second.offset,
        format!("two {parts} disagree about '{name}' on {holder}: this one says {}", spelled(second)),
    );
    error.with_note(sheet.at(first.offset, Diagnostic::note(format!("and this one says {}", spelled(first)))))
}

/// The position of the argument that a cell gives by position or by name.
fn argument(function: Function<'_>, cell: &str) -> Result<usize, String> {
    let (cx, count, wanted) = (function.context(), function.param_types().len(), cell.trim_start_matches('%'));
    let name = |position: usize| match function.params().get(position) {
        Some(&param) => Some(cx.text(function.body().value_name(param))).filter(|name| !name.is_empty()),
        None => Some(cx.text(cx.as_str(cx.entry(*function.items_attr(key::ARG_ATTRS).get(position)?, key::RT_NAME)?)?)),
    };
    let by_name = || (0..count).find(|&position| name(position).is_some_and(|name| name == wanted));
    let by_number = |digits| whole_number(digits).and_then(|number| usize::try_from(number).ok());
    // Dialect text calls an argument with no name `%arg0`.
    let position = by_number(wanted).or_else(by_name).or_else(|| by_number(wanted.strip_prefix("arg")?));
    position.filter(|&position| position < count).ok_or_else(|| {
        let names: Vec<_> = (0..count).filter_map(name).collect();
        let choices = match (count, names.is_empty()) {
            (0, _) => "it has none".to_owned(),
            (_, true) => format!("the positions are 0 to {}, and none has a name", count - 1),
            (_, false) => format!("the positions are 0 to {}, and the names are {}", count - 1, names.join(", ")),
        };
        format!("{} has no argument '{cell}': {choices}", describe(function, None))
    })
}

fn check_target(function: Function<'_>, request: &Request<'_>) -> Result<(), String> {
    let (cx, name) = (function.context(), &request.attribute.name);
    let (target, ty) = (request.attribute.target(), request.holder.map(|position| function.param_types()[position]));
    let is_pointer = |ty: Type| match cx.type_data(ty) {
        TypeData::MemRef { .. } => function.opcode() == Opcode::FuncFunc,
        _ => cx.is_pointer(ty),
    };
    let (ty, needed) = match (target, ty) {
        (None, _) | (Some(Target::Function | Target::FunctionOrPointer), None) => return Ok(()),
        (Some(Target::Function), Some(_)) => {
            return Err(format!("'{name}' is an attribute of functions, so it needs a row with no 'Argument'"));
        }
        (Some(_), None) => {
            return Err(format!(
                "'{name}' is an attribute of arguments, so its row must name one in an 'Argument' column"
            ));
        }
        (Some(Target::PointerArgument | Target::FunctionOrPointer), Some(ty)) if !is_pointer(ty) => (ty, "a pointer"),
        (Some(Target::IntegerArgument), Some(ty)) if cx.int_width(ty).is_none() => (ty, "an integer"),
        _ => return Ok(()),
    };
    Err(format!(
        "'{name}' needs {needed}, but {} has the type '{}'",
        describe(function, request.holder),
        cx.type_text(ty)
    ))
}
