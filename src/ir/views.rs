//! Typed views of the ops that passes match most. Each assumes a verified op, and derefs to its [`OpRef`].

use std::ops::Deref;

use super::{Attr, Block, GepIndex, Int, OpRef, Opcode, Str, Type, TypeData, Value};
use crate::dialect::DYNAMIC_INDEX;

macro_rules! views {
    ($($(#[$doc:meta])* $view:ident = $($opcode:ident)|+;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $view<'a>(OpRef<'a>);

        impl<'a> $view<'a> {
            /// The view, if the op is of this kind.
            #[inline]
            pub fn of(op: OpRef<'a>) -> Option<Self> {
                matches!(op.opcode(), $(Opcode::$opcode)|+).then_some(Self(op))
            }
        }

        impl<'a> Deref for $view<'a> {
            type Target = OpRef<'a>;

            fn deref(&self) -> &OpRef<'a> {
                &self.0
            }
        }
    )*};
}

views! {
    /// A stack allocation.
    Alloca = Alloca | RtAlloca;
    /// A load from memory.
    Load = Load | RtLoad;
    /// A store to memory.
    Store = Store | RtStore;
    /// An address computation.
    Gep = Gep | RtGep;
    /// A call of a function, which may be an `invoke`. Intrinsics and inline assembly are other ops.
    Call = Call | Invoke | RtInvoke | FuncCall;
    /// An `llvm.mlir.constant` or an `arith.constant`.
    Constant = Constant | ArithConstant;
    /// An `llvm.func` or a `func.func`.
    Function = Func | FuncFunc;
}

impl Alloca<'_> {
    /// The type of each element.
    pub fn element_type(self) -> Type {
        self.type_attr("elem_type").unwrap_or(Type::VOID)
    }

    /// The number of elements.
    pub fn count(self) -> Value {
        self.operands()[0]
    }
}

macro_rules! accesses {
    ($($view:ident at $position:literal),*) => {$(
        impl $view<'_> {
            /// The address.
            pub fn address(self) -> Value {
                self.operands()[$position]
            }

            /// Whether it is volatile.
            pub fn is_volatile(self) -> bool {
                self.has_attr("volatile_")
            }

            /// Whether it is atomic.
            pub fn is_atomic(self) -> bool {
                self.has_attr("ordering")
            }

            /// The alignment in bytes, if it is stated.
            pub fn alignment(self) -> Option<u64> {
                self.context().as_u64(self.attr("alignment")?)
            }
        }
    )*};
}

accesses!(Load at 0, Store at 1);

impl Store<'_> {
    /// The value that is stored.
    pub fn value(self) -> Value {
        self.operands()[0]
    }
}

impl<'a> Gep<'a> {
    /// The pointer that it starts from.
    pub fn base(self) -> Value {
        self.operands()[0]
    }

    /// The type that the first index steps over.
    pub fn element_type(self) -> Type {
        self.type_attr("elem_type").unwrap_or(Type::VOID)
    }

    /// The indices, in order.
    pub fn indices(self) -> impl Iterator<Item = GepIndex> + use<'a> {
        let mut dynamic = self.0.operands()[1..].iter();
        self.0.numbers_attr("rawConstantIndices").iter().map_while(move |&number| match number {
            DYNAMIC_INDEX => dynamic.next().map(|&value| GepIndex::Dynamic(value)),
            _ => Some(GepIndex::Static(number as i32)),
        })
    }
}

impl<'a> Call<'a> {
    /// The name of the function, if the call is direct.
    pub fn callee(self) -> Option<Str> {
        self.symbol_attr("callee")
    }

    /// The pointer to the function, if the call is indirect.
    pub fn callee_pointer(self) -> Option<Value> {
        self.operands().first().copied().filter(|_| !self.has_attr("callee") && !self.has_attr("asm_string"))
    }

    /// The arguments, without the operands of bundles.
    pub fn args(self) -> &'a [Value] {
        let operands = &self.0.operands()[usize::from(self.callee_pointer().is_some())..];
        let bundled: i64 = self.numbers_attr("op_bundle_sizes").iter().sum();
        &operands[..operands.len().saturating_sub(bundled as usize)]
    }
}

impl<'a> Constant<'a> {
    /// The number, string or elements.
    pub fn value(self) -> Attr {
        self.attr("value").unwrap_or(Attr::UNIT)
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
        self.type_attr("function_type").unwrap_or(Type::VOID)
    }

    /// The types of its parameters.
    pub fn param_types(self) -> &'a [Type] {
        match self.0.context().type_data(self.ty()) {
            TypeData::Func { params, .. } | TypeData::Function { inputs: params, .. } => params,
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
