//! The cf dialect.

use rustc_hash::{FxHashMap, FxHashSet};

use super::rewriter::{Additions, Old, Rewriter, Values, case, new_symbol};
use super::runtime::Library;
use super::step::Scope;
use super::{Attempt, scf};
use crate::Diagnostic;
use crate::dialect::enums;
use crate::ir::{Attr, Block, Body, Context, NewOp, Opcode, Type};

/// The messages of a module's assertions, and the names of the globals that hold them.
#[derive(Default)]
pub(super) struct Messages {
    in_order: Vec<Attr>,
    names: FxHashMap<Attr, String>,
}

impl Messages {
    pub(super) fn find(bodies: &[Body], scope: &Scope<'_>) -> Self {
        let numbered = (0_u64..).map(|number| format!("assert_msg_{number}"));
        let mut unused = numbered.filter(|name| !scope.symbols.contains_key(&scope.config.cx.str(name)));
        let assertions = bodies.iter().flat_map(Body::walk).filter(|op| op.opcode() == Opcode::CfAssert);
        let mut messages = Self::default();
        for message in assertions.filter_map(|op| op.attr("msg")) {
            if !messages.names.contains_key(&message) {
                messages.in_order.push(message);
                messages.names.extend(unused.next().map(|name| (message, name)));
            }
        }
        messages
    }

    pub(super) fn globals(&self, cx: &Context) -> impl Iterator<Item = Body> {
        self.in_order.iter().map(|message| {
            let text = [cx.as_bytes(*message).unwrap_or_default(), b"\0"].concat();
            let attrs = cx.dict_attr([
                ("sym_name", cx.string_attr(&self.names[message])),
                ("global_type", cx.type_attr(cx.array_type(text.len() as u64, Type::I8))),
                ("value", cx.string_attr(text)),
                ("constant", Attr::UNIT),
            ]);
            let attrs = cx.with_entry(attrs, "linkage", case(cx, &enums::LINKAGE, "private"));
            new_symbol(cx, NewOp::new(Opcode::Global).attrs(attrs))
        })
    }
}

/// Lowers the types of the blocks that only branches enter. A block that an unknown op leads to stays as it is.
pub(super) fn lower_block_args(body: &mut Body, scope: &Scope<'_>, added: &mut Additions) -> Attempt<()> {
    let foreign_edges = body.walk().filter(|op| op.opcode() == Opcode::Foreign).flat_map(|op| op.edges());
    let pinned: FxHashSet<_> = foreign_edges.map(|&edge| body.edge_target(edge)).collect();
    let later_blocks = body.walk().flat_map(|op| op.regions()).flat_map(|&region| body.blocks(region).skip(1));
    let blocks: Vec<_> =
        later_blocks.filter(|&block| !body.block_args(block).is_empty() && !pinned.contains(&block)).collect();
    for block in blocks {
        let Some(first) = body.first_op(block) else { continue };
        let outcome = Rewriter::before(body, first, scope, added).lower_args(block);
        outcome.map_err(|problem| problem.at(body.op(first)))?;
    }
    Ok(())
}

impl Rewriter<'_> {
    /// Gives the arguments of a block, at whose start we are, their lowered types.
    pub(super) fn lower_args(&mut self, block: Block) -> Attempt<()> {
        let mut args = Values::from(self.body().block_args(block));
        for arg in &mut args {
            *arg = self.lower_arg(*arg)?;
        }
        self.body().set_block_args(block, &args);
        Ok(())
    }

    /// The value that is to replace a block argument.
    pub(super) fn lower_arg(&mut self, arg: crate::ir::Value) -> Attempt<crate::ir::Value> {
        let old_type = self.type_of(arg);
        let ty = self.config.lower_type(old_type)?;
        if ty == old_type {
            return Ok(arg);
        }
        let body = self.body();
        let new = body.create_value(ty);
        body.set_arg_loc(new, body.arg_loc(arg));
        self.substitute(arg, new);
        Ok(new)
    }
}

pub(super) fn lower(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let opcode = match old.opcode {
        Opcode::CfBr => Opcode::Br,
        Opcode::CfCondBr => Opcode::CondBr,
        Opcode::CfSwitch => Opcode::Switch,
        _ => return assertion(r, old),
    };
    let operands = r.all_lowered(&old.operands)?;
    for edge in r.body().op(old.id).edges().to_vec() {
        let args = Values::from(r.body().edge_args(edge));
        let args = r.all_lowered(&args)?;
        r.body().set_edge_args(edge, &args);
    }
    let cases = r.cx.entry(old.attrs, "case_values").map(|cases| r.config.lower_constant(cases)).transpose()?;
    let body = r.body();
    body.set_opcode(old.id, opcode);
    body.set_operands(old.id, &operands);
    body.set_attr(old.id, "case_values", cases);
    Ok(())
}

fn assertion(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let body = r.body();
    let Some(next) = body.next_op(old.id).filter(|_| !body.op(old.id).parent().is_some_and(scf::is_structured)) else {
        return Err(Diagnostic::error(
            "cannot lower 'cf.assert' in a region of one block; run 'convert-scf-to-cf' first",
        ));
    };
    let (rest, failure) = (body.split_block(next), r.add_block(&[]));
    r.cond_br(old.operands[0], (rest, &[]), (failure, &[]));
    r.move_to_end(failure);
    let name = &r.scope.messages.names[&r.cx.entry(old.attrs, "msg").expect("the message is required")];
    let (message, every_stream) = (r.address_of(name), r.zero(Type::PTR));
    r.call_library(Library::Puts, &[message])?;
    // `abort` does not flush, so the message would be lost on a pipe.
    r.call_library(Library::Flush, &[every_stream])?;
    r.call_library(Library::Abort, &[])?;
    r.insert(NewOp::new(Opcode::Unreachable));
    r.replace(old, &[]);
    Ok(())
}
