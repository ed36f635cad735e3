//! Calls, invokes and `callbr`: of functions, intrinsics and inline assembly.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::attributes::convention;
use super::function::FunctionExporter;
use super::instruction::Operands;
use super::symbols::Meaning;
use super::{Exporter, Made};
use crate::dialects::llvm::{enums, key};
use crate::ir::{Attr, Context, OpRef, Opcode, Str, Type, Value};
use crate::llvm::sys::{self, Bundle, Bytes, Details, InlineAssembly, TypeKind};
use crate::llvm::tables::BUNDLES;

#[derive(Default)]
pub(super) struct Cache<'c> {
    /// By the result's type, then the arguments'.
    types: FxHashMap<SmallVec<[sys::Type<'c>; 6]>, sys::Type<'c>>,
    intrinsics: FxHashMap<(Str, sys::Type<'c>), sys::Value<'c>>,
}

#[derive(Clone, Copy, Default)]
pub(super) enum Callee<'c> {
    /// The first operand.
    #[default]
    Pointer,
    Symbol(sys::Value<'c>),
    /// The overload of this name that the arguments need.
    Intrinsic(Str),
    Assembly,
}

/// The part of a form that only calls have.
#[derive(Default)]
pub(super) struct Call<'c> {
    pub callee: Callee<'c>,
    /// The arguments that are attributes, each with its position, in order.
    pub immediates: Vec<(usize, sys::Value<'c>)>,
    /// What replaces each poison of the metadata type.
    pub metadata: Vec<sys::Value<'c>>,
    pub bundles: Vec<Bundle<'c>>,
    /// Whether LLVM wants a debug location on the call, for the sake of its inliner.
    pub needs_location: bool,
}

fn tail_kind(op: OpRef<'_>) -> Made<u8> {
    let native = enums::TAIL_CALL.of(op, key::TAIL_CALL_KIND).max(enums::TAIL_CALL.of(op, key::ASM_TAIL_CALL_KIND));
    let general = op.bytes_attr(key::RT_TAIL).filter(|_| native == 0).map(|word| enums::TAIL_CALL.value(word));
    Ok(general.unwrap_or(Some(native)).ok_or("'rt.tail' must be one of: tail, musttail, notail")? as u8)
}

fn bundles<'c>(cx: &'c Context, op: OpRef<'_>) -> Made<Vec<Bundle<'c>>> {
    let [sizes, tags] = BUNDLES[usize::from(!op.has_attr(key::OP_BUNDLE_TAGS))];
    let (sizes, tags) = (op.numbers_attr(sizes), op.items_attr(tags));
    let bundle =
        |(&len, &tag): (&i64, &Attr)| Some(Bundle { tag: Bytes::new(cx.as_bytes(tag)?), len: len.try_into().ok()? });
    let bundles = sizes.iter().zip(tags).map(bundle).collect::<Option<_>>().filter(|_| sizes.len() == tags.len());
    Ok(bundles.ok_or("each operand bundle needs a size and a tag")?)
}

impl<'c> Exporter<'c> {
    pub(super) fn call_form(&mut self, op: OpRef<'_>, details: &mut Details<'c>) -> Made<Call<'c>> {
        let mut call = Call { bundles: bundles(self.cx, op)?, ..self.metadata_arguments(op)? };
        if op.opcode().is_intrinsic() {
            self.add_intrinsic(op, &mut call)?;
        } else if let Some(name) =
            op.attr(key::INTRIN).filter(|_| op.opcode() == Opcode::CallIntrinsic).and_then(|name| self.cx.as_str(name))
        {
            // Only the declaration can say which unnamed struct an overload is for.
            call.callee = match self.symbols.get(&name).map(|symbol| symbol.meaning) {
                Some(Meaning::Address(declared)) if self.is_imported => Callee::Symbol(declared),
                _ => Callee::Intrinsic(name),
            };
        } else if op.has_attr(key::ASM_STRING) && op.opcode() != Opcode::Call {
            call.callee = Callee::Assembly;
        } else if let Some(name) = op.symbol_attr(key::CALLEE) {
            call.callee = Callee::Symbol(self.address(op.attr(key::CALLEE))?);
            call.needs_location = self.symbol(name)?.needs_location;
        }
        details.ty = match (op.type_attr(key::VAR_CALLEE_TYPE), call.callee) {
            (Some(stated), _) => Some(self.ty(stated)?),
            (_, Callee::Symbol(function)) if function.is_function() => function.value_type(),
            _ => None,
        };
        let implied = self.implied_alignment(op)?;
        details.attributes = self.attribute_list(op, implied)?;
        (details.variant, details.tail) = (convention(op)?, tail_kind(op)?);
        Ok(call)
    }

    /// A call of nothing, with the op's metadata arguments. That is all of a call that a funclet pad has.
    pub(super) fn metadata_arguments(&mut self, op: OpRef<'_>) -> Made<Call<'c>> {
        let mut call = Call::default();
        for &argument in op.items_attr(key::RT_METADATA_ARGS) {
            let metadata = self.operand_attr(argument)?;
            call.metadata.push(self.context.wrap(metadata));
        }
        Ok(call)
    }

    fn call_type(&mut self, result: Type, args: &[sys::Value<'c>]) -> Made<sys::Type<'c>> {
        let key: SmallVec<_> = std::iter::once(self.ty(result)?).chain(args.iter().map(|arg| arg.ty())).collect();
        if let Some(&known) = self.calls.types.get(&key) {
            return Ok(known);
        }
        let new = self.context.ty(TypeKind::Function { result: key[0], params: key[1..].to_vec(), variadic: false });
        Ok(*self.calls.types.entry(key).or_insert(new.ok_or("LLVM has no such function type")?))
    }

    fn intrinsic(&mut self, name: Str, ty: sys::Type<'c>) -> Made<sys::Value<'c>> {
        if let Some(&known) = self.calls.intrinsics.get(&(name, ty)) {
            return Ok(known);
        }
        let (bytes, shown) = (self.cx.bytes(name), self.cx.text(name));
        match self.target.declare_intrinsic(Bytes::new(bytes), ty) {
            Some(new) => Ok(*self.calls.intrinsics.entry((name, ty)).or_insert(new)),
            None if sys::is_intrinsic_name(bytes) => {
                Err(format!("the call's types match no overload of the intrinsic \"{shown}\""))
            }
            None => Err(format!("could not find LLVM intrinsic: \"{shown}\"")),
        }
    }
}

fn assembly<'c>(op: OpRef<'_>, ty: sys::Type<'c>) -> Made<sys::Value<'c>> {
    let text = |name| Bytes::new(op.bytes_attr(name).unwrap_or_default());
    let parts = InlineAssembly {
        code: text(key::ASM_STRING),
        constraints: text(key::CONSTRAINTS),
        has_side_effects: op.has_attr(key::HAS_SIDE_EFFECTS),
        aligns_stack: op.has_attr(key::IS_ALIGN_STACK),
        is_intel: enums::ASM_DIALECT.of(op, key::ASM_DIALECT) == 1,
        unwinds: op.has_attr(key::RT_UNWIND),
    };
    Ok(ty.inline_assembly(&parts).ok_or("its constraints do not fit its operands and result")?)
}

impl<'c> FunctionExporter<'_, 'c> {
    /// The values of `inputs`, with the call's metadata in place of the poison that stands for it.
    #[inline]
    pub(super) fn arguments(&mut self, inputs: &[Value], call: &Call<'c>) -> Made<Operands<'c>> {
        let (mut operands, mut metadata) = (Operands::new(), call.metadata.iter());
        for &input in inputs {
            let is_listed = self.body.value_type(input) == Type::METADATA
                && self.body.defining_op(input).is_some_and(|op| op.opcode() == Opcode::Poison);
            operands.push(match is_listed {
                true => *metadata.next().ok_or("'rt.metadata_args' has too few items")?,
                false => self.value(input)?,
            });
        }
        Ok(operands)
    }

    /// The arguments, the operands of the bundles, then the callee. It also settles the type of the call.
    pub(super) fn call_operands(
        &mut self,
        op: OpRef<'_>,
        call: &Call<'c>,
        details: &mut Details<'c>,
    ) -> Made<Operands<'c>> {
        let (pointer, inputs) =
            op.operands().split_at_checked(matches!(call.callee, Callee::Pointer).into()).ok_or("it has no callee")?;
        let mut operands = self.arguments(inputs, call)?;
        for &(position, immediate) in &call.immediates {
            operands.insert(position.min(operands.len()), immediate);
        }
        self.exporter.add_default_argument(op, &mut operands)?;

        let bundled: usize = call.bundles.iter().map(|bundle| bundle.len as usize).sum();
        let args = &operands[..operands.len().checked_sub(bundled).ok_or("it has too few operands for its bundles")?];
        let mut ty = details.ty.map_or_else(|| self.exporter.call_type(op.result_type(), args), Ok)?;
        let callee = match call.callee {
            Callee::Pointer => self.value(pointer[0])?,
            Callee::Symbol(symbol) => symbol,
            Callee::Assembly => assembly(op, ty)?,
            Callee::Intrinsic(name) => {
                let declared = self.exporter.intrinsic(name, ty)?;
                ty = declared.value_type().unwrap_or(ty);
                if call.immediates.is_empty() {
                    self.fold_immediates(declared, inputs, &mut operands)?;
                }
                declared
            }
        };
        details.ty = Some(ty);
        operands.push(callee);
        Ok(operands)
    }
}
