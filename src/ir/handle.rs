//! The u32 handles that everything else is made of.

use super::stamp::{MARK_BITS, Stamp, Stamped};

/// Declares handles whose index is their number without the bits in `$mark`, and which may have a second field.
macro_rules! handles {
    (@one $mark:expr, ($($extra:ty = $blank:expr)?), $(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub(crate) u32 $(, pub(crate) $extra)?);

        #[doc(hidden)]
        impl cranelift_entity::EntityRef for $name {
            #[inline]
            fn new(index: usize) -> Self {
                debug_assert!(index < u32::MAX as usize);
                Self(index as u32 $(, $blank)?)
            }

            #[inline]
            fn index(self) -> usize {
                (self.0 & !$mark) as usize
            }
        }

        #[doc(hidden)]
        impl cranelift_entity::packed_option::ReservedValue for $name {
            #[inline]
            fn reserved_value() -> Self {
                Self(u32::MAX $(, $blank)?)
            }

            #[inline]
            fn is_reserved_value(&self) -> bool {
                self.0 == u32::MAX
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{}({})", stringify!($name), cranelift_entity::EntityRef::index(*self))
            }
        }
    };
    (in a body: $($(#[$doc:meta])* pub $name:ident;)*) => {$(
        handles!(@one 0u32, (Stamp = Stamp::NONE), $(#[$doc])* $name);

        impl Stamped for $name {
            #[inline(always)]
            fn stamp(self) -> Stamp {
                self.1
            }

            #[inline(always)]
            fn with_stamp(self, stamp: Stamp) -> Self {
                Self(self.0, stamp)
            }
        }
    )*};
    (marked by $mark:expr; $($(#[$doc:meta])* pub $name:ident;)*) => {$(
        handles!(@one $mark, (), $(#[$doc])* $name);
    )*};
}

handles! {
    in a body:
    /// An operation in a [`Body`](super::Body).
    pub Op;
    /// An SSA value in a [`Body`](super::Body): an op's result or a block's argument.
    pub Value;
    /// A basic block in a [`Body`](super::Body).
    pub Block;
    /// A list of blocks that an op holds.
    pub Region;
    /// One successor of a terminator, with the arguments that it passes.
    pub Edge;
}

handles! {
    marked by MARK_BITS;
    /// An interned string of bytes. Equal strings have equal handles.
    pub Str;
    /// An interned type. Equal types have equal handles.
    pub Type;
    /// An interned attribute. Equal attributes have equal handles.
    pub Attr;
    /// A source location. Equal locations may have different handles.
    pub Loc;
}

handles! {
    marked by 0u32;
    /// A node of metadata or debug info, in a [`Context`](super::Context).
    pub Node;
}
