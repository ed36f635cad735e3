//! The nodes of a context.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use super::{Class, Field, Identity, Node, Origin, Table};
use crate::ir::{Attr, AttrData, Context, Module};

/// The identities of the `distinct` attributes that are added count from here, until the module is written.
const FIRST_ADDED_IDENTITY: u64 = 0xD157 << 48;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Row {
    pub class: Class,
    pub identity: Identity,
    pub fields: Vec<Field>,
}

#[derive(Default)]
pub(crate) struct Store {
    /// What the module's reader has read.
    numbered: OnceLock<Arc<Table>>,
    /// A node that is only reserved has no row yet.
    added: boxcar::Vec<OnceLock<Row>>,
    uniqued: Mutex<FxHashMap<Row, Node>>,
    /// MLIR's recursive attributes, by their `recId`.
    recursive: Mutex<FxHashMap<Attr, Attr>>,
    added_identities: AtomicU64,
}

impl Store {
    #[inline]
    pub(super) fn row(&self, node: Node) -> Option<(Class, Identity, &[Field])> {
        match node.origin() {
            Origin::Numbered => {
                let table = self.numbered.get().filter(|table| table.contains(node))?;
                Some((table.class(node), table.identity(node), table.fields(node)))
            }
            Origin::Added(index) => self.added.get(index)?.get().map(|row| (row.class, row.identity, &row.fields[..])),
            Origin::Spelled(_) => None,
        }
    }

    pub(super) fn add(&self, row: Row) -> Node {
        let push = |row: Row| Node::added(self.added.push(row.into()));
        if row.identity == Identity::Distinct {
            return push(row);
        }
        let mut uniqued = self.uniqued.lock().unwrap_or_else(PoisonError::into_inner);
        *uniqued.entry(row).or_insert_with_key(|row| push(row.clone()))
    }

    pub(super) fn define(&self, node: Node, row: Row) {
        let is_set = matches!(node.origin(), Origin::Added(index) if self.added[index].set(row).is_ok());
        assert!(is_set, "only a node from `Context::reserve_node` can be defined, and only once");
    }

    /// The attribute that `id` stands for: the first that was `offered`, since MLIR makes them all equivalent.
    pub(super) fn recursive(&self, id: Attr, offered: Option<Attr>) -> Option<Attr> {
        let mut known = self.recursive.lock().unwrap_or_else(PoisonError::into_inner);
        match offered {
            Some(attr) => Some(*known.entry(id).or_insert(attr)),
            None => known.get(&id).copied(),
        }
    }

    /// Whether anything has been added that a writer must number.
    pub(crate) fn has_additions(&self) -> bool {
        !self.added.is_empty() || self.added_identities.load(Ordering::Relaxed) != 0
    }

    pub(super) fn is_added_identity(&self, identity: u64) -> bool {
        identity.wrapping_sub(FIRST_ADDED_IDENTITY) < self.added_identities.load(Ordering::Relaxed)
    }
}

/// Adding metadata.
impl Context {
    /// A node that others can refer to before [`NewNode::define`](super::NewNode::define) says what it is. That is
    /// how to make a cycle.
    pub fn reserve_node(&self) -> Node {
        Node::added(self.nodes().added.push(OnceLock::new()))
    }

    /// `distinct[…]<>`: an attribute unlike any other, such as the `id` of an alias scope.
    pub fn distinct_attr(&self) -> Attr {
        let count = self.nodes().added_identities.fetch_add(1, Ordering::Relaxed);
        self.attr(AttrData::Distinct(FIRST_ADDED_IDENTITY + count, Attr::UNIT))
    }
}

impl Module {
    /// Gives a new module the nodes that its reader has read.
    pub(crate) fn set_metadata(&mut self, table: Table) {
        self.metadata = Arc::new(table);
        let is_first = self.context().nodes().numbered.set(Arc::clone(&self.metadata)).is_ok();
        assert!(is_first, "a context has one table of nodes");
    }
}
