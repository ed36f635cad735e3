//! `tablegen.rs` finds each op of MLIR's definitions that our tables neither have nor list as refused. This finds each
//! op in the tables that has no lowering.

use rtranslate::convert::Lower;
use rtranslate::ir::def::{Registry, Traits};

const LOOP_LEVEL: &[&str] =
    &["affine", "arith", "cf", "complex", "func", "index", "math", "memref", "scf", "ub", "vector"];

#[test]
fn each_op_of_the_loop_level_is_lowered() {
    let high = Registry::standard().opcodes().filter(|op| LOOP_LEVEL.contains(&op.dialect()));
    // A terminator goes with the op around it.
    let missing: Vec<_> = high.filter(|op| op.hook::<Lower>().is_none() && !op.is(Traits::TERMINATOR)).collect();
    assert!(missing.is_empty(), "{missing:?}");
}
