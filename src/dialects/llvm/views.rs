//! Typed views of the instructions and the symbols.

use super::builder::{AtomicOp, AtomicOrdering, FloatPredicate, GepIndex, Predicate};
use super::ops::ROWS;
use super::{DYNAMIC_INDEX, key};
use crate::ir::def::views;
use crate::ir::{Attr, AttrData, Block, Edge, Int, Opcode, Str, Type, Value};

views! {
    ROWS;

    /// A stack allocation.
    pub struct Alloca = Opcode::Alloca | Opcode::RtAlloca {
        /// The type of each element.
        property element_type: Type = key::ELEM_TYPE;
        /// The number of elements.
        operand count = "arraySize";
    }

    /// A load from memory.
    pub struct Load = Opcode::Load | Opcode::RtLoad {
        /// The address.
        operand address = "addr";
        /// Whether it is volatile.
        property is_volatile: bool = key::VOLATILE;
        /// Whether it is atomic.
        property is_atomic: bool = key::ORDERING;
        /// The alignment in bytes, if it is stated.
        property alignment: Option<u64> = key::ALIGNMENT;
    }

    /// A store to memory.
    pub struct Store = Opcode::Store | Opcode::RtStore {
        /// The value that is stored.
        operand value = "value";
        /// The address.
        operand address = "addr";
        /// Whether it is volatile.
        property is_volatile: bool = key::VOLATILE;
        /// Whether it is atomic.
        property is_atomic: bool = key::ORDERING;
        /// The alignment in bytes, if it is stated.
        property alignment: Option<u64> = key::ALIGNMENT;
    }

    /// An address computation.
    pub struct Gep = Opcode::Gep | Opcode::RtGep {
        /// The pointer that it starts from.
        operand base = "base";
        /// The type that the first index steps over.
        property element_type: Type = key::ELEM_TYPE;
    }

    /// `atomicrmw`. Its ordering is [`OpRef::ordering`](crate::ir::OpRef::ordering).
    pub struct AtomicRmw = Opcode::AtomicRmw | Opcode::RtAtomicRmw {
        /// The address.
        operand address = "ptr";
        /// The other operand of the operation.
        operand value = "val";
        /// What it does.
        property operation: AtomicOp = key::BIN_OP;
        /// Whether it is volatile.
        property is_volatile: bool = key::VOLATILE;
    }

    /// `cmpxchg`
    pub struct CmpXchg = Opcode::CmpXchg | Opcode::RtCmpXchg {
        /// The address.
        operand address = "ptr";
        /// What the memory must hold.
        operand expected = "cmp";
        /// What it then gets.
        operand replacement = "val";
        /// The ordering if it does.
        property success_ordering: AtomicOrdering = key::SUCCESS_ORDERING;
        /// The ordering if it does not.
        property failure_ordering: AtomicOrdering = key::FAILURE_ORDERING;
        /// Whether it may fail though the values are equal.
        property is_weak: bool = key::WEAK;
        /// Whether it is volatile.
        property is_volatile: bool = key::VOLATILE;
    }

    /// `fence`. Its ordering is [`OpRef::ordering`](crate::ir::OpRef::ordering).
    pub struct Fence = Opcode::Fence {
        /// The threads that it concerns, unless that is all.
        property sync_scope: Option<&'a [u8]> = key::SYNCSCOPE;
    }

    /// Arithmetic or logic on two integers, floats or vectors.
    pub struct Binary = Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::UDiv | Opcode::SDiv | Opcode::URem
        | Opcode::SRem | Opcode::Shl | Opcode::LShr | Opcode::AShr | Opcode::And | Opcode::Or | Opcode::Xor
        | Opcode::FAdd | Opcode::FSub | Opcode::FMul | Opcode::FDiv | Opcode::FRem {
        /// The first operand.
        operand lhs = "lhs";
        /// The second.
        operand rhs = "rhs";
    }

    /// `freeze` or `fneg`.
    pub struct Unary = Opcode::Freeze | Opcode::FNeg {
        /// The operand.
        operand value = "val";
    }

    /// A conversion to the type of its result.
    pub struct Cast = Opcode::Trunc | Opcode::ZExt | Opcode::SExt | Opcode::FpToUi | Opcode::FpToSi | Opcode::UiToFp
        | Opcode::SiToFp | Opcode::FpTrunc | Opcode::FpExt | Opcode::PtrToInt | Opcode::IntToPtr | Opcode::Bitcast
        | Opcode::AddrSpaceCast | Opcode::RtBitcast | Opcode::PtrToAddr {
        /// What is converted.
        operand value = "arg";
    }

    /// A comparison of integers or pointers.
    pub struct ICmp = Opcode::ICmp {
        /// The first operand.
        operand lhs = "lhs";
        /// The second.
        operand rhs = "rhs";
        /// How they are compared.
        property predicate: Predicate = key::PREDICATE;
    }

    /// A comparison of floats.
    pub struct FCmp = Opcode::FCmp {
        /// The first operand.
        operand lhs = "lhs";
        /// The second.
        operand rhs = "rhs";
        /// How they are compared.
        property predicate: FloatPredicate = key::PREDICATE;
    }

    /// `select`
    pub struct Select = Opcode::Select {
        /// What decides.
        operand condition = "condition";
        /// The result where that is true.
        operand if_true = "trueValue";
        /// The result where it is false.
        operand if_false = "falseValue";
    }

    /// `extractelement`
    pub struct ExtractElement = Opcode::ExtractElement {
        /// The vector.
        operand vector = "vector";
        /// The lane.
        operand index = "position";
    }

    /// `insertelement`
    pub struct InsertElement = Opcode::InsertElement {
        /// The vector.
        operand vector = "vector";
        /// What the lane gets.
        operand element = "value";
        /// The lane.
        operand index = "position";
    }

    /// `shufflevector`
    pub struct ShuffleVector = Opcode::ShuffleVector | Opcode::RtShuffleVector {
        /// The vector whose lanes the mask counts first.
        operand first = "v1";
        /// The other.
        operand second = "v2";
        /// For each lane of the result, where it is from, or -1.
        property mask: &'a [i64] = key::MASK;
    }

    /// `extractvalue`
    pub struct ExtractValue = Opcode::ExtractValue {
        /// The struct or array.
        operand aggregate = "container";
        /// The index at each level.
        property indices: &'a [i64] = key::POSITION;
    }

    /// `insertvalue`
    pub struct InsertValue = Opcode::InsertValue {
        /// The struct or array.
        operand aggregate = "container";
        /// What is inserted.
        operand member = "value";
        /// The index at each level.
        property indices: &'a [i64] = key::POSITION;
    }

    /// A call of an intrinsic that has no `llvm.intr.*` op, or that was built by name.
    pub struct CallIntrinsic = Opcode::CallIntrinsic {
        /// LLVM's name for it.
        property intrinsic: &'a [u8] = key::INTRIN;
        /// The arguments, then the operands of any bundles.
        operands args = "args";
    }

    /// A call of inline assembly.
    pub struct InlineAsm = Opcode::InlineAsm {
        /// The code.
        property text: &'a [u8] = key::ASM_STRING;
        /// The constraints on its results and operands.
        property constraints: &'a [u8] = key::CONSTRAINTS;
        /// Whether it does more than they say.
        property has_side_effects: bool = key::HAS_SIDE_EFFECTS;
    }

    /// `va_arg`
    pub struct VaArg = Opcode::VaArg | Opcode::RtVaArg {
        /// The address of the `va_list`.
        operand list = "arg";
    }

    /// `landingpad`
    pub struct LandingPad = Opcode::LandingPad | Opcode::RtLandingPad {
        /// What it catches or, for an array, lets through.
        operands clauses = "clauses";
        /// Whether it is entered for all other exceptions too.
        property is_cleanup: bool = key::CLEANUP;
    }

    /// `resume`
    pub struct Resume = Opcode::Resume | Opcode::RtResume {
        /// What a landing pad gave.
        operand exception = "value";
    }

    /// `ret`
    pub struct Return = Opcode::Return {
        /// The result, unless the function has none.
        optional value = "arg";
    }

    /// A branch with no condition.
    pub struct Br = Opcode::Br {}

    /// A branch with one.
    pub struct CondBr = Opcode::CondBr {
        /// What decides.
        operand condition = "condition";
    }

    /// `switch`
    pub struct Switch = Opcode::Switch {
        /// What decides.
        operand value = "value";
    }

    /// `indirectbr`, whose edges lead to all the blocks that it may go to.
    pub struct IndirectBr = Opcode::IndirectBr {
        /// The address of one.
        operand address = "addr";
    }

    /// `invoke`, which is also a [`Call`](crate::ir::Call).
    pub struct Invoke = Opcode::Invoke | Opcode::RtInvoke {}

    /// The address of a function or a global.
    pub struct AddressOf = Opcode::AddressOf {
        /// Its name.
        property symbol: Str = key::GLOBAL_NAME;
    }

    /// A global variable.
    pub struct Global = Opcode::Global {
        /// The type of its value.
        property ty: Type = key::GLOBAL_TYPE;
        /// Its first value, unless it has none or its region makes that.
        property value: Option<Attr> = key::VALUE;
        /// Whether it is never written.
        property is_constant: bool = key::CONSTANT;
        /// Whether each thread has its own.
        property is_thread_local: bool = key::THREAD_LOCAL;
        /// The alignment in bytes, if it is stated.
        property alignment: Option<u64> = key::ALIGNMENT;
    }
}

views!(@struct
    /// `llvm.intr.memcpy`, `memmove` or `memset`.
    pub MemoryIntrinsic if |opcode| matches!(opcode, Opcode::Memcpy | Opcode::Memmove | Opcode::Memset)
);

impl MemoryIntrinsic<'_> {
    /// The address that it writes at.
    pub fn target(self) -> Value {
        self.operands()[0]
    }

    /// The address that it reads at or, for `memset`, the byte.
    pub fn source(self) -> Value {
        self.operands()[1]
    }

    /// The number of bytes.
    pub fn bytes(self) -> Value {
        self.operands()[2]
    }

    /// Whether it is volatile.
    pub fn is_volatile(self) -> bool {
        self.attr(key::IS_VOLATILE) == Some(Attr::TRUE)
    }
}

impl Br<'_> {
    /// Where it goes.
    pub fn target(self) -> Block {
        self.body().edge_target(self.edges()[0])
    }
}

impl CondBr<'_> {
    /// The edge for a true condition.
    pub fn if_true(self) -> Edge {
        self.edges()[0]
    }

    /// The edge for a false one.
    pub fn if_false(self) -> Edge {
        self.edges()[1]
    }
}

impl Invoke<'_> {
    /// The edge for a return.
    pub fn normal(self) -> Edge {
        self.edges()[0]
    }

    /// The edge for an exception.
    pub fn unwind(self) -> Edge {
        self.edges()[1]
    }
}

impl<'a> Switch<'a> {
    /// The edge for a value that no case has.
    pub fn default(self) -> Edge {
        self.edges()[0]
    }

    /// Each case's value and edge.
    pub fn cases(self) -> impl Iterator<Item = (Int, Edge)> + use<'a> {
        let (cx, op) = (self.0.context(), self.0);
        let width = cx.int_width(op.operand_type(0)).unwrap_or(1);
        let bytes: &[u8] = match op.attr(key::CASE_VALUES).map(|values| cx.attr_data(values)) {
            Some(AttrData::Dense(_, bytes)) => bytes,
            _ => &[],
        };
        // Equal values are stored once.
        let values = bytes.chunks(width.div_ceil(8).max(1) as usize).cycle();
        values.map(move |bytes| Int::from_bytes(width, bytes)).zip(op.edges()[1..].iter().copied())
    }
}

impl<'a> Gep<'a> {
    /// The indices, in order.
    pub fn indices(self) -> impl Iterator<Item = GepIndex> + use<'a> {
        let mut dynamic = self.0.operands()[1..].iter();
        self.0.numbers_attr(key::RAW_CONSTANT_INDICES).iter().map_while(move |&number| match number {
            DYNAMIC_INDEX => dynamic.next().map(|&value| GepIndex::Dynamic(value)),
            _ => Some(GepIndex::Static(number as i32)),
        })
    }
}
