//! `#llvm.di_*` attributes as metadata nodes.

use super::Normalizer;
use crate::dialects::llvm::key;
use crate::ir::Attr;
use crate::ir::metadata::{Class, Field, Identity, Node, spelled};

impl Normalizer<'_> {
    pub(super) fn debug_node(&mut self, attr: Attr) -> Field {
        let cx = self.cx;
        let Some(class) = spelled::class_of(cx, attr) else { return Field::Null };
        if class.rest().is_some() {
            return Field::Node(self.table.push(class, Identity::Uniqued, spelled::fields(cx, class, attr)));
        }
        let id = cx.entry(attr, key::ID).filter(|_| class == Class::Subprogram);
        if let Some(&known) = id.and_then(|id| self.identified.get(&id)) {
            return Field::Node(known);
        }
        // The node has its number before its operands are made, so that they can refer back to it.
        let node = self.table.push_named(class, spelled::identity(cx, class, attr), &[]);
        let recursive_id = cx.entry(attr, key::REC_ID);
        self.identified.extend(id.map(|id| (id, node)));
        self.open.extend(recursive_id.map(|id| (id, node)));
        for (at, field) in spelled::stated_fields(cx, class, attr) {
            let operand = field.as_node().and_then(Node::spelling);
            self.table.fields_mut(node)[at] = operand.map_or(field, |operand| self.translate(operand));
        }
        if let Some(id) = recursive_id {
            self.open.remove(&id);
        }
        self.complete(node);
        Field::Node(node)
    }

    /// Adds what the attribute does not state.
    fn complete(&mut self, node: Node) {
        match self.table.class(node) {
            Class::CompileUnit => {
                self.table.set(node, "splitDebugInlining", Field::Small(1));
                self.named.add(self.cx, "llvm.dbg.cu", node);
            }
            Class::SubroutineType if self.table.get(node, "types") == Field::Null => {
                let none = self.tuple([]);
                self.table.set(node, "types", none);
            }
            Class::GlobalVariableExpression if self.table.get(node, "expr") == Field::Null => {
                let empty = self.empty_expression();
                self.table.set(node, "expr", empty);
            }
            _ => {}
        }
    }

    fn empty_expression(&mut self) -> Field {
        self.translate(self.cx.bare_attr("llvm.di_expression"))
    }

    /// Remembers a global variable for its compile unit, whose attribute has no list of them.
    pub(super) fn add_to_unit(&mut self, expression: Node) {
        let linked = |node: Node, name: &str| self.table.get(node, name).as_node();
        let unit =
            linked(expression, "var").and_then(|variable| linked(variable, "scope")).and_then(|scope| {
                match self.table.class(scope) {
                    Class::Module => linked(scope, "scope"),
                    Class::CommonBlock => linked(linked(scope, "scope")?, "unit"),
                    Class::Subprogram => linked(scope, "unit"),
                    _ => Some(scope),
                }
            });
        if let Some(unit) = unit.filter(|&unit| self.table.class(unit) == Class::CompileUnit) {
            self.unit_globals.push((unit, Field::Node(expression)));
        }
    }

    pub(super) fn list_globals_in_units(&mut self) {
        let mut globals = std::mem::take(&mut self.unit_globals);
        globals.sort_by_key(|&(unit, _)| unit);
        for same_unit in globals.chunk_by(|a, b| a.0 == b.0) {
            let list = self.tuple(same_unit.iter().map(|&(_, global)| global));
            self.table.set(same_unit[0].0, "globals", list);
        }
    }
}
