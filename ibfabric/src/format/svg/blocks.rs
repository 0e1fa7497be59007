//! What each box holds, and so how large it is.

use super::geometry::{CHAR, DOT, LINE, Rect, SPACE, text_width};
use super::labels::{shared_start, short_names, shorten};
use super::marks::{Mark, Marks};
use super::tiers::{Tier, host_ports, is_drawn_as_host};
use crate::model::{Fabric, Node, Port, count};

/// Above this many hosts, they are folded into their switches.
const MAX_HOSTS: usize = 64;
/// Above this many switches, each group of them is one box.
const MAX_UNGROUPED: usize = 64;
/// Above this many switches, a group's box lists only those that have a fault.
const MAX_LISTED: usize = 1000;
/// The most characters of a label.
const MAX_LABEL: usize = 26;

/// The width that tiers are fitted to, where they can be.
const PAGE: i32 = 1400;
/// The width of a switch that has a short label and room to spare.
const SWITCH_WIDTH: i32 = 120;
/// From one host to the next.
pub(super) const HOST_PITCH: i32 = 20;

/// A box at which lines end.
pub(super) struct Block<'a> {
    pub(super) rect: Rect,
    pub(super) shape: Shape<'a>,
}

pub(super) enum Shape<'a> {
    Host(HostBox<'a>),
    Switch(SwitchBox<'a>),
    Group(GroupBox<'a>),
}

pub(super) struct HostBox<'a> {
    pub(super) node: Node<'a>,
    pub(super) label: String,
}

pub(super) struct SwitchBox<'a> {
    pub(super) node: Node<'a>,
    pub(super) label: String,
    /// The part of the box that the label takes. The folded hosts are below it.
    pub(super) label_height: i32,
    /// The ports whose hosts are folded into it.
    pub(super) folded: Vec<Port<'a>>,
}

pub(super) struct GroupBox<'a> {
    pub(super) switches: Vec<Node<'a>>,
    pub(super) heading: Vec<String>,
    /// The switches that are listed below the heading.
    pub(super) cells: Vec<Cell<'a>>,
    pub(super) columns: i32,
}

pub(super) struct Cell<'a> {
    pub(super) switch: Node<'a>,
    pub(super) label: String,
}

impl<'a> Block<'a> {
    /// The nodes that it stands for.
    pub(super) fn nodes(&self) -> &[Node<'a>] {
        match &self.shape {
            Shape::Host(host) => std::slice::from_ref(&host.node),
            Shape::Switch(switch) => std::slice::from_ref(&switch.node),
            Shape::Group(group) => &group.switches,
        }
    }

    /// The least room between it and the next.
    pub(super) fn margin(&self) -> i32 {
        match self.shape {
            Shape::Group(_) => 2 * SPACE,
            Shape::Host(_) | Shape::Switch(_) => SPACE,
        }
    }
}

/// Makes blocks that have their size, but not yet their place.
pub(super) struct BlockMaker<'m> {
    /// A short name for each node.
    pub(super) names: Vec<String>,
    pub(super) folds_hosts: bool,
    groups_switches: bool,
    lists_all_switches: bool,
    marks: &'m Marks,
}

impl<'m> BlockMaker<'m> {
    pub(super) fn new(fabric: &Fabric, marks: &'m Marks) -> Self {
        let switches = fabric.switches().count();
        let hosts = fabric.nodes().filter(|&node| is_drawn_as_host(node)).count();
        let groups_switches = switches > MAX_UNGROUPED;
        Self {
            names: short_names(fabric),
            // Without a switch, there is nothing to fold them into.
            folds_hosts: groups_switches || (switches > 0 && hosts > MAX_HOSTS),
            groups_switches,
            lists_all_switches: switches <= MAX_LISTED,
            marks,
        }
    }

    /// A narrow box, whose label is turned.
    pub(super) fn host<'a>(&self, node: Node<'a>) -> Block<'a> {
        let label = self.label(node);
        let rect = Rect::of_size(HOST_PITCH - 2, text_width(&label) + 2 * SPACE);
        Block { rect, shape: Shape::Host(HostBox { node, label }) }
    }

    /// The blocks of a tier, from left to right.
    pub(super) fn row<'a>(&self, tier: Tier<'a>) -> Vec<Block<'a>> {
        if self.groups_switches { self.row_of_groups(tier) } else { self.row_of_switches(tier) }
    }

    fn name(&self, node: Node<'_>) -> &str {
        &self.names[node.id().index()]
    }

    fn label(&self, node: Node<'_>) -> String {
        shorten(self.name(node), MAX_LABEL)
    }

    fn folded_ports<'a>(&self, switch: Node<'a>) -> Vec<Port<'a>> {
        if self.folds_hosts { host_ports(switch).collect() } else { Vec::new() }
    }

    /// A block for each switch, all of one size.
    fn row_of_switches<'a>(&self, tier: Tier<'a>) -> Vec<Block<'a>> {
        let switches = tier.concat();
        let mut longest_label = 0;
        let mut most_hosts = 0;
        for &switch in &switches {
            longest_label = longest_label.max(text_width(&self.label(switch)));
            most_hosts = most_hosts.max(self.folded_ports(switch).len());
        }

        let label_length = longest_label + 2 * SPACE;
        let room = PAGE / switches.len() as i32 - SPACE;
        let (width, label_height) = if label_length <= room {
            (label_length.max(SWITCH_WIDTH).min(room), LINE + 2 * SPACE)
        } else {
            // The labels are turned, in boxes that are from two to four folded hosts wide.
            (room.clamp(2 * DOT + SPACE, 4 * DOT + SPACE), label_length)
        };
        let mut height = label_height;
        if most_hosts > 0 {
            // A line for their count, and then the squares.
            let rows = most_hosts.div_ceil(((width - SPACE) / DOT) as usize) as i32;
            height += LINE + rows * DOT + SPACE;
        }

        let mut row = Vec::new();
        for node in switches {
            let label = self.label(node);
            let switch = SwitchBox { node, label, label_height, folded: self.folded_ports(node) };
            row.push(Block { rect: Rect::of_size(width, height), shape: Shape::Switch(switch) });
        }
        row
    }

    /// A block for each group, as wide as its share of the switches allows.
    fn row_of_groups<'a>(&self, tier: Tier<'a>) -> Vec<Block<'a>> {
        let total: usize = tier.iter().map(Vec::len).sum();
        let mut row = Vec::new();
        for switches in tier {
            let share = PAGE as usize * switches.len() / total;
            row.push(self.group(switches, share as i32 - 3 * SPACE));
        }
        row
    }

    fn group<'a>(&self, switches: Vec<Node<'a>>, room: i32) -> Block<'a> {
        let hosts: usize = switches.iter().map(|&switch| host_ports(switch).count()).sum();
        let prefix = self.shared_prefix(&switches);
        let mut heading = self.heading(&switches, prefix, hosts);
        let cells = self.cells(&switches, prefix);

        // After each label, there is room for the number of the switch's hosts.
        let number_width = if hosts > 0 { 3 * CHAR } else { 0 };
        let mut widest_cell = 0;
        for cell in &cells {
            widest_cell = widest_cell.max(text_width(&cell.label) + number_width);
        }
        let pitch = widest_cell + SPACE + 2;
        let columns = (room / pitch).clamp(1, cells.len().max(1) as i32);

        // The heading takes one line, unless that would widen the box.
        let mut width = columns * pitch;
        let one_line = heading.join(", ");
        if text_width(&one_line) <= width {
            heading = vec![one_line];
        }
        for line in &heading {
            width = width.max(text_width(line));
        }

        let lines = heading.len() + cells.len().div_ceil(columns as usize);
        let rect = Rect::of_size(width + SPACE, lines as i32 * LINE + SPACE);
        Block { rect, shape: Shape::Group(GroupBox { switches, heading, cells, columns }) }
    }

    /// The start of the switches' names that the heading shows once, in place of each cell.
    fn shared_prefix(&self, switches: &[Node<'_>]) -> &str {
        if !self.lists_all_switches || switches.len() == 1 {
            return "";
        }
        shared_start(switches.iter().map(|&switch| self.name(switch)))
    }

    fn heading(&self, switches: &[Node<'_>], prefix: &str, hosts: usize) -> Vec<String> {
        let mut parts = Vec::new();
        if !self.lists_all_switches {
            // The box may have no cells, so one switch's name stands for all.
            let more = if switches.len() > 1 { " …" } else { "" };
            parts.push(self.label(switches[0]) + more);
        } else if !prefix.is_empty() {
            parts.push(shorten(prefix, MAX_LABEL) + "*");
        }
        parts.push(count(switches.len(), "switch"));
        if hosts > 0 {
            parts.push(count(hosts, "CA port"));
        }
        parts
    }

    fn cells<'a>(&self, switches: &[Node<'a>], prefix: &str) -> Vec<Cell<'a>> {
        let mut cells = Vec::new();
        for &switch in switches {
            // Folding must not hide a fault.
            if self.lists_all_switches || self.marks.around(switch).is_some_and(Mark::is_fault) {
                let label = shorten(&self.name(switch)[prefix.len()..], MAX_LABEL);
                cells.push(Cell { switch, label });
            }
        }
        cells
    }
}
