//! The rules of a module's ops other than functions, and of the ops that name them.

use super::constants::{is_byte_array, is_zero};
use crate::Diagnostic;
use crate::dialects::llvm::{enums, key};
use crate::ir::def::{Class, Kind, Traits};
use crate::ir::{Attr, AttrData, Context, Key, OpRef, Opcode, Type, TypeData};
use crate::verify::{
    Check, TargetUse, Verdict, Verifier, ensure, ensure_plain, fail, has_kind, noting, op_error, require, single_block,
};

/// The linkages of an ifunc. An alias has one more.
const INDIRECT_LINKAGES: &[&str] = &["private", "internal", "linkonce", "weak", "linkonce_odr", "weak_odr", "external"];

pub(crate) fn linkage(op: OpRef<'_>) -> &'static str {
    enums::LINKAGE.keyword_of(op, key::LINKAGE)
}

fn non_negative(op: OpRef<'_>, name: Key) -> Check {
    ensure!(
        op.int_attr(name).is_none_or(|value| value >= 0),
        op,
        "attribute '{name}' failed to satisfy constraint: 32-bit signless integer attribute whose value is non-negative"
    );
    Ok(())
}

/// The address space of a global or an alias.
fn address_space(symbol: OpRef<'_>) -> Option<i64> {
    if symbol.opcode() == Opcode::Global {
        return Some(symbol.int_attr(key::ADDR_SPACE).unwrap_or(0));
    }
    let body = symbol.body();
    let &aliasee = body.op(body.last_op(symbol.blocks().next()?)?).operands().first()?;
    pointer_space(symbol.context(), body.value_type(aliasee))
}

fn pointer_space(cx: &Context, ty: Type) -> Option<i64> {
    match *cx.type_data(ty) {
        TypeData::Ptr(space) => Some(space.into()),
        _ => None,
    }
}

pub(crate) fn at_module_level<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let is_top = verifier.parent().is_none_or(|parent| matches!(parent.opcode(), Opcode::Module | Opcode::Foreign));
    ensure!(is_top, op, "must appear at the module level");
    Ok(())
}

fn value_type<'m>(verifier: &Verifier<'m>, op: OpRef<'m>, property: Key, noun: &str) -> Result<Type, Diagnostic> {
    let ty = op.type_attr(property).unwrap_or(Type::VOID);
    let is_marker =
        matches!(verifier.cx.type_data(ty), TypeData::Void | TypeData::Token | TypeData::Metadata | TypeData::Label);
    ensure!(
        verifier.is(ty, Class::Llvm) && !is_marker,
        op,
        "expects type to be a valid element type for an LLVM {noun}"
    );
    Ok(ty)
}

pub(crate) fn global<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    single_block(op)?;
    non_negative(op, key::ADDR_SPACE)?;
    let ty = value_type(verifier, op, key::GLOBAL_TYPE, "global")?;
    ensure!(verifier.allows(ty, TargetUse::Global), op, "this target extension type cannot be used in a global");
    if let Some(value) = op.attr(key::VALUE) {
        global_value(verifier, op, value, ty)?;
    }
    let is_array = matches!(verifier.cx.type_data(ty), TypeData::Array { .. });
    ensure!(is_array || linkage(op) != "appending", op, "expected array type for 'appending' linkage");
    comdat_use(verifier, op)?;
    let is_aligned = op.int_attr(key::ALIGNMENT).is_none_or(|alignment| (alignment as u64).is_power_of_two());
    ensure_plain!(is_aligned, op, "alignment attribute is not a power of 2");
    Ok(())
}

fn global_value<'m>(verifier: &Verifier<'m>, op: OpRef<'m>, value: Attr, ty: Type) -> Check {
    ensure!(op.blocks().next().is_none(), op, "cannot have both initializer value and region");
    ensure!(
        verifier.cx.as_str(value).is_none_or(|text| is_byte_array(verifier.cx, ty, text)),
        op,
        "requires an i8 array type of the length equal to that of the string attribute"
    );
    ensure!(
        verifier.is_imported || !matches!(verifier.cx.type_data(ty), TypeData::Target { .. }),
        op,
        "global with target extension type can only be initialized with zero-initializer"
    );
    ensure!(linkage(op) != "common" || is_zero(verifier.cx, value), op, "expected zero value for 'common' linkage");
    Ok(())
}

/// The `llvm.return` that ends the region of a global or an alias.
pub(crate) fn initializer_result<'m>(verifier: &Verifier<'m>, owner: OpRef<'m>, op: OpRef<'m>) -> Check {
    ensure!(!op.operands().is_empty(), owner, "initializer region cannot return void");
    let found = op.operand_type(0);
    match owner.type_attr(key::GLOBAL_TYPE) {
        Some(expected) if owner.opcode() == Opcode::Global => ensure!(
            found == expected,
            owner,
            "initializer region type {} does not match global type {}",
            verifier.show(found),
            verifier.show(expected)
        ),
        _ => ensure!(verifier.is(found, Class::Ptr), owner, "initializer region must always return a pointer"),
    }
    Ok(())
}

pub(crate) fn comdat_use<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let is_selector = |path| verifier.resolve(path).is_some_and(|target| target.opcode() == Opcode::ComdatSelector);
    ensure_plain!(op.attr(key::COMDAT).is_none_or(is_selector), op, "expected comdat symbol");
    Ok(())
}

pub(crate) fn alias<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    single_block(op)?;
    ensure!(op.blocks().next().is_some(), op, "needs an initializer region");
    value_type(verifier, op, key::ALIAS_TYPE, "global alias")?;
    let linkage = linkage(op);
    ensure!(
        INDIRECT_LINKAGES.contains(&linkage) || linkage == "available_externally",
        op,
        "'{linkage}' linkage not supported in aliases, available options: {} or available_externally",
        INDIRECT_LINKAGES.join(", ")
    );
    Ok(())
}

pub(crate) fn ifunc<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    non_negative(op, key::ADDRESS_SPACE)?;
    ensure!(
        INDIRECT_LINKAGES.contains(&linkage(op)),
        op,
        "'{}' linkage not supported in ifuncs, available options: {}",
        linkage(op),
        INDIRECT_LINKAGES.join(", ")
    );
    let resolver = match named_by(verifier, op, key::RESOLVER) {
        // LLVM follows an alias to its function, and then has the same rules.
        Some(alias) if alias.opcode() == Opcode::Alias => return Ok(()),
        Some(function) if function.opcode() == Opcode::Func => function,
        _ => fail!(op, "must have a function resolver"),
    };
    let is_defined = resolver.blocks().next().is_some() && linkage(resolver) != "available_externally";
    ensure!(is_defined, op, "resolver must be a definition");
    let returns_pointer = resolver.type_attr(key::FUNCTION_TYPE).is_some_and(
        |ty| matches!(*verifier.cx.type_data(ty), TypeData::Func { result, .. } if verifier.cx.is_pointer(result)),
    );
    ensure!(returns_pointer, op, "resolver must return a pointer");
    let space = op.type_attr(key::RESOLVER_TYPE).and_then(|ty| pointer_space(verifier.cx, ty));
    ensure!(space == Some(op.int_attr(key::ADDRESS_SPACE).unwrap_or(0)), op, "resolver has incorrect type");
    Ok(())
}

fn named_by<'m>(verifier: &Verifier<'m>, op: OpRef<'m>, property: Key) -> Option<OpRef<'m>> {
    verifier.symbol(op.symbol_attr(property)?)
}

pub(crate) fn address_of<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let symbol = match named_by(verifier, op, key::GLOBAL_NAME).map(|symbol| (symbol.opcode(), symbol)) {
        Some((Opcode::Func | Opcode::IFunc, _)) => return Ok(()),
        Some((Opcode::Global | Opcode::Alias, symbol)) => symbol,
        _ => fail!(
            op,
            "must reference a global defined by 'llvm.mlir.global', 'llvm.mlir.alias' or 'llvm.func' or \
             'llvm.mlir.ifunc'"
        ),
    };
    if address_space(symbol).is_none_or(|space| Some(space) == pointer_space(verifier.cx, op.result_type())) {
        return Ok(());
    }
    let error = op_error(op, "pointer address space must match address space of the referenced global or alias");
    Err(noting("it is defined here", symbol)(error))
}

pub(crate) fn dso_local_equivalent<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let symbol = named_by(verifier, op, key::FUNCTION_NAME);
    let Some(symbol) = symbol.filter(|symbol| matches!(symbol.opcode(), Opcode::Func | Opcode::Alias)) else {
        fail!(op, "must reference a global defined by 'llvm.func' or 'llvm.mlir.alias'");
    };
    if symbol.opcode() == Opcode::Alias {
        let mut targets = symbol.walk().filter_map(|inner| named_by(verifier, inner, key::GLOBAL_NAME));
        ensure!(targets.all(|target| target.opcode() != Opcode::Global), op, "must reference an alias to a function");
    }
    ensure!(linkage(symbol) != "extern_weak", op, "target function with 'extern_weak' linkage not allowed");
    Ok(())
}

/// A list of constructors or destructors.
fn structors<'m>(verifier: &Verifier<'m>, op: OpRef<'m>, list: Key) -> Check {
    let (functions, data) = (op.items_attr(list), op.items_attr(key::DATA));
    ensure_plain!(
        functions.len() == op.items_attr(key::PRIORITIES).len() && functions.len() == data.len(),
        op,
        "{list}, priorities, and data must have the same number of elements"
    );
    let is_datum = |&datum: &Attr| {
        [Kind::Symbol, Kind::Dialect("llvm.zero")].iter().any(|kind| has_kind(verifier.cx, datum, kind))
    };
    ensure_plain!(data.iter().all(is_datum), op, "data element must be symbol or #llvm.zero");
    for name in functions.iter().filter_map(|&function| verifier.cx.as_symbol(function)) {
        let Some(function) = verifier.symbol(name).filter(|function| function.opcode() == Opcode::Func) else {
            fail!(op, "'{}' does not reference a valid LLVM function", verifier.cx.text(name));
        };
        ensure!(function.blocks().next().is_some(), op, "'{}' does not have a definition", verifier.cx.text(name));
    }
    Ok(())
}

pub(crate) fn module_flags<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    at_module_level(verifier, op)?;
    op.items_attr(key::FLAGS)
        .iter()
        .try_for_each(|&flag| module_flag(verifier.cx, flag).map_err(|why| op_error(op, why)))
}

fn module_flag(cx: &Context, flag: Attr) -> Verdict {
    let is_flag = has_kind(cx, flag, &Kind::Dialect("llvm.mlir.module_flag"));
    let key = cx.entry(flag, key::KEY).and_then(|key| cx.as_bytes(key));
    let (true, Some(key), Some(value)) = (is_flag, key, cx.entry(flag, key::VALUE)) else {
        return Err("expected a module flag attribute".into());
    };
    match key {
        b"CG Profile" => require!(
            has_kind(cx, value, &Kind::ArrayOf(&Kind::Dialect("llvm.cgprofile_entry"))),
            "'CG Profile' key expects an array of '#llvm.cgprofile_entry'"
        ),
        b"ProfileSummary" => require!(
            has_kind(cx, value, &Kind::Dialect("llvm.profile_summary")),
            "'ProfileSummary' key expects a '#llvm.profile_summary' attribute"
        ),
        _ => require!(
            matches!(cx.attr_data(value), AttrData::Int(..) | AttrData::String(_)),
            "only integer and string values are currently supported for unknown key '\"{}\"'",
            key.escape_ascii()
        ),
    }
    Ok(())
}

pub(crate) fn constructors<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    structors(verifier, op, key::CTORS)
}

pub(crate) fn destructors<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    structors(verifier, op, key::DTORS)
}

/// An op in the region of a global or an alias.
pub(crate) fn initializer_op(verifier: &Verifier<'_>, op: OpRef<'_>) -> Check {
    let is_global = verifier.parent().is_some_and(|parent| parent.opcode() == Opcode::Global);
    let place = if is_global { "not allowed in global" } else { "are not allowed in alias" };
    ensure_plain!(
        op.is(Traits::PURE) || op.opcode() == Opcode::Return,
        op,
        "ops with side effects {place} initializers"
    );
    Ok(())
}

pub(crate) fn comdat_member(_: &Verifier<'_>, op: OpRef<'_>) -> Check {
    ensure_plain!(
        op.opcode() == Opcode::ComdatSelector,
        op,
        "only comdat selector symbols can appear in a comdat region"
    );
    Ok(())
}
