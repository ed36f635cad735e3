//! Reading a long list in parallel, without first scanning it for where its items start.
//!
//! The rest of the file is cut at places that look like the start of an item, and each piece is read on its own. A
//! guess may be wrong, so a piece counts only if the main parser arrives exactly at its start, and it read no further
//! than its end. Whatever is left, errors included, the main parser reads itself. The cuts depend only on the text.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

use super::{Parsed, Parser};

/// About how many bytes one piece has.
const PIECE: usize = 256 << 10;

struct Piece<T> {
    start: usize,
    end: usize,
    items: T,
}

/// The pieces that were read without an error, in order.
pub(super) struct Ahead<T>(VecDeque<Piece<T>>);

impl<T> Ahead<T> {
    /// The items of the piece that starts where `parser` is, which then moves past them.
    pub(super) fn take(&mut self, parser: &mut Parser<'_>) -> Option<T> {
        while self.0.pop_front_if(|piece| piece.start < parser.at).is_some() {}
        let piece = self.0.pop_front_if(|piece| piece.start == parser.at)?;
        parser.seek(piece.end);
        Some(piece.items)
    }
}

impl<'a> Parser<'a> {
    /// `guess` finds the first likely start of an item in some text, and `read` reads items for as long as it can.
    pub(super) fn read_ahead<T: Send>(
        &mut self,
        guess: fn(&[u8]) -> Option<usize>,
        read: impl Fn(&mut Self) -> Parsed<T> + Sync,
    ) -> Ahead<T> {
        let Self { cx, options, text, at, ref aliases, outlining, .. } = *self;
        if !self.reads_ahead || text.len() - at <= PIECE {
            return Ahead(VecDeque::new());
        }
        let windows = text[at..].par_chunks(PIECE).enumerate().skip(1);
        let mut cuts = vec![at];
        cuts.par_extend(windows.filter_map(|(index, window)| Some(at + index * PIECE + guess(window)?)));
        cuts.push(text.len());
        // What a parser has learnt makes it faster, but changes nothing that it reads.
        let (idle, structs) = (Mutex::new(Vec::new()), Mutex::new(&mut self.structs));
        let idle = || idle.lock().unwrap_or_else(PoisonError::into_inner);
        let pieces = cuts.par_windows(2).with_max_len(1).filter_map(|cut| {
            let new = || Self { aliases: Arc::clone(aliases), outlining, ..Self::new(cx, options, text, 0) };
            let mut parser = idle().pop().unwrap_or_else(new);
            parser.text = &text[..cut[1]];
            parser.restart_at(cut[0]);
            let items = read(&mut parser).ok().filter(|_| parser.at > cut[0])?;
            let piece = Piece { start: cut[0], end: parser.end, items };
            structs.lock().unwrap_or_else(PoisonError::into_inner).append(&mut parser.structs);
            idle().push(parser);
            Some(piece)
        });
        Ahead(pieces.collect())
    }
}
