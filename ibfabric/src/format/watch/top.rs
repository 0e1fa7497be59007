//! A screen of the open faults, the worst links and the busiest.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::event::{span, timestamp};
use crate::analyze::watch::Sight;
use crate::analyze::wording::end;
use crate::analyze::{Event, Phase, PortRates, Update};
use crate::format::counters::{byte_rate, percentage, scaled};
use crate::model::{Counter, Known, Printable, count};

/// What is watched, and what is amiss there from the start.
pub(crate) fn greeting(update: &Update) -> Option<String> {
    let Sight { fabric, sweep, report, .. } = update.sight.as_ref()?;
    let local = fabric.local_port().map(end).unwrap_or_default();
    let seconds = update.interval.as_secs_f64();
    let mut text = format!("watching {fabric} from {local}, every {seconds} s");

    let faults: usize = report.stages().iter().map(|stage| stage.errors + stage.warnings).sum();
    if faults > 0 {
        text += &format!("; `ibfabric check` would show {}", count(faults, "fault"));
    }
    let unread: Vec<_> =
        sweep.ports(fabric).filter_map(|(it, read)| Some((it, read.err()?))).collect();
    if let Some((port, reason)) = unread.first() {
        text += &format!("; {} not read, such as {port}: {reason}", count(unread.len(), "port"));
    }
    if let Some(note) = fabric.other_subnets_note() {
        text += &format!("; not watched: {note}");
    }
    Some(text)
}

/// At most `height` lines, of at most `width` columns. `events` are the latest.
pub(crate) fn top(update: &Update, events: &[Event], width: usize, height: usize) -> Vec<String> {
    let mut lines = heading(update);

    let mut open = Vec::from_iter(update.open_faults.iter());
    open.sort_by_key(|event| Reverse((event.severity, event.time)));
    let mut faults = Vec::new();
    for event in open {
        let age = span(update.time.duration_since(event.time).unwrap_or_default());
        faults.push(format!("{age:>8}  {}: {}", event.kind, Printable(&event.summary)));
    }
    let mut latest = Vec::new();
    for event in events.iter().rev() {
        let time = timestamp(event.time).strftime("%T");
        let mark = if event.phase == Phase::End { " ended" } else { "" };
        latest.push(format!("{time}  {}{mark}: {}", event.kind, Printable(&event.summary)));
    }
    let (worst, busiest) = rank(update);
    let worst = worst.iter().take(height).map(|rates| row(rates, width)).collect();
    let busiest = busiest.iter().take(height).map(|rates| row(rates, width)).collect();

    let mut sections = vec![
        ("OPEN FAULTS".into(), faults),
        (columns("WORST LINKS", COLUMNS.map(String::from), width), worst),
        (columns("BUSIEST LINKS", COLUMNS.map(String::from), width), busiest),
        ("LATEST EVENTS".into(), latest),
    ];
    sections.retain(|(_, rows): &(String, Vec<String>)| !rows.is_empty());
    // Each has a blank line and a title. The longest give up rows until all fit.
    let room = height.saturating_sub(lines.len() + 2 * sections.len());
    let shown = |most: usize| sections.iter().map(|(_, rows)| rows.len().min(most)).sum::<usize>();
    let most = (1..=room).rev().find(|&most| shown(most) <= room).unwrap_or(1);
    for (title, rows) in sections {
        lines.extend([String::new(), title]);
        lines.extend(rows.into_iter().take(most));
    }
    lines.iter().take(height).map(|line| cut(line, width)).collect()
}

fn heading(update: &Update) -> Vec<String> {
    let time = timestamp(update.time);
    let Some(Sight { fabric, sweep, .. }) = &update.sight else {
        return vec![format!("{time:.0}  the fabric cannot be seen")];
    };
    let unread = sweep.records().filter(|(_, record)| record.is_err()).count();
    vec![
        format!(
            "{time:.0}  {fabric}{}",
            if fabric.origin().simulated { ", simulated" } else { "" }
        ),
        format!(
            "Sweep {} took {:.2} s; {} skipped; {} unread; {} open",
            update.totals.sweeps,
            update.duration.as_secs_f64(),
            update.totals.skipped,
            count(unread, "port"),
            count(update.open_faults.len(), "fault"),
        ),
    ]
}

/// The links that have errors or waits, by their worse ends; and those that carry traffic, by the
/// ends that send more.
fn rank(update: &Update) -> (Vec<PortRates<'_>>, Vec<PortRates<'_>>) {
    let (Some(sight), Some(rates)) = (&update.sight, update.rates()) else {
        return Default::default();
    };
    let mut worst = rates.worst_first();
    worst.retain(|it| it.port().has_link());
    if let Some(job) = &sight.job {
        worst.retain(|it| job.contains(&it.port().id()));
    }
    let mut busiest = worst.clone();

    worst.retain(|it| it.errors().at_least() > 0 || it.growth(Counter::XmitWait).at_least() > 0);
    busiest.retain(|it| it.xmit_bytes_per_second().is_some_and(|bytes| bytes > 0.0));
    let share = |it: &PortRates| it.xmit_utilization().unwrap_or(0.0);
    busiest.sort_by(|a, b| share(b).total_cmp(&share(a)));
    for ports in [&mut worst, &mut busiest] {
        let mut cables = BTreeSet::new();
        ports.retain(|it| cables.insert(it.port().first_end().id()));
    }
    (worst, busiest)
}

const COLUMNS: [&str; 5] = ["RATE", "XMIT B/S", "USED", "WAIT/S", "ERRORS/MIN"];
const WIDTHS: [usize; 5] = [8, 9, 7, 7, 11];

fn row(rates: &PortRates<'_>, width: usize) -> String {
    let port = rates.port();
    let a_second = |growth| rates.spread(growth).unwrap_or(0.0);
    let cells = [
        Known(port.rate()).to_string(),
        byte_rate(rates.xmit_bytes_per_second()),
        percentage(rates.xmit_utilization()),
        Known(rates.per_second(Counter::XmitWait).map(scaled)).to_string(),
        match rates.errors().at_least() {
            0 if rates.errors().exact().is_none() => "?".into(),
            errors => scaled(60.0 * a_second(errors)),
        },
    ];
    let peer = port.peer().map(|peer| peer.node().unique_name());
    columns(&format!("{port} -> {}", Known(peer)), cells, width)
}

fn columns(name: &str, cells: [String; 5], width: usize) -> String {
    const LONGEST_NAME: usize = 80;
    let room = width.saturating_sub(WIDTHS.iter().sum()).clamp(16, LONGEST_NAME);
    let mut line = cut(name, room);
    line += &" ".repeat(room.saturating_sub(line.width()));
    for (cell, width) in cells.iter().zip(WIDTHS) {
        line += &format!("{cell:>width$}");
    }
    line
}

/// As much of a text as fits in so many columns.
fn cut(text: &str, mut room: usize) -> String {
    let mut kept = String::new();
    for c in text.chars() {
        let Some(left) = room.checked_sub(c.width().unwrap_or(0)) else { break };
        room = left;
        kept.push(c);
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sim::Simulator;
    use crate::{CheckOptions, Monitor, testing};

    fn screen(options: CheckOptions, width: usize, height: usize) -> Vec<String> {
        let (mut scanner, mut monitor) =
            (testing::scanner(Simulator::demo()), Monitor::new(options));
        monitor.update(&mut scanner).unwrap();
        let update = monitor.update(&mut scanner).unwrap();
        top(&update, update.events(), width, height)
    }

    /// The row after a title, with single spaces.
    fn first_row(lines: &[String], title: &str) -> Option<String> {
        let index = lines.iter().position(|line| line.starts_with(title))?;
        Some(Vec::from_iter(lines[index + 1].split_whitespace()).join(" "))
    }

    #[test]
    fn it_shows_the_worst_link_and_the_busiest_first() {
        let lines = screen(CheckOptions::default(), 80, 23);
        let worst = "leaf1 port 4 -> node04 mlx5_0 4xHDR 0 0.0% 0 120.0";
        assert_eq!(first_row(&lines, "WORST").unwrap(), worst);
        assert!(first_row(&lines, "BUSIEST").unwrap().ends_with("4xHDR 20.0G 80.0% 0 0"));
        assert!(first_row(&lines, "OPEN FAULTS").unwrap().starts_with("0 s errors: leaf1 port 4"));
    }

    #[test]
    fn a_job_has_only_its_own_links() {
        let lines = screen(CheckOptions::default().hosts("node[08-09]".parse().unwrap()), 80, 23);
        assert_eq!(first_row(&lines, "WORST"), None);
        assert!(first_row(&lines, "BUSIEST").unwrap().starts_with("node08 mlx5_0 port 1"));
    }

    #[test]
    fn it_fits_any_terminal() {
        for (width, height) in [(1, 0), (20, 5), (60, 14), (300, 100)] {
            let lines = screen(CheckOptions::default(), width, height);
            assert!(lines.len() <= height && lines.iter().all(|line| line.width() <= width));
            assert_eq!(lines.contains(&"LATEST EVENTS".into()), height >= 14);
        }
    }
}
