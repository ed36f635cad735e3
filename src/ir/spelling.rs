//! Ops and properties by name, and what was meant by a name that is nearly one.

use super::{Attr, Context, Opcode};
use crate::{Diagnostic, Result};

/// Shorter names are too often one letter apart by chance.
const SHORTEST_TYPO: usize = 6;

/// A name without what LLVM and MLIR spell differently: case, underscores, and `align` for `alignment`.
fn essence(name: &str) -> String {
    name.strip_suffix("ment").unwrap_or(name).replace('_', "").to_ascii_lowercase()
}

impl Context {
    /// The op with a full name, such as `arith.addi`, in any dialect that the context knows.
    pub fn opcode(&self, name: &str) -> Result<Opcode> {
        self.registry().opcode(name.as_bytes()).ok_or_else(|| {
            let names = self.registry().opcodes().map(Opcode::name);
            let nearest = names.map(|known| (strsim::osa_distance(name, known), known)).min();
            let hint = nearest.filter(|nearest| nearest.0 <= 2).map(|(_, known)| format!("; did you mean '{known}'?"));
            Diagnostic::error(format!("no dialect has an op '{name}'{}", hint.unwrap_or_default())).into()
        })
    }

    /// A message about an entry of `attrs` that was meant to be a property of the op, and as it is would have no effect.
    pub(crate) fn misspelt_property(&self, opcode: Opcode, attrs: Attr) -> Option<String> {
        let def = Some(opcode.def()).filter(|def| !def.properties.is_empty())?;
        for &(name, _) in self.entries(attrs) {
            if self.bytes(name).contains(&b'.') || def.property(self.bytes(name)).is_some() {
                continue;
            }
            let name = self.text(name);
            let is_meant = |property: &&str| {
                let is_typo = || {
                    property.len() >= SHORTEST_TYPO && strsim::osa_distance(&name, property.trim_end_matches('_')) == 1
                };
                essence(property) == essence(&name) || is_typo()
            };
            if let Some(meant) = def.properties.iter().map(|property| property.key.name()).find(is_meant) {
                return Some(format!("has no property '{name}'; did you mean '{meant}'?"));
            }
        }
        None
    }
}
