//! Following a LID through the switches' forwarding tables, a block at a time.

use ibmad::Client;
use ibmad::wire::{ForwardingBlock, Lid};

use super::ask::{Get, Planner, get_each};
use crate::Result;
use crate::model::{Break, Port, Route};

/// The route from one end port to another, by `lid` or else by the destination's first LID.
pub(crate) fn follow(
    client: &mut Client,
    planner: &Planner,
    from: Port<'_>,
    to: Port<'_>,
    lid: Option<Lid>,
) -> Result<Route> {
    let lid = lid.or(to.lid()).unwrap_or_default();
    let mut exits = Vec::new();
    let broken = if lid.is_unicast() {
        walk(client, planner, from, to, lid, &mut exits)?
    } else {
        Some(Break::NoLid(to.id()))
    };
    let exits = exits.into_iter().map(Port::id).collect();
    Ok(Route { from: from.id(), to: to.id(), lid, exits, broken })
}

/// Adds each hop to `exits`, and returns what stopped it short of `to`, if anything did.
fn walk<'a>(
    client: &mut Client,
    planner: &Planner,
    from: Port<'a>,
    to: Port<'a>,
    lid: Lid,
    exits: &mut Vec<Port<'a>>,
) -> Result<Option<Break>> {
    let mut at = from;
    loop {
        let node = at.node();
        let exit = if node.is_switch() {
            if exits.iter().any(|exit| exit.node() == node) {
                return Ok(Some(Break::Loop(node.id())));
            }
            // A switch's table decides even for its own LID, which it must send to port 0.
            match look_up(client, planner, at.end_port(), lid)? {
                Ok(exit) => exit,
                Err(broken) => return Ok(Some(broken)),
            }
        } else {
            at
        };

        // A CA forwards nothing, so any but the first is where the packet ends.
        let ends_at_ca = !node.is_switch() && (at == to || !exits.is_empty());
        if exit.number() == 0 || ends_at_ca {
            if exit.first_plane() == to.first_plane() {
                return Ok(None);
            }
            return Ok(Some(Break::Astray(exit.id())));
        }

        if !exit.may_be_active() {
            return Ok(Some(Break::NotActive(exit.id())));
        }
        let Some(peer) = exit.peer() else { return Ok(Some(Break::Silent(exit.id()))) };
        if !peer.may_be_active() {
            return Ok(Some(Break::NotActive(peer.id())));
        }
        exits.push(exit);
        at = peer;
    }
}

/// The port to which a switch, given by its port 0, sends a LID.
fn look_up<'a>(
    client: &mut Client,
    planner: &Planner,
    port0: Port<'a>,
    lid: Lid,
) -> Result<Result<Port<'a>, Break>> {
    let switch = port0.node();
    let no_entry = Break::NoEntry(switch.id());
    // What a table holds above its top is left over, and not used.
    if switch.switch_info().is_some_and(|info| lid > info.linear_top()) {
        return Ok(Err(no_entry));
    }
    let get = Get::new(port0, ForwardingBlock::modifier(lid));
    let block = match get_each::<ForwardingBlock>(client, planner, &[get])?[&port0.id()] {
        Ok(block) => block,
        Err(cause) => return Ok(Err(Break::Unread(switch.id(), cause))),
    };
    let exit = block.port(lid).and_then(|number| switch.port(number));
    Ok(exit.ok_or(no_entry))
}
