//! Runs ops on chosen operands as we lower them, and compares the results with MLIR's or with exact ones.

mod affine;
mod buffers;
mod coverage;
mod floats;
mod numbers;
mod scalars;
mod vectors;

use std::fmt::Write;
use std::fs;

use crate::shell;

/// The sizes in `run-cases.c`.
const OPERANDS: usize = 4;
const SLOT: usize = 32;

const OUR_LOWERING: &str = "rtranslate --export-llvm cases.mlir";
const MLIR_LOWERING: &str = "--lower-vector-mask --lower-vector-multi-reduction --convert-vector-to-scf --expand-strided-metadata --lower-affine \
                             --convert-complex-to-standard --convert-math-to-funcs --convert-math-to-llvm \
                             --convert-math-to-libm --convert-spirv-to-llvm \
                             --convert-arith-to-llvm --arith-expand=include-f8e8m0 --convert-scf-to-cf --convert-vector-to-llvm \
                             --convert-to-llvm --reconcile-unrealized-casts";

/// Whether operands, given by their bits, have a defined result. The second argument is the first operand's width.
type Domain = fn(&[u64], u32) -> bool;

const ANY: Domain = |_, _| true;

fn mlir_lowering() -> String {
    format!("mlir-opt cases.mlir {MLIR_LOWERING} | mlir-translate --mlir-to-llvmir")
}

/// The element type and the number of lanes.
fn parts(ty: &str) -> (&str, usize) {
    let Some(shape) = ty.strip_prefix("vector<") else { return (ty, 1) };
    let (lanes, element) = shape.trim_end_matches('>').split_at(shape.find(['i', 'f', 'b', 't']).unwrap());
    (element, lanes.split('x').filter_map(|len| len.parse::<usize>().ok()).product())
}

fn width(ty: &str) -> u32 {
    let element = parts(ty).0;
    let mut numbers = element.trim_start_matches(char::is_alphabetic).split(char::is_alphabetic);
    if element == "tf32" { 19 } else { numbers.next().unwrap().parse().unwrap_or(64) }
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
        let mut tuples = operands.iter().fold(vec![Vec::new()], |tuples, ty| {
            let values = edge_values(ty);
            tuples.iter().flat_map(|tuple| values.iter().map(move |&value| [&tuple[..], &[value]].concat())).collect()
        });
        tuples.retain(|tuple| domain(tuple, operands.first().map_or(0, |ty| width(ty))));
        let tuples: Vec<_> = tuples.iter().map(|tuple| tuple.iter().map(|&bits| bits.into()).collect()).collect();
        self.add_on(code, operands, results, &tuples);
    }

    /// The same with one call for each of `tuples`.
    fn add_on(&mut self, code: &str, operands: &[&str], results: &[&str], tuples: &[Vec<u128>]) {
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
        self.add_calls(code, operands, tuples);
        self.count += 1;
    }

    fn add_calls(&mut self, code: &str, operands: &[&str], tuples: &[Vec<u128>]) {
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

    /// Makes the calls on the LLVM IR that a command makes of `cases.mlir`. Each line has one call's results.
    fn run(&self, lowering: &str) -> String {
        let folder = tempfile::tempdir().unwrap();
        let list =
            |item: &str| (0..self.count).map(|number| item.replace('N', &number.to_string())).collect::<String>();
        let table = format!("{}void (*const cases[])(void) = {{{}}};", list("void caseN(void);"), list("caseN,"));
        let driver = include_str!("../../../fixtures/lowering/Inputs/run-cases.c");
        for (name, text) in
            [("cases.mlir", &*self.text), ("table.c", &table), ("driver.c", driver), ("input", &self.input)]
        {
            fs::write(folder.path().join(name), text).unwrap();
        }
        let script =
            format!("{lowering} > cases.ll && clang -w cases.ll table.c driver.c -lm -o cases && ./cases < input");
        shell::run(shell::command(&script, folder.path())).unwrap_or_else(|report| panic!("{lowering}: {report}"))
    }

    fn compare_with_mlir(self) {
        let ours = self.run(OUR_LOWERING);
        let theirs = self.run(&mlir_lowering());
        assert_eq!([ours.lines().count(), theirs.lines().count()], [self.labels.len(); 2]);
        let differences =
            ours.lines().zip(theirs.lines()).zip(&self.labels).filter(|((ours, theirs), _)| ours != theirs);
        let shown: Vec<_> =
            differences.map(|((ours, theirs), label)| format!("{label}\n{ours}\n{theirs}")).take(10).collect();
        assert!(shown.is_empty(), "{}", shown.join("\n"));
    }
}
