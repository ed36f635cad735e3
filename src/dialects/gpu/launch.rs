//! `gpu.launch_func`, as calls of MLIR's runtime wrappers.

use super::binary::handle_name;
use super::key;
use super::ops::{Gpu, Launch};
use crate::Diagnostic;
use crate::convert::hints::removed_by;
use crate::convert::{Attempt, Lower, Old, Rewriter, Stage, Types};
use crate::dialects::llvm::emit::{Sign, case};
use crate::dialects::llvm::{self, GepIndex, enums};
use crate::ir::{Attr, Flags, NewOp, Opcode, Str, Type, TypeData, Value};

pub(super) const LOWER: Lower = Lower(Stage::Export, lower);

fn lower(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let launch = Launch::of(r.original(old)).expect("the hook is that of a launch");
    let [binary, kernel] = launch.path().expect("a verified launch names a kernel in a container");
    let (sizes, arguments) = (launch.sizes(), launch.arguments().to_vec());
    let (shared_bytes, own_stream) = (launch.shared_bytes(), launch.stream());
    let has_memref = arguments.iter().any(|&it| matches!(r.cx.type_data(r.type_of(it)), TypeData::MemRef { .. }));
    if has_memref || !old.results.is_empty() || !launch.dependencies().is_empty() {
        return Err(Diagnostic::error("cannot translate a launch that has memrefs or tokens")
            .with_note(removed_by("--gpu-to-llvm")));
    }
    if r.scope.symbol(binary).is_none_or(|container| container.opcode != Gpu::Binary) {
        let error = Diagnostic::error(format!("'{}' is not compiled to a gpu.binary yet", r.cx.text(binary)));
        return Err(error.with_note(removed_by("--gpu-module-to-binary")));
    }

    let arguments = r.all_lowered(&arguments)?;
    let pointers = spill_arguments(r, &arguments);
    let handle = handle_name(r.cx, binary);
    let (handle, name) = (r.address_of(handle), kernel_name(r, binary, kernel));
    let handle = r.load(Type::PTR, handle);
    let mut parameters = Vec::from_iter(r.call_runtime("mgpuModuleGetFunction", &[handle, name], Type::PTR)?);
    for &size in &sizes {
        let size = r.lowered(size)?;
        parameters.push(r.resize(size, r.config.size_type(), Sign::Unsigned));
    }
    let stream = match own_stream {
        Some(stream) => r.lowered(stream)?,
        None => r.call_runtime("mgpuStreamCreate", &[], Type::PTR)?.expect("the function has a result"),
    };
    parameters.extend([shared_bytes.unwrap_or_else(|| r.int(Type::I32, 0)), stream, pointers, r.zero(Type::PTR)]);
    if sizes.len() > 6 {
        r.call_runtime("mgpuLaunchClusterKernel", &parameters, Type::VOID)?;
    } else {
        parameters.push(r.int(Type::I64, arguments.len() as i64));
        r.call_runtime("mgpuLaunchKernel", &parameters, Type::VOID)?;
    }
    if own_stream.is_none() {
        r.call_runtime("mgpuStreamSynchronize", &[stream], Type::VOID)?;
        r.call_runtime("mgpuStreamDestroy", &[stream], Type::VOID)?;
    }
    r.replace(old, &[]);
    Ok(())
}

/// Puts the arguments in a struct, and gives an array of the addresses of its fields.
fn spill_arguments(r: &mut Rewriter<'_>, arguments: &[Value]) -> Value {
    let fields: Types = arguments.iter().map(|&argument| r.type_of(argument)).collect();
    let record = r.cx.ty(TypeData::Struct { name: Some(Str::EMPTY), fields: Some(fields[..].into()), packed: false });
    let (values, pointers) = reserve(r, record, arguments.len());
    for (position, &argument) in (0..).zip(arguments) {
        let field =
            r.gep(record, values, &[GepIndex::Static(0), GepIndex::Static(position)], Flags::INBOUNDS | Flags::NUW);
        r.store(argument, field);
        let entry = r.gep(Type::PTR, pointers, &[GepIndex::Static(position)], Flags::empty());
        r.store(field, entry);
    }
    pointers
}

/// Room for one `record` and for `count` pointers. It is in the entry block, so that launches in a loop share it.
fn reserve(r: &mut Rewriter<'_>, record: Type, count: usize) -> (Value, Value) {
    let allocate = |r: &mut Rewriter<'_>| {
        let (one, count) = (r.int(Type::I32, 1), r.int(Type::I64, count as i64));
        (r.alloca(record, one), r.alloca(Type::PTR, count))
    };
    let (here, body) = (r.block(), r.read());
    // The body of a parallel construct needs room of its own, so the search ends at the nearest region.
    match body.block_region(here).and_then(|region| body.entry_block(region)).filter(|&entry| entry != here) {
        Some(entry) => allocate(&mut r.at_start(entry, r.read().root().id())),
        None => allocate(r),
    }
}

/// The address of the kernel's name, as a C string.
fn kernel_name(r: &mut Rewriter<'_>, binary: Str, kernel: Str) -> Value {
    let (cx, text) = (r.cx, [r.cx.bytes(kernel), b"\0"].concat());
    let attrs = cx.dict_attr([
        (llvm::key::GLOBAL_TYPE, cx.type_attr(cx.array_type(text.len() as u64, Type::I8))),
        (key::VALUE, cx.string_attr(text)),
        (key::ALIGNMENT, cx.int_attr(Type::I64, 1)),
        (llvm::key::CONSTANT, Attr::UNIT),
        (llvm::key::RT_ON_USE, Attr::UNIT),
    ]);
    let attrs = cx.with_entry(attrs, llvm::key::LINKAGE, case(cx, &enums::LINKAGE, "private"));
    let attrs = cx.with_entry(attrs, llvm::key::UNNAMED_ADDR, case(cx, &enums::UNNAMED_ADDR, "unnamed_addr"));
    let build = |r: &mut Rewriter<'_>| r.new_symbol(NewOp::new(Opcode::Global).attrs(attrs));
    // MLIR's name for it is ambiguous if either part has an underscore, as in `a_b::c` and `a::b_c`.
    let mut name = cx.str(format!("{}_{}_name", cx.text(binary), cx.text(kernel)));
    if is_ambiguous(r, name, binary) {
        name = r.share("kernel_name", attrs, build);
    } else {
        r.declare(name, build);
    }
    r.address_of(cx.bytes(name))
}

/// Whether a symbol has `name`, or it could also be that of a kernel in another binary.
fn is_ambiguous(r: &Rewriter<'_>, name: Str, binary: Str) -> bool {
    let bytes = r.cx.bytes(name);
    let mut starts =
        memchr::memchr_iter(b'_', bytes).map(|end| r.cx.str(&bytes[..end])).filter(|&start| start != binary);
    r.scope.symbol(name).is_some()
        || starts.any(|start| r.scope.symbol(start).is_some_and(|it| it.opcode == Gpu::Binary))
}
