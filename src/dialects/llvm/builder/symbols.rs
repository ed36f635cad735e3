//! Functions, globals and strings.

use super::{Linkage, UnnamedAddr};
use crate::dialects::llvm::key;
use crate::ir::{Attr, Body, Builder, Function, Module, NewOp, Opcode, Type, Value};

/// Adding symbols. Each new one has external linkage, and a name that is taken fails verification.
impl Module {
    /// Adds the declaration of an `llvm.func`, whose type comes from [`func_type`](crate::ir::Context::func_type). If
    /// the module has a function of that name and type, that one is returned.
    pub fn declare_function(&mut self, name: impl AsRef<[u8]>, ty: Type) -> &mut Body {
        match self.function_position(name.as_ref(), ty) {
            Some(position) => &mut self.bodies[position],
            None => self.add_function(name.as_ref(), ty),
        }
    }

    /// Adds an `llvm.func`, or gives code to a declaration of that name and type. Returns a builder for its entry block.
    pub fn define_function(&mut self, name: impl AsRef<[u8]>, ty: Type) -> Builder<'_> {
        let known = self.function_position(name.as_ref(), ty);
        let declared = known.filter(|&position| self.bodies[position].root().blocks().next().is_none());
        let position = declared.unwrap_or(self.bodies.len());
        if declared.is_none() {
            self.add_function(name.as_ref(), ty);
        }
        let params = Function::of(self.bodies[position].root()).map_or(&[][..], Function::param_types).to_vec();
        self.start_code(position, &params)
    }

    /// Adds a global variable. Its `value` is a number, or a string for an array of `i8`; with none it is only declared.
    pub fn add_global(&mut self, name: impl AsRef<[u8]>, ty: Type, value: Option<Attr>) -> &mut Body {
        let cx = self.context();
        let attrs = [(key::SYM_NAME, cx.string_attr(name)), (key::GLOBAL_TYPE, cx.type_attr(ty))];
        let attrs = cx.dict_attr(attrs.into_iter().chain(value.map(|value| (key::VALUE, value))));
        self.add_definition(Opcode::Global, attrs)
    }

    /// Adds a global variable with any constant value, which the builder makes and passes to [`Builder::ret`].
    pub fn define_global(&mut self, name: impl AsRef<[u8]>, ty: Type) -> Builder<'_> {
        self.add_global(name, ty, None);
        self.start_code(self.bodies.len() - 1, &[])
    }

    /// Adds a private constant with the bytes of `text` and a zero after them, and returns its name.
    pub fn add_string(&mut self, text: impl AsRef<[u8]>) -> String {
        let mut names = (self.bodies.len()..).map(|number| format!(".str.{number}"));
        let name = names.find(|name| self.symbol_position(name.as_bytes()).is_none()).expect("some number is free");
        let (cx, bytes) = (self.context(), [text.as_ref(), b"\0"].concat());
        let (ty, value) = (cx.array_type(bytes.len() as u64, Type::I8), cx.string_attr(bytes));
        let mut global = self.add_global(&name, ty, Some(value)).edit_root();
        global.set_constant(true).set_linkage(Linkage::Private).set_unnamed_addr(UnnamedAddr::Global);
        name
    }

    fn function_position(&mut self, name: &[u8], ty: Type) -> Option<usize> {
        let position = self.symbol_position(name)?;
        let function = self.bodies[position].root();
        (function.opcode() == Opcode::Func && function.type_attr(key::FUNCTION_TYPE) == Some(ty)).then_some(position)
    }

    fn add_function(&mut self, name: &[u8], ty: Type) -> &mut Body {
        let cx = self.context();
        let attrs = cx.dict_attr([(key::SYM_NAME, cx.string_attr(name)), (key::FUNCTION_TYPE, cx.type_attr(ty))]);
        self.add_definition(Opcode::Func, attrs)
    }

    fn add_definition(&mut self, opcode: Opcode, attrs: Attr) -> &mut Body {
        let body = self.add(NewOp::new(opcode).attrs(attrs));
        body.add_region(body.root().id());
        body
    }

    fn start_code(&mut self, position: usize, params: &[Type]) -> Builder<'_> {
        let body = &mut self.bodies[position];
        let entry = body.append_block(body.root().regions()[0]);
        for &param in params {
            body.add_block_arg(entry, param);
        }
        Builder::in_module(self, position, entry)
    }
}

impl Builder<'_> {
    /// The address of a new constant C string; see [`Module::add_string`].
    ///
    /// # Panics
    ///
    /// If the builder lacks the [module](Builder::module).
    #[track_caller]
    pub fn string(&mut self, text: impl AsRef<[u8]>) -> Value {
        let name = self.module().add_string(text);
        self.address_of(name)
    }
}
