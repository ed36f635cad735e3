//! Diagnostics as a terminal shows them: the message, the source line and a caret.

use std::fmt::Write as _;
use std::io::Write as _;

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use crate::{Diagnostic, Position, Severity};

const BOLD: Style = Style::new().bold();
/// How many bytes of a long line are shown on each side of the caret.
const REACH: usize = 100;

fn style(severity: Severity) -> Style {
    let colour = match severity {
        Severity::Error => AnsiColor::Red,
        Severity::Warning => AnsiColor::Magenta,
        Severity::Note => AnsiColor::Cyan,
        Severity::Remark => AnsiColor::Blue,
    };
    colour.on_default().bold()
}

/// Input is quoted, and must not be able to drive the terminal.
fn printable(text: &str) -> String {
    text.replace('\t', "    ").replace(|character: char| character.is_control() && character != '\n', "\u{FFFD}")
}

fn write_excerpt(out: &mut String, position: &Position, line: &str) {
    let (before, after) = line.split_at(line.floor_char_boundary(position.column.saturating_sub(1) as usize));
    let start = before.floor_char_boundary(before.len().saturating_sub(REACH));
    let end = after.floor_char_boundary(REACH);
    let dots = |hidden: usize| if hidden > 0 { "..." } else { "" };
    let lead = format!("{}{}", dots(start), printable(&before[start..]));
    _ = writeln!(out, "{lead}{}{}", printable(&after[..end]), dots(after.len() - end));
    if position.column > 0 {
        let caret = AnsiColor::Green.on_default().bold();
        _ = writeln!(out, "{}{caret}^{caret:#}", " ".repeat(lead.width()));
    }
}

fn write_diagnostic(out: &mut String, diagnostic: &Diagnostic) {
    let Diagnostic { severity, message, position, notes, .. } = diagnostic;
    if let Some(position) = position {
        _ = write!(out, "{BOLD}{}:{BOLD:#} ", printable(&position.to_string()));
    }
    let (style, message) = (style(*severity), printable(message));
    let (headline, details) = message.split_at(message.find('\n').unwrap_or(message.len()));
    _ = writeln!(out, "{style}{severity}:{style:#} {BOLD}{headline}{BOLD:#}{details}");
    if let Some(position) = position
        && let Some(line) = &position.excerpt
    {
        write_excerpt(out, position, line);
    }
    notes.iter().for_each(|note| write_diagnostic(out, note));
}

/// Prints to standard error, in colour if that is wanted. If even that fails, nobody is left to tell.
pub(super) fn print(text: &str) {
    super::progress::clear();
    _ = anstream::stderr().write_all(text.as_bytes());
}

pub(super) fn report(diagnostics: &[Diagnostic]) {
    let mut text = String::new();
    diagnostics.iter().for_each(|diagnostic| write_diagnostic(&mut text, diagnostic));
    print(&text);
}
