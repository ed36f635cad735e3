//! Generated modules are printed and parsed, in both forms, and must come back as the same IR.

mod constants;
mod definitions;
mod ops;

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::{ParseOptions, PrintOptions};
use crate::Source;
use crate::ir::{Attr, Body, Context, Loc, Module, Str, Type};

/// A source of choices that depends only on its seed.
struct Generator {
    cx: Context,
    state: u64,
    /// What was made before, so that some things repeat.
    types: Vec<Type>,
    attrs: Vec<Attr>,
    locs: Vec<Loc>,
}

impl Generator {
    fn bits(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.state ^ self.state >> 31).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        mixed ^ mixed >> 29
    }

    fn below(&mut self, bound: usize) -> usize {
        (self.bits() % bound as u64) as usize
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn several<T>(&mut self, counts: std::ops::RangeInclusive<usize>, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..counts.start() + self.below(counts.clone().count())).map(|_| make(self)).collect()
    }
}

/// Debug output with each handle into the context replaced by what it stands for, so that it owes nothing to the printer.
fn expanded(cx: &Context, text: &str) -> String {
    let mut result = String::new();
    for part in text.split_inclusive(')') {
        let handle = part.strip_suffix(')').and_then(|part| part.rsplit_once('('));
        let replaced = handle.and_then(|(before, number)| {
            let (kind, number) =
                (["Type", "Attr", "Loc", "Str"].into_iter().find(|it| before.ends_with(it))?, number.parse().ok()?);
            let meaning = match kind {
                "Type" => expanded(cx, &format!("{:?}", cx.type_data(Type(number)))),
                "Attr" => expanded(cx, &format!("{:?}", cx.attr_data(Attr(number)))),
                "Loc" => expanded(cx, &format!("{:?}", cx.loc_data(Loc(number)))),
                _ => cx.bytes(Str(number)).escape_ascii().to_string(),
            };
            Some(format!("{before}({meaning})"))
        });
        result += replaced.as_deref().unwrap_or(part);
    }
    result
}

/// A line for each op and block, with values and blocks numbered in the order in which they are met.
fn dump_body(body: &Body, dump: &mut String) -> std::fmt::Result {
    let (mut values, mut blocks) = (FxHashMap::default(), FxHashMap::default());
    let mut value = |&value: &_| {
        let next = values.len();
        (*values.entry(value).or_insert(next), body.value_type(value), body.value_name(value), body.arg_loc(value))
    };
    let mut block = |block| {
        let next = blocks.len();
        (*blocks.entry(block).or_insert(next), body.block_name(block))
    };
    for op in body.walk() {
        let [operands, results] = [op.operands(), op.results()].map(|it| it.iter().map(&mut value).collect::<Vec<_>>());
        let place = op.block().map(&mut block);
        writeln!(dump, "{:?}", (op.opcode(), op.flags(), place, results, operands, op.attrs(), op.loc()))?;
        for &edge in op.edges() {
            let arguments: Vec<_> = body.edge_args(edge).iter().map(&mut value).collect();
            writeln!(dump, "to {:?}", (block(body.edge_target(edge)), arguments))?;
        }
        for (index, &region) in op.regions().iter().enumerate() {
            for inner in body.blocks(region) {
                let arguments: Vec<_> = body.block_args(inner).iter().map(&mut value).collect();
                writeln!(dump, "region {index} has {:?}", (block(inner), arguments))?;
            }
        }
    }
    Ok(())
}

fn dump(module: &Module) -> String {
    let (table, mut dump) = (&module.metadata, format!("{:?}\n", (module.attrs, module.loc)));
    dump.extend(table.nodes().map(|it| format!("{:?}\n", (table.class(it), table.identity(it), table.fields(it)))));
    module.bodies.iter().for_each(|body| dump_body(body, &mut dump).unwrap());
    expanded(module.context(), &dump)
}

fn generated(seed: u64, functions: usize) -> Module {
    let mut module = Module::new();
    let (types, attrs, locs) = Default::default();
    Generator { cx: module.context().clone(), state: seed, types, attrs, locs }.fill(&mut module, functions);
    module
}

fn printed(module: &Module, options: &PrintOptions) -> Vec<u8> {
    let mut text = Vec::new();
    super::print(module, options, &mut text).unwrap();
    text
}

/// Not unpacked, since the generator makes ops as a file has them.
fn parsed(text: &[u8]) -> Module {
    let options = ParseOptions { allow_unregistered: true, ..ParseOptions::default() };
    let source = Source::new("generated", text);
    super::parse::module(&source, &options).unwrap_or_else(|error| panic!("{}", source.error([*error])))
}

#[test]
fn generated_modules_read_back_in_both_forms() {
    for seed in 0..100 {
        let module = generated(seed, 2);
        let expected = dump(&module);
        for generic in [false, true] {
            let found = dump(&parsed(&printed(&module, &PrintOptions { generic, ..Default::default() })));
            expected
                .lines()
                .zip(found.lines())
                .for_each(|(expected, found)| assert_eq!(expected, found, "seed {seed}"));
            assert_eq!(expected.len(), found.len(), "seed {seed}");
        }
    }
}

#[test]
fn large_text_is_the_same_on_any_number_of_threads() {
    let (module, options) = (generated(0, 400), PrintOptions::default());
    let [one, four] = [1, 4].map(|threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let text = printed(&module, &options);
            (printed(&parsed(&text), &options), text)
        })
    });
    assert!(one.1.len() > 1 << 20, "the text is cut into pieces");
    assert!(one == four);
}
