//! Messages for input that is not what the parser knows: they name the likely cause and the way out.

use super::{error, llvm_types, shown};
use crate::Diagnostic;
use crate::ir::FORMAT_VERSION;
use crate::ir::Opcode;
use crate::ir::def::{Dialect, Enumeration, Registry};
use crate::ir::metadata::Class;

/// The dialects that only `mlir-translate` turns into LLVM IR, and what a message calls each.
const TARGET_DIALECTS: &[(&str, &str)] =
    &[("acc", "OpenACC"), ("amx", "the 'amx' dialect"), ("x86vector", "the 'x86vector' dialect"), ("xevm", "XeVM")];

/// How the lines of LLVM's own text begin.
const LLVM_STARTS: &[&str] =
    &[";", "define ", "declare ", "source_filename", "target ", "module asm", "@", "$", "attributes #"];

fn with_hint(mut error: Box<Diagnostic>, hint: Option<String>) -> Box<Diagnostic> {
    error.notes.extend(hint.map(Diagnostic::note));
    error
}

/// A question about the candidate that is a slip of the hand away from `word`.
fn did_you_mean<'a>(word: &[u8], candidates: impl Iterator<Item = &'a str>) -> Option<String> {
    let word = shown(word.get(..100).unwrap_or(word));
    let last_part = |name: &'_ str| name.rsplit('.').next().map(str::to_owned);
    let distance = |name: &str| match name.starts_with("llvm.") && last_part(name) == last_part(&word) {
        true => 2.min(strsim::osa_distance(&word, name)),
        false => strsim::osa_distance(&word, name),
    };
    let (distance, nearest) = candidates.map(|name| (distance(name), name)).min_by_key(|candidate| candidate.0)?;
    (distance <= 2).then(|| format!("did you mean '{nearest}'?"))
}

fn dialect_of(name: &[u8]) -> std::borrow::Cow<'_, str> {
    shown(name.split(|&byte| byte == b'.').next().unwrap_or(name))
}

/// Whether an op that we do not know could be valid: we know all of these dialects.
pub(super) fn may_be_foreign(name: &[u8]) -> bool {
    !name.is_empty() && str::from_utf8(name).is_ok() && !matches!(&*dialect_of(name), "builtin" | "rt")
}

pub(super) fn unknown_op(registry: &Registry, offset: usize, name: &[u8], in_quotes: bool) -> Box<Diagnostic> {
    let (dialect, text) = (dialect_of(name), shown(name));
    let lowering = crate::text::flags_that_remove(&text);
    let is_ours = registry.dialect_of(name).is_some();
    let target = TARGET_DIALECTS.iter().find(|target| target.0 == dialect && !is_ours);
    let spelling = did_you_mean(name, registry.opcodes().skip(1).map(Opcode::name));
    let message = match () {
        () if let Some((_, title)) = target => {
            format!("'{text}' is an op of {title}, which rtranslate does not support")
        }
        () if !is_ours && lowering.is_some() => {
            format!("'{text}' is an op of the '{dialect}' dialect, which rtranslate does not support")
        }
        () if in_quotes => format!("unregistered operation '{text}'"),
        () => format!("custom op '{text}' is unknown"),
    };
    let lower = lowering.map(|flags| format!("lower it first, with `mlir-opt {flags}`"));
    let hint = match () {
        () if target.is_some() => {
            Some("export this module with `mlir-translate --mlir-to-llvmir`; rtranslate reads the result".into())
        }
        () if is_ours => {
            spelling.into_iter().chain(lower).reduce(|spelling, lower| format!("{spelling} If not, {lower}"))
        }
        () if lower.is_some() || spelling.is_some() => lower.or(spelling),
        () if in_quotes => Some("to keep ops of unknown dialects, pass --allow-unregistered-dialect".into()),
        () => Some("ops of unknown dialects are read only in generic form, with --allow-unregistered-dialect".into()),
    };
    with_hint(error(offset, message), hint)
}

pub(super) fn unknown_type(offset: usize, word: &[u8]) -> Box<Diagnostic> {
    let meant = match word {
        b"half" => Some("f16".into()),
        b"float" => Some("f32".into()),
        b"double" => Some("f64".into()),
        _ => llvm_types::is_llvm_keyword(word).then(|| format!("!llvm.{}", shown(word))),
    };
    with_hint(error(offset, "expected non-function type"), meant.map(|meant| format!("did you mean '{meant}'?")))
}

pub(super) fn unknown_shape(offset: usize, sigil: u8, name: &[u8], dialect: &Dialect) -> Box<Diagnostic> {
    let (what, shapes) = if sigil == b'!' { ("type", dialect.types()) } else { ("attribute", dialect.attributes()) };
    let own = shown(name.get(dialect.name().len() + 1..).unwrap_or_default());
    let message = format!("unknown {what} `{own}` in dialect `{}`", dialect.name());
    with_hint(error(offset, message), did_you_mean(name, shapes.iter().map(|shape| shape.name)))
}

pub(super) fn unknown_case(offset: usize, word: &[u8], cases: &Enumeration, what: &str) -> Box<Diagnostic> {
    let names = || cases.cases.iter().map(|case| case.0);
    let message = match what.starts_with("debug info") {
        true => format!("invalid {what} name: {}", shown(word)),
        false => {
            format!("expected one of [{}] for {what}, got: {}", names().collect::<Vec<_>>().join(", "), shown(word))
        }
    };
    with_hint(error(offset, message), did_you_mean(word, names()))
}

pub(super) fn unknown_class(offset: usize, name: &[u8]) -> Box<Diagnostic> {
    let spelling = did_you_mean(name, Class::ALL.iter().map(|class| class.name()));
    with_hint(error(offset, format!("unknown kind of metadata node '{}'", shown(name))), spelling)
}

pub(super) fn newer_version(offset: usize, version: i64) -> Option<Box<Diagnostic>> {
    (version > FORMAT_VERSION).then(|| {
        let message =
            format!("this text has format version {version}, but this release reads up to version {FORMAT_VERSION}");
        with_hint(error(offset, message), Some("use a newer rtranslate, or import the LLVM module again".into()))
    })
}

/// For text that failed to parse, the deeper cause: it is in another format, or in a later version of ours.
pub(super) fn other_format(text: &[u8]) -> Option<Box<Diagnostic>> {
    let whole_file = |message: &str| Some(Box::new(Diagnostic::error(message)));
    match text {
        [b'M', b'L', 0xEF, b'R', ..] => whole_file("this is MLIR bytecode, not text; `bytecode::read` reads it"),
        [b'B', b'C', 0xC0, 0xDE, ..] | [0xDE, 0xC0, 0x17, 0x0B, ..] => {
            whole_file("this is LLVM bitcode, not dialect text; read it with --import-llvm")
        }
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => whole_file("this file is in UTF-16; save it as UTF-8"),
        _ if is_llvm_text(text) => {
            let start = text.len() - text.trim_ascii_start().len();
            Some(error(start, "this is LLVM IR, not dialect text; read it with --import-llvm"))
        }
        _ => {
            let at = memchr::memmem::find(text, b"rt.imported")?;
            let value = text[at + "rt.imported".len()..].trim_ascii_start().strip_prefix(b"=")?.trim_ascii_start();
            let digits = value.split(|byte| !byte.is_ascii_digit()).next()?;
            newer_version(at, shown(digits).parse().ok()?)
        }
    }
}

fn is_llvm_text(text: &[u8]) -> bool {
    let line = shown(text.trim_ascii_start().split(|&byte| byte == b'\n').next().unwrap_or_default());
    LLVM_STARTS.iter().any(|start| line.starts_with(start))
        || [" = type ", " = !{", " = distinct !"].iter().any(|it| line.contains(it))
}
