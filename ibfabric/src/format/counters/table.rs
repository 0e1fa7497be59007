//! The rows as a table. `?` is not known, and `-` is a counter that the device lacks.

use std::fmt::{self, Display};

use super::{Cell, Content, CounterTable, Mark, Row};
use crate::{Counter, PortRates};

/// The columns before this one hold names, and the last holds notes. The others hold numbers.
const FIRST_NUMBER: usize = 2;

const VALUES: [(&str, Counter); 9] = [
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
const RATES: [&str; 8] =
    ["XMIT B/S", "USED", "RCV B/S", "USED", "XMIT PKT/S", "RCV PKT/S", "WAIT/S", "ERRORS/MIN"];

impl Display for CounterTable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The cells are made twice, as keeping them would take more memory than the sweep does.
        let lines = || [self.heading()].into_iter().chain(self.rows().map(|row| self.cells(row)));
        let mut widths = vec![0; self.heading().len()];
        for (cell, column) in lines().flat_map(|cells| cells.into_iter().zip(0..)) {
            widths[column] = cell.chars().count().max(widths[column]);
        }
        for cells in lines() {
            let (notes, cells) = cells.split_last().ok_or(fmt::Error)?;
            for (column, (cell, &width)) in cells.iter().zip(&widths).enumerate() {
                match column {
                    0 => write!(f, "{cell:width$}"),
                    1..FIRST_NUMBER => write!(f, "  {cell:width$}"),
                    _ => write!(f, "  {cell:>width$}"),
                }?;
            }
            writeln!(f, "{}{notes}", if notes.is_empty() { "" } else { "  " })?;
        }
        Ok(())
    }
}

impl CounterTable<'_> {
    fn value_columns(&self) -> impl Iterator<Item = (&'static str, Counter)> {
        let is_shown = |&(_, it): &(_, Counter)| self.is_wide || it < Counter::UnicastXmitPackets;
        VALUES.into_iter().filter(is_shown)
    }

    fn heading(&self) -> Vec<String> {
        let mut names = vec!["PORT", "PEER"];
        match self.rates {
            None => names.extend(self.value_columns().map(|(name, _)| name).chain(["ERRORS"])),
            Some(_) => names.extend(RATES.into_iter().chain(["NEW ERRORS"])),
        }
        names.into_iter().map(String::from).collect()
    }

    fn cells(&self, row: Row<'_>) -> Vec<String> {
        let peer = match row.port.peer() {
            Some(peer) => peer.to_string(),
            None => if row.port.has_link() { "?" } else { "-" }.into(),
        };
        let mut cells = vec![row.port.to_string(), peer];
        match (&row.content, self.rates) {
            (Some(Content::Rates(rates)), _) => cells.extend(figures(row, rates)),
            (_, Some(_)) => cells.extend(RATES.map(|_| "?".into())),
            (_, None) => cells.extend(self.value_columns().map(|(_, it)| value(it, row.cell(it)))),
        }
        let notes = self.counters().filter_map(|counter| self.note(counter, row.cell(counter)));
        let extent = if row.content.is_some() { "not all read" } else { "not read" };
        let unread = row.unread.map(|reason| format!("{extent}: {reason}"));
        cells.push(notes.chain(unread).collect::<Vec<_>>().join(", "));
        cells
    }

    /// What a row's last column says of a counter: of one that has a column, only why that is `?`.
    fn note(&self, counter: Counter, Cell { number, mark }: Cell) -> Option<String> {
        let has_column = !counter.is_error() && !counter.is_detail();
        if has_column && (self.rates.is_none() || counter >= Counter::UnicastXmitPackets) {
            return None;
        }
        let remark = match (self.rates, mark, number.filter(|&it| it > 0 && !has_column)) {
            (None, Some(Mark::Saturated), Some(value)) => format!("{value} (saturated)"),
            (None, _, value) => value?.to_string(),
            (_, Some(Mark::Saturated), _) => "saturated".into(),
            (_, Some(Mark::Cleared), None) => "cleared".into(),
            (_, Some(Mark::Cleared), Some(growth)) => format!("+{growth} since cleared"),
            (_, Some(Mark::AtLeast), None) => "saturated or cleared".into(),
            (_, Some(Mark::AtLeast), Some(growth)) => format!("+{growth} or more"),
            (_, _, growth) => format!("+{}", growth?),
        };
        Some(format!("{counter} {remark}"))
    }
}

fn unknown(cell: Cell) -> String {
    if cell.mark == Some(Mark::Unsupported) { "-" } else { "?" }.into()
}

fn value(counter: Counter, cell: Cell) -> String {
    let Some(number) = cell.number.map(u128::from) else { return unknown(cell) };
    let octets = if matches!(counter, Counter::XmitData | Counter::RcvData) { 4 } else { 1 };
    format!("{}{}", if cell.mark.is_some() { ">=" } else { "" }, number * octets)
}

fn figures(row: Row<'_>, rates: &PortRates<'_>) -> [String; RATES.len()] {
    let bytes = |rate: Option<f64>| rate.map_or("?".into(), scaled);
    let share = |share: Option<f64>| share.map_or("?".into(), |it| format!("{:.1}%", it * 100.0));
    let count = |it| rates.per_second(it).map_or_else(|| unknown(row.cell(it)), scaled);
    let certain = rates.spread(rates.errors().at_least()).filter(|&rate| rate > 0.0);
    let certain = || certain.map_or("?".into(), |rate| format!(">={}", scaled(rate * 60.0)));
    [
        bytes(rates.xmit_bytes_per_second()),
        share(rates.xmit_utilization()),
        bytes(rates.rcv_bytes_per_second()),
        share(rates.rcv_utilization()),
        count(Counter::XmitPackets),
        count(Counter::RcvPackets),
        count(Counter::XmitWait),
        rates.errors_per_minute().map_or_else(certain, scaled),
    ]
}

/// In powers of 1000, such as `12.5G`. Only zero shows as zero.
fn scaled(number: f64) -> String {
    let units = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")];
    match units.into_iter().find(|&(unit, _)| number >= unit * 0.99995) {
        Some((unit, suffix)) => format!("{:.1}{suffix}", number / unit),
        None if number == 0.0 => "0".into(),
        None if number < 0.1 => "<0.1".into(),
        None => format!("{number:.1}"),
    }
}
