//! `#llvm.loop_annotation` as a loop ID.

use Hint::{EitherWay, Flag, Followup, I32, Negated, Truth};

use super::Normalizer;
use crate::ir::metadata::{Field, Identity};
use crate::ir::{Attr, Type};

/// How a parameter becomes a node, which starts with the hint's name.
#[derive(Clone, Copy)]
enum Hint {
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
type Hints = &'static [(&'static str, &'static str, Hint)];

const OWN: Hints = &[
    ("disableNonforced", "loop.disable_nonforced", Flag),
    ("mustProgress", "loop.mustprogress", Flag),
    ("isVectorized", "loop.isvectorized", I32),
];

/// The parameters of an annotation that hold more parameters.
#[rustfmt::skip]
const GROUPS: &[(&str, Hints)] = &[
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

impl Normalizer<'_> {
    pub(super) fn loop_id(&mut self, annotation: Attr) -> Field {
        // The first operand is the node itself.
        let mut operands = vec![Field::Null];
        for end in ["startLoc", "endLoc"] {
            operands.extend(self.cx.entry(annotation, end).and_then(|loc| self.loop_location(loc)));
        }
        self.hints(annotation, OWN, &mut operands);
        for &(param, hints) in GROUPS {
            if let Some(group) = self.cx.entry(annotation, param) {
                self.hints(group, hints, &mut operands);
            }
        }
        let groups = self.translate_all(self.list(annotation, "parallelAccesses"));
        if !groups.is_empty() {
            operands.push(self.tuple([self.text("llvm.loop.parallel_accesses")].into_iter().chain(groups)));
        }
        let node = self.tuple_node(Identity::Distinct, operands);
        self.table.fields_mut(node)[0] = Field::Node(node);
        Field::Node(node)
    }

    fn hints(&mut self, attr: Attr, hints: Hints, operands: &mut Vec<Field>) {
        for &(param, name, hint) in hints {
            let Some(value) = self.cx.entry(attr, param) else { continue };
            let number = self.cx.as_u64(value).unwrap_or(0);
            let (suffix, operand) = match hint {
                Flag if number == 0 => continue,
                Flag => ("", None),
                EitherWay => (if number == 0 { ".enable" } else { ".disable" }, None),
                Truth => ("", Some(self.int(Type::I1, number))),
                Negated => ("", Some(self.int(Type::I1, number ^ 1))),
                I32 => ("", Some(self.int(Type::I32, number))),
                Followup => ("", Some(self.translate(value))),
            };
            operands.push(self.tuple([self.text(format!("llvm.{name}{suffix}"))].into_iter().chain(operand)));
        }
    }
}
