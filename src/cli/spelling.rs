//! Long flags with one dash, as LLVM's users type them.

use std::ffi::OsString;

use clap::Command;

/// Whether `word`, which followed one dash, is a long flag rather than a short one with its value.
fn is_long(command: &Command, word: &str) -> bool {
    let name = word.split_once('=').map_or(word, |(name, _)| name);
    let names =
        |arg: &clap::Arg| arg.get_long() == Some(name) || arg.get_all_aliases().is_some_and(|it| it.contains(&name));
    // A misspelt `-opaque-pointer` deserves an error, not an output file called `paque-pointer`.
    let looks_long = name.contains('-') && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
    let takes_text = |short| command.get_arguments().any(|arg| arg.get_short() == Some(short));
    let is_short = name.chars().next().is_some_and(takes_text);
    command.get_arguments().any(names) || (name.len() > 1 && !is_short) || (looks_long && !name.starts_with('l'))
}

/// Gives such flags their second dash. What follows `--` belongs to the program that `--run` runs.
pub(super) fn with_two_dashes(command: &Command, words: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut words: Vec<_> = words.collect();
    for word in words.iter_mut().skip(1).take_while(|word| *word != "--") {
        let text = word.to_string_lossy();
        if text.strip_prefix('-').is_some_and(|rest| !rest.starts_with('-') && is_long(command, rest)) {
            *word = [OsString::from("-"), word.clone()].into_iter().collect();
        }
    }
    words
}
