//! Whether two fabrics are states of one subnet.

use ibmad::wire::PortState;

use super::Change;
use super::matching::Matching;
use crate::model::Fabric;

/// Whether they share no switch, and few hosts' ports. Two rails may share every two-port card,
/// and a host may have been moved from one to the other.
pub(super) fn are_different(matching: &Matching<'_>, old: &Fabric, new: &Fabric) -> bool {
    // Two small parts of one subnet may have nothing in common either.
    let can_tell = prefix_change(old, new).is_some() || (shows_enough(old) && shows_enough(new));
    if !can_tell {
        return false;
    }
    if old.switches().any(|switch| matching.new_of(switch).is_some()) {
        return false;
    }
    // Without a cable, a fabric is no subnet.
    if old.links().next().is_none() {
        return false;
    }
    let shared = shared_end_ports(matching, old);
    shared == 0 || 2 * shared < host_ports(old).min(host_ports(new))
}

/// The change of the subnet prefix, if a subnet manager has set both and they differ.
pub(super) fn prefix_change<'a>(old: &Fabric, new: &Fabric) -> Option<Change<'a>> {
    let (old, new) = (assigned_prefix(old)?, assigned_prefix(new)?);
    if old == new { None } else { Some(Change::PrefixChanged { old, new }) }
}

fn assigned_prefix(fabric: &Fabric) -> Option<u64> {
    let port = fabric.local_port()?;
    // Until a subnet manager comes, a port shows its default prefix or one from another subnet.
    if port.lids().is_none() || port.state() == Some(PortState::Init) {
        return None;
    }
    fabric.subnet_prefix()
}

fn shows_enough(fabric: &Fabric) -> bool {
    let has_switch = fabric.switches().next().is_some();
    fabric.origin().max_hops.is_none() && (fabric.is_complete() || has_switch)
}

fn shared_end_ports(matching: &Matching<'_>, old: &Fabric) -> usize {
    let mut shared = 0;
    for old_port in old.end_ports() {
        if let Some(new_node) = matching.new_of(old_port.node())
            && new_node.end_ports().any(|port| port.number() == old_port.number())
        {
            shared += 1;
        }
    }
    shared
}

fn host_ports(fabric: &Fabric) -> usize {
    fabric.end_ports().filter(|port| !port.node().is_switch()).count()
}
