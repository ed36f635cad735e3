// Attributes, their sets and their lists.

#include "shim.h"

#include <llvm/IR/Attributes.h>
#include <llvm/IR/ConstantRange.h>

using namespace llvm;
using namespace rt;

namespace rt {

enum class AttributeForm : uint8_t { Flag, Number, Type, Range, Ranges, Text };

struct AttributeParts {
  Bytes name;
  Bytes text;
  uint64_t number;
  Type *type;
  AttributeForm form;
};
RT_LAYOUT(AttributeParts, 56, RT_AT(name, 0), RT_AT(text, 16), RT_AT(number, 32), RT_AT(type, 40), RT_AT(form, 48));

} // namespace rt

// Rust passes both as plain pointers.
static_assert(std::is_trivially_copyable_v<AttributeSet> && std::is_trivially_copyable_v<AttributeList>);
static_assert(sizeof(AttributeSet) == sizeof(void *) && sizeof(AttributeList) == sizeof(void *));

static AttributeForm formOf(Attribute::AttrKind kind) {
  return Attribute::isEnumAttrKind(kind)                ? AttributeForm::Flag
         : Attribute::isIntAttrKind(kind)               ? AttributeForm::Number
         : Attribute::isTypeAttrKind(kind)              ? AttributeForm::Type
         : Attribute::isConstantRangeAttrKind(kind)     ? AttributeForm::Range
         : Attribute::isConstantRangeListAttrKind(kind) ? AttributeForm::Ranges
                                                        : AttributeForm::Text;
}

extern "C" {

AttributeForm rt_attribute_form(Bytes name) { return formOf(Attribute::getAttrKindFromName(text(name))); }

// The function's set, the result's, then each parameter's.
void rt_attribute_sets(AttributeList list, Out<AttributeSet> &out) {
  for (AttributeSet set : list)
    out.push(set);
}

void rt_attributes(AttributeSet set, Out<void *> &out) {
  for (Attribute attribute : set)
    out.push(attribute.getRawPointer());
}

AttributeParts rt_attribute_parts(void *raw) {
  Attribute attribute = Attribute::fromRawPointer(raw);
  if (attribute.isStringAttribute())
    return {bytes(attribute.getKindAsString()), bytes(attribute.getValueAsString()), 0, nullptr, AttributeForm::Text};
  Attribute::AttrKind kind = attribute.getKindAsEnum();
  return {bytes(Attribute::getNameFromAttrKind(kind)), {}, attribute.isIntAttribute() ? attribute.getValueAsInt() : 0,
          attribute.isTypeAttribute() ? attribute.getValueAsType() : nullptr, formOf(kind)};
}

// The lower and upper bound of each range.
void rt_attribute_bounds(void *raw, Out<Words> &out) {
  Attribute attribute = Attribute::fromRawPointer(raw);
  ArrayRef<ConstantRange> ranges;
  if (attribute.isConstantRangeAttribute())
    ranges = attribute.getValueAsConstantRange();
  else if (attribute.isConstantRangeListAttribute())
    ranges = attribute.getValueAsConstantRangeList();
  for (const ConstantRange &range : ranges) {
    out.push(words(range.getLower()));
    out.push(words(range.getUpper()));
  }
}

// Null if the parts do not fit the attribute of that name.
void *rt_make_attribute(LLVMContext &context, const AttributeParts &parts, Slice<Words> bounds) {
  if (parts.form == AttributeForm::Text)
    return Attribute::get(context, text(parts.name), text(parts.text)).getRawPointer();
  Attribute::AttrKind kind = Attribute::getAttrKindFromName(text(parts.name));
  if (formOf(kind) != parts.form)
    return nullptr;
  SmallVector<ConstantRange, 2> ranges;
  for (size_t at = 0; at + 1 < bounds.len; at += 2) {
    APInt lower = bounds[at].value(), upper = bounds[at + 1].value();
    if (lower.getBitWidth() != upper.getBitWidth() || (lower == upper && !lower.isZero()))
      return nullptr;
    ranges.emplace_back(lower, upper);
  }
  switch (parts.form) {
  case AttributeForm::Type:
    return parts.type ? Attribute::get(context, kind, parts.type).getRawPointer() : nullptr;
  case AttributeForm::Range:
    return ranges.size() == 1 ? Attribute::get(context, kind, ranges[0]).getRawPointer() : nullptr;
  case AttributeForm::Ranges:
    return Attribute::get(context, kind, ranges).getRawPointer();
  default:
    return Attribute::get(context, kind, parts.number).getRawPointer();
  }
}

// Of two attributes with one name, the later wins.
void *rt_make_attribute_set(LLVMContext &context, Slice<void *> attributes) {
  AttrBuilder builder(context);
  for (void *raw : attributes)
    builder.addAttribute(Attribute::fromRawPointer(raw));
  return bit_cast<void *>(AttributeSet::get(context, builder));
}

void *rt_make_attribute_list(LLVMContext &context, Slice<AttributeSet> sets) {
  ArrayRef<AttributeSet> parameters = sets.ref().drop_front(std::min<size_t>(2, sets.len));
  return AttributeList::get(context, sets[0], sets[1], parameters).getRawPointer();
}
}
