//! The SVG text of the lines between the boxes.

use std::fmt::{self, Formatter};

use super::elements::text;
use crate::format::svg::geometry::{LINE, Point, SPACE, text_width};
use crate::format::svg::lines::{Line, MAX_SINGLE};
use crate::format::xml::Xml;
use crate::model::{Link, count};

/// Above this many lines, those without a fault say nothing to a pointer.
const MAX_TITLED: usize = 1000;
const PLAIN: &str = "#8593a3";

pub(super) fn paint(f: &mut Formatter<'_>, mut lines: Vec<Line>, page_width: i32) -> fmt::Result {
    // The worst is drawn last, on top.
    lines.sort_by_key(|line| line.mark);
    for of_one_mark in lines.chunk_by(|a, b| a.mark == b.mark) {
        layer(f, of_one_mark, lines.len())?;
    }

    // Only a block's only line upwards has room for a count.
    lines.sort_by_key(|line| line.ends[1].block);
    for upwards in lines.chunk_by(|a, b| a.ends[1].block == b.ends[1].block) {
        if let [line] = upwards {
            cable_count(f, line, page_width)?;
        }
    }
    Ok(())
}

/// Paints lines that have the same mark. `total` counts all lines of the picture.
fn layer(f: &mut Formatter<'_>, lines: &[Line<'_>], total: usize) -> fmt::Result {
    let is_fault = lines[0].is_fault();
    let color = match lines[0].mark {
        Some(mark) => mark.color(),
        None => PLAIN,
    };
    // The more lines there are, the fainter is each, so that the faults stand out.
    let opacity = if is_fault { 1.0 } else { (12.0 / (total as f64).sqrt()).clamp(0.25, 1.0) };
    writeln!(f, r#"<g fill="none" stroke="{color}" stroke-opacity="{opacity:.2}">"#)?;

    if total > MAX_TITLED && !is_fault {
        // One element for all keeps the image small.
        let paths: String = lines.iter().map(path).collect();
        writeln!(f, r#"<path d="{paths}" stroke-width="0.5"/>"#)?;
    } else {
        for line in lines {
            write!(f, r#"<path d="{}" stroke-width="{}">"#, path(line), thickness(line, total))?;
            writeln!(f, "<title>{}</title></path>", Xml(title(line)))?;
        }
    }
    writeln!(f, "</g>")
}

fn thickness(line: &Line<'_>, total: usize) -> u32 {
    let base = if line.is_fault() {
        3
    } else if line.mark.is_some() && total <= MAX_SINGLE {
        2 // There is room to make its colour easy to see.
    } else {
        1
    };
    // Four times the cables make a line one pixel thicker.
    base + line.cables.len().ilog(4).min(4)
}

/// Straight between tiers, and an arch within one.
fn path(line: &Line<'_>) -> String {
    let [from, to] = line.ends;
    if !line.is_within_a_row() {
        return format!("M{} {} {} {}", from.x, from.rect.bottom(), to.x, to.rect.y);
    }
    // A longer arch is higher, and so passes over the shorter ones.
    let foot = from.rect.y;
    let top = foot - 14 - ((to.x - from.x).abs() / 12).min(20);
    format!("M{0} {foot}C{0} {top} {1} {top} {1} {foot}", from.x, to.x)
}

/// Says beside a line how many cables it stands for, if they are several.
fn cable_count(f: &mut Formatter<'_>, line: &Line<'_>, page_width: i32) -> fmt::Result {
    let [upper, lower] = line.ends;
    // A line that is not steep would run through the words.
    let is_steep = (upper.x - lower.x).abs() < (lower.rect.y - upper.rect.bottom()) / 2;
    if line.cables.len() == 1 || line.is_within_a_row() || !is_steep {
        return Ok(());
    }

    let x = (upper.x + lower.x) / 2 + 2 * SPACE;
    let y = (upper.rect.bottom() + lower.rect.y - LINE) / 2;
    let mut words = count(line.cables.len(), "cable");
    if x + text_width(&words) > page_width {
        words = line.cables.len().to_string();
    }
    text(f, Point { x, y }, "", words)
}

/// What a pointer over a line shows.
fn title(line: &Line<'_>) -> String {
    let cables = match line.cables[..] {
        [link] => describe(link),
        _ => format!("{}, such as {}", count(line.cables.len(), "cable"), line.cables[0]),
    };
    match line.mark {
        Some(mark) => format!("{cables}: {}", mark.meaning()),
        None => cables,
    }
}

pub(super) fn describe(link: Link<'_>) -> String {
    match link.rate() {
        Some(rate) => format!("{link}, {rate}"),
        None => link.to_string(),
    }
}
