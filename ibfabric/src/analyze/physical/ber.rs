//! Whether a port's bit error rate (BER) is too high. `docs/physical.md` has the limits' sources.

use std::fmt;
use std::str::FromStr;

use crate::analyze::Thresholds;
use crate::error::Error;
use crate::model::{BitErrors, Port};

/// No BER is judged from fewer minutes.
const SHORTEST_MINUTES: f64 = 12.0;
const EARLY_SYMBOL_LIMIT: f64 = 1e-14;
/// From this many minutes on, the symbol BER has the limit that cables are tested to.
const SETTLED_MINUTES: f64 = 125.0;
const SYMBOL_LIMIT: f64 = 1e-15;
/// What the InfiniBand specification allows.
const EFFECTIVE_LIMIT: f64 = 1e-12;
/// Both symbol limits come to this many errors at 400 Gb/s. On a slower link, fewer would do to
/// pass them, and would say nothing of a rate.
const FEWEST_ERRORS: f64 = 3.0;
/// Links with lanes this fast are judged by their symbol BER: those from HDR on.
const HDR_LANE_GBPS: f64 = 50.0;

/// A [threshold](Thresholds::with_ber) for bit error rates. `Display` and `FromStr` use its name in
/// a threshold file, such as `SymbolBER`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum BerThreshold {
    /// The most after FEC and retransmission. By default, links from HDR on may have 1e-15, or
    /// 1e-14 if that covers less than 125 minutes.
    Symbol,
    /// The most after FEC. By default, the other links may have 1e-12.
    Effective,
    /// The most before FEC. By default, there is no limit.
    Raw,
    /// The fewest minutes from which a rate is judged: 12 by default.
    Minutes,
}

impl BerThreshold {
    const NAMES: [(Self, &str); 4] = [
        (Self::Symbol, "SymbolBER"),
        (Self::Effective, "EffectiveBER"),
        (Self::Raw, "RawBER"),
        (Self::Minutes, "BERMinutes"),
    ];

    /// What a value should have been, if it cannot be this threshold.
    pub(in crate::analyze) fn refuses(self, value: f64) -> Option<&'static str> {
        match self {
            Self::Minutes if value >= 1.0 && value.is_finite() => None,
            Self::Minutes => Some("a number of minutes, from 1 up"),
            _ if value > 0.0 && value <= 1.0 => None,
            _ => Some("above 0 and at most 1, such as 1e-14"),
        }
    }
}

impl fmt::Display for BerThreshold {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(Self::NAMES[*self as usize].1)
    }
}

impl FromStr for BerThreshold {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match Self::NAMES.iter().find(|(_, name)| name.eq_ignore_ascii_case(text.trim())) {
            Some(&(threshold, _)) => Ok(threshold),
            None => Err(Error::Invalid(format!("no threshold for a BER is named {text:?}"))),
        }
    }
}

/// One of the three rates of a port.
#[derive(Clone, Copy)]
pub(crate) struct Rate {
    pub(crate) name: &'static str,
    pub(crate) ber: f64,
    /// `None` if it is not judged.
    limit: Option<f64>,
    /// How many errors that is in a second, if the link's rate is known.
    per_second: Option<f64>,
}

/// A port's bit errors, beside the limits that hold for them.
pub(crate) struct Judged {
    /// Those that the device reports, the most telling first.
    pub(crate) rates: Vec<Rate>,
    pub(crate) seconds: f64,
    is_too_short: bool,
}

impl Judged {
    pub(crate) fn new(port: Port<'_>, errors: &BitErrors, thresholds: &Thresholds) -> Self {
        let minutes = errors.seconds / 60.0;
        let lane_gbps = port.speed().and_then(|speed| speed.data_gbps());
        let goes_by_symbols =
            errors.symbol_ber.is_some() && lane_gbps.is_none_or(|gbps| gbps >= HDR_LANE_GBPS);
        let (symbol_limit, effective_limit) = match goes_by_symbols {
            true if minutes < SETTLED_MINUTES => (Some(EARLY_SYMBOL_LIMIT), None),
            true => (Some(SYMBOL_LIMIT), None),
            false => (None, Some(EFFECTIVE_LIMIT)),
        };

        let gbps = port.rate().and_then(|rate| rate.data_gbps());
        let mut rates = Vec::new();
        for (name, ber, threshold, usual_limit) in [
            ("symbol", errors.symbol_ber, BerThreshold::Symbol, symbol_limit),
            ("effective", errors.effective_ber, BerThreshold::Effective, effective_limit),
            ("raw", errors.raw_ber, BerThreshold::Raw, None),
        ] {
            if let Some(ber) = ber {
                let limit = thresholds.ber(threshold).or(usual_limit);
                rates.push(Rate { name, ber, limit, per_second: gbps.map(|it| ber * it * 1e9) });
            }
        }
        let shortest = thresholds.ber(BerThreshold::Minutes).unwrap_or(SHORTEST_MINUTES);
        Self { rates, seconds: errors.seconds, is_too_short: minutes < shortest }
    }

    /// Why none of its rates can be too high, if that is so.
    pub(crate) fn excuse(&self) -> Option<&'static str> {
        if self.is_too_short {
            Some("counted for too short a time")
        } else if self.rates.iter().all(|rate| rate.limit.is_none()) {
            Some("no BER after FEC is reported")
        } else {
            None
        }
    }

    /// The limit that one of its rates is over, if it is.
    pub(crate) fn limit_passed_by(&self, rate: &Rate) -> Option<f64> {
        let has_enough_errors = rate.per_second.is_none_or(|it| it * self.seconds >= FEWEST_ERRORS);
        rate.limit.filter(|&limit| rate.ber > limit && has_enough_errors && !self.is_too_short)
    }

    /// The first of its rates that is too high.
    pub(crate) fn high_rate(&self) -> Option<&Rate> {
        self.rates.iter().find(|rate| self.limit_passed_by(rate).is_some())
    }
}

impl Rate {
    pub(crate) fn errors_a_day(&self) -> u64 {
        (self.per_second.unwrap_or(0.0) * 86_400.0).ceil() as u64
    }
}
