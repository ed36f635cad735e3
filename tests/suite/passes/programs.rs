//! Random functions with stack slots and tangled control flow, run before and after the passes.

use std::fmt::Write;

use rtranslate::ir::{Alloca, Body, Module};
use rtranslate::llvm::{Jit, JitOptions};
use rtranslate::{Source, llvm};

use super::random::Random;

const PIPELINES: &[&str] = &[
    "sroa",
    "mem2reg{region-simplify=false},canonicalize{region-simplify=disabled}",
    "sroa,mem2reg,canonicalize{test-convergence},cse",
    "cse,canonicalize,mem2reg,sroa,mem2reg,cse,canonicalize{region-simplify=aggressive}",
];

/// A type, its size, and each member's indices, offset and type.
type Shape = (&'static str, usize, &'static [(&'static str, usize, &'static str)]);

const SHAPES: &[Shape] = &[
    ("i32", 4, &[("", 0, "i32")]),
    ("i64", 8, &[("", 0, "i64")]),
    ("double", 8, &[("", 0, "double")]),
    ("ptr", 8, &[("", 0, "ptr")]),
    ("<4 x i16>", 8, &[("", 0, "<4 x i16>"), ("", 0, "i16")]),
    ("{i32, float}", 8, &[(", i32 0", 0, "i32"), (", i32 1", 4, "float"), ("", 0, "{i32, float}")]),
    ("{i8, i64}", 16, &[(", i32 0", 0, "i8"), (", i32 1", 8, "i64")]),
    ("<{i8, i32, i16, i8}>", 8, &[(", i32 1", 1, "i32"), (", i32 2", 5, "i16"), (", i32 3", 7, "i8")]),
    ("[4 x i32]", 16, &[(", i64 0", 0, "i32"), (", i64 1", 4, "i32"), (", i64 3", 12, "i32")]),
    (
        "{ptr, [2 x {i32, float}]}",
        24,
        &[
            (", i32 0", 0, "ptr"),
            (", i32 1, i64 0", 8, "{i32, float}"),
            (", i32 1, i64 1", 16, "{i32, float}"),
            (", i32 1, i64 1, i32 1", 20, "float"),
        ],
    ),
];

/// The types of accesses that ignore a slot's own type, with their sizes.
const PUNS: &[(&str, usize)] =
    &[("i8", 1), ("i16", 2), ("i32", 4), ("float", 4), ("<2 x i16>", 4), ("i64", 8), ("ptr", 8)];

/// Writes a function that has no undefined behaviour, and returns a hash of all that it loads.
struct Generator<'a> {
    random: &'a mut Random,
    text: &'a mut String,
    slots: Vec<Shape>,
    values: usize,
}

impl Generator<'_> {
    fn line(&mut self, line: String) {
        writeln!(self.text, "  {line}").unwrap();
    }

    fn value(&mut self, op: String) -> String {
        self.values += 1;
        self.line(format!("%v{} = {op}", self.values));
        format!("%v{}", self.values)
    }

    /// An `i64`, which is often constant so that branches fold.
    fn number(&mut self) -> String {
        match self.random.below(5) {
            0 | 1 => self.random.below(4).to_string(),
            2 => self.value("load i64, ptr %flag".into()),
            _ => self.value("load i64, ptr %hash".into()),
        }
    }

    fn absorb(&mut self, number: &str) {
        let old = self.value("load i64, ptr %hash".into());
        let stirred = self.value(format!("mul i64 {old}, 1099511628211"));
        let turned = self.value(format!("call i64 @llvm.fshl(i64 {stirred}, i64 {stirred}, i64 23)"));
        let new = self.value(format!("xor i64 {turned}, {number}"));
        self.line(format!("store i64 {new}, ptr %hash"));
    }

    fn make(&mut self, ty: &str) -> String {
        let number = self.number();
        match ty {
            "i64" => number,
            "i8" | "i16" | "i32" => self.value(format!("trunc i64 {number} to {ty}")),
            "ptr" => self.value(format!("inttoptr i64 {number} to ptr")),
            "{i32, float}" => {
                let (first, second) = (self.make("i32"), self.make("float"));
                let half = self.value(format!("insertvalue {ty} poison, i32 {first}, 0"));
                self.value(format!("insertvalue {ty} {half}, float {second}, 1"))
            }
            "double" | "<4 x i16>" => self.value(format!("bitcast i64 {number} to {ty}")),
            _ => {
                let bits = self.make("i32");
                self.value(format!("bitcast i32 {bits} to {ty}"))
            }
        }
    }

    fn observe(&mut self, ty: &str, value: &str) {
        let number = match ty {
            "i64" => value.to_owned(),
            "i8" | "i16" | "i32" => self.value(format!("zext {ty} {value} to i64")),
            "ptr" => self.value(format!("ptrtoint ptr {value} to i64")),
            "{i32, float}" => {
                for (at, member) in ["i32", "float"].into_iter().enumerate() {
                    let value = self.value(format!("extractvalue {ty} {value}, {at}"));
                    self.observe(member, &value);
                }
                return;
            }
            "double" | "<4 x i16>" => self.value(format!("bitcast {ty} {value} to i64")),
            _ => {
                let bits = self.value(format!("bitcast {ty} {value} to i32"));
                return self.observe("i32", &bits);
            }
        };
        self.absorb(&number);
    }

    /// The address of `size` bytes in some slot, or else in a global.
    fn bytes(&mut self, size: usize) -> String {
        let slot = self.random.below(self.slots.len());
        let (base, room) = match self.slots[slot].1.checked_sub(size).filter(|_| self.random.below(5) != 0) {
            Some(room) => (format!("%s{slot}"), room),
            None => ("%outside".to_owned(), 8),
        };
        let member = self.random.pick(self.slots[slot].2).1.min(room);
        let any = self.random.below(room + 1);
        let offset = self.random.pick(&[0, 0, member, member, any]);
        self.value(format!("getelementptr inbounds i8, ptr {base}, i64 {offset}"))
    }

    fn place(&mut self) -> (String, &'static str) {
        let slot = self.random.below(self.slots.len());
        let (indices, _, ty) = self.random.pick(self.slots[slot].2);
        match self.random.below(12) {
            0 | 1 => {
                let (ty, size) = self.random.pick(PUNS);
                (self.bytes(size), ty)
            }
            2 => (self.value("load ptr, ptr %pointer".into()), "i32"),
            3 => ("%flag".into(), "i64"),
            _ => {
                (self.value(format!("getelementptr inbounds {}, ptr %s{slot}, i32 0{indices}", self.slots[slot].0)), ty)
            }
        }
    }

    fn statement(&mut self) {
        let size = self.random.pick(&self.slots).1;
        let any = self.random.below(size + 1);
        let len = self.random.pick(&[size, size, size, any]);
        match self.random.below(10) {
            0 => {
                let (target, byte) = (self.bytes(len), self.make("i8"));
                self.line(format!("call void @llvm.memset(ptr {target}, i8 {byte}, i64 {len}, i1 false)"));
            }
            1 | 2 => {
                let (target, source) = (self.bytes(len), self.bytes(len));
                self.line(format!("call void @llvm.memmove(ptr {target}, ptr {source}, i64 {len}, i1 false)"));
            }
            3..6 => {
                let (address, ty) = self.place();
                let value = self.make(ty);
                self.line(format!("store {ty} {value}, ptr {address}, align 1"));
            }
            _ => {
                let (address, ty) = self.place();
                let value = self.value(format!("load {ty}, ptr {address}, align 1"));
                self.observe(ty, &value);
            }
        }
    }

    /// Any block may follow any other, so a branch that may go back spends fuel first.
    fn terminator(&mut self, block: usize, count: usize) {
        let lowest = if self.random.below(3) == 0 { 0 } else { block + 1 };
        let [first, second, third] = [(); 3].map(|()| (lowest + self.random.below(block + 4 - lowest)).min(count));
        if lowest == 0 {
            let fuel = self.value("load i32, ptr %fuel".into());
            let rest = self.value(format!("sub i32 {fuel}, 1"));
            let is_spent = self.value(format!("icmp slt i32 {rest}, 0"));
            self.line(format!(
                "store i32 {rest}, ptr %fuel\n  br i1 {is_spent}, label %b{count}, label %on{block}\non{block}:"
            ));
        }
        let number = self.number();
        let choice = self.value(format!("and i64 {number}, 3"));
        let is_low = self.value(format!("icmp ult i64 {choice}, 2"));
        let branch = match self.random.below(4) {
            0 => format!("br label %b{first}"),
            1 => format!("switch i64 {choice}, label %b{first} [i64 1, label %b{second} i64 2, label %b{third}]"),
            _ => format!("br i1 {is_low}, label %b{first}, label %b{second}"),
        };
        self.line(branch);
    }

    fn function(&mut self, number: usize) {
        self.line(format!("define i64 @f{number}(i64 %seed) {{"));
        self.line("%outside = alloca [32 x i8]\n  call void @fill(ptr %outside, i64 %seed)".into());
        for (name, ty, value) in
            [("hash", "i64", "%seed"), ("flag", "i64", "1"), ("fuel", "i32", "20"), ("target", "i32", "7")]
        {
            self.line(format!("%{name} = alloca {ty}\n  store {ty} {value}, ptr %{name}"));
        }
        self.line("%pointer = alloca ptr\n  store ptr %target, ptr %pointer".into());
        for (slot, (ty, size, _)) in self.slots.clone().into_iter().enumerate() {
            let start = self.random.pick(&["memset(ptr S, i8 0", "memset(ptr S, i8 42", "memcpy(ptr S, ptr %outside"]);
            self.line(format!("%s{slot} = alloca {ty}"));
            self.line(format!("call void @llvm.{}, i64 {size}, i1 false)", start.replace('S', &format!("%s{slot}"))));
        }
        self.line("br label %b0".into());
        let count = 1 + self.random.below(10);
        for block in 0..count {
            self.line(format!("b{block}:"));
            (0..self.random.below(4)).for_each(|_| self.statement());
            self.terminator(block, count);
        }
        self.line(format!("b{count}:"));
        (0..4).for_each(|_| self.statement());
        let hash = self.value("load i64, ptr %hash".into());
        let result = self.value(format!("call i64 @digest(ptr %outside, i64 {hash})"));
        self.line(format!("ret i64 {result}\n}}"));
    }
}

const HELPERS: &str = "
define void @fill(ptr %bytes, i64 %seed) {
  %one = insertelement <4 x i64> <i64 3, i64 5, i64 7, i64 9>, i64 %seed, i32 0
  %all = mul <4 x i64> %one, splat (i64 6364136223846793005)
  store <4 x i64> %all, ptr %bytes, align 1
  ret void
}
define i64 @digest(ptr %bytes, i64 %hash) {
  %all = load <4 x i64>, ptr %bytes, align 1
  %weighed = mul <4 x i64> %all, <i64 3, i64 5, i64 7, i64 9>
  %sum = call i64 @llvm.vector.reduce.add(<4 x i64> %weighed)
  %result = xor i64 %sum, %hash
  ret i64 %result
}
";

const FUNCTIONS: usize = 120;

#[allow(unsafe_code)]
fn results(module: &Module) -> Vec<[i64; 4]> {
    // SAFETY: the module has no constructors.
    let jit = unsafe { Jit::new(module, &JitOptions::default()) }.unwrap();
    // SAFETY: the generated functions touch only their own slots.
    let run = |number| [0i64, 1, 2, -77].map(|seed| unsafe { jit.call(&format!("f{number}"), (seed,)) }.unwrap());
    (0..FUNCTIONS).map(run).collect()
}

#[test]
fn random_programs_compute_the_same_after_the_passes() {
    let (mut random, mut texts) = (Random::new(), vec![String::new(); FUNCTIONS]);
    for (number, text) in texts.iter_mut().enumerate() {
        let slots = (0..1 + random.below(4)).map(|_| random.pick(SHAPES)).collect();
        Generator { random: &mut random, text, slots, values: 0 }.function(number);
    }
    // The JIT supplies the host's layout.
    let module = llvm::read(&Source::new("programs.ll", HELPERS.to_owned() + &texts.concat())).unwrap();
    let expected = results(&module);
    for passes in PIPELINES {
        let found = results(&super::transformed(&module, passes));
        (0..FUNCTIONS).for_each(|at| assert_eq!(found[at], expected[at], "after {passes}:\n{}", texts[at]));
    }
    let allocas = |module: &Module| module.functions().flat_map(Body::walk).filter_map(Alloca::of).count();
    let (before, after) = (allocas(&module), allocas(&super::transformed(&module, "sroa,mem2reg")));
    assert!(after < before / 3, "{after} of {before} slots are left, so the programs test too little");
}
