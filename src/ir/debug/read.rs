//! What the nodes of debug info say.

use std::borrow::Cow;
use std::iter::successors;

use crate::ir::metadata::{Class, NodeRef};
use crate::ir::{OpRef, key};

/// Chains of scopes and of typedefs are followed this far, since a module that is not verified may have a cycle.
const LONGEST_CHAIN: usize = 1 << 20;

/// Debug info. What a node does not have is `None`, zero or empty.
impl<'a> NodeRef<'a> {
    /// Its name in the source.
    pub fn name(self) -> Option<Cow<'a, str>> {
        self.text("name")
    }

    /// The name of the file that it is in, or that it is.
    pub fn file_name(self) -> Option<Cow<'a, str>> {
        self.node("file").unwrap_or(self).text("filename")
    }

    /// The line on which it starts.
    pub fn line(self) -> u32 {
        self.number("line") as u32
    }

    /// The scope around it.
    pub fn scope(self) -> Option<Self> {
        self.node("scope")
    }

    /// The function that it is, or that a block, a local variable or a label is in.
    pub fn subprogram(self) -> Option<Self> {
        let mut scopes = successors(Some(self), |scope| scope.scope()).take(LONGEST_CHAIN);
        scopes.find(|scope| scope.class() == Class::Subprogram)
    }

    /// The type of a variable, a function or a member; or the one that a typedef, a pointer or an array is made from.
    pub fn ty(self) -> Option<Self> {
        self.node("type").or_else(|| self.node("baseType"))
    }

    /// The size of a type or a variable, through any typedefs and qualifiers.
    pub fn size_in_bits(self) -> Option<u64> {
        let inner = |node: &Self| node.ty().filter(|_| node.class() != Class::CompositeType);
        successors(Some(self), inner).take(LONGEST_CHAIN).map(|ty| ty.number("size")).find(|&bits| bits != 0)
    }

    /// The members of a struct, the cases of an enumeration, or the dimensions of an array.
    pub fn elements(self) -> Vec<Self> {
        let operands = self.node("elements").map_or(Vec::new(), Self::operands);
        operands.into_iter().filter_map(|operand| Some(self.context().node(operand.as_node()?))).collect()
    }

    /// The DWARF operations of an expression, each followed by its arguments.
    pub fn numbers(self) -> Vec<u64> {
        self.operands().into_iter().filter_map(|element| element.as_scalar(self.context())).collect()
    }
}

/// Debug info.
impl<'a> OpRef<'a> {
    /// The `DISubprogram` of the function that the op is, or is in.
    pub fn subprogram(self) -> Option<NodeRef<'a>> {
        let cx = self.context();
        let function = successors(Some(self), |op| op.parent()).find(|op| op.is(crate::ir::def::Traits::FUNCTION))?;
        function.attachment("dbg").or_else(|| Some(cx.node(cx.as_node(cx.subprogram_in(function.loc())?)?)))
    }

    /// The `DIGlobalVariable`s that a global holds.
    pub fn debug_variables(self) -> Vec<NodeRef<'a>> {
        let cx = self.context();
        let attached = self.attachments().filter(|&(kind, _)| kind == b"dbg").map(|(_, node)| node);
        let stated = self.attr(key::DBG_EXPRS).map_or(&[][..], |list| cx.items(list));
        let stated = stated.iter().filter_map(|&attr| Some(cx.node(cx.as_node(attr)?)));
        attached.chain(stated).filter_map(|expression| expression.node("var")).collect()
    }
}
