//! The flags that annotate functions from a CSV file.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, value_parser};

use crate::dialects::func::annotate::{Annotate, Existing, Form};

const COLUMNS: &str = "annotate-functions";
const ONE_ATTRIBUTE: &str = "func-annotate-csv-path";
const PAIRS: &str = "forceattrs-csv-path";
const ATTRIBUTE_NAME: &str = "func-annotate-attribute-name";
const OVERWRITE: &str = "annotate-overwrite";

pub(super) fn flags() -> [Arg; 5] {
    let flag = |name: &'static str, help: &'static str| Arg::new(name).long(name).help(help);
    let file =
        |name, help| flag(name, help).value_name("CSV").value_parser(value_parser!(PathBuf)).action(ArgAction::Append);
    [
        file(COLUMNS, "Set attributes from a file with a Function column and a column for each attribute"),
        file(PAIRS, "Set attributes from rows of `function,attribute` or `function,attribute=value`"),
        file(ONE_ATTRIBUTE, "Set one attribute from rows of `index,function,value`"),
        flag(ATTRIBUTE_NAME, "The name of that attribute").value_name("NAME").requires(ONE_ATTRIBUTE),
        flag(OVERWRITE, "Let those files change and remove attributes that are already there")
            .action(ArgAction::SetTrue),
    ]
}

/// A pass for each file, with the place of its flag on the command line.
pub(super) fn passes(matches: &ArgMatches) -> Vec<(usize, Annotate)> {
    let existing = if matches.get_flag(OVERWRITE) { Existing::Overwrite } else { Existing::Keep };
    let name = matches.get_one::<String>(ATTRIBUTE_NAME).cloned().unwrap_or_default();
    let mut passes = Vec::new();
    for (flag, form) in [(COLUMNS, Form::Columns), (PAIRS, Form::Pairs), (ONE_ATTRIBUTE, Form::OneAttribute(name))] {
        let paths = matches.get_many::<PathBuf>(flag).into_iter().flatten();
        let places = matches.indices_of(flag).into_iter().flatten();
        passes.extend(places.zip(paths.map(|path| Annotate::new(path, form.clone(), existing))));
    }
    passes.sort_by_key(|&(place, _)| place);
    passes
}
