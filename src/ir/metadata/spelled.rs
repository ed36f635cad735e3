//! MLIR's `#llvm.di_*` attributes as the nodes that they stand for.

use super::{Class, Field, Identity, Node, Slot, dwarf};
use crate::ir::def::Enumeration;
use crate::ir::{Attr, AttrData, Context, Type};

const CLASSES: [(&str, Class); 22] = [
    ("llvm.di_annotation", Class::Tuple),
    ("llvm.di_basic_type", Class::BasicType),
    ("llvm.di_common_block", Class::CommonBlock),
    ("llvm.di_compile_unit", Class::CompileUnit),
    ("llvm.di_composite_type", Class::CompositeType),
    ("llvm.di_derived_type", Class::DerivedType),
    ("llvm.di_expression", Class::Expression),
    ("llvm.di_file", Class::File),
    ("llvm.di_generic_subrange", Class::GenericSubrange),
    ("llvm.di_global_variable", Class::GlobalVariable),
    ("llvm.di_global_variable_expression", Class::GlobalVariableExpression),
    ("llvm.di_imported_entity", Class::ImportedEntity),
    ("llvm.di_label", Class::Label),
    ("llvm.di_lexical_block", Class::LexicalBlock),
    ("llvm.di_lexical_block_file", Class::LexicalBlockFile),
    ("llvm.di_local_variable", Class::LocalVariable),
    ("llvm.di_module", Class::Module),
    ("llvm.di_namespace", Class::Namespace),
    ("llvm.di_string_type", Class::StringType),
    ("llvm.di_subprogram", Class::Subprogram),
    ("llvm.di_subrange", Class::Subrange),
    ("llvm.di_subroutine_type", Class::SubroutineType),
];

pub(crate) fn class_of(cx: &Context, attr: Attr) -> Option<Class> {
    let name = cx.dialect_attr_name(attr).filter(|name| name.starts_with("llvm.di_"))?;
    CLASSES.iter().find(|row| row.0 == name).map(|row| row.1)
}

/// The name of the attribute for a class.
#[cfg(feature = "llvm")]
pub(crate) fn name_of(class: Class) -> Option<&'static str> {
    CLASSES.iter().find(|row| row.1 == class).map(|row| row.0)
}

/// LLVM's name for a parameter.
pub(crate) fn field_name(class: Class, param: &[u8]) -> &[u8] {
    match param {
        b"name" if class == Class::File => b"filename",
        b"alignInBits" => b"align",
        b"callingConvention" => b"cc",
        b"compileUnit" => b"unit",
        b"decl" => b"declaration",
        b"isDefined" => b"isDefinition",
        b"isLocalToUnit" => b"isLocal",
        b"offsetInBits" => b"offset",
        b"sizeInBits" => b"size",
        b"sourceLanguage" => b"language",
        b"stringLengthExp" => b"stringLengthExpression",
        b"stringLocationExp" => b"stringLocationExpression",
        b"subprogramFlags" => b"spFlags",
        same => same,
    }
}

/// The attribute that a reference to itself stands for. The way to such a reference leads through that attribute.
pub(super) fn whole(cx: &Context, attr: Attr) -> Attr {
    let Some(id) = cx.entry(attr, "recId") else { return attr };
    let is_reference = cx.entry(attr, "isRecSelf") == Some(Attr::TRUE);
    cx.nodes().recursive(id, (!is_reference).then_some(attr)).filter(|_| is_reference).unwrap_or(attr)
}

pub(crate) fn identity(cx: &Context, class: Class, attr: Attr) -> Identity {
    let word = |param| cx.entry(attr, param).and_then(|value| cx.as_bytes(value)).unwrap_or_default();
    let is_distinct = match class {
        Class::CompileUnit | Class::GlobalVariable | Class::LexicalBlock | Class::LexicalBlockFile => true,
        Class::Subprogram => word("subprogramFlags").split(|&byte| byte == b'|').any(|flag| flag == b"Definition"),
        Class::CompositeType => matches!(
            word("tag"),
            b"DW_TAG_class_type" | b"DW_TAG_enumeration_type" | b"DW_TAG_structure_type" | b"DW_TAG_union_type"
        ),
        _ => false,
    };
    if is_distinct { Identity::Distinct } else { Identity::Uniqued }
}

/// The fields of the node for an attribute, or of the tuple for an array.
pub(crate) fn fields(cx: &Context, class: Class, attr: Attr) -> Vec<Field> {
    match class {
        Class::Expression => elements(cx, attr).into_iter().map(|number| Field::some_scalar(cx, number)).collect(),
        Class::Tuple => {
            let strings = cx.entries(attr).iter().filter_map(|entry| cx.as_str(entry.1)).map(Field::String);
            strings.chain(cx.items(attr).iter().map(|&item| cx.as_node(item).into())).collect()
        }
        _ => {
            let mut fields = vec![Field::Null; class.fields().len()];
            for (at, field) in stated_fields(cx, class, attr) {
                fields[at] = field;
            }
            fields
        }
    }
}

/// The position and value of each field that an attribute states, in the order of its parameters.
pub(crate) fn stated_fields(cx: &Context, class: Class, attr: Attr) -> impl Iterator<Item = (usize, Field)> {
    cx.entries(attr).iter().filter_map(move |&(param, value)| {
        let at = class.position(field_name(class, cx.bytes(param)))?;
        Some((at, field(cx, class.fields()[at], value)))
    })
}

fn field(cx: &Context, (name, slot): (&str, Slot), value: Attr) -> Field {
    let (word, number) = (cx.as_bytes(value).unwrap_or_default(), cx.as_u64(value));
    match (slot, cx.attr_data(value)) {
        (Slot::Text(_), _) if word.is_empty() => Field::Null,
        (Slot::Text(_), _) => Field::String(cx.as_str(value).unwrap_or_else(|| cx.str(word))),
        (Slot::Operand(_), AttrData::Array(items)) if items.is_empty() => Field::Null,
        (Slot::Operand(_), AttrData::Array(_)) => Field::Node(Node::spelled(value)),
        (Slot::Operand(_), AttrData::Int(..)) if number == Some(0) && matches!(name, "size" | "offset") => Field::Null,
        (Slot::Operand(_), AttrData::Int(bits, _)) => {
            Field::Constant(cx.int_attr(Type::I64, bits.to_i64().unwrap_or(bits.words()[0].cast_signed())))
        }
        (Slot::Operand(_), _) => cx.as_node(value).into(),
        (Slot::Optional, _) => number.map_or(Field::Null, |number| Field::some_scalar(cx, number)),
        (Slot::Named(names), AttrData::Keyword(_)) => Field::scalar(cx, names.value(word).unwrap_or(0) as u64),
        (Slot::Bits(flags), AttrData::Keyword(_)) => {
            let bits = word.split(|&byte| byte == b'|').fold(0, |bits, flag| bits | flag_bits(flags, flag));
            Field::scalar(cx, bits as u64)
        }
        _ => Field::scalar(cx, number.unwrap_or(0)),
    }
}

/// The bits of a flag, as MLIR numbers it.
fn flag_bits(flags: &Enumeration, name: &[u8]) -> i64 {
    let name: &[u8] = match name.trim_ascii() {
        b"Bit0" => b"Private",
        b"Bit1" => b"Protected",
        // MLIR gives the three kinds one bit, and prints all their names for it.
        b"MultipleInheritance" | b"VirtualInheritance" => b"SingleInheritance",
        other => other,
    };
    flags.value(name).unwrap_or(0)
}

/// The numbers of an `#llvm.di_expression`.
fn elements(cx: &Context, expression: Attr) -> Vec<u64> {
    let list = |attr, param| cx.entry(attr, param).map_or(&[][..], |list| cx.items(list));
    let (mut numbers, mut last_start) = (Vec::new(), 0);
    for &operation in list(expression, "operations") {
        let opcode = cx.entry(operation, "opcode").and_then(|name| dwarf::OPERATION.value(cx.as_bytes(name)?));
        let start = numbers.len();
        numbers.push(opcode.unwrap_or(0) as u64);
        for &argument in list(operation, "arguments") {
            let named = || Some(dwarf::ENCODING.value(cx.as_bytes(argument)?)? as u64);
            numbers.push(cx.as_u64(argument).or_else(named).unwrap_or(0));
        }
        // LLVM allows one fragment. A second says where the first one's aggregate lies in a larger one.
        match &mut numbers[last_start..] {
            [dwarf::FRAGMENT, offset, _, dwarf::FRAGMENT, outer_offset, _] if start == last_start + 3 => {
                *offset = offset.wrapping_add(*outer_offset);
                numbers.truncate(start);
            }
            _ => last_start = start,
        }
    }
    numbers
}

/// The `#llvm.di_expression` for any expression, unless it has an operation with no name.
pub(crate) fn expression_attr(cx: &Context, expression: Node) -> Option<Attr> {
    if let Some(attr) = expression.spelling() {
        return Some(attr);
    }
    let elements = cx.node(expression).operands();
    let mut numbers = elements.iter().map(|element| element.as_scalar(cx).unwrap_or(0) as i64);
    let mut operations = Vec::new();
    while let Some(opcode) = numbers.next() {
        let name = dwarf::OPERATION.keyword(opcode)?;
        let count = dwarf::argument_count(name);
        let arguments = cx.array_attr(numbers.by_ref().take(count).map(|number| cx.int_attr(Type::I64, number)));
        let params = [("opcode", cx.keyword_attr(name)), ("arguments", arguments)];
        operations.push(cx.dialect_attr("llvm.di_expression_elem", params.into_iter().take(1 + count.min(1))));
    }
    let operations = (!operations.is_empty()).then(|| ("operations", cx.array_attr(operations)));
    Some(cx.dialect_attr("llvm.di_expression", operations))
}
