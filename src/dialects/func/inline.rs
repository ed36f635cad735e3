//! Inlining. A function may carry LLVM's attributes for its `llvm.func`, and those count here too.

use crate::dialects::llvm::inline::attributes;
use crate::dialects::llvm::key;
use crate::ir::{Call, Function, Opcode};
use crate::pass::{Inline, InlineRules, Splice, Wish};

pub(super) const INLINE: Inline = Inline(|_| Box::new(Rules));

struct Rules;

impl InlineRules for Rules {
    fn jump(&self) -> Opcode {
        Opcode::CfBr
    }

    fn wish(&self, call: Call<'_>, callee: Function<'_>) -> Wish {
        attributes::wish(call, callee)
    }

    fn allows(&self, call: Call<'_>, callee: Function<'_>, _: Wish) -> bool {
        let cx = call.context();
        let linkage = callee.attr(key::LLVM_LINKAGE).and_then(|linkage| attributes::linkage_in(cx, linkage));
        let is_copied = |&dict| cx.entry(dict, key::LLVM_BYVAL).is_some() || attributes::is_tied_to_the_call(cx, dict);
        !linkage.is_some_and(attributes::is_replaceable)
            && !callee.has_attr(key::FUNC_VARARGS)
            && !callee.has_attr(key::PERSONALITY)
            && !callee.items_attr(key::ARG_ATTRS).iter().any(is_copied)
            && !callee.walk().any(|op| op.opcode() == Opcode::Call && attributes::is_tied_to_its_function(op))
            && attributes::are_compatible(call.body().root(), *callee)
    }

    fn adapt(&self, splice: &mut Splice<'_>) {
        attributes::merge(splice.body, *splice.callee);
        attributes::clear_tail_marks(splice);
    }
}
