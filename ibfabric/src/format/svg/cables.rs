//! The lines between the boxes.

use std::collections::BTreeMap;
use std::fmt;

use super::labels::{Xml, count};
use super::layout::{LINE, Layout, Rect, SPACE, text_width};
use super::marks::{Mark, Marks};
use super::paint::text;
use crate::{Fabric, Link};

/// Up to this many cables, each has a line of its own. Above, parallel ones share a line.
const MAX_SINGLE: usize = 200;
/// Above this many lines, those without a fault say nothing to a pointer.
const MAX_TITLED: usize = 1000;
const PLAIN: &str = "#8593a3";

/// Cables between two blocks, of which the first is the upper or the left one.
struct Line<'a> {
    blocks: [usize; 2],
    cables: Vec<Link<'a>>,
    mark: Option<Mark>,
    /// Where it meets each block.
    x: [i32; 2],
}

pub(super) fn draw(
    f: &mut fmt::Formatter<'_>,
    fabric: &Fabric,
    layout: &Layout<'_>,
    marks: &Marks,
) -> fmt::Result {
    let mut lines = lines(fabric, layout, marks);
    spread(&mut lines, layout);
    // The worst is drawn last, on top.
    lines.sort_by_key(|line| line.mark);
    let opacity = (12.0 / (lines.len() as f64).sqrt()).clamp(0.25, 1.0);
    let is_fault = |line: &Line| line.mark.is_some_and(Mark::is_fault);
    let width = |line: &Line| match (line.cables.len().ilog2() / 2).min(4) {
        extra if is_fault(line) => 3 + extra,
        extra => 1 + extra + u32::from(lines.len() <= MAX_SINGLE && line.mark.is_some()),
    };
    for alike in lines.chunk_by(|a, b| a.mark == b.mark) {
        let color = alike[0].mark.map_or(PLAIN, Mark::color);
        let opacity = if is_fault(&alike[0]) { 1.0 } else { opacity };
        writeln!(f, r#"<g fill="none" stroke="{color}" stroke-opacity="{opacity:.2}">"#)?;
        if lines.len() > MAX_TITLED && !is_fault(&alike[0]) {
            let paths: String = alike.iter().map(|line| path(line, layout)).collect();
            writeln!(f, r#"<path d="{paths}" stroke-width="0.5"/>"#)?;
        } else {
            for line in alike {
                let (path, width, title) = (path(line, layout), width(line), Xml(title(line)));
                writeln!(
                    f,
                    r#"<path d="{path}" stroke-width="{width}"><title>{title}</title></path>"#
                )?;
            }
        }
        writeln!(f, "</g>")?;
    }
    // A block's only line upwards has room for a count.
    lines.sort_by_key(|line| line.blocks[1]);
    for upwards in lines.chunk_by(|a, b| a.blocks[1] == b.blocks[1]) {
        if let [line] = upwards
            && let [a, b] = line.blocks.map(|block| layout.blocks[block].rect)
            && line.cables.len() > 1
            && a.y != b.y
            && (line.x[0] - line.x[1]).abs() < (b.y - a.y - a.height) / 2
        {
            let (x, y) =
                ((line.x[0] + line.x[1]) / 2 + 2 * SPACE, (a.y + a.height + b.y - LINE) / 2);
            let words = Some(count(line.cables.len(), "cable", "cables"));
            let words = words.filter(|words| x + text_width(words) <= layout.width);
            text(f, (x, y), "", words.unwrap_or(line.cables.len().to_string()))?;
        }
    }
    Ok(())
}

fn lines<'a>(fabric: &'a Fabric, layout: &Layout<'_>, marks: &Marks) -> Vec<Line<'a>> {
    let between = |link: Link<'a>| {
        let [a, b] = link.ends().map(|port| layout.block_of[port.node().id().index()]);
        // Blocks are in the order of reading.
        Some(([a?.min(b?), a?.max(b?)], link))
    };
    let cables: Vec<_> = fabric.links().filter_map(between).collect();
    let mut bundles = BTreeMap::<_, Vec<_>>::new();
    for (index, &(blocks, link)) in cables.iter().enumerate() {
        let single = (cables.len() <= MAX_SINGLE).then_some(index);
        let fault = marks.of_cable(link).filter(|mark| mark.is_fault());
        bundles.entry((blocks, single, fault)).or_default().push(link);
    }
    let line = |((blocks, ..), cables): ((_, _, _), Vec<_>)| {
        let mark = cables.iter().filter_map(|&link| marks.of_cable(link)).max();
        Line { blocks, cables, mark, x: [0; 2] }
    };
    bundles.into_iter().map(line).collect()
}

/// Shares out the top and the bottom of each block among its lines, in the order of their far ends.
fn spread(lines: &mut [Line<'_>], layout: &Layout<'_>) {
    let mut ends = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let [a, b] = line.blocks.map(|block| layout.blocks[block].rect);
        ends.push(((line.blocks[0], a.y != b.y), b.x + b.width / 2, index, 0));
        ends.push(((line.blocks[1], false), a.x + a.width / 2, index, 1));
    }
    ends.sort_unstable();
    for edge in ends.chunk_by(|a, b| a.0 == b.0) {
        let Rect { x, width, .. } = layout.blocks[edge[0].0.0].rect;
        for (place, &(_, _, line, end)) in (0..).zip(edge) {
            lines[line].x[end] = x + width * (2 * place + 1) / (2 * edge.len() as i32);
        }
    }
}

/// Straight between tiers, and an arch within one.
fn path(line: &Line<'_>, layout: &Layout<'_>) -> String {
    let ([a, b], [from, to]) = (line.blocks.map(|block| layout.blocks[block].rect), line.x);
    if a.y == b.y {
        let top = a.y - 14 - ((to - from).abs() / 12).min(20);
        format!("M{from} {0}C{from} {top} {to} {top} {to} {0}", a.y)
    } else {
        format!("M{from} {} {to} {}", a.y + a.height, b.y)
    }
}

fn title(line: &Line<'_>) -> String {
    let cables = match line.cables[..] {
        [link] => describe(link),
        _ => format!("{}, such as {}", count(line.cables.len(), "cable", "cables"), line.cables[0]),
    };
    line.mark.iter().fold(cables, |cables, mark| format!("{cables}: {}", mark.meaning()))
}

pub(super) fn describe(link: Link<'_>) -> String {
    link.rate().map_or_else(|| link.to_string(), |rate| format!("{link}, {rate}"))
}
