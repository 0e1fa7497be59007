//! What simulated ports have counted, and how fast they go on counting.

use std::time::Duration;

use rustc_hash::FxHashMap;

use super::Simulator;
use crate::model::{Count, Counter, Fabric, Form, Port, PortId, Reading, ReadingPair};

const BYTES_PER_WORD: f64 = 4.0;
const BYTES_PER_PACKET: f64 = 4096.0;
/// What a 64-bit counter of a real device has been seen to hold.
pub(super) const IMPOSSIBLE: u64 = u64::MAX - 39;

/// What one form of a counter showed once, and how it grows from there.
#[derive(Clone, Copy, Default)]
struct Dial {
    value: u64,
    /// Without a time, it waits for its first reader, who so sees just that value.
    at: Option<Duration>,
    per_second: f64,
}

impl Dial {
    /// What it has counted, however few bits the form has.
    fn read(&mut self, now: Duration) -> u64 {
        let since = *self.at.get_or_insert(now);
        let growth = self.per_second * (now - since).as_secs_f64();
        self.value.saturating_add(growth as u64)
    }

    fn set(&mut self, value: u64, now: Duration) {
        self.value = value;
        self.at = Some(now);
    }
}

/// One counter of one port.
struct Meter {
    counter: Counter,
    basic: Dial,
    extended: Dial,
}

impl Meter {
    fn dial(&mut self, form: Form) -> &mut Dial {
        match form {
            Form::Basic => &mut self.basic,
            Form::Extended => &mut self.extended,
        }
    }
}

/// A counter that has no meter is zero.
#[derive(Default)]
pub(super) struct Meters(FxHashMap<PortId, Vec<Meter>>);

impl Meters {
    /// Starts at the fabric's last sweep, and goes on at the rates between its last two.
    pub(super) fn of(fabric: &Fabric) -> Self {
        let mut meters = Self::default();
        let Some(sweep) = fabric.sweeps().last() else { return meters };
        for (port, record) in sweep.ports(fabric) {
            if let Ok(reading) = record {
                meters.resume(port, reading);
            }
        }
        meters
    }

    fn resume(&mut self, port: Port<'_>, last: Reading<'_>) {
        let readings = with_earlier_reading(port, last);
        for &counter in Counter::ALL {
            for form in [Form::Basic, Form::Extended] {
                // A form that was not read is taken to agree with the one that was.
                let recorded = match last.count_in(counter, form) {
                    Count::NotRead | Count::Unsupported => last.leading_form(counter),
                    _ => form,
                };
                let value = match last.count_in(counter, recorded) {
                    Count::Impossible if form == Form::Extended => IMPOSSIBLE,
                    count => count.value().unwrap_or(0),
                };
                if value == 0 {
                    continue; // Most are, and need no meter.
                }
                let mut dial = Dial { value, at: None, per_second: 0.0 };
                if let Some(readings) = &readings {
                    let growth = readings.growth_in(counter, recorded).at_least();
                    dial.per_second = readings.per_second(growth).unwrap_or(0.0);
                }
                *self.find_or_add(port.id(), counter).dial(form) = dial;
            }
        }
    }

    fn find(&mut self, port: PortId, counter: Counter) -> Option<&mut Meter> {
        self.0.get_mut(&port)?.iter_mut().find(|meter| meter.counter == counter)
    }

    fn find_or_add(&mut self, port: PortId, counter: Counter) -> &mut Meter {
        let meters = self.0.entry(port).or_default();
        if let Some(index) = meters.iter().position(|meter| meter.counter == counter) {
            return &mut meters[index];
        }
        let zero = Dial::default();
        meters.push(Meter { counter, basic: zero, extended: zero });
        meters.last_mut().expect("one was just added")
    }

    pub(super) fn read(
        &mut self,
        port: PortId,
        counter: Counter,
        form: Form,
        now: Duration,
    ) -> u64 {
        let Some(meter) = self.find(port, counter) else { return 0 };
        let value = meter.dial(form).read(now);
        match form {
            // A counter sticks at its maximum, and does not wrap.
            Form::Basic => value.min(counter.basic_max()),
            Form::Extended => value,
        }
    }

    pub(super) fn clear(&mut self, port: PortId, counter: Counter, form: Form, now: Duration) {
        if let Some(meter) = self.find(port, counter) {
            meter.dial(form).set(0, now);
        }
    }
}

/// A port's reading in the last sweep, and that in the one before, if it has one.
fn with_earlier_reading<'a>(port: Port<'a>, last: Reading<'a>) -> Option<ReadingPair<'a>> {
    let [earlier, _] = port.fabric().sweeps().last_chunk()?;
    Some(ReadingPair::new(earlier.get(port).ok()?, last))
}

#[doc(hidden)]
impl Simulator {
    /// Has a counter show this value now, or its maximum.
    pub fn set_counter(&mut self, port: PortId, counter: Counter, value: u64) -> &mut Self {
        self.meters.find_or_add(port, counter).basic.set(value, self.now);
        self.set_64_bit_counter(port, counter, value)
    }

    /// The same for its 64-bit form alone.
    pub fn set_64_bit_counter(&mut self, port: PortId, counter: Counter, value: u64) -> &mut Self {
        self.meters.find_or_add(port, counter).extended.set(value, self.now);
        self
    }

    /// Has a counter grow by this much each virtual second, from now on.
    pub fn grow_counter(&mut self, port: PortId, counter: Counter, per_second: f64) -> &mut Self {
        let meter = self.meters.find_or_add(port, counter);
        // It keeps what it has counted at the old rate.
        for dial in [&mut meter.basic, &mut meter.extended] {
            let value = dial.read(self.now);
            *dial = Dial { value, at: Some(self.now), per_second };
        }
        self
    }

    /// Has a port send this many bytes a second, in packets of 4 KiB, and its peer receive them.
    pub fn send_traffic(&mut self, port: PortId, bytes_per_second: f64) -> &mut Self {
        let words = bytes_per_second / BYTES_PER_WORD;
        let packets = bytes_per_second / BYTES_PER_PACKET;
        self.grow_counter(port, Counter::XmitData, words);
        self.grow_counter(port, Counter::XmitPackets, packets);
        self.grow_counter(port, Counter::UnicastXmitPackets, packets);
        if let Some(peer) = self.fabric.port(port).peer().map(Port::id) {
            self.grow_counter(peer, Counter::RcvData, words);
            self.grow_counter(peer, Counter::RcvPackets, packets);
            self.grow_counter(peer, Counter::UnicastRcvPackets, packets);
        }
        self
    }
}
