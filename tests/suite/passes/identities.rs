//! The identities, on every pair of integer ops and every input of three bits.
//!
//! A small interpreter runs each function before and after. Where the original is defined, the two must agree.

use std::collections::HashMap;
use std::fmt::Write;

use rtranslate::Source;
use rtranslate::ir::{Body, Flags, Function, OpRef};
use rtranslate::text::{self, ParseOptions};

const BINARY: &[&str] = &[
    "add A, B",
    "add A, B overflow<nsw>",
    "sub A, B",
    "sub A, B overflow<nuw>",
    "mul A, B",
    "mul A, B overflow<nsw>",
    "mul A, B overflow<nuw>",
    "shl A, B",
    "shl A, B overflow<nsw>",
    "shl A, B overflow<nuw>",
    "udiv A, B",
    "udiv exact A, B",
    "sdiv A, B",
    "sdiv exact A, B",
    "lshr A, B",
    "lshr exact A, B",
    "ashr A, B",
    "ashr exact A, B",
    "urem A, B",
    "srem A, B",
    "and A, B",
    "or A, B",
    "or disjoint A, B",
    "xor A, B",
];
const EXTREMES: &[&str] = &["smax", "smin", "umax", "umin"];
const PREDICATES: &[&str] = &["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
const OPERANDS: &[&str] = &["%x", "%y", "%c0", "%c1", "%c2", "%c3", "%c4", "%c7"];

/// The result of an op, or `None` for poison or undefined behaviour. Operands come with their widths.
fn evaluate(op: OpRef<'_>, args: &[(Option<i64>, u32)]) -> Option<i64> {
    let cx = op.context();
    let width = cx.int_width(op.result_type())?;
    let unsigned = |at: usize| args[at].0;
    let signed = |at: usize| Some(args[at].0? << (64 - args[at].1) >> (64 - args[at].1));
    let unless = |flag, is_broken: bool| (!(op.flags().contains(flag) && is_broken)).then_some(());
    let fits_signed = |value: i64| (-(1 << (width - 1))..1 << (width - 1)).contains(&value);
    let wrapping = |as_signed: i64, as_unsigned: i64| {
        unless(Flags::NSW, !fits_signed(as_signed))?;
        unless(Flags::NUW, as_unsigned >> width != 0).map(|()| as_unsigned)
    };
    let amount = || unsigned(1).filter(|&amount| amount < width.into());
    let divide = |lhs: i64, rhs: i64| unless(Flags::EXACT, lhs.checked_rem(rhs)? != 0).map(|()| lhs / rhs);
    let shift = |lhs: i64| unless(Flags::EXACT, lhs % (1 << amount()?) != 0).and(Some(lhs >> amount()?));
    let result = match op.name().rsplit('.').next()? {
        "constant" => cx.as_i64(op.attr("value")?)?,
        "poison" => return None,
        "add" => wrapping(signed(0)? + signed(1)?, unsigned(0)? + unsigned(1)?)?,
        "sub" => wrapping(signed(0)? - signed(1)?, unsigned(0)? - unsigned(1)?)?,
        "mul" => wrapping(signed(0)? * signed(1)?, unsigned(0)? * unsigned(1)?)?,
        "shl" => wrapping(signed(0)? << amount()?, unsigned(0)? << amount()?)?,
        "trunc" => wrapping(signed(0)?, unsigned(0)?)?,
        "udiv" => divide(unsigned(0)?, unsigned(1)?)?,
        "sdiv" => divide(signed(0)?, signed(1)?).filter(|&quotient| fits_signed(quotient))?,
        "urem" => unsigned(0)?.checked_rem(unsigned(1)?)?,
        "srem" => fits_signed(signed(0)?.checked_div(signed(1)?)?).then_some(signed(0)? % signed(1)?)?,
        "lshr" => shift(unsigned(0)?)?,
        "ashr" => shift(signed(0)?)?,
        "and" => unsigned(0)? & unsigned(1)?,
        "or" => unless(Flags::DISJOINT, unsigned(0)? & unsigned(1)? != 0).and(Some(unsigned(0)? | unsigned(1)?))?,
        "xor" => unsigned(0)? ^ unsigned(1)?,
        "smax" => signed(0)?.max(signed(1)?),
        "smin" => signed(0)?.min(signed(1)?),
        "umax" => unsigned(0)?.max(unsigned(1)?),
        "umin" => unsigned(0)?.min(unsigned(1)?),
        "zext" => unless(Flags::NNEG, signed(0)? < 0).and(unsigned(0))?,
        "sext" => signed(0)?,
        "select" => unsigned(if unsigned(0)? == 1 { 1 } else { 2 })?,
        "icmp" => {
            let (s, u) = (signed(0)?.cmp(&signed(1)?), unsigned(0)?.cmp(&unsigned(1)?));
            let answers = [
                s.is_eq(),
                s.is_ne(),
                s.is_lt(),
                s.is_le(),
                s.is_gt(),
                s.is_ge(),
                u.is_lt(),
                u.is_le(),
                u.is_gt(),
                u.is_ge(),
            ];
            answers[cx.as_u64(op.attr("predicate")?)? as usize].into()
        }
        other => panic!("the interpreter does not know '{other}'"),
    };
    Some(result & ((1 << width) - 1))
}

/// A function's result for each of its 64 inputs.
fn table(body: &Body) -> Vec<Option<i64>> {
    let function = Function::of(body.root()).unwrap();
    let column = |shift: i64| (0..64).map(|input| Some(input >> shift & 7)).collect::<Vec<_>>();
    let mut columns = HashMap::from([(function.params()[0], column(0)), (function.params()[1], column(3))]);
    for op in body.ops(function.entry_block().unwrap()) {
        let Some(result) = op.result() else { return columns[&op.operands()[0]].clone() };
        let width = |&value| body.context().int_width(body.value_type(value)).unwrap();
        let operands: Vec<_> = op.operands().iter().map(|value| (&columns[value], width(value))).collect();
        let row = |row: usize| {
            evaluate(op, &operands.iter().map(|&(column, width)| (column[row], width)).collect::<Vec<_>>())
        };
        let column = if operands.is_empty() { vec![row(0); 64] } else { (0..64).map(row).collect() };
        columns.insert(result, column);
    }
    unreachable!("the function returns")
}

/// Checks functions of `%x` and `%y` that give `%r`, and returns how many got shorter.
fn check(cases: &[(String, String)]) -> usize {
    let mut source = String::new();
    for (number, (result, code)) in cases.iter().enumerate() {
        writeln!(source, "llvm.func @f{number}(%x: i3, %y: i3) -> {result} {{").unwrap();
        for value in (0..8).filter(|value| code.contains(&format!("%c{value}"))) {
            writeln!(source, "%c{value} = llvm.mlir.constant({value} : i3) : i3").unwrap();
        }
        writeln!(source, "{code}\nllvm.return %r : {result}\n}}").unwrap();
    }
    let before = text::parse(&Source::new("cases.mlir", source), &ParseOptions::default()).unwrap();
    let after = super::transformed(&before, "canonicalize");
    let outline = |body: &Body| body.walk().map(|op| (op.opcode(), op.operands().to_vec())).collect::<Vec<_>>();
    let pairs = before.bodies().iter().zip(after.bodies()).zip(cases);
    let changed: Vec<_> = pairs.filter(|((before, after), _)| outline(before) != outline(after)).collect();
    for ((before, after), (_, code)) in &changed {
        let agrees =
            table(before).into_iter().zip(table(after)).all(|(before, after)| before.is_none() || before == after);
        assert!(agrees, "the meaning changed:\n{code}");
    }
    changed.len()
}

fn binary_ops() -> Vec<String> {
    let intrinsics = EXTREMES.iter().map(|name| format!("llvm.intr.{name}(A, B) : (i3, i3) -> i3"));
    BINARY.iter().map(|op| format!("llvm.{op} : i3")).chain(intrinsics).collect()
}

fn applied(op: &str, lhs: &str, rhs: &str) -> String {
    op.replace('A', lhs).replace('B', rhs)
}

#[test]
fn arithmetic_keeps_its_meaning() {
    let (ops, mut cases) = (binary_ops(), Vec::new());
    for outer in &ops {
        for other in OPERANDS {
            cases.extend([applied(outer, "%x", other), applied(outer, other, "%x")].map(|op| format!("%r = {op}")));
        }
        for inner in &ops {
            for (x, other) in [("%x", "%x"), ("%x", "%y"), ("%c7", "%y")] {
                let uses = [applied(outer, "%i", other), applied(outer, other, "%i")];
                cases.extend(uses.map(|op| format!("%i = {}\n%r = {op}", applied(inner, x, "%y"))));
            }
        }
    }
    assert!(check(&cases.into_iter().map(|code| ("i3".to_owned(), code)).collect::<Vec<_>>()) > 500);
}

#[test]
fn comparisons_and_selects_keep_their_meaning() {
    let mut cases = Vec::new();
    let widened = |cast| format!("%b = llvm.trunc %y : i3 to i1\n%w = llvm.{cast} %b : i1 to i3");
    for (predicate, other) in
        PREDICATES.iter().flat_map(|predicate| OPERANDS.iter().map(move |other| (predicate, other)))
    {
        for (start, value) in [(String::new(), "%x"), (widened("zext"), "%w"), (widened("sext"), "%w")] {
            for (lhs, rhs) in [(value, *other), (*other, value)] {
                let comparison = format!("llvm.icmp \"{predicate}\" {lhs}, {rhs} : i3");
                cases.push(("i1".to_owned(), format!("{start}\n%r = {comparison}")));
                cases.push((
                    "i3".to_owned(),
                    format!("{start}\n%k = {comparison}\n%r = llvm.select %k, %x, {other} : i1, i3"),
                ));
            }
        }
    }
    assert!(check(&cases) > 300);
}

#[test]
fn pairs_of_casts_keep_their_meaning() {
    let casts = |value: &str, from: u32, to: u32| {
        let forms: &[_] = match from.cmp(&to) {
            std::cmp::Ordering::Less => &["zext A", "zext nneg A", "sext A"],
            std::cmp::Ordering::Equal => &[],
            std::cmp::Ordering::Greater => &["trunc A", "trunc A overflow<nsw>", "trunc A overflow<nuw>"],
        };
        forms.iter().map(|form| format!("llvm.{} : i{from} to i{to}", form.replace('A', value))).collect::<Vec<_>>()
    };
    let mut cases = Vec::new();
    for (middle, to) in (1..=6).flat_map(|middle| (1..=6).map(move |to| (middle, to))) {
        for first in casts("%x", 3, middle) {
            cases.extend(
                casts("%m", middle, to).iter().map(|second| (format!("i{to}"), format!("%m = {first}\n%r = {second}"))),
            );
        }
    }
    assert!(check(&cases) > 100);
}
