//! The u32 handles that everything else is made of.

macro_rules! handles {
    ($($(#[$doc:meta])* $visibility:vis $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        $visibility struct $name(pub(crate) u32);

        #[doc(hidden)]
        impl cranelift_entity::EntityRef for $name {
            #[inline]
            fn new(index: usize) -> Self {
                debug_assert!(index < u32::MAX as usize);
                Self(index as u32)
            }

            #[inline]
            fn index(self) -> usize {
                self.0 as usize
            }
        }

        #[doc(hidden)]
        impl cranelift_entity::packed_option::ReservedValue for $name {
            #[inline]
            fn reserved_value() -> Self {
                Self(u32::MAX)
            }

            #[inline]
            fn is_reserved_value(&self) -> bool {
                self.0 == u32::MAX
            }
        }
    )*};
}

handles! {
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
    /// An interned string of bytes. Equal strings have equal handles.
    pub Str;
    /// An interned type. Equal types have equal handles.
    pub Type;
    /// An interned attribute. Equal attributes have equal handles.
    pub Attr;
    /// A source location. Equal locations may have different handles.
    pub Loc;
    /// A node of metadata or debug info, in a [`Context`](super::Context).
    pub Node;
}
