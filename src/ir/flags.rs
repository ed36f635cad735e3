//! The flags of an op.

bitflags::bitflags! {
    /// Poison and fast-math flags, with LLVM's names and meanings. None is set by default.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u32 {
        /// No operand or result is a NaN.
        const NNAN = 1 << 0;
        /// No operand or result is an infinity.
        const NINF = 1 << 1;
        /// The sign of a zero does not matter.
        const NSZ = 1 << 2;
        /// A division may become a multiplication by the reciprocal.
        const ARCP = 1 << 3;
        /// Operations may be fused.
        const CONTRACT = 1 << 4;
        /// Functions may be approximated.
        const AFN = 1 << 5;
        /// Operations may be reassociated.
        const REASSOC = 1 << 6;
        /// No signed wrap.
        const NSW = 1 << 7;
        /// No unsigned wrap, on arithmetic, `trunc` and GEP.
        const NUW = 1 << 8;
        /// A division or right shift loses no bits.
        const EXACT = 1 << 9;
        /// The operands of an `or` share no set bit.
        const DISJOINT = 1 << 10;
        /// The operand of a `zext` or `uitofp` is not negative.
        const NNEG = 1 << 11;
        /// The operands of an `icmp` have the same sign.
        const SAMESIGN = 1 << 12;
        /// A GEP's offsets do not wrap as signed numbers.
        const NUSW = 1 << 13;
        /// A GEP stays inside its object. This includes [`Flags::NUSW`].
        const INBOUNDS = 1 << 14 | Self::NUSW.bits();
        /// The op is part of a constant expression, not an instruction.
        const CONSTANT = 1 << 15;
        /// All seven fast-math flags.
        const FAST = 0x7F;
    }
}

impl Flags {
    /// `nsw` and `nuw`.
    pub const OVERFLOW: Self = Self::NSW.union(Self::NUW);
    pub(crate) const GEP: Self = Self::INBOUNDS.union(Self::NUW);
}

crate::enumerations! {
    /// Bits, with the numbers of [`Flags`].
    FAST_MATH in Int(32): "fast" 127, "nnan" 1, "ninf" 2, "nsz" 4, "arcp" 8, "contract" 16, "afn" 32, "reassoc" 64;
    /// Bits.
    OVERFLOW in Int(32): "nsw" 1, "nuw" 2;
}
