//! The ops of target dialects that stand for one call of an intrinsic.

use smallvec::SmallVec;

use super::key;
use crate::Diagnostic;
use crate::convert::{Attempt, Old, Rewriter};
use crate::ir::def::{Kind, Presence, Property};
use crate::ir::{Attr, Builder, Context, Key, NewOp, Opcode, Type, Value};
use crate::verify::of_kind;

const RANGE: Key = Key::new("range");
const LLVM_RANGE: Key = Key::new("llvm.range");

/// The properties that `llvm.call_intrinsic` lacks, and has in `rt.attach`.
pub(crate) const ALIASING: [Key; 3] = [key::ALIAS_SCOPES, key::NOALIAS_SCOPES, key::TBAA];

/// The name of an op's intrinsic: `prefix` in place of `own_prefix`, and dots in place of underscores.
pub(crate) fn renamed(opcode: Opcode, own_prefix: &str, prefix: &str) -> String {
    opcode.name().replacen(own_prefix, prefix, 1).replace('_', ".")
}

/// Replaces an op with the call of an intrinsic that has the same result.
pub(crate) fn lower(r: &mut Rewriter<'_>, old: &Old, name: &str) -> Attempt<()> {
    lower_with_result(r, old, name, old.result_types.first().copied().unwrap_or(Type::VOID))
}

/// The same for an intrinsic that may have a result where the op has none.
pub(crate) fn lower_with_result(r: &mut Rewriter<'_>, old: &Old, name: &str, result: Type) -> Attempt<()> {
    let call = IntrinsicCall::new(r, name, old.opcode, old.attrs, &old.operands).map_err(Diagnostic::error)?;
    let value = r.with_result(NewOp::new(Opcode::CallIntrinsic).operands(&call.arguments).attrs(call.attrs), result);
    r.replace(old, value.as_slice());
    Ok(())
}

/// The operands and attributes of an `llvm.call_intrinsic`.
pub(crate) struct IntrinsicCall {
    pub arguments: SmallVec<[Value; 8]>,
    pub attrs: Attr,
}

impl IntrinsicCall {
    /// The call for an op with these attributes and operands. Its [immediate](crate::ir::def::immediate) properties,
    /// which are in the order of their positions, become constants.
    pub(crate) fn new(
        builder: &mut Builder<'_>,
        name: &str,
        opcode: Opcode,
        attrs: Attr,
        operands: &[Value],
    ) -> Result<Self, String> {
        let cx = builder.context().clone();
        let mut call = Self { arguments: operands.into(), attrs };
        for property in opcode.def().properties {
            let value = cx.entry(attrs, property.key);
            if let Some(value) = value {
                of_kind(&cx, property.key.name(), value, &property.kind)?;
            }
            match (property.argument, value) {
                (Some(position), _) => {
                    let number = value.map_or_else(|| absent_number(&cx, property), Ok)?;
                    let ty = cx.attr_type(number).ok_or_else(|| format!("'{}' must be a number", property.key))?;
                    call.arguments.insert(call.arguments.len().min(position.into()), builder.constant(ty, number));
                }
                (None, Some(range)) if property.key == RANGE => call.set(&cx, key::RES_ATTRS, in_range(&cx, range)),
                (None, Some(value)) if ALIASING.contains(&property.key) => {
                    call.attrs = with_attachment(&cx, call.attrs, property.key.name(), value);
                }
                _ => continue,
            }
            call.attrs = cx.with_entry(call.attrs, property.key, None);
        }
        call.set(&cx, key::INTRIN, cx.string_attr(name));
        Ok(call)
    }

    fn set(&mut self, cx: &Context, key: Key, value: Attr) {
        self.attrs = cx.with_entry(self.attrs, key, Some(value));
    }
}

fn absent_number(cx: &Context, property: &Property) -> Result<Attr, String> {
    match (property.presence, property.kind) {
        (Presence::Defaulted, Kind::Int(width)) => Ok(cx.int_attr(cx.int_type(width), 0)),
        _ => Err(format!("requires attribute '{}'", property.key)),
    }
}

/// The `res_attrs` of a call whose result is in a `#llvm.constant_range`.
pub(crate) fn in_range(cx: &Context, range: Attr) -> Attr {
    cx.array_attr([cx.dict_attr([(LLVM_RANGE, range)])])
}

/// An op's attributes with one more entry in `rt.attach`.
pub(crate) fn with_attachment(cx: &Context, attrs: Attr, name: &str, value: Attr) -> Attr {
    let others = cx.entry(attrs, key::RT_ATTACH).unwrap_or(Attr::EMPTY_DICT);
    cx.with_entry(attrs, key::RT_ATTACH, Some(cx.with_entry(others, name, Some(value))))
}
