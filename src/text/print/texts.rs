//! Pieces of text that are written once and copied many times.

/// A copy of this many bytes needs no call, so a short piece is copied with what follows it and then cut.
const SHORT: usize = 32;

/// A place in [`Texts`].
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    start: u32,
    len: u32,
}

impl Span {
    #[inline]
    pub(super) fn len(self) -> usize {
        self.len as usize
    }

    #[inline]
    pub(super) fn is_empty(self) -> bool {
        self.len == 0
    }
}

#[derive(Default)]
pub(super) struct Texts(Vec<u8>);

impl Texts {
    /// Keeps what `write` appends.
    #[inline]
    pub(super) fn add_with(&mut self, write: impl FnOnce(&mut Vec<u8>)) -> Span {
        let start = self.0.len();
        write(&mut self.0);
        Span { start: start as u32, len: (self.0.len() - start) as u32 }
    }

    pub(super) fn add(&mut self, text: &[u8]) -> Span {
        self.add_with(|bytes| bytes.extend_from_slice(text))
    }

    #[inline]
    pub(super) fn get(&self, span: Span) -> &[u8] {
        &self.0[span.start as usize..][..span.len()]
    }

    #[inline]
    pub(super) fn copy(&self, span: Span, out: &mut Vec<u8>) {
        match self.0[span.start as usize..].first_chunk::<SHORT>() {
            Some(chunk) if span.len() <= SHORT => append_start(out, chunk, span.len()),
            _ => out.extend_from_slice(self.get(span)),
        }
    }

    /// Lets the last pieces be copied as fast as the others.
    pub(super) fn pad(&mut self) {
        self.0.extend_from_slice(&[0; SHORT]);
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn clear(&mut self) {
        self.0.clear();
    }
}

/// Appends the first `len` bytes of `chunk`.
#[inline]
pub(super) fn append_start<const N: usize>(out: &mut Vec<u8>, chunk: &[u8; N], len: usize) {
    let end = out.len() + len;
    out.extend_from_slice(chunk);
    out.truncate(end);
}
