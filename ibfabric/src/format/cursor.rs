//! Taking tokens off the front of a line, whatever the spacing and the letter case.

use std::str::FromStr;

/// The error says what was expected.
pub(super) type Parsed<T> = Result<T, &'static str>;

/// The rest of a line. A method that does not find its token leaves the cursor where it was.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a>(pub(super) &'a [u8]);

impl<'a> Cursor<'a> {
    pub(super) fn is_empty(self) -> bool {
        self.without_spacing().is_empty()
    }

    /// What follows a literal, if that comes next.
    pub(super) fn after(self, literal: &str) -> Option<Self> {
        let (start, rest) = self.without_spacing().split_at_checked(literal.len())?;
        if start.eq_ignore_ascii_case(literal.as_bytes()) { Some(Self(rest)) } else { None }
    }

    /// What follows several literals, with any spacing between them.
    pub(super) fn after_phrase(self, literals: &str) -> Option<Self> {
        let mut rest = self;
        for literal in literals.split_ascii_whitespace() {
            rest = rest.after(literal)?;
        }
        Some(rest)
    }

    pub(super) fn starts_with(self, literal: &str) -> bool {
        self.after(literal).is_some()
    }

    /// Takes a literal, and says whether it came.
    pub(super) fn take(&mut self, literal: &str) -> bool {
        let Some(rest) = self.after(literal) else { return false };
        *self = rest;
        true
    }

    /// What stands before the next occurrence of a literal, which is taken too.
    pub(super) fn take_until(&mut self, literal: &str) -> Option<Self> {
        let at = memchr::memmem::find(self.0, literal.as_bytes())?;
        let before = Self(&self.0[..at]);
        self.0 = &self.0[at + literal.len()..];
        Some(before)
    }

    pub(super) fn take_word(&mut self) -> Option<&'a str> {
        let (word, rest) = self.split_run(u8::is_ascii_graphic)?;
        *self = rest;
        Some(word)
    }

    pub(super) fn take_decimal<T: FromStr>(&mut self) -> Option<T> {
        let (digits, rest) = self.split_run(u8::is_ascii_digit)?;
        let number = digits.parse().ok()?;
        *self = rest;
        Some(number)
    }

    /// With or without `0x`.
    pub(super) fn take_hex(&mut self) -> Option<u64> {
        let start = self.after("0x").unwrap_or(*self);
        let (digits, rest) = start.split_run(u8::is_ascii_hexdigit)?;
        let number = u64::from_str_radix(digits, 16).ok()?;
        *self = rest;
        Some(number)
    }

    /// Hexadecimal after `0x`, and otherwise decimal.
    pub(super) fn take_number<T: TryFrom<u64>>(&mut self) -> Option<T> {
        let mut rest = *self;
        let number = if rest.starts_with("0x") { rest.take_hex()? } else { rest.take_decimal()? };
        let number = number.try_into().ok()?;
        *self = rest;
        Some(number)
    }

    /// The next word as a [`value`].
    pub(super) fn take_value<T: FromStr>(&mut self, expected: &'static str) -> Parsed<Option<T>> {
        value(self.take_word().ok_or(expected)?, expected)
    }

    /// What stands between an opening character and the next closing one.
    pub(super) fn take_between(&mut self, open: u8, close: u8) -> Option<&'a [u8]> {
        let text = self.without_spacing().strip_prefix(&[open])?;
        let end = text.iter().position(|&byte| byte == close)?;
        self.0 = &text[end + 1..];
        Some(&text[..end])
    }

    /// What stands between a quote and the line's last, as a description may hold quotes itself.
    pub(super) fn take_description(&mut self) -> Option<&'a [u8]> {
        let text = self.without_spacing().strip_prefix(b"\"")?;
        let end = text.iter().rposition(|&byte| byte == b'"')?;
        self.0 = &text[end + 1..];
        Some(&text[..end])
    }

    /// Mail and web pages turn spaces into no-break ones.
    pub(super) fn without_spacing(self) -> &'a [u8] {
        let mut text = self.0.trim_ascii_start();
        while let Some(rest) = text.strip_prefix("\u{a0}".as_bytes()) {
            text = rest.trim_ascii_start();
        }
        text
    }

    /// The bytes of one class that come next, if there are any, and what follows them.
    fn split_run(self, is_in_class: impl Fn(&u8) -> bool) -> Option<(&'a str, Self)> {
        let text = self.without_spacing();
        let length = text.iter().take_while(|byte| is_in_class(byte)).count();
        if length == 0 {
            return None;
        }
        let (run, rest) = text.split_at(length);
        Some((str::from_utf8(run).ok()?, Self(rest)))
    }
}

pub(super) fn value<T: FromStr>(word: &str, expected: &'static str) -> Parsed<Option<T>> {
    // Question marks stand for a value that is not known.
    if word.starts_with('?') {
        return Ok(None);
    }
    match word.parse() {
        Ok(value) => Ok(Some(value)),
        Err(_) => Err(expected),
    }
}

/// A number that is decimal, or hexadecimal after `0x`.
pub(crate) fn parse_number(text: &str) -> Option<u64> {
    match text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        Some(hex) => u64::from_str_radix(hex, 16).ok(),
        None => text.parse().ok(),
    }
}
