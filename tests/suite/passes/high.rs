//! The folds of arith, spirv, scf, cf and memref, against the lowering of the code as it was.

use std::fmt::Write;

use rtranslate::ir::{Body, Module};
use rtranslate::llvm::{Jit, JitOptions};
use rtranslate::{Source, text};

use super::random::Random;

const EDGES: &[i64] = &[0, 1, 2, 3, 7, -1, -2, -7, 100, 127, -128];

/// Each row is the code for `%r` and its type, from `%a` and `%b` of type `i8`. `%d` is a safe divisor, and `%s` and
/// `%t` are below 5.
const OPS: &[(&str, &str, &str)] = &[
    ("arith.# %a, %b : i8", "i8", "addi subi muli andi ori xori maxsi maxui minsi minui"),
    ("arith.# %a, %d : i8", "i8", "divsi divui remsi remui ceildivsi ceildivui floordivsi"),
    ("arith.# %a, %s : i8", "i8", "shli shrsi shrui"),
    ("arith.cmpi #, %a, %b : i8", "i1", "eq ne slt sle sgt sge ult ule ugt uge"),
    ("arith.# %a : i8 to i32", "i32", "extsi extui"),
    ("arith.trunci %a : i8 to i3", "i3", "-"),
    ("%i = arith.# %a : i8 to index; arith.index_cast %i : index to i16", "i16", "index_cast index_castui"),
    ("%l, %h = arith.# %a, %b : i8; arith.subi %h, %l : i8", "i8", "mulsi_extended mului_extended"),
    ("%l, %c = arith.addui_extended %a, %b : i8, i1; arith.select %c, %l, %b : i8", "i8", "-"),
    ("%f = arith.# %x, %y : f32; arith.bitcast %f : f32 to i32", "i32", "addf subf mulf divf remf maximumf minimumf"),
    ("%f = arith.# %x, %y : f32; arith.fptosi %f : f32 to i32", "i32", "maxnumf minnumf"),
    ("arith.cmpf #, %x, %y : f32", "i1", "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true"),
    ("%q = arith.divf %x, %y : f32; %f = arith.truncf %q : f32 to f16; arith.bitcast %f : f16 to i16", "i16", "-"),
    ("spirv.# %a, %b : i8", "i8", "IAdd ISub IMul BitwiseAnd BitwiseOr BitwiseXor"),
    ("spirv.# %a, %d : i8", "i8", "SDiv UDiv SRem SMod UMod"),
    ("spirv.# %a : i8", "i8", "SNegate Not BitCount BitReverse"),
    ("spirv.# %a, %s : i8, i8", "i8", "ShiftLeftLogical ShiftRightLogical ShiftRightArithmetic"),
    ("spirv.# %a, %s, %t : i8, i8, i8", "i8", "BitFieldSExtract BitFieldUExtract"),
    ("spirv.BitFieldInsert %a, %b, %s, %t : i8, i8, i8", "i8", "-"),
];

fn parsed(text: &str) -> Module {
    let module =
        text::parse(&Source::new("high.mlir", text), &Default::default()).unwrap_or_else(|error| panic!("{error}"));
    rtranslate::verify(&module).unwrap_or_else(|error| panic!("{error}"));
    module
}

/// What each function `@fN(i64) -> i64` gives for some seeds.
#[allow(unsafe_code)]
fn results(module: &Module, count: usize) -> Vec<[i64; 3]> {
    // SAFETY: the module has no constructors.
    let jit = unsafe { Jit::new(&super::transformed(module, "convert-to-llvm"), &JitOptions::default()) }.unwrap();
    // SAFETY: the generators write functions of this type that have no undefined behaviour.
    let call = |number, seed: i64| unsafe { jit.call(&format!("f{number}"), (seed,)) }.unwrap();
    (0..count).map(|number| [0, 5, -77].map(|seed| call(number, seed))).collect()
}

/// Returns the module after the last pipeline.
fn check(functions: &[String], pipelines: &[&str]) -> Module {
    let mut module = parsed(&functions.concat());
    let (original, expected) = (module.clone(), results(&module, functions.len()));
    for passes in pipelines {
        module = super::transformed(&original, passes);
        for ((found, expected), text) in results(&module, functions.len()).iter().zip(&expected).zip(functions) {
            assert_eq!(found, expected, "after {passes}:\n{text}");
        }
    }
    module
}

fn count(module: &Module, is_counted: impl Fn(&str) -> bool) -> usize {
    module.bodies().iter().flat_map(Body::walk).filter(|op| is_counted(op.name())).count()
}

#[test]
fn ops_on_constants_fold_to_what_their_lowering_computes() {
    let (mut random, mut functions) = (Random::new(), Vec::new());
    for (code, ty, name) in OPS.iter().flat_map(|row| row.2.split(' ').map(|name| (row.0, row.1, name))) {
        let (steps, last) = code.rsplit_once("; ").unwrap_or(("", code));
        let code = format!("{steps}\n%r = {last}").replace("; ", "\n").replace('#', name);
        for _ in 0..8 {
            let (a, b, d) = (random.pick(EDGES), random.pick(EDGES), random.pick(&[1, 2, 3, -2, -7, 127, -128]));
            let mut text = format!("func.func @f{}(%seed: i64) -> i64 {{\n", functions.len());
            for (name, value) in
                [("a", a), ("b", b), ("d", d), ("s", random.below(5) as i64), ("t", random.below(5) as i64)]
            {
                writeln!(text, "%{name} = arith.constant {value} : i8").unwrap();
            }
            text += "%x = arith.sitofp %a : i8 to f32\n%y = arith.uitofp %d : i8 to f32\n";
            functions.push(format!("{text}{code}\n%wide = arith.extui %r : {ty} to i64\nreturn %wide : i64\n}}\n"));
        }
    }
    let folded = check(&functions, &["canonicalize{test-convergence}"]);
    assert_eq!(count(&folded, |name| !name.starts_with("func.") && name != "arith.constant"), 0);
}

/// Writes nested loops and branches over numbers and buffers, many with constant or repeated operands.
struct Generator<'a> {
    random: &'a mut Random,
    text: String,
    /// The `i64` values and the `memref<?xi64>` buffers in scope. Each buffer has two elements.
    numbers: Vec<String>,
    buffers: Vec<String>,
    names: usize,
}

impl Generator<'_> {
    fn line(&mut self, line: String) {
        writeln!(self.text, "{line}").unwrap();
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    fn value(&mut self, op: String) -> String {
        let name = self.name();
        self.line(format!("{name} = {op}"));
        name
    }

    fn number(&mut self) -> String {
        if self.random.below(4) == 0 {
            let constant = self.random.pick(&[0, 1, -1, 2, 5]);
            return self.value(format!("arith.constant {constant} : i64"));
        }
        let back = self.random.below(self.numbers.len().min(6));
        self.numbers[self.numbers.len() - 1 - back].clone()
    }

    fn index(&mut self, mask: &str) -> String {
        let number = self.number();
        let small = self.value(format!("arith.andi {number}, {mask} : i64"));
        self.value(format!("arith.index_cast {small} : i64 to index"))
    }

    fn condition(&mut self) -> String {
        let (predicate, lhs, rhs) = (self.random.pick(&["eq", "slt", "uge"]), self.number(), self.number());
        self.value(format!("arith.cmpi {predicate}, {lhs}, {rhs} : i64"))
    }

    fn buffer(&mut self) -> String {
        self.buffers[self.random.below(self.buffers.len())].clone()
    }

    /// Some statements that see `args`, and two numbers to yield.
    fn region(&mut self, depth: usize, args: &[String]) -> String {
        let (numbers, buffers) = (self.numbers.len(), self.buffers.len());
        self.numbers.extend_from_slice(args);
        for _ in 0..self.random.below(4) {
            self.statement(depth + 1);
        }
        let yielded = format!("{}, {}", self.number(), self.number());
        self.numbers.truncate(numbers);
        self.buffers.truncate(buffers);
        yielded
    }

    fn structured(&mut self, depth: usize) {
        let ([result, counter, first, second], a, b) = ([(); 4].map(|()| self.name()), self.number(), self.number());
        let carried = [first.clone(), second.clone()];
        match self.random.below(5) {
            0 | 1 => {
                let condition = self.condition();
                self.line(format!("{result}:2 = scf.if {condition} -> (i64, i64) {{"));
                for end in ["} else {", "}"] {
                    let yielded = self.region(depth, &[]);
                    self.line(format!("scf.yield {yielded} : i64, i64\n{end}"));
                }
            }
            2 | 3 => {
                let (start, end, step) = (self.index("%one"), self.index("%three"), self.random.pick(&["%i1", "%i2"]));
                self.line(format!("{result}:2 = scf.for {counter} = {start} to {end} step {step}"));
                self.line(format!("iter_args({first} = {a}, {second} = {b}) -> (i64, i64) {{"));
                let count = self.value(format!("arith.index_cast {counter} : index to i64"));
                let yielded = self.region(depth, &[count, first, second]);
                self.line(format!("scf.yield {yielded} : i64, i64\n}}"));
            }
            _ => {
                self.line(format!("{result}:3 = scf.while ({first} = {a}, {second} = {b}, {counter} = %three)"));
                self.line(": (i64, i64, i64) -> (i64, i64, i64) {".into());
                let (passed, wish) = (self.region(depth, &carried), self.condition());
                let rest = self.value(format!("arith.subi {counter}, %one : i64"));
                let has_fuel = self.value(format!("arith.cmpi sge, {rest}, %one : i64"));
                let goes_on = self.value(format!("arith.andi {wish}, {has_fuel} : i1"));
                self.line(format!("scf.condition({goes_on}) {passed}, {rest} : i64, i64, i64\n}} do {{"));
                self.line(format!("^bb0({first}: i64, {second}: i64, {counter}: i64):"));
                let yielded = self.region(depth, &carried);
                self.line(format!("scf.yield {yielded}, {counter} : i64, i64, i64\n}}"));
            }
        }
        self.numbers.extend([format!("{result}#0"), format!("{result}#1")]);
    }

    fn statement(&mut self, depth: usize) {
        let (a, b, buffer) = (self.number(), self.number(), self.buffer());
        let number = match self.random.below(12) {
            0..3 if depth < 3 => return self.structured(depth),
            3 => {
                let fixed = self.value("memref.alloca() : memref<2xi64>".into());
                self.line(format!(
                    "memref.store {a}, {fixed}[%i0] : memref<2xi64>\nmemref.store {b}, {fixed}[%i1] : memref<2xi64>"
                ));
                let cast = self.value(format!("memref.cast {fixed} : memref<2xi64> to memref<?xi64>"));
                return self.buffers.push(cast);
            }
            4 | 5 => {
                let at = self.index("%one");
                return self.line(format!("memref.store {a}, {buffer}[{at}] : memref<?xi64>"));
            }
            6 | 7 => {
                let at = self.random.pick(&["%i0", "%i1"]);
                self.value(format!("memref.load {buffer}[{at}] : memref<?xi64>"))
            }
            8 => {
                let size = self.value(format!("memref.dim {buffer}, %i0 : memref<?xi64>"));
                self.value(format!("arith.index_cast {size} : index to i64"))
            }
            _ => {
                let name = self.random.pick(&["addi", "subi", "muli", "xori", "ori", "maxsi"]);
                self.value(format!("arith.{name} {a}, {b} : i64"))
            }
        };
        self.numbers.push(number);
    }

    fn function(mut self, number: usize) -> String {
        self.line(format!("func.func @f{number}(%seed: i64) -> i64 {{"));
        for (name, value) in
            [("one", "1 : i64"), ("three", "3 : i64"), ("i0", "0 : index"), ("i1", "1 : index"), ("i2", "2 : index")]
        {
            self.line(format!("%{name} = arith.constant {value}"));
        }
        self.line("%heap = memref.alloc(%i2) : memref<?xi64>".into());
        self.line(
            "memref.store %seed, %heap[%i0] : memref<?xi64>\nmemref.store %one, %heap[%i1] : memref<?xi64>".into(),
        );
        for _ in 0..6 {
            self.statement(0);
        }
        let (condition, a, b) = (self.condition(), self.number(), self.number());
        self.line(format!("cf.cond_br {condition}, ^end({a} : i64), ^more\n^more:"));
        let last = self.value("memref.load %heap[%i1] : memref<?xi64>".into());
        let sum = self.value(format!("arith.addi {last}, {b} : i64"));
        self.line(format!("cf.br ^end({sum} : i64)\n^end(%result: i64):"));
        self.line("memref.dealloc %heap : memref<?xi64>\nreturn %result : i64\n}".into());
        self.text
    }
}

#[test]
fn structured_programs_compute_the_same_after_the_passes() {
    let (mut random, mut functions) = (Random::new(), Vec::new());
    for number in 0..150 {
        let (numbers, buffers) = (vec!["%seed".into()], vec!["%heap".into()]);
        functions
            .push(Generator { random: &mut random, text: String::new(), numbers, buffers, names: 0 }.function(number));
    }
    let simplified = check(
        &functions,
        &["cse", "canonicalize{max-iterations=1}", "canonicalize,cse,canonicalize{test-convergence}"],
    );
    let is_structured = |name: &str| matches!(name, "scf.if" | "scf.for" | "scf.while");
    let (before, after) = (count(&parsed(&functions.concat()), is_structured), count(&simplified, is_structured));
    assert!((1..before / 2).contains(&after), "{after} of {before} loops and branches are left");
}
