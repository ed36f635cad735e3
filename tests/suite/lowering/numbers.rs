//! The index, math and complex dialects, against MLIR's lowering and the C library.

use super::scalars::{SHIFT, SIGNED_DIVISION, UNSIGNED_DIVISION};
use super::{ANY, Cases, OUR_LOWERING, SLOT};

const TRANSCENDENTAL: &str = "sqrt rsqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh \
                              tanh asinh acosh atanh erf erfc";

#[test]
fn index_agrees_with_mlir() {
    let mut cases = Cases::default();
    let groups = [
        ("add sub mul and or xor maxs maxu mins minu", ANY),
        ("divu remu ceildivu", UNSIGNED_DIVISION),
        ("divs rems", SIGNED_DIVISION),
        // MLIR negates the dividend and adds to it, which overflows near both ends.
        ("ceildivs floordivs", |x, _| x[1] != 0 && (x[0] as i64).unsigned_abs() < 1 << 62),
        ("shl shrs shru", SHIFT),
    ];
    for (ops, domain) in groups {
        for op in ops.split(' ') {
            cases.add(&format!("%r = index.{op} %a, %b"), &["index"; 2], &["index"], domain);
        }
    }
    for predicate in "eq ne slt sle sgt sge ult ule ugt uge".split(' ') {
        cases.add(&format!("%r = index.cmp {predicate}(%a, %b)"), &["index"; 2], &["i1"], ANY);
    }
    for (from, to) in [("i8", "index"), ("index", "i32"), ("i64", "index")] {
        let code = format!("%r = index.casts %a : {from} to {to}\n%s = index.castu %a : {from} to {to}");
        cases.add(&code, &[from], &[to, to], ANY);
    }
    cases.add("%r = index.sizeof\n%s = index.bool.constant true", &[], &["index", "i1"], ANY);
    cases.compare_with_mlir();
}

#[test]
fn exact_math_agrees_with_mlir() {
    let (mut cases, floats) = (Cases::default(), ["f32", "f64", "vector<2x2xf32>"]);
    cases.uniform("math", "absi ctlz cttz ctpop", 1, &["i8", "i64", "vector<4xi32>"], ANY);
    cases.uniform("math", "absf ceil floor round roundeven trunc", 1, &floats, ANY);
    cases.uniform("math", "copysign", 2, &floats, ANY);
    for op in ["isfinite", "isnan"] {
        cases.add(&format!("%r = math.{op} %a : f32"), &["f32"], &["i1"], ANY);
    }
    let is_defined = |x: &[u64], _| x[0] != 0 || x[1] < 128;
    cases.uniform("math", "ipowi", 2, &["i8", "vector<4xi8>"], is_defined);
    cases.compare_with_mlir();
}

/// Tuples of `f64`s between -3 and 3, from a fixed seed.
fn moderate_tuples(len: usize) -> Vec<Vec<u128>> {
    let mut random = fastrand::Rng::with_seed(19);
    (0..40).map(|_| (0..len).map(|_| (random.f64() * 6.0 - 3.0).to_bits().into()).collect()).collect()
}

/// The two results of each call, as `f64`s.
fn doubles(output: &str) -> Vec<[f64; 2]> {
    let read = |hex: &str| f64::from_bits(u64::from_str_radix(&hex[..16], 16).unwrap().swap_bytes());
    output.lines().map(|line| [read(line), read(&line[2 * SLOT..])]).collect()
}

impl Cases {
    /// For results that two sound formulas round differently.
    fn nearly_agree_with_mlir(self) {
        let (ours, theirs) = (doubles(&self.run(OUR_LOWERING)), doubles(&self.run(&super::mlir_lowering())));
        assert_eq!([ours.len(), theirs.len()], [self.labels.len(); 2]);
        for ((ours, theirs), label) in ours.into_iter().zip(theirs).zip(&self.labels) {
            let error = (ours[0] - theirs[0]).hypot(ours[1] - theirs[1]);
            let is_near = error <= 1e-11 * theirs[0].hypot(theirs[1]);
            assert!(is_near || ours[0].is_nan() && theirs[0].is_nan(), "{label}: {ours:?}, not {theirs:?}");
        }
    }
}

#[test]
fn rounded_math_nearly_agrees_with_mlir() {
    let mut cases = Cases::default();
    let mut add = |code: &str, arity, results| {
        cases.add_on(code, &["f64"; 3][..arity], &["f64"; 2][..results], &moderate_tuples(arity));
    };
    for op in TRANSCENDENTAL.split_whitespace() {
        add(&format!("%r = math.{op} %a : f64"), 1, 1);
    }
    add("%r = math.atan2 %a, %b : f64", 2, 1);
    add("%r = math.powf %a, %b : f64", 2, 1);
    add("%r = math.fma %a, %b, %c : f64", 3, 1);
    add("%n = arith.fptosi %b : f64 to i32\n%r = math.fpowi %a, %n : f64, i32", 2, 1);
    cases.nearly_agree_with_mlir();
}

#[test]
fn complex_nearly_agrees_with_mlir() {
    const TYPE: &str = "complex<f64>";
    let mut cases = Cases::default();
    let mut add = |code: String| {
        let code = format!("%x = complex.create %a, %b : {TYPE}\n%y = complex.create %c, %d : {TYPE}\n{code}");
        cases.add_on(&code, &["f64"; 4], &["f64"; 2], &moderate_tuples(4));
    };
    let groups = [
        ("neg conj sign sqrt rsqrt exp expm1 log log1p sin cos tan tanh", "%x"),
        ("add sub mul div pow atan2", "%x, %y"),
    ];
    for (ops, operands) in groups {
        for op in ops.split(' ') {
            add(format!(
                "%z = complex.{op} {operands} : {TYPE}\n%r = complex.re %z : {TYPE} %s = complex.im %z : {TYPE} // {op}"
            ));
        }
    }
    add(format!("%r = complex.abs %x : {TYPE}\n%s = complex.angle %x : {TYPE}"));
    cases.nearly_agree_with_mlir();
}
