//! Seeded chains of views, and the other memref and scf ops, against MLIR's lowering.

use std::fmt::Write;

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::{ANY, Cases, OUR_LOWERING};

/// Code that makes one view after another of a buffer whose elements are their own positions.
struct Chain {
    code: String,
    sizes: Vec<u32>,
    steps: usize,
}

/// A memref of which the type says only the rank.
fn general(rank: usize) -> String {
    format!("memref<{}i32, strided<[{}], offset: ?>>", "?x".repeat(rank), vec!["?"; rank].join(", "))
}

fn list(items: impl IntoIterator<Item = impl ToString>, prefix: &str) -> String {
    items.into_iter().map(|item| format!("{prefix}{}", item.to_string())).collect::<Vec<_>>().join(", ")
}

impl Chain {
    fn new() -> Self {
        let mut code: String = (0..=288).map(|n| format!("%c{n} = arith.constant {n} : index\n")).collect();
        code += &format!(
            "%flat = memref.alloca() : memref<288xi32>
             scf.for %i = %c0 to %c288 step %c1 {{
               %n = arith.index_cast %i : index to i32
               memref.store %n, %flat[%i] : memref<288xi32>
             }}
             %v0 = memref.reinterpret_cast %flat to offset: [%c0], sizes: [%c4, %c6, %c12], strides: [%c72, %c12, %c1]
               : memref<288xi32> to {}\n",
            general(3)
        );
        Self { code, sizes: vec![4, 6, 12], steps: 0 }
    }

    fn add(&mut self, op: &str, rest: &str, keyword: &str, sizes: Vec<u32>) {
        let (from, to, at) = (general(self.sizes.len()), general(sizes.len()), self.steps);
        writeln!(self.code, "%v{} = memref.{op} %v{at}{rest} : {from} {keyword} {to}", at + 1).unwrap();
        (self.sizes, self.steps) = (sizes, at + 1);
    }

    fn subview(&mut self, rng: &mut TestRng) {
        let offsets: Vec<_> = self.sizes.iter().map(|&size| rng.random_range(0..size.div_ceil(3))).collect();
        let steps: Vec<u32> = self.sizes.iter().map(|_| rng.random_range(1..3)).collect();
        let sizes: Vec<_> = (0..steps.len()).map(|at| (self.sizes[at] - offsets[at]).div_ceil(steps[at])).collect();
        let lists = format!("[{}] [{}] [{}]", list(offsets, "%c"), list(&sizes, "%c"), list(steps, "%c"));
        self.add("subview", &lists, "to", sizes);
    }

    fn transpose(&mut self, rng: &mut TestRng) {
        let rank = self.sizes.len();
        let mut order: Vec<_> = (0..rank).collect();
        order.swap(rng.random_range(0..rank), rng.random_range(0..rank));
        order.rotate_left(1);
        let sizes = order.iter().map(|&at| self.sizes[at]).collect();
        self.add("transpose", &format!(" ({}) -> ({})", list(0..rank, "d"), list(order, "d")), "to", sizes);
    }

    /// Splits a dimension in two, and sometimes joins them again.
    fn split(&mut self, rng: &mut TestRng) {
        let (whole, at) = (self.sizes.clone(), rng.random_range(0..self.sizes.len()));
        let factor = [3, 2, 1].into_iter().find(|&factor| whole[at].is_multiple_of(factor)).unwrap();
        let sizes = [&whole[..at], &[whole[at] / factor, factor], &whole[at + 1..]].concat();
        let group = |of: usize| format!("[{}]", list(of + usize::from(of > at)..=of + usize::from(of >= at), ""));
        let groups = format!(" [{}]", list((0..whole.len()).map(group), ""));
        // MLIR cannot lower a group with two dynamic sizes.
        let (from, to, step) = (general(whole.len()), general(sizes.len()), self.steps);
        let split = to.replacen(&"?x".repeat(at + 2), &format!("{}{factor}x", "?x".repeat(at + 1)), 1);
        let shape =
            sizes.iter().enumerate().map(|(of, size)| format!("{}{size}", if of == at + 1 { "" } else { "%c" }));
        let shape = format!("output_shape [{}]", list(shape, ""));
        writeln!(self.code, "%split{step} = memref.expand_shape %v{step}{groups} {shape} : {from} into {split}")
            .unwrap();
        writeln!(self.code, "%v{} = memref.cast %split{step} : {split} to {to}", step + 1).unwrap();
        (self.sizes, self.steps) = (sizes, step + 1);
        if whole.len() > 3 || rng.random() {
            self.add("collapse_shape", &groups, "into", whole);
        }
    }

    /// Defines `%r` from every element in order, and from the sizes.
    fn hashed(mut self) -> String {
        let (rank, view) = (self.sizes.len(), format!("%v{}", self.steps));
        let ty = general(rank);
        self.code += "%h0 = arith.constant 1 : i32\n%factor = arith.constant 31 : i32\n";
        for at in 0..rank {
            let result = if at == 0 { "%r".to_owned() } else { format!("%inner{at}") };
            writeln!(self.code, "%n{at} = memref.dim {view}, %c{at} : {ty}").unwrap();
            let carried = format!("iter_args(%h{} = %h{at}) -> i32", at + 1);
            writeln!(self.code, "{result} = scf.for %i{at} = %c0 to %n{at} step %c1 {carried} {{").unwrap();
        }
        writeln!(self.code, "%element = memref.load {view}[{}] : {ty}", list(0..rank, "%i")).unwrap();
        writeln!(self.code, "%moved = arith.muli %h{rank}, %factor : i32").unwrap();
        writeln!(self.code, "%inner{rank} = arith.addi %moved, %element : i32").unwrap();
        for at in (1..=rank).rev() {
            writeln!(self.code, "scf.yield %inner{at} : i32 }}").unwrap();
        }
        self.code
    }
}

#[test]
fn chains_of_views_agree_with_mlir() {
    let (mut cases, mut rng) = (Cases::default(), TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    for _ in 0..40 {
        let mut chain = Chain::new();
        for _ in 0..4 {
            [Chain::subview, Chain::transpose, Chain::split][rng.random_range(0..3)](&mut chain, &mut rng);
        }
        cases.add(&chain.hashed(), &[], &["i32"], ANY);
    }
    let expanded =
        "rtranslate --fold-memref-alias-ops --expand-strided-metadata --verify-each --export-llvm cases.mlir";
    assert_eq!(cases.run(expanded), cases.run(OUR_LOWERING));
    cases.compare_with_mlir();
}

#[test]
fn atomic_updates_agree_with_mlir() {
    let mut cases = Cases::default();
    let mut add = |update: &str, ty: &str| {
        let code = format!(
            "%cell = memref.alloca() : memref<{ty}>
             memref.store %a, %cell[] : memref<{ty}>
             %r = {update}
             %s = memref.load %cell[] : memref<{ty}>"
        );
        cases.add(&code, &[ty; 2], &[ty; 2], ANY);
    };
    for (kinds, ty) in [("assign addi andi ori xori maxs maxu mins minu", "i32"), ("addf maximumf minnumf", "f64")] {
        for kind in kinds.split(' ') {
            add(&format!("memref.atomic_rmw {kind} %b, %cell[] : ({ty}, memref<{ty}>) -> {ty}"), ty);
        }
    }
    let body = "^bb0(%old: i64):\n%new = arith.muli %old, %b : i64\nmemref.atomic_yield %new : i64";
    add(&format!("memref.generic_atomic_rmw %cell[] : memref<i64> {{\n{body} }}"), "i64");
    cases.compare_with_mlir();
}

#[test]
fn parallel_loops_and_switches_agree_with_mlir() {
    let mut cases = Cases::default();
    let prelude = "%c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index\n%c3 = arith.constant 3 : index
        %m = arith.index_cast %a : i8 to index\n%n = arith.index_cast %b : i8 to index";
    let reductions =
        "%r, %s = scf.parallel (%i, %j) = (%c0, %m) to (%c3, %n) step (%c1, %c3) init (%c1, %m) -> (index, index) {
          %k = arith.muli %i, %j : index
          scf.reduce(%k, %j : index, index) {
          ^bb0(%x: index, %y: index):
            %sum = arith.addi %x, %y : index
            scf.reduce.return %sum : index
          }, {
          ^bb0(%x: index, %y: index):
            %most = arith.maxsi %x, %y : index
            scf.reduce.return %most : index } }";
    let forall = "%cell = memref.alloca() : memref<index>
        memref.store %c0, %cell[] : memref<index>
        scf.forall (%i, %j) = (%m, 1) to (%n, 6) step (2, %c3) {
          %old = memref.load %cell[] : memref<index>
          %k = arith.xori %i, %j : index
          %new = arith.addi %old, %k : index
          memref.store %new, %cell[] : memref<index> }
        %r = memref.load %cell[] : memref<index>
        %byte = memref.alloca_scope -> (i8) { memref.alloca_scope.return %a : i8 }
        %s = arith.index_cast %byte : i8 to index";
    let choices = "%r = scf.index_switch %m -> index
        case 2 { scf.yield %n : index } case -1 { scf.yield %c3 : index } default { scf.yield %m : index }
        %s = scf.execute_region -> index {
          %less = arith.cmpi slt, %m, %n : index
          cf.cond_br %less, ^first, ^second
        ^first: scf.yield %m : index
        ^second: scf.yield %n : index }";
    for code in [reductions, forall, choices] {
        cases.add(&format!("{prelude}\n{code}"), &["i8"; 2], &["index"; 2], ANY);
    }
    let rewritten = "rtranslate --scf-forall-to-parallel --scf-parallel-for-to-nested-fors --scf-for-to-while \
                     --verify-each --export-llvm cases.mlir";
    assert_eq!(cases.run(rewritten), cases.run(OUR_LOWERING));
    cases.compare_with_mlir();
}
