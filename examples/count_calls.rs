//! Lists how often each function of an LLVM file is called, the most called first.
//!
//! ```sh
//! cargo run --example count_calls -- program.bc
//! ```

use std::cmp::Reverse;
use std::collections::HashMap;
use std::io::Write;

use rtranslate::ir::{Body, Call};
use rtranslate::{Source, llvm};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: count_calls FILE")?;
    let module = llvm::read(&Source::read(path)?)?;

    let mut counts = HashMap::new();
    for call in module.functions().flat_map(Body::walk).filter_map(Call::of) {
        let callee = call.callee().map_or("(indirect)".into(), |name| module.context().text(name));
        *counts.entry(callee).or_insert(0) += 1;
    }

    let mut rows: Vec<_> = counts.into_iter().map(|(callee, count)| (Reverse(count), callee)).collect();
    rows.sort();
    for (Reverse(count), callee) in rows {
        writeln!(std::io::stdout(), "{count:8} {callee}")?;
    }
    Ok(())
}
