//! `ibfabric counters`.

use std::path::Path;
use std::time::Duration;

use ibmad::Failure;
use serde::Serialize;

use super::{Session, Verdict, seconds, warn};
use crate::format::{CounterTable, unread_lines};
use crate::{Clear, CounterOptions, Error, Fabric, NoReading, Port, Rates, Result, Scanner, Sweep};

/// Show each port's counters or their rates, or clear them
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("scope").args(["node", "all"]))]
pub(super) struct Args {
    /// A name, a GUID or a LID [default: all nodes]
    node: Option<String>,
    /// A port of that node, even one that is down [default: all that have link]
    #[arg(value_name = "PORT")]
    number: Option<u8>,
    /// Print CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// Read twice, this many seconds apart, and show rates, worst ports first
    #[arg(short, long, value_name = "S", value_parser = seconds)]
    interval: Option<Duration>,
    /// Show this many intervals [default: 1]
    #[arg(short, long, value_name = "N", requires = "interval")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    count: Option<u32>,
    /// Add the reasons for drops
    #[arg(long)]
    details: bool,
    /// Print the counters and then clear them, for a node or for --all
    #[arg(long, requires = "scope", conflicts_with_all = ["interval", "load"])]
    clear: bool,
    /// Mean every node
    #[arg(long)]
    all: bool,
    /// Clear the errors and PortXmitWait, but not the traffic counters
    #[arg(long, requires = "clear")]
    keep_traffic: bool,
}

/// The sweeps of a saved fabric, given that there are enough.
pub(super) fn stored<'a>(fabric: &'a Fabric, path: &Path, needed: usize) -> Result<&'a [Sweep]> {
    let lack = match fabric.sweeps().len() {
        held if held >= needed => return Ok(fabric.sweeps()),
        0 => "counters were not collected. `ibfabric snapshot` saves them.",
        _ => "a second sweep of the counters was not collected, and rates need one.",
    };
    Err(Error::Invalid(format!("{}: {lack}", path.display())))
}

pub(super) fn warn_of_unread(verb: &str, unread: &[(Port<'_>, NoReading)]) {
    if unread.iter().any(|&(_, reason)| reason == NoReading::NotRouted) {
        let reason = NoReading::NotRouted;
        return warn(format_args!("cannot {verb} counters: {reason}. Start one, such as opensm."));
    }
    unread_lines(unread).for_each(|line| warn(format_args!("cannot {verb} {line}")));
}

/// When most ports are silent, the fault is more likely in how they were asked.
pub(super) fn warn_if_most_are_silent(unread: &[(Port<'_>, NoReading)], asked: usize) {
    let silent = unread.iter().filter(|(_, why)| *why == NoReading::Failed(Failure::Timeout));
    if silent.count() * 2 > asked.max(2) {
        warn("most ports gave no answer: are --sl and --pkey-index right for this fabric?");
    }
}

/// One run of the command on its fabric.
struct Run<'a> {
    args: &'a Args,
    session: &'a mut Session,
    fabric: &'a Fabric,
    ports: Vec<Port<'a>>,
    tables: usize,
    is_complete: bool,
}

impl Args {
    pub(super) fn run(self, session: &mut Session) -> Result<Verdict> {
        let (fabric, scanner) = match session.global.load.clone() {
            Some(path) => (session.load(&path)?, Err(path)),
            None => {
                let mut scanner = session.scanner()?;
                (scanner.discover()?, Ok(scanner))
            }
        };
        let ports =
            self.choose(&fabric).inspect_err(|_| drop(session.out.warn_of_gaps(&fabric)))?;
        let is_complete = fabric.is_complete();
        let mut run = Run { args: &self, session, fabric: &fabric, ports, tables: 0, is_complete };
        match scanner {
            Ok(mut scanner) => run.live(&mut scanner)?,
            Err(path) => run.saved(&path)?,
        }
        run.session.out.warn_of_gaps(&fabric)?;
        Ok(Verdict { fault: false, complete: run.is_complete })
    }

    fn choose<'a>(&self, fabric: &'a Fabric) -> Result<Vec<Port<'a>>> {
        let Some(query) = &self.node else {
            return Ok(fabric.ports().filter(|port| port.has_link()).collect());
        };
        if self.clear {
            // What is destroyed must be named exactly.
            fabric.find(query)?;
        }
        fabric.find_counted_ports(query, self.number)
    }
}

impl Run<'_> {
    fn saved(&mut self, path: &Path) -> Result<()> {
        if self.args.interval.is_none() {
            return self.show_values(stored(self.fabric, path, 1)?.last().expect("there is one"));
        }
        let sweeps = stored(self.fabric, path, 2)?;
        warn("the intervals are those between the saved sweeps");
        let intervals = self.args.count.unwrap_or(1) as usize;
        self.show_rates(&sweeps[sweeps.len().saturating_sub(intervals + 1)..])
    }

    fn live(&mut self, scanner: &mut Scanner) -> Result<()> {
        let options = CounterOptions::default().details(self.args.details);
        let options = options.ports(self.ports.iter().copied());
        let first = scanner.counters_with(self.fabric, &options)?;
        let Some(interval) = self.args.interval else {
            self.show_values(&first)?;
            return if self.args.clear { self.clear(scanner, &first) } else { Ok(()) };
        };

        let mut sweeps = vec![first];
        let outcome = (0..self.args.count.unwrap_or(1)).try_for_each(|_| {
            if self.session.out.is_closed() {
                return Ok(());
            }
            let due = sweeps[sweeps.len() - 1].time() + interval;
            let wait = due.duration_since(scanner.client().time()).unwrap_or_default();
            scanner.client().sleep(wait)?;
            sweeps.push(scanner.counters_with(self.fabric, &options)?);
            if !self.session.global.json {
                self.show_rates(&sweeps)?;
                sweeps.remove(0);
            }
            Ok(())
        });
        // JSON is one object, so it comes at the end, also after Ctrl-C.
        self.is_complete &= outcome.is_ok();
        if self.session.global.json {
            self.show_rates(&sweeps)?;
        }
        outcome
    }

    fn clear(&mut self, scanner: &mut Scanner, sweep: &Sweep) -> Result<()> {
        if self.session.out.is_closed() {
            let reason = "nothing was cleared, as standard output closed before it had the values";
            return Err(Error::Invalid(reason.into()));
        }
        let what = if self.args.keep_traffic { Clear::Errors } else { Clear::All };
        let spared = scanner.clear_counters(self.fabric, sweep, what)?;
        let spared: Vec<_> = spared.iter().map(|&(id, why)| (self.fabric.port(id), why)).collect();
        warn_of_unread("clear", &spared);
        let (all, which) = (self.ports.len(), if what == Clear::All { "" } else { "error " });
        warn(format_args!("cleared the {which}counters of {} of {all} ports", all - spared.len()));
        self.is_complete &= spared.is_empty();
        Ok(())
    }

    fn show_values(&mut self, sweep: &Sweep) -> Result<()> {
        let table = CounterTable::values(self.fabric, sweep).only(self.ports.iter().copied());
        let table = table.details(self.args.details).wide(self.args.details || self.args.clear);
        self.show(std::slice::from_ref(&table), &table)
    }

    fn show_rates(&mut self, sweeps: &[Sweep]) -> Result<()> {
        #[derive(Serialize)]
        struct Report<'a> {
            intervals: &'a [CounterTable<'a>],
        }
        let rates = sweeps.windows(2).map(|pair| Rates::between(self.fabric, &pair[0], &pair[1]));
        let tables = rates.map(|it| CounterTable::rates(it).only(self.ports.iter().copied()));
        let tables: Vec<_> = tables.map(|table| table.details(self.args.details)).collect();
        self.show(&tables, Report { intervals: &tables })
    }

    fn show(&mut self, tables: &[CounterTable<'_>], json: impl Serialize) -> Result<()> {
        let unread: Vec<_> = tables.iter().flat_map(CounterTable::unread).collect();
        self.is_complete &= unread.is_empty();
        let out = &mut self.session.out;
        if self.session.global.json {
            out.report(self.fabric, self.is_complete, json)?;
        }
        for table in tables.iter().filter(|_| !self.session.global.json) {
            match (self.args.csv, self.tables) {
                (true, 0) => out.print(format_args!("{}{}", table.csv_header(), table.csv())),
                (true, _) => out.print(table.csv()),
                (false, 0) => out.print(table),
                (false, _) => out.print(format_args!("\n{table}")),
            }?;
            self.tables += 1;
        }
        out.flush()?;
        warn_of_unread("read", &unread);
        warn_if_most_are_silent(&unread, self.ports.len() * tables.len());
        Ok(())
    }
}
