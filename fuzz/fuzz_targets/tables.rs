//! Any bytes, as the forwarding tables of a small ring.

#![no_main]

use std::sync::LazyLock;

use ibfabric::Fabric;

static RING: LazyLock<Fabric> = LazyLock::new(|| {
    let snapshot = include_bytes!("../../ibfabric/tests/command/cases/ring-minhop.json.gz");
    Fabric::from_bytes(snapshot).unwrap()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match RING.clone().routes_from_bytes(bytes) {
        Ok(fabric) => fuzz::exercise(&fabric),
        Err(error) => fuzz::assert_is_text(&error.to_string()),
    }
});
