//! Which two lines of a listing are one cable's. It has a line at each end, or is not whole.

use ibmad::wire::Guid;
use rustc_hash::FxHashMap;

use super::nodes::Draft;
use super::{End, PortLine};
use crate::error::{Error, Result};
use crate::format::file;
use crate::model::{Fabric, Gap, PortId, Printable};

/// What finds the line of a port.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Address<'a> {
    Guid(Guid, u8),
    /// LIDs may be 0 or repeat, so all else that is known of both ends has to help.
    Ends {
        near: End<'a>,
        far: End<'a>,
    },
}

impl<'a> Address<'a> {
    /// That of a line with a cable, and that of the cable's other end.
    fn of(line: &PortLine<'a>) -> Option<[Self; 2]> {
        let (near, far) = (line.near, line.far?);
        Some(match line.far_guid {
            Some(guid) => [Self::Guid(line.guid, near.port), Self::Guid(guid, far.port)],
            None => [Self::Ends { near, far }, Self::Ends { near: far, far: near }],
        })
    }
}

pub(super) fn connect(text: &[u8], lines: &[PortLine<'_>], draft: &mut Draft) -> Result<()> {
    let mut by_address: FxHashMap<Address, usize> = FxHashMap::default();
    for (index, line) in lines.iter().enumerate() {
        let Some([own, _]) = Address::of(line) else { continue };
        if let Some(earlier) = by_address.insert(own, index) {
            let message = format!(
                "line {} has the same LIDs, ports and names, so their cables cannot be told \
                 apart. Use iblinkinfo -l, which has GUIDs, with one file for each subnet",
                lines[earlier].number
            );
            return Err(Error::format(line.number, message));
        }
    }

    let Draft { fabric, ports, .. } = draft;
    for (line, &port) in lines.iter().zip(&*ports) {
        let (Some([_, other]), Some(far)) = (Address::of(line), line.far) else {
            if fabric.port(port).has_link() {
                fabric.gaps.push(Gap::without_peer(port));
            }
            continue;
        };
        let Some(&index) = by_address.get(&other) else {
            let name = String::from_utf8_lossy(far.name);
            let (name, number) = (Printable(&name), line.number);
            let lack = format!(
                "has no line for {name:.64} port {} that leads back to line {number}",
                far.port
            );
            return Err(file::cut_short(text, lack + ", as if it had been filtered"));
        };
        fabric.try_connect(port, ports[index]).map_err(|it| Error::format(line.number, it))?;
    }

    if by_address.is_empty() && fabric.gaps.is_empty() {
        return Err(file::cut_short(
            text,
            "has no cable, as if it had been filtered or its own port down",
        ));
    }
    check_one_subnet(fabric, lines, ports)
}

/// A tool finds each node by a cable from an earlier one.
fn check_one_subnet(fabric: &Fabric, lines: &[PortLine<'_>], ports: &[PortId]) -> Result<()> {
    let parts = fabric.parts();
    let mut first = None;
    for (line, port) in lines.iter().zip(ports) {
        let part = parts[port.index()];
        // An adapter's port without a cable is a part by itself.
        let counts = line.far.is_some() || fabric.port(*port).node().is_switch();
        if counts && *first.get_or_insert(part) != part {
            return Err(file::second_dump(line.heading.unwrap_or(line.number)));
        }
    }
    Ok(())
}
