//! The properties of the LLVM dialect that stand for LLVM's function attributes.

use super::{enums, key};
use crate::ir::{Attr, Context, Type};

/// How a property spells the value of one of LLVM's function attributes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Spelling {
    /// A unit property for one of LLVM's own attributes.
    Flag,
    /// A unit property for a string attribute with no value.
    TextFlag,
    Text,
    /// `true` or `false`, for that text.
    Bool,
    FramePointer,
    Features,
    Memory,
    UnwindTable,
    VScale,
}

/// The properties of functions and calls that stand for attributes: the property, LLVM's name, and the spelling.
pub(crate) const FUNCTION_ATTRIBUTES: &[(&str, &str, Spelling)] = &[
    ("no_inline", "noinline", Spelling::Flag),
    ("always_inline", "alwaysinline", Spelling::Flag),
    ("inline_hint", "inlinehint", Spelling::Flag),
    ("no_unwind", "nounwind", Spelling::Flag),
    ("will_return", "willreturn", Spelling::Flag),
    ("optimize_none", "optnone", Spelling::Flag),
    ("convergent", "convergent", Spelling::Flag),
    ("memory_effects", "memory", Spelling::Memory),
    ("uwtable_kind", "uwtable", Spelling::UnwindTable),
    ("vscale_range", "vscale_range", Spelling::VScale),
    ("frame_pointer", "frame-pointer", Spelling::FramePointer),
    ("target_features", "target-features", Spelling::Features),
    ("target_cpu", "target-cpu", Spelling::Text),
    ("tune_cpu", "tune-cpu", Spelling::Text),
    ("reciprocal_estimates", "reciprocal-estimates", Spelling::Text),
    ("prefer_vector_width", "prefer-vector-width", Spelling::Text),
    ("denormal_fp_math", "denormal-fp-math", Spelling::Text),
    ("denormal_fp_math_f32", "denormal-fp-math-f32", Spelling::Text),
    ("fp_contract", "fp-contract", Spelling::Text),
    ("instrument_function_entry", "instrument-function-entry", Spelling::Text),
    ("instrument_function_exit", "instrument-function-exit", Spelling::Text),
    ("no_infs_fp_math", "no-infs-fp-math", Spelling::Bool),
    ("no_nans_fp_math", "no-nans-fp-math", Spelling::Bool),
    ("no_signed_zeros_fp_math", "no-signed-zeros-fp-math", Spelling::Bool),
    ("arm_streaming", "aarch64_pstate_sm_enabled", Spelling::TextFlag),
    ("arm_locally_streaming", "aarch64_pstate_sm_body", Spelling::TextFlag),
    ("arm_streaming_compatible", "aarch64_pstate_sm_compatible", Spelling::TextFlag),
    ("arm_new_za", "aarch64_new_za", Spelling::TextFlag),
    ("arm_in_za", "aarch64_in_za", Spelling::TextFlag),
    ("arm_out_za", "aarch64_out_za", Spelling::TextFlag),
    ("arm_inout_za", "aarch64_inout_za", Spelling::TextFlag),
    ("arm_preserves_za", "aarch64_preserves_za", Spelling::TextFlag),
];

impl Spelling {
    /// The value of the property for an attribute with this text, if it can state that exactly. An attribute whose
    /// value is a number has no text.
    pub(crate) fn of_text(self, cx: &Context, text: &[u8]) -> Option<Attr> {
        match self {
            Self::Flag | Self::TextFlag => text.is_empty().then_some(Attr::UNIT),
            Self::Text => Some(cx.string_attr(text)),
            Self::Bool => Some(cx.int_attr(Type::I1, str::from_utf8(text).ok()?.parse::<bool>().ok()?.into())),
            Self::FramePointer => enums::FRAME_POINTER.attr(cx, enums::FRAME_POINTER.value(text)?),
            Self::Features => {
                let features = text.split(|&byte| byte == b',');
                let is_exact = features.clone().all(|feature| matches!(feature, [b'+' | b'-', ..]));
                let list = is_exact.then(|| cx.array_attr(features.map(|feature| cx.string_attr(feature))))?;
                Some(cx.dialect_attr("llvm.target_features", [(key::FEATURES, list)]))
            }
            Self::Memory | Self::UnwindTable | Self::VScale => None,
        }
    }
}
