//! Reading the listings that have a line for each port: `ibnetdiscover -p`, and `iblinkinfo` with
//! or without `-l`.
//!
//! | File | Job |
//! |---|---|
//! | `ports`, `linkinfo` | The lines of each tool |
//! | `nodes` | Which lines are one node's |
//! | `cables` | Which two lines are one cable's |

mod cables;
mod linkinfo;
mod nodes;
mod ports;

#[cfg(test)]
mod tests;

use std::borrow::Cow;

use ibmad::wire::{Guid, Lid, NodeKind, Speed, Width};

use super::cursor::{Cursor, Parsed};
use super::file;
use crate::error::{Error, Result};
use crate::model::{Fabric, ListedState};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    Ports,
    LinkInfo,
}

impl Layout {
    /// The layout in which a line is a port's, if there is one.
    pub(super) fn of(line: &[u8]) -> Option<Self> {
        let line = &*with_plain_spaces(line);
        if ports::is_port_line(line) {
            Some(Self::Ports)
        } else if linkinfo::is_port_line(line) {
            Some(Self::LinkInfo)
        } else {
            None
        }
    }
}

/// What a listing says of one port.
struct PortLine<'a> {
    number: usize,
    /// The number of the heading that it stands under. Only `iblinkinfo` without `-l` has them.
    heading: Option<usize>,
    /// `iblinkinfo -l` does not say.
    kind: Option<NodeKind>,
    guid: Guid,
    near: End<'a>,
    /// Unless it is down, or its peer was silent.
    far: Option<End<'a>>,
    /// `iblinkinfo` without `-l` does not say.
    far_guid: Option<Guid>,
    /// The number on a director's front panel.
    external: Option<u8>,
    width: Option<Width>,
    speed: Option<Speed>,
    listed: ListedState,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct End<'a> {
    lid: Option<Lid>,
    port: u8,
    /// Trimmed, as the layouts pad it.
    name: &'a [u8],
}

/// Reads a listing. Lines that are no part of it are passed over: if a port's was among them, the
/// other end of its cable shows that.
pub(super) fn read(text: &[u8], layout: Layout) -> Result<Fabric> {
    let text = &*with_plain_spaces(text);
    let mut lines = Vec::new();
    let mut heading = None;
    let mut all = file::lines(text).peekable();
    while let Some((number, line)) = all.next() {
        let parsed = match layout {
            Layout::Ports => ports::parse(number, line),
            Layout::LinkInfo => linkinfo::parse(number, line, &mut heading),
        };
        match (parsed, all.peek()) {
            (Ok(line), _) => lines.extend(line),
            (Err(what), None) if file::is_last_line_open(text) => {
                return Err(file::bad_line(text, number, format!("expected {what}")));
            }
            // Somebody's words may start as a port's line does.
            (Err(_), _) if Layout::of(line) != Some(layout) => {}
            (Err(what), next) => {
                let may_go_on = next.is_some_and(|(_, next)| Layout::of(next).is_none());
                let hint = if may_go_on { ". Was the line wrapped?" } else { "" };
                return Err(Error::format(number, format!("expected {what}{hint}")));
            }
        }
        if lines.len() > Fabric::MAX_PORTS {
            return Err(Error::format(number, Fabric::over_limit()));
        }
    }

    let mut draft = nodes::add(&lines)?;
    cables::connect(text, &lines, &mut draft)?;
    if layout == Layout::Ports {
        ports::check_last_switch(text, &lines)?;
    }
    Ok(draft.names.finish(draft.fabric))
}

/// A number, or the `?` that we write for one that is not known.
fn take_lid(text: &mut Cursor<'_>) -> Parsed<Option<Lid>> {
    if text.take("?") {
        return Ok(None);
    }
    Ok(Some(Lid(text.take_decimal().ok_or("a LID from 0 to 65535")?)))
}

fn take_port(text: &mut Cursor<'_>) -> Parsed<u8> {
    let number = text.take_decimal().filter(|number| (1..=254).contains(number));
    number.ok_or("a port number from 1 to 254")
}

fn take_guid(text: &mut Cursor<'_>) -> Parsed<Guid> {
    let guid = if text.starts_with("0x") { text.take_hex() } else { None };
    guid.filter(|&guid| guid != 0).map(Guid).ok_or("a port's GUID")
}

/// What a line ends with. In a mail, somebody's remark may follow.
fn within_parentheses(text: Cursor<'_>) -> Option<&[u8]> {
    let rest = text.after("(")?.0;
    Some(&rest[..rest.iter().rposition(|&byte| byte == b')')?])
}

/// Mail and web pages turn spaces into no-break ones, also in the names by which lines are paired.
fn with_plain_spaces(text: &[u8]) -> Cow<'_, [u8]> {
    const NO_BREAK: &[u8] = "\u{a0}".as_bytes();
    if text.is_ascii() {
        return text.into();
    }
    let (mut plain, mut done) = (Vec::new(), 0);
    for at in memchr::memmem::find_iter(text, NO_BREAK) {
        plain.extend(&text[done..at]);
        plain.push(b' ');
        done = at + NO_BREAK.len();
    }
    plain.extend(&text[done..]);
    plain.into()
}
