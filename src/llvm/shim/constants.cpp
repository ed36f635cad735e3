// Constants, and the other values that are not instructions.

#include "instruction.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/Support/Error.h>

using namespace llvm;
using namespace rt;

namespace rt {

enum class ValueKind : uint8_t {
  Local, Block, Symbol, Int, Float, Zero, Undef, Poison, NoneToken, Data, Aggregate, Expression, BlockAddress,
  DsoLocalEquivalent, NoCfi, PtrAuth, Metadata, InlineAsm,
};

struct InlineAssembly {
  Bytes code, constraints;
  bool has_side_effects, aligns_stack, is_intel, unwinds;
};
RT_LAYOUT(InlineAssembly, 40, RT_AT(code, 0), RT_AT(constraints, 16), RT_AT(has_side_effects, 32),
          RT_AT(aligns_stack, 33), RT_AT(is_intel, 34), RT_AT(unwinds, 35));

} // namespace rt

static Constant *makeExpression(const Parts &parts, ArrayRef<Constant *> operands, Slice<Words> inRange) {
  unsigned opcode = parts.details.opcode;
  if (Instruction::isCast(opcode) && ConstantExpr::isSupportedCastOp(opcode))
    return ConstantExpr::getCast(opcode, operands[0], parts.type);
  if (Instruction::isBinaryOp(opcode) && ConstantExpr::isSupportedBinOp(opcode))
    return ConstantExpr::get(opcode, operands[0], operands[1],
                             (parts.flags & Nsw ? OverflowingBinaryOperator::NoSignedWrap : 0) |
                                 (parts.flags & Nuw ? OverflowingBinaryOperator::NoUnsignedWrap : 0));
  switch (opcode) {
  case Instruction::GetElementPtr: {
    std::optional<ConstantRange> range;
    if (inRange.len == 2 && inRange[0].width == inRange[1].width)
      range = ConstantRange::getNonEmpty(inRange[0].value(), inRange[1].value());
    return ConstantExpr::getGetElementPtr(parts.details.type, operands[0], operands.drop_front(),
                                          gepFlags(parts.flags), range);
  }
  case Instruction::ExtractElement:
    return ConstantExpr::getExtractElement(operands[0], operands[1]);
  case Instruction::InsertElement:
    return ConstantExpr::getInsertElement(operands[0], operands[1], operands[2]);
  case Instruction::ShuffleVector:
    return ConstantExpr::getShuffleVector(operands[0], operands[1], parts.numbers.ref());
  default:
    return nullptr;
  }
}

// Empty unless all are constants.
static SmallVector<Constant *, 8> constants(Slice<Value *> values) {
  if (!all_of(values, IsaPred<Constant>))
    return {};
  return to_vector<8>(map_range(values, [](Value *value) { return cast<Constant>(value); }));
}

extern "C" {

ValueKind rt_value_kind(Value *value) {
  switch (value->getValueID()) {
  case Value::BasicBlockVal: return ValueKind::Block;
  case Value::FunctionVal:
  case Value::GlobalAliasVal:
  case Value::GlobalIFuncVal:
  case Value::GlobalVariableVal: return ValueKind::Symbol;
  case Value::ConstantIntVal: return ValueKind::Int;
  case Value::ConstantFPVal: return ValueKind::Float;
  case Value::ConstantAggregateZeroVal:
  case Value::ConstantTargetNoneVal:
  case Value::ConstantPointerNullVal: return ValueKind::Zero;
  case Value::UndefValueVal: return ValueKind::Undef;
  case Value::PoisonValueVal: return ValueKind::Poison;
  case Value::ConstantTokenNoneVal: return ValueKind::NoneToken;
  case Value::ConstantDataArrayVal:
  case Value::ConstantDataVectorVal: return ValueKind::Data;
  case Value::ConstantArrayVal:
  case Value::ConstantStructVal:
  case Value::ConstantVectorVal: return ValueKind::Aggregate;
  case Value::ConstantExprVal: return ValueKind::Expression;
  case Value::BlockAddressVal: return ValueKind::BlockAddress;
  case Value::DSOLocalEquivalentVal: return ValueKind::DsoLocalEquivalent;
  case Value::NoCFIValueVal: return ValueKind::NoCfi;
  case Value::ConstantPtrAuthVal: return ValueKind::PtrAuth;
  case Value::MetadataAsValueVal: return ValueKind::Metadata;
  case Value::InlineAsmVal: return ValueKind::InlineAsm;
  default: return ValueKind::Local;
  }
}

// An integer, or the one that a vector repeats. The width is zero for anything else.
Words rt_int_words(Value *value) {
  if (auto *vector = dyn_cast<Constant>(value); vector && value->getType()->isVectorTy())
    value = vector->getSplatValue();
  auto *number = dyn_cast_or_null<ConstantInt>(value);
  return number ? words(number->getValue()) : Words{};
}

void rt_float_bits(Value *value, uint64_t (&bits)[2]) {
  if (auto *number = dyn_cast<ConstantFP>(value)) {
    APInt all = number->getValueAPF().bitcastToAPInt().zext(128);
    std::copy_n(all.getRawData(), 2, bits);
  }
}

Bytes rt_constant_data(Value *value) {
  auto *data = dyn_cast<ConstantDataSequential>(value);
  return data ? bytes(data->getRawDataValues()) : Bytes{};
}

// The bounds as 64-bit numbers, if the GEP has them and they fit.
bool rt_in_range(Value *value, int64_t (&bounds)[2]) {
  auto *gep = dyn_cast<GEPOperator>(value);
  std::optional<ConstantRange> range = gep ? gep->getInRange() : std::nullopt;
  if (!range)
    return false;
  bounds[0] = range->getLower().sextOrTrunc(64).getSExtValue();
  bounds[1] = range->getUpper().sextOrTrunc(64).getSExtValue();
  return true;
}

BasicBlock *rt_addressed_block(Value *value) {
  auto *address = dyn_cast<BlockAddress>(value);
  return address ? address->getBasicBlock() : nullptr;
}

bool rt_is_address_taken(BasicBlock *block) { return block->hasAddressTaken(); }

InlineAssembly rt_inline_assembly(Value *value) {
  auto *code = dyn_cast<InlineAsm>(value);
  if (!code)
    return {};
  return {bytes(code->getAsmString()), bytes(code->getConstraintString()),      code->hasSideEffects(),
          code->isAlignStack(),        code->getDialect() == InlineAsm::AD_Intel, code->canThrow()};
}

// Null if the constraints do not fit the type.
Value *rt_make_inline_assembly(Type *type, const InlineAssembly &parts) {
  auto *function = dyn_cast<FunctionType>(type);
  if (!function || errorToBool(InlineAsm::verify(function, text(parts.constraints))))
    return nullptr;
  return InlineAsm::get(function, text(parts.code), text(parts.constraints), parts.has_side_effects,
                        parts.aligns_stack, parts.is_intel ? InlineAsm::AD_Intel : InlineAsm::AD_ATT, parts.unwinds);
}

// An integer or a float with exactly these bits, or null.
Value *rt_make_number(Type *type, const Words &bits) {
  if (type->isVectorTy() || bits.width == 0 || type->getScalarSizeInBits() != bits.width)
    return nullptr;
  if (type->isIntegerTy())
    return ConstantInt::get(type->getContext(), bits.value());
  return type->isFloatingPointTy() ? ConstantFP::get(type->getContext(), APFloat(type->getFltSemantics(), bits.value()))
                                   : nullptr;
}

// Zero, undef or poison; null if the type has none.
Value *rt_make_filler(Type *type, ValueKind kind) {
  if (!type->isFirstClassType() || type->isLabelTy() || type->isMetadataTy())
    return nullptr;
  if (kind == ValueKind::Undef)
    return UndefValue::get(type);
  if (kind == ValueKind::Poison)
    return PoisonValue::get(type);
  return type->isX86_AMXTy() ? nullptr : Constant::getNullValue(type);
}

// An array or vector from the bytes of its elements; null unless they are of a size that LLVM stores that way.
Value *rt_make_data(Type *type, Bytes data) {
  auto *vector = dyn_cast<FixedVectorType>(type);
  if (!vector && !type->isArrayTy())
    return nullptr;
  Type *element = type->getContainedType(0);
  uint64_t count = vector ? vector->getNumElements() : type->getArrayNumElements();
  if (!ConstantDataSequential::isElementTypeCompatible(element) || data.len / (element->getScalarSizeInBits() / 8) != count)
    return nullptr;
  return vector ? ConstantDataVector::getRaw(text(data), count, element)
                : ConstantDataArray::getRaw(text(data), count, element);
}

// Null unless the members are constants of the right types and number.
Value *rt_make_aggregate(Type *type, Slice<Value *> values) {
  SmallVector<Constant *, 8> members = constants(values);
  auto *structure = dyn_cast<StructType>(type);
  for (auto [at, member] : enumerate(members))
    if (type->getNumContainedTypes() <= (structure ? at : 0) || member->getType() != type->getContainedType(structure ? at : 0))
      return nullptr;
  if (structure && !structure->isOpaque() && structure->getNumElements() == members.size())
    return ConstantStruct::get(structure, members);
  if (auto *array = dyn_cast<ArrayType>(type); array && array->getNumElements() == members.size())
    return ConstantArray::get(array, members);
  if (auto *vector = dyn_cast<FixedVectorType>(type); vector && vector->getNumElements() == members.size())
    return ConstantVector::get(members);
  return nullptr;
}

Value *rt_make_splat(Type *type, Value *element) {
  auto *vector = dyn_cast<VectorType>(type);
  return vector && isa<Constant>(element) && vector->getElementType() == element->getType()
             ? ConstantVector::getSplat(vector->getElementCount(), cast<Constant>(element))
             : nullptr;
}

Value *rt_aggregate_member(Value *aggregate, uint32_t index) {
  Type *type = aggregate->getType();
  return isa<Constant>(aggregate) && (type->isAggregateType() || type->isVectorTy())
             ? cast<Constant>(aggregate)->getAggregateElement(index)
             : nullptr;
}

// A block's address, `no_cfi`, `dso_local_equivalent` or `ptrauth`; null if the operands do not fit.
Value *rt_make_pointer(LLVMContext &, ValueKind kind, Slice<Value *> operands) {
  if (auto *block = dyn_cast_or_null<BasicBlock>(operands[0]))
    return kind == ValueKind::BlockAddress && block->getParent() ? BlockAddress::get(block) : nullptr;
  if (auto *symbol = dyn_cast_or_null<GlobalValue>(operands[0]); symbol && kind != ValueKind::PtrAuth)
    return kind == ValueKind::NoCfi ? static_cast<Value *>(NoCFIValue::get(symbol)) : DSOLocalEquivalent::get(symbol);
  SmallVector<Constant *, 8> parts = constants(operands);
  if (kind != ValueKind::PtrAuth || parts.size() != 5 || !isa<ConstantInt>(parts[1]) || !isa<ConstantInt>(parts[2]))
    return nullptr;
  return ConstantPtrAuth::get(parts[0], cast<ConstantInt>(parts[1]), cast<ConstantInt>(parts[2]), parts[3], parts[4]);
}

// The constant expression, if LLVM has one for the opcode, or else what the instruction folds to, or else null.
Value *rt_make_expression(Module &module, const Parts &parts, Slice<Words> inRange) {
  SmallVector<Constant *, 8> operands = constants(parts.operands);
  Instruction *instruction = operands.empty() ? nullptr : makeInstruction(module, parts);
  if (!instruction)
    return nullptr;
  Constant *result = makeExpression(parts, operands, inRange);
  if (!result)
    result = ConstantFoldInstOperands(instruction, operands, module.getDataLayout());
  instruction->deleteValue();
  return result;
}

// What a constant comes to under the module's data layout.
Value *rt_fold_constant(Module &module, Value *value) {
  return isa<Constant>(value) ? ConstantFoldConstant(cast<Constant>(value), module.getDataLayout()) : value;
}

uint32_t rt_index_width(Module &module, Type *type) {
  return type->isPtrOrPtrVectorTy() ? module.getDataLayout().getIndexTypeSizeInBits(type) : 64;
}

// False if the text is not a data layout.
bool rt_set_data_layout(Module &module, Bytes description) {
  Expected<DataLayout> layout = DataLayout::parse(text(description));
  if (!layout)
    return !errorToBool(layout.takeError());
  module.setDataLayout(*layout);
  return true;
}

uint32_t rt_program_address_space(Module &module) { return module.getDataLayout().getProgramAddressSpace(); }

// Null if the parameters do not fit the type of that name.
Type *rt_make_target_type(LLVMContext &context, Bytes name, Slice<Type *> types, Slice<unsigned> numbers) {
  Expected<TargetExtType *> type = TargetExtType::getOrError(context, text(name), types.ref(), numbers.ref());
  return expectedToOptional(std::move(type)).value_or(nullptr);
}

// Unlike the C API's, these two keep a name that has a NUL in it.
Type *rt_make_named_struct(LLVMContext &context, Bytes name) { return StructType::create(context, text(name)); }

Bytes rt_type_name(Type *type) {
  if (auto *target = dyn_cast<TargetExtType>(type))
    return bytes(target->getName());
  auto *structure = dyn_cast<StructType>(type);
  return structure && structure->hasName() ? bytes(structure->getName()) : Bytes{};
}
}
