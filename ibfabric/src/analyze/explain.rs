//! What a local port's states mean, and what to do next.

use ibmad::umad::LocalPort;

use crate::{Interface, PhysState, PortState, Stat};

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

fn say(code: &'static str, meaning: impl Into<String>, action: &str) -> Explanation {
    Explanation {
        code,
        meaning: meaning.into(),
        action: (!action.is_empty()).then(|| action.into()),
    }
}

impl Stat {
    /// Explains a port's state, and then each of its IPoIB interfaces.
    pub fn explain(&self, port: &LocalPort) -> Vec<Explanation> {
        let interfaces = self.interfaces(port);
        let is_active = port.is_infiniband() && port.state == PortState::Active && port.number != 0;
        let none = (is_active && interfaces.is_empty()).then(|| {
            let meaning = "It has no IPoIB interface here. RDMA needs none; for IP, load ib_ipoib.";
            say("no-interface", meaning, "")
        });
        let interfaces = interfaces.into_iter().map(|it| of_interface(port, it));
        [of_port(port)].into_iter().chain(interfaces).chain(none).collect()
    }
}

fn of_port(port: &LocalPort) -> Explanation {
    let LocalPort { lid, sm_lid, .. } = port;
    match port.state {
        _ if !port.is_infiniband() => say(
            "ethernet",
            format!(
                "The link layer is {}, which has no subnet manager and no LIDs.",
                port.link_layer
            ),
            "If it should be InfiniBand, set the port's link type with the vendor's tool \
             (mlxconfig). An update of the firmware can reset that.",
        ),
        PortState::Down if port.number != 0 => of_no_link(port.phys_state),
        _ if port.is_routed() => say(
            "active",
            format!(
                "The link is up, and the subnet manager at LID {sm_lid} has activated it. A port \
                 stays Active if that dies: `ibfabric sm` shows whether it lives."
            ),
            "",
        ),
        PortState::Armed => say(
            "armed",
            "The cable is good. A subnet manager has configured the port, but not activated it.",
            "If this lasts for more than a minute, look for the port's GUID in the subnet \
             manager's log.",
        ),
        PortState::Active => say(
            "no-lid",
            format!(
                "The link is Active, but its LID is {lid} and its subnet manager's is {sm_lid}."
            ),
            "On a virtual function, see that it has a GUID and that the subnet manager has \
             virtualization enabled. Otherwise restart the subnet manager.",
        ),
        PortState::Init | PortState::Down => say(
            "no-sm",
            "The cable is good and the link is up, but no subnet manager has configured the port.",
            "Run `ibfabric sm`. If it finds none, start one: opensm on a host, or the one in a \
             managed switch. If it finds a master, look for the port's GUID in its log.",
        ),
        state => say(
            "unknown",
            format!("The kernel gives the state {state}, which this release does not know."),
            "Look for the driver's messages in dmesg.",
        ),
    }
}

fn of_no_link(state: PhysState) -> Explanation {
    match state {
        PhysState::Disabled => say(
            "disabled",
            "The port is turned off. This is not a matter of the subnet manager.",
            "Look in dmesg and at `mlxlink` for a cable that the firmware refuses, or for \
             overheating. If someone disabled it, enable it with `ibportstate`.",
        ),
        PhysState::Training | PhysState::ErrorRecovery => say(
            "training",
            "There is a signal on the cable, but the two ends do not agree on a link.",
            "If this lasts, reseat or replace the cable, and see that both ends have a width and a \
             speed in common.",
        ),
        PhysState::LinkUp => say(
            "held-down",
            "The cable is good, but the port is kept Down, as by a virtual function's policy.",
            "On the hypervisor, give the function a GUID and the policy Follow. On a physical \
             function, look in dmesg.",
        ),
        PhysState::PhyTest => say(
            "testing",
            "The port is sending test patterns.",
            "End the test with the tool that started it.",
        ),
        _ => say(
            "no-link",
            "There is no signal on the cable. This is not a matter of the subnet manager.",
            "See that the cable is seated at both ends, and that the switch is on and its port \
             enabled. Then try another cable.",
        ),
    }
}

fn of_interface(port: &LocalPort, Interface { name, pkey, carrier }: &Interface) -> Explanation {
    let no_carrier = format!("{name} has no carrier");
    let lacked = pkey.filter(|key| port.pkeys.iter().all(|it| it.partition() != key.partition()));
    match (carrier, lacked) {
        (Some(true), _) => say("carrier", format!("{name} has carrier."), ""),
        (None, _) => say(
            "interface-down",
            format!("{name} is down."),
            &format!("To use it: ip link set {name} up"),
        ),
        _ if port.state != PortState::Active => {
            say("no-carrier", format!("{no_carrier}, as the port is not Active."), "")
        }
        (_, Some(key)) => say(
            "no-carrier",
            format!("{no_carrier}, as the port is not in its partition, {:#06x}.", key.partition()),
            "Add the port's GUID to that partition in the subnet manager's partition file.",
        ),
        _ => say(
            "no-carrier",
            format!("{no_carrier}: the port has not joined IPoIB's broadcast group."),
            &format!("Run `ibfabric why {}`, which looks for the reason.", port.gid.guid()),
        ),
    }
}
