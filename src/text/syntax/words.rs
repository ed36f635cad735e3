//! Which bytes make up names.

const LETTER: u8 = 1 << 0;
const DIGIT: u8 = 1 << 1;
const DOT_OR_DOLLAR: u8 = 1 << 2;
const DASH: u8 = 1 << 3;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < classes.len() {
        classes[byte] = match byte as u8 {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => LETTER,
            b'0'..=b'9' => DIGIT,
            b'.' | b'$' => DOT_OR_DOLLAR,
            b'-' => DASH,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[inline]
fn run(text: &[u8], classes: u8) -> usize {
    text.iter().position(|&byte| CLASSES[byte as usize] & classes == 0).unwrap_or(text.len())
}

#[inline]
pub(in crate::text) fn continues_word(byte: u8) -> bool {
    CLASSES[byte as usize] & (LETTER | DIGIT | DOT_OR_DOLLAR) != 0
}

/// The length of the bare word, such as `llvm.add`, at the start of `text`.
#[inline]
pub(in crate::text) fn word_len(text: &[u8]) -> usize {
    match text.first() {
        Some(&first) if CLASSES[first as usize] == LETTER => run(text, LETTER | DIGIT | DOT_OR_DOLLAR),
        _ => 0,
    }
}

/// The length of the name at the start of `text`, which follows `%`, `^`, `#` or `!`.
#[inline]
pub(in crate::text) fn name_len(text: &[u8]) -> usize {
    match text.first() {
        Some(b'0'..=b'9') => run(text, DIGIT),
        _ => run(text, LETTER | DIGIT | DOT_OR_DOLLAR | DASH),
    }
}

pub(crate) fn is_word(text: &[u8]) -> bool {
    !text.is_empty() && word_len(text) == text.len()
}

/// What has a name in a region.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::text) enum Named {
    Value,
    Block,
}

impl Named {
    /// Whether `name` is like `%7`, `%arg7` or `^bb7`, which stand for no name.
    #[inline]
    pub(in crate::text) fn is_placeholder(self, name: &[u8]) -> bool {
        let prefix: &[u8] = if self == Self::Value { b"arg" } else { b"bb" };
        let digits = name.strip_prefix(prefix).unwrap_or(name);
        !digits.is_empty() && digits.iter().all(u8::is_ascii_digit)
    }

    /// Whether `name` reads back as itself.
    pub(in crate::text) fn can_spell(self, name: &[u8]) -> bool {
        name_len(name) == name.len() && !self.is_placeholder(name)
    }
}
