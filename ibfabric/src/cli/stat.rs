//! `ibfabric stat`.

use super::{Session, Verdict, warn};
use crate::format::StatLayout;
use crate::{Error, Result, Stat};

/// Show this host's ports, as ibstat does. Needs no root
#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Args {
    /// Only this device, such as mlx5_0
    #[arg(value_name = "CA", conflicts_with = "device")]
    only_device: Option<String>,
    /// Only this port of it
    #[arg(value_name = "PORT", conflicts_with = "local_port")]
    only_port: Option<u8>,
    /// List the devices' names
    #[arg(short, long, alias = "list_of_cas", group = "layout")]
    list: bool,
    /// Leave out the ports
    #[arg(short, long, group = "layout")]
    short: bool,
    /// List the ports' GUIDs
    #[arg(short, long, alias = "port_list", group = "layout")]
    port_list: bool,
    /// Say what each state means and what to do next, and show IPoIB's carrier
    #[arg(long, group = "layout")]
    explain: bool,
}

impl Args {
    pub(super) fn run(self, session: &mut Session) -> Result<Verdict> {
        let global = &session.global;
        if global.load.is_some() {
            return Err(Error::Invalid(
                "stat reads this host's devices, which no file holds".into(),
            ));
        }
        let stat = match session.simulator()? {
            Some(simulator) => simulator.stat(),
            None => Stat::read()?,
        };
        let device = self.only_device.as_deref().or(global.device.as_deref());
        let stat = stat.only(device, self.only_port.or(global.port()))?;
        if global.json {
            session.out.json(&stat)?;
        } else {
            session.out.print(stat.display(self.layout()))?;
        }
        session.out.flush()?;
        for device in stat.unreadable() {
            warn(device);
        }
        Ok(Verdict { fault: false, complete: stat.is_complete() })
    }

    fn layout(&self) -> StatLayout {
        if self.list {
            StatLayout::Names
        } else if self.short {
            StatLayout::Short
        } else if self.port_list {
            StatLayout::PortGuids
        } else if self.explain {
            StatLayout::Explained
        } else {
            StatLayout::Full
        }
    }
}
