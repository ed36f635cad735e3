//! The `rtranslate` command.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[allow(unsafe_code)]
fn main() {
    // SAFETY: the process has just begun, and has one thread.
    unsafe { rtranslate::cli::main() }
}
