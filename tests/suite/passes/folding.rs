//! Every folder of constants, against LLVM's own folding.
//!
//! LLVM's folder ignores poison flags, so the reference for a flagged op spells the flag out as a test and a `select`.

use std::fmt::Write;

use rtranslate::Source;
use rtranslate::llvm::{self, ExportOptions, inkwell};

use super::random::Random;
use crate::shell;

/// Each row is an op that gives `%r` and, if a flag can make that poison, code for `%bad`. In them `T` is the type of
/// the constants `A`, `B` and `C`, `W` and `N` are a wider and a narrower type, `D` holds any product, and `K` is the
/// type of a comparison.
const INTEGER_OPS: &[(&str, &str)] = &[
    ("shl nsw T A, B", "%back = ashr T %r, B; %bad = icmp ne T %back, A"),
    ("shl nuw T A, B", "%back = lshr T %r, B; %bad = icmp ne T %back, A"),
    ("lshr exact T A, B", "%back = shl T %r, B; %bad = icmp ne T %back, A"),
    ("ashr exact T A, B", "%back = shl T %r, B; %bad = icmp ne T %back, A"),
    ("udiv exact T A, B", "%back = mul T %r, B; %bad = icmp ne T %back, A"),
    ("sdiv exact T A, B", "%back = mul T %r, B; %bad = icmp ne T %back, A"),
    ("or disjoint T A, B", "%both = and T A, B; %bad = icmp ne T %both, zeroinitializer"),
    ("icmp samesign ult T A, B", "%signs = xor T A, B; %bad = icmp slt T %signs, zeroinitializer"),
    ("zext nneg T A to W", "%bad = icmp slt T A, zeroinitializer"),
    ("trunc nsw T A to N", "%back = sext N %r to T; %bad = icmp ne T %back, A"),
    ("trunc nuw T A to N", "%back = zext N %r to T; %bad = icmp ne T %back, A"),
    ("urem T A, B", ""),
    ("srem T A, B", ""),
    ("and T A, B", ""),
    ("xor T A, B", ""),
    ("sext T A to W", ""),
    ("freeze T A", ""),
];

const FLAGS: &[&str] = &[" nsw", " nuw", " exact", " disjoint", " samesign", " nneg"];
const PREDICATES: &[&str] = &["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
const BINARY_INTRINSICS: &[&str] = &["smax", "smin", "umax", "umin", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat"];
const REDUCTIONS: &[&str] = &["add", "mul", "and", "or", "xor", "smax", "smin", "umax", "umin"];

/// Each format's name, LLVM's prefix for its bits, and the widths of its exponent and its fraction.
const FLOATS: &[(&str, &str, u32, u32)] =
    &[("half", "0xH", 5, 10), ("bfloat", "0xR", 8, 7), ("float", "", 8, 23), ("double", "", 11, 52)];

struct Case {
    result: String,
    code: String,
    reference: String,
}

/// The meanings of the capital letters in a case.
struct Letters(Vec<(char, String)>);

impl Letters {
    fn fill(&self, template: &str) -> String {
        let meaning =
            |letter: char| self.0.iter().find(|row| row.0 == letter).map_or(letter.to_string(), |row| row.1.clone());
        template.replace("; ", "\n  ").chars().map(meaning).collect()
    }

    fn case(&self, result: &str, code: &str) -> Case {
        self.case_like(result, code, code)
    }

    fn case_like(&self, result: &str, code: &str, reference: &str) -> Case {
        Case { result: self.fill(result), code: self.fill(code), reference: self.fill(reference) }
    }
}

/// A number of `width` bits: an edge value more often than not.
fn integer(random: &mut Random, width: usize) -> String {
    let (kind, chosen) = (random.below(10), random.below(width));
    let small = random.pick(&[1, 2, 3, chosen, chosen, width - 1, width, width + 1]);
    let mut bit = |at: usize| match kind {
        0 => false,
        1 => true,
        2 => at == width - 1,
        3 => at != width - 1,
        4 => at == chosen,
        5 => at >= chosen,
        6 | 7 => at < 16 && small >> at & 1 == 1,
        _ => random.below(2) == 1,
    };
    let mut digit = |low: usize| (low..width.min(low + 4)).map(|at| u32::from(bit(at)) << (at - low)).sum::<u32>();
    let digits: String = (0..width).step_by(4).rev().filter_map(|low| char::from_digit(digit(low), 16)).collect();
    format!("u0x{digits}")
}

fn shaped(lanes: Option<usize>, scalar: &str) -> String {
    lanes.map_or(scalar.to_owned(), |lanes| format!("<{lanes} x {scalar}>"))
}

fn constant(lanes: Option<usize>, scalar: &str, mut number: impl FnMut() -> String) -> String {
    let Some(lanes) = lanes else { return number() };
    format!("<{}>", (0..lanes).map(|_| format!("{scalar} {}", number())).collect::<Vec<_>>().join(", "))
}

fn integer_cases(random: &mut Random, width: usize, lanes: Option<usize>, cases: &mut Vec<Case>) {
    let int = |width: usize| shaped(lanes, &format!("i{width}"));
    let mut letters = || {
        let mut letters = vec![('T', int(width)), ('D', int(2 * width + 2)), ('K', int(1)), ('E', format!("i{width}"))];
        letters.extend([('W', int(width + 1 + random.below(130))), ('N', int(1 + random.below(width.max(2) - 1)))]);
        letters.extend(
            ['A', 'B', 'C'].map(|name| (name, constant(lanes, &format!("i{width}"), || integer(random, width)))),
        );
        letters.extend(
            [('P', random.pick(PREDICATES)), ('X', random.pick(&["true", "false"]))]
                .map(|(name, word)| (name, word.into())),
        );
        letters.extend([('I', random.below(5).to_string()), ('J', random.below(2).to_string())]);
        letters.push(('F', shaped(lanes, random.pick(&["half", "bfloat", "float", "double", "x86_fp80", "fp128"]))));
        Letters(letters)
    };
    for &(flagged, test) in INTEGER_OPS.iter().filter(|row| width > 1 || !row.0.starts_with("trunc")) {
        let plain = FLAGS.iter().fold(flagged.to_owned(), |op, flag| op.replace(flag, ""));
        let result =
            if plain.starts_with("icmp") { "K" } else { plain.split_once(" to ").map_or("T", |parts| parts.1) };
        cases.push(letters().case(result, &format!("%out = {plain}")));
        if !test.is_empty() {
            let reference = format!("%r = {plain}; {test}; %out = select K %bad, {result} poison, {result} %r");
            cases.push(letters().case_like(result, &format!("%out = {flagged}"), &reference));
        }
    }
    let calls = BINARY_INTRINSICS.iter().map(|name| format!("{name}(T A, T B)"));
    let calls = calls.chain(["abs", "ctlz", "cttz"].map(|name| format!("{name}(T A, i1 X)")));
    let calls = calls.chain(["fshl", "fshr"].map(|name| format!("{name}(T A, T B, T C)")));
    let calls = calls.chain(
        ["ctpop", "bitreverse"]
            .into_iter()
            .chain(width.is_multiple_of(16).then_some("bswap"))
            .map(|name| format!("{name}(T A)")),
    );
    cases.extend(calls.map(|call| letters().case("T", &format!("%out = call T @llvm.{call}"))));
    for sign in ["s", "u"] {
        for name in ["add", "sub", "mul"] {
            let extend = if sign == "s" { "sext" } else { "zext" };
            let exact = format!("%a = {extend} T A to D; %b = {extend} T B to D; %exact = {name} D %a, %b");
            let test =
                format!("%r = {name} T A, B; {exact}; %back = {extend} T %r to D; %bad = icmp ne D %back, %exact");
            let call = format!(
                "%s = call {{T, K}} @llvm.{sign}{name}.with.overflow(T A, T B); %out = extractvalue {{T, K}} %s"
            );
            let flagged = format!("%out = {name} n{sign}w T A, B");
            cases.extend([
                letters().case("T", &format!("%out = {name} T A, B")),
                letters().case_like("T", &flagged, &format!("{test}; %out = select K %bad, T poison, T %r")),
                letters().case_like("T", &format!("{call}, 0"), &test.replace("%r", "%out")),
                letters().case_like("K", &format!("{call}, 1"), &test.replace("%bad", "%out")),
            ]);
        }
        cases.push(letters().case("W", &format!("%out = call W @llvm.{sign}cmp(T A, T B)")));
        cases.push(letters().case("F", &format!("%out = {sign}itofp T A to F")));
        let (back, limit) = match sign {
            "s" => (
                "ashr",
                "%low = icmp slt T A, zeroinitializer; %flip = sext K %low to W; %ones = trunc W %flip to T; %max = lshr T splat (E -1), splat (E 1); %limit = xor T %max, %ones",
            ),
            _ => ("lshr", "%limit = xor T splat (E -1), zeroinitializer"),
        };
        let limit = if lanes.is_some() {
            limit.to_owned()
        } else {
            limit.replace("splat (E -1)", "-1").replace("splat (E 1)", "1")
        };
        let reference = format!(
            "%r = shl T A, B; %back = {back} T %r, B; %fits = icmp eq T %back, A; {limit}; %out = select K %fits, T %r, T %limit"
        );
        cases
            .extend((width > 1).then(|| {
                letters().case_like("T", &format!("%out = call T @llvm.{sign}shl.sat(T A, T B)"), &reference)
            }));
    }
    cases.push(letters().case("K", "%out = icmp P T A, B"));
    cases.push(letters().case("T", "%k = icmp P T A, C; %out = select K %k, T A, T B"));
    cases
        .push(letters().case("T", "%s = insertvalue {T, T} zeroinitializer, T A, J; %out = extractvalue {T, T} %s, 1"));
    if let Some(lanes) = lanes {
        cases.extend(
            REDUCTIONS
                .iter()
                .map(|name| letters().case("E", &format!("%out = call E @llvm.vector.reduce.{name}(T A)"))),
        );
        cases.push(letters().case("E", "%out = extractelement T A, i32 I"));
        cases.push(letters().case("T", "%e = extractelement T B, i8 0; %out = insertelement T A, E %e, i64 J"));
        cases.push(letters().case("<3 x E>", "%out = shufflevector T A, T B, <3 x i32> <i32 I, i32 J, i32 3>"));
        let whole = format!("i{}", lanes * width);
        cases.push(letters().case(&whole, &format!("%out = bitcast T A to {whole}")));
        cases.push(letters().case(
            "T",
            &format!("%w = bitcast T A to {whole}; %n = add {whole} %w, 1; %out = bitcast {whole} %n to T"),
        ));
    }
}

/// A float that is no NaN and not subnormal, since we leave those to the target.
fn float(random: &mut Random, &(name, prefix, exponent_bits, fraction_bits): &(&str, &str, u32, u32)) -> String {
    let top = (1u64 << exponent_bits) - 1;
    let near_one = top / 2 - 4 + random.below(14) as u64;
    let any = 1 + random.bits() % (top - 1);
    let exponent = random.pick(&[0, top, top - 1, any, near_one, near_one, near_one, near_one]);
    let fraction = random.bits() & random.pick(&[0, u64::MAX, u64::MAX, 3 << (fraction_bits - 2)]);
    let fraction = if exponent == 0 || exponent == top { 0 } else { fraction & ((1 << fraction_bits) - 1) };
    let bits = ((random.bits() & 1) << exponent_bits | exponent) << fraction_bits | fraction;
    match name {
        "float" => format!("0x{:016x}", f64::from(f32::from_bits(bits as u32)).to_bits()),
        "double" => format!("0x{bits:016x}"),
        _ => format!("{prefix}{bits:04x}"),
    }
}

fn float_cases(random: &mut Random, lanes: Option<usize>, cases: &mut Vec<Case>) {
    let format = random.pick(FLOATS);
    let predicates =
        "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true".split(' ').collect::<Vec<_>>();
    let mut letters = || {
        let mut letters =
            vec![('T', shaped(lanes, format.0)), ('K', shaped(lanes, "i1")), ('P', random.pick(&predicates).into())];
        letters.push(('W', shaped(lanes, random.pick(&["x86_fp80", "fp128"]))));
        letters.push(('N', shaped(lanes, &format!("i{}", 1 + random.below(256)))));
        letters.push(('S', shaped(lanes, &format!("i{}", 1 + format.2 + format.3))));
        letters.extend(['A', 'B'].map(|name| (name, constant(lanes, format.0, || float(random, &format)))));
        Letters(letters)
    };
    for name in ["fadd", "fsub", "fmul", "fdiv", "frem"] {
        cases.push(letters().case("T", &format!("%out = {name} T A, B")));
        let wide = format!("%a = fpext T A to W; %b = fpext T B to W; %r = {name} W %a, %b");
        cases.push(letters().case("W", &wide.replace("%r", "%out")));
        cases.push(letters().case("T", &format!("{wide}; %out = fptrunc W %r to T")));
    }
    let rows = [("T", "fneg T A"), ("K", "fcmp P T A, B"), ("K", "fcmp P T A, A"), ("S", "bitcast T A to S")];
    let rows = rows.into_iter().chain([("N", "fptosi T A to N"), ("N", "fptoui T A to N")]);
    cases.extend(rows.map(|(result, op)| letters().case(result, &format!("%out = {op}"))));
}

fn module_text(layout: &str, cases: &[Case], code: impl Fn(&Case) -> &str) -> String {
    let mut text = format!("target datalayout = \"{layout}\"\n");
    for (number, case) in cases.iter().enumerate() {
        writeln!(text, "define {0} @f{number}() {{\n  {1}\n  ret {0} %out\n}}", case.result, code(case)).unwrap();
    }
    text
}

/// The `ret` of each function, once LLVM has folded what it can.
fn folded_by_llvm(text: &str) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("in.ll"), text).unwrap();
    returns(&shell::run(shell::command("opt -S -passes=instsimplify in.ll", folder.path())).unwrap())
}

fn returns(text: &str) -> Vec<String> {
    text.lines().filter(|line| line.starts_with("  ret ")).map(str::to_owned).collect()
}

/// Checks each case, and returns those that we left unfolded, with LLVM's answer.
fn unfolded<'a>(layout: &str, cases: &'a [Case]) -> Vec<(&'a Case, String)> {
    let module = llvm::read(&Source::new("cases.ll", module_text(layout, cases, |case| &case.code))).unwrap();
    let context = inkwell::context::Context::create();
    let exported = llvm::export(&super::transformed(&module, "canonicalize"), &context, &ExportOptions::default());
    let ours = returns(&exported.unwrap().module.to_string());
    let theirs = folded_by_llvm(&module_text(layout, cases, |case| &case.reference));
    assert_eq!((ours.len(), theirs.len()), (cases.len(), cases.len()));
    let answers = cases.iter().zip(ours.into_iter().zip(theirs));
    let (left, folded): (Vec<_>, Vec<_>) = answers.partition(|(_, (ours, _))| ours.ends_with("%out"));
    let wrong = folded.iter().filter(|(_, (ours, theirs))| ours != theirs);
    let report: Vec<_> =
        wrong.map(|(case, (ours, theirs))| format!("  {}\nours:{ours}\nLLVM:{theirs}", case.code)).collect();
    assert!(report.is_empty(), "{} cases differ:\n{}", report.len(), report[..report.len().min(20)].join("\n\n"));
    left.into_iter().map(|(case, (_, theirs))| (case, theirs)).collect()
}

#[test]
fn integers_of_every_width_fold_as_in_llvm() {
    let (mut random, mut cases) = (Random::new(), Vec::new());
    (1..=256)
        .chain([1, 1, 1, 2, 2, 3, 8, 32, 64])
        .for_each(|width| integer_cases(&mut random, width, None, &mut cases));
    let left: Vec<_> = unfolded("e", &cases).into_iter().map(|(case, _)| &case.code).collect();
    assert!(left.is_empty(), "not folded: {left:#?}");
}

#[test]
fn vectors_fold_as_in_llvm() {
    let mut random = Random::new();
    for layout in ["e", "E"] {
        let mut cases = Vec::new();
        for width in [1, 2, 7, 8, 16, 33, 64, 65, 128, 256] {
            let lanes = 3 + random.below(2);
            integer_cases(&mut random, width, Some(lanes), &mut cases);
        }
        // The dialect has no constant with poison in only some lanes.
        for (case, theirs) in unfolded(layout, &cases) {
            assert!(theirs.contains("poison"), "not folded: {}", case.code);
        }
    }
}

#[test]
fn floats_fold_as_in_llvm() {
    let (mut random, mut cases) = (Random::new(), Vec::new());
    (0..200).for_each(|round| float_cases(&mut random, (round % 8 == 0).then_some(2), &mut cases));
    let left = unfolded("e", &cases).len();
    assert!(left < cases.len() / 5, "{left} of {} are not folded, which is more than NaNs explain", cases.len());
}
