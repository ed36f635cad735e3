//! `mem2reg`: keeps the contents of stack slots in SSA values.

mod convert;
mod frontier;
mod held;
mod place;
mod rename;
mod transfers;

use self::frontier::Frontiers;
use super::slots::{self, Slot};
use crate::Result;
use crate::analysis::code_regions;
use crate::ir::{Body, DataLayout, Dominance, Module, Op, Region};
use crate::pass::Constants;
use crate::pass::{Options, Pass, Session, regions};

/// Promoting a slot can free another whose address it held. Each such level takes one more round over the function.
const MAX_ROUNDS: usize = 64;

struct Mem2Reg {
    erases_unreachable: bool,
}

pub(super) fn build(options: &mut Options<'_>) -> Result<Box<dyn Pass>> {
    Ok(Box::new(Mem2Reg { erases_unreachable: options.flag("region-simplify")?.unwrap_or(true) }))
}

impl Pass for Mem2Reg {
    fn name(&self) -> &str {
        "mem2reg"
    }

    fn run(&self, module: &mut Module, session: &mut Session) -> Result<()> {
        session.for_each_code(module, |body, layout| {
            let mut promoter = Promoter { body, layout, constants: Constants::default() };
            for region in code_regions(promoter.body) {
                self.promote_all(&mut promoter, region);
            }
        });
        Ok(())
    }
}

impl Mem2Reg {
    fn promote_all(&self, promoter: &mut Promoter<'_>, region: Region) {
        let mut allocas = slots::allocas(promoter.body, region);
        if allocas.is_empty() || !regions::has_known_edges(promoter.body, region) {
            return;
        }
        let (dominance, count) = (Dominance::new(promoter.body, region), allocas.len());
        let mut frontiers = Frontiers::new(promoter.body, &dominance);
        for _ in 0..MAX_ROUNDS {
            let chosen = promoter.choose(&mut allocas);
            if chosen.is_empty() {
                break;
            }
            promoter.promote(region, &chosen, &dominance, &mut frontiers);
        }
        if self.erases_unreachable && allocas.len() < count {
            regions::erase_unreachable(promoter.body, region, &dominance);
        }
    }
}

struct Promoter<'a> {
    body: &'a mut Body,
    layout: &'a DataLayout,
    constants: Constants,
}

impl Promoter<'_> {
    /// Takes the slots that can be promoted out of `allocas`, and leaves them with only loads and stores.
    ///
    /// That gives a type to the other end of each copy. So a slot in the middle of a chain of copies waits for its
    /// neighbours on both sides, and is held as mere bytes only if nothing else is left to do.
    fn choose(&mut self, allocas: &mut Vec<Op>) -> Vec<Slot> {
        let (mut chosen, mut waiting) = (Vec::new(), Vec::new());
        for alloca in std::mem::take(allocas) {
            match Slot::of(self.body, alloca, self.layout) {
                Some(slot) if slot.relays_bytes() => waiting.push(alloca),
                slot => self.choose_or_keep(alloca, slot, &mut chosen, allocas),
            }
        }
        let accepts_bytes = chosen.is_empty();
        for &alloca in waiting.iter().rev() {
            let slot = Slot::of(self.body, alloca, self.layout).filter(|slot| accepts_bytes || !slot.relays_bytes());
            self.choose_or_keep(alloca, slot, &mut chosen, allocas);
        }
        chosen
    }

    fn choose_or_keep(&mut self, alloca: Op, slot: Option<Slot>, chosen: &mut Vec<Slot>, kept: &mut Vec<Op>) {
        match slot.and_then(|slot| Some((self.held_type(&slot)?, slot))) {
            Some((held, slot)) => chosen.push(self.lower_transfers(slot, held)),
            None => kept.push(alloca),
        }
    }
}
