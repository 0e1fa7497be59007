//! What happens to a simulated fabric as its time passes. It is for tests, and may change.

use std::time::Duration;

use ibmad::wire::{Capabilities, Lid, NodeDescription, PhysState, PortInfo, PortState, Width};

use super::Simulator;
use crate::model::{Counter, Form, NodeId, Paths, Port, PortId};

/// Something that happens to a fabric. Its IDs are those of the fabric that is simulated.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Incident {
    /// A port's cable is pulled, and both ends count that.
    Unplug(PortId),
    /// A switch's port is cabled to one that has had link before. The link waits in Init.
    Plug(PortId, PortId),
    /// The subnet manager activates the links in Init, and routes the fabric as it is now.
    Activate,
    /// A port's link runs at this width.
    Retrain(PortId, Width),
    /// All counters of a node start again from zero.
    Reset(NodeId),
    /// A counter grows by this much each second from now on.
    Grow(PortId, Counter, f64),
    /// A node loses this share of the requests to or through it.
    Lose(NodeId, f64),
    /// A subnet manager starts on an end port as master, or ends.
    Manager(PortId, bool),
    /// An end port gets another LID.
    Readdress(PortId, Lid),
    /// A node gets another description.
    Describe(NodeId, &'static str),
    /// The local device goes, as when its driver is unloaded, or comes back.
    Device(bool),
}

#[doc(hidden)]
impl Simulator {
    /// Has something happen at a virtual time, after what was scheduled for that time before.
    pub fn schedule(&mut self, at: Duration, incident: Incident) -> &mut Self {
        let index = self.script.partition_point(|&(other, _)| other <= at);
        self.script.insert(index, (at, incident));
        self
    }
}

impl Simulator {
    /// Moves the clock on, through whatever is scheduled.
    pub(super) fn advance_to(&mut self, time: Duration) {
        while let Some(&(at, incident)) = self.script.front()
            && at <= time
        {
            self.script.pop_front();
            self.now = self.now.max(at);
            self.enact(incident);
        }
        self.now = self.now.max(time);
    }

    pub(crate) fn enact(&mut self, incident: Incident) {
        match incident {
            Incident::Unplug(port) => self.unplug(port),
            Incident::Plug(a, b) => self.plug(a, b),
            Incident::Activate => self.activate(),
            Incident::Retrain(port, width) => {
                for end in self.cable(port) {
                    self.info_mut(end).set_width(width);
                }
            }
            Incident::Reset(node) => self.reset(node),
            Incident::Grow(port, counter, pace) => _ = self.grow_counter(port, counter, pace),
            Incident::Lose(node, share) => _ = self.lose_at(node, share),
            Incident::Manager(port, runs) => self.set_manager(port, runs),
            Incident::Readdress(port, lid) => _ = self.set_lid(port, lid),
            Incident::Describe(node, text) => {
                self.fabric.node_mut(node).description = NodeDescription::new(text.as_bytes());
            }
            Incident::Device(is_there) => {
                self.has_device = is_there;
                // What was open stays dead when the device comes back.
                self.is_open &= is_there;
            }
        }
        self.fabric.decode();
    }

    fn cable(&self, port: PortId) -> Vec<PortId> {
        self.fabric.port(port).with_peer().map(Port::id).collect()
    }

    fn info_mut(&mut self, port: PortId) -> &mut PortInfo {
        self.fabric.port_mut(port).info.get_or_insert_default()
    }

    fn unplug(&mut self, port: PortId) {
        if !self.fabric.port(port).has_link() {
            return;
        }
        for end in self.cable(port) {
            self.info_mut(end).set_state(PortState::Down).set_phys_state(PhysState::Polling);
            self.count(end, Counter::LinkDowned);
        }
        self.fabric.disconnect(port);
    }

    fn plug(&mut self, a: PortId, b: PortId) {
        *self.info_mut(a) = *self.info_mut(b);
        for end in [a, b] {
            self.info_mut(end).set_state(PortState::Init).set_phys_state(PhysState::LinkUp);
            // The subnet manager's first SMP passes.
            self.count(end, Counter::RcvPackets);
        }
        self.fabric.connect(a, b);
    }

    fn count(&mut self, port: PortId, counter: Counter) {
        let value = self.meters.read(port, counter, Form::Extended, self.now);
        self.set_counter(port, counter, value + 1);
    }

    fn activate(&mut self) {
        for port in &mut self.fabric.ports {
            if let Some(info) = &mut port.info
                && info.state() == PortState::Init
            {
                info.set_state(PortState::Active);
            }
        }
        self.paths = Paths::from_port(self.fabric.port(self.local));
        self.tables = Default::default();
    }

    fn reset(&mut self, node: NodeId) {
        let ports: Vec<_> = self.fabric.node(node).ports().map(Port::id).collect();
        for port in ports {
            for &counter in Counter::ALL {
                self.meters.clear(port, counter, Form::Basic, self.now);
                self.meters.clear(port, counter, Form::Extended, self.now);
            }
        }
    }

    fn set_manager(&mut self, port: PortId, runs: bool) {
        let info = self.info_mut(port);
        let mut has = info.capabilities();
        has.set(Capabilities::IS_SM, runs);
        info.set_capability_mask(has.bits() as u32);
        if runs {
            let lid = info.lid();
            for end in Vec::from_iter(self.fabric.end_ports().map(Port::id)) {
                self.info_mut(end).set_sm_lid(lid);
            }
        }
    }
}
