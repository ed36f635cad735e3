//! The options of a built-in pass: `region-simplify=false max-iterations=3`.

use std::str::FromStr;

use crate::{Diagnostic, Error, Result};

const BOOLEANS: &[(&str, bool)] = &[("true", true), ("1", true), ("", true), ("false", false), ("0", false)];

/// A pass's constructor asks for each option that it has. Whatever it never asks for is then an error.
pub(crate) struct Options<'a> {
    pass: &'static str,
    given: Vec<(&'a str, &'a str)>,
    known: Vec<&'static str>,
}

impl<'a> Options<'a> {
    pub(super) fn parse(pass: &'static str, text: &'a str) -> Self {
        let mut quoted = false;
        let words = text.split(|letter: char| {
            quoted ^= matches!(letter, '"' | '\'');
            letter.is_whitespace() && !quoted
        });
        let pairs = words.filter(|word| !word.is_empty()).map(|word| word.split_once('=').unwrap_or((word, "")));
        let given = pairs.map(|(name, value)| (name, value.trim_matches(['"', '\'']))).collect();
        Self { pass, given, known: Vec::new() }
    }

    /// The option's text, which is empty if only its name was given.
    pub(crate) fn text(&mut self, name: &'static str) -> Option<&'a str> {
        self.known.push(name);
        self.given.iter().rfind(|option| option.0 == name).map(|option| option.1)
    }

    pub(crate) fn flag(&mut self, name: &'static str) -> Result<Option<bool>> {
        self.choice(name, BOOLEANS)
    }

    pub(crate) fn number<T: FromStr>(&mut self, name: &'static str) -> Result<Option<T>> {
        self.text(name).map(|text| text.parse().map_err(|_| self.refuse(name, text, "a number"))).transpose()
    }

    pub(crate) fn choice<T: Copy>(&mut self, name: &'static str, choices: &[(&str, T)]) -> Result<Option<T>> {
        let Some(text) = self.text(name) else { return Ok(None) };
        let chosen = choices.iter().find(|choice| choice.0.eq_ignore_ascii_case(text));
        chosen.map(|choice| Some(choice.1)).ok_or_else(|| {
            let words: Vec<_> = choices.iter().map(|choice| choice.0).filter(|word| !word.is_empty()).collect();
            self.refuse(name, text, &format!("one of {}", words.join(", ")))
        })
    }

    fn refuse(&self, name: &str, text: &str, expected: &str) -> Error {
        Diagnostic::error(format!("the option '{name}' of '{}' must be {expected}, not '{text}'", self.pass)).into()
    }

    pub(super) fn finish(self) -> Result<()> {
        let Some((name, _)) = self.given.iter().find(|option| !self.known.contains(&option.0)) else { return Ok(()) };
        let known = if self.known.is_empty() { "none".to_owned() } else { self.known.join(", ") };
        Err(Diagnostic::error(format!("'{}' has no option '{name}'; it has {known}", self.pass)).into())
    }
}
