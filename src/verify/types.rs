//! Which classes of a signature a type is in.

use std::cell::RefCell;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use super::Verifier;
use crate::ir::def::{Class, Constraint};
use crate::ir::{Context, Module, Signedness, Type, TypeData};
use crate::threads::with_stack;

/// Remembers the classes of each type, so that a type that many others share is looked at once.
pub(super) struct Classes<'m> {
    cx: &'m Context,
    is_imported: bool,
    /// One bit for each class. Every type is in `Any`, so zero means "not known yet".
    known: RefCell<Vec<u64>>,
    /// The types that signatures spell out.
    spelt: RefCell<FxHashMap<&'static str, Type>>,
}

const _: () = assert!(Class::ALL.len() <= u64::BITS as usize);

impl<'m> Classes<'m> {
    pub(super) fn new(module: &'m Module) -> Self {
        Self {
            cx: module.context(),
            is_imported: module.is_imported(),
            known: RefCell::default(),
            spelt: RefCell::default(),
        }
    }

    #[cfg(feature = "llvm")]
    pub(super) fn swap_knowledge(&mut self, other: &mut Classes<'_>) {
        self.known.swap(&other.known);
        self.spelt.swap(&other.spelt);
    }

    #[inline]
    fn contains(&self, class: Class, ty: Type) -> bool {
        let known = self.known.borrow().get(ty.index()).copied().filter(|&bits| bits != 0);
        known.unwrap_or_else(|| self.learn(ty)) >> class as u32 & 1 == 1
    }

    #[cold]
    fn learn(&self, ty: Type) -> u64 {
        let is_llvm = with_stack(|| self.is_llvm(ty));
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
            TypeData::Dialect { .. } => self.cx.as_llvm_type(ty) != ty,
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
            Class::AnyVector => is_vector,
            Class::AnyInt => matches!(data, TypeData::Int(..)),
            Class::Complex => matches!(data, TypeData::Complex(_)),
            Class::Function => matches!(data, TypeData::Function { .. }),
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
    use Class::{Any, AnyInt, AnyVector, BoolLike, Complex, FixedIntLike, FloatLike, Function, Index, IntLike};
    let is_builtin =
        matches!(class, Any | AnyInt | AnyVector | Complex | Function | Class::MemRef | Class::RankedMemRef);
    !is_builtin && !matches!(class, Index | BoolLike | IntLike | FixedIntLike | FloatLike | Class::IntOrIndex)
}

/// What not every target extension type allows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TargetUse {
    Memory,
    Global,
    Zero,
}

impl Verifier<'_> {
    /// Whether a type is in a class.
    #[inline]
    pub fn is(&self, ty: Type, class: Class) -> bool {
        self.classes.contains(class, ty)
    }

    #[inline]
    pub(super) fn meets(&self, ty: Type, constraint: &Constraint) -> bool {
        match constraint {
            Constraint::Class(class) => self.is(ty, *class),
            Constraint::Dialect(class) => (class.contains)(self.cx, ty),
            Constraint::Exactly(text) => {
                ty == *self.classes.spelt.borrow_mut().entry(text).or_insert_with(|| self.cx.defined_type(text))
            }
            Constraint::AnyOf(parts) => parts.iter().any(|part| self.meets(ty, part)),
        }
    }

    /// False for a target extension type that cannot be used in this way.
    pub(crate) fn allows(&self, ty: Type, usage: TargetUse) -> bool {
        self.classes.allows(ty, usage)
    }
}
