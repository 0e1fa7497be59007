//! A picture of a fabric.
//!
//! | File | Job |
//! |---|---|
//! | `tiers` | The shape's tiers, as rows |
//! | `groups` | Which switches of a tier belong together |
//! | `labels` | Short names |
//! | `marks` | What is coloured, and why |
//! | `geometry` | Sizes, points and rectangles |
//! | `blocks` | What each box holds, and so how large it is |
//! | `layout` | Where each box goes |
//! | `lines` | Which cables share a line, and where it ends |
//! | `paint` | The SVG text |

mod blocks;
mod geometry;
mod groups;
mod labels;
mod layout;
mod lines;
mod marks;
mod paint;
mod tiers;

#[cfg(test)]
mod tests;

use std::fmt;

use crate::analyze::{Rates, Report};
use crate::model::Fabric;
use layout::Layout;
use marks::Marks;

pub(super) use labels::{short_names, shorten};

/// The fabric as an SVG image, with its switches in tiers.
///
/// The larger the fabric, the more is folded:
///
/// | Above | Folds |
/// |---|---|
/// | 64 hosts | Hosts into their switch, as a small square for each cable |
/// | 64 switches | The switches of each pod or plane into a box, and the cables between boxes into a line |
/// | 1,000 switches | All but the switches that have a fault, into their box's heading |
///
/// The image has no script, style sheet or link, so it can be put inside any page.
pub fn svg(fabric: &Fabric) -> Svg<'_> {
    Svg { fabric, marks: Marks::of_gaps(fabric) }
}

/// An image, which `Display` writes. See [`svg`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Svg<'a> {
    fabric: &'a Fabric,
    marks: Marks,
}

impl<'a> Svg<'a> {
    /// Colours the cables that have errors and warnings, and lists the gravest below the picture.
    /// The report may be of another discovery of the fabric.
    pub fn findings(mut self, report: &Report) -> Self {
        self.marks.add_findings(self.fabric, report);
        self
    }

    /// Colours each cable by its utilization, in the busier direction. A line or a box that stands
    /// for several cables shows the busiest.
    pub fn load(mut self, rates: Rates<'a>) -> Self {
        self.marks.add_load(self.fabric, rates);
        self
    }
}

impl fmt::Display for Svg<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let layout = Layout::new(self.fabric, &self.marks);
        paint::image(f, self.fabric, &layout, &self.marks)
    }
}
