//! Module flags.

use rustc_hash::FxHashSet;

use super::Normalizer;
use crate::dialects::llvm::enums::MODULE_FLAG_BEHAVIOR;
use crate::dialects::llvm::key;
use crate::ir::metadata::{Field, Identity};
use crate::ir::{Attr, AttrData, Module, Str, Type};

const FLAGS: &str = "llvm.module.flags";

/// LLVM drops the debug info of a module that states another version, or none.
const DEBUG_INFO_VERSION: u64 = 3;

/// The numbers of a profile summary, each with LLVM's name for it.
const COUNTS: [(&str, &str); 7] = [
    ("total_count", "TotalCount"),
    ("max_count", "MaxCount"),
    ("max_internal_count", "MaxInternalCount"),
    ("max_function_count", "MaxFunctionCount"),
    ("num_counts", "NumCounts"),
    ("num_functions", "NumFunctions"),
    ("is_partial_profile", "IsPartialProfile"),
];

impl Normalizer<'_> {
    pub(super) fn module_flags(&mut self, flags: &[Attr], module: &Module) {
        for &flag in flags {
            let behavior = self.cx.entry(flag, key::BEHAVIOR).and_then(|behavior| self.cx.as_bytes(behavior));
            let value = self.cx.entry(flag, key::VALUE).map_or(Field::Null, |value| self.flag_value(value, module));
            self.add_flag(behavior.unwrap_or_default(), self.string(flag, "key"), value);
        }
    }

    /// The flags that `mlir-translate` gives every module that does not set them.
    pub(super) fn default_flags(&mut self, module: &Module) {
        let triple =
            module.attr(key::LLVM_TARGET_TRIPLE).and_then(|triple| self.cx.as_bytes(triple)).unwrap_or_default();
        let is_msvc = matches!(
            triple.split(|&byte| byte == b'-').collect::<Vec<_>>()[..],
            [_, _, system, environment, ..] if system.starts_with(b"win") && environment.starts_with(b"msvc")
        );
        for (key, value) in
            [("Debug Info Version", DEBUG_INFO_VERSION)].into_iter().chain(is_msvc.then_some(("CodeView", 1)))
        {
            let key = self.text(key);
            if !self
                .named
                .nodes(self.cx, FLAGS)
                .iter()
                .any(|&flag| self.table.contains(flag) && self.table.fields(flag).get(1) == Some(&key))
            {
                self.add_flag(b"warning", key, self.int(Type::I32, value));
            }
        }
    }

    fn add_flag(&mut self, behavior: &[u8], key: Field, value: Field) {
        let behavior = self.int(Type::I32, MODULE_FLAG_BEHAVIOR.value(behavior).unwrap_or(0) as u64);
        let flag = self.tuple_node(Identity::Uniqued, [behavior, key, value]);
        self.named.add(self.cx, FLAGS, flag);
    }

    fn flag_value(&mut self, value: Attr, module: &Module) -> Field {
        match self.cx.attr_data(value) {
            AttrData::String(text) => Field::String(*text),
            AttrData::Int(bits, _) => self.int(Type::I32, bits.words()[0]),
            AttrData::Array(calls) => {
                let functions = module.functions().filter_map(|body| body.root().symbol_name()).collect();
                let calls: Vec<_> = calls.iter().map(|&call| self.call_count(call, &functions)).collect();
                Field::Node(self.tuple_node(Identity::Distinct, calls))
            }
            _ => self.profile_summary(value),
        }
    }

    fn count(&self, attr: Attr, param: &str) -> Field {
        self.int(Type::I64, self.number(attr, param).unwrap_or(0))
    }

    /// A profile may name functions that have since been removed.
    fn call_count(&mut self, call: Attr, functions: &FxHashSet<Str>) -> Field {
        let exists = |&symbol: &Attr| self.cx.as_symbol(symbol).is_some_and(|name| functions.contains(&name));
        let function = |param| self.cx.entry(call, param).filter(exists).map_or(Field::Null, Field::Constant);
        self.tuple([function("from"), function("to"), self.count(call, "count")])
    }

    fn profile_summary(&mut self, summary: Attr) -> Field {
        let mut parts = vec![("ProfileFormat", self.string(summary, "format"))];
        parts.extend(
            COUNTS.iter().filter_map(|&(param, key)| Some((key, self.int(Type::I64, self.number(summary, param)?)))),
        );
        let ratio = self.cx.entry(summary, key::PARTIAL_PROFILE_RATIO);
        parts.extend(ratio.map(|ratio| ("PartialProfileRatio", Field::Constant(ratio))));
        let mut details = Vec::new();
        for &detail in self.list(summary, "detailed_summary") {
            details.push(self.tuple(["cut_off", "min_count", "num_counts"].map(|param| self.count(detail, param))));
        }
        parts.push(("DetailedSummary", self.tuple(details)));
        let parts: Vec<_> = parts.into_iter().map(|(key, value)| self.tuple([self.text(key), value])).collect();
        self.tuple(parts)
    }
}
