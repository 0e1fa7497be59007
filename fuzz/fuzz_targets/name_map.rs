//! Any bytes, as a node-name map.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(map) = ibfabric::NameMap::from_bytes(bytes) else { return };
    assert!(map.iter().all(|(_, name)| !name.is_empty()));
    fuzz::assert_is_text(&map.warnings().concat());
});
