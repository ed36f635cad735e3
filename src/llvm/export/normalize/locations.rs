//! MLIR's locations as debug locations, and the nodes of its debug records.

use std::cell::Cell;

use rustc_hash::FxHashMap;

use super::Normalizer;
use crate::Source;
use crate::ir::debug::Record;
use crate::ir::metadata::{Class, Field, Identity, Node};
use crate::ir::{Attr, AttrData, Body, Context, DebugLoc, FilePosition, Loc, LocData, Module, Op, Str, Value};
use crate::threads::with_stack;

/// How many parts of locations and scopes a module may have us visit, and how many more for each of its ops. Aliases
/// share those parts, so a few lines of them can stand for more debug locations than memory holds.
const STEPS: usize = 1 << 18;
const STEPS_PER_OP: usize = 256;

/// A `DILocation`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub line: u32,
    pub column: u32,
    pub scope: Node,
    pub inlined_at: Option<Node>,
}

/// What the locations around a location say about it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Around {
    scope: Option<Node>,
    inlined_at: Option<Node>,
}

impl Around {
    fn function(scope: Option<Node>) -> Self {
        Self { scope, inlined_at: None }
    }

    fn at(self, line: u32, column: u32) -> Option<Place> {
        Some(Place { line, column, scope: self.scope?, inlined_at: self.inlined_at })
    }
}

pub(super) struct Locations {
    source_name: Str,
    nodes: FxHashMap<Place, Node>,
    /// Locations of more than one part, which aliases can share.
    nested: FxHashMap<(Loc, Around), Option<Place>>,
    steps_left: Cell<usize>,
}

impl Locations {
    pub(super) fn new(module: &Module) -> Self {
        Self {
            source_name: module.context().str(module.source.as_ref().map_or("", Source::name)),
            nodes: FxHashMap::default(),
            nested: FxHashMap::default(),
            steps_left: Cell::new(STEPS + STEPS_PER_OP * module.bodies.iter().map(Body::op_count).sum::<usize>()),
        }
    }

    /// False once the limit is reached. What is made from then on is wrong, and [`Self::within_limit`] fails.
    pub(super) fn step(&self) -> bool {
        self.steps_left.update(|left| left.saturating_sub(1));
        self.steps_left.get() > 0
    }

    pub(super) fn within_limit(&self) -> Result<(), String> {
        let refusal = || format!("the locations expand past the limit of {STEPS} parts and {STEPS_PER_OP} for each op");
        self.step().then_some(()).ok_or_else(refusal)
    }
}

/// The scope that a fused location states.
fn local_scope(cx: &Context, data: &LocData) -> Option<Attr> {
    let LocData::Fused(Some(attr), _) = *data else { return None };
    cx.is_local_scope(attr).then_some(attr)
}

impl Normalizer<'_> {
    pub(super) fn locate_op(&mut self, body: &mut Body, id: Op, scope: Option<Node>) {
        let op = body.op(id);
        let loc = self.locate(op.loc(), op.offset(), scope);
        body.set_loc(id, loc);
    }

    fn locate(&mut self, loc: Loc, offset: Option<u32>, scope: Option<Node>) -> Loc {
        let cx = self.cx;
        if matches!(cx.loc_data(loc), LocData::Debug(_)) {
            return loc;
        }
        // Imported code that MLIR has inlined keeps its own debug location, and only the call needs one.
        if let LocData::CallSite { callee, caller } = *cx.loc_data(loc)
            && self.is_imported(callee)
        {
            let caller = with_stack(|| self.locate(caller, None, scope));
            return cx.loc(LocData::CallSite { callee, caller });
        }
        if !matches!(cx.loc_data(loc), LocData::CallSite { .. }) && self.is_imported(loc) && self.is_wrapped(loc) {
            return loc;
        }
        self.place_of(loc, offset, scope).map_or(loc, |place| self.debug_loc(loc, place, cx.loc_fields(loc)))
    }

    /// Whether the innermost place of a location is in the general form, whatever MLIR has put around it.
    fn is_wrapped(&self, loc: Loc) -> bool {
        self.cx.frames(loc, None).first().is_some_and(|frame| frame.scope.id().spelling().is_none())
    }

    fn is_imported(&self, loc: Loc) -> bool {
        let mut is_debug = |data: &_| (!self.locations.step() || matches!(data, LocData::Debug(_))).then_some(());
        self.imported_nodes != 0 && self.cx.find_in_loc(loc, &mut is_debug).is_some()
    }

    pub(super) fn locate_phis(&mut self, body: &mut Body, scope: Option<Node>) {
        let phis: Vec<Value> = body.root().blocks().skip(1).flat_map(|block| body.block_args(block)).copied().collect();
        for phi in phis {
            if body.arg_attrs(phi) != Attr::EMPTY_DICT {
                let attrs = self.with_attachments(body.arg_attrs(phi));
                body.set_arg_attrs(phi, attrs);
            }
            if body.arg_loc(phi) != Loc::NONE {
                let loc = self.locate(body.arg_loc(phi), None, scope);
                body.set_arg_loc(phi, loc);
            }
        }
    }

    /// LLVM has no record without a location, so such an op goes.
    pub(super) fn record(&mut self, body: &mut Body, id: Op, function: Option<Node>) {
        let (cx, op) = (self.cx, body.op(id));
        let Some(fields) = Record::of(op).map(Record::fields) else { return };
        if fields.subject.spelling().is_none() {
            self.locate_op(body, id, function);
        } else if let Some(place) = self.place_of_record(op, function) {
            body.set_loc(id, self.debug_loc(op.loc(), place, cx.loc_fields(op.loc())));
        } else {
            return body.erase_op(id);
        }
        let numbered = fields.map_nodes(|node| self.numbered(node));
        if numbered != fields {
            body.set_record_fields(id, &numbered);
        }
    }

    fn place_of_record(&mut self, op: crate::ir::OpRef<'_>, function: Option<Node>) -> Option<Place> {
        let cx = self.cx;
        if matches!(cx.loc_data(op.loc()), LocData::Debug(_)) {
            return None;
        }
        let mut scope_in = |data: &_| if self.locations.step() { local_scope(cx, data).map(Some) } else { Some(None) };
        let scope = cx
            .find_in_loc(op.loc(), &mut scope_in)
            .flatten()
            .and_then(|scope| self.translate(scope).as_node())
            .or(function);
        self.place_of(op.loc(), op.offset(), function).and(self.place_of(op.loc(), op.offset(), scope))
    }

    /// The start or end of a loop, which counts only if it states its scope.
    pub(super) fn loop_location(&mut self, attr: Attr) -> Option<Field> {
        let AttrData::Loc(loc) = *self.cx.attr_data(attr) else { return None };
        local_scope(self.cx, self.cx.loc_data(loc))?;
        let place = self.place(loc, Around::function(None));
        Some(place.map_or(Field::Null, |place| Field::Node(self.location_node(place))))
    }

    fn debug_loc(&self, old: Loc, place: Place, extra: Attr) -> Loc {
        let file = self.cx.file_position(old).map_or(self.locations.source_name, |position| position.file);
        let position = FilePosition { file, line: place.line, column: place.column };
        self.cx.loc(LocData::Debug(DebugLoc { position, scope: place.scope, inlined_at: place.inlined_at, extra }))
    }

    /// Whatever states no location is at its `offset` in the text.
    fn place_of(&mut self, loc: Loc, offset: Option<u32>, scope: Option<Node>) -> Option<Place> {
        if loc != Loc::NONE {
            return self.place(loc, Around::function(scope));
        }
        let (line, column) = scope.and(self.source)?.line_and_column(offset?);
        Around::function(scope).at(line, column)
    }

    fn place(&mut self, loc: Loc, around: Around) -> Option<Place> {
        match self.cx.loc_data(loc) {
            _ if !self.locations.step() => None,
            LocData::Implicit | LocData::Unknown => None,
            &LocData::Debug(DebugLoc { position, scope, inlined_at, .. }) => {
                Around { scope: Some(scope), inlined_at: inlined_at.or(around.inlined_at) }
                    .at(position.line, position.column)
            }
            LocData::File(start) | LocData::Range { start, .. } => around.at(start.line, start.column),
            data @ LocData::Fused(_, parts) if matches!(**parts, [only] if self.is_plain(only)) => {
                let around = self.inside(data, around);
                self.place(parts[0], around)
            }
            data => self.locations.nested.get(&(loc, around)).copied().unwrap_or_else(|| {
                let place = with_stack(|| self.nested_place(data, around));
                self.locations.nested.insert((loc, around), place);
                place
            }),
        }
    }

    fn is_plain(&self, loc: Loc) -> bool {
        matches!(self.cx.loc_data(loc), LocData::File(_))
    }

    fn inside(&mut self, fused: &LocData, around: Around) -> Around {
        let stated = local_scope(self.cx, fused).and_then(|scope| self.translate(scope).as_node());
        Around { scope: stated.or(around.scope), ..around }
    }

    fn nested_place(&mut self, data: &LocData, around: Around) -> Option<Place> {
        match *data {
            LocData::Name(_, inner) => self.place(inner, around),
            LocData::CallSite { callee, caller } => {
                let caller = self.place(caller, around).or_else(|| Some(self.place_at(around.inlined_at?)))?;
                let inlined = Around { scope: None, inlined_at: Some(self.location_node(caller)) };
                self.place(callee, inlined).or(Some(caller))
            }
            LocData::Fused(_, ref parts) => {
                let around = self.inside(data, around);
                let first = self.place(*parts.first()?, around)?;
                parts[1..].iter().try_fold(first, |merged, &part| {
                    let next = self.place(part, around)?;
                    Some(self.merge(merged, next))
                })
            }
            _ => None,
        }
    }

    pub(super) fn location_node(&mut self, place: Place) -> Node {
        *self.locations.nodes.entry(place).or_insert_with(|| {
            let fields = [
                ("line", Field::scalar(self.cx, place.line.into())),
                ("column", Field::scalar(self.cx, place.column.into())),
                ("scope", Field::Node(place.scope)),
                ("inlinedAt", place.inlined_at.map_or(Field::Null, Field::Node)),
            ];
            self.table.push_named(Class::Location, Identity::Uniqued, &fields)
        })
    }

    /// The inverse of [`Self::location_node`].
    pub(super) fn place_at(&self, node: Node) -> Place {
        let number = |name| self.table.get(node, name).as_scalar(self.cx).unwrap_or(0) as u32;
        Place {
            line: number("line"),
            column: number("column"),
            scope: self.table.get(node, "scope").as_node().expect("a location has a scope"),
            inlined_at: self.table.get(node, "inlinedAt").as_node(),
        }
    }
}
