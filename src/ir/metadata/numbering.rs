//! Giving the added nodes their numbers, which is the first step of every writer.

use std::sync::Arc;

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Class, Field, Identity, Node, Origin, Rewrite, Table};
use crate::ir::{Attr, AttrData, Body, Context, Loc, LocData, Module, Op, OpRef, Type};

/// Meets what a module refers to, in the module's order.
struct Numbering<'a> {
    cx: &'a Context,
    first: usize,
    /// Whether the nodes that were read get new numbers too.
    renumbers: bool,
    /// The added nodes that have a number, in its order.
    met: Vec<Node>,
    numbers: FxHashMap<Node, Node>,
    attrs: SecondaryMap<Attr, Option<Attr>>,
    locs: SecondaryMap<Loc, Option<Loc>>,
    /// The number for the next `distinct` attribute that was added.
    next_identity: u64,
}

impl Rewrite for Numbering<'_> {
    fn node(&mut self, node: Node) -> Node {
        if !matches!((node.origin(), self.renumbers), (Origin::Added(_), _) | (Origin::Numbered, true)) {
            return node;
        }
        let next = Node((self.first + self.met.len()) as u32);
        let number = *self.numbers.entry(node).or_insert(next);
        if number == next {
            self.met.push(node);
        }
        number
    }

    fn attr(&mut self, attr: Attr) -> Attr {
        if let Some(known) = self.attrs[attr] {
            return known;
        }
        let new = match *self.cx.attr_data(attr) {
            AttrData::Distinct(identity, inner) if self.cx.nodes().is_added_identity(identity) => {
                self.next_identity += 1;
                self.cx.attr(AttrData::Distinct(self.next_identity - 1, inner))
            }
            _ => self.attr_parts(self.cx, attr),
        };
        *self.attrs[attr].insert(new)
    }

    fn loc(&mut self, loc: Loc) -> Loc {
        if matches!(self.cx.loc_data(loc), LocData::Implicit | LocData::File(_)) {
            return loc;
        }
        let new = self.locs[loc].unwrap_or_else(|| self.loc_parts(self.cx, loc));
        *self.locs[loc].insert(new)
    }
}

impl Numbering<'_> {
    fn body(&mut self, body: &mut Body) {
        for op in body.walk().map(OpRef::id).collect::<Vec<Op>>() {
            let (attrs, loc) = (self.attr(body.op(op).attrs()), self.loc(body.op(op).loc()));
            body.set_attrs(op, attrs);
            body.set_loc(op, loc);
            for arg in body.op(op).all_block_args() {
                let (attrs, loc) = (self.attr(body.arg_attrs(arg)), self.loc(body.arg_loc(arg)));
                body.set_arg_attrs(arg, attrs);
                body.set_arg_loc(arg, loc);
            }
        }
    }

    /// Adds the nodes that were met, and those that they refer to.
    fn fill(&mut self, table: &mut Table) {
        while let Some(&node) = self.met.get(table.len() - self.first) {
            let (class, identity, fields) = self.cx.nodes().row(node).unwrap_or((Class::Tuple, Identity::Uniqued, &[]));
            let fields = fields.iter().map(|&field| match field {
                Field::Node(operand) => Field::Node(self.node(operand)),
                Field::Constant(attr) => Field::Constant(self.attr(attr)),
                other => other,
            });
            table.push(class, identity, fields);
        }
    }
}

impl Module {
    /// Removes the debug info that is the module's own: its location and its compile units. From then on it is written
    /// with only the nodes that it still uses.
    pub fn drop_own_debug_info(&mut self) {
        for name in ["llvm.dbg.cu", "llvm.gcov"] {
            self.set_named_metadata(name, &[]);
        }
        self.set_attr("rt.locations", None);
        (self.loc, self.drops_unused_nodes) = (Loc::UNKNOWN, true);
    }

    /// Whether [`Module::number_nodes`] may have anything to do.
    pub(crate) fn has_unnumbered_nodes(&self) -> bool {
        self.drops_unused_nodes || self.context().nodes().has_additions()
    }

    /// Puts each added node that the module uses in its table. From then on only that table, and not the context, says
    /// what a number means, so the module is fit only to be written.
    pub(crate) fn number_nodes(&mut self) {
        if !self.has_unnumbered_nodes() {
            return;
        }
        let renumbers = std::mem::take(&mut self.drops_unused_nodes);
        if renumbers {
            self.metadata = Arc::default();
        }
        let (cx, first) = (self.context().clone(), self.metadata.len());
        let (met, numbers, attrs, locs) = Default::default();
        let mut numbering =
            Numbering { cx: &cx, first, renumbers, met, numbers, attrs, locs, next_identity: unused_identity(&cx) };
        self.attrs = numbering.attr(self.attrs);
        for body in &mut self.bodies {
            numbering.body(body);
        }
        if !numbering.met.is_empty() {
            numbering.fill(Arc::make_mut(&mut self.metadata));
            let added: Vec<_> = self.metadata.nodes().skip(first).collect();
            self.list_units(&added);
            list_globals(Arc::make_mut(&mut self.metadata), &added);
        }
    }

    /// LLVM wants each compile unit named, and the version of the debug info stated.
    fn list_units(&mut self, added: &[Node]) {
        let cx = self.context().clone();
        let mut units = self.named_metadata("llvm.dbg.cu");
        let listed: FxHashSet<_> = units.iter().copied().collect();
        units.extend(added.iter().filter(|&&node| self.metadata.class(node) == Class::CompileUnit));
        let mut seen = FxHashSet::default();
        units.retain(|&unit| seen.insert(unit));
        if units.len() == listed.len() {
            return;
        }
        self.set_named_metadata("llvm.dbg.cu", &units);

        // Export gives any other module its flags.
        let (mut flags, name) = (self.named_metadata("llvm.module.flags"), Field::String(cx.str("Debug Info Version")));
        let states_version = |&flag: &Node| self.metadata.contains(flag) && self.metadata.fields(flag).contains(&name);
        if self.is_imported() && !flags.iter().any(states_version) {
            let [warning, version] = [2, 3].map(|number| Field::Constant(cx.int_attr(Type::I32, number)));
            flags.push(Arc::make_mut(&mut self.metadata).push(
                Class::Tuple,
                Identity::Uniqued,
                [warning, name, version],
            ));
            self.set_named_metadata("llvm.module.flags", &flags);
        }
    }
}

/// One more than the number of any `distinct` attribute that was read.
fn unused_identity(cx: &Context) -> u64 {
    let identities = cx.all_attrs().filter_map(|data| match *data {
        AttrData::Distinct(identity, _) if !cx.nodes().is_added_identity(identity) => identity.checked_add(1),
        _ => None,
    });
    identities.filter(|&next| next < 1 << 63).max().unwrap_or(0)
}

/// A debugger finds a global variable only if its compile unit lists it.
fn list_globals(table: &mut Table, added: &[Node]) {
    let linked = |node, name| table.get(node, name).as_node().filter(|&linked| table.contains(linked));
    let first_unit = table.nodes().find(|&node| table.class(node) == Class::CompileUnit);
    let mut globals = Vec::new();
    for &global in added.iter().filter(|&&node| table.class(node) == Class::GlobalVariableExpression) {
        let outer = |&scope: &Node| linked(scope, "unit").or_else(|| linked(scope, "scope"));
        let mut scopes = std::iter::successors(linked(global, "var"), outer).take(table.len());
        let unit = scopes.find(|&scope| table.class(scope) == Class::CompileUnit).or(first_unit);
        globals.extend(unit.map(|unit| (unit, Field::Node(global))));
    }
    globals.sort_by_key(|&(unit, _)| unit);
    for same_unit in globals.chunk_by(|a, b| a.0 == b.0) {
        let unit = same_unit[0].0;
        let old = table.get(unit, "globals").as_node().filter(|&list| table.contains(list));
        let mut list = old.map_or(Vec::new(), |list| table.fields(list).to_vec());
        let listed: FxHashSet<_> = list.iter().copied().collect();
        list.extend(same_unit.iter().map(|&(_, global)| global).filter(|global| !listed.contains(global)));
        let list = table.push(Class::Tuple, Identity::Uniqued, list);
        table.set(unit, "globals", Field::Node(list));
    }
}
