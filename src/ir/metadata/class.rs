//! The classes of metadata nodes and their fields, with the names that LLVM's text gives them.

use Slot::{Bits, Flag, Named, Number, Operand, Optional, Signed, Text, Wide};

use super::dwarf;
use crate::ir::def::Enumeration;

/// What a field holds. The shim passes a node's scalars in the order in which they are listed here.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "llvm"), allow(dead_code))]
pub(crate) enum Slot {
    /// LLVM's operand of this index: a node, a string, a constant or null.
    Operand(u8),
    /// LLVM's operand of this index, which must be a string or null.
    Text(u8),
    Number,
    Signed,
    Flag,
    /// A number whose absence differs from zero.
    Optional,
    /// A number that is written as its name, if it has one.
    Named(&'static Enumeration),
    /// Bits that are written as their names, joined by `|`, if all have one.
    Bits(&'static Enumeration),
    /// An integer of any width.
    Wide,
}

type FieldDef = (&'static str, Slot);

/// The list that follows the named fields of some classes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rest {
    /// `operands = […]`
    Operands,
    /// `elements = […]`: DWARF operations and their arguments.
    Elements,
}

macro_rules! classes {
    ($($class:ident $name:literal { $($field:ident: $slot:expr),* })*) => {
        /// The class of a node.
        // In the order of LLVM's `Metadata.def`, which the shim relies on.
        #[non_exhaustive]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Class { $(#[doc = concat!("`", $name, "`, with the fields:", $(" `", stringify!($field), "`"),*)] $class),* }

        impl Class {
            pub(crate) const ALL: &[Self] = &[$(Self::$class),*];

            /// LLVM's name for it.
            pub fn name(self) -> &'static str {
                match self { $(Self::$class => $name,)* }
            }

            pub(crate) fn fields(self) -> &'static [FieldDef] {
                static FIELDS: &[&[FieldDef]] = &[$(&[$((stringify!($field), $slot)),*]),*];
                FIELDS[self as usize]
            }
        }
    };
}

const TAG: Slot = Named(&dwarf::TAG);
const ENCODING: Slot = Named(&dwarf::ENCODING);
const FLAGS: Slot = Bits(&dwarf::FLAGS);

classes! {
    Tuple "tuple" {}
    Location "DILocation" {
        line: Number, column: Number, scope: Operand(0), inlinedAt: Operand(1), isImplicitCode: Flag,
        atomGroup: Number, atomRank: Number
    }
    Expression "DIExpression" {}
    GlobalVariableExpression "DIGlobalVariableExpression" { var: Operand(0), expr: Operand(1) }
    Generic "GenericDINode" { tag: TAG, header: Text(0) }
    Subrange "DISubrange" { count: Operand(0), lowerBound: Operand(1), upperBound: Operand(2), stride: Operand(3) }
    Enumerator "DIEnumerator" { name: Text(0), value: Wide, isUnsigned: Flag }
    BasicType "DIBasicType" {
        tag: TAG, name: Text(2), size: Operand(3), align: Number, encoding: ENCODING, num_extra_inhabitants: Number,
        dataSize: Number, flags: FLAGS
    }
    DerivedType "DIDerivedType" {
        tag: TAG, name: Text(2), scope: Operand(1), file: Operand(0), line: Number, baseType: Operand(5),
        size: Operand(3), align: Number, offset: Operand(4), flags: FLAGS, extraData: Operand(6),
        dwarfAddressSpace: Optional, annotations: Operand(7), ptrAuth: Optional
    }
    CompositeType "DICompositeType" {
        tag: TAG, name: Text(2), scope: Operand(1), file: Operand(0), line: Number, baseType: Operand(5),
        size: Operand(3), align: Number, offset: Operand(4), num_extra_inhabitants: Number, flags: FLAGS,
        elements: Operand(6), runtimeLang: Named(&dwarf::LANGUAGE), enumKind: Optional, vtableHolder: Operand(7),
        templateParams: Operand(8), identifier: Text(9), discriminator: Operand(10), dataLocation: Operand(11),
        associated: Operand(12), allocated: Operand(13), rank: Operand(14), annotations: Operand(15),
        specification: Operand(16), bitStride: Operand(17)
    }
    SubroutineType "DISubroutineType" { flags: FLAGS, cc: Named(&dwarf::CONVENTION), types: Operand(5) }
    File "DIFile" {
        filename: Text(0), directory: Text(1), checksumkind: Named(&dwarf::CHECKSUM_KIND), checksum: Text(2),
        source: Text(3)
    }
    CompileUnit "DICompileUnit" {
        language: Named(&dwarf::LANGUAGE), sourceLanguageName: Optional, sourceLanguageVersion: Number,
        file: Operand(0), producer: Text(1), isOptimized: Flag, flags: Text(2), runtimeVersion: Number,
        splitDebugFilename: Text(3), emissionKind: Named(&dwarf::EMISSION_KIND), enums: Operand(4),
        retainedTypes: Operand(5), globals: Operand(6), imports: Operand(7), macros: Operand(8), dwoId: Number,
        splitDebugInlining: Flag, debugInfoForProfiling: Flag, nameTableKind: Named(&dwarf::NAME_TABLE_KIND),
        rangesBaseAddress: Flag, sysroot: Text(9), sdk: Text(10)
    }
    Subprogram "DISubprogram" {
        name: Text(2), linkageName: Text(3), scope: Operand(1), file: Operand(0), line: Number, type: Operand(4),
        scopeLine: Number, containingType: Operand(8), virtualIndex: Number, thisAdjustment: Signed, flags: FLAGS,
        spFlags: Bits(&dwarf::SUBPROGRAM_FLAGS), unit: Operand(5), templateParams: Operand(9),
        declaration: Operand(6), retainedNodes: Operand(7), thrownTypes: Operand(10), annotations: Operand(11),
        targetFuncName: Text(12), keyInstructions: Flag
    }
    LexicalBlock "DILexicalBlock" { scope: Operand(1), file: Operand(0), line: Number, column: Number }
    LexicalBlockFile "DILexicalBlockFile" { scope: Operand(1), file: Operand(0), discriminator: Number }
    Namespace "DINamespace" { name: Text(2), scope: Operand(1), exportSymbols: Flag }
    Module "DIModule" {
        scope: Operand(1), name: Text(2), configMacros: Text(3), includePath: Text(4), apinotes: Text(5),
        file: Operand(0), line: Number, isDecl: Flag
    }
    TemplateTypeParameter "DITemplateTypeParameter" { name: Text(0), type: Operand(1), defaulted: Flag }
    TemplateValueParameter "DITemplateValueParameter" {
        tag: TAG, name: Text(0), type: Operand(1), defaulted: Flag, value: Operand(2)
    }
    GlobalVariable "DIGlobalVariable" {
        name: Text(1), linkageName: Text(5), scope: Operand(0), file: Operand(2), line: Number, type: Operand(3),
        isLocal: Flag, isDefinition: Flag, declaration: Operand(6), templateParams: Operand(7), align: Number,
        annotations: Operand(8)
    }
    LocalVariable "DILocalVariable" {
        name: Text(1), arg: Number, scope: Operand(0), file: Operand(2), line: Number, type: Operand(3), flags: FLAGS,
        align: Number, annotations: Operand(4)
    }
    Label "DILabel" {
        scope: Operand(0), name: Text(1), file: Operand(2), line: Number, column: Number, isArtificial: Flag,
        coroSuspendIdx: Optional
    }
    ObjCProperty "DIObjCProperty" {
        name: Text(0), file: Operand(1), line: Number, getter: Text(2), setter: Text(3), attributes: Number,
        type: Operand(4)
    }
    ImportedEntity "DIImportedEntity" {
        tag: TAG, name: Text(2), scope: Operand(0), entity: Operand(1), file: Operand(3), line: Number,
        elements: Operand(4)
    }
    AssignId "DIAssignID" {}
    Macro "DIMacro" { type: Number, line: Number, name: Text(0), value: Text(1) }
    MacroFile "DIMacroFile" { type: Number, line: Number, file: Operand(0), nodes: Operand(1) }
    CommonBlock "DICommonBlock" {
        scope: Operand(0), declaration: Operand(1), name: Text(2), file: Operand(3), line: Number
    }
    StringType "DIStringType" {
        tag: TAG, name: Text(2), stringLength: Operand(5), stringLengthExpression: Operand(6),
        stringLocationExpression: Operand(7), size: Operand(3), align: Number, encoding: ENCODING
    }
    GenericSubrange "DIGenericSubrange" {
        count: Operand(0), lowerBound: Operand(1), upperBound: Operand(2), stride: Operand(3)
    }
    SubrangeType "DISubrangeType" {
        name: Text(2), scope: Operand(1), file: Operand(0), line: Number, size: Operand(3), align: Number,
        flags: FLAGS, baseType: Operand(5), lowerBound: Operand(6), upperBound: Operand(7), stride: Operand(8),
        bias: Operand(9)
    }
    FixedPointType "DIFixedPointType" {
        tag: TAG, name: Text(2), size: Operand(3), align: Number, encoding: ENCODING, flags: FLAGS, scale: Number,
        factor: Signed, numerator: Wide, denominator: Wide
    }
}

impl Class {
    /// The scopes that code can be in.
    pub(crate) const LOCAL_SCOPES: &[Self] = &[Self::Subprogram, Self::LexicalBlock, Self::LexicalBlockFile];

    /// The names of its fields.
    pub fn field_names(self) -> impl Iterator<Item = &'static str> {
        self.fields().iter().map(|field| field.0)
    }

    pub(crate) fn rest(self) -> Option<Rest> {
        match self {
            Self::Tuple | Self::Generic => Some(Rest::Operands),
            Self::Expression => Some(Rest::Elements),
            _ => None,
        }
    }

    /// Where a field is among a node's fields.
    pub(crate) fn position(self, name: &[u8]) -> Option<usize> {
        self.fields().iter().position(|field| field.0.as_bytes() == name)
    }
}
