//! What a parameter's attributes promise about the data that it points at.

use crate::ir::{Attr, Context};

bitflags::bitflags! {
    /// `docs/lowering.md` has the exact promises.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Access: u8 {
        const READ_ONLY = 1 << 0;
        const WRITE_ONLY = 1 << 1;
        const NO_ALIAS = 1 << 2;
    }
}

/// Each has two spellings, which mean the same.
const NAMES: [(Access, [&str; 2]); 3] = [
    (Access::READ_ONLY, ["func.readonly", "llvm.readonly"]),
    (Access::WRITE_ONLY, ["func.writeonly", "llvm.writeonly"]),
    (Access::NO_ALIAS, ["func.noalias", "llvm.noalias"]),
];

impl Access {
    /// What an attribute of this name promises.
    pub(crate) fn named(name: &[u8]) -> Self {
        NAMES.iter().filter(|row| row.1.iter().any(|known| known.as_bytes() == name)).map(|row| row.0).collect()
    }

    /// What a parameter's dictionary promises.
    pub(crate) fn of(cx: &Context, dict: Attr) -> Self {
        cx.entries(dict).iter().map(|entry| Self::named(cx.bytes(entry.0))).collect()
    }

    /// The name by which a dictionary makes one of these promises.
    pub(crate) fn spelling_in(self, cx: &Context, dict: Attr) -> Option<&'static str> {
        NAMES
            .iter()
            .filter(|row| self.contains(row.0))
            .flat_map(|row| row.1)
            .find(|name| cx.entry(dict, name).is_some())
    }

    pub(crate) fn llvm_names(self) -> impl Iterator<Item = &'static str> {
        NAMES.into_iter().filter(move |row| self.contains(row.0)).map(|row| row.1[1])
    }
}
