//! Telling how many switches are behind some silent ports, and which port leads to which.
//!
//! A switch is cabled alike to each switch of a block. So one that is silent leaves the same gap on
//! most of them, where a dead cable leaves one gap at each of its ends.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::analyze::Shape;
use crate::analyze::shape::{PortRoles, Role, usual};
use crate::model::{Port, PortId};

/// The lower or the upper switches of a block, whose cables lead to the others.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Side {
    /// That of the lower ones.
    level: usize,
    block: usize,
    leads: Role,
}

/// The silent ports of each switch, in ascending order.
type BySwitch<'a> = BTreeMap<usize, Vec<Port<'a>>>;

/// For each port that seems to lead to a silent switch, the first port that leads to the same.
pub(super) fn sort<'a>(
    shape: &Shape<'a>,
    roles: &PortRoles<'_, '_>,
    ports: &[Port<'a>],
) -> FxHashMap<PortId, PortId> {
    let mut sides: BTreeMap<Side, BySwitch> = BTreeMap::new();
    for &port in ports {
        if let Some(switch) = shape.planes.switch_of(port.node())
            && let Some(side) = side_of(shape, switch, roles.of(port))
        {
            sides.entry(side).or_default().entry(switch).or_default().push(port);
        }
    }

    let gaps_on = |side| sides.get(&side).map_or(0, |it: &BySwitch| it.values().flatten().count());
    // For each tier, the silent switches that show from below, and those that show from above.
    let mut tiers: BTreeMap<usize, [Sightings; 2]> = BTreeMap::new();
    for (&side, silent) in &sides {
        let block = &shape.blocks[side.level][side.block];
        let (all, facing, tier, view) = match side.leads {
            Role::Up => (&block.members, Role::Down, side.level + 1, 0),
            _ => (&block.switches, Role::Up, side.level, 1),
        };
        if gaps_on(side) == gaps_on(Side { leads: facing, ..side }) {
            continue; // They may be the two ends of dead cables.
        }
        let sightings = &mut tiers.entry(tier).or_default()[view];
        let mut switches = Vec::new();
        if silent.len() * 2 > all.len() {
            switches = split(silent, Bundle::of(roles, shape, side, silent));
        }
        if switches.is_empty() {
            sightings.unclear.extend(silent.values().flatten());
        }
        sightings.switches.extend(switches);
    }

    let mut first_ports = FxHashMap::default();
    for ports in tiers.into_values().flat_map(join_views) {
        first_ports.extend(ports.iter().map(|port| (port.id(), ports[0].id())));
    }
    first_ports
}

/// The silent ports that lead to one tier, from one side.
#[derive(Default)]
struct Sightings<'a> {
    switches: Vec<Vec<Port<'a>>>,
    unclear: Vec<Port<'a>>,
}

/// A switch between two tiers shows from both. Nothing says which view goes with which, but cables
/// are laid in order.
fn join_views<'a>([below, above]: [Sightings<'a>; 2]) -> Vec<Vec<Port<'a>>> {
    let (mut more, fewer) =
        if below.switches.len() >= above.switches.len() { (below, above) } else { (above, below) };
    if let ([only], []) = (&mut more.switches[..], &fewer.switches[..]) {
        only.extend(fewer.unclear);
    }
    for (ports, others) in more.switches.iter_mut().zip(fewer.switches) {
        ports.extend(others);
    }
    more.switches
}

fn side_of(shape: &Shape<'_>, switch: usize, leads: Role) -> Option<Side> {
    let is_lower = leads == Role::Up;
    let level = shape.levels[switch].checked_sub(usize::from(!is_lower))?;
    let block = shape.blocks.get(level)?.iter().position(|block| {
        if is_lower { block.members.contains(&switch) } else { block.switches.contains(&switch) }
    })?;
    Some(Side { level, block, leads })
}

/// How a switch is cabled to one neighbour.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Bundle {
    cables: usize,
    /// Whether they are on ports next to each other, and not dealt out in turn.
    are_adjacent: bool,
}

impl Bundle {
    /// The usual one to the neighbours that answer.
    fn of(roles: &PortRoles<'_, '_>, shape: &Shape<'_>, side: Side, silent: &BySwitch<'_>) -> Self {
        let mut bundles = Vec::new();
        for &switch in silent.keys() {
            let mut by_neighbor: BTreeMap<Option<usize>, Vec<u8>> = BTreeMap::new();
            for port in shape.planes.cables(switch).filter(|&port| roles.of(port) == side.leads) {
                by_neighbor.entry(shape.switch_at(port)).or_default().push(port.number());
            }
            let chips = shape.planes.chips[switch].len();
            for numbers in by_neighbor.values() {
                let are_adjacent = numbers.windows(2).all(|pair| pair[0] + 1 == pair[1]);
                bundles.push(Self { cables: numbers.len() * chips, are_adjacent });
            }
        }
        usual(bundles).unwrap_or(Self { cables: usize::MAX, are_adjacent: true })
    }
}

/// The ports that lead to each silent switch. Those that fit none are left out.
fn split<'a>(silent: &BySwitch<'a>, bundle: Bundle) -> Vec<Vec<Port<'a>>> {
    let usual_gaps = usual(silent.values().map(Vec::len)).unwrap_or(0);
    if usual_gaps < bundle.cables {
        return Vec::new(); // Their other cables to that switch would be silent too.
    }
    let number = usual_gaps / bundle.cables;
    let mut switches = vec![Vec::new(); number];
    let mut by_number = FxHashMap::default();
    for ports in silent.values().filter(|ports| ports.len() == usual_gaps) {
        let mut ports = ports.clone();
        ports.sort_by_key(|port| port.number());
        for (index, port) in ports.into_iter().enumerate() {
            let switch =
                if bundle.are_adjacent { index * number / usual_gaps } else { index % number };
            switches[switch].push(port);
            by_number.insert(port.number(), switch);
        }
    }
    // A switch with a cable more or less goes by the numbers of its ports.
    for port in silent.values().filter(|ports| ports.len() != usual_gaps).flatten() {
        if let Some(&switch) = by_number.get(&port.number()) {
            switches[switch].push(*port);
        }
    }
    switches
}
