//! An op that is being read, and the types that follow from what its text states.

use smallvec::SmallVec;

use super::regions::{Use, Values};
use super::settle::Properties;
use super::types::Types;
use super::{Parsed, Parser, error};
use crate::Diagnostic;
use crate::ir::def::signature::{Group, Repeat, Term, VARIABLES};
use crate::ir::def::{Constraint, GroupName, Segments};
use crate::ir::{Attr, Context, Flags, Key, Op, Opcode, Type, TypeData, key};
use crate::text::Infer;

/// A [`Use`] that does not borrow the text: where its name is in memory, how long that is, and its number.
#[derive(Clone, Copy)]
struct Mention(usize, u32, u32);

/// What the text has said about one group of operands or results.
#[derive(Clone, Default)]
struct Stated {
    mentions: SmallVec<[Mention; 1]>,
    types: Option<SmallVec<[Type; 2]>>,
}

type Side = SmallVec<[Stated; 3]>;

fn stated(side: &mut Side, group: usize) -> &mut Stated {
    if side.len() <= group {
        side.resize(group + 1, Stated::default());
    }
    &mut side[group]
}

fn types_in(side: &Side, group: usize) -> Option<&[Type]> {
    side.get(group)?.types.as_deref()
}

/// The parts of an op, as its syntax gives them. Its successors and regions go straight into the body.
///
/// A syntax function either fills in [`operands`](Self::operands) and [`results`](Self::results) itself, or states
/// them group by group, in any order, and then calls [`Parser::resolve_groups`]. A directive does the latter, and
/// leaves the call to its format.
pub struct Draft {
    /// The op, which is in its block already.
    pub id: Op,
    /// What it is.
    pub opcode: Opcode,
    /// Where its name starts.
    pub offset: usize,
    /// Its flags.
    pub flags: Flags,
    /// Its operands.
    pub operands: Values,
    /// The types of its results.
    pub results: Types,
    /// The attributes that have a place of their own in the syntax.
    pub(crate) properties: Properties,
    /// The dictionary of the attributes that have no place of their own.
    pub dict: Attr,
    operand_groups: Side,
    result_groups: Side,
    /// Where the last type starts.
    pub(super) type_offset: usize,
}

impl Draft {
    #[inline]
    pub(super) fn new(id: Op, opcode: Opcode, offset: usize) -> Self {
        let (flags, operands, results, properties, operand_groups, result_groups) = Default::default();
        let (dict, type_offset) = (Attr::EMPTY_DICT, offset);
        Self {
            id,
            opcode,
            offset,
            flags,
            operands,
            results,
            properties,
            dict,
            operand_groups,
            result_groups,
            type_offset,
        }
    }

    /// Gives the op a property.
    #[inline]
    pub fn set(&mut self, key: Key, value: Attr) {
        self.properties.push((key, value));
    }

    /// A property that was read so far, in its own place or in the dictionary.
    pub fn get(&self, cx: &Context, key: Key) -> Option<Attr> {
        let placed = self.properties.iter().find(|property| property.0 == key);
        placed.map(|property| property.1).or_else(|| cx.entry(self.dict, key))
    }

    /// Adds operands to a group.
    pub fn state_operands<'a>(&mut self, group: impl GroupName, uses: impl IntoIterator<Item = Use<'a>>) {
        let mention = |it: Use<'_>| Mention(it.name.as_ptr().addr(), it.name.len() as u32, it.number);
        let group = group.among(&self.opcode.signature().operands);
        stated(&mut self.operand_groups, group).mentions.extend(uses.into_iter().map(mention));
    }

    /// Adds to the types of a group of operands.
    pub fn state_types(&mut self, group: impl GroupName, types: impl IntoIterator<Item = Type>) {
        let group = group.among(&self.opcode.signature().operands);
        stated(&mut self.operand_groups, group).types.get_or_insert_default().extend(types);
    }

    /// Adds to the types of a group of results.
    pub fn state_results(&mut self, group: impl GroupName, types: impl IntoIterator<Item = Type>) {
        let group = group.among(&self.opcode.signature().results);
        stated(&mut self.result_groups, group).types.get_or_insert_default().extend(types);
    }

    /// States the types of all results: one for each group, and the rest for the last.
    pub fn state_all_results(&mut self, types: &[Type]) {
        let last = self.opcode.signature().results.len().saturating_sub(1);
        for group in 0..last {
            self.state_results(group, types.get(group).copied());
        }
        self.state_results(last, types.iter().skip(last).copied());
    }

    /// How many operands a group has so far.
    pub fn operand_count(&self, group: impl GroupName) -> usize {
        let group = self.operand_groups.get(group.among(&self.opcode.signature().operands));
        group.map_or(0, |group| group.mentions.len())
    }

    /// The types of a group of operands, if they are known yet.
    pub fn operand_types(&self, group: impl GroupName) -> Option<&[Type]> {
        types_in(&self.operand_groups, group.among(&self.opcode.signature().operands))
    }

    /// The types of a group of results, if they are known yet.
    pub fn result_types(&self, group: impl GroupName) -> Option<&[Type]> {
        types_in(&self.result_groups, group.among(&self.opcode.signature().results))
    }

    /// An error in the op's own syntax.
    #[cold]
    pub fn error(&self, offset: usize, message: &str) -> Box<Diagnostic> {
        error(offset, format!("custom op '{}' {message}", self.opcode.name()))
    }

    /// An error in the op as a whole.
    #[cold]
    pub fn invalid(&self, message: &str) -> Box<Diagnostic> {
        error(self.offset, format!("'{}' op {message}", self.opcode.name()))
    }

    /// The type that each of the signature's variables has been given.
    fn variables(&self) -> [Option<Type>; VARIABLES] {
        let (signature, mut variables) = (self.opcode.signature(), [None; VARIABLES]);
        let operands = signature.operands.iter().zip(&self.operand_groups);
        for (group, stated) in operands.chain(signature.results.iter().zip(&self.result_groups)) {
            if let (Term::Bind(variable, _) | Term::Same(variable), Some([ty, ..])) =
                (&group.term, stated.types.as_deref())
            {
                variables[*variable] = Some(*ty);
            }
        }
        variables
    }
}

impl<'a> Parser<'a> {
    fn mentioned(&self, Mention(address, len, number): Mention) -> Use<'a> {
        Use { name: &self.text[address - self.text.as_ptr().addr()..][..len as usize], number }
    }

    fn uses_in<'d>(&self, groups: impl IntoIterator<Item = &'d Stated>) -> SmallVec<[Use<'a>; 4]> {
        groups.into_iter().flat_map(|group| &group.mentions).map(|&mention| self.mentioned(mention)).collect()
    }

    /// States the types of the operands from group `first` on, which have all been read.
    pub fn state_types_from(&self, op: &mut Draft, first: usize, mut types: &[Type]) -> Parsed<()> {
        let groups = op.operand_groups.get_mut(first..).unwrap_or_default();
        self.check_type_count(&self.uses_in(&*groups), types.len())?;
        for group in groups {
            let own;
            (own, types) = types.split_at(group.mentions.len());
            group.types = Some(own.into());
        }
        Ok(())
    }

    /// Turns the groups that were stated into the op's operands and results, with the types that follow.
    pub fn resolve_groups(&mut self, op: &mut Draft) -> Parsed<()> {
        self.infer_types(op)?;
        if let Some(Infer(infer)) = op.opcode.def().hook() {
            infer(self.cx, op).map_err(|problem| op.error(op.type_offset, &problem))?;
            self.infer_types(op)?;
        }
        for group in &op.operand_groups {
            let uses = self.uses_in([group]);
            if let (Some(first), None) = (uses.first(), &group.types) {
                return Err(op.error(self.offset_of(first.name), "has too many operands"));
            }
            self.resolve_all(&uses, group.types.as_deref().unwrap_or_default(), &mut op.operands)?;
        }
        let signature = op.opcode.signature();
        let is_missing = |(at, group): (_, &Group)| group.repeat == Repeat::Once && op.result_types(at).is_none();
        if signature.results.iter().enumerate().any(is_missing) {
            return Err(op.error(op.offset, "has too few operands"));
        }
        op.results.extend(op.result_groups.iter().flat_map(|group| group.types.iter().flatten().copied()));
        if op.opcode.def().segments == Segments::Sized {
            let sizes = (0..signature.operands.len()).map(|group| op.operand_count(group) as i64);
            op.set(key::OPERAND_SEGMENT_SIZES, self.cx.dense_array_attr(Type::I32, sizes));
        }
        Ok(())
    }

    /// States the types that the signature derives from those that are known.
    fn infer_types(&mut self, op: &mut Draft) -> Parsed<()> {
        let (signature, variables) = (op.opcode.signature(), op.variables());
        for (at, group) in signature.operands.iter().enumerate() {
            let count = op.operand_count(at);
            if count > 0
                && op.operand_types(at).is_none()
                && let Some(ty) = self.inferred(&group.term, &variables, op.type_offset)?
            {
                op.state_types(at, std::iter::repeat_n(ty, count));
            }
        }
        for (at, group) in signature.results.iter().enumerate() {
            if group.repeat == Repeat::Once
                && op.result_types(at).is_none()
                && let Some(ty) = self.inferred(&group.term, &variables, op.type_offset)?
            {
                op.state_results(at, [ty]);
            }
        }
        Ok(())
    }

    fn inferred(&mut self, term: &Term, variables: &[Option<Type>], offset: usize) -> Parsed<Option<Type>> {
        Ok(match *term {
            Term::Bind(variable, _) | Term::Same(variable) if variables[variable].is_some() => variables[variable],
            Term::BoolOf(variable) => variables[variable].map(|ty| self.cx.with_scalar_type(ty, Type::I1)),
            Term::ElementOf(variable) if let Some(ty) = variables[variable] => match *self.cx.type_data(ty) {
                TypeData::Vector { element, .. }
                | TypeData::MemRef { element, .. }
                | TypeData::Tensor { element, .. }
                | TypeData::Complex(element) => Some(element),
                _ => return Err(self.wrong_type(offset, "builtin.vector", ty)),
            },
            Term::Of(Constraint::Class(class)) | Term::Bind(_, Constraint::Class(class)) => class.only_type(),
            Term::Of(Constraint::Exactly(text)) | Term::Bind(_, Constraint::Exactly(text)) => {
                let known = self.known_types.get(text.as_bytes());
                Some(known.unwrap_or_else(|| self.known_types.insert(text.as_bytes(), self.cx.defined_type(text))))
            }
            _ => None,
        })
    }
}
