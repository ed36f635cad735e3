//! The rules of `#dlti.dl_spec`.

use rustc_hash::FxHashSet;

use crate::dialects::llvm::verify::layout::PREFERRED;
use crate::ir::{Attr, AttrData, Type, TypeData};
use crate::verify::{Verdict, Verifier, require};

pub(super) fn attribute(verifier: &Verifier<'_>, name: &[u8], value: Attr) -> Verdict {
    if name == b"dlti.dl_spec" { layout_spec(verifier, value) } else { Ok(()) }
}

fn layout_spec(verifier: &Verifier<'_>, spec: Attr) -> Verdict {
    let cx = verifier.cx;
    let is_spec = cx.dialect_attr_name(spec) == Some("dlti.dl_spec");
    require!(is_spec, "'dlti.dl_spec' is expected to be a #dlti.dl_spec attribute");
    let mut keys = FxHashSet::default();
    for (key, value) in cx.layout_entries(spec) {
        match *cx.attr_data(key) {
            AttrData::Type(ty) => {
                require!(keys.insert(key), "repeated DLTI key: {}", verifier.show(ty));
                type_entry(verifier, ty, value)?;
            }
            AttrData::String(name) => {
                require!(keys.insert(key), "repeated DLTI key: \"{}\"", cx.text(name));
                named_entry(verifier, &cx.text(name), value)?;
            }
            _ => return Err("contained invalid DLTI key".into()),
        }
    }
    Ok(())
}

fn named_entry(verifier: &Verifier<'_>, name: &str, value: Attr) -> Verdict {
    require!(!name.is_empty(), "empty string as DLTI key is not allowed");
    match name.strip_prefix("dlti.") {
        Some("endianness") => require!(
            matches!(verifier.cx.as_bytes(value), Some(b"big" | b"little")),
            "'{name}' data layout entry is expected to be either 'big' or 'little'"
        ),
        Some("default_memory_space" | "alloca_memory_space" | "program_memory_space" | "global_memory_space")
        | Some("mangling_mode" | "stack_alignment" | "function_pointer_alignment" | "legal_int_widths")
        | None => {}
        Some(_) => return Err(format!("unknown data layout entry name: \"{name}\"")),
    }
    Ok(())
}

fn type_entry(verifier: &Verifier<'_>, ty: Type, value: Attr) -> Verdict {
    // How many numbers there are, and where the two alignments start.
    let (counts, abi, noun, joiner) = match verifier.cx.type_data(ty) {
        TypeData::Index => {
            require!(
                verifier.cx.as_int(value).is_some(),
                "expected integer attribute in the data layout entry for 'index'"
            );
            return Ok(());
        }
        TypeData::Struct { .. } if ty != verifier.cx.struct_type(&[]) => {
            return Err(format!("unexpected layout attribute for struct {}", verifier.show(ty)));
        }
        TypeData::Ptr(_) => (3..=4, 1, "parameters", "with"),
        TypeData::Int(..) | TypeData::Float(_) | TypeData::Struct { .. } => (1..=2, 0, "entries", "of"),
        TypeData::Foreign(_) => return Ok(()),
        _ => return Err(format!("unexpected data layout for type {}", verifier.show(ty))),
    };
    let element = verifier.cx.attr_type(value).map(|stated| verifier.cx.scalar_type(stated));
    let is_other_integer = element.is_some_and(|ty| ty != Type::I64 && verifier.cx.int_width(ty).is_some());
    require!(!is_other_integer, "expected i64 {noun} for {}", verifier.show(ty));
    let numbers = verifier.cx.layout_numbers(value);
    require!(
        counts.contains(&numbers.len()),
        "expected layout attribute for {} to be a dense integer elements attribute {joiner} {} or {} elements",
        verifier.show(ty),
        counts.start(),
        counts.end()
    );
    require!(numbers.get(abi + 1).is_none_or(|&preferred| preferred >= numbers[abi]), "{PREFERRED}");
    Ok(())
}
