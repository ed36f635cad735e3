//! Typed views of the kinds of op that many dialects have. Each assumes a verified op, and derefs to its `OpRef`.

use super::def::{Traits, views};
use super::{Attr, Block, Int, Str, Type, TypeData, Value, key};

views!(@struct
    /// A call of a function, which may be an `invoke`. Intrinsics are other ops.
    pub Call if |opcode| opcode.is(Traits::CALL)
);
views!(@struct
    /// A constant such as `llvm.mlir.constant`, whose value is an attribute.
    pub Constant if |opcode| opcode.is(Traits::LITERAL)
);
views!(@struct
    /// A function of any dialect.
    pub Function if |opcode| opcode.is(Traits::FUNCTION)
);

impl<'a> Call<'a> {
    /// The name of the function, if the call is direct.
    pub fn callee(self) -> Option<Str> {
        self.symbol_attr(key::CALLEE)
    }

    /// The pointer to the function, if the call is indirect.
    pub fn callee_pointer(self) -> Option<Value> {
        let is_direct = self.has_attr(key::CALLEE) || self.has_attr(key::ASM_STRING);
        self.operands().first().copied().filter(|_| !is_direct)
    }

    /// The arguments, without the operands of bundles.
    pub fn args(self) -> &'a [Value] {
        let operands = &self.0.operands()[usize::from(self.callee_pointer().is_some())..];
        let bundled: i64 = self.numbers_attr(key::OP_BUNDLE_SIZES).iter().sum();
        &operands[..operands.len().saturating_sub(bundled as usize)]
    }
}

impl<'a> Constant<'a> {
    /// The number, string or elements.
    pub fn value(self) -> Attr {
        self.attr(key::VALUE).unwrap_or(Attr::UNIT)
    }

    /// The value, if it is one integer. Its width is the attribute's, which text may state apart from the result's.
    pub fn int(self) -> Option<&'a Int> {
        self.0.context().as_int(self.value())
    }
}

impl<'a> Function<'a> {
    /// The function's own name.
    pub fn symbol(self) -> Str {
        self.symbol_name().unwrap_or(Str::EMPTY)
    }

    /// Its type.
    pub fn ty(self) -> Type {
        self.type_attr(key::FUNCTION_TYPE).unwrap_or(Type::VOID)
    }

    /// The types of its parameters.
    pub fn param_types(self) -> &'a [Type] {
        match self.0.context().type_data(self.ty()) {
            TypeData::Func { params, .. } | TypeData::Function { inputs: params, .. } => params,
            _ => &[],
        }
    }

    /// The types of its results.
    pub fn result_types(self) -> &'a [Type] {
        match self.0.context().type_data(self.ty()) {
            TypeData::Func { result: Type::VOID, .. } => &[],
            TypeData::Func { result, .. } => std::slice::from_ref(result),
            TypeData::Function { results, .. } => results,
            _ => &[],
        }
    }

    /// Its first block. A declaration has none.
    pub fn entry_block(self) -> Option<Block> {
        self.blocks().next()
    }

    /// Its parameters. A declaration has none.
    pub fn params(self) -> &'a [Value] {
        self.entry_block().map_or(&[], |entry| self.0.body().block_args(entry))
    }
}
