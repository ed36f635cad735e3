//! What a set of objects defines and needs, read from their symbol tables.

use std::collections::BTreeMap;

use object::{BinaryFormat, Object, ObjectSection, ObjectSymbol, SectionFlags, SectionKind, SymbolKind, elf};
use rustc_hash::FxHashSet;

/// Symbols that only a linker defines.
const LINKER_SYMBOLS: [&str; 12] = [
    "__ehdr_start",
    "__executable_start",
    "__bss_start",
    "_DYNAMIC",
    "_edata",
    "_end",
    "_etext",
    "edata",
    "etext",
    "__etext",
    "__init_array_start",
    "__fini_array_start",
];

/// Sections that a linker joins into start-up code, with or without a priority after the name.
const LINKER_SECTIONS: [&str; 5] = [".init", ".fini", ".preinit_array", ".ctors", ".dtors"];

/// What a reference asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Need {
    /// The symbol may be missing, and is then null.
    Weak,
    Strong,
}

/// Names are as C spells them, without Mach-O's underscore.
#[derive(Default)]
pub(crate) struct Inventory {
    defined: FxHashSet<String>,
    referenced: BTreeMap<String, Need>,
    /// The first thing found that only a linker and the system's loader can provide.
    pub(super) obstacle: Option<String>,
    /// An upper bound on the memory that the loaded objects take, in bytes.
    pub(super) memory: u64,
}

fn c_name<'a>(file: &object::File<'a>, symbol: &object::Symbol<'a, '_>) -> object::Result<String> {
    let name = symbol.name_bytes()?;
    let bare = name.strip_prefix(b"_").filter(|_| file.format() == BinaryFormat::MachO);
    Ok(String::from_utf8_lossy(bare.unwrap_or(name)).into_owned())
}

fn symbol_obstacle(symbol: &object::Symbol<'_, '_>, name: &str) -> Option<String> {
    let is_ifunc =
        matches!(symbol.flags(), object::SymbolFlags::Elf { st_info, .. } if st_info & 0xf == elf::STT_GNU_IFUNC);
    let is_bound = name.starts_with("__start_") || name.starts_with("__stop_");
    if is_ifunc {
        Some(format!("the ifunc '{name}'"))
    } else if symbol.kind() == SymbolKind::Tls {
        Some(format!("the thread-local variable '{name}'"))
    } else if symbol.is_undefined() && (is_bound || LINKER_SYMBOLS.contains(&name)) {
        Some(format!("the linker's symbol '{name}'"))
    } else {
        None
    }
}

fn section_obstacle(section: &object::Section<'_, '_>) -> Option<String> {
    let name = section.name().ok()?;
    let is_named = |known: &&str| name.strip_prefix(known).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    let is_thread_local = matches!(section.kind(), SectionKind::Tls | SectionKind::UninitializedTls);
    let is_code =
        matches!(section.flags(), SectionFlags::Elf { sh_flags } if sh_flags & u64::from(elf::SHF_EXECINSTR) != 0);
    if name == ".note.GNU-stack" && is_code {
        return Some("an executable stack".into());
    }
    (is_thread_local || LINKER_SECTIONS.iter().any(is_named)).then(|| format!("the section '{name}'"))
}

impl Inventory {
    /// Counts an object in.
    pub(super) fn add(&mut self, object: &[u8]) -> object::Result<()> {
        let file = object::File::parse(object)?;
        for symbol in file.symbols() {
            let name = c_name(&file, &symbol)?;
            if name.is_empty() || name == "_GLOBAL_OFFSET_TABLE_" {
                continue;
            }
            if self.obstacle.is_none() {
                self.obstacle = symbol_obstacle(&symbol, &name);
            }
            if symbol.is_undefined() {
                let need = if symbol.is_weak() { Need::Weak } else { Need::Strong };
                self.referenced.entry(name).and_modify(|known| *known = need.max(*known)).or_insert(need);
            } else if symbol.is_global() {
                self.memory += if symbol.is_common() { symbol.size() } else { 0 };
                self.defined.insert(name);
            }
        }
        for section in file.sections() {
            if self.obstacle.is_none() {
                self.obstacle = section_obstacle(&section);
            }
            self.memory = self.memory.saturating_add(section.size()).saturating_add(section.align());
        }
        // The debugger's copy of the object, the tables of addresses, and the rest of each segment's last page.
        self.memory = self.memory.saturating_add(2 * object.len() as u64 + (512 << 10));
        Ok(())
    }

    pub(crate) fn defines(&self, name: &str) -> bool {
        self.defined.contains(name)
    }

    pub(super) fn lacks(&self, name: &str) -> bool {
        self.referenced.contains_key(name) && !self.defines(name)
    }

    /// What the objects refer to and do not define, in order.
    pub(crate) fn undefined(&self) -> impl Iterator<Item = (&str, Need)> {
        self.referenced.iter().map(|(name, &need)| (name.as_str(), need)).filter(|(name, _)| !self.defines(name))
    }

    /// Whether a linker would take this member out of its archive.
    pub(super) fn wants(&self, member: &[u8]) -> object::Result<bool> {
        let file = object::File::parse(member)?;
        for symbol in file.symbols().filter(|symbol| symbol.is_global() && !symbol.is_undefined()) {
            let name = c_name(&file, &symbol)?;
            if self.referenced.get(&name) == Some(&Need::Strong) && !self.defines(&name) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
