//! Flags as LLVM's users type them: long ones with one dash, and switches with `=true` or `=0`.

use std::ffi::OsString;

use clap::{Arg, Command};

fn find<'a>(command: &'a Command, name: &str) -> Option<&'a Arg> {
    let has_alias = |arg: &Arg| arg.get_all_aliases().is_some_and(|aliases| aliases.contains(&name));
    command.get_arguments().find(|arg| arg.get_long() == Some(name) || has_alias(arg))
}

/// Whether a name that followed one dash is a long flag, rather than a short one with its value.
fn is_long(command: &Command, name: &str) -> bool {
    let is_short = command.get_arguments().any(|arg| arg.get_short().is_some_and(|short| name.starts_with(short)));
    // A misspelt `-opaque-pointer` deserves an error, not an output file called `paque-pointer`.
    let looks_long = name.contains('-') && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
    find(command, name).is_some() || (name.len() > 1 && !is_short) || (looks_long && !name.starts_with('l'))
}

/// A word as clap wants it; nothing for a switch that is turned off.
fn respell(command: &Command, word: OsString) -> Option<OsString> {
    let text = word.to_string_lossy();
    let Some(flag) = text.strip_prefix('-') else { return Some(word) };
    let (name, value) = flag.split_once('=').unwrap_or((flag, ""));
    let (name, missing_dash) = match name.strip_prefix('-') {
        Some(name) => (name, ""),
        None if is_long(command, name) => (name, "-"),
        None => return Some(word),
    };
    let is_switch = find(command, name).is_some_and(|arg| !arg.get_action().takes_values());
    match value.to_ascii_lowercase().as_str() {
        "true" | "1" if is_switch => Some(format!("--{name}").into()),
        "false" | "0" if is_switch => None,
        _ => Some([missing_dash.into(), word].into_iter().collect()),
    }
}

/// Whether the word after this one is its value, even if it starts with a dash, as in `--mattr -avx`.
fn takes_next_word(command: &Command, word: &OsString) -> bool {
    let name = word.to_str().and_then(|word| word.strip_prefix("--"));
    name.and_then(|name| find(command, name)).is_some_and(Arg::is_allow_hyphen_values_set)
}

/// Whether an option for LLVM is one that only our flag of that name can honour.
fn is_ours_too(option: &OsString) -> bool {
    const NAMES: &str = "march mcpu mattr target-abi float-abi exception-model frame-pointer fp-contract vector-library \
        relocation-model code-model function-sections split-dwarf-file split-dwarf-output load-pass-plugin \
        pass-remarks pass-remarks-missed pass-remarks-analysis";
    let option = option.to_string_lossy();
    let name = option.trim_start_matches('-').split('=').next();
    option.starts_with('-') && NAMES.split(' ').any(|known| Some(known) == name)
}

/// Rewrites the flags among the words. What follows `--` belongs to the program that `--run` runs.
pub(super) fn normalize(command: &Command, words: &mut Vec<OsString>) {
    let mut rest = words.split_off(words.len().min(1)).into_iter();
    while let Some(word) = rest.next() {
        if word == "--" {
            words.push(word);
            break;
        }
        let Some(word) = respell(command, word) else { continue };
        let value = takes_next_word(command, &word).then(|| rest.next()).flatten();
        let for_llvm = if word == "--mllvm" {
            value.clone()
        } else {
            word.to_str().and_then(|it| it.strip_prefix("--mllvm=")).map(Into::into)
        };
        match for_llvm.filter(is_ours_too) {
            Some(option) => words.extend(respell(command, option)),
            None => words.extend([word].into_iter().chain(value)),
        }
    }
    words.extend(rest);
}
