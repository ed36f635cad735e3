//! What an op's opcode and attributes say about its instruction. Most ops share theirs with many others.

use std::rc::Rc;

use super::attachments::Attachments;
use super::attributes::refuse_untranslated;
use super::call::Call;
use super::symbols::alignment;
use super::{Exporter, Made};
use crate::dialects::llvm::{DYNAMIC_INDEX, enums, key};
use crate::ir::{Flags, OpRef, Opcode, Type};
use crate::llvm::sys::{self, Details, Marks, Parts, Slice};
use crate::llvm::tables::{self, MARKS};

#[derive(Default)]
pub(super) struct Form<'c> {
    pub details: Details<'c>,
    /// A mask, or the indices into an aggregate.
    numbers: Vec<i32>,
    /// The indices of a GEP, where `None` is the next operand.
    pub indices: Vec<Option<sys::Value<'c>>>,
    pub has_splat_indices: bool,
    pub attachments: Attachments<'c>,
    pub call: Call<'c>,
}

impl<'c> Form<'c> {
    /// The parts of an instruction, with no operands or successors yet.
    #[inline]
    pub(super) fn parts(&self, ty: sys::Type<'c>, flags: Flags) -> Parts<'_, 'c> {
        Parts {
            details: self.details,
            ty,
            operands: Slice::default(),
            successors: Slice::default(),
            numbers: Slice::new(&self.numbers),
            bundles: Slice::new(&self.call.bundles),
            flags: flags.difference(Flags::CONSTANT).bits(),
        }
    }
}

impl<'c> Exporter<'c> {
    #[inline]
    pub(super) fn form(&mut self, op: OpRef<'_>) -> Made<Rc<Form<'c>>> {
        let key = (op.opcode(), op.attrs());
        if let Some(known) = self.forms.get(&key) {
            return Ok(Rc::clone(known));
        }
        let new = Rc::new(self.new_form(op)?);
        self.forms.insert(key, Rc::clone(&new));
        Ok(new)
    }

    fn new_form(&mut self, op: OpRef<'_>) -> Made<Form<'c>> {
        refuse_untranslated(self.cx, op.attrs())?;
        if op.has_attr(key::RT_SHIELD) {
            return Err("the operand of an 'rt.shield' must be the constant that its mark is about".into());
        }
        let instruction = tables::instruction_of(op.opcode());
        let mut form = Form { attachments: self.attachments(op)?, ..Form::default() };
        form.details.opcode = tables::opcode_to_llvm(op.opcode());
        let numbers = |name| op.numbers_attr(name).iter().map(|&number| number as i32).collect();
        match instruction {
            _ if form.details.opcode == 0 => return Err("LLVM has no such instruction".into()),
            Opcode::Call | Opcode::Invoke | Opcode::CallBr => form.call = self.call_form(op, &mut form.details)?,
            Opcode::CatchPad | Opcode::CleanupPad => form.call = self.metadata_arguments(op)?,
            Opcode::ShuffleVector => form.numbers = numbers(key::MASK),
            Opcode::ExtractValue | Opcode::InsertValue => form.numbers = numbers(key::POSITION),
            Opcode::Gep => {
                let index = |&index| (index != DYNAMIC_INDEX).then(|| self.integer(Type::I32, index)).transpose();
                form.indices = op.numbers_attr(key::RAW_CONSTANT_INDICES).iter().map(index).collect::<Made<_>>()?;
                form.has_splat_indices = op.has_attr(key::RT_SPLAT_INDICES);
            }
            Opcode::Alloca | Opcode::Load | Opcode::Store | Opcode::AtomicRmw | Opcode::CmpXchg | Opcode::Fence => {
                self.add_access(op, &mut form.details)?;
            }
            _ => {}
        }
        if let (Opcode::Gep | Opcode::Alloca, Some(element)) = (instruction, op.type_attr(key::ELEM_TYPE)) {
            form.details.ty = Some(self.ty(element)?);
        }
        if let Some(variants) = tables::variants(instruction) {
            let keyword = variants.enumeration.keyword(variants.enumeration.of(op, variants.property));
            form.details.variant =
                variants.first + variants.keywords.iter().position(|&known| Some(known) == keyword).unwrap_or(0) as u16;
        }
        form.details.marks = MARKS.iter().filter(|row| op.has_attr(row.1)).map(|row| row.0).collect::<Marks>();
        Ok(form)
    }

    fn add_access(&self, op: OpRef<'_>, details: &mut Details<'c>) -> Made<()> {
        let ordering = |name| enums::ORDERING.of(op, name) as u8;
        details.alignment = alignment(op)?.checked_ilog2().map_or(0, |log| log as u8 + 1);
        details.ordering = ordering(key::ORDERING).max(ordering(key::SUCCESS_ORDERING));
        details.failure_ordering = ordering(key::FAILURE_ORDERING);
        details.sync_scope = match op.bytes_attr(key::SYNCSCOPE) {
            Some(name) => {
                self.context.sync_scope(name).ok_or("the module has more sync scopes than LLVM's limit of 256")?
            }
            None => Details::SYSTEM_SCOPE,
        };
        Ok(())
    }
}
