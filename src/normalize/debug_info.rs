//! `#llvm.di_*` attributes as metadata nodes.

use super::Normalizer;
use crate::dialect::{Enumeration, dwarf};
use crate::ir::metadata::{Class, Field, Identity, Node, Slot};
use crate::ir::{Attr, AttrData, Type};

/// `DW_OP_LLVM_fragment`
const FRAGMENT: u64 = 0x1000;

/// The class of node that an attribute becomes.
fn class_of(name: &str) -> Option<Class> {
    Some(match name.strip_prefix("llvm.di_")? {
        "basic_type" => Class::BasicType,
        "common_block" => Class::CommonBlock,
        "compile_unit" => Class::CompileUnit,
        "composite_type" => Class::CompositeType,
        "derived_type" => Class::DerivedType,
        "file" => Class::File,
        "generic_subrange" => Class::GenericSubrange,
        "global_variable" => Class::GlobalVariable,
        "global_variable_expression" => Class::GlobalVariableExpression,
        "imported_entity" => Class::ImportedEntity,
        "label" => Class::Label,
        "lexical_block" => Class::LexicalBlock,
        "lexical_block_file" => Class::LexicalBlockFile,
        "local_variable" => Class::LocalVariable,
        "module" => Class::Module,
        "namespace" => Class::Namespace,
        "string_type" => Class::StringType,
        "subprogram" => Class::Subprogram,
        "subrange" => Class::Subrange,
        "subroutine_type" => Class::SubroutineType,
        _ => return None,
    })
}

/// LLVM's name for a parameter.
fn field_name(class: Class, param: &[u8]) -> &[u8] {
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

impl Normalizer<'_> {
    pub(super) fn debug_node(&mut self, name: &str, attr: Attr) -> Field {
        let Some(class) = class_of(name) else { return Field::Null };
        let id = self.cx.entry(attr, "id").filter(|_| class == Class::Subprogram);
        if let Some(&known) = id.and_then(|id| self.identified.get(&id)) {
            return Field::Node(known);
        }
        // The node has its number before its operands are made, so that they can refer back to it.
        let node = self.table.push_named(class, self.identity(class, attr), &[]);
        let recursive_id = self.cx.entry(attr, "recId");
        self.identified.extend(id.map(|id| (id, node)));
        self.open.extend(recursive_id.map(|id| (id, node)));
        for &(param, value) in self.cx.entries(attr) {
            if let Some(at) = class.position(field_name(class, self.cx.bytes(param))) {
                self.table.fields_mut(node)[at] = self.field(class.fields()[at], value);
            }
        }
        if let Some(id) = recursive_id {
            self.open.remove(&id);
        }
        self.complete(node);
        Field::Node(node)
    }

    fn identity(&self, class: Class, attr: Attr) -> Identity {
        let word = |param| self.cx.entry(attr, param).and_then(|value| self.cx.as_bytes(value)).unwrap_or_default();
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

    fn field(&mut self, (name, slot): (&str, Slot), value: Attr) -> Field {
        let cx = self.cx;
        let (word, number) = (cx.as_bytes(value).unwrap_or_default(), cx.as_u64(value));
        match (slot, cx.attr_data(value)) {
            (Slot::Text(_), _) if word.is_empty() => Field::Null,
            (Slot::Text(_), _) => self.text(word),
            (Slot::Operand(_), AttrData::Array(items)) if items.is_empty() => Field::Null,
            (Slot::Operand(_), AttrData::Array(items)) => {
                let operands = self.translate_all(items);
                self.tuple(operands)
            }
            (Slot::Operand(_), AttrData::Int(..)) if number == Some(0) && matches!(name, "size" | "offset") => {
                Field::Null
            }
            (Slot::Operand(_), AttrData::Int(bits, _)) => {
                self.int(Type::I64, bits.to_i64().map_or(bits.words()[0], i64::cast_unsigned))
            }
            (Slot::Operand(_), _) => self.translate(value),
            (Slot::Optional, _) => number.map_or(Field::Null, |number| Field::some_scalar(cx, number)),
            (Slot::Named(names), AttrData::Keyword(_)) => Field::scalar(cx, names.value(word).unwrap_or(0) as u64),
            (Slot::Bits(flags), AttrData::Keyword(_)) => {
                let bits = word.split(|&byte| byte == b'|').fold(0, |bits, flag| bits | flag_bits(flags, flag));
                Field::scalar(cx, bits as u64)
            }
            _ => Field::scalar(cx, number.unwrap_or(0)),
        }
    }

    /// Adds what the attribute does not state.
    fn complete(&mut self, node: Node) {
        match self.table.class(node) {
            Class::CompileUnit => {
                self.table.set(node, "splitDebugInlining", Field::Small(1));
                self.named.add(self.cx, "llvm.dbg.cu", node);
            }
            Class::SubroutineType if self.table.get(node, "types") == Field::Null => {
                let none = self.tuple([]);
                self.table.set(node, "types", none);
            }
            Class::GlobalVariableExpression if self.table.get(node, "expr") == Field::Null => {
                let empty = self.empty_expression();
                self.table.set(node, "expr", empty);
            }
            _ => {}
        }
    }

    pub(super) fn empty_expression(&mut self) -> Field {
        self.translate(self.cx.bare_attr("llvm.di_expression"))
    }

    pub(super) fn expression(&mut self, attr: Attr) -> Field {
        let cx = self.cx;
        let (mut numbers, mut last_start) = (Vec::new(), 0);
        for &operation in self.list(attr, "operations") {
            let opcode = cx.entry(operation, "opcode").and_then(|name| dwarf::OPERATION.value(cx.as_bytes(name)?));
            let start = numbers.len();
            numbers.push(opcode.unwrap_or(0) as u64);
            for &argument in self.list(operation, "arguments") {
                let named = || Some(dwarf::ENCODING.value(cx.as_bytes(argument)?)? as u64);
                numbers.push(cx.as_u64(argument).or_else(named).unwrap_or(0));
            }
            // LLVM allows one fragment. A second says where the first one's aggregate lies in a larger one.
            match &mut numbers[last_start..] {
                [FRAGMENT, offset, _, FRAGMENT, outer_offset, _] if start == last_start + 3 => {
                    *offset = offset.wrapping_add(*outer_offset);
                    numbers.truncate(start);
                }
                _ => last_start = start,
            }
        }
        let elements = numbers.into_iter().map(|number| Field::some_scalar(cx, number));
        Field::Node(self.table.push(Class::Expression, Identity::Uniqued, elements))
    }

    /// Remembers a global variable for its compile unit, whose attribute has no list of them.
    pub(super) fn add_to_unit(&mut self, expression: Node) {
        let linked = |node: Node, name: &str| self.table.get(node, name).as_node();
        let unit =
            linked(expression, "var").and_then(|variable| linked(variable, "scope")).and_then(|scope| {
                match self.table.class(scope) {
                    Class::Module => linked(scope, "scope"),
                    Class::CommonBlock => linked(linked(scope, "scope")?, "unit"),
                    Class::Subprogram => linked(scope, "unit"),
                    _ => Some(scope),
                }
            });
        if let Some(unit) = unit.filter(|&unit| self.table.class(unit) == Class::CompileUnit) {
            self.unit_globals.push((unit, Field::Node(expression)));
        }
    }

    pub(super) fn list_globals_in_units(&mut self) {
        let mut globals = std::mem::take(&mut self.unit_globals);
        globals.sort_by_key(|&(unit, _)| unit);
        for same_unit in globals.chunk_by(|a, b| a.0 == b.0) {
            let list = self.tuple(same_unit.iter().map(|&(_, global)| global));
            self.table.set(same_unit[0].0, "globals", list);
        }
    }
}
