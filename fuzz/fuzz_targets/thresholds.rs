//! Any bytes, as a threshold file.

#![no_main]

use ibfabric::Thresholds;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match Thresholds::from_bytes(bytes) {
        Ok(read) => {
            let mut text: String =
                read.iter().map(|(name, value)| format!("{name}={value}\n")).collect();
            text.extend(read.bers().map(|(name, value)| format!("{name}={value:e}\n")));
            assert_eq!(Thresholds::from_bytes(text.as_bytes()).unwrap(), read);
        }
        Err(error) => assert!(error.to_string().starts_with("line ")),
    }
});
