//! Node-name map files: a GUID and a quoted name on each line.

use std::path::Path;

use ibmad::wire::{Guid, NodeDescription};

use super::file;
use crate::error::{Error, Result};
use crate::model::{Fabric, NameMap, NodeId, count};

const MAX_SIZE: u64 = 32 << 20;
const MAX_WARNINGS: usize = 10;

impl NameMap {
    /// The file that the stock tools read by default.
    pub const DEFAULT_PATH: &str = "/etc/rdma/ib-node-name-map";

    /// Reads a map of at most 32 MiB. Each line is `0x0002c90300001234 "name"`, or a `#` comment.
    /// Any other is passed over, with a [warning](Self::warnings).
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        read(&file::read(path, MAX_SIZE)?, Some(path)).map_err(|error| error.in_file(path))
    }

    /// Reads [`DEFAULT_PATH`](Self::DEFAULT_PATH). Without that file, the map is empty.
    pub fn load_default() -> Result<Self> {
        let path = Path::new(Self::DEFAULT_PATH);
        if path.exists() { Self::load(path) } else { Ok(Self::default()) }
    }

    /// Reads the bytes of a file that [`load`](Self::load) accepts.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        read(bytes, None)
    }
}

fn read(bytes: &[u8], path: Option<&Path>) -> Result<NameMap> {
    let warning =
        |line, message| Error::Format { path: path.map(Path::to_owned), line, message }.to_string();
    let (mut entries, mut warnings, mut more) = (Vec::new(), Vec::new(), 0);
    let text = file::decode(bytes)?;
    for (number, line) in file::lines(&text) {
        if line.starts_with(b"#") {
            continue;
        }
        match entry(&String::from_utf8_lossy(line)) {
            Ok(entry) => entries.push(entry),
            Err(_) if warnings.len() == MAX_WARNINGS => more += 1,
            Err(fault) => {
                warnings.push(warning(Some(number), format!("{fault}, so it is ignored")))
            }
        }
    }
    if entries.is_empty() && text.contains(&0) {
        return Err(Error::format(None, file::why_unknown(&text, "not a node-name map")));
    }
    if more > 0 {
        warnings.push(warning(None, format!("{} ignored too", count(more, "more line"))));
    }
    Ok(NameMap::from_iter(entries).with_warnings(warnings))
}

fn entry(line: &str) -> Result<(Guid, String), &'static str> {
    if line.contains('\0') {
        return Err("the line is not UTF-8 text");
    }
    let (guid, rest) = line.split_at(line.find([' ', '\t', '"']).unwrap_or(line.len()));
    let guid = guid.parse().or(Err("the line does not start with a GUID"))?;
    let name = match rest.trim_start().strip_prefix('"') {
        Some(quoted) => up_to_closing_quote(quoted).ok_or("the line lacks a closing quote")?,
        // Without quotes, it runs up to a comment.
        None => rest.split('#').next().unwrap_or_default().trim(),
    };
    if name.is_empty() {
        return Err("the line has a GUID, but no name");
    }
    Ok((guid, name.to_owned()))
}

/// A name may hold quotes itself, and so may a comment after it. So the quote that closes the name
/// is the first that only a comment follows, or nothing. Failing that, the rest is a remark.
fn up_to_closing_quote(text: &str) -> Option<&str> {
    for (at, _) in text.match_indices('"') {
        let after = text[at + 1..].trim_start();
        if after.is_empty() || after.starts_with('#') {
            return Some(&text[..at]);
        }
    }
    Some(text.split_once('"')?.0)
}

/// The names in a listing that came from a map, and are too long to be descriptions.
#[derive(Default)]
pub(super) struct LongNames(Vec<(NodeId, String)>);

impl LongNames {
    /// Gives a node the name that a file has for it.
    pub(super) fn describe(&mut self, fabric: &mut Fabric, node: NodeId, name: &[u8]) {
        let description = NodeDescription::new(name);
        fabric.node_mut(node).description = description;
        if description.is_none() {
            self.0.push((node, String::from_utf8_lossy(name).into()));
        }
    }

    /// Finishes a fabric whose nodes all have their GUIDs.
    pub(super) fn finish(self, fabric: Fabric) -> Fabric {
        let names = self.0.into_iter().map(|(node, name)| (fabric.node(node).guid(), name));
        let names = NameMap::from_iter(names);
        fabric.finish().with_names(names)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_maps_as_people_write_them() {
        let text = "\u{feff}# racks\r\n\r\n0x0A \"leaf #1\"  # the \"old\" one\r\n  0X0b\tspine 2 # new\n\
                    0xa \"again\"\n0xc\"19\" rack\"\n0xd \"spare\" in rack 3";
        let expected = [
            (Guid(10), "leaf #1"),
            (Guid(11), "spine 2"),
            (Guid(12), "19\" rack"),
            (Guid(13), "spare"),
        ];
        assert_eq!(NameMap::from_bytes(text.as_bytes()).unwrap(), NameMap::from_iter(expected));
    }

    #[test]
    fn an_odd_line_is_named_and_the_rest_is_used() {
        for (odd, fault) in [
            ("leaf1 0x0a", "does not start with a GUID"),
            ("0xXXXX \"spare\"", "does not start with a GUID"),
            ("0x0a", "has a GUID, but no name"),
            ("0x0a # no name", "has a GUID, but no name"),
            ("0x0a \"\"", "has a GUID, but no name"),
            ("0x0a \"open", "lacks a closing quote"),
            ("0\0x\0a\0", "is not UTF-8 text"),
        ] {
            let map = NameMap::from_bytes(format!("0x1 a\n\n{odd}\n0x2 b").as_bytes()).unwrap();
            assert_eq!(map, NameMap::from_iter([(Guid(1), "a"), (Guid(2), "b")]));
            assert_eq!(map.warnings(), [format!("line 3: the line {fault}, so it is ignored")]);
        }
    }

    #[test]
    fn a_file_of_another_kind_does_not_flood_the_terminal() {
        let map = NameMap::from_bytes("hello\n".repeat(500).as_bytes()).unwrap();
        assert_eq!(map.warnings()[MAX_WARNINGS..], ["490 more lines ignored too"]);
    }
}
