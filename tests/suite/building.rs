//! Building code with the library, seeing it, and what happens after a mistake.

use rtranslate::ir::{self, AtomicOp, AtomicOrdering, Builder, CallingConvention, Flags, FloatPredicate};
use rtranslate::ir::{Attr, FunctionAttribute, Linkage, Module, OpRef, Opcode, Predicate, Type, Value};
use rtranslate::ir::{TailCall, ValueAttribute, Variables, Visibility};
use rtranslate::llvm::{self, ExportOptions, Jit, JitOptions, inkwell};
use rtranslate::pass::{Pipeline, RunOptions};
use rtranslate::text::{self, ParseOptions};
use rtranslate::{Source, verify};

fn define<'m>(module: &'m mut Module, name: &str, result: Type, params: &[Type]) -> Builder<'m> {
    module.define_function(name, module.context().func_type(result, params))
}

#[track_caller]
fn assert_exports(module: &Module, expected: &[&str]) {
    let context = inkwell::context::Context::create();
    let exported = llvm::export(module, &context, &ExportOptions::default()).unwrap().module;
    exported.verify().unwrap();
    let text = exported.to_string();
    for part in expected {
        assert!(text.contains(part), "no `{part}` in\n{text}");
    }
}

fn find<'a, V>(module: &'a Module, view: impl FnMut(OpRef<'a>) -> Option<V>) -> V {
    module.bodies().iter().flat_map(ir::Body::walk).find_map(view).unwrap()
}

#[test]
fn values_and_memory() {
    let mut module = Module::new();
    let lanes = module.context().vector_type(4, Type::I32);
    let mut code = define(&mut module, "f", Type::VOID, &[Type::PTR, Type::I32, Type::F64, lanes]);
    let [p, n, x, v] = [0, 1, 2, 3].map(|index| code.arg(index));
    let negated = code.unary(Opcode::FNeg, x, Flags::NNAN);
    code.fcmp(FloatPredicate::Ult, x, negated);
    let lane = code.extract_element(v, n);
    let changed = code.insert_element(v, lane, n);
    code.shuffle_vector(v, changed, &[7, -1]);
    code.gep(Type::I8, p, &[ir::GepIndex::Dynamic(v)], Flags::empty());
    code.atomic_load(Type::I32, p, AtomicOrdering::Acquire, 4);
    code.atomic_store(n, p, AtomicOrdering::Release, 4);
    code.atomic_rmw(AtomicOp::UMax, p, n, AtomicOrdering::SeqCst);
    code.cmpxchg(p, n, lane, AtomicOrdering::AcqRel, AtomicOrdering::Monotonic);
    code.edit_last().set_weak(true).set_volatile(true);
    code.fence(AtomicOrdering::SeqCst);
    code.edit_last().set_sync_scope("singlethread");
    let (slot, byte) = (code.stack_slot(lanes), code.int(Type::I8, 1));
    code.memmove(slot, p, n);
    code.edit_last().set_volatile(true);
    code.memset(slot, byte, n);
    code.call_intrinsic("llvm.ctpop", &[n], Type::I32);
    code.va_arg(Type::I64, p);
    code.unreachable();
    assert!(code.is_terminated());

    let expected = [
        "fneg nnan",
        "fcmp ult",
        "<2 x i32> <i32 7, i32 poison>",
        "getelementptr i8, ptr %0, <4 x i32> %3",
        "load atomic i32, ptr %0 acquire, align 4",
        "store atomic i32 %1, ptr %0 release",
        "atomicrmw umax ptr %0, i32 %1 seq_cst",
        "cmpxchg weak volatile",
        "acq_rel monotonic",
        "fence syncscope(\"singlethread\") seq_cst",
        "ptr %0, i32 %1, i1 true)",
        "@llvm.memset.p0.i32",
        "@llvm.ctpop.i32",
        "va_arg ptr %0, i64",
    ];
    assert_exports(&module, &expected);
    let (update, exchange) = (find(&module, ir::AtomicRmw::of), find(&module, ir::CmpXchg::of));
    assert_eq!((update.operation(), update.ordering(), update.value()), (AtomicOp::UMax, AtomicOrdering::SeqCst, n));
    assert_eq!((exchange.replacement(), exchange.failure_ordering()), (lane, AtomicOrdering::Monotonic));
    assert_eq!(find(&module, ir::FCmp::of).predicate(), FloatPredicate::Ult);
    assert_eq!(find(&module, ir::InsertElement::of).element(), lane);
    assert!(find(&module, ir::MemoryIntrinsic::of).is_volatile());
}

#[test]
fn calls_branches_and_symbols() {
    let mut module = Module::new();
    let cx = module.context().clone();
    let (plain, printf) = (cx.func_type(Type::I32, &[Type::PTR]), cx.variadic_func_type(Type::I32, &[Type::PTR]));
    module.declare_function("helper", plain).edit_root().set_calling_convention(CallingConvention::Fast);

    let mut code = define(&mut module, "f", Type::VOID, &[Type::PTR]);
    let [normal, pad, one, done] = [(); 4].map(|()| code.add_block(&[]));
    code.module().declare_function("printf", printf);
    code.module().declare_function("personality", printf);
    code.body().edit_root().set_personality("personality").set_visibility(Visibility::Hidden);
    let (pointer, format) = (code.arg(0), code.string("%d"));
    let number = code.call("helper", &[format], Type::I32).unwrap();
    code.call("printf", &[format, number], Type::I32);
    code.call_with_type(pointer, printf, &[format, number]);
    code.edit_last().set_tail_call(TailCall::NoTail).add_param_attribute(1, ValueAttribute::SignExt);
    code.edit_last().add_attribute(FunctionAttribute::Cold);
    let result = code.invoke("helper", plain, &[format], (normal, &[]), (pad, &[])).unwrap();
    code.edit_last().add_attribute(FunctionAttribute::ReadOnly).add_attribute(FunctionAttribute::NoInline);
    code.move_to_end(normal);
    code.switch(result, (done, &[]), &[(-1, (one, &[])), (300, (done, &[]))]);
    code.move_to_end(pad);
    let exception = code.landing_pad(cx.struct_type(&[Type::PTR, Type::I32]), &[]);
    code.resume(exception);
    code.move_to_end(one);
    let label = code.block_address(done);
    code.indirect_br(label, &[(done, &[])]);
    code.move_to_end(done);
    code.ret(None);

    let mut code = module.define_function("helper", plain);
    let zero = code.int(Type::I32, 0);
    code.ret(Some(zero));
    let mut helper = code.body().edit_root();
    helper.set_linkage(Linkage::Internal).add_param_attribute(0, ValueAttribute::ByVal(Type::I64));
    helper.add_result_attribute(ValueAttribute::NoUndef).add_attribute(FunctionAttribute::ReadNone);
    helper.add_attribute(FunctionAttribute::UnwindTable).add_attribute(FunctionAttribute::Text("mine", "yes"));

    let pair = cx.named_struct_type("Pair", &[Type::PTR, Type::I8]);
    let mut code = module.define_global("table", pair);
    let members = [code.address_of("f"), code.int(Type::I8, 7)];
    let value = code.compose(pair, &members);
    code.ret(Some(value));
    code.body().edit_root().set_constant(true).set_section("mine").set_alignment(64);

    let expected = [
        r#"private unnamed_addr constant [3 x i8] c"%d\00""#,
        r#"@table = constant %Pair { ptr @f, i8 7 }, section "mine", align 64"#,
        "define internal fastcc noundef i32 @helper(ptr byval(i64) %0)",
        r#"{ memory(none) uwtable "mine"="yes" }"#,
        "define hidden void @f(ptr %0) personality ptr @personality",
        "call fastcc i32 @helper",
        "call i32 (ptr, ...) @printf",
        "notail call i32 (ptr, ...) %0(",
        "i32 signext %",
        "{ cold }",
        "invoke fastcc i32 @helper",
        "{ noinline memory(read) }",
        "i32 -1, label",
        "cleanup",
        "indirectbr ptr blockaddress(@f",
    ];
    assert_exports(&module, &expected);
    let cases: Vec<_> = find(&module, ir::Switch::of).cases().map(|case| case.0.to_i64().unwrap()).collect();
    assert_eq!(cases, [-1, 300]);
    assert_eq!(module.symbol("helper").unwrap().root().linkage(), Linkage::Internal);
    verify(&text::parse(&Source::new("again", module.to_string()), &ParseOptions::default()).unwrap()).unwrap();
}

#[test]
fn a_declaration_is_found_after_others_have_gone() {
    let mut module = Module::new();
    let ty = module.context().func_type(Type::VOID, &[]);
    for name in ["a", "b", "c", "a"] {
        module.declare_function(name, ty);
    }
    module.retain(|body| body.root().bytes_attr("sym_name") != Some(b"a"));
    for name in ["d", "c", "b"] {
        module.define_function(name, ty).ret(None);
    }
    assert_eq!(module.bodies().len(), 3);
    verify(&module).unwrap();
}

/// Builds a random graph of blocks, loops with several entries included, whose variables are SSA values or in memory.
fn random_function(module: &mut Module, name: &str, seed: u64, in_memory: bool) {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut code = define(module, name, Type::I64, &[Type::I64]);
    let mut variables = Variables::new(&code);
    let (zero, one, three) = (code.int(Type::I64, 0), code.int(Type::I64, 1), code.int(Type::I64, 3));
    let all = [(); 5].map(|()| (variables.declare(Type::I64), code.stack_slot(Type::I64)));
    for (_, slot) in all {
        code.store(zero, slot);
    }
    let mut access = |code: &mut Builder<'_>, index: usize, new: Option<Value>| {
        let (variable, slot) = all[index];
        match new {
            Some(value) if in_memory => _ = code.store(value, slot),
            Some(value) => variables.set(code, variable, value),
            None => {}
        }
        if in_memory { code.load(Type::I64, slot) } else { variables.get(code, variable) }
    };

    const FUEL: usize = 4;
    let (mut blocks, exit) = ([(); 8].map(|()| code.add_block(&[])), code.add_block(&[]));
    let fuel = code.arg(0);
    access(&mut code, FUEL, Some(fuel));
    code.br(blocks[0], &[]);
    random.shuffle(&mut blocks);
    for block in blocks {
        code.move_to_end(block);
        let (left, onward) = (access(&mut code, FUEL, None), code.add_block(&[]));
        let left = code.binary(Opcode::Sub, left, one, Flags::empty());
        access(&mut code, FUEL, Some(left));
        for _ in 0..random.usize(..3) {
            let source = access(&mut code, random.usize(..FUEL), None);
            let value = if random.bool() { source } else { code.binary(Opcode::Add, source, left, Flags::empty()) };
            access(&mut code, random.usize(..FUEL), Some(value));
        }
        let is_done = code.icmp(Predicate::Eq, left, zero);
        code.cond_br(is_done, (exit, &[]), (onward, &[]));
        code.move_to_end(onward);
        let choice = code.binary(Opcode::URem, left, three, Flags::empty());
        let [a, b, c] = [(); 3].map(|()| (blocks[random.usize(..blocks.len())], &[][..]));
        code.switch(choice, a, &[(0, b), (1, c)]);
    }
    code.move_to_end(exit);
    let mut sum = zero;
    for index in 0..FUEL {
        let (scaled, value) = (code.binary(Opcode::Mul, sum, three, Flags::empty()), access(&mut code, index, None));
        sum = code.binary(Opcode::Add, scaled, value, Flags::empty());
    }
    code.ret(Some(sum));
    variables.finish(code.body());
}

#[test]
#[allow(unsafe_code)]
fn variables_agree_with_memory() {
    let (mut module, seeds) = (Module::new(), 0..40);
    for seed in seeds.clone() {
        random_function(&mut module, &format!("ssa{seed}"), seed, false);
        random_function(&mut module, &format!("memory{seed}"), seed, true);
    }
    // SAFETY: the module has no constructors.
    let jit = unsafe { Jit::new(&module, &JitOptions::default()) }.unwrap();
    for (seed, fuel) in seeds.flat_map(|seed| [(seed, 2i64), (seed, 50)]) {
        // SAFETY: each function only computes, until its fuel runs out.
        let run = |kind| unsafe { jit.call::<_, i64>(&format!("{kind}{seed}"), (fuel,)) }.unwrap();
        assert_eq!(run("ssa"), run("memory"), "seed {seed}");
    }
}

#[test]
fn a_variable_passes_a_long_chain_of_loops_with_no_arguments() {
    let mut module = Module::new();
    let mut code = define(&mut module, "f", Type::I1, &[Type::I1]);
    let (mut variables, flag) = (Variables::new(&code), code.arg(0));
    let variable = variables.declare(Type::I1);
    variables.set(&code, variable, flag);
    let mut previous = code.add_block(&[]);
    code.br(previous, &[]);
    for _ in 0..30_000 {
        code.move_to_end(previous);
        let next = code.add_block(&[]);
        code.cond_br(flag, (previous, &[]), (next, &[]));
        previous = next;
    }
    code.move_to_end(previous);
    let value = variables.get(&mut code, variable);
    let ret = code.ret(Some(value));
    variables.finish(code.body());
    assert_eq!(code.read().op(ret).operands(), [flag]);
}

#[test]
fn errors_name_the_place_and_the_likely_meaning() {
    let mut module = Module::new();
    let mut code = define(&mut module, "f", Type::VOID, &[Type::PTR]);
    let (address, next) = (code.arg(0), code.add_block(&[]));
    let mut refusal = |name, key| code.insert_named(name, &[address], &[Type::I8], &[(key, Attr::UNIT)]).unwrap_err();
    assert!(refusal("llvm.laod", "tag").to_string().ends_with("did you mean 'llvm.load'?"));
    assert!(refusal("llvm.load", "align").to_string().ends_with("did you mean 'alignment'?"));
    code.br(next, &[]);
    code.move_to_end(next);
    code.load(Type::I8, address);
    code.edit_last().set_attr("volatile", Some(Attr::UNIT));
    code.ret(None);

    let expected = "error: 'llvm.load' op has no property 'volatile'; did you mean 'volatile_'?\n\
        note: in function 'f', block ^bb1: %0 = llvm.load %arg0 {volatile} : !llvm.ptr -> i8";
    assert_eq!(verify(&module).unwrap_err().to_string(), expected);
    let refusal = Pipeline::parse("cse").unwrap().run(&mut module, &RunOptions::default()).unwrap_err();
    assert_eq!(refusal.to_string(), expected);

    let parsed = text::parse(&Source::new("f.mlir", module.to_string()), &ParseOptions::default()).unwrap();
    assert!(verify(&parsed).unwrap()[0].message.ends_with("did you mean 'volatile_'?"));
}

#[test]
#[cfg(debug_assertions)]
#[should_panic = "Value(0) belongs to another body"]
fn a_value_from_another_function_is_a_panic() {
    let mut module = Module::new();
    let foreign = define(&mut module, "f", Type::VOID, &[Type::I8]).arg(0);
    define(&mut module, "g", Type::I8, &[Type::I8]).ret(Some(foreign));
}

#[test]
#[cfg(debug_assertions)]
#[should_panic = "the type belongs to another module"]
fn a_type_from_another_module_is_a_panic() {
    let foreign = Module::new().context().func_type(Type::VOID, &[]);
    // Other tests make contexts too, so one of these may have the same mark.
    for mut module in [Module::new(), Module::new(), Module::new()] {
        module.context().func_type(Type::I8, &[]);
        module.define_function("f", foreign);
    }
}
