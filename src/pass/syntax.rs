//! The text of a pipeline: `builtin.module(llvm.func(mem2reg{region-simplify=false},cse))`.

use super::session::Anchor;
use crate::ir::def::{Registry, Traits};
use crate::{Diagnostic, Error, Result};

/// One pass in the text.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Item<'a> {
    pub anchor: Anchor,
    pub name: &'a str,
    pub options: &'a str,
}

pub(super) fn parse<'a>(text: &'a str, registry: &Registry) -> Result<Vec<Item<'a>>> {
    let fail = |problem: &str| Error::from(Diagnostic::error(format!("{problem} in the pass pipeline '{text}'")));
    let (mut items, mut anchors, mut rest) = (Vec::new(), Vec::new(), text.trim());
    while !rest.is_empty() {
        let (name, after) = rest.split_at(rest.find([',', '(', ')', '{', '}']).unwrap_or(rest.len()));
        let name = name.trim();
        if let Some(inside) = after.strip_prefix('(') {
            anchors.push(nest(&anchors, name, registry).map_err(|problem| fail(&problem))?);
            rest = inside.trim_start();
            continue;
        }
        let (options, after) = split_options(after).ok_or_else(|| fail("missing '}'"))?;
        if !name.is_empty() {
            items.push(Item { anchor: anchors.last().copied().unwrap_or(Anchor::Module), name, options });
        } else if !rest.starts_with(')') {
            return Err(fail("missing pass name"));
        }
        rest = after.trim_start();
        while let Some(outside) = rest.strip_prefix(')') {
            anchors.pop().ok_or_else(|| fail("unmatched ')'"))?;
            rest = outside.trim_start();
        }
        if !rest.is_empty() {
            rest = rest.strip_prefix(',').ok_or_else(|| fail(&format!("expected ',' before '{rest}'")))?.trim_start();
        }
    }
    if anchors.is_empty() { Ok(items) } else { Err(fail("missing ')'")) }
}

/// The anchor that `name(` opens inside `outer`.
fn nest(outer: &[Anchor], name: &str, registry: &Registry) -> Result<Anchor, String> {
    match (outer, name) {
        ([], "builtin.module" | "any") => Ok(Anchor::Module),
        ([Anchor::Module], "any") => Ok(Anchor::AnyOp),
        ([] | [Anchor::Module], _) => match registry.opcode(name.as_bytes()) {
            Some(opcode) if opcode.def().traits.contains(Traits::ISOLATED) => Ok(Anchor::Op(opcode)),
            _ => Err(format!("'{name}' is not an op that passes can be nested under, such as 'llvm.func',")),
        },
        _ => Err(format!("passes can be nested only under a module's own ops, but '{name}' lies deeper")),
    }
}

/// Splits `{options}rest`, where the options may be absent and may hold braces of their own.
fn split_options(text: &str) -> Option<(&str, &str)> {
    let Some(inside) = text.strip_prefix('{') else { return Some(("", text)) };
    let mut depth = 1;
    let end = inside.find(|letter| {
        depth += i32::from(letter == '{') - i32::from(letter == '}');
        depth == 0
    })?;
    Some((&inside[..end], &inside[end + 1..]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::Opcode;

    #[test]
    fn passes_keep_their_order_and_anchor() {
        let items = parse(" builtin.module( a, llvm.func(b{x=1 y}, c) , any(), d {z})", Registry::standard()).unwrap();
        let (function, module) = (Anchor::Op(Opcode::Func), Anchor::Module);
        let found: Vec<_> = items.iter().map(|item| (item.anchor, item.name, item.options)).collect();
        assert_eq!(found, [(module, "a", ""), (function, "b", "x=1 y"), (function, "c", ""), (module, "d", "z")]);
    }

    #[test]
    fn broken_text_is_refused() {
        for text in ["builtin.module(a", "a)", "a{b", "a,,b", "a{}b", "a}", "llvm.add(a)", "llvm.func(llvm.func(a))"] {
            assert!(parse(text, Registry::standard()).is_err(), "{text}");
        }
    }
}
