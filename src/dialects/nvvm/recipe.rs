//! What an op stands for in LLVM: a call of an intrinsic, or some inline PTX.
//!
//! One function for each op works that out, and fails if PTX has no such instruction. The verifier and the lowering
//! both call it, so they cannot disagree.

use smallvec::SmallVec;

use super::instruction::Instruction;
use crate::ir::def::OpDef;
use crate::ir::{OpRef, Type, Value};
use crate::verify::{Check, Verifier, Verify, op_error};

/// An op's recipe, or what is wrong with the op.
pub(super) type Selected = Result<Recipe, String>;

/// An op's hook: works out its recipe. With neither this nor [`Intrinsic`], an op is the intrinsic of its own name.
pub(super) struct Select(pub fn(Instruction<'_>) -> Selected);

/// An op's hook: the intrinsic, after `llvm.nvvm.`, that takes its operands as they are.
pub(super) struct Intrinsic(pub &'static str);

#[derive(Clone, Copy)]
pub(super) enum Argument {
    Value(Value),
    Int(Type, i64),
    /// A value in another address space, as a wider integer, or with its bits in another type.
    Converted(Value, Type),
    IsNotZero(Value),
    /// A field of a struct, in the register of the same field of the result.
    Tied(Value, usize),
}

pub(super) enum Callee {
    /// By its full name.
    Intrinsic(String),
    /// Its `$0` is the first result. The predicate comes after the arguments, and guards the code.
    Assembly { code: String, predicate: Option<Value> },
}

#[must_use]
pub(super) struct Recipe {
    pub callee: Callee,
    pub arguments: SmallVec<[Argument; 8]>,
    /// What the callee returns, if the op's result has another type or is left out.
    pub returns: Option<Type>,
}

impl Recipe {
    pub(super) fn of(op: OpRef<'_>) -> Selected {
        let (def, op) = (op.opcode().def(), Instruction::new(op));
        match (def.hook(), def.hook()) {
            (Some(Select(select)), _) => select(op),
            (_, Some(Intrinsic(name))) => Ok(op.calls(name)),
            _ => Ok(op.calls(def.name.trim_start_matches("nvvm."))),
        }
    }

    fn new(callee: Callee) -> Self {
        Self { callee, arguments: SmallVec::new(), returns: None }
    }

    /// A call of `llvm.nvvm.NAME`, with no arguments yet.
    pub(super) fn intrinsic(name: impl AsRef<str>) -> Self {
        Self::new(Callee::Intrinsic(["llvm.nvvm.", name.as_ref()].concat()))
    }

    /// A call of `llvm.debugtrap`.
    pub(super) fn debug_trap() -> Self {
        Self::new(Callee::Intrinsic("llvm.debugtrap".into()))
    }

    /// Inline PTX, with no arguments yet.
    pub(super) fn assembly(code: impl Into<String>, predicate: Option<Value>) -> Self {
        Self::new(Callee::Assembly { code: code.into(), predicate })
    }

    pub(super) fn with(mut self, arguments: impl IntoIterator<Item = Argument>) -> Self {
        self.arguments.extend(arguments);
        self
    }

    pub(super) fn values(self, values: &[Value]) -> Self {
        self.with(values.iter().copied().map(Argument::Value))
    }

    pub(super) fn int(self, ty: Type, number: i64) -> Self {
        self.with([Argument::Int(ty, number)])
    }

    pub(super) fn flag(self, is_set: bool) -> Self {
        self.int(Type::I1, is_set.into())
    }

    /// An optional operand or, in its place, a constant.
    pub(super) fn value_or(self, value: Option<Value>, ty: Type, number: i64) -> Self {
        self.with([value.map_or(Argument::Int(ty, number), Argument::Value)])
    }

    pub(super) fn converted(self, value: Value, ty: Type) -> Self {
        self.with([Argument::Converted(value, ty)])
    }

    pub(super) fn returning(self, ty: Type) -> Self {
        Self { returns: Some(ty), ..self }
    }
}

/// A part of a name that is there on some condition.
pub(super) fn when(condition: bool, part: &str) -> &str {
    if condition { part } else { "" }
}

impl OpDef {
    /// Gives an op the function that checks and translates it.
    pub(super) const fn by(self, select: &'static Select) -> Self {
        self.on(select).on(&Verify(verify))
    }
}

fn verify(_: &Verifier<'_>, op: OpRef<'_>) -> Check {
    Recipe::of(op).map(drop).map_err(|problem| op_error(op, problem))
}
