//! `ibfabric routes`.

use super::{Session, Verdict, warn};
use crate::format::TableLayout;
use crate::{Error, Fabric, Result, Scanner};

/// Check the routes, or print the forwarding tables
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("tables").args(["switch", "dump"]))]
pub(super) struct Args {
    /// Print this switch's table, as ibroute does: a name, a GUID or a LID
    switch: Option<String>,
    /// Print all tables, as dump_fts does
    #[arg(long)]
    dump: bool,
    /// In a table, leave out the port that each LID belongs to
    #[arg(short = 'n', long, alias = "no_dests", requires = "tables")]
    no_dests: bool,
    /// Show whose traffic uses the cable on this port
    #[arg(long, num_args = 2, value_names = ["NODE", "PORT"], conflicts_with = "tables")]
    #[arg(action = clap::ArgAction::Set)]
    through: Option<Vec<String>>,
}

impl Args {
    pub(super) fn run(self, session: &mut Session) -> Result<Verdict> {
        if let Some([node, port]) = self.through.as_deref() {
            through(session, node, port)
        } else if self.dump || self.switch.is_some() {
            self.print_tables(session)
        } else {
            judge(session)
        }
    }

    fn print_tables(&self, session: &mut Session) -> Result<Verdict> {
        let fabric = with_tables(session, self.switch.as_deref())?;
        let tables = match &self.switch {
            Some(switch) => TableLayout::of_switch(&fabric, switch),
            None => TableLayout::of_all(&fabric),
        };
        let tables = session.out.warn_of_gaps_on_error(&fabric, tables)?;
        let complete = tables.is_complete();
        session.show(tables.destinations(!self.no_dests))?;
        session.out.warn_of_gaps(&fabric)?;
        if !complete {
            warn_of_unread_tables(&fabric);
        }
        Ok(Verdict { fault: false, complete })
    }
}

fn judge(session: &mut Session) -> Result<Verdict> {
    let routes = match &session.global.load {
        Some(path) => session.load_source(path)?.routes()?,
        None => scanner_of_tables(session)?.routes()?,
    };
    session.show(&routes)?;
    session.out.warn_of_gaps(routes.fabric())?;
    Ok(Verdict { fault: routes.has_faults(), complete: routes.is_complete() })
}

fn through(session: &mut Session, node: &str, port: &str) -> Result<Verdict> {
    let Ok(number) = port.parse() else {
        return Err(Error::Invalid(format!(
            "the port must be a number up to 254, and is {port:?}"
        )));
    };
    let fabric = with_tables(session, None)?;
    let through =
        session.out.warn_of_gaps_on_error(&fabric, fabric.routes_through(node, number))?;
    session.show(&through)?;
    session.out.warn_of_gaps(&fabric)?;
    warn_of_unread_tables(&fabric);
    Ok(Verdict { fault: false, complete: through.is_complete() })
}

fn with_tables(session: &Session, switch: Option<&str>) -> Result<Fabric> {
    match &session.global.load {
        Some(path) => session.load_source(path),
        None => scanner_of_tables(session)?.read_tables(switch),
    }
}

/// A scanner, with a warning if the tables that it will read are not those of the file.
pub(super) fn scanner_of_tables(session: &Session) -> Result<Scanner> {
    let scanner = session.scanner()?;
    if scanner.makes_up_tables() {
        warn("the file has no forwarding tables, so the simulator makes them up");
    }
    Ok(scanner)
}

pub(super) fn warn_of_unread_tables(fabric: &Fabric) {
    for switch in fabric.switches() {
        for unread in switch.forwarding_table().iter().flat_map(|table| &table.unread) {
            warn(format_args!("in the table of {}, {unread}", switch.unique_name()));
        }
    }
}
