//! Facts about a module that passes and verifiers ask for.

mod dominance;

pub use dominance::Dominance;
