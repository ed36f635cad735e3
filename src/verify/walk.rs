//! The walk over a body, with the rules that come from its shape: terminators, edges and dominance.

use std::cell::OnceCell;

use cranelift_entity::EntityRef;

use super::{Check, Symbols, Verifier, Verify, VerifyAfterRegions, VerifyMember, ensure, ensure_plain, fail, op_error};
use crate::Diagnostic;
use crate::analysis::Dominance;
use crate::ir::def::Traits;
use crate::ir::{Block, Body, Definition, OpRef, Opcode, Region, Value};
use crate::threads::with_stack;

/// How much of a body is checked.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "llvm"), allow(dead_code))]
pub(super) enum Extent {
    Whole,
    /// The root without its regions, and then those without the root.
    Header,
    Code,
}

/// A region that the walk is inside.
pub(super) struct Frame<'m> {
    owner: OpRef<'m>,
    region: Region,
    entry: Block,
    /// The block that the walk is in.
    block: Block,
    /// Whether its ops are in no order, so that they need no terminator and may use later values.
    is_graph: bool,
    member_rule: Option<&'static VerifyMember>,
    /// Most values are used in their own block or come from the entry block, so many regions never need this.
    dominance: OnceCell<Dominance>,
}

impl Frame<'_> {
    fn dominance(&self) -> &Dominance {
        self.dominance.get_or_init(|| Dominance::new(self.owner.body(), self.region))
    }
}

impl<'m> Verifier<'m> {
    pub(super) fn walk(&mut self, body: &'m Body, extent: Extent) -> Check {
        self.frames.clear();
        self.nested_symbols.clear();
        self.enter_function(None);
        self.defined.clear();
        self.defined.resize(body.value_count(), false);
        match extent {
            Extent::Whole => body.ops(Body::TOP).try_for_each(|op| self.op(op)),
            Extent::Header => self.header(body.root()),
            Extent::Code => self.regions(body.root()),
        }
    }

    /// Says where the walk has stopped, unless the error points into text: built code has none to look at.
    #[cold]
    pub(super) fn placed(&self, body: &Body, error: Diagnostic) -> Diagnostic {
        let symbol = self.function.unwrap_or(body.root());
        let Some(name) = symbol.symbol_name().filter(|_| error.offset.is_none()) else { return error };
        let kind = if symbol.is(Traits::FUNCTION) { "function" } else { "symbol" };
        let mut place = format!("in {kind} '{}'", self.cx.text(name));
        if let Some(frame) = self.frames.last() {
            place += &format!(", block {}", frame.block.display(body));
            if let Some(op) = self.current {
                place += &format!(": {}", op.to_string().lines().next().unwrap_or_default());
            }
        }
        error.with_note(Diagnostic::note(place))
    }

    /// The op whose region the walk is in, or `None` at the top of the module.
    pub fn parent(&self) -> Option<OpRef<'m>> {
        self.frames.last().map(|frame| frame.owner)
    }

    fn op(&mut self, op: OpRef<'m>) -> Check {
        self.header(op)?;
        if !op.regions().is_empty() {
            with_stack(|| self.regions(op))?;
        }
        for result in op.results() {
            self.defined[result.index()] = true;
        }
        Ok(())
    }

    /// An op apart from its regions.
    #[inline]
    fn header(&mut self, op: OpRef<'m>) -> Check {
        let def = op.opcode().def();
        self.current = Some(op);
        self.table_entry(op, def)?;
        if def.traits.contains(Traits::TERMINATOR) || !op.edges().is_empty() {
            self.terminator(op)?;
        }
        if let Some(VerifyMember(rule)) = self.frames.last().and_then(|frame| frame.member_rule) {
            rule(self, op)?;
        }
        if def.traits.contains(Traits::SYMBOL) {
            self.symbol_definition(op)?;
        }
        if let Some(Verify(rule)) = def.hook() {
            rule(self, op)?;
        }
        self.location(op.loc()).map_err(|message| op_error(op, message))?;
        if !def.traits.contains(Traits::LATE_INPUTS) {
            self.dominated_inputs(op)?;
        }
        Ok(())
    }

    /// Returns the function that the walk was in.
    fn enter_function(&mut self, function: Option<OpRef<'m>>) -> Option<OpRef<'m>> {
        self.scopes.subprogram = function.and_then(|function| self.cx.attachment_in(function.attrs(), "dbg"));
        std::mem::replace(&mut self.function, function)
    }

    fn regions(&mut self, op: OpRef<'m>) -> Check {
        let outer = op.is(Traits::FUNCTION).then(|| (self.enter_function(Some(op)), self.firsts.take()));
        if op.is(Traits::SYMBOL_TABLE) {
            self.nested_symbols.push(Symbols::inside(op));
        }
        op.regions().iter().try_for_each(|&region| self.region(op, region))?;
        if op.is(Traits::SYMBOL_TABLE) {
            self.nested_symbols.pop();
        }
        if let Some((function, firsts)) = outer {
            self.enter_function(function);
            self.firsts = firsts.into();
        }
        self.current = Some(op);
        op.opcode().def().hook().map_or(Ok(()), |VerifyAfterRegions(rule)| rule(self, op))
    }

    fn region(&mut self, owner: OpRef<'m>, region: Region) -> Check {
        let body = owner.body();
        let Some(entry) = body.entry_block(region) else { return Ok(()) };
        let is_unknown = owner.opcode() == Opcode::Foreign && body.next_block(entry).is_none();
        let is_graph = is_unknown || owner.is(Traits::SYMBOL_TABLE);
        let (depth, member_rule) = (self.frames.len(), owner.opcode().def().hook());
        self.frames.push(Frame {
            owner,
            region,
            entry,
            block: entry,
            is_graph,
            member_rule,
            dominance: OnceCell::new(),
        });
        for block in body.blocks(region) {
            (self.frames[depth].block, self.current) = (block, None);
            for &arg in body.block_args(block) {
                self.argument(body, arg).map_err(|message| op_error(owner, message))?;
                self.defined[arg.index()] = true;
            }
            body.ops(block).try_for_each(|op| self.op(op))?;
            if !is_graph && !owner.is(Traits::NO_TERMINATOR) {
                ends_in_terminator(owner, block)?;
            }
        }
        self.frames.pop();
        Ok(())
    }

    fn terminator(&self, op: OpRef<'m>) -> Check {
        let body = op.body();
        ensure!(body.next_op(op.id()).is_none(), op, "must be the last operation in the parent block");
        let Some(frame) = self.frames.last() else { fail!(op, "must be inside a function") };
        for (successor, &edge) in op.edges().iter().enumerate() {
            let target = body.edge_target(edge);
            ensure!(body.block_region(target) == Some(frame.region), op, "branching to block of a different region");
            ensure_plain!(target != frame.entry, op, "entry block of region may not have predecessors");
            if op.opcode() != Opcode::Foreign {
                self.edge_arguments(op, successor, body.edge_args(edge), body.block_args(target))?;
            }
        }
        Ok(())
    }

    fn edge_arguments(&self, op: OpRef<'m>, successor: usize, passed: &[Value], taken: &[Value]) -> Check {
        ensure_plain!(
            passed.len() == taken.len(),
            op,
            "branch has {} operands for successor #{successor}, but target block has {}",
            passed.len(),
            taken.len()
        );
        for (index, (&passed, &taken)) in passed.iter().zip(taken).enumerate() {
            let (passed, taken) = (op.body().value_type(passed), op.body().value_type(taken));
            ensure_plain!(
                passed == taken,
                op,
                "type mismatch for bb argument #{index} of successor #{successor}: {} != {}",
                self.show(passed),
                self.show(taken)
            );
        }
        Ok(())
    }

    #[inline]
    fn dominated_inputs(&self, op: OpRef<'m>) -> Check {
        // Most values come from earlier in their own block, or from the entry block.
        let is_near = |frame: &Frame<'_>, value: Value| {
            let home = op.body().defining_block(value);
            self.defined[value.index()] && (home == Some(frame.block) || home == Some(frame.entry))
        };
        let check = |index, value| match self.frames.last() {
            Some(frame) if is_near(frame, value) => Ok(()),
            _ => self.dominated(op, index, value),
        };
        match op.edges() {
            [] => op.operands().iter().enumerate().try_for_each(|(index, &value)| check(index, value)),
            _ => op.inputs().enumerate().try_for_each(|(index, value)| check(index, value)),
        }
    }

    fn dominated(&self, op: OpRef<'m>, index: usize, value: Value) -> Check {
        let body = op.body();
        let Some(home) = body.defining_block(value) else { fail!(op, "operand #{index} has no definition") };
        let region = body.block_region(home);
        let mut is_visible = region.is_none();
        for frame in self.frames.iter().rev() {
            if Some(frame.region) == region {
                is_visible = if home == frame.block {
                    self.defined[value.index()] || frame.is_graph
                } else {
                    home == frame.entry || frame.dominance().dominates(home, frame.block)
                };
                break;
            }
            if frame.owner.is(Traits::ISOLATED) {
                let note = Diagnostic::note("required by region isolation constraints").at(frame.owner);
                return Err(op_error(op, "using value defined outside the region").with_note(note));
            }
        }
        // Code that never runs may use any value.
        if is_visible || self.frames.iter().any(|frame| !frame.dominance().is_reachable(frame.block)) {
            return Ok(());
        }
        let error = Diagnostic::error(format!("operand #{index} does not dominate this use")).at(op);
        Err(error.with_note(definition_note(body, value)))
    }
}

fn ends_in_terminator(owner: OpRef<'_>, block: Block) -> Check {
    let body = owner.body();
    let Some(last) = body.last_op(block).map(|last| body.op(last)) else {
        return Err(Diagnostic::error("empty block: expect at least a terminator").at(owner));
    };
    let may_terminate = last.is(Traits::TERMINATOR) || last.opcode() == Opcode::Foreign;
    ensure_plain!(may_terminate, last, "block with no terminator, has '{}' as its last op", last.name());
    Ok(())
}

fn definition_note(body: &Body, value: Value) -> Diagnostic {
    let (message, place) = match body.definition(value) {
        Definition::Argument(block) => ("operand defined as an argument of this op's block", body.first_op(block)),
        _ => ("operand defined here", body.defining_op(value).map(OpRef::id)),
    };
    place.into_iter().fold(Diagnostic::note(message), |note, op| note.at(body.op(op)))
}
