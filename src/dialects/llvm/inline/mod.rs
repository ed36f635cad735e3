//! Inlining, which keeps all that a call did for its callee.

pub(crate) mod attributes;
mod exceptions;
mod scopes;
mod stack;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::key;
use super::symbols::linkage;
use crate::analysis::Effects;
use crate::ir::metadata::Field;
use crate::ir::{Attr, Body, Call, DataLayout, Function, Module, Op, OpRef, Opcode, Str, TypeData};
use crate::pass::{Inline, InlineRules, Splice, Wish};

pub(super) const INLINE: Inline = Inline(|module| Box::new(Rules::of(module)));

/// The intrinsics that start with these are about the frame of their function.
const OF_THE_FRAME: [&str; 12] = [
    "llvm.localescape",
    "llvm.icall.branch.funnel",
    "llvm.returnaddress",
    "llvm.addressofreturnaddress",
    "llvm.frameaddress",
    "llvm.sponentry",
    "llvm.eh.",
    "llvm.gcroot",
    "llvm.experimental.deoptimize",
    "llvm.experimental.guard",
    "llvm.experimental.convergence",
    "llvm.call.preallocated",
];

struct Rules {
    /// The functions whose calls have to stay where they are.
    pinned: FxHashSet<Str>,
    /// Whether another library may replace a function that is not `dso_local`.
    allows_interposition: bool,
    /// All the landing pads of a function must have one type.
    has_uniform_pads: bool,
    layout: DataLayout,
}

impl Rules {
    fn of(module: &Module) -> Self {
        let functions = || module.bodies().par_iter().map(Body::root).filter(|root| root.opcode() == Opcode::Func);
        let pinned =
            functions().filter(|&root| attributes::must_stay_in_place(root)).filter_map(OpRef::symbol_name).collect();
        let with_pads = functions().filter(|root| root.has_attr(key::PERSONALITY));
        let pads = with_pads.flat_map_iter(|root| root.walk().filter(|op| op.opcode() == Opcode::LandingPad));
        let pad_types: FxHashSet<_> = pads.map(OpRef::result_type).collect();
        let layout = DataLayout::of(module);
        Self {
            pinned,
            allows_interposition: allows_interposition(module),
            has_uniform_pads: pad_types.len() <= 1,
            layout,
        }
    }

    fn can_move(&self, op: OpRef<'_>) -> bool {
        let name = op.bytes_attr(key::INTRIN).unwrap_or_default();
        match op.opcode() {
            Opcode::CallIntrinsic => {
                !OF_THE_FRAME.iter().any(|start| name.starts_with(start.as_bytes()))
                    && !attributes::is_tied_to_its_function(op)
            }
            Opcode::Call | Opcode::Invoke => {
                !attributes::is_tied_to_its_function(op)
                    && op.symbol_attr(key::CALLEE).is_none_or(|name| !self.pinned.contains(&name))
            }
            Opcode::Alloca => !op.has_attr(key::INALLOCA) && !op.has_attr(key::RT_SWIFTERROR),
            Opcode::LandingPad | Opcode::Resume => self.has_uniform_pads,
            Opcode::IndirectBr | Opcode::VaStart | Opcode::CoroId => false,
            Opcode::CallBr | Opcode::CatchSwitch | Opcode::CatchPad | Opcode::CleanupPad => false,
            Opcode::RtInvoke | Opcode::RtLandingPad | Opcode::RtResume | Opcode::RtAlloca => false,
            // Only this dialect's slots are freed at the returns.
            opcode => opcode.is_llvm() || !Effects::of(op).is_on_stack(),
        }
    }
}

fn allows_interposition(module: &Module) -> bool {
    const FLAG: &[u8] = b"SemanticInterposition";
    let cx = module.context();
    let is_node = |&node: &_| match cx.node(node).operands()[..] {
        [_, Field::String(name), value] => cx.bytes(name) == FLAG && value.as_scalar(cx) != Some(0),
        _ => false,
    };
    let is_attr = |&flag: &Attr| {
        cx.entry(flag, key::KEY).and_then(|name| cx.as_bytes(name)) == Some(FLAG)
            && cx.entry(flag, key::VALUE).and_then(|value| cx.as_u64(value)) != Some(0)
    };
    let lists = module.bodies().iter().map(Body::root).filter(|root| root.opcode() == Opcode::ModuleFlags);
    module.named_metadata("llvm.module.flags").iter().any(is_node)
        || lists.flat_map(|list| list.items_attr(key::FLAGS)).any(is_attr)
}

impl InlineRules for Rules {
    fn jump(&self) -> Opcode {
        Opcode::Br
    }

    fn wish(&self, call: Call<'_>, callee: Function<'_>) -> Wish {
        let may_be_interposed = self.allows_interposition
            && !callee.has_attr(key::DSO_LOCAL)
            && !matches!(
                linkage(*callee),
                "internal" | "private" | "linkonce_odr" | "weak_odr" | "available_externally"
            );
        if may_be_interposed || attributes::is_replaceable(linkage(*callee)) {
            Wish::Never
        } else {
            attributes::wish(call, callee)
        }
    }

    fn allows(&self, call: Call<'_>, callee: Function<'_>, wish: Wish) -> bool {
        let cx = call.context();
        let has_bundles = !call.numbers_attr(key::OP_BUNDLE_SIZES).is_empty();
        !matches!(cx.type_data(callee.ty()), TypeData::Func { variadic: true, .. })
            && !has_bundles
            && !attributes::is_tied_to_its_function(*call)
            && ![key::RT_PREFIX, key::RT_PROLOGUE, key::RT_PERSONALITY].into_iter().any(|name| callee.has_attr(name))
            && !callee.items_attr(key::ARG_ATTRS).iter().any(|&param| attributes::is_tied_to_the_call(cx, param))
            && callee.walk().all(|op| self.can_move(op))
            && stack::allows(call, callee, wish, &self.layout)
            && exceptions::allows(call, callee)
            && attributes::are_compatible(call.body().root(), *callee)
    }

    fn restores_stack(&self) -> bool {
        true
    }

    fn adapt(&self, splice: &mut Splice<'_>) {
        attributes::merge(splice.body, *splice.callee);
        attributes::clear_tail_marks(splice);
        scopes::keep_noalias(splice);
        stack::keep_frame(splice);
        exceptions::keep_unwinding(splice);
    }
}

/// The copied ops, with those in their regions.
fn ops_of(splice: &Splice<'_>) -> Vec<Op> {
    splice.blocks.iter().flat_map(|&block| splice.body.ops(block)).flat_map(OpRef::walk).map(OpRef::id).collect()
}
