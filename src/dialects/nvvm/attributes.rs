//! The dialect's attributes. Nearly all hold one case of an enumeration.

use crate::ir::def::shape::{Holds, Style};
use crate::ir::def::{Shape, enumerations, shapes};
use crate::ir::{Attr, AttrData, Context, Str};
use crate::verify::{Verdict, require};

/// Declares each enumeration with the attribute that holds it, and then the other attributes.
macro_rules! attributes {
    (
        cases { $($name:ident $attribute:literal $style:ident: $($keyword:literal $value:expr),*;)* }
        others { $($others:tt)* }
    ) => {
        enumerations! { $($name in Dialect($attribute): $($keyword $value),*;)* }
        pub(super) const ATTRIBUTES: &[Shape] = shapes! {
            $($attribute = Style::$style, { value: Holds::Word(&$name, $attribute) };)*
            $($others)*
        };
    };
}

attributes! {
    cases {
        MEMORY_SPACE "nvvm.memory_space" ENCLOSED:
            "generic" 0, "global" 1, "shared" 3, "constant" 4, "local" 5, "tensor" 6, "shared_cluster" 7;
        SCOPE "nvvm.mem_scope" ENCLOSED: "cta" 0, "cluster" 1, "gpu" 2, "sys" 3;
        ORDER "nvvm.mem_order" ENCLOSED:
            "weak" 0, "relaxed" 1, "acquire" 2, "release" 3, "acq_rel" 4, "sc" 5, "mmio" 6, "volatile" 7;
        PROXY "nvvm.proxy_kind" ENCLOSED:
            "alias" 0, "async" 1, "async.global" 2, "async.shared" 3, "tensormap" 4, "generic" 5;
        SHARED_SPACE "nvvm.shared_space" ENCLOSED: "cta" 0, "cluster" 1;
        BARRIER_REDUCTION "nvvm.reduction" ENCLOSED: "popc" 0, "and" 1, "or" 2;
        CTA_GROUP "nvvm.cta_group" ENCLOSED: "cta_1" 0, "cta_2" 1;

        GRID_ACTION "nvvm.grid_dep_action" PLAIN: "wait" 0, "launch_dependents" 1;
        REGISTER_ACTION "nvvm.action" PLAIN: "increase" 0, "decrease" 1;
        CANCEL_QUERY "nvvm.cluster_launch_control_query_type" PLAIN:
            "is_canceled" 0, "get_first_cta_id_x" 1, "get_first_cta_id_y" 2, "get_first_cta_id_z" 3;

        SHUFFLE "nvvm.shfl_kind" PLAIN: "bfly" 0, "up" 1, "down" 2, "idx" 3;
        VOTE "nvvm.vote_sync_kind" PLAIN: "any" 0, "all" 1, "ballot" 2, "uni" 3;
        MATCH "nvvm.match_sync_kind" PLAIN: "any" 0, "all" 1;
        REDUX "nvvm.redux_kind" PLAIN:
            "add" 1, "and" 2, "max" 3, "min" 4, "or" 5, "umax" 6, "umin" 7, "xor" 8, "fmin" 9, "fmax" 10;

        ROUNDING "nvvm.fp_rnd_mode" ENCLOSED: "none" 0, "rn" 1, "rm" 2, "rp" 3, "rz" 4, "rna" 5, "rs" 6;
        SATURATION "nvvm.sat_mode" ENCLOSED: "none" 0, "satfinite" 1;
        SIGNEDNESS "nvvm.dot_accumulate_type" ENCLOSED: "unsigned" 0, "signed" 1;
        PERMUTATION "nvvm.permute_mode" ENCLOSED: "default" 0, "f4e" 1, "b4e" 2, "rc8" 3, "ecl" 4, "ecr" 5, "rc16" 6;

        CACHE_MODIFIER "nvvm.load_cache_modifier" PLAIN: "ca" 0, "cg" 1, "cs" 2, "lu" 3, "cv" 4;
        CACHE_LEVEL "nvvm.prefetch_cache_level" PLAIN: "L1" 0, "L2" 1;
        EVICTION "nvvm.cache_eviction_priority" PLAIN:
            "evict_normal" 0, "evict_first" 1, "evict_last" 2, "evict_unchanged" 3, "no_allocate" 4;
        TMA_LOAD "nvvm.tma_load_mode" ENCLOSED: "tile" 0, "im2col" 1, "im2col_w" 2, "im2col_w_128" 3, "tile_gather4" 4;
        TMA_STORE "nvvm.tma_store_mode" ENCLOSED: "tile" 0, "im2col" 1, "tile_scatter4" 2;
        TMA_REDUCTION "nvvm.tma_redux_kind" ENCLOSED:
            "add" 0, "min" 1, "max" 2, "inc" 3, "dec" 4, "and" 5, "or" 6, "xor" 7;

        MATRIX_ELEMENT "nvvm.ld_st_matrix_elt_type" ENCLOSED: "b16" 0, "b8" 1, "b8x16.b6x16_p32" 2, "b8x16.b4x16_p64" 3;
        LAYOUT "nvvm.mma_layout" ENCLOSED: "row" 0, "col" 1;
        FRAGMENT "nvvm.mma_frag" ENCLOSED: "a" 0, "b" 1, "c" 2;
        MMA_TYPE "nvvm.mma_type" ENCLOSED:
            "f16" 0, "f32" 1, "tf32" 2, "u8" 3, "s8" 4, "s32" 5, "b1" 6, "u4" 7, "s4" 8, "bf16" 9, "f64" 10,
            "e4m3" 11, "e5m2" 12, "e3m2" 13, "e2m3" 14, "e2m1" 15;
        MMA_KIND "nvvm.mma_kind" ENCLOSED: "f8f6f4" 0;
        BIT_OPERATION "nvvm.mma_b1op" ENCLOSED: "none" 0, "xor_popc" 1, "and_popc" 2;
        OVERFLOW "nvvm.mma_int_overflow" ENCLOSED: "wrapped" 0, "satfinite" 1;
        SCALE_KIND "nvvm.block_scale_kind" ENCLOSED: "mxf8f6f4" 0, "mxf4" 1, "mxf4nvf4" 2;
        SCALE_FORMAT "nvvm.block_scale_format" ENCLOSED: "ue8m0" 0, "ue4m3" 1;
        SCALE_SIZE "nvvm.scale_vec_size" ENCLOSED: "x1" 0, "x2" 1, "x4" 2;

        WGMMA_TYPE "nvvm.wgmma_type" ENCLOSED:
            "f16" 0, "tf32" 1, "u8" 2, "s8" 3, "b1" 4, "bf16" 5, "e4m3" 6, "e5m2" 7, "f32" 8, "s32" 9;
        WGMMA_SCALE_IN "nvvm.wgmma_scale_in" ENCLOSED: "one" 1, "neg" -1;
        WGMMA_SCALE_OUT "nvvm.wgmma_scale_out" ENCLOSED: "zero" 0, "one" 1;

        TENSOR_FENCE "nvvm.tcgen05_fence" ENCLOSED: "before" 0, "after" 1;
        TENSOR_WAIT "nvvm.tcgen05_wait" ENCLOSED: "load" 0, "store" 1;
        TENSOR_ACCESS_SHAPE "nvvm.tcgen05_ldst_shape" ENCLOSED:
            "shape_16x64b" 0, "shape_16x128b" 1, "shape_16x256b" 2, "shape_32x32b" 3, "shape_16x32bx2" 4;
        TENSOR_COPY_SHAPE "nvvm.tcgen05_cp_shape" ENCLOSED:
            "shape_128x256b" 0, "shape_4x256b" 1, "shape_128x128b" 2, "shape_64x128b" 3, "shape_32x128b" 4;
        TENSOR_COPY_MULTICAST "nvvm.tcgen05_cp_multicast" ENCLOSED:
            "none" 0, "warpx2_02_13" 1, "warpx2_01_23" 2, "warpx4" 3;
        TENSOR_COPY_FORMAT "nvvm.tcgen05_cp_src_fmt" ENCLOSED: "b6x16_p32" 0, "b4x16_p64" 1;
        TENSOR_SCALE_BLOCK "nvvm.tcgen05_mma_block_scale" ENCLOSED: "default" 0, "block16" 1, "block32" 2;
        COLLECTOR_USE "nvvm.tcgen05_mma_collectorop" ENCLOSED: "discard" 0, "lastuse" 1, "fill" 2, "use" 3;
        COLLECTOR_BUFFER "nvvm.tcgen05_mma_collectorb" ENCLOSED: "b0" 0, "b1" 1, "b2" 2, "b3" 3;
    }
    others {
        "nvvm.shape" = Style::NAMED, { m: Holds::Signed, n: Holds::Signed, k: Holds::Signed };
        "nvvm.ld_st_matrix_shape" = Style::NAMED, { m: Holds::Signed, n: Holds::Signed };
        "nvvm.target" = Style::BARE.checked(target), {
            O? Holds::Signed, triple? Holds::String, chip? Holds::String, features? Holds::String, flags? Holds::Any,
            link? Holds::Bracketed(&Holds::String), verifyTarget? Holds::Bool
        };
        "nvvm.tcgen05_mma_kind" = Style::ENCLOSED, {
            value: Holds::Word(&LATER_TENSOR_MMA_KIND, "nvvm.tcgen05_mma_kind")
        };
        // The name of `nvvm.redux_kind` in later releases.
        "nvvm.reduction_kind" = Style::PLAIN, { value: Holds::Word(&REDUX, "nvvm.reduction_kind") };
    }
}

enumerations! {
    TENSOR_MMA_KIND in Dialect("nvvm.tcgen05_mma_kind"): "f16" 0, "tf32" 1, "f8f6f4" 2, "i8" 3;
    /// In later releases the same attribute also holds the kinds that have scales.
    LATER_TENSOR_MMA_KIND in Dialect("nvvm.tcgen05_mma_kind"):
        "f16" 0, "tf32" 1, "f8f6f4" 2, "i8" 3, "mxf8f6f4" 4, "mxf4" 5, "mxf4nvf4" 6;
}

fn target(cx: &Context, parameters: &[(Str, Attr)]) -> Verdict {
    for &(name, value) in parameters {
        match cx.bytes(name) {
            b"O" => require!(matches!(cx.as_i64(value), Some(0..=3)), "the optimization level must be from 0 to 3"),
            b"triple" | b"chip" => require!(cx.as_bytes(value) != Some(b""), "the {} cannot be empty", cx.text(name)),
            b"flags" => require!(matches!(cx.attr_data(value), AttrData::Dict(_)), "the flags must be a dictionary"),
            _ => {}
        }
    }
    Ok(())
}
