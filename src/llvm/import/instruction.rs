//! Instructions other than phis. Calls have a file of their own.

use smallvec::SmallVec;

use super::call::is_native_clause;
use super::function::BodyImporter;
use super::{Attrs, Importer};
use crate::dialects::llvm::{DYNAMIC_INDEX, enums, key};
use crate::ir::def::Traits;
use crate::ir::{Attr, Block, NewOp, Op, Opcode, Type, TypeData, Value};
use crate::llvm::sys::{self, Description, Details};
use crate::llvm::tables::{self, MARKS};

pub(super) type Operands = SmallVec<[Value; 8]>;

/// Everything that decides an instruction's [`Form`]. Most instructions share theirs with many others.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Shape<'c> {
    pub details: Details<'c>,
    /// The type that a memory access moves.
    pub accessed: Option<Type>,
    /// A function that is called directly, or inline assembly.
    pub callee: Option<sys::Value<'c>>,
    /// A mask, the indices of a GEP or into an aggregate, or the types of a call's variadic arguments.
    pub numbers: SmallVec<[i32; 4]>,
}

#[derive(Clone, Copy)]
pub(super) struct Form {
    pub opcode: Opcode,
    pub attrs: Attr,
}

impl<'c> Importer<'c> {
    /// MLIR's verifier accepts fewer types and masks than LLVM's does.
    fn general_or_native(&self, opcode: Opcode, shape: &Shape<'c>) -> Opcode {
        let cx = self.cx;
        let ty = shape.accessed.unwrap_or(Type::I8);
        let width = cx.scalar_width(ty);
        let is_atomic_type = cx.is_pointer(ty) || width.is_some_and(|width| width >= 8 && width.is_power_of_two());
        let is_accessible = if shape.details.ordering == 0 { self.is_plain_data(ty) } else { is_atomic_type };
        let is_updatable = match cx.type_data(ty) {
            TypeData::Int(width, _) => is_atomic_type && *width <= 64,
            TypeData::Vector { element, .. } => cx.float_kind(*element).is_some() && shape.details.variant != 0,
            _ => is_atomic_type,
        };
        match opcode {
            Opcode::Load if !is_accessible => Opcode::RtLoad,
            Opcode::Store if !is_accessible => Opcode::RtStore,
            Opcode::Alloca if !is_accessible => Opcode::RtAlloca,
            Opcode::CmpXchg if !is_accessible => Opcode::RtCmpXchg,
            Opcode::AtomicRmw if !is_updatable => Opcode::RtAtomicRmw,
            _ => opcode,
        }
    }

    fn new_form(&mut self, opcode: Opcode, shape: &Shape<'c>) -> Form {
        let (cx, details) = (self.cx, &shape.details);
        let mut attrs = Attrs::new(cx);
        attrs.set_some(key::ELEM_TYPE, details.ty.map(|ty| cx.type_attr(self.ty(ty))));
        attrs.set_some(key::ALIGNMENT, details.alignment.checked_sub(1).map(|log| cx.int_attr(Type::I64, 1 << log)));
        for (mark, name) in MARKS {
            attrs.flag_if(name, details.marks.contains(mark));
        }
        if let Some(variants) = tables::variants(opcode) {
            let keyword = variants.keywords.get(usize::from(details.variant.wrapping_sub(variants.first)));
            let value = keyword.and_then(|keyword| variants.enumeration.value(keyword.as_bytes()));
            attrs.set_some(variants.property, value.and_then(|value| variants.enumeration.attr(cx, value)));
        }
        if details.ordering != 0 {
            let ordering = |number: u8| (number != 0).then(|| enums::ORDERING.attr(cx, number.into())).flatten();
            attrs.set_some(
                if opcode == Opcode::CmpXchg { key::SUCCESS_ORDERING } else { key::ORDERING },
                ordering(details.ordering),
            );
            attrs.set_some(key::FAILURE_ORDERING, ordering(details.failure_ordering));
            attrs.text(key::SYNCSCOPE, self.source.context().sync_scope_name(details.sync_scope).get());
        }
        let numbers = |ty| cx.dense_array_attr(ty, shape.numbers.iter().map(|&number| number.into()));
        match opcode {
            Opcode::Gep => attrs.set(key::RAW_CONSTANT_INDICES, numbers(Type::I32)),
            Opcode::ShuffleVector => attrs.set(key::MASK, numbers(Type::I32)),
            Opcode::ExtractValue | Opcode::InsertValue => {
                attrs.set(
                    key::POSITION,
                    cx.dense_array_attr(Type::I64, shape.numbers.iter().map(|&at| (at as u32).into())),
                );
            }
            _ => {}
        }
        Form { opcode: self.general_or_native(opcode, shape), attrs: attrs.finish() }
    }

    fn form(&mut self, opcode: Opcode, shape: Shape<'c>) -> Form {
        self.shapes.get(&shape).copied().unwrap_or_else(|| {
            let form = self.new_form(opcode, &shape);
            *self.shapes.entry(shape).or_insert(form)
        })
    }
}

impl<'c> BodyImporter<'_, 'c> {
    pub(super) fn instruction(
        &mut self,
        block: Block,
        instruction: sys::Value<'c>,
        description: &Description<'c>,
        sources: &[sys::Value<'c>],
    ) {
        let ty = description.ty.map_or(Type::VOID, |ty| self.importer.ty(ty));
        let (mut form, operands) = match tables::opcode_from_llvm(description.details.opcode) {
            Opcode::Call | Opcode::Invoke | Opcode::CallBr => self.call(block, instruction, description, sources),
            pad @ (Opcode::CatchPad | Opcode::CleanupPad) => self.funclet_pad(block, pad, sources),
            _ => self.form_and_operands(instruction, description, sources, ty),
        };
        let attachments = if description.has_attachments { instruction.attachments() } else { Default::default() };
        if !attachments.is_empty() {
            form.attrs = self.importer.attach(form, instruction, &attachments);
        }
        let loc = self.importer.location(description.location);

        let new = NewOp::new(form.opcode).operands(&operands).attrs(form.attrs).flags(description.flags()).loc(loc);
        let op = self.append(block, new);
        if ty != Type::VOID {
            let result = self.define(instruction, ty, description.name.get());
            self.body.attach_result(op, result);
        }
        if form.opcode.def().traits.contains(Traits::TERMINATOR) {
            self.add_edges(op, instruction);
        }
        self.note_scope_uses(op, sources, &attachments);
    }

    fn add_edges(&mut self, op: Op, terminator: sys::Value<'c>) {
        let mut targets = terminator.targets();
        // LLVM lists a catchswitch's unwind target first, and the dialect last.
        if self.body.op(op).opcode() == Opcode::CatchSwitch && self.body.op(op).has_attr(key::UNWINDS) {
            targets.rotate_left(1);
        }
        for target in targets {
            let target = self.block(target);
            self.body.add_edge(op, target, &[]);
        }
    }

    #[inline]
    pub(super) fn values(&mut self, sources: &[sys::Value<'c>]) -> Operands {
        let mut values = Operands::new();
        for &source in sources {
            values.push(self.value(source));
        }
        values
    }

    /// The op for an instruction or constant expression whose result has the type `ty`.
    pub(super) fn form_and_operands(
        &mut self,
        source: sys::Value<'c>,
        description: &Description<'c>,
        sources: &[sys::Value<'c>],
        ty: Type,
    ) -> (Form, Operands) {
        let (details, opcode) = (description.details, tables::opcode_from_llvm(description.details.opcode));
        match opcode {
            Opcode::Gep => return self.gep(details, sources),
            Opcode::Switch => return self.switch(sources),
            _ => {}
        }
        let operands = self.values(sources);
        let mut shape = Shape { details, ..Shape::default() };
        match opcode {
            Opcode::Load => shape.accessed = Some(ty),
            Opcode::Store => shape.accessed = Some(self.body.value_type(operands[0])),
            Opcode::AtomicRmw | Opcode::CmpXchg => shape.accessed = Some(self.body.value_type(operands[1])),
            Opcode::Alloca => shape.accessed = details.ty.map(|ty| self.importer.ty(ty)),
            Opcode::ShuffleVector | Opcode::ExtractValue | Opcode::InsertValue => {
                shape.numbers = source.numbers()[..].into()
            }
            _ => {}
        }
        let has_attrs = !opcode.def().properties.is_empty() || !details.marks.is_empty();
        let is_bare = !has_attrs || opcode == Opcode::Br;
        let form = if is_bare { Form { opcode, attrs: Attr::EMPTY_DICT } } else { self.importer.form(opcode, shape) };
        (Form { opcode: self.variant_for_operands(form, sources, &operands, ty), ..form }, operands)
    }

    /// The choices of op that depend on the operands.
    fn variant_for_operands(&self, form: Form, sources: &[sys::Value<'c>], operands: &[Value], ty: Type) -> Opcode {
        let cx = self.cx;
        let operand_type = || self.body.value_type(operands[0]);
        let lacks_personality = || !self.body.root().has_attr(key::PERSONALITY);
        match form.opcode {
            Opcode::Br if !operands.is_empty() => Opcode::CondBr,
            Opcode::Bitcast if cx.is_pointer(ty) != cx.is_pointer(operand_type()) => Opcode::RtBitcast,
            Opcode::VaArg if !cx.is_pointer(operand_type()) => Opcode::RtVaArg,
            Opcode::Resume if lacks_personality() => Opcode::RtResume,
            Opcode::LandingPad if lacks_personality() || !sources.iter().copied().all(is_native_clause) => {
                Opcode::RtLandingPad
            }
            Opcode::ShuffleVector => {
                let is_scalable = matches!(cx.type_data(ty), TypeData::Vector { shape, .. } if shape[0].1);
                let mask = cx.entry(form.attrs, key::MASK).map_or(&[][..], |mask| cx.numbers(mask));
                if is_scalable && mask.contains(&-1) { Opcode::RtShuffleVector } else { form.opcode }
            }
            opcode => opcode,
        }
    }

    /// Only the indices that select a struct field become static, so that optimisations can merge the others.
    fn gep(&mut self, details: Details<'c>, sources: &[sys::Value<'c>]) -> (Form, Operands) {
        let cx = self.cx;
        let mut shape = Shape { details, ..Shape::default() };
        let (mut operands, mut splats) = (self.values(&sources[..1]), Vec::new());
        // The first index steps over whole elements.
        let mut indexed = None;
        for (position, &index) in sources[1..].iter().enumerate() {
            let field = indexed
                .filter(|&ty| matches!(cx.type_data(ty), TypeData::Struct { .. }))
                .and_then(|_| index.int()?.to_i64());
            indexed = match indexed.map(|ty| (ty, cx.type_data(ty))) {
                None => details.ty.map(|ty| self.importer.ty(ty)),
                Some((_, TypeData::Array { element, .. } | TypeData::Vector { element, .. })) => Some(*element),
                Some((ty, _)) => cx.member_type(ty, field.unwrap_or(0)),
            };
            shape.numbers.push(field.unwrap_or(DYNAMIC_INDEX) as i32);
            if field.is_none() {
                operands.push(self.value(index));
            } else if self.importer.ty(index.ty()) != Type::I32 {
                splats.push(cx.int_attr(Type::I64, position as i64));
            }
        }
        let mut form = self.importer.form(Opcode::Gep, shape);
        if !splats.is_empty() {
            form.attrs = cx.with_entry(form.attrs, key::RT_SPLAT_INDICES, Some(cx.array_attr(splats)));
        }
        (form, operands)
    }

    fn switch(&mut self, sources: &[sys::Value<'c>]) -> (Form, Operands) {
        let (cx, operands, cases) = (self.cx, self.values(&sources[..1]), &sources[1..]);
        let mut attrs = Attrs::new(cx);
        if !cases.is_empty() {
            let mut bytes = Vec::new();
            for value in cases.iter().filter_map(|case| case.int()) {
                bytes.extend(value.bytes());
            }
            let list_type = cx.vector_type(cases.len() as u64, self.body.value_type(operands[0]));
            attrs.set(key::CASE_VALUES, cx.dense_attr(list_type, bytes.len() / cases.len(), &bytes));
        }
        (Form { opcode: Opcode::Switch, attrs: attrs.finish() }, operands)
    }
}
