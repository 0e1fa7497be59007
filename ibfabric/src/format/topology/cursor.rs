//! Taking tokens off the front of a line, whatever the spacing and the letter case.

use std::str::FromStr;

/// Each method leaves the cursor where it was if it returns `None`.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a>(pub(super) &'a [u8]);

impl<'a> Cursor<'a> {
    /// Runs several steps as one.
    pub(super) fn attempt<T>(&mut self, steps: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        steps(&mut ahead).inspect(|_| *self = ahead)
    }

    pub(super) fn is_empty(self) -> bool {
        self.0.trim_ascii_start().is_empty()
    }

    pub(super) fn literal(&mut self, text: &str) -> Option<()> {
        let (start, rest) = self.0.trim_ascii_start().split_at_checked(text.len())?;
        start.eq_ignore_ascii_case(text.as_bytes()).then(|| self.0 = rest)
    }

    /// Several literals, with any spacing between them.
    pub(super) fn phrase(&mut self, words: &str) -> Option<()> {
        self.attempt(|ahead| words.split(' ').try_for_each(|word| ahead.literal(word)))
    }

    fn run<T>(&mut self, of: fn(&u8) -> bool, read: impl Fn(&'a str) -> Option<T>) -> Option<T> {
        let text = self.0.trim_ascii_start();
        let (run, rest) = text.split_at(text.iter().take_while(|byte| of(byte)).count());
        read(str::from_utf8(run).ok().filter(|run| !run.is_empty())?).inspect(|_| self.0 = rest)
    }

    pub(super) fn word(&mut self) -> Option<&'a str> {
        self.run(u8::is_ascii_graphic, Some)
    }

    pub(super) fn decimal<T: FromStr>(&mut self) -> Option<T> {
        self.run(u8::is_ascii_digit, |digits| digits.parse().ok())
    }

    /// With or without `0x`.
    pub(super) fn hex(&mut self) -> Option<u64> {
        self.attempt(|ahead| {
            ahead.literal("0x");
            ahead.run(u8::is_ascii_hexdigit, |digits| u64::from_str_radix(digits, 16).ok())
        })
    }

    /// What stands between an opening character and the next closing one.
    pub(super) fn between(&mut self, open: u8, close: u8) -> Option<&'a [u8]> {
        let text = self.0.trim_ascii_start().strip_prefix(&[open])?;
        let (inside, rest) = text.split_at(text.iter().position(|&byte| byte == close)?);
        self.0 = &rest[1..];
        Some(inside)
    }

    /// What stands between a quote and the line's last, as a description may hold quotes itself.
    pub(super) fn description(&mut self) -> Option<&'a [u8]> {
        let text = self.0.trim_ascii_start().strip_prefix(b"\"")?;
        let (inside, rest) = text.split_at(text.iter().rposition(|&byte| byte == b'"')?);
        self.0 = &rest[1..];
        Some(inside)
    }
}
