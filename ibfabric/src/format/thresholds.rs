//! Threshold files: `NAME=VALUE` on each line.

use std::path::Path;

use super::cursor::parse_number;
use super::file;
use crate::analyze::{BerThreshold, Thresholds};
use crate::error::{Error, Result};
use crate::model::Counter;

const MAX_SIZE: u64 = 1 << 20;

impl Thresholds {
    /// The defaults, changed by a file of at most 1 MiB in the stock tools' format. Each line is
    /// like `SymbolErrorCounter=10` or `SymbolBER=1e-14`, and `#` starts a comment.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::from_bytes(&file::read(path, MAX_SIZE)?).map_err(|error| error.in_file(path))
    }

    /// Reads the bytes of a file that [`load`](Self::load) accepts.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let mut thresholds = Self::default();
        for (number, line) in file::lines(&file::decode(bytes)?) {
            if line.starts_with(b"#") {
                continue;
            }
            thresholds = with_entry(thresholds, &String::from_utf8_lossy(line))
                .map_err(|message| Error::format(number, message))?;
        }
        Ok(thresholds)
    }
}

fn with_entry(thresholds: Thresholds, line: &str) -> Result<Thresholds, String> {
    let (entry, _comment) = line.split_once('#').unwrap_or((line, ""));
    let Some((name, value)) = entry.split_once('=') else {
        return Err("expected a counter and a number, such as PortRcvErrors=10".into());
    };
    // The classic script reads the file as shell code, in which a value may be quoted.
    let value = value.trim().trim_matches(['"', '\'']);
    if let Ok(which) = name.parse::<BerThreshold>() {
        // What is no number gets the same message as one that is out of range.
        let changed = thresholds.with_ber(which, value.parse().unwrap_or(f64::NAN));
        return changed.map_err(|error| format!("{error}, not {value:?}"));
    }

    let counter = name.trim().parse::<Counter>().map_err(|error| error.to_string())?;
    if counter.is_traffic() || counter.is_detail() {
        return Err(format!("{counter} takes no threshold: only errors and PortXmitWait do"));
    }
    match parse_number(value) {
        Some(threshold) => Ok(thresholds.with(counter, threshold)),
        None => Err(format!("the threshold of {counter} must be a whole number, not {value:?}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_files_as_people_write_them() {
        let text = "\u{feff}# ours\r\n\r\nSymbolErrors=1\r\n  rcvswrelayerrors = 0x20 # noisy\n\
                    #VL15Dropped=1\nPortXmitWait=\"1000\"\nSymbolErrorCounter=2";
        let expected = Thresholds::default()
            .with(Counter::SymbolErrors, 2)
            .with(Counter::RcvSwitchRelayErrors, 32)
            .with(Counter::XmitWait, 1000);
        assert_eq!(Thresholds::from_bytes(text.as_bytes()).unwrap(), expected);
    }

    #[test]
    fn reads_the_limits_of_bit_error_rates() {
        let read = Thresholds::from_bytes(b"symbolber = 1E-13\nBERMinutes='125'\n").unwrap();
        let expected = [(BerThreshold::Symbol, 1e-13), (BerThreshold::Minutes, 125.0)];
        assert_eq!(Vec::from_iter(read.bers()), expected);
    }

    #[test]
    fn knows_every_old_name() {
        let old = "SymbolErrors LinkRecovers LinkDowned RcvErrors RcvRemotePhysErrors \
                   RcvSwRelayErrors XmtDiscards XmtConstraintErrors RcvConstraintErrors \
                   LinkIntegrityErrors ExcBufOverrunErrors VL15Dropped";
        let counters = old.split(' ').map(|name| name.parse::<Counter>().unwrap());
        assert!(counters.eq(Thresholds::default().iter().map(|(counter, _)| counter)));
    }

    #[test]
    fn names_the_malformed_line() {
        for (bad, message) in [
            ("SymbolErrors 10", "expected a counter and a number"),
            ("Symbols=10", "no counter is named \"Symbols\""),
            ("SymbolErrors=-1", "the threshold of SymbolErrorCounter must be a whole number"),
            ("SymbolErrors=", "the threshold of SymbolErrorCounter must be a whole number"),
            ("SymbolBER=0", "SymbolBER must be above 0 and at most 1, such as 1e-14, not \"0\""),
            ("RawBER=nan", "RawBER must be above 0"),
            ("BERMinutes=soon", "BERMinutes must be a number of minutes, from 1 up"),
            ("PortXmitData=5", "PortXmitData takes no threshold"),
        ] {
            let error = Thresholds::from_bytes(format!("# a\n\n{bad}\n").as_bytes()).unwrap_err();
            assert!(error.to_string().starts_with(&format!("line 3: {message}")), "{error}");
        }
    }
}
