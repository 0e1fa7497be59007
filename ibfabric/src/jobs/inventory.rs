//! Collecting the physical layer.

use super::Scanner;
use crate::Result;
use crate::analyze::physical::Selection;
use crate::analyze::{Inventory, InventoryOptions};
use crate::collect::DiscoverOptions;
use crate::collect::physical::{self, Wanted};
use crate::model::{Fabric, HostList, Node};

impl Scanner {
    /// Discovers the fabric, and reads each device's firmware, each cable's modules and each link's
    /// bit errors. It sends only Gets, and most of them in Mellanox's vendor class.
    ///
    /// ```
    /// # use ibfabric::{Options, Scanner, sim::Simulator};
    /// # let mut scanner = Scanner::simulate(Simulator::demo(), Options::default())?;
    /// let inventory = scanner.inventory()?;
    /// let firmware = inventory.fabric().find("node17")?.firmware().unwrap();
    /// assert_eq!(firmware.version.unwrap().to_string(), "20.31.1014");
    /// assert_eq!(inventory.cables().len(), 44);
    /// # Ok::<(), ibfabric::Error>(())
    /// ```
    pub fn inventory(&mut self) -> Result<Inventory> {
        self.inventory_with(&InventoryOptions::default())
    }

    /// Like [`inventory`](Self::inventory), with options. It asks only for what they list.
    pub fn inventory_with(&mut self, options: &InventoryOptions) -> Result<Inventory> {
        let mut fabric = self.discover_and_probe(&DiscoverOptions::default(), 0)?;
        let selection = Selection::new(&fabric, options)?;
        let mut wanted = Wanted::default();
        if options.devices {
            wanted.devices.clone_from(&selection.nodes);
        }
        if options.needs_modules() {
            wanted.modules.clone_from(&selection.ports);
        }
        if options.links {
            wanted.links.clone_from(&selection.ports);
        }
        self.add_physical(&mut fabric, &wanted)?;
        Inventory::of(fabric.into(), selection, options)
    }

    /// Adds all that a check judges. A job needs only its own ports, but all devices as peers.
    pub(super) fn add_physical_for(
        &mut self,
        fabric: &mut Fabric,
        hosts: Option<&HostList>,
    ) -> Result<()> {
        let mut wanted = match hosts {
            Some(hosts) => Wanted::ports(fabric.job(hosts).ports()),
            None => Wanted::ports(fabric.ports()),
        };
        wanted.devices = fabric.nodes().map(Node::id).collect();
        self.add_physical(fabric, &wanted)
    }

    pub(super) fn add_physical(&mut self, fabric: &mut Fabric, wanted: &Wanted) -> Result<()> {
        let physical = physical::read(&mut self.sender, &mut self.sweeper, fabric, wanted)?;
        fabric.sections.physical = Some(physical);
        Ok(())
    }
}
