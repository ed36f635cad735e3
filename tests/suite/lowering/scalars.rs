//! Every arith, scf and spirv op on edge values, against MLIR's lowering.

use super::{ANY, Cases, Domain};

pub(super) const UNSIGNED_DIVISION: Domain = |x, _| x[1] != 0;
pub(super) const SIGNED_DIVISION: Domain =
    |x, width| x[1] != 0 && (x[0] != 1 << (width - 1) || signed(x[1], width) != -1);
pub(super) const SHIFT: Domain = |x, width| x[1] < width.into();
const FITS_AN_INTEGER: Domain = |x, _| (0.0..128.0).contains(&f32::from_bits(x[0] as u32).trunc());
/// MLIR is wrong for a field of no bits or of all, and for a new field with bits to spare. `spirv-run.mlir` has those.
const BIT_FIELD: Domain = |x, width| {
    let (offset, count) = (x[x.len() - 2], x[x.len() - 1]);
    (1..width.into()).contains(&count) && offset <= u64::from(width) - count && (x.len() == 3 || x[1] >> count == 0)
};

fn signed(bits: u64, width: u32) -> i64 {
    (bits << (64 - width)) as i64 >> (64 - width)
}

#[test]
fn integer_arithmetic_agrees_with_mlir() {
    let (mut cases, types) = (Cases::default(), ["i8", "i32", "i64", "index", "vector<4xi16>", "vector<2x2xi32>"]);
    cases.uniform("arith", "addi subi muli andi ori xori maxsi maxui minsi minui", 2, &types, ANY);
    cases.uniform("arith", "divui remui ceildivui", 2, &types, UNSIGNED_DIVISION);
    cases.uniform("arith", "divsi remsi ceildivsi floordivsi", 2, &types, SIGNED_DIVISION);
    cases.uniform("arith", "shli shrsi shrui", 2, &types, SHIFT);
    for (ty, flag) in [("i8", "i1"), ("i64", "i1"), ("vector<4xi32>", "vector<4xi1>")] {
        cases.add(&format!("%r, %s = arith.addui_extended %a, %b : {ty}, {flag}"), &[ty, ty], &[ty, flag], ANY);
        for op in ["mulsi_extended", "mului_extended"] {
            cases.add(&format!("%r, %s = arith.{op} %a, %b : {ty}"), &[ty, ty], &[ty, ty], ANY);
        }
        for predicate in "eq ne slt sle sgt sge ult ule ugt uge".split(' ') {
            let code =
                format!("%s = arith.cmpi {predicate}, %a, %b : {ty}\n%r = arith.select %s, %a, %b : {flag}, {ty}");
            cases.add(&code, &[ty, ty], &[ty, flag], ANY);
        }
    }
    cases.casts("extsi extui", "i8", "i64", ANY);
    cases.casts("trunci", "i64", "i16", ANY);
    cases.casts("index_cast index_castui", "i16", "index", ANY);
    cases.casts("index_cast index_castui", "index", "i32", ANY);
    cases.add(
        "%r = arith.constant -1 : index\n%s = arith.constant dense<[[1, -2], [3, 4]]> : vector<2x2xindex>",
        &[],
        &["index", "vector<2x2xindex>"],
        ANY,
    );
    cases.compare_with_mlir();
}

#[test]
fn float_arithmetic_agrees_with_mlir() {
    let (mut cases, types) = (Cases::default(), ["f32", "f64", "vector<4xf32>", "vector<2x2xf64>"]);
    cases.uniform("arith", "addf subf mulf divf remf maximumf minimumf maxnumf minnumf", 2, &types, ANY);
    cases.uniform("arith", "negf", 1, &types, ANY);
    for predicate in "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true".split(' ') {
        for (ty, flag) in [("f64", "i1"), ("vector<4xf32>", "vector<4xi1>")] {
            cases.add(&format!("%r = arith.cmpf {predicate}, %a, %b : {ty}"), &[ty, ty], &[flag], ANY);
        }
    }
    cases.casts("extf", "f32", "f64", ANY);
    cases.casts("truncf", "f64", "f32", ANY);
    cases.casts("sitofp uitofp", "i64", "f32", ANY);
    cases.casts("fptosi fptoui", "f32", "i8", FITS_AN_INTEGER);
    cases.casts("bitcast", "f32", "i32", ANY);
    cases.add("%r = arith.truncf %a to_nearest_even : f64 to f32", &["f64"], &["f32"], ANY);
    cases.add(
        "%r = arith.constant 0.1 : f32\n%s = arith.constant dense<-0.0> : vector<4xf64>",
        &[],
        &["f32", "vector<4xf64>"],
        ANY,
    );
    cases.compare_with_mlir();
}

#[test]
fn structured_control_flow_agrees_with_mlir() {
    // The counter must not wrap.
    let loops: [(&str, Domain); 2] = [
        ("", |x, width| signed(x[2], width) > 0 && signed(x[1], width) + signed(x[2], width) <= 128),
        ("unsigned", |x, _| (1..128).contains(&x[2]) && x[1] + x[2] <= 256),
    ];
    let mut cases = Cases::default();
    for (keyword, domain) in loops {
        let code = format!(
            "%r, %s = scf.for {keyword} %i = %a to %b step %c iter_args(%x = %a, %y = %b) -> (i8, i8) : i8 {{
               %sum = arith.addi %x, %i : i8
               scf.yield %y, %sum : i8, i8 }}"
        );
        cases.add(&code, &["i8"; 3], &["i8"; 2], domain);
    }
    let choice = "%less = arith.cmpi slt, %a, %b : i32
        %r, %s = scf.if %less -> (i32, i32) { scf.yield %a, %b : i32, i32 } else { scf.yield %b, %a : i32, i32 }";
    cases.add(choice, &["i32"; 2], &["i32"; 2], ANY);
    let euclid = "%zero = arith.constant 0 : i64
        %r, %s = scf.while (%x = %a, %y = %b) : (i64, i64) -> (i64, i64) {
          %more = arith.cmpi ne, %y, %zero : i64
          scf.condition(%more) %y, %x : i64, i64
        } do {
        ^next(%divisor: i64, %dividend: i64):
          %rest = arith.remui %dividend, %divisor : i64
          scf.yield %divisor, %rest : i64, i64 }";
    cases.add(euclid, &["i64"; 2], &["i64"; 2], ANY);
    cases.compare_with_mlir();
}

#[test]
fn spirv_agrees_with_mlir() {
    let (mut cases, types) = (Cases::default(), ["i8", "si32", "i64", "vector<4xi16>"]);
    cases.uniform("spirv", "IAdd ISub IMul BitwiseAnd BitwiseOr BitwiseXor", 2, &types, ANY);
    cases.uniform("spirv", "UDiv UMod", 2, &["i8", "ui32", "vector<4xi16>"], UNSIGNED_DIVISION);
    cases.uniform("spirv", "SDiv SRem", 2, &types, SIGNED_DIVISION);
    cases.uniform("spirv", "Not BitCount BitReverse", 1, &["i8", "i64", "vector<4xi16>"], ANY);
    for op in ["ShiftLeftLogical", "ShiftRightLogical", "ShiftRightArithmetic"] {
        for [base, amount] in
            [["i32", "i32"], ["i32", "ui8"], ["i64", "si16"], ["si32", "ui32"], ["vector<4xi32>", "vector<4xi8>"]]
        {
            cases.add(&format!("%r = spirv.{op} %a, %b : {base}, {amount}"), &[base, amount], &[base], SHIFT);
        }
    }
    for (ty, amount) in [("i32", "i32"), ("i8", "i64"), ("vector<4xi32>", "i8")] {
        let types = format!("{ty}, {amount}, {amount}");
        cases.add(
            &format!("%r = spirv.BitFieldInsert %a, %b, %c, %d : {types}"),
            &[ty, ty, amount, amount],
            &[ty],
            BIT_FIELD,
        );
        for op in ["BitFieldSExtract", "BitFieldUExtract"] {
            cases.add(&format!("%r = spirv.{op} %a, %b, %c : {types}"), &[ty, amount, amount], &[ty], BIT_FIELD);
        }
    }
    cases.add(
        "%r = spirv.Constant -3 : si16\n%s = spirv.Constant dense<[1, 2, 3, 4]> : vector<4xi32>",
        &[],
        &["si16", "vector<4xi32>"],
        ANY,
    );
    cases.compare_with_mlir();
}
