//! Sets of types and of attributes, which definitions restrict their parts to.

use super::Dialect;
use crate::ir::{Attr, Context, Type};

macro_rules! classes {
    ($($class:ident $word:literal $description:literal,)*) => {
        /// A set of types that any signature can name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Class {
            $(#[doc = concat!("`", $word, "`: ", $description)] $class,)*
        }

        impl Class {
            pub(crate) const ALL: &[Self] = &[$(Self::$class),*];

            fn from_word(word: &str) -> Option<Self> {
                match word { $($word => Some(Self::$class),)* _ => None }
            }

            /// How a message names the set.
            pub fn description(self) -> &'static str {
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
    AnyVector "anyvector" "vector of any type values",
    AnyInt "anyint" "integer",
    Complex "complex" "complex type",
    Function "function" "function type",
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

/// A set of types that a dialect's own signatures can name.
#[derive(Debug)]
pub struct TypeClass {
    /// What signatures call it.
    pub word: &'static str,
    /// What messages call it.
    pub description: &'static str,
    /// Whether a type is in it.
    pub contains: fn(&Context, Type) -> bool,
}

/// A set of attributes, for [`Kind::Where`](super::Kind::Where).
#[derive(Debug)]
pub struct AttrClass {
    /// What messages call it.
    pub description: &'static str,
    /// Whether an attribute is in it.
    pub contains: fn(&Context, Attr) -> bool,
}

/// The types that an operand or a result may have.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Constraint {
    /// Those of a common class.
    Class(Class),
    /// Those of one of the dialect's classes.
    Dialect(&'static TypeClass),
    /// The one with this text.
    Exactly(&'static str),
    /// Those of any of these.
    AnyOf(Box<[Constraint]>),
}

impl Constraint {
    pub(super) fn parse(text: &'static str, dialect: &Dialect) -> Self {
        if text.contains('|') {
            return Self::AnyOf(text.split('|').map(|part| Self::parse(part, dialect)).collect());
        }
        let own = dialect.classes.iter().find(|class| class.word == text).map(Self::Dialect);
        own.or_else(|| Class::from_word(text).map(Self::Class)).unwrap_or(Self::Exactly(text))
    }

    /// How a message names the set.
    pub fn description(&self) -> String {
        match self {
            Self::Class(class) => class.description().into(),
            Self::Dialect(class) => class.description.into(),
            Self::Exactly(text) => format!("'{text}'"),
            Self::AnyOf(parts) => parts.iter().map(Self::description).collect::<Vec<_>>().join(" or "),
        }
    }
}
