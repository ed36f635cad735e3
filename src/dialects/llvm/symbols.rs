//! How far a symbol is seen, and what its copy needs.

use super::{enums, key};
use crate::analysis::{Bind, Binding};
use crate::ir::{Attr, AttrData, Body, OpRef, Opcode, Renamed};

pub(super) const BIND: Bind = Bind(binding);
pub(super) const RENAMED: Renamed = Renamed(renamed);

pub(super) fn linkage(symbol: OpRef<'_>) -> &'static str {
    enums::LINKAGE.keyword_of(symbol, key::LINKAGE)
}

fn binding(symbol: OpRef<'_>) -> Binding {
    let name = symbol.bytes_attr(key::SYM_NAME).unwrap_or_default();
    // LLVM and export know these by their names, and only metadata may name the holder of a constant.
    if name.starts_with(b"llvm.") || name.starts_with(b"rt.const.") {
        return Binding::default();
    }
    let is_declaration =
        symbol.opcode() != Opcode::IFunc && symbol.blocks().next().is_none() && !symbol.has_attr(key::VALUE);
    let is_local = matches!(linkage(symbol), "internal" | "private");
    let is_discardable = is_local
        || is_declaration && linkage(symbol) != "common"
        || matches!(linkage(symbol), "linkonce" | "linkonce_odr" | "available_externally")
        || matches!(symbol.opcode(), Opcode::Comdat | Opcode::ComdatSelector)
        || Binding::by_visibility(symbol).is_discardable;
    let group = symbol.attr(key::COMDAT).or_else(|| symbol.attr(key::RT_COMDAT));
    Binding { is_local, is_discardable, group: group.filter(|_| symbol.opcode() != Opcode::ComdatSelector) }
}

/// The copy is in no comdat, and where the original takes the address of one of its own blocks, so does the copy.
fn renamed(copy: &mut Body, original: OpRef<'_>) {
    let cx = original.context();
    copy.set_attr(copy.root().id(), key::COMDAT, None);
    let [old, new] = [original, copy.root()].map(|it| cx.symbol_attr(it.bytes_attr(key::SYM_NAME).unwrap_or_default()));
    let addresses: Vec<_> = copy.walk().filter_map(|op| Some((op.id(), op.attr(key::BLOCK_ADDR)?))).collect();
    for (op, address) in addresses {
        let AttrData::Dialect(kind, params) = cx.attr_data(address) else { continue };
        let replaced = |&(param, value): &(_, Attr)| (param, if value == old { new } else { value });
        copy.set_attr(
            op,
            key::BLOCK_ADDR,
            Some(cx.attr(AttrData::Dialect(*kind, params.iter().map(replaced).collect()))),
        );
    }
}
