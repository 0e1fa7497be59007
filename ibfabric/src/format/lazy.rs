//! Text that is written only when it is shown, so that a large fabric's is never held whole.

use std::fmt::{self, Display, Formatter};

/// The text that a function writes.
pub(super) fn lazy(write: impl Fn(&mut Formatter<'_>) -> fmt::Result) -> impl Display {
    Lazy(write)
}

struct Lazy<F>(F);

impl<F: Fn(&mut Formatter<'_>) -> fmt::Result> Display for Lazy<F> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        (self.0)(f)
    }
}
