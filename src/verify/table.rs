//! The rules that an op's table entry states: its regions, successors, properties and signature.

use std::any::Any;
use std::ops::Range;

use smallvec::SmallVec;

use super::{Check, Question, Verdict, Verifier, VerifyAttribute, ensure, fail, op_error, require};
use crate::ir::def::signature::{Group, Repeat, Term, VARIABLES};
use crate::ir::def::{Constraint, Count, Kind, OpDef, Presence, Property, counted};
use crate::ir::{Attr, AttrData, Context, OpRef, Opcode, Type, Value};

/// What is wrong with an op's attributes.
enum Fault {
    Invalid(String),
    Misspelt(String),
}

/// One operand or result, beside what the op's signature says of it.
struct Typed {
    noun: &'static str,
    index: usize,
    ty: Type,
    term: &'static Term,
}

/// Each operand, then each result. The op has as many as it should.
#[inline]
fn typed_values(op: OpRef<'_>) -> SmallVec<[Typed; 6]> {
    let (signature, mut all) = (op.opcode().signature(), SmallVec::new());
    let mut add = |noun, values: &[Value], groups: &'static [Group], range_of: &dyn Fn(usize) -> Range<usize>| {
        let is_plain = groups.iter().rev().skip(1).all(|group| group.repeat == Repeat::Once);
        for (position, Group { term, .. }) in groups.iter().enumerate() {
            let plain_end = if position + 1 == groups.len() { values.len() } else { position + 1 };
            for index in if is_plain { position..plain_end } else { range_of(position) } {
                all.push(Typed { noun, index, ty: op.body().value_type(values[index]), term });
            }
        }
    };
    add("operand", op.operands(), &signature.operands, &|position| op.operand_range(position));
    add("result", op.results(), &signature.results, &|position| op.result_ranges().nth(position).unwrap_or_default());
    all
}

/// All that a table entry's rules look at: an op's opcode, attributes, numbers of parts and types. Most ops share theirs
/// with many others.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Profile([u64; 4]);

impl Profile {
    /// `None` for an op with regions or many parts.
    #[inline]
    fn of(op: OpRef<'_>) -> Option<Self> {
        const HEAD: usize = 3;
        let (operands, results, edges) = (op.operands(), op.results(), u16::try_from(op.edges().len()).ok()?);
        let mut words = [0; 8];
        if !op.regions().is_empty() || HEAD + operands.len() + results.len() > words.len() {
            return None;
        }
        let counts = u32::from(edges) << 16 | (operands.len() << 8 | results.len()) as u32;
        words[..HEAD].copy_from_slice(&[op.opcode().bits(), op.attrs().0, counts]);
        for (start, values) in [(HEAD, operands), (HEAD + operands.len(), results)] {
            words[start..].iter_mut().zip(values).for_each(|(word, &value)| *word = op.body().value_type(value).0);
        }
        Some(Self(std::array::from_fn(|at| u64::from(words[2 * at]) << 32 | u64::from(words[2 * at + 1]))))
    }
}

impl<'m> Verifier<'m> {
    #[inline]
    pub(super) fn table_entry(&mut self, op: OpRef<'m>, def: &OpDef) -> Check {
        let profile = Profile::of(op);
        if profile.is_some_and(|profile| self.profiles.contains(&profile)) {
            return Ok(());
        }
        let warnings = self.warnings.get_mut().len();
        self.new_table_entry(op, def)?;
        // Each op gets its own warning.
        self.profiles.extend(profile.filter(|_| self.warnings.get_mut().len() == warnings));
        Ok(())
    }

    #[inline(never)]
    fn new_table_entry(&self, op: OpRef<'m>, def: &OpDef) -> Check {
        if op.opcode() != Opcode::Foreign {
            shape(op, def)?;
        }
        if op.attrs() != Attr::EMPTY_DICT || !def.properties.is_empty() {
            let question = Question::Attributes(op.opcode(), op.attrs());
            match self.once(question, |this| this.attributes(op)) {
                Ok(()) => {}
                // MLIR takes any name in text, and what it takes must stay readable.
                Err(Fault::Misspelt(message)) if op.is_from_file() => self.warn(op_error(op, message)),
                Err(Fault::Misspelt(message) | Fault::Invalid(message)) => return Err(op_error(op, message)),
            }
        }
        op.check_counts().map_err(|message| op_error(op, message))?;
        self.signature(op)
    }

    fn attributes(&self, op: OpRef<'m>) -> Result<(), Fault> {
        let misspelt = self.cx.misspelt_property(op.opcode(), op.attrs());
        let verdict = self.properties(op, op.opcode().def().properties);
        match (verdict.and_then(|()| self.discardable_attributes(op.attrs())), misspelt) {
            (Ok(()), None) => Ok(()),
            (Ok(()), Some(hint)) => Err(Fault::Misspelt(hint)),
            (Err(message), None) => Err(Fault::Invalid(message)),
            (Err(message), Some(hint)) => Err(Fault::Invalid(format!("{message}, and {hint}"))),
        }
    }

    /// Holds an op to a list of properties.
    pub(crate) fn properties(&self, op: OpRef<'m>, properties: &[Property]) -> Verdict {
        for &(name, value) in self.cx.entries(op.attrs()) {
            let name = self.cx.bytes(name);
            if let Some(property) = properties.iter().find(|property| property.key.name().as_bytes() == name) {
                of_kind(self.cx, property.key.name(), value, &property.kind)?;
            }
        }
        let is_missing = |property: &&Property| property.presence == Presence::Required && !op.has_attr(property.key);
        properties
            .iter()
            .find(is_missing)
            .map_or(Ok(()), |missing| Err(format!("requires attribute '{}'", missing.key)))
    }

    /// A hook of the dialect that an attribute's name starts with.
    pub(super) fn attribute_hook<H: Any>(&self, name: &[u8]) -> Option<&'static H> {
        self.cx.registry().dialect_of(name).filter(|dialect| dialect.name().len() < name.len())?.hook()
    }

    pub(super) fn discardable_attributes(&self, dict: Attr) -> Verdict {
        for &(name, value) in self.cx.entries(dict) {
            if let Some(VerifyAttribute(rule)) = self.attribute_hook(self.cx.bytes(name)) {
                rule(self, self.cx.bytes(name), value)?;
            }
        }
        Ok(())
    }

    fn signature(&self, op: OpRef<'m>) -> Check {
        let (values, mut variables) = (typed_values(op), [None; VARIABLES]);
        for value in &values {
            if let Term::Of(constraint) | Term::Bind(_, constraint) = value.term {
                self.constrained(op, value, constraint)?;
            }
            if let Term::Bind(variable, constraint) = value.term {
                variables[*variable].get_or_insert((value.ty, constraint));
            }
        }
        if variables.iter().any(Option::is_some) {
            values.iter().try_for_each(|value| self.related_type(op, value, &variables))?;
        }
        Ok(())
    }

    #[inline]
    fn constrained(&self, op: OpRef<'m>, &Typed { noun, index, ty, .. }: &Typed, constraint: &Constraint) -> Check {
        let fits = self.meets(ty, constraint);
        ensure!(fits, op, "{noun} #{index} must be {}, but got {}", constraint.description(), self.show(ty));
        Ok(())
    }

    #[inline]
    fn related_type(&self, op: OpRef<'m>, value: &Typed, variables: &[Option<(Type, &Constraint)>]) -> Check {
        let &Typed { noun, index, ty, term } = value;
        let expected = match *term {
            Term::Of(_) => None,
            Term::Bind(variable, _) | Term::Same(variable) => variables[variable].map(|(bound, _)| bound),
            Term::BoolOf(variable) => variables[variable].map(|(bound, _)| self.cx.with_scalar_type(bound, Type::I1)),
            Term::ElementOf(variable) => variables[variable].map(|(bound, _)| self.cx.element_type(bound)),
        };
        let Some(expected) = expected.filter(|&expected| expected != ty) else { return Ok(()) };
        if let Term::Same(variable) = *term
            && let Some((_, constraint)) = variables[variable]
        {
            self.constrained(op, value, constraint)?;
        }
        let rule = broken_relation(op.opcode(), term);
        fail!(op, "{rule}: {noun} #{index} must be {}, but got {}", self.show(expected), self.show(ty))
    }
}

fn shape(op: OpRef<'_>, def: &OpDef) -> Check {
    let at_least = |count| if matches!(count, Count::AtLeast(_)) { "at least " } else { "" };
    let (regions, edges, found) = (def.regions, def.edges, op.edges().len());
    ensure!(
        regions.allows(op.regions().len()),
        op,
        "requires {}{}",
        at_least(regions),
        counted(regions.least(), "region")
    );
    ensure!(edges.allows(found), op, "requires {}{} successors but found {found}", at_least(edges), edges.least());
    Ok(())
}

/// What MLIR calls the rule that relates one of an op's types to another.
fn broken_relation(opcode: Opcode, term: &Term) -> &'static str {
    let signature = opcode.signature();
    let is_uniform = |groups: &[Group]| groups.iter().all(|it| matches!(it.term, Term::Bind(0, _) | Term::Same(0)));
    match term {
        _ if let Some(rule) = opcode.def().relation => rule,
        Term::BoolOf(_) => "failed to verify that result type has i1 element type and same shape as operands",
        Term::ElementOf(_) => "requires the same element type for all operands and results",
        _ if !is_uniform(&signature.operands) => "has types that do not match",
        _ if is_uniform(&signature.results) => "requires the same type for all operands and results",
        _ => "requires all operands to have the same type",
    }
}

pub(crate) fn of_kind(cx: &Context, name: &str, value: Attr, kind: &Kind) -> Verdict {
    require!(has_kind(cx, value, kind), "attribute '{name}' failed to satisfy constraint: {}", describe(cx, kind));
    Ok(())
}

pub(crate) fn has_kind(cx: &Context, attr: Attr, kind: &Kind) -> bool {
    match (kind, cx.attr_data(attr)) {
        (Kind::Any, _)
        | (Kind::Unit, AttrData::Unit)
        | (Kind::AnyInt, AttrData::Int(..))
        | (Kind::AffineMap, AttrData::AffineMap(_))
        | (Kind::AffineSet, AttrData::AffineSet(_))
        | (Kind::String, AttrData::String(_))
        | (Kind::Type, AttrData::Type(_))
        | (Kind::SymbolPath, AttrData::Symbol(_))
        | (Kind::Dict, AttrData::Dict(_)) => true,
        (Kind::Int(width), AttrData::Int(_, ty)) | (Kind::Numbers(width), AttrData::DenseArray(ty, _)) => {
            *ty == cx.int_type(*width)
        }
        (Kind::Scalar(expected), AttrData::Int(_, ty) | AttrData::Float(_, ty)) => ty == expected,
        (Kind::Called(_, inner), _) => has_kind(cx, attr, inner),
        (Kind::Where(class), _) => (class.contains)(cx, attr),
        (Kind::Symbol, AttrData::Symbol(path)) => path.len() == 1,
        (Kind::IntElements, AttrData::Dense(ty, _)) => cx.int_width(cx.scalar_type(*ty)).is_some(),
        (Kind::Enum(enumeration), _) => enumeration.read(cx, attr).is_some(),
        (Kind::Dialect(expected), AttrData::Dialect(name, _)) => cx.bytes(*name) == expected.as_bytes(),
        (Kind::ArrayOf(item), AttrData::Array(items)) => items.iter().all(|&attr| has_kind(cx, attr, item)),
        _ => false,
    }
}

fn describe(cx: &Context, kind: &Kind) -> String {
    match kind {
        Kind::Any => "any attribute".into(),
        Kind::Unit => "unit attribute".into(),
        Kind::Int(width) => format!("{width}-bit signless integer attribute"),
        Kind::AnyInt => "arbitrary integer attribute".into(),
        Kind::Scalar(Type::F64) => "64-bit float attribute".into(),
        Kind::Scalar(ty) => format!("{} attribute", cx.type_text(*ty)),
        Kind::AffineMap => "AffineMap attribute".into(),
        Kind::AffineSet => "IntegerSet attribute".into(),
        Kind::Called(name, _) => (*name).into(),
        Kind::Where(class) => class.description.into(),
        Kind::String => "string attribute".into(),
        Kind::Type => "type attribute".into(),
        Kind::Symbol => "flat symbol reference attribute".into(),
        Kind::SymbolPath => "symbol reference attribute".into(),
        Kind::Dict => "dictionary attribute".into(),
        Kind::Numbers(width) => format!("i{width} dense array attribute"),
        Kind::IntElements => "integer elements attribute".into(),
        Kind::Enum(enumeration) => {
            let cases: Vec<_> = enumeration.cases.iter().map(|(word, number)| format!("'{word}' ({number})")).collect();
            format!("one of {}", cases.join(", "))
        }
        Kind::Dialect(name) => format!("#{name} attribute"),
        Kind::ArrayOf(Kind::Any) => "array attribute".into(),
        Kind::ArrayOf(item) => format!("array of {}s", describe(cx, item)),
    }
}
