//! LLVM's attributes of functions, calls, parameters and results.

use crate::dialects::llvm::emit::memory_effects;
use crate::dialects::llvm::function_attributes::FUNCTION_ATTRIBUTES;
use crate::dialects::llvm::{enums, key};
use crate::ir::{Attr, Call, Context, Function, Key, OpMut, Type};

/// One of LLVM's attributes of a function or a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FunctionAttribute<'a> {
    /// It is inlined wherever that is possible.
    AlwaysInline,
    /// It is seldom called.
    Cold,
    /// The set of threads that call it together must not change.
    Convergent,
    /// It is often called.
    Hot,
    /// Inlining it is likely to pay.
    InlineHint,
    /// It is made as small as possible.
    MinSize,
    /// It has no prologue or epilogue.
    Naked,
    /// It is never inlined.
    NoInline,
    /// It never reaches itself.
    NoRecurse,
    /// It never returns, though it may unwind.
    NoReturn,
    /// It never unwinds.
    NoUnwind,
    /// It is not optimised. This needs [`Self::NoInline`].
    OptimizeNone,
    /// It touches no memory that its caller can see.
    ReadNone,
    /// It writes none.
    ReadOnly,
    /// It may return more than once, as `setjmp` does.
    ReturnsTwice,
    /// It has an entry in the unwind tables even if it never unwinds.
    UnwindTable,
    /// It returns or unwinds in the end.
    WillReturn,
    /// Any attribute with no value, by LLVM's name.
    Flag(&'a str),
    /// A string attribute with its value, such as `("target-cpu", "znver4")`.
    Text(&'a str, &'a str),
}

impl<'a> FunctionAttribute<'a> {
    /// LLVM's name, and the text of the value.
    fn spelling(self) -> (&'a str, &'a str) {
        let name = match self {
            Self::AlwaysInline => "alwaysinline",
            Self::Cold => "cold",
            Self::Convergent => "convergent",
            Self::Hot => "hot",
            Self::InlineHint => "inlinehint",
            Self::MinSize => "minsize",
            Self::Naked => "naked",
            Self::NoInline => "noinline",
            Self::NoRecurse => "norecurse",
            Self::NoReturn => "noreturn",
            Self::NoUnwind => "nounwind",
            Self::OptimizeNone => "optnone",
            Self::ReturnsTwice => "returns_twice",
            Self::WillReturn => "willreturn",
            Self::ReadNone | Self::ReadOnly => "memory",
            Self::UnwindTable => "uwtable",
            Self::Flag(name) => name,
            Self::Text(name, text) => return (name, text),
        };
        (name, "")
    }

    /// The property of functions that stands for it, with its value.
    fn as_property(self, cx: &Context) -> Option<(Key, Attr)> {
        let (name, text) = self.spelling();
        let &(property, _, spelling) = FUNCTION_ATTRIBUTES.iter().find(|row| row.1 == name)?;
        let value = match self {
            Self::ReadNone => memory_effects(cx, "none"),
            Self::ReadOnly => memory_effects(cx, "read"),
            Self::UnwindTable => enums::UNWIND_TABLE.attr(cx, enums::UNWIND_TABLE.value(b"async")?)?,
            _ => spelling.of_text(cx, text.as_bytes())?,
        };
        Some((Key::new(property), value))
    }

    /// Its entry in `rt.attrs`.
    fn as_entry(self, cx: &Context) -> (&'a str, Attr) {
        let value = match (self, self.as_property(cx)) {
            (Self::ReadNone | Self::ReadOnly, Some((_, effects))) => {
                let parts = cx.entries(effects).iter();
                cx.dict_attr(
                    parts.map(|&(part, access)| (part, cx.string_attr(cx.as_bytes(access).unwrap_or_default()))),
                )
            }
            (Self::UnwindTable, _) => cx.int_attr(Type::I64, enums::UNWIND_TABLE.value(b"async").unwrap_or_default()),
            (Self::Text(_, text), _) => cx.string_attr(text),
            _ => Attr::UNIT,
        };
        (self.spelling().0, value)
    }
}

/// One of LLVM's attributes of a parameter, an argument or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ValueAttribute<'a> {
    /// The pointer is a multiple of this many bytes.
    Align(u64),
    /// The callee gets its own copy of the value of this type that the pointer points to.
    ByVal(Type),
    /// This many bytes can be read through the pointer.
    Dereferenceable(u64),
    /// It goes in a register, in the way that the target defines.
    InReg,
    /// As C's `restrict`.
    NoAlias,
    /// The callee keeps no copy of the pointer.
    NoCapture,
    /// The pointer is not null.
    NonNull,
    /// No bit of it is undefined or poison.
    NoUndef,
    /// The callee does not write through the pointer.
    ReadOnly,
    /// The callee returns this argument.
    Returned,
    /// The integer is sign-extended to the width that the ABI asks for.
    SignExt,
    /// The pointer is where a result of this type goes.
    StructRet(Type),
    /// The callee does not read through the pointer.
    WriteOnly,
    /// The integer is zero-extended to the width that the ABI asks for.
    ZeroExt,
    /// Any attribute with no value, by LLVM's name.
    Flag(&'a str),
}

impl ValueAttribute<'_> {
    fn added_to(self, cx: &Context, dict: Attr) -> Attr {
        let number = |number: u64| cx.int_attr(Type::I64, number.cast_signed());
        let (name, value) = match self {
            Self::Align(bytes) => ("align", number(bytes)),
            Self::ByVal(ty) => ("byval", cx.type_attr(ty)),
            Self::Dereferenceable(bytes) => ("dereferenceable", number(bytes)),
            Self::InReg => ("inreg", Attr::UNIT),
            Self::NoAlias => ("noalias", Attr::UNIT),
            Self::NoCapture => ("nocapture", Attr::UNIT),
            Self::NonNull => ("nonnull", Attr::UNIT),
            Self::NoUndef => ("noundef", Attr::UNIT),
            Self::ReadOnly => ("readonly", Attr::UNIT),
            Self::Returned => ("returned", Attr::UNIT),
            Self::SignExt => ("signext", Attr::UNIT),
            Self::StructRet(ty) => ("sret", cx.type_attr(ty)),
            Self::WriteOnly => ("writeonly", Attr::UNIT),
            Self::ZeroExt => ("zeroext", Attr::UNIT),
            Self::Flag(name) => (name, Attr::UNIT),
        };
        cx.with_entry(dict, &format!("llvm.{name}"), Some(value))
    }
}

/// LLVM's attributes. Each setter panics unless the op is a function or a call.
impl OpMut<'_> {
    /// Adds an attribute of the function or the call itself.
    #[track_caller]
    pub fn add_attribute(&mut self, attribute: FunctionAttribute<'_>) -> &mut Self {
        // Only what has a convention has these attributes.
        self.property(key::CCONV);
        let (cx, op) = (self.context(), self.read());
        if let Some((name, value)) = attribute.as_property(cx).filter(|&(name, _)| op.opcode().def().has(name)) {
            return self.set_property(name, Some(value));
        }
        let (name, value) = attribute.as_entry(cx);
        let general = cx.with_entry(op.attr(key::RT_ATTRS).unwrap_or(Attr::EMPTY_DICT), name, Some(value));
        self.set_attr(key::RT_ATTRS, Some(general))
    }

    /// Adds an attribute of a function's parameter or of a call's argument, which it must have.
    #[track_caller]
    pub fn add_param_attribute(&mut self, index: usize, attribute: ValueAttribute<'_>) -> &mut Self {
        let op = self.read();
        let params = Function::of(op).map(|function| function.param_types().len());
        let count = params.or(Call::of(op).map(|call| call.args().len())).unwrap_or(op.operands().len());
        assert!(index < count, "the '{}' has no parameter #{index}", op.name());
        self.add_listed(key::ARG_ATTRS, index, count, attribute)
    }

    /// Adds an attribute of the result.
    #[track_caller]
    pub fn add_result_attribute(&mut self, attribute: ValueAttribute<'_>) -> &mut Self {
        self.add_listed(key::RES_ATTRS, 0, 1, attribute)
    }

    #[track_caller]
    fn add_listed(&mut self, list: Key, index: usize, count: usize, attribute: ValueAttribute<'_>) -> &mut Self {
        let mut dicts = self.read().items_attr(list).to_vec();
        dicts.resize(count, Attr::EMPTY_DICT);
        dicts[index] = attribute.added_to(self.context(), dicts[index]);
        let value = self.context().array_attr(dicts);
        self.set_property(list, Some(value))
    }
}
