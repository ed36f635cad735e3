//! Branches and exceptions.

use crate::dialects::llvm::key;
use crate::ir::{Attr, Block, Builder, Int, NewOp, Op, Opcode, Successor, Type, Value};

/// Terminators.
impl Builder<'_> {
    /// `llvm.br`
    pub fn br(&mut self, target: Block, args: &[Value]) -> Op {
        self.terminator(NewOp::new(Opcode::Br), &[(target, args)])
    }

    /// `llvm.cond_br`
    pub fn cond_br(&mut self, condition: Value, if_true: Successor<'_>, if_false: Successor<'_>) -> Op {
        self.terminator(NewOp::new(Opcode::CondBr).operands(&[condition]), &[if_true, if_false])
    }

    /// `llvm.switch`. Each case's number is truncated or sign-extended to the type of `value`.
    pub fn switch(&mut self, value: Value, default: Successor<'_>, cases: &[(i64, Successor<'_>)]) -> Op {
        let (cx, ty) = (self.context(), self.type_of(value));
        let mut attrs = Attr::EMPTY_DICT;
        if let Some(width) = cx.int_width(ty).filter(|_| !cases.is_empty()) {
            let mut bytes = Vec::new();
            for &(number, _) in cases {
                bytes.extend(Int::new(width, number).bytes());
            }
            let numbers = cx.dense_attr(cx.vector_type(cases.len() as u64, ty), width.div_ceil(8) as usize, &bytes);
            attrs = cx.dict_attr([(key::CASE_VALUES, numbers)]);
        }
        let successors: Vec<_> = [default].into_iter().chain(cases.iter().map(|case| case.1)).collect();
        self.terminator(NewOp::new(Opcode::Switch).operands(&[value]).attrs(attrs), &successors)
    }

    /// `llvm.indirectbr`, to a [block's address](Builder::block_address), which must be that of one of `targets`.
    pub fn indirect_br(&mut self, address: Value, targets: &[Successor<'_>]) -> Op {
        self.terminator(NewOp::new(Opcode::IndirectBr).operands(&[address]), targets)
    }

    /// The address of a block of the same function. The block gets a tag, unless it has one.
    pub fn block_address(&mut self, block: Block) -> Value {
        let cx = self.context().clone();
        let own_tag = self.body.ops(block).find(|op| op.opcode() == Opcode::BlockTag).and_then(|op| op.attr(key::TAG));
        let tag = own_tag.unwrap_or_else(|| {
            // The op count has never been this before, and a parsed function has fewer tags than ops.
            let id = cx.int_attr(Type::I64, self.body.op_count() as i64);
            let tag = cx.dialect_attr("llvm.blocktag", [(key::ID, id)]);
            let new = NewOp::new(Opcode::BlockTag).attrs(cx.dict_attr([(key::TAG, tag)]));
            Builder::at_start(&mut self.body, block).insert(new);
            tag
        });
        let function = cx.symbol_attr(self.body.root().bytes_attr(key::SYM_NAME).unwrap_or_default());
        let address = cx.dialect_attr("llvm.blockaddress", [(key::FUNCTION, function), (key::TAG, tag)]);
        self.value(NewOp::new(Opcode::BlockAddress).attrs(cx.dict_attr([(key::BLOCK_ADDR, address)])), Type::PTR)
    }

    /// `llvm.return`
    pub fn ret(&mut self, value: Option<Value>) -> Op {
        self.insert(NewOp::new(Opcode::Return).operands(value.as_slice()))
    }

    /// `llvm.unreachable`
    pub fn unreachable(&mut self) -> Op {
        self.insert(NewOp::new(Opcode::Unreachable))
    }
}

/// Exceptions. The function needs a [personality](crate::ir::OpMut::set_personality).
impl Builder<'_> {
    /// `llvm.landingpad`, which must be first in its block, so its clauses are constants from an earlier one. With
    /// no clauses it is a cleanup.
    pub fn landing_pad(&mut self, ty: Type, clauses: &[Value]) -> Value {
        let exception = self.value(NewOp::new(Opcode::LandingPad).operands(clauses), ty);
        self.edit_last().set_cleanup(clauses.is_empty());
        exception
    }

    /// `llvm.resume`
    pub fn resume(&mut self, exception: Value) -> Op {
        self.insert(NewOp::new(Opcode::Resume).operands(&[exception]))
    }
}
