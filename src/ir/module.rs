//! A whole module.

use super::metadata::Metadata;
use super::{Attr, Body, Builder, Context, Function, Loc, NewOp, Opcode, Str, Type};
use crate::{Diagnostic, Error, Source};

/// One entry of the `{-# dialect_resources: … #-}` section of dialect text.
#[derive(Clone, Debug)]
pub(crate) struct Resource {
    pub name: Str,
    pub alignment: u32,
    pub bytes: Vec<u8>,
}

/// A translation unit: functions, globals and the metadata that they share.
#[derive(Clone, Debug)]
pub struct Module {
    cx: Context,
    /// The attributes of the `builtin.module` op, apart from the metadata table.
    pub(crate) attrs: Attr,
    pub(crate) loc: Loc,
    /// Where the `module` op stands in `source`.
    pub(crate) offset: Option<u32>,
    pub(crate) bodies: Vec<Body>,
    pub(crate) metadata: Metadata,
    /// The blobs that `dense_resource` attributes name.
    pub(crate) resources: Vec<Resource>,
    /// The text that the offsets of ops refer to. For an imported module it is empty, and only names the file.
    pub(crate) source: Option<Source>,
}

impl Module {
    /// An empty module, with a context of its own.
    pub fn new() -> Self {
        Self {
            cx: Context::new(),
            attrs: Attr::EMPTY_DICT,
            loc: Loc::NONE,
            offset: None,
            bodies: Vec::new(),
            metadata: Metadata::default(),
            resources: Vec::new(),
            source: None,
        }
    }

    /// Its types, attributes and strings.
    pub fn context(&self) -> &Context {
        &self.cx
    }

    /// One of the module's own attributes, such as `llvm.target_triple`.
    pub fn attr(&self, name: &str) -> Option<Attr> {
        self.cx.entry(self.attrs, name)
    }

    /// Sets one of the module's own attributes, or removes it for `None`.
    pub fn set_attr(&mut self, name: &str, value: Option<Attr>) {
        self.attrs = self.cx.with_entry(self.attrs, name, value);
    }

    /// Its functions, globals and other top-level ops, in order.
    pub fn bodies(&self) -> &[Body] {
        &self.bodies
    }

    /// The same, for editing.
    pub fn bodies_mut(&mut self) -> &mut [Body] {
        &mut self.bodies
    }

    /// Its `llvm.func` and `func.func` ops, declarations included.
    pub fn functions(&self) -> impl Iterator<Item = &Body> {
        self.bodies.iter().filter(|body| matches!(body.root().opcode(), Opcode::Func | Opcode::FuncFunc))
    }

    /// The function or global with a name. The search is linear.
    pub fn symbol(&self, name: impl AsRef<[u8]>) -> Option<&Body> {
        let name = self.cx.str(name);
        self.bodies.iter().find(|body| body.root().symbol_name() == Some(name))
    }

    /// Whether the module came from LLVM IR, so that export must add nothing to it.
    pub(crate) fn is_imported(&self) -> bool {
        self.attr("rt.imported").is_some()
    }

    /// Gives a diagnostic its position in the module's text.
    pub(crate) fn locate(&self, diagnostic: Diagnostic) -> Diagnostic {
        match &self.source {
            Some(source) => source.locate(diagnostic),
            None => diagnostic,
        }
    }

    pub(crate) fn error(&self, diagnostics: impl IntoIterator<Item = Diagnostic>) -> Error {
        Error::new(diagnostics.into_iter().map(|diagnostic| self.locate(diagnostic)).collect())
    }
}

/// Adding and removing symbols. Each new one has external linkage, and a name that is taken fails verification.
impl Module {
    /// Adds the declaration of an `llvm.func`, whose type comes from [`Context::func_type`].
    pub fn declare_function(&mut self, name: impl AsRef<[u8]>, ty: Type) -> &mut Body {
        let attrs = [("sym_name", self.cx.string_attr(name)), ("function_type", self.cx.type_attr(ty))];
        self.add_definition(Opcode::Func, self.cx.dict_attr(attrs))
    }

    /// Adds an `llvm.func`, and returns a builder for its entry block.
    pub fn define_function(&mut self, name: impl AsRef<[u8]>, ty: Type) -> Builder<'_> {
        let body = self.declare_function(name, ty);
        let params = Function::of(body.root()).map_or(&[][..], Function::param_types).to_vec();
        let entry = body.append_block(body.root().regions()[0]);
        params.into_iter().for_each(|param| _ = body.add_block_arg(entry, param));
        Builder::at_end(body, entry)
    }

    /// Adds a global variable. Its `value` is a number, or a string for an array of `i8`; with none it is only declared.
    pub fn add_global(&mut self, name: impl AsRef<[u8]>, ty: Type, value: Option<Attr>) -> &mut Body {
        let attrs = [("sym_name", self.cx.string_attr(name)), ("global_type", self.cx.type_attr(ty))];
        let attrs = self.cx.dict_attr(attrs.into_iter().chain(value.map(|value| ("value", value))));
        self.add_definition(Opcode::Global, attrs)
    }

    fn add_definition(&mut self, opcode: Opcode, attrs: Attr) -> &mut Body {
        let mut body = Body::new(&self.cx);
        let root = body.append_op(Body::TOP, NewOp::new(opcode).attrs(attrs));
        body.add_region(root);
        self.bodies.push_mut(body)
    }

    /// Removes the top-level ops that `keep` rejects. Whatever still names one fails verification.
    pub fn retain(&mut self, keep: impl FnMut(&Body) -> bool) {
        self.bodies.retain(keep);
    }
}

impl Default for Module {
    fn default() -> Self {
        Self::new()
    }
}
