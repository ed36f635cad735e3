//! Safe handles on LLVM's objects, over llvm-sys and the C++ shim. `'c` is the life of the context that owns them.

/// Declares methods that the shim implements: `fn name(self, …) -> T = symbol;`. With `list` for `fn`, the shim's
/// function takes an [`Out`] as its last argument, and the method returns the items.
macro_rules! shim_methods {
    (impl $owner:ty { $($(#[$doc:meta])* $form:ident $name:ident $args:tt $(-> $result:ty)? = $symbol:ident;)* }) => {
        impl<'c> $owner {
            $(shim_methods!(@$form $owner, $(#[$doc])* $name $args $($result)? = $symbol);)*
        }
    };
    (@fn $owner:ty, $(#[$doc:meta])* $name:ident (self $(, $arg:ident: $ty:ty)*) $($result:ty)? = $symbol:ident) => {
        $(#[$doc])*
        #[inline]
        pub fn $name(self $(, $arg: $ty)*) $(-> $result)? {
            // SAFETY: the shim defines this signature, checks the class of each handle, and borrows nothing longer
            // than the call.
            unsafe extern "C" {
                safe fn $symbol<'c>(this: $owner $(, $arg: $ty)*) $(-> $result)?;
            }
            $symbol(self $(, $arg)*)
        }
    };
    (@list $owner:ty, $(#[$doc:meta])* $name:ident (self $(, $arg:ident: $ty:ty)*) $item:ty = $symbol:ident) => {
        $(#[$doc])*
        #[inline]
        pub fn $name(self $(, $arg: $ty)*) -> $crate::llvm::sys::List<$item> {
            // SAFETY: as for `fn`; the shim writes no more items than `out` has room for.
            unsafe extern "C" {
                safe fn $symbol<'c>(this: $owner, $($arg: $ty,)* out: &mut $crate::llvm::sys::Out<$item>);
            }
            $crate::llvm::sys::collect(|out| $symbol(self, $($arg,)* out))
        }
    };
}

mod attribute;
mod instruction;
mod marks;
mod metadata;
mod module;
mod types;
mod value;

use std::marker::PhantomData;
use std::ptr::NonNull;

use smallvec::SmallVec;

pub use attribute::{Attribute, AttributeForm, AttributeList, AttributeParts, AttributeSet};
pub use instruction::{Bundle, Description, Details, Marks, Parts, Placeholder};
pub use marks::{Instruction, mark_kind};
pub use metadata::{Attachment, Location, MetadataKind, NodeParts, NodeTable, Record, RecordKind};
pub use module::{Symbol, SymbolKind, SymbolOperands, is_intrinsic_name};
pub use types::TypeKind;
pub use value::{InlineAssembly, ValueKind};

use crate::ir::Int;

macro_rules! handles {
    ($($name:ident($raw:ident),)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(transparent)]
        pub struct $name<'c>(NonNull<llvm_sys::$raw>, PhantomData<&'c ()>);

        #[allow(dead_code)]
        impl $name<'_> {
            /// Null gives `None`. Anything else must be a live object, which is why this is private.
            fn from_raw(raw: *mut llvm_sys::$raw) -> Option<Self> {
                NonNull::new(raw).map(|raw| Self(raw, PhantomData))
            }

            fn known(raw: *mut llvm_sys::$raw) -> Self {
                Self::from_raw(raw).expect("LLVM gives an object")
            }

            fn raw(self) -> *mut llvm_sys::$raw {
                self.0.as_ptr()
            }
        }
    )*};
}

handles! {
    Context(LLVMContext),
    Module(LLVMModule),
    Type(LLVMType),
    Value(LLVMValue),
    Block(LLVMBasicBlock),
    Metadata(LLVMOpaqueMetadata),
}

/// A slice that the shim can read and make.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Slice<'a, T> {
    data: *const T,
    len: usize,
    items: PhantomData<&'a [T]>,
}

layout!(Slice<'_, u8>, 16, { data: 0, len: 8 });

pub type Bytes<'a> = Slice<'a, u8>;

impl<'a, T> Slice<'a, T> {
    #[inline]
    pub fn new(items: &'a [T]) -> Self {
        Self { data: items.as_ptr(), len: items.len(), items: PhantomData }
    }

    #[inline]
    pub fn get(self) -> &'a [T] {
        if self.len == 0 {
            return &[];
        }
        // SAFETY: it came from `new`, or from the shim, which points only at what the context keeps for `'a`.
        unsafe { std::slice::from_raw_parts(self.data, self.len) }
    }
}

impl<T> Default for Slice<'_, T> {
    fn default() -> Self {
        Self::new(&[])
    }
}

/// The bits of an integer of any width.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Words<'a> {
    words: Slice<'a, u64>,
    width: u32,
}

layout!(Words<'_>, 24, { words: 0, width: 16 });

impl<'a> Words<'a> {
    pub fn new(value: &'a Int) -> Self {
        Self { words: Slice::new(value.words()), width: value.width() }
    }

    pub fn to_int(self) -> Int {
        Int::from_words(self.width, self.words.get())
    }
}

pub type List<T> = SmallVec<[T; 6]>;

/// Room for the shim to write a list in. `len` also counts what did not fit.
#[repr(C)]
pub struct Out<T> {
    data: *mut T,
    capacity: usize,
    len: usize,
}

layout!(Out<u8>, 24, { data: 0, capacity: 8, len: 16 });

#[inline]
fn collect<T: Copy>(mut fill: impl FnMut(&mut Out<T>)) -> List<T> {
    let mut list = List::new();
    loop {
        let mut out = Out { data: list.as_mut_ptr(), capacity: list.capacity(), len: 0 };
        fill(&mut out);
        if out.len <= out.capacity {
            // SAFETY: the shim has written that many items, and they fit.
            unsafe { list.set_len(out.len) };
            return list;
        }
        list.reserve_exact(out.len);
    }
}
