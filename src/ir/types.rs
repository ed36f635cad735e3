//! Types: MLIR's builtin ones and those of its LLVM dialect.

use super::{Attr, AttrName, Context, Str, Type};

/// What an integer type says about its sign. LLVM's integers are signless.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signedness {
    /// `i32`
    Signless,
    /// `si32`
    Signed,
    /// `ui32`
    Unsigned,
}

macro_rules! float_kinds {
    ($($kind:ident $name:literal $width:literal,)*) => {
        /// A floating-point format.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum FloatKind {
            $(#[doc = concat!("`", $name, "`")] $kind,)*
        }

        impl FloatKind {
            pub(crate) const ALL: &[Self] = &[$(Self::$kind),*];

            /// How dialect text spells the type.
            pub(crate) fn name(self) -> &'static str {
                match self { $(Self::$kind => $name,)* }
            }

            /// The number of bits.
            pub fn width(self) -> u32 {
                match self { $(Self::$kind => $width,)* }
            }
        }
    };
}

float_kinds! {
    F16 "f16" 16,
    BF16 "bf16" 16,
    F32 "f32" 32,
    F64 "f64" 64,
    F80 "f80" 80,
    F128 "f128" 128,
    PpcF128 "!llvm.ppc_fp128" 128,
    TF32 "tf32" 19,
    F8E5M2 "f8E5M2" 8,
    F8E4M3 "f8E4M3" 8,
    F8E4M3FN "f8E4M3FN" 8,
    F8E5M2FNUZ "f8E5M2FNUZ" 8,
    F8E4M3FNUZ "f8E4M3FNUZ" 8,
    F8E4M3B11FNUZ "f8E4M3B11FNUZ" 8,
    F8E3M4 "f8E3M4" 8,
    F8E8M0FNU "f8E8M0FNU" 8,
    F6E2M3FN "f6E2M3FN" 6,
    F6E3M2FN "f6E3M2FN" 6,
    F4E2M1FN "f4E2M1FN" 4,
}

impl FloatKind {
    /// Whether LLVM has this format; the others exist only in MLIR.
    pub(crate) fn is_llvm(self) -> bool {
        matches!(self, Self::F16 | Self::BF16 | Self::F32 | Self::F64 | Self::F80 | Self::F128 | Self::PpcF128)
    }
}

/// What a [`Type`] is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TypeData {
    /// `i32`, `si32` or `ui32`: a width and a signedness.
    Int(u32, Signedness),
    /// `index`
    Index,
    /// `f32` and the like.
    Float(FloatKind),
    /// `!llvm.ptr<1>`: an opaque pointer into an address space.
    Ptr(u32),
    /// `!llvm.void`
    Void,
    /// `!llvm.token`
    Token,
    /// `!llvm.label`
    Label,
    /// `!llvm.metadata`
    Metadata,
    /// `!llvm.x86_amx`
    X86Amx,
    /// `!llvm.array<4 x i8>`
    Array {
        /// The number of elements.
        len: u64,
        /// Their type.
        element: Type,
    },
    /// `!llvm.struct<"Pair", (i32, f64)>`. With opaque pointers no struct contains itself.
    Struct {
        /// `None` for a literal struct.
        name: Option<Str>,
        /// `None` for an opaque struct.
        fields: Option<Box<[Type]>>,
        /// Whether the fields have no padding between them.
        packed: bool,
    },
    /// `!llvm.func<i32 (ptr, ...)>`
    Func {
        /// [`Type::VOID`] if there is none.
        result: Type,
        /// The fixed parameters.
        params: Box<[Type]>,
        /// Whether more arguments may follow.
        variadic: bool,
    },
    /// `!llvm.target<"spirv.Image", f32, 1>`
    Target {
        /// The name that the target knows it by.
        name: Str,
        /// Its type parameters.
        types: Box<[Type]>,
        /// Its integer parameters.
        ints: Box<[u32]>,
    },
    /// `vector<4xf32>` or `vector<[4]xf32>`. LLVM's vectors have one dimension.
    Vector {
        /// Each dimension's length, and whether it is scalable.
        shape: Box<[(u64, bool)]>,
        /// The type of the elements.
        element: Type,
    },
    /// `(i32, f32) -> i1`, the builtin function type.
    Function {
        /// The types of the arguments.
        inputs: Box<[Type]>,
        /// The types of the results.
        results: Box<[Type]>,
    },
    /// `memref<4x?xf32, strided<[?, 1]>, 3>`
    MemRef {
        /// `None` if unranked; a dimension of `None` is dynamic.
        shape: Option<Box<[Option<u64>]>>,
        /// The type of the elements.
        element: Type,
        /// `None` for the row-major layout.
        layout: Option<Attr>,
        /// `None` for the default memory space.
        space: Option<Attr>,
    },
    /// `tensor<4x?xf32>`
    Tensor {
        /// `None` if unranked; a dimension of `None` is dynamic.
        shape: Option<Box<[Option<u64>]>>,
        /// The type of the elements.
        element: Type,
        /// The attribute after the element type, if any.
        encoding: Option<Attr>,
    },
    /// `complex<f32>`
    Complex(Type),
    /// `tuple<i32, f32>`
    Tuple(Box<[Type]>),
    /// `none`
    None,
    /// A type that a dialect defines, such as `!omp.cli`.
    Dialect {
        /// Its full name.
        name: Str,
        /// Its parameters, in the order of the definition.
        parameters: Box<[(Str, Attr)]>,
    },
    /// A type of a dialect that we do not know, as its text from the `!` on.
    Foreign(Str),
}

macro_rules! predefined {
    ($($name:ident $text:literal = $data:expr;)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Predefined { $($name),* }

        impl Type {
            $(#[doc = concat!("`", $text, "`")] pub const $name: Self = Self(Predefined::$name as u32);)*
        }

        pub(super) fn predefined() -> impl Iterator<Item = TypeData> {
            [$($data),*].into_iter()
        }
    };
}

predefined! {
    I1 "i1" = TypeData::Int(1, Signedness::Signless);
    I8 "i8" = TypeData::Int(8, Signedness::Signless);
    I16 "i16" = TypeData::Int(16, Signedness::Signless);
    I32 "i32" = TypeData::Int(32, Signedness::Signless);
    I64 "i64" = TypeData::Int(64, Signedness::Signless);
    INDEX "index" = TypeData::Index;
    F32 "f32" = TypeData::Float(FloatKind::F32);
    F64 "f64" = TypeData::Float(FloatKind::F64);
    PTR "!llvm.ptr" = TypeData::Ptr(0);
    VOID "!llvm.void" = TypeData::Void;
    TOKEN "!llvm.token" = TypeData::Token;
    METADATA "!llvm.metadata" = TypeData::Metadata;
}

impl Context {
    /// The signless integer type of a width.
    pub fn int_type(&self, width: u32) -> Type {
        match width {
            1 => Type::I1,
            8 => Type::I8,
            16 => Type::I16,
            32 => Type::I32,
            64 => Type::I64,
            _ => self.ty(TypeData::Int(width, Signedness::Signless)),
        }
    }

    /// A fixed vector type of one dimension.
    pub fn vector_type(&self, len: u64, element: Type) -> Type {
        self.ty(TypeData::Vector { shape: [(len, false)].into(), element })
    }

    /// An LLVM array type.
    pub fn array_type(&self, len: u64, element: Type) -> Type {
        self.ty(TypeData::Array { len, element })
    }

    /// A literal LLVM struct type that is not packed.
    pub fn struct_type(&self, fields: &[Type]) -> Type {
        self.ty(TypeData::Struct { name: None, fields: Some(fields.into()), packed: false })
    }

    /// An LLVM function type that is not variadic.
    pub fn func_type(&self, result: Type, params: &[Type]) -> Type {
        self.ty(TypeData::Func { result, params: params.into(), variadic: false })
    }

    /// The same for a function that takes more arguments after `params`.
    pub fn variadic_func_type(&self, result: Type, params: &[Type]) -> Type {
        self.ty(TypeData::Func { result, params: params.into(), variadic: true })
    }

    /// A struct with a name, which no other struct of the module may have.
    pub fn named_struct_type(&self, name: impl AsRef<[u8]>, fields: &[Type]) -> Type {
        self.ty(TypeData::Struct { name: Some(self.str(name)), fields: Some(fields.into()), packed: false })
    }

    /// `!name<…>`, with parameters in the order of the definition.
    pub fn dialect_type(&self, name: &str, parameters: impl IntoIterator<Item = (impl AttrName, Attr)>) -> Type {
        self.ty(TypeData::Dialect { name: self.str(name), parameters: self.entries_of(parameters)[..].into() })
    }

    /// The name of a type that a dialect defines.
    pub fn dialect_type_name(&self, ty: Type) -> Option<&str> {
        let TypeData::Dialect { name, .. } = *self.type_data(ty) else { return None };
        str::from_utf8(self.bytes(name)).ok()
    }

    /// One parameter of such a type.
    pub fn type_parameter(&self, ty: Type, name: impl AttrName) -> Option<Attr> {
        let TypeData::Dialect { parameters, .. } = self.type_data(ty) else { return None };
        name.find(self, parameters)
    }

    /// The width of an integer type. Attributes hold an `index` in 64 bits.
    pub fn int_width(&self, ty: Type) -> Option<u32> {
        match *self.type_data(ty) {
            TypeData::Int(width, _) => Some(width),
            TypeData::Index => Some(64),
            _ => None,
        }
    }

    /// The format of a floating-point type.
    pub fn float_kind(&self, ty: Type) -> Option<FloatKind> {
        match *self.type_data(ty) {
            TypeData::Float(kind) => Some(kind),
            _ => None,
        }
    }

    /// The width of an integer or floating-point type.
    pub fn scalar_width(&self, ty: Type) -> Option<u32> {
        self.int_width(ty).or_else(|| self.float_kind(ty).map(FloatKind::width))
    }

    /// Whether a type is `!llvm.ptr`, in any address space.
    pub fn is_pointer(&self, ty: Type) -> bool {
        matches!(self.type_data(ty), TypeData::Ptr(_))
    }

    /// The element type of a vector or tensor; any other type stands for itself.
    pub fn scalar_type(&self, ty: Type) -> Type {
        match *self.type_data(ty) {
            TypeData::Vector { element, .. } | TypeData::Tensor { element, .. } => element,
            _ => ty,
        }
    }

    /// The element type of a vector, tensor, memref or complex type; any other type stands for itself.
    pub fn element_type(&self, ty: Type) -> Type {
        match *self.type_data(ty) {
            TypeData::MemRef { element, .. } | TypeData::Complex(element) => element,
            _ => self.scalar_type(ty),
        }
    }

    /// `element` in the shape of `like`, which is a vector, a tensor or a scalar.
    pub fn with_scalar_type(&self, like: Type, element: Type) -> Type {
        match self.type_data(like) {
            TypeData::Vector { shape, .. } => self.ty(TypeData::Vector { shape: shape.clone(), element }),
            TypeData::Tensor { shape, encoding, .. } => {
                self.ty(TypeData::Tensor { shape: shape.clone(), element, encoding: *encoding })
            }
            _ => element,
        }
    }

    /// The type at a position in a struct or array, as `extractvalue` sees it.
    pub(crate) fn member_type(&self, ty: Type, position: i64) -> Option<Type> {
        let position = u64::try_from(position).ok()?;
        match self.type_data(ty) {
            TypeData::Array { len, element } => (position < *len).then_some(*element),
            TypeData::Struct { fields, .. } => fields.as_ref()?.get(position as usize).copied(),
            _ => None,
        }
    }
}
