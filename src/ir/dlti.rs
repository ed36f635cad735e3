//! `#dlti.dl_spec`, MLIR's spelling of a data layout.

use super::{Attr, AttrData, Context, FloatKind, Signedness, Type, TypeData};

/// One part of LLVM's string; none where LLVM's default says the same; or why LLVM has no such part.
type Part = Result<Option<String>, String>;

impl Context {
    /// The keys and values of a `#dlti.dl_spec`.
    pub(crate) fn layout_entries(&self, spec: Attr) -> impl Iterator<Item = (Attr, Attr)> {
        let entries = self.entry(spec, "entries").map_or(&[][..], |entries| self.items(entries));
        entries.iter().filter_map(|&entry| Some((self.entry(entry, "key")?, self.entry(entry, "value")?)))
    }

    /// The sizes and alignments in an entry's value; none unless it is a vector of at most four `i64`.
    pub(crate) fn layout_numbers(&self, value: Attr) -> Vec<u64> {
        let AttrData::Dense(ty, ref bytes) = *self.attr_data(value) else { return Vec::new() };
        let count = self.element_count(ty).filter(|&count| count <= 4 && self.scalar_type(ty) == Type::I64);
        let numbers = bytes.as_chunks().0.iter().map(|&bytes| u64::from_le_bytes(bytes));
        numbers.cycle().take(count.unwrap_or(0) as usize).collect()
    }

    /// The parts of LLVM's string for a `#dlti.dl_spec`, with an error for each entry that LLVM cannot state.
    pub(crate) fn layout_parts(&self, spec: Attr) -> impl Iterator<Item = Result<String, String>> {
        let entries = move || self.layout_entries(spec);
        let named = entries().filter_map(|(key, value)| Some(self.named_part(&self.text(self.as_str(key)?), value)));
        let typed = entries().filter_map(|(key, value)| Some(self.type_part(self.as_type(key)?, value)));
        named.chain(typed).filter_map(Result::transpose)
    }

    /// LLVM's string for the `#dlti.dl_spec` among the attributes of a module, unless it would be empty.
    pub(crate) fn layout_spec(&self, attrs: Attr) -> Option<String> {
        let parts: Vec<_> = self.layout_parts(self.entry(attrs, "dlti.dl_spec")?).flatten().collect();
        (!parts.is_empty()).then(|| parts.join("-"))
    }

    fn named_part(&self, key: &str, value: Attr) -> Part {
        let unsupported = || format!("unsupported data layout key \"{key}\" or value for it");
        let numbered = |prefix: &str, number: Option<Attr>| {
            let number = number.and_then(|number| self.as_u64(number)).ok_or_else(unsupported)?;
            Ok((number != 0).then(|| format!("{prefix}{number}")))
        };
        match (key.strip_prefix("dlti.").unwrap_or_default(), self.attr_data(value)) {
            ("endianness", _) => Ok(Some(if self.as_bytes(value) == Some(b"big") { "E" } else { "e" }.into())),
            ("mangling_mode", &AttrData::String(mode)) => Ok(Some(format!("m:{}", self.text(mode)))),
            ("program_memory_space", _) => numbered("P", Some(value)),
            ("global_memory_space", _) => numbered("G", Some(value)),
            ("alloca_memory_space", _) => numbered("A", Some(value)),
            ("stack_alignment", _) => numbered("S", Some(value)),
            ("function_pointer_alignment", _) => {
                let is_dependent = self.entry(value, "function_dependent") == Some(Attr::TRUE);
                numbered(if is_dependent { "Fn" } else { "Fi" }, self.entry(value, "alignment"))
            }
            ("legal_int_widths", AttrData::DenseArray(_, widths)) => Ok(Some(format!("n{}", joined(widths)))),
            _ => Err(unsupported()),
        }
    }

    fn type_part(&self, ty: Type, value: Attr) -> Part {
        let mut numbers = self.layout_numbers(value);
        let head = match *self.type_data(ty) {
            TypeData::Index => return Ok(None),
            TypeData::Int(width, Signedness::Signless) => format!("i{width}"),
            TypeData::Int(..) => {
                return Err(format!("unsupported data layout for non-signless integer '{}'", self.type_text(ty)));
            }
            TypeData::Float(kind) if kind.is_llvm() && !matches!(kind, FloatKind::BF16 | FloatKind::PpcF128) => {
                format!("f{}", kind.width())
            }
            TypeData::Ptr(space) => format!("p{space}"),
            _ => return Err(format!("unsupported type in data layout: '{}'", self.type_text(ty))),
        };
        match numbers[..] {
            [abi, preferred] if abi == preferred => numbers.truncate(1),
            // A pointer's index is as wide as the pointer.
            [width, _, _] => numbers.push(width),
            _ => {}
        }
        Ok(Some(format!("{head}:{}", joined(&numbers))))
    }
}

fn joined(numbers: &[impl ToString]) -> String {
    numbers.iter().map(ToString::to_string).collect::<Vec<_>>().join(":")
}
