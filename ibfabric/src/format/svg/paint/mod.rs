//! The SVG text of the page: its heading, the picture, the legend and the notes.

mod boxes;
mod cables;
mod elements;

use std::cmp::Reverse;
use std::fmt::{self, Formatter};

use super::blocks::Shape;
use super::geometry::{CHAR, LINE, MARGIN, Point, Rect, SPACE, text_columns, text_width};
use super::layout::Layout;
use super::lines::lines;
use super::marks::{Mark, Marks};
use super::tiers::host_ports;
use crate::format::wrap::{Word, wrap_words};
use crate::model::{Fabric, count};
use elements::{rectangle, text};

const MAX_NOTES: usize = 8;
const MAX_WORDS_IN_NOTE: usize = 60;
const HEADING_TOP: i32 = 8;
const INK: &str = "#1c2733";
const FAINT_INK: &str = "#566575";

pub(super) fn image(
    f: &mut Formatter<'_>,
    fabric: &Fabric,
    layout: &Layout<'_>,
    marks: &Marks,
) -> fmt::Result {
    let width = layout.width;
    let notes = note_lines(marks, width);
    // The legend has an empty line above it.
    let legend_lines = if marks.legend.is_empty() { 0 } else { 2 };
    let height = layout.height + (legend_lines + notes.len() as i32) * LINE + MARGIN;
    writeln!(
        f,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" role=\"img\" aria-label=\"{fabric}\" \
         width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
         font-family=\"monospace\" font-size=\"11.5\" fill=\"{INK}\">\n\
         <rect width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>"
    )?;

    let top = Point { x: MARGIN, y: HEADING_TOP };
    text(f, top, r#" font-size="13" font-weight="bold""#, heading(fabric))?;
    if let Some(hint) = folding_hint(layout) {
        text(f, Point { y: top.y + LINE, ..top }, &format!(r#" fill="{FAINT_INK}""#), hint)?;
    }

    // The boxes come second, and so cover the lines that pass behind them.
    cables::paint(f, lines(fabric, layout, marks), width)?;
    for block in &layout.blocks {
        boxes::paint(f, block, marks)?;
    }

    footer(f, layout.height + LINE, marks, &notes)?;
    writeln!(f, "</svg>")
}

fn heading(fabric: &Fabric) -> String {
    let mut heading = fabric.to_string();
    if fabric.origin().simulated {
        heading += " (simulated)";
    }
    // The summary counts these among the CAs.
    let aggregators = fabric.nodes().filter(|node| node.is_aggregator()).count();
    if aggregators > 0 {
        heading += &format!("; {} not drawn", count(aggregators, "aggregation node"));
    }
    heading
}

/// How to read the blocks that have hosts folded into them, if any has.
fn folding_hint(layout: &Layout<'_>) -> Option<&'static str> {
    for block in &layout.blocks {
        match &block.shape {
            Shape::Switch(switch) if !switch.folded.is_empty() => {
                return Some("Each square is a cable to a CA.");
            }
            Shape::Group(group) => {
                for cell in &group.cells {
                    if host_ports(cell.switch).next().is_some() {
                        return Some("The number after a switch's name counts its cables to CAs.");
                    }
                }
            }
            Shape::Switch(_) | Shape::Host(_) => {}
        }
    }
    None
}

struct NoteLine {
    /// Only a note's first line has one.
    mark: Option<Mark>,
    text: String,
}

/// The gravest notes, as lines that fit the page.
fn note_lines(marks: &Marks, page_width: i32) -> Vec<NoteLine> {
    let mut notes: Vec<_> = marks.notes.iter().collect();
    notes.sort_by_key(|note| Reverse(note.mark));
    // The text starts after a square of the mark's colour.
    let columns = (page_width - 2 * MARGIN - LINE) / CHAR;

    let mut lines = Vec::new();
    for note in notes.iter().take(MAX_NOTES) {
        let mut words = Vec::new();
        for text in note.text.split(' ').take(MAX_WORDS_IN_NOTE) {
            words.push(Word { text, columns: text_columns(text) });
        }
        let mut mark = Some(note.mark);
        for text in wrap_words(&words, columns as usize) {
            lines.push(NoteLine { mark, text });
            mark = None;
        }
    }
    if notes.len() > MAX_NOTES {
        lines.push(NoteLine { mark: None, text: format!("and {} more", notes.len() - MAX_NOTES) });
    }
    lines
}

/// The legend on one line, and the notes below it.
fn footer(f: &mut Formatter<'_>, top: i32, marks: &Marks, notes: &[NoteLine]) -> fmt::Result {
    let mut at = Point { x: MARGIN, y: top };
    for &mark in &marks.legend {
        marked_text(f, at, Some(mark), mark.meaning())?;
        at.x += text_width(mark.meaning()) + 2 * LINE;
    }

    let mut at = Point { x: MARGIN, y: top + SPACE };
    for line in notes {
        at.y += LINE;
        marked_text(f, at, line.mark, &line.text)?;
    }
    Ok(())
}

/// Words after a square of a mark's colour, or after the room for one.
fn marked_text(f: &mut Formatter<'_>, at: Point, mark: Option<Mark>, words: &str) -> fmt::Result {
    if let Some(mark) = mark {
        let square = Rect { x: at.x, y: at.y + 3, width: 10, height: 10 };
        rectangle(f, square, format_args!(r#"fill="{}""#, mark.color()))?;
    }
    text(f, Point { x: at.x + LINE, ..at }, "", words)
}
