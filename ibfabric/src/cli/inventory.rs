//! `ibfabric inventory`.

use super::nodelist::Nodelist;
use super::{Session, Verdict, warn};
use crate::{InventoryOptions, Result, format};

/// List firmware, cables and bit error rates
#[derive(clap::Args)]
pub(super) struct Args {
    /// Only this node and its cables: a name, a GUID or a LID. A host name covers all its adapters
    #[arg(conflicts_with = "nodelist")]
    node: Option<String>,
    #[command(flatten)]
    hosts: Nodelist,
    /// Only the cable with this serial number, with each leg if it is split
    #[arg(long, value_name = "SERIAL")]
    serial: Option<String>,
    /// List the devices: model, PSID, firmware, uptime and temperature [default: all three lists]
    #[arg(long)]
    devices: bool,
    /// List the cables: part and serial number, length, temperature and optical power
    #[arg(long)]
    cables: bool,
    /// List the links: FEC, bit error rates, and why each last went down
    #[arg(long)]
    links: bool,
    /// Print CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
}

impl Args {
    pub(super) fn run(self, session: &mut Session) -> Result<Verdict> {
        let options = self.options()?;
        let inventory = match &session.global.load {
            Some(path) => session.load_source(path)?.inventory(&options)?,
            None => session.scanner()?.inventory_with(&options)?,
        };
        if self.csv {
            session.out.print(format::inventory_csv(&inventory))?;
        } else {
            session.show(&inventory)?;
        }
        session.out.warn_of_gaps(inventory.fabric())?;
        inventory.remarks().iter().for_each(warn);
        Ok(Verdict { fault: false, complete: inventory.is_complete() })
    }

    fn options(&self) -> Result<InventoryOptions> {
        let mut options = InventoryOptions::default();
        if self.devices || self.cables || self.links {
            options = options.devices(self.devices).cables(self.cables).links(self.links);
        }
        if let Some(node) = &self.node {
            options = options.node(node);
        }
        if let Some(hosts) = self.hosts.read()? {
            options = options.hosts(hosts);
        }
        if let Some(serial) = &self.serial {
            options = options.serial(serial);
        }
        Ok(options)
    }
}
