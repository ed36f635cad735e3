//! The special registers.

use super::instruction::Instruction;
use super::recipe::{Intrinsic, Select, Selected};
use super::{Nvvm, key};
use crate::ir::def::{Kind, OpDef, op, ops, optional};
use crate::verify::require;

const VARYING: OpDef = op("-> res=llvm").format("{attrs} : %res");
const STEADY: OpDef = VARYING.pure();
const RANGED: OpDef = STEADY
    .format("{?range @range} {attrs} : %res")
    .with(&[optional(key::RANGE, Kind::Dialect("llvm.constant_range"))])
    .by(&Select(ranged));

ops! {
    "nvvm.read.ptx.sreg." as pub(super) Nvvm;

    TidX "tid.x", TidY "tid.y", TidZ "tid.z", NTidX "ntid.x", NTidY "ntid.y", NTidZ "ntid.z",
    CtaIdX "ctaid.x", CtaIdY "ctaid.y", CtaIdZ "ctaid.z", NCtaIdX "nctaid.x", NCtaIdY "nctaid.y", NCtaIdZ "nctaid.z",
    LaneId "laneid", WarpSize "warpsize", WarpId "warpid", NWarpId "nwarpid", SmId "smid", NSmId "nsmid",
    GridId "gridid" = RANGED;

    ClusterIdX "clusterid.x", ClusterIdY "clusterid.y", ClusterIdZ "clusterid.z",
    NClusterIdX "nclusterid.x", NClusterIdY "nclusterid.y", NClusterIdZ "nclusterid.z",
    ClusterCtaIdX "cluster.ctaid.x", ClusterCtaIdY "cluster.ctaid.y", ClusterCtaIdZ "cluster.ctaid.z",
    ClusterNCtaIdX "cluster.nctaid.x", ClusterNCtaIdY "cluster.nctaid.y", ClusterNCtaIdZ "cluster.nctaid.z",
    ClusterCtaRank "cluster.ctarank", ClusterNCtaRank "cluster.nctarank" = RANGED;

    LaneMaskEq "lanemask.eq", LaneMaskLe "lanemask.le", LaneMaskLt "lanemask.lt", LaneMaskGe "lanemask.ge",
    LaneMaskGt "lanemask.gt" = STEADY;

    AggregateSharedSize "aggr.smem.size" = STEADY.on(&Intrinsic("read.ptx.sreg.aggr_smem_size"));
    DynamicSharedSize "dynamic.smem.size" = STEADY.on(&Intrinsic("read.ptx.sreg.dynamic_smem_size"));
    TotalSharedSize "total.smem.size" = STEADY.on(&Intrinsic("read.ptx.sreg.total_smem_size"));

    Clock "clock", Clock64 "clock64", GlobalTimer "globaltimer", GlobalTimerLow "globaltimer.lo" = VARYING;

    Env0 "envreg0", Env1 "envreg1", Env2 "envreg2", Env3 "envreg3", Env4 "envreg4", Env5 "envreg5", Env6 "envreg6",
    Env7 "envreg7", Env8 "envreg8", Env9 "envreg9", Env10 "envreg10", Env11 "envreg11", Env12 "envreg12",
    Env13 "envreg13", Env14 "envreg14", Env15 "envreg15", Env16 "envreg16", Env17 "envreg17", Env18 "envreg18",
    Env19 "envreg19", Env20 "envreg20", Env21 "envreg21", Env22 "envreg22", Env23 "envreg23", Env24 "envreg24",
    Env25 "envreg25", Env26 "envreg26", Env27 "envreg27", Env28 "envreg28", Env29 "envreg29", Env30 "envreg30",
    Env31 "envreg31" = STEADY;
}

fn ranged(op: Instruction<'_>) -> Selected {
    let cx = op.context();
    if let Some(&[(_, lower), (_, upper)]) = op.attr(key::RANGE).map(|range| cx.entries(range)) {
        // Equal bounds stand for the empty range if they are zero, and for the full one if all their bits are set.
        let is_range = lower != upper || matches!(cx.as_i64(lower), Some(0 | -1));
        require!(is_range, "has an invalid range: its bounds are equal, but neither the least nor the greatest value");
    }
    Ok(op.calls(op.name().trim_start_matches("nvvm.")))
}
