//! Products of matrices that accumulate in tensor memory.

use super::attributes::{COLLECTOR_BUFFER, COLLECTOR_USE, CTA_GROUP, SCALE_KIND, TENSOR_MMA_KIND, TENSOR_SCALE_BLOCK};
use super::instruction::Instruction;
use super::recipe::{Select, Selected, when};
use super::{Nvvm, key, lower};
use crate::convert::{Lower, Stage};
use crate::ir::Type;
use crate::ir::def::Kind::Enum;
use crate::ir::def::{OpDef, Property, defaulted, op, ops, required, unit};
use crate::verify::require;

const KIND: Property = required(key::KIND, Enum(&TENSOR_MMA_KIND));
const GROUP: Property = required(key::CTA_GROUP, Enum(&CTA_GROUP));
const COLLECTOR: Property = defaulted(key::COLLECTOR_OP, Enum(&COLLECTOR_USE));

const PLAIN: OpDef = op("->").sized().with(&[KIND, GROUP, COLLECTOR, unit(key::A_SHIFT)]).by(&Select(plain));
const SCALED: OpDef = op("->").by(&Select(scaled)).with(&[
    required(key::KIND, Enum(&SCALE_KIND)),
    GROUP,
    defaulted(key::BLOCK_SCALE, Enum(&TENSOR_SCALE_BLOCK)),
    COLLECTOR,
]);
const STATIONARY: OpDef = op("->")
    .with(&[KIND, defaulted(key::COLLECTOR_B_BUFFER, Enum(&COLLECTOR_BUFFER)), COLLECTOR])
    .by(&Select(weight_stationary));

/// A product with these further operands, and this syntax for them.
macro_rules! product {
    ($family:ident, $operands:literal, $format:literal) => {
        $family
            .typed(concat!(
                "matrixD=!llvm.ptr<6>, matrixA=!llvm.ptr<6>|i64, matrixB=i64, idesc=i32, enableInputD=i1, ",
                $operands,
                " ->"
            ))
            .format(concat!("$matrixD, $matrixA, $matrixB, $idesc, $enableInputD", $format, " {attrs} : (%*)"))
    };
}

ops! {
    "nvvm.tcgen05." as pub(super) Nvvm;

    TensorMma "mma" = product!(PLAIN, "scaleInputD=i64?, disableOutputLane=vector<4xi32>|vector<8xi32>?",
        " {?scale = $scaleInputD} {?mask = $disableOutputLane}");
    TensorSparseMma "mma.sp" = product!(PLAIN,
        "sparseMetadata=!llvm.ptr<6>, scaleInputD=i64?, disableOutputLane=vector<4xi32>|vector<8xi32>?",
        ", $sparseMetadata {?scale = $scaleInputD} {?mask = $disableOutputLane}");
    TensorScaledMma "mma.block_scale"
        = product!(SCALED, "scaleA=!llvm.ptr<6>, scaleB=!llvm.ptr<6>", ", $scaleA, $scaleB");
    TensorSparseScaledMma "mma.sp.block_scale" = product!(SCALED,
        "sparseMetadata=!llvm.ptr<6>, scaleA=!llvm.ptr<6>, scaleB=!llvm.ptr<6>", ", $sparseMetadata, $scaleA, $scaleB");
    TensorStationaryMma "mma.ws" = product!(STATIONARY, "zeroColMask=i64?", "{?, $zeroColMask}");
    TensorSparseStationaryMma "mma.ws.sp" = product!(STATIONARY, "sparseMetadata=!llvm.ptr<6>, zeroColMask=i64?",
        ", $sparseMetadata{?, $zeroColMask}");

    SharedDescriptor "mma_smem_desc"
        = op("startAddr=i32, leadingDimOffset=i32, strideDimOffset=i32, baseOffset=i8, leadingDimMode=i1, \
            swizzleMode=i8 -> res=i64").format("($*) {attrs} : (%*) -> %res").pure()
        .on(&Lower(Stage::Export, lower::shared_descriptor));
}

fn is_a_in_tensor_memory(op: Instruction<'_>) -> bool {
    op.space("matrixA").is_some()
}

/// How the intrinsic's name starts, up to where A is.
fn family(op: Instruction<'_>) -> String {
    let name = op.name().trim_start_matches("nvvm.").trim_end_matches(".block_scale");
    format!("{name}.{}", if is_a_in_tensor_memory(op) { "tensor" } else { "shared" })
}

fn plain(op: Instruction<'_>) -> Selected {
    let (blocks, shifts) = (op.number(GROUP.key) + 1, op.is_set(key::A_SHIFT));
    if shifts {
        require!(is_a_in_tensor_memory(op), "can shift A only if that is in tensor memory");
        op.case_among(COLLECTOR.key, &["discard", "lastuse"])?;
    }
    if op.has("scaleInputD") {
        op.case_among(KIND.key, &["f16", "tf32"])?;
    }
    let (family, scale, shift) = (family(op), when(op.has("scaleInputD"), ".scale_d"), when(shifts, ".ashift"));
    let kind = op.number(KIND.key);
    let call = if op.has("disableOutputLane") {
        let words = 4 * blocks as u64;
        let fits = op.type_of("disableOutputLane") == op.context().vector_type(words, Type::I32);
        require!(fits, "needs a mask of {words} words for the group {}", op.case(GROUP.key));
        op.calls(format!("{family}{scale}.disable_output_lane.cg{blocks}{shift}")).int(Type::I32, kind)
    } else {
        op.calls(format!("{family}{scale}{shift}")).int(Type::I32, kind).int(Type::I32, blocks)
    };
    Ok(call.int(Type::I32, op.number(COLLECTOR.key)))
}

fn scaled(op: Instruction<'_>) -> Selected {
    let kind = op.case(key::KIND);
    let blocks = if kind == "mxf4nvf4" { ["block16", "block32"] } else { ["default", "block32"] };
    let block = op.case_among(key::BLOCK_SCALE, &blocks)?;
    let call = op.calls(format!("{}.{kind}.block_scale{}", family(op), when(block != "default", &format!(".{block}"))));
    Ok(call.int(Type::I32, op.number(GROUP.key) + 1).int(Type::I32, op.number(COLLECTOR.key)))
}

fn weight_stationary(op: Instruction<'_>) -> Selected {
    let mut call = op.calls(family(op) + when(op.has("zeroColMask"), ".zero_col_mask"));
    for property in [KIND.key, key::COLLECTOR_B_BUFFER, COLLECTOR.key] {
        call = call.int(Type::I32, op.number(property));
    }
    Ok(call)
}
