//! `ibfabric counters`.

use std::path::Path;
use std::time::Duration;

use super::nodelist::{Nodelist, find_job};
use super::unread::{last_sweep, warn_if_most_are_silent, warn_of_unread};
use super::{Session, Verdict, seconds, status, warn};
use crate::format::CounterTable;
use crate::{Clear, CounterOptions, Error, Fabric, HostList, Port, Rates, Result, Scanner, Sweep};

/// Show each port's counters or their rates, or clear them
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("scope").args(["node", "all", "nodelist"]))]
pub(super) struct Args {
    /// A name, a GUID or a LID [default: all nodes]
    node: Option<String>,
    /// A port of that node, even one that is down [default: all that have link]
    #[arg(value_name = "PORT")]
    number: Option<u8>,
    #[command(flatten)]
    hosts: Nodelist,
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
    /// Print a JSON object on one line for each interval, without end unless -c is given
    #[arg(long, requires = "interval", conflicts_with = "csv")]
    stream: bool,
    /// Add the reasons for drops
    #[arg(long)]
    details: bool,
    /// Print the counters and then clear them, for a node, for the hosts of -w, or for --all
    #[arg(long, requires = "scope", conflicts_with_all = ["interval", "load"])]
    clear: bool,
    /// Select every node
    #[arg(long)]
    all: bool,
    /// Clear the errors and PortXmitWait, but not the traffic counters
    #[arg(long, requires = "clear")]
    keep_traffic: bool,
    /// Discover the whole fabric first, which shows other nodes with NODE's LID, GUID or name
    #[arg(long, conflicts_with = "load")]
    discover: bool,
}

impl Args {
    pub(super) fn run(self, session: &mut Session) -> Result<Verdict> {
        let hosts = self.hosts.read()?;
        if self.interval.is_some() {
            session.cancel_on_sigterm(status::TERMINATED)?;
        }
        if let Some(path) = session.global.load.clone() {
            let fabric = session.load_source(&path)?;
            let mut run = Run::new(&self, session, &fabric, hosts.as_ref())?;
            run.saved(&path)?;
            return run.finish();
        }
        let mut scanner = session.scanner()?;
        // A walk knows one route, and a long run may need another to confirm a LID.
        let needs_discovery = self.discover || self.clear || self.stream || self.intervals() > 1;
        let fabric = match &self.node {
            Some(node) if !needs_discovery => scanner.walk_to(node, self.number)?,
            _ => scanner.discover()?,
        };
        let mut run = Run::new(&self, session, &fabric, hosts.as_ref())?;
        run.live(&mut scanner)?;
        run.finish()
    }

    fn choose<'a>(&self, fabric: &'a Fabric) -> Result<Vec<Port<'a>>> {
        let Some(query) = &self.node else {
            return Ok(fabric.ports().filter(|port| port.has_link()).collect());
        };
        if self.clear {
            // What is destroyed must be named exactly.
            let nodes = fabric.find_all(query)?;
            if nodes.len() > 1 && nodes.iter().all(|node| node.is_host()) {
                warn(format_args!("to clear all the adapters of a host, name it with -w"));
            }
            fabric.find(query)?;
        }
        fabric.find_counted_ports(query, self.number)
    }

    fn intervals(&self) -> usize {
        let usual = if self.stream { u32::MAX - 1 } else { 1 };
        self.count.unwrap_or(usual) as usize
    }
}

/// One run of the command on its fabric.
struct Run<'a> {
    args: &'a Args,
    session: &'a mut Session,
    fabric: &'a Fabric,
    /// Those that get a row.
    ports: Vec<Port<'a>>,
    /// Those of them that `--clear` clears.
    own_ports: Vec<Port<'a>>,
    /// Whether the rows are a host's, so that no row has the other end of its cables.
    peer_errors: bool,
    has_printed: bool,
    /// Whether the ports that it is about were all found.
    is_scope_complete: bool,
    /// Whether they were also read, each time.
    is_complete: bool,
}

impl<'a> Run<'a> {
    fn new(
        args: &'a Args,
        session: &'a mut Session,
        fabric: &'a Fabric,
        hosts: Option<&HostList>,
    ) -> Result<Self> {
        let job = find_job(session, fabric, hosts)?;
        let (ports, own_ports, is_complete) = match job {
            Some(job) => (job.ports(), job.host_ports(), job.is_complete()),
            None => {
                let ports = session.out.warn_of_gaps_on_error(fabric, args.choose(fabric))?;
                (ports.clone(), ports, fabric.is_complete())
            }
        };
        let peer_errors = args.node.is_some() && ports.iter().all(|it| !it.node().is_switch());
        Ok(Self {
            args,
            session,
            fabric,
            ports,
            own_ports,
            peer_errors,
            has_printed: false,
            is_scope_complete: is_complete,
            is_complete,
        })
    }

    fn finish(self) -> Result<Verdict> {
        self.session.out.warn_of_gaps(self.fabric)?;
        Ok(Verdict { fault: false, complete: self.is_complete })
    }

    fn saved(&mut self, path: &Path) -> Result<()> {
        let last = last_sweep(self.fabric, path)?;
        if self.args.interval.is_none() {
            return self.show_values(last);
        }
        let sweeps = self.fabric.sweeps();
        if sweeps.len() < 2 {
            let lack = "a second sweep of the counters was not collected, and rates need one.";
            return Err(Error::Invalid(format!("{}: {lack}", path.display())));
        }
        warn("the intervals are those between the saved sweeps");
        let first = sweeps.len().saturating_sub(self.args.intervals() + 1);
        self.show_samples(sweeps[first..].iter().cloned().map(Ok))
    }

    fn live(&mut self, scanner: &mut Scanner) -> Result<()> {
        let options = CounterOptions::default().details(self.args.details);
        let peers = self.ports.iter().filter_map(|port| port.peer().filter(|_| self.peer_errors));
        let options = options.ports(self.ports.iter().copied().chain(peers));
        if let Some(interval) = self.args.interval {
            return self.show_samples(scanner.sample(self.fabric, &options, interval));
        }
        let sweep = scanner.counters_with(self.fabric, &options)?;
        self.show_values(&sweep)?;
        if self.args.clear {
            self.clear(scanner, &sweep.only(&self.own_ports))?;
        }
        Ok(())
    }

    /// Shows each interval as it ends, and keeps none. A JSON object is whole also after a signal.
    fn show_samples(&mut self, mut samples: impl Iterator<Item = Result<Sweep>>) -> Result<()> {
        let Some(mut before) = samples.next().transpose()? else { return Ok(()) };
        let is_one_object = self.session.global.json && !self.args.stream;
        if is_one_object {
            self.session.out.begin_list("intervals")?;
        }
        let mut outcome = Ok(());
        for sample in samples.take(self.args.intervals()) {
            match sample {
                Ok(after) => {
                    self.show_rates(&before, &after)?;
                    before = after;
                }
                Err(error) => {
                    self.is_complete = false;
                    outcome = Err(error);
                    break;
                }
            }
            if self.session.out.is_closed() {
                break;
            }
        }
        if is_one_object {
            self.session.out.end_list(self.fabric, self.is_complete)?;
        }
        outcome
    }

    fn clear(&mut self, scanner: &mut Scanner, sweep: &Sweep) -> Result<()> {
        if self.session.out.is_closed() {
            let reason = "nothing was cleared, as standard output closed before it had the values";
            return Err(Error::Invalid(reason.into()));
        }
        let (what, counters) = if self.args.keep_traffic {
            (Clear::Errors, "error counters")
        } else {
            (Clear::All, "counters")
        };
        let mut spared = Vec::new();
        for (id, reason) in scanner.clear_counters(self.fabric, sweep, what)? {
            spared.push((self.fabric.port(id), reason));
        }
        warn_of_unread("clear", &spared);
        let (cleared, all) = (self.own_ports.len() - spared.len(), self.own_ports.len());
        warn(format_args!("cleared the {counters} of {cleared} of {all} ports"));
        self.is_complete &= spared.is_empty();
        Ok(())
    }

    fn show_values(&mut self, sweep: &Sweep) -> Result<()> {
        // Before a clearing, the table is the only record of what every counter held.
        let table = CounterTable::values(self.fabric, sweep)
            .only(self.ports.iter().copied())
            .details(self.args.details)
            .peer_errors(self.peer_errors)
            .cast_columns(self.args.details || self.args.clear);
        self.show(&table)
    }

    fn show_rates(&mut self, before: &Sweep, after: &Sweep) -> Result<()> {
        let table = CounterTable::rates(Rates::between(self.fabric, before, after));
        let table = table.only(self.ports.iter().copied());
        self.show(&table.details(self.args.details).peer_errors(self.peer_errors))
    }

    fn show(&mut self, table: &CounterTable<'_>) -> Result<()> {
        let unread = table.unread();
        self.is_complete &= unread.is_empty();
        let out = &mut self.session.out;
        if self.args.stream {
            out.report_line(self.fabric, self.is_scope_complete && unread.is_empty(), table)?;
        } else if !self.session.global.json {
            self.print(table)?;
        } else if self.args.interval.is_some() {
            out.list_item(!self.has_printed, table)?;
        } else {
            out.report(self.fabric, self.is_complete, table)?;
        }
        self.has_printed = true;
        self.session.out.flush()?;

        warn_of_unread("read", &unread);
        warn_if_most_are_silent(&unread, self.ports.len());
        // In the table they would look like zeros.
        if table.lacks_details() {
            warn("the reasons for drops were not collected, and so are unknown");
        }
        Ok(())
    }

    fn print(&mut self, table: &CounterTable<'_>) -> Result<()> {
        let out = &mut self.session.out;
        if self.args.csv {
            if !self.has_printed {
                out.print(table.csv_header())?;
            }
            out.print(table.csv())?;
        } else {
            if self.has_printed {
                out.line("")?;
            }
            out.print(table)?;
        }
        Ok(())
    }
}
