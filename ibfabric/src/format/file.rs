//! Reading files, within a limit of size.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::{Error, Fabric, Result};

/// The most bytes that a file may hold, also after decompression: 512 MiB.
pub const MAX_FILE_SIZE: u64 = 512 << 20;

/// The bytes of a file or a pipe, given that they are at most `limit`.
pub(crate) fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let read = || -> io::Result<Option<Vec<u8>>> {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        if size > limit {
            return Ok(None);
        }
        let mut bytes = Vec::with_capacity(size as usize);
        let mut start = file.take(limit);
        start.read_to_end(&mut bytes)?;
        Ok((start.into_inner().read(&mut [0])? == 0).then_some(bytes))
    };
    let bytes = read().map_err(|cause| Error::Io { path: path.into(), cause })?;
    bytes.ok_or_else(|| too_large(limit).in_file(path))
}

pub(crate) fn too_large(limit: u64) -> Error {
    Error::format(None, format!("larger than the limit of {} MiB", limit >> 20))
}

pub(crate) fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

/// The lines of a text that are not blank, trimmed, each with its number from 1.
pub(crate) fn lines(bytes: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let lines = without_bom(bytes).split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    let lines = lines.flat_map(|line| line.split(|&byte| byte == b'\r')).map(<[u8]>::trim_ascii);
    (1..).zip(lines).filter(|(_, line)| !line.is_empty())
}

impl Fabric {
    /// Reads a topology file, as `ibnetdiscover` writes it.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::from_bytes(&read(path, MAX_FILE_SIZE)?).map_err(|error| error.in_file(path))
    }

    /// Reads the bytes of a file that [`load`](Self::load) accepts.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        if bytes.len() as u64 > MAX_FILE_SIZE {
            return Err(too_large(MAX_FILE_SIZE));
        }
        super::topology::read(bytes)
    }
}
