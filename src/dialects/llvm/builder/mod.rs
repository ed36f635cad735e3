//! Building the LLVM dialect: methods of [`Builder`](crate::ir::Builder), [`Module`](crate::ir::Module) and
//! [`OpMut`](crate::ir::OpMut), and the enums that they take.

mod attributes;
mod calls;
mod cases;
mod constants;
mod control;
mod memory;
mod setters;
mod symbols;
mod values;
mod variables;

pub use self::attributes::{FunctionAttribute, ValueAttribute};
pub use self::calls::Callee;
pub use self::cases::{
    AtomicOp, AtomicOrdering, CallingConvention, FloatPredicate, Linkage, Predicate, TailCall, UnnamedAddr, Visibility,
};
pub use self::memory::GepIndex;
pub use self::variables::{Variable, Variables};
