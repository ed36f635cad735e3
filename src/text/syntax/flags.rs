//! An op's flags as attributes: MLIR's properties where it has them, and `rt.<flag>` for the rest.

use crate::ir::def::Enumeration;
use crate::ir::{Attr, Context, FAST_MATH, Flags, Key, OVERFLOW, Opcode, Type, key};

/// In the order in which they are written. A flag comes before those that it includes.
pub(in crate::text) const NAMES: &[(&str, Flags)] = &[
    ("nnan", Flags::NNAN),
    ("ninf", Flags::NINF),
    ("nsz", Flags::NSZ),
    ("arcp", Flags::ARCP),
    ("contract", Flags::CONTRACT),
    ("afn", Flags::AFN),
    ("reassoc", Flags::REASSOC),
    ("inbounds", Flags::INBOUNDS),
    ("nusw", Flags::NUSW),
    ("nsw", Flags::NSW),
    ("nuw", Flags::NUW),
    ("exact", Flags::EXACT),
    ("disjoint", Flags::DISJOINT),
    ("nneg", Flags::NNEG),
    ("samesign", Flags::SAMESIGN),
    ("constant", Flags::CONSTANT),
];

pub(in crate::text) fn by_name(name: &[u8]) -> Option<Flags> {
    NAMES.iter().find(|flag| flag.0.as_bytes() == name).map(|flag| flag.1)
}

pub(in crate::text) fn names(mut flags: Flags) -> impl Iterator<Item = &'static str> {
    std::iter::from_fn(move || {
        let &(name, flag) = NAMES.iter().find(|it| flags.contains(it.1))?;
        flags.remove(flag);
        Some(name)
    })
}

/// The flags that one of MLIR's properties holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::text) enum Group {
    FastMath,
    Overflow,
    Gep,
    /// One flag, and the name of its unit property.
    Single(Flags, Key),
}

const GROUPS: &[Group] = &[
    Group::FastMath,
    Group::Overflow,
    Group::Gep,
    Group::Single(Flags::EXACT, Key::new("isExact")),
    Group::Single(Flags::DISJOINT, Key::new("isDisjoint")),
    Group::Single(Flags::NNEG, Key::new("nonNeg")),
];

impl Group {
    /// The groups that MLIR's definition of an op has.
    pub(in crate::text) fn of(opcode: Opcode) -> impl Iterator<Item = Self> {
        let flags = opcode.def().flags;
        GROUPS.iter().copied().filter(move |group| flags.contains(group.mask()))
    }

    pub(in crate::text) fn mask(self) -> Flags {
        match self {
            Self::FastMath => Flags::FAST,
            Self::Overflow => Flags::OVERFLOW,
            Self::Gep => Flags::GEP,
            Self::Single(flag, _) => flag,
        }
    }

    pub(in crate::text) fn property(self, opcode: Opcode) -> Key {
        match self {
            Self::FastMath => opcode.owner().flags.fast_math,
            Self::Overflow => const { Key::new("overflowFlags") },
            Self::Gep => const { Key::new("noWrapFlags") },
            Self::Single(_, name) => name,
        }
    }

    /// For a group that is written as `word<a, b>`, the word and the cases.
    pub(in crate::text) fn list(self) -> Option<(&'static str, &'static Enumeration)> {
        match self {
            Self::FastMath => Some(("fastmath", &FAST_MATH)),
            Self::Overflow => Some(("overflow", &OVERFLOW)),
            _ => None,
        }
    }

    /// The flags that MLIR's bits stand for, from the lowest up.
    fn order(self) -> impl Iterator<Item = Flags> {
        const GEP: &[Flags] = &[Flags::INBOUNDS.difference(Flags::NUSW), Flags::NUSW, Flags::NUW];
        let listed = if self == Self::Gep { Flags::empty() } else { self.mask() };
        let gep = if self == Self::Gep { GEP } else { &[] };
        NAMES.iter().map(|flag| flag.1).filter(move |&flag| listed.contains(flag)).chain(gep.iter().copied())
    }

    pub(in crate::text) fn to_bits(self, flags: Flags) -> i64 {
        self.order().enumerate().map(|(bit, flag)| i64::from(flags.contains(flag)) << bit).sum()
    }

    pub(in crate::text) fn flags(self, bits: i64) -> Flags {
        self.order().enumerate().filter(|(bit, _)| bits >> bit & 1 == 1).map(|(_, flag)| flag).collect()
    }

    /// The value of the property; `None` where MLIR leaves it out.
    pub(in crate::text) fn attr(self, cx: &Context, opcode: Opcode, flags: Flags) -> Option<Attr> {
        let bits = self.to_bits(flags);
        let spelling = opcode.owner().flags;
        let name = if self == Self::FastMath { spelling.fast_math_attr } else { spelling.overflow_attr };
        match (self, self.list(), name) {
            (Self::Single(..), ..) => (bits != 0).then_some(Attr::UNIT),
            (_, Some((_, cases)), Some(name)) => {
                let value =
                    cases.keywords(bits).filter(|_| bits != 0).map(|words| (key::VALUE, cx.keyword_attr(&words)));
                Some(cx.dialect_attr(name, value))
            }
            _ => Some(cx.int_attr(Type::I32, bits)),
        }
    }

    /// The flags in a value of the property, if it is one.
    pub(in crate::text) fn read(self, cx: &Context, opcode: Opcode, attr: Attr) -> Option<Flags> {
        let bits = match (self, self.list(), cx.dialect_attr_name(attr)) {
            (Self::Single(..), ..) => (attr == Attr::UNIT).then_some(1)?,
            (_, Some((word, cases)), Some(name)) if name.ends_with(word) => {
                cx.entry(attr, key::VALUE).map_or(Some(0), |words| cases.bits(cx.as_bytes(words)?))?
            }
            (Self::FastMath, ..) if opcode.owner().flags.fast_math_attr.is_some() => return None,
            _ => cx.as_i64(attr)?,
        };
        Some(self.flags(bits)).filter(|&flags| self.to_bits(flags) == bits)
    }
}
