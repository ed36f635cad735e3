//! Bounds on input, far above what real compilers emit. Past one, a reader refuses and names the limit.

/// How deep types, attributes, locations, constants and regions may nest.
pub(crate) const NESTING: usize = 1_000;

/// The widest integer type, which is LLVM's own bound.
pub(crate) const INTEGER_WIDTH: u32 = 1 << 23;

/// How many elements or bytes a splat or a sparse constant may expand to.
pub(crate) const EXPANSION: u64 = 1 << 28;

/// How many bytes of text one alias may stand for, unless the file itself is larger.
pub(crate) const ALIAS_TEXT: u64 = 1 << 24;
