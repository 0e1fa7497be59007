//! The boxes, the heading and the legend.

use std::cmp::Reverse;
use std::fmt::{self, Display, Formatter};

use super::cables;
use super::labels::{Xml, count};
use super::layout::{Block, CHAR, DOT, LINE, Layout, MARGIN, Rect, SPACE, Shape, text_width};
use super::marks::{Mark, Marks};
use super::tiers::host_ports;
use crate::{Fabric, Node, Port};

const MAX_NOTES: usize = 8;
const INK: &str = "#1c2733";
const FAINT_INK: &str = "#566575";
const EDGE: &str = "#6b7f96";
const SWITCH: &str = "#dce7f4";
const HOST: &str = "#f3f5f7";
const FOLDED_HOST: &str = "#8fa1b5";

pub(super) fn image(
    f: &mut Formatter<'_>,
    fabric: &Fabric,
    layout: &Layout<'_>,
    marks: &Marks,
) -> fmt::Result {
    let (width, notes) = (layout.width, notes(marks, layout.width));
    let lines = notes.len() as i32 + if marks.legend.is_empty() { 0 } else { 2 };
    let height = layout.height + lines * LINE + MARGIN;
    writeln!(
        f,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" aria-label=\"{fabric}\" \
         width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
         font-family=\"monospace\" font-size=\"11.5\" fill=\"{INK}\">\n\
         <rect width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>"
    )?;
    text(f, (MARGIN, 8), r#" font-size="13" font-weight="bold""#, heading(fabric))?;
    if let Some(key) = layout.blocks.iter().find_map(key) {
        text(f, (MARGIN, 8 + LINE), &format!(r#" fill="{FAINT_INK}""#), key)?;
    }
    cables::draw(f, fabric, layout, marks)?;
    layout.blocks.iter().try_for_each(|it| block(f, it, marks))?;

    let (mut x, y) = (MARGIN, layout.height + LINE);
    for &mark in &marks.legend {
        keyed(f, (x, y), Some(mark), mark.meaning())?;
        x += text_width(mark.meaning()) + 2 * LINE;
    }
    for (line, (mark, note)) in (1..).zip(notes) {
        keyed(f, (MARGIN, y + SPACE + line * LINE), mark, &note)?;
    }
    writeln!(f, "</svg>")
}

fn heading(fabric: &Fabric) -> String {
    let simulated = if fabric.origin().simulated { " (simulated)" } else { "" };
    match fabric.nodes().filter(|node| node.is_aggregator()).count() {
        0 => format!("{fabric}{simulated}"),
        n => format!(
            "{fabric}{simulated}; {} not drawn",
            count(n, "aggregation node", "aggregation nodes")
        ),
    }
}

/// How to read a block that has hosts folded into it.
fn key(block: &Block<'_>) -> Option<&'static str> {
    match &block.shape {
        Shape::Switch { hosts, .. } if !hosts.is_empty() => Some("Each square is a cable to a CA."),
        Shape::Group { cells, .. } if cells.iter().any(|it| host_ports(it.0).next().is_some()) => {
            Some("The number after a switch's name counts its cables to CAs.")
        }
        _ => None,
    }
}

/// The gravest notes, as lines that fit the page. A note's first line has its mark.
fn notes(marks: &Marks, width: i32) -> Vec<(Option<Mark>, String)> {
    let mut notes: Vec<_> = marks.notes.iter().collect();
    notes.sort_by_key(|(mark, _)| Reverse(mark));
    let mut lines: Vec<(_, String)> = Vec::new();
    for (mark, note) in notes.iter().take(MAX_NOTES) {
        let first = lines.len();
        for word in note.split(' ').take(60) {
            let room = width - 2 * MARGIN - LINE - text_width(word) - CHAR;
            match lines[first..].last_mut() {
                Some((_, line)) if text_width(line) <= room => line.extend([" ", word]),
                _ => lines.push(((lines.len() == first).then_some(*mark), word.into())),
            }
        }
    }
    if notes.len() > MAX_NOTES {
        lines.push((None, format!("and {} more", notes.len() - MAX_NOTES)));
    }
    lines
}

fn block(f: &mut Formatter<'_>, block: &Block<'_>, marks: &Marks) -> fmt::Result {
    let rect = block.rect;
    match &block.shape {
        Shape::Host { node, label } => {
            open_node(f, *node, rect, HOST, marks.of_node(*node))?;
            centered(f, rect, label)?;
        }
        Shape::Switch { node, label, label_height, hosts } => {
            open_node(f, *node, rect, SWITCH, marks.of_node(*node))?;
            centered(f, Rect { height: *label_height, ..rect }, label)?;
            folded_hosts(f, Rect { y: rect.y + label_height, ..rect }, hosts, marks)?;
        }
        Shape::Group { heading, cells, columns } => {
            write!(f, "<g>")?;
            rectangle(f, rect, format_args!(r#"rx="4" fill="{HOST}" stroke="{EDGE}""#))?;
            let (left, top) = (rect.x + SPACE / 2, rect.y + SPACE / 2);
            for (line, words) in (0..).zip(heading) {
                text(f, (left + 1, top + line * LINE), r#" font-weight="bold""#, words)?;
            }
            let (pitch, top) = ((rect.width - SPACE) / columns, top + heading.len() as i32 * LINE);
            for (index, (node, label)) in (0..).zip(cells) {
                let (x, y) = (left + index % columns * pitch + 1, top + index / columns * LINE);
                cell(f, Rect { x, y, width: pitch - 2, height: LINE - 1 }, *node, label, marks)?;
            }
        }
    }
    writeln!(f, "</g>")
}

/// Starts the element of a node, with its box.
fn open_node(
    f: &mut Formatter<'_>,
    node: Node<'_>,
    rect: Rect,
    fill: &str,
    mark: Option<Mark>,
) -> fmt::Result {
    write!(f, "<g><title>{}, {}</title>", Xml(node), node.guid())?;
    let (edge, width) = mark.map_or((EDGE, 1), |mark| (mark.color(), 3));
    rectangle(
        f,
        rect,
        format_args!(r#"rx="3" fill="{fill}" stroke="{edge}" stroke-width="{width}""#),
    )
}

/// A count, and below it a square for each cable.
fn folded_hosts(f: &mut Formatter<'_>, at: Rect, ports: &[Port<'_>], marks: &Marks) -> fmt::Result {
    if ports.is_empty() {
        return Ok(());
    }
    let tally =
        Some(count(ports.len(), "CA port", "CA ports")).filter(|it| text_width(it) < at.width);
    let style = format!(r#" text-anchor="middle" fill="{FAINT_INK}""#);
    text(f, (at.x + at.width / 2, at.y), &style, tally.unwrap_or(ports.len().to_string()))?;
    let columns = (at.width - SPACE) / DOT;
    let left = at.x + (at.width - columns * DOT) / 2 + 1;
    for (index, (port, link)) in (0..).zip(ports.iter().filter_map(|it| Some((it, it.link()?)))) {
        let (x, y) = (left + index % columns * DOT, at.y + LINE + index / columns * DOT);
        let color = marks.beyond(*port).map_or(FOLDED_HOST, Mark::color);
        let (size, title) = (DOT - 2, Xml(cables::describe(link)));
        write!(f, r#"<rect x="{x}" y="{y}" width="{size}" height="{size}" fill="{color}">"#)?;
        writeln!(f, "<title>{title}</title></rect>")?;
    }
    Ok(())
}

/// A switch within a group: its name, and how many hosts it has.
fn cell(f: &mut Formatter<'_>, at: Rect, node: Node, label: &str, marks: &Marks) -> fmt::Result {
    write!(f, "<g><title>{}</title>", Xml(node))?;
    match marks.around(node).map(Mark::color) {
        None => rectangle(f, at, format_args!(r#"fill="{SWITCH}""#))?,
        Some(it) => {
            rectangle(f, at, format_args!(r#"fill="{it}" fill-opacity=".4" stroke="{it}""#))?
        }
    }
    text(f, (at.x + SPACE / 2, at.y), "", label)?;
    let hosts = host_ports(node).count();
    if hosts > 0 {
        let style = format!(r#" text-anchor="end" font-size="10" fill="{FAINT_INK}""#);
        text(f, (at.x + at.width - 2, at.y), &style, hosts)?;
    }
    writeln!(f, "</g>")
}

/// A line of the legend or the notes.
fn keyed(
    f: &mut Formatter<'_>,
    (x, y): (i32, i32),
    mark: Option<Mark>,
    words: &str,
) -> fmt::Result {
    if let Some(mark) = mark {
        let key = Rect { x, y: y + 3, width: 10, height: 10 };
        rectangle(f, key, format_args!(r#"fill="{}""#, mark.color()))?;
    }
    text(f, (x + LINE, y), "", words)
}

/// A label in the middle of a box, turned if the box is too narrow for it.
fn centered(f: &mut Formatter<'_>, rect: Rect, label: &str) -> fmt::Result {
    let (x, y) = (rect.x + rect.width / 2, rect.y + rect.height / 2);
    let mut style = String::from(r#" text-anchor="middle""#);
    if rect.width < 6 * DOT && rect.height > rect.width {
        style += &format!(r#" transform="rotate(-90 {x} {y})""#);
    }
    text(f, (x, y - LINE / 2), &style, label)
}

fn rectangle(f: &mut Formatter<'_>, rect: Rect, style: fmt::Arguments<'_>) -> fmt::Result {
    let Rect { x, y, width, height } = rect;
    write!(f, r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" {style}/>"#)
}

/// Writes on the line whose top is at `y`.
pub(super) fn text(
    f: &mut Formatter<'_>,
    (x, y): (i32, i32),
    style: &str,
    words: impl Display,
) -> fmt::Result {
    write!(f, r#"<text x="{x}" y="{}"{style}>{}</text>"#, y + LINE - 4, Xml(words))
}
