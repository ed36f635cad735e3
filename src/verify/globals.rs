//! The rules of a module's ops other than functions, and of the ops that name them.

use super::constants::{is_byte_array, is_zero};
use super::report::noting;
use super::table::has_kind;
use super::types::TargetUse;
use super::{Check, Verdict, Verifier, op_error};
use crate::Diagnostic;
use crate::dialect::signature::Class;
use crate::dialect::{Kind, Traits, enums};
use crate::ir::{Attr, AttrData, Context, OpRef, Opcode, Type, TypeData};

/// The linkages of an ifunc. An alias has one more.
const INDIRECT_LINKAGES: &[&str] = &["private", "internal", "linkonce", "weak", "linkonce_odr", "weak_odr", "external"];

pub(super) fn linkage(op: OpRef<'_>) -> &'static str {
    enums::LINKAGE.keyword(enums::LINKAGE.of(op, "linkage")).unwrap_or_default()
}

/// The rules that `parent` has for the ops in its region.
pub(super) fn allowed_inside(parent: OpRef<'_>, op: OpRef<'_>) -> Check {
    let is_pure = || op.is(Traits::PURE) || op.opcode() == Opcode::Return;
    match parent.opcode() {
        Opcode::Global => ensure_plain!(is_pure(), op, "ops with side effects not allowed in global initializers"),
        Opcode::Alias => ensure_plain!(is_pure(), op, "ops with side effects are not allowed in alias initializers"),
        Opcode::Comdat => ensure_plain!(
            op.opcode() == Opcode::ComdatSelector,
            op,
            "only comdat selector symbols can appear in a comdat region"
        ),
        _ => {}
    }
    Ok(())
}

pub(super) fn single_block(op: OpRef<'_>) -> Check {
    ensure!(op.blocks().nth(1).is_none(), op, "expects region #0 to have 0 or 1 blocks");
    ensure!(op.blocks().all(|block| op.body().block_args(block).is_empty()), op, "region should have no arguments");
    Ok(())
}

fn non_negative(op: OpRef<'_>, name: &str) -> Check {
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
        return Some(symbol.int_attr("addr_space").unwrap_or(0));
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

impl<'m> Verifier<'m> {
    pub(super) fn at_module_level(&self, op: OpRef<'m>) -> Check {
        let is_top = self.parent().is_none_or(|parent| matches!(parent.opcode(), Opcode::Module | Opcode::Foreign));
        ensure!(is_top, op, "must appear at the module level");
        Ok(())
    }

    fn value_type(&self, op: OpRef<'m>, property: &str, noun: &str) -> Result<Type, Diagnostic> {
        let ty = op.type_attr(property).unwrap_or(Type::VOID);
        let is_marker =
            matches!(self.cx.type_data(ty), TypeData::Void | TypeData::Token | TypeData::Metadata | TypeData::Label);
        ensure!(
            self.is(ty, Class::Llvm) && !is_marker,
            op,
            "expects type to be a valid element type for an LLVM {noun}"
        );
        Ok(ty)
    }

    pub(super) fn global(&self, op: OpRef<'m>) -> Check {
        single_block(op)?;
        non_negative(op, "addr_space")?;
        let ty = self.value_type(op, "global_type", "global")?;
        ensure!(self.allows(ty, TargetUse::Global), op, "this target extension type cannot be used in a global");
        if let Some(value) = op.attr("value") {
            self.global_value(op, value, ty)?;
        }
        let is_array = matches!(self.cx.type_data(ty), TypeData::Array { .. });
        ensure!(is_array || linkage(op) != "appending", op, "expected array type for 'appending' linkage");
        self.comdat_use(op)?;
        let is_aligned = op.int_attr("alignment").is_none_or(|alignment| (alignment as u64).is_power_of_two());
        ensure_plain!(is_aligned, op, "alignment attribute is not a power of 2");
        Ok(())
    }

    fn global_value(&self, op: OpRef<'m>, value: Attr, ty: Type) -> Check {
        ensure!(op.blocks().next().is_none(), op, "cannot have both initializer value and region");
        ensure!(
            self.cx.as_str(value).is_none_or(|text| is_byte_array(self.cx, ty, text)),
            op,
            "requires an i8 array type of the length equal to that of the string attribute"
        );
        ensure!(
            self.is_imported || !matches!(self.cx.type_data(ty), TypeData::Target { .. }),
            op,
            "global with target extension type can only be initialized with zero-initializer"
        );
        ensure!(linkage(op) != "common" || is_zero(self.cx, value), op, "expected zero value for 'common' linkage");
        Ok(())
    }

    /// The `llvm.return` that ends the region of a global or an alias.
    pub(super) fn initializer_result(&self, owner: OpRef<'m>, op: OpRef<'m>) -> Check {
        ensure!(!op.operands().is_empty(), owner, "initializer region cannot return void");
        let found = op.operand_type(0);
        match owner.type_attr("global_type") {
            Some(expected) if owner.opcode() == Opcode::Global => ensure!(
                found == expected,
                owner,
                "initializer region type {} does not match global type {}",
                self.show(found),
                self.show(expected)
            ),
            _ => ensure!(self.is(found, Class::Ptr), owner, "initializer region must always return a pointer"),
        }
        Ok(())
    }

    pub(super) fn comdat_use(&self, op: OpRef<'m>) -> Check {
        let is_selector = |path| self.resolve(path).is_some_and(|target| target.opcode() == Opcode::ComdatSelector);
        ensure_plain!(op.attr("comdat").is_none_or(is_selector), op, "expected comdat symbol");
        Ok(())
    }

    pub(super) fn alias(&self, op: OpRef<'m>) -> Check {
        single_block(op)?;
        ensure!(op.blocks().next().is_some(), op, "needs an initializer region");
        self.value_type(op, "alias_type", "global alias")?;
        let linkage = linkage(op);
        ensure!(
            INDIRECT_LINKAGES.contains(&linkage) || linkage == "available_externally",
            op,
            "'{linkage}' linkage not supported in aliases, available options: {} or available_externally",
            INDIRECT_LINKAGES.join(", ")
        );
        Ok(())
    }

    pub(super) fn ifunc(&self, op: OpRef<'m>) -> Check {
        non_negative(op, "address_space")?;
        ensure!(
            INDIRECT_LINKAGES.contains(&linkage(op)),
            op,
            "'{}' linkage not supported in ifuncs, available options: {}",
            linkage(op),
            INDIRECT_LINKAGES.join(", ")
        );
        let resolver = match self.named_by(op, "resolver") {
            // LLVM follows an alias to its function, and then has the same rules.
            Some(alias) if alias.opcode() == Opcode::Alias => return Ok(()),
            Some(function) if function.opcode() == Opcode::Func => function,
            _ => fail!(op, "must have a function resolver"),
        };
        let is_defined = resolver.blocks().next().is_some() && linkage(resolver) != "available_externally";
        ensure!(is_defined, op, "resolver must be a definition");
        let returns_pointer = resolver.type_attr("function_type").is_some_and(
            |ty| matches!(*self.cx.type_data(ty), TypeData::Func { result, .. } if self.cx.is_pointer(result)),
        );
        ensure!(returns_pointer, op, "resolver must return a pointer");
        let space = op.type_attr("resolver_type").and_then(|ty| pointer_space(self.cx, ty));
        ensure!(space == Some(op.int_attr("address_space").unwrap_or(0)), op, "resolver has incorrect type");
        Ok(())
    }

    fn named_by(&self, op: OpRef<'m>, property: &str) -> Option<OpRef<'m>> {
        self.symbol(op.symbol_attr(property)?)
    }

    pub(super) fn address_of(&self, op: OpRef<'m>) -> Check {
        let symbol = match self.named_by(op, "global_name").map(|symbol| (symbol.opcode(), symbol)) {
            Some((Opcode::Func | Opcode::IFunc, _)) => return Ok(()),
            Some((Opcode::Global | Opcode::Alias, symbol)) => symbol,
            _ => fail!(
                op,
                "must reference a global defined by 'llvm.mlir.global', 'llvm.mlir.alias' or 'llvm.func' or \
                 'llvm.mlir.ifunc'"
            ),
        };
        if address_space(symbol).is_none_or(|space| Some(space) == pointer_space(self.cx, op.result_type())) {
            return Ok(());
        }
        let error = op_error(op, "pointer address space must match address space of the referenced global or alias");
        Err(noting("it is defined here", symbol)(error))
    }

    pub(super) fn dso_local_equivalent(&self, op: OpRef<'m>) -> Check {
        let symbol = self.named_by(op, "function_name");
        let Some(symbol) = symbol.filter(|symbol| matches!(symbol.opcode(), Opcode::Func | Opcode::Alias)) else {
            fail!(op, "must reference a global defined by 'llvm.func' or 'llvm.mlir.alias'");
        };
        if symbol.opcode() == Opcode::Alias {
            let mut targets = symbol.walk().filter_map(|inner| self.named_by(inner, "global_name"));
            ensure!(
                targets.all(|target| target.opcode() != Opcode::Global),
                op,
                "must reference an alias to a function"
            );
        }
        ensure!(linkage(symbol) != "extern_weak", op, "target function with 'extern_weak' linkage not allowed");
        Ok(())
    }

    /// A list of constructors or destructors.
    pub(super) fn structors(&self, op: OpRef<'m>, list: &str) -> Check {
        let (functions, data) = (op.items_attr(list), op.items_attr("data"));
        ensure_plain!(
            functions.len() == op.items_attr("priorities").len() && functions.len() == data.len(),
            op,
            "{list}, priorities, and data must have the same number of elements"
        );
        let is_datum = |&datum: &Attr| {
            [Kind::Symbol, Kind::Dialect("llvm.zero")].iter().any(|kind| has_kind(self.cx, datum, kind))
        };
        ensure_plain!(data.iter().all(is_datum), op, "data element must be symbol or #llvm.zero");
        for name in functions.iter().filter_map(|&function| self.cx.as_symbol(function)) {
            let Some(function) = self.symbol(name).filter(|function| function.opcode() == Opcode::Func) else {
                fail!(op, "'{}' does not reference a valid LLVM function", self.cx.text(name));
            };
            ensure!(function.blocks().next().is_some(), op, "'{}' does not have a definition", self.cx.text(name));
        }
        Ok(())
    }

    pub(super) fn module_flags(&self, op: OpRef<'m>) -> Check {
        self.at_module_level(op)?;
        op.items_attr("flags").iter().try_for_each(|&flag| module_flag(self.cx, flag).map_err(|why| op_error(op, why)))
    }
}

fn module_flag(cx: &Context, flag: Attr) -> Verdict {
    let is_flag = has_kind(cx, flag, &Kind::Dialect("llvm.mlir.module_flag"));
    let key = cx.entry(flag, "key").and_then(|key| cx.as_bytes(key));
    let (true, Some(key), Some(value)) = (is_flag, key, cx.entry(flag, "value")) else {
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
