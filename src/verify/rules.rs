//! Sends each op to the rules that its table entry cannot state.

use super::types::TargetUse;
use super::{Check, Verifier, calls, casts, control, globals};
use crate::dialect::Traits;
use crate::ir::{OpRef, Opcode};

impl<'m> Verifier<'m> {
    pub(super) fn own_rules(&mut self, op: OpRef<'m>) -> Check {
        if let Some(parent) = self.parent() {
            globals::allowed_inside(parent, op)?;
        }
        if op.is(Traits::SYMBOL) {
            self.symbol_definition(op)?;
        }
        match op.opcode() {
            Opcode::Foreign | Opcode::UnrealizedCast => Ok(()),
            Opcode::Module => globals::single_block(op).and_then(|()| self.symbol_definition(op)),
            opcode if opcode.is_intrinsic() => self.intrinsic(op),
            opcode if opcode.is_llvm() => self.llvm_op(op),
            _ => self.func_op(op).and_then(|()| self.high_op(op)),
        }
    }

    /// An `rt.*` op shares only the rules that LLVM has too.
    fn llvm_op(&mut self, op: OpRef<'m>) -> Check {
        match op.opcode() {
            Opcode::ZExt | Opcode::SExt => casts::extension(op),
            Opcode::Bitcast => casts::bitcast(op),

            Opcode::Alloca => self.alloca(op),
            Opcode::Gep | Opcode::RtGep => self.gep(op),
            Opcode::Load | Opcode::RtLoad => self.load(op),
            Opcode::Store | Opcode::RtStore => self.store(op),
            Opcode::AtomicRmw | Opcode::RtAtomicRmw => self.atomic_rmw(op),
            Opcode::CmpXchg | Opcode::RtCmpXchg => self.cmpxchg(op),
            Opcode::Fence => self.fence(op),
            Opcode::IntToPtr => self.dereferenceable(op),

            Opcode::ExtractValue => self.extract_value(op),
            Opcode::InsertValue => self.insert_value(op),
            Opcode::ShuffleVector | Opcode::RtShuffleVector => self.shuffle(op),

            Opcode::Call => self.call(op),
            Opcode::Invoke | Opcode::RtInvoke | Opcode::CallBr => self.invoke(op),
            Opcode::CallIntrinsic => self.call_intrinsic(op),
            Opcode::InlineAsm => calls::inline_asm(op),

            Opcode::Return => self.llvm_return(op),
            Opcode::CondBr => control::branch_weights(op),
            Opcode::Switch => control::switch(op),
            Opcode::CleanupRet => control::cleanup_return(op),
            Opcode::LandingPad => self.landing_pad(op),
            Opcode::Resume => self.exception_type(op, op.operand_type(0), "input"),
            Opcode::BlockTag => self.block_tag(op),

            Opcode::Constant => self.constant(op),
            Opcode::Zero if !self.allows(op.result_type(), TargetUse::Zero) => {
                fail!(op, "target extension type does not support zero-initializer")
            }
            Opcode::AddressOf => self.address_of(op),
            Opcode::DsoLocalEquivalent => self.dso_local_equivalent(op),
            Opcode::BlockAddress => self.block_address(op),

            Opcode::Func => self.llvm_func(op),
            Opcode::Global => self.global(op),
            Opcode::Alias => self.alias(op),
            Opcode::IFunc => self.ifunc(op),
            Opcode::Comdat => globals::single_block(op),
            Opcode::GlobalCtors => self.structors(op, "ctors"),
            Opcode::GlobalDtors => self.structors(op, "dtors"),
            Opcode::LinkerOptions => self.at_module_level(op),
            Opcode::ModuleFlags => self.module_flags(op),
            _ => Ok(()),
        }
    }

    fn intrinsic(&mut self, op: OpRef<'m>) -> Check {
        match op.opcode() {
            Opcode::Assume => {
                let own = calls::without_bundles(op)?;
                ensure!(own.len() == 1, op, "takes one operand apart from its operand bundles");
                Ok(())
            }
            Opcode::SinCos => self.sincos(op),
            Opcode::VectorExtract => {
                self.subvector(op, op.operand_type(0), op.result_type(), "extracting scalable from")
            }
            Opcode::VectorInsert => {
                self.subvector(op, op.operand_type(0), op.operand_type(1), "inserting scalable into")
            }
            Opcode::Interleave2 => self.interleave(op),
            Opcode::MaskedGather => self.lane_pointers(op, 0, op.result_type()),
            Opcode::MaskedScatter => self.lane_pointers(op, 1, op.operand_type(0)),
            // Immediate arguments have places in these lists too, so the operands do not give the types.
            _ => self.call_parameters(op, &[]),
        }
    }

    fn func_op(&mut self, op: OpRef<'m>) -> Check {
        match op.opcode() {
            Opcode::FuncFunc => self.func_func(op),
            Opcode::FuncReturn => self.func_return(op),
            Opcode::FuncCall => self.func_call(op),
            Opcode::ArithConstant => self.arith_constant(op),
            _ => Ok(()),
        }
    }
}
