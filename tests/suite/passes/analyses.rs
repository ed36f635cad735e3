//! Loops and the call graph against their definitions, on random graphs; and copies of code.

use std::fmt::Write;

use rtranslate::analysis::{CallGraph, Dominance, Known, Loops, SymbolTable};
use rtranslate::ir::{DataLayout, Int, Mapping, Module};
use rtranslate::{Source, text};

use super::random::Random;

const NODES: usize = 12;

fn parsed(text: &str) -> Module {
    let module =
        text::parse(&Source::new("test.mlir", text), &Default::default()).unwrap_or_else(|error| panic!("{error}"));
    rtranslate::verify(&module).unwrap_or_else(|error| panic!("{error}"));
    module
}

/// Two successors for each node. None is the first node.
fn graph(random: &mut Random) -> Vec<[usize; 2]> {
    let mut successor =
        |node: usize| if random.below(3) == 0 { 1 + random.below(NODES - 1) } else { (node + 1).min(NODES - 1) };
    (0..NODES).map(|node| [successor(node), successor(node)]).collect()
}

/// Whether a path that avoids `barrier` leads from one node to another.
fn reaches(graph: &[[usize; 2]], from: usize, to: usize, barrier: Option<usize>) -> bool {
    let (mut seen, mut pending) = (vec![false; graph.len()], vec![from]);
    while let Some(node) = pending.pop() {
        if Some(node) != barrier && !std::mem::replace(&mut seen[node], true) {
            pending.extend(graph[node]);
        }
    }
    seen[to]
}

#[test]
fn a_loop_is_all_that_reaches_a_back_edge_without_its_header() {
    let mut random = Random::new();
    for _ in 0..300 {
        let (graph, mut text) = (graph(&mut random), "func.func @f(%c: i1) {\n".to_owned());
        for (node, [first, second]) in graph.iter().enumerate() {
            writeln!(text, "cf.cond_br %c, ^b{first}, ^b{second}").unwrap();
            text += &if node + 1 < NODES { format!("^b{}:\n", node + 1) } else { "}".to_owned() };
        }
        let module = parsed(&text);
        let (body, blocks) = (&module.bodies()[0], module.bodies()[0].root().blocks().collect::<Vec<_>>());
        let loops = Loops::new(&Dominance::new(body, body.root().regions()[0]));
        let reachable: Vec<_> = (0..NODES).filter(|&node| reaches(&graph, 0, node, None)).collect();
        for &header in &reachable {
            let is_latch = |&&node: &&usize| graph[node].contains(&header) && !reaches(&graph, 0, node, Some(header));
            let latches: Vec<_> = reachable.iter().filter(is_latch).collect();
            let found = loops.iter().find(|&of| loops.header(of) == blocks[header]);
            assert_eq!(found.is_some(), !latches.is_empty(), "{text}");
            let Some(found) = found else { continue };
            for &node in &reachable {
                let is_inside =
                    node == header || latches.iter().any(|&&latch| reaches(&graph, node, latch, Some(header)));
                assert_eq!(loops.contains(found, blocks[node]), is_inside, "{text}");
                assert_eq!(loops.blocks(found).contains(&blocks[node]), is_inside, "{text}");
            }
            assert_eq!(
                loops.depth(found) as usize,
                loops.iter().filter(|&of| loops.contains(of, blocks[header])).count()
            );
        }
    }
}

#[test]
fn components_are_the_functions_that_reach_each_other_from_the_bottom_up() {
    let mut random = Random::new();
    for _ in 0..300 {
        let (graph, mut text) = (graph(&mut random), String::new());
        for (node, [first, second]) in graph.iter().enumerate() {
            writeln!(
                text,
                "func.func @f{node}() {{ call @f{first}() : () -> () call @f{second}() : () -> () return }}"
            )
            .unwrap();
        }
        let module = parsed(&text);
        let components = CallGraph::new(&module, &SymbolTable::new(&module)).components();
        let place = |node| components.iter().position(|members| members.iter().any(|it| it.index() == node)).unwrap();
        for (from, to) in (0..NODES).flat_map(|from| (0..NODES).map(move |to| (from, to))) {
            let (forth, back) = (reaches(&graph, from, to, None), reaches(&graph, to, from, None));
            assert_eq!(place(from) == place(to), forth && back, "{text}");
            assert!(!forth || place(to) <= place(from), "{text}");
        }
    }
}

#[test]
fn elements_take_the_shape_of_their_type() {
    let module = parsed(
        "llvm.mlir.global @sparse(sparse<[[1, 0]], [7]> : tensor<2x2xi8>) : !llvm.array<2 x array<2 x i8>>
         memref.global @splat : memref<1000000000xi8> = dense<7>
         llvm.mlir.global @text(\"hi\") : !llvm.array<2 x i8>
         llvm.mlir.global @declared() : i8",
    );
    let value = |at: usize| Known::of_global(module.bodies()[at].root(), &DataLayout::of(&module));
    let row = |numbers: [i64; 2]| Known::Members(numbers.map(|number| Known::Int(Int::new(8, number))).to_vec());
    assert_eq!(value(0), Some(Known::Members(vec![row([0, 0]), row([7, 0])])));
    assert_eq!(value(1), Some(Known::Splat(Box::new(Known::Int(Int::new(8, 7))))));
    assert_eq!(value(2), Some(Known::Bytes(b"hi".to_vec())));
    assert_eq!(value(3), None);
}

#[test]
fn a_region_can_be_copied_into_itself() {
    let mut module = parsed(
        "func.func @f(%x: i32) -> i32 {
           cf.br ^first
         ^second:
           return %sum : i32
         ^first:
           %sum = arith.addi %x, %x : i32
           cf.br ^second
         }",
    );
    let body = &mut module.bodies_mut()[0];
    let (region, x, mut mapping) = (body.root().regions()[0], body.root().region_args(0)[0], Mapping::new());
    let copies = body.clone_region(region, region, None, mapping.map_value(x, x));
    assert!(body.block_args(copies[0]).is_empty());
    let returned = body.op(body.last_op(copies[1]).unwrap()).operands()[0];
    assert_eq!(body.defining_op(returned).unwrap().block(), Some(copies[2]));
    rtranslate::verify(&module).unwrap();
}

#[cfg(feature = "llvm")]
#[test]
fn a_copy_of_a_function_has_debug_info_of_its_own() {
    use rtranslate::llvm::{self, ExportOptions, inkwell};

    let text = r#"
        define ptr @f(i32 %x) !dbg !3 {
            #dbg_value(i32 %x, !4, !DIExpression(), !5)
          br label %here, !dbg !5
        here:
          ret ptr blockaddress(@f, %here), !dbg !5
        }
        !llvm.dbg.cu = !{!0}
        !llvm.module.flags = !{!2}
        !0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
        !1 = !DIFile(filename: "a.c", directory: "")
        !2 = !{i32 2, !"Debug Info Version", i32 3}
        !3 = distinct !DISubprogram(name: "f", file: !1, type: !DISubroutineType(types: !{}), unit: !0)
        !4 = !DILocalVariable(name: "x", arg: 1, scope: !3)
        !5 = !DILocation(line: 2, scope: !3)"#;
    let mut module = llvm::read(&Source::new("f.ll", text)).unwrap();
    module.push(module.symbol("f").unwrap().clone_function("g", &mut Mapping::new()));
    let context = inkwell::context::Context::create();
    let exported = llvm::export(&module, &context, &ExportOptions::default()).unwrap().module;
    exported.verify().unwrap();
    let text = exported.to_string();
    assert_eq!((text.matches("distinct !DISubprogram").count(), text.matches("!DILocalVariable").count()), (2, 2));
    assert!(text.contains("blockaddress(@g, %here)"), "{text}");
}
