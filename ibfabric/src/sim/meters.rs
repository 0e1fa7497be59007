//! What simulated ports have counted, and how fast they go on counting.

use std::time::Duration;

use ibmad::wire::{Attribute, PerfCapabilities, PortRcvErrorDetails, PortXmitDiscardDetails};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Quirk, Simulator};
use crate::{Counter, Fabric, Lid, Node, NodeId, PortId, Rates};

/// A device may keep a counter twice, and each is cleared by itself.
#[derive(Clone, Copy)]
pub(super) enum Form {
    Narrow,
    Wide,
}

struct Meter {
    counter: Counter,
    per_second: f64,
    /// For each form, what it showed, and when. Without a time, it waits for its first reader.
    marks: [(u64, Option<Duration>); 2],
}

impl Meter {
    fn read(&mut self, form: Form, now: Duration) -> u64 {
        let (value, at) = &mut self.marks[form as usize];
        let seconds = (now - *at.get_or_insert(now)).as_secs_f64();
        value.saturating_add((self.per_second * seconds) as u64)
    }
}

/// A counter that has no meter is zero.
#[derive(Default)]
pub(super) struct Meters {
    meters: FxHashMap<PortId, Vec<Meter>>,
    capabilities: FxHashMap<NodeId, PerfCapabilities>,
    quirks: FxHashMap<NodeId, Vec<Quirk>>,
    mute: FxHashSet<PortId>,
}

impl Meters {
    /// Starts at the fabric's last sweep, and goes on at the rates between its last two. What was
    /// not read then does not answer now.
    pub(super) fn of(fabric: &Fabric) -> Self {
        let mut meters = Self::default();
        for (port, record) in fabric.sweeps().last().into_iter().flat_map(|it| it.ports(fabric)) {
            let Ok(reading) = record else {
                meters.mute.insert(port.id());
                continue;
            };
            let node = port.node().id();
            meters.capabilities.insert(node, reading.capabilities());
            let rates = Rates::of(fabric).and_then(|rates| rates.get(port).ok());
            for (counter, count) in reading.counts() {
                if let Some(value @ 1..) = count.value() {
                    let rate = rates.and_then(|it| it.spread(it.growth(counter).at_least()));
                    let meter = meters.meter(port.id(), counter);
                    (meter.marks, meter.per_second) = ([(value, None); 2], rate.unwrap_or(0.0));
                }
            }
            // Zeros would pass for the stored sweep's own.
            let details = reading.details.copied().unwrap_or_default();
            let lacking = [
                details.rcv.is_none().then_some(PortRcvErrorDetails::ID),
                details.xmit.is_none().then_some(PortXmitDiscardDetails::ID),
            ];
            let refusals = || lacking.into_iter().flatten().map(Quirk::Refuses).collect();
            meters.quirks.entry(node).or_insert_with(refusals);
        }
        meters
    }

    fn meter(&mut self, port: PortId, counter: Counter) -> &mut Meter {
        let meters = self.meters.entry(port).or_default();
        let index = meters.iter().position(|it| it.counter == counter).unwrap_or_else(|| {
            meters.push(Meter { counter, per_second: 0.0, marks: Default::default() });
            meters.len() - 1
        });
        &mut meters[index]
    }

    pub(super) fn read(
        &mut self,
        port: PortId,
        counter: Counter,
        form: Form,
        now: Duration,
    ) -> u64 {
        let mut meters = self.meters.get_mut(&port).into_iter().flatten();
        let meter = meters.find(|it| it.counter == counter);
        let value = meter.map_or(0, |meter| meter.read(form, now));
        match form {
            Form::Narrow => value.min(counter.basic_max()),
            Form::Wide => value,
        }
    }

    pub(super) fn clear(&mut self, port: PortId, counter: Counter, form: Form, now: Duration) {
        let meters = self.meters.get_mut(&port).into_iter().flatten();
        meters
            .filter(|it| it.counter == counter)
            .for_each(|it| it.marks[form as usize] = (0, Some(now)));
    }

    pub(super) fn capabilities(&self, node: Node<'_>) -> PerfCapabilities {
        let usual = PerfCapabilities::EXTENDED | PerfCapabilities::XMIT_WAIT;
        self.capabilities.get(&node.id()).copied().unwrap_or(usual)
    }

    pub(super) fn quirks(&self, node: NodeId) -> &[Quirk] {
        self.quirks.get(&node).map_or(&[], Vec::as_slice)
    }

    pub(super) fn is_mute(&self, port: PortId) -> bool {
        self.mute.contains(&port)
    }
}

#[doc(hidden)]
impl Simulator {
    /// Has a counter show this value now, or its maximum.
    pub fn set_counter(&mut self, port: PortId, counter: Counter, value: u64) -> &mut Self {
        self.meters.meter(port, counter).marks = [(value, Some(self.now)); 2];
        self
    }

    /// Has a counter grow by this much each virtual second, from now on.
    pub fn grow_counter(&mut self, port: PortId, counter: Counter, per_second: f64) -> &mut Self {
        let (now, meter) = (self.now, self.meters.meter(port, counter));
        meter.marks = [Form::Narrow, Form::Wide].map(|form| (meter.read(form, now), Some(now)));
        meter.per_second = per_second;
        self
    }

    /// Has a port send this many bytes a second, in packets of 4 KiB, and its peer receive them.
    pub fn send_traffic(&mut self, port: PortId, bytes_per_second: f64) -> &mut Self {
        use Counter::*;
        let peer = self.fabric.port(port).peer().map(|peer| peer.id());
        let sent = (port, [XmitData, XmitPackets, UnicastXmitPackets]);
        let received = peer.map(|peer| (peer, [RcvData, RcvPackets, UnicastRcvPackets]));
        for (port, counters) in received.into_iter().chain([sent]) {
            for (counter, bytes) in counters.into_iter().zip([4.0, 4096.0, 4096.0]) {
                self.grow_counter(port, counter, bytes_per_second / bytes);
            }
        }
        self
    }

    /// Gives a node's performance agent these capabilities.
    pub fn perf_capabilities(&mut self, node: NodeId, has: PerfCapabilities) -> &mut Self {
        self.meters.capabilities.insert(node, has);
        self
    }

    /// Gives a node's performance agent these quirks, and no others.
    pub fn perf_quirks(&mut self, node: NodeId, quirks: &[Quirk]) -> &mut Self {
        self.meters.quirks.insert(node, quirks.to_vec());
        self
    }

    /// Gives a port another LID, as a new subnet manager may. Its link stays as it is.
    pub fn set_lid(&mut self, port: PortId, lid: Lid) -> &mut Self {
        let end = self.fabric.port(port).end_port().id();
        self.fabric.port_mut(end).info.iter_mut().for_each(|info| _ = info.set_lid(lid));
        self.fabric.decode();
        self
    }
}
