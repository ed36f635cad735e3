//! The rules that an op's table entry states: its regions, successors, properties and signature.

use super::{Check, Question, Verdict, Verifier, op_error};
use crate::dialect::signature::{Class, Repeat, Term, VARIABLES};
use crate::dialect::{Edges, Kind, Presence, Property};
use crate::ir::{Attr, AttrData, Context, OpRef, Opcode, Type, Value};

/// The operands or the results of an op, beside what its signature says of them.
struct Side<'a> {
    noun: &'static str,
    values: &'a [Value],
    items: &'static [(Term, Repeat)],
}

impl Side<'_> {
    fn count(&self, op: OpRef<'_>) -> Check {
        let (noun, listed, found) = (self.noun, self.items.len(), self.values.len());
        match self.items.last().map_or(Repeat::Once, |item| item.1) {
            Repeat::Once => ensure!(found == listed, op, "requires {}, but found {found}", counted(listed, noun)),
            _ if found + 1 < listed => fail!(op, "expected {} or more {noun}s, but found {found}", listed - 1),
            Repeat::Optional => ensure!(found <= listed, op, "takes at most {}, not {found}", counted(listed, noun)),
            Repeat::Many => {}
        }
        Ok(())
    }

    /// Each value with its term. The counts must agree.
    fn terms(&self) -> impl Iterator<Item = (usize, Value, Term)> {
        let item = |index: usize| self.items[index.min(self.items.len() - 1)].0;
        self.values.iter().enumerate().map(move |(index, &value)| (index, value, item(index)))
    }
}

impl<'m> Verifier<'m> {
    pub(super) fn table_entry(&mut self, op: OpRef<'m>) -> Check {
        if op.opcode() != Opcode::Foreign {
            shape(op)?;
        }
        if op.attrs() != Attr::EMPTY_DICT || !op.opcode().def().properties.is_empty() {
            let question = Question::Attributes(op.opcode(), op.attrs());
            self.once(question, |this| this.attributes(op)).map_err(|message| op_error(op, message))?;
        }
        self.signature(op)
    }

    fn attributes(&self, op: OpRef<'m>) -> Verdict {
        self.properties(op, op.opcode().def().properties)?;
        self.discardable_attributes(op.attrs())
    }

    pub(super) fn properties(&self, op: OpRef<'m>, properties: &[Property]) -> Verdict {
        for &(name, value) in self.cx.entries(op.attrs()) {
            let name = self.cx.bytes(name);
            if let Some(property) = properties.iter().find(|property| property.name.as_bytes() == name) {
                of_kind(self.cx, property.name, value, &property.kind)?;
            }
        }
        let is_missing = |property: &&Property| property.presence == Presence::Required && !op.has_attr(property.name);
        properties
            .iter()
            .find(is_missing)
            .map_or(Ok(()), |missing| Err(format!("requires attribute '{}'", missing.name)))
    }

    fn signature(&self, op: OpRef<'m>) -> Check {
        let signature = op.opcode().signature();
        let sides = [
            Side { noun: "operand", values: op.operands(), items: &signature.operands },
            Side { noun: "result", values: op.results(), items: &signature.results },
        ];
        let mut variables = [None; VARIABLES];
        for side in &sides {
            side.count(op)?;
            for (index, value, term) in side.terms() {
                let ty = op.body().value_type(value);
                if let Term::Of(class) | Term::Bind(_, class) = term {
                    self.in_class(op, side.noun, index, ty, class)?;
                }
                if let Term::Bind(variable, class) = term {
                    variables[variable].get_or_insert((ty, class));
                }
            }
        }
        if variables.iter().any(Option::is_some) {
            sides.iter().try_for_each(|side| self.related_types(op, side, &variables))?;
        }
        Ok(())
    }

    #[inline]
    fn in_class(&self, op: OpRef<'m>, noun: &str, index: usize, ty: Type, class: Class) -> Check {
        ensure!(self.is(ty, class), op, "{noun} #{index} must be {}, but got {}", class.description(), self.show(ty));
        Ok(())
    }

    fn related_types(&self, op: OpRef<'m>, side: &Side<'_>, variables: &[Option<(Type, Class)>]) -> Check {
        for (index, value, term) in side.terms() {
            let ty = op.body().value_type(value);
            let expected = match term {
                Term::Of(_) => None,
                Term::Bind(variable, _) | Term::Same(variable) => variables[variable].map(|(bound, _)| bound),
                Term::BoolOf(variable) => {
                    variables[variable].map(|(bound, _)| self.cx.with_scalar_type(bound, Type::I1))
                }
                Term::ElementOf(variable) => variables[variable].map(|(bound, _)| self.cx.element_type(bound)),
            };
            let Some(expected) = expected.filter(|&expected| expected != ty) else { continue };
            if let Term::Same(variable) = term
                && let Some((_, class)) = variables[variable]
            {
                self.in_class(op, side.noun, index, ty, class)?;
            }
            let (rule, noun) = (broken_relation(op.opcode(), term), side.noun);
            fail!(op, "{rule}: {noun} #{index} must be {}, but got {}", self.show(expected), self.show(ty));
        }
        Ok(())
    }
}

fn shape(op: OpRef<'_>) -> Check {
    let def = op.opcode().def();
    let (regions, edges) = (usize::from(def.regions), op.edges().len());
    ensure!(op.regions().len() == regions, op, "requires {}", counted(regions, "region"));
    match def.edges {
        Edges::Exactly(count) => ensure!(edges == count.into(), op, "requires {count} successors but found {edges}"),
        Edges::AtLeast(count) => {
            ensure!(edges >= count.into(), op, "requires at least {count} successors but found {edges}");
        }
    }
    Ok(())
}

fn counted(count: usize, noun: &str) -> String {
    match count {
        0 => format!("zero {noun}s"),
        1 => format!("one {noun}"),
        _ => format!("{count} {noun}s"),
    }
}

/// What MLIR calls the rule that relates one of an op's types to another.
fn broken_relation(opcode: Opcode, term: Term) -> &'static str {
    let signature = opcode.signature();
    let is_uniform =
        |items: &[(Term, Repeat)]| items.iter().all(|item| matches!(item.0, Term::Bind(0, _) | Term::Same(0)));
    match (opcode, term) {
        (Opcode::ExtractElement, _) => "failed to verify that result type matches vector element type",
        (Opcode::InsertElement, Term::ElementOf(_)) => {
            "failed to verify that argument type matches vector element type"
        }
        (Opcode::AtomicRmw, _) => "failed to verify that result #0 and operand #1 have the same type",
        (Opcode::CmpXchg, _) => "failed to verify that operand #1 and operand #2 have the same type",
        (Opcode::Interleave2, _) => "failed to verify that all of {vec1, vec2} have same type",
        (_, Term::BoolOf(_)) => "failed to verify that result type has i1 element type and same shape as operands",
        (_, Term::ElementOf(_)) => "requires the same element type for all operands and results",
        _ if !is_uniform(&signature.operands) => "has types that do not match",
        _ if is_uniform(&signature.results) => "requires the same type for all operands and results",
        _ => "requires all operands to have the same type",
    }
}

pub(super) fn of_kind(cx: &Context, name: &str, value: Attr, kind: &Kind) -> Verdict {
    require!(has_kind(cx, value, kind), "attribute '{name}' failed to satisfy constraint: {}", describe(kind));
    Ok(())
}

pub(super) fn has_kind(cx: &Context, attr: Attr, kind: &Kind) -> bool {
    match (kind, cx.attr_data(attr)) {
        (Kind::Any, _)
        | (Kind::Unit, AttrData::Unit)
        | (Kind::AnyInt, AttrData::Int(..))
        | (Kind::F64, AttrData::Float(_, Type::F64))
        | (Kind::String, AttrData::String(_))
        | (Kind::Type, AttrData::Type(_))
        | (Kind::SymbolPath, AttrData::Symbol(_))
        | (Kind::Dict, AttrData::Dict(_)) => true,
        (Kind::Int(width), AttrData::Int(_, ty)) | (Kind::Numbers(width), AttrData::DenseArray(ty, _)) => {
            *ty == cx.int_type(*width)
        }
        (Kind::Symbol, AttrData::Symbol(path)) => path.len() == 1,
        (Kind::IntElements, AttrData::Dense(ty, _)) => cx.int_width(cx.scalar_type(*ty)).is_some(),
        (Kind::Enum(enumeration), _) => enumeration.read(cx, attr).is_some(),
        (Kind::Dialect(expected), AttrData::Dialect(name, _)) => cx.bytes(*name) == expected.as_bytes(),
        (Kind::ArrayOf(item), AttrData::Array(items)) => items.iter().all(|&attr| has_kind(cx, attr, item)),
        _ => false,
    }
}

fn describe(kind: &Kind) -> String {
    match kind {
        Kind::Any => "any attribute".into(),
        Kind::Unit => "unit attribute".into(),
        Kind::Int(width) => format!("{width}-bit signless integer attribute"),
        Kind::AnyInt => "arbitrary integer attribute".into(),
        Kind::F64 => "64-bit float attribute".into(),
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
        Kind::ArrayOf(Kind::Dialect("llvm.access_group")) => "LLVM dialect access group metadata array".into(),
        Kind::ArrayOf(Kind::Dialect("llvm.alias_scope")) => "LLVM dialect alias scope array".into(),
        Kind::ArrayOf(Kind::Dialect("llvm.tbaa_tag")) => "LLVM dialect TBAA tag metadata array".into(),
        Kind::ArrayOf(Kind::Any) => "array attribute".into(),
        Kind::ArrayOf(item) => format!("array of {}s", describe(item)),
    }
}

impl Context {
    /// The element type of a vector, tensor or memref; any other type stands for itself.
    pub(super) fn element_type(&self, ty: Type) -> Type {
        match *self.type_data(ty) {
            crate::ir::TypeData::MemRef { element, .. } => element,
            _ => self.scalar_type(ty),
        }
    }
}
