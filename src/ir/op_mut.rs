//! Changing one op's properties.

use super::def::Property;
use super::{Attr, AttrName, Body, Context, Flags, Key, Op, OpRef};

/// An op together with its body, for setting its properties. The setters chain.
///
/// ```
/// use rtranslate::ir::{FunctionAttribute, Linkage, Module, Type};
///
/// let mut module = Module::new();
/// let hook = module.declare_function("hook", module.context().func_type(Type::VOID, &[]));
/// hook.edit_root().set_linkage(Linkage::ExternWeak).add_attribute(FunctionAttribute::NoUnwind);
/// assert_eq!(hook.to_string(), "llvm.func extern_weak @hook() attributes {no_unwind}");
/// ```
#[derive(Debug)]
pub struct OpMut<'a> {
    body: &'a mut Body,
    id: Op,
}

impl Body {
    /// The setters of an op.
    pub fn edit(&mut self, op: Op) -> OpMut<'_> {
        OpMut { body: self, id: op }
    }

    /// The setters of the function or global itself.
    pub fn edit_root(&mut self) -> OpMut<'_> {
        self.edit(self.root().id())
    }
}

impl OpMut<'_> {
    /// The handle.
    pub fn id(&self) -> Op {
        self.id
    }

    /// The op, for reading.
    pub fn read(&self) -> OpRef<'_> {
        self.body.op(self.id)
    }

    /// The module's types, attributes and strings.
    pub fn context(&self) -> &Context {
        self.body.context()
    }

    /// Replaces the poison and fast-math flags.
    pub fn set_flags(&mut self, flags: Flags) -> &mut Self {
        self.body.set_flags(self.id, flags);
        self
    }

    /// Sets any attribute, or removes it for `None`.
    pub fn set_attr(&mut self, name: impl AttrName, value: Option<Attr>) -> &mut Self {
        self.body.set_attr(self.id, name, value);
        self
    }

    /// The same for one that the op's definition lists.
    ///
    /// # Panics
    ///
    /// If the op has no such property.
    #[track_caller]
    pub fn set_property(&mut self, name: Key, value: Option<Attr>) -> &mut Self {
        self.set_attr(self.property(name).key, value)
    }

    #[track_caller]
    pub(crate) fn property(&self, name: Key) -> &'static Property {
        match self.read().opcode().def().property(name.name().as_bytes()) {
            Some(property) => property,
            None => panic!("'{}' has no property '{name}'", self.read().name()),
        }
    }
}
