//! Reading files within a limit of size, and replacing them atomically.

use std::fs::{self, File, OpenOptions, Permissions};
use std::io::{self, BufWriter, Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::bufread::MultiGzDecoder;
use flate2::write::GzEncoder;

use super::{snapshot, topology};
use crate::{Error, Fabric, Result};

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
        let unpacked = gunzip(bytes, MAX_FILE_SIZE)?;
        let bytes = unpacked.as_deref().unwrap_or(bytes);
        match without_bom(bytes) {
            text if snapshot::is_meant(text) => snapshot::read(text),
            _ => topology::read(bytes),
        }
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

/// The bytes of a file or a pipe, given that they are at most `limit`.
pub(crate) fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let read = || -> io::Result<Option<Vec<u8>>> {
        let (source, size): (Box<dyn Read>, _) = if path == Path::new("-") {
            (Box::new(io::stdin().lock()), 0)
        } else {
            let file = File::open(path)?;
            let size = file.metadata()?.len();
            (Box::new(file), size)
        };
        if size > limit {
            return Ok(None);
        }
        // The room is given out here, as a vector that grows by itself would pass the limit.
        let (mut bytes, mut source) = (Vec::new(), source.take(0));
        while source.limit() == 0 && bytes.len() as u64 <= limit {
            let room = (size + 1).max(2 * bytes.len().max(BUFFER) as u64).min(limit + 1);
            bytes.try_reserve_exact(room as usize - bytes.len())?;
            source.set_limit(room - bytes.len() as u64);
            source.read_to_end(&mut bytes)?;
        }
        Ok((bytes.len() as u64 <= limit).then_some(bytes))
    };
    let bytes = read().map_err(|cause| Error::Io { path: path.into(), cause })?;
    bytes.ok_or_else(|| too_large(limit).in_file(path))
}

/// What gzip data holds, or `None` for other data. It is counted before any of it is kept.
fn gunzip(bytes: &[u8], limit: u64) -> Result<Option<Vec<u8>>> {
    if !bytes.starts_with(&[0x1f, 0x8b]) {
        return Ok(None);
    }
    let damaged = |cause: io::Error| match cause.kind() {
        io::ErrorKind::UnexpectedEof => Error::format(None, "the gzip data is cut short"),
        _ => Error::format(None, format!("cannot decompress it: {cause}")),
    };
    let mut start = io::BufReader::with_capacity(4 * BUFFER, MultiGzDecoder::new(bytes));
    let size = io::copy(&mut start.by_ref().take(limit + 1), &mut io::sink()).map_err(damaged)?;
    if size > limit {
        return Err(too_large(limit));
    }
    let mut unpacked = vec![0; size as usize];
    MultiGzDecoder::new(bytes).read_exact(&mut unpacked).map_err(damaged)?;
    Ok(Some(unpacked))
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

/// Writes a file in the way that [`Fabric::save`] describes. `fill` should write in large pieces.
pub(crate) fn write(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let fill = |out: &mut dyn Write| {
        let mut out = BufWriter::with_capacity(BUFFER, out);
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz")) {
            let mut packed = GzEncoder::new(&mut out, Compression::default());
            fill(&mut packed)?;
            packed.finish()?;
        } else {
            fill(&mut out)?;
        }
        out.flush()
    };
    let write = || match regular_file(path)? {
        _ if is_stdout(path) => fill(&mut io::stdout().lock()),
        Some(file) => replace(&file, fill),
        None => fill(&mut OpenOptions::new().append(true).open(path)?),
    };
    write().map_err(|cause| Error::Io { path: path.into(), cause })
}

pub(crate) fn is_stdout(path: &Path) -> bool {
    ["-", "/dev/stdout"].map(Path::new).contains(&path)
}

/// Where a path leads, unless that is a pipe, a device or an open descriptor: none of these can be
/// replaced. The file need not exist.
fn regular_file(path: &Path) -> io::Result<Option<PathBuf>> {
    match fs::metadata(path) {
        Ok(target) if !target.is_file() => return Ok(None),
        // This rules out a loop of links.
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(cause),
        _ => {}
    }
    let mut path = std::path::absolute(path)?;
    while let Ok(target) = fs::read_link(&path) {
        let folder = path.parent().unwrap_or(&path).canonicalize()?;
        if folder.starts_with("/proc") {
            return Ok(None);
        }
        path = folder.join(target);
    }
    Ok(Some(path))
}

fn replace(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    // Renaming would succeed even if the file is protected from writing.
    let old = match OpenOptions::new().write(true).open(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
        file => Some(file?.metadata()?),
    };
    let folder = path.parent().unwrap_or(path);
    let mode = if old.is_some() { 0o600 } else { 0o666 };
    let mut new = tempfile::Builder::new()
        .prefix(".ibfabric-")
        .permissions(Permissions::from_mode(mode))
        .tempfile_in(folder)
        // Its own message names the temporary file, of which the user knows nothing.
        .map_err(|cause| io::Error::new(cause.kind(), unusable(folder, &cause)))?;
    fill(new.as_file_mut())?;
    if let Some(old) = old {
        // Only root may give a file away, and only a member may give it to a group.
        let _ = fchown(new.as_file(), None, Some(old.gid()));
        let _ = fchown(new.as_file(), Some(old.uid()), None);
        new.as_file().set_permissions(old.permissions())?;
    }
    new.as_file().sync_all()?;
    new.persist(path)?;
    Ok(())
}

fn unusable(folder: &Path, cause: &io::Error) -> String {
    let reason = match cause.kind() {
        io::ErrorKind::NotFound => "there is no such folder".into(),
        kind => kind.to_string(),
    };
    format!("cannot create a file in {}: {reason}", folder.display())
}
