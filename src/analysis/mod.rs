//! Facts about code, for passes to act on, and the hooks by which a dialect's ops state them.

pub mod bits;
mod dominance;
mod effects;
mod flow;
pub(crate) mod literal;

pub use dominance::Dominance;
pub use effects::{Effect, EffectTable, Effects, Speculate};
pub use flow::{BlockTag, Branch, Flow, Paths, Return, hands_on};
pub use literal::{Denotes, Lane, Lanes, Literal, scalar};
