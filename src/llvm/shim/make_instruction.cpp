// Making instructions, with no folding.

#include "instruction.h"

#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

using namespace llvm;
using namespace rt;

static void setFlags(Instruction *instruction, uint32_t flags) {
  if (isa<OverflowingBinaryOperator>(instruction) || isa<TruncInst>(instruction)) {
    instruction->setHasNoSignedWrap(flags & Nsw);
    instruction->setHasNoUnsignedWrap(flags & Nuw);
  } else if (auto *gep = dyn_cast<GetElementPtrInst>(instruction)) {
    gep->setNoWrapFlags(gepFlags(flags));
  } else if (isa<PossiblyExactOperator>(instruction)) {
    instruction->setIsExact(flags & Exact);
  } else if (auto *either = dyn_cast<PossiblyDisjointInst>(instruction)) {
    either->setIsDisjoint(flags & Disjoint);
  } else if (isa<PossiblyNonNegInst>(instruction)) {
    instruction->setNonNeg(flags & NonNeg);
  } else if (auto *compare = dyn_cast<ICmpInst>(instruction)) {
    compare->setSameSign(flags & SameSign);
  } else if (isa<FPMathOperator>(instruction)) {
    instruction->setHasNoNaNs(flags & NoNaNs);
    instruction->setHasNoInfs(flags & NoInfs);
    instruction->setHasNoSignedZeros(flags & NoSignedZeros);
    instruction->setHasAllowReciprocal(flags & Reciprocal);
    instruction->setHasAllowContract(flags & Contract);
    instruction->setHasApproxFunc(flags & Approximate);
    instruction->setHasAllowReassoc(flags & Reassociate);
  }
}

static Instruction *makeCall(const Parts &parts) {
  auto *type = dyn_cast_or_null<FunctionType>(parts.details.type);
  ArrayRef<Value *> arguments = parts.operands.ref().drop_back();
  SmallVector<OperandBundleDef, 0> bundles;
  for (const Bundle &bundle : reverse(parts.bundles)) {
    if (bundle.len > arguments.size())
      return nullptr;
    bundles.emplace_back(text(bundle.tag).str(), arguments.take_back(bundle.len));
    arguments = arguments.drop_back(bundle.len);
  }
  if (!type)
    return nullptr;
  std::reverse(bundles.begin(), bundles.end());
  Value *callee = parts.operands.ref().back();
  ArrayRef<BasicBlock *> targets = parts.successors.ref();
  CallBase *call;
  if (parts.details.opcode == Instruction::Invoke) {
    call = InvokeInst::Create(type, callee, targets[0], targets[1], arguments, bundles);
  } else if (parts.details.opcode == Instruction::CallBr) {
    call = CallBrInst::Create(type, callee, targets[0], targets.drop_front(), arguments, bundles);
  } else {
    call = CallInst::Create(type, callee, arguments, bundles);
    cast<CallInst>(call)->setTailCallKind(CallInst::TailCallKind(parts.details.tail));
  }
  call->setCallingConv(parts.details.variant & CallingConv::MaxID);
  call->setAttributes(parts.details.attributes);
  return call;
}

static Instruction *makeAccess(const DataLayout &layout, const Parts &parts) {
  const Details &details = parts.details;
  Value *first = parts.operands[0], *second = parts.operands[1];
  Type *type = details.opcode == Instruction::Alloca  ? details.type
               : details.opcode == Instruction::Load  ? parts.type
               : details.opcode == Instruction::Store ? first->getType()
                                                      : second->getType();
  if (!type || !type->isSized())
    return nullptr;
  auto alignedOr = [&](auto byDefault) { return details.alignment ? *decodeMaybeAlign(details.alignment) : byDefault(); };
  auto abi = [&] { return layout.getABITypeAlign(type); };
  auto whole = [&] { return Align(PowerOf2Ceil(std::max<uint64_t>(1, layout.getTypeStoreSize(type).getKnownMinValue()))); };
  auto ordering = AtomicOrdering(details.ordering);
  bool isVolatile = details.marks & Volatile;
  switch (details.opcode) {
  case Instruction::Alloca: {
    if (!parts.type->isPointerTy())
      return nullptr;
    Align alignment = alignedOr([&] { return layout.getPrefTypeAlign(type); });
    auto *alloca = new AllocaInst(type, parts.type->getPointerAddressSpace(), first, alignment);
    alloca->setUsedWithInAlloca(details.marks & InAlloca);
    alloca->setSwiftError(details.marks & SwiftError);
    return alloca;
  }
  case Instruction::Load:
    return new LoadInst(type, first, "", isVolatile, alignedOr(abi), ordering, details.sync_scope);
  case Instruction::Store:
    return new StoreInst(first, second, isVolatile, alignedOr(abi), ordering, details.sync_scope);
  case Instruction::AtomicRMW: {
    auto *update = new AtomicRMWInst(AtomicRMWInst::BinOp(details.variant), first, second, alignedOr(whole), ordering,
                                     details.sync_scope);
    update->setVolatile(isVolatile);
    return update;
  }
  default: {
    auto *exchange = new AtomicCmpXchgInst(first, second, parts.operands[2], alignedOr(whole), ordering,
                                           AtomicOrdering(details.failure_ordering), details.sync_scope);
    exchange->setVolatile(isVolatile);
    exchange->setWeak(details.marks & Weak);
    return exchange;
  }
  }
}

static Instruction *makeTerminator(LLVMContext &context, const Parts &parts) {
  Value *first = parts.operands[0];
  const Slice<BasicBlock *> &targets = parts.successors;
  switch (parts.details.opcode) {
  case Instruction::Ret:
    return ReturnInst::Create(context, first);
  case Instruction::Br:
    return !first       ? BranchInst::Create(targets[0])
           : targets[1] ? BranchInst::Create(targets[0], targets[1], first)
                        : nullptr;
  case Instruction::Switch: {
    if (parts.operands.len != targets.len || !all_of(parts.operands.ref().drop_front(), IsaPred<ConstantInt>))
      return nullptr;
    SwitchInst *choice = SwitchInst::Create(first, targets[0], targets.len - 1);
    for (size_t at = 1; at < targets.len; ++at)
      choice->addCase(cast<ConstantInt>(parts.operands[at]), targets[at]);
    return choice;
  }
  case Instruction::IndirectBr: {
    IndirectBrInst *branch = IndirectBrInst::Create(first, targets.len);
    for (BasicBlock *target : targets)
      branch->addDestination(target);
    return branch;
  }
  case Instruction::Resume:
    return ResumeInst::Create(first);
  case Instruction::CleanupRet:
    return isa<CleanupPadInst>(first) && targets.len < 2 ? CleanupReturnInst::Create(first, targets[0]) : nullptr;
  case Instruction::CatchRet:
    return isa<CatchPadInst>(first) ? CatchReturnInst::Create(first, targets[0]) : nullptr;
  case Instruction::CatchSwitch: {
    bool unwinds = parts.details.marks & Unwinds;
    CatchSwitchInst *dispatch = CatchSwitchInst::Create(first, unwinds ? targets[0] : nullptr, targets.len - unwinds);
    for (BasicBlock *handler : targets.ref().drop_front(unwinds))
      dispatch->addHandler(handler);
    return dispatch;
  }
  default:
    return new UnreachableInst(context);
  }
}

static Instruction *makeOther(LLVMContext &context, const Parts &parts) {
  const Details &details = parts.details;
  ArrayRef<Value *> operands = parts.operands.ref();
  Value *first = parts.operands[0], *second = parts.operands[1], *third = parts.operands[2];
  ArrayRef<unsigned> indices(reinterpret_cast<const unsigned *>(parts.numbers.data), parts.numbers.len);
  switch (details.opcode) {
  case Instruction::GetElementPtr:
    return details.type && GetElementPtrInst::getIndexedType(details.type, operands.drop_front())
               ? GetElementPtrInst::Create(details.type, first, operands.drop_front())
               : nullptr;
  case Instruction::ICmp:
  case Instruction::FCmp:
    return CmpInst::Create(Instruction::OtherOps(details.opcode), CmpInst::Predicate(details.variant), first, second);
  case Instruction::PHI:
    return PHINode::Create(parts.type, parts.numbers[0]);
  case Instruction::Select:
    return SelectInst::Create(first, second, third);
  case Instruction::FNeg:
    return UnaryOperator::CreateFNeg(first);
  case Instruction::Freeze:
    return new FreezeInst(first);
  case Instruction::VAArg:
    return new VAArgInst(first, parts.type);
  case Instruction::Fence:
    return new FenceInst(context, AtomicOrdering(details.ordering), details.sync_scope);
  case Instruction::ExtractElement:
    return ExtractElementInst::isValidOperands(first, second) ? ExtractElementInst::Create(first, second) : nullptr;
  case Instruction::InsertElement:
    return InsertElementInst::Create(first, second, third);
  case Instruction::ShuffleVector:
    return parts.numbers.len && ShuffleVectorInst::isValidOperands(first, second, parts.numbers.ref())
               ? new ShuffleVectorInst(first, second, parts.numbers.ref())
               : nullptr;
  case Instruction::ExtractValue:
    return !indices.empty() && ExtractValueInst::getIndexedType(first->getType(), indices)
               ? ExtractValueInst::Create(first, indices)
               : nullptr;
  case Instruction::InsertValue:
    return indices.empty() ? nullptr : InsertValueInst::Create(first, second, indices);
  case Instruction::CleanupPad:
    return CleanupPadInst::Create(operands.back(), operands.drop_back());
  case Instruction::CatchPad:
    return CatchPadInst::Create(operands.back(), operands.drop_back());
  case Instruction::LandingPad: {
    if (!all_of(operands, IsaPred<Constant>))
      return nullptr;
    LandingPadInst *pad = LandingPadInst::Create(parts.type, operands.size());
    pad->setCleanup(details.marks & Cleanup);
    for (Value *clause : operands)
      pad->addClause(cast<Constant>(clause));
    return pad;
  }
  default:
    return nullptr;
  }
}

// How many operands and successors an instruction cannot do without.
static std::pair<size_t, size_t> fewestParts(unsigned opcode) {
  switch (opcode) {
  case Instruction::Ret:
  case Instruction::Unreachable:
  case Instruction::Fence:
  case Instruction::PHI:
  case Instruction::LandingPad:
    return {0, 0};
  case Instruction::Br:
    return {0, 1};
  case Instruction::Switch:
  case Instruction::CallBr:
  case Instruction::CatchRet:
  case Instruction::CatchSwitch:
    return {1, 1};
  case Instruction::Invoke:
    return {1, 2};
  case Instruction::Store:
  case Instruction::AtomicRMW:
  case Instruction::ICmp:
  case Instruction::FCmp:
  case Instruction::ExtractElement:
  case Instruction::ShuffleVector:
  case Instruction::InsertValue:
    return {2, 0};
  case Instruction::AtomicCmpXchg:
  case Instruction::Select:
  case Instruction::InsertElement:
    return {3, 0};
  default:
    return {Instruction::isBinaryOp(opcode) ? 2 : 1, 0};
  }
}

static Instruction *makeWithoutFlags(const Module &module, const Parts &parts) {
  unsigned opcode = parts.details.opcode;
  auto [operands, successors] = fewestParts(opcode);
  if (parts.operands.len < operands || parts.successors.len < successors)
    return nullptr;
  switch (opcode) {
  case Instruction::Call:
  case Instruction::Invoke:
  case Instruction::CallBr:
    return makeCall(parts);
  case Instruction::Alloca:
  case Instruction::Load:
  case Instruction::Store:
  case Instruction::AtomicRMW:
  case Instruction::AtomicCmpXchg:
    return makeAccess(module.getDataLayout(), parts);
  }
  Value *first = parts.operands[0];
  if (Instruction::isBinaryOp(opcode))
    return BinaryOperator::Create(Instruction::BinaryOps(opcode), first, parts.operands[1]);
  if (Instruction::isCast(opcode))
    return CastInst::castIsValid(Instruction::CastOps(opcode), first, parts.type)
               ? CastInst::Create(Instruction::CastOps(opcode), first, parts.type)
               : nullptr;
  return (Instruction::isTerminator(opcode) ? makeTerminator : makeOther)(module.getContext(), parts);
}

Instruction *rt::makeInstruction(const Module &module, const Parts &parts) {
  Instruction *instruction = makeWithoutFlags(module, parts);
  if (instruction && instruction->getType() != parts.type) {
    instruction->deleteValue();
    return nullptr;
  }
  if (instruction && parts.flags)
    setFlags(instruction, parts.flags);
  return instruction;
}

extern "C" {

// Null if the parts do not make an instruction. A phi's one number is how many inputs to reserve.
Value *rt_append_instruction(Module &module, BasicBlock *block, const Parts &parts, Metadata *location) {
  Instruction *instruction = makeInstruction(module, parts);
  if (instruction) {
    instruction->insertInto(block, block->end());
    if (location && location->getMetadataID() == Metadata::DILocationKind)
      instruction->setDebugLoc(DebugLoc(cast<MDNode>(location)));
  }
  return instruction;
}

void rt_add_incoming(Value *value, Value *input, BasicBlock *block) {
  if (auto *phi = dyn_cast<PHINode>(value))
    phi->addIncoming(input, block);
}

// A value to use before its definition. It belongs to no function.
Value *rt_make_placeholder(Type *type) { return new Argument(type); }

void rt_resolve_placeholder(Value *placeholder, Value *value) {
  placeholder->replaceAllUsesWith(value && value != placeholder && value->getType() == placeholder->getType()
                                      ? value
                                      : PoisonValue::get(placeholder->getType()));
  placeholder->deleteValue();
}
}
