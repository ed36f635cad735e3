// Keeps LLVM's printer linear on the jump tables of interpreters.
//
// For each `blockaddress` of an unnamed block in a global, the printer numbers the module and that function afresh. So
// while the globals are printed, such a block has its number in a name, and this stream writes the number alone.
#pragma once

#include "llvm/IR/AssemblyAnnotationWriter.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ValueSymbolTable.h"
#include "llvm/Support/FormattedStream.h"

class BlockLabels final : public llvm::raw_ostream, public llvm::AssemblyAnnotationWriter {
  // The start of a name, and how a `blockaddress` prints that. No string can hold the bare quote.
  static constexpr llvm::StringLiteral Name = "\1block ", Printed = ", %\"\\01block ";

  llvm::raw_ostream &out;
  std::vector<llvm::BasicBlock *> named;
  // Text that may end inside a name.
  std::string held;

  void nameBlocks(llvm::Function &function) {
    auto isUnnamed = [](llvm::Value &value) { return !value.hasName() && !value.getType()->isVoidTy(); };
    size_t number = llvm::count_if(function.args(), isUnnamed);
    for (llvm::BasicBlock &block : function) {
      size_t own = number;
      number += isUnnamed(block) + llvm::count_if(block, isUnnamed);
      if (block.hasName() || !block.hasAddressTaken())
        continue;
      std::string name = (Name + llvm::Twine(own)).str();
      if (!function.getValueSymbolTable()->lookup(name)) {
        block.setName(name);
        named.push_back(&block);
      }
    }
  }

  void write_impl(const char *data, size_t size) override {
    if (named.empty())
      return void(out.write(data, size));
    llvm::StringRef rest = held.append(data, size);
    size_t start, end;
    while ((start = rest.find(Printed)) != rest.npos && (end = rest.find('"', start + Printed.size())) != rest.npos) {
      out << rest.take_front(start) << ", %" << rest.slice(start + Printed.size(), end);
      rest = rest.drop_front(end + 1);
    }
    size_t safe = std::min(start, rest.size() - std::min(rest.size(), Printed.size()));
    out << rest.take_front(safe);
    held = rest.drop_front(safe).str();
  }

  uint64_t current_pos() const override { return out.tell(); }
  size_t preferred_buffer_size() const override { return 128 << 10; }

  // The first function ends the globals.
  void emitFunctionAnnot(const llvm::Function *, llvm::formatted_raw_ostream &stream) override {
    if (named.empty())
      return;
    stream.flush();
    out << held;
    for (llvm::BasicBlock *block : std::exchange(named, {}))
      block->setName("");
  }

public:
  BlockLabels(llvm::Module &module, llvm::raw_ostream &out) : out(out) {
    for (llvm::Function &function : module)
      if (llvm::any_of(function, std::mem_fn(&llvm::BasicBlock::hasAddressTaken)))
        nameBlocks(function);
  }
  ~BlockLabels() override { flush(); }
};
