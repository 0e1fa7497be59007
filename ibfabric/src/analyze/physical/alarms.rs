//! Whether a module is outside its own limits.

use std::fmt;

use crate::model::{Limits, Module};

/// Light that is this many dB below the module's lower limit is taken for noise.
const NOISE_BELOW_LIMIT: f64 = 6.0;
/// The lanes of the narrowest port that a module is split into.
const LANES_OF_A_SPLIT_PORT: usize = 2;

/// A reading outside its limits. `Display` gives, for example, `lane 2 receives -14 dBm, under its
/// limit of -12`.
#[derive(Clone, Copy)]
pub(crate) struct Alarm {
    sensor: Sensor,
    value: f64,
    limits: Limits,
}

/// Lanes count from 0.
#[derive(Clone, Copy)]
enum Sensor {
    Temperature,
    Rx(usize),
    Tx(usize),
}

impl Alarm {
    fn of(sensor: Sensor, value: Option<f64>, limits: Option<Limits>) -> Option<Self> {
        let (value, limits) = (value?, limits?);
        if limits.contains(value) { None } else { Some(Self { sensor, value, limits }) }
    }
}

pub(crate) fn of_temperature(module: &Module) -> Option<Alarm> {
    Alarm::of(Sensor::Temperature, module.celsius, module.celsius_limits)
}

/// For a module whose links are up, and need so many lanes. Any other may be dark because the far
/// end is off.
pub(crate) fn of_power(module: &Module, needed: usize) -> Vec<Alarm> {
    let mut alarms = Vec::new();
    for lane in lanes_in_use(module, needed) {
        let (rx, tx) = (module.rx_dbm.get(lane).copied(), module.tx_dbm.get(lane).copied());
        alarms.extend(Alarm::of(Sensor::Rx(lane), rx, module.rx_limits));
        alarms.extend(Alarm::of(Sensor::Tx(lane), tx, module.tx_limits));
    }
    alarms
}

/// Without those of a port that is not in use, such as the second of a twin-port module.
fn lanes_in_use(module: &Module, needed: usize) -> Vec<usize> {
    let is_dark = |powers: &[f64], lane| powers.get(lane).is_none_or(|&dbm| dbm <= Module::DARK);
    let mut lanes = Vec::from_iter(0..module.rx_dbm.len().max(module.tx_dbm.len()));
    // A module may have fewer optical lanes than electrical ones.
    lanes.retain(|&lane| !is_dark(&module.rx_dbm, lane) || !is_dark(&module.tx_dbm, lane));

    let Some(limits) = module.rx_limits else { return lanes };
    let mut could_have_link = Vec::new();
    for port in module.rx_dbm.chunks(LANES_OF_A_SPLIT_PORT) {
        could_have_link.push(port.iter().any(|&dbm| dbm >= limits.low - NOISE_BELOW_LIMIT));
    }
    let mut lit = lanes.clone();
    lit.retain(|lane| could_have_link.get(lane / LANES_OF_A_SPLIT_PORT) == Some(&true));
    // If they are too few, a link is up on weak light all the same.
    if lit.len() >= needed { lit } else { lanes }
}

impl fmt::Display for Alarm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { sensor, value, limits } = *self;
        match sensor {
            Sensor::Temperature => write!(f, "it is at {value} C")?,
            Sensor::Rx(lane) => write!(f, "lane {} receives {value} dBm", lane + 1)?,
            Sensor::Tx(lane) => write!(f, "lane {} sends {value} dBm", lane + 1)?,
        }
        if value < limits.low {
            write!(f, ", under its limit of {}", limits.low)
        } else {
            write!(f, ", over its limit of {}", limits.high)
        }
    }
}
