//! The rows as a table. `?` is not known, and `-` is a counter that the device lacks.

use std::fmt::{self, Display, Formatter};

use super::CounterTable;
use super::row::{Cell, Content, Mark, Row};
use crate::analyze::PortRates;
use crate::model::{Counter, CounterClass};

const VALUE_COLUMNS: [(&str, Counter); 9] = [
    ("XMIT BYTES", Counter::XmitData),
    ("RCV BYTES", Counter::RcvData),
    ("XMIT PKTS", Counter::XmitPackets),
    ("RCV PKTS", Counter::RcvPackets),
    ("XMIT WAIT", Counter::XmitWait),
    ("XMIT UCAST", Counter::UnicastXmitPackets),
    ("RCV UCAST", Counter::UnicastRcvPackets),
    ("XMIT MCAST", Counter::MulticastXmitPackets),
    ("RCV MCAST", Counter::MulticastRcvPackets),
];
const RATE_COLUMNS: [&str; 8] =
    ["XMIT B/S", "USED", "RCV B/S", "USED", "XMIT PKT/S", "RCV PKT/S", "WAIT/S", "ERRORS/MIN"];

/// The text of the heading, or of a row.
struct Line {
    port: String,
    peer: String,
    numbers: Vec<String>,
    notes: String,
    peer_notes: String,
}

/// The characters that each column needs. The last takes what it takes.
#[derive(Default)]
struct Widths {
    port: usize,
    peer: usize,
    numbers: Vec<usize>,
    notes: usize,
}

impl Widths {
    fn fit(&mut self, line: &Line) {
        self.port = self.port.max(line.port.chars().count());
        self.peer = self.peer.max(line.peer.chars().count());
        self.notes = self.notes.max(line.notes.len());
        self.numbers.resize(line.numbers.len(), 0);
        for (width, number) in self.numbers.iter_mut().zip(&line.numbers) {
            *width = number.len().max(*width);
        }
    }

    fn write(&self, f: &mut Formatter<'_>, line: &Line) -> fmt::Result {
        write!(f, "{:width$}", line.port, width = self.port)?;
        write!(f, "  {:width$}", line.peer, width = self.peer)?;
        for (number, &width) in line.numbers.iter().zip(&self.numbers) {
            write!(f, "  {number:>width$}")?;
        }
        if !line.peer_notes.is_empty() {
            write!(f, "  {:width$}  {}", line.notes, line.peer_notes, width = self.notes)?;
        } else if !line.notes.is_empty() {
            write!(f, "  {}", line.notes)?;
        }
        writeln!(f)
    }
}

impl Display for CounterTable<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let heading = self.heading();
        // The lines are made twice, as keeping them would take more memory than the sweep does.
        let mut widths = Widths::default();
        widths.fit(&heading);
        for row in self.rows() {
            widths.fit(&self.line(&row));
        }

        widths.write(f, &heading)?;
        for row in self.rows() {
            widths.write(f, &self.line(&row))?;
        }
        Ok(())
    }
}

impl<'a> CounterTable<'a> {
    fn has_column(&self, counter: Counter) -> bool {
        self.has_cast_columns || counter.class() != CounterClass::CastPackets
    }

    fn heading(&self) -> Line {
        let mut numbers = Vec::new();
        if self.shows_rates() {
            numbers.extend(RATE_COLUMNS.map(String::from));
        } else {
            for (name, counter) in VALUE_COLUMNS {
                if self.has_column(counter) {
                    numbers.push(name.into());
                }
            }
        }
        let notes = if self.shows_rates() { "NEW ERRORS" } else { "ERRORS" };
        let peer_notes = if self.peer_errors { format!("PEER'S {notes}") } else { String::new() };
        Line { port: "PORT".into(), peer: "PEER".into(), numbers, notes: notes.into(), peer_notes }
    }

    fn line(&self, row: &Row<'a>) -> Line {
        let peer = match row.port.peer() {
            Some(peer) => peer.to_string(),
            // Something is there, which discovery did not see.
            None if row.port.has_link() => "?".into(),
            None => "-".into(),
        };
        let numbers = if self.shows_rates() { rates_of(row) } else { self.values_of(row) };
        let mut peer_notes = String::new();
        if self.peer_errors
            && let Some(peer) = self.peer_row(row)
        {
            peer_notes = self.notes(&peer);
        }
        Line { port: row.port.to_string(), peer, numbers, notes: self.notes(row), peer_notes }
    }

    fn values_of(&self, row: &Row<'_>) -> Vec<String> {
        let mut values = Vec::with_capacity(VALUE_COLUMNS.len());
        for (_, counter) in VALUE_COLUMNS {
            if self.has_column(counter) {
                values.push(value(counter, row.cell(counter)));
            }
        }
        values
    }

    /// The counters worth a remark, and then why any were not read.
    fn notes(&self, row: &Row<'_>) -> String {
        let mut notes = Vec::new();
        for counter in self.counters() {
            let remark = if self.shows_rates() {
                growth_remark(counter, row.cell(counter))
            } else {
                value_remark(counter, row.cell(counter))
            };
            if let Some(remark) = remark {
                notes.push(format!("{counter} {remark}"));
            }
            if row.is_impossible(counter) {
                notes.push(format!("{counter} impossible in 64 bits"));
            }
        }
        if let Content::Missing(reason) = row.content {
            notes.push(format!("not read: {reason}"));
        } else if let Some(reason) = row.unread() {
            notes.push(format!("not all read: {reason}"));
        }
        notes.join(", ")
    }
}

/// Errors and details have no columns, so each that is not zero is named.
fn value_remark(counter: Counter, cell: Cell) -> Option<String> {
    let value = cell.number?;
    if value == 0 || !(counter.is_error() || counter.is_detail()) {
        return None;
    }
    match cell.mark {
        Some(Mark::Saturated) => Some(format!("{value} (saturated)")),
        _ => Some(value.to_string()),
    }
}

/// How an error or a detail grew, and why the rate of any counter is not known.
fn growth_remark(counter: Counter, cell: Cell) -> Option<String> {
    // A table of rates leaves these out altogether.
    if counter.class() == CounterClass::CastPackets {
        return None;
    }
    // Any other counter has a column for its rate, and needs a remark only to explain a `?` there.
    let growth = cell.number.unwrap_or(0);
    let shows_growth = growth > 0 && (counter.is_error() || counter.is_detail());
    match cell.mark {
        Some(Mark::Saturated) => Some("saturated".into()),
        Some(Mark::Cleared) if shows_growth => Some(format!("+{growth} since cleared")),
        Some(Mark::Cleared) => Some("cleared".into()),
        Some(Mark::AtLeast) if shows_growth => Some(format!("+{growth} or more")),
        Some(Mark::AtLeast) => Some("saturated or cleared".into()),
        None if shows_growth => Some(format!("+{growth}")),
        None | Some(Mark::Unsupported) => None,
    }
}

/// What stands for a cell that has no number.
fn placeholder(cell: Cell) -> String {
    match cell.mark {
        Some(Mark::Unsupported) => "-".into(),
        _ => "?".into(),
    }
}

fn value(counter: Counter, cell: Cell) -> String {
    let Some(number) = cell.number else { return placeholder(cell) };
    let mut number = u128::from(number);
    // The device counts words of four octets, and the column shows bytes.
    if counter.class() == CounterClass::Data {
        number *= 4;
    }
    if cell.mark == Some(Mark::Saturated) { format!(">={number}") } else { number.to_string() }
}

/// The [`RATE_COLUMNS`].
fn rates_of(row: &Row<'_>) -> Vec<String> {
    let Content::Rates(rates) = &row.content else {
        return vec!["?".into(); RATE_COLUMNS.len()];
    };
    vec![
        byte_rate(rates.xmit_bytes_per_second()),
        percentage(rates.xmit_utilization()),
        byte_rate(rates.rcv_bytes_per_second()),
        percentage(rates.rcv_utilization()),
        count_rate(row, rates, Counter::XmitPackets),
        count_rate(row, rates, Counter::RcvPackets),
        count_rate(row, rates, Counter::XmitWait),
        error_rate(rates),
    ]
}

pub(in crate::format) fn byte_rate(rate: Option<f64>) -> String {
    match rate {
        Some(rate) => scaled(rate),
        None => "?".into(),
    }
}

pub(in crate::format) fn percentage(share: Option<f64>) -> String {
    match share {
        Some(share) => format!("{:.1}%", share * 100.0),
        None => "?".into(),
    }
}

fn count_rate(row: &Row<'_>, rates: &PortRates<'_>, counter: Counter) -> String {
    match rates.per_second(counter) {
        Some(rate) => scaled(rate),
        None => placeholder(row.cell(counter)),
    }
}

fn error_rate(rates: &PortRates<'_>) -> String {
    if let Some(rate) = rates.errors_per_minute() {
        return scaled(rate);
    }
    // Some counter is saturated or was cleared, but the others still give a floor.
    match rates.spread(rates.errors().at_least()) {
        Some(per_second) if per_second > 0.0 => format!(">={}", scaled(per_second * 60.0)),
        _ => "?".into(),
    }
}

/// In powers of 1000, such as `12.5G`. Only zero shows as zero.
pub(in crate::format) fn scaled(number: f64) -> String {
    for (unit, suffix) in [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")] {
        // A number just below a unit would round to 1000.0 of the next smaller one.
        if number >= unit * 0.99995 {
            return format!("{:.1}{suffix}", number / unit);
        }
    }
    if number == 0.0 {
        "0".into()
    } else if number < 0.1 {
        "<0.1".into()
    } else {
        format!("{number:.1}")
    }
}
