//! The SVG text of the boxes.

use std::fmt::{self, Formatter};

use super::FAINT_INK;
use super::cables::describe;
use super::elements::{rectangle, text};
use crate::format::stock::node_guid;
use crate::format::svg::blocks::{Block, Cell, GroupBox, Shape};
use crate::format::svg::geometry::{DOT, LINE, Point, Rect, SPACE, text_width};
use crate::format::svg::marks::Marks;
use crate::format::svg::tiers::host_ports;
use crate::format::xml::Xml;
use crate::model::{Node, Port, count};

const EDGE: &str = "#6b7f96";
const SWITCH: &str = "#dce7f4";
const HOST: &str = "#f3f5f7";
const FOLDED_HOST: &str = "#8fa1b5";

pub(super) fn paint(f: &mut Formatter<'_>, block: &Block<'_>, marks: &Marks) -> fmt::Result {
    let rect = block.rect;
    write!(f, "<g>")?;
    match &block.shape {
        Shape::Host(host) => {
            node_box(f, rect, host.node, HOST, marks)?;
            centered_label(f, rect, &host.label)?;
        }
        Shape::Switch(switch) => {
            node_box(f, rect, switch.node, SWITCH, marks)?;
            centered_label(f, Rect { height: switch.label_height, ..rect }, &switch.label)?;
            if !switch.folded.is_empty() {
                let below_label = Rect { y: rect.y + switch.label_height, ..rect };
                folded_hosts(f, below_label, &switch.folded, marks)?;
            }
        }
        Shape::Group(group) => group_box(f, rect, group, marks)?,
    }
    writeln!(f, "</g>")
}

/// The outline of a node, and what a pointer over it shows.
fn node_box(
    f: &mut Formatter<'_>,
    rect: Rect,
    node: Node<'_>,
    fill: &str,
    marks: &Marks,
) -> fmt::Result {
    write!(f, "<title>{}, {}</title>", Xml(node), node_guid(node))?;
    let (edge, width) = match marks.of_node(node) {
        Some(mark) => (mark.color(), 3),
        None => (EDGE, 1),
    };
    let style = format!(r#"rx="3" fill="{fill}" stroke="{edge}" stroke-width="{width}""#);
    rectangle(f, rect, style)
}

/// A label in the middle of a box, turned if the box is too narrow for it.
fn centered_label(f: &mut Formatter<'_>, rect: Rect, label: &str) -> fmt::Result {
    let (x, y) = (rect.center_x(), rect.y + rect.height / 2);
    let mut style = String::from(r#" text-anchor="middle""#);
    if rect.width < 6 * DOT && rect.height > rect.width {
        style += &format!(r#" transform="rotate(-90 {x} {y})""#);
    }
    text(f, Point { x, y: y - LINE / 2 }, &style, label)
}

/// A count, and below it a square for each cable.
fn folded_hosts(f: &mut Formatter<'_>, at: Rect, ports: &[Port<'_>], marks: &Marks) -> fmt::Result {
    let mut caption = count(ports.len(), "CA port");
    if text_width(&caption) >= at.width {
        caption = ports.len().to_string();
    }
    let style = format!(r#" text-anchor="middle" fill="{FAINT_INK}""#);
    text(f, Point { x: at.center_x(), y: at.y }, &style, caption)?;

    let columns = (at.width - SPACE) / DOT;
    let left = at.x + (at.width - columns * DOT) / 2 + 1;
    let size = DOT - 2;
    for (index, &port) in (0..).zip(ports) {
        let Some(link) = port.link() else { continue };
        let x = left + index % columns * DOT;
        let y = at.y + LINE + index / columns * DOT;
        let color = match marks.beyond(port) {
            Some(mark) => mark.color(),
            None => FOLDED_HOST,
        };
        write!(f, r#"<rect x="{x}" y="{y}" width="{size}" height="{size}" fill="{color}">"#)?;
        writeln!(f, "<title>{}</title></rect>", Xml(describe(link)))?;
    }
    Ok(())
}

/// A heading, and below it the cells in rows.
fn group_box(f: &mut Formatter<'_>, rect: Rect, group: &GroupBox, marks: &Marks) -> fmt::Result {
    rectangle(f, rect, format_args!(r#"rx="4" fill="{HOST}" stroke="{EDGE}""#))?;
    let mut at = Point { x: rect.x + SPACE / 2 + 1, y: rect.y + SPACE / 2 };
    for line in &group.heading {
        text(f, at, r#" font-weight="bold""#, line)?;
        at.y += LINE;
    }

    let pitch = (rect.width - SPACE) / group.columns;
    for (index, cell) in (0..).zip(&group.cells) {
        let x = at.x + index % group.columns * pitch;
        let y = at.y + index / group.columns * LINE;
        cell_box(f, Rect { x, y, width: pitch - 2, height: LINE - 1 }, cell, marks)?;
    }
    Ok(())
}

/// A switch within a group: its name, and how many hosts it has.
fn cell_box(f: &mut Formatter<'_>, rect: Rect, cell: &Cell<'_>, marks: &Marks) -> fmt::Result {
    write!(f, "<g><title>{}</title>", Xml(cell.switch))?;
    // Its cables and hosts are not drawn one by one, so it shows their marks too.
    let style = match marks.around(cell.switch) {
        Some(mark) => format!(r#"fill="{0}" fill-opacity=".4" stroke="{0}""#, mark.color()),
        None => format!(r#"fill="{SWITCH}""#),
    };
    rectangle(f, rect, style)?;
    text(f, Point { x: rect.x + SPACE / 2, y: rect.y }, "", &cell.label)?;

    let hosts = host_ports(cell.switch).count();
    if hosts > 0 {
        let style = format!(r#" text-anchor="end" font-size="10" fill="{FAINT_INK}""#);
        text(f, Point { x: rect.x + rect.width - 2, y: rect.y }, &style, hosts)?;
    }
    writeln!(f, "</g>")
}
