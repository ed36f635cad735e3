//! The flags that name passes. They come from the registry, and build a pipeline in the order given.

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command};

use super::annotate;
use crate::Error;
use crate::ir::def::Registry;
use crate::pass::{Pipeline, registry};

/// The heading of the flags that show what passes do.
pub(super) const SEEING: &str = "Seeing what happened";

const PIPELINE: &str = "pass-pipeline";

pub(super) struct PassArgs {
    pub pipeline: Pipeline,
}

fn flag(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).help(help).action(ArgAction::Append)
}

/// Each use of a flag: its place on the command line, and its value.
fn uses<'a>(matches: &'a ArgMatches, name: &str) -> impl Iterator<Item = (usize, &'a String)> + use<'a> {
    matches.indices_of(name).into_iter().flatten().zip(matches.get_many::<String>(name).into_iter().flatten())
}

fn usage_error(error: &Error) -> clap::Error {
    clap::Error::raw(ErrorKind::InvalidValue, error.to_string().trim_start_matches("error: "))
}

impl clap::Args for PassArgs {
    fn augment_args(command: Command) -> Command {
        let with_options =
            |arg: Arg| arg.value_name("OPTIONS").num_args(0..=1).require_equals(true).default_missing_value("");
        let passes = registry::all(Registry::standard()).map(|entry| with_options(flag(entry.name, entry.help)));
        command
            .args(passes)
            .args(annotate::flags())
            .arg(flag(PIPELINE, "Passes in mlir-opt's syntax, or as a plain list").short('p').value_name("PIPELINE"))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for PassArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut args = Self { pipeline: Pipeline::new() };
        args.update_from_arg_matches(matches).map(|()| args)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        let names = registry::all(Registry::standard()).map(|entry| entry.name).chain([PIPELINE]);
        let mut given: Vec<_> =
            names.flat_map(|name| uses(matches, name).map(move |(place, value)| (place, name, value))).collect();
        given.sort_unstable();
        let mut annotations = annotate::passes(matches).into_iter().peekable();
        for (place, name, value) in given {
            while let Some((_, pass)) = annotations.next_if(|annotation| annotation.0 < place) {
                self.pipeline.push(pass);
            }
            let pushed = match name {
                PIPELINE => self.pipeline.push_text(value).map(drop),
                _ => self.pipeline.push_named(name, value),
            };
            pushed.map_err(|error| usage_error(&error))?;
        }
        annotations.for_each(|(_, pass)| _ = self.pipeline.push(pass));
        Ok(())
    }
}
