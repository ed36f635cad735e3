//! Functions that LLVM's back end calls and that the system may lack, as LLVM text.
//!
//! libgcc has the conversions of `half` only from GCC 12 on, and those of `bfloat` from GCC 13 on. The rest of what
//! the back end calls has been in libgcc, libatomic and the maths library for as long as those exist.

use super::inventory::Inventory;
use crate::llvm::native::triple;

/// A floating-point format, and libgcc's code for it.
#[derive(Clone, Copy)]
struct Float {
    code: &'static str,
    name: &'static str,
    bits: u32,
    exponent_bits: u32,
    /// The bits after the point.
    fraction_bits: u32,
}

const HALF: Float = Float { code: "hf", name: "half", bits: 16, exponent_bits: 5, fraction_bits: 10 };
const BFLOAT: Float = Float { code: "bf", name: "bfloat", bits: 16, exponent_bits: 8, fraction_bits: 7 };
const WIDE: [Float; 4] = [
    Float { code: "sf", name: "float", bits: 32, exponent_bits: 8, fraction_bits: 23 },
    Float { code: "df", name: "double", bits: 64, exponent_bits: 11, fraction_bits: 52 },
    Float { code: "xf", name: "x86_fp80", bits: 80, exponent_bits: 15, fraction_bits: 63 },
    Float { code: "tf", name: "fp128", bits: 128, exponent_bits: 15, fraction_bits: 112 },
];
const INTEGERS: [(&str, &str); 3] = [("si", "i32"), ("di", "i64"), ("ti", "i128")];

/// Where the back end passes a 16-bit float to these functions as it does to any other. Elsewhere it passes integers,
/// or calls them by other names, and the target's own toolchain has them.
const FAMILIES: [&str; 4] = ["x86", "aarch64", "riscv", "loongarch"];

impl Float {
    fn bias(self) -> i32 {
        (1 << (self.exponent_bits - 1)) - 1
    }
}

/// Rounds in the current mode, on the bits alone, because the back end would turn any conversion into this call.
///
/// The result is returned twice: code that is strict about rounding looks for it in an integer register.
fn truncation(from: Float, to: Float) -> String {
    let (int, sign_at) = (format!("i{}", from.bits), from.bits - 1);
    let (exponent_at, top_exponent) = (sign_at - from.exponent_bits, (1 << from.exponent_bits) - 1);
    let (one, rebias) = (1u128 << from.fraction_bits, to.bias() - from.bias());
    let (dropped, all_dropped) = (from.fraction_bits - to.fraction_bits, from.fraction_bits + 2);
    let (kept_bits, too_large) = (to.fraction_bits, (1 << to.exponent_bits) - 1);
    let infinity = too_large << kept_bits;
    let (fraction_mask, largest, quiet_nan) = (one - 1, infinity - 1, infinity | 1 << (kept_bits - 1));
    let (from, to) = (from.name, to.name);
    format!(
        "%bits = bitcast {from} %x to {int}
        %negative = icmp slt {int} %bits, 0
        %high = lshr {int} %bits, {exponent_at}
        %exponent = and {int} %high, {top_exponent}
        %fraction = and {int} %bits, {fraction_mask}
        %subnormal = icmp eq {int} %exponent, 0
        %with_one = or {int} %fraction, {one}
        %significand = select i1 %subnormal, {int} %fraction, {int} %with_one
        %scale = select i1 %subnormal, {int} 1, {int} %exponent
        %new_scale = add {int} %scale, {rebias}
        %new_exponent = call {int} @llvm.smax({int} %new_scale, {int} 1)
        %underflow = sub {int} %new_exponent, %new_scale
        %any_shift = add {int} %underflow, {dropped}
        %shift = call {int} @llvm.umin({int} %any_shift, {int} {all_dropped})
        %kept = lshr {int} %significand, %shift
        %unit = shl {int} 1, %shift
        %rest_mask = sub {int} %unit, 1
        %rest = and {int} %significand, %rest_mask
        %below = sub {int} %new_exponent, 1
        %placed = shl {int} %below, {kept_bits}
        %in_range = add {int} %placed, %kept
        %overflows = icmp sge {int} %new_exponent, {too_large}
        %lower = select i1 %overflows, {int} {largest}, {int} %in_range
        %excess = select i1 %overflows, {int} %unit, {int} %rest

        %half = lshr {int} %unit, 1
        %odd = and {int} %lower, 1
        %nudged = add {int} %excess, %odd
        %nearest_is_up = icmp ugt {int} %nudged, %half
        %inexact = icmp ne {int} %excess, 0
        %mode = call i32 @llvm.get.rounding()
        %to_nearest = icmp eq i32 %mode, 1
        %outward_mode = select i1 %negative, i32 3, i32 2
        %outward = icmp eq i32 %mode, %outward_mode
        %directed_up = and i1 %outward, %inexact
        %up = select i1 %to_nearest, i1 %nearest_is_up, i1 %directed_up
        %step = zext i1 %up to {int}
        %finite = add {int} %lower, %step

        %payload = lshr {int} %fraction, {dropped}
        %nan = or {int} %payload, {quiet_nan}
        %no_fraction = icmp eq {int} %fraction, 0
        %special = select i1 %no_fraction, {int} {infinity}, {int} %nan
        %is_special = icmp eq {int} %exponent, {top_exponent}
        %wide = select i1 %is_special, {int} %special, {int} %finite
        %magnitude = trunc {int} %wide to i16
        %sign = select i1 %negative, i16 -32768, i16 0
        %signed = or i16 %magnitude, %sign
        %narrow = bitcast i16 %signed to {to}
        %first = insertvalue {{ {to}, i16 }} poison, {to} %narrow, 0
        %result = insertvalue {{ {to}, i16 }} %first, i16 %signed, 1"
    )
}

const HALF_TO_FLOAT: &str = "%narrow = bitcast half %x to i16
    %bits = zext i16 %narrow to i32
    %magnitude = and i32 %bits, u0x7FFF
    %moved = shl i32 %magnitude, 13
    %normal = add i32 %moved, u0x38000000
    %count = sitofp i32 %magnitude to float
    %scaled = fmul float %count, 0x3E70000000000000
    %tiny = bitcast float %scaled to i32
    %is_tiny = icmp ult i32 %magnitude, u0x400
    %finite = select i1 %is_tiny, i32 %tiny, i32 %normal
    %is_nan = icmp ugt i32 %magnitude, u0x7C00
    %top = select i1 %is_nan, i32 u0x7FC00000, i32 u0x7F800000
    %special = or i32 %moved, %top
    %is_finite = icmp ult i32 %magnitude, u0x7C00
    %unsigned = select i1 %is_finite, i32 %finite, i32 %special
    %low_sign = and i32 %bits, u0x8000
    %sign = shl i32 %low_sign, 16
    %signed = or i32 %unsigned, %sign
    %result = bitcast i32 %signed to float";

/// Only code that is strict about rounding calls this, and unlike GCC's it passes an integer.
pub(super) const EXTEND_BFLOAT: &str = "__extendbfsf2";
const BFLOAT_TO_FLOAT: &str = "%low = zext i16 %x to i32
    %high = shl i32 %low, 16
    %result = bitcast i32 %high to float";

/// A function from `%x` to `%result`.
struct Conversion {
    name: String,
    from: &'static str,
    to: &'static str,
    body: String,
}

/// Turns `%f` into `%result` by a call.
fn narrowed(from: Float, to: Float) -> String {
    let pair = format!("{{ {}, i16 }}", to.name);
    let call = format!("call {pair} @__trunc{}{}2({} %f)", from.code, to.code, from.name);
    format!("%pair = {call}\n%result = extractvalue {pair} %pair, 0")
}

fn conversions() -> Vec<Conversion> {
    let mut all = Vec::new();
    let mut add = |name: String, from, to, body: String| all.push(Conversion { name, from, to, body });
    let widened =
        |op: &str, to: &str| format!("%f = call float @__extendhfsf2(half %x)\n%result = {op} float %f to {to}");
    add("__extendhfsf2".into(), "half", "float", HALF_TO_FLOAT.into());
    add(EXTEND_BFLOAT.into(), "i16", "float", BFLOAT_TO_FLOAT.into());
    for wide in WIDE {
        for (narrow, pair) in [(HALF, "{ half, i16 }"), (BFLOAT, "{ bfloat, i16 }")] {
            add(format!("__trunc{}{}2", wide.code, narrow.code), wide.name, pair, truncation(wide, narrow));
        }
        if wide.bits > 32 {
            add(format!("__extendhf{}2", wide.code), "half", wide.name, widened("fpext", wide.name));
        }
    }
    for (to_integer, from_integer, sign) in [("__fix", "__float", 's'), ("__fixuns", "__floatun", 'u')] {
        for (code, integer) in INTEGERS {
            add(format!("{to_integer}hf{code}"), "half", integer, widened(&format!("fpto{sign}i"), integer));
            // An integer that a `float` would round is beyond any `half`, so rounding twice does no harm.
            let body = format!("%f = {sign}itofp {integer} %x to float\n{}", narrowed(WIDE[0], HALF));
            add(format!("{from_integer}{code}hf"), integer, "half", body);
        }
        let body = format!("%f = {sign}itofp i64 %x to fp128\n{}", narrowed(WIDE[3], BFLOAT));
        add(format!("{from_integer}dibf"), "i64", "bfloat", body);
    }
    all
}

/// The conversions of `half` and `bfloat` that are wanted.
pub(super) fn float_conversions(triple: &str, features: &str, wanted: &[&str]) -> String {
    let may_be_one = |name: &&str| name.starts_with("__") && (name.contains("hf") || name.contains("bf"));
    let is_served = FAMILIES.contains(&&*triple::family(triple));
    if !is_served || triple.contains("-apple-") || !wanted.iter().any(may_be_one) {
        return String::new();
    }
    let attributes = if features.is_empty() { String::new() } else { format!("\"target-features\"=\"{features}\"") };
    let mut text = String::new();
    // Each calls only those before it.
    for Conversion { name, from, to, body } in conversions().iter().rev() {
        if wanted.contains(&name.as_str()) || text.contains(&format!("@{name}(")) {
            text += &format!(
                "define weak hidden {to} @{name}({from} %x) nounwind {attributes} {{\n{body}\nret {to} %result\n}}\n"
            );
        }
    }
    text
}

/// The C library's handle for one loaded image, and the `atexit` that registers under it.
pub(super) fn start_files(symbols: &Inventory) -> String {
    let mut text = String::new();
    if symbols.lacks("atexit") {
        text += "declare i32 @__cxa_atexit(ptr, ptr, ptr)
            define weak hidden i32 @atexit(ptr %function) {
              %status = call i32 @__cxa_atexit(ptr %function, ptr null, ptr @__dso_handle)
              ret i32 %status
            }\n";
    }
    if symbols.lacks("atexit") || symbols.lacks("__dso_handle") {
        text += "@__dso_handle = weak hidden global ptr @__dso_handle\n";
    }
    text
}
