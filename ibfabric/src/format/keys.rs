//! A subnet manager's files of keys. Each line is a port's GUID and what that port has.
//!
//! No error quotes a line, as that may hold a key.

use std::io;
use std::path::Path;

use ibmad::Keys;
use ibmad::wire::{Guid, Lid};

use super::cursor::parse_number;
use super::file;
use crate::error::{Error, Result};

const MAX_SIZE: u64 = 128 << 20;

/// Reads M_Keys for [`Options::m_keys`](crate::Options::m_keys): OpenSM's `guid2mkey`, or a file
/// that holds just one key.
///
/// If the keys differ, OpenSM's `neighbors` must be beside it, which says whose key a directed
/// route needs. Its `guid2lid`, if that is there, does the same for a LID.
pub fn read_m_keys(path: impl AsRef<Path>) -> Result<Keys> {
    let path = path.as_ref();
    let mut keys = read_keys(path)?;
    if keys.own.is_empty() {
        return Ok(keys);
    }
    let has_neighbors = read_beside(path, "neighbors", |words| add_neighbor(&mut keys, words))?;
    if !has_neighbors {
        let lack = "its ports have different keys, so the subnet manager's file `neighbors` must \
                    be beside it: that says which key to send to a device that is not yet known";
        return Err(Error::format(None, lack).in_file(path));
    }
    Ok(keys)
}

/// Reads PerfMgt's keys for [`Options::pm_keys`](crate::Options::pm_keys): a `guid2pmkey`, which is
/// laid out as `guid2mkey` is, or a file that holds just one key.
pub fn read_pm_keys(path: impl AsRef<Path>) -> Result<Keys> {
    read_keys(path.as_ref())
}

/// Reads vendor keys for [`Options::vs_keys`](crate::Options::vs_keys): a `guid2vskey`, which is
/// laid out in the same way, or a file that holds just one key.
pub fn read_vs_keys(path: impl AsRef<Path>) -> Result<Keys> {
    read_keys(path.as_ref())
}

/// Reads the keys, and if they differ, the LIDs beside them.
fn read_keys(path: &Path) -> Result<Keys> {
    let mut keys = Keys::default();
    read_lines(path, |words| add_key(&mut keys, words))?;

    // OpenSM gives all ports one key, and has 0 for those that it has yet to give it.
    let mut all = keys.own.values().copied().chain(keys.shared).filter(|&key| key != 0);
    let first = all.next();
    if keys.own.is_empty() && keys.shared.is_none() {
        return Err(Error::format(None, "it holds no key").in_file(path));
    } else if all.all(|key| Some(key) == first) {
        keys.own.clear();
        keys.shared = first;
        return Ok(keys);
    } else if keys.shared.is_some() {
        return Err(Error::format(None, "one of its keys has no GUID").in_file(path));
    }
    read_beside(path, "guid2lid", |words| add_lids(&mut keys, words))?;
    Ok(keys)
}

/// What a line should have been, if it cannot be read.
type Line = Result<(), &'static str>;

fn add_key(keys: &mut Keys, words: &[&str]) -> Line {
    const EXPECTED: &str = "expected a port's GUID and its key, or one key for all ports";
    match *words {
        [key] if keys.shared.is_none() && keys.own.is_empty() => {
            keys.shared = Some(parse_number(key).ok_or(EXPECTED)?);
        }
        [guid, key] => {
            let (guid, key) = (guid.parse().or(Err(EXPECTED))?, parse_number(key).ok_or(EXPECTED)?);
            if keys.own.insert(guid, key).is_some_and(|earlier| earlier != key) {
                return Err("an earlier line gives this port another key");
            }
        }
        _ => return Err(EXPECTED),
    }
    Ok(())
}

fn add_neighbor(keys: &mut Keys, words: &[&str]) -> Line {
    const EXPECTED: &str = "expected the two ends of a cable, each as GUID:PORT";
    let end = |word: &str| -> Option<(Guid, u8)> {
        let (guid, number) = word.split_once(':')?;
        Some((guid.parse().ok()?, number.parse().ok()?))
    };
    let [near, far] = *words else { return Err(EXPECTED) };
    let (near, (far_guid, _)) = (end(near).ok_or(EXPECTED)?, end(far).ok_or(EXPECTED)?);
    keys.neighbors.insert(near, far_guid);
    Ok(())
}

fn add_lids(keys: &mut Keys, words: &[&str]) -> Line {
    const EXPECTED: &str = "expected a port's GUID, and its first and last LID";
    /// With the largest LMC.
    const MOST: u16 = 128;
    let [guid, first, last] = *words else { return Err(EXPECTED) };
    match (guid.parse(), first.parse(), last.parse()) {
        (Ok(guid), Ok(Lid(first)), Ok(Lid(last))) if last.saturating_sub(first) < MOST => {
            keys.owners.extend((first..=last).map(|lid| (Lid(lid), guid)));
            Ok(())
        }
        _ => Err(EXPECTED),
    }
}

/// Reads the file with this name in another's folder, and says whether it is there.
fn read_beside(other: &Path, name: &str, add: impl FnMut(&[&str]) -> Line) -> Result<bool> {
    match read_lines(&other.with_file_name(name), add) {
        Err(Error::Io { cause, .. }) if cause.kind() == io::ErrorKind::NotFound => Ok(false),
        read => read.map(|()| true),
    }
}

fn read_lines(path: &Path, mut add: impl FnMut(&[&str]) -> Line) -> Result<()> {
    let bytes = file::read(path, MAX_SIZE)?;
    let text = file::decode(&bytes).map_err(|error| error.in_file(path))?;
    for (number, line) in file::lines(&text) {
        let line = String::from_utf8_lossy(line);
        let words: Vec<_> = line.split('#').next().unwrap_or_default().split_whitespace().collect();
        if !words.is_empty() {
            add(&words).map_err(|fault| file::bad_line(&text, number, fault).in_file(path))?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn read(files: &[(&str, &str)]) -> Result<Keys, String> {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            fs::write(folder.path().join(name), text).unwrap();
        }
        read_m_keys(folder.path().join("guid2mkey")).map_err(|error| error.to_string())
    }

    #[test]
    fn one_key_for_all_ports_needs_no_other_file() {
        for text in ["0x5e\n", "\u{feff}94 # ours\r\n", "0x1 0x5e\n\n0x2 0x0\n\n0x3 0x5e\n\n"] {
            assert_eq!(read(&[("guid2mkey", text)]).unwrap().shared, Some(0x5e), "{text}");
        }
    }

    #[test]
    fn different_keys_come_with_the_cables_and_the_lids() {
        let keys = read(&[
            ("guid2mkey", "0x1 0x11\n\n0x2 0x22\n\n"),
            ("neighbors", "0x1:1 0x2:7\n\n0x2:7 0x1:1\n\n"),
            ("guid2lid", "0x2 0x0004 0x0005\n\n"),
        ]);
        let keys = keys.unwrap();
        assert_eq!((keys.shared, keys.own[&Guid(2)]), (None, 0x22));
        assert_eq!((keys.neighbors[&(Guid(2), 7)], keys.owners[&Lid(5)]), (Guid(1), Guid(2)));
        assert_eq!(format!("{keys:?}"), "Keys { .. }");
    }

    #[test]
    fn an_error_names_the_file_and_the_line_but_no_key() {
        let two = "0x1 0x5ec2e7\n0x2 0x5ec2e8\n";
        let cases: [(&[_], _); 7] = [
            (&[], "guid2mkey: No such file"),
            (&[("guid2mkey", "\n# none\n")], "guid2mkey: it holds no key"),
            (&[("guid2mkey", "0x1 0x5ec2e7z\n")], "guid2mkey:1: expected a port's GUID"),
            (&[("guid2mkey", "0x1 0x5ec2e7\n0x2")], "Was it cut short?"),
            (&[("guid2mkey", "0x1 0x5ec2e7\n0x1 0x5ec2e8\n")], "guid2mkey:2: an earlier line"),
            (&[("guid2mkey", two)], "`neighbors` must be beside it"),
            (&[("guid2mkey", two), ("neighbors", "0x1 0x2\n")], "neighbors:1: expected the two"),
        ];
        for (files, cause) in cases {
            let error = read(files).unwrap_err();
            assert!(error.contains(cause) && !error.contains("5ec2e"), "{error}");
        }
    }
}
