//! Loads and stores of the fragments of a matrix that a warp holds, and `wmma`'s products of them.

use super::attributes::{FRAGMENT, LAYOUT, MATRIX_ELEMENT, MMA_TYPE};
use super::instruction::{GENERIC, GLOBAL, Instruction, SHARED};
use super::recipe::{Select, Selected, when};
use super::{COLLECTIVE, Nvvm, key};
use crate::analysis::Effects;
use crate::ir::def::Kind::{self, Enum, Int};
use crate::ir::def::{Property, op, ops, required};
use crate::ir::{Type, Value};
use crate::verify::{Verdict, require};

const M: Property = required(key::M, Int(32));
const N: Property = required(key::N, Int(32));
const K: Property = required(key::K, Int(32));
const ORDER: Property = required(key::LAYOUT, Enum(&LAYOUT));
pub(super) const ORDER_OF_A: Property = required(key::LAYOUT_A, Enum(&LAYOUT));
pub(super) const ORDER_OF_B: Property = required(key::LAYOUT_B, Enum(&LAYOUT));
const WMMA_ELEMENT: Property = required(key::ELTYPE, Enum(&MMA_TYPE));
const TILE: Property = required(key::SHAPE, Kind::Dialect("nvvm.ld_st_matrix_shape"));
const TILE_ELEMENT: Property = required(key::ELT_TYPE, Enum(&MATRIX_ELEMENT));

// A thread also accesses the addresses that the others of its warp give.
const LOADS: Effects = COLLECTIVE.reading_anything();
const STORES: Effects = COLLECTIVE.writing_anything();

ops! {
    "nvvm." as pub(super) Nvvm;

    LoadMatrix "ldmatrix" = op("ptr=!llvm.ptr<3> -> res=any").format("$ptr {attrs} : {types}")
        .with(&[required(key::NUM, Int(32)), ORDER, TILE, TILE_ELEMENT]).on(&LOADS).by(&Select(load_matrix));
    StoreMatrix "stmatrix" = op("ptr=!llvm.ptr<3>, sources=i32* ->").format("$ptr, $sources {attrs} : %*")
        .with(&[ORDER, TILE, TILE_ELEMENT]).on(&STORES).by(&Select(store_matrix));

    WmmaLoad "wmma.load" = op("ptr=ptr, stride=i32 -> res=struct|f64")
        .format("$ptr, $stride {attrs} : {types %ptr %res}")
        .with(&[M, N, K, ORDER, WMMA_ELEMENT, required(key::FRAG, Enum(&FRAGMENT))]).on(&LOADS).by(&Select(wmma_load));
    WmmaStore "wmma.store" = op("ptr=ptr, args=llvm*, stride=i32 ->")
        .format("$ptr, $stride, $args {attrs} : %ptr, %args")
        .with(&[M, N, K, ORDER, WMMA_ELEMENT]).on(&STORES).by(&Select(wmma_store));
    WmmaProduct "wmma.mma" = op("args=llvm* -> res=struct").format("$args {attrs} : {types}").with(&[
        M, N, K, ORDER_OF_A, ORDER_OF_B,
        required(key::ELTYPE_A, Enum(&MMA_TYPE)), required(key::ELTYPE_B, Enum(&MMA_TYPE)),
    ]).on(&COLLECTIVE).by(&Select(wmma_product));
}

/// One thread's share of a matrix: this many registers of one type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Fragment(pub i64, pub Type);

impl Fragment {
    pub(super) fn require_operands(self, op: Instruction<'_>, matrix: &str, values: &[Value]) -> Verdict {
        let Self(count, ty) = self;
        let fits = values.len() as i64 == count && values.iter().all(|&value| op.body().value_type(value) == ty);
        require!(fits, "needs {count} operands of type '{}' for {matrix}", op.context().type_text(ty));
        Ok(())
    }

    /// The result is a struct of the registers, or the only one.
    pub(super) fn require_result(self, op: Instruction<'_>) -> Verdict {
        let Self(count, ty) = self;
        op.require_result(if count == 1 { ty } else { op.context().struct_type(&vec![ty; count as usize]) })
    }
}

/// The intrinsic that moves `count` tiles.
fn tiles(op: Instruction<'_>, family: &str, count: i64) -> Selected {
    require!(matches!(count, 1 | 2 | 4), "moves 1, 2 or 4 matrices, not {count}");
    let ([m, n, _], transposed) = (op.shape(), when(op.case(key::LAYOUT) == "col", ".trans"));
    Ok(op.calls(format!("{family}.sync.aligned.m{m}n{n}.x{count}{transposed}.{}", op.case(key::ELT_TYPE))))
}

fn load_matrix(op: Instruction<'_>) -> Selected {
    let (layouts, elements, registers): (&[_], &[_], _) = match op.shape() {
        [8, 8, _] => (&["row", "col"], &["b16"], 1),
        [8, 16, _] => (&["row"], &["b8x16.b6x16_p32", "b8x16.b4x16_p64"], 1),
        [16, 16, _] => (&["col"], &["b8", "b8x16.b6x16_p32", "b8x16.b4x16_p64"], 2),
        _ => return Err("needs the shape 8x8, 8x16 or 16x16".into()),
    };
    op.case_among(key::LAYOUT, layouts)?;
    op.case_among(key::ELT_TYPE, elements)?;
    let count = op.number(key::NUM);
    let call = tiles(op, "ldmatrix", count)?;
    require!(count * registers <= 4, "moves 1 or 2 matrices of this shape, not {count}");
    Fragment(count * registers, Type::I32).require_result(op)?;
    Ok(call)
}

fn store_matrix(op: Instruction<'_>) -> Selected {
    let (layouts, element): (&[_], _) = match op.shape() {
        [8, 8, _] => (&["row", "col"], "b16"),
        [16, 8, _] => (&["col"], "b8"),
        _ => return Err("needs the shape 8x8 or 16x8".into()),
    };
    op.case_among(key::LAYOUT, layouts)?;
    op.case_among(key::ELT_TYPE, &[element])?;
    tiles(op, "stmatrix", op.group("sources").len() as i64)
}

fn wmma_shape(op: Instruction<'_>) -> [i64; 3] {
    [key::M, key::N, key::K].map(|name| op.number(name))
}

fn wmma_family(op: Instruction<'_>) -> String {
    let [m, n, k] = wmma_shape(op);
    format!("wmma.m{m}n{n}k{k}")
}

/// The fragment of matrix `a`, `b` or `c`.
fn wmma_fragment(op: Instruction<'_>, matrix: &str, element: &str) -> Result<Fragment, String> {
    let shape @ [m, n, k] = wmma_shape(op);
    let is_common = matches!(shape, [16, 16, 16] | [32, 8, 16] | [8, 32, 16]);
    Ok(match (matrix, element) {
        ("a" | "b", "f16") if is_common => Fragment(8, op.half_pair()),
        ("a", "s8" | "u8") if is_common => Fragment(m / 8, Type::I32),
        ("b", "s8" | "u8") if is_common => Fragment(n / 8, Type::I32),
        ("a" | "b", "tf32") if shape == [16, 16, 8] => Fragment(4, Type::I32),
        ("a" | "b", "f64") if shape == [8, 8, 4] => Fragment(1, Type::F64),
        ("c", "f16") if is_common => Fragment(4, op.half_pair()),
        ("c", "s32") if is_common => Fragment(8, Type::I32),
        ("c", "f32") if is_common || shape == [16, 16, 8] => Fragment(8, Type::F32),
        ("c", "f64") if shape == [8, 8, 4] => Fragment(2, Type::F64),
        _ => return Err(format!("has no fragment {matrix} of {element} in the shape m{m}n{n}k{k}")),
    })
}

fn wmma_access(op: Instruction<'_>, action: &str, matrix: &str) -> Selected {
    require!(matches!(op.space("ptr"), Some(GENERIC | GLOBAL | SHARED)), "needs a pointer in address space 0, 1 or 3");
    let (layout, element) = (op.case(key::LAYOUT), op.case(key::ELTYPE));
    Ok(op.calls(format!("{}.{action}.{matrix}.{layout}.stride.{element}", wmma_family(op))))
}

fn wmma_load(op: Instruction<'_>) -> Selected {
    let matrix = op.case(key::FRAG);
    let fragment = wmma_fragment(op, matrix, op.case(key::ELTYPE))?;
    // MLIR keeps this one register in a struct, though the intrinsic does not.
    if fragment == Fragment(1, Type::I32) {
        op.require_result(op.context().struct_type(&[Type::I32]))?;
        return Ok(wmma_access(op, "load", matrix)?.returning(Type::I32));
    }
    fragment.require_result(op)?;
    wmma_access(op, "load", matrix)
}

fn wmma_store(op: Instruction<'_>) -> Selected {
    wmma_fragment(op, "c", op.case(key::ELTYPE))?.require_operands(op, "the matrix", op.group("args"))?;
    wmma_access(op, "store", "d")
}

fn wmma_product(op: Instruction<'_>) -> Selected {
    // Despite its name, the second type is that of the accumulator.
    let (factor, sum) = (op.case(key::ELTYPE_A), op.case(key::ELTYPE_B));
    let types = match (factor, sum) {
        ("f16", "f16") => "f16.f16",
        ("f16", "f32") => "f32.f32",
        ("s8" | "u8", "s32") | ("tf32", "f32") | ("f64", "f64") => factor,
        _ => return Err(format!("cannot sum products of {factor} in {sum}")),
    };
    let mut rest = op.operands();
    for (matrix, element) in [("a", factor), ("b", factor), ("c", sum)] {
        let fragment = wmma_fragment(op, matrix, element)?;
        let count = if matrix == "c" { rest.len() } else { rest.len().min(fragment.0 as usize) };
        fragment.require_operands(op, &format!("matrix {matrix}"), &rest[..count])?;
        rest = &rest[count..];
    }
    wmma_fragment(op, "c", sum)?.require_result(op)?;
    Ok(op.calls(format!("{}.mma.{}.{}.{types}", wmma_family(op), op.case(key::LAYOUT_A), op.case(key::LAYOUT_B))))
}
