//! Any bytes, split at their NULs, as a subnet manager's files of keys.

#![no_main]

use std::fs;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    let texts = bytes.split(|&byte| byte == 0);
    for (name, text) in ["guid2mkey", "neighbors", "guid2lid"].into_iter().zip(texts) {
        fs::write(folder.path().join(name), text).unwrap();
    }
    if let Err(error) = ibfabric::format::read_m_keys(folder.path().join("guid2mkey")) {
        fuzz::assert_is_text(&error.to_string());
    }
});
