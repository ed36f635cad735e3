//! The groups of an op's operands and results, as its table entry states them.
//!
//! A signature is `operands -> results`, such as `lhs=A:ints, rhs=A -> bool(A)`. Each group has an optional `name=`,
//! then one of these, then `?` if it may be empty or `*` if it may have any number of values:
//!
//! | Term | Meaning |
//! |---|---|
//! | `ints` | Any type of this [`Class`](super::Class), or of one of the dialect's [own](super::TypeClass) |
//! | `i64`, `vector<2xf16>`, `!llvm.ptr<3>` | That type |
//! | `f32\|f64` | Either |
//! | `A:ints` | Any of the above, and `A` names it. There are `A` to `D` |
//! | `A` | The type that `A` names |
//! | `bool(A)` | `i1`, in the shape of `A` |
//! | `element(A)` | The element type of `A` |
//!
//! If several groups of operands vary in size, the op is [`sized`](super::OpDef::sized) or they are equally long.

use super::{Constraint, Dialect};
use crate::ir::Opcode;

/// A type variable: 0 for `A`, 1 for `B` and so on.
pub type Variable = usize;
const VARIABLE_NAMES: [&str; 4] = ["A", "B", "C", "D"];
pub(crate) const VARIABLES: usize = VARIABLE_NAMES.len();

/// What a signature says about the types in a group.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Term {
    /// `ints`
    Of(Constraint),
    /// `A:ints`
    Bind(Variable, Constraint),
    /// `A`
    Same(Variable),
    /// `bool(A)`
    BoolOf(Variable),
    /// `element(A)`
    ElementOf(Variable),
}

/// How many values a group has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repeat {
    /// One.
    Once,
    /// None or one.
    Optional,
    /// Any number.
    Many,
}

/// One group of operands or results.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Group {
    /// Empty if it has none.
    pub name: &'static str,
    /// Its types.
    pub term: Term,
    /// Its size.
    pub repeat: Repeat,
}

/// An op's groups.
#[derive(Debug)]
#[non_exhaustive]
pub struct Signature {
    /// Those of its operands.
    pub operands: Vec<Group>,
    /// Those of its results.
    pub results: Vec<Group>,
}

impl Signature {
    pub(super) fn of(opcode: Opcode) -> Self {
        let Some((operands, results)) = opcode.def().signature.split_once("->") else {
            panic!("the signature of '{}' has no arrow", opcode.name());
        };
        let side = |text| items(text).map(|item| group(item, opcode.owner())).collect();
        Self { operands: side(operands), results: side(results) }
    }
}

/// The parts between commas, apart from commas inside a type.
fn items(text: &'static str) -> impl Iterator<Item = &'static str> {
    let mut depth = 0;
    let is_separator = move |letter| {
        depth += i32::from(letter == '<') - i32::from(letter == '>');
        letter == ',' && depth == 0
    };
    text.split(is_separator).map(str::trim).filter(|item| !item.is_empty())
}

fn group(item: &'static str, dialect: &Dialect) -> Group {
    let (name, item) = item.split_once('=').filter(|(name, _)| !name.contains('<')).unwrap_or(("", item));
    let (item, repeat) = match item.split_at(item.len() - 1) {
        (rest, "?") => (rest, Repeat::Optional),
        (rest, "*") => (rest, Repeat::Many),
        _ => (item, Repeat::Once),
    };
    Group { name, term: term(item, dialect), repeat }
}

fn term(text: &'static str, dialect: &Dialect) -> Term {
    let variable = |word: &str| VARIABLE_NAMES.iter().position(|&name| name == word);
    let argument = |function: &str| variable(text.strip_prefix(function)?.strip_suffix(')')?);
    if let Some((name, constraint)) = text.split_once(':')
        && let Some(bound) = variable(name)
    {
        return Term::Bind(bound, Constraint::parse(constraint, dialect));
    }
    variable(text)
        .map(Term::Same)
        .or_else(|| argument("bool(").map(Term::BoolOf))
        .or_else(|| argument("element(").map(Term::ElementOf))
        .unwrap_or_else(|| Term::Of(Constraint::parse(text, dialect)))
}

/// The number of the group called `name`, counted from the start of its side, for views to check at compile time.
#[doc(hidden)]
pub const fn position(signature: &str, name: &str) -> usize {
    let (text, name) = (signature.as_bytes(), name.as_bytes());
    let (mut at, mut start, mut group, mut depth) = (0, 0, 0, 0);
    while at < text.len() {
        match text[at] {
            b'>' if text[at - 1] == b'-' => group = 0,
            b'<' => depth += 1,
            b'>' => depth -= 1,
            b',' if depth == 0 => group += 1,
            b' ' => start = at + 1,
            b'=' if is_same(text.split_at(at).0.split_at(start).1, name) => return group,
            _ => {}
        }
        at += 1;
    }
    panic!("the op's signature has no group of this name")
}

/// Whether no group before this one varies in size, so that its number is also its place among the operands.
#[doc(hidden)]
pub const fn is_at_fixed_place(signature: &str, group: usize) -> bool {
    let (text, mut at, mut commas, mut depth) = (signature.as_bytes(), 0, 0, 0);
    while commas < group {
        match text[at] {
            b'<' => depth += 1,
            b'>' => depth -= 1,
            b',' if depth == 0 && matches!(text[at - 1], b'?' | b'*') => return false,
            b',' if depth == 0 => commas += 1,
            _ => {}
        }
        at += 1;
    }
    true
}

const fn is_same(a: &[u8], b: &[u8]) -> bool {
    match (a, b) {
        ([first, a @ ..], [other, b @ ..]) => *first == *other && is_same(a, b),
        _ => a.is_empty() && b.is_empty(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commas_inside_a_type_separate_nothing() {
        let signature = "pair=!llvm.struct<(i32, f32)>, rest=any* -> sum=i64, carry=i1";
        assert_eq!(["pair", "rest", "sum", "carry"].map(|name| position(signature, name)), [0, 1, 0, 1]);
        assert_eq!(
            items("a=!llvm.struct<(i32, f32)>, any* ").collect::<Vec<_>>(),
            ["a=!llvm.struct<(i32, f32)>", "any*"]
        );
    }
}
