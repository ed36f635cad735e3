//! A warp's products of matrices: dense or sparse, and with or without a scale for each block.

use super::attributes::{BIT_OPERATION, MMA_KIND, MMA_TYPE, OVERFLOW, SCALE_FORMAT, SCALE_KIND, SCALE_SIZE};
use super::fragments::{Fragment, ORDER_OF_A, ORDER_OF_B};
use super::instruction::Instruction;
use super::recipe::{Select, Selected, when};
use super::{COLLECTIVE, Nvvm, key};
use crate::ir::Type;
use crate::ir::def::Kind::{self, Enum};
use crate::ir::def::{Property, op, ops, optional, required, unit};
use crate::verify::{Verdict, require};

pub(super) const SHAPE: Property = required(key::SHAPE, Kind::Dialect("nvvm.shape"));
const TYPE_OF_A: Property = optional(key::MULTIPLICAND_A_PTX_TYPE, Enum(&MMA_TYPE));
const TYPE_OF_B: Property = optional(key::MULTIPLICAND_B_PTX_TYPE, Enum(&MMA_TYPE));
const ON_OVERFLOW: Property = optional(key::INT_OVERFLOW_BEHAVIOR, Enum(&OVERFLOW));
const ON_BITS: Property = optional(key::B1_OP, Enum(&BIT_OPERATION));
const ORDERED: Property = unit(key::ORDERED_METADATA);
const SCALES: Property = required(key::SCALE_VEC_SIZE, Enum(&SCALE_SIZE));
const SCALE_TYPE: Property = required(key::BLOCK_SCALE_FORMAT, Enum(&SCALE_FORMAT));
const SCALED_KIND: Property = required(key::KIND, Enum(&SCALE_KIND));

ops! {
    "nvvm.mma." as pub(super) Nvvm;

    Mma "sync" = op("operandA=llvm*, operandB=llvm*, operandC=llvm* -> res=struct").sized()
        .format("A[$operandA] B[$operandB] C[$operandC] {attrs} : {=fragments} -> %res")
        .with(&[SHAPE, ON_BITS, ON_OVERFLOW, ORDER_OF_A, ORDER_OF_B, TYPE_OF_A, TYPE_OF_B])
        .on(&COLLECTIVE).by(&Select(dense));
    SparseMma "sp.sync"
        = op("operandA=llvm*, operandB=llvm*, operandC=llvm*, sparseMetadata=i32, sparsitySelector=i32 -> res=struct")
        .sized()
        .format("A[$operandA] B[$operandB] C[$operandC] sparseMetadata[$sparseMetadata] selector[$sparsitySelector] \
            {attrs} : {=fragments} -> %res")
        .with(&[SHAPE, ON_OVERFLOW, TYPE_OF_A, TYPE_OF_B, ORDERED, optional(key::KIND, Enum(&MMA_KIND))])
        .on(&COLLECTIVE).by(&Select(sparse));
    ScaledMma "block_scale"
        = op("operandA=llvm*, operandB=llvm*, operandC=llvm*, scaleAData=i32, byteIdA=i16, threadIdA=i16, \
            scaleBData=i32, byteIdB=i16, threadIdB=i16 -> res=struct").sized()
        .format("A[$operandA] B[$operandB] C[$operandC] scaleA[$scaleAData, $byteIdA, $threadIdA] \
            scaleB[$scaleBData, $byteIdB, $threadIdB] {attrs} : {=fragments} -> %res")
        .with(&[SHAPE, TYPE_OF_A, TYPE_OF_B, SCALES, SCALE_TYPE, SCALED_KIND])
        .on(&COLLECTIVE).by(&Select(|op| scaled(op, "mma", 32)));
    SparseScaledMma "sp.block_scale"
        = op("operandA=llvm*, operandB=llvm*, operandC=llvm*, sparseMetadata=i32, sparsitySelector=i32, \
            scaleAData=i32, byteIdA=i16, threadIdA=i16, scaleBData=i32, byteIdB=i16, threadIdB=i16 -> res=struct")
        .sized()
        .format("A[$operandA] B[$operandB] C[$operandC] sparseMetadata[$sparseMetadata] selector[$sparsitySelector] \
            scaleA[$scaleAData, $byteIdA, $threadIdA] scaleB[$scaleBData, $byteIdB, $threadIdB] {attrs} \
            : {=fragments} -> %res")
        .with(&[SHAPE, TYPE_OF_A, TYPE_OF_B, SCALES, SCALE_TYPE, SCALED_KIND, ORDERED])
        .on(&COLLECTIVE).by(&Select(sparse_scaled));
}

/// The bits in one register of each thread of a warp.
const WARP_BITS: i64 = 32 * 32;

/// Elements of one class can be multiplied by each other.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Integer(i64),
    /// A float of at most eight bits, which takes a byte.
    Minifloat,
    Half,
    Brain,
    Tf32,
    Double,
}

impl Class {
    fn of(element: &str) -> Option<Self> {
        Some(match element {
            "b1" => Self::Integer(1),
            "s4" | "u4" => Self::Integer(4),
            "s8" | "u8" => Self::Integer(8),
            "e4m3" | "e5m2" | "e3m2" | "e2m3" | "e2m1" => Self::Minifloat,
            "f16" => Self::Half,
            "bf16" => Self::Brain,
            "tf32" => Self::Tf32,
            "f64" => Self::Double,
            _ => return None,
        })
    }

    fn bits(self) -> i64 {
        match self {
            Self::Integer(bits) => bits,
            Self::Minifloat => 8,
            Self::Half | Self::Brain => 16,
            Self::Tf32 => 32,
            Self::Double => 64,
        }
    }
}

/// What every kind of product states.
#[derive(Clone, Copy)]
struct Product<'a> {
    op: Instruction<'a>,
    shape: [i64; 3],
    a: &'static str,
    b: &'static str,
    class: Class,
}

impl<'a> Product<'a> {
    fn of(op: Instruction<'a>) -> Result<Self, String> {
        let (a, b) = (op.case(TYPE_OF_A.key), op.case(TYPE_OF_B.key));
        require!(!a.is_empty() && !b.is_empty(), "requires the attributes '{}' and '{}'", TYPE_OF_A.key, TYPE_OF_B.key);
        let class = Class::of(a).filter(|&class| Class::of(b) == Some(class));
        Ok(Self { op, shape: op.shape(), a, b, class: class.ok_or_else(|| format!("cannot multiply {a} by {b}"))? })
    }

    fn shape_name(self) -> String {
        let [m, n, k] = self.shape;
        format!("m{m}n{n}k{k}")
    }

    fn require_shape(self, is_known: bool) -> Verdict {
        require!(is_known, "has no variant for {} in the shape {}", self.a, self.shape_name());
        Ok(())
    }

    /// The bits in one row of A, were it dense.
    fn row_bits(self) -> i64 {
        self.shape[2].saturating_mul(self.class.bits())
    }

    /// In this shape each quarter of the warp computes a product of its own.
    fn is_quartered(self) -> bool {
        self.class == Class::Half && self.shape == [8, 8, 4]
    }

    /// How many registers of each thread hold so many bits of the warp's.
    fn fragment(self, bits: i64, ty: Type) -> Fragment {
        let copies = if self.is_quartered() { 4 } else { 1 };
        Fragment(bits * copies / WARP_BITS / if ty == Type::F64 { 2 } else { 1 }, ty)
    }

    /// Checks A, which stores one of every `sparsity` elements, and B.
    fn require_factors(self, sparsity: i64) -> Verdict {
        let (op, [m, n, _]) = (self.op, self.shape);
        let ty = match self.class {
            Class::Half => op.half_pair(),
            Class::Double => Type::F64,
            _ => Type::I32,
        };
        self.fragment(m * self.row_bits() / sparsity, ty).require_operands(op, "A", op.group("operandA"))?;
        self.fragment(n * self.row_bits(), ty).require_operands(op, "B", op.group("operandB"))
    }

    /// The element and the fragment of a sum whose first register has the type `given`.
    fn accumulator(self, given: Option<Type>) -> (&'static str, Fragment) {
        let (element, bits, ty) = match self.class {
            Class::Integer(_) => ("s32", 32, Type::I32),
            Class::Double => ("f64", 64, Type::F64),
            Class::Half | Class::Minifloat if given == Some(self.op.half_pair()) => ("f16", 16, self.op.half_pair()),
            _ => ("f32", 32, Type::F32),
        };
        (element, self.fragment(self.shape[0] * self.shape[1] * bits, ty))
    }

    /// Checks C and the result, and gives the end of the intrinsic's name.
    fn types(self) -> Result<String, String> {
        let Self { op, a, b, .. } = self;
        let (c, addend) = self.accumulator(op.optional("operandC").map(|first| op.body().value_type(first)));
        addend.require_operands(op, "C", op.group("operandC"))?;
        let first = if self.is_quartered() { op.context().member_type(op.result_type(), 0) } else { Some(addend.1) };
        let (d, sum) = self.accumulator(first);
        sum.require_result(op)?;

        let overflow = op.case(ON_OVERFLOW.key);
        let may_overflow = matches!(self.class, Class::Integer(4 | 8));
        require!(!may_overflow || !overflow.is_empty(), "requires the attribute '{}'", ON_OVERFLOW.key);
        let saturation = when(overflow == "satfinite", "satfinite.");
        Ok(match self.class {
            Class::Half => format!("{saturation}{d}.{c}"),
            Class::Minifloat => format!("{saturation}{d}.{a}.{b}.{c}"),
            _ if a == b => format!("{saturation}{a}"),
            _ => format!("{saturation}{a}.{b}"),
        })
    }
}

fn dense(op: Instruction<'_>) -> Selected {
    let product = Product::of(op)?;
    product.require_shape(match (product.class, product.shape) {
        (Class::Half | Class::Double, [8, 8, 4]) => true,
        (Class::Integer(_), [8, 8, _]) => product.row_bits() == 128,
        (Class::Minifloat | Class::Double, _) => false,
        (_, [m, n, _]) => [m, n] == [16, 8] && matches!(product.row_bits(), 128 | 256),
    })?;
    product.require_factors(1)?;
    let (types, layouts) = (product.types()?, [op.case(key::LAYOUT_A), op.case(key::LAYOUT_B)]);
    require!(product.is_quartered() || layouts == ["row", "col"], "needs A in layout row and B in layout col");
    let mut family = "mma".to_owned();
    if product.class == Class::Integer(1) {
        require!(op.has_attr(key::B1_OP), "requires the attribute '{}'", key::B1_OP);
        family = format!("mma.{}", op.case_among(key::B1_OP, &["xor_popc", "and_popc"])?.replace('_', "."));
    }
    Ok(op.calls(format!("{family}.{}.{}.{types}", product.shape_name(), layouts.join("."))))
}

fn sparse(op: Instruction<'_>) -> Selected {
    let product @ Product { a, b, class, shape: [m, n, _], .. } = Product::of(op)?;
    product.require_shape(match class {
        _ if [m, n] != [16, 8] => false,
        Class::Integer(1) | Class::Double => false,
        Class::Minifloat => product.row_bits() == 512,
        _ => matches!(product.row_bits(), 256 | 512),
    })?;
    // MLIR 22 wants half the registers that these take. Either count is read, and export holds to LLVM's.
    if class != Class::Minifloat {
        product.require_factors(2)?;
    }
    let types = product.types()?;
    // The plain instruction does the same where it applies, and more processors have it.
    let is_plain = [a, b].iter().all(|element| matches!(*element, "e4m3" | "e5m2")) && types.ends_with("f32");
    let kind = when(class == Class::Minifloat && !is_plain, "kind.f8f6f4.");
    let ordered = when(op.is_set(ORDERED.key), ".ordered.metadata");
    Ok(op.calls(format!("mma.sp{ordered}.{}.row.col.{kind}{types}", product.shape_name())))
}

fn sparse_scaled(op: Instruction<'_>) -> Selected {
    require!(op.is_set(ORDERED.key), "requires the attribute '{}'", ORDERED.key);
    scaled(op, "mma.sp.ordered.metadata", 64)
}

/// `depth` is the `k` for elements that take a byte each. MLIR leaves the fragments to LLVM, and so do we.
fn scaled(op: Instruction<'_>, family: &str, depth: i64) -> Selected {
    let product @ Product { a, b, .. } = Product::of(op)?;
    let (kind, size, scale) = (op.case(key::KIND), op.case(SCALES.key), op.case(SCALE_TYPE.key));
    let (size, elements_per_byte) = match (kind, size, scale) {
        ("mxf8f6f4", "x1", "ue8m0") => ("1x", 1),
        ("mxf4" | "mxf4nvf4", "x2", "ue8m0") => ("2x", 2),
        ("mxf4nvf4", "x4", "ue4m3") => ("4x", 2),
        _ => return Err(format!("has no variant of kind {kind} with {size} scales of {scale}")),
    };
    let takes_types = if elements_per_byte == 2 { [a, b] == ["e2m1"; 2] } else { product.class == Class::Minifloat };
    require!(takes_types, "has no variant of kind {kind} for {a} and {b}");
    product.require_shape(product.shape == [16, 8, depth * elements_per_byte])?;
    let shape = product.shape_name();
    Ok(op.calls(format!("{family}.block.scale.{shape}.row.col.{kind}.scale.{size}.f32.{a}.{b}.f32.{scale}")))
}
