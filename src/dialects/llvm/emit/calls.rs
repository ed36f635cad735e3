//! Calls of libraries, intrinsics and assembly, and the memory that they need.

use super::case;
use crate::Diagnostic;
use crate::convert::{Attempt, Rewriter};
use crate::dialects::llvm::{GepIndex, enums, key};
use crate::ir::def::Traits;
use crate::ir::{Attr, Flags, NewOp, Op, Opcode, Type, TypeData, Value};

/// Calls. Each has no value if its result type is [`Type::VOID`].
impl Rewriter<'_> {
    /// Calls a C function, which is declared with the types of `args` if the module lacks it.
    pub fn call_library(&mut self, name: &str, args: &[Value], result: Type) -> Attempt<Option<Value>> {
        let params = args.iter().map(|&arg| self.type_of(arg)).collect();
        self.call_as(name, self.cx.ty(TypeData::Func { result, params, variadic: false }), args)
    }

    /// The same for a function of the type `!llvm.func<…>` in `ty`, which may be variadic.
    pub fn call_as(&mut self, name: &str, ty: Type, args: &[Value]) -> Attempt<Option<Value>> {
        let cx = self.cx;
        let TypeData::Func { result, variadic, .. } = *cx.type_data(ty) else { panic!("a callee has a function type") };
        let stated = cx.type_attr(ty);
        self.declare(cx.str(name), |r| {
            r.new_symbol(NewOp::new(Opcode::Func).attrs(cx.dict_attr([(key::FUNCTION_TYPE, stated)])))
        });
        let mut attrs = cx.with_entry(Attr::EMPTY_DICT, key::VAR_CALLEE_TYPE, variadic.then_some(stated));
        let mut operands = args.to_vec();
        match self.scope.symbol(cx.str(name)) {
            Some(own) if own.opcode != Opcode::Func && !(own.opcode.is(Traits::FUNCTION) && own.is_being_lowered) => {
                let kind = own.opcode.name();
                return Err(Diagnostic::error(format!(
                    "lowering calls the C function '{name}', but that name is a '{kind}'"
                )));
            }
            // The module has its own idea of the type, as MLIR does of `puts`, so call it as C declares it.
            Some(own) if cx.entry(own.attrs, key::FUNCTION_TYPE) != Some(stated) => {
                operands.insert(0, self.address_of(name));
            }
            _ => attrs = cx.with_entry(attrs, key::CALLEE, Some(cx.symbol_attr(name))),
        }
        Ok(self.with_result(NewOp::new(Opcode::Call).operands(&operands).attrs(attrs), result))
    }

    /// Gives an `llvm.func` one of LLVM's attributes by name, with or without a value.
    pub fn add_passthrough(&mut self, function: Op, name: &str, value: Option<&str>) {
        let (cx, name) = (self.cx, self.cx.string_attr(name));
        let item = value.map_or(name, |value| cx.array_attr([name, cx.string_attr(value)]));
        let list = cx.array_attr(self.read().op(function).items_attr(key::PASSTHROUGH).iter().copied().chain([item]));
        self.body().set_attr(function, key::PASSTHROUGH, Some(list));
    }
}

/// Memory.
impl Rewriter<'_> {
    /// The address of a constant C string. Equal ones share a global, whose name starts with `prefix`.
    pub fn c_string(&mut self, prefix: &str, text: impl AsRef<[u8]>) -> Value {
        let (cx, text) = (self.cx, [text.as_ref(), b"\0"].concat());
        let attrs = cx.dict_attr([
            (key::GLOBAL_TYPE, cx.type_attr(cx.array_type(text.len() as u64, Type::I8))),
            (key::VALUE, cx.string_attr(text)),
            (key::CONSTANT, Attr::UNIT),
        ]);
        let attrs = cx.with_entry(attrs, key::LINKAGE, case(cx, &enums::LINKAGE, "private"));
        let name = self.share(prefix, attrs, |r| r.new_symbol(NewOp::new(Opcode::Global).attrs(attrs)));
        self.address_of(cx.bytes(name))
    }

    /// The bytes, as a `size_t`, up to some place in a type. LLVM works them out when it knows the target.
    pub fn byte_offset(&mut self, ty: Type, place: &[GepIndex]) -> Value {
        let null = self.zero(Type::PTR);
        let (end, size) = (self.gep(ty, null, place, Flags::empty()), self.config.size_type());
        self.cast(Opcode::PtrToInt, end, size)
    }

    /// A pointer in the address space of the pointer type `ty`.
    pub fn in_space(&mut self, pointer: Value, ty: Type) -> Value {
        if self.type_of(pointer) == ty { pointer } else { self.cast(Opcode::AddrSpaceCast, pointer, ty) }
    }

    /// New stack room for one value, which it then holds. In a loop it takes more each time.
    pub fn spill(&mut self, value: Value) -> Value {
        let (ty, one) = (self.type_of(value), self.splat(self.config.index, 1));
        let slot = self.alloca(ty, one);
        self.store(value, slot);
        slot
    }
}
