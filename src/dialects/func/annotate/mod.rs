//! Sets the attributes of functions and their arguments from a CSV file. `docs/annotate.md` describes the forms.
//!
//! `records` splits the file into cells and `sheet` reads those as rows, with no module at hand. `names` then finds
//! each row's function, `apply` changes it through `store`, and `rules` checks the outcome.

mod apply;
mod catalog;
mod names;
mod records;
mod rules;
mod sheet;
mod store;

use std::path::Path;
use std::sync::OnceLock;

use rayon::prelude::*;

use crate::ir::Module;
use crate::pass::{NamedPass, Options, Pass, Session};
use crate::{Diagnostic, Error, Result, Source};
pub(crate) use sheet::Form;
use sheet::Sheet;

const NAME: &str = "func-annotate";

/// How many errors are shown. One wrong column would otherwise give one for each row.
const MOST_ERRORS: usize = 20;

pub(super) const PASS: NamedPass = NamedPass::new(
    NAME,
    "Set attributes from a CSV file; the options are csv-path, attribute-name, forceattrs and overwrite",
    from_options,
)
.nestable();

/// What becomes of an attribute that a function has already.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Existing {
    Keep,
    Overwrite,
}

pub(crate) struct Annotate {
    /// The file is read once for all modules. A fault in it is bad input and not wrong usage, so it waits for the run.
    source: Result<Source>,
    form: Form,
    sheet: OnceLock<Result<Sheet>>,
    existing: Existing,
}

impl Annotate {
    pub(crate) fn new(path: &Path, form: Form, existing: Existing) -> Self {
        Self { source: Source::read(path), form, sheet: OnceLock::new(), existing }
    }
}

fn from_options(options: &mut Options<'_>) -> Result<Box<dyn Pass>> {
    let path = options.text("csv-path").filter(|path| !path.is_empty());
    let form = match (options.text("attribute-name"), options.flag("forceattrs")?) {
        (Some(_), Some(true)) => Err("takes 'attribute-name' or 'forceattrs', not both"),
        (Some(name), _) => Ok(Form::OneAttribute(name.to_owned())),
        (None, Some(true)) => Ok(Form::Pairs),
        (None, _) => Ok(Form::Columns),
    };
    let existing = if options.flag("overwrite")? == Some(true) { Existing::Overwrite } else { Existing::Keep };
    match (path.ok_or("needs the option 'csv-path'"), form) {
        (Ok(path), Ok(form)) => Ok(Box::new(Annotate::new(Path::new(path), form, existing))),
        (Err(problem), _) | (_, Err(problem)) => Err(Diagnostic::error(format!("'{NAME}' {problem}")).into()),
    }
}

impl Pass for Annotate {
    fn name(&self) -> &str {
        NAME
    }

    fn run(&self, module: &mut Module, session: &mut Session) -> Result<()> {
        let sheet =
            self.sheet.get_or_init(|| Sheet::read(self.source.clone()?, &self.form)).as_ref().map_err(Error::clone)?;
        if let Some((offset, name)) = sheet.titles.iter().rfind(|title| module.symbol(&title.1).is_some()) {
            return Err(sheet.missing_attribute(*offset, name).into());
        }
        let (rows, unmatched) = names::rows_of_each_body(module, sheet);
        sheet.warnings.iter().cloned().chain(unmatched).for_each(|warning| session.warn(warning));
        let chosen =
            module.bodies.par_iter_mut().zip(rows).filter(|(body, rows)| !rows.is_empty() && session.selects(body));
        let mut faults: Vec<_> =
            chosen.filter_map(|(body, rows)| apply::annotate(body, &rows, sheet, self.existing).err()).collect();
        faults.sort_by_key(|fault| fault.position.as_ref().map(|position| position.line));
        let more = faults.len().saturating_sub(MOST_ERRORS);
        faults.truncate(MOST_ERRORS);
        if let Some(last) = faults.last_mut().filter(|_| more > 0) {
            last.notes.push(Diagnostic::note(format!("the rows of {more} more functions have errors too")));
        }
        if faults.is_empty() { Ok(()) } else { Err(Error::new(faults)) }
    }
}
