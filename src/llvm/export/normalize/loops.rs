//! `#llvm.loop_annotation` as a loop ID.

use super::Normalizer;
use crate::ir::metadata::{Field, Identity};
use crate::ir::{Attr, Type};
use crate::llvm::loop_hints::Hint::{EitherWay, Flag, Followup, I32, Negated, Truth};
use crate::llvm::loop_hints::{GROUPS, Hints, OWN, PARALLEL_ACCESSES};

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
            operands.push(self.tuple([self.text(format!("llvm.{PARALLEL_ACCESSES}"))].into_iter().chain(groups)));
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
