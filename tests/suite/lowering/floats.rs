//! Conversions between float formats, against exact answers. MLIR's lowering is wrong for most of these.

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round};

use super::{Cases, OUR_LOWERING, parts, width};

const MODES: [(&str, Round); 5] = [
    ("to_nearest_even", Round::NearestTiesToEven),
    ("to_nearest_away", Round::NearestTiesToAway),
    ("upward", Round::TowardPositive),
    ("downward", Round::TowardNegative),
    ("toward_zero", Round::TowardZero),
];

/// The name, the bits of fraction, the bias, and how many patterns without a sign are finite.
const SMALL: [(&str, i32, i32, u32); 10] = [
    ("f8E5M2", 2, 15, 0x7C),
    ("f8E4M3", 3, 7, 0x78),
    ("f8E3M4", 4, 3, 0x70),
    ("f8E4M3FN", 3, 7, 0x7F),
    ("f8E5M2FNUZ", 2, 16, 0x80),
    ("f8E4M3FNUZ", 3, 8, 0x80),
    ("f8E4M3B11FNUZ", 3, 11, 0x80),
    ("f6E2M3FN", 3, 1, 0x20),
    ("f6E3M2FN", 2, 3, 0x20),
    ("f4E2M1FN", 1, 1, 0x8),
];

/// A format with few enough values to list.
struct Listed {
    name: &'static str,
    /// The finite magnitudes in the order of their patterns, and the one that would come next.
    values: Vec<f64>,
}

impl Listed {
    fn new((name, fraction_bits, bias, count): (&'static str, i32, i32, u32)) -> Self {
        let magnitude = |bits: u32| {
            let (field, fraction) = (bits >> fraction_bits, bits % (1 << fraction_bits));
            let significand = if field == 0 { 2 * fraction } else { fraction + (1 << fraction_bits) };
            f64::from(significand) * 2f64.powi(field as i32 - bias - fraction_bits)
        };
        Self { name, values: (0..=count).map(magnitude).collect() }
    }

    fn sign(&self) -> u128 {
        1 << (width(self.name) - 1)
    }

    fn decode(&self, bits: u128) -> f64 {
        let (at, finite) = ((bits % self.sign()) as usize, self.values.len() - 1);
        let magnitude = match at {
            0 if bits != 0 && self.name.ends_with("UZ") => f64::NAN,
            _ if at < finite => self.values[at],
            _ if at == finite && !self.name.contains("FN") => f64::INFINITY,
            _ => f64::NAN,
        };
        if bits < self.sign() { magnitude } else { -magnitude }
    }

    fn encode(&self, value: f64, mode: Round) -> u128 {
        let (size, past_finite) = (value.abs(), self.values.len() - 1);
        let below = self.values[..past_finite].partition_point(|&listed| listed <= size) - 1;
        let middle = self.values[below].midpoint(self.values[below + 1]);
        let goes_out = match mode {
            _ if size == self.values[below] || size.is_infinite() => size.is_infinite(),
            Round::NearestTiesToEven => size > middle || size == middle && below % 2 == 1,
            Round::NearestTiesToAway => size >= middle,
            Round::TowardPositive => value > 0.0,
            Round::TowardNegative => value < 0.0,
            Round::TowardZero => false,
        };
        let saturates = width(self.name) < 8;
        let bits = (below + usize::from(goes_out)).min(past_finite - usize::from(saturates)) as u128;
        let has_sign = value.is_sign_negative() && (bits != 0 || !self.name.ends_with("UZ"));
        if has_sign { bits | self.sign() } else { bits }
    }

    /// Both ends of the range, with the numbers halfway between and those just beside each.
    fn samples(&self) -> Vec<f32> {
        let count = self.values.len() - 1;
        let mut samples = vec![1e-45, 3e38, f32::INFINITY];
        for at in (0..count).filter(|&at| at < 10 || at + 3 >= count) {
            let middle = self.values[at].midpoint(self.values[at + 1]) as f32;
            samples.extend([self.values[at] as f32, middle.next_down(), middle, middle.next_up()]);
        }
        samples.iter().flat_map(|&sample| [sample, -sample]).collect()
    }
}

/// Calls, each with the bits that it must give in its first lane.
#[derive(Default)]
struct Expectations {
    cases: Cases,
    expected: Vec<(u128, u32)>,
}

impl Expectations {
    fn add(&mut self, code: &str, operands: &[&str], result: &str, calls: impl IntoIterator<Item = (Vec<u128>, u128)>) {
        let (tuples, expected): (Vec<_>, Vec<_>) = calls.into_iter().unzip();
        self.cases.add_on(&format!("%r = arith.{code}"), operands, &[result], &tuples);
        self.expected.extend(expected.into_iter().map(|bits| (bits, width(result))));
    }

    fn check(self) {
        let output = self.cases.run(OUR_LOWERING);
        assert_eq!(output.lines().count(), self.expected.len());
        let mut wrong = Vec::new();
        for ((line, (expected, width)), label) in output.lines().zip(self.expected).zip(&self.cases.labels) {
            let found = u128::from_str_radix(&line[..32], 16).unwrap().swap_bytes() & (!0 >> (128 - width));
            if found != expected {
                wrong.push(format!("{label}: {found:x}, not {expected:x}"));
            }
        }
        assert!(wrong.is_empty(), "{} wrong:\n{}", wrong.len(), wrong[..wrong.len().min(20)].join("\n"));
    }
}

fn single(value: f64) -> u128 {
    (value as f32).to_bits().into()
}

fn scale(byte: u8) -> f64 {
    2f64.powi(i32::from(byte) - 127)
}

#[test]
fn small_formats_convert_exactly() {
    let mut all = Expectations::default();
    for format in SMALL.into_iter().chain([("tf32", 10, 127, 0xFF << 10)]).map(Listed::new) {
        let (name, samples) = (format.name, format.samples());
        let patterns = (0..2 * format.sign()).step_by(if name == "tf32" { 1021 } else { 1 });
        let numbers = patterns.clone().filter(|&bits| !format.decode(bits).is_nan());
        let widened = numbers.clone().map(|bits| (vec![bits], single(format.decode(bits))));
        all.add(&format!("extf %a : {name} to f32"), &[name], "f32", widened);
        let is_nan = patterns.map(|bits| (vec![bits], format.decode(bits).is_nan().into()));
        all.add(&format!("cmpf uno, %a, %a : {name}"), &[name], "i1", is_nan);
        let finite = numbers.filter(|&bits| format.decode(bits).is_finite());
        let squares = finite.map(|bits| (vec![bits], format.encode(format.decode(bits).powi(2), MODES[0].1)));
        all.add(&format!("mulf %a, %a : {name}"), &[name], name, squares);
        for (keyword, mode) in MODES {
            let calls = samples.iter().map(|&x| (vec![x.to_bits().into()], format.encode(x.into(), mode)));
            all.add(&format!("truncf %a {keyword} : f32 to {name}"), &["f32"], name, calls);
        }
        // These would go wrong if they were rounded to f32 first.
        let nudged = samples.iter().map(|&x| f64::from(x) * (1.0 + f64::EPSILON));
        let calls = nudged.map(|x| (vec![x.to_bits().into()], format.encode(x, MODES[0].1)));
        all.add(&format!("truncf %a : f64 to {name}"), &["f64"], name, calls);
        if width(name) >= 8 {
            let code = format!("%n = arith.truncf %a : f32 to {name}\n%r = arith.cmpf uno, %n, %n : {name}");
            let nans = [0x7F80_0001, 0xFFFF_FFFF].map(|bits| vec![bits]);
            all.cases.add_on(&code, &["f32"], &["i1"], &nans);
            all.expected.extend([(1, 1); 2]);
        }
    }
    all.check();
}

/// Numbers with ties, near ties and carries where `To` ends, at the edges of its range.
fn narrowing<From: FloatConvert<To>, To: FloatConvert<From>>(all: &mut Expectations, from: &str, to: &str) {
    let widened = |number: To| number.convert(&mut false).value;
    let one = To::from_u128(1).value;
    let mut samples = vec![From::SMALLEST, From::largest(), From::INFINITY, From::qnan(None)];
    let odd = [one.next_up().value, To::smallest_normalized().next_down().value, one.next_down().value];
    for number in [To::ZERO, To::SMALLEST, one, To::largest()].into_iter().chain(odd) {
        let neighbour = if number == To::largest() { number.next_down() } else { number.next_up() };
        let gap = (widened(neighbour.value) - widened(number)).value.abs();
        let middle = (widened(number) + gap.scalbn(-1)).value;
        samples.extend([widened(number), middle.next_down().value, middle, middle.next_up().value]);
    }
    for (keyword, mode) in MODES {
        let calls = samples.iter().flat_map(|&x| [x, -x]).map(|x| {
            let narrowed: To = x.convert_r(mode, &mut false).value;
            (vec![x.to_bits()], narrowed.to_bits())
        });
        all.add(&format!("truncf %a {keyword} : {from} to {to}"), &[from], to, calls);
    }
}

#[test]
fn truncation_rounds_as_it_says() {
    let mut all = Expectations::default();
    narrowing::<Quad, X87DoubleExtended>(&mut all, "f128", "f80");
    narrowing::<Quad, Double>(&mut all, "f128", "f64");
    narrowing::<Quad, BFloat>(&mut all, "f128", "bf16");
    narrowing::<X87DoubleExtended, Single>(&mut all, "f80", "f32");
    narrowing::<Double, Single>(&mut all, "f64", "f32");
    narrowing::<Double, BFloat>(&mut all, "f64", "bf16");
    narrowing::<Single, BFloat>(&mut all, "f32", "bf16");
    narrowing::<Single, Half>(&mut all, "f32", "f16");
    narrowing::<Double, Single>(&mut all, "vector<2x2xf64>", "vector<2x2xf32>");
    narrowing::<Single, BFloat>(&mut all, "vector<8xf32>", "vector<8xbf16>");
    for ty in ["i64", "vector<4xi64>"] {
        let to = ty.replace(parts(ty).0, "bf16");
        let ties = [257, 259, 0x1_0100_0000, 0x103 << 54, i64::MAX - 1, 1];
        let numbers = ties.into_iter().flat_map(|tie| [tie - 1, tie, tie + 1]).flat_map(|n| [n, -n]).chain([i64::MIN]);
        let signed = numbers.clone().map(|n| (vec![n as u128], BFloat::from_i128(n.into()).value.to_bits()));
        all.add(&format!("sitofp %a : {ty} to {to}"), &[ty], &to, signed);
        let unsigned = numbers.map(|n| (vec![n as u128], BFloat::from_u128((n as u64).into()).value.to_bits()));
        all.add(&format!("uitofp %a : {ty} to {to}"), &[ty], &to, unsigned);
    }
    all.check();
}

#[test]
fn scales_cover_their_whole_range() {
    const SCALE: &str = "f8E8M0FNU";
    let mut all = Expectations::default();
    let (nibble, byte) = (Listed::new(SMALL[9]), Listed::new(SMALL[0]));
    let half = Listed::new(("f16", 10, 15, 0x7C00));
    all.add(
        &format!("extf %a : {SCALE} to f32"),
        &[SCALE],
        "f32",
        (0..255).map(|s| (vec![s.into()], single(scale(s)))),
    );
    let powers = [(0.0, 0), (scale(0), 0), (scale(0) * 1.5, 1), (1.4, 127), (1.5, 128), (3.0, 129), (3.4e38, 255)];
    all.add(&format!("truncf %a : f32 to {SCALE}"), &["f32"], SCALE, powers.map(|(x, bits)| (vec![single(x)], bits)));

    let pairs = [0, 1, 7, 13].into_iter().flat_map(|bits| (0..255).map(move |s| (bits, s)));
    let products = pairs.map(|(bits, s)| (vec![bits, s.into()], nibble.decode(bits) * scale(s)));
    let calls = products.clone().map(|(operands, exact)| (operands, single(exact)));
    all.add(&format!("scaling_extf %a, %b : f4E2M1FN, {SCALE} to f32"), &["f4E2M1FN", SCALE], "f32", calls);
    let calls = products.map(|(operands, exact)| (operands, half.encode(exact, MODES[0].1)));
    all.add(&format!("scaling_extf %a, %b : f4E2M1FN, {SCALE} to f16"), &["f4E2M1FN", SCALE], "f16", calls);

    for (keyword, mode) in MODES {
        let numbers = [0.0, 1e-45, -3e-39, 1.125, -1.375, 3.3e38_f32];
        let pairs = numbers.into_iter().flat_map(|x| [0, 1, 120, 127, 142, 240, 254].map(|s| (x, s)));
        let calls =
            pairs.map(|(x, s)| (vec![x.to_bits().into(), s.into()], byte.encode(f64::from(x) / scale(s), mode)));
        all.add(&format!("scaling_truncf %a, %b {keyword} : f32, {SCALE} to f8E5M2"), &["f32", SCALE], "f8E5M2", calls);
    }
    let by_float =
        [(8.0, 0.75), (-12.0, 0.75), (0.5, 12.0)].map(|(s, x)| (vec![6f64.to_bits().into(), single(s)], single(x)));
    all.add("scaling_truncf %a, %b : f64, f32 to f32", &["f64", "f32"], "f32", by_float);
    let by_nan = [(vec![single(1.0), 255], 0xFF)];
    all.add(&format!("scaling_truncf %a, %b : f32, {SCALE} to f8E4M3FN"), &["f32", SCALE], "f8E4M3FN", by_nan);
    all.check();
}

fn extremes<F: Float>(all: &mut Expectations, ty: &str) {
    let (one, nan) = (F::from_u128(1).value, F::qnan(None));
    let ordered = [-F::INFINITY, -one, -F::ZERO, F::ZERO, one];
    for (op, is_max) in [("maximumf", true), ("minimumf", false), ("maxnumf", true), ("minnumf", false)] {
        let ignores_nan = op.ends_with("numf");
        let mut calls = Vec::new();
        for (i, a) in ordered.into_iter().enumerate() {
            let unequal = ordered.into_iter().enumerate().filter(|&(_, b)| !ignores_nan || a != b);
            calls.extend(unequal.map(|(j, b)| (a, b, if (i > j) == is_max { a } else { b })));
            let with_nan = if ignores_nan { a } else { nan };
            calls.extend([(a, nan, with_nan), (nan, a, with_nan)]);
        }
        let calls = calls.into_iter().map(|(a, b, result)| (vec![a.to_bits(), b.to_bits()], result.to_bits()));
        all.add(&format!("{op} %a, %b : {ty}"), &[ty, ty], ty, calls);
    }
}

#[test]
fn wide_floats_have_extremes_and_remainders() {
    let mut all = Expectations::default();
    extremes::<Quad>(&mut all, "f128");
    extremes::<Quad>(&mut all, "vector<2xf128>");
    extremes::<X87DoubleExtended>(&mut all, "f80");
    let quad = |number: u128| Quad::from_u128(number).value.to_bits();
    all.add("remf %a, %b : f128", &["f128"; 2], "f128", [(vec![quad((1 << 100) + 3), quad(16)], quad(3))]);
    all.add("remsi %a, %b : i32", &["i32"; 2], "i32", [(vec![1 << 31, u32::MAX.into()], 0)]);
    all.check();
}
