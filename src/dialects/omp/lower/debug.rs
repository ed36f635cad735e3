//! Debug info for lowered constructs.
//!
//! Flang describes a private copy with the variable of its original. A debugger can tell them apart only if each is in
//! a scope of its own, so an outlined region gets a subprogram, and any other with such copies a lexical block.

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::Lowerer;
use crate::dialects::omp::Omp;
use crate::dialects::omp::structure::{ancestors, is_loop_wrapper};
use crate::ir::debug::{Copier, Record, RecordFields, RecordKind};
use crate::ir::metadata::Node;
use crate::ir::{Attr, AttrData, Block, Body, Context, Loc, LocData, Op, OpRef, Type, Value};

/// Where the function has said that a variable lives, so far.
#[derive(Default)]
struct Declarations(FxHashMap<Value, Declaration>);

#[derive(Clone, Copy)]
struct Declaration {
    fields: RecordFields,
    loc: Loc,
    subprogram: Option<Node>,
}

fn declaration(op: OpRef<'_>) -> Option<Record<'_>> {
    Record::of(op).filter(|record| record.kind() == RecordKind::Declare)
}

/// The variables that some ops describe.
pub(super) fn described_by(body: &Body, ops: &[Op]) -> FxHashSet<Node> {
    ops.iter().filter_map(|&op| Record::of(body.op(op))).map(|record| record.fields().subject).collect()
}

/// Gives a function that was made for `construct` a copy of the subprogram that its code comes from.
pub(super) fn adopt(function: &mut Body, original: Option<Node>, construct: OpRef<'_>) {
    let (cx, root) = (construct.context(), function.root().id());
    let (Some(original), Some(name)) = (original, function.root().symbol_name()) else { return };
    let mut copier = Copier::for_outlining(cx, original, &cx.text(name));
    copier.adapt_op(function, root);
    function.set_subprogram(copier.subprogram().expect("the copy is a function"));
}

/// One of MLIR's local variables, in another scope and no longer a parameter.
fn moved_to(cx: &Context, variable: Attr, scope: Attr) -> Attr {
    let AttrData::Dialect(name, parameters) = cx.attr_data(variable) else { return variable };
    let kept = parameters.iter().filter(|parameter| cx.bytes(parameter.0) != b"arg");
    let moved = kept.map(|&(key, value)| (key, if cx.bytes(key) == b"scope" { scope } else { value }));
    cx.attr(AttrData::Dialect(*name, moved.collect()))
}

impl Lowerer<'_> {
    pub fn prepare_debug_info(&mut self) {
        let opcode = self.this().opcode();
        if let Some((_, loc)) = self.own_subprogram() {
            self.set_loc(loc);
        } else if is_loop_wrapper(opcode) || matches!(opcode, Omp::Single | Omp::Sections) {
            self.open_lexical_block();
        }
    }

    /// Flang gives a target region a subprogram, in its location. Gives that, and the location without it.
    fn own_subprogram(&self) -> Option<(Node, Loc)> {
        let (cx, this) = (self.cx, self.this());
        let LocData::Fused(Some(attr), _) = *cx.loc_data(this.loc()) else { return None };
        let is_own = this.opcode() == Omp::Target && cx.subprogram_in(this.loc()) == Some(attr);
        let node = cx.as_node(attr).filter(|&node| is_own && Some(node) != self.frame.subprogram)?;
        Some((node, cx.file_position(this.loc()).map_or(Loc::UNKNOWN, |place| cx.loc(LocData::File(place)))))
    }

    pub fn take_own_subprogram(&mut self) -> Option<Node> {
        let ((subprogram, loc), current) = (self.own_subprogram()?, self.current);
        self.body().set_loc(current, loc);
        Some(subprogram)
    }

    /// Puts the current op's code, and the variables that are declared there, in a block.
    fn open_lexical_block(&mut self) -> Option<()> {
        let (cx, this, function) = (self.cx, self.this(), Some(self.frame.subprogram?));
        let only_frame =
            |loc| Some(cx.frames(loc, function)).filter(|frames| frames.len() == 1).map(|frames| frames[0]);
        let start = only_frame(this.loc())?;
        let (outer, spelled) = (start.scope.id(), start.scope.id().spelling()?);
        let declared = this.walk().filter_map(declaration).map(Record::subject);
        let local: FxHashSet<_> =
            declared.filter(|it| it.scope().is_some_and(|scope| scope.id() == outer)).map(|it| it.id()).collect();
        if local.is_empty() {
            return None;
        }
        let is_in_target =
            |op| ancestors(op).take_while(|it| it.id() != this.id()).any(|it| it.opcode() == Omp::Target);
        let ops: Vec<_> = this.walk().skip(1).filter(|&op| !is_in_target(op)).map(OpRef::id).collect();
        let place = [("line", start.line), ("column", start.column)]
            .map(|(name, at)| (name, cx.int_attr(Type::I64, at.into())));
        let file = cx.entry(spelled, "file").map(|file| ("file", file));
        let block = cx.dialect_attr("llvm.di_lexical_block", [("scope", spelled)].into_iter().chain(file).chain(place));
        let (body, scope) = (self.body(), cx.as_node(block)?);
        for op in ops {
            if let Some(frame) = only_frame(body.op(op).loc()).filter(|frame| frame.scope.id() == outer) {
                body.set_loc(op, cx.debug_loc(scope, frame.line, frame.column));
            }
            if let Some(mut fields) =
                Record::of(body.op(op)).map(Record::fields).filter(|it| local.contains(&it.subject))
            {
                fields.subject = cx.as_node(moved_to(cx, fields.subject.spelling()?, block))?;
                body.set_record_fields(op, &fields);
            }
        }
        Some(())
    }

    pub fn note_declarations(&mut self, block: Block) {
        if self.frame.subprogram.is_some() {
            for op in self.read().ops(block).map(OpRef::id).collect::<Vec<_>>() {
                self.note_declaration(op);
            }
        }
    }

    pub fn note_declaration(&mut self, op: Op) {
        let Some(record) = declaration(self.read().op(op)) else { return };
        let &[address] = record.values() else { return };
        let noted = Declaration { fields: record.fields(), loc: record.loc(), subprogram: self.frame.subprogram };
        self.state::<Declarations>().1.0.insert(address, noted);
    }

    /// Lets a debugger see a shared variable from an outlined region, unless the region has a copy of it.
    pub fn declare_again(&mut self, outer: Value, inner: Value, described: &FxHashSet<Node>) {
        let Some(&Declaration { fields, loc, subprogram }) = self.state::<Declarations>().1.0.get(&outer) else {
            return;
        };
        if subprogram == self.frame.subprogram && !described.contains(&fields.subject) {
            let record = self.record(&fields, &[inner]);
            self.body().set_loc(record, loc);
        }
    }
}
