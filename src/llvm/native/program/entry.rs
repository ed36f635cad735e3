//! Gives a program whose entry function is not C's `main` one that is.

use inkwell::AddressSpace;
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::builder::{Builder, BuilderError};
use inkwell::module::{Linkage, Module};
use inkwell::values::{BasicMetadataValueEnum, BasicValueEnum, FloatValue, FunctionValue, PointerValue};

use crate::Diagnostic;

/// The name of that function. It is the one that a linker starts at under `--wrap=main`, so `main` keeps its own.
pub(crate) const WRAPPER: &str = "__wrap_main";

const PARAMETERS: [&str; 4] = ["()", "(i32)", "(i32, ptr)", "(i32, ptr, ptr)"];

/// What an entry function may return.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EntryResult {
    Void,
    F32,
    I32,
    I64,
}

const RESULTS: [(&str, EntryResult); 4] =
    [("void", EntryResult::Void), ("float", EntryResult::F32), ("i32", EntryResult::I32), ("i64", EntryResult::I64)];

/// A function's type, as LLVM prints it.
pub(in crate::llvm::native) fn signature(function: FunctionValue<'_>) -> String {
    function.get_type().print_to_string().to_string_lossy().into_owned()
}

fn result_of(function: FunctionValue<'_>, name: &str) -> Result<EntryResult, Diagnostic> {
    let signature = signature(function);
    // Front ends give `int main()` of old C a variable number of arguments.
    let fixed = signature.replace(", ...)", ")").replace("(...)", "()");
    let known = fixed.split_once(' ').filter(|(_, parameters)| PARAMETERS.contains(parameters));
    let result = known.and_then(|(result, _)| RESULTS.iter().find(|row| row.0 == result));
    result.map(|row| row.1).ok_or_else(|| {
        let hint = "it must take nothing or the arguments of C's main, and return i32, i64, f32 or nothing";
        let error = Diagnostic::error(format!("cannot run '{name}', which has the type {signature}"));
        error.with_note(Diagnostic::note(hint))
    })
}

/// Makes the function `name` the program's entry, and returns whether that took a [`WRAPPER`].
///
/// With `printed`, the result must be of that type and is printed. Without, an integer is the exit status and a float
/// is printed. A plain `main` may be missing, since another object may have it.
pub(crate) fn wrap_entry(module: &Module<'_>, name: &str, printed: Option<EntryResult>) -> Result<bool, Diagnostic> {
    let is_plain = name == "main" && printed.is_none();
    let Some(function) = module.get_function(name).filter(|function| function.count_basic_blocks() > 0) else {
        return if is_plain { Ok(false) } else { Err(no_entry(name)) };
    };
    let is_visible = !matches!(function.get_linkage(), Linkage::Internal | Linkage::Private);
    let result = result_of(function, name)?;
    if is_plain && is_visible && result == EntryResult::I32 && function.get_call_conventions() == 0 {
        return Ok(false);
    }
    if let Some(asked) = printed.filter(|&asked| asked != result) {
        let (asked, signature) = (format!("{asked:?}").to_lowercase(), signature(function));
        return Err(Diagnostic::error(format!(
            "'{name}' has the type {signature}, but --entry-point-result is {asked}"
        )));
    }
    if module.get_function(WRAPPER).is_some() || module.get_global(WRAPPER).is_some() {
        return Err(Diagnostic::error(format!("cannot run '{name}', because the module has its own '{WRAPPER}'")));
    }
    let prints = printed.is_some() || result == EntryResult::F32;
    build_wrapper(module, function, prints.then_some(result)).expect("the builder has a place");
    Ok(true)
}

/// The error for an entry function that is nowhere.
pub(crate) fn no_entry(name: &str) -> Diagnostic {
    let hint = Diagnostic::note("--entry names the function to run");
    Diagnostic::error(format!("the module defines no external function '{name}'")).with_note(hint)
}

fn build_wrapper<'ctx>(
    module: &Module<'ctx>,
    entry: FunctionValue<'ctx>,
    printed: Option<EntryResult>,
) -> Result<(), BuilderError> {
    let context = module.get_context();
    let (int, pointer) = (context.i32_type(), context.ptr_type(AddressSpace::default()));
    let wrapper = module.add_function(WRAPPER, int.fn_type(&[int.into(), pointer.into(), pointer.into()], false), None);
    let code = context.create_builder();
    code.position_at_end(context.append_basic_block(wrapper, ""));

    let parameters = wrapper.get_param_iter().take(entry.count_params() as usize);
    let call = code.build_call(entry, &parameters.map(Into::into).collect::<Vec<_>>(), "")?;
    call.set_call_convention(entry.get_call_conventions());
    // Debuggers and profilers should find the entry function under its own name.
    let no_inline = context.create_enum_attribute(Attribute::get_named_enum_kind_id("noinline"), 0);
    call.add_attribute(AttributeLoc::Function, no_inline);

    let mut status = int.const_zero();
    match (call.try_as_basic_value().basic(), printed) {
        (None, _) => {}
        (Some(value), None) => status = code.build_int_truncate_or_bit_cast(value.into_int_value(), int, "")?,
        (Some(BasicValueEnum::FloatValue(value)), Some(_)) => {
            let value = code.build_float_ext(value, context.f64_type(), "")?;
            print(module, &code, float_format(&code, value)?, value.into())?;
        }
        (Some(value), Some(result)) => {
            print(
                module,
                &code,
                string(&code, if result == EntryResult::I64 { "%lld\n" } else { "%d\n" })?,
                value.into(),
            )?;
        }
    }
    code.build_return(Some(&status)).map(drop)
}

fn string<'ctx>(code: &Builder<'ctx>, text: &str) -> Result<PointerValue<'ctx>, BuilderError> {
    Ok(code.build_global_string_ptr(text, "")?.as_pointer_value())
}

/// `mlir-runner` writes an infinity in capitals, and a NaN without its sign.
fn float_format<'ctx>(code: &Builder<'ctx>, value: FloatValue<'ctx>) -> Result<PointerValue<'ctx>, BuilderError> {
    use inkwell::FloatPredicate::{ORD, UNO};
    let difference = code.build_float_sub(value, value, "")?;
    let is_finite = code.build_float_compare(ORD, difference, difference, "")?;
    let is_nan = code.build_float_compare(UNO, value, value, "")?;
    let special = code.build_select(is_nan, string(code, "nan\n")?, string(code, "%E\n")?, "")?;
    Ok(code.build_select(is_finite, string(code, "%e\n")?, special.into_pointer_value(), "")?.into_pointer_value())
}

fn print<'ctx>(
    module: &Module<'ctx>,
    code: &Builder<'ctx>,
    format: PointerValue<'ctx>,
    value: BasicMetadataValueEnum<'ctx>,
) -> Result<(), BuilderError> {
    let signature = module.get_context().i32_type().fn_type(&[format.get_type().into()], true);
    let printf = module.get_function("printf").unwrap_or_else(|| module.add_function("printf", signature, None));
    code.build_indirect_call(signature, printf.as_global_value().as_pointer_value(), &[format.into(), value], "")
        .map(drop)
}
