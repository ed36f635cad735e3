//! The module's attributes and ops that LLVM has as named metadata.

use super::Normalizer;
use crate::dialects::llvm::key;
use crate::ir::metadata::{Field, Identity, Node};
use crate::ir::{Attr, AttrData, Context, Key, Module, OpRef, Opcode};

/// The module's attributes that hold a string or a list of them, each with the name of its metadata.
pub(super) const MODULE_STRINGS: [(Key, &str); 3] = [
    (key::LLVM_IDENT, "llvm.ident"),
    (key::LLVM_COMMANDLINE, "llvm.commandline"),
    (key::LLVM_DEPENDENT_LIBRARIES, "llvm.dependent-libraries"),
];

/// Whether an op stands for named metadata.
pub(super) fn is_source(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::LinkerOptions | Opcode::ModuleFlags)
}

/// Each name with its nodes, in order of first use.
pub(super) struct NamedMetadata(Vec<(Attr, Vec<Node>)>);

impl NamedMetadata {
    pub(super) fn of(module: &Module) -> Self {
        let cx = module.context();
        let items = |list: Option<Attr>| list.map_or(&[][..], |list| cx.items(list)).iter().copied();
        let nodes = |entry| items(cx.entry(entry, key::NODES)).filter_map(|node| cx.as_node(node)).collect();
        let entries = items(module.attr(key::RT_NAMED_METADATA));
        Self(entries.filter_map(|entry| Some((cx.entry(entry, key::NAME)?, nodes(entry)))).collect())
    }

    /// The nodes of a name, which is added if it is new.
    pub(super) fn nodes(&mut self, cx: &Context, name: &str) -> &mut Vec<Node> {
        let name = cx.string_attr(name);
        let at = self.0.iter().position(|entry| entry.0 == name).unwrap_or_else(|| {
            self.0.push((name, Vec::new()));
            self.0.len() - 1
        });
        &mut self.0[at].1
    }

    pub(super) fn add(&mut self, cx: &Context, name: &str, node: Node) {
        self.nodes(cx, name).push(node);
    }

    /// The items of `rt.named_metadata`.
    pub(super) fn entries(&self, cx: &Context) -> Vec<Attr> {
        let list = |nodes: &[Node]| cx.array_attr(nodes.iter().map(|&node| cx.node_attr(node)));
        self.0.iter().map(|(name, nodes)| cx.dict_attr([(key::NAME, *name), (key::NODES, list(nodes))])).collect()
    }
}

impl Normalizer<'_> {
    pub(super) fn module_strings(&mut self, module: &mut Module) {
        for (attribute, name) in MODULE_STRINGS {
            let Some(value) = module.attr(attribute) else { continue };
            let strings = match self.cx.attr_data(value) {
                AttrData::Array(strings) => strings,
                AttrData::Dialect(..) => self.list(value, "libs"),
                _ => std::slice::from_ref(&value),
            };
            self.named.nodes(self.cx, name);
            for string in strings.chunks(1) {
                self.add_strings(name, string);
            }
            module.set_attr(attribute, None);
        }
    }

    fn add_strings(&mut self, name: &str, strings: &[Attr]) {
        let cx = self.cx;
        let node = self.tuple_node(Identity::Uniqued, strings.iter().filter_map(|&s| cx.as_str(s)).map(Field::String));
        self.named.add(cx, name, node);
    }

    /// Adds the named metadata that a top-level op stands for.
    pub(super) fn add_named(&mut self, op: OpRef<'_>, module: &Module) {
        match op.opcode() {
            Opcode::LinkerOptions => self.add_strings("llvm.linker.options", op.items_attr(key::OPTIONS)),
            _ => self.module_flags(op.items_attr(key::FLAGS), module),
        }
    }
}
