//! What is plugged into a port.

use serde::{Deserialize, Serialize};

/// A transceiver, or one end of a cable. What it does not state or measure is `None` or empty.
/// Its texts may hold any character.
///
/// One module can serve several ports. Each of them then has all of its lanes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Module {
    /// Its maker.
    pub vendor: Option<String>,
    /// Its part number.
    pub part_number: Option<String>,
    /// Its serial number. The legs of a split cable share one, perhaps with `-1` or `-2` added.
    pub serial_number: Option<String>,
    /// Such as `passive copper`, `active cable` or `optical module`.
    pub cable_type: Option<String>,
    /// Such as `QSFP28` or `OSFP`.
    pub form_factor: Option<String>,
    /// The cable's length. An optical module does not know its fibre's.
    pub length_metres: Option<f64>,
    /// Its temperature.
    pub celsius: Option<f64>,
    /// Its own alarm limits for that.
    pub celsius_limits: Option<Limits>,
    /// The optical power that each lane receives. No light is -40.
    pub rx_dbm: Vec<f64>,
    /// Its own alarm limits for that.
    pub rx_limits: Option<Limits>,
    /// The optical power that each lane sends.
    pub tx_dbm: Vec<f64>,
    /// Its own alarm limits for that.
    pub tx_limits: Option<Limits>,
}

/// The range outside which a module raises an alarm.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    /// The least that is no alarm.
    pub low: f64,
    /// The most.
    pub high: f64,
}

/// A form factor that firmware has a code for.
#[derive(Clone, Copy)]
pub(crate) struct FormFactor {
    pub(crate) code: u8,
    pub(crate) name: &'static str,
    pub(crate) lanes: usize,
    /// Whether it follows the Common Management Interface Specification.
    pub(crate) is_cmis: bool,
}

impl Module {
    /// Stands for 0 µW, which no number of dBm is.
    pub(crate) const DARK: f64 = -40.0;
    /// The firmware's code for a port with nothing in it.
    pub(crate) const UNPLUGGED: u8 = 4;
    pub(crate) const PASSIVE_COPPER: u8 = 3;
    /// By the firmware's codes.
    pub(crate) const CABLE_TYPES: [(u8, &str); 3] =
        [(1, "active cable"), (2, "optical module"), (Self::PASSIVE_COPPER, "passive copper")];
    pub(crate) const FORM_FACTORS: [FormFactor; 7] = [
        FormFactor { code: 0, name: "QSFP28", lanes: 4, is_cmis: false },
        FormFactor { code: 1, name: "QSFP+", lanes: 4, is_cmis: false },
        FormFactor { code: 5, name: "SFP-DD", lanes: 2, is_cmis: true },
        FormFactor { code: 6, name: "QSFP-DD", lanes: 8, is_cmis: true },
        FormFactor { code: 7, name: "QSFP (CMIS)", lanes: 4, is_cmis: true },
        FormFactor { code: 8, name: "OSFP", lanes: 8, is_cmis: true },
        FormFactor { code: 10, name: "DSFP", lanes: 2, is_cmis: true },
    ];

    /// A temperature, unless no working module or chip could have it.
    pub(crate) fn possible_celsius(celsius: f64) -> Option<f64> {
        if (-60.0..=150.0).contains(&celsius) { Some(celsius) } else { None }
    }
}

impl Limits {
    pub(crate) fn contains(self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }
}
