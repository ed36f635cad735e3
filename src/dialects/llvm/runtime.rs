//! Calls of the libraries that `mlir-translate` itself calls.

use super::key;
use crate::convert::{Attempt, Rewriter, Types};
use crate::ir::{Attr, NewOp, Opcode, Type, Value};

impl Rewriter<'_> {
    /// As [`call_library`](Self::call_library), but a new declaration stands where `mlir-translate` puts it: after the
    /// module's own functions, in the order of first use.
    pub(crate) fn call_runtime(&mut self, name: &str, args: &[Value], result: Type) -> Attempt<Option<Value>> {
        let (cx, params) = (self.cx, args.iter().map(|&arg| self.type_of(arg)).collect::<Types>());
        let attrs = cx.dict_attr([
            (key::FUNCTION_TYPE, cx.type_attr(cx.func_type(result, &params))),
            (key::RT_ON_USE, Attr::UNIT),
        ]);
        self.declare(cx.str(name), |r| r.new_symbol(NewOp::new(Opcode::Func).attrs(attrs)));
        self.call_library(name, args, result)
    }
}
