//! The parser stops at the first op of a dialect that we do not take. This finds the others, which it cannot read, by
//! their names, so that the user needs one run of `mlir-opt` and not one for each.

use super::flags_that_remove;
use crate::Diagnostic;
use crate::ir::def::Registry;

/// Dialects in the order in which they are to be lowered, since each may leave ops of a later one. Each row has any
/// flags that must join the dialect's own, and whether tensors are left then.
const ORDER: &[(&str, &str, Leaves)] = &[
    ("tosa.", "--tosa-to-scf --tosa-to-arith --tosa-to-tensor", Leaves::Tensors),
    ("quant.", "--strip-func-quant-types --canonicalize", Leaves::Tensors),
    ("shape.", "--remove-shape-constraints --canonicalize", Leaves::Tensors),
    (TENSORS, "", Leaves::Nothing),
];

const TENSORS: &str = "tensor.";

#[derive(Clone, Copy, PartialEq)]
enum Leaves {
    Nothing,
    Tensors,
}

/// The length of the word that `text` starts with.
fn word_len(text: &[u8]) -> usize {
    text.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"_.$".contains(byte)).count()
}

/// Each word that stands where the name of an op can, with its offset.
fn op_names(text: &[u8]) -> impl Iterator<Item = (usize, &str)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let (start, rest) = (at, text.get(at..)?);
            let (len, name) = match rest {
                [] => return None,
                [b'/', b'/', ..] => (memchr::memchr(b'\n', rest).unwrap_or(rest.len()), None),
                [b'"', inside @ ..] => {
                    let len = memchr::memchr2(b'"', b'\n', inside).unwrap_or(inside.len());
                    (len + 2, (inside.get(len + 1) == Some(&b'(')).then(|| &inside[..len]))
                }
                [b'#' | b'!' | b'@' | b'%' | b'^', after @ ..] => (1 + word_len(after), None),
                _ => {
                    let (word, after) = rest.split_at(word_len(rest));
                    let is_key = matches!(after.trim_ascii_start().first(), Some(b'=' | b',' | b'}'));
                    (word.len().max(1), (word.contains(&b'.') && !is_key).then_some(word))
                }
            };
            at += len;
            if let Some(name) = name.and_then(|name| str::from_utf8(name).ok()) {
                return Some((start, name));
            }
        }
    })
}

/// The flags that remove all of these ops.
fn flags_for(kinds: &[&str]) -> String {
    let has = |start: &str| kinds.iter().any(|kind| kind.starts_with(start));
    let mut has_tensors = kinds.iter().any(|kind| flags_that_remove(kind) == flags_that_remove(TENSORS));
    let mut steps = Vec::new();
    for &(start, more, leaves) in ORDER {
        if has(start) || start == TENSORS && has_tensors {
            steps.extend(flags_that_remove(start).into_iter().chain([more]));
            has_tensors |= leaves == Leaves::Tensors;
        }
    }
    for flags in kinds.iter().filter_map(|kind| flags_that_remove(kind)) {
        if !steps.contains(&flags) {
            steps.push(flags);
        }
    }
    steps.retain(|flags| !flags.is_empty());
    steps.join(" ")
}

/// If an error is at an unsupported op, gives it the notes that cover every such op in the text.
pub(super) fn with_all_kinds(mut error: Diagnostic, text: &[u8], registry: &Registry) -> Diagnostic {
    let is_unsupported =
        |name: &str| flags_that_remove(name).is_some() && registry.dialect_of(name.as_bytes()).is_none();
    let Some(rest) = error.offset.and_then(|offset| text.get(offset as usize..)) else { return error };
    if !op_names(rest).next().is_some_and(|(at, name)| at == 0 && is_unsupported(name)) {
        return error;
    }
    let mut kinds: Vec<_> = op_names(text).map(|(_, name)| name).filter(|name| is_unsupported(name)).collect();
    kinds.sort_unstable();
    kinds.dedup();
    let advice =
        format!("lower {} first, with `mlir-opt {}`", if kinds.len() > 1 { "them" } else { "it" }, flags_for(&kinds));
    error.notes.clear();
    if kinds.len() > 1 {
        error.notes.push(Diagnostic::note(format!("the unsupported ops in this file are {}", kinds.join(", "))));
    }
    error.with_note(Diagnostic::note(advice))
}
