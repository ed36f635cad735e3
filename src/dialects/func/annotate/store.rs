//! Where the IR keeps one of LLVM's attributes: in a property, in `passthrough`, in an argument's dictionary or in
//! `rt.attrs`. A `func.func` has them in the same places, and hands them to its `llvm.func`.

use super::catalog::{Value, memory_accesses};
use crate::dialects::func::access::Access;
use crate::dialects::llvm::function_attributes::{FUNCTION_ATTRIBUTES, Spelling};
use crate::dialects::llvm::{enums, key};
use crate::ir::{Attr, Body, Context, Function, Key, Opcode, Type};

/// The attributes that a file can set on an argument, and that MLIR has no `llvm.` name for.
const ONLY_GENERAL: [&str; 4] = ["dead_on_return", "dead_on_unwind", "noext", "writable"];

/// The function itself, or the argument at a position.
pub(super) type Holder = Option<usize>;

/// The attributes of one function, while they are being changed.
pub(super) struct Store {
    cx: Context,
    is_llvm: bool,
    own: Attr,
    arguments: Vec<Attr>,
}

fn property(name: &str) -> Option<(Key, Spelling)> {
    FUNCTION_ATTRIBUTES.iter().find(|row| row.1 == name).map(|row| (Key::new(row.0), row.2))
}

/// The key of an attribute in `rt.attrs`.
fn general_key(name: &str) -> String {
    match name {
        "nocapture" => "captures".to_owned(),
        _ if name.starts_with('=') => format!("={name}"),
        _ => name.to_owned(),
    }
}

/// The entries of a function's dictionary that may state an attribute.
fn function_keys(name: &str) -> impl Iterator<Item = Key> {
    let other = [("align", key::ALIGNMENT), ("memory", key::LLVM_READNONE)].into_iter().find(|row| row.0 == name);
    property(name).map(|row| row.0).into_iter().chain(other.map(|row| row.1))
}

fn argument_keys(name: &str) -> [String; 2] {
    let name = if name == "captures" { "nocapture" } else { name };
    [format!("llvm.{name}"), format!("func.{name}")]
}

impl Store {
    pub(super) fn of(function: Function<'_>) -> Self {
        let (cx, is_llvm) = (function.context().clone(), function.opcode() == Opcode::Func);
        let mut arguments = function.items_attr(key::ARG_ATTRS).to_vec();
        arguments.resize(function.param_types().len(), Attr::EMPTY_DICT);
        Self { cx, is_llvm, own: function.attrs(), arguments }
    }

    pub(super) fn write_to(self, body: &mut Body) {
        let says_something = self.arguments.iter().any(|&dict| dict != Attr::EMPTY_DICT);
        let arguments = says_something.then(|| self.cx.array_attr(self.arguments));
        body.set_attrs(body.root().id(), self.cx.with_entry(self.own, key::ARG_ATTRS, arguments));
    }

    fn dict(&self, holder: Holder) -> Attr {
        holder.map_or(self.own, |position| self.arguments[position])
    }

    fn passthrough(&self) -> &[Attr] {
        self.cx.entry(self.own, key::PASSTHROUGH).map_or(&[], |list| self.cx.items(list))
    }

    /// Whether an item of `passthrough`, which is a name or a pair, is for this attribute.
    fn is_item_for(&self, item: Attr, name: &str) -> bool {
        self.cx.as_bytes(self.cx.items(item).first().copied().unwrap_or(item)) == Some(name.as_bytes())
    }

    pub(super) fn has(&self, holder: Holder, name: &str) -> bool {
        let (cx, dict) = (&self.cx, self.dict(holder));
        let in_place = match holder {
            Some(_) => dict != Attr::EMPTY_DICT && argument_keys(name).iter().any(|key| cx.entry(dict, key).is_some()),
            None => {
                function_keys(name).any(|key| cx.entry(dict, key).is_some())
                    || self.passthrough().iter().any(|&item| self.is_item_for(item, name))
            }
        };
        in_place || cx.entry(dict, key::RT_ATTRS).is_some_and(|general| cx.entry(general, &general_key(name)).is_some())
    }

    /// Whether the function's `memory` attribute, if it has one, lets it write through its arguments.
    pub(super) fn may_write_arguments(&self) -> bool {
        let access = |effects| self.cx.as_bytes(self.cx.entry(effects, key::ARG_MEM)?);
        self.cx
            .entry(self.own, key::MEMORY_EFFECTS)
            .is_none_or(|effects| access(effects).is_some_and(|it| it.ends_with(b"write")))
    }

    pub(super) fn remove(&mut self, holder: Holder, name: &str) {
        let mut dict = self.with_general(self.dict(holder), name, None);
        let cx = &self.cx;
        let Some(position) = holder else {
            dict = function_keys(name).fold(dict, |dict, key| cx.with_entry(dict, key, None));
            let kept: Vec<_> =
                self.passthrough().iter().copied().filter(|&item| !self.is_item_for(item, name)).collect();
            self.own = cx.with_entry(dict, key::PASSTHROUGH, (!kept.is_empty()).then(|| cx.array_attr(kept)));
            return;
        };
        self.arguments[position] = argument_keys(name).iter().fold(dict, |dict, key| cx.with_entry(dict, key, None));
    }

    /// Adds an attribute that the holder does not have.
    pub(super) fn add(&mut self, holder: Holder, name: &str, value: &Value) {
        match holder {
            _ if *value == Value::Absent => {}
            Some(position) => self.arguments[position] = self.argument_with(self.arguments[position], name, value),
            None => {
                let (key, value) = self.as_property(name, value).unwrap_or_else(|| self.as_passthrough(name, value));
                self.own = self.cx.with_entry(self.own, key, Some(value));
            }
        }
    }

    fn with_general(&self, dict: Attr, name: &str, value: Option<Attr>) -> Attr {
        let general = self.cx.with_entry(
            self.cx.entry(dict, key::RT_ATTRS).unwrap_or(Attr::EMPTY_DICT),
            &general_key(name),
            value,
        );
        self.cx.with_entry(dict, key::RT_ATTRS, Some(general).filter(|&general| general != Attr::EMPTY_DICT))
    }

    fn argument_with(&self, dict: Attr, name: &str, value: &Value) -> Attr {
        let [llvm_key, func_key] = argument_keys(name);
        let key = if self.is_llvm || Access::named(func_key.as_bytes()).is_empty() { llvm_key } else { func_key };
        match *value {
            Value::Text(ref text) => self.with_general(dict, name, Some(self.cx.string_attr(text))),
            Value::Number(number) => self.cx.with_entry(dict, &key, Some(self.cx.int_attr(Type::I64, number as i64))),
            _ if ONLY_GENERAL.contains(&name) => self.with_general(dict, name, Some(Attr::UNIT)),
            _ => self.cx.with_entry(dict, &key, Some(Attr::UNIT)),
        }
    }

    fn as_property(&self, name: &str, value: &Value) -> Option<(Key, Attr)> {
        let cx = &self.cx;
        let text = match *value {
            Value::Number(bytes) => {
                return (name == "align").then(|| (key::ALIGNMENT, cx.int_attr(Type::I64, bytes as i64)));
            }
            Value::Text(ref text) => text.as_str(),
            _ => "",
        };
        let (key, spelling) = property(name)?;
        let value = match spelling {
            Spelling::UnwindTable => enums::UNWIND_TABLE.attr(cx, enums::UNWIND_TABLE.value(text.as_bytes())?)?,
            Spelling::Memory => {
                let accesses = memory_accesses(text)?.map(|(kind, access)| (kind, cx.keyword_attr(access)));
                cx.dialect_attr("llvm.memory_effects", accesses)
            }
            _ => spelling.of_text(cx, text.as_bytes())?,
        };
        Some((key, value))
    }

    fn as_passthrough(&self, name: &str, value: &Value) -> (Key, Attr) {
        let cx = &self.cx;
        let pair = |text: &str| cx.array_attr([cx.string_attr(name), cx.string_attr(text)]);
        let item = match value {
            Value::Number(number) => pair(&number.to_string()),
            Value::Text(text) if !text.is_empty() => pair(text),
            _ => cx.string_attr(name),
        };
        (key::PASSTHROUGH, cx.array_attr(self.passthrough().iter().copied().chain([item])))
    }
}
