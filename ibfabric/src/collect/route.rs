//! Following a LID through the switches' forwarding tables, a block at a time.

use ibmad::Client;
use ibmad::wire::{ForwardingBlock, Lid, PortState};

use super::survey::Reach;
use crate::model::Route;
use crate::{Break, Cause, Node, Port, Result};

/// The route from one end port to another, by `lid` or else by the destination's first LID.
pub(super) fn follow(
    client: &mut Client,
    reach: &Reach,
    [from, to]: [Port<'_>; 2],
    lid: Option<Lid>,
) -> Result<Route> {
    let lid = lid.or(to.lid()).unwrap_or_default();
    let mut exits = Vec::new();
    let mut at = from;
    let broken = loop {
        let node = at.node();
        if !lid.is_unicast() {
            break Some(Break::NoLid(to.id()));
        }
        if exits.iter().any(|exit: &Port| exit.node() == node && node.is_switch()) {
            break Some(Break::Loop(node.id()));
        }
        // A switch's table decides even for its own LID, which it must send to port 0.
        let exit = match node.is_switch() {
            true => match exit_for(client, reach, node, lid)? {
                Ok(exit) => exit,
                Err(broken) => break Some(broken),
            },
            false => at,
        };
        let has_arrived =
            exit.number() == 0 || (!node.is_switch() && (at == to || !exits.is_empty()));
        if has_arrived {
            break (exit.first_plane() != to.first_plane()).then_some(Break::Astray(exit.id()));
        }
        let idle = |port: &Port| port.state().is_some_and(|state| state != PortState::Active);
        match exit.peer() {
            peer if idle(&exit) || peer.as_ref().is_some_and(idle) => {
                let port = peer.filter(|_| !idle(&exit)).unwrap_or(exit);
                break Some(Break::NotActive(port.id()));
            }
            None => break Some(Break::Silent(exit.id())),
            Some(peer) => at = peer,
        }
        exits.push(exit);
    };
    let exits = exits.into_iter().map(Port::id).collect();
    Ok(Route { from: from.id(), to: to.id(), lid, exits, broken })
}

fn exit_for<'a>(
    client: &mut Client,
    reach: &Reach,
    switch: Node<'a>,
    lid: Lid,
) -> Result<Result<Port<'a>, Break>> {
    let no_entry = Break::NoEntry(switch.id());
    // What a table holds above its top is left over, and not used.
    if switch.switch_info().is_some_and(|info| lid > info.linear_top()) {
        return Ok(Err(no_entry));
    }
    let block = match switch.port(0).and_then(|port| reach.to(port)) {
        Some(way) => way.get::<ForwardingBlock>(client, ForwardingBlock::modifier(lid))?,
        None => Err(Cause::TooFar),
    };
    Ok(match block {
        Ok(block) => block.port(lid).and_then(|number| switch.port(number)).ok_or(no_entry),
        Err(cause) => Err(Break::Unread(switch.id(), cause)),
    })
}
