//! A pass that calls `void trace_store(void *address, uint64_t size)` before every store.
//!
//! ```sh
//! cargo run --example trace_stores -- program.bc traced.bc
//! ```

use rtranslate::ir::{Body, Builder, DataLayout, Module, Opcode, Store, Type};
use rtranslate::llvm::{self, ExportOptions, inkwell};
use rtranslate::pass::{Pass, Pipeline, RunOptions, Session};
use rtranslate::{Result, Source};

const HOOK: &str = "trace_store";

struct TraceStores;

impl Pass for TraceStores {
    fn name(&self) -> &str {
        "trace-stores"
    }

    fn run(&self, module: &mut Module, session: &mut Session) -> Result<()> {
        if module.symbol(HOOK).is_none() {
            module.declare_function(HOOK, module.context().func_type(Type::VOID, &[Type::PTR, Type::I64]));
        }
        let (layout, hook) = (DataLayout::of(module), module.context().str(HOOK));
        session.for_each_function(module, |body| {
            if body.root().symbol_name() != Some(hook) {
                instrument(body, &layout);
            }
            Ok(())
        })?;
        Ok(())
    }
}

fn instrument(body: &mut Body, layout: &DataLayout) {
    // Views borrow the body, so collect handles first and edit afterwards.
    let describe = |store: Store<'_>| (store.id(), store.address(), layout.store_size(body.value_type(store.value())));
    let stores: Vec<_> = body.walk().filter_map(Store::of).map(describe).collect();
    for (store, mut address, size) in stores {
        let is_in_other_space = body.value_type(address) != Type::PTR;
        // The new ops take the store's debug location.
        let mut code = Builder::before(body, store);
        if is_in_other_space {
            address = code.cast(Opcode::AddrSpaceCast, address, Type::PTR);
        }
        // A scalable vector has no fixed size.
        let size = code.int(Type::I64, size.unwrap_or(0) as i64);
        code.call(HOOK, &[address, size], Type::VOID);
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, input, output] = &std::env::args_os().collect::<Vec<_>>()[..] else {
        return Err("usage: trace_stores INPUT OUTPUT.bc".into());
    };
    let mut module = llvm::read(&Source::read(input)?)?;
    Pipeline::new().push(TraceStores).run(&mut module, &RunOptions::default())?;

    let context = inkwell::context::Context::create();
    let exported = llvm::export(&module, &context, &ExportOptions::default())?;
    exported.module.write_bitcode_to_path(output).then_some(()).ok_or("cannot write the output".into())
}
