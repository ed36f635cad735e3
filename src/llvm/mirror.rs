//! Holds a struct to the size and offsets that `RT_LAYOUT` asserts of its twin in the shim.

/// `layout!(Type, size, { field: offset, … })`, with the numbers of a 64-bit host.
macro_rules! layout {
    ($shared:ty, $size:literal, { $($field:ident: $offset:literal),* $(,)? }) => {
        #[cfg(target_pointer_width = "64")]
        const _: () = {
            assert!(size_of::<$shared>() == $size);
            $(assert!(std::mem::offset_of!($shared, $field) == $offset);)*
        };
    };
}
