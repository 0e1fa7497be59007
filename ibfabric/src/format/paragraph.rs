//! Sentences for a terminal, broken into lines and indented.

use std::fmt::{self, Formatter};

use crate::format::wrap::{Word, wrap_words};

const COLUMNS: usize = 100;
/// The most lines of evidence that are shown. JSON has all.
const MAX_EVIDENCE: usize = 6;

/// Writes text after `lead`, broken between words, with the further lines indented as far.
pub(super) fn paragraph(f: &mut Formatter<'_>, lead: &str, text: &str) -> fmt::Result {
    let indent = lead.chars().count();
    let mut margin = lead;
    for line in wrap_words(&words(text), COLUMNS.saturating_sub(indent)) {
        writeln!(f, "{margin:indent$}{line}")?;
        margin = "";
    }
    Ok(())
}

/// A command in backticks counts as one word, so that it can be copied from one line.
fn words(text: &str) -> Vec<Word<'_>> {
    let mut words = Vec::new();
    let mut start = 0;
    let mut is_in_command = false;
    for (at, c) in text.char_indices() {
        if c == '`' {
            is_in_command = !is_in_command;
        } else if c == ' ' && !is_in_command {
            words.push(word(&text[start..at]));
            start = at + 1;
        }
    }
    words.push(word(&text[start..]));
    words
}

/// Its width is in characters, as is the padding of the columns beside it.
fn word(text: &str) -> Word<'_> {
    Word { text, columns: text.chars().count() }
}

/// Writes what follows a summary: the first lines of evidence, and the action.
pub(super) fn evidence_and_action<'a>(
    f: &mut Formatter<'_>,
    indent: usize,
    evidence: impl ExactSizeIterator<Item = &'a str>,
    action: Option<&str>,
) -> fmt::Result {
    let margin = " ".repeat(indent);
    let total = evidence.len();
    // The line that counts the rest is one of those shown.
    let shown = if total > MAX_EVIDENCE { MAX_EVIDENCE - 1 } else { total };
    for line in evidence.take(shown) {
        paragraph(f, &format!("{margin}- "), line)?;
    }
    if total > shown {
        writeln!(f, "{margin}- and {} more, which --json lists", total - shown)?;
    }
    if let Some(action) = action {
        paragraph(f, &format!("{margin}Next: "), action)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::paragraph;
    use crate::format::lazy::lazy;

    fn wrapped(text: &str) -> String {
        lazy(|f| paragraph(f, "- ", text)).to_string()
    }

    #[test]
    fn a_line_fills_its_columns_and_a_command_is_not_broken() {
        let long = "x".repeat(94);
        assert_eq!(wrapped(""), "- \n");
        assert_eq!(wrapped(&format!("{long} abc d")), format!("- {long} abc\n  d\n"));
        assert_eq!(wrapped(&format!("{long} `a b` c")), format!("- {long}\n  `a b` c\n"));
    }
}
