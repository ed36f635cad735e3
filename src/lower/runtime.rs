//! The functions of the C library that lowered code calls.

use super::Attempt;
use super::rewriter::{Rewriter, new_symbol};
use super::step::{Config, Scope};
use crate::Diagnostic;
use crate::ir::{Body, Flags, GepIndex, NewOp, Opcode, Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Library {
    Malloc,
    AlignedAlloc,
    Free,
    Puts,
    Flush,
    Abort,
}

impl Library {
    /// The name, the result and the parameters.
    fn signature(self, config: &Config) -> (&'static str, Type, Vec<Type>) {
        let size = config.size_type();
        let pick = |c_name, generic_name| if config.generic_functions { generic_name } else { c_name };
        match self {
            Self::Malloc => (pick("malloc", "_mlir_memref_to_llvm_alloc"), Type::PTR, vec![size]),
            Self::AlignedAlloc => {
                (pick("aligned_alloc", "_mlir_memref_to_llvm_aligned_alloc"), Type::PTR, vec![size; 2])
            }
            Self::Free => (pick("free", "_mlir_memref_to_llvm_free"), Type::VOID, vec![Type::PTR]),
            Self::Puts => ("puts", Type::I32, vec![Type::PTR]),
            Self::Flush => ("fflush", Type::I32, vec![Type::PTR]),
            Self::Abort => ("abort", Type::VOID, vec![]),
        }
    }
}

/// Declares those of the called functions that the module lacks.
pub(super) fn declarations<'a>(scope: &Scope<'_>, calls: impl Iterator<Item = &'a Library>) -> Vec<Body> {
    let cx = &scope.config.cx;
    let called: std::collections::BTreeSet<_> = calls.collect();
    let signatures = called.into_iter().map(|function| function.signature(scope.config));
    let declare = |(name, result, params): (&str, Type, Vec<Type>)| {
        let attrs =
            [("sym_name", cx.string_attr(name)), ("function_type", cx.type_attr(cx.func_type(result, &params)))];
        new_symbol(cx, NewOp::new(Opcode::Func).attrs(cx.dict_attr(attrs)))
    };
    signatures.filter(|(name, ..)| !scope.symbols.contains_key(&cx.str(name))).map(declare).collect()
}

impl Rewriter<'_> {
    pub(super) fn call_library(&mut self, function: Library, args: &[Value]) -> Attempt<Option<Value>> {
        let cx = self.cx;
        let (name, result, params) = function.signature(self.config);
        let expected = Some(cx.type_attr(cx.func_type(result, &params)));
        match self.scope.symbols.get(&cx.str(name)) {
            None => self.added.calls.push(function),
            Some(&(Opcode::Func, attrs)) if cx.entry(attrs, "function_type") == expected => {}
            // The module has its own idea of the type, as MLIR does of `puts`, so call it as C declares it.
            Some((Opcode::Func, _)) => {
                let operands = [&[self.address_of(name)], args].concat();
                let results = Some(result).filter(|&ty| ty != Type::VOID);
                let call = self.insert(NewOp::new(Opcode::Call).operands(&operands).results(results.as_slice()));
                return Ok(self.body().op(call).result());
            }
            Some((other, _)) => {
                let message = format!("lowering calls the C function '{name}', but that name is a '{}'", other.name());
                return Err(Diagnostic::error(message));
            }
        }
        Ok(self.call(name, args, result))
    }

    /// Calls `malloc` or `aligned_alloc`.
    pub(super) fn allocate(&mut self, function: Library, args: &[Value]) -> Attempt<Value> {
        Ok(self.call_library(function, args)?.expect("an allocator returns a pointer"))
    }

    /// The bytes, as a `size_t`, up to some place in a type. LLVM works them out when it knows the target.
    pub(super) fn byte_offset(&mut self, ty: Type, place: &[GepIndex]) -> Value {
        let null = self.zero(Type::PTR);
        let (end, size) = (self.gep(ty, null, place, Flags::empty()), self.config.size_type());
        self.cast(Opcode::PtrToInt, end, size)
    }

    pub(super) fn memcpy(&mut self, target: Value, source: Value, bytes: Value) {
        let attrs = self.cx.dict_attr([("isVolatile", crate::ir::Attr::FALSE)]);
        self.insert(NewOp::new(Opcode::Memcpy).operands(&[target, source, bytes]).attrs(attrs));
    }
}
