//! Forwarding tables. By default they are balanced and, on a tree, free of credit loops.

use ibmad::wire::{Attribute, ForwardingBlock, Lid, Mad, Status};

use crate::model::{ForwardingTable, LIDS_PER_BLOCK, Node, NodeId};
use crate::sim::Simulator;
use crate::sim::tables::MadeUpTables;

/// The reply to a request for one block of a switch's table.
pub(in crate::sim) fn answer(sim: &Simulator, switch: Node<'_>, request: &Mad) -> Option<Mad> {
    let block = request.header().modifier();
    if block > ForwardingBlock::modifier(Lid::MAX_UNICAST) {
        return Some(request.reply(Status::INVALID_VALUE));
    }
    // Beside real tables, one that is made up would give routes that neither has.
    if sim.fabric.has_tables() && switch.forwarding_table().is_none() {
        return None;
    }
    let mut entries = [ForwardingTable::NO_ROUTE; LIDS_PER_BLOCK as usize];
    for (lid, entry) in (block as u16 * LIDS_PER_BLOCK..).map(Lid).zip(&mut entries) {
        if switch.forwarding_table().is_some_and(|table| table.port(lid).is_err()) {
            return None;
        }
        *entry = sim.entry(switch, lid);
    }
    Some(request.reply(Status::OK).with(&ForwardingBlock::decode(&entries)?))
}

impl Simulator {
    /// What a switch's table holds for a LID: what was planted, else recorded, else made up.
    pub(crate) fn entry(&self, switch: Node<'_>, lid: Lid) -> u8 {
        if let Some(&planted) = self.defects.misroutes.get(&(switch.id(), lid)) {
            return planted;
        }
        match switch.forwarding_table().map(|table| table.port(lid)) {
            Some(Ok(recorded)) => recorded.unwrap_or(ForwardingTable::NO_ROUTE),
            _ => self.made_up_entry(switch.id(), lid),
        }
    }

    fn made_up_entry(&self, switch: NodeId, lid: Lid) -> u8 {
        let mut tables = self.tables.lock().expect("no thread panics while it routes");
        let tables = tables.get_or_insert_with(|| MadeUpTables::new(&self.fabric, &self.paths));
        tables.entry(switch.index(), lid)
    }
}
