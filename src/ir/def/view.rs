//! Typed views of ops, generated from their definitions.

use crate::ir::{Attr, AttrData, Context, Str, Type};

/// What a property can be read as.
pub trait FromAttr<'a>: Sized {
    /// The value of a property, which is `None` if it is absent. A required one is there in a verified op.
    fn from_attr(cx: &'a Context, attr: Option<Attr>) -> Self;
}

impl FromAttr<'_> for bool {
    fn from_attr(_: &Context, attr: Option<Attr>) -> Self {
        attr.is_some_and(|attr| attr != Attr::FALSE)
    }
}

macro_rules! readers {
    ($($ty:ty, or $absent:expr, $read:expr;)*) => {$(
        impl<'a> FromAttr<'a> for Option<$ty> {
            fn from_attr(cx: &'a Context, attr: Option<Attr>) -> Self {
                let read: fn(&'a Context, Attr) -> Self = $read;
                read(cx, attr?)
            }
        }

        impl<'a> FromAttr<'a> for $ty {
            fn from_attr(cx: &'a Context, attr: Option<Attr>) -> Self {
                Option::from_attr(cx, attr).unwrap_or($absent)
            }
        }
    )*};
}

readers! {
    Attr, or Attr::UNIT, |_, attr| Some(attr);
    Type, or Type::VOID, Context::as_type;
    i64, or 0, Context::as_i64;
    u64, or 0, Context::as_u64;
    Str, or Str::EMPTY, |cx, attr| cx.as_str(attr).or_else(|| cx.as_symbol(attr));
    &'a [u8], or &[], Context::as_bytes;
    &'a [i64], or &[], |cx, attr| matches!(cx.attr_data(attr), AttrData::DenseArray(..)).then(|| cx.numbers(attr));
    &'a [Attr], or &[], |cx, attr| matches!(cx.attr_data(attr), AttrData::Array(_)).then(|| cx.items(attr));
}

/// Declares typed views of the ops in one table. Each assumes a verified op, and derefs to its `OpRef`.
///
/// A group or a property that the first op's row lacks does not compile.
///
/// ```
/// use rtranslate::ir::def::{Kind, keys, op, ops, required, views};
///
/// keys! { FACTOR "factor" }
/// struct Calc;
/// ops! {
///     "calc." as pub Calc;
///     Scale "scale" = op("input=A:int, more=A* -> A").with(&[required(FACTOR, Kind::Int(64))]);
/// }
/// views! {
///     ROWS;
///     pub struct Scale = Calc::Scale {
///         operand input = "input";
///         operands more = "more";
///         property factor: i64 = FACTOR;
///     }
/// }
/// ```
///
/// An `optional` group gives an `Option`, and `results` gives a group of results.
#[macro_export]
macro_rules! views {
    (@field $def:expr, $(#[$doc:meta])* property $name:ident: $ty:ty = $key:expr) => {
        $(#[$doc])*
        pub fn $name(self) -> $ty {
            const { assert!($def.has($key), "the op has no such property") };
            $crate::ir::def::FromAttr::from_attr(self.0.context(), self.0.attr($key))
        }
    };
    (@field $def:expr, $(#[$doc:meta])* results $name:ident = $group:expr) => {
        $(#[$doc])*
        pub fn $name(self) -> &'a [$crate::ir::Value] {
            self.0.result_group(const { $crate::ir::def::signature::position($def.signature, $group) })
        }
    };
    (@field $def:expr, $(#[$doc:meta])* operands $name:ident = $group:expr) => {
        $(#[$doc])*
        pub fn $name(self) -> &'a [$crate::ir::Value] {
            $crate::views!(@group $def, self, $group)
        }
    };
    (@field $def:expr, $(#[$doc:meta])* optional $name:ident = $group:expr) => {
        $(#[$doc])*
        pub fn $name(self) -> Option<$crate::ir::Value> {
            $crate::views!(@group $def, self, $group).first().copied()
        }
    };
    (@field $def:expr, $(#[$doc:meta])* operand $name:ident = $group:expr) => {
        $(#[$doc])*
        pub fn $name(self) -> $crate::ir::Value {
            const GROUP: usize = $crate::ir::def::signature::position($def.signature, $group);
            if const { $crate::ir::def::signature::is_at_fixed_place($def.signature, GROUP) } {
                self.0.operands()[GROUP]
            } else {
                self.0.group(GROUP)[0]
            }
        }
    };
    (@group $def:expr, $view:ident, $group:expr) => {
        $view.0.group(const { $crate::ir::def::signature::position($def.signature, $group) })
    };
    (@struct $(#[$doc:meta])* $visibility:vis $view:ident if $is_one:expr) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        $visibility struct $view<'a>($crate::ir::OpRef<'a>);

        #[allow(dead_code)]
        impl<'a> $view<'a> {
            /// The view, if the op is of this kind.
            #[inline]
            pub fn of(op: $crate::ir::OpRef<'a>) -> Option<Self> {
                let is_one: fn($crate::ir::Opcode) -> bool = $is_one;
                is_one(op.opcode()).then_some(Self(op))
            }
        }

        impl ::std::fmt::Display for $view<'_> {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                ::std::fmt::Display::fmt(&self.0, f)
            }
        }

        impl<'a> ::std::ops::Deref for $view<'a> {
            type Target = $crate::ir::OpRef<'a>;

            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }
    };
    ($rows:path; $(
        $(#[$doc:meta])* $visibility:vis struct $view:ident = $first:path $(| $other:path)* {
            $($(#[$field_doc:meta])* $role:ident $name:ident $(: $ty:ty)? = $source:expr;)*
        }
    )*) => {$(
        $crate::views!(@struct $(#[$doc])* $visibility $view if |opcode| matches!(opcode, $first $(| $other)*));

        #[allow(dead_code, clippy::needless_lifetimes, clippy::wrong_self_convention)]
        impl<'a> $view<'a> {
            $($crate::views!(@field $rows[$first.row()], $(#[$field_doc])* $role $name $(: $ty)? = $source);)*
        }
    )*};
}
