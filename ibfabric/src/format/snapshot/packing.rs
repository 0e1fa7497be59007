//! Bytes that are too many to spell out, as a string: compressed with zlib, and then in base64.

use std::cell::Cell;
use std::io::{Read, Write};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;

use crate::format::MAX_FILE_SIZE;

/// The most bytes that one string may hold.
const MAX_UNPACKED: u64 = 4 << 20;

pub(in crate::format) fn zlib_base64(bytes: &[u8], level: Compression) -> String {
    let mut encoder = ZlibEncoder::new(Vec::new(), level);
    let packed = encoder.write_all(bytes).and_then(|()| encoder.finish());
    BASE64_STANDARD.encode(packed.expect("it writes to memory"))
}

/// Packs or unpacks the strings of one section. It counts their bytes, so that a small file cannot
/// take much memory, and so that no file is written that would be refused.
#[derive(Default)]
pub(super) struct Packer {
    unpacked: Cell<u64>,
}

impl Packer {
    pub(super) fn pack(&self, bytes: &[u8]) -> Result<String, String> {
        self.count(bytes.len())?;
        // The lower levels gain little on a table, whose bytes repeat in no long runs.
        Ok(zlib_base64(bytes, Compression::new(2)))
    }

    pub(super) fn unpack(&self, text: &str) -> Result<Vec<u8>, String> {
        let packed =
            BASE64_STANDARD.decode(text).map_err(|cause| format!("bad base64: {cause}"))?;
        let mut bytes = Vec::new();
        let unpacked = ZlibDecoder::new(&packed[..]).take(MAX_UNPACKED + 1).read_to_end(&mut bytes);
        unpacked.map_err(|cause| format!("cannot decompress it: {cause}"))?;
        self.count(bytes.len())?;
        Ok(bytes)
    }

    fn count(&self, bytes: usize) -> Result<(), String> {
        self.unpacked.set(self.unpacked.get() + bytes as u64);
        if bytes as u64 > MAX_UNPACKED {
            Err(format!("over the limit of {} MiB a string, unpacked", MAX_UNPACKED >> 20))
        } else if self.unpacked.get() > MAX_FILE_SIZE {
            Err(format!("over the limit of {} MiB a section, unpacked", MAX_FILE_SIZE >> 20))
        } else {
            Ok(())
        }
    }
}
