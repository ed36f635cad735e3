//! Debug info through the library: one form for both spellings, copies, parallel additions, and the verifier.

use rayon::prelude::*;
use rtranslate::ir::debug::{Copier, DebugBuilder, Encoding, FRAGMENT, Record, RecordFields, RecordKind, Unit};
use rtranslate::ir::metadata::{Class, NewNode, Node};
use rtranslate::ir::{Body, Builder, Flags, Loc, Module, OpRef, Opcode, Type};
use rtranslate::llvm::{self, ExportOptions, ImportOptions, inkwell};
use rtranslate::text::{self, ParseOptions, PrintOptions};
use rtranslate::{Source, verify};

/// `@copy` has the code and the metadata of `@count`, as a pass that copies ops would leave it.
fn program() -> String {
    let code = "{
        entry:
          #dbg_value(i32 %n, !5, !DIExpression(), !6)
          call void @count(i32 0), !dbg !6
          br label %loop, !dbg !6
        loop:
          %x = phi nnan float [ 0.0, %entry ], [ %x, %loop ]
          br label %loop, !dbg !6, !llvm.loop !7
        }";
    format!(
        r#"define void @count(i32 %n) !dbg !3 {code}
        define void @main() !dbg !8 {{
          call void @count(i32 1), !dbg !9
          ret void, !dbg !9
        }}
        define void @copy(i32 %n) {code}
        !llvm.module.flags = !{{!0}}
        !llvm.dbg.cu = !{{!1}}
        !0 = !{{i32 2, !"Debug Info Version", i32 3}}
        !1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: FullDebug)
        !2 = !DIFile(filename: "a.c", directory: "/src")
        !3 = distinct !DISubprogram(name: "count", file: !2, line: 1, spFlags: DISPFlagDefinition, unit: !1)
        !4 = distinct !DILexicalBlock(scope: !3, file: !2, line: 2)
        !5 = !DILocalVariable(name: "n", scope: !4, type: !DIBasicType(name: "int", size: 32))
        !6 = !DILocation(line: 3, column: 5, scope: !4)
        !7 = distinct !{{!7, !6, !{{!"llvm.loop.mustprogress"}}}}
        !8 = distinct !DISubprogram(name: "main", file: !2, line: 8, spFlags: DISPFlagDefinition, unit: !1)
        !9 = !DILocation(line: 9, column: 2, scope: !8)"#
    )
}

fn printed(module: &Module) -> String {
    let mut text = Vec::new();
    text::print(module, &PrintOptions::default(), &mut text).unwrap();
    String::from_utf8(text).unwrap()
}

fn reread(module: &Module) -> Module {
    text::parse(&Source::new("a.mlir", printed(module)), &ParseOptions::default()).unwrap()
}

fn exported(module: &Module) -> String {
    let context = inkwell::context::Context::create();
    let exported = llvm::export(module, &context, &ExportOptions::default()).unwrap_or_else(|error| panic!("{error}"));
    exported.module.to_string()
}

/// The program with its debug info in the table, then in MLIR's attributes.
fn spellings() -> [Module; 2] {
    let context = inkwell::context::Context::create();
    let module = llvm::read(&Source::new("a.ll", program())).unwrap();
    let exported = llvm::export(&module, &context, &ExportOptions::default()).unwrap().module;
    let mut options = ImportOptions::default();
    options.native_debug_info = true;
    [reread(&module), reread(&llvm::import_with(&exported, &options).unwrap().module)]
}

fn record(body: &Body) -> Record<'_> {
    body.walk().find_map(Record::of).unwrap()
}

fn places(op: OpRef<'_>) -> Vec<String> {
    op.frames()
        .iter()
        .map(|frame| format!("{}:{}", frame.scope.subprogram().unwrap().name().unwrap(), frame.line))
        .collect()
}

/// Makes `@copy` stand for a copy of the code of `@count` in a function with the subprogram `own`.
fn adapt_copy(module: &mut Module, mut copier: Copier, own: Option<Node>) {
    let body = &mut module.bodies_mut()[2];
    let blocks: Vec<_> = body.root().blocks().collect();
    for op in blocks.iter().flat_map(|&block| body.ops(block)).map(OpRef::id).collect::<Vec<_>>() {
        copier.adapt_op(body, op);
    }
    body.set_subprogram(own.or_else(|| copier.subprogram()).unwrap());
}

#[test]
fn both_spellings_read_alike() {
    for module in spellings() {
        let record = record(module.symbol("count").unwrap());
        assert_eq!((record.kind(), record.values().len()), (RecordKind::Value, 1));
        assert_eq!((record.subject().name().unwrap(), record.subject().size_in_bits()), ("n".into(), Some(32)));
        assert_eq!(record.subject().scope().unwrap().class(), Class::LexicalBlock);
        assert_eq!(record.subprogram().unwrap().file_name().unwrap(), "a.c");
        assert_eq!(places(*record), ["count:3"]);
    }
}

#[test]
fn a_new_location_keeps_a_record_and_a_flag() {
    for mut module in spellings() {
        let (cx, body) = (module.context().clone(), &mut module.bodies_mut()[0]);
        let (record, scope) = (record(body).id(), record(body).subject().scope().unwrap().id());
        let phi = body.block_args(body.root().blocks().nth(1).unwrap())[0];
        assert_eq!(body.arg_flags(phi), Flags::NNAN);
        body.set_loc(record, cx.debug_loc(scope, 77, 1));
        body.set_arg_loc(phi, Loc::NONE);
        let text = exported(&reread(&module));
        assert_eq!((text.matches("phi nnan").count(), text.matches("#dbg_value").count()), (2, 2), "{text}");
        assert!(text.contains("line: 77"), "{text}");
    }
}

#[test]
fn a_copied_function_gets_its_own_subprogram_variables_and_loops() {
    for outlines in [false, true] {
        for mut module in spellings() {
            let original = module.symbol("count").unwrap().root();
            let copier = match outlines {
                true => Copier::for_outlining(module.context(), original.subprogram().unwrap().id(), "part"),
                false => Copier::for_function(original),
            };
            adapt_copy(&mut module, copier, None);
            for text in [exported(&module), exported(&reread(&module))] {
                let counts = ["distinct !DISubprogram", "!DILexicalBlock(", "!DILocalVariable(", "= distinct !{"];
                assert_eq!(counts.map(|part| text.matches(part).count()), [3, 2, 2, 2], "{text}");
                assert_eq!(text.contains(r#"linkageName: "part""#), outlines);
            }
        }
    }
}

#[test]
fn inlined_code_is_inlined_at_its_call() {
    for mut module in spellings() {
        let call = module.symbol("main").unwrap().walk().find(|op| op.opcode() == Opcode::Call).unwrap();
        let (copier, caller) = (Copier::for_inlining(call, module.bodies()[0].root()), call.subprogram().unwrap().id());
        adapt_copy(&mut module, copier, Some(caller));
        module.retain(|body| body.root().subprogram().is_none_or(|it| it.id() != caller) || body.walk().count() > 4);
        for module in [&module, &reread(&module)] {
            assert_eq!(places(*record(module.symbol("copy").unwrap())), ["count:3", "main:9"]);
            let text = exported(module);
            assert_eq!((text.matches("#dbg_value").count(), text.matches("= distinct !{").count()), (2, 2), "{text}");
        }
    }
}

#[test]
fn nodes_from_parallel_work_are_numbered_by_their_use() {
    type Order = fn(&mut [Body], &(dyn Fn(&mut Body) + Sync));
    let text_with = |order: Order| {
        let mut module = Module::new();
        let cx = module.context().clone();
        for number in 0..64 {
            module.define_function(format!("f{number}"), cx.func_type(Type::VOID, &[])).ret(None);
        }
        let debug = DebugBuilder::new(&cx, &Unit { file: "a.toy", ..Unit::default() });
        order(module.bodies_mut(), &|body| {
            let name = cx.text(body.root().symbol_name().unwrap()).into_owned();
            debug.basic_type(&format!("unused {name}"), 8, Encoding::Char);
            body.set_subprogram(debug.subprogram(debug.unit(), &name, 1, debug.function_type(None, &[])));
            body.set_attr(body.root().id(), "mine.id", Some(cx.distinct_attr()));
        });
        printed(&module)
    };
    let forwards = text_with(|bodies, work| bodies.iter_mut().for_each(work));
    assert!(forwards.contains("distinct[63]") && !forwards.contains("unused"));
    assert_eq!(forwards, text_with(|bodies, work| bodies.iter_mut().rev().for_each(work)));
    assert_eq!(forwards, text_with(|bodies, work| bodies.par_iter_mut().for_each(work)));
}

#[test]
fn the_verifier_reports_broken_debug_info() {
    type Mistake = fn(&mut Builder<'_>, &DebugBuilder, [Node; 3]);
    let mistakes: [(&str, Mistake); 8] = [
        ("is in the subprogram 'other'", |code, _, [_, other, _]| code.set_loc(code.context().debug_loc(other, 1, 1))),
        ("its location is in another", |code, debug, [_, other, int]| {
            code.describe_value(debug.local_variable(other, "x", 1, int), code.arg(0));
        }),
        ("needs a debug location", |code, debug, [own, _, int]| {
            code.set_loc(Loc::NONE);
            code.describe_value(debug.local_variable(own, "x", 1, int), code.arg(0));
        }),
        ("in its field 'type' refers to a DIFile", |code, debug, [own, ..]| {
            code.describe_value(debug.local_variable(own, "x", 1, debug.file()), code.arg(0));
        }),
        ("reserved but never defined", |code, debug, [own, ..]| {
            code.describe_value(debug.local_variable(own, "x", 1, code.context().reserve_node()), code.arg(0));
        }),
        ("so does another variable", |code, debug, [own, _, int]| {
            code.describe_value(debug.parameter(own, "x", 0, int), code.arg(0));
            code.describe_value(debug.parameter(own, "y", 0, int), code.arg(0));
        }),
        ("is not a part of its variable", |code, debug, [own, _, int]| {
            let mut fields = RecordFields::new(RecordKind::Value, debug.local_variable(own, "x", 1, int));
            fields.expression = Some(NewNode::expression(code.context(), &[FRAGMENT, 16, 32]).add());
            code.record(&fields, &[code.arg(0)]);
        }),
        ("is inside itself", |code, _, _| {
            let (cx, block) = (code.context().clone(), code.context().reserve_node());
            NewNode::new(&cx, Class::LexicalBlock).set("scope", block).define(block);
            code.set_loc(cx.debug_loc(block, 1, 1));
        }),
    ];
    for (message, mistake) in mistakes {
        let mut module = Module::new();
        let cx = module.context().clone();
        let debug = DebugBuilder::new(&cx, &Unit::default());
        let [own, other] =
            ["own", "other"].map(|it| debug.subprogram(debug.unit(), it, 1, debug.function_type(None, &[])));
        let mut code = module.define_function("f", cx.func_type(Type::VOID, &[Type::I32]));
        code.body().set_subprogram(own);
        code.set_loc(cx.debug_loc(own, 1, 1));
        mistake(&mut code, &debug, [own, other, debug.basic_type("int", 32, Encoding::Signed)]);
        code.ret(None);
        let error = verify(&module).expect_err(message).to_string();
        assert!(error.contains(message), "{error}");
    }

    let [mut module, _] = spellings();
    let shared = module.bodies()[0].root().subprogram().unwrap().id();
    module.bodies_mut()[2].set_subprogram(shared);
    assert!(verify(&module).unwrap_err().to_string().contains("has the subprogram of '@count'"));
}

#[test]
fn a_duplicate_renews_only_the_alias_scopes_that_it_declares() {
    // Naming a scope elsewhere keeps it in the table.
    for named in ["", "!kept = !{!1}"] {
        let code = "(ptr %p) {
          call void @llvm.experimental.noalias.scope.decl(metadata !{!1})
          store i8 0, ptr %p, !alias.scope !{!1}, !noalias !{!2}
          ret void
        }";
        let scopes = "!0 = distinct !{!0}  !1 = distinct !{!1, !0}  !2 = distinct !{!2, !0}";
        let text = format!("define void @f{code} define void @g{code} {scopes} {named}");
        for (is_whole_function, count) in [(false, 4), (true, 6)] {
            let mut module = llvm::read(&Source::new("a.ll", text.clone())).unwrap();
            let root = module.bodies()[0].root();
            let mut copier = match is_whole_function {
                true => Copier::for_function(root),
                false => Copier::for_duplicate(module.context(), [root]),
            };
            let copy = &mut module.bodies_mut()[1];
            copier.adapt_op(copy, copy.root().id());
            let exported = exported(&reread(&module));
            assert_eq!(exported.matches("= distinct !{").count(), count, "{exported}");
        }
    }
}
