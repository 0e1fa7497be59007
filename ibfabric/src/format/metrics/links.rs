//! Each cable's state and rate. One that is lost keeps its series, and its labels.

use ibmad::wire::PortState;
use rustc_hash::FxHashSet;

use super::devices::data_bytes;
use super::ports::guid_of;
use super::text::{Text, labels};
use crate::analyze::naming_end;
use crate::analyze::watch::Sight;

pub(super) fn write(text: &mut Text, sight: &Sight) {
    let mut links = Vec::new();
    let mut seen = FxHashSet::default();
    for (link, state) in sight.links() {
        let port = naming_end(link.ends()[0]);
        let peer = port.peer().unwrap_or(port);
        // Nodes may share a GUID.
        if !seen.insert((guid_of(port), port.number())) {
            continue;
        }
        let labels = labels(&[
            ("guid", &guid_of(port)),
            ("port", &port.number()),
            ("node", &port.node().name()),
            ("peer", &peer.node().name()),
            ("peer_guid", &guid_of(peer)),
            ("peer_port", &peer.number()),
        ]);
        links.push((labels, link, state));
    }

    text.gauge("ibfabric_link_state", "1 is Down, 2 Init, 3 Armed and 4 Active.");
    for (labels, _, state) in &links {
        if let Some(state) = *state {
            text.sample(labels, u8::from(state));
        }
    }
    text.gauge("ibfabric_link_rate_bytes_per_second", "What a link that is up can carry each way.");
    for (labels, link, state) in &links {
        if state.is_some_and(|state| state != PortState::Down)
            && let Some(now) = sight.fabric.same_port(link.ends()[0]).and_then(|port| port.link())
            && let Some(bytes) = now.rate().and_then(data_bytes)
        {
            text.real(labels, bytes);
        }
    }
    let help = "The best rate at which it has been seen, or that the baseline has.";
    text.gauge("ibfabric_link_expected_rate_bytes_per_second", help);
    for (labels, link, _) in &links {
        if let Some(bytes) = link.rate().and_then(data_bytes) {
            text.real(labels, bytes);
        }
    }
}
