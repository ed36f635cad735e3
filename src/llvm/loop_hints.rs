//! What corresponds to what in a loop ID and in `#llvm.loop_annotation`.

use Hint::{EitherWay, Flag, Followup, I32, Negated, Truth};

/// How a parameter becomes a node, which starts with the hint's name.
#[derive(Clone, Copy)]
pub(super) enum Hint {
    /// The name alone, if the parameter is true.
    Flag,
    /// The name alone, ending in `.disable` if the parameter is true and `.enable` if it is false.
    EitherWay,
    Truth,
    Negated,
    I32,
    Followup,
}

/// Each parameter with LLVM's name for it, less `llvm.`.
pub(super) type Hints = &'static [Row];
type Row = (&'static str, &'static str, Hint);

pub(super) const OWN: Hints = &[
    ("disableNonforced", "loop.disable_nonforced", Flag),
    ("mustProgress", "loop.mustprogress", Flag),
    ("isVectorized", "loop.isvectorized", I32),
];

/// The parameters of an annotation that hold more parameters.
#[rustfmt::skip]
pub(super) const GROUPS: &[(&str, Hints)] = &[
    ("vectorize", &[
        ("disable", "loop.vectorize.enable", Negated),
        ("predicateEnable", "loop.vectorize.predicate.enable", Truth),
        ("scalableEnable", "loop.vectorize.scalable.enable", Truth),
        ("width", "loop.vectorize.width", I32),
        ("followupVectorized", "loop.vectorize.followup_vectorized", Followup),
        ("followupEpilogue", "loop.vectorize.followup_epilogue", Followup),
        ("followupAll", "loop.vectorize.followup_all", Followup),
    ]),
    ("interleave", &[("count", "loop.interleave.count", I32)]),
    ("unroll", &[
        ("disable", "loop.unroll", EitherWay),
        ("count", "loop.unroll.count", I32),
        ("runtimeDisable", "loop.unroll.runtime.disable", Truth),
        ("full", "loop.unroll.full", Flag),
        ("followupUnrolled", "loop.unroll.followup_unrolled", Followup),
        ("followupRemainder", "loop.unroll.followup_remainder", Followup),
        ("followupAll", "loop.unroll.followup_all", Followup),
    ]),
    ("unrollAndJam", &[
        ("disable", "loop.unroll_and_jam", EitherWay),
        ("count", "loop.unroll_and_jam.count", I32),
        ("followupOuter", "loop.unroll_and_jam.followup_outer", Followup),
        ("followupInner", "loop.unroll_and_jam.followup_inner", Followup),
        ("followupRemainderOuter", "loop.unroll_and_jam.followup_remainder_outer", Followup),
        ("followupRemainderInner", "loop.unroll_and_jam.followup_remainder_inner", Followup),
        ("followupAll", "loop.unroll_and_jam.followup_all", Followup),
    ]),
    ("licm", &[("disable", "licm.disable", Flag), ("versioningDisable", "loop.licm_versioning.disable", Flag)]),
    ("distribute", &[
        ("disable", "loop.distribute.enable", Negated),
        ("followupCoincident", "loop.distribute.followup_coincident", Followup),
        ("followupSequential", "loop.distribute.followup_sequential", Followup),
        ("followupFallback", "loop.distribute.followup_fallback", Followup),
        ("followupAll", "loop.distribute.followup_all", Followup),
    ]),
    ("pipeline", &[
        ("disable", "loop.pipeline.disable", Truth),
        ("initiationinterval", "loop.pipeline.initiationinterval", I32),
    ]),
    ("peeled", &[("count", "loop.peeled.count", I32)]),
    ("unswitch", &[("partialDisable", "loop.unswitch.partial.disable", Flag)]),
];

pub(super) const PARALLEL_ACCESSES: &str = "loop.parallel_accesses";

/// Each hint with its group, if it is in one.
pub(super) fn all() -> impl Iterator<Item = (Option<&'static str>, &'static Row)> {
    let grouped = GROUPS.iter().flat_map(|&(group, hints)| hints.iter().map(move |hint| (Some(group), hint)));
    OWN.iter().map(|hint| (None, hint)).chain(grouped)
}
