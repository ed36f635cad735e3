//! Holds the op tables against MLIR's own definitions, as `llvm-tblgen` reads them from the installed `.td` files.

use std::collections::BTreeSet;
use std::path::Path;

use rtranslate::ir::def::signature::{Group, Repeat};
use rtranslate::ir::def::{Count, Registry, Segments};
use rtranslate::ir::{Flags, Opcode};
use serde_json::Value;

use crate::shell;

/// Declares a test for each dialect: its `.td` files under `mlir/`, the starts of the names of the ops that we refuse
/// (an empty one stands for any), and what the names have in them of the ops that we read from later releases.
macro_rules! dialects {
    ($($dialect:ident in [$($file:literal),+] $(without [$($refused:literal),+])? $(with [$($later:literal),+])?;)*) => {$(
        #[test]
        fn $dialect() {
            check(stringify!($dialect), &[$($file),+], &[$($($refused),+)?], &[$($($later),+)?]);
        }
    )*};
}

dialects! {
    affine in ["Dialect/Affine/IR/AffineOps.td"];
    arith in ["Dialect/Arith/IR/ArithOps.td"];
    arm_neon in ["Dialect/ArmNeon/ArmNeon.td"] without ["2d."];
    arm_sme in ["Dialect/ArmSME/IR/ArmSMEIntrinsicOps.td"];
    arm_sve in ["Dialect/ArmSVE/IR/ArmSVE.td"]
        without ["convert_", "dupq_lane", "masked.", "psel", "sdot", "smmla", "udot", "ummla", "usmmla", "zip."];
    builtin in ["IR/BuiltinOps.td"];
    cf in ["Dialect/ControlFlow/IR/ControlFlowOps.td"];
    complex in ["Dialect/Complex/IR/ComplexOps.td"];
    func in ["Dialect/Func/IR/FuncOps.td"];
    gpu in ["Dialect/GPU/IR/GPUOps.td"] without [""];
    index in ["Dialect/Index/IR/IndexOps.td"];
    llvm in ["Dialect/LLVMIR/LLVMOps.td", "Dialect/LLVMIR/LLVMIntrinsicOps.td"];
    math in ["Dialect/Math/IR/MathOps.td"];
    memref in ["Dialect/MemRef/IR/MemRefOps.td"] without ["dma_"];
    nvvm in ["Dialect/LLVMIR/NVVMOps.td"];
    ptr in ["Dialect/Ptr/IR/PtrOps.td"];
    rocdl in ["Dialect/LLVMIR/ROCDLOps.td"]
        with ["async", "cluster.workgroup", "dot", "16.var", "rsq", "swmmac", "wave."];
    scf in ["Dialect/SCF/IR/SCFOps.td"];
    omp in ["Dialect/OpenMP/OpenMPOps.td"];
    ub in ["Dialect/UB/IR/UBOps.td"];
    vcix in ["Dialect/LLVMIR/VCIXOps.td"];
    vector in ["Dialect/Vector/IR/VectorOps.td"];
}

/// The properties that we hold as flags.
const FLAG_PROPERTIES: &[(&str, Flags)] = &[
    ("fastmath", Flags::FAST),
    ("fastmathFlags", Flags::FAST),
    ("overflowFlags", Flags::OVERFLOW),
    ("noWrapFlags", Flags::INBOUNDS),
    ("isExact", Flags::EXACT),
    ("isDisjoint", Flags::DISJOINT),
    ("nonNeg", Flags::NNEG),
];

/// The records of one `.td` file and of all that it includes.
struct Records(Value);

/// One operand, result, property or region of a definition.
struct Part<'a> {
    name: &'a str,
    record: &'a Value,
}

impl Part<'_> {
    fn is(&self, class: &str) -> bool {
        self.record["!superclasses"].as_array().is_some_and(|classes| classes.iter().any(|it| it == class))
    }

    fn repeat(&self) -> Repeat {
        match () {
            () if self.is("Variadic") => Repeat::Many,
            () if self.is("Optional") => Repeat::Optional,
            () => Repeat::Once,
        }
    }
}

impl Records {
    fn of(file: &str) -> Self {
        let script = format!(
            "cd \"$(llvm-config --includedir)\" && llvm-tblgen --dump-json -I . -I \"$(dirname mlir/{file})\" mlir/{file}"
        );
        Self(serde_json::from_str(&shell::run(shell::command(&script, Path::new("."))).unwrap()).unwrap())
    }

    fn follow(&self, reference: &Value) -> &Value {
        &self.0[reference["def"].as_str().unwrap_or_default()]
    }

    fn ops(&self, dialect: &str) -> impl Iterator<Item = (String, &Value)> {
        let all = self.0["!instanceof"]["Op"].as_array().unwrap().iter().map(|name| &self.0[name.as_str().unwrap()]);
        let own = all.filter(move |op| self.follow(&op["opDialect"])["name"] == dialect);
        own.map(move |op| (format!("{dialect}.{}", op["opName"].as_str().unwrap()), op))
    }

    fn parts<'a>(&'a self, op: &'a Value, list: &str) -> Vec<Part<'a>> {
        let part = |pair: &'a Value| {
            let record = self.follow(&pair[0]);
            // An argument with side effects wraps its constraint.
            let record = record.get("constraint").map_or(record, |constraint| self.follow(constraint));
            Part { name: pair[1].as_str().unwrap_or_default(), record }
        };
        op[list]["args"].as_array().unwrap().iter().map(part).collect()
    }
}

/// A group of ours may have no name, and a list may stand for a group that MLIR's verifier limits to one value.
fn groups_differ(ours: &[Group], theirs: &[Part<'_>]) -> bool {
    let agrees = |(group, part): (&Group, &Part<'_>)| {
        let is_limited = group.repeat == Repeat::Optional && part.repeat() == Repeat::Many;
        (group.name.is_empty() || part.name.is_empty() || group.name == part.name)
            && (group.repeat == part.repeat() || is_limited)
    };
    ours.len() != theirs.len() || !ours.iter().zip(theirs).all(agrees)
}

/// What is wrong with one row.
fn differences(records: &Records, op: &Value, opcode: Opcode) -> Vec<String> {
    let (def, signature, mut found) = (opcode.def(), opcode.signature(), Vec::new());
    let (operands, properties): (Vec<_>, Vec<_>) =
        records.parts(op, "arguments").into_iter().partition(|part| part.is("TypeConstraint"));
    // Our successors hold their own arguments, and bundles' operands follow a call's.
    let has_own_division = def.edges != Count::Exactly(0) || def.property(b"op_bundle_sizes").is_some();
    if !has_own_division && groups_differ(&signature.operands, &operands) {
        found.push(format!("operands are {:?}", operands.iter().map(|it| (it.name, it.repeat())).collect::<Vec<_>>()));
    }
    let results = records.parts(op, "results");
    if groups_differ(&signature.results, &results) {
        found.push(format!("results are {:?}", results.iter().map(|it| (it.name, it.repeat())).collect::<Vec<_>>()));
    }
    let is_sized = op["traits"].as_array().unwrap().iter().any(|it| it["def"] == "AttrSizedOperandSegments");
    if !has_own_division && is_sized != (def.segments == Segments::Sized) {
        found.push(format!("`sized` should be {is_sized}"));
    }
    let regions = records.parts(op, "regions");
    let fixed = regions.iter().filter(|region| !region.is("VariadicRegion")).count() as u8;
    if def.regions != if usize::from(fixed) == regions.len() { Count::Exactly(fixed) } else { Count::AtLeast(fixed) } {
        found.push(format!("regions are {:?}", regions.iter().map(|it| it.name).collect::<Vec<_>>()));
    }
    let is_flags =
        |name: &str| FLAG_PROPERTIES.iter().any(|&(known, flags)| known == name && def.flags.contains(flags));
    let is_division = |name: &str| name.ends_with("_operand_segments") && has_own_division;
    let theirs: BTreeSet<_> =
        properties.iter().map(|it| it.name).filter(|it| !is_flags(it) && !is_division(it)).collect();
    let ours: BTreeSet<_> = def.properties.iter().map(|property| property.key.name()).collect();
    found.extend(theirs.difference(&ours).map(|name| format!("the property '{name}' is missing")));
    found.extend(ours.difference(&theirs).map(|name| format!("MLIR has no property '{name}'")));
    found
}

fn check(dialect: &str, files: &[&str], refused: &[&str], later: &[&str]) {
    let registry = Registry::standard();
    let ours = registry.dialect_of(dialect.as_bytes()).expect("the dialect is built in").opcodes();
    let mut unmatched: BTreeSet<_> = ours.map(Opcode::name).filter(|name| Opcode::from_name(name).is_some()).collect();
    let mut problems = Vec::new();
    for file in files {
        let records = Records::of(file);
        for (name, op) in records.ops(dialect) {
            unmatched.remove(&*name);
            match Opcode::from_name(&name) {
                Some(opcode) => {
                    problems.extend(differences(&records, op, opcode).iter().map(|it| format!("{name}: {it}")))
                }
                None if refused.iter().any(|start| name[dialect.len() + 1..].starts_with(start)) => {}
                None => problems.push(format!("{name}: there is no row")),
            }
        }
    }
    unmatched.retain(|name| !later.iter().any(|part| name.contains(part)));
    problems.extend(unmatched.iter().map(|name| format!("{name}: MLIR has no such op")));
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}
