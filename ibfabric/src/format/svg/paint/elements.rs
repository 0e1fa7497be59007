//! SVG's own elements.

use std::fmt::{self, Display, Formatter};

use crate::format::svg::geometry::{LINE, Point, Rect};
use crate::format::xml::Xml;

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
