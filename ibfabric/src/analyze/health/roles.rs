//! Which of a host's ports are the fabric's.
//!
//! A host also has ports for storage and management, unused ones, and devices that only look like
//! adapters. Their names say nothing: `mlx5_0` is a rail on one host, and a bridge on the next.

use ibmad::umad::sysfs::Foreign;
use ibmad::wire::{Capabilities, Guid, NodeKind, PortState};

use super::expected::Expected;
use super::{Demand, was_in_use};
use crate::model::{HostPort, LastRun, ThisHost};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Fabric,
    Further,
    Unused,
    OtherLayer,
    NoRoce,
    VirtualFunction,
    Planes,
    OmniPath,
    Bridge,
    Other,
}

impl Role {
    pub(crate) fn code(self) -> &'static str {
        self.words().0
    }

    /// Why a port is not judged.
    pub(crate) fn meaning(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Fabric => ("fabric", ""),
            Self::Further => ("further", "beyond the expected ports"),
            Self::Unused => ("unused", "no link, and none expected"),
            Self::OtherLayer => ("other-link-layer", "not the fabric's link layer"),
            Self::NoRoce => ("no-roce", "Ethernet without RoCE"),
            Self::VirtualFunction => ("virtual-function", "a virtual function"),
            Self::Planes => ("planes", "a plane of another device's port"),
            Self::OmniPath => ("omni-path", "Omni-Path"),
            Self::Bridge => ("nvswitch-bridge", "an NVSwitch management bridge"),
            Self::Other => ("other", "neither InfiniBand nor RoCE"),
        }
    }
}

/// A role for each port.
pub(super) fn assign(host: &ThisHost, last: Option<&LastRun>, demand: &Demand) -> Vec<Role> {
    let ports = &host.ports;
    let mut roles: Vec<_> = ports.iter().map(|port| by_kind(port, ports)).collect();
    leave_out_virtual_functions(ports, &mut roles, last, demand);
    leave_out_other_layer(host, &mut roles, last, demand);

    let candidates = with_role(&roles, Role::Fabric);
    let (chosen, rest) = match demand.ports {
        Some(number) => {
            (Expected { number, ports, last, demand }.choose(&candidates), Role::Further)
        }
        None => (cabled_ports(ports, &candidates, last), Role::Unused),
    };
    for index in candidates {
        if !chosen.contains(&index) {
            roles[index] = rest;
        }
    }
    roles
}

fn with_role(roles: &[Role], role: Role) -> Vec<usize> {
    (0..roles.len()).filter(|&index| roles[index] == role).collect()
}

fn by_kind(it: &HostPort, all: &[HostPort]) -> Role {
    let is_ethernet = it.port.link_layer == "Ethernet";
    match it.port.foreign {
        Some(Foreign::OmniPath) => Role::OmniPath,
        Some(Foreign::NvSwitchBridge) => Role::Bridge,
        // iWARP and Amazon's EFA are kinds of their own.
        None if it.card.kind != NodeKind::Ca || !(is_ethernet || it.port.is_infiniband()) => {
            Role::Other
        }
        // Such is Azure's accelerated networking.
        None if is_ethernet && it.has_no_gids => Role::NoRoce,
        None if is_plane(it, all) => Role::Planes,
        None => Role::Fabric,
    }
}

/// A multi-plane adapter has a second device, for SMPs, whose ports have the GUID of the first's.
fn is_plane(it: &HostPort, all: &[HostPort]) -> bool {
    let has_smi = |it: &HostPort| !it.port.capabilities.contains(Capabilities::SMI_DISABLED);
    let guid = it.port.gid.guid();
    guid != Guid(0)
        && has_smi(it)
        && all.iter().any(|other| other.port.gid.guid() == guid && !has_smi(other))
}

/// Virtual functions share their parent's cable, and are Down until they are assigned. They count
/// only where no physical function can be seen, as in a container.
fn leave_out_virtual_functions(
    ports: &[HostPort],
    roles: &mut [Role],
    last: Option<&LastRun>,
    demand: &Demand,
) {
    let (functions, physical): (Vec<_>, Vec<_>) =
        with_role(roles, Role::Fabric).into_iter().partition(|&index| ports[index].card.is_virtual);
    for index in functions {
        let port = &ports[index].port;
        let has_parent = physical.iter().any(|&it| ports[it].port.link_layer == port.link_layer);
        let may_be_needed = demand.ports.is_some() || was_in_use(&ports[index], last);
        if has_parent || (port.state == PortState::Down && !may_be_needed) {
            roles[index] = Role::VirtualFunction;
        }
    }
}

/// Beside InfiniBand, Ethernet is usually for management or storage. It must not make up for an
/// InfiniBand port that has failed.
fn leave_out_other_layer(
    host: &ThisHost,
    roles: &mut [Role],
    last: Option<&LastRun>,
    demand: &Demand,
) {
    let ports = &host.ports;
    let (infiniband, ethernet): (Vec<_>, Vec<_>) =
        with_role(roles, Role::Fabric).into_iter().partition(|&it| ports[it].port.is_infiniband());
    // An adapter that has vanished or hangs must not hand the verdict to the other link layer.
    let earlier = last.map_or(0, |last| last.ports_in_use().filter(|it| it.infiniband).count());
    let of_infiniband = earlier.max(infiniband.len() + host.unreadable.len());
    let working = ethernet.iter().filter(|&&index| demand.is_met_by(&ports[index])).count();
    let are_far_more = |number: usize| of_infiniband == 0 || number > 2 * of_infiniband;

    let left_out = match (demand.roce, demand.ports) {
        (Some(true), _) => infiniband,
        (Some(false), _) => ethernet,
        (None, Some(expected)) => {
            let has_rails = ethernet.len() >= expected && are_far_more(ethernet.len());
            let is_roce = of_infiniband == 0 || working > of_infiniband || has_rails;
            if is_roce && of_infiniband < expected { infiniband } else { ethernet }
        }
        (None, None) if are_far_more(working) => Vec::new(),
        (None, None) => ethernet,
    };
    for index in left_out {
        roles[index] = Role::OtherLayer;
    }
}

fn cabled_ports(ports: &[HostPort], candidates: &[usize], last: Option<&LastRun>) -> Vec<usize> {
    let mut cabled = candidates.to_vec();
    cabled.retain(|&index| ports[index].has_signal() || was_in_use(&ports[index], last));
    // One of them must be meant to work.
    if cabled.is_empty() { candidates.to_vec() } else { cabled }
}
