//! Following a LID through the switches' forwarding tables, a block at a time.

use ibmad::Client;
use ibmad::wire::{ForwardingBlock, Lid};

use super::ask::{Get, Planner, get_each};
use crate::Result;
use crate::model::{Break, Node, Port, Route};

/// The route from one end port to another, by `lid` or else by the destination's first LID.
pub(crate) fn follow(
    client: &mut Client,
    planner: &Planner,
    from: Port<'_>,
    to: Port<'_>,
    lid: Option<Lid>,
) -> Result<Route> {
    Route::follow(from, to, lid, |switch, lid| look_up(client, planner, switch, lid))
}

/// The port to which a switch sends a LID.
fn look_up<'a>(
    client: &mut Client,
    planner: &Planner,
    switch: Node<'a>,
    lid: Lid,
) -> Result<Result<Port<'a>, Break>> {
    let port0 = switch.port(0).expect("it is a switch");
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
