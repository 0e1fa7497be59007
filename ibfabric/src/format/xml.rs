//! Text that stays text, in XML and in HTML.

use std::fmt::{self, Display, Formatter, Write};

use crate::model::Printable;

/// Shows text as the content of an element, in XML and in HTML.
pub(super) struct Xml<T>(pub(super) T);

impl<T: Display> Display for Xml<T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let printable = Printable(&self.0.to_string()).to_string();
        for c in printable.chars() {
            match c {
                '&' => f.write_str("&amp;")?,
                '<' => f.write_str("&lt;")?,
                '>' => f.write_str("&gt;")?,
                // XML allows neither, even as a reference.
                '\u{fffe}' | '\u{ffff}' => f.write_char(char::REPLACEMENT_CHARACTER)?,
                _ => f.write_char(c)?,
            }
        }
        Ok(())
    }
}
