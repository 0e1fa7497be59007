//! Which local ports are worth trying, best first.

use super::sysfs::Foreign;
use super::{LocalDevice, LocalPort, NoPort, Reason, UnreadableDevice};
use crate::Options;
use crate::wire::{Capabilities, PhysState, PortState};

/// One port, which a multi-plane adapter splits across two devices.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Candidate {
    /// Carries every class but subnet management.
    pub(crate) gsi: LocalPort,
    /// Carries SMPs, if that is another device.
    pub(crate) smi: Option<LocalPort>,
}

fn lacks_smi(port: &LocalPort) -> bool {
    port.capabilities.contains(Capabilities::SMI_DISABLED)
}

/// Active is best, then a link that no subnet manager has reached, then none.
fn rank(port: &LocalPort) -> u8 {
    match (port.number, port.state, port.phys_state) {
        (0, ..) | (_, PortState::Active, _) => 0,
        (_, _, PhysState::LinkUp) => 1,
        _ => NO_LINK,
    }
}

const NO_LINK: u8 = 2;

/// The best port of another device that is the other half of this one.
fn other_half<'a>(port: &LocalPort, all: &[&'a LocalPort]) -> Option<&'a LocalPort> {
    let guid = port.gid.guid();
    let halves = all.iter().copied().filter(|other| {
        let same_port = guid.0 != 0 && other.gid.guid() == guid && other.device != port.device;
        same_port && other.is_infiniband() && lacks_smi(other) != lacks_smi(port)
    });
    halves.min_by_key(|half| rank(half))
}

fn consider(port: &LocalPort, all: &[&LocalPort], options: &Options) -> Result<Candidate, Reason> {
    match port.foreign {
        Some(Foreign::OmniPath) => return Err(Reason::OmniPath),
        // Behind it is a subnet of NVSwitches and GPUs, for one who names it.
        Some(Foreign::NvSwitchBridge) if options.device.is_none() => return Err(Reason::Bridge),
        _ if !port.is_infiniband() => return Err(Reason::NotInfiniBand(port.link_layer.clone())),
        _ => {}
    }
    let candidate = match (lacks_smi(port), other_half(port, all).cloned()) {
        (true, None) if options.needs_smps => return Err(Reason::NoSmi),
        (true, smi) => Candidate { gsi: port.clone(), smi },
        (false, Some(gsi)) => Candidate { gsi, smi: Some(port.clone()) },
        (false, None) => Candidate { gsi: port.clone(), smi: None },
    };
    // A port without a link can still be asked about itself, by one who names it.
    if rank(port) == NO_LINK && options.device.is_none() {
        return Err(Reason::NoLink(port.phys_state));
    }
    Ok(candidate)
}

/// The ports to try, and the error that stands if none of them opens.
pub(crate) fn candidates(
    devices: &[Result<LocalDevice, UnreadableDevice>],
    options: &Options,
) -> (Vec<Candidate>, NoPort) {
    let named = |device: &str| options.device.as_ref().is_none_or(|wanted| wanted == device);
    let all: Vec<_> = devices.iter().flatten().flat_map(|device| &device.ports).collect();
    let mut no_port = NoPort {
        wanted: match (&options.device, options.port) {
            (Some(device), Some(number)) => Some(format!("{device} port {number}")),
            (Some(device), None) => Some(format!("device {device}")),
            (None, number) => number.map(|number| format!("port {number}")),
        },
        present: all.iter().map(ToString::to_string).collect(),
        passed_over: (devices.iter().filter_map(|device| device.as_ref().err()))
            .filter(|device| named(&device.name))
            .map(|device| (device.name.clone(), Reason::Unreadable(device.cause.clone())))
            .collect(),
    };

    let mut wanted = all.clone();
    wanted.retain(|port| named(&port.device) && options.port.is_none_or(|n| n == port.number));
    wanted.sort_by_key(|port| rank(port));
    let mut found = Vec::<Candidate>::new();
    for port in wanted {
        match consider(port, &all, options) {
            Ok(candidate) if found.iter().any(|earlier| earlier.gsi == candidate.gsi) => {}
            Ok(candidate) => found.push(candidate),
            Err(reason) => no_port.pass_over(port, reason),
        }
    }
    (found, no_port)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire::{Gid, Guid};

    /// Reads ports written as `device/number guid traits…`, one device to a port.
    fn host(ports: &[&str]) -> Vec<Result<LocalDevice, UnreadableDevice>> {
        let device = |text: &&str| {
            let words: Vec<_> = text.split([' ', '/']).collect();
            if words.contains(&"unreadable") {
                return Err(UnreadableDevice { name: words[0].into(), cause: "EIO".into() });
            }
            let mut port = LocalPort::new(words[0], words[1].parse().unwrap());
            port.gid = Gid::new(0, Guid(words[2].parse().unwrap()));
            (port.state, port.phys_state) = (PortState::Active, PhysState::LinkUp);
            for word in &words[3..] {
                match *word {
                    "init" => port.state = PortState::Init,
                    "down" => (port.state, port.phys_state) = (PortState::Down, PhysState::Polling),
                    "roce" => port.link_layer = "Ethernet".into(),
                    "ibsim" => port.link_layer = "IB".into(),
                    "nosmi" => port.capabilities = Capabilities::SMI_DISABLED,
                    "opa" => port.foreign = Some(Foreign::OmniPath),
                    "bridge" => port.foreign = Some(Foreign::NvSwitchBridge),
                    _ => unreachable!(),
                }
            }
            Ok(LocalDevice { ports: vec![port], ..LocalDevice::new(words[0]) })
        };
        ports.iter().map(device).collect()
    }

    fn order(ports: &[&str], options: Options) -> String {
        let name = |port: &LocalPort| format!("{}/{}", port.device, port.number);
        let show = |found: &Candidate| match &found.smi {
            Some(smi) => format!("{}+{}", name(&found.gsi), name(smi)),
            None => name(&found.gsi),
        };
        candidates(&host(ports), &options).0.iter().map(show).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn ports_are_tried_best_first() {
        let any = Options::default;
        let table: &[(&[&str], Options, &str)] = &[
            (&["a/1 1 roce", "b/1 2 ibsim"], any(), "b/1"),
            (&["a/1 1 down", "b/1 2 init", "c/1 3"], any(), "c/1 b/1"),
            (&["a/1 1 nosmi", "b/1 2 init"], any(), "b/1"),
            (&["a/1 1 nosmi"], any().needs_smps(false), "a/1"),
            (&["a unreadable", "b/1 2"], any(), "b/1"),
            (&["sw/0 1 down"], any(), "sw/0"),
            (&["a/1 1", "b/1 2 init"], any().device("b"), "b/1"),
            (&["a/1 1", "b/1 2 down"], any().device("b"), "b/1"),
            (&["a/1 1", "b/1 2 roce"], any().device("b").port(1), ""),
            (&["a/1 1", "a/2 2"], any().port(2), "a/2"),
            (&["a/1 1 bridge", "b/1 2 opa", "c/1 3 init"], any(), "c/1"),
            (&["a/1 1 bridge"], any().device("a"), "a/1"),
            (&["b/1 2 opa"], any().device("b"), ""),
            (&["mlx5_10/1 1"], any().device("mlx5_1"), ""),
        ];
        for (ports, options, expected) in table {
            assert_eq!(order(ports, options.clone()), *expected, "{ports:?} {options:?}");
        }
    }

    #[test]
    fn split_ports_are_paired_by_guid() {
        let any = Options::default;
        let two = &["a/1 1 nosmi", "b/1 2 nosmi", "s0/1 2", "s1/1 1 down", "s1/2 1"];
        let table: &[(&[&str], Options, &str)] = &[
            (two, any(), "a/1+s1/2 b/1+s0/1"),
            (two, any().device("b"), "b/1+s0/1"),
            (two, any().device("s1").port(1), "a/1+s1/1"),
            (&["a/1 0 nosmi", "s/1 0"], any(), "s/1"),
            (&["a/1 1", "b/1 1"], any(), "a/1 b/1"),
            (&["a/1 1 nosmi roce", "s/1 1"], any(), "s/1"),
        ];
        for (ports, options, expected) in table {
            assert_eq!(order(ports, options.clone()), *expected, "{ports:?} {options:?}");
        }
    }

    #[test]
    fn the_error_names_each_port_its_reason_and_the_cure() {
        let message = |ports, options| candidates(&host(ports), &options).1.to_string();
        let all = message(
            &["a/1 1 roce", "b/1 2 nosmi", "c/1 3 down", "d unreadable"],
            Options::default(),
        );
        for part in [
            "a port 1: its link layer is Ethernet",
            "b port 1: it cannot send SMPs",
            "c port 1: it has no link (Polling)",
            "d: could not be read (EIO)",
            "rdma dev add",
            "Check the cable",
        ] {
            assert!(all.contains(part), "{part:?} is not in {all}");
        }
        assert!(message(&[], Options::default()).starts_with("this host has no InfiniBand device"));
        assert_eq!(
            message(&["a/1 1"], Options::default().device("b")),
            "this host has no device b; it has a port 1"
        );
    }
}
