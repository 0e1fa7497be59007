//! Writing a file so that it appears whole or not at all.

use std::fs::{self, Metadata, OpenOptions, Permissions};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use tempfile::NamedTempFile;

use super::BUFFER;
use crate::error::{Error, Result};

/// Writes a file in the way that [`Fabric::save`](crate::model::Fabric::save) describes. `fill`
/// should write in large pieces.
pub(crate) fn write(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    write_to(path, fill).map_err(|cause| Error::Io { path: path.into(), cause })
}

pub(crate) fn is_stdout(path: &Path) -> bool {
    path == Path::new("-") || path == Path::new("/dev/stdout")
}

fn write_to(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    if is_stdout(path) {
        return encode(path, &mut io::stdout().lock(), fill);
    }
    let Some(file) = regular_file(path)? else {
        // It cannot be replaced, only written to.
        return encode(path, &mut OpenOptions::new().append(true).open(path)?, fill);
    };
    let mut replacement = Replacement::begin(&file)?;
    encode(path, replacement.new.as_file_mut(), fill)?;
    replacement.finish()
}

/// Passes on what `fill` writes, compressed if the name asks for that.
fn encode(
    name: &Path,
    out: &mut dyn Write,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER, out);
    if name.extension().unwrap_or_default().eq_ignore_ascii_case("gz") {
        let mut packed = GzEncoder::new(&mut out, Compression::default());
        fill(&mut packed)?;
        packed.finish()?;
    } else {
        fill(&mut out)?;
    }
    out.flush()
}

/// Where a path leads, unless that is a pipe, a device or an open descriptor. The file need not
/// exist.
fn regular_file(path: &Path) -> io::Result<Option<PathBuf>> {
    match fs::metadata(path) {
        Ok(target) if !target.is_file() => return Ok(None),
        // This rules out a loop of links.
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(cause),
        _ => {}
    }
    let mut path = std::path::absolute(path)?;
    while let Ok(target) = fs::read_link(&path) {
        let folder = folder_of(&path).canonicalize()?;
        if folder.starts_with("/proc") {
            return Ok(None); // Such a link stands for a descriptor, as /dev/fd/3 does.
        }
        path = folder.join(target);
    }
    Ok(Some(path))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// A temporary file that takes another's place once it is finished. Dropped, it leaves nothing.
struct Replacement<'a> {
    path: &'a Path,
    new: NamedTempFile,
    /// That of the file that is there now, if there is one.
    old: Option<Metadata>,
}

impl<'a> Replacement<'a> {
    fn begin(path: &'a Path) -> io::Result<Self> {
        // Renaming would succeed even if the file is protected from writing.
        let old = match OpenOptions::new().write(true).open(path) {
            Ok(file) => Some(file.metadata()?),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
            Err(cause) => return Err(cause),
        };
        // It stays private until it has the old one's permissions. A first file gets the umask's.
        let mode = if old.is_some() { 0o600 } else { 0o666 };
        let mut builder = tempfile::Builder::new();
        builder.prefix(".ibfabric-").permissions(Permissions::from_mode(mode));
        match builder.tempfile_in(folder_of(path)) {
            Ok(new) => Ok(Self { path, new, old }),
            // Its own message names the temporary file, of which the user knows nothing.
            Err(cause) => Err(unusable(folder_of(path), cause.kind())),
        }
    }

    fn finish(self) -> io::Result<()> {
        let file = self.new.as_file();
        if let Some(old) = self.old {
            // Only root may give a file away, and only a member may give it to a group.
            let _ = fchown(file, None, Some(old.gid()));
            let _ = fchown(file, Some(old.uid()), None);
            file.set_permissions(old.permissions())?;
        }
        file.sync_all()?;
        self.new.persist(self.path)?;
        Ok(())
    }
}

fn unusable(folder: &Path, kind: io::ErrorKind) -> io::Error {
    let reason = match kind {
        io::ErrorKind::NotFound => "there is no such folder".into(),
        _ => kind.to_string(),
    };
    io::Error::new(kind, format!("cannot create a file in {}: {reason}", folder.display()))
}
