//! Slurm's `topology.conf`, and its host lists in a file.

use std::fmt::{self, Display, Formatter};
use std::path::Path;

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::file;
use super::json::{gaps, object};
use crate::analyze::wording::list_up_to;
use crate::analyze::{SlurmEntry, SlurmTopology};
use crate::model::{HostList, Node, host_list};
use crate::{Error, Result};

const MAX_LIST_SIZE: u64 = 32 << 20;

impl HostList {
    /// Reads a list from a file of at most 32 MiB, in which `#` starts a comment. The path `-` is
    /// standard input.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let mut text = String::new();
        for (_, line) in file::lines(&file::decode(&file::read(path, MAX_LIST_SIZE)?)?) {
            text += String::from_utf8_lossy(line).split('#').next().unwrap_or_default();
            text.push('\n');
        }
        text.parse().map_err(|error: Error| Error::format(None, error.to_string()).in_file(path))
    }
}

fn compress(names: &[String]) -> String {
    host_list::compress(names.iter().map(String::as_str))
}

impl Display for SlurmTopology<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let plugin = if self.is_blocks { "block" } else { "tree" };
        writeln!(f, "# For TopologyPlugin=topology/{plugin}, from a fabric of {}", self.fabric)?;
        for entry in &self.entries {
            comment(f, entry)?;
            let key = if self.is_blocks { "BlockName" } else { "SwitchName" };
            if entry.below.is_empty() {
                writeln!(f, "{key}={} Nodes={}", entry.name, compress(&entry.hosts))?;
            } else {
                writeln!(f, "{key}={} Switches={}", entry.name, compress(&entry.below))?;
            }
        }
        if self.is_blocks {
            let sizes: Vec<_> = block_sizes(self).iter().map(usize::to_string).collect();
            writeln!(f, "BlockSizes={}", sizes.join(","))?;
        }
        Ok(())
    }
}

/// Names the switches that an entry stands for, unless its own name does.
fn comment(f: &mut Formatter<'_>, entry: &SlurmEntry<'_>) -> fmt::Result {
    let names: Vec<_> = entry.merged.iter().map(Node::to_string).collect();
    if names.is_empty() || (names.len() == 1 && names[0].contains(&entry.name)) {
        return Ok(());
    }
    // To Slurm, a backslash at a line's end joins the next one to it.
    writeln!(f, "# {}", list_up_to(4, names).replace('\\', "/"))
}

/// No block may be smaller than the first size, and each further one is a power of two times that.
fn block_sizes(topology: &SlurmTopology<'_>) -> Vec<usize> {
    if !topology.is_blocks {
        return Vec::new();
    }
    let smallest = topology.entries.iter().map(|entry| entry.hosts.len()).min().unwrap_or(1);
    (0..=topology.entries.len().ilog2()).map(|doublings| smallest << doublings).collect()
}

impl Serialize for SlurmTopology<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        object!(serializer, {
            "complete": self.fabric.is_complete(),
            "format": if self.is_blocks { "block" } else { "tree" },
            "entries": self.entries,
            "block_sizes": block_sizes(self),
            "unnamed": self.unnamed(),
            "absent": self.absent(),
            "gaps": gaps(self.fabric),
        })
    }
}

impl Serialize for SlurmEntry<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        object!(serializer, {
            "name": self.name,
            "nodes": self.hosts,
            "switches": self.below,
            "stands_for": Vec::from_iter(self.merged.iter().map(|node| node.name())),
        })
    }
}
