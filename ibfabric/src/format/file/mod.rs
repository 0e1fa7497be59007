//! Loading and saving a fabric, and what all kinds of file share.

mod input;
mod output;

use std::path::Path;

pub(crate) use input::{lines, read, too_large, without_bom};
pub(crate) use output::{is_stdout, write};

use super::{snapshot, topology};
use crate::error::{Error, Result};
use crate::model::Fabric;

/// The most bytes that a file may hold, also after decompression: 512 MiB.
pub const MAX_FILE_SIZE: u64 = 512 << 20;

const BUFFER: usize = 1 << 16;

impl Fabric {
    /// Reads a snapshot, or a topology file as `ibnetdiscover` writes it. Either may be compressed
    /// with gzip. The path `-` is standard input.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::from_bytes(&read(path, MAX_FILE_SIZE)?).map_err(|error| error.in_file(path))
    }

    /// Reads the bytes of a file that [`load`](Self::load) accepts.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        if bytes.len() as u64 > MAX_FILE_SIZE {
            return Err(too_large(MAX_FILE_SIZE));
        }
        let unpacked;
        let mut bytes = bytes;
        if input::is_gzip(bytes) {
            unpacked = input::gunzip(bytes, MAX_FILE_SIZE)?;
            bytes = &unpacked;
        }
        let text = without_bom(bytes);
        let mut fabric =
            if snapshot::is_meant(text) { snapshot::read(text)? } else { topology::read(bytes)? };
        fabric.is_from_file = true;
        Ok(fabric)
    }

    /// Writes a snapshot: all that was collected, as JSON. A name that ends in `.gz` is compressed,
    /// and the path `-` is standard output.
    ///
    /// An existing file is replaced only once the new one is whole and on the disk. It keeps its
    /// permissions, and a symbolic link is followed.
    ///
    /// ```
    /// # use ibfabric::{Fabric, Options, Scanner, sim::Simulator};
    /// # let fabric = Scanner::simulate(Simulator::demo(), Options::default())?.discover()?;
    /// # let folder = tempfile::tempdir().unwrap();
    /// # let path = folder.path().join("monday.json.gz");
    /// fabric.save(&path)?;
    /// assert_eq!(Fabric::load(&path)?, fabric);
    /// # Ok::<(), ibfabric::Error>(())
    /// ```
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        write(path.as_ref(), |out| snapshot::write(self, out))
    }

    /// The text that [`save`](Self::save) writes. It fails if that is over a limit of size.
    pub fn to_json(&self) -> Result<String> {
        let mut bytes = Vec::new();
        snapshot::write(self, &mut bytes).map_err(|cause| Error::Invalid(cause.to_string()))?;
        Ok(String::from_utf8(bytes).expect("JSON is UTF-8"))
    }
}
