//! The properties of symbols, calls and accesses, by name and with Rust's types.

use super::{AtomicOrdering, CallingConvention, Linkage, TailCall, UnnamedAddr, Visibility};
use crate::dialects::llvm::key;
use crate::ir::def::{FromAttr, Kind, Presence};
use crate::ir::{Attr, Key, OpMut, OpRef, Type};

/// Declares the getter and the setter of each property that holds an enum.
macro_rules! enum_properties {
    ($($get:ident, $set:ident: $ty:ident = $key:expr, $zero:ident, $what:literal;)*) => {
        /// The LLVM dialect's enumerations. An op that lacks the property has the first case.
        impl OpRef<'_> {$(
            #[doc = concat!("The ", $what, ".")]
            pub fn $get(self) -> $ty {
                $ty::from_attr(self.context(), self.attr($key))
            }
        )*}

        /// The LLVM dialect's enumerations. Each setter panics if the op has no such property.
        impl OpMut<'_> {$(
            #[doc = concat!("Sets the ", $what, ".")]
            #[track_caller]
            pub fn $set(&mut self, case: $ty) -> &mut Self {
                let is_implied = case == $ty::$zero && self.property($key).presence == Presence::Defaulted;
                let value = (!is_implied).then(|| case.attr(self.context()));
                self.set_property($key, value)
            }
        )*}
    };
}

enum_properties! {
    linkage, set_linkage: Linkage = key::LINKAGE, External, "linkage of a symbol";
    visibility, set_visibility: Visibility = key::VISIBILITY, Default, "visibility of a symbol";
    unnamed_addr, set_unnamed_addr: UnnamedAddr = key::UNNAMED_ADDR, None, "significance of a symbol's address";
    calling_convention, set_calling_convention: CallingConvention = key::CCONV, C, "convention of a function or a call";
    tail_call, set_tail_call: TailCall = key::TAIL_CALL_KIND, None, "kind of tail call";
    ordering, set_ordering: AtomicOrdering = key::ORDERING, NotAtomic, "ordering of an access or a fence";
}

/// The LLVM dialect's other properties. Each setter panics if the op has no such property.
impl OpMut<'_> {
    #[track_caller]
    fn set_unit(&mut self, name: Key, is_set: bool) -> &mut Self {
        self.set_property(name, is_set.then_some(Attr::UNIT))
    }

    #[track_caller]
    fn set_text(&mut self, name: Key, text: &str) -> &mut Self {
        let value = self.context().string_attr(text);
        self.set_property(name, Some(value))
    }

    /// Sets the alignment in bytes of an access, an `alloca` or a symbol.
    #[track_caller]
    pub fn set_alignment(&mut self, bytes: u64) -> &mut Self {
        let ty = if matches!(self.property(key::ALIGNMENT).kind, Kind::Int(32)) { Type::I32 } else { Type::I64 };
        let value = self.context().int_attr(ty, bytes.cast_signed());
        self.set_property(key::ALIGNMENT, Some(value))
    }

    /// Whether an access or a memory intrinsic is volatile.
    #[track_caller]
    pub fn set_volatile(&mut self, is_volatile: bool) -> &mut Self {
        if self.read().opcode().def().has(key::IS_VOLATILE) {
            return self.set_property(key::IS_VOLATILE, Some(if is_volatile { Attr::TRUE } else { Attr::FALSE }));
        }
        self.set_unit(key::VOLATILE, is_volatile)
    }

    /// Limits an atomic op to some threads, such as `singlethread` or a GPU's `workgroup`.
    #[track_caller]
    pub fn set_sync_scope(&mut self, scope: &str) -> &mut Self {
        self.set_text(key::SYNCSCOPE, scope)
    }

    /// Whether a `cmpxchg` may fail though the values are equal.
    #[track_caller]
    pub fn set_weak(&mut self, is_weak: bool) -> &mut Self {
        self.set_unit(key::WEAK, is_weak)
    }

    /// Whether a landing pad is also entered for exceptions that its clauses do not match.
    #[track_caller]
    pub fn set_cleanup(&mut self, is_cleanup: bool) -> &mut Self {
        self.set_unit(key::CLEANUP, is_cleanup)
    }

    /// Whether a global is never written.
    #[track_caller]
    pub fn set_constant(&mut self, is_constant: bool) -> &mut Self {
        self.set_unit(key::CONSTANT, is_constant)
    }

    /// Whether each thread has its own copy of a global.
    #[track_caller]
    pub fn set_thread_local(&mut self, is_thread_local: bool) -> &mut Self {
        self.set_unit(key::THREAD_LOCAL, is_thread_local)
    }

    /// Whether a symbol is known to resolve within its own executable or shared library.
    #[track_caller]
    pub fn set_dso_local(&mut self, is_local: bool) -> &mut Self {
        self.set_unit(key::DSO_LOCAL, is_local)
    }

    /// Puts a function or a global in a section.
    #[track_caller]
    pub fn set_section(&mut self, section: &str) -> &mut Self {
        self.set_text(key::SECTION, section)
    }

    /// Names the function that directs unwinding through this one, such as `__gxx_personality_v0`.
    #[track_caller]
    pub fn set_personality(&mut self, function: impl AsRef<[u8]>) -> &mut Self {
        let value = self.context().symbol_attr(function);
        self.set_property(key::PERSONALITY, Some(value))
    }
}
