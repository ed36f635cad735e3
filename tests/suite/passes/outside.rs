//! The module-level passes, compiled here as a user's own would be: with nothing but the public API.
#![allow(dead_code, unreachable_pub, unused_imports)]

#[path = "../../../src/pass/inline/mod.rs"]
mod inline;
#[path = "../../../src/pass/licm.rs"]
mod licm;
#[path = "../../../src/pass/sccp/mod.rs"]
mod sccp;
#[path = "../../../src/pass/strip.rs"]
mod strip;
#[path = "../../../src/pass/symbol_dce.rs"]
mod symbol_dce;

use rtranslate::ir::def::{Dialect, Registry};
use rtranslate::ir::{Body, OpRef};
use rtranslate::pass::{NamedPass, Passes, Pipeline, RunOptions};
use rtranslate::{Source, text};

static MINE: Dialect = Dialect::new("mine", &[]).on(&Passes(&[
    NamedPass::new("my-sccp", "Propagate constants", sccp::build).nestable(),
    NamedPass::new("my-dce", "Remove unused symbols", symbol_dce::build),
]));

#[test]
fn the_text_of_a_pipeline_can_name_a_users_pass() {
    const PASSES: &str = "builtin.module(func.func(my-sccp),my-dce)";
    let text = "func.func private @unused()
                func.func @two() -> i8 { %a = arith.constant 1 : i8  %b = arith.addi %a, %a : i8  return %b : i8 }";
    let mut module = text::parse(&Source::new("two.mlir", text), &Default::default()).unwrap();
    assert!(Pipeline::parse(PASSES).unwrap_err().to_string().contains("unknown pass 'my-sccp'"));

    let mut pipeline = Pipeline::with_registry(Registry::default().with(&MINE));
    pipeline.push_text(PASSES).unwrap().run(&mut module, &RunOptions::default()).unwrap();
    let names: Vec<_> = module.bodies().iter().flat_map(Body::walk).map(OpRef::name).collect();
    assert_eq!(names, ["func.func", "arith.constant", "arith.constant", "func.return"]);
}
