//! From a file's bytes to its lines, and what shows that it was cut short.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

use super::input::out_of_memory;
use crate::error::{Error, Result};

/// The bytes without a byte order mark, and in UTF-8 if that says UTF-16, as PowerShell's does.
pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, [u8]>> {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    let bytes = &bytes[mark..];
    if encoding == UTF_8 {
        return Ok(bytes.into()); // A description may hold any bytes, and keeps them.
    }
    let mut decoder = encoding.new_decoder_without_bom_handling();
    let room = decoder.max_utf8_buffer_length(bytes.len()).unwrap_or(usize::MAX);
    let mut text = String::new();
    text.try_reserve_exact(room).map_err(|_| out_of_memory(room))?;
    let _ = decoder.decode_to_string(bytes, &mut text, true);
    Ok(text.into_bytes().into())
}

/// The lines of a text that are not blank, each with its number from 1. They are trimmed of spaces,
/// and of the `>` with which a mail quotes them.
pub(crate) fn lines(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let lines = split(text, b'\n').flat_map(split_at_returns).map(trimmed);
    (1..).zip(lines).filter(|(_, line)| !line.is_empty())
}

/// In a terminal's log, a carriage return ends a line too. Those beside a line feed add none.
fn split_at_returns(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    split(line.trim_ascii(), b'\r')
}

/// As a slice's own `split`, but it does not look at one byte at a time.
fn split(text: &[u8], separator: u8) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    memchr::memchr_iter(separator, text).chain([text.len()]).map(move |end| {
        let part = &text[start..end];
        start = end + 1;
        part
    })
}

fn trimmed(line: &[u8]) -> &[u8] {
    let mut line = line.trim_ascii();
    // Where files were joined, each brings its byte order mark.
    while let Some(rest) = line.strip_prefix(b">").or(line.strip_prefix("\u{feff}".as_bytes())) {
        line = rest.trim_ascii_start();
    }
    line
}

/// Refuses a mail's quote of a format that is not read by [`lines`].
pub(crate) fn refuse_mail_quote(text: &[u8]) -> Result<()> {
    if text.trim_ascii_start().starts_with(b">") {
        return Err(Error::format(None, "it is quoted as in a mail. Take the > off each line"));
    }
    Ok(())
}

/// Whether nothing ends the last line. It may be whole all the same, as when it was pasted.
pub(crate) fn is_last_line_open(text: &[u8]) -> bool {
    let spacing = &text[text.trim_ascii_end().len()..];
    !spacing.contains(&b'\n') && !spacing.contains(&b'\r')
}

fn last_line(text: &[u8]) -> usize {
    lines(text).last().map_or(1, |(number, _)| number)
}

/// The error for a file that lacks something that it should have come to.
pub(crate) fn cut_short(text: &[u8], lack: impl AsRef<str>) -> Error {
    let place = if is_last_line_open(text) { "within" } else { "after" };
    let message =
        format!("the file ends {place} this line, and {}. Was it cut short?", lack.as_ref());
    Error::format(last_line(text), message)
}

/// The error for a line that cannot be read, which may be so because the file ends within it.
pub(crate) fn bad_line(text: &[u8], number: usize, message: impl AsRef<str>) -> Error {
    let message = message.as_ref();
    if is_last_line_open(text) && number == last_line(text) {
        let cut = "The file ends within this line. Was it cut short?";
        return Error::format(number, format!("{message}. {cut}"));
    }
    Error::format(number, message)
}

/// The error for a file that goes on with another dump.
pub(crate) fn second_dump(number: usize) -> Error {
    let message = "a second dump starts here, perhaps of another subnet. Give each its own file";
    Error::format(number, message)
}
