//! Forwarding tables, as `ibroute` and `dump_fts` print them.

use std::cmp::Reverse;
use std::fmt::{self, Display, Formatter, Write};

use ibmad::wire::{Lid, NodeKind};
use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::Result;
use crate::format::json::{Why, gaps, object};
use crate::format::origin::origin;
use crate::format::stock::{Name, guid};
use crate::model::{Fabric, ForwardingTable, Known, Node, Paths, Port, UnreadLids};

/// Forwarding tables in the layout of the stock tools, or as JSON.
///
/// ```
/// # use ibfabric::{Options, Scanner, format::TableLayout, sim::Simulator};
/// # let mut scanner = Scanner::simulate(Simulator::demo(), Options::default())?;
/// let fabric = scanner.read_tables(Some("leaf1"))?;
/// let text = TableLayout::of_switch(&fabric, "leaf1")?.destinations(false).to_string();
/// assert!(text.ends_with("39 valid lids dumped \n"));
/// # Ok::<(), ibfabric::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct TableLayout<'a> {
    fabric: &'a Fabric,
    /// Each with how the heading says that it was reached.
    switches: Vec<(Node<'a>, String)>,
    has_destinations: bool,
    /// What is said of a LID that no port has.
    unknown: &'static str,
}

impl<'a> TableLayout<'a> {
    /// One switch's table, as `ibroute` prints it. The switch is a name, a GUID or a LID.
    pub fn of_switch(fabric: &'a Fabric, switch: &str) -> Result<Self> {
        fabric.require_tables()?;
        let switch = fabric.find_switch(switch)?;
        let address = match switch.lid().filter(|lid| lid.is_unicast()) {
            Some(lid) => by_lid(Some(lid)),
            None => by_route(switch, route_to(switch, &paths(fabric))),
        };
        let (switches, unknown) = (vec![(switch, address)], "unknown node and type");
        Ok(Self { fabric, switches, has_destinations: true, unknown })
    }

    /// All tables, as `dump_fts` prints them.
    pub fn of_all(fabric: &'a Fabric) -> Result<Self> {
        fabric.require_tables()?;
        let paths = paths(fabric);
        let mut routes: Vec<_> = fabric.switches().map(|it| (it, route_to(it, &paths))).collect();
        // The stock tool starts with the switch that it found last.
        routes.sort_by_key(|(_, route)| Reverse((route.as_ref().map(Vec::len), route.clone())));
        let switches = routes.into_iter().map(|(it, route)| (it, by_route(it, route))).collect();
        let unknown = "node info not available fabric scan";
        Ok(Self { fabric, switches, has_destinations: true, unknown })
    }

    /// With `false`, the text does not say whose each LID is, as with the stock tools' `-n`.
    pub fn destinations(self, has_destinations: bool) -> Self {
        Self { has_destinations, ..self }
    }

    /// Whether its tables were read in full, and the fabric has no gap.
    pub fn is_complete(&self) -> bool {
        let mut tables = self.switches.iter().map(|(switch, _)| switch.forwarding_table());
        self.fabric.is_complete() && tables.all(|it| it.is_some_and(ForwardingTable::is_complete))
    }

    fn write_table(&self, f: &mut Formatter<'_>, switch: Node<'_>, address: &str) -> fmt::Result {
        let (guid, name) = (switch.guid(), Name(switch));
        let Some(table) = switch.forwarding_table() else {
            return writeln!(
                f,
                "# The table of switch {address} guid {guid} ({name}) was not read"
            );
        };
        let top = table.top().0;
        writeln!(f, "Unicast lids [0x0-{top:#x}] of switch {address} guid {guid} ({name}):")?;
        writeln!(f, "  Lid  Out   Destination\n       Port     Info ")?;

        let mut unread = table.unread.iter().peekable();
        let (mut rows, mut last_owner) = (0, None);
        let mut line = String::new();
        for (lid, number) in routes(switch, table) {
            while let Some(lids) = unread.next_if(|lids| lids.first < lid) {
                writeln!(f, "# {lids}")?;
            }
            line.clear();
            write!(line, "{:#06x} {number:03} ", lid.0)?;
            if self.has_destinations {
                let owner = self.fabric.ports_by_lid(lid).next();
                self.write_owner(&mut line, lid, owner, owner == last_owner)?;
                last_owner = owner;
            }
            line.push('\n');
            f.write_str(&line)?;
            rows += 1;
        }
        for lids in unread {
            writeln!(f, "# {lids}")?;
        }
        // Without the count, no reader takes the table as whole.
        if table.is_complete() { writeln!(f, "{rows} valid lids dumped ") } else { Ok(()) }
    }

    fn write_owner(
        &self,
        line: &mut String,
        lid: Lid,
        owner: Option<Port<'_>>,
        is_as_before: bool,
    ) -> fmt::Result {
        let Some(port) = owner else { return write!(line, ": ({})", self.unknown) };
        if is_as_before && let Some(lids) = port.lids() {
            let (path, paths) = (lid.0 - lids.start() + 1, lids.len());
            return write!(line, ": (path #{path} out of {paths}: portguid {})", guid(port));
        }
        let kind = match port.node().kind() {
            NodeKind::Switch => "Switch",
            NodeKind::Router => "Router",
            _ => "Channel Adapter",
        };
        write!(line, ": ({kind} portguid {}: '{}')", guid(port), Name(port.node()))
    }
}

/// Each LID for which a table names a port that the switch has.
fn routes<'t>(
    switch: Node<'_>,
    table: &'t ForwardingTable,
) -> impl Iterator<Item = (Lid, u8)> + Clone + use<'t> {
    let highest = switch.num_ports().min(ForwardingTable::NO_ROUTE - 1);
    let entries = (0..).map(Lid).zip(table.entries.iter().copied());
    entries.filter(move |&(_, number)| number <= highest)
}

fn paths(fabric: &Fabric) -> Option<Paths> {
    fabric.local_port().map(Paths::from_port)
}

fn route_to(switch: Node<'_>, paths: &Option<Paths>) -> Option<Vec<u8>> {
    Some(paths.as_ref()?.to_node(switch)?.into_iter().map(Port::number).collect())
}

fn by_lid(lid: Option<Lid>) -> String {
    format!("Lid {}", Known(lid))
}

fn by_route(switch: Node<'_>, route: Option<Vec<u8>>) -> String {
    let Some(route) = route else { return by_lid(switch.lid()) };
    let hops: String = route.iter().map(|number| format!(",{number}")).collect();
    format!("DR path slid 0; dlid 0; 0{hops}")
}

impl Display for TableLayout<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (switch, address) in &self.switches {
            self.write_table(f, *switch, address)?;
        }
        Ok(())
    }
}

impl Serialize for TableLayout<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        object!(serializer, {
            "complete": self.is_complete(),
            "tables": Vec::from_iter(self.switches.iter().map(|&(switch, _)| TableJson(switch))),
            "origin": origin(self.fabric),
            "gaps": gaps(self.fabric),
        })
    }
}

struct TableJson<'a>(Node<'a>);

#[derive(serde::Serialize)]
struct RouteJson {
    lid: u16,
    port: u8,
}

#[derive(serde::Serialize)]
struct UnreadJson {
    first: u16,
    last: u16,
    #[serde(flatten)]
    why: Why,
}

impl Serialize for TableJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (switch, table) = (self.0, self.0.forwarding_table());
        let route = |(lid, port): (Lid, u8)| RouteJson { lid: lid.0, port };
        let unread = |it: &UnreadLids| UnreadJson {
            first: it.first.0,
            last: it.last.0,
            why: it.cause.into(),
        };
        object!(serializer, {
            "switch": switch,
            "top": table.map(|table| table.top().0),
            "routes": table.map(|table| Vec::from_iter(routes(switch, table).map(route))),
            "unread": table.map(|table| Vec::from_iter(table.unread.iter().map(unread))),
        })
    }
}
