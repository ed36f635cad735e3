//! The ub dialect: poison, and places that are never reached.

use crate::analysis::{Denotes, Literal};
use crate::convert::{Attempt, Conversion, INDEX_WIDTH, Lower, Old, Rewriter, Stage};
use crate::ir::def::shape::Style;
use crate::ir::def::{Count, Dialect, Kind, Traits, defaulted, op, ops, shapes};
use crate::ir::{NewOp, Opcode, key};
use crate::pass::{NamedPass, Passes};

pub(super) static DIALECTS: &[&Dialect] = &[&DIALECT];

static DIALECT: Dialect =
    Dialect::new("ub", &[&OPS]).with_attributes(shapes! { "ub.poison" = Style::BARE, {}; }).on(&PASSES);

ops! {
    "ub." as pub(crate) Opcode;

    UbPoison "poison" = op("-> any").format("{attrs} {?<#value>} : %r").pure().is(Traits::CONSTANT)
        .with(&[defaulted(key::VALUE, Kind::Dialect("ub.poison"))])
        .on(&Denotes(|_| Some(Literal::Poison))).on(&Lower(Stage::Convert, lower_poison));
    UbUnreachable "unreachable" = op("->").format("{attrs}").terminator(Count::Exactly(0))
        .on(&Lower(Stage::Convert, lower_unreachable));
}

const PASSES: Passes = Passes(&[NamedPass::new("convert-ub-to-llvm", "Lower ub to the LLVM dialect", |options| {
    Conversion::of_dialect("ub").reading(options, &[INDEX_WIDTH])
})
.nestable()]);

fn lower_poison(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let ty = r.config.lower_type(old.result_types[0])?;
    let poison = r.poison(ty);
    r.replace(old, &[poison]);
    Ok(())
}

fn lower_unreachable(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    r.insert(NewOp::new(Opcode::Unreachable).attrs(old.attrs));
    r.replace(old, &[]);
    Ok(())
}
