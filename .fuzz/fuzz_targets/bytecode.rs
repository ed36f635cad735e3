//! Any bytes either get a diagnostic, or are a module that can be written as bytecode and read again.

#![no_main]

use rtranslate::bytecode::{read, write};
use rtranslate::text::ParseOptions;
use rtranslate::{Source, verify};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let options = ParseOptions::default();
    let Ok(module) = read(&Source::new("fuzzed.mlirbc", bytes), &options) else { return };
    let mut written = Vec::new();
    // The writer refuses what it would have to spell out past its limit.
    if verify(&module).is_err() || write(&module, &mut written).is_err() {
        return;
    }
    let again = read(&Source::new("written.mlirbc", written), &options).expect("written bytecode reads");
    verify(&again).expect("written bytecode verifies");
});
