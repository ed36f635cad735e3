//! One op: its results, its name, its own syntax and its location.

use smallvec::SmallVec;

use super::locations::Located;
use super::regions::{Use, Values};
use super::settle::Properties;
use super::types::Types;
use super::{Parsed, Parser, error, fail, hints};
use crate::Diagnostic;
use crate::dialect::Syntax;
use crate::ir::{Attr, Block, Flags, NewOp, Op, Opcode, Type};
use crate::text::syntax::format::Format;

/// The names before an op's `=`, each with how many results it stands for.
pub(super) type ResultNames<'a> = SmallVec<[(&'a [u8], u32); 2]>;

/// The parts of an op, as its syntax gives them. Its successors and regions go straight into the body.
pub(super) struct Draft {
    pub id: Op,
    pub opcode: Opcode,
    /// Where its name starts.
    pub offset: usize,
    pub flags: Flags,
    pub operands: Values,
    pub results: Types,
    /// The attributes that have a place of their own in the syntax.
    pub properties: Properties,
    /// The dictionary of the others.
    pub dict: Attr,
}

impl Draft {
    #[inline]
    pub(super) fn set(&mut self, name: &'static str, value: Attr) {
        self.properties.push((name, value));
    }

    pub(super) fn get(&self, name: &str) -> Option<Attr> {
        self.properties.iter().find(|property| property.0 == name).map(|property| property.1)
    }

    /// An error in the op's own syntax.
    #[cold]
    pub(super) fn error(&self, offset: usize, message: &str) -> Box<Diagnostic> {
        error(offset, format!("custom op '{}' {message}", self.opcode.name()))
    }

    /// An error in the op as a whole.
    #[cold]
    pub(super) fn invalid(&self, message: &str) -> Box<Diagnostic> {
        error(self.offset, format!("'{}' op {message}", self.opcode.name()))
    }
}

/// The op that a name stands for. `builtin.` and `func.` may be left out.
pub(super) fn find_opcode(name: &[u8]) -> Option<Opcode> {
    let prefixed = |dialect: &[u8]| Opcode::from_name([dialect, name].concat());
    Opcode::from_name(name).or_else(|| prefixed(b"func.")).or_else(|| prefixed(b"builtin."))
}

impl<'a> Parser<'a> {
    /// Reads an op onto the end of `block`.
    pub(super) fn op(&mut self, block: Block) -> Parsed<()> {
        let mut names = ResultNames::new();
        if self.peek() == b'%' {
            self.separated(|parser| parser.result_name().map(|name| names.push(name)))?;
            self.expect(b'=')?;
        }
        let op = self.templated_op(block, &names)?;
        let loc = self.trailing_loc()?;
        self.place(Located::Op(op), loc);
        Ok(())
    }

    /// Parses an op from its name to its location.
    #[inline(never)]
    pub(super) fn spelt_op(&mut self, block: Block, names: &ResultNames<'a>) -> Parsed<Op> {
        let (offset, is_generic) = (self.at, self.peek() == b'"');
        let name = self.key("operation name in quotes")?;
        let opcode = match if is_generic { Opcode::from_name(&name) } else { find_opcode(&name) } {
            Some(opcode) => opcode,
            None if is_generic && self.options.allow_unregistered && hints::may_be_foreign(&name) => Opcode::Foreign,
            None => return Err(hints::unknown_op(offset, &name, self.byte(offset) == b'"')),
        };
        let mut op = Draft {
            id: self.body.append_op(block, NewOp::new(opcode).offset(Some(offset as u32))),
            opcode,
            offset,
            flags: Flags::empty(),
            operands: Values::new(),
            results: Types::new(),
            properties: Properties::new(),
            dict: Attr::EMPTY_DICT,
        };
        match Format::of(opcode) {
            _ if is_generic => self.generic_op(&mut op, &name)?,
            Some(format) => self.formatted_op(&mut op, format)?,
            None => self.custom_op(&mut op)?,
        }
        self.body.set_operands(op.id, &op.operands);
        self.bind_results(op.id, &op.results, names)?;
        self.settle(&mut op, block)?;
        Ok(op.id)
    }

    fn custom_op(&mut self, op: &mut Draft) -> Parsed<()> {
        match op.opcode {
            _ if op.opcode.def().syntax == Syntax::Generic => Err(op.error(op.offset, "has no custom assembly form")),
            Opcode::Gep => self.gep(op),
            Opcode::Alloca => self.alloca(op),
            Opcode::Call | Opcode::Invoke => self.call(op),
            Opcode::CallIntrinsic => self.call_intrinsic(op),
            Opcode::Assume => self.assume(op),
            Opcode::Switch => self.switch(op),
            Opcode::IndirectBr => self.indirect_branch(op),
            Opcode::LandingPad => self.landing_pad(op),
            Opcode::Func => self.llvm_function(op),
            Opcode::FuncFunc => self.func_function(op),
            Opcode::Global => self.global(op),
            Opcode::Alias => self.alias(op),
            Opcode::IFunc => self.ifunc(op),
            Opcode::Comdat => self.comdat(op),
            Opcode::Module => self.inner_module(op),
            Opcode::ArithConstant => self.arith_constant(op),
            _ => self.high_op(op),
        }
    }

    /// `%name`, or `%name:2` for several results.
    #[inline]
    fn result_name(&mut self) -> Parsed<(&'a [u8], u32)> {
        let name = self.name(b'%', "valid ssa identifier")?;
        match if self.eat(b':') { self.unsigned32()? } else { 1 } {
            0 => fail(self.end, "expected named operation to have at least 1 result"),
            count => Ok((name, count)),
        }
    }

    #[inline]
    pub(super) fn bind_results(&mut self, op: Op, types: &[Type], names: &[(&'a [u8], u32)]) -> Parsed<()> {
        match (types, names) {
            ([], []) => Ok(()),
            (&[ty], &[(name, 1)]) => self.define(Use { name, number: 0 }, ty).map(|it| self.body.attach_result(op, it)),
            _ => self.bind_any_results(op, types, names),
        }
    }

    fn bind_any_results(&mut self, op: Op, types: &[Type], names: &[(&'a [u8], u32)]) -> Parsed<()> {
        let (defined, named) = (types.len() as u64, names.iter().map(|name| u64::from(name.1)).sum::<u64>());
        if let Some(&(first, _)) = names.first().filter(|_| named != defined) {
            let message = match defined {
                0 => "cannot name an operation with no results".into(),
                _ => format!("operation defines {defined} results but was provided {named} to bind"),
            };
            return fail(self.offset_of(first), message);
        }
        let mut names = names.iter().flat_map(|&(name, count)| (0..count).map(move |number| Use { name, number }));
        for &ty in types {
            let value = match names.next() {
                Some(name) => self.define(name, ty)?,
                None => self.body.create_value(ty),
            };
            self.body.attach_result(op, value);
        }
        Ok(())
    }
}
