//! `--verify-diagnostics`: compares the messages with the `expected-error {{…}}` comments of the input.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::{Diagnostic, Position, Severity, Source};

/// Which messages need a comment.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Strictness {
    All,
    OnlyExpected,
}

static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"expected-(error|warning|note|remark)(-re)? *(?:@([+-]\d+|above|below|unknown))? *\{\{(.*)\}\}\s*$";
    Regex::new(pattern).expect("the pattern is valid")
});

struct Expectation {
    severity: String,
    text: String,
    pattern: Regex,
    /// The line of the message; 0 for one about the whole file.
    line: u32,
    /// Where the comment is.
    offset: u32,
    is_met: bool,
}

/// In an `-re` comment, what stands in double braces is a regular expression, and the rest is literal.
fn pattern_with_holes(text: &str) -> Result<Regex, String> {
    let mut parts = text.split("{{");
    let mut pattern = regex_lite::escape(parts.next().unwrap_or_default());
    for part in parts {
        let (hole, literal) = part.split_once("}}").ok_or("'{{' has no '}}'")?;
        pattern += &format!("(?:{hole}){}", regex_lite::escape(literal));
    }
    Regex::new(&pattern).map_err(|cause| cause.to_string())
}

fn expectations(source: &Source, problems: &mut Vec<Diagnostic>) -> Vec<Expectation> {
    let lines: Vec<_> = source.bytes().split(|&byte| byte == b'\n').collect();
    let texts: Vec<_> = lines.iter().map(|line| String::from_utf8_lossy(line)).collect();
    let comments: Vec<_> =
        texts.iter().map(|text| text.contains("expected-").then(|| COMMENT.captures(text))?).collect();
    let is_code = |index: &usize| comments[*index].is_none();
    let (mut found, mut line_start) = (Vec::new(), 0);
    for (index, comment) in comments.iter().enumerate() {
        let start = line_start;
        line_start += lines[index].len() + 1;
        let Some(comment) = comment else { continue };
        let offset = (start + comment.get(0).map_or(0, |whole| whole.start())) as u32;
        let target = match comment.get(3).map_or("+0", |place| place.as_str()) {
            "unknown" => None,
            "above" => (0..index).rfind(is_code),
            "below" => (index..lines.len()).find(is_code),
            distance => distance.parse().ok().and_then(|distance| index.checked_add_signed(distance)),
        };
        let line = target.map_or(0, |index| (index as u32).saturating_add(source.lines_before() + 1));
        let (severity, text) = (comment[1].to_owned(), comment[4].to_owned());
        let literal = || Regex::new(&regex_lite::escape(&text)).map_err(|cause| cause.to_string());
        match if comment.get(2).is_some() { pattern_with_holes(&text) } else { literal() } {
            Ok(pattern) => found.push(Expectation { severity, text, pattern, line, offset, is_met: false }),
            Err(cause) => {
                problems.push(Diagnostic::error(format!("bad regular expression: {cause}")).at_offset(offset))
            }
        }
    }
    found
}

/// The ways in which the messages differ from what the comments expect. A note needs no comment.
pub(super) fn mismatches(source: &Source, messages: &[Diagnostic], strictness: Strictness) -> Vec<Diagnostic> {
    let mut problems = Vec::new();
    let mut expected = expectations(source, &mut problems);
    for message in messages.iter().flat_map(|message| [message].into_iter().chain(&message.notes)) {
        let in_source = |position: &&Position| position.file == source.name();
        let line = message.position.as_deref().filter(in_source).map_or(0, |position| position.line);
        let severity = message.severity.to_string();
        let mut is_expected = false;
        for comment in expected.iter_mut().filter(|it| it.line == line && it.severity == severity) {
            let fits = comment.pattern.is_match(&message.message);
            comment.is_met |= fits;
            is_expected |= fits;
        }
        if !is_expected && strictness == Strictness::All && message.severity != Severity::Note {
            let problem = Diagnostic::error(format!("unexpected {severity}: {}", message.message));
            problems.push(Diagnostic { position: message.position.clone(), ..problem });
        }
    }
    for Expectation { severity, text, offset, .. } in expected.iter().filter(|comment| !comment.is_met) {
        problems.push(Diagnostic::error(format!("expected {severity} \"{text}\" was not produced")).at_offset(*offset));
    }
    problems
}
