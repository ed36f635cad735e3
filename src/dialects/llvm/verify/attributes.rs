//! The `llvm.*` and `rt.*` attributes that are no op's property.

use super::layout;
use crate::dialects::llvm::ops::{ALIAS_SCOPES, NOALIAS_SCOPES, TBAA};
use crate::ir::def::Kind;
use crate::ir::{Attr, FORMAT_VERSION};
use crate::verify::{Verdict, Verifier, has_kind, of_kind};

const STRINGS: Kind = Kind::ArrayOf(&Kind::String);
const MMRA_TAG: Kind = Kind::Dialect("llvm.mmra_tag");

/// What an attribute must hold, if that is all there is to know about it.
fn kind_of(name: &[u8]) -> Option<Kind> {
    Some(match name {
        b"llvm.target_triple" | b"llvm.ident" | b"llvm.commandline" => Kind::String,
        b"rt.source_filename" | b"rt.name" | b"rt.block_name" | b"rt.partition" => Kind::String,
        b"rt.dll" | b"rt.tls_model" | b"rt.code_model" | b"rt.tail" => Kind::String,
        b"llvm.module_asm" | b"rt.md_kinds" | b"rt.sanitizer" | b"rt.op_bundle_tags" => STRINGS,
        b"rt.addr_space" | b"rt.cconv" => Kind::AnyInt,
        b"rt.attrs" | b"rt.res_attrs" => Kind::Dict,
        b"rt.arg_attrs" => Kind::ArrayOf(&Kind::Dict),
        _ => return None,
    })
}

pub(crate) fn discardable(verifier: &Verifier<'_>, name: &[u8], value: Attr) -> Verdict {
    let cx = verifier.cx;
    match name {
        b"llvm.data_layout" => {
            let text = cx.as_bytes(value).ok_or("expected 'llvm.data_layout' to be a string attribute")?;
            layout::data_layout(text)
        }
        b"llvm.mmra" if !has_kind(cx, value, &MMRA_TAG) && !has_kind(cx, value, &Kind::ArrayOf(&MMRA_TAG)) => {
            Err("llvm.mmra is something other than an MMRA tag or an array of them".into())
        }
        b"rt.imported" => match cx.as_i64(value) {
            Some(version) if version > FORMAT_VERSION => Err(format!(
                "is in version {version} of the text format, but this release reads only up to {FORMAT_VERSION}"
            )),
            _ => Ok(()),
        },
        b"rt.attach" => {
            of_kind(cx, "rt.attach", value, &Kind::Dict)?;
            cx.entries(value).iter().try_for_each(|&(name, value)| {
                let property =
                    [ALIAS_SCOPES, NOALIAS_SCOPES, TBAA].into_iter().find(|it| it.key.name() == cx.text(name));
                of_kind(cx, &cx.text(name), value, &property.map_or(Kind::Unit, |property| property.kind))
            })
        }
        b"rt.md" => verifier.attachments(value),
        b"rt.named_metadata" => verifier.named_metadata(value),
        b"rt.metadata_args" => verifier.metadata_arguments(value),
        _ => kind_of(name).map_or(Ok(()), |kind| of_kind(cx, &String::from_utf8_lossy(name), value, &kind)),
    }
}
