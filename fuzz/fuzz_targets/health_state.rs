//! Any bytes, as the state of a health check on a host without ports.

#![no_main]

use std::fs;

use ibfabric::{Health, HealthOptions};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    let state = folder.path().join("state");
    fs::create_dir(folder.path().join("class")).unwrap();
    fs::write(&state, bytes).unwrap();
    match Health::check(&HealthOptions::default().sysfs(folder.path()).state(&state)) {
        Ok(health) => fuzz::assert_is_text(&health.to_string()),
        Err(error) => {
            fuzz::assert_is_text(&error.to_string());
            assert_eq!(fs::read(state).unwrap(), bytes);
        }
    }
});
