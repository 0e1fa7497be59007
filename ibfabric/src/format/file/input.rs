//! Reading a file within a limit of size, and decompressing it.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;

use super::BUFFER;
use crate::error::{Error, Result};

/// The bytes of a file or a pipe, given that they are at most `limit`.
pub(crate) fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    match read_within(path, limit) {
        Ok(Some(bytes)) => Ok(bytes),
        Ok(None) => Err(too_large(limit).in_file(path)),
        Err(cause) => Err(Error::Io { path: path.into(), cause }),
    }
}

/// `None` if it holds more than the limit.
fn read_within(path: &Path, limit: u64) -> io::Result<Option<Vec<u8>>> {
    if path == Path::new("-") {
        return read_to_end(io::stdin().lock(), 0, limit);
    }
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    if size > limit {
        return Ok(None);
    }
    read_to_end(file, size, limit)
}

/// The same for an open source. The size is only a hint: a pipe says that it has none.
fn read_to_end(mut source: impl Read, size: u64, limit: u64) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    // The room is given out here, as a vector that grows by itself would pass the limit.
    while bytes.len() as u64 <= limit {
        // Room for one byte more shows whether the source goes on.
        let doubled = 2 * bytes.len().max(BUFFER) as u64;
        let room = doubled.max(size + 1).min(limit + 1);
        let wanted = room as usize - bytes.len();
        bytes.try_reserve_exact(wanted)?;
        let got = source.by_ref().take(wanted as u64).read_to_end(&mut bytes)?;
        if got < wanted {
            return Ok(Some(bytes));
        }
    }
    Ok(None)
}

pub(super) fn is_gzip(bytes: &[u8]) -> bool {
    bytes.starts_with(&[0x1f, 0x8b])
}

/// What gzip data holds, given that it is at most `limit`.
pub(super) fn gunzip(bytes: &[u8], limit: u64) -> Result<Vec<u8>> {
    // It is counted before any of it is kept, so that a small file cannot take much memory.
    let decoder = BufReader::with_capacity(4 * BUFFER, MultiGzDecoder::new(bytes));
    let size = io::copy(&mut decoder.take(limit + 1), &mut io::sink()).map_err(damaged)?;
    if size > limit {
        return Err(too_large(limit));
    }
    let (mut unpacked, size) = (Vec::new(), size as usize);
    unpacked.try_reserve_exact(size).map_err(|_| out_of_memory(size))?;
    unpacked.resize(size, 0);
    MultiGzDecoder::new(bytes).read_exact(&mut unpacked).map_err(damaged)?;
    Ok(unpacked)
}

fn damaged(cause: io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::UnexpectedEof => Error::format(None, "the gzip data is cut short"),
        _ => Error::format(None, format!("cannot decompress it: {cause}")),
    }
}

pub(crate) fn too_large(limit: u64) -> Error {
    Error::format(None, format!("larger than the limit of {} MiB", limit >> 20))
}

pub(super) fn out_of_memory(bytes: usize) -> Error {
    Error::format(None, format!("there is no memory for the {} MiB that it holds", bytes >> 20))
}
