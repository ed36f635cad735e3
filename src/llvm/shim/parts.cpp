// What LLVM's C API lacks for cutting a module into parts. native/parts decides what each part keeps.

#include "native.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Module.h"

using namespace llvm;

extern "C" {

// A body that has not been read yet never is.
void rt_delete_body(LLVMValueRef function) { unwrap<Function>(function)->deleteBody(); }

bool rt_read_bodies(LLVMModuleRef module, RtSink error) { return error.check(unwrap(module)->materializeAll()); }

void rt_erase_if_unused(LLVMValueRef value) {
  auto *global = unwrap<GlobalValue>(value);
  global->removeDeadConstantUsers();
  if (global->use_empty())
    global->eraseFromParent();
}

// Puts a declaration in the place of an alias or an ifunc.
LLVMValueRef rt_replace_with_declaration(LLVMValueRef value) {
  auto *old = unwrap<GlobalValue>(value);
  Module &module = *old->getParent();
  GlobalValue *fresh;
  if (auto *type = dyn_cast<FunctionType>(old->getValueType()))
    fresh = Function::Create(type, GlobalValue::ExternalLinkage, old->getAddressSpace(), "", &module);
  else
    fresh = new GlobalVariable(module, old->getValueType(), false, GlobalValue::ExternalLinkage, nullptr, "", nullptr,
                               old->getThreadLocalMode(), old->getAddressSpace());
  fresh->takeName(old);
  fresh->setDSOLocal(old->isDSOLocal());
  fresh->setVisibility(old->getVisibility());
  old->replaceAllUsesWith(fresh);
  old->eraseFromParent();
  return wrap(fresh);
}

// Takes these variables out of the debug info, where they would appear to have been optimised away.
void rt_forget_debug_variables(LLVMModuleRef module, const LLVMValueRef *variables, size_t count) {
  SmallVector<DIGlobalVariableExpression *> described;
  for (LLVMValueRef variable : ArrayRef(variables, count))
    unwrap<GlobalVariable>(variable)->getDebugInfo(described);
  DenseSet<Metadata *> gone(described.begin(), described.end());
  for (DICompileUnit *unit : unwrap(module)->debug_compile_units()) {
    SmallVector<Metadata *> kept;
    for (DIGlobalVariableExpression *variable : unit->getGlobalVariables())
      if (!gone.contains(variable))
        kept.push_back(variable);
    unit->replaceGlobalVariables(MDTuple::get(unit->getContext(), kept));
  }
}
}
