//! Runs every arith, scf and spirv op on edge values, as we lower it and as MLIR does, and compares the results.

use std::fmt::Write;
use std::fs;

use crate::shell;

/// The sizes in `run-cases.c`.
const OPERANDS: usize = 4;
const SLOT: usize = 32;

const MLIR_LOWERING: &str = "--convert-spirv-to-llvm --convert-arith-to-llvm --arith-expand=include-f8e8m0 --convert-scf-to-cf --convert-vector-to-llvm \
                             --convert-to-llvm --reconcile-unrealized-casts";

/// Whether operands, given by their bits, have a defined result. The second argument is the first operand's width.
type Domain = fn(&[u64], u32) -> bool;

const ANY: Domain = |_, _| true;
const UNSIGNED_DIVISION: Domain = |x, _| x[1] != 0;
const SIGNED_DIVISION: Domain = |x, width| x[1] != 0 && (x[0] != 1 << (width - 1) || signed(x[1], width) != -1);
const SHIFT: Domain = |x, width| x[1] < width.into();
const FITS_AN_INTEGER: Domain = |x, _| (0.0..128.0).contains(&f32::from_bits(x[0] as u32).trunc());
/// MLIR is wrong for a field of no bits or of all, and for a new field with bits to spare. `spirv-run.mlir` has those.
const BIT_FIELD: Domain = |x, width| {
    let (offset, count) = (x[x.len() - 2], x[x.len() - 1]);
    (1..width.into()).contains(&count) && offset <= u64::from(width) - count && (x.len() == 3 || x[1] >> count == 0)
};

fn signed(bits: u64, width: u32) -> i64 {
    (bits << (64 - width)) as i64 >> (64 - width)
}

/// The element type and the number of lanes.
fn parts(ty: &str) -> (&str, usize) {
    let Some(shape) = ty.strip_prefix("vector<") else { return (ty, 1) };
    let (lanes, element) = shape.trim_end_matches('>').split_at(shape.rfind(['i', 'f']).unwrap());
    let element = if element.starts_with("ind") { "index" } else { element };
    (element, lanes.split('x').filter_map(|len| len.parse::<usize>().ok()).product())
}

fn width(ty: &str) -> u32 {
    let element = parts(ty).0;
    if element.starts_with("f8") { 8 } else { element.trim_start_matches(char::is_alphabetic).parse().unwrap_or(64) }
}

fn edge_values(ty: &str) -> Vec<u64> {
    const REALS: [f64; 12] =
        [0.0, -0.0, 1.0, -1.5, 0.1, 100.9, 3e38, 1e-45, 1e300, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
    let (width, top) = (width(ty), 1 << (width(ty) - 1));
    let mut values: Vec<_> = match parts(ty).0 {
        "f32" => REALS.map(|real| (real as f32).to_bits().into()).into(),
        "f64" => REALS.map(f64::to_bits).into(),
        _ => [0, 1, 2, 7, u64::from(width) - 1, top - 1, top, top + 1, !6, !1, !0]
            .map(|bits| bits & (!0 >> (64 - width)))
            .into(),
    };
    values.sort_unstable();
    values.dedup();
    values
}

/// A module of functions that each run some code, and the calls to make.
#[derive(Default)]
struct Cases {
    text: String,
    count: usize,
    input: String,
    labels: Vec<String>,
}

impl Cases {
    /// Adds code that takes `%a`, `%b`, … and defines `%r` or, for two results, `%r` and `%s`.
    fn add(&mut self, code: &str, operands: &[&str], results: &[&str], domain: Domain) {
        let slots = |types: &[&str], count| -> Vec<_> {
            (0..count).map(|at| format!("memref<{}>", types.get(at).unwrap_or(&"i8"))).collect()
        };
        let types = [slots(operands, OPERANDS), slots(results, 2)].concat();
        let params: Vec<_> = types.iter().enumerate().map(|(at, ty)| format!("%slot{at}: {ty}")).collect();
        let text = &mut self.text;
        writeln!(text, "func.func @case{}({}) attributes {{llvm.bareptr}} {{", self.count, params.join(", ")).unwrap();
        for (at, name) in ["a", "b", "c", "d"].iter().enumerate().take(operands.len()) {
            writeln!(text, "%{name} = memref.load %slot{at}[] : {}", types[at]).unwrap();
        }
        writeln!(text, "{code}").unwrap();
        for (at, name) in (OPERANDS..).zip(["r", "s"]).take(results.len()) {
            writeln!(text, "memref.store %{name}, %slot{at}[] : {}", types[at]).unwrap();
        }
        writeln!(text, "return\n}}").unwrap();
        self.add_calls(code, operands, domain);
        self.count += 1;
    }

    fn add_calls(&mut self, code: &str, operands: &[&str], domain: Domain) {
        let mut tuples = operands.iter().fold(vec![Vec::new()], |tuples, ty| {
            let values = edge_values(ty);
            tuples.iter().flat_map(|tuple| values.iter().map(move |&value| [&tuple[..], &[value]].concat())).collect()
        });
        tuples.retain(|tuple| domain(tuple, operands.first().map_or(0, |ty| width(ty))));
        assert!(!tuples.is_empty(), "{code}");
        // Each lane takes the next tuple, unless a scalar operand is shared by all of them.
        let step = usize::from(operands.iter().all(|ty| parts(ty).1 > 1));
        for (first, tuple) in tuples.iter().enumerate() {
            let mut bytes = [0; OPERANDS * SLOT];
            for (at, ty) in operands.iter().enumerate() {
                let size = width(ty).div_ceil(8) as usize;
                for lane in 0..parts(ty).1 {
                    let value = tuples[(first + lane * step) % tuples.len()][at];
                    bytes[at * SLOT + lane * size..][..size].copy_from_slice(&value.to_le_bytes()[..size]);
                }
            }
            write!(self.input, "\n{} ", self.count).unwrap();
            bytes.iter().for_each(|&byte| {
                self.input.extend([byte >> 4, byte & 15].map(|digit| char::from_digit(digit.into(), 16).unwrap()))
            });
            self.labels.push(format!("{} on {tuple:x?}", code.lines().last().unwrap_or_default()));
        }
    }

    /// Adds each of some ops, whose operands and result have one type, on each of some types.
    fn uniform(&mut self, dialect: &str, ops: &str, arity: usize, types: &[&str], domain: Domain) {
        let operands = ["%a", "%b"][..arity].join(", ");
        for (op, ty) in ops.split(' ').flat_map(|op| types.iter().map(move |&ty| (op, ty))) {
            self.add(&format!("%r = {dialect}.{op} {operands} : {ty}"), &[ty; 2][..arity], &[ty], domain);
        }
    }

    /// Adds each of some casts, on scalars and on vectors.
    fn casts(&mut self, ops: &str, from: &str, to: &str, domain: Domain) {
        for op in ops.split(' ') {
            for [from, to] in [[from, to].map(str::to_owned), [from, to].map(|ty| format!("vector<4x{ty}>"))] {
                self.add(&format!("%r = arith.{op} %a : {from} to {to}"), &[&from], &[&to], domain);
            }
        }
    }

    fn compare_with_mlir(self) {
        let folder = tempfile::tempdir().unwrap();
        let list =
            |item: &str| (0..self.count).map(|number| item.replace('N', &number.to_string())).collect::<String>();
        let table = format!("{}void (*const cases[])(void) = {{{}}};", list("void caseN(void);"), list("caseN,"));
        let driver = include_str!("../../fixtures/lowering/Inputs/run-cases.c");
        for (name, text) in
            [("cases.mlir", &*self.text), ("table.c", &table), ("driver.c", driver), ("input", &self.input)]
        {
            fs::write(folder.path().join(name), text).unwrap();
        }
        let run = |lowering: &str| {
            let script =
                format!("{lowering} > cases.ll && clang -w cases.ll table.c driver.c -lm -o cases && ./cases < input");
            shell::run(shell::command(&script, folder.path())).unwrap_or_else(|report| panic!("{lowering}: {report}"))
        };
        let ours = run("rtranslate --export-llvm cases.mlir");
        let theirs = run(&format!("mlir-opt cases.mlir {MLIR_LOWERING} | mlir-translate --mlir-to-llvmir"));
        assert_eq!([ours.lines().count(), theirs.lines().count()], [self.labels.len(); 2]);
        let differences =
            ours.lines().zip(theirs.lines()).zip(&self.labels).filter(|((ours, theirs), _)| ours != theirs);
        let shown: Vec<_> =
            differences.map(|((ours, theirs), label)| format!("{label}\n{ours}\n{theirs}")).take(10).collect();
        assert!(shown.is_empty(), "{}", shown.join("\n"));
    }
}

#[test]
fn integer_arithmetic_agrees_with_mlir() {
    let (mut cases, types) = (Cases::default(), ["i8", "i32", "i64", "index", "vector<4xi16>", "vector<2x2xi32>"]);
    cases.uniform("arith", "addi subi muli andi ori xori maxsi maxui minsi minui", 2, &types, ANY);
    cases.uniform("arith", "divui remui ceildivui", 2, &types, UNSIGNED_DIVISION);
    cases.uniform("arith", "divsi remsi ceildivsi floordivsi", 2, &types, SIGNED_DIVISION);
    cases.uniform("arith", "shli shrsi shrui", 2, &types, SHIFT);
    for (ty, flag) in [("i8", "i1"), ("i64", "i1"), ("vector<4xi32>", "vector<4xi1>")] {
        cases.add(&format!("%r, %s = arith.addui_extended %a, %b : {ty}, {flag}"), &[ty, ty], &[ty, flag], ANY);
        for op in ["mulsi_extended", "mului_extended"] {
            cases.add(&format!("%r, %s = arith.{op} %a, %b : {ty}"), &[ty, ty], &[ty, ty], ANY);
        }
        for predicate in "eq ne slt sle sgt sge ult ule ugt uge".split(' ') {
            let code =
                format!("%s = arith.cmpi {predicate}, %a, %b : {ty}\n%r = arith.select %s, %a, %b : {flag}, {ty}");
            cases.add(&code, &[ty, ty], &[ty, flag], ANY);
        }
    }
    cases.casts("extsi extui", "i8", "i64", ANY);
    cases.casts("trunci", "i64", "i16", ANY);
    cases.casts("index_cast index_castui", "i16", "index", ANY);
    cases.casts("index_cast index_castui", "index", "i32", ANY);
    cases.add(
        "%r = arith.constant -1 : index\n%s = arith.constant dense<[[1, -2], [3, 4]]> : vector<2x2xindex>",
        &[],
        &["index", "vector<2x2xindex>"],
        ANY,
    );
    cases.compare_with_mlir();
}

#[test]
fn float_arithmetic_agrees_with_mlir() {
    let (mut cases, types) = (Cases::default(), ["f32", "f64", "vector<4xf32>", "vector<2x2xf64>"]);
    cases.uniform("arith", "addf subf mulf divf remf maximumf minimumf maxnumf minnumf", 2, &types, ANY);
    cases.uniform("arith", "negf", 1, &types, ANY);
    for predicate in "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true".split(' ') {
        for (ty, flag) in [("f64", "i1"), ("vector<4xf32>", "vector<4xi1>")] {
            cases.add(&format!("%r = arith.cmpf {predicate}, %a, %b : {ty}"), &[ty, ty], &[flag], ANY);
        }
    }
    cases.casts("extf", "f32", "f64", ANY);
    cases.casts("truncf", "f64", "f32", ANY);
    cases.casts("sitofp uitofp", "i64", "f32", ANY);
    cases.casts("fptosi fptoui", "f32", "i8", FITS_AN_INTEGER);
    cases.casts("bitcast", "f32", "i32", ANY);
    cases.add("%r = arith.truncf %a to_nearest_even : f64 to f32", &["f64"], &["f32"], ANY);
    for scale in ["f8E8M0FNU", "f32"] {
        cases.add(&format!("%r = arith.scaling_extf %a, %b : f32, {scale} to f64"), &["f32", scale], &["f64"], ANY);
        cases.add(&format!("%r = arith.scaling_truncf %a, %b : f64, {scale} to f32"), &["f64", scale], &["f32"], ANY);
    }
    cases.add(
        "%r = arith.constant 0.1 : f32\n%s = arith.constant dense<-0.0> : vector<4xf64>",
        &[],
        &["f32", "vector<4xf64>"],
        ANY,
    );
    cases.compare_with_mlir();
}

#[test]
fn structured_control_flow_agrees_with_mlir() {
    // The counter must not wrap.
    let loops: [(&str, Domain); 2] = [
        ("", |x, width| signed(x[2], width) > 0 && signed(x[1], width) + signed(x[2], width) <= 128),
        ("unsigned", |x, _| (1..128).contains(&x[2]) && x[1] + x[2] <= 256),
    ];
    let mut cases = Cases::default();
    for (keyword, domain) in loops {
        let code = format!(
            "%r, %s = scf.for {keyword} %i = %a to %b step %c iter_args(%x = %a, %y = %b) -> (i8, i8) : i8 {{
               %sum = arith.addi %x, %i : i8
               scf.yield %y, %sum : i8, i8 }}"
        );
        cases.add(&code, &["i8"; 3], &["i8"; 2], domain);
    }
    let choice = "%less = arith.cmpi slt, %a, %b : i32
        %r, %s = scf.if %less -> (i32, i32) { scf.yield %a, %b : i32, i32 } else { scf.yield %b, %a : i32, i32 }";
    cases.add(choice, &["i32"; 2], &["i32"; 2], ANY);
    let euclid = "%zero = arith.constant 0 : i64
        %r, %s = scf.while (%x = %a, %y = %b) : (i64, i64) -> (i64, i64) {
          %more = arith.cmpi ne, %y, %zero : i64
          scf.condition(%more) %y, %x : i64, i64
        } do {
        ^next(%divisor: i64, %dividend: i64):
          %rest = arith.remui %dividend, %divisor : i64
          scf.yield %divisor, %rest : i64, i64 }";
    cases.add(euclid, &["i64"; 2], &["i64"; 2], ANY);
    cases.compare_with_mlir();
}

#[test]
fn spirv_agrees_with_mlir() {
    let (mut cases, types) = (Cases::default(), ["i8", "si32", "i64", "vector<4xi16>"]);
    cases.uniform("spirv", "IAdd ISub IMul BitwiseAnd BitwiseOr BitwiseXor", 2, &types, ANY);
    cases.uniform("spirv", "UDiv UMod", 2, &["i8", "ui32", "vector<4xi16>"], UNSIGNED_DIVISION);
    cases.uniform("spirv", "SDiv SRem", 2, &types, SIGNED_DIVISION);
    cases.uniform("spirv", "Not BitCount BitReverse", 1, &["i8", "i64", "vector<4xi16>"], ANY);
    for op in ["ShiftLeftLogical", "ShiftRightLogical", "ShiftRightArithmetic"] {
        for [base, amount] in
            [["i32", "i32"], ["i32", "ui8"], ["i64", "si16"], ["si32", "ui32"], ["vector<4xi32>", "vector<4xi8>"]]
        {
            cases.add(&format!("%r = spirv.{op} %a, %b : {base}, {amount}"), &[base, amount], &[base], SHIFT);
        }
    }
    for (ty, amount) in [("i32", "i32"), ("i8", "i64"), ("vector<4xi32>", "i8")] {
        let types = format!("{ty}, {amount}, {amount}");
        cases.add(
            &format!("%r = spirv.BitFieldInsert %a, %b, %c, %d : {types}"),
            &[ty, ty, amount, amount],
            &[ty],
            BIT_FIELD,
        );
        for op in ["BitFieldSExtract", "BitFieldUExtract"] {
            cases.add(&format!("%r = spirv.{op} %a, %b, %c : {types}"), &[ty, amount, amount], &[ty], BIT_FIELD);
        }
    }
    cases.add(
        "%r = spirv.Constant -3 : si16\n%s = spirv.Constant dense<[1, 2, 3, 4]> : vector<4xi32>",
        &[],
        &["si16", "vector<4xi32>"],
        ANY,
    );
    cases.compare_with_mlir();
}
