//! Files of known faults: a line for each, with its key, its figures and a note.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;

use jiff::civil::Date;

use super::file;
use crate::analyze::{Code, Report, Severity};
use crate::error::{Error, Result};
use crate::model::{KnownFault, KnownFaults, Printable};

const HEADER: &str = "\
# Known faults, for `ibfabric check --known`. Each line is a key, how bad the fault may be, and a
# note after a `#`. Add until=YYYY-MM-DD before the note, to have it count again after that day.";

impl KnownFaults {
    /// The most bytes that a file of known faults may hold: 32 MiB.
    pub const MAX_SIZE: u64 = 32 << 20;

    /// Reads a file with lines such as
    /// `link-degraded:0x0002c90300100100/11 Gbps=50 until=2027-01-31 # cable ordered`.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_bytes(&file::read(path.as_ref(), Self::MAX_SIZE)?, path)
    }

    /// Reads the bytes of a file that [`load`](Self::load) accepts. Messages call it `name`.
    pub fn from_bytes(bytes: &[u8], name: impl AsRef<Path>) -> Result<Self> {
        read(bytes).map_err(|error| error.in_file(name.as_ref()))
    }
}

fn read(bytes: &[u8]) -> Result<KnownFaults> {
    if bytes.len() as u64 > KnownFaults::MAX_SIZE {
        return Err(file::too_large(KnownFaults::MAX_SIZE));
    }
    let mut by_key = BTreeMap::new();
    for (number, line) in file::lines(&file::decode(bytes)?) {
        if line.starts_with(b"#") {
            continue;
        }
        let (key, fault) = entry(&String::from_utf8_lossy(line), number)
            .map_err(|message| Error::format(number, message))?;
        if let Some(KnownFault { line, .. }) = by_key.insert(key, fault) {
            return Err(Error::format(number, format!("line {line} has this key too")));
        }
    }
    Ok(KnownFaults { by_key })
}

fn entry(line: &str, number: usize) -> Result<(String, KnownFault), String> {
    let (entry, note) = line.split_once('#').unwrap_or((line, ""));
    let mut words = entry.split_whitespace();
    // One that is copied from JSON has its quotes.
    let key = words.next().unwrap_or_default().trim_matches(['"', '\'']).to_lowercase();
    if key.split(':').next().unwrap_or_default().parse::<Code>().is_err() {
        return Err(format!(
            "\"{:.60}\" is not the key of a finding. `ibfabric check --json` shows the keys",
            Printable(&key)
        ));
    }

    let mut fault = KnownFault { note: note.trim().into(), line: number, ..KnownFault::default() };
    for word in words {
        let shown = format!("\"{:.60}\"", Printable(word));
        let Some((name, value)) = word.split_once('=') else {
            return Err(format!(
                "{shown} is not like until=2027-01-31 or Gbps=50. A note starts with #"
            ));
        };
        let date =
            || value.parse::<Date>().map_err(|_| format!("{shown} needs a date as YYYY-MM-DD"));
        if name.eq_ignore_ascii_case("until") {
            fault.until = Some(date()?);
        } else if name.eq_ignore_ascii_case("since") {
            fault.since = Some(date()?);
        } else if let Ok(value) = value.parse() {
            fault.level.set(name, value);
        } else {
            return Err(format!(
                "{shown} needs a whole number. Only since= and until= take a date"
            ));
        }
    }
    Ok((key, fault))
}

/// Without the note.
fn line_of(key: &str, fault: &KnownFault) -> String {
    let mut words = vec![key.to_owned()];
    words.extend(fault.level.0.iter().map(|(name, value)| format!("{name}={value}")));
    words.extend(fault.since.map(|date| format!("since={date}")));
    words.extend(fault.until.map(|date| format!("until={date}")));
    words.join(" ")
}

/// A note keeps its bytes, whatever their encoding.
fn with_note_of(old_line: &[u8], new_line: String) -> Vec<u8> {
    match old_line.iter().position(|&byte| byte == b'#') {
        Some(start) => [new_line.as_bytes(), b" ", &old_line[start..]].concat(),
        None => new_line.into_bytes(),
    }
}

impl Report {
    /// Writes each error and warning to a file of [`KnownFaults`], as bad as it is now. If the file
    /// exists, it is added to: its notes, its dates of expiry and its other lines stay. The path
    /// `-` is standard output.
    pub fn save_known(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let old = read_if_any(path)?;
        let mut known = KnownFaults::from_bytes(&old, path)?;
        let old = file::decode(&old)?;
        let mut lines: BTreeMap<usize, Vec<u8>> =
            file::lines(&old).map(|(number, line)| (number, line.to_vec())).collect();

        let today = jiff::ZonedDateTime::now().date();
        let mut added = if lines.is_empty() { format!("{HEADER}\n") } else { String::new() };
        let findings = self.findings().iter().filter(|it| it.severity() > Severity::Info);
        for fault in findings.flat_map(|finding| &finding.faults) {
            match known.by_key.get_mut(&fault.key) {
                Some(entry) if entry.outgrown_by(&fault.level).is_none() => {}
                Some(entry) => {
                    entry.level.accept(&fault.level);
                    entry.since = Some(today);
                    let line = lines.entry(entry.line).or_default();
                    *line = with_note_of(line, line_of(&fault.key, entry));
                }
                None => {
                    let mut entry = KnownFault { since: Some(today), ..KnownFault::default() };
                    entry.level.accept(&fault.level);
                    let (summary, line) = (Printable(&fault.summary), line_of(&fault.key, &entry));
                    added += &format!("\n# {summary}\n{line}\n");
                    known.by_key.insert(fault.key.clone(), KnownFault::default());
                }
            }
        }

        file::write(path, |out| {
            let mut last = 0;
            for (&number, line) in &lines {
                // The reader leaves out blank lines, but counts them.
                out.write_all(&b"\n".repeat(number - last - 1))?;
                out.write_all(line)?;
                out.write_all(b"\n")?;
                last = number;
            }
            out.write_all(added.as_bytes())
        })
    }
}

/// What a file holds that is to be added to.
fn read_if_any(path: &Path) -> Result<Vec<u8>> {
    if file::is_stdout(path) {
        return Ok(Vec::new());
    }
    match file::read(path, KnownFaults::MAX_SIZE) {
        Err(Error::Io { cause, .. }) if cause.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        read => read,
    }
}
