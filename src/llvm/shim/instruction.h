// The parts of an instruction or constant expression, which are the same for reading one and for making one.
#pragma once

#include "shim.h"

#include <llvm/IR/Instructions.h>

namespace rt {

static_assert(llvm::Instruction::PHI == 56 && llvm::Instruction::OtherOpsEnd == 69, "src/llvm/tables.rs lists the opcodes");

// The bits of `ir::Flags`.
enum Flags : uint32_t {
  NoNaNs = 1 << 0,
  NoInfs = 1 << 1,
  NoSignedZeros = 1 << 2,
  Reciprocal = 1 << 3,
  Contract = 1 << 4,
  Approximate = 1 << 5,
  Reassociate = 1 << 6,
  Nsw = 1 << 7,
  Nuw = 1 << 8,
  Exact = 1 << 9,
  Disjoint = 1 << 10,
  NonNeg = 1 << 11,
  SameSign = 1 << 12,
  Nusw = 1 << 13,
  InBounds = 1 << 14,
};

enum Marks : uint8_t { Volatile = 1, Weak = 2, InAlloca = 4, SwiftError = 8, Cleanup = 16, Unwinds = 32 };

// What an instruction holds besides its operands, type and flags. The numbers are those of LLVM's enumerations.
struct Details {
  llvm::Type *type; // What it allocates, indexes or calls.
  llvm::AttributeList attributes;
  uint16_t variant; // A predicate, an atomic operation or a calling convention.
  uint8_t opcode;
  uint8_t alignment; // One more than the logarithm, or zero for the data layout's.
  uint8_t ordering, failure_ordering, sync_scope, tail, marks;
};
RT_LAYOUT(Details, 32, RT_AT(type, 0), RT_AT(attributes, 8), RT_AT(variant, 16), RT_AT(opcode, 18),
          RT_AT(alignment, 19), RT_AT(ordering, 20), RT_AT(failure_ordering, 21), RT_AT(sync_scope, 22),
          RT_AT(tail, 23), RT_AT(marks, 24));

struct Bundle {
  Bytes tag;
  uint32_t len;
};
RT_LAYOUT(Bundle, 24, RT_AT(tag, 0), RT_AT(len, 16));

// Operands are in LLVM's order, so a callee or a parent pad is last, but successors are apart and a switch's case
// values follow its condition.
struct Parts {
  Details details;
  llvm::Type *type;
  Slice<llvm::Value *> operands;
  Slice<llvm::BasicBlock *> successors;
  Slice<int32_t> numbers; // A mask, or an aggregate's indices.
  Slice<Bundle> bundles;
  uint32_t flags;
};
RT_LAYOUT(Parts, 112, RT_AT(details, 0), RT_AT(type, 32), RT_AT(operands, 40), RT_AT(successors, 56),
          RT_AT(numbers, 72), RT_AT(bundles, 88), RT_AT(flags, 104));

inline llvm::GEPNoWrapFlags gepFlags(uint32_t flags) {
  using llvm::GEPNoWrapFlags;
  return (flags & InBounds ? GEPNoWrapFlags::inBounds() : GEPNoWrapFlags::none()) |
         (flags & Nusw ? GEPNoWrapFlags::noUnsignedSignedWrap() : GEPNoWrapFlags::none()) |
         (flags & Nuw ? GEPNoWrapFlags::noUnsignedWrap() : GEPNoWrapFlags::none());
}

// An instruction in no block, or null if the parts do not make one.
llvm::Instruction *makeInstruction(const llvm::Module &module, const Parts &parts);

} // namespace rt
