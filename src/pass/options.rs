//! The options of a named pass: `region-simplify=false max-iterations=3`.

use std::str::FromStr;

use crate::ir::def::Registry;
use crate::{Diagnostic, Error, Result};

const BOOLEANS: &[(&str, bool)] = &[("true", true), ("1", true), ("", true), ("false", false), ("0", false)];

/// The options that a pass was given. Its constructor asks for each that it has, and any other is then an error.
#[derive(Debug)]
pub struct Options<'a> {
    pass: &'static str,
    registry: &'a Registry,
    given: Vec<(&'a str, &'a str)>,
    known: Vec<&'static str>,
}

impl<'a> Options<'a> {
    pub(super) fn parse(pass: &'static str, text: &'a str, registry: &'a Registry) -> Self {
        let pairs = split(text, char::is_whitespace).into_iter().map(|word| word.split_once('=').unwrap_or((word, "")));
        let given = pairs.map(|(name, value)| (name, unwrapped(value))).collect();
        Self { pass, registry, given, known: Vec::new() }
    }

    /// The name of the pass.
    pub fn pass_name(&self) -> &'static str {
        self.pass
    }

    /// The dialects of the pipeline, for a pass that makes pipelines of its own.
    pub fn registry(&self) -> &'a Registry {
        self.registry
    }

    /// The items of an option that is a list with commas.
    pub fn list(&mut self, name: &'static str) -> Vec<&'a str> {
        split(self.text(name).unwrap_or_default(), |letter| letter == ',').into_iter().map(unwrapped).collect()
    }

    /// The option's text, which is empty if only its name was given.
    pub fn text(&mut self, name: &'static str) -> Option<&'a str> {
        self.known.push(name);
        self.given.iter().rfind(|option| option.0 == name).map(|option| option.1)
    }

    /// An option that is true or false. Its name alone means true.
    pub fn flag(&mut self, name: &'static str) -> Result<Option<bool>> {
        self.choice(name, BOOLEANS)
    }

    /// An option that is a number.
    pub fn number<T: FromStr>(&mut self, name: &'static str) -> Result<Option<T>> {
        self.text(name).map(|text| text.parse().map_err(|_| self.refuse(name, text, "a number"))).transpose()
    }

    /// An option that is one of these words, in any letter case.
    pub fn choice<T: Copy>(&mut self, name: &'static str, choices: &[(&str, T)]) -> Result<Option<T>> {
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

/// The parts between the separators that are outside quotes and brackets.
fn split(text: &str, is_separator: fn(char) -> bool) -> Vec<&str> {
    let (mut parts, mut start, mut depth, mut is_quoted) = (Vec::new(), 0, 0usize, false);
    for (at, letter) in text.char_indices() {
        match letter {
            '"' | '\'' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            '(' | '{' if text[at..].contains([')', '}']) => depth += 1,
            ')' | '}' => depth = depth.saturating_sub(1),
            _ if depth == 0 && is_separator(letter) => {
                parts.push(&text[start..at]);
                start = at + letter.len_utf8();
            }
            _ => {}
        }
    }
    parts.push(&text[start..]);
    parts.retain(|part| !part.trim().is_empty());
    parts
}

/// A value without the quotes or braces around it.
fn unwrapped(value: &str) -> &str {
    let value = value.trim();
    value.strip_prefix('{').and_then(|inner| inner.strip_suffix('}')).unwrap_or(value).trim_matches(['"', '\''])
}
