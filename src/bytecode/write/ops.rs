//! The module's region. The threads draft its ops, and the gaps are filled in order, so that the tables come out the
//! same for any number of threads.

use std::convert::Infallible;
use std::io;
use std::ops::Range;

use super::Writer;
use super::buffer::Buffer;
use super::draft::{Draft, Drafter, Gap};
use crate::bytecode::codes::section;
use crate::ir::{Body, Loc, Module};
use crate::threads::{Spares, pipeline, runs};

/// About how many ops one draft has.
const DRAFT: usize = 2048;

impl Writer<'_> {
    pub(super) fn top_level<'m>(&mut self, module: &'m Module) -> Buffer {
        let (bodies, mut ops, mut values) = (&module.bodies, 0, 0);
        let mut first_values = Vec::with_capacity(bodies.len());
        for body in bodies {
            first_values.push(values);
            for op in body.ops(Body::TOP) {
                ops += 1;
                values += op.results().len() as u32;
            }
        }
        let mut out = Buffer::of(1);
        out.number(values.into());
        out.flagged(ops, false);

        let drafters = Spares::new();
        let draft = |run: &Range<usize>, draft: &mut Draft<'m>| {
            let mut drafter = drafters.lend(|| Drafter::new(module, values));
            draft.clear();
            run.clone().for_each(|index| drafter.body(draft, &bodies[index], first_values[index]));
        };
        let runs: Vec<_> = runs(bodies.len(), DRAFT, |index| 4 + bodies[index].op_count()).collect();
        let Ok(()) = pipeline::<_, _, Infallible>(&runs, draft, |draft| {
            self.fill(&mut out, draft);
            Ok(())
        });
        out
    }

    fn fill(&mut self, out: &mut Buffer, draft: &Draft<'_>) {
        let (mut done, mut outside) = (0, Buffer::default());
        for &(offset, gap) in &draft.gaps {
            out.0.extend_from_slice(&draft.bytes.0[done..offset]);
            done = offset;
            match gap {
                Gap::Head { op, form, parts, loc } => self.form(op, form).write(out, parts, self.loc(loc)),
                Gap::Type(ty) => out.number(self.ty(ty)),
                Gap::Argument(ty, Loc::NONE | Loc::UNKNOWN) => out.flagged(self.ty(ty), false),
                Gap::Argument(ty, loc) => {
                    out.flagged(self.ty(ty), true);
                    out.number(self.loc(loc));
                }
                Gap::SectionStart => std::mem::swap(out, &mut outside),
                Gap::SectionEnd => {
                    outside.section(section::OPS, out);
                    out.0.clear();
                    std::mem::swap(out, &mut outside);
                }
                Gap::UndefinedOperand(op) => {
                    self.problem = Some(io::Error::other(format!("'{}' uses an undefined value", op.name())));
                }
            }
        }
        out.0.extend_from_slice(&draft.bytes.0[done..]);
    }
}
