//! The Rust types that can cross into code that the JIT compiled.

use std::ffi::c_void;

mod sealed {
    use std::ffi::c_void;

    pub trait Scalar {
        const LLVM_TYPE: &str;
    }

    pub trait Arguments {
        const LLVM_TYPES: &[&str];

        /// # Safety
        ///
        /// `function` must be a C function with these parameters and the result `R`.
        unsafe fn pass_to<R>(self, function: *const c_void) -> R;
    }

    pub trait HostFunction {
        fn signature() -> String;
        fn address(self) -> usize;
    }
}

/// A type that [`Jit::call`](super::Jit::call) can pass or return: a 32- or 64-bit number, a raw pointer, or `()`.
pub trait Scalar: sealed::Scalar {}

/// A tuple of up to twelve [`Scalar`]s.
pub trait Arguments: sealed::Arguments {}

/// A pointer to an `extern "C"` function of up to twelve [`Scalar`]s, for
/// [`JitOptions::define_function`](super::JitOptions::define_function).
pub trait HostFunction: sealed::HostFunction {}

macro_rules! scalars {
    ($($rust:ty $(where $pointee:ident)? = $llvm:expr),*) => {$(
        impl$(<$pointee>)? sealed::Scalar for $rust {
            const LLVM_TYPE: &str = $llvm;
        }
        impl$(<$pointee>)? Scalar for $rust {}
    )*};
}

const WORD: &str = if usize::BITS == 64 { "i64" } else { "i32" };

scalars! {
    () = "void", i32 = "i32", u32 = "i32", i64 = "i64", u64 = "i64", isize = WORD, usize = WORD,
    f32 = "float", f64 = "double", *const T where T = "ptr", *mut T where T = "ptr"
}

/// Implements the traits for the tuple of all the names, and for each shorter one.
macro_rules! tuples {
    ($($value:ident: $ty:ident),*) => {
        impl<$($ty: Scalar),*> sealed::Arguments for ($($ty,)*) {
            const LLVM_TYPES: &[&str] = &[$($ty::LLVM_TYPE),*];

            unsafe fn pass_to<R>(self, function: *const c_void) -> R {
                let ($($value,)*) = self;
                // SAFETY: the caller vouches for the function's type.
                let function = unsafe { std::mem::transmute::<*const c_void, extern "C-unwind" fn($($ty),*) -> R>(function) };
                function($($value),*)
            }
        }
        impl<$($ty: Scalar),*> Arguments for ($($ty,)*) {}
        tuples!(@function extern "C" fn($($ty),*) -> R; $($ty),*);
        tuples!(@function unsafe extern "C" fn($($ty),*) -> R; $($ty),*);
        tuples!(@shorter $($value: $ty),*);
    };
    (@function $function:ty; $($ty:ident),*) => {
        impl<R: Scalar, $($ty: Scalar),*> sealed::HostFunction for $function {
            fn signature() -> String {
                signature::<($($ty,)*), R>()
            }

            fn address(self) -> usize {
                self as usize
            }
        }
        impl<R: Scalar, $($ty: Scalar),*> HostFunction for $function {}
    };
    (@shorter) => {};
    (@shorter $first:ident: $first_ty:ident $(, $value:ident: $ty:ident)*) => { tuples!($($value: $ty),*); };
}

tuples!(a: A, b: B, c: C, d: D, e: E, f: F, g: G, h: H, i: I, j: J, k: K, l: L);

/// The function type, as LLVM prints it.
pub(super) fn signature<A: Arguments, R: Scalar>() -> String {
    format!("{} ({})", R::LLVM_TYPE, A::LLVM_TYPES.join(", "))
}

/// # Safety
///
/// `function` must be a C function whose type is `signature::<A, R>()`.
pub(super) unsafe fn call<A: Arguments, R: Scalar>(function: *const c_void, arguments: A) -> R {
    // SAFETY: the caller's promise is the same.
    unsafe { arguments.pass_to(function) }
}
