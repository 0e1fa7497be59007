//! `ibfabric stat`.

use super::{Session, Verdict, warn};
use crate::format::StatLayout;
use crate::{Error, Result, Stat};

/// Show this host's devices and ports, as ibstat does. It needs no root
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
        let stat =
            session.simulator()?.map_or_else(Stat::read, |simulator| Ok(simulator.stat()))?;
        let device = self.only_device.as_deref().or(global.device.as_deref());
        let stat = stat.only(device, self.only_port.or(global.local_port.filter(|&it| it != 0)))?;
        let layout = match self {
            Self { list: true, .. } => StatLayout::Names,
            Self { short: true, .. } => StatLayout::Short,
            Self { port_list: true, .. } => StatLayout::PortGuids,
            Self { explain: true, .. } => StatLayout::Explained,
            _ => StatLayout::Full,
        };
        match global.json {
            true => session.out.json(&stat)?,
            false => session.out.print(stat.display(layout))?,
        }
        session.out.flush()?;
        stat.unreadable().iter().for_each(warn);
        Ok(Verdict { fault: false, complete: stat.is_complete() })
    }
}
