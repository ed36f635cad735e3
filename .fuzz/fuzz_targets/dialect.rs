//! Any bytes either get a diagnostic, or are a module that prints as readable text and exports without a crash.

#![no_main]

use rtranslate::llvm::inkwell::context::Context;
use rtranslate::llvm::{ExportOptions, export};
use rtranslate::text::{ParseOptions, PrintOptions, parse, print};
use rtranslate::{Source, verify};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let options = ParseOptions::default();
    let Ok(module) = parse(&Source::new("fuzzed.mlir", bytes), &options) else { return };
    if verify(&module).is_err() {
        return;
    }
    let mut text = Vec::new();
    print(&module, &PrintOptions::default(), &mut text).expect("a vector takes any text");
    let again = parse(&Source::new("printed.mlir", text), &options).expect("printed text parses");
    verify(&again).expect("printed text verifies");
    _ = export(&module, &Context::create(), &ExportOptions::default());
});
