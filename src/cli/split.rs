//! `--split-input-file`: several small inputs in one file.

use memchr::{memchr_iter, memmem};

use crate::Source;

pub(super) const MARKER: &str = "// -----";

/// The pieces between the lines that end in `marker`. In LLVM IR that line is `; // -----`, whose `;` does no harm.
pub(super) fn pieces(source: &Source, marker: &str) -> Vec<Source> {
    let text = source.bytes();
    if marker.is_empty() || source.is_bitcode() {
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
    pieces.push(piece(&text[start..], lines));
    pieces
}
