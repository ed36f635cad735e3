//! `mem2reg`: keeps the contents of stack slots in SSA values.

mod convert;
mod frontier;
mod place;
mod rename;
mod transfers;

use self::frontier::Frontiers;
use super::constants::Constants;
use super::slots::{self, Kind, Slot};
use super::{Options, Pass, Session, flow};
use crate::Result;
use crate::ir::metadata::Metadata;
use crate::ir::{Body, DataLayout, Dominance, Module, Region};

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
        let (layout, metadata) = (&DataLayout::of(module), &module.metadata);
        session.for_each_code(&mut module.bodies, layout, |body, layout| {
            let mut promoter = Promoter { body, layout, metadata, constants: Constants::default() };
            flow::code_regions(promoter.body).into_iter().for_each(|region| self.promote_all(&mut promoter, region));
        });
        Ok(())
    }
}

impl Mem2Reg {
    fn promote_all(&self, promoter: &mut Promoter<'_>, region: Region) {
        let mut allocas = slots::allocas(promoter.body, region);
        if allocas.is_empty() || !flow::has_known_edges(promoter.body, region) {
            return;
        }
        let (dominance, count) = (Dominance::new(promoter.body, region), allocas.len());
        let mut frontiers = Frontiers::new(promoter.body, &dominance);
        for _ in 0..MAX_ROUNDS {
            let mut chosen = Vec::new();
            allocas.retain(|&alloca| {
                let slot = Slot::of(promoter.body, alloca, promoter.layout).filter(|slot| promoter.is_promotable(slot));
                slot.map(|slot| chosen.push(promoter.lower_transfers(slot))).is_none()
            });
            if chosen.is_empty() {
                break;
            }
            promoter.promote(region, &chosen, &dominance, &mut frontiers);
        }
        if self.erases_unreachable && allocas.len() < count {
            flow::erase_unreachable(promoter.body, region, &dominance);
        }
    }
}

struct Promoter<'a> {
    body: &'a mut Body,
    layout: &'a DataLayout,
    metadata: &'a Metadata,
    constants: Constants,
}

impl Promoter<'_> {
    /// A slot's value has the type of its elements. Only the first of them may be accessed.
    fn is_promotable(&self, slot: &Slot) -> bool {
        slot.accesses.iter().all(|access| {
            access.offset == 0
                && match access.kind {
                    Kind::Load(ty) | Kind::Store(ty) => {
                        !self.body.op(access.op).has_attr("volatile_") && self.can_access(slot.element, ty)
                    }
                    _ => self.can_lower(access, slot.element),
                }
        })
    }
}
