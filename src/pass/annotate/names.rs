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
    let forms = [whole.no_return_type(), whole.no_return_type().no_params(), whole];
    forms.iter().filter_map(|form| cpp.demangle_with_options(form).ok()).collect()
}

/// Demanglers and people space a name in different ways.
fn unspaced(name: &str) -> String {
    name.split_whitespace().collect()
}

struct Names<'m> {
    symbols: Vec<Symbol<'m>>,
    /// The demangled names of each of those.
    spellings: Vec<SmallVec<[String; 3]>>,
    /// The places in `symbols` that have a demangled name.
    by_spelling: FxHashMap<String, SmallVec<[usize; 1]>>,
}

impl<'m> Names<'m> {
    fn new(symbols: Vec<Symbol<'m>>) -> Self {
        let spellings: Vec<_> = symbols.par_iter().map(|symbol| demangled(symbol.1)).collect();
        let mut by_spelling = FxHashMap::<_, SmallVec<[usize; 1]>>::default();
        for (place, spellings) in spellings.iter().enumerate() {
            for spelling in spellings {
                let places = by_spelling.entry(unspaced(spelling)).or_default();
                places.extend((places.last() != Some(&place)).then_some(place));
            }
        }
        Self { symbols, spellings, by_spelling }
    }

    fn matches(&self, name: &str) -> &[usize] {
        self.by_spelling.get(&unspaced(name)).map_or(&[], |places| places)
    }

    fn symbol(&self, place: usize) -> Cow<'m, str> {
        String::from_utf8_lossy(self.symbols[place].1)
    }

    fn nearest(&self, name: &str) -> Option<Cow<'_, str>> {
        const LONGEST: usize = 200;
        let (wanted, most) = (name.to_lowercase(), (name.len() / 3).clamp(1, 3));
        let distance = |known: &str| match known.rsplit_once("::") {
            Some((_, unqualified)) if unqualified == name => Some(1),
            _ if known.len().abs_diff(name.len()) > most || name.len() > LONGEST => None,
            _ => Some(strsim::osa_distance(&known.to_lowercase(), &wanted)).filter(|&distance| distance <= most),
        };
        let nearest_of = |place: usize| {
            let names = self.spellings[place].iter().map(Cow::from).chain([self.symbol(place)]);
            names.filter_map(|known| Some((distance(&known)?, known))).min()
        };
        (0..self.symbols.len()).into_par_iter().filter_map(nearest_of).min().map(|(_, known)| known)
    }

    fn explain(&self, name: &str) -> String {
        let places = self.matches(name);
        if places.is_empty() {
            let hint = self.nearest(name).map(|near| format!("; did you mean '{near}'?"));
            return format!("no function is named '{name}'{}", hint.unwrap_or_default());
        }
        let describe = |&place: &usize| format!("'{}' ({})", self.symbol(place), self.spellings[place][0]);
        let listed: Vec<_> = places.iter().take(SHOWN).map(describe).collect();
        format!("'{name}' fits {} functions; name one, such as {}", places.len(), listed.join(" or "))
    }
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
    let (names, mut unmatched) = (Names::new(symbols), Vec::new());
    for row in others {
        match *names.matches(&row.function) {
            [only] => rows[names.symbols[only].0].push(row),
            _ => unmatched.extend((!row.may_be_header).then_some(row)),
        }
    }
    rows.iter_mut().for_each(|rows| rows.sort_by_key(|row| row.offset));
    (rows, unmatched_warning(sheet, &names, &unmatched))
}

fn unmatched_warning(sheet: &Sheet, names: &Names<'_>, rows: &[&Row]) -> Option<Diagnostic> {
    let message = match rows.len() {
        1 => "1 row matches no function".to_owned(),
        count @ ..=SHOWN => format!("{count} rows match no function"),
        count => format!("{count} rows match no function; here are the first {SHOWN}"),
    };
    let warning = sheet.whole_file(Diagnostic::warning(message));
    let notes = rows.iter().take(SHOWN).map(|row| sheet.at(row.offset, Diagnostic::note(names.explain(&row.function))));
    (!rows.is_empty()).then(|| notes.fold(warning, Diagnostic::with_note))
}
