//! What a `dbg.declare` says about its variable, in MLIR's attributes or in the metadata table.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::ir::metadata::dwarf;
use crate::ir::metadata::{Class, Field, Identity, Metadata, Node};
use crate::ir::{Attr, Body, Loc, Op, OpRef, Opcode, Type};

const DEREF: u64 = 6;
const FRAGMENT: u64 = 4096;

/// Typedefs and qualifiers are followed this far, since damaged metadata may have a cycle of them.
const MAX_TYPE_DEPTH: usize = 64;

fn node_field(record: OpRef<'_>, name: &str, metadata: &Metadata) -> Option<Node> {
    let cx = record.context();
    cx.as_node(cx.entry(cx.loc_fields(record.loc()), name)?).filter(|&node| metadata.contains(node))
}

/// Whether an op is a declaration, in either of its forms.
pub(super) fn is_declaration(op: OpRef<'_>) -> bool {
    let cx = op.context();
    let kind = || cx.as_bytes(cx.entry(cx.loc_fields(op.loc()), "kind")?);
    op.opcode() == Opcode::DbgDeclare || kind() == Some(b"declare")
}

/// The attributes and location for another record of a declared variable, whose opcode then decides its kind.
pub(crate) fn template(declaration: OpRef<'_>) -> (Attr, Loc) {
    let (cx, loc) = (declaration.context(), declaration.loc());
    (declaration.attrs(), cx.with_loc_fields(loc, cx.with_entry(cx.loc_fields(loc), "kind", None)))
}

/// The DWARF operations of a record, each followed by its arguments.
fn expression(record: OpRef<'_>, metadata: &Metadata) -> Option<Vec<u64>> {
    let cx = record.context();
    if let Some(node) = node_field(record, "expr", metadata) {
        return metadata.fields(node).iter().map(|element| element.as_scalar(cx)).collect();
    }
    let list = |attr, name| cx.entry(attr, name).map_or(&[][..], |list| cx.items(list));
    let operations = record.attr("locationExpr").map_or(&[][..], |expression| list(expression, "operations"));
    let elements = operations
        .iter()
        .flat_map(|&it| cx.entry(it, "opcode").into_iter().chain(list(it, "arguments").iter().copied()));
    let named = |element| Some(dwarf::OPERATION.value(cx.as_bytes(element)?)? as u64);
    elements.map(|element| cx.as_u64(element).or_else(|| named(element))).collect()
}

/// Whether a declaration stays true as a record of the values that its slot holds.
pub(crate) fn describes_value(declaration: OpRef<'_>, metadata: &Metadata) -> bool {
    matches!(
        expression(declaration, metadata).as_deref(),
        Some([] | [DEREF] | [FRAGMENT, _, _] | [DEREF, FRAGMENT, _, _])
    )
}

fn variable_bits(declaration: OpRef<'_>, metadata: &Metadata) -> Option<u64> {
    let cx = declaration.context();
    let is_stated = |&bits: &u64| bits != 0;
    if let Some(variable) = node_field(declaration, "var", metadata) {
        let follow = |node, name| metadata.get(node, name).as_node().filter(|&node| metadata.contains(node));
        let types = std::iter::successors(follow(variable, "type"), |&ty| follow(ty, "baseType"));
        return types.take(MAX_TYPE_DEPTH).filter_map(|ty| metadata.get(ty, "size").as_scalar(cx)).find(is_stated);
    }
    let types = std::iter::successors(cx.entry(declaration.attr("varInfo")?, "type"), |&ty| cx.entry(ty, "baseType"));
    types.filter_map(|ty| cx.as_u64(cx.entry(ty, "sizeInBits")?)).find(is_stated)
}

/// The bits of a variable that a declared slot holds, from its start on.
pub(crate) struct Extent {
    bits: Range<u64>,
    is_whole: bool,
}

/// The part of a variable that a piece of its slot holds.
pub(crate) enum Part {
    Whole,
    Fragment(Range<u64>),
}

impl Extent {
    /// `None` if the variable's size is unknown, or if the slot holds it in a roundabout way.
    fn of(declaration: OpRef<'_>, metadata: &Metadata) -> Option<Self> {
        match *expression(declaration, metadata)? {
            [] => Some(Self { bits: 0..variable_bits(declaration, metadata)?, is_whole: true }),
            [FRAGMENT, start, len] => Some(Self { bits: start..start.checked_add(len)?, is_whole: false }),
            _ => None,
        }
    }

    pub(crate) fn part(&self, bytes: &Range<u64>) -> Option<Part> {
        let at = |byte: u64| self.bits.start.saturating_add(byte.saturating_mul(8)).min(self.bits.end);
        let bits = at(bytes.start)..at(bytes.end);
        (!bits.is_empty()).then(|| if self.is_whole && bits == self.bits { Part::Whole } else { Part::Fragment(bits) })
    }
}

/// The fragments of one body that need a node. Bodies change in parallel, so the table gets the nodes afterwards.
#[derive(Default)]
pub(crate) struct Fragments(FxHashMap<Op, Range<u64>>);

impl Fragments {
    /// As [`Extent::of`], also for a declaration that still waits for its node.
    pub(crate) fn extent(&self, declaration: OpRef<'_>, metadata: &Metadata) -> Option<Extent> {
        let waiting = self.0.get(&declaration.id()).map(|bits| Extent { bits: bits.clone(), is_whole: false });
        waiting.or_else(|| Extent::of(declaration, metadata))
    }

    /// Makes a record describe only these bits of its variable.
    pub(crate) fn narrow(&mut self, body: &mut Body, record: Op, bits: Range<u64>) {
        let cx = body.context();
        if cx.entry(cx.loc_fields(body.op(record).loc()), "var").is_some() {
            self.0.insert(record, bits);
            return;
        }
        let number = |number: u64| cx.int_attr(Type::I64, number as i64);
        let params = [
            ("opcode", cx.keyword_attr("DW_OP_LLVM_fragment")),
            ("arguments", cx.array_attr([bits.start, bits.end - bits.start].map(number))),
        ];
        let operations = cx.array_attr([cx.dialect_attr("llvm.di_expression_elem", params)]);
        let expression = cx.dialect_attr("llvm.di_expression", [("operations", operations)]);
        body.set_attr(record, "locationExpr", Some(expression));
    }

    pub(crate) fn add_nodes(
        self,
        body: &mut Body,
        metadata: &mut Metadata,
        nodes: &mut FxHashMap<Range<u64>, Node>,
    ) {
        let cx = body.context().clone();
        let mut records: Vec<_> = self.0.into_iter().filter(|&(record, _)| body.op(record).block().is_some()).collect();
        records.sort_unstable_by_key(|&(record, _)| record);
        for (record, bits) in records {
            let elements =
                [FRAGMENT, bits.start, bits.end - bits.start].map(|element| Field::some_scalar(&cx, element));
            let node =
                *nodes.entry(bits).or_insert_with(|| metadata.push(Class::Expression, Identity::Uniqued, elements));
            let loc = body.op(record).loc();
            let fields = cx.with_entry(cx.loc_fields(loc), "expr", Some(cx.node_attr(node)));
            body.set_loc(record, cx.with_loc_fields(loc, fields));
        }
    }
}
