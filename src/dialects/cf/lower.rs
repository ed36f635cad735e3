//! To the LLVM dialect.

use rustc_hash::FxHashSet;

use super::key;
use crate::convert::{Attempt, Old, Rewriter, Values};
use crate::ir::{Block, NewOp, Opcode, Type};

/// The blocks whose arguments need no more work.
#[derive(Default)]
struct Settled(Option<FxHashSet<Block>>);

/// Whether the arguments of a block are still to be lowered. One that an unknown op leads to stays as it is.
fn claim(r: &mut Rewriter<'_>, block: Block) -> bool {
    let (body, Settled(settled)) = r.state();
    let pinned = || {
        let foreign_edges = body.walk().filter(|op| op.opcode() == Opcode::Foreign).flat_map(|op| op.edges());
        foreign_edges.map(|&edge| body.edge_target(edge)).collect()
    };
    !body.block_args(block).is_empty() && settled.get_or_insert_with(pinned).insert(block)
}

pub(super) fn branch(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let opcode = match old.opcode {
        Opcode::CfBr => Opcode::Br,
        Opcode::CfCondBr => Opcode::CondBr,
        _ => Opcode::Switch,
    };
    for edge in r.original(old).edges().to_vec() {
        let target = r.read().edge_target(edge);
        if claim(r, target) {
            r.lower_block_args(target)?;
        }
        let args = Values::from(r.read().edge_args(edge));
        let args = r.all_lowered(&args)?;
        r.body().set_edge_args(edge, &args);
    }
    // Lowering a block's arguments may have replaced an operand.
    let operands = Values::from(r.original(old).operands());
    let operands = r.all_lowered(&operands)?;
    let cases = r.cx.entry(old.attrs, key::CASE_VALUES).map(|cases| r.config.lower_constant(cases)).transpose()?;
    r.rename(old, opcode, r.cx.with_entry(old.attrs, key::CASE_VALUES, cases));
    r.body().set_operands(old.id, &operands);
    Ok(())
}

pub(super) fn assertion(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let (rest, failure) = (r.split_after(old.id), r.add_block(&[]));
    r.cond_br(old.operands[0], (rest, &[]), (failure, &[]));
    r.move_to_end(failure);
    let text = r.cx.entry(old.attrs, key::MSG).and_then(|text| r.cx.as_bytes(text)).unwrap_or_default();
    let (message, every_stream) = (r.c_string("assert_msg", text), r.zero(Type::PTR));
    r.call_library("puts", &[message], Type::I32)?;
    // `abort` does not flush, so the message would be lost on a pipe.
    r.call_library("fflush", &[every_stream], Type::I32)?;
    r.call_library("abort", &[], Type::VOID)?;
    r.insert(NewOp::new(Opcode::Unreachable));
    r.replace(old, &[]);
    Ok(())
}
