//! Which function a row means.

use std::borrow::Cow;

use cpp_demangle::DemangleOptions;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::sheet::{Row, Sheet};
use crate::Diagnostic;
use crate::ir::{Function, Module};

/// How many of the rows that match nothing are shown, each at the cost of a look at every name.
const SHOWN: usize = 5;

pub(super) type Rows<'s> = SmallVec<[&'s Row; 1]>;

/// A function's place among the module's bodies, and its symbol.
type Symbol<'m> = (usize, &'m [u8]);

/// The ways to write a symbol in the source language: with and without its parameters, result type or hash.
fn demangled(symbol: &[u8]) -> SmallVec<[String; 3]> {
    // A first byte of 1 only tells LLVM to add no prefix.
    let Ok(name) = str::from_utf8(symbol.strip_prefix(b"\x01").unwrap_or(symbol)) else { return SmallVec::new() };
    if let Ok(rust) = rustc_demangle::try_demangle(name) {
        return smallvec![format!("{rust:#}"), rust.to_string()];
    }
    let is_mangled = name.starts_with("_Z") || name.starts_with("__Z");
    let Some(cpp) = is_mangled.then(|| cpp_demangle::Symbol::new(name).ok()).flatten() else {
        return (name.len() < symbol.len()).then(|| name.to_owned()).into_iter().collect();
    };
    let whole = DemangleOptions::new();
    // Only a template's symbol, which has an `I`, states its result type.
    let forms = [whole.no_return_type(), whole.no_return_type().no_params(), whole];
    let forms = &forms[..if name.contains('I') { 3 } else { 2 }];
    forms.iter().filter_map(|form| cpp.demangle_with_options(form).ok()).collect()
}

/// Demanglers and people space a name in different ways.
fn unspaced(name: &str) -> Cow<'_, str> {
    if name.contains(char::is_whitespace) { name.split_whitespace().collect() } else { name.into() }
}

/// For each of the rows' names, the symbols that demangle to it.
type Matches<'s, 'm> = FxHashMap<Cow<'s, str>, SmallVec<[Symbol<'m>; 1]>>;

fn demangled_matches<'s, 'm>(symbols: &[Symbol<'m>], rows: &[&'s Row]) -> Matches<'s, 'm> {
    let mut matches: Matches<'s, 'm> = rows.iter().map(|row| (unspaced(&row.function), SmallVec::new())).collect();
    let wanted = |spelling: String| matches.get_key_value(&*unspaced(&spelling)).map(|(name, _)| name.clone());
    let wanted_of =
        |&symbol: &Symbol<'m>| demangled(symbol.1).into_iter().filter_map(wanted).map(move |name| (name, symbol));
    for (name, symbol) in symbols.par_iter().flat_map_iter(wanted_of).collect::<Vec<_>>() {
        let found = matches.entry(name).or_default();
        found.extend((found.last() != Some(&symbol)).then_some(symbol));
    }
    matches
}

/// Of some names, the one that is fewest slips of the hand away from `name`, if any is near.
fn nearest<'k>(name: &str, known: &'k [String]) -> Option<&'k str> {
    const LONGEST: usize = 200;
    let (wanted, most) = (name.to_lowercase(), (name.len() / 3).clamp(1, 3));
    let distance = |known: &str| match known.rsplit_once("::") {
        Some((_, unqualified)) if unqualified == name => Some(1),
        _ if known.len().abs_diff(name.len()) > most || name.len() > LONGEST => None,
        _ => Some(strsim::osa_distance(&known.to_lowercase(), &wanted)).filter(|&distance| distance <= most),
    };
    known.par_iter().filter_map(|known| Some((distance(known)?, known.as_str()))).min().map(|(_, known)| known)
}

fn explain(name: &str, matches: &[Symbol<'_>], known: &[String]) -> String {
    if matches.is_empty() {
        let hint = nearest(name, known).map(|near| format!("; did you mean '{near}'?"));
        return format!("no function is named '{name}'{}", hint.unwrap_or_default());
    }
    let describe = |symbol: &Symbol<'_>| format!("'{}' ({})", symbol.1.escape_ascii(), demangled(symbol.1)[0]);
    let listed: Vec<_> = matches.iter().take(SHOWN).map(describe).collect();
    format!("'{name}' fits {} functions; name one, such as {}", matches.len(), listed.join(" or "))
}

/// The rows for each of the module's bodies, and a warning if some rows match no function.
pub(super) fn rows_of_each_body<'s>(module: &Module, sheet: &'s Sheet) -> (Vec<Rows<'s>>, Option<Diagnostic>) {
    let functions = module.bodies.iter().enumerate().filter_map(|(at, body)| Some((at, Function::of(body.root())?)));
    let symbols: Vec<_> = functions.map(|(at, function)| (at, module.context().bytes(function.symbol()))).collect();
    let by_symbol: FxHashMap<_, _> = symbols.iter().map(|&(at, symbol)| (symbol, at)).collect();
    let (mut rows, mut others) = (vec![Rows::new(); module.bodies.len()], Vec::new());
    for row in &sheet.rows {
        let name = row.function.as_bytes();
        match by_symbol.get(name).or_else(|| by_symbol.get(name.strip_prefix(b"@")?)) {
            Some(&at) => rows[at].push(row),
            None => others.push(row),
        }
    }
    if others.is_empty() {
        return (rows, None);
    }
    let (matches, mut unmatched) = (demangled_matches(&symbols, &others), Vec::new());
    for row in others {
        match &matches[&unspaced(&row.function)][..] {
            &[(at, _)] => rows[at].push(row),
            found => unmatched.extend((!row.may_be_header).then_some((row, found))),
        }
    }
    rows.iter_mut().for_each(|rows| rows.sort_by_key(|row| row.offset));
    (rows, (!unmatched.is_empty()).then(|| unmatched_warning(sheet, &symbols, &unmatched)))
}

fn unmatched_warning(sheet: &Sheet, symbols: &[Symbol<'_>], rows: &[(&Row, &[Symbol<'_>])]) -> Diagnostic {
    let message = match rows.len() {
        1 => "1 row matches no function".to_owned(),
        count @ ..=SHOWN => format!("{count} rows match no function"),
        count => format!("{count} rows match no function; here are the first {SHOWN}"),
    };
    let names_of =
        |symbol: &Symbol<'_>| demangled(symbol.1).into_iter().chain([String::from_utf8_lossy(symbol.1).into()]);
    let known: Vec<_> = symbols.par_iter().flat_map_iter(names_of).collect();
    let note =
        |&(row, found): &(&Row, _)| sheet.at(row.offset, Diagnostic::note(explain(&row.function, found, &known)));
    rows.iter().take(SHOWN).map(note).fold(sheet.whole_file(Diagnostic::warning(message)), Diagnostic::with_note)
}
