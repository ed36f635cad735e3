//! Loop IDs as `#llvm.loop_annotation`.

use super::Speller;
use super::nodes::Params;
use crate::ir::def::shape::Holds;
use crate::ir::metadata::{Class, Field, Node, NodeRef};
use crate::ir::{Attr, AttrData, Type};
use crate::llvm::loop_hints::{self, Hint};

const ANNOTATION: &str = "llvm.loop_annotation";

impl Speller<'_> {
    /// For one group, or a list of them.
    pub(super) fn access_groups(&mut self, groups: Node) -> Attr {
        let listed = self.cx.node(groups).operands();
        self.group_list(if listed.is_empty() { vec![Field::Node(groups)] } else { listed })
    }

    fn group_list(&mut self, groups: Vec<Field>) -> Attr {
        let (cx, mut attrs) = (self.cx, Vec::new());
        for group in groups.into_iter().filter_map(Field::as_node) {
            let new = || Some(cx.dialect_attr("llvm.access_group", [("id", cx.distinct_attr())]));
            attrs.extend(*self.distinct.entry(group).or_insert_with(new));
        }
        cx.array_attr(attrs)
    }

    pub(super) fn loop_annotation(&mut self, id: Node) -> Option<Attr> {
        if let Some(&known) = self.distinct.get(&id) {
            return known;
        }
        self.distinct.insert(id, None);
        let parts: Vec<_> = self.cx.node(id).operands().into_iter().filter(|&part| part != Field::Node(id)).collect();
        let annotation = crate::llvm::with_stack(|| self.annotation_of(&parts));
        self.distinct.insert(id, annotation);
        annotation
    }

    fn annotation_of(&mut self, parts: &[Field]) -> Option<Attr> {
        let cx = self.cx;
        // Each parameter, with the group that it is in.
        let mut found: Vec<(Option<&str>, &'static str, Attr)> = Vec::new();
        let mut ends = ["startLoc", "endLoc"].into_iter();
        for part in parts.iter().filter_map(|part| Some(cx.node(part.as_node()?))) {
            let param = match part.class() {
                Class::Location => ends.next().zip(self.loop_end(part)).map(|(name, end)| (None, name, end)),
                _ => self.hint(part),
            };
            match param {
                Some(param) => found.push(param),
                None => self.lose("loop hints", ""),
            }
        }
        let in_group = |group| found.iter().filter(move |it| it.0 == group).map(|it| (it.1, it.2));
        let mut params: Params = in_group(None).collect();
        for parameter in cx.registry().attribute(ANNOTATION.as_bytes())?.parameters {
            let members: Params = in_group(Some(parameter.name)).collect();
            if let (Holds::Of(name), [_, ..]) = (parameter.holds, &members[..]) {
                params.push((parameter.name, self.in_order(name, &members)?));
            }
        }
        self.in_order(ANNOTATION, &params).filter(|_| !params.is_empty())
    }

    /// An attribute with its parameters in the order of its definition.
    fn in_order(&self, name: &str, params: &Params) -> Option<Attr> {
        let wanted = self.cx.registry().attribute(name.as_bytes())?.parameters.iter();
        Some(
            self.cx.dialect_attr(name, wanted.filter_map(|it| params.iter().copied().find(|param| param.0 == it.name))),
        )
    }

    /// MLIR wants it fused with its scope, even if it is inlined.
    fn loop_end(&mut self, location: NodeRef<'_>) -> Option<Attr> {
        let mut loc = self.location_node(location.id())?;
        if location.node("inlinedAt").is_some() {
            loc = self.cx.fused_loc(Some(self.attr(location.scope()?)?), &[loc]);
        }
        Some(self.cx.attr(AttrData::Loc(loc)))
    }

    fn hint(&mut self, hint: NodeRef<'_>) -> Option<(Option<&'static str>, &'static str, Attr)> {
        let (cx, operands) = (self.cx, hint.operands());
        let [Field::String(name), ref arguments @ ..] = operands[..] else { return None };
        let name = cx.bytes(name).strip_prefix(b"llvm.")?;
        if name == loop_hints::PARALLEL_ACCESSES.as_bytes() {
            return (!arguments.is_empty()).then(|| (None, "parallelAccesses", self.group_list(arguments.to_vec())));
        }
        let truth = |is_true| if is_true { Attr::TRUE } else { Attr::FALSE };
        let number = arguments.first().and_then(|first| first.as_scalar(cx));
        for (group, &(param, start, kind)) in loop_hints::all() {
            let value = match (name.strip_prefix(start.as_bytes()), kind) {
                (Some(b""), Hint::Flag) => truth(number != Some(0)),
                (Some(end @ (b".disable" | b".enable")), Hint::EitherWay) => truth(end == b".disable"),
                (Some(b""), Hint::Truth) => truth(number != Some(0)),
                (Some(b""), Hint::Negated) => truth(number == Some(0)),
                (Some(b""), Hint::I32) if param == "isVectorized" => truth(number != Some(0)),
                (Some(b""), Hint::I32) => cx.int_attr(Type::I32, number? as i64),
                (Some(b""), Hint::Followup) => self.followup(arguments)?,
                _ => continue,
            };
            return Some((group, param, value));
        }
        None
    }

    /// LLVM takes either a loop ID or its hints.
    fn followup(&mut self, arguments: &[Field]) -> Option<Attr> {
        match *arguments {
            [Field::Node(id)] if self.cx.node(id).is_distinct() => self.loop_annotation(id),
            _ => self.annotation_of(arguments),
        }
    }
}
