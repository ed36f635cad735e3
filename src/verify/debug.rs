//! Debug info that LLVM would refuse, or drop with no more than a warning.
//!
//! What MLIR spells is left to MLIR's rules, which are looser, until export.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use super::{Check, Question, Verdict, Verifier, ensure, fail, op_error, require};
use crate::ir::debug::{FRAGMENT, Record, RecordKind};
use crate::ir::metadata::{Class, Node, NodeRef, Origin};
use crate::ir::{DebugLoc, LocData, OpRef, Type};

/// A scope, with its call and its function's subprogram.
type Placed = (Node, Option<Node>, Option<Node>);

const TYPES: &[Class] = &[
    Class::BasicType,
    Class::DerivedType,
    Class::CompositeType,
    Class::SubroutineType,
    Class::StringType,
    Class::SubrangeType,
    Class::FixedPointType,
];

/// The classes of the node in a field, and whether there must be one. No class means any.
fn expected(node: NodeRef<'_>, field: &str) -> (&'static [Class], bool) {
    use Class::{GlobalVariableExpression, Label, LexicalBlock, LexicalBlockFile, LocalVariable, Location, Subprogram};
    match (node.class(), field) {
        (Location | LexicalBlock | LexicalBlockFile | LocalVariable | Label, "scope") => (Class::LOCAL_SCOPES, true),
        (Location, "inlinedAt") => (&[Location], false),
        (Subprogram, "type") => (&[Class::SubroutineType], false),
        (Subprogram, "unit") => (&[Class::CompileUnit], node.is_distinct() && node.number("spFlags") & DEFINITION != 0),
        (GlobalVariableExpression, "var") => (&[Class::GlobalVariable], true),
        (GlobalVariableExpression, "expr") => (&[Class::Expression], false),
        (class, "file") => (&[Class::File], class == Class::CompileUnit),
        (_, "type" | "baseType") => (TYPES, false),
        (_, "elements" | "types" | "retainedNodes" | "templateParams" | "globals") => (&[Class::Tuple], false),
        _ => (&[], false),
    }
}

/// The bit of `spFlags`.
const DEFINITION: u64 = 8;

#[derive(Default)]
pub(super) struct Scopes {
    /// See [`Verifier::owner`].
    owners: RefCell<FxHashMap<Node, Option<Node>>>,
    /// The subprogram of the function that the walk is in.
    pub subprogram: Option<Node>,
    /// Neighbouring ops are mostly in one scope, so this is the last that has passed.
    last: Cell<Option<Placed>>,
}

/// What messages call a node.
pub(super) fn describe(node: NodeRef<'_>) -> String {
    match (node.id().origin(), node.name()) {
        (Origin::Numbered, _) => format!("metadata node {}", node.id().0),
        (_, Some(name)) => format!("the {} '{name}'", node.class().name()),
        _ => format!("a {}", node.class().name()),
    }
}

impl<'m> Verifier<'m> {
    /// The nodes that were not read from a file, as far as `first` leads to them.
    pub(super) fn added_nodes(&self, first: Node) -> Verdict {
        let (mut pending, mut new) = (vec![first], rustc_hash::FxHashSet::default());
        while let Some(id) = pending.pop() {
            let is_added = matches!(id.origin(), Origin::Added(_));
            if !is_added || self.passed.borrow().contains(&Question::Node(id)) || !new.insert(id) {
                continue;
            }
            let node = self.cx.node(id);
            self.added_node(node).map_err(|why| format!("refers to {}, which {why}", describe(node)))?;
            pending.extend(node.fields().into_iter().filter_map(|field| field.as_node()));
        }
        self.passed.borrow_mut().extend(new.into_iter().map(Question::Node));
        Ok(())
    }

    fn added_node(&self, node: NodeRef<'_>) -> Verdict {
        for name in node.class().field_names() {
            match (node.get(name).as_node(), expected(node, name)) {
                (Some(operand), (classes, _)) => {
                    self.one_node(operand, classes).map_err(|why| format!("in its field '{name}' {why}"))?;
                }
                (None, (_, is_required)) => require!(!is_required, "needs a node as its '{name}'"),
            }
        }
        for operand in node.operands().into_iter().filter_map(|operand| operand.as_node()) {
            self.one_node(operand, &[])?;
        }
        let is_in_function = node.class() == Class::Location || Class::LOCAL_SCOPES.contains(&node.class());
        require!(!is_in_function || self.owner(node.id()).is_some(), "is inside itself");
        Ok(())
    }

    /// The subprogram that a scope, a variable or a label is in; or that a location is in after all inlining.
    fn owner(&self, start: Node) -> Option<Node> {
        let (mut owners, mut path, mut next) = (self.scopes.owners.borrow_mut(), Vec::new(), Some(start));
        let owner = loop {
            let Some(node) = next.map(|id| self.cx.node(id)) else { break None };
            if let Some(&known) = owners.get(&node.id()) {
                break known;
            }
            // A cycle ends here.
            owners.insert(node.id(), None);
            path.push(node.id());
            if node.class() == Class::Subprogram {
                break Some(node.id());
            }
            let call = (node.class() == Class::Location).then(|| node.get("inlinedAt").as_node()).flatten();
            next = call.or_else(|| node.get("scope").as_node());
        };
        owners.extend(path.into_iter().map(|node| (node, owner)));
        owner
    }

    /// Two of MLIR's attributes may stand for one subprogram.
    fn differ(&self, a: Option<Node>, b: Option<Node>) -> Option<[String; 2]> {
        let (a, b) = a.zip(b).filter(|(a, b)| a != b && (a.spelling().is_none() || b.spelling().is_none()))?;
        Some([a, b].map(|node| self.cx.node(node).name().unwrap_or_default().into_owned()))
    }

    /// For the whole location of an op or an argument.
    #[inline]
    pub(super) fn debug_location(&self, debug: &DebugLoc) -> Verdict {
        let key = Some((debug.scope, debug.inlined_at, self.scopes.subprogram));
        if self.scopes.last.get() != key {
            self.debug_nodes(debug)?;
            let owner = self.owner(debug.inlined_at.unwrap_or(debug.scope));
            if let Some([stated, own]) = self.differ(owner, self.scopes.subprogram) {
                return Err(format!("is in the subprogram '{stated}', but its function has another, '{own}'"));
            }
            self.scopes.last.set(key);
        }
        Ok(())
    }

    /// Each definition has a subprogram of its own.
    pub(super) fn subprograms(&self) -> Check {
        let mut functions = FxHashMap::default();
        for function in self.module.functions().map(|body| body.root()).filter(|root| root.blocks().next().is_some()) {
            let Some(node) = function.attachment("dbg").filter(|node| node.is_defined()) else { continue };
            let is_definition = node.class() == Class::Subprogram && node.is_distinct();
            ensure!(is_definition, function, "must have a distinct DISubprogram attached as 'dbg'");
            if let Some(other) = functions.insert(node.id(), function).and_then(OpRef::symbol_name) {
                fail!(function, "has the subprogram of '@{}'; a copy of a function needs its own", self.cx.text(other));
            }
        }
        Ok(())
    }

    pub(crate) fn debug_record(&self, op: OpRef<'m>) -> Check {
        let Some(record) = Record::of(op) else { fail!(op, "lacks the fields of a debug record") };
        let (fields, count) = (record.fields(), record.values().len());
        self.once(Question::Record(op.attrs()), |this| this.record_nodes(record)).map_err(|why| op_error(op, why))?;
        let wanted = usize::from(fields.kind != RecordKind::Label && fields.empty.is_none());
        ensure!(fields.is_list || count == wanted, op, "has {count} values, but its fields call for {wanted}");
        ensure!(!fields.has_address() || record.address().is_some(), op, "lacks the address of its assignment");
        if fields.subject.spelling().is_some() {
            return Ok(());
        }
        let LocData::Debug(debug) = self.cx.loc_data(op.loc()) else {
            ensure!(!op.frames().is_empty(), op, "needs a debug location");
            return Ok(());
        };
        if let Some([subject, place]) = self.differ(self.owner(fields.subject), self.owner(debug.scope)) {
            fail!(op, "describes something in the subprogram '{subject}', but its location is in another, '{place}'");
        }
        if debug.inlined_at.is_none() && matches!(fields.subject.origin(), Origin::Added(_)) {
            self.parameter_number(record)?;
        }
        Ok(())
    }

    fn record_nodes(&self, record: Record<'_>) -> Verdict {
        let fields = record.fields();
        let subject = if fields.kind == RecordKind::Label { Class::Label } else { Class::LocalVariable };
        self.node(fields.subject, &[subject])?;
        fields.expression.map_or(Ok(()), |node| self.node(node, &[Class::Expression]))?;
        fields.empty.map_or(Ok(()), |node| self.node(node, &[]))?;
        if let RecordKind::Assign(assignment) = fields.kind {
            self.node(assignment.id, &[Class::AssignId])?;
            self.node(assignment.address_expression, &[Class::Expression])?;
            assignment.empty_address.map_or(Ok(()), |node| self.node(node, &[]))?;
        }
        if fields.expression.is_some_and(|node| matches!(node.origin(), Origin::Added(_)))
            && let [.., FRAGMENT, start, len] = record.expression()[..]
            && let Some(bits) = record.subject().size_in_bits()
        {
            let is_part = len < bits && start.saturating_add(len) <= bits;
            require!(is_part, "has a fragment of {len} bits at {start}, which is not a part of its variable's {bits}");
        }
        Ok(())
    }

    fn parameter_number(&self, record: Record<'m>) -> Check {
        let number = record.subject().number("arg");
        if number == 0 {
            return Ok(());
        }
        let first = self.first_in_function(self.cx.int_attr(Type::I64, number as i64), *record);
        let is_same = Record::of(first).is_none_or(|first| first.fields().subject == record.fields().subject);
        ensure!(is_same, *record, "describes parameter {number} of its function, and so does another variable");
        Ok(())
    }
}
