//! The cells of a file, whichever way a spreadsheet or a person has saved it.

use csv::{ReaderBuilder, StringRecord};

use crate::{Diagnostic, Source};

const SEPARATORS: [char; 4] = [',', ';', '\t', '|'];

/// How many rows decide which separator a file has.
const SAMPLE: usize = 100;

/// A row that is not empty.
pub(super) struct Record {
    /// Where it starts in the file.
    pub offset: u32,
    cells: StringRecord,
    separator: char,
}

impl Record {
    /// A cell without the space around it. Past the end of the row, cells are empty.
    pub(super) fn cell(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or_default().trim()
    }

    /// The cells up to the last that is not empty.
    pub(super) fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.width()).map(|column| self.cell(column))
    }

    pub(super) fn width(&self) -> usize {
        (0..self.cells.len()).rfind(|&column| !self.cell(column).is_empty()).map_or(0, |last| last + 1)
    }

    /// The row from a column on, as one value that may hold commas. With another separator that is ambiguous: a
    /// spreadsheet may have split the value at its commas.
    pub(super) fn rest(&self, column: usize) -> Option<String> {
        let cells: Vec<_> = self.cells.iter().take(self.width()).skip(column).collect();
        (cells.len() < 2 || self.separator == ',').then(|| cells.join(",").trim().to_owned())
    }
}

/// Places a message on the line of a byte.
pub(super) fn on_line(source: &Source, offset: u32, diagnostic: Diagnostic) -> Diagnostic {
    diagnostic.at_position(crate::Position { column: 0, ..source.position(offset) })
}

/// The rows of a file. Its separator is the one with which `fit` gives the first rows the best marks.
pub(super) fn read(source: &Source, fit: impl Fn(&Record) -> usize) -> Result<Vec<Record>, Diagnostic> {
    let fail = |offset: usize, message: &str| on_line(source, offset as u32, Diagnostic::error(message));
    if u32::try_from(source.bytes().len()).is_err() {
        return Err(fail(0, "the file is larger than the limit of 4 GiB"));
    }
    let text = str::from_utf8(source.bytes());
    let text = text.map_err(|cause| fail(cause.valid_up_to(), "the file is not in UTF-8; save it as \"CSV UTF-8\""))?;
    let marks = |&separator: &char| {
        let head = text.split_inclusive('\n').filter(|line| line.contains(char::is_alphanumeric)).take(SAMPLE);
        let (head, _) = with_quotes_first(&head.collect::<String>(), separator);
        split(&head, separator).map(|record| fit(&record)).sum::<usize>()
    };
    let separator = SEPARATORS.into_iter().rev().max_by_key(marks).unwrap_or(',');
    match with_quotes_first(text, separator) {
        (_, Some(quote)) => Err(fail(quote, "a quote opens here and is never closed")),
        (bytes, None) => Ok(split(&bytes, separator).filter(|record| !is_separator_hint(record)).collect()),
    }
}

/// Excel reads a first line such as `sep=;`.
fn is_separator_hint(record: &Record) -> bool {
    record.offset == 0 && record.width() == 1 && record.cell(0).eq_ignore_ascii_case("sep=")
}

/// CSV honours a quote only as the first byte of a cell, but people type `a, "b, c"`. This moves such a quote in front
/// of its spaces, which keeps every offset. It also returns the quote that is left open, if one is.
fn with_quotes_first(text: &str, separator: char) -> (Vec<u8>, Option<usize>) {
    let (mut bytes, mut open, mut blank_since) = (text.as_bytes().to_vec(), None, Some(0));
    let mut at = 0;
    while at < bytes.len() {
        match (bytes[at], open, blank_since) {
            (b'"', Some(_), _) if bytes.get(at + 1) == Some(&b'"') => at += 1,
            (b'"', Some(_), _) => open = None,
            (_, Some(_), _) => {}
            (b'"', None, Some(start)) => {
                bytes.swap(start, at);
                (open, blank_since) = (Some(at), None);
            }
            (byte, ..) if byte == separator as u8 || byte == b'\n' || byte == b'\r' => blank_since = Some(at + 1),
            (b' ' | b'\t', ..) => {}
            _ => blank_since = None,
        }
        at += 1;
    }
    (bytes, open)
}

fn split(bytes: &[u8], separator: char) -> impl Iterator<Item = Record> {
    let reader = ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator as u8).from_reader(bytes);
    // Valid UTF-8 in memory, with rows of any width, gives the reader nothing to fail on.
    let records = reader.into_records().flatten().map(move |cells| {
        let after_last = cells.position().map_or(0, |position| position.byte() as usize);
        let line_ends = bytes[after_last..].iter().take_while(|byte| matches!(byte, b'\r' | b'\n')).count();
        Record { offset: (after_last + line_ends) as u32, cells, separator }
    });
    records.filter(|record| record.width() > 0)
}

/// Whether a cell can be one function's name. A demangled name has commas only inside brackets.
pub(super) fn is_one_name(cell: &str) -> bool {
    let mut depth = 0;
    let is_outside = |letter: char| {
        depth += i32::from("(<[".contains(letter)) - i32::from(")>]".contains(letter));
        depth == 0 && SEPARATORS.contains(&letter)
    };
    !cell.is_empty() && !cell.contains(is_outside) && cell.matches('(').count() == cell.matches(')').count()
}
