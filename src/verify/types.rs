//! Which classes of a signature a type is in.

use std::cell::RefCell;

use cranelift_entity::EntityRef;

use super::Verifier;
use crate::dialect::signature::Class;
use crate::ir::{Context, Module, Signedness, Type, TypeData};

/// Remembers the classes of each type, so that a type that many others share is looked at once.
pub(super) struct Classes<'m> {
    cx: &'m Context,
    is_imported: bool,
    /// One bit for each class. Every type is in `Any`, so zero means "not known yet".
    known: RefCell<Vec<u64>>,
}

const _: () = assert!(Class::ALL.len() <= u64::BITS as usize);

impl<'m> Classes<'m> {
    pub(super) fn new(module: &'m Module) -> Self {
        Self { cx: module.context(), is_imported: module.is_imported(), known: RefCell::default() }
    }

    #[inline]
    fn contains(&self, class: Class, ty: Type) -> bool {
        let known = self.known.borrow().get(ty.index()).copied().filter(|&bits| bits != 0);
        known.unwrap_or_else(|| self.learn(ty)) >> class as u32 & 1 == 1
    }

    #[cold]
    fn learn(&self, ty: Type) -> u64 {
        let is_llvm = stacker::maybe_grow(64 << 10, 1 << 20, || self.is_llvm(ty));
        let classes = Class::ALL.iter().filter(|&&class| (is_llvm || !needs_llvm(class)) && self.fits(class, ty));
        let bits = classes.fold(0, |bits, &class| bits | 1 << class as u32);
        let mut known = self.known.borrow_mut();
        let len = known.len().max(ty.index() + 1);
        known.resize(len, 0);
        known[ty.index()] = bits;
        bits
    }

    fn is_llvm(&self, ty: Type) -> bool {
        let all = |types: &[Type]| types.iter().all(|&ty| self.contains(Class::Llvm, ty));
        match self.cx.type_data(ty) {
            TypeData::Int(_, signedness) => *signedness == Signedness::Signless,
            TypeData::Float(kind) => kind.is_llvm(),
            TypeData::Ptr(_) | TypeData::Void | TypeData::Token => true,
            TypeData::Label | TypeData::Metadata | TypeData::X86Amx => true,
            TypeData::Array { element, .. } => all(&[*element]),
            TypeData::Struct { fields, .. } => fields.as_deref().is_none_or(all),
            TypeData::Func { result, params, .. } => all(&[*result]) && all(params),
            TypeData::Target { types, .. } => all(types),
            TypeData::Vector { shape, element } => shape.len() == 1 && all(&[*element]),
            _ => false,
        }
    }

    /// Whether a type is in a class, given that it is an LLVM type if the class needs one.
    fn fits(&self, class: Class, ty: Type) -> bool {
        let data = self.cx.type_data(ty);
        let scalar = self.cx.scalar_type(ty);
        let is_vector = matches!(data, TypeData::Vector { .. });
        let is_aggregate = matches!(data, TypeData::Struct { .. } | TypeData::Array { .. });
        let is_int = matches!(self.cx.type_data(scalar), TypeData::Int(_, Signedness::Signless));
        let (is_float, is_pointer) = (self.cx.float_kind(scalar).is_some(), self.cx.is_pointer(scalar));
        match class {
            Class::Any | Class::Llvm => true,
            Class::I1 | Class::I8 | Class::I32 | Class::Index | Class::Token | Class::Ptr0 => {
                class.only_type() == Some(ty)
            }
            Class::Primitive => !matches!(data, TypeData::Void | TypeData::Func { .. }),
            Class::Loadable => match data {
                TypeData::Void | TypeData::Func { .. } | TypeData::Struct { fields: None, .. } => false,
                _ => self.allows(ty, TargetUse::Memory),
            },
            Class::Aggregate => is_aggregate,
            Class::NonAggregate => !is_aggregate,
            Class::Struct => matches!(data, TypeData::Struct { .. }),
            Class::Int => is_int && scalar == ty,
            Class::Float => is_float && scalar == ty,
            Class::Ptr => is_pointer && scalar == ty,
            Class::Bools | Class::BoolLike => scalar == Type::I1,
            Class::Ints | Class::FixedIntLike => is_int,
            Class::Floats | Class::FloatLike => is_float,
            Class::Ptrs => is_pointer,
            Class::Comparable => is_int || is_pointer,
            Class::Vector => is_vector,
            Class::Mask => is_vector && scalar == Type::I1,
            Class::IntVector => is_vector && is_int,
            Class::FloatVector => is_vector && is_float,
            Class::PtrVector => is_vector && is_pointer,
            Class::IntLike => is_int || scalar == Type::INDEX,
            Class::IntOrIndex => is_int && scalar == ty || ty == Type::INDEX,
            Class::MemRef => matches!(data, TypeData::MemRef { .. }),
            Class::RankedMemRef => matches!(data, TypeData::MemRef { shape: Some(_), .. }),
            Class::SpirvInts => {
                let has_shape = scalar == ty || matches!(lanes(self.cx, ty), Some((2 | 3 | 4 | 8 | 16, false)));
                has_shape && matches!(self.cx.type_data(scalar), TypeData::Int(8 | 16 | 32 | 64, _))
            }
        }
    }

    /// MLIR knows the properties of few target types. LLVM knows more, and checks an imported module's itself.
    fn allows(&self, ty: Type, usage: TargetUse) -> bool {
        let TypeData::Target { name, .. } = self.cx.type_data(ty) else { return true };
        self.is_imported
            || match self.cx.bytes(*name) {
                b"aarch64.svcount" => usage == TargetUse::Memory,
                b"amdgcn.named.barrier" => usage == TargetUse::Global,
                name => name.starts_with(b"spirv."),
            }
    }
}

/// Whether a class has only types of the LLVM dialect.
fn needs_llvm(class: Class) -> bool {
    use Class::{Any, BoolLike, FixedIntLike, FloatLike, Index, IntLike, IntOrIndex, MemRef, RankedMemRef, SpirvInts};
    !matches!(
        class,
        Any | Index | BoolLike | IntLike | FixedIntLike | FloatLike | IntOrIndex | MemRef | RankedMemRef | SpirvInts
    )
}

/// What not every target extension type allows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TargetUse {
    Memory,
    Global,
    Zero,
}

/// The length of a vector of one dimension, and whether it is scalable.
pub(super) fn lanes(cx: &Context, ty: Type) -> Option<(u64, bool)> {
    match cx.type_data(ty) {
        TypeData::Vector { shape, .. } if shape.len() == 1 => Some(shape[0]),
        _ => None,
    }
}

pub(super) fn is_scalable(cx: &Context, ty: Type) -> bool {
    matches!(cx.type_data(ty), TypeData::Vector { shape, .. } if shape.iter().any(|dimension| dimension.1))
}

impl Verifier<'_> {
    /// Whether a type is in a class.
    #[inline]
    pub(super) fn is(&self, ty: Type, class: Class) -> bool {
        self.classes.contains(class, ty)
    }

    /// False for a target extension type that cannot be used in this way.
    pub(super) fn allows(&self, ty: Type, usage: TargetUse) -> bool {
        self.classes.allows(ty, usage)
    }
}
