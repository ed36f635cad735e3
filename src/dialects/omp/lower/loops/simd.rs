//! What `omp.simd` tells LLVM's vectoriser. The loop itself stays a plain one, so it is right whatever that does.

use rustc_hash::FxHashSet;

use super::super::code::Lowerer;
use super::nest::Nest;
use crate::convert::Attempt;
use crate::dialects::llvm::key as llvm_key;
use crate::dialects::omp::clauses::{operands, region_arguments};
use crate::dialects::omp::structure::{is_omp, wrappers};
use crate::dialects::omp::{Omp, key};
use crate::ir::def::Traits;
use crate::ir::{Attr, NewOp, Op, OpRef, Opcode, Type, Value};

/// The address that an op loads from or stores to.
fn accessed(op: OpRef<'_>) -> Option<Value> {
    matches!(op.opcode(), Opcode::Load | Opcode::Store).then(|| op.operands().last().copied())?
}

/// The variables of which each lane should have its own, though the loop has one for all. There is no answer if the
/// code may reach one of them through another pointer, or has a construct that orders its iterations.
fn lane_variables(nest: OpRef<'_>) -> Option<FxHashSet<Value>> {
    let bound = wrappers(nest).flat_map(|op| region_arguments(op).iter().chain(operands(op, "linear_vars")));
    let allocated = nest.walk().filter(|op| op.opcode() == Opcode::Alloca).flat_map(|op| op.results());
    let variables: FxHashSet<Value> = bound.chain(allocated).copied().collect();
    let is_plain = |op: OpRef<'_>| {
        let others = op.inputs().take(if accessed(op).is_some() { op.operands().len() - 1 } else { usize::MAX });
        let reads_pointer = op.opcode() == Opcode::Load && op.context().is_pointer(op.result_type());
        let lets_escape = others.chain(accessed(op).filter(|_| reads_pointer)).any(|value| variables.contains(&value));
        op.is(Traits::DEBUG) || !lets_escape && (!is_omp(op) || op.opcode() == Omp::Yield)
    };
    nest.walk().skip(1).all(is_plain).then_some(variables)
}

impl Lowerer<'_> {
    /// Marks the accesses of a SIMD loop, and gives the annotation for its branch.
    pub(super) fn vectorization(&mut self, simd: Op, nest: &Nest) -> Option<Attr> {
        let (cx, op, loop_op) = (self.cx, self.read().op(simd), self.read().op(nest.op));
        let streamed = operands(op, "nontemporal_vars");
        let accesses: Vec<_> = loop_op.walk().filter_map(|op| Some((op.id(), accessed(op)?))).collect();
        let nontemporal: Vec<_> =
            accesses.iter().filter(|(_, address)| streamed.contains(&self.base_of(*address))).collect();
        // A condition that is false forbids more than one lane, and then only LLVM's own proof may vectorise.
        let is_demanded = operands(op, "if_expr").is_empty() && !nest.has_inner_levels();
        let is_independent = is_demanded && (!op.has_attr(key::SAFELEN) || op.has_attr(key::ORDER));
        let (width, own) = (op.attr(key::SIMDLEN).or(op.attr(key::SAFELEN)), lane_variables(loop_op));

        for &(access, _) in nontemporal {
            self.body().set_attr(access, llvm_key::NONTEMPORAL, Some(Attr::UNIT));
        }
        let vectorize = [("disable", Attr::FALSE)].into_iter().chain(width.map(|width| ("width", width)));
        let mut hints = vec![("vectorize", cx.dialect_attr("llvm.loop_vectorize", vectorize))];
        if let Some(own) = own.filter(|_| is_independent) {
            let group = cx.dialect_attr("llvm.access_group", [("id", cx.distinct_attr())]);
            for &(access, _) in accesses.iter().filter(|(_, address)| !own.contains(address)) {
                let groups = self.read().op(access).items_attr(llvm_key::ACCESS_GROUPS).iter().copied().chain([group]);
                let groups = cx.array_attr(groups);
                self.body().set_attr(access, llvm_key::ACCESS_GROUPS, Some(groups));
            }
            hints.push(("parallelAccesses", cx.array_attr([group])));
        }
        is_demanded.then(|| cx.dialect_attr("llvm.loop_annotation", hints))
    }

    fn base_of(&self, address: Value) -> Value {
        let inner = |&address: &Value| {
            self.read().defining_op(address).filter(|op| op.opcode() == Opcode::Gep).map(|op| op.operands()[0])
        };
        // Code that never runs may define an address by itself.
        std::iter::successors(Some(address), inner).take(64).last().unwrap_or(address)
    }

    /// Flang names an allocatable or a pointer by the address of its descriptor, which need not be aligned. So the
    /// promise is passed on only for a variable that the loop itself indexes.
    pub(super) fn assume_alignments(&mut self, wrapper: Op) -> Attempt<()> {
        let (cx, op) = (self.cx, self.read().op(wrapper));
        let is_element =
            |gep: OpRef<'_>| gep.type_attr(llvm_key::ELEM_TYPE).is_some_and(|ty| cx.scalar_width(ty).is_some());
        let is_indexed =
            |variable| op.walk().any(|it| it.opcode() == Opcode::Gep && it.operands()[0] == variable && is_element(it));
        let stated = operands(op, "aligned_vars").iter().copied().zip(op.items_attr(key::ALIGNMENTS).iter().copied());
        let is_usable = |&(variable, bytes): &(Value, Attr)| {
            cx.as_u64(bytes).is_some_and(u64::is_power_of_two) && is_indexed(variable)
        };
        for (variable, bytes) in stated.filter(is_usable).collect::<Vec<_>>() {
            let operands = [self.splat(Type::I1, 1), variable, self.constant(Type::I64, bytes)];
            let attrs = cx.dict_attr([
                (llvm_key::OP_BUNDLE_SIZES, cx.dense_array_attr(Type::I32, [2])),
                (llvm_key::OP_BUNDLE_TAGS, cx.array_attr([cx.string_attr("align")])),
            ]);
            self.insert(NewOp::new(Opcode::Assume).operands(&operands).attrs(attrs));
        }
        Ok(())
    }
}
