//! The line on a terminal that says what long work is doing. No thread keeps it moving, since the command forks.

use std::sync::{Mutex, MutexGuard, PoisonError};

use indicatif::{ProgressBar, ProgressStyle};

fn line() -> MutexGuard<'static, Option<ProgressBar>> {
    static LINE: Mutex<Option<ProgressBar>> = Mutex::new(None);
    LINE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Does nothing unless standard error is a terminal.
pub(super) fn show(text: String) {
    let style = || ProgressStyle::with_template("{wide_msg}").expect("the template is valid");
    let text = text.replace(char::is_control, "\u{FFFD}");
    line().get_or_insert_with(|| ProgressBar::no_length().with_style(style())).set_message(text);
}

/// Makes room for other text.
pub(super) fn clear() {
    if let Some(line) = line().take() {
        line.finish_and_clear();
    }
}
