//! Facts about code, for passes to act on, and the hooks by which a dialect's ops state them.

pub mod bits;
mod calls;
mod dominance;
mod effects;
mod flow;
pub(crate) mod known;
pub(crate) mod literal;
mod loops;
mod regions;
mod symbols;

pub use calls::{CallEdge, CallGraph};
pub use dominance::Dominance;
pub use effects::{Effect, EffectTable, Effects, Speculate};
pub use flow::{BlockTag, Branch, Flow, Paths, Return, hands_on};
pub use known::{Compose, Known};
pub use literal::{Denotes, Lane, Lanes, Literal, scalar};
pub use loops::{Loop, Loops};
pub use regions::code_regions;
pub use symbols::{Bind, Binding, Site, Symbol, SymbolTable, SymbolUse};
