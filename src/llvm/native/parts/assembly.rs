//! What a piece of assembly may have to do with the rest of its object. A wrong "yes" only makes a part larger.

/// Directives whose effect lasts beyond the piece.
const LASTING: [&str; 10] =
    [".macro", ".set", ".equ", ".equiv", ".eqv", ".arch", ".arch_extension", ".option", ".fpu", ".include"];

fn is_in_name(byte: u8) -> bool {
    !byte.is_ascii() || byte.is_ascii_alphanumeric() || b"_.$".contains(&byte)
}

/// Every word that might be the name of a symbol.
pub(super) fn names(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let quoted = text.split(|&byte| byte == b'"').skip(1).step_by(2);
    let spellings = text.split(|&byte| !is_in_name(byte)).flat_map(|word| {
        let dollars = word.iter().take_while(|&&byte| byte == b'$').count();
        [word, &word[dollars..], word[dollars..].strip_prefix(b".L").unwrap_or_default()]
    });
    spellings.chain(quoted).filter(|word| !word.is_empty())
}

/// Whether it defines a label, a constant, a macro or a mode that another piece could rely on.
pub(super) fn leaves_state(text: &[u8]) -> bool {
    let defines = |statement: &[u8]| {
        let statement = statement.trim_ascii_start();
        let (word, rest) = statement.split_at(statement.iter().take_while(|&&byte| is_in_name(byte)).count());
        let is_name = word.first().is_some_and(|byte| !byte.is_ascii_digit());
        is_name && matches!(rest.trim_ascii_start().first(), Some(b':' | b'='))
    };
    let is_lasting = |word: &[u8]| LASTING.iter().any(|known| word.eq_ignore_ascii_case(known.as_bytes()));
    text.split(|byte| b"\n;".contains(byte)).any(defines) || names(text).any(is_lasting)
}
