//! Messages on their way back, in the order in which they arrive.

use std::collections::BTreeMap;
use std::time::Duration;

use ibmad::wire::Header;
use ibmad::{Address, Received};

#[derive(Clone)]
pub(super) struct Letter {
    pub(super) from: Address,
    pub(super) message: Vec<u8>,
    pub(super) timed_out: bool,
}

#[derive(Default)]
pub(super) struct Mailbox {
    /// By when they arrive, and then by when they were posted.
    letters: BTreeMap<(Duration, u64), Letter>,
    posted: u64,
    /// The letter that the reader last borrowed.
    open: Option<Letter>,
}

impl Mailbox {
    pub(super) fn post(&mut self, at: Duration, letter: Letter) {
        self.posted += 1;
        self.letters.insert((at, self.posted), letter);
    }

    /// When the first letter arrives.
    pub(super) fn next_at(&self) -> Option<Duration> {
        let (&(at, _), _) = self.letters.first_key_value()?;
        Some(at)
    }

    /// The header of the first letter.
    pub(super) fn next_header(&self) -> Option<&Header> {
        Header::of(&self.letters.first_key_value()?.1.message)
    }

    /// Takes the first letter, as read at `now`.
    pub(super) fn open(&mut self, now: Duration) -> Option<Received<'_>> {
        let (_, letter) = self.letters.pop_first()?;
        let letter = self.open.insert(letter);
        Some(Received::new(letter.from, &letter.message, letter.timed_out, now))
    }
}
