// Reading instructions and constant expressions.

#include "instruction.h"

#include <llvm/IR/Operator.h>

using namespace llvm;
using namespace rt;

namespace rt {

struct Description {
  Details details;
  Type *type;
  Bytes name;
  Metadata *location;
  Value *next;
  uint32_t flags;
  bool has_attachments, has_records, has_bundles;
};
RT_LAYOUT(Description, 80, RT_AT(details, 0), RT_AT(type, 32), RT_AT(name, 40), RT_AT(location, 56), RT_AT(next, 64),
          RT_AT(flags, 72), RT_AT(has_attachments, 76), RT_AT(has_records, 77), RT_AT(has_bundles, 78));

} // namespace rt

static uint32_t flagsOf(const User *user) {
  if (!user->getRawSubclassOptionalData())
    return 0;
  if (auto *op = dyn_cast<OverflowingBinaryOperator>(user))
    return op->hasNoSignedWrap() * Nsw | op->hasNoUnsignedWrap() * Nuw;
  if (auto *op = dyn_cast<TruncInst>(user))
    return op->hasNoSignedWrap() * Nsw | op->hasNoUnsignedWrap() * Nuw;
  if (auto *op = dyn_cast<GEPOperator>(user))
    return op->isInBounds() * InBounds | op->hasNoUnsignedSignedWrap() * Nusw | op->hasNoUnsignedWrap() * Nuw;
  if (auto *op = dyn_cast<PossiblyExactOperator>(user))
    return op->isExact() * Exact;
  if (auto *op = dyn_cast<PossiblyDisjointInst>(user))
    return op->isDisjoint() * Disjoint;
  if (auto *op = dyn_cast<PossiblyNonNegInst>(user))
    return op->hasNonNeg() * NonNeg;
  if (auto *op = dyn_cast<ICmpInst>(user))
    return op->hasSameSign() * SameSign;
  if (auto *op = dyn_cast<FPMathOperator>(user))
    return op->hasNoNaNs() * NoNaNs | op->hasNoInfs() * NoInfs | op->hasNoSignedZeros() * NoSignedZeros |
           op->hasAllowReciprocal() * Reciprocal | op->hasAllowContract() * Contract |
           op->hasApproxFunc() * Approximate | op->hasAllowReassoc() * Reassociate;
  return 0;
}

template <typename Access> static void readAccess(const Access *access, AtomicOrdering ordering, Details &details) {
  details.alignment = Log2(access->getAlign()) + 1;
  details.ordering = uint8_t(ordering);
  details.sync_scope = access->getSyncScopeID();
  details.marks = access->isVolatile() * Volatile;
}

static void readDetails(const Instruction *instruction, Description &description) {
  Details &details = description.details;
  if (auto *load = dyn_cast<LoadInst>(instruction)) {
    readAccess(load, load->getOrdering(), details);
  } else if (auto *store = dyn_cast<StoreInst>(instruction)) {
    readAccess(store, store->getOrdering(), details);
  } else if (auto *call = dyn_cast<CallBase>(instruction)) {
    details.type = call->getFunctionType();
    details.attributes = call->getAttributes();
    details.variant = call->getCallingConv();
    details.tail = isa<CallInst>(call) ? cast<CallInst>(call)->getTailCallKind() : CallInst::TCK_None;
    description.has_bundles = call->hasOperandBundles();
  } else if (auto *compare = dyn_cast<CmpInst>(instruction)) {
    details.variant = compare->getPredicate();
  } else if (auto *alloca = dyn_cast<AllocaInst>(instruction)) {
    details.type = alloca->getAllocatedType();
    details.alignment = Log2(alloca->getAlign()) + 1;
    details.marks = alloca->isUsedWithInAlloca() * InAlloca | alloca->isSwiftError() * SwiftError;
  } else if (auto *update = dyn_cast<AtomicRMWInst>(instruction)) {
    readAccess(update, update->getOrdering(), details);
    details.variant = update->getOperation();
  } else if (auto *exchange = dyn_cast<AtomicCmpXchgInst>(instruction)) {
    readAccess(exchange, exchange->getSuccessOrdering(), details);
    details.failure_ordering = uint8_t(exchange->getFailureOrdering());
    details.marks |= exchange->isWeak() * Weak;
  } else if (auto *fence = dyn_cast<FenceInst>(instruction)) {
    details.ordering = uint8_t(fence->getOrdering());
    details.sync_scope = fence->getSyncScopeID();
  } else if (auto *pad = dyn_cast<LandingPadInst>(instruction)) {
    details.marks = pad->isCleanup() * Cleanup;
  } else if (auto *dispatch = dyn_cast<CatchSwitchInst>(instruction)) {
    details.marks = dispatch->hasUnwindDest() * Unwinds;
  }
}

extern "C" {

Value *rt_first_instruction(BasicBlock *block) { return block->empty() ? nullptr : &block->front(); }

// Describes an instruction or a constant expression. Of any other constant it gives only the operands.
void rt_describe(Value *value, Description &description, Out<Value *> &operands) {
  description = {};
  auto *user = dyn_cast<User>(value);
  if (!user)
    return;
  description.type = user->getType();
  description.details.opcode = Operator::getOpcode(user);
  description.flags = flagsOf(user);
  if (auto *gep = dyn_cast<GEPOperator>(user))
    description.details.type = gep->getSourceElementType();

  auto *instruction = dyn_cast<Instruction>(user);
  auto *call = dyn_cast<CallBase>(user);
  bool has_successors = instruction && instruction->isTerminator();
  for (const Use &use : user->operands())
    if (!has_successors || !isa<BasicBlock>(use) || (call && call->isDataOperand(&use)))
      operands.push(use);
  if (!instruction)
    return;
  if (auto *choice = dyn_cast<SwitchInst>(instruction))
    for (auto &item : choice->cases())
      operands.push(item.getCaseValue());

  // The walk waits for memory more than for anything else. An instruction's operands lie just before it.
  Instruction *next = instruction->getNextNode();
  if (next)
    for (int offset : {-64, 0, 64})
      __builtin_prefetch(reinterpret_cast<char *>(next) + offset);
  readDetails(instruction, description);
  if (instruction->hasName())
    description.name = bytes(instruction->getName());
  description.location = instruction->getDebugLoc().getAsMDNode();
  description.next = next;
  description.has_attachments = instruction->hasMetadataOtherThanDebugLoc();
  description.has_records = instruction->DebugMarker && !instruction->DebugMarker->StoredDbgRecords.empty();
}

// A terminator's successors, or the blocks that a phi's operands come from.
void rt_instruction_blocks(Value *value, Out<BasicBlock *> &out) {
  if (auto *phi = dyn_cast<PHINode>(value)) {
    for (BasicBlock *block : phi->blocks())
      out.push(block);
  } else if (auto *instruction = dyn_cast<Instruction>(value); instruction && instruction->isTerminator()) {
    for (unsigned at = 0, count = instruction->getNumSuccessors(); at < count; ++at)
      out.push(instruction->getSuccessor(at));
  }
}

void rt_instruction_numbers(Value *value, Out<int32_t> &out) {
  auto pushAll = [&](auto numbers) {
    for (int32_t number : numbers)
      out.push(number);
  };
  if (auto *extract = dyn_cast<ExtractValueInst>(value))
    pushAll(extract->getIndices());
  else if (auto *insert = dyn_cast<InsertValueInst>(value))
    pushAll(insert->getIndices());
  else if (auto *shuffle = dyn_cast<ShuffleVectorInst>(value))
    pushAll(shuffle->getShuffleMask());
  else if (Operator::getOpcode(value) == Instruction::ShuffleVector)
    pushAll(cast<ConstantExpr>(value)->getShuffleMask());
}

void rt_bundles(Value *value, Out<Bundle> &out) {
  if (auto *call = dyn_cast<CallBase>(value))
    for (auto &bundle : call->bundle_op_infos())
      out.push({bytes(bundle.Tag->getKey()), bundle.End - bundle.Begin});
}

Bytes rt_sync_scope_name(LLVMContext &context, uint8_t scope) {
  return bytes(context.getSyncScopeName(scope).value_or(""));
}
}
