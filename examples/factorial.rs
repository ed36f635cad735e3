//! Builds a function from nothing, prints it, and runs it.
//!
//! ```sh
//! cargo run --example factorial
//! ```

use rtranslate::ir::{Flags, Module, Opcode, Predicate, Type};
use rtranslate::llvm::{Jit, JitOptions};
use rtranslate::text::{self, PrintOptions};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut module = Module::new();
    let signature = module.context().func_type(Type::I64, &[Type::I64]);
    let mut code = module.define_function("factorial", signature);

    // A block's arguments stand for LLVM's phis: here the counter, and the product so far.
    let (test, step, done) = (code.add_block(&[Type::I64, Type::I64]), code.add_block(&[]), code.add_block(&[]));
    let one = code.int(Type::I64, 1);
    code.br(test, &[code.arg(0), one]);

    code.move_to_end(test);
    let (counter, product) = (code.arg(0), code.arg(1));
    let goes_on = code.icmp(Predicate::Sgt, counter, one);
    code.cond_br(goes_on, (step, &[]), (done, &[]));

    code.move_to_end(step);
    let next_counter = code.binary(Opcode::Sub, counter, one, Flags::NSW);
    let next_product = code.binary(Opcode::Mul, product, counter, Flags::empty());
    code.br(test, &[next_counter, next_product]);

    code.move_to_end(done);
    code.ret(Some(product));

    text::print(&module, &PrintOptions::default(), &mut std::io::stdout())?;
    #[allow(unsafe_code)]
    // SAFETY: the module has no constructors, and its one function only computes.
    let product: i64 = unsafe { Jit::new(&module, &JitOptions::default())?.call("factorial", (10i64,))? };
    println!("10! = {product}");
    Ok(())
}
