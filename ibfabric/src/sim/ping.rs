//! The ping server, which each simulated host runs.

use ibmad::wire::Mad;

use crate::model::Node;

pub(super) fn answer(node: Node<'_>, request: &Mad) -> Option<Mad> {
    if !node.is_host() {
        return None;
    }
    let name = node.host_name().unwrap_or("localhost".into());
    request.pong(name.as_bytes())
}
