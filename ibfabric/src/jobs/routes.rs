//! Collecting the forwarding tables, and the lanes of the routes that they leave in doubt.

use std::collections::BTreeSet;

use super::Scanner;
use crate::Result;
use crate::analyze::Routes;
use crate::analyze::routes::{Dependencies, Network};
use crate::collect::{DiscoverOptions, Planner, lanes, managers, tables};
use crate::model::{Fabric, RouteKey};

impl Scanner {
    /// Reads every switch's forwarding table, and [judges](Fabric::routes) the routes. If the tables
    /// have a cycle, it asks for the service levels and the lanes of the routes on it.
    ///
    /// ```
    /// # use ibfabric::{Options, Scanner, sim::Simulator};
    /// # let mut scanner = Scanner::simulate(Simulator::demo(), Options::default())?;
    /// let routes = scanner.routes()?;
    /// assert!(routes.is_complete() && !routes.has_faults());
    ///
    /// let uplink = routes.fabric().find("leaf1")?.port(21).unwrap();
    /// assert_eq!(routes.load(uplink).unwrap().destinations, 4);
    /// # Ok::<(), ibfabric::Error>(())
    /// ```
    pub fn routes(&mut self) -> Result<Routes> {
        let mut fabric = self.read_tables(None)?;
        let census = fabric.census();
        self.add_lanes(&mut fabric, &census.dependencies)?;
        Ok(Routes::of(fabric.into(), census))
    }

    /// Discovers the fabric, and reads the [forwarding table](crate::Node::forwarding_table) of one
    /// switch, which is a name, a GUID or a LID, or else of all.
    pub fn read_tables(&mut self, switch: Option<&str>) -> Result<Fabric> {
        let mut fabric = self.discover_and_probe(&DiscoverOptions::default(), 0)?;
        self.add_tables(&mut fabric, switch)?;
        Ok(fabric)
    }

    /// Adds all that [`Fabric::routes`] reads.
    pub(super) fn add_routes(&mut self, fabric: &mut Fabric) -> Result<()> {
        self.add_tables(fabric, None)?;
        let dependencies = fabric.census().dependencies;
        self.add_lanes(fabric, &dependencies)
    }

    pub(super) fn add_tables(&mut self, fabric: &mut Fabric, only: Option<&str>) -> Result<()> {
        let switches = match only {
            Some(query) => vec![fabric.find_switch(query)?],
            None => fabric.switches().collect(),
        };
        let planner = Planner::for_fabric(fabric);
        let tables = tables::read(&mut self.sender, fabric, &planner, &switches)?;
        fabric.sections.forwarding = Some(tables);
        Ok(())
    }

    /// A few routes can prove a loop, so those are asked for first. It takes all to rule one out.
    fn add_lanes(&mut self, fabric: &mut Fabric, dependencies: &Dependencies) -> Result<()> {
        if dependencies.is_empty() {
            return Ok(());
        }
        if fabric.sections.managers.is_none() {
            let planner = Planner::for_fabric(fabric);
            fabric.sections.managers = Some(managers::read(self.client(), fabric, &planner)?);
        }
        let few = dependencies.routes_on_one_cycle(&Network::new(fabric));
        self.add_lanes_of(fabric, dependencies, few)?;
        if fabric.sa_has_answered() && !dependencies.is_proved(fabric) {
            let all = dependencies.routes_to_rule_out(&Network::new(fabric));
            self.add_lanes_of(fabric, dependencies, all)?;
        }
        Ok(())
    }

    fn add_lanes_of(
        &mut self,
        fabric: &mut Fabric,
        dependencies: &Dependencies,
        mut routes: Vec<RouteKey>,
    ) -> Result<()> {
        if let Some(known) = &fabric.sections.path_sls {
            routes.retain(|route| !known.contains_key(route));
        }
        let Some(sls) = lanes::read_sls(&mut self.sender, fabric, &routes)? else { return Ok(()) };

        let mut turns = BTreeSet::new();
        for (&route, _) in sls.iter().filter(|(_, sl)| matches!(sl, Ok(Some(_)))) {
            turns.extend(dependencies.turns_of(fabric, route));
        }
        if let Some(known) = &fabric.sections.sl_to_vl {
            turns.retain(|turn| !known.contains_key(turn));
        }
        let (planner, turns) = (Planner::for_fabric(fabric), Vec::from_iter(turns));
        let maps = lanes::read_maps(&mut self.sender, fabric, &planner, &turns)?;
        fabric.sections.path_sls.get_or_insert_default().extend(sls);
        fabric.sections.sl_to_vl.get_or_insert_default().extend(maps);
        Ok(())
    }
}
