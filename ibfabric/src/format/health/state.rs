//! The file in which a health check leaves its counters for the next.

use std::io;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::format::file;
use crate::model::{LastPort, LastRun};

const FORMAT: &str = "ibfabric-health-state";
const VERSION: u32 = 1;
const MAX_SIZE: u64 = 32 << 20;

#[derive(Deserialize)]
struct Heading {
    format: String,
    version: u32,
}

#[derive(Serialize, Deserialize)]
struct State {
    format: String,
    version: u32,
    unix_millis: u64,
    boot_id: Option<String>,
    ports: Vec<LastPort>,
}

/// `None` if there is no such file yet, or it is empty, as `mktemp` leaves it.
pub(crate) fn load(path: &Path) -> Result<Option<LastRun>> {
    if file::is_stdout(path) {
        return Err(Error::Invalid("the state must be a file, for the next run to read".into()));
    }
    match file::read(path, MAX_SIZE) {
        Err(Error::Io { cause, .. }) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        bytes => file::with_text(&bytes?, parse).map_err(|error| error.in_file(path)),
    }
}

fn parse(text: &[u8]) -> Result<Option<LastRun>> {
    if text.trim_ascii().is_empty() {
        return Ok(None);
    }
    let refusal = |what: String| {
        Error::format(None, format!("{what}, and so is left as it is. Remove it, or name another"))
    };
    let foreign = || "it is not the state of a health check".to_owned();
    match serde_json::from_slice(text) {
        Ok(Heading { format, .. }) if format != FORMAT => return Err(refusal(foreign())),
        Ok(Heading { version, .. }) if version > VERSION => {
            return Err(refusal(format!("it has version {version}, of a later release")));
        }
        Ok(_) => {}
        Err(cause) if cause.is_eof() => return Err(refusal("it is cut short".into())),
        Err(_) => return Err(refusal(foreign())),
    }
    let State { unix_millis, boot_id, ports, .. } = serde_json::from_slice(text)
        .map_err(|cause| refusal(format!("it is damaged ({cause})")))?;
    Ok(Some(LastRun { time: UNIX_EPOCH + Duration::from_millis(unix_millis), boot_id, ports }))
}

pub(crate) fn save(path: &Path, run: &LastRun) -> Result<()> {
    let state = State {
        format: FORMAT.into(),
        version: VERSION,
        unix_millis: run.time.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64,
        boot_id: run.boot_id.clone(),
        ports: run.ports.clone(),
    };
    file::write(path, |out| {
        serde_json::to_writer_pretty(&mut *out, &state)?;
        writeln!(out)
    })
}
