//! Loading and saving a fabric, and what all kinds of file share.

mod input;
mod kind;
mod output;
mod text;

#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

pub(crate) use input::{read, too_large};
pub(super) use kind::why_unknown;
pub(crate) use output::{is_stdout, write};
pub(crate) use text::{bad_line, cut_short, decode, is_last_line_open, lines};
pub(crate) use text::{refuse_mail_quote, second_dump};

use super::{ibdiagnet, snapshot};
use crate::error::{Error, Result};
use crate::model::Fabric;

/// The most bytes that a file may hold, also after decompression: 512 MiB.
pub const MAX_FILE_SIZE: u64 = 512 << 20;

const BUFFER: usize = 1 << 16;

impl Fabric {
    /// Reads a snapshot, an `ibdiagnet2.db_csv` or the folder that holds it, an ibsim netlist, or
    /// the output of `ibnetdiscover`, `ibnetdiscover -p` or `iblinkinfo`. The content tells which.
    /// A file may be compressed with gzip. The path `-` is standard input.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let mut path = path.as_ref().to_owned();
        if is_folder(&path) {
            path = ibdiagnet::file_in(&path)?;
        }
        Self::from_bytes(&read(&path, MAX_FILE_SIZE)?).map_err(|error| error.in_file(path))
    }

    /// Reads the bytes of a file that [`load`](Self::load) accepts.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let mut fabric = with_text(bytes, kind::read_fabric)?;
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

/// Calls `read` on the text of a file, compressed or not, given that it is at most
/// [`MAX_FILE_SIZE`].
pub(super) fn with_text<T>(bytes: &[u8], read: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
    if bytes.len() as u64 > MAX_FILE_SIZE {
        Err(too_large(MAX_FILE_SIZE))
    } else if input::is_gzip(bytes) {
        read(&decode(&input::gunzip(bytes, MAX_FILE_SIZE)?)?)
    } else {
        read(&decode(bytes)?)
    }
}

pub(super) fn is_folder(path: &Path) -> bool {
    path != Path::new("-") && path.is_dir()
}

/// The files in a folder, by name, less the hidden ones that editors and archivers leave.
pub(super) fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let failed = |cause| Error::Io { path: folder.into(), cause };
    let mut files = Vec::new();
    for entry in folder.read_dir().map_err(failed)? {
        let entry = entry.map_err(failed)?;
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        if !is_hidden && entry.path().is_file() {
            files.push(entry.path());
        }
    }
    files.sort();
    Ok(files)
}
