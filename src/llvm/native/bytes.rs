//! How bytes cross between Rust and the shim. The C++ side is `shim/native.h`.

use std::ffi::c_void;
use std::io::{self, Write};
use std::marker::PhantomData;

/// Bytes that the shim may read during a call.
#[derive(Clone, Copy)]
#[repr(C)]
pub(in crate::llvm) struct Text<'a> {
    data: *const u8,
    size: usize,
    borrow: PhantomData<&'a [u8]>,
}

layout!(Text<'_>, 16, { data: 0, size: 8 });

impl<'a> Text<'a> {
    /// What the shim has lent to a callback.
    pub(super) fn bytes(self) -> &'a [u8] {
        // SAFETY: the two halves are those of a slice or a `StringRef`, whose pointer is null only if it is empty.
        if self.size == 0 { &[] } else { unsafe { std::slice::from_raw_parts(self.data, self.size) } }
    }
}

impl<'a, T: AsRef<[u8]> + ?Sized> From<&'a T> for Text<'a> {
    fn from(bytes: &'a T) -> Self {
        Self { data: bytes.as_ref().as_ptr(), size: bytes.as_ref().len(), borrow: PhantomData }
    }
}

/// A writer that the shim may use during a call.
#[repr(C)]
pub(in crate::llvm) struct Sink<'a> {
    state: *mut c_void,
    write: unsafe extern "C" fn(*mut c_void, *const u8, usize),
    borrow: PhantomData<&'a mut ()>,
}

layout!(Sink<'_>, 16, { state: 0, write: 8 });

struct State<'a> {
    out: &'a mut dyn Write,
    /// LLVM cannot be told to stop, so after a failure the rest is thrown away.
    outcome: io::Result<()>,
}

unsafe extern "C" fn write(state: *mut c_void, data: *const u8, size: usize) {
    // SAFETY: `stream` made the pointer from a `State` that outlives the `Sink`.
    let state = unsafe { &mut *state.cast::<State<'_>>() };
    if state.outcome.is_ok() && size > 0 {
        // SAFETY: the shim passes the two halves of a `StringRef`.
        state.outcome = state.out.write_all(unsafe { std::slice::from_raw_parts(data, size) });
    }
}

/// Lends `out` to a call into the shim.
pub(in crate::llvm) fn stream<T>(out: &mut dyn Write, call: impl FnOnce(Sink<'_>) -> T) -> (T, io::Result<()>) {
    let mut state = State { out, outcome: Ok(()) };
    let value = call(Sink { state: (&raw mut state).cast(), write, borrow: PhantomData });
    (value, state.outcome)
}

/// The value of a call into the shim, and the text that it wrote.
pub(in crate::llvm) fn collect<T>(call: impl FnOnce(Sink<'_>) -> T) -> (T, String) {
    let mut bytes = Vec::new();
    let (value, _) = stream(&mut bytes, call);
    (value, String::from_utf8_lossy(&bytes).trim_end().to_owned())
}

/// Bytes that the shim may write during a call, at any offset.
#[repr(C)]
pub(super) struct File<'a> {
    state: *mut c_void,
    write_at: unsafe extern "C" fn(*mut c_void, u64, *const u8, usize),
    borrow: PhantomData<&'a mut ()>,
}

layout!(File<'_>, 16, { state: 0, write_at: 8 });

unsafe extern "C" fn write_at(state: *mut c_void, offset: u64, data: *const u8, size: usize) {
    if size == 0 {
        return;
    }
    // SAFETY: `file` made the state from a vector that it borrows, and the shim passes the halves of a `StringRef`.
    let (bytes, data) = unsafe { (&mut *state.cast::<Vec<u8>>(), std::slice::from_raw_parts(data, size)) };
    match bytes.get_mut(offset as usize..offset as usize + size) {
        Some(earlier) => earlier.copy_from_slice(data),
        None => {
            // With room for what follows a large section, that is not copied a second time.
            bytes.reserve(size + size / 4);
            bytes.extend_from_slice(data);
        }
    }
}

/// Lends `bytes` to a call into the shim.
pub(super) fn file(bytes: &mut Vec<u8>) -> File<'_> {
    File { state: std::ptr::from_mut(bytes).cast(), write_at, borrow: PhantomData }
}
