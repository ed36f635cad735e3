// ORC's linker, which loads objects into this process. native/program/image.rs decides what goes in and what runs.

#include "native.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/Debugging/ELFDebugObjectPlugin.h"
#include "llvm/ExecutionEngine/Orc/EHFrameRegistrationPlugin.h"
#include "llvm/ExecutionEngine/Orc/MapperJITLinkMemoryManager.h"
#include "llvm/ExecutionEngine/Orc/ObjectFileInterface.h"
#include "llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h"
#include "llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace llvm::orc;

// Mirrors `Observer` in native/program/image.rs.
struct RtObserver {
  void *state;
  void (*block)(void *state, RtText object, RtText section, size_t address, size_t size);
  void (*function)(void *state, RtText name, size_t address, size_t size);
};
RT_LAYOUT(RtObserver, 24, RT_AT(state, 0), RT_AT(block, 8), RT_AT(function, 16));

// native/program/plugins.rs spells out an empty map of this type.
static_assert(sizeof(StringMap<void *>) == sizeof(void *) + 16 && sizeof(StringMapEntry<void *>) == 2 * sizeof(void *));

static RtText text(StringRef string) { return {string.data(), string.size()}; }

namespace {

// Keeps all that an object holds, as a linker does, and tells where it went.
struct Surveyor final : ObjectLinkingLayer::Plugin {
  RtObserver observer{};

  void modifyPassConfig(MaterializationResponsibility &, jitlink::LinkGraph &,
                        jitlink::PassConfiguration &passes) override {
    passes.PrePrunePasses.push_back([](jitlink::LinkGraph &graph) {
      for (jitlink::Block *block : graph.blocks())
        if (block->getSection().getMemLifetime() == MemLifetime::Standard)
          graph.addAnonymousSymbol(*block, 0, 0, false, true);
      return jitlink::markAllSymbolsLive(graph);
    });
    passes.PostFixupPasses.push_back([this](jitlink::LinkGraph &graph) {
      for (jitlink::Block *block : graph.blocks())
        observer.block(observer.state, text(graph.getName()), text(block->getSection().getName()),
                       block->getAddress().getValue(), block->getSize());
      for (jitlink::Symbol *symbol : graph.defined_symbols())
        if (symbol->hasName() && symbol->isCallable())
          observer.function(observer.state, text(*symbol->getName()), symbol->getAddress().getValue(),
                            symbol->getSize());
      return Error::success();
    });
  }
  Error notifyFailed(MaterializationResponsibility &) override { return Error::success(); }
  Error notifyRemovingResources(JITDylib &, ResourceKey) override { return Error::success(); }
  void notifyTransferringResources(JITDylib &, ResourceKey, ResourceKey) override {}
};

} // namespace

struct RtJit {
  // What the session has reported. It names the cause, where a failed lookup only lists the victims.
  std::string causes;
  ExecutionSession session;
  ObjectLinkingLayer linker{session};
  JITDylib &image = session.createBareJITDylib("image");
  std::shared_ptr<Surveyor> surveyor = std::make_shared<Surveyor>();
  SymbolLookupSet unlinked;

  explicit RtJit(std::unique_ptr<ExecutorProcessControl> process) : session(std::move(process)) {
    session.setErrorReporter([this](Error cause) { causes += toString(std::move(cause)) + "\n"; });
    linker.addPlugin(surveyor);
  }
  ~RtJit() { consumeError(session.endSession()); }

  JITDylibSearchOrder everywhere() { return makeJITDylibSearchOrder(&image, JITDylibLookupFlags::MatchAllSymbols); }

  bool check(Error error, RtSink message) {
    if (!error || causes.empty())
      return message.check(std::move(error));
    consumeError(std::move(error));
    message << std::exchange(causes, {});
    return false;
  }
};

extern "C" {

// All objects go into one range of `size` bytes, so that they can reach each other.
RtJit *rt_jit_create(size_t size, RtSink error) {
  auto memory = MapperJITLinkMemoryManager::CreateWithMapper<InProcessMemoryMapper>(size);
  if (!error.check(memory.takeError()))
    return nullptr;
  auto process = SelfExecutorProcessControl::Create(nullptr, nullptr, std::move(*memory));
  if (!error.check(process.takeError()))
    return nullptr;
  auto self = std::make_unique<RtJit>(std::move(*process));
  auto unwinding = EHFrameRegistrationPlugin::Create(self->session);
  if (!error.check(unwinding.takeError()))
    return nullptr;
  self->linker.addPlugin(std::move(*unwinding));
  Error failure = Error::success();
  self->linker.addPlugin(std::make_shared<ELFDebugObjectPlugin>(self->session, /*RequireDebugSections=*/false,
                                                                /*AutoRegisterCode=*/true, failure));
  return error.check(std::move(failure)) ? self.release() : nullptr;
}

void rt_jit_dispose(RtJit *self) { delete self; }

bool rt_jit_define(RtJit *self, RtText name, size_t address, RtSink error) {
  SymbolMap symbol{{self->session.intern(name.ref()), {ExecutorAddr(address), JITSymbolFlags::Exported}}};
  return self->check(self->image.define(absoluteSymbols(std::move(symbol))), error);
}

// The name and the bytes are borrowed until `rt_jit_link` returns, or else until the JIT is disposed of.
bool rt_jit_add_object(RtJit *self, RtText name, RtText bytes, RtSink error) {
  auto object = MemoryBuffer::getMemBuffer(bytes.ref(), name.ref(), /*RequiresNullTerminator=*/false);
  auto interface = getObjectFileInterface(self->session, *object);
  if (!error.check(interface.takeError()))
    return false;
  // Asking for this symbol links the object, even if it defines no other.
  if (!interface->InitSymbol)
    addInitSymbol(*interface, self->session, name.ref());
  self->unlinked.add(interface->InitSymbol, SymbolLookupFlags::WeaklyReferencedSymbol);
  return self->check(self->linker.add(self->image, std::move(object), std::move(*interface)), error);
}

bool rt_jit_link(RtJit *self, RtObserver observer, RtSink error) {
  self->surveyor->observer = observer;
  return self->check(self->session.lookup(self->everywhere(), std::exchange(self->unlinked, {})).takeError(), error);
}

void *rt_jit_lookup(RtJit *self, RtText name) {
  auto symbol = expectedToOptional(self->session.lookup(self->everywhere(), self->session.intern(name.ref())));
  return symbol ? symbol->getAddress().toPtr<void *>() : nullptr;
}

// Calls the initialiser of one of MLIR's runtime libraries, and passes on the symbols that it offers.
void rt_start_plugin(void (*start)(StringMap<void *> &), void *state, void (*offer)(void *, RtText, void *)) {
  StringMap<void *> symbols;
  start(symbols);
  for (const auto &symbol : symbols)
    offer(state, text(symbol.getKey()), symbol.getValue());
}

void rt_forget_being_a_program(LLVMModuleRef module) {
  for (GlobalValue &symbol : unwrap(module)->global_values())
    symbol.setDSOLocal(symbol.isImplicitDSOLocal());
  unwrap(module)->setModuleFlag(Module::Max, "PIE Level", uint32_t(PIELevel::Default));
}

void rt_machine_emulate_thread_locals(TargetMachine *machine) { machine->Options.EmulatedTLS = true; }
}
