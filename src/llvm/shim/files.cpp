// Reading and writing LLVM's text and bitcode.

#include "native.h"

#include "llvm/AsmParser/Parser.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Module.h"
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

extern "C" {

// On failure, `offset` is the byte to blame, if there is one.
LLVMModuleRef rt_read_text(LLVMContextRef context, RtText name, RtText text, size_t *offset, RtSink error) {
  keepDebugInfo();
  // The lexer needs a NUL after the text.
  std::unique_ptr<MemoryBuffer> buffer = MemoryBuffer::getMemBufferCopy(text.ref(), name.ref());
  SMDiagnostic diagnostic;
  std::unique_ptr<Module> module = parseAssembly(*buffer, diagnostic, *unwrap(context));
  if (!module) {
    error << diagnostic.getMessage();
    if (diagnostic.getLoc().isValid())
      *offset = diagnostic.getLoc().getPointer() - buffer->getBufferStart();
  }
  return wrap(module.release());
}

LLVMModuleRef rt_read_bitcode(LLVMContextRef context, RtText name, RtText bytes, RtSink error) {
  keepDebugInfo();
  auto module = parseBitcodeFile(MemoryBufferRef(bytes.ref(), name.ref()), *unwrap(context));
  return error.check(module.takeError()) ? wrap(module->release()) : nullptr;
}

void rt_bitcode_producer(RtText bytes, RtSink out) {
  if (auto producer = expectedToOptional(getBitcodeProducerString(MemoryBufferRef(bytes.ref(), ""))))
    out << *producer;
}

void rt_write_text(LLVMModuleRef module, RtSink out) {
  RtStream stream(out);
  unwrap(module)->print(stream, nullptr);
}

void rt_write_bitcode(LLVMModuleRef module, RtSink out) {
  RtStream stream(out);
  WriteBitcodeToFile(*unwrap(module), stream);
}
}
