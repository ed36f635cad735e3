//! `gpu.binary`: the chosen object as a constant, and functions that load it at start-up and unload it at exit.
//!
//! The `mgpu*` functions are those of MLIR's runtime wrappers for CUDA, ROCm and SYCL.

use super::key;
use crate::Diagnostic;
use crate::convert::{Attempt, Lower, Old, Rewriter, Stage};
use crate::dialects::llvm::emit::case;
use crate::dialects::llvm::{self, enums};
use crate::ir::{Attr, Body, Context, Key, NewOp, OpRef, Opcode, Str, Type};

/// That of MLIR, whose binaries may be in the same program.
const PRIORITY: i64 = 123;

pub(super) const LOWER: Lower = Lower(Stage::Export, lower);

/// The name of the global that holds the runtime's handle for a binary.
pub(super) fn handle_name(cx: &Context, binary: Str) -> String {
    format!("{}_module", cx.text(binary))
}

/// The position among `targets` that an op's `offloadingHandler` selects.
pub(super) fn selected(op: OpRef<'_>, targets: &[Attr]) -> Attempt<usize> {
    let (cx, handler) = (op.context(), op.attr(key::OFFLOADING_HANDLER));
    if let Some(other) = handler.filter(|&handler| cx.dialect_attr_name(handler) != Some("gpu.select_object")) {
        return Err(
            Diagnostic::error(format!("cannot translate the offloading handler {}", cx.attr_text(other))).at(op)
        );
    }
    let position = match handler.and_then(|handler| cx.entry(handler, key::TARGET)) {
        None => Some(0),
        Some(number) if cx.as_int(number).is_some() => cx.as_i64(number).and_then(|number| number.try_into().ok()),
        Some(wanted) => targets.iter().rposition(|&target| super::device::is_same_target(cx, target, wanted)),
    };
    let missing = || Diagnostic::error("the requested target object couldn't be found").at(op);
    position.filter(|&position| position < targets.len()).ok_or_else(missing)
}

fn lower(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let (cx, op) = (r.cx, r.original(old));
    let (symbol, objects) = (op.symbol_name().unwrap_or(Str::EMPTY), op.items_attr(key::OBJECTS));
    let targets: Vec<_> = objects.iter().filter_map(|&object| cx.entry(object, key::TARGET)).collect();
    let object = objects[selected(op, &targets)?];
    let property = |name| cx.entry(cx.entry(object, key::PROPERTIES)?, name);
    let is_assembly = cx.entry(object, key::FORMAT) == Some(cx.keyword_attr("assembly"));
    let mut bytes = cx.entry(object, key::OBJECT).and_then(|bytes| cx.as_bytes(bytes)).unwrap_or_default().to_vec();
    bytes.extend(is_assembly.then_some(0));
    let size = bytes.len() as u64;

    let [code, load, unload] = ["binary", "load", "unload"].map(|part| format!("{}_{part}", cx.text(symbol)));
    let handle = handle_name(cx, symbol);
    let constant = cx.dict_attr([
        (llvm::key::GLOBAL_TYPE, cx.type_attr(cx.array_type(size, Type::I8))),
        (key::VALUE, cx.string_attr(bytes)),
        (llvm::key::CONSTANT, Attr::UNIT),
        (key::ALIGNMENT, cx.int_attr(Type::I64, 8)),
    ]);
    let constant = internal(r, Opcode::Global, &code, cx.with_entry(constant, key::SECTION, property(key::SECTION)))?;
    r.add_symbol(constant);
    let variable =
        cx.dict_attr([(llvm::key::GLOBAL_TYPE, cx.type_attr(Type::PTR)), (key::VALUE, cx.bare_attr("llvm.zero"))]);
    let variable = internal(r, Opcode::Global, &handle, variable)?;
    r.add_symbol(variable);

    add_structor(r, (Opcode::GlobalCtors, llvm::key::CTORS), &load, &mut |r| {
        let (loader, detail) = match is_assembly {
            true => {
                ("mgpuModuleLoadJIT", r.int(Type::I32, property(key::LEVEL).and_then(|it| cx.as_i64(it)).unwrap_or(0)))
            }
            false => ("mgpuModuleLoad", r.int(Type::I64, size as i64)),
        };
        let (code, handle) = (r.address_of(&code), r.address_of(&handle));
        let loaded = r.call_runtime(loader, &[code, detail], Type::PTR)?.expect("the function has a result");
        r.store(loaded, handle);
        Ok(())
    })?;
    add_structor(r, (Opcode::GlobalDtors, llvm::key::DTORS), &unload, &mut |r| {
        let handle = r.address_of(&handle);
        let loaded = r.load(Type::PTR, handle);
        r.call_runtime("mgpuModuleUnload", &[loaded], Type::VOID).map(drop)
    })?;
    r.replace(old, &[]);
    Ok(())
}

/// A new symbol with internal linkage.
fn internal(r: &Rewriter<'_>, opcode: Opcode, name: &str, attrs: Attr) -> Attempt<Body> {
    let cx = r.cx;
    if r.scope.symbol(cx.str(name)).is_some() {
        return Err(Diagnostic::error(format!(
            "embedding this binary needs the name '{name}', which another symbol has"
        )));
    }
    let attrs = cx.with_entry(attrs, key::SYM_NAME, Some(cx.string_attr(name)));
    Ok(r.new_symbol(NewOp::new(opcode).attrs(cx.with_entry(
        attrs,
        llvm::key::LINKAGE,
        case(cx, &enums::LINKAGE, "internal"),
    ))))
}

/// Adds a function, and the op that lists it as a constructor or a destructor under a key.
fn add_structor(
    r: &mut Rewriter<'_>,
    (opcode, list): (Opcode, Key),
    name: &str,
    fill: &mut dyn FnMut(&mut Rewriter<'_>) -> Attempt<()>,
) -> Attempt<()> {
    let cx = r.cx;
    let attrs = cx.dict_attr([
        (key::FUNCTION_TYPE, cx.type_attr(cx.func_type(Type::VOID, &[]))),
        (key::SECTION, cx.string_attr(".text.startup")),
        (llvm::key::RT_ON_USE, Attr::UNIT),
    ]);
    let mut function = internal(r, Opcode::Func, name, attrs)?;
    let (root, entry) = (function.root().id(), function.append_block(function.root().regions()[0]));
    r.edit_symbol(&mut function, |r| {
        let mut r = r.at_end(entry, root);
        fill(&mut r).map(|()| r.ret(None))
    })?;
    r.add_symbol(function);

    let attrs = cx.dict_attr([
        (list, cx.array_attr([cx.symbol_attr(name)])),
        (llvm::key::PRIORITIES, cx.array_attr([cx.int_attr(Type::I32, PRIORITY)])),
        (llvm::key::DATA, cx.array_attr([cx.bare_attr("llvm.zero")])),
    ]);
    let mut listing = Body::new(cx);
    listing.append_op(Body::TOP, NewOp::new(opcode).attrs(attrs));
    r.add_symbol(listing);
    Ok(())
}
