// The scalars of each class of metadata node, and its constructor.
//
// Scalars come in the order of src/ir/metadata/class.rs, and operands by LLVM's index. An optional scalar is one more
// than its value, or zero.

#include "shim.h"

#include <llvm/IR/DebugInfoMetadata.h>

using namespace llvm;
using namespace rt;

namespace rt {

struct NodeParts {
  Slice<Metadata *> operands;
  Slice<uint64_t> scalars;
  Slice<Words> wide;
  uint8_t node_class;
  bool distinct;
};
RT_LAYOUT(NodeParts, 56, RT_AT(operands, 0), RT_AT(scalars, 16), RT_AT(wide, 32), RT_AT(node_class, 48),
          RT_AT(distinct, 49));

} // namespace rt

static_assert(Metadata::DIFixedPointTypeKind - Metadata::MDTupleKind == 32, "class.rs lists the classes");

template <typename T> static uint64_t packed(std::optional<T> value) { return value ? uint64_t(*value) + 1 : 0; }

template <typename T = unsigned> static std::optional<T> unpacked(uint64_t value) {
  return value ? std::optional<T>(T(unsigned(value - 1))) : std::nullopt;
}

template <typename... Scalars> static void pushAll(Out<uint64_t> &out, Scalars... scalars) {
  (out.push(uint64_t(scalars)), ...);
}

extern "C" {

void rt_node_scalars(Metadata *metadata, Out<uint64_t> &out) {
#define SCALARS(CLASS, ...)                                                                                            \
  case Metadata::CLASS##Kind: {                                                                                        \
    auto *n = cast<CLASS>(metadata);                                                                                   \
    return pushAll(out, __VA_ARGS__);                                                                                  \
  }
  switch (metadata->getMetadataID()) {
    SCALARS(DILocation, n->getLine(), n->getColumn(), n->isImplicitCode(), n->getAtomGroup(), n->getAtomRank())
    SCALARS(GenericDINode, n->getTag())
    SCALARS(DIEnumerator, n->isUnsigned())
    SCALARS(DIBasicType, n->getTag(), n->getAlignInBits(), n->getEncoding(), n->getNumExtraInhabitants(),
            n->getDataSizeInBits(), n->getFlags())
    SCALARS(DIDerivedType, n->getTag(), n->getLine(), n->getAlignInBits(), n->getFlags(),
            packed(n->getDWARFAddressSpace()), n->getPtrAuthData() ? uint64_t(n->getPtrAuthData()->RawData) + 1 : 0)
    SCALARS(DICompositeType, n->getTag(), n->getLine(), n->getAlignInBits(), n->getNumExtraInhabitants(), n->getFlags(),
            n->getRuntimeLang(), packed(n->getEnumKind()))
    SCALARS(DISubroutineType, n->getFlags(), n->getCC())
    SCALARS(DIFile, n->getRawChecksum() ? n->getRawChecksum()->Kind : 0)
    SCALARS(DISubprogram, n->getLine(), n->getScopeLine(), n->getVirtualIndex(), int64_t(n->getThisAdjustment()),
            n->getFlags(), n->getSPFlags(), n->getKeyInstructionsEnabled())
    SCALARS(DILexicalBlock, n->getLine(), n->getColumn())
    SCALARS(DILexicalBlockFile, n->getDiscriminator())
    SCALARS(DINamespace, n->getExportSymbols())
    SCALARS(DIModule, n->getLineNo(), n->getIsDecl())
    SCALARS(DITemplateTypeParameter, n->isDefault())
    SCALARS(DITemplateValueParameter, n->getTag(), n->isDefault())
    SCALARS(DIGlobalVariable, n->getLine(), n->isLocalToUnit(), n->isDefinition(), n->getAlignInBits())
    SCALARS(DILocalVariable, n->getArg(), n->getLine(), n->getFlags(), n->getAlignInBits())
    SCALARS(DILabel, n->getLine(), n->getColumn(), n->isArtificial(), packed(n->getCoroSuspendIdx()))
    SCALARS(DIObjCProperty, n->getLine(), n->getAttributes())
    SCALARS(DIImportedEntity, n->getTag(), n->getLine())
    SCALARS(DIMacro, n->getMacinfoType(), n->getLine())
    SCALARS(DIMacroFile, n->getMacinfoType(), n->getLine())
    SCALARS(DICommonBlock, n->getLineNo())
    SCALARS(DIStringType, n->getTag(), n->getAlignInBits(), n->getEncoding())
    SCALARS(DISubrangeType, n->getLine(), n->getAlignInBits(), n->getFlags())
    SCALARS(DIFixedPointType, n->getTag(), n->getAlignInBits(), n->getEncoding(), n->getFlags(), n->getKind(),
            int64_t(n->getFactorRaw()))
  case Metadata::DICompileUnitKind: {
    auto *n = cast<DICompileUnit>(metadata);
    DISourceLanguageName language = n->getSourceLanguage();
    if (language.hasVersionedName())
      pushAll(out, 0, language.getName() + 1, language.getVersion());
    else
      pushAll(out, language.getName(), 0, 0);
    return pushAll(out, n->isOptimized(), n->getRuntimeVersion(), n->getEmissionKind(), n->getDWOId(),
                   n->getSplitDebugInlining(), n->getDebugInfoForProfiling(), n->getNameTableKind(),
                   n->getRangesBaseAddress());
  }
  case Metadata::DIExpressionKind:
    for (uint64_t element : cast<DIExpression>(metadata)->getElements())
      out.push(element);
  }
}

void rt_node_wide_scalars(Metadata *metadata, Out<Words> &out) {
  if (auto *enumerator = dyn_cast<DIEnumerator>(metadata)) {
    out.push(words(enumerator->getValue()));
  } else if (auto *type = dyn_cast<DIFixedPointType>(metadata)) {
    out.push(words(type->getNumeratorRaw()));
    out.push(words(type->getDenominatorRaw()));
  }
}

// Null for a class that must be distinct, if the parts say that it is not.
Metadata *rt_make_node(LLVMContext &context, const NodeParts &parts) {
  const Slice<Metadata *> &o = parts.operands;
  const Slice<uint64_t> &s = parts.scalars;
  auto string = [&](size_t at) { return dyn_cast_or_null<MDString>(o[at]); };
  auto flags = [&](size_t at) { return DINode::DIFlags(s[at]); };
  auto wide = [&](size_t at) { return parts.wide[at].width ? parts.wide[at].value() : APInt(); };
#define MAKE(CLASS, ...)                                                                                               \
  case Metadata::CLASS##Kind:                                                                                          \
    return parts.distinct ? CLASS::getDistinct(context, __VA_ARGS__) : CLASS::get(context, __VA_ARGS__);
  switch (parts.node_class + Metadata::MDTupleKind) {
    MAKE(MDTuple, o.ref())
    MAKE(DILocation, s[0], s[1], o[0], o[1], s[2], s[3], s[4])
    MAKE(DIExpression, s.ref())
    MAKE(DIGlobalVariableExpression, o[0], o[1])
    MAKE(GenericDINode, s[0], string(0), o.ref().drop_front(o.len != 0))
    MAKE(DISubrange, o[0], o[1], o[2], o[3])
    MAKE(DIEnumerator, wide(0), s[0], string(0))
    MAKE(DIBasicType, s[0], string(2), o[3], s[1], s[2], s[3], s[4], flags(5))
    MAKE(DIDerivedType, s[0], string(2), o[0], s[1], o[1], o[5], o[3], s[2], o[4], unpacked(s[4]),
         unpacked<DIDerivedType::PtrAuthData>(s[5]), flags(3), o[6], o[7])
    MAKE(DICompositeType, s[0], string(2), o[0], s[1], o[1], o[5], o[3], s[2], o[4], flags(4), o[6], s[5],
         unpacked(s[6]), o[7], o[8], string(9), o[10], o[11], o[12], o[13], o[14], o[15], o[16], s[3], o[17])
    MAKE(DISubroutineType, flags(0), s[1], o[5])
    MAKE(DIFile, string(0), string(1),
         s[0] && string(2) ? std::optional(DIFile::ChecksumInfo(DIFile::ChecksumKind(s[0]), string(2))) : std::nullopt,
         string(3))
    MAKE(DISubprogram, o[1], string(2), string(3), o[0], s[0], o[4], s[1], o[8], s[2], s[3], flags(4),
         DISubprogram::DISPFlags(s[5]), o[5], o[9], o[6], o[7], o[10], o[11], string(12), s[6])
    MAKE(DILexicalBlock, o[1], o[0], s[0], s[1])
    MAKE(DILexicalBlockFile, o[1], o[0], s[0])
    MAKE(DINamespace, o[1], string(2), s[0])
    MAKE(DIModule, o[0], o[1], string(2), string(3), string(4), string(5), s[0], s[1])
    MAKE(DITemplateTypeParameter, string(0), o[1], s[0])
    MAKE(DITemplateValueParameter, s[0], string(0), o[1], s[1], o[2])
    MAKE(DIGlobalVariable, o[0], string(1), string(5), o[2], s[0], o[3], s[1], s[2], o[6], o[7], s[3], o[8])
    MAKE(DILocalVariable, o[0], string(1), o[2], s[1], o[3], s[0], flags(2), s[3], o[4])
    MAKE(DILabel, o[0], string(1), o[2], s[0], s[1], s[2], unpacked(s[3]))
    MAKE(DIObjCProperty, string(0), o[1], s[0], string(2), string(3), s[1], o[4])
    MAKE(DIImportedEntity, s[0], o[0], o[1], o[3], s[1], string(2), o[4])
    MAKE(DIMacro, s[0], s[1], string(0), string(1))
    MAKE(DIMacroFile, s[0], s[1], o[0], o[1])
    MAKE(DICommonBlock, o[0], o[1], string(2), o[3], s[0])
    MAKE(DIStringType, s[0], string(2), o[5], o[6], o[7], o[3], s[1], s[2])
    MAKE(DIGenericSubrange, o[0], o[1], o[2], o[3])
    MAKE(DISubrangeType, string(2), o[0], s[0], o[1], o[3], s[1], flags(2), o[5], o[6], o[7], o[8], o[9])
    MAKE(DIFixedPointType, s[0], string(2), o[3], s[1], s[2], flags(3), s[4], s[5], wide(0), wide(1))
  case Metadata::DIAssignIDKind:
    return parts.distinct ? DIAssignID::getDistinct(context) : nullptr;
  case Metadata::DICompileUnitKind:
    if (!parts.distinct)
      return nullptr;
    return DICompileUnit::getDistinct(context, s[1] ? DISourceLanguageName(s[1] - 1, s[2]) : DISourceLanguageName(s[0]),
                                      o[0], string(1), s[3], string(2), s[4], string(3), s[5], o[4], o[5], o[6], o[7],
                                      o[8], s[6], s[7], s[8], s[9], s[10], string(9), string(10));
  default:
    return nullptr;
  }
}
}
