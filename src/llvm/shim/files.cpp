// Reading, linking and writing LLVM's modules.

#include "labels.h"
#include "native.h"

#include "llvm/AsmParser/Parser.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ModuleSummaryIndex.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Pass.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Transforms/IPO/Internalize.h"

using namespace llvm;

// The readers would otherwise verify the module, abort if it is invalid, and strip debug info that they dislike.
static void keepDebugInfo() {
  [[maybe_unused]] static const bool done = [] {
    cl::Option *option = cl::getRegisteredOptions().lookup("disable-auto-upgrade-debug-info");
    return option && !option->getNumOccurrences() && option->addOccurrence(0, option->ArgStr, "true");
  }();
}

// A ThinLTO summary describes code, so it is not kept beside any. A file with no functions or variables is nothing but
// its summary, which LLVM's module has no place for. Between reading and writing, named metadata holds its entries.
static constexpr StringLiteral Summary = "rt.summary";

static bool hasNoCode(const Module &module) { return module.empty() && module.global_empty(); }

static void holdSummary(Module &module, const ModuleSummaryIndex &index) {
  if (!hasNoCode(module) || (index.begin() == index.end() && !index.getFlags()))
    return;
  std::string text;
  raw_string_ostream stream(text);
  index.print(stream);
  SmallVector<Metadata *> entries;
  for (StringRef line : split(text, '\n'))
    if (!line.empty())
      entries.push_back(MDString::get(module.getContext(), line));
  module.getOrInsertNamedMetadata(Summary)->addOperand(MDTuple::get(module.getContext(), entries));
}

// Null, with the module unchanged, unless it holds a summary that LLVM can read.
static std::unique_ptr<ModuleSummaryIndex> takeSummary(Module &module) {
  NamedMDNode *named = module.getNamedMetadata(Summary);
  if (!named || named->getNumOperands() != 1 || !hasNoCode(module))
    return nullptr;
  std::string text;
  for (const MDOperand &operand : named->getOperand(0)->operands())
    if (auto *entry = dyn_cast_or_null<MDString>(operand))
      text += (entry->getString() + "\n").str();
  SMDiagnostic ignored;
  std::unique_ptr<ModuleSummaryIndex> index = parseSummaryIndexAssemblyString(text, ignored);
  if (index)
    named->eraseFromParent();
  return index;
}

extern "C" {

// On failure, `offset` is the byte to blame, if there is one. A text with no layout is read with that of the first
// triple that is not empty: `forced`, its own, `fallback`. The module does not keep it.
LLVMModuleRef rt_read_text(LLVMContextRef context, RtText name, RtText text, RtText forced, RtText fallback,
                           size_t *offset, RtSink error) {
  keepDebugInfo();
  // The lexer needs a NUL after the text.
  std::unique_ptr<MemoryBuffer> buffer = MemoryBuffer::getMemBufferCopy(text.ref(), name.ref());
  auto module = std::make_unique<Module>(name.ref(), *unwrap(context));
  ModuleSummaryIndex index(/*HaveGVs=*/true);
  SMDiagnostic diagnostic;
  bool isImplied = false;
  auto implyLayout = [&](StringRef own, StringRef layout) -> std::optional<std::string> {
    for (StringRef triple : {forced.ref(), own, fallback.ref()})
      if ((isImplied = layout.empty() && !triple.empty()))
        return Triple(Triple::normalize(triple)).computeDataLayout();
    return std::nullopt;
  };
  if (parseAssemblyInto(*buffer, module.get(), &index, diagnostic, nullptr, implyLayout)) {
    error << diagnostic.getMessage();
    if (diagnostic.getLoc().isValid())
      *offset = diagnostic.getLoc().getPointer() - buffer->getBufferStart();
    return nullptr;
  }
  if (isImplied)
    module->setDataLayout("");
  holdSummary(*module, index);
  return wrap(module.release());
}

// Zero if the file is damaged.
size_t rt_bitcode_module_count(RtText bytes) {
  auto modules = expectedToOptional(getBitcodeModuleList(MemoryBufferRef(bytes.ref(), "")));
  return modules ? modules->size() : 0;
}

// A lazy module reads each function from `bytes` when the linker asks for it.
LLVMModuleRef rt_read_bitcode(LLVMContextRef context, RtText name, RtText bytes, size_t position, bool lazy,
                              RtSink error) {
  keepDebugInfo();
  auto modules = getBitcodeModuleList(MemoryBufferRef(bytes.ref(), name.ref()));
  if (!error.check(modules.takeError()))
    return nullptr;
  if (position >= modules->size()) {
    error << "it has no module";
    return nullptr;
  }
  BitcodeModule &stored = (*modules)[position];
  auto module = lazy ? stored.getLazyModule(*unwrap(context), false, false) : stored.parseModule(*unwrap(context));
  if (!error.check(module.takeError()))
    return nullptr;
  if (auto index = !lazy && hasNoCode(**module) ? expectedToOptional(stored.getSummary()) : std::nullopt)
    holdSummary(**module, **index);
  return wrap(module->release());
}

bool rt_read_function(Value *symbol) {
  auto *function = dyn_cast<Function>(symbol);
  return !function || !errorToBool(function->materialize());
}

// Frees a function's instructions. Its blocks stay, since their addresses may be taken. So does one instruction with a
// TBAA tag, which the reader removes if it later strips the module of those.
void rt_shed_function(Value *symbol) {
  auto *function = dyn_cast<Function>(symbol);
  if (!function || function->empty())
    return;
  for (BasicBlock &block : *function)
    for (Instruction &instruction : block) {
      instruction.dropDbgRecords();
      instruction.dropAllReferences();
    }
  for (BasicBlock &block : *function)
    block.erase(block.begin(), block.end());
  LLVMContext &context = function->getContext();
  (new UnreachableInst(context, &function->front()))->setMetadata(LLVMContext::MD_tbaa, MDTuple::get(context, {}));
}

// Reads what follows the functions, all of which have been shed. False if that fails, or would have changed them.
bool rt_finish_reading(Module *module) {
  auto lostTag = [](Function &it) { return !it.empty() && !it.front().front().hasMetadata(LLVMContext::MD_tbaa); };
  return !module->getNamedMetadata("nvvm.annotations") && none_of(*module, lostTag) &&
         !errorToBool(module->materializeAll());
}

// Reads, verifies and sheds each function, then verifies the rest. Only as a pass does the verifier remember the
// metadata that it has seen, and then it tells only `errs()`. So that stream is pointed at nothing, for good, and its
// position is watched.
bool rt_verify_lazily(Module *module) {
  std::error_code failure;
  raw_fd_ostream *said = new (&errs()) raw_fd_ostream("/dev/null", failure, sys::fs::CD_OpenExisting);
  if (failure)
    return false;
  uint64_t start = said->tell();
  legacy::FunctionPassManager passes(module);
  passes.add(createVerifierPass(/*FatalErrors=*/false));
  passes.doInitialization();
  for (Function &function : *module) {
    if (!rt_read_function(&function))
      return false;
    if (!function.isDeclaration())
      passes.run(function);
    if (said->tell() != start)
      return false;
    rt_shed_function(&function);
  }
  size_t functions = module->size();
  if (!rt_finish_reading(module) || module->size() != functions)
    return false;
  passes.doFinalization();
  return said->tell() == start;
}

Linker *rt_linker_create(LLVMModuleRef into) { return new Linker(*unwrap(into)); }

void rt_linker_dispose(Linker *linker) { delete linker; }

// Consumes the module. From a library only what is needed is taken, and that becomes internal. Errors go to the
// context's handler.
bool rt_linker_add(Linker *linker, LLVMModuleRef module, bool library) {
  std::unique_ptr<Module> owned(unwrap(module));
  if (!library)
    return !linker->linkInModule(std::move(owned));
  return !linker->linkInModule(std::move(owned), Linker::LinkOnlyNeeded, [](Module &whole, const StringSet<> &taken) {
    internalizeModule(whole, [&](const GlobalValue &symbol) { return !taken.contains(symbol.getName()); });
  });
}

void rt_bitcode_producer(RtText bytes, RtSink out) {
  if (auto producer = expectedToOptional(getBitcodeProducerString(MemoryBufferRef(bytes.ref(), ""))))
    out << *producer;
}

void rt_write_text(LLVMModuleRef module, RtSink out) {
  RtStream stream(out);
  auto index = takeSummary(*unwrap(module));
  {
    BlockLabels labels(*unwrap(module), stream);
    unwrap(module)->print(labels, &labels);
  }
  if (index)
    index->print(stream);
}

void rt_write_bitcode(LLVMModuleRef module, RtSink out) {
  RtStream stream(out);
  if (auto index = takeSummary(*unwrap(module)))
    return writeIndexToFile(*index, stream);
  WriteBitcodeToFile(*unwrap(module), stream);
}
}
