// Reading and writing LLVM's text and bitcode.

#include "native.h"

#include "llvm/AsmParser/Parser.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ModuleSummaryIndex.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/SourceMgr.h"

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

// On failure, `offset` is the byte to blame, if there is one.
LLVMModuleRef rt_read_text(LLVMContextRef context, RtText name, RtText text, size_t *offset, RtSink error) {
  keepDebugInfo();
  // The lexer needs a NUL after the text.
  std::unique_ptr<MemoryBuffer> buffer = MemoryBuffer::getMemBufferCopy(text.ref(), name.ref());
  SMDiagnostic diagnostic;
  auto [module, index] = parseAssemblyWithIndex(*buffer, diagnostic, *unwrap(context));
  if (module) {
    holdSummary(*module, *index);
  } else {
    error << diagnostic.getMessage();
    if (diagnostic.getLoc().isValid())
      *offset = diagnostic.getLoc().getPointer() - buffer->getBufferStart();
  }
  return wrap(module.release());
}

LLVMModuleRef rt_read_bitcode(LLVMContextRef context, RtText name, RtText bytes, RtSink error) {
  keepDebugInfo();
  MemoryBufferRef buffer(bytes.ref(), name.ref());
  auto module = parseBitcodeFile(buffer, *unwrap(context));
  if (!error.check(module.takeError()))
    return nullptr;
  if (auto index = hasNoCode(**module) ? expectedToOptional(getModuleSummaryIndex(buffer)) : std::nullopt)
    holdSummary(**module, **index);
  return wrap(module->release());
}

void rt_bitcode_producer(RtText bytes, RtSink out) {
  if (auto producer = expectedToOptional(getBitcodeProducerString(MemoryBufferRef(bytes.ref(), ""))))
    out << *producer;
}

void rt_write_text(LLVMModuleRef module, RtSink out) {
  RtStream stream(out);
  auto index = takeSummary(*unwrap(module));
  unwrap(module)->print(stream, nullptr);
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
