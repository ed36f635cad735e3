//! Regions, blocks, and the names of values.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::locations::{Located, Trailing};
use super::tokens::offset_in;
pub use super::values::Use;
use super::values::{Found, ValueTable};
use super::{Draft, Parsed, Parser, error, error_with_note, fail, shown, too_deep};
use crate::ir::def::Traits;
use crate::ir::{Block, Definition, Loc, NewOp, Op, Region, Type, Value, limits};
use crate::text::syntax::words::{self, Named};
use crate::text::with_stack;

/// A short list of operands' names.
pub type Uses<'a> = SmallVec<[Use<'a>; 4]>;
/// A short list of values.
pub type Values = SmallVec<[Value; 8]>;

/// An argument that an op declares for the entry block of its region.
#[derive(Clone, Copy)]
pub struct Argument<'a> {
    pub(crate) name: Use<'a>,
    pub(crate) ty: Type,
    pub(crate) loc: Trailing<'a>,
}

impl<'a> Argument<'a> {
    /// An argument with no location.
    pub fn new(name: Use<'a>, ty: Type) -> Self {
        Self { name, ty, loc: Trailing::Known(Loc::NONE) }
    }

    /// One for each name, with the type beside it.
    pub fn list(names: &[Use<'a>], types: &[Type]) -> Vec<Self> {
        names.iter().zip(types).map(|(&name, &ty)| Self::new(name, ty)).collect()
    }
}

/// The names in one top-level op.
#[derive(Default)]
pub(super) struct Scope<'a> {
    pub values: ValueTable<'a>,
    /// The values of the open regions, outermost first.
    defined: Vec<Use<'a>>,
    /// The values that were used before their definition.
    early_values: Vec<Use<'a>>,
    blocks: FxHashMap<(Region, &'a [u8]), Block>,
    /// The blocks of the open regions that were named before their label.
    early_blocks: Vec<(Block, &'a [u8])>,
    regions: Vec<Region>,
    pub later_locs: Vec<(Located, &'a [u8])>,
}

impl<'a> Scope<'a> {
    /// Checks that every value has a definition, and gets ready for the next body.
    pub(super) fn finish(&mut self, text: &[u8]) -> Parsed<Vec<(Located, &'a [u8])>> {
        self.forget_values(0);
        let is_undefined = |&it: &Use<'a>| self.values.first_mention(it) == Some(offset_in(text, it.name));
        if let Some(Use { name, .. }) = self.early_values.drain(..).find(is_undefined) {
            return fail(offset_in(text, name), format!("use of undeclared SSA value name '{}'", shown(name)));
        }
        // Clearing takes time in the table's capacity, which one large function may have set.
        self.blocks.shrink_to(8 * self.blocks.len() + 1024);
        self.blocks.clear();
        Ok(std::mem::take(&mut self.later_locs))
    }

    /// How many regions are open.
    pub(super) fn depth(&self) -> usize {
        self.regions.len()
    }

    fn forget_values(&mut self, keep: usize) {
        self.defined.drain(keep..).for_each(|name| self.values.remove(name));
    }

    /// The block of the innermost region that has a name.
    pub(super) fn block(&self, name: &'a [u8]) -> Option<Block> {
        self.blocks.get(&(*self.regions.last()?, name)).copied()
    }
}

impl<'a> Parser<'a> {
    /// Whether an operand comes next, and not the results of the next op.
    pub fn at_operand(&self) -> bool {
        let is_in_list = |byte: &&u8| words::continues_word(**byte) || b"%-#:, ".contains(byte);
        let is_on_new_line = || self.text[self.end..self.at].contains(&b'\n');
        self.peek() == b'%' && !(is_on_new_line() && self.rest().iter().find(|byte| !is_in_list(byte)) == Some(&b'='))
    }

    /// `%name`, `%name#1`, or the name of an argument.
    #[inline]
    pub fn operand(&mut self) -> Parsed<Use<'a>> {
        let name = self.name(b'%', "SSA operand")?;
        let has_number = self.peek() == b'#' && self.byte(self.at + 1).is_ascii_digit() && self.eat(b'#');
        Ok(Use { name, number: if has_number { self.unsigned32()? } else { 0 } })
    }

    /// Any number of operands with commas between them.
    #[inline]
    pub fn operands(&mut self) -> Parsed<Uses<'a>> {
        let mut uses = Uses::new();
        if self.peek() == b'%' {
            self.separated(|parser| parser.operand().map(|operand| uses.push(operand)))?;
        }
        Ok(uses)
    }

    /// The value that an operand names, which may be defined further down.
    #[inline]
    pub fn resolve(&mut self, operand: Use<'a>, ty: Type) -> Parsed<Value> {
        match self.scope.values.get(operand) {
            Some(value) if self.body.value_type(value) == ty => Ok(value),
            Some(value) => Err(self.used_with_other_type(operand, ty, self.body.value_type(value))),
            None => Ok(self.early_value(operand, ty)),
        }
    }

    #[inline(never)]
    fn early_value(&mut self, operand: Use<'a>, ty: Type) -> Value {
        self.scope.early_values.push(operand);
        let (Found::New(value) | Found::Old(value)) = self.find_or_add(operand, ty);
        value
    }

    #[inline]
    fn find_or_add(&mut self, name: Use<'a>, ty: Type) -> Found {
        self.scope.values.find_or_add(name, offset_in(self.text, name.name), || self.body.create_value(ty))
    }

    fn first_mention(&self, name: Use<'a>) -> usize {
        self.scope.values.first_mention(name).unwrap_or(self.offset_of(name.name))
    }

    #[cold]
    fn used_with_other_type(&self, operand: Use<'a>, ty: Type, prior: Type) -> Box<crate::Diagnostic> {
        let (name, ty, prior) = (shown(operand.name), self.cx.type_text(ty), self.cx.type_text(prior));
        let message = format!("use of value '{name}' expects different type than prior uses: '{ty}' vs '{prior}'");
        error_with_note(self.offset_of(operand.name), message, self.first_mention(operand), "prior use here")
    }

    /// Adds the value of each operand to `values`.
    pub fn resolve_all(&mut self, uses: &[Use<'a>], types: &[Type], values: &mut Values) -> Parsed<()> {
        self.check_type_count(uses, types.len())?;
        uses.iter().zip(types).try_for_each(|(&operand, &ty)| self.resolve(operand, ty).map(|value| values.push(value)))
    }

    pub(crate) fn check_type_count(&self, uses: &[Use<'a>], types: usize) -> Parsed<()> {
        if uses.len() == types {
            return Ok(());
        }
        let offset = uses.first().map_or(self.end, |first| self.offset_of(first.name));
        fail(
            offset,
            format!("number of operands and types do not match: got {} operands and {types} types", uses.len()),
        )
    }

    /// Adds operands that all have one type.
    pub fn operands_of_type(&mut self, op: &mut Draft, uses: &[Use<'a>], ty: Type) -> Parsed<()> {
        for &operand in uses {
            op.operands.push(self.resolve(operand, ty)?);
        }
        Ok(())
    }

    /// `%value : type`, as the op's next operand.
    pub fn typed_operand(&mut self, op: &mut Draft) -> Parsed<Type> {
        let operand = self.operand()?;
        self.expect(b':')?;
        let ty = self.ty()?;
        op.operands.push(self.resolve(operand, ty)?);
        Ok(ty)
    }

    /// `(%name = %initial, …)`, added to two lists.
    pub fn assignments(&mut self, names: &mut Uses<'a>, initial: &mut Uses<'a>) -> Parsed<()> {
        self.enclosed(b"()", |parser| {
            names.push(parser.operand()?);
            parser.expect(b'=')?;
            initial.push(parser.operand()?);
            Ok(())
        })
    }

    /// `%name: type loc(…)`, where the location is optional.
    pub fn argument(&mut self) -> Parsed<Argument<'a>> {
        let name = self.operand()?;
        self.expect(b':')?;
        Ok(Argument { name, ty: self.ty()?, loc: self.trailing_loc()? })
    }

    /// The same without the type, which the op implies.
    pub fn argument_of(&mut self, ty: Type) -> Parsed<Argument<'a>> {
        Ok(Argument { name: self.operand()?, ty, loc: self.trailing_loc()? })
    }

    /// `%a, %b : i32, f32`, or nothing.
    pub fn typed_operands(&mut self, values: &mut Values) -> Parsed<()> {
        let uses = self.operands()?;
        if uses.is_empty() {
            return Ok(());
        }
        self.expect(b':')?;
        let types = self.types()?;
        self.resolve_all(&uses, &types, values)
    }

    /// The value for a definition, which the caller attaches to its op or block.
    #[inline]
    pub(crate) fn define(&mut self, name: Use<'a>, ty: Type) -> Parsed<Value> {
        let value = match self.find_or_add(name, ty) {
            Found::New(value) => value,
            Found::Old(value) => self.check_early_use(name, value, ty).map(|()| value)?,
        };
        self.scope.defined.push(name);
        if !name.name[1].is_ascii_digit() && !Named::Value.is_placeholder(&name.name[1..]) {
            self.body.set_value_name(value, self.cx.str(&name.name[1..]));
        }
        Ok(value)
    }

    fn check_early_use(&self, name: Use<'a>, value: Value, ty: Type) -> Parsed<()> {
        let (text, used_as) = (shown(name.name), self.body.value_type(value));
        let (message, note) = if self.body.definition(value) != Definition::Missing {
            (format!("redefinition of SSA value '{text}'"), "previously defined here".into())
        } else if used_as != ty {
            let message =
                format!("definition of SSA value '{text}#{}' has type '{}'", name.number, self.cx.type_text(ty));
            (message, format!("previously used here with type '{}'", self.cx.type_text(used_as)))
        } else {
            return Ok(());
        };
        Err(error_with_note(self.offset_of(name.name), message, self.first_mention(name), &note))
    }

    /// `^name`, which may be defined further down.
    pub fn block_reference(&mut self) -> Parsed<Block> {
        self.name(b'^', "block name").and_then(|name| self.block_named(name))
    }

    pub(crate) fn block_named(&mut self, name: &'a [u8]) -> Parsed<Block> {
        let outside = || error(self.offset_of(name), "reference to an undefined block");
        let &region = self.scope.regions.last().ok_or_else(outside)?;
        Ok(*self.scope.blocks.entry((region, name)).or_insert_with(|| {
            let block = self.body.create_block();
            self.scope.early_blocks.push((block, name));
            block
        }))
    }

    /// `^name` or `^name(%a : i32)`, as the op's next successor.
    pub fn successor(&mut self, op: &Draft) -> Parsed<()> {
        let (target, mut args) = (self.block_reference()?, Values::new());
        if self.peek() == b'(' {
            self.within(b"()", |parser| parser.typed_operands(&mut args))?;
        }
        self.body.add_edge(op.id, target, &args);
        Ok(())
    }

    /// `{ … }`, as the next region of `owner`. It has no block if it has neither ops nor `arguments`.
    pub fn region(&mut self, owner: Op, arguments: &[Argument<'a>]) -> Parsed<Region> {
        let region = self.body.add_region(owner);
        self.fill_region(region, arguments).map(|()| region)
    }

    /// `{ … }`, as the op's region at `position`, with the terminator that its definition implies.
    pub fn numbered_region(&mut self, op: &Draft, position: usize, arguments: &[Argument<'a>]) -> Parsed<()> {
        while self.body.op(op.id).regions().len() <= position {
            self.body.add_region(op.id);
        }
        let region = self.body.op(op.id).regions()[position];
        self.fill_region(region, arguments)?;
        if !op.opcode.def().implies_block() {
            return Ok(());
        }
        let last = self.body.blocks(region).last();
        let block = last.unwrap_or_else(|| self.body.append_block(region));
        let is_closed = self.body.last_op(block).is_some_and(|last| self.body.op(last).is(Traits::TERMINATOR));
        if let Some(terminator) = op.opcode.def().implicit_terminator.filter(|_| !is_closed) {
            self.body.append_op(block, NewOp::new(terminator).offset(Some(op.offset as u32)));
        }
        Ok(())
    }

    /// The op's next region, which is empty if none comes next.
    pub fn optional_region(&mut self, op: &Draft, arguments: &[Argument<'a>]) -> Parsed<()> {
        let region = self.body.add_region(op.id);
        if self.at_dict() { self.fill_region(region, arguments) } else { Ok(()) }
    }

    fn fill_region(&mut self, region: Region, arguments: &[Argument<'a>]) -> Parsed<()> {
        if self.scope.regions.len() >= limits::NESTING {
            return Err(too_deep(self.at));
        }
        if !self.eat(b'{') {
            return Err(self.expected("'{' to begin a region"));
        }
        let (outer_values, outer_blocks) = (self.scope.defined.len(), self.scope.early_blocks.len());
        self.scope.regions.push(region);
        with_stack(|| self.blocks(region, arguments))?;
        self.scope.regions.pop();
        self.scope.forget_values(outer_values);
        let is_undefined = |&(block, _): &(Block, _)| self.body.block_region(block).is_none();
        match self.scope.early_blocks.drain(outer_blocks..).find(is_undefined) {
            Some((_, name)) => fail(offset_in(self.text, name), "reference to an undefined block"),
            None => Ok(()),
        }
    }

    fn blocks(&mut self, region: Region, arguments: &[Argument<'a>]) -> Parsed<()> {
        if !arguments.is_empty() && self.peek() == b'^' {
            return fail(self.at, "invalid block name in region with named arguments");
        }
        if !arguments.is_empty() || !matches!(self.peek(), b'^' | b'}') {
            let entry = self.body.append_block(region);
            arguments.iter().try_for_each(|&argument| self.add_argument(entry, argument))?;
            if let Some(end) = self.end_of_skipped_code()? {
                self.seek(end);
            }
            self.ops(entry)?;
        }
        while !self.eat(b'}') {
            let block = self.label(region)?;
            self.ops(block)?;
        }
        Ok(())
    }

    fn ops(&mut self, block: Block) -> Parsed<()> {
        while !matches!(self.peek(), b'^' | b'}') {
            self.op(block)?;
        }
        Ok(())
    }

    /// `^name(%a: i32):`
    fn label(&mut self, region: Region) -> Parsed<Block> {
        let (start, name) = (self.at, self.name(b'^', "block name")?);
        let block = *self.scope.blocks.entry((region, name)).or_insert_with(|| self.body.create_block());
        if self.body.block_region(block).is_some() {
            return fail(start, format!("redefinition of block '{}'", shown(name)));
        }
        self.body.move_block(block, region, None);
        if !Named::Block.is_placeholder(&name[1..]) {
            self.body.set_block_name(block, self.cx.str(&name[1..]));
        }
        if self.peek() == b'(' {
            self.enclosed(b"()", |parser| {
                let argument = parser.argument()?;
                parser.add_argument(block, argument)
            })?;
        }
        if self.eat(b':') { Ok(block) } else { Err(self.expected("':' after block name")) }
    }

    fn add_argument(&mut self, block: Block, argument: Argument<'a>) -> Parsed<()> {
        let value = self.define(argument.name, argument.ty)?;
        self.body.attach_block_arg(block, value);
        self.place(Located::Argument(value), argument.loc);
        Ok(())
    }
}
