//! The usual nodes of debug info. [`NewNode`] makes any other, and [`NewNode::like`] a variant of one of these.

use crate::ir::Context;
use crate::ir::metadata::{Class, NewNode, Node};

/// What a compiler says about one source file and itself.
#[derive(Clone, Copy, Debug)]
pub struct Unit<'a> {
    /// The file's name, as it was given.
    pub file: &'a str,
    /// The directory that a relative name starts from.
    pub directory: &'a str,
    /// DWARF's name for the language, which decides how a debugger shows values. By default it is `DW_LANG_C11`.
    pub language: &'a str,
    /// The compiler and its version.
    pub producer: &'a str,
    /// Whether the code is optimised.
    pub is_optimized: bool,
}

impl Default for Unit<'_> {
    fn default() -> Self {
        Self { file: "", directory: "", language: "DW_LANG_C11", producer: "", is_optimized: false }
    }
}

/// How the bits of a basic type are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Encoding {
    /// True or false.
    Boolean,
    /// A floating-point number.
    Float,
    /// A signed integer.
    Signed,
    /// An unsigned integer.
    Unsigned,
    /// C's `char`. A debugger shows a pointer to it as a string.
    Char,
    /// A unit of Unicode text.
    Utf,
}

impl Encoding {
    fn name(self) -> &'static str {
        match self {
            Self::Boolean => "DW_ATE_boolean",
            Self::Float => "DW_ATE_float",
            Self::Signed => "DW_ATE_signed",
            Self::Unsigned => "DW_ATE_unsigned",
            Self::Char => "DW_ATE_signed_char",
            Self::Utf => "DW_ATE_UTF",
        }
    }
}

/// A member of a struct or a union.
#[derive(Clone, Copy, Debug)]
pub struct Member<'a> {
    /// Its name.
    pub name: &'a str,
    /// Its type.
    pub ty: Node,
    /// Where it starts.
    pub offset_in_bits: u64,
}

/// Makes the debug info of one compile unit. It borrows nothing, any thread can use it, and it needs no finishing:
/// the module gets whatever its functions and globals refer to.
#[derive(Clone, Debug)]
pub struct DebugBuilder {
    cx: Context,
    unit: Node,
    file: Node,
}

fn file(cx: &Context, name: &str, directory: &str) -> Node {
    let string = |text| crate::ir::metadata::Field::String(cx.str(text));
    NewNode::new(cx, Class::File).set("filename", string(name)).set("directory", string(directory)).add()
}

/// Units and files.
impl DebugBuilder {
    /// Starts a compile unit.
    ///
    /// # Panics
    ///
    /// If DWARF has no such language.
    #[track_caller]
    pub fn new(cx: &Context, unit: &Unit<'_>) -> Self {
        let file = file(cx, unit.file, unit.directory);
        let new = NewNode::new(cx, Class::CompileUnit).distinct().word("language", unit.language).set("file", file);
        let new = new.text("producer", unit.producer).number("isOptimized", unit.is_optimized);
        Self { cx: cx.clone(), unit: new.word("emissionKind", "Full").word("nameTableKind", "None").add(), file }
    }

    /// A builder for what another file of the same unit declares.
    #[must_use]
    pub fn in_file(&self, name: &str, directory: &str) -> Self {
        Self { file: file(&self.cx, name, directory), ..self.clone() }
    }

    /// The `DICompileUnit`, which is also the scope of whatever is in no other.
    pub fn unit(&self) -> Node {
        self.unit
    }

    /// The `DIFile`.
    pub fn file(&self) -> Node {
        self.file
    }

    fn start(&self, class: Class) -> NewNode<'_> {
        NewNode::new(&self.cx, class)
    }

    fn declared(&self, class: Class, scope: Node, name: &str, line: u32) -> NewNode<'_> {
        self.start(class).set("scope", scope).text("name", name).set("file", self.file).number("line", line)
    }
}

/// Types. Where one may be `None`, that is `void`.
impl DebugBuilder {
    /// A number, a character or a truth value.
    pub fn basic_type(&self, name: &str, bits: u64, encoding: Encoding) -> Node {
        let new = self.start(Class::BasicType).word("tag", "DW_TAG_base_type").text("name", name);
        new.number("size", bits).word("encoding", encoding.name()).add()
    }

    fn derived(&self, tag: &str, base: Option<Node>) -> NewNode<'_> {
        self.start(Class::DerivedType).word("tag", tag).set("baseType", base)
    }

    /// A pointer of `bits`.
    pub fn pointer_type(&self, pointee: impl Into<Option<Node>>, bits: u64) -> Node {
        self.derived("DW_TAG_pointer_type", pointee.into()).number("size", bits).add()
    }

    /// `const base`
    pub fn const_type(&self, base: Node) -> Node {
        self.derived("DW_TAG_const_type", Some(base)).add()
    }

    /// Another name for a type.
    pub fn typedef(&self, name: &str, base: Node) -> Node {
        self.derived("DW_TAG_typedef", Some(base)).text("name", name).set("file", self.file).add()
    }

    fn bits_of(&self, ty: Node) -> u64 {
        self.cx.node(ty).size_in_bits().unwrap_or(0)
    }

    fn composite(&self, tag: &str, bits: u64, elements: impl IntoIterator<Item = Node>) -> NewNode<'_> {
        let elements = NewNode::tuple(&self.cx, elements).add();
        self.start(Class::CompositeType).word("tag", tag).number("size", bits).set("elements", elements)
    }

    /// An array of `len` elements.
    pub fn array_type(&self, element: Node, len: u64) -> Node {
        let range = self.start(Class::Subrange).number("count", len).add();
        let bits = self.bits_of(element).saturating_mul(len);
        self.composite("DW_TAG_array_type", bits, [range]).set("baseType", element).add()
    }

    /// An enumeration whose cases are numbers of the type `base`.
    pub fn enum_type(&self, name: &str, base: Node, cases: &[(&str, i64)]) -> Node {
        let is_unsigned = self.cx.node(base).word("encoding") == Some(Encoding::Unsigned.name());
        let cases = cases.iter().map(|&(name, value)| {
            let new = self.start(Class::Enumerator).text("name", name).number("value", value.cast_unsigned());
            new.number("isUnsigned", is_unsigned).add()
        });
        let new = self.composite("DW_TAG_enumeration_type", self.bits_of(base), cases).set("baseType", base);
        new.text("name", name).set("file", self.file).add()
    }

    /// A struct of `bits`.
    pub fn struct_type(&self, name: &str, bits: u64, members: &[Member<'_>]) -> Node {
        self.define_struct(self.cx.reserve_node(), name, bits, members)
    }

    /// The same for a struct that points to itself, and so has its node from [`Context::reserve_node`].
    pub fn define_struct(&self, reserved: Node, name: &str, bits: u64, members: &[Member<'_>]) -> Node {
        self.aggregate("DW_TAG_structure_type", reserved, bits, members).text("name", name).define(reserved)
    }

    /// A union of `bits`.
    pub fn union_type(&self, name: &str, bits: u64, members: &[Member<'_>]) -> Node {
        let node = self.cx.reserve_node();
        self.aggregate("DW_TAG_union_type", node, bits, members).text("name", name).define(node)
    }

    fn aggregate(&self, tag: &str, node: Node, bits: u64, members: &[Member<'_>]) -> NewNode<'_> {
        let members = members.iter().map(|member| {
            let new = self.derived("DW_TAG_member", Some(member.ty)).text("name", member.name).set("scope", node);
            new.number("size", self.bits_of(member.ty)).number("offset", member.offset_in_bits).add()
        });
        self.composite(tag, bits, members).distinct().set("file", self.file)
    }

    /// The type of a function.
    pub fn function_type(&self, result: impl Into<Option<Node>>, params: &[Node]) -> Node {
        let types = NewNode::tuple(&self.cx, [result.into()].into_iter().chain(params.iter().copied().map(Some)));
        self.start(Class::SubroutineType).set("types", types.add()).add()
    }
}

/// Scopes, and what is declared in them.
impl DebugBuilder {
    /// A namespace in another, or in the [unit](Self::unit).
    pub fn namespace(&self, scope: Node, name: &str) -> Node {
        self.start(Class::Namespace).text("name", name).set("scope", Some(scope).filter(|&it| it != self.unit)).add()
    }

    /// The definition of a function, for [`Body::set_subprogram`](crate::ir::Body::set_subprogram). Its scope is the
    /// [unit](Self::unit), a namespace or a type.
    pub fn subprogram(&self, scope: Node, name: &str, line: u32, ty: Node) -> Node {
        let is_optimized = self.cx.node(self.unit).number("isOptimized") != 0;
        let scope = if scope == self.unit { self.file } else { scope };
        let new = self.declared(Class::Subprogram, scope, name, line).distinct().set("type", ty).set("unit", self.unit);
        let new = new.word("spFlags", if is_optimized { "Definition|Optimized" } else { "Definition" });
        new.number("scopeLine", line).word("flags", "Prototyped").add()
    }

    /// A block in a subprogram, or in another block.
    pub fn lexical_block(&self, scope: Node, line: u32, column: u32) -> Node {
        let new = self.start(Class::LexicalBlock).distinct().set("scope", scope).set("file", self.file);
        new.number("line", line).number("column", column).add()
    }

    /// A variable in a subprogram or a block, for a [record](super::Record).
    pub fn local_variable(&self, scope: Node, name: &str, line: u32, ty: Node) -> Node {
        self.declared(Class::LocalVariable, scope, name, line).set("type", ty).add()
    }

    /// The same for a subprogram's parameter, of which the first has the `index` 0.
    pub fn parameter(&self, subprogram: Node, name: &str, index: u16, ty: Node) -> Node {
        let new = self.declared(Class::LocalVariable, subprogram, name, self.cx.node(subprogram).line());
        new.number("arg", u32::from(index) + 1).set("type", ty).add()
    }

    /// A label in a subprogram or a block, for a [record](super::Record).
    pub fn label(&self, scope: Node, name: &str, line: u32) -> Node {
        self.declared(Class::Label, scope, name, line).add()
    }

    /// A global variable, which its global must have [attached](crate::ir::Body::set_attachment) as `dbg`.
    pub fn global_variable(&self, scope: Node, name: &str, line: u32, ty: Node) -> Node {
        let variable = self.declared(Class::GlobalVariable, scope, name, line).distinct().set("type", ty);
        let new = self.start(Class::GlobalVariableExpression).set("var", variable.number("isDefinition", true).add());
        new.set("expr", NewNode::expression(&self.cx, &[]).add()).add()
    }
}
