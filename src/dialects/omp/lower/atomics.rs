//! Atomic ops. A scalar takes LLVM's instructions, and any other type the C library's `__atomic_*`, as in Flang.

use super::code::Lowerer;
use crate::convert::Attempt;
use crate::dialects::llvm::emit::case;
use crate::dialects::llvm::{enums, key as llvm_key};
use crate::dialects::omp::attributes::MEMORY_ORDER;
use crate::dialects::omp::clauses::region_arguments;
use crate::dialects::omp::structure::members;
use crate::dialects::omp::{Omp, key};
use crate::ir::def::Traits;
use crate::ir::{Attr, Key, NewOp, Op, OpRef, Opcode, Type, Value};

/// A memory order: LLVM's word, and C's number.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Order(&'static str, i64);

impl Order {
    const RELAXED: Self = Self("monotonic", 0);
    const ACQUIRE: Self = Self("acquire", 2);
    const RELEASE: Self = Self("release", 3);
    const BOTH: Self = Self("acq_rel", 4);
    const SEQUENTIAL: Self = Self("seq_cst", 5);

    fn of(op: OpRef<'_>) -> Self {
        match op.has_attr(key::MEMORY_ORDER).then(|| MEMORY_ORDER.keyword_of(op, key::MEMORY_ORDER)) {
            Some("seq_cst") => Self::SEQUENTIAL,
            Some("acq_rel") => Self::BOTH,
            Some("acquire") => Self::ACQUIRE,
            Some("release") => Self::RELEASE,
            _ => Self::RELAXED,
        }
    }

    /// What is left of it when nothing is written.
    fn of_failure(self) -> Self {
        match self {
            Self::BOTH => Self::ACQUIRE,
            Self::RELEASE => Self::RELAXED,
            order => order,
        }
    }
}

/// The updates that `llvm.atomicrmw` has, with whether the variable may be the second operand.
#[rustfmt::skip]
const OPERATIONS: &[(Opcode, &str, bool)] = &[
    (Opcode::Add, "add", true), (Opcode::Sub, "sub", false), (Opcode::And, "_and", true), (Opcode::Or, "_or", true),
    (Opcode::Xor, "_xor", true), (Opcode::SMax, "max", true), (Opcode::SMin, "min", true), (Opcode::UMax, "umax", true),
    (Opcode::UMin, "umin", true), (Opcode::FAdd, "fadd", true), (Opcode::FSub, "fsub", false),
];

/// The variable of an atomic op.
#[derive(Clone, Copy)]
struct Access {
    address: Value,
    ty: Type,
    order: Order,
}

/// The operation and its other operand, if an update is only that.
fn single_operation(update: OpRef<'_>) -> Option<(&'static str, Value)> {
    let work: Vec<_> = members(update).filter(|op| !op.is(Traits::CONSTANT) && !op.is(Traits::DEBUG)).collect();
    let (&[operation, ending], &[old]) = (&work[..], region_arguments(update)) else { return None };
    let &(_, word, is_commutative) = OPERATIONS.iter().find(|row| row.0 == operation.opcode())?;
    let other = match *operation.operands() {
        [first, second] if first == old => second,
        [first, second] if second == old && is_commutative => first,
        _ => return None,
    };
    (other != old && ending.operands() == operation.results()).then_some((word, other))
}

impl Lowerer<'_> {
    pub fn atomic(&mut self) -> Attempt<()> {
        let (this, order) = (self.this(), Order::of(self.this()));
        let steps: Vec<_> = match this.opcode() {
            Omp::AtomicCapture => members(this).take(2).map(|step| (step.opcode(), step.id())).collect(),
            opcode => vec![(opcode, this.id())],
        };
        let (read, captured) = match steps[..] {
            [(Omp::AtomicRead, read)] => {
                let access = self.access(read, order)?;
                (read, self.atomic_load(access)?)
            }
            [(Omp::AtomicWrite, write)] => {
                let (access, value) = (self.access(write, order)?, self.operand_of(write, "expr")?);
                return self.atomic_store(access, value);
            }
            [(_, update)] => return self.atomic_update(update, order).map(drop),
            [(Omp::AtomicRead, read), (Omp::AtomicWrite, write)] => {
                let (access, value) = (self.access(write, order)?, self.operand_of(write, "expr")?);
                (read, self.atomic_exchange(access, value)?)
            }
            [(Omp::AtomicRead, read), (_, update)] => (read, self.atomic_update(update, order)?.0),
            [(_, update), (_, read)] => (read, self.atomic_update(update, order)?.1),
            _ => unreachable!("a capture has two steps"),
        };
        let place = self.address_in(read, "v")?;
        self.store(captured, place);
        Ok(())
    }

    /// Stores a scalar that other threads may store at the same time.
    pub fn store_relaxed(&mut self, value: Value, address: Value) {
        let attrs = self.ordering_attrs(self.type_of(value), &[(llvm_key::ORDERING, Order::RELAXED)]);
        self.insert(NewOp::new(Opcode::Store).operands(&[value, address]).attrs(attrs));
    }

    fn operand_of(&mut self, op: Op, group: &str) -> Attempt<Value> {
        let value = self.read().op(op).group(group)[0];
        self.lowered(value)
    }

    fn address_in(&mut self, op: Op, group: &str) -> Attempt<Value> {
        self.address(self.read().op(op).group(group)[0])
    }

    fn access(&mut self, op: Op, order: Order) -> Attempt<Access> {
        let view = self.read().op(op);
        let ty = match view.opcode() {
            Omp::AtomicRead => view.type_attr(key::ELEMENT_TYPE).unwrap_or(Type::VOID),
            Omp::AtomicWrite => view.operand_type(1),
            _ => self.type_of(region_arguments(view)[0]),
        };
        Ok(Access { ty: self.config.lower_type(ty)?, address: self.address_in(op, "x")?, order })
    }

    fn is_native(&self, ty: Type) -> bool {
        self.cx.is_pointer(ty) || self.cx.scalar_width(ty).is_some_and(|bits| bits >= 8 && bits.is_power_of_two())
    }

    fn ordering_attrs(&self, ty: Type, orders: &[(Key, Order)]) -> Attr {
        let (cx, bytes) = (self.cx, self.config.layout.alignment(ty).unwrap_or(1));
        let orders = orders.iter().filter_map(|&(key, order)| Some((key, case(cx, &enums::ORDERING, order.0)?)));
        cx.dict_attr(orders.chain([(key::ALIGNMENT, cx.int_attr(Type::I64, bytes as i64))]))
    }

    /// Calls one of the functions that take a size, the variable, some buffers and some orders.
    fn call_atomic(
        &mut self,
        name: &str,
        access: Access,
        buffers: &[Value],
        orders: &[Order],
        result: Type,
    ) -> Attempt<Option<Value>> {
        let mut args = [&[self.size_of(access.ty), self.in_space(access.address, Type::PTR)], buffers].concat();
        args.extend(orders.iter().map(|order| self.int32(order.1)));
        self.call_c(name, &args, result)
    }

    fn atomic_load(&mut self, access @ Access { address, ty, order }: Access) -> Attempt<Value> {
        if self.is_native(ty) {
            let attrs = self.ordering_attrs(ty, &[(llvm_key::ORDERING, order)]);
            return Ok(self.value(NewOp::new(Opcode::Load).operands(&[address]).attrs(attrs), ty));
        }
        let buffer = self.slot(ty);
        self.call_atomic("__atomic_load", access, &[buffer], &[order], Type::VOID)?;
        Ok(self.load(ty, buffer))
    }

    fn atomic_store(&mut self, access @ Access { address, ty, order }: Access, value: Value) -> Attempt<()> {
        if self.is_native(ty) {
            let attrs = self.ordering_attrs(ty, &[(llvm_key::ORDERING, order)]);
            self.insert(NewOp::new(Opcode::Store).operands(&[value, address]).attrs(attrs));
            return Ok(());
        }
        let buffer = self.slot_holding(value);
        self.call_atomic("__atomic_store", access, &[buffer], &[order], Type::VOID).map(drop)
    }

    fn atomic_exchange(&mut self, access: Access, value: Value) -> Attempt<Value> {
        if self.is_native(access.ty) {
            return Ok(self.read_modify_write(access, "xchg", value));
        }
        let buffers = [self.slot_holding(value), self.slot(access.ty)];
        self.call_atomic("__atomic_exchange", access, &buffers, &[access.order], Type::VOID)?;
        Ok(self.load(access.ty, buffers[1]))
    }

    fn read_modify_write(&mut self, Access { address, ty, order }: Access, operation: &str, value: Value) -> Value {
        let attrs = self.ordering_attrs(ty, &[(llvm_key::ORDERING, order)]);
        let attrs = self.cx.with_entry(attrs, llvm_key::BIN_OP, case(self.cx, &enums::ATOMIC_OP, operation));
        self.value(NewOp::new(Opcode::AtomicRmw).operands(&[address, value]).attrs(attrs), ty)
    }

    /// Gives the values before and after.
    fn atomic_update(&mut self, update: Op, order: Order) -> Attempt<(Value, Value)> {
        let (access, region) = (self.access(update, order)?, self.read().op(update).regions()[0]);
        let updated = |this: &mut Self, old| Ok(this.inline(region, &[old], &[access.ty])?[0]);
        self.hoist_allocations(region);
        if !self.is_native(access.ty) {
            return self.retry_in_library(access, updated);
        }
        let Some((operation, operand)) = single_operation(self.read().op(update)) else {
            return self.retry(access, updated);
        };
        let constants = members(self.read().op(update)).filter(|op| op.is(Traits::CONSTANT)).map(OpRef::id).collect();
        self.lower_ops(constants)?;
        let old = self.read_modify_write(access, operation, operand);
        let new = updated(self, old)?;
        Ok((old, self.scaffold(new)))
    }

    /// Computes the new value again until no other thread has come between.
    fn retry(
        &mut self,
        access: Access,
        updated: impl FnOnce(&mut Self, Value) -> Attempt<Value>,
    ) -> Attempt<(Value, Value)> {
        let Access { address, ty, order } = access;
        let bits = self.cx.scalar_width(ty).map_or(ty, |width| self.cx.int_type(width));
        let as_type =
            |this: &mut Self, value, to| if bits == ty { value } else { this.cast(Opcode::Bitcast, value, to) };
        let first = self.atomic_load(Access { address, ty: bits, order: Order::RELAXED })?;
        let (attempt, done) = (self.new_block(&[bits]), self.new_block(&[]));
        self.fall_into(attempt, &[first]);
        let expected = self.arg(0);
        let old = as_type(self, expected, ty);
        let new = updated(self, old)?;
        let operands = [address, expected, as_type(self, new, bits)];
        let orders = [(llvm_key::SUCCESS_ORDERING, order), (llvm_key::FAILURE_ORDERING, order.of_failure())];
        let (attrs, pair) = (self.ordering_attrs(ty, &orders), self.cx.struct_type(&[bits, Type::I1]));
        let outcome = self.value(NewOp::new(Opcode::CmpXchg).operands(&operands).attrs(attrs), pair);
        let (found, is_done) = (self.extract_value(outcome, &[0]), self.extract_value(outcome, &[1]));
        self.cond_br(is_done, (done, &[]), (attempt, &[found]));
        self.enter(done);
        Ok((old, new))
    }

    fn retry_in_library(
        &mut self,
        access @ Access { ty, order, .. }: Access,
        updated: impl FnOnce(&mut Self, Value) -> Attempt<Value>,
    ) -> Attempt<(Value, Value)> {
        let (expected, attempt) = (self.slot(ty), self.new_block(&[]));
        self.call_atomic("__atomic_load", access, &[expected], &[Order::RELAXED], Type::VOID)?;
        self.fall_into(attempt, &[]);
        let old = self.load(ty, expected);
        let new = updated(self, old)?;
        let (buffers, orders) = ([expected, self.slot_holding(new)], [order, order.of_failure()]);
        let is_done = self.call_atomic("__atomic_compare_exchange", access, &buffers, &orders, Type::I1)?;
        self.go_on_if(is_done.expect("the function has a result"), attempt);
        Ok((old, new))
    }
}
