//! A dialect of modular arithmetic, defined outside the crate. A program in it is parsed, optimised, printed and run.
//!
//! ```sh
//! cargo run --example toy_dialect
//! ```
//!
//! `docs/dialects.md` walks through this file.

use rtranslate::analysis::{Flow, Paths};
use rtranslate::convert::{Attempt, Config, Lower, LowerType, Old, Rewriter, Stage};
use rtranslate::ir::def::shape::{Holds, Style};
use rtranslate::ir::def::{Count, Dialect, Kind, Registry, Shape, TypeClass, keys, op, ops, required, shapes, views};
use rtranslate::ir::{Attr, Context, DataLayout, Module, OpRef, Opcode, Predicate, Str, Type};
use rtranslate::llvm::{Jit, JitOptions};
use rtranslate::pass::{Fold, Folded, NamedPass, Pass, Passes, Pipeline, RunOptions, Session};
use rtranslate::text::{self, Argument, Draft, Fits, Implied, ParseOptions, Parsed, Parser, Pending, PrintOptions};
use rtranslate::text::{Printer, Syntax, have_types};
use rtranslate::verify::{Check, Verifier, Verify, ensure, fail};
use rtranslate::{Source, verify};

static TOY: Dialect =
    Dialect::new("toy", &[&OPS]).with_types(TYPES).with_classes(&[RESIDUE]).on(&LowerType(lower_type)).on(&Passes(&[
        NamedPass::new("toy-skip-idle", "Remove repeats that change nothing", |_| Ok(Box::new(SkipIdle))),
    ]));

// The type.

keys! { MODULUS "modulus", TIMES "times" }

const TYPES: &[Shape] = shapes! {
    "toy.residue" = Style::ENCLOSED.checked(check_modulus), { modulus: Holds::Unsigned(32) };
};

const RESIDUE: TypeClass =
    TypeClass { word: "residue", description: "a residue", contains: |cx, ty| modulus(cx, ty).is_some() };

fn modulus(cx: &Context, ty: Type) -> Option<i64> {
    cx.as_i64(cx.type_parameter(ty, MODULUS).filter(|_| cx.dialect_type_name(ty) == Some("toy.residue"))?)
}

fn check_modulus(cx: &Context, parameters: &[(Str, Attr)]) -> Result<(), String> {
    if cx.as_i64(parameters[0].1) >= Some(2) { Ok(()) } else { Err("the modulus must be at least 2".into()) }
}

// The ops.

struct Toy;

ops! {
    "toy." as Toy;

    Wrap "wrap" = op("number=i64 -> residue").format("$number {attrs} : %r").pure()
        .on(&Fold(fold_wrap)).on(&Lower(Stage::Convert, lower_wrap));
    Value "value" = op("input=residue -> i64").format("$input {attrs} : %input").pure()
        .on(&Lower(Stage::Convert, lower_value));
    Mul "mul" = op("lhs=A:residue, rhs=A -> A").format("$lhs, $rhs {attrs} : %r").pure()
        .on(&Lower(Stage::Convert, lower_mul));
    Repeat "repeat" = op("start=A:residue -> A").regions(1).with(&[required(TIMES, Kind::Int(64))]).pure()
        .on(&Syntax { parse: parse_repeat, print: print_repeat }).on(&Verify(verify_repeat))
        .on(&Flow::Loop(repeat_paths)).on(&Lower(Stage::Flatten, lower_repeat));
    Yield "yield" = op("next=residue ->").format("$next {attrs} : %next").terminator(Count::Exactly(0)).pure();
}

views! {
    ROWS;

    struct Repeat = Toy::Repeat {
        operand start = "start";
        property times: i64 = TIMES;
    }
}

// Syntax that no format can state: `toy.repeat 5 (%x = %start) : !toy.residue<7> { … }`.

fn parse_repeat(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    op.set(TIMES, parser.context().int_attr(Type::I64, parser.integer(64)?));
    let (mut names, mut starts) = Default::default();
    parser.assignments(&mut names, &mut starts)?;
    parser.attrs_and_colon(op)?;
    let ty = parser.ty()?;
    op.results.push(ty);
    parser.resolve_all(&starts, &[ty], &mut op.operands)?;
    parser.numbered_region(op, 0, &Argument::list(&names, &[ty]))
}

/// Giving up, with `None`, has the op printed in generic form.
fn print_repeat(printer: &mut Printer<'_>, pending: &mut Pending<'_>) -> Fits {
    let (op, times) = (pending.op, printer.context().as_i64(pending.take(TIMES)?)?);
    have_types(op, op.region_args(0), [op.result_type()])?;
    printer.text(" ");
    printer.signed(times);
    printer.text(" ");
    printer.assignments(op.region_args(0), op.operands());
    printer.attrs_and_colon(pending);
    printer.ty(op.result_type());
    printer.text(" ");
    printer.numbered_region(op, 0, Implied::ARGUMENTS);
    Some(())
}

// Rules beyond the signature.

fn verify_repeat<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    ensure!(op.int_attr(TIMES) >= Some(0), op, "cannot repeat a negative number of times");
    let Some(end) = op.region_end(0).filter(|end| end.opcode() == Toy::Yield && op.blocks().count() == 1) else {
        fail!(op, "needs one block that ends in 'toy.yield'");
    };
    verifier.flows(op, (op.region_args(0), "arguments"), (op.results(), "results"))?;
    verifier.flows(op, (end.operands(), "yielded values"), (op.results(), "results"))
}

// What the built-in passes need to know.

fn repeat_paths(op: OpRef<'_>, paths: &mut Paths<'_>) {
    for source in [op.operands(), op.yielded(0)] {
        paths.add(source, op.region_args(0));
        paths.add(source, op.results());
    }
}

/// Wrapping a residue's own value gives that residue.
fn fold_wrap(op: OpRef<'_>, _: &DataLayout) -> Option<Folded> {
    let source = op.body().defining_op(op.operands()[0]).filter(|source| source.opcode() == Toy::Value)?;
    (source.operand_type(0) == op.result_type()).then(|| source.operands()[0].into())
}

// A pass of the dialect's own.

struct SkipIdle;

impl Pass for SkipIdle {
    fn name(&self) -> &str {
        "toy-skip-idle"
    }

    fn run(&self, module: &mut Module, session: &mut Session) -> rtranslate::Result<()> {
        session.for_each_function(module, |body| {
            let is_idle = |repeat: &Repeat<'_>| repeat.times() == 0;
            let idle: Vec<_> = body.walk().filter_map(Repeat::of).filter(is_idle).map(|repeat| repeat.id()).collect();
            // From the inside out, so that each op is still there when its turn comes.
            for op in idle.into_iter().rev() {
                let start = Repeat::of(body.op(op)).map(Repeat::start);
                body.replace_op(op, start.as_slice());
            }
            Ok(())
        })?;
        Ok(())
    }
}

// Lowering. A residue is an `i64` below its modulus, so a product of two cannot overflow.

fn lower_type(config: &Config, ty: Type) -> Option<Attempt<Type>> {
    modulus(&config.cx, ty).map(|_| Ok(Type::I64))
}

fn replace_by_residue(code: &mut Rewriter<'_>, old: &Old, number: rtranslate::ir::Value) -> Attempt<()> {
    let modulus = modulus(code.context(), old.result_types[0]).expect("the op is verified");
    let residue = code.op_with(Opcode::URem, number, modulus);
    code.replace(old, &[residue]);
    Ok(())
}

fn lower_wrap(code: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    replace_by_residue(code, old, old.operands[0])
}

fn lower_mul(code: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let factors = code.all_lowered(&old.operands)?;
    let product = code.op(Opcode::Mul, factors[0], factors[1]);
    replace_by_residue(code, old, product)
}

fn lower_value(code: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let number = code.lowered(old.operands[0])?;
    code.replace(old, &[number]);
    Ok(())
}

fn lower_repeat(code: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let repeat = Repeat::of(code.original(old)).expect("the hook is on this op");
    let (times, block) = (repeat.times(), repeat.blocks().next().expect("the op is verified"));
    let exit = code.split_after(old.id);
    let (test, step) = (code.block_before(exit, &[Type::I64, Type::I64]), code.block_before(exit, &[]));
    let first = [code.int(Type::I64, 0), code.lowered(old.operands[0])?];
    code.br(test, &first);

    let mut testing = code.at_end(test, old.id);
    let (count, state) = (testing.arg(0), testing.arg(1));
    let goes_on = testing.compare(Predicate::Slt, count, times);
    testing.cond_br(goes_on, (step, &[]), (exit, &[]));

    let mut stepping = code.at_end(step, old.id);
    let end = stepping.inline_block(block, &[state]);
    let next = [stepping.op_with(Opcode::Add, count, 1), stepping.lowered(end.operands[0])?];
    stepping.br(test, &next);

    code.at_start(exit, old.id).replace(old, &[state]);
    Ok(())
}

/// Squares a number ten times, modulo 1009, with some waste for the passes to find.
const PROGRAM: &str = "
!r = !toy.residue<1009>
func.func @power(%n: i64) -> i64 {
  %base = toy.wrap %n : !r
  %number = toy.value %base : !r
  %again = toy.wrap %number : !r
  %same = toy.repeat 0 (%x = %again) : !r {
    toy.yield %base : !r
  }
  %power = toy.repeat 10 (%x = %same) : !r {
    %square = toy.mul %x, %x : !r
    %unused = toy.mul %square, %x : !r
    toy.yield %square : !r
  }
  %result = toy.value %power : !r
  return %result : i64
}";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let source = match std::env::args_os().nth(1) {
        Some(path) => Source::read(path)?,
        None => Source::new("power.mlir", PROGRAM),
    };
    let registry = Registry::default().with(&TOY);
    let mut options = ParseOptions::default();
    options.registry = registry.clone();
    let mut module = text::parse(&source, &options)?;
    verify(&module)?;

    Pipeline::with_registry(registry)
        .push_text("toy-skip-idle,canonicalize")?
        .run(&mut module, &RunOptions::default())?;
    text::print(&module, &PrintOptions::default(), &mut std::io::stdout())?;

    // Export lowers whatever has a `Lower` hook.
    #[allow(unsafe_code)]
    // SAFETY: the program has no constructors, and `power` has this signature and only computes.
    let power: i64 = unsafe { Jit::new(&module, &JitOptions::default())?.call("power", (3i64,))? };
    println!("power(3) = {power}");
    Ok(())
}
