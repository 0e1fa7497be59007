//! Any bytes, as a file of known faults.

#![no_main]

use ibfabric::KnownFaults;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Err(error) = KnownFaults::from_bytes(bytes, "known") {
        let message = error.to_string();
        assert!(message.starts_with("known:") && !message.contains(char::is_control));
    }
});
