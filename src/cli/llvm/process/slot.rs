//! A string that a signal handler can read.

use std::ffi::{CStr, CString, c_char};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, Ordering};

/// Holds a string or nothing. A handler on another thread may be reading the old string, so none is ever freed.
pub(super) struct Slot(AtomicPtr<c_char>);

impl Slot {
    pub(super) const fn new() -> Self {
        Self(AtomicPtr::new(null_mut()))
    }

    pub(super) fn set(&self, bytes: &[u8]) {
        self.0.store(CString::new(bytes).map_or(null_mut(), CString::into_raw), Ordering::SeqCst);
    }

    pub(super) fn clear(&self) {
        self.0.store(null_mut(), Ordering::SeqCst);
    }

    pub(super) fn get(&self) -> Option<&'static CStr> {
        let string = self.0.load(Ordering::SeqCst);
        // SAFETY: `set` made the pointer from a `CString` that is never freed.
        (!string.is_null()).then(|| unsafe { CStr::from_ptr(string) })
    }
}
