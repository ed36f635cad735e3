//! Keeping debug info and other metadata true of code that has been copied.

mod inlined;
mod nodes;

use rustc_hash::FxHashMap;

use self::inlined::Site;
use super::{Record, RecordKind};
use crate::ir::metadata::{Class, Node, NodeRef, Rewrite, spelled};
use crate::ir::{Attr, AttrData, Body, Context, Entries, Loc, LocData, Op, OpRef, Value, key};
use crate::threads::with_stack;

/// The kinds of attachment whose nodes belong to one copy of the code.
const OWNED_KINDS: [&[u8]; 5] = [b"dbg", b"llvm.loop", b"DIAssignID", b"alias.scope", b"noalias"];

enum Purpose {
    Inlining(Site),
    /// A new function, for the one with this subprogram.
    Function(Option<Node>),
    /// More code in the same function.
    Duplicate,
}

/// Gives one copy of some code the metadata that it needs where it now is.
///
/// Loops get IDs of their own, and so do tracked assignments and alias scopes. The constructors say what else changes.
/// Use one copier for all the ops of a copy, since they share those.
pub struct Copier {
    cx: Context,
    purpose: Purpose,
    /// The name of a function that is made from a part of another.
    outlined: Option<String>,
    /// The scopes that get a copy, if not all do.
    declared_scopes: Option<Vec<Attr>>,
    nodes: FxHashMap<Node, Node>,
    attrs: FxHashMap<Attr, Attr>,
    op_attrs: FxHashMap<Attr, Attr>,
    locs: FxHashMap<Loc, Loc>,
}

impl Copier {
    /// For the code of the function `callee`, in place of `call`. Each location becomes one that is inlined at the call.
    pub fn for_inlining(call: OpRef<'_>, callee: OpRef<'_>) -> Self {
        Self::new(call.context(), Purpose::Inlining(Site::new(call, callee.subprogram().map(NodeRef::id))))
    }

    /// For a copy of a whole function. It gets a subprogram of its own, with its own blocks and variables.
    pub fn for_function(original: OpRef<'_>) -> Self {
        Self::new(original.context(), Purpose::Function(original.subprogram().map(NodeRef::id)))
    }

    /// For code of the function with `subprogram` that becomes a local function, `name`. That must be given the new
    /// [subprogram](Self::subprogram).
    pub fn for_outlining(cx: &Context, subprogram: Node, name: &str) -> Self {
        let copier = Self::new(cx, Purpose::Function(Some(subprogram)));
        Self { outlined: Some(name.into()), declared_scopes: Some(Vec::new()), ..copier }
    }

    /// The subprogram of the new function, if the copy is one and has debug info.
    pub fn subprogram(&mut self) -> Option<Node> {
        let Purpose::Function(original) = self.purpose else { return None };
        original.map(|node| self.node(node))
    }

    /// For a second copy of `originals` in their own function, as when a loop is unrolled. Of the alias scopes, only
    /// those that these ops declare are new.
    pub fn for_duplicate<'a>(cx: &Context, originals: impl IntoIterator<Item = OpRef<'a>>) -> Self {
        let mut scopes = Vec::new();
        for op in originals.into_iter().flat_map(OpRef::walk).filter(|op| nodes::declares_scope(*op)) {
            scopes.extend(nodes::declared_scopes(op));
        }
        scopes.sort_unstable();
        Self { declared_scopes: Some(scopes), ..Self::new(cx, Purpose::Duplicate) }
    }

    fn new(cx: &Context, purpose: Purpose) -> Self {
        let (nodes, attrs, op_attrs, locs) = Default::default();
        Self { cx: cx.clone(), purpose, outlined: None, declared_scopes: None, nodes, attrs, op_attrs, locs }
    }

    /// Adapts a copied op and everything inside it. A debug record that can have no location is erased.
    pub fn adapt_op(&mut self, body: &mut Body, op: Op) {
        for op in body.op(op).walk().map(OpRef::id).collect::<Vec<_>>() {
            for arg in body.op(op).all_block_args() {
                self.adapt_arg(body, arg);
            }
            if let Some(record) = Record::of(body.op(op)) {
                if matches!(&self.purpose, Purpose::Inlining(site) if !site.keeps_record(&self.cx, record.loc())) {
                    body.erase_op(op);
                    continue;
                }
                let fields = record.fields();
                let mut new = super::RecordFields { subject: self.node(fields.subject), ..fields };
                if let RecordKind::Assign(assignment) = &mut new.kind {
                    assignment.id = self.node(assignment.id);
                }
                if new != fields {
                    body.set_record_fields(op, &new);
                }
            } else {
                let attrs = self.op_attrs(body.op(op));
                body.set_attrs(op, attrs);
            }
            let loc = self.location(body.op(op).loc());
            body.set_loc(op, loc);
        }
    }

    /// Adapts the argument of a copied block that is inside no op that is adapted.
    pub fn adapt_arg(&mut self, body: &mut Body, arg: Value) {
        let (attrs, loc) = (self.dict(body.arg_attrs(arg)), self.location(body.arg_loc(arg)));
        body.set_arg_attrs(arg, attrs);
        body.set_arg_loc(arg, loc);
    }

    /// What a location of the original becomes.
    pub fn location(&mut self, loc: Loc) -> Loc {
        Rewrite::loc(self, loc)
    }

    fn op_attrs(&mut self, op: OpRef<'_>) -> Attr {
        let attrs = self.dict(op.attrs());
        match op.attr(key::RT_METADATA_ARGS).filter(|_| nodes::declares_scope(op)) {
            Some(list) => {
                let list = self.attr(list);
                self.cx.with_entry(attrs, key::RT_METADATA_ARGS, Some(list))
            }
            None => attrs,
        }
    }

    /// The attributes of an op or an argument.
    fn dict(&mut self, old: Attr) -> Attr {
        if let Some(known) = self.op_attrs.get(&old).copied().or((old == Attr::EMPTY_DICT).then_some(old)) {
            return known;
        }
        let (cx, mut new) = (self.cx.clone(), old);
        for &(name, value) in cx.entries(old) {
            let copy = match cx.bytes(name) {
                b"rt.md" => self.attachments(value),
                b"alias_scopes" | b"noalias_scopes" | b"scope" | b"loop_annotation" => self.attr(value),
                _ => continue,
            };
            if copy != value {
                new = cx.with_entry(new, name, Some(copy));
            }
        }
        *self.op_attrs.entry(old).or_insert(new)
    }

    fn attachments(&mut self, old: Attr) -> Attr {
        let (cx, mut new) = (self.cx.clone(), old);
        for &(kind, nodes) in cx.entries(old).iter().filter(|entry| OWNED_KINDS.contains(&cx.bytes(entry.0))) {
            new = cx.with_entry(new, kind, Some(self.attr(nodes)));
        }
        new
    }

    /// The copy of one of MLIR's attributes.
    fn new_attr(&mut self, cx: &Context, attr: Attr) -> Attr {
        let has_identity =
            || cx.entry(attr, key::ID).is_some_and(|id| matches!(cx.attr_data(id), AttrData::Distinct(..)));
        match (cx.dialect_attr_name(attr), spelled::class_of(cx, attr)) {
            (Some("llvm.alias_scope" | "llvm.alias_scope_domain"), _) if !self.copies_scope(attr) => attr,
            (Some("llvm.alias_scope" | "llvm.alias_scope_domain"), _) if has_identity() => {
                nodes::with_param(cx, self.attr_parts(cx, attr), "id", Some(cx.distinct_attr()))
            }
            (Some("llvm.loop_annotation"), _) => self.loop_annotation(cx, attr),
            (_, Some(Class::Subprogram)) => self.spelled_subprogram(cx, attr),
            (_, Some(class)) if !nodes::is_local(class) => attr,
            _ => self.attr_parts(cx, attr),
        }
    }

    /// Each end of a loop must be a location that is fused with a scope.
    fn loop_annotation(&mut self, cx: &Context, attr: Attr) -> Attr {
        let (Purpose::Inlining(site), AttrData::Dialect(name, old)) = (&self.purpose, cx.attr_data(attr)) else {
            return self.attr_parts(cx, attr);
        };
        let (is_located, mut params) = (site.node.is_some(), Entries::new());
        for &(param, value) in old {
            let AttrData::Loc(end) = *cx.attr_data(value) else {
                params.push((param, self.attr(value)));
                continue;
            };
            if let (true, &LocData::Fused(scope, _)) = (is_located, cx.loc_data(end)) {
                params.push((param, cx.attr(AttrData::Loc(cx.fused_loc(scope, &[self.location(end)])))));
            }
        }
        cx.attr(AttrData::Dialect(*name, params))
    }

    /// MLIR may spell one subprogram in several ways, with one `id`.
    fn spelled_subprogram(&mut self, cx: &Context, attr: Attr) -> Attr {
        let Purpose::Function(Some(original)) = self.purpose else { return attr };
        let Some(original) = original.spelling() else { return attr };
        if attr == original {
            let copy = nodes::with_param(cx, attr, "id", Some(cx.distinct_attr()));
            let Some(name) = self.outlined.as_ref().map(|name| cx.string_attr(name)) else { return copy };
            let flags = cx.keyword_attr(nodes::outlined_flags(cx.node(Node::spelled(attr))));
            let changes = [
                ("name", Some(name)),
                ("linkageName", Some(name)),
                ("subprogramFlags", Some(flags)),
                ("retainedNodes", None),
            ];
            return changes.into_iter().fold(copy, |copy, (param, value)| nodes::with_param(cx, copy, param, value));
        }
        let id = cx.entry(attr, key::ID);
        if id.is_some() && id == cx.entry(original, key::ID) { self.attr(original) } else { attr }
    }

    fn copies_scope(&self, scope: Attr) -> bool {
        self.declared_scopes.as_ref().is_none_or(|declared| declared.binary_search(&scope).is_ok())
    }
}

impl Rewrite for Copier {
    fn node(&mut self, node: Node) -> Node {
        match (self.nodes.get(&node), node.spelling()) {
            (Some(&known), _) => known,
            (_, Some(attr)) => Node::spelled(self.attr(attr)),
            _ => with_stack(|| self.copy_node(node)),
        }
    }

    fn attr(&mut self, attr: Attr) -> Attr {
        let new = self.attrs.get(&attr).copied().unwrap_or_else(|| self.new_attr(&self.cx.clone(), attr));
        *self.attrs.entry(attr).or_insert(new)
    }

    fn loc(&mut self, loc: Loc) -> Loc {
        if let Some(&known) = self.locs.get(&loc) {
            return known;
        }
        let cx = self.cx.clone();
        let new = match (&self.purpose, cx.loc_data(loc)) {
            (Purpose::Duplicate, _) => return loc,
            (Purpose::Function(_), _) => self.loc_parts(&cx, loc),
            (Purpose::Inlining(site), &LocData::Debug(debug)) if site.node.is_some() => {
                let inlined_at = self.inlined_at(debug.inlined_at);
                let extra = cx.with_entry(debug.extra, key::NODE, None);
                cx.loc(LocData::Debug(crate::ir::DebugLoc { inlined_at, extra, ..debug }))
            }
            (Purpose::Inlining(site), _) => site.other_location(&cx, loc),
        };
        *self.locs.entry(loc).or_insert(new)
    }
}
