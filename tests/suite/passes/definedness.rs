//! Random slot programs on data with poison, undef and signalling NaNs: no byte may end up less defined.

use std::fmt::Write;

use rtranslate::ir::{Alloca, Body, DataLayout, Module};
use rtranslate::{Source, llvm};

use super::model::{Byte, Machine};
use super::random::Random;

const PIPELINES: &[&str] = &["sroa", "mem2reg", "sroa,mem2reg,cse", "mem2reg,sroa,mem2reg"];
const FUNCTIONS: usize = 400;

/// Each with the number of bytes that it stores.
const TYPES: &[(&str, usize)] = &[
    ("i8", 1),
    ("i16", 2),
    ("i24", 3),
    ("i32", 4),
    ("float", 4),
    ("<2 x i16>", 4),
    ("<3 x i16>", 6),
    ("i64", 8),
    ("double", 8),
    ("ptr", 8),
    ("<8 x i8>", 8),
    ("<2 x float>", 8),
    ("{i32, float}", 8),
    ("{i8, i32}", 8),
    ("{double}", 8),
    ("<2 x ptr>", 16),
    ("<4 x i32>", 16),
    ("{i16, ptr}", 16),
    ("[2 x {i32, i16}]", 16),
];

/// The program reads the first bytes of its memory, and writes each thing that it observes to a place of its own.
const INPUT_BYTES: usize = 64;
const MEMORY_BYTES: usize = 512;

struct Generator<'a> {
    random: &'a mut Random,
    text: String,
    slots: Vec<(&'static str, usize)>,
    values: usize,
    next_output: usize,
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

    fn address(&mut self, base: &str, offset: usize) -> String {
        self.value(format!("getelementptr i8, ptr {base}, i64 {offset}"))
    }

    fn input(&mut self) -> String {
        let offset = 4 * self.random.below(INPUT_BYTES / 4 - 4);
        self.address("%memory", offset)
    }

    fn output(&mut self) -> String {
        self.next_output += 16;
        self.address("%memory", self.next_output - 16)
    }

    fn within(&mut self, slot: usize, len: usize) -> String {
        let room = self.slots[slot].1 - len;
        let offset = if self.slots[slot].0.contains('{') { self.random.below(room / len + 1) * len } else { 0 };
        self.address(&format!("%s{slot}"), offset)
    }

    fn load_input(&mut self, ty: &str) -> String {
        let source = self.input();
        self.value(format!("load {ty}, ptr {source}, align 1"))
    }

    fn copy(&mut self, target: &str, source: &str, len: usize) {
        self.line(format!("call void @llvm.memmove(ptr {target}, ptr {source}, i64 {len}, i1 false)"));
    }

    fn statement(&mut self) {
        let (slot, other) = (self.random.below(self.slots.len()), self.random.below(self.slots.len()));
        let (own, pun) = (self.slots[slot], self.random.pick(TYPES));
        let (ty, len) = if pun.1 <= own.1 && self.random.below(4) != 0 { pun } else { own };
        let (place, whole) = (self.within(slot, len), format!("%s{slot}"));
        match self.random.below(14) {
            0 => {
                let byte = self.load_input("i8");
                self.line(format!("call void @llvm.memset(ptr {whole}, i8 {byte}, i64 {}, i1 false)", own.1));
            }
            1 | 2 => {
                let source = self.input();
                self.copy(&whole, &source, own.1);
            }
            3 | 4 => {
                let target = self.output();
                self.copy(&target, &whole, own.1);
            }
            5 => {
                let len = own.1.min(self.slots[other].1);
                let (target, source) = (self.within(slot, len), self.within(other, len));
                self.copy(&target, &source, len);
            }
            6 => self.line(format!(
                "call void @llvm.lifetime.end(ptr {whole})\n  call void @llvm.lifetime.start(ptr {whole})"
            )),
            7..11 => {
                let value = self.load_input(ty);
                self.line(format!("store {ty} {value}, ptr {place}, align 1"));
            }
            _ => {
                let (value, target) = (self.value(format!("load {ty}, ptr {place}, align 1")), self.output());
                self.line(format!("store {ty} {value}, ptr {target}, align 1"));
            }
        }
    }

    /// A loop that runs twice, with a branch in it.
    fn function(mut self, number: usize) -> String {
        self.line(format!("define void @f{number}(ptr %memory, i1 %detour) {{\nentry:"));
        for (slot, (ty, _)) in self.slots.clone().into_iter().enumerate() {
            self.line(format!("%s{slot} = alloca {ty}\n  call void @llvm.lifetime.start(ptr %s{slot})"));
        }
        for border in [
            "br label %loop\nloop:\n  %again = phi i1 [true, %entry], [false, %latch]",
            "br i1 %detour, label %side, label %latch\nside:",
            "br label %latch\nlatch:",
            "br i1 %again, label %loop, label %exit\nexit:",
            "ret void\n}",
        ] {
            for _ in 0..1 + self.random.below(3) {
                self.statement();
            }
            self.line(border.to_owned());
        }
        self.text
    }
}

/// The output starts as poison, so a write that is dropped shows.
fn memory(random: &mut Random, layout: &DataLayout) -> Vec<Byte> {
    let mut memory = Vec::new();
    while memory.len() < INPUT_BYTES {
        // The top of a signalling `float`, of a signalling `double`, or anything.
        let any = random.bits() as u32;
        let word = random.pick(&[0x7FA0_0001, 0x7FF4_0001, any, any]);
        let mut bytes = if layout.is_big_endian() { word.to_be_bytes() } else { word.to_le_bytes() }.map(Byte::Bits);
        if random.below(3) == 0 {
            bytes[random.below(4)] = random.pick(&[Byte::Poison, Byte::Poison, Byte::Undef]);
        }
        memory.extend(bytes);
    }
    memory.resize(MEMORY_BYTES, Byte::Poison);
    memory
}

fn check(byte_order: &str) {
    let mut random = Random::new();
    let mut texts = Vec::new();
    for number in 0..FUNCTIONS {
        let slots = (0..1 + random.below(2)).map(|_| random.pick(&TYPES[3..])).collect();
        let generator =
            Generator { random: &mut random, text: String::new(), slots, values: 0, next_output: INPUT_BYTES };
        texts.push(generator.function(number));
    }
    let text = format!("target datalayout = \"{byte_order}-i64:64\"\n{}", texts.concat());
    let module = llvm::read(&Source::new("slots.ll", text)).unwrap();
    let layout = DataLayout::of(&module);
    for passes in PIPELINES {
        let changed = super::transformed(&module, passes);
        for ((before, after), text) in module.functions().zip(changed.functions()).zip(&texts) {
            for detour in [0, 1, 0, 1] {
                let memory = memory(&mut random, &layout);
                let [expected, found] = [before, after].map(|body| Machine::run(body, &layout, &[0, detour], &memory));
                if let Some(at) = (0..MEMORY_BYTES).find(|&at| !expected[at].allows(found[at])) {
                    panic!("after {passes}, byte {at} is {:?}, not {:?}:\n{text}", found[at], expected[at]);
                }
            }
        }
    }
    let allocas = |module: &Module| module.functions().flat_map(Body::walk).filter_map(Alloca::of).count();
    let (before, after) = (allocas(&module), allocas(&super::transformed(&module, "mem2reg")));
    assert!(after < before * 2 / 3, "{after} of {before} slots are left, so the programs test too little");
}

#[test]
fn no_byte_becomes_less_defined_on_a_little_endian_target() {
    check("e");
}

#[test]
fn no_byte_becomes_less_defined_on_a_big_endian_target() {
    check("E");
}
