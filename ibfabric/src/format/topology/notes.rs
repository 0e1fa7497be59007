//! The comment after a node or a port, such as `"leaf1" enhanced port 0 lid 1 lmc 0`.

use ibmad::wire::{Lid, Speed, Width};

use crate::format::cursor::{Cursor, Parsed, value};

const EXPECTED_LID: &str = "a LID from 0 to 65535";
const EXPECTED_LMC: &str = "an LMC from 0 to 7";
const EXPECTED_RATE: &str = "a width and a speed, such as 4xHDR";

/// What a comment states of one node or port.
#[derive(Clone, Copy, Default)]
pub(super) struct Notes<'a> {
    pub(super) description: Option<&'a [u8]>,
    pub(super) enhanced: Option<bool>,
    pub(super) lid: Option<Lid>,
    pub(super) lmc: Option<u8>,
    pub(super) width: Option<Width>,
    pub(super) speed: Option<Speed>,
}

impl<'a> Notes<'a> {
    /// Takes a description, if one comes next, and the words after it.
    pub(super) fn take_described(text: &mut Cursor<'a>) -> Parsed<Self> {
        let description = text.take_description();
        Ok(Self { description, ..Self::take_words(text)? })
    }

    /// Takes the words up to a description or the end. Those that it does not know are someone's
    /// remarks.
    pub(super) fn take_words(text: &mut Cursor<'a>) -> Parsed<Self> {
        let mut notes = Self::default();
        while !text.starts_with("\"") {
            let Some(word) = text.take_word() else { return Ok(notes) };
            if word.eq_ignore_ascii_case("lid") {
                notes.lid = text.take_value(EXPECTED_LID)?;
            } else if word.eq_ignore_ascii_case("lmc") {
                notes.lmc = text.take_value(EXPECTED_LMC)?;
                if notes.lmc > Some(7) {
                    return Err(EXPECTED_LMC);
                }
            } else if word.eq_ignore_ascii_case("enhanced") {
                notes.enhanced = Some(true);
            } else if word.eq_ignore_ascii_case("base") {
                notes.enhanced = Some(false);
            } else if let Some((width, speed)) = split_rate(word) {
                notes.width = value(width, EXPECTED_RATE)?;
                notes.speed = value(speed, EXPECTED_RATE)?;
            }
        }

        // The description is left for the caller, but must have an end.
        let mut ahead = *text;
        ahead.take_description().ok_or("a closing quote")?;
        Ok(notes)
    }
}

/// The width and the speed of a word such as `4xHDR`, `12xSDR` or `?????`.
fn split_rate(word: &str) -> Option<(&str, &str)> {
    if word.starts_with("??") {
        return Some(word.split_at(2));
    }
    let digits = word.bytes().take_while(u8::is_ascii_digit).count();
    // `0x…` is a hexadecimal number.
    if digits == 0 || word.starts_with('0') || !word[digits..].starts_with(['x', 'X']) {
        return None;
    }
    Some(word.split_at(digits + 1))
}
