//! `--split-input-file`: several small inputs in one file.

use memchr::{memchr_iter, memmem};

use crate::Source;

pub(super) const MARKER: &str = "// -----";
/// The line between the modules of one bitcode file, in its text. We split there unasked, and MLIR's tools when asked.
pub(super) const NEXT_MODULE: &str = "// next module // -----";

/// The pieces between the lines that end in `marker`. In LLVM IR that line is `; // -----`, whose `;` does no harm.
pub(super) fn pieces(source: &Source, marker: &str) -> Vec<Source> {
    let text = source.bytes();
    if marker.is_empty() {
        return vec![source.clone()];
    }
    let (mut pieces, mut start, mut lines) = (Vec::new(), 0, 0);
    let piece = |range: &[u8], lines| Source::part(source.name().to_owned(), range.to_vec(), lines);
    for at in memmem::find_iter(text, marker) {
        let after = at + marker.len();
        let rest = text[after..].iter().position(|byte| !b"- \t\r".contains(byte)).map_or(text.len(), |it| after + it);
        if at >= start && text.get(rest).is_none_or(|&byte| byte == b'\n') {
            let next = (rest + 1).min(text.len());
            pieces.push(piece(&text[start..at], lines));
            lines += memchr_iter(b'\n', &text[start..next]).count() as u32;
            start = next;
        }
    }
    pieces.push(if pieces.is_empty() { source.clone() } else { piece(&text[start..], lines) });
    pieces
}

/// What a bitcode file of one module adds to a file of several, which has one signature and none of Apple's wrappers.
pub(super) fn bitcode_piece(file: &[u8], index: usize) -> &[u8] {
    let field =
        |at: usize| file.get(at..).and_then(<[u8]>::first_chunk).map_or(0, |&it| u32::from_le_bytes(it) as usize);
    let bare = if field(0) == 0x0B17_C0DE { &file[field(8)..][..field(12)] } else { file };
    bare.get(if index == 0 { 0 } else { 4 }..).unwrap_or_default()
}
