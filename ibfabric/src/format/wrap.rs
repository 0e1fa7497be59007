//! Breaking text into lines.

use textwrap::core::Fragment;
use textwrap::wrap_algorithms::wrap_first_fit;

/// Text that stays on one line, even if it is too long for it.
#[derive(Debug)]
pub(super) struct Word<'a> {
    pub(super) text: &'a str,
    pub(super) columns: usize,
}

impl Fragment for Word<'_> {
    fn width(&self) -> f64 {
        self.columns as f64
    }

    fn whitespace_width(&self) -> f64 {
        1.0
    }

    /// No hyphen is added at a break.
    fn penalty_width(&self) -> f64 {
        0.0
    }
}

/// The words, with a space between them, in lines of at most so many columns. There is always a
/// first line.
pub(super) fn wrap_words(words: &[Word<'_>], columns: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for line in wrap_first_fit(words, &[columns as f64]) {
        let texts: Vec<_> = line.iter().map(|word| word.text).collect();
        lines.push(texts.join(" "));
    }
    lines
}
