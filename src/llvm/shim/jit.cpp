// ORC's LLJIT, with the constructors and destructors that the C API does not run.

#include "native.h"

#include "llvm/ExecutionEngine/Orc/ExecutionUtils.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace llvm::orc;

struct RtJit {
  // What the session has reported. It names the cause, where a failed lookup only lists the victims.
  std::string causes;
  std::unique_ptr<LLJIT> jit;

  bool check(Error error, RtSink message) {
    if (!error || causes.empty())
      return message.check(std::move(error));
    consumeError(std::move(error));
    message << std::exchange(causes, {});
    return false;
  }

  template <typename Generator> Error search(Expected<std::unique_ptr<Generator>> generator) {
    if (generator)
      jit->getMainJITDylib().addGenerator(std::move(*generator));
    return generator.takeError();
  }
};

extern "C" {

RtJit *rt_jit_create(const TargetMachine *like, RtSink error) {
  JITTargetMachineBuilder machine(like->getTargetTriple());
  machine.setCPU(like->getTargetCPU().str()).setFeatures(like->getTargetFeatureString());
  machine.setCodeGenOptLevel(like->getOptLevel());
  auto jit = LLJITBuilder().setJITTargetMachineBuilder(std::move(machine)).create();
  if (!error.check(jit.takeError()))
    return nullptr;
  auto *self = new RtJit{{}, std::move(*jit)};
  self->jit->getExecutionSession().setErrorReporter(
      [self](Error cause) { self->causes += toString(std::move(cause)) + "\n"; });
  return self;
}

void rt_jit_dispose(RtJit *self) { delete self; }

// Takes over the module and its context, even if it fails.
bool rt_jit_add_module(RtJit *self, LLVMModuleRef module, RtSink error) {
  std::unique_ptr<LLVMContext> context(&unwrap(module)->getContext());
  ThreadSafeModule owned(std::unique_ptr<Module>(unwrap(module)), std::move(context));
  return self->check(self->jit->addIRModule(std::move(owned)), error);
}

bool rt_jit_add_object(RtJit *self, RtText path, RtSink error) {
  auto object = errorOrToExpected(MemoryBuffer::getFile(path.ref()));
  return self->check(object ? self->jit->addObjectFile(std::move(*object)) : object.takeError(), error);
}

bool rt_jit_add_archive(RtJit *self, RtText path, RtSink error) {
  auto generator = StaticLibraryDefinitionGenerator::Load(self->jit->getObjLinkingLayer(), path.ref().str().c_str());
  return self->check(self->search(std::move(generator)), error);
}

bool rt_jit_add_shared_library(RtJit *self, RtText path, RtSink error) {
  char prefix = self->jit->getDataLayout().getGlobalPrefix();
  return self->check(self->search(DynamicLibrarySearchGenerator::Load(path.ref().str().c_str(), prefix)), error);
}

// The first lookup compiles the module.
void *rt_jit_lookup(RtJit *self, RtText name, RtSink error) {
  auto address = self->jit->lookup(name.ref());
  return self->check(address.takeError(), error) ? address->toPtr<void *>() : nullptr;
}

bool rt_jit_run_constructors(RtJit *self, RtSink error) {
  return self->check(self->jit->initialize(self->jit->getMainJITDylib()), error);
}

void rt_jit_run_destructors(RtJit *self) { consumeError(self->jit->deinitialize(self->jit->getMainJITDylib())); }

// The JIT keeps the program's `atexit` list to itself, so a call of `exit` would skip it.
void rt_jit_run_destructors_at_exit(RtJit *self) {
  // By the time of `exit`, LLVM may have destroyed statics that it needs to compile, so nothing may be left to compile.
  consumeError(self->jit->lookup("__lljit_run_atexits").takeError());
  static RtJit *program;
  program = self;
  std::atexit([] { rt_jit_run_destructors(program); });
}
}
