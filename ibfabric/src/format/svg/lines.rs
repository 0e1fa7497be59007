//! Which cables share a line, and where each line meets its boxes.

use std::collections::BTreeMap;

use super::geometry::Rect;
use super::layout::Layout;
use super::marks::{Mark, Marks};
use crate::model::{Fabric, Link};

/// Up to this many cables, each has a line of its own. Above, parallel ones share a line.
pub(super) const MAX_SINGLE: usize = 200;

/// Cables between two blocks.
pub(super) struct Line<'a> {
    /// The end at the upper or the left block, and the other.
    pub(super) ends: [End; 2],
    pub(super) cables: Vec<Link<'a>>,
    /// The greatest of its cables' marks.
    pub(super) mark: Option<Mark>,
}

#[derive(Clone, Copy)]
pub(super) struct End {
    /// An index into the layout's blocks.
    pub(super) block: usize,
    /// That block's place.
    pub(super) rect: Rect,
    /// Where the line meets it.
    pub(super) x: i32,
}

impl End {
    fn at(block: usize, layout: &Layout<'_>) -> Self {
        let rect = layout.blocks[block].rect;
        Self { block, rect, x: rect.center_x() }
    }
}

impl Line<'_> {
    pub(super) fn is_within_a_row(&self) -> bool {
        self.ends[0].rect.y == self.ends[1].rect.y
    }

    pub(super) fn is_fault(&self) -> bool {
        self.mark.is_some_and(Mark::is_fault)
    }
}

/// What the cables of one line have in common.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Bundle {
    blocks: [usize; 2],
    /// The index of its only cable, where each has a line of its own.
    single: Option<usize>,
    /// A faulty cable must not hide among healthy ones.
    fault: Option<Mark>,
}

/// The lines for all cables whose nodes both have a block.
pub(super) fn lines<'a>(fabric: &'a Fabric, layout: &Layout<'_>, marks: &Marks) -> Vec<Line<'a>> {
    let mut drawn = Vec::new();
    for link in fabric.links() {
        if let Some(blocks) = blocks_of(link, layout) {
            drawn.push((link, blocks));
        }
    }

    let mut bundles = BTreeMap::new();
    for (index, &(link, blocks)) in drawn.iter().enumerate() {
        let mark = marks.of_cable(link);
        let single = if drawn.len() <= MAX_SINGLE { Some(index) } else { None };
        let fault = if mark.is_some_and(Mark::is_fault) { mark } else { None };

        let ends = [End::at(blocks[0], layout), End::at(blocks[1], layout)];
        let empty = Line { ends, cables: Vec::new(), mark: None };
        let line = bundles.entry(Bundle { blocks, single, fault }).or_insert(empty);
        line.cables.push(link);
        line.mark = line.mark.max(mark);
    }

    let mut lines: Vec<_> = bundles.into_values().collect();
    spread_ends(&mut lines);
    lines
}

/// The blocks at a cable's ends, in the order of reading.
fn blocks_of(link: Link<'_>, layout: &Layout<'_>) -> Option<[usize; 2]> {
    let [a, b] = link.ends();
    let a = layout.block_of[a.node().id().index()]?;
    let b = layout.block_of[b.node().id().index()]?;
    Some([a.min(b), a.max(b)])
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Edge {
    Top,
    Bottom,
}

/// One end of a line. These sort by block and edge, and then as their far ends lie.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Contact {
    block: usize,
    edge: Edge,
    far_x: i32,
    line: usize,
    end: usize,
}

/// Shares out the top and the bottom of each block among its lines, so that none cross there.
fn spread_ends(lines: &mut [Line<'_>]) {
    let mut contacts = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        // Within a row, a line is an arch from top to top.
        let first_edge = if line.is_within_a_row() { Edge::Top } else { Edge::Bottom };
        for (end, edge) in [(0, first_edge), (1, Edge::Top)] {
            let far_x = line.ends[1 - end].rect.center_x();
            contacts.push(Contact { block: line.ends[end].block, edge, far_x, line: index, end });
        }
    }
    contacts.sort_unstable();

    for on_edge in contacts.chunk_by(|a, b| a.block == b.block && a.edge == b.edge) {
        let shares = on_edge.len() as i32;
        for (share, contact) in (0..).zip(on_edge) {
            // Each is in the middle of its share.
            let end = &mut lines[contact.line].ends[contact.end];
            end.x = end.rect.x + end.rect.width * (2 * share + 1) / (2 * shares);
        }
    }
}
