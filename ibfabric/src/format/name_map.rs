//! Node-name map files: a GUID and a quoted name on each line.

use std::path::Path;

use ibmad::wire::Guid;

use super::file;
use crate::error::{Error, Result};
use crate::model::NameMap;

const MAX_SIZE: u64 = 32 << 20;

impl NameMap {
    /// The file that the stock tools read by default.
    pub const DEFAULT_PATH: &str = "/etc/rdma/ib-node-name-map";

    /// Reads a map of at most 32 MiB. Each line is `0x0002c90300001234 "name"`, or a `#` comment.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::from_bytes(&file::read(path, MAX_SIZE)?).map_err(|error| error.in_file(path))
    }

    /// Reads [`DEFAULT_PATH`](Self::DEFAULT_PATH). Without that file, the map is empty.
    pub fn load_default() -> Result<Self> {
        let path = Path::new(Self::DEFAULT_PATH);
        if path.exists() { Self::load(path) } else { Ok(Self::default()) }
    }

    /// Reads the bytes of a file that [`load`](Self::load) accepts.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let mut entries = Vec::new();
        for (number, line) in file::lines(bytes) {
            if line.starts_with(b"#") {
                continue;
            }
            let Some(entry) = entry(&String::from_utf8_lossy(line)) else {
                let message = "expected a GUID and a name, such as 0x0002c90300001234 \"leaf1\"";
                return Err(Error::format(number, message));
            };
            entries.push(entry);
        }
        Ok(Self::from_iter(entries))
    }
}

fn entry(line: &str) -> Option<(Guid, String)> {
    let (guid, rest) = line.split_at(line.find([' ', '\t', '"'])?);
    let name = match rest.trim_start().strip_prefix('"') {
        Some(quoted) => up_to_closing_quote(quoted)?,
        // Without quotes, it runs up to a comment.
        None => rest.split('#').next()?.trim(),
    };
    if name.is_empty() {
        return None;
    }
    Some((guid.parse().ok()?, name.to_owned()))
}

/// A name may hold quotes itself, and so may a comment after it. So the quote that closes the name
/// is the first that only a comment follows, or nothing.
fn up_to_closing_quote(text: &str) -> Option<&str> {
    for (at, _) in text.match_indices('"') {
        let after = text[at + 1..].trim_start();
        if after.is_empty() || after.starts_with('#') {
            return Some(&text[..at]);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_maps_as_people_write_them() {
        let text = "\u{feff}# racks\r\n\r\n0x0A \"leaf #1\"  # the \"old\" one\r\n  0X0b\tspine 2 # new\n\
                    0xa \"again\"\n0xc\"19\" rack\"";
        let expected = [(Guid(10), "leaf #1"), (Guid(11), "spine 2"), (Guid(12), "19\" rack")];
        assert_eq!(NameMap::from_bytes(text.as_bytes()).unwrap(), NameMap::from_iter(expected));
    }

    #[test]
    fn names_the_malformed_line() {
        for bad in ["leaf1 0x0a", "0x0a", "0x0a \"open", "0x0a # no name"] {
            let error =
                NameMap::from_bytes(format!("0x1 \"a\"\n\n{bad}\n").as_bytes()).unwrap_err();
            assert!(error.to_string().starts_with("line 3: expected a GUID"), "{bad}: {error}");
        }
    }
}
