//! What definitions can tell the parser and the printer.

use super::{Draft, Fits, Parsed, Parser, Pending, Printer};
use crate::ir::def::Part;
use crate::ir::{Attr, Context, Entries, Key, Opcode, Str};

/// Reads what follows an op's name.
pub type ParseOp = fn(&mut Parser<'_>, &mut Draft) -> Parsed<()>;

/// An op's hook: syntax that no format can state. It counts in place of any format.
pub struct Syntax {
    /// Reads what follows the op's name.
    pub parse: ParseOp,
    /// Writes it, with the space before it. The op has as many operands, results, successors and regions as it should.
    pub print: fn(&mut Printer<'_>, &mut Pending<'_>) -> Fits,
}

/// A piece of syntax that a format names as `{=name parts}`.
pub struct Directive {
    /// What formats call it.
    pub name: &'static str,
    /// Reads the parts. At the start of an optional group, reading nothing says that the group is absent.
    pub parse: fn(&mut Parser<'_>, &mut Draft, &[Part]) -> Parsed<()>,
    /// Writes them. The format gives the space before it.
    pub print: fn(&mut Printer<'_>, &mut Pending<'_>, &[Part]) -> Fits,
}

/// An op's or a dialect's hook: the directives that its formats use.
pub struct Directives(pub &'static [Directive]);

impl Directives {
    pub(super) fn find(opcode: Opcode, name: &str) -> &'static Directive {
        let lists = [opcode.def().hook::<Self>(), opcode.owner().hook()];
        let found = lists.into_iter().flatten().flat_map(|list| list.0).find(|directive| directive.name == name);
        found.unwrap_or_else(|| panic!("the format of '{}' names the unknown directive '{name}'", opcode.name()))
    }
}

/// An op's hook: states the types that its format leaves out and its signature cannot give, or says why there are none.
pub struct Infer(pub fn(&Context, &mut Draft) -> Result<(), String>);

/// An op's hook: turns attributes as another release of MLIR writes them into today's, in either syntax.
pub struct Upgrade(pub fn(&Context, Attr) -> Attr);

/// How another release of MLIR writes an op.
pub struct Spelling {
    /// The op's name there.
    pub name: &'static str,
    /// What it is here.
    pub opcode: Opcode,
    /// Reads its syntax there, if that differs.
    pub parse: Option<ParseOp>,
}

/// A dialect's hook: other spellings of its ops. One with today's name is tried if today's syntax does not fit, which
/// must show before any successor or region is read.
pub struct Spellings(pub &'static [Spelling]);

/// An op's or a dialect's hook: reads an op in the syntax of another release, if neither today's nor a [`Spelling`] fits.
pub struct OtherSyntax(pub ParseOp);

/// An op's or a dialect's hook: reads what another release may have just before an op's dictionary. The parser itself
/// knows `, name = value` and `<name = value, …>` there.
pub struct BeforeDictionary(pub ParseOp);

/// An op's or a dialect's hook: reads the word that another release has for the number in an integer property. With
/// `None`, it has read nothing.
pub struct NamedNumber(pub fn(&mut Parser<'_>, Key) -> Parsed<Option<i64>>);

/// An op's or a dialect's hook: sees each op once it is read, in either syntax, and turns the form that another release
/// has into today's. It may change the opcode, and insert ops before this one if that gives this one more operands.
pub struct Respell(pub ParseOp);

/// The name of a type or an attribute, one of its required parameters, and the value that this has if it is left out.
pub type Omission = (&'static str, &'static str, fn(&Context) -> Attr);

/// A dialect's hook: the parameters that another release need not state.
pub struct Omitted(pub &'static [Omission]);

/// The syntax of a type or an attribute that no layout can state, for `Style::custom`.
pub struct ShapeSyntax {
    /// Reads what follows the name, and gives the parameters in the order of the definition.
    pub parse: fn(&mut Parser<'_>) -> Parsed<Entries>,
    /// Writes them.
    pub print: fn(&mut Printer<'_>, &[(Str, Attr)]),
}

impl ShapeSyntax {
    pub(super) fn of(hook: &'static (dyn std::any::Any + Send + Sync)) -> &'static Self {
        (hook as &dyn std::any::Any).downcast_ref().expect("a custom layout holds a `ShapeSyntax`")
    }
}
