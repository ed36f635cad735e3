//! The types of an op's operands and results, as its table entry states them.
//!
//! A signature is `operands -> results`, such as `A:ints, A -> bool(A)`. Each item is one of these, followed by `?`
//! if it may be absent or `*` if there may be any number:
//!
//! | Item | Meaning |
//! |---|---|
//! | `ints` | Any type of this [`Class`] |
//! | `A:ints` | The same, and `A` names it |
//! | `A` | The type that `A` names |
//! | `bool(A)` | `i1`, in the shape of `A` |
//! | `element(A)` | The element type of `A` |

use std::sync::OnceLock;

use super::Opcode;
use crate::ir::Type;

macro_rules! classes {
    ($($class:ident $word:literal $description:literal,)*) => {
        /// A set of types.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Class {
            $(#[doc = $description] $class,)*
        }

        impl Class {
            pub(crate) const ALL: &[Self] = &[$(Self::$class),*];

            fn from_word(word: &str) -> Option<Self> {
                match word { $($word => Some(Self::$class),)* _ => None }
            }

            /// How a message names the set.
            pub(crate) fn description(self) -> &'static str {
                match self { $(Self::$class => $description,)* }
            }
        }
    };
}

classes! {
    Any "any" "any type",
    Llvm "llvm" "LLVM dialect-compatible type",
    Primitive "primitive" "primitive LLVM type",
    Loadable "loadable" "LLVM type with size",
    NonAggregate "nonaggregate" "LLVM-compatible non-aggregate type",
    Aggregate "aggregate" "LLVM aggregate type",
    Struct "struct" "LLVM structure type",
    Token "token" "LLVM token type",
    I1 "i1" "1-bit signless integer",
    I8 "i8" "8-bit signless integer",
    I32 "i32" "32-bit signless integer",
    Index "index" "index",
    Int "int" "signless integer",
    Float "float" "floating point LLVM type",
    Ptr "ptr" "LLVM pointer type",
    Ptr0 "ptr0" "LLVM pointer in address space 0",
    Bools "bools" "1-bit signless integer or LLVM dialect-compatible vector of 1-bit signless integer",
    Ints "ints" "signless integer or LLVM dialect-compatible vector of signless integer",
    Floats "floats" "floating point LLVM type or LLVM dialect-compatible vector of floating point LLVM type",
    Ptrs "ptrs" "LLVM pointer type or LLVM dialect-compatible vector of LLVM pointer type",
    Comparable "comparable" "signless integer or LLVM pointer type, or a vector of those",
    Vector "vector" "LLVM dialect-compatible vector type",
    Mask "mask" "LLVM dialect-compatible vector of 1-bit signless integer",
    IntVector "intvec" "LLVM dialect-compatible vector of signless integer",
    FloatVector "floatvec" "LLVM dialect-compatible vector of floating-point",
    PtrVector "ptrvec" "LLVM dialect-compatible vector of LLVM pointer type",
    BoolLike "boollike" "bool-like",
    IntLike "intlike" "signless-integer-like",
    FixedIntLike "fixedintlike" "signless-fixed-width-integer-like",
    FloatLike "floatlike" "floating-point-like",
    IntOrIndex "intorindex" "signless integer or index",
    MemRef "memref" "ranked or unranked memref of any type values",
    RankedMemRef "ranked" "memref of any type values",
    SpirvInts "spirvints" "8/16/32/64-bit integer or vector of 8/16/32/64-bit integer values",
}

impl Class {
    /// The class's only type, if it has just one.
    pub(crate) fn only_type(self) -> Option<Type> {
        Some(match self {
            Self::I1 => Type::I1,
            Self::I8 => Type::I8,
            Self::I32 => Type::I32,
            Self::Index => Type::INDEX,
            Self::Token => Type::TOKEN,
            Self::Ptr0 => Type::PTR,
            _ => return None,
        })
    }
}

/// A type variable: 0 for `A`, up to [`VARIABLES`].
pub(crate) type Variable = usize;
pub(crate) const VARIABLES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Term {
    Of(Class),
    Bind(Variable, Class),
    Same(Variable),
    BoolOf(Variable),
    ElementOf(Variable),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Repeat {
    Once,
    Optional,
    Many,
}

/// On each side, only the last item repeats.
#[derive(Debug)]
pub(crate) struct Signature {
    pub operands: Vec<(Term, Repeat)>,
    pub results: Vec<(Term, Repeat)>,
}

fn parse_item(item: &str) -> Option<(Term, Repeat)> {
    let variable = |word: &str| ["A", "B", "C"].iter().position(|&name| name == word);
    let repeat = [('?', Repeat::Optional), ('*', Repeat::Many)].into_iter().find(|(mark, _)| item.ends_with(*mark));
    let item = item.trim_end_matches(['?', '*', ')']);
    let term = match (item.split_once(':'), item.split_once('(')) {
        (Some((name, class)), _) => Term::Bind(variable(name)?, Class::from_word(class)?),
        (_, Some(("bool", name))) => Term::BoolOf(variable(name)?),
        (_, Some(("element", name))) => Term::ElementOf(variable(name)?),
        _ => variable(item).map(Term::Same).or(Class::from_word(item).map(Term::Of))?,
    };
    Some((term, repeat.map_or(Repeat::Once, |(_, repeat)| repeat)))
}

fn parse(text: &str) -> Option<Signature> {
    let side =
        |text: &str| text.split([',', ' ']).filter(|item| !item.is_empty()).map(parse_item).collect::<Option<_>>();
    let (operands, results) = text.split_once("->")?;
    Some(Signature { operands: side(operands)?, results: side(results)? })
}

impl Opcode {
    #[inline]
    pub(crate) fn signature(self) -> &'static Signature {
        static PARSED: [OnceLock<Signature>; Opcode::COUNT] = [const { OnceLock::new() }; Opcode::COUNT];
        PARSED[self.index()].get_or_init(|| parse(self.def().signature).expect("the table's signatures parse"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_last_item_repeats() {
        for opcode in Opcode::all() {
            for side in [&opcode.signature().operands, &opcode.signature().results] {
                assert!(side.iter().rev().skip(1).all(|item| item.1 == Repeat::Once), "{opcode:?}");
            }
        }
    }
}
