//! Types.

use llvm_sys::LLVMTypeKind as Kind;
use llvm_sys::core::*;

use super::{Bytes, Context, Slice, Type};
use crate::ir::FloatKind;

/// What a type is made of.
pub enum TypeKind<'a, 'c> {
    Void,
    Label,
    Metadata,
    Token,
    X86Amx,
    Int(u32),
    Float(FloatKind),
    Ptr(u32),
    Array(u64, Type<'c>),
    Vector {
        len: u32,
        scalable: bool,
        element: Type<'c>,
    },
    /// An identified struct has a name, which may be empty. An opaque one has no fields.
    Struct {
        name: Option<&'a [u8]>,
        fields: Option<Vec<Type<'c>>>,
        packed: bool,
    },
    Function {
        result: Type<'c>,
        params: Vec<Type<'c>>,
        variadic: bool,
    },
    Target {
        name: &'a [u8],
        types: Vec<Type<'c>>,
        ints: Vec<u32>,
    },
}

shim_methods!(impl Type<'c> {
    fn name(self) -> Bytes<'c> = rt_type_name;
});

shim_methods!(impl Context<'c> {
    fn named_struct(self, name: Bytes<'_>) -> Type<'c> = rt_make_named_struct;
    fn target_type(self, name: Bytes<'_>, types: Slice<'_, Type<'c>>, ints: Slice<'_, u32>) -> Option<Type<'c>>
        = rt_make_target_type;
});

impl<'c> Type<'c> {
    fn contained(self) -> Vec<Self> {
        // SAFETY: the type is live, and the list has room for as many as it contains.
        unsafe {
            let mut types = vec![self.raw(); LLVMGetNumContainedTypes(self.raw()) as usize];
            LLVMGetSubtypes(self.raw(), types.as_mut_ptr());
            types.into_iter().map(Self::known).collect()
        }
    }

    pub fn kind(self) -> TypeKind<'c, 'c> {
        let (raw, mut types) = (self.raw(), self.contained());
        // SAFETY: the type is live, and each getter is for the kind that was just matched.
        unsafe {
            match LLVMGetTypeKind(raw) {
                Kind::LLVMVoidTypeKind => TypeKind::Void,
                Kind::LLVMLabelTypeKind => TypeKind::Label,
                Kind::LLVMMetadataTypeKind => TypeKind::Metadata,
                Kind::LLVMTokenTypeKind => TypeKind::Token,
                Kind::LLVMX86_AMXTypeKind => TypeKind::X86Amx,
                Kind::LLVMIntegerTypeKind => TypeKind::Int(LLVMGetIntTypeWidth(raw)),
                Kind::LLVMHalfTypeKind => TypeKind::Float(FloatKind::F16),
                Kind::LLVMBFloatTypeKind => TypeKind::Float(FloatKind::BF16),
                Kind::LLVMFloatTypeKind => TypeKind::Float(FloatKind::F32),
                Kind::LLVMDoubleTypeKind => TypeKind::Float(FloatKind::F64),
                Kind::LLVMX86_FP80TypeKind => TypeKind::Float(FloatKind::F80),
                Kind::LLVMFP128TypeKind => TypeKind::Float(FloatKind::F128),
                Kind::LLVMPPC_FP128TypeKind => TypeKind::Float(FloatKind::PpcF128),
                Kind::LLVMPointerTypeKind => TypeKind::Ptr(LLVMGetPointerAddressSpace(raw)),
                Kind::LLVMArrayTypeKind => TypeKind::Array(LLVMGetArrayLength2(raw), types[0]),
                kind @ (Kind::LLVMVectorTypeKind | Kind::LLVMScalableVectorTypeKind) => TypeKind::Vector {
                    len: LLVMGetVectorSize(raw),
                    scalable: kind == Kind::LLVMScalableVectorTypeKind,
                    element: types[0],
                },
                Kind::LLVMStructTypeKind => TypeKind::Struct {
                    name: (LLVMIsLiteralStruct(raw) == 0).then(|| self.name().get()),
                    fields: (LLVMIsOpaqueStruct(raw) == 0).then_some(types),
                    packed: LLVMIsPackedStruct(raw) != 0,
                },
                Kind::LLVMFunctionTypeKind => TypeKind::Function {
                    result: types.remove(0),
                    params: types,
                    variadic: LLVMIsFunctionVarArg(raw) != 0,
                },
                Kind::LLVMTargetExtTypeKind => {
                    let ints =
                        (0..LLVMGetTargetExtTypeNumIntParams(raw)).map(|at| LLVMGetTargetExtTypeIntParam(raw, at));
                    TypeKind::Target { name: self.name().get(), types, ints: ints.collect() }
                }
            }
        }
    }
}

impl<'c> Context<'c> {
    /// `None` if LLVM has no such type.
    pub fn ty(self, kind: TypeKind<'_, 'c>) -> Option<Type<'c>> {
        const WIDEST_INTEGER: u32 = 1 << 23;
        const ADDRESS_SPACES: u32 = 1 << 24;
        let raw = self.raw();
        let list = |types: &[Type<'c>]| (types.as_ptr().cast_mut().cast(), types.len() as u32);
        // SAFETY: the context and the types are live, a `Type` is a pointer, and LLVM only reads the lists.
        Type::from_raw(unsafe {
            match kind {
                TypeKind::Void => LLVMVoidTypeInContext(raw),
                TypeKind::Label => LLVMLabelTypeInContext(raw),
                TypeKind::Metadata => LLVMMetadataTypeInContext(raw),
                TypeKind::Token => LLVMTokenTypeInContext(raw),
                TypeKind::X86Amx => LLVMX86AMXTypeInContext(raw),
                TypeKind::Int(width @ 1..=WIDEST_INTEGER) => LLVMIntTypeInContext(raw, width),
                TypeKind::Float(FloatKind::F16) => LLVMHalfTypeInContext(raw),
                TypeKind::Float(FloatKind::BF16) => LLVMBFloatTypeInContext(raw),
                TypeKind::Float(FloatKind::F32) => LLVMFloatTypeInContext(raw),
                TypeKind::Float(FloatKind::F64) => LLVMDoubleTypeInContext(raw),
                TypeKind::Float(FloatKind::F80) => LLVMX86FP80TypeInContext(raw),
                TypeKind::Float(FloatKind::F128) => LLVMFP128TypeInContext(raw),
                TypeKind::Float(FloatKind::PpcF128) => LLVMPPCFP128TypeInContext(raw),
                TypeKind::Ptr(space @ ..ADDRESS_SPACES) => LLVMPointerTypeInContext(raw, space),
                TypeKind::Int(_) | TypeKind::Float(_) | TypeKind::Ptr(_) | TypeKind::Vector { len: 0, .. } => {
                    return None;
                }
                TypeKind::Array(len, element) => LLVMArrayType2(element.raw(), len),
                TypeKind::Vector { len, scalable: false, element } => LLVMVectorType(element.raw(), len),
                TypeKind::Vector { len, scalable: true, element } => LLVMScalableVectorType(element.raw(), len),
                TypeKind::Struct { name: None, fields, packed } => {
                    let (fields, count) = list(fields.as_ref()?);
                    LLVMStructTypeInContext(raw, fields, count, packed.into())
                }
                TypeKind::Struct { name: Some(name), fields, packed } => {
                    let named = self.named_struct(Bytes::new(name)).raw();
                    if let Some((fields, count)) = fields.as_deref().map(list) {
                        LLVMStructSetBody(named, fields, count, packed.into());
                    }
                    named
                }
                TypeKind::Function { result, params, variadic } => {
                    let (params, count) = list(&params);
                    LLVMFunctionType(result.raw(), params, count, variadic.into())
                }
                TypeKind::Target { name, types, ints } => {
                    return self.target_type(Bytes::new(name), Slice::new(&types), Slice::new(&ints));
                }
            }
        })
    }
}
