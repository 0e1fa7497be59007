//! The lines of `ibnetdiscover -p`.
//!
//! ```text
//! SW  1  1 0x0000000000200000 4x EDR - CA  2  1 0x0000000000100001 ( 'edge' - 'yew' )
//! SW  1  4 0x0000000000200000 4x SDR                'edge'
//! ```

use ibmad::wire::NodeKind;

use super::{End, PortLine, take_guid, take_lid, take_port, within_parentheses};
use crate::error::Result;
use crate::format::cursor::{Cursor, Parsed};
use crate::format::file;
use crate::model::ListedState;

const KINDS: [(&str, NodeKind); 3] =
    [("SW", NodeKind::Switch), ("CA", NodeKind::Ca), ("RT", NodeKind::Router)];

pub(super) fn is_port_line(line: &[u8]) -> bool {
    let mut text = Cursor(line);
    take_kind(&mut text).is_some()
        && take_lid(&mut text).is_ok()
        && take_port(&mut text).is_ok()
        && text.starts_with("0x")
}

/// `None` for a line that is no port's.
pub(super) fn parse(number: usize, line: &[u8]) -> Parsed<Option<PortLine<'_>>> {
    let mut text = Cursor(line);
    let Some(kind) = take_kind(&mut text) else { return Ok(None) };
    let Ok(lid) = take_lid(&mut text) else { return Ok(None) };
    let port = take_port(&mut text)?;
    let guid = take_guid(&mut text)?;
    let width = text.take_value("a width, such as 4x")?;
    let speed = text.take_value("a speed, such as HDR")?;

    let mut line = PortLine {
        number,
        heading: None,
        kind: Some(kind),
        guid,
        near: End { lid, port, name: b"" },
        far: None,
        far_guid: None,
        external: None,
        width: None,
        speed: None,
        listed: ListedState::default(),
    };
    if !text.take("-") {
        // It may be down, or its peer silent. Either way, the rate that it shows means nothing.
        line.near.name =
            within_quotes(text).ok_or("the node's name in single quotes")?.trim_ascii();
        return Ok(Some(line));
    }

    take_kind(&mut text).ok_or("SW, CA or RT for the other end")?;
    let (lid, port) = (take_lid(&mut text)?, take_port(&mut text)?);
    line.far_guid = Some(take_guid(&mut text)?);
    let [name, far_name] = both_names(text).ok_or("both names, as in ( 'leaf1' - 'node07' )")?;
    line.near.name = name;
    line.far = Some(End { lid, port, name: far_name });
    (line.width, line.speed) = (width, speed);
    Ok(Some(line))
}

fn take_kind(text: &mut Cursor<'_>) -> Option<NodeKind> {
    let word = text.take_word()?;
    let (_, kind) = KINDS.iter().find(|(name, _)| name.eq_ignore_ascii_case(word))?;
    Some(*kind)
}

/// Names are not escaped, so the closing quote is the one that ends the text.
fn within_quotes(text: Cursor<'_>) -> Option<&[u8]> {
    text.after("'")?.0.strip_suffix(b"'")
}

fn both_names(text: Cursor<'_>) -> Option<[&[u8]; 2]> {
    let names = within_quotes(Cursor(within_parentheses(text)?.trim_ascii_end()))?;
    for at in memchr::memchr_iter(b'\'', names) {
        if let Some(second) = Cursor(&names[at + 1..]).after_phrase("- '") {
            return Some([names[..at].trim_ascii(), second.0.trim_ascii()]);
        }
    }
    None
}

/// The tool counts a switch's ports down to 1, so a cut shows even among those without a cable.
pub(super) fn check_last_switch(text: &[u8], lines: &[PortLine<'_>]) -> Result<()> {
    let Some(last) = lines.last().filter(|it| it.kind == Some(NodeKind::Switch)) else {
        return Ok(());
    };
    let port = last.near.port;
    let has_lower = lines.iter().any(|line| line.guid == last.guid && line.near.port < port);
    if port > 1 && !has_lower {
        return Err(file::cut_short(
            text,
            format!("lacks the ports of its last switch below {port}"),
        ));
    }
    Ok(())
}
