//! The combinations that LLVM rejects. Checking them here lets a message name the row.

use super::apply::{Request, describe};
use super::catalog::Value;
use super::sheet::Sheet;
use super::store::Store;
use crate::Diagnostic;
use crate::dialects::func::promises;
use crate::dialects::llvm::key;
use crate::ir::{Function, OpRef, Opcode, TypeData};

/// A function or an argument can have at most one of each group.
const EXCLUSIVE: &[&[&str]] = &[
    &["noinline", "alwaysinline"],
    &["optnone", "optdebug", "optsize"],
    &["optnone", "optdebug", "minsize"],
    &["sanitize_realtime", "sanitize_realtime_blocking"],
    &["aarch64_pstate_sm_enabled", "aarch64_pstate_sm_compatible"],
    &["aarch64_new_za", "aarch64_in_za", "aarch64_out_za", "aarch64_inout_za", "aarch64_preserves_za"],
    &["aarch64_new_zt0", "aarch64_in_zt0", "aarch64_out_zt0", "aarch64_inout_zt0", "aarch64_preserves_zt0"],
    &["readnone", "readonly", "writeonly"],
    &["readnone", "readonly", "writable"],
    &["readonly", "inalloca"],
    &["signext", "zeroext"],
    &["returned", "sret"],
];

const REMOVAL: &str = "with --annotate-overwrite, 'no' in its column removes it";

/// Checks one of the changes that led to `store`.
pub(super) fn check(
    function: Function<'_>,
    store: &Store,
    change: &Request<'_>,
    changes: &[Request<'_>],
    sheet: &Sheet,
) -> Result<(), Diagnostic> {
    let (holder, name) = (change.holder, change.attribute.name.as_str());
    let fail = |problem: &str| sheet.error(change.offset, format!("{} {problem}", describe(function, holder)));
    if matches!(name, "optnone" | "noinline") && store.has(holder, "optnone") && !store.has(holder, "noinline") {
        return Err(fail("cannot be 'optnone' without 'noinline'"));
    }
    if *change.value == Value::Absent {
        return Ok(());
    }
    let mut rivals = EXCLUSIVE.iter().filter(|group| group.contains(&name)).flat_map(|group| group.iter());
    if let Some(&rival) = rivals.find(|&&rival| rival != name && store.has(holder, rival)) {
        let error = fail(&format!("cannot be both '{name}' and '{rival}'"));
        return Err(match changes.iter().find(|other| other.holder == holder && other.attribute.name == rival) {
            Some(other) if other.offset == change.offset => error,
            Some(other) => error.with_note(sheet.at(other.offset, Diagnostic::note(format!("'{rival}' is set here")))),
            None => error.with_note(Diagnostic::note(format!("it has '{rival}' already; {REMOVAL}"))),
        });
    }
    misfit(function, store, change).map_or(Ok(()), |problem| Err(fail(problem)))
}

/// Why an attribute does not go with the rest of the function.
fn misfit(function: Function<'_>, store: &Store, change: &Request<'_>) -> Option<&'static str> {
    let with = |name| (0..function.param_types().len()).filter(move |&position| store.has(Some(position), name));
    let result = || match function.context().type_data(function.ty()) {
        TypeData::Func { result, .. } => std::slice::from_ref(result),
        TypeData::Function { results, .. } => results,
        _ => &[],
    };
    Some(match (change.attribute.name.as_str(), change.holder) {
        ("jumptable", _) if function.int_attr(key::UNNAMED_ADDR) != Some(2) => {
            "cannot be 'jumptable' without 'unnamed_addr'"
        }
        ("naked", _) if function.params().iter().any(|&param| function.body().is_used(param)) => {
            "cannot be 'naked', because it uses its arguments"
        }
        ("returned", Some(position)) if result() != [function.param_types()[position]] => {
            "cannot be 'returned', because the result has another type"
        }
        ("returned", _) if with("returned").count() > 1 => "cannot be 'returned', because another argument is",
        ("writable" | "memory", _) if !store.may_write_arguments() && with("writable").count() > 0 => {
            "cannot combine 'writable' with a 'memory' that rules out writes to arguments"
        }
        _ => return None,
    })
}

/// Holds the code of a `func.func` to the `readonly` that it was given, as the verifier would have.
pub(super) fn check_code(function: OpRef<'_>, changes: &[Request<'_>], sheet: &Sheet) -> Result<(), Diagnostic> {
    let mut promised = changes.iter().filter(|change| change.attribute.name == "readonly").peekable();
    if function.opcode() != Opcode::FuncFunc || promised.peek().is_none() {
        return Ok(());
    }
    let Some((position, write)) = promises::write_to_readonly(function) else { return Ok(()) };
    let offset = promised.find(|change| change.holder == Some(position)).map_or(0, |change| change.offset);
    let message = format!("argument {position} cannot be 'readonly', because '{}' changes it", write.name());
    Err(sheet.error(offset, message).with_note(Diagnostic::note("it does so here").at(write)))
}
