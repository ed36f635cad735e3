// Metadata, attachments and debug records. The fields of each class of node are in nodes.cpp.

#include "shim.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

using namespace llvm;
using namespace rt;

namespace rt {

enum class MetadataKind : uint8_t { String, Value, ArgList, Node };

struct MetadataParts {
  Bytes text;
  Value *value;
  Slice<Metadata *> operands;
  MetadataKind kind;
  uint8_t node_class; // From the tuple on, in the order of Metadata.def.
  bool distinct;
};
RT_LAYOUT(MetadataParts, 48, RT_AT(text, 0), RT_AT(value, 16), RT_AT(operands, 24), RT_AT(kind, 40),
          RT_AT(node_class, 41), RT_AT(distinct, 42));

struct Location {
  Metadata *scope, *inlined_at;
  uint64_t atom_group;
  uint32_t line, column;
  uint8_t atom_rank;
  bool implicit, distinct;
};
RT_LAYOUT(Location, 40, RT_AT(scope, 0), RT_AT(inlined_at, 8), RT_AT(atom_group, 16), RT_AT(line, 24),
          RT_AT(column, 28), RT_AT(atom_rank, 32), RT_AT(implicit, 33), RT_AT(distinct, 34));

struct Attachment {
  Metadata *node;
  uint32_t kind;
};
RT_LAYOUT(Attachment, 16, RT_AT(node, 0), RT_AT(kind, 8));

enum class RecordKind : uint8_t { Declare, Value, Assign, DeclareValue, Label };

// `subject` is the variable or the label.
struct Record {
  Metadata *location, *subject, *value, *expression, *id, *address, *address_expression;
  RecordKind kind;
};
RT_LAYOUT(Record, 64, RT_AT(location, 0), RT_AT(subject, 8), RT_AT(value, 16), RT_AT(expression, 24), RT_AT(id, 32),
          RT_AT(address, 40), RT_AT(address_expression, 48), RT_AT(kind, 56));

// Holds nodes that uniquing may replace.
using NodeTable = std::vector<TrackingMDRef>;

} // namespace rt

static_assert(sizeof(MDOperand) == sizeof(Metadata *));
static_assert(uint8_t(DbgVariableRecord::LocationType::DeclareValue) == uint8_t(RecordKind::DeclareValue));

template <typename T> static Slice<Metadata *> asMetadata(ArrayRef<T> items) {
  return {reinterpret_cast<Metadata *const *>(items.data()), items.size()};
}

static MDNode *node(Metadata *metadata) { return dyn_cast_or_null<MDNode>(metadata); }

extern "C" {

MetadataParts rt_metadata_parts(Metadata *metadata) {
  if (auto *string = dyn_cast<MDString>(metadata))
    return {bytes(string->getString()), nullptr, {}, MetadataKind::String, 0, false};
  if (auto *value = dyn_cast<ValueAsMetadata>(metadata))
    return {{}, value->getValue(), {}, MetadataKind::Value, 0, false};
  if (auto *list = dyn_cast<DIArgList>(metadata))
    return {{}, nullptr, asMetadata(list->getArgs()), MetadataKind::ArgList, 0, false};
  auto *node = cast<MDNode>(metadata);
  uint8_t nodeClass = node->getMetadataID() - Metadata::MDTupleKind;
  return {{}, nullptr, asMetadata(node->operands()), MetadataKind::Node, nodeClass, node->isDistinct()};
}

Location rt_location(Metadata *metadata) {
  auto *at = dyn_cast<DILocation>(metadata);
  if (!at)
    return {};
  return {at->getRawScope(), at->getRawInlinedAt(), at->getAtomGroup(),   at->getLine(),
          at->getColumn(),   at->getAtomRank(),     at->isImplicitCode(), at->isDistinct()};
}

Metadata *rt_make_location(LLVMContext &context, const Location &at) {
  if (at.distinct)
    return DILocation::getDistinct(context, at.line, at.column, at.scope, at.inlined_at, at.implicit, at.atom_group,
                                   at.atom_rank);
  return DILocation::get(context, at.line, at.column, at.scope, at.inlined_at, at.implicit, at.atom_group, at.atom_rank);
}

// The C API would turn `!{i32 1}` into the bare constant.
Metadata *rt_wrapped_metadata(Value *value) {
  auto *wrapper = dyn_cast<MetadataAsValue>(value);
  return wrapper ? wrapper->getMetadata() : nullptr;
}

Metadata *rt_make_arg_list(LLVMContext &context, Slice<Value *> values) {
  SmallVector<ValueAsMetadata *, 4> args;
  for (Value *value : values) {
    if (isa<MetadataAsValue>(value))
      return nullptr;
    args.push_back(ValueAsMetadata::get(value));
  }
  return DIArgList::get(context, args);
}

void rt_set_node_operand(Metadata *metadata, uint32_t index, Metadata *operand) {
  if (MDNode *target = node(metadata); target && target->isDistinct() && index < target->getNumOperands())
    target->replaceOperandWith(index, operand);
}

NodeTable *rt_node_table_new(size_t len) { return new NodeTable(len); }

void rt_node_table_free(NodeTable *table) {
  for (Metadata *entry : *table)
    if (node(entry) && node(entry)->isTemporary())
      MDNode::deleteTemporary(node(entry));
  delete table;
}

Metadata *rt_node_table_get(NodeTable &table, size_t index) { return table[index]; }

// Stands for a node that is part of its own operands, until `rt_node_table_set` gives the real one.
Metadata *rt_node_table_reserve(NodeTable &table, size_t index, LLVMContext &context) {
  if (!table[index])
    table[index].reset(MDTuple::getTemporary(context, {}).release());
  return table[index];
}

void rt_node_table_set(NodeTable &table, size_t index, Metadata *metadata) {
  MDNode *old = node(table[index]);
  table[index].reset(metadata);
  if (old && old->isTemporary())
    TempMDNode(old)->replaceAllUsesWith(metadata);
}

// Call it when no stand-in is left among the node's operands, however deep.
void rt_node_table_resolve(NodeTable &table, size_t index) {
  if (MDNode *entry = node(table[index]); entry && !entry->isTemporary())
    entry->resolveCycles();
}

void rt_attachments(Value *value, Out<Attachment> &out) {
  SmallVector<std::pair<unsigned, MDNode *>, 4> all;
  if (auto *instruction = dyn_cast<Instruction>(value))
    instruction->getAllMetadataOtherThanDebugLoc(all);
  else if (auto *object = dyn_cast<GlobalObject>(value))
    object->getAllMetadata(all);
  for (auto [kind, attached] : all)
    out.push({attached, kind});
}

// False if the node cannot be attached there.
bool rt_attach(Value *value, const Attachment &attachment) {
  MDNode *attached = node(attachment.node);
  if (auto *object = dyn_cast<GlobalObject>(value); object && attached) {
    object->addMetadata(attachment.kind, *attached);
    return true;
  }
  if (!attached || !isa<Instruction>(value) || attachment.kind == LLVMContext::MD_dbg ||
      (attachment.kind == LLVMContext::MD_DIAssignID && !isa<DIAssignID>(attached)))
    return false;
  cast<Instruction>(value)->setMetadata(attachment.kind, attached);
  return true;
}

void rt_metadata_kinds(LLVMContext &context, Out<Bytes> &out) {
  SmallVector<StringRef, 64> names;
  context.getMDKindNames(names);
  for (StringRef name : names)
    out.push(bytes(name));
}

uint32_t rt_fixed_metadata_kinds() {
  return 0
#define LLVM_FIXED_MD_KIND(ENUM, NAME, VALUE) +1
#include <llvm/IR/FixedMetadataKinds.def>
      ;
}

void rt_named_metadata(Module &module, Out<Bytes> &out) {
  for (NamedMDNode &named : module.named_metadata())
    out.push(bytes(named.getName()));
}

void rt_named_metadata_nodes(Module &module, Bytes name, Out<Metadata *> &out) {
  if (NamedMDNode *named = module.getNamedMetadata(text(name)))
    for (MDNode *operand : named->operands())
      out.push(operand);
}

void rt_add_named_metadata(Module &module, Bytes name, Slice<Metadata *> nodes) {
  NamedMDNode *named = module.getOrInsertNamedMetadata(text(name));
  for (Metadata *operand : nodes)
    if (node(operand))
      named->addOperand(node(operand));
}

// The records that come before an instruction.
void rt_records(Value *value, Out<Record> &out) {
  auto *instruction = dyn_cast<Instruction>(value);
  if (!instruction)
    return;
  for (DbgRecord &any : instruction->getDbgRecordRange()) {
    Record record{};
    record.location = any.getDebugLoc().getAsMDNode();
    if (auto *variable = dyn_cast<DbgVariableRecord>(&any)) {
      record.kind = RecordKind(variable->getType());
      record.subject = variable->getRawVariable();
      record.value = variable->getRawLocation();
      record.expression = variable->getRawExpression();
      if (variable->isDbgAssign()) {
        record.id = variable->getRawAssignID();
        record.address = variable->getRawAddress();
        record.address_expression = variable->getRawAddressExpression();
      }
    } else {
      record.kind = RecordKind::Label;
      record.subject = cast<DbgLabelRecord>(any).getRawLabel();
    }
    out.push(record);
  }
}

// Puts a record after those that come before an instruction. False if a part is missing or of the wrong class.
bool rt_add_record(Value *before, const Record &parts) {
  auto *instruction = dyn_cast<Instruction>(before);
  bool isLabel = parts.kind == RecordKind::Label;
  bool fits = isLabel ? isa_and_nonnull<DILabel>(parts.subject)
                      : parts.value && isa_and_nonnull<DILocalVariable>(parts.subject) &&
                            isa_and_nonnull<DIExpression>(parts.expression);
  if (parts.kind == RecordKind::Assign)
    fits &= parts.address && isa_and_nonnull<DIAssignID>(parts.id) && isa_and_nonnull<DIExpression>(parts.address_expression);
  if (!fits || !instruction || !isa_and_nonnull<DILocation>(parts.location))
    return false;
  DbgRecord *record;
  if (isLabel)
    record = DbgLabelRecord::createUnresolvedDbgLabelRecord(node(parts.subject), node(parts.location));
  else
    record = DbgVariableRecord::createUnresolvedDbgVariableRecord(
        DbgVariableRecord::LocationType(parts.kind), parts.value, node(parts.subject), node(parts.expression),
        node(parts.id), parts.address, node(parts.address_expression), node(parts.location));
  instruction->getParent()->insertDbgRecordBefore(record, instruction->getIterator());
  return true;
}
}
