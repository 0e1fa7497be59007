//! Sizes, points and rectangles, in pixels. All text is monospaced, so its size is known without a
//! font.

use unicode_width::UnicodeWidthStr;

/// Around the page.
pub(super) const MARGIN: i32 = 20;
/// Between two boxes, and inside one.
pub(super) const SPACE: i32 = 6;
/// The width of a column of text.
pub(super) const CHAR: i32 = 7;
/// The height of a line of text.
pub(super) const LINE: i32 = 16;
/// From one folded host to the next.
pub(super) const DOT: i32 = 8;

#[derive(Clone, Copy, Debug)]
pub(super) struct Point {
    pub(super) x: i32,
    pub(super) y: i32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Rect {
    pub(super) x: i32,
    pub(super) y: i32,
    pub(super) width: i32,
    pub(super) height: i32,
}

impl Rect {
    /// One that is yet to be placed.
    pub(super) fn of_size(width: i32, height: i32) -> Self {
        Self { x: 0, y: 0, width, height }
    }

    pub(super) fn center_x(self) -> i32 {
        self.x + self.width / 2
    }

    pub(super) fn bottom(self) -> i32 {
        self.y + self.height
    }
}

pub(super) fn text_width(text: &str) -> i32 {
    text_columns(text) as i32 * CHAR
}

/// A wide character, as of Chinese, takes two.
pub(super) fn text_columns(text: &str) -> usize {
    // So does the sign for a byte that is not UTF-8, as it may come from another font.
    text.width() + text.matches(char::REPLACEMENT_CHARACTER).count()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_wide_character_takes_two_columns() {
        assert_eq!(["café …", "機架1", "caf\u{fffd}"].map(super::text_columns), [6, 5, 5]);
    }
}
