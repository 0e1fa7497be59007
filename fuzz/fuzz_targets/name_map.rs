//! Any bytes, as a node-name map.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match ibfabric::NameMap::from_bytes(bytes) {
        Ok(map) => assert!(map.iter().all(|(_, name)| !name.is_empty())),
        Err(error) => assert!(error.to_string().starts_with("line ")),
    }
});
