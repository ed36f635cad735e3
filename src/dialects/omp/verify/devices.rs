//! Target regions, and the mapping of data.

use super::super::attributes::MAP_FLAGS;
use super::super::clauses::operands;
use super::super::structure::members;
use super::super::{Omp, key};
use super::constructs;
use crate::ir::{OpRef, Opcode};
use crate::verify::{Check, Verifier, ensure, fail};

/// The flags that an op's map entries must not have.
fn forbidden_flags(opcode: Opcode) -> &'static [&'static str] {
    match opcode {
        Omp::Target | Omp::TargetData => &["del"],
        Omp::TargetEnterData => &["from", "del"],
        Omp::TargetExitData => &["to"],
        Omp::TargetUpdate => &["del", "always", "close", "implicit"],
        _ => &[],
    }
}

fn map_entries(op: OpRef<'_>) -> Check {
    let cx = op.context();
    for &entry in operands(op, "map_vars") {
        let Some(info) = op.body().defining_op(entry).filter(|info| info.opcode() == Omp::MapInfo) else {
            ensure!(op.opcode() == Omp::DeclareMapperInfo, op, "map argument is not a map entry operation");
            continue;
        };
        let bits = info.attr(key::MAP_TYPE).and_then(|flags| cx.as_i64(cx.entry(flags, key::VALUE)?));
        let flags = MAP_FLAGS.split(bits.unwrap_or(0)).unwrap_or_default();
        if let Some(flag) = forbidden_flags(op.opcode()).iter().find(|flag| flags.contains(flag)) {
            fail!(op, "does not permit the map type '{flag}'");
        }
        let has_one_direction = flags.contains(&"to") != flags.contains(&"from");
        ensure!(
            op.opcode() != Omp::TargetUpdate || has_one_direction,
            op,
            "needs either to or from map types, not both"
        );
    }
    Ok(())
}

pub(crate) fn target(_: &Verifier<'_>, op: OpRef<'_>) -> Check {
    let teams = members(op).filter(|member| member.opcode() == Omp::Teams).count();
    ensure!(teams <= 1, op, "target containing multiple 'omp.teams' nested ops");
    ensure!(
        !op.has_attr(key::PRIVATE_MAPS) || op.numbers_attr(key::PRIVATE_MAPS).len() == op.group("private_vars").len(),
        op,
        "sizes of `private` operand range and `private_maps` attribute mismatch"
    );
    map_entries(op)
}

pub(crate) fn data(_: &Verifier<'_>, op: OpRef<'_>) -> Check {
    ensure!(
        ["map_vars", "use_device_addr_vars", "use_device_ptr_vars"].iter().any(|&group| !op.group(group).is_empty()),
        op,
        "At least one of map, use_device_ptr_vars, or use_device_addr_vars operand must be present"
    );
    map_entries(op)
}

pub(crate) fn motion<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    constructs::clauses(verifier, op)?;
    map_entries(op)
}

pub(crate) fn bounds(_: &Verifier<'_>, op: OpRef<'_>) -> Check {
    ensure!(
        !op.group("extent").is_empty() || !op.group("upper_bound").is_empty(),
        op,
        "expected extent or upperbound."
    );
    Ok(())
}

pub(crate) fn map_info<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let is_mapper = |name| verifier.symbol(name).is_some_and(|found| found.opcode() == Omp::DeclareMapper);
    ensure!(op.symbol_attr(key::MAPPER_ID).is_none_or(is_mapper), op, "invalid mapper id");
    let is_entry = |&member| op.body().defining_op(member).is_some_and(|info| info.opcode() == Omp::MapInfo);
    ensure!(op.group("members").iter().all(is_entry), op, "'members' arguments must be defined by 'omp.map.info' ops");
    Ok(())
}

pub(crate) fn mapper_info(_: &Verifier<'_>, op: OpRef<'_>) -> Check {
    let is_in_mapper = op.parent().is_some_and(|parent| parent.opcode() == Omp::DeclareMapper);
    ensure!(is_in_mapper, op, "expects parent op 'omp.declare_mapper'");
    map_entries(op)
}
