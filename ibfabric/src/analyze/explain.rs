//! What a local port's states mean, and what to do next.

use ibmad::umad::LocalPort;
use ibmad::umad::sysfs::Foreign;
use ibmad::wire::{PhysState, PortState};

use crate::model::{Interface, Stat};

/// What the state of a local port, or of its IPoIB interface, means.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Explanation {
    /// A fixed word for programs, such as `no-link`, `no-sm`, `active` or `no-carrier`.
    pub code: &'static str,
    /// What it means.
    pub meaning: String,
    /// What to do next, unless there is nothing to do.
    pub action: Option<String>,
}

impl Explanation {
    fn new(code: &'static str, meaning: impl Into<String>) -> Self {
        Self { code, meaning: meaning.into(), action: None }
    }

    fn action(self, action: impl Into<String>) -> Self {
        Self { action: Some(action.into()), ..self }
    }
}

impl Stat {
    /// Explains a port's state, and then each of its IPoIB interfaces.
    pub fn explain(&self, port: &LocalPort) -> Vec<Explanation> {
        let device = self.devices().iter().find(|device| device.name == port.device);
        let mut explanations = vec![of_port(port, device.map_or("", |it| &it.model))];
        let interfaces = self.interfaces(port);
        // Only a host's working port is expected to have one.
        let is_of_host = port.is_infiniband() && port.foreign.is_none() && port.number != 0;
        let is_active = is_of_host && port.state == PortState::Active;
        if is_active && interfaces.is_empty() {
            let meaning = "It has no IPoIB interface here. RDMA needs none; for IP, load ib_ipoib.";
            explanations.push(Explanation::new("no-interface", meaning));
        }
        for interface in interfaces {
            explanations.push(of_interface(port, interface));
        }
        explanations
    }
}

/// Explains the state of a port on a model of card.
pub(super) fn of_port(port: &LocalPort, model: &str) -> Explanation {
    let LocalPort { lid, sm_lid, .. } = port;
    // The models of Mellanox and NVIDIA, whose tools work on no others.
    let is_mellanox = model.starts_with("MT");
    if let Some(foreign) = port.foreign {
        return of_foreign(foreign);
    }
    if !port.is_infiniband() {
        return of_ethernet(port, is_mellanox);
    }
    // A switch's port 0 has no cable, and may be Down while the switch works.
    if port.state == PortState::Down && port.number != 0 {
        return of_no_link(port.phys_state, is_mellanox);
    }
    if port.is_routed() {
        let meaning = format!(
            "The link is up, and the subnet manager at LID {sm_lid} has activated it. A port \
             stays Active if that dies: `ibfabric sm` shows whether it lives."
        );
        return Explanation::new("active", meaning);
    }

    match port.state {
        PortState::Armed => {
            let meaning = "The cable is good. A subnet manager has configured the port, but not activated it.";
            Explanation::new("armed", meaning).action(
                "If this lasts for more than a minute, look for the port's GUID in the subnet \
                 manager's log.",
            )
        }
        PortState::Active => {
            let meaning = format!(
                "The link is Active, but its LID is {lid} and its subnet manager's is {sm_lid}."
            );
            Explanation::new("no-lid", meaning).action(
                "On a virtual function, see that it has a GUID and that the subnet manager has \
                 virtualization enabled. Otherwise restart the subnet manager.",
            )
        }
        PortState::Init | PortState::Down => {
            let meaning = "The cable is good and the link is up, but no subnet manager has \
                configured the port.";
            Explanation::new("no-sm", meaning).action(
                "Run `ibfabric sm`. If it finds none, start one: opensm on a host, or the one in a \
                 managed switch. If it finds a master, look for the port's GUID in its log.",
            )
        }
        state => {
            let meaning =
                format!("The kernel gives the state {state}, which this release does not know.");
            Explanation::new("unknown", meaning).action("Look for the driver's messages in dmesg.")
        }
    }
}

fn of_foreign(foreign: Foreign) -> Explanation {
    match foreign {
        Foreign::OmniPath => {
            let meaning = "This is an Omni-Path port, though its link layer reads InfiniBand.";
            Explanation::new("omni-path", meaning).action("Use its own tools, such as opainfo.")
        }
        Foreign::NvSwitchBridge => {
            let meaning = "This port manages the board's NVSwitches, and is not on the fabric.";
            Explanation::new("nvswitch-bridge", meaning)
        }
    }
}

fn of_ethernet(port: &LocalPort, is_mellanox: bool) -> Explanation {
    let layer = &port.link_layer;
    if port.state != PortState::Active {
        let meaning = format!("The link layer is {layer}, and the port has no link.");
        return Explanation::new("ethernet", meaning).action(
            "If it is in use, see that its network interface is up (`ip link`), that the cable is \
             seated at both ends, and that the switch's port is enabled.",
        );
    }
    let meaning = format!("The link layer is {layer}, which has no subnet manager and no LIDs.");
    let explanation = Explanation::new("ethernet", meaning);
    if !is_mellanox {
        return explanation;
    }
    explanation.action(
        "If it should be InfiniBand, set the port's link type with the vendor's tool (mlxconfig). \
         An update of the firmware can reset that.",
    )
}

fn of_no_link(state: PhysState, is_mellanox: bool) -> Explanation {
    match state {
        PhysState::Disabled => {
            let meaning = "The port is turned off. This is not a matter of the subnet manager.";
            let tool = if is_mellanox { " and at `mlxlink`" } else { "" };
            Explanation::new("disabled", meaning).action(format!(
                "Look in dmesg{tool} for a cable that the firmware refuses, or for overheating. If \
                 someone disabled it, enable it with `ibportstate`."
            ))
        }
        PhysState::Training | PhysState::ErrorRecovery => {
            let meaning =
                "There is a signal on the cable, but the two ends do not agree on a link.";
            Explanation::new("training", meaning).action(
                "If this lasts, reseat or replace the cable, and see that both ends have a width \
                 and a speed in common.",
            )
        }
        PhysState::LinkUp => {
            let meaning =
                "The cable is good, but the port is kept Down, as by a virtual function's policy.";
            Explanation::new("held-down", meaning).action(
                "On the hypervisor, give the function a GUID and the policy Follow. On a physical \
                 function, look in dmesg.",
            )
        }
        PhysState::PhyTest => Explanation::new("testing", "The port is sending test patterns.")
            .action("End the test with the tool that started it."),
        _ => {
            let meaning =
                "There is no signal on the cable. This is not a matter of the subnet manager.";
            Explanation::new("no-link", meaning).action(
                "See that the cable is seated at both ends, and that the switch is on and its port \
                 enabled. Then try another cable.",
            )
        }
    }
}

pub(super) fn of_interface(port: &LocalPort, interface: &Interface) -> Explanation {
    let name = &interface.name;
    match interface.carrier {
        Some(true) => Explanation::new("carrier", format!("{name} has carrier.")),
        Some(false) => of_no_carrier(port, interface),
        // The kernel does not say, for an interface that is down.
        None => Explanation::new("interface-down", format!("{name} is down."))
            .action(format!("To use it: ip link set {name} up")),
    }
}

/// The first thing that is missing, of those that carrier needs.
fn of_no_carrier(port: &LocalPort, Interface { name, pkey, .. }: &Interface) -> Explanation {
    let code = "no-carrier";
    if port.state != PortState::Active {
        let meaning = format!("{name} has no carrier, as the port is not Active.");
        return Explanation::new(code, meaning);
    }
    if let Some(pkey) = pkey
        && !port.pkeys.iter().any(|own| own.partition() == pkey.partition())
    {
        let number = pkey.partition();
        let meaning =
            format!("{name} has no carrier, as the port is not in its partition, {number:#06x}.");
        return Explanation::new(code, meaning).action(
            "Add the port's GUID to that partition in the subnet manager's partition file.",
        );
    }
    let meaning =
        format!("{name} has no carrier: the port has not joined IPoIB's broadcast group.");
    let action = format!("Run `ibfabric why {}`, which looks for the reason.", port.gid.guid());
    Explanation::new(code, meaning).action(action)
}
