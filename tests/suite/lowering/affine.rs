//! The affine dialect on small numbers of both signs, against MLIR's lowering.

use super::Cases;

/// Each takes the indices `%a` and `%b`, and defines the indices `%r` and `%s`.
const PROGRAMS: &[&str] = &[
    "%r = affine.apply affine_map<(i)[n] -> (i floordiv 3 - n ceildiv 4)>(%a)[%b]
     %s = affine.apply affine_map<(i, j) -> ((i * 5 - j) mod 7)>(%a, %b)",
    "%r = affine.min affine_map<(i)[n] -> (i, n + 1, 2)>(%a)[%b]
     %s = affine.max affine_map<(i)[n] -> (-i, n)>(%a)[%b]",
    "%first, %r, %s = affine.delinearize_index %a into (2, 3) : index, index, index",
    "%r = affine.linearize_index [%a, %b, %a] by (9, 5, 4) : index
     %s, %last = affine.delinearize_index %b into (100, 4) : index, index",
    "%r, %s = affine.for %i = max affine_map<(n) -> (n, -4)>(%a) to min affine_map<(n) -> (n, 5)>(%b) step 2
         iter_args(%x = %a, %y = %b) -> (index, index) {
       %sum = arith.addi %x, %i : index
       affine.yield %y, %sum : index, index }",
    "%r, %s = affine.if affine_set<(i)[n] : (i - n >= 0, i mod 2 == 0)>(%a)[%b] -> (index, index) {
       affine.yield %a, %b : index, index } else { affine.yield %b, %a : index, index }",
    "%sum, %bits = affine.parallel (%i, %j) = (%a, 0) to (min(%b, 4), 5) step (1, 2) reduce (\"addi\", \"ori\") -> (i64, i64) {
       %place = affine.apply affine_map<(i, j) -> (i * 3 + j)>(%i, %j)
       %number = arith.index_cast %place : index to i64
       affine.yield %number, %number : i64, i64 }
     %r = arith.index_cast %sum : i64 to index
     %s = arith.index_cast %bits : i64 to index",
    "%table = memref.alloca() : memref<4x5xindex>
     affine.for %i = 0 to 20 { affine.store %i, %table[%i floordiv 5, %i mod 5] : memref<4x5xindex> }
     affine.prefetch %table[0, 0], read, locality<3>, data : memref<4x5xindex>
     %r = affine.load %table[%a mod 4, %b mod 5] : memref<4x5xindex>
     %s = affine.load %table[3, (%a + %b) mod 5] : memref<4x5xindex>",
];

#[test]
fn affine_agrees_with_mlir() {
    let numbers = [-7_i64, -6, -1, 0, 2, 3, 8].map(|number| u128::from(number as u64));
    let pairs: Vec<_> = numbers.iter().flat_map(|&a| numbers.map(|b| vec![a, b])).collect();
    let mut cases = Cases::default();
    for program in PROGRAMS {
        cases.add_on(program, &["index"; 2], &["index"; 2], &pairs);
    }
    cases.compare_with_mlir();
}
