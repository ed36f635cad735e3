//! Calling the runtime, and the globals that it needs.

use super::code::Lowerer;
use crate::convert::{Attempt, Rewriter};
use crate::dialects::llvm::emit::case;
use crate::dialects::llvm::{enums, key};
use crate::ir::{Attr, Body, NewOp, Opcode, Type, TypeData, Value};

const EXTENDING_ARCHITECTURES: [&str; 7] =
    ["loongarch64", "mips64", "powerpc64", "ppc64", "riscv64", "s390x", "sparcv9"];

/// What kind of place a call comes from, as the flags of the runtime's `ident_t`.
#[derive(Clone, Copy)]
pub(super) struct Site(i64);

impl Site {
    pub const PLAIN: Self = Self(0x2);
    pub const EXPLICIT_BARRIER: Self = Self(0x22);
    pub const IMPLICIT_BARRIER: Self = Self(0x42);
    pub const LOOP: Self = Self(0x202);
    pub const SECTIONS: Self = Self(0x402);
}

fn new_global(r: &Rewriter<'_>, ty: Type, linkage: &str) -> Body {
    let attrs = r.cx.dict_attr([(key::GLOBAL_TYPE, r.cx.type_attr(ty))]);
    let attrs = r.cx.with_entry(attrs, key::LINKAGE, case(r.cx, &enums::LINKAGE, linkage));
    r.new_symbol(NewOp::new(Opcode::Global).attrs(attrs))
}

/// Gives a global the value that `build` computes.
fn initialize(r: &mut Rewriter<'_>, global: &mut Body, build: impl FnOnce(&mut Rewriter<'_>) -> Value) {
    let (root, block) = (global.root().id(), global.append_block(global.root().regions()[0]));
    r.edit_symbol(global, |r| {
        let mut r = r.at_end(block, root);
        let value = build(&mut r);
        r.ret(Some(value));
    });
}

impl Lowerer<'_> {
    /// The address of the `ident_t` that tells the runtime's messages and tools where the current op is.
    pub fn ident(&mut self, Site(flags): Site) -> Value {
        let cx = self.cx;
        let text = match (self.this().position(), self.read().root().symbol_name()) {
            (Some(at), Some(function)) => format!(";{};{};{};{};;", at.file, cx.text(function), at.line, at.column),
            _ => ";unknown;unknown;0;0;;".into(),
        };
        let identity = cx.array_attr([cx.int_attr(Type::I32, flags), cx.string_attr(&text)]);
        let name = self.share("omp.ident", identity, |r| {
            let ty = cx.struct_type(&[Type::I32, Type::I32, Type::I32, Type::I32, Type::PTR]);
            let mut global = new_global(r, ty, "private");
            global.set_attr(global.root().id(), key::CONSTANT, Some(Attr::UNIT));
            initialize(r, &mut global, |r| {
                let (flags, len) = (r.int(Type::I32, flags), r.int(Type::I32, text.len() as i64));
                let (source, mut ident) = (r.c_string("omp.source", &text), r.zero(ty));
                for (position, field) in [(1, flags), (3, len), (4, source)] {
                    ident = r.insert_value(ident, field, &[position]);
                }
                ident
            });
            global
        });
        self.address_of(cx.bytes(name))
    }

    /// The address of a global that starts as zero, and that the runtime fills in.
    pub fn zeroed_global(&mut self, name: &[u8], ty: Type, linkage: &str) -> Value {
        let cx = self.cx;
        self.declare(cx.str(name), |r| {
            let mut global = new_global(r, ty, linkage);
            global.set_attr(global.root().id(), key::ALIGNMENT, Some(cx.int_attr(Type::I64, 8)));
            initialize(r, &mut global, |r| r.zero(ty));
            global
        });
        self.address_of(name)
    }

    /// The lock of the critical sections with a name. Objects from Clang and Flang share it, by its symbol.
    pub fn lock(&mut self, name: &[u8]) -> Value {
        let ty = self.cx.array_type(8, Type::I32);
        self.zeroed_global(&[b".gomp_critical_user_", name, b".var"].concat(), ty, "common")
    }

    /// The runtime's number for the thread.
    pub fn thread(&mut self) -> Attempt<Value> {
        if let Some(thread) = self.frame.thread {
            return Ok(thread);
        }
        let ident = self.ident(Site::PLAIN);
        self.evaluate("__kmpc_global_thread_num", &[ident], Type::I32)
    }

    /// Calls a C function, which is declared with the types of `args`.
    pub fn call_c(&mut self, function: &str, args: &[Value], result: Type) -> Attempt<Option<Value>> {
        let value = self.call_library(function, args, result)?;
        self.extend_arguments(args);
        Ok(value)
    }

    /// Has the call that was just appended widen each `int` among `args`, where the ABI leaves that to the caller.
    fn extend_arguments(&mut self, args: &[Value]) {
        let (cx, architecture) = (self.cx, self.config.architecture());
        if EXTENDING_ARCHITECTURES.iter().any(|name| architecture.starts_with(name)) {
            let signed = cx.dict_attr([("llvm.signext", Attr::UNIT)]);
            let attrs = cx.array_attr(
                args.iter().map(|&arg| if self.type_of(arg) == Type::I32 { signed } else { Attr::EMPTY_DICT }),
            );
            let call = self.read().last_op(self.block()).expect("a call was just appended");
            self.body().set_attr(call, key::ARG_ATTRS, Some(attrs));
        }
    }

    /// The same as [`Self::call_c`], for a function that has a result.
    pub fn evaluate(&mut self, function: &str, args: &[Value], result: Type) -> Attempt<Value> {
        Ok(self.call_c(function, args, result)?.expect("the function has a result"))
    }

    /// Calls a function that takes the place and the thread before `args`.
    pub fn call_from(&mut self, site: Site, function: &str, args: &[Value], result: Type) -> Attempt<Option<Value>> {
        let args = [&[self.ident(site), self.thread()?], args].concat();
        self.call_c(function, &args, result)
    }

    /// The same from a plain place, for a function with no result.
    pub fn tell(&mut self, function: &str, args: &[Value]) -> Attempt<()> {
        self.call_from(Site::PLAIN, function, args, Type::VOID).map(drop)
    }

    /// The same for one with a result.
    pub fn ask(&mut self, function: &str, args: &[Value], result: Type) -> Attempt<Value> {
        Ok(self.call_from(Site::PLAIN, function, args, result)?.expect("the function has a result"))
    }

    /// Calls one of the variadic functions that run `code` on new threads, with one argument.
    pub fn fork(&mut self, function: &str, code: Value, argument: Value) -> Attempt<()> {
        let params = [Type::PTR, Type::I32, Type::PTR].into();
        let ty = self.cx.ty(TypeData::Func { result: Type::VOID, params, variadic: true });
        let args = [self.ident(Site::PLAIN), self.int32(1), code, argument];
        self.call_as(function, ty, &args)?;
        self.extend_arguments(&args);
        Ok(())
    }
}
