//! Sets of named numbers.

use smallvec::SmallVec;

use crate::ir::{Attr, AttrName, Context, OpRef, key};

/// How an attribute holds a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// As its number, in an integer of this width.
    Int(u32),
    /// As a dialect attribute of this name, whose parameter `value` is the keyword.
    Dialect(&'static str),
}

/// A set of named numbers, which [`enumerations!`](crate::enumerations) declares.
#[derive(Debug)]
pub struct Enumeration {
    /// How an attribute holds a case.
    pub storage: Storage,
    /// Each keyword with its number.
    pub cases: &'static [(&'static str, i64)],
}

impl Enumeration {
    /// The keyword of a number.
    pub fn keyword(&self, value: i64) -> Option<&'static str> {
        self.cases.iter().find(|case| case.1 == value).map(|case| case.0)
    }

    /// The number of a keyword.
    pub fn value(&self, keyword: &[u8]) -> Option<i64> {
        self.cases.iter().find(|case| case.0.as_bytes() == keyword).map(|case| case.1)
    }

    /// The bits of cases that `|` joins.
    pub fn bits(&self, keywords: &[u8]) -> Option<i64> {
        keywords.split(|&byte| byte == b'|').try_fold(0, |bits, keyword| Some(bits | self.value(keyword.trim_ascii())?))
    }

    /// The cases that make up `bits`, if every bit has one.
    pub(crate) fn split(&self, mut bits: i64) -> Option<SmallVec<[&'static str; 8]>> {
        let mut keywords = SmallVec::new();
        for &(keyword, case) in self.cases {
            if bits & case == case {
                bits &= !case;
                keywords.push(keyword);
            }
        }
        (bits == 0).then_some(keywords)
    }

    /// The same, joined by `|`.
    pub fn keywords(&self, bits: i64) -> Option<String> {
        self.split(bits).map(|keywords| keywords.join("|"))
    }

    /// The attribute for a number, if that is one of the cases.
    pub fn attr(&self, cx: &Context, value: i64) -> Option<Attr> {
        let keyword = self.keyword(value)?;
        Some(match self.storage {
            Storage::Int(width) => cx.int_attr(cx.int_type(width), value),
            Storage::Dialect(name) => cx.dialect_attr(name, [(key::VALUE, cx.keyword_attr(keyword))]),
        })
    }

    /// The number in an attribute, if that is one of the cases.
    pub fn read(&self, cx: &Context, attr: Attr) -> Option<i64> {
        match self.storage {
            Storage::Int(width) => {
                let value = cx.as_int(attr).filter(|value| value.width() == width)?.to_i64()?;
                self.keyword(value).map(|_| value)
            }
            Storage::Dialect(name) if cx.dialect_attr_name(attr) == Some(name) => {
                self.value(cx.as_bytes(cx.entry(attr, key::VALUE)?)?)
            }
            Storage::Dialect(_) => None,
        }
    }

    /// The number in an op's attribute, which is zero if the attribute is absent.
    pub fn of(&self, op: OpRef<'_>, name: impl AttrName) -> i64 {
        op.attr(name).and_then(|attr| self.read(op.context(), attr)).unwrap_or(0)
    }

    /// The keyword in an op's attribute, which is that of zero if the attribute is absent.
    pub fn keyword_of(&self, op: OpRef<'_>, name: impl AttrName) -> &'static str {
        self.keyword(self.of(op, name)).unwrap_or_default()
    }
}

/// Declares enumerations, each as `NAME in storage: "keyword" number, …;`.
#[macro_export]
macro_rules! enumerations {
    ($($(#[$doc:meta])* $name:ident in $storage:ident($how:expr): $($keyword:literal $value:expr),*;)*) => {$(
        $(#[$doc])*
        pub(crate) const $name: $crate::ir::def::Enumeration = $crate::ir::def::Enumeration {
            storage: $crate::ir::def::Storage::$storage($how),
            cases: &[$(($keyword, $value)),*],
        };
    )*};
}
