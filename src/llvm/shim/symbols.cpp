// Functions, variables, aliases and ifuncs.

#include "shim.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/Module.h>

using namespace llvm;
using namespace rt;

namespace rt {

enum class SymbolKind : uint8_t { Variable, Function, Alias, IFunc };

// The small numbers are those of LLVM's enumerations.
struct Symbol {
  Bytes name, section, partition, collector, comdat;
  Type *value_type;
  AttributeList function_attributes;
  AttributeSet variable_attributes;
  uint64_t alignment;
  uint32_t address_space, convention;
  SymbolKind kind;
  uint8_t linkage, visibility, dll_storage, tls_model, unnamed_addr, comdat_selection, sanitizers;
  uint8_t code_model; // One more than LLVM's number, or zero.
  bool has_comdat, has_collector, dso_local, constant, externally_initialized;
};
RT_LAYOUT(Symbol, 136, RT_AT(name, 0), RT_AT(section, 16), RT_AT(partition, 32), RT_AT(collector, 48),
          RT_AT(comdat, 64), RT_AT(value_type, 80), RT_AT(function_attributes, 88), RT_AT(variable_attributes, 96),
          RT_AT(alignment, 104), RT_AT(address_space, 112), RT_AT(convention, 116), RT_AT(kind, 120),
          RT_AT(linkage, 121), RT_AT(visibility, 122), RT_AT(dll_storage, 123), RT_AT(tls_model, 124),
          RT_AT(unnamed_addr, 125), RT_AT(comdat_selection, 126), RT_AT(sanitizers, 127), RT_AT(code_model, 128),
          RT_AT(has_comdat, 129), RT_AT(has_collector, 130), RT_AT(dso_local, 131), RT_AT(constant, 132),
          RT_AT(externally_initialized, 133));

// What a symbol refers to. `definition` is an initializer, an aliasee or a resolver.
struct SymbolOperands {
  Value *definition, *personality, *prefix, *prologue;
};
RT_LAYOUT(SymbolOperands, 32, RT_AT(definition, 0), RT_AT(personality, 8), RT_AT(prefix, 16), RT_AT(prologue, 24));

} // namespace rt

static GlobalValue *create(Module &module, const Symbol &symbol) {
  auto linkage = GlobalValue::LinkageTypes(symbol.linkage);
  StringRef name = text(symbol.name);
  if (!symbol.value_type)
    return nullptr;
  switch (symbol.kind) {
  case SymbolKind::Variable: {
    if (symbol.value_type->isFunctionTy() || !PointerType::isValidElementType(symbol.value_type))
      return nullptr;
    auto *variable = new GlobalVariable(module, symbol.value_type, symbol.constant, linkage, nullptr, name, nullptr,
                                        GlobalValue::NotThreadLocal, symbol.address_space, symbol.externally_initialized);
    variable->setAttributes(symbol.variable_attributes);
    variable->setAlignment(MaybeAlign(symbol.alignment));
    if (symbol.code_model)
      variable->setCodeModel(CodeModel::Model(symbol.code_model - 1));
    return variable;
  }
  case SymbolKind::Function: {
    auto *type = dyn_cast<FunctionType>(symbol.value_type);
    if (!type)
      return nullptr;
    Function *function = Function::Create(type, linkage, symbol.address_space, name, &module);
    // An intrinsic starts with its own.
    if (!symbol.function_attributes.isEmpty())
      function->setAttributes(symbol.function_attributes);
    function->setAlignment(MaybeAlign(symbol.alignment));
    function->setCallingConv(symbol.convention & CallingConv::MaxID);
    if (symbol.has_collector)
      function->setGC(text(symbol.collector).str());
    return function;
  }
  case SymbolKind::Alias:
    return GlobalAlias::create(symbol.value_type, symbol.address_space, linkage, name, &module);
  default:
    return GlobalIFunc::create(symbol.value_type, symbol.address_space, linkage, name, nullptr, &module);
  }
}

// Whether a type can be spelt in the name of an intrinsic. LLVM takes that for granted.
static bool isMangleable(Type *type) {
  auto *structure = dyn_cast<StructType>(type);
  return (structure && !structure->isLiteral()) ||
         (!type->isTokenTy() && !type->isLabelTy() && all_of(type->subtypes(), isMangleable));
}

static Value *declareOverload(Module &module, Intrinsic::ID id, ArrayRef<Type *> overloads) {
  return all_of(overloads, isMangleable) ? Intrinsic::getOrInsertDeclaration(&module, id, overloads) : nullptr;
}

extern "C" {

void rt_symbols(Module &module, SymbolKind kind, Out<Value *> &out) {
  auto pushAll = [&](auto &&symbols) {
    for (GlobalValue &symbol : symbols)
      out.push(&symbol);
  };
  switch (kind) {
  case SymbolKind::Variable:
    return pushAll(module.globals());
  case SymbolKind::Function:
    return pushAll(module.functions());
  case SymbolKind::Alias:
    return pushAll(module.aliases());
  case SymbolKind::IFunc:
    return pushAll(module.ifuncs());
  }
}

void rt_symbol(Value *value, Symbol &symbol, SymbolOperands &operands) {
  auto *global = dyn_cast<GlobalValue>(value);
  if (!global)
    return;
  symbol.name = bytes(global->getName());
  symbol.partition = bytes(global->getPartition());
  symbol.value_type = global->getValueType();
  symbol.address_space = global->getAddressSpace();
  symbol.linkage = global->getLinkage();
  symbol.visibility = global->getVisibility();
  symbol.dll_storage = global->getDLLStorageClass();
  symbol.tls_model = global->getThreadLocalMode();
  symbol.unnamed_addr = uint8_t(global->getUnnamedAddr());
  symbol.dso_local = global->isDSOLocal();
  if (global->hasSanitizerMetadata()) {
    auto &bits = global->getSanitizerMetadata();
    symbol.sanitizers = bits.NoAddress | bits.NoHWAddress << 1 | bits.Memtag << 2 | bits.IsDynInit << 3;
  }
  if (auto *object = dyn_cast<GlobalObject>(global)) {
    symbol.section = bytes(object->getSection());
    if ((symbol.has_comdat = object->hasComdat())) {
      symbol.comdat = bytes(object->getComdat()->getName());
      symbol.comdat_selection = object->getComdat()->getSelectionKind();
    }
  }
  if (auto *variable = dyn_cast<GlobalVariable>(global)) {
    symbol.kind = SymbolKind::Variable;
    symbol.variable_attributes = variable->getAttributes();
    symbol.alignment = variable->getAlign() ? variable->getAlign()->value() : 0;
    symbol.code_model = variable->getCodeModel() ? *variable->getCodeModel() + 1 : 0;
    symbol.constant = variable->isConstant();
    symbol.externally_initialized = variable->isExternallyInitialized();
    operands.definition = variable->hasInitializer() ? variable->getInitializer() : nullptr;
  } else if (auto *function = dyn_cast<Function>(global)) {
    symbol.kind = SymbolKind::Function;
    symbol.function_attributes = function->getAttributes();
    symbol.alignment = function->getAlign() ? function->getAlign()->value() : 0;
    symbol.convention = function->getCallingConv();
    if ((symbol.has_collector = function->hasGC()))
      symbol.collector = bytes(function->getGC());
    operands.personality = function->hasPersonalityFn() ? function->getPersonalityFn() : nullptr;
    operands.prefix = function->hasPrefixData() ? function->getPrefixData() : nullptr;
    operands.prologue = function->hasPrologueData() ? function->getPrologueData() : nullptr;
  } else {
    symbol.kind = isa<GlobalAlias>(global) ? SymbolKind::Alias : SymbolKind::IFunc;
    operands.definition = global->getOperand(0);
  }
}

// Null if no such symbol can have the type.
Value *rt_make_symbol(Module &module, const Symbol &symbol) {
  GlobalValue *global = create(module, symbol);
  if (!global)
    return nullptr;
  global->setVisibility(GlobalValue::VisibilityTypes(symbol.visibility));
  global->setDLLStorageClass(GlobalValue::DLLStorageClassTypes(symbol.dll_storage));
  global->setThreadLocalMode(GlobalValue::ThreadLocalMode(symbol.tls_model));
  global->setUnnamedAddr(GlobalValue::UnnamedAddr(symbol.unnamed_addr));
  global->setPartition(text(symbol.partition));
  if (symbol.dso_local)
    global->setDSOLocal(true);
  if (symbol.sanitizers) {
    GlobalValue::SanitizerMetadata bits;
    bits.NoAddress = symbol.sanitizers & 1;
    bits.NoHWAddress = symbol.sanitizers >> 1 & 1;
    bits.Memtag = symbol.sanitizers >> 2 & 1;
    bits.IsDynInit = symbol.sanitizers >> 3 & 1;
    global->setSanitizerMetadata(bits);
  }
  if (auto *object = dyn_cast<GlobalObject>(global)) {
    object->setSection(text(symbol.section));
    if (symbol.has_comdat) {
      Comdat *comdat = module.getOrInsertComdat(text(symbol.comdat));
      comdat->setSelectionKind(Comdat::SelectionKind(symbol.comdat_selection));
      object->setComdat(comdat);
    }
  }
  return global;
}

// False if the definition does not have the type that the symbol needs.
bool rt_set_symbol_operands(Value *symbol, const SymbolOperands &operands) {
  auto constant = [](Value *value) { return dyn_cast_or_null<Constant>(value); };
  if (auto *function = dyn_cast<Function>(symbol)) {
    function->setPersonalityFn(constant(operands.personality));
    function->setPrefixData(constant(operands.prefix));
    function->setPrologueData(constant(operands.prologue));
    return true;
  }
  Constant *definition = constant(operands.definition);
  if (!definition)
    return false;
  if (auto *variable = dyn_cast<GlobalVariable>(symbol); variable && variable->getValueType() == definition->getType())
    variable->setInitializer(definition);
  else if (auto *alias = dyn_cast<GlobalAlias>(symbol); alias && alias->getType() == definition->getType())
    alias->setAliasee(definition);
  else if (auto *ifunc = dyn_cast<GlobalIFunc>(symbol))
    ifunc->setResolver(definition);
  else
    return false;
  return true;
}

bool rt_is_function(Value *value) { return isa<Function>(value); }

bool rt_has_code(Value *value) { return isa<Function>(value) && !cast<Function>(value)->isDeclaration(); }

Type *rt_value_type(Value *value) { return isa<GlobalValue>(value) ? cast<GlobalValue>(value)->getValueType() : nullptr; }

void rt_parameters(Value *value, Out<Value *> &out) {
  if (auto *function = dyn_cast<Function>(value))
    for (Argument &parameter : function->args())
      out.push(&parameter);
}

void rt_blocks(Value *value, Out<BasicBlock *> &out) {
  if (auto *function = dyn_cast<Function>(value))
    for (BasicBlock &block : *function)
      out.push(&block);
}

BasicBlock *rt_append_block(Value *function) {
  return BasicBlock::Create(function->getContext(), "", dyn_cast<Function>(function));
}

// The name without its overloaded types; empty for anything but an intrinsic that LLVM knows.
Bytes rt_intrinsic_name(Value *value) {
  auto *function = dyn_cast<Function>(value);
  return function && function->getIntrinsicID() ? bytes(Intrinsic::getBaseName(function->getIntrinsicID())) : Bytes{};
}

bool rt_is_intrinsic_name(Bytes name) {
  return text(name).starts_with("llvm.") && Intrinsic::lookupIntrinsicID(text(name));
}

// The overload of an intrinsic that a call of this type needs, or null if there is none.
Value *rt_declare_intrinsic(Module &module, Bytes name, Type *call_type) {
  auto *type = dyn_cast<FunctionType>(call_type);
  if (!type || !rt_is_intrinsic_name(name))
    return nullptr;
  Intrinsic::ID id = Intrinsic::lookupIntrinsicID(text(name));
  SmallVector<Type *, 4> overloads;
  if (Intrinsic::getIntrinsicSignature(id, type, overloads))
    return declareOverload(module, id, overloads);
  for (unsigned fixed = 0; fixed <= type->getNumParams(); ++fixed) {
    overloads.clear();
    auto *variadic = FunctionType::get(type->getReturnType(), type->params().take_front(fixed), true);
    if (Intrinsic::getIntrinsicSignature(id, variadic, overloads))
      return declareOverload(module, id, overloads);
  }
  return nullptr;
}
}
