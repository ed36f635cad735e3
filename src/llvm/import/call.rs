//! Calls, invokes and `callbr`: of functions, intrinsics and inline assembly. Funclet pads take arguments as they do.

use super::function::BodyImporter;
use super::instruction::{Form, Operands, Shape};
use super::{Attrs, Importer};
use crate::dialects::llvm::{enums, key};
use crate::ir::def::signature::{Repeat, Term};
use crate::ir::def::{Class, Constraint};
use crate::ir::def::{Presence, Traits};
use crate::ir::{Attr, Block, Context, NewOp, Opcode, Type, TypeData, Value};
use crate::llvm::sys::{self, Bundle, Description, MetadataKind, ValueKind};
use crate::llvm::tables::{self, PHI, RENAMED_INTRINSICS};

/// Whether an LLVM intrinsic's operand is one that MLIR's op takes. LLVM allows vectors in more places.
fn fits(cx: &Context, term: &Term, ty: Type) -> bool {
    let (Term::Of(Constraint::Class(class)) | Term::Bind(_, Constraint::Class(class))) = term else { return true };
    match class {
        Class::Int => cx.int_width(ty).is_some(),
        Class::Float => cx.float_kind(ty).is_some(),
        Class::Ptr => cx.is_pointer(ty),
        _ => class.only_type().is_none_or(|only| only == ty),
    }
}

fn is_immediate(opcode: Opcode, position: usize) -> bool {
    opcode.def().properties.iter().any(|property| property.argument == Some(position as u8))
}

/// The `llvm.intr.*` op that states exactly a call of this intrinsic with these types.
fn intrinsic_op(cx: &Context, intrinsic: sys::Value<'_>, site: &Site<'_, '_>) -> Option<Opcode> {
    let name = intrinsic.intrinsic_name().get();
    let renamed = RENAMED_INTRINSICS.iter().find(|row| row.1.as_bytes() == name).map(|row| row.0);
    let opcode = renamed.or_else(|| Opcode::from_name([b"llvm.intr", name.strip_prefix(b"llvm")?].concat()))?;
    if opcode == Opcode::NoAliasScopeDecl {
        return Some(opcode);
    }
    // These ops spell an argument or an attribute in a way of their own.
    let is_irregular = opcode.def().traits.contains(Traits::DEBUG)
        || opcode.name().contains(".matrix.")
        || opcode
            .def()
            .properties
            .iter()
            .any(|property| property.presence == Presence::Required && property.argument.is_none());
    // The types of the call do not say which unnamed struct the overload is for.
    let is_ambiguous = memchr::memmem::find(intrinsic.name(), b"s_s").is_some();
    let mut operands = site.arg_types.iter().enumerate().filter(|&(position, _)| !is_immediate(opcode, position));
    let mut terms = opcode.signature().operands.iter().filter(|group| group.repeat == Repeat::Once);
    let all_fit = terms.all(|group| operands.next().is_some_and(|(_, &ty)| fits(cx, &group.term, ty)));
    let result_fits = opcode.signature().results.is_empty() == (site.result == Type::VOID);
    (all_fit && result_fits && operands.next().is_none() && !is_irregular && !is_ambiguous).then_some(opcode)
}

/// Whether `llvm.invoke` may unwind to this block: MLIR wants its own landing pad as the very first op.
fn starts_with_landing_pad(block: sys::Block<'_>) -> bool {
    let instructions =
        std::iter::successors(block.first_instruction().map(|first| first.describe()), |(description, _)| {
            Some(description.next?.describe())
        });
    instructions.into_iter().find(|(description, _)| description.details.opcode != PHI).is_some_and(|(pad, clauses)| {
        tables::opcode_from_llvm(pad.details.opcode) == Opcode::LandingPad
            && !pad.has_records
            && clauses.iter().all(|&clause| is_native_clause(clause))
    })
}

/// Whether `llvm.landingpad` accepts a clause: a filter, null, or a symbol.
pub(super) fn is_native_clause(clause: sys::Value<'_>) -> bool {
    matches!(clause.kind(), ValueKind::Zero | ValueKind::Symbol)
        || matches!(clause.ty().kind(), sys::TypeKind::Array(..))
}

/// A call, apart from its [`Shape`].
struct Site<'a, 'c> {
    /// The op that it would be if it called a plain function.
    opcode: Opcode,
    result: Type,
    arg_types: &'a [Type],
    bundles: &'a [Bundle<'c>],
}

impl<'c> Importer<'c> {
    fn add_assembly(&self, assembly: sys::Value<'c>, attrs: &mut Attrs<'_>) {
        let (cx, parts) = (self.cx, assembly.inline_assembly());
        attrs.set(key::ASM_STRING, cx.string_attr(parts.code.get()));
        attrs.set(key::CONSTRAINTS, cx.string_attr(parts.constraints.get()));
        attrs.flag_if(key::HAS_SIDE_EFFECTS, parts.has_side_effects);
        attrs.flag_if(key::IS_ALIGN_STACK, parts.aligns_stack);
        attrs.flag_if(key::RT_UNWIND, parts.unwinds);
        attrs.set_some(key::ASM_DIALECT, parts.is_intel.then(|| enums::ASM_DIALECT.attr(cx, 1)).flatten());
    }

    /// Says what is called, and returns the op for that.
    fn add_callee(&mut self, shape: &Shape<'c>, site: &Site<'_, 'c>, attrs: &mut Attrs<'_>) -> Opcode {
        let is_call = site.opcode == Opcode::Call;
        let Some(callee) = shape.callee else { return site.opcode };
        if callee.kind() == ValueKind::InlineAsm {
            self.add_assembly(callee, attrs);
            return if is_call { Opcode::InlineAsm } else { site.opcode };
        }
        if !is_call || callee.intrinsic_name().get().is_empty() {
            attrs.set(key::CALLEE, self.symbol_ref(callee));
            return site.opcode;
        }
        let native = (!self.options.intrinsics_by_name).then(|| intrinsic_op(self.cx, callee, site)).flatten();
        native.filter(|&opcode| site.bundles.is_empty() || opcode == Opcode::Assume).unwrap_or_else(|| {
            attrs.text(key::INTRIN, callee.name());
            Opcode::CallIntrinsic
        })
    }

    fn add_tail_kind(&self, opcode: Opcode, kind: u8, attrs: &mut Attrs<'_>) {
        let keyword = enums::TAIL_CALL.keyword(kind.into()).filter(|_| kind != 0).unwrap_or_default();
        match (opcode, keyword) {
            (_, "") => {}
            (Opcode::Call, _) => attrs.set_some(key::TAIL_CALL_KIND, enums::TAIL_CALL.attr(self.cx, kind.into())),
            (Opcode::InlineAsm, "tail" | "notail") => {
                attrs.set_some(key::ASM_TAIL_CALL_KIND, enums::TAIL_CALL.attr(self.cx, kind.into()))
            }
            _ => attrs.text(key::RT_TAIL, keyword),
        }
    }

    fn new_call_form(&mut self, shape: &Shape<'c>, site: &Site<'_, 'c>) -> Form {
        let (cx, details) = (self.cx, shape.details);
        let mut attrs = Attrs::new(cx);
        let opcode = self.add_callee(shape, site, &mut attrs);
        let ty = details.ty.map_or(Type::VOID, |ty| self.ty(ty));
        let TypeData::Func { result, variadic, .. } = *cx.type_data(ty) else {
            return Form { opcode, attrs: attrs.finish() };
        };
        attrs.set_some(key::VAR_CALLEE_TYPE, (variadic && opcode != Opcode::CallIntrinsic).then(|| cx.type_attr(ty)));
        self.add_convention(opcode, details.variant.into(), &mut attrs);
        self.add_tail_kind(opcode, details.tail, &mut attrs);
        if let [own, signature @ ..] = &details.attributes.sets()[..] {
            self.add_function_attrs(opcode, *own, &mut attrs);
            // MLIR counts an intrinsic's operands, without the immediate arguments that follow them.
            let operands = (0..site.arg_types.len()).take_while(|&position| !is_immediate(opcode, position)).count();
            let is_countable = opcode.def().has(key::ARG_ATTRS) && signature.len() <= operands + 1;
            let params = if is_countable { &site.arg_types[..operands] } else { site.arg_types };
            let holder = if is_countable { opcode } else { Opcode::CallBr };
            self.add_signature_attrs(holder, signature, (result, params), &mut attrs);
        }
        if !site.bundles.is_empty() {
            let [sizes, tags] = tables::BUNDLES[usize::from(!opcode.def().has(key::OP_BUNDLE_TAGS))];
            attrs.set(sizes, cx.dense_array_attr(Type::I32, site.bundles.iter().map(|bundle| bundle.len.into())));
            attrs.set(tags, cx.array_attr(site.bundles.iter().map(|bundle| cx.string_attr(bundle.tag.get()))));
        }
        Form { opcode, attrs: attrs.finish() }
    }

    fn call_form(&mut self, mut shape: Shape<'c>, site: &Site<'_, 'c>) -> Form {
        if !site.bundles.is_empty() {
            return self.new_call_form(&shape, site);
        }
        shape.numbers.push(site.opcode.bits() as i32);
        self.shapes.get(&shape).copied().unwrap_or_else(|| {
            let form = self.new_call_form(&shape, site);
            *self.shapes.entry(shape).or_insert(form)
        })
    }
}

impl<'c> BodyImporter<'_, 'c> {
    pub(super) fn call(
        &mut self,
        block: Block,
        call: sys::Value<'c>,
        description: &Description<'c>,
        sources: &[sys::Value<'c>],
    ) -> (Form, Operands) {
        let (cx, details) = (self.cx, description.details);
        let (&callee, inputs) = sources.split_last().expect("a call has a callee");
        let bundles = if description.has_bundles { call.bundles() } else { Default::default() };
        let args = &inputs[..inputs.len() - bundles.iter().map(|bundle| bundle.len as usize).sum::<usize>()];
        let arg_types: smallvec::SmallVec<[Type; 8]> = args.iter().map(|arg| self.importer.ty(arg.ty())).collect();

        let is_assembly = callee.kind() == ValueKind::InlineAsm;
        let is_direct = is_assembly || (callee.is_function() && callee.value_type() == details.ty);
        let mut shape = Shape { details, callee: is_direct.then_some(callee), ..Shape::default() };
        if let Some(TypeData::Func { params, .. }) = details.ty.map(|ty| cx.type_data(self.importer.ty(ty))) {
            shape.numbers.extend(arg_types.iter().skip(params.len()).map(|ty| ty.0 as i32));
        }
        let opcode = match tables::opcode_from_llvm(details.opcode) {
            Opcode::Invoke if is_assembly || !self.has_native_pad(call) => Opcode::RtInvoke,
            opcode => opcode,
        };
        let result = description.ty.map_or(Type::VOID, |ty| self.importer.ty(ty));
        let mut form =
            self.importer.call_form(shape, &Site { opcode, result, arg_types: &arg_types, bundles: &bundles });

        if form.opcode == Opcode::NoAliasScopeDecl {
            return (form, Operands::new());
        }
        let mut operands = Operands::from_iter((!is_direct).then(|| self.value(callee)));
        let (mut extra, mut metadata) = (Attrs::new(cx), Vec::new());
        for (position, &input) in inputs.iter().enumerate() {
            let mut properties = form.opcode.def().properties.iter();
            match form
                .opcode
                .is_intrinsic()
                .then(|| properties.find(|property| property.argument == Some(position as u8)))
            {
                Some(Some(immediate)) => extra.set_some(immediate.key, self.importer.literal(input)),
                _ if arg_types.get(position).is_none_or(|&ty| ty == Type::METADATA) => {
                    operands.push(self.maybe_metadata(block, input, &mut metadata));
                }
                _ => operands.push(self.value(input)),
            }
        }
        extra.set_some(key::RT_METADATA_ARGS, (!metadata.is_empty()).then(|| cx.array_attr(metadata)));
        if !extra.entries.is_empty() {
            extra.entries.extend_from_slice(cx.entries(form.attrs));
            form.attrs = extra.finish();
        }
        (form, operands)
    }

    pub(super) fn funclet_pad(&mut self, block: Block, opcode: Opcode, sources: &[sys::Value<'c>]) -> (Form, Operands) {
        let (mut attrs, mut metadata) = (Attrs::new(self.cx), Vec::new());
        let mut operands: Operands =
            sources.iter().map(|&source| self.maybe_metadata(block, source, &mut metadata)).collect();
        // LLVM lists the parent last, and the dialect first.
        operands.rotate_right(1);
        attrs.set_some(key::RT_METADATA_ARGS, (!metadata.is_empty()).then(|| self.cx.array_attr(metadata)));
        (Form { opcode, attrs: attrs.finish() }, operands)
    }

    fn has_native_pad(&self, invoke: sys::Value<'c>) -> bool {
        self.body.root().has_attr(key::PERSONALITY)
            && invoke.targets().get(1).copied().is_some_and(starts_with_landing_pad)
    }

    /// An argument that may be metadata. What an attribute can hold goes to `listed`, and poison takes its place.
    fn maybe_metadata(&mut self, block: Block, input: sys::Value<'c>, listed: &mut Vec<Attr>) -> Value {
        let Some(metadata) = input.wrapped_metadata() else { return self.value(input) };
        let parts = metadata.parts();
        let (locals, attrs) = match (parts.kind, parts.value) {
            (MetadataKind::ArgList, _) => {
                let values = parts.operands.get().iter().filter_map(|&item| item?.parts().value);
                (values.collect(), self.cx.dict_attr([(key::ARG_LIST, Attr::UNIT)]))
            }
            (_, Some(local)) if local.kind() == ValueKind::Local => (vec![local], Attr::EMPTY_DICT),
            _ => {
                listed.push(self.importer.operand_attr(metadata));
                return self.poison(Type::METADATA);
            }
        };
        let operands = self.values(&locals);
        let op = self
            .append(block, NewOp::new(Opcode::AsMetadata).operands(&operands).attrs(attrs).results(&[Type::METADATA]));
        self.body.op(op).results()[0]
    }
}
