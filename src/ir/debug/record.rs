//! Debug records: the ops that tell a debugger where a variable is.

use crate::ir::metadata::{Node, NodeRef};
use crate::ir::{Attr, AttrName, Body, Builder, Context, Entries, Key, NewOp, Op, OpRef, Opcode, Type, Value};

mod key {
    crate::keys! {
        KIND "kind",
        SUBJECT "subject",
        EXPRESSION "expression",
        LIST "list",
        EMPTY "empty",
        ID "id",
        ADDRESS_EXPRESSION "address_expression",
        EMPTY_ADDRESS "empty_address",
    }
}

const KEYS: [Key; 8] = [
    key::KIND,
    key::SUBJECT,
    key::EXPRESSION,
    key::LIST,
    key::EMPTY,
    key::ID,
    key::ADDRESS_EXPRESSION,
    key::EMPTY_ADDRESS,
];

/// What a record says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RecordKind {
    /// From here on, the variable has this value.
    Value,
    /// The variable lives at this address, for as long as it exists.
    Declare,
    /// The variable has this value, for as long as it exists.
    DeclareValue,
    /// The variable gets this value, which a store may put at an address.
    Assign(Assignment),
    /// A label of the source is here.
    Label,
}

/// What ties a record to its stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Assignment {
    /// The `DIAssignID` that the stores have attached.
    pub id: Node,
    /// The expression that applies to the address.
    pub address_expression: Node,
    /// What stands for the address if the record has none: an empty tuple.
    pub empty_address: Option<Node>,
}

/// All of a record but its operands and its location.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct RecordFields {
    /// What it says.
    pub kind: RecordKind,
    /// The local variable, or the label.
    pub subject: Node,
    /// How the variable follows from the values. `None` is the empty expression.
    pub expression: Option<Node>,
    /// Whether there may be any number of values, which the expression names with `DW_OP_LLVM_arg`.
    pub is_list: bool,
    /// What stands for the value if the record has none: an empty tuple.
    pub empty: Option<Node>,
}

impl RecordFields {
    /// A record of one value or address, with no expression; or of a label.
    pub fn new(kind: RecordKind, subject: Node) -> Self {
        Self { kind, subject, expression: None, is_list: false, empty: None }
    }

    /// Those of a record with these attributes.
    pub(crate) fn of(cx: &Context, attrs: Attr) -> Option<Self> {
        let entries = cx.entries(attrs);
        let node = |key: Key| cx.as_node(key.find(cx, entries)?);
        let kind = match key::KIND.find(cx, entries).map(|kind| cx.as_i64(kind)) {
            None => RecordKind::Value,
            Some(Some(1)) => RecordKind::Declare,
            Some(Some(2)) => RecordKind::DeclareValue,
            Some(Some(3)) => RecordKind::Assign(Assignment {
                id: node(key::ID)?,
                address_expression: node(key::ADDRESS_EXPRESSION)?,
                empty_address: node(key::EMPTY_ADDRESS),
            }),
            Some(Some(4)) => RecordKind::Label,
            _ => return None,
        };
        let is_list = key::LIST.find(cx, entries).is_some();
        Some(Self {
            kind,
            subject: node(key::SUBJECT)?,
            expression: node(key::EXPRESSION),
            is_list,
            empty: node(key::EMPTY),
        })
    }

    /// The attributes of an [`Opcode::DebugRecord`] with these fields.
    pub fn attrs(&self, cx: &Context) -> Attr {
        self.attrs_beside(cx, Entries::new())
    }

    pub(crate) fn attrs_beside(&self, cx: &Context, mut entries: Entries) -> Attr {
        let (kind, assignment) = match self.kind {
            RecordKind::Value => (None, None),
            RecordKind::Declare => (Some(1), None),
            RecordKind::DeclareValue => (Some(2), None),
            RecordKind::Assign(assignment) => (Some(3), Some(assignment)),
            RecordKind::Label => (Some(4), None),
        };
        entries.extend(kind.map(|kind| (key::KIND.interned(cx), cx.int_attr(Type::I8, kind))));
        entries.extend(self.is_list.then(|| (key::LIST.interned(cx), Attr::UNIT)));
        for (key, node) in [
            (key::SUBJECT, Some(self.subject)),
            (key::EXPRESSION, self.expression),
            (key::EMPTY, self.empty),
            (key::ID, assignment.map(|it| it.id)),
            (key::ADDRESS_EXPRESSION, assignment.map(|it| it.address_expression)),
            (key::EMPTY_ADDRESS, assignment.and_then(|it| it.empty_address)),
        ] {
            entries.extend(node.map(|node| (key.interned(cx), cx.node_attr(node))));
        }
        cx.dict(entries)
    }

    /// The attributes of a record that are not its fields.
    pub(crate) fn others(cx: &Context, attrs: Attr) -> Entries {
        let is_field = |name| KEYS.iter().any(|key| key.interned(cx) == name);
        cx.entries(attrs).iter().copied().filter(|entry| !is_field(entry.0)).collect()
    }

    /// The same with each node replaced.
    #[cfg(feature = "llvm")]
    pub(crate) fn map_nodes(mut self, mut replace: impl FnMut(Node) -> Node) -> Self {
        self.expression = self.expression.map(&mut replace);
        self.subject = replace(self.subject);
        self.empty = self.empty.map(&mut replace);
        if let RecordKind::Assign(Assignment { id, address_expression, empty_address }) = &mut self.kind {
            (*id, *address_expression) = (replace(*id), replace(*address_expression));
            *empty_address = empty_address.map(replace);
        }
        self
    }

    /// Whether the last operand is an assignment's address.
    pub(crate) fn has_address(&self) -> bool {
        matches!(self.kind, RecordKind::Assign(Assignment { empty_address: None, .. }))
    }
}

/// A debug record. Its operands are its values, then the address of an assignment. They need not dominate it, and must
/// not keep code alive: one whose definition has been erased counts as poison.
#[derive(Clone, Copy, Debug)]
pub struct Record<'a> {
    op: OpRef<'a>,
    fields: RecordFields,
}

impl<'a> Record<'a> {
    /// The view, if the op is a record.
    #[inline]
    pub fn of(op: OpRef<'a>) -> Option<Self> {
        if op.opcode() != Opcode::DebugRecord {
            return None;
        }
        RecordFields::of(op.context(), op.attrs()).map(|fields| Self { op, fields })
    }

    /// All of it but its operands and its location.
    pub fn fields(self) -> RecordFields {
        self.fields
    }

    /// What it says.
    pub fn kind(self) -> RecordKind {
        self.fields.kind
    }

    /// Its variable or label.
    pub fn subject(self) -> NodeRef<'a> {
        self.op.context().node(self.fields.subject)
    }

    /// Its DWARF operations, each followed by its arguments.
    pub fn expression(self) -> Vec<u64> {
        self.fields.expression.map_or(Vec::new(), |node| self.op.context().node(node).numbers())
    }

    /// Its values, or the address that it declares.
    pub fn values(self) -> &'a [Value] {
        let operands = self.op.operands();
        &operands[..operands.len().saturating_sub(self.fields.has_address().into())]
    }

    /// Where an assignment stores.
    pub fn address(self) -> Option<Value> {
        self.op.operands().last().copied().filter(|_| self.fields.has_address())
    }
}

impl<'a> std::ops::Deref for Record<'a> {
    type Target = OpRef<'a>;

    fn deref(&self) -> &Self::Target {
        &self.op
    }
}

/// Debug info.
impl Body {
    /// Whether a record's operand is one whose definition has been erased.
    pub fn is_erased(&self, value: Value) -> bool {
        self.defining_block(value).is_none_or(|block| block != Self::TOP && self.block_region(block).is_none())
    }

    /// Replaces the fields of a record.
    pub fn set_record_fields(&mut self, record: Op, fields: &RecordFields) {
        let others = RecordFields::others(self.context(), self.op(record).attrs());
        self.set_attrs(record, fields.attrs_beside(self.context(), others));
    }
}

/// Debug records. Each needs a location in the function of its variable; see [`Context::debug_loc`].
impl Builder<'_> {
    /// Says that a local variable lives at an address.
    pub fn declare_variable(&mut self, variable: Node, address: Value) -> Op {
        self.record(&RecordFields::new(RecordKind::Declare, variable), &[address])
    }

    /// Says that a local variable has a value from here on.
    pub fn describe_value(&mut self, variable: Node, value: Value) -> Op {
        self.record(&RecordFields::new(RecordKind::Value, variable), &[value])
    }

    /// Inserts any record.
    pub fn record(&mut self, fields: &RecordFields, operands: &[Value]) -> Op {
        let attrs = fields.attrs(self.context());
        self.insert(NewOp::new(Opcode::DebugRecord).operands(operands).attrs(attrs))
    }
}
