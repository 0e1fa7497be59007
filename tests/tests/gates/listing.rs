//! An interface as a set of lines. A later release may add lines, but never lose one.

use std::collections::BTreeSet;
use std::fs;

use crate::{releases, scratch};

pub(crate) type Listing = BTreeSet<String>;

/// Fails if a release has a line in its file `name` that `current` lacks.
pub(crate) fn assert_kept(name: &str, current: &Listing) {
    assert_meaning_kept(name, current, str::to_owned);
}

/// The same, where two lines are one if `meaning` gives the same text for both.
pub(crate) fn assert_meaning_kept(name: &str, current: &Listing, meaning: fn(&str) -> String) {
    // `make freeze` takes it from here.
    let text: String = current.iter().map(|line| format!("{line}\n")).collect();
    fs::write(scratch("freeze").join(name), text).unwrap();

    let kept: Listing = current.iter().map(|line| meaning(line)).collect();
    for release in releases() {
        let path = release.join(name);
        let promised = fs::read_to_string(&path).unwrap();
        let lost: Vec<_> = promised.lines().filter(|line| !kept.contains(&meaning(line))).collect();
        assert!(lost.is_empty(), "{} has what is now gone:\n{}", path.display(), lost.join("\n"));
    }
}
