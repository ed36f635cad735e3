//! Ops whose table entry has a format string.

use smallvec::SmallVec;

use super::op::Draft;
use super::regions::{Use, Uses};
use super::{Parsed, Parser, fail, shown};
use crate::dialect::signature::{Repeat, Term, VARIABLES};
use crate::dialect::{Kind, Property, Storage};
use crate::ir::{Attr, AttrData, Flags, Opcode, Type, TypeData};
use crate::text::syntax::flags::{self, Group};
use crate::text::syntax::format::{Format, Piece, Spaced, Style};

/// What the text has said about an op's operands and results so far.
#[derive(Default)]
struct Stated<'a> {
    uses: Uses<'a>,
    types: SmallVec<[Option<Type>; 4]>,
    has_results: bool,
    /// Where the last type starts.
    type_offset: usize,
    /// An old spelling has ended the op early.
    is_complete: bool,
}

#[inline]
fn put<T: Default + Clone, const N: usize>(list: &mut SmallVec<[T; N]>, index: usize, item: T) {
    while list.len() < index {
        list.push(T::default());
    }
    match list.get_mut(index) {
        Some(slot) => *slot = item,
        None => list.push(item),
    }
}

/// The term for the operand or result at `index`.
fn term_at(terms: &[(Term, Repeat)], index: usize) -> Option<Term> {
    terms.get(index).or(terms.last().filter(|last| last.1 == Repeat::Many)).map(|term| term.0)
}

/// Whether a type is one of those that only the higher dialects have.
pub(super) fn is_builtin_only(data: &TypeData) -> bool {
    use TypeData::{Complex, Foreign, Function, Index, MemRef, Tensor, Tuple};
    matches!(
        data,
        Index | Function { .. } | MemRef { .. } | Tensor { .. } | Complex(_) | Tuple(_) | Foreign(_) | TypeData::None
    )
}

impl<'a> Parser<'a> {
    pub(super) fn formatted_op(&mut self, op: &mut Draft, format: &Format) -> Parsed<()> {
        let mut stated = Stated::default();
        self.pieces(op, &format.pieces, &mut stated)?;
        self.infer_types(op, &mut stated)?;
        for (&operand, ty) in stated.uses.iter().zip(stated.types) {
            let surplus = || op.error(self.offset_of(operand.name), "has too many operands");
            let value = self.resolve(operand, ty.ok_or_else(surplus)?)?;
            op.operands.push(value);
        }
        Ok(())
    }

    fn pieces(&mut self, op: &mut Draft, pieces: &[Spaced], stated: &mut Stated<'a>) -> Parsed<()> {
        for Spaced { piece, .. } in pieces {
            match *piece {
                Piece::Word(word) => self.expect_word(word)?,
                Piece::Punctuation(text) if text.len() == 1 => self.expect(text.as_bytes()[0])?,
                Piece::Punctuation(text) => self.expect_text(text)?,
                Piece::Operand(index) => put(&mut stated.uses, index, self.operand()?),
                Piece::OperandsFrom(_) => stated.uses.extend(self.operands()?),
                Piece::OperandType(index) => {
                    self.operand_type(op, index, stated)?;
                    if stated.is_complete {
                        break;
                    }
                }
                Piece::OperandTypesFrom(first) => {
                    let types = self.types()?;
                    self.state_types(stated, first, &types)?;
                }
                Piece::ResultTypes => {
                    stated.has_results = true;
                    match op.opcode.signature().results[..] {
                        [(_, Repeat::Once)] => op.results.push(self.ty()?),
                        _ if self.at_type() => op.results = self.types()?,
                        _ => {}
                    }
                }
                Piece::FunctionType => {
                    let inputs;
                    ((inputs, op.results), stated.has_results) = (self.function_type()?, true);
                    self.state_types(stated, 0, &inputs)?;
                }
                Piece::Successor(_) => self.successor(op)?,
                Piece::Property(property, style) => {
                    let value = self.property(op, property, style)?;
                    op.set(property.name, value);
                }
                Piece::Flags => self.flags(op)?,
                Piece::Attributes if self.peek() != b'{' => {}
                Piece::Attributes => op.dict = self.dict().and_then(|dict| self.merged(op.offset, op.dict, dict))?,
                Piece::Properties if self.peek() == b'<' => op.dict = self.within(b"<>", Self::dict)?,
                Piece::Optional(ref group) if self.at_piece(&group[0].piece) => self.pieces(op, group, stated)?,
                Piece::Properties | Piece::Optional(_) => {}
            }
        }
        Ok(())
    }

    #[inline]
    fn at_piece(&self, piece: &Piece) -> bool {
        match *piece {
            Piece::Word(word) => self.at_word(word),
            Piece::Punctuation(text) => self.rest().starts_with(text.as_bytes()),
            Piece::Operand(_) | Piece::OperandsFrom(_) => self.peek() == b'%',
            Piece::Property(&Property { kind: Kind::Enum(cases), .. }, _) => cases.value(self.peek_word()).is_some(),
            Piece::Property(..) => self.peek() == b'#',
            _ => false,
        }
    }

    #[inline]
    fn operand_type(&mut self, op: &mut Draft, index: usize, stated: &mut Stated<'a>) -> Parsed<()> {
        stated.type_offset = self.at;
        let (ty, pointee) = self.type_and_pointee()?;
        put(&mut stated.types, index, Some(ty));
        if let Some(types) = pointee.filter(|_| index == 0).and_then(|pointee| self.typed_access(op, ty, pointee)) {
            (stated.has_results, stated.is_complete) = (true, true);
            self.state_types(stated, 0, &types)?;
        }
        Ok(())
    }

    fn state_types(&self, stated: &mut Stated<'a>, first: usize, types: &[Type]) -> Parsed<()> {
        let uses: &[Use<'a>] = stated.uses.get(first..).unwrap_or_default();
        self.check_type_count(uses, types.len())?;
        (first..).zip(types).for_each(|(index, &ty)| put(&mut stated.types, index, Some(ty)));
        Ok(())
    }

    /// Fills in the types that follow from the stated ones.
    fn infer_types(&self, op: &mut Draft, stated: &mut Stated<'a>) -> Parsed<()> {
        let signature = op.opcode.signature();
        stated.types.resize(stated.uses.len(), None);
        if (stated.has_results || signature.results.is_empty()) && !stated.types.contains(&None) {
            return Ok(());
        }
        let mut variables = [None; VARIABLES];
        let operands = signature.operands.iter().zip(stated.types.iter().copied());
        for (term, ty) in operands.chain(signature.results.iter().zip(op.results.iter().copied().map(Some))) {
            if let (Term::Bind(variable, _) | Term::Same(variable), Some(_)) = (term.0, ty) {
                variables[variable] = ty;
            }
        }
        let (first, offset) = (stated.types.first().copied().flatten(), stated.type_offset);
        let infer = |op: &Draft, term| match term {
            Term::Bind(variable, _) | Term::Same(variable) => Ok(variables[variable]),
            Term::BoolOf(variable) => Ok(variables[variable].map(|ty| self.cx.with_scalar_type(ty, Type::I1))),
            Term::ElementOf(variable) => {
                variables[variable].map(|ty| self.vector_parts(offset, ty).map(|it| it.1)).transpose()
            }
            Term::Of(class) if class.only_type().is_some() => Ok(class.only_type()),
            Term::Of(_) => self.derived_type(op, offset, variables[0].or(first)),
        };
        for (index, ty) in stated.types.iter_mut().enumerate().filter(|(_, ty)| ty.is_none()) {
            *ty = term_at(&signature.operands, index).map_or(Ok(None), |term| infer(op, term))?;
        }
        for &(term, _) in signature.results.iter().filter(|result| !stated.has_results && result.1 == Repeat::Once) {
            let ty = infer(op, term)?.ok_or_else(|| op.error(op.offset, "has too few operands"))?;
            op.results.push(ty);
        }
        Ok(())
    }

    /// Whether a vector is scalable, and its element type.
    fn vector_parts(&self, offset: usize, ty: Type) -> Parsed<(bool, Type)> {
        match self.cx.type_data(ty) {
            TypeData::Vector { shape, element } => Ok((shape.iter().any(|dimension| dimension.1), *element)),
            _ => Err(self.wrong_type(offset, "builtin.vector", ty)),
        }
    }

    /// The one type of an op that follows from the type `from` in a way that no signature can say.
    fn derived_type(&self, op: &Draft, offset: usize, from: Option<Type>) -> Parsed<Option<Type>> {
        let (cx, Some(from)) = (self.cx, from) else { return Ok(None) };
        let numbers = |name| op.get(name).map_or(&[][..], |attr| cx.numbers(attr));
        let member = |ty, &position: &i64| match (cx.member_type(ty, position), cx.type_data(ty)) {
            (Some(member), _) => Ok(member),
            (_, TypeData::Array { .. } | TypeData::Struct { .. }) => {
                Err(op.error(offset, &format!("position out of bounds: {position}")))
            }
            _ => Err(op.error(offset, &format!("expected LLVM IR structure/array type, got: '{}'", cx.type_text(ty)))),
        };
        Ok(Some(match op.opcode {
            Opcode::ExtractValue | Opcode::InsertValue if is_builtin_only(cx.type_data(from)) => {
                return Err(op.error(offset, &format!("expected LLVM IR Dialect type, got '{}'", cx.type_text(from))));
            }
            Opcode::ExtractValue | Opcode::InsertValue => numbers("position").iter().try_fold(from, member)?,
            Opcode::CmpXchg => cx.struct_type(&[from, Type::I1]),
            Opcode::ShuffleVector if numbers("mask").is_empty() => return Err(op.error(offset, "expected a mask")),
            Opcode::ShuffleVector => {
                let (scalable, element) = self.vector_parts(offset, from)?;
                cx.ty(TypeData::Vector { shape: [(numbers("mask").len() as u64, scalable)].into(), element })
            }
            _ => return Ok(None),
        }))
    }

    fn property(&mut self, op: &Draft, property: &Property, style: Style) -> Parsed<Attr> {
        let (cx, start) = (self.cx, self.at);
        let wrong_kind = |what| op.error(start, &format!("invalid kind of attribute specified: expected {what}"));
        match (property.kind, style) {
            (Kind::Unit, _) => Ok(Attr::UNIT),
            (_, Style::Quoted) if self.peek() != b'"' => Err(wrong_kind("a string")),
            (Kind::Symbol | Kind::SymbolPath, _) if self.peek() != b'@' => Err(wrong_kind("a symbol")),
            (Kind::Enum(cases), Style::Quoted) => {
                let word = self.string()?;
                let problem =
                    || format!("'{}' is an incorrect value of the '{}' attribute", shown(&word), property.name);
                cases.value(&word).and_then(|value| cases.attr(cx, value)).ok_or_else(|| op.error(start, &problem()))
            }
            (Kind::Enum(cases), _) => match cases.storage {
                Storage::Dialect(name) => self.stripped_attr(name),
                Storage::Int(width) => Ok(cx.int_attr(cx.int_type(width), self.case(cases, property.name)?.1)),
            },
            (Kind::Dialect(name), _) => self.stripped_attr(name),
            (_, Style::Full) => self.attr(),
            (Kind::Int(width), _) => self.scalar(cx.int_type(width)).map(|bits| cx.wide_int_attr(bits)),
            (Kind::F64, _) => self.scalar(Type::F64).map(|bits| self.scalar_attr(bits, Type::F64)),
            (Kind::String, _) if property.name == "sym_name" => self.symbol_name(op),
            (Kind::String, _) if self.peek() == b'"' => Ok(cx.string_attr(self.string()?)),
            (Kind::Symbol | Kind::SymbolPath, _) => self.symbol_path(),
            (Kind::Numbers(width), _) if self.peek() == b'[' => {
                let numbers = self.list(b"[]", |parser| parser.integer(width))?;
                Ok(cx.attr(AttrData::DenseArray(cx.int_type(width), numbers)))
            }
            _ => self.attr(),
        }
    }

    /// The flags that the op's definition has, if any are written.
    #[inline]
    pub(super) fn flags(&mut self, op: &mut Draft) -> Parsed<()> {
        if !self.peek().is_ascii_alphabetic() {
            return Ok(());
        }
        for group in Group::of(op.opcode) {
            match group.list() {
                Some((word, cases)) if self.eat_word(word) => op.flags |= group.flags(self.flag_list(cases, word)?),
                Some(_) => {}
                None => op.flags |= self.flag_words(op, group.mask())?,
            }
        }
        Ok(())
    }

    /// `exact` or `inbounds|nuw`
    fn flag_words(&mut self, op: &Draft, allowed: Flags) -> Parsed<Flags> {
        let (mut found, mut word) = (Flags::empty(), self.peek_word());
        loop {
            match flags::by_name(word).filter(|&flag| allowed.contains(flag)) {
                Some(flag) => found |= flag,
                None if word == b"none" => {}
                None if word == b"inbounds_flag" => return Err(op.invalid("'inbounds_flag' cannot be used directly.")),
                None if found.is_empty() => return Ok(found),
                None => return fail(self.at, "expected a flag after '|'"),
            }
            self.take(word.len());
            if !self.eat(b'|') {
                return Ok(found);
            }
            word = self.peek_word();
        }
    }
}
