//! SVG's own elements, and text that stays text.

use std::fmt::{self, Display, Formatter, Write};

use crate::format::svg::geometry::{LINE, Point, Rect};
use crate::model::Printable;

/// From the top of a line of text to where its letters stand.
const BASELINE: i32 = LINE - 4;

pub(super) fn rectangle(f: &mut Formatter<'_>, rect: Rect, style: impl Display) -> fmt::Result {
    let Rect { x, y, width, height } = rect;
    write!(f, r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" {style}/>"#)
}

/// Writes on the line whose top is at a point. A style starts with a space, unless it is empty.
pub(super) fn text(
    f: &mut Formatter<'_>,
    at: Point,
    style: &str,
    words: impl Display,
) -> fmt::Result {
    write!(f, r#"<text x="{}" y="{}"{style}>{}</text>"#, at.x, at.y + BASELINE, Xml(words))
}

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
