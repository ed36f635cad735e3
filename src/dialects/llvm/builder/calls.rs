//! Calls of functions, intrinsics and assembly.

use smallvec::SmallVec;

use crate::dialects::llvm::key;
use crate::ir::{Attr, Builder, Loc, LocData, NewOp, Opcode, Successor, Type, TypeData, Value};

/// What a call calls. A name or a [`Value`] converts to one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee<'a> {
    /// The function with this name.
    Symbol(&'a [u8]),
    /// The function at this address.
    Pointer(Value),
}

impl<'a, S: AsRef<[u8]> + ?Sized> From<&'a S> for Callee<'a> {
    fn from(name: &'a S) -> Self {
        Self::Symbol(name.as_ref())
    }
}

impl From<Value> for Callee<'_> {
    fn from(pointer: Value) -> Self {
        Self::Pointer(pointer)
    }
}

/// Calls. Each has no value if its result type is [`Type::VOID`].
///
/// A builder that [has the module](Builder::module) gives a direct call the calling convention that its callee has by
/// then. Any other call has C's, until [`Builder::edit_last`] sets another.
impl Builder<'_> {
    /// Calls a function by name. A variadic one needs [`Builder::call_with_type`], unless the builder has the module
    /// and the function is declared there.
    pub fn call(&mut self, callee: impl AsRef<[u8]>, args: &[Value], result: Type) -> Option<Value> {
        self.any_call(Opcode::Call, Callee::Symbol(callee.as_ref()), None, args, result)
    }

    /// Calls a function of the type `ty`, which may be variadic, by name or through a pointer.
    ///
    /// # Panics
    ///
    /// If `ty` is not `!llvm.func<…>`.
    #[track_caller]
    pub fn call_with_type<'c>(&mut self, callee: impl Into<Callee<'c>>, ty: Type, args: &[Value]) -> Option<Value> {
        self.any_call(Opcode::Call, callee.into(), Some(ty), args, self.returned_by(ty))
    }

    /// The same as a terminator, which goes on at `normal`, or at the [landing pad](Builder::landing_pad) in `unwind`.
    #[track_caller]
    pub fn invoke<'c>(
        &mut self,
        callee: impl Into<Callee<'c>>,
        ty: Type,
        args: &[Value],
        normal: Successor<'_>,
        unwind: Successor<'_>,
    ) -> Option<Value> {
        let result = self.any_call(Opcode::Invoke, callee.into(), Some(ty), args, self.returned_by(ty));
        let invoke = self.edit_last().id();
        for (target, args) in [normal, unwind] {
            self.body.add_edge(invoke, target, args);
        }
        result
    }

    #[track_caller]
    fn returned_by(&self, ty: Type) -> Type {
        match *self.context().type_data(ty) {
            TypeData::Func { result, .. } => result,
            _ => panic!("a callee needs a function type, not '{}'", self.context().type_text(ty)),
        }
    }

    fn any_call(
        &mut self,
        opcode: Opcode,
        callee: Callee<'_>,
        ty: Option<Type>,
        args: &[Value],
        result: Type,
    ) -> Option<Value> {
        let mut operands = SmallVec::<[Value; 8]>::from_slice(args);
        let (symbol, declared) = match callee {
            Callee::Symbol(name) => (Some(self.context().symbol_attr(name)), self.symbol_attrs(name)),
            Callee::Pointer(pointer) => {
                operands.insert(0, pointer);
                (None, Attr::EMPTY_DICT)
            }
        };
        let cx = self.context();
        let ty = ty.or_else(|| cx.as_type(cx.entry(declared, key::FUNCTION_TYPE)?));
        let variadic = ty.filter(|&ty| matches!(cx.type_data(ty), TypeData::Func { variadic: true, .. }));
        let entries = [
            (key::CALLEE, symbol),
            (key::VAR_CALLEE_TYPE, variadic.map(|ty| cx.type_attr(ty))),
            (key::CCONV, cx.entry(declared, key::CCONV)),
            (key::RT_CCONV, cx.entry(declared, key::RT_CCONV)),
        ];
        let attrs = cx.dict_attr(entries.into_iter().filter_map(|(name, value)| Some((name, value?))));
        self.with_result(NewOp::new(opcode).operands(&operands).attrs(attrs).loc(self.call_loc()), result)
    }

    /// LLVM demands a debug location of a call in a function with debug info, though other ops there may lack one.
    fn call_loc(&self) -> Loc {
        let cx = self.context();
        let subprogram = cx.attachment_in(self.body.root().attrs(), "dbg");
        let is_located = || matches!(cx.loc_data(self.loc), LocData::Debug(_)) || !cx.frames(self.loc, None).is_empty();
        subprogram.filter(|_| !is_located()).map_or(self.loc, |scope| cx.debug_loc(scope, 0, 0))
    }

    /// Calls any of LLVM's intrinsics, such as `llvm.ctpop`. An overloaded one needs no suffix.
    pub fn call_intrinsic(&mut self, name: &str, args: &[Value], result: Type) -> Option<Value> {
        let attrs = self.context().dict_attr([(key::INTRIN, self.context().string_attr(name))]);
        self.with_result(NewOp::new(Opcode::CallIntrinsic).operands(args).attrs(attrs), result)
    }

    /// `llvm.inline_asm`, with side effects.
    pub fn inline_asm(&mut self, text: &str, constraints: &str, args: &[Value], result: Type) -> Option<Value> {
        let cx = self.context();
        let attrs = cx.dict_attr([
            (key::ASM_STRING, cx.string_attr(text)),
            (key::CONSTRAINTS, cx.string_attr(constraints)),
            (key::HAS_SIDE_EFFECTS, Attr::UNIT),
        ]);
        self.with_result(NewOp::new(Opcode::InlineAsm).operands(args).attrs(attrs), result)
    }

    /// `llvm.va_arg`: the next argument in the `va_list` at `list`.
    pub fn va_arg(&mut self, ty: Type, list: Value) -> Value {
        self.value(NewOp::new(Opcode::VaArg).operands(&[list]), ty)
    }

    /// Inserts an op with one result, or with none.
    pub fn with_result(&mut self, new: NewOp<'_>, result: Type) -> Option<Value> {
        if result != Type::VOID {
            return Some(self.value(new, result));
        }
        self.insert(new);
        None
    }
}
