//! Where each box goes. All text is monospaced, so its size is known without a font.

use super::labels::{count, shared_start, short_names, shorten};
use super::marks::{Mark, Marks};
use super::tiers::{host_ports, is_host, tiers};
use crate::{Fabric, Node, Port};

const MAX_HOSTS: usize = 64;
const MAX_UNGROUPED: usize = 64;
const MAX_LISTED: usize = 1000;
/// The most characters of a label.
const MAX_LABEL: usize = 26;

/// The width that tiers are fitted to, where they can be.
const PAGE: i32 = 1400;
const MIN_PAGE: i32 = 560;
pub(super) const MARGIN: i32 = 20;
const HEADING: i32 = 56;
/// Between two boxes, and inside one.
pub(super) const SPACE: i32 = 6;
/// The size of a character, and the height of a line.
pub(super) const CHAR: i32 = 7;
pub(super) const LINE: i32 = 16;
/// From one folded host to the next.
pub(super) const DOT: i32 = 8;
const HOST_PITCH: i32 = 20;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Rect {
    pub(super) x: i32,
    pub(super) y: i32,
    pub(super) width: i32,
    pub(super) height: i32,
}

/// A box at which lines end.
pub(super) struct Block<'a> {
    pub(super) rect: Rect,
    pub(super) shape: Shape<'a>,
}

impl Block<'_> {
    /// The least room between it and the next.
    fn margin(&self) -> i32 {
        if matches!(self.shape, Shape::Group { .. }) { 2 * SPACE } else { SPACE }
    }
}

pub(super) enum Shape<'a> {
    Host {
        node: Node<'a>,
        label: String,
    },
    /// The label takes `label_height`, and is turned if the box is too narrow for it.
    Switch {
        node: Node<'a>,
        label: String,
        label_height: i32,
        hosts: Vec<Port<'a>>,
    },
    Group {
        heading: Vec<String>,
        cells: Vec<(Node<'a>, String)>,
        columns: i32,
    },
}

pub(super) struct Layout<'a> {
    pub(super) width: i32,
    pub(super) height: i32,
    pub(super) blocks: Vec<Block<'a>>,
    /// The block of each node, unless it is folded into its switch.
    pub(super) block_of: Vec<Option<usize>>,
}

/// A block that has its size but not its place, and the nodes that it stands for.
type Sized<'a> = (Block<'a>, Vec<Node<'a>>);

pub(super) fn text_width(text: &str) -> i32 {
    // Wide characters, as of Chinese, take two cells.
    text.chars().map(|c| if c >= '\u{2e80}' { 2 * CHAR } else { CHAR }).sum()
}

impl<'a> Layout<'a> {
    pub(super) fn new(fabric: &'a Fabric, marks: &Marks) -> Self {
        let switches = fabric.switches().count();
        let hosts: Vec<_> = fabric.nodes().filter(|&node| is_host(node)).collect();
        let sizer = Sizer {
            names: short_names(fabric),
            marks,
            folds_hosts: switches > MAX_UNGROUPED || (switches > 0 && hosts.len() > MAX_HOSTS),
            lists_all: switches <= MAX_LISTED,
        };
        let size = if switches > MAX_UNGROUPED { Sizer::groups } else { Sizer::switches };
        let mut rows: Vec<_> =
            tiers(fabric, &sizer.names).into_iter().map(|tier| size(&sizer, tier)).collect();

        // Each host goes under its first leaf. Any others end the row of leaves.
        let mut under = Vec::new();
        let mut strays = if sizer.folds_hosts { Vec::new() } else { hosts };
        for (leaf, nodes) in rows.first_mut().into_iter().flatten() {
            let peers = host_ports(nodes[0]).filter_map(|port| Some(port.peer()?.node()));
            let take = |host| Some(strays.remove(strays.iter().position(|&it| it == host)?));
            let own: Vec<_> = peers.filter_map(take).collect();
            leaf.rect.width = leaf.rect.width.max(own.len() as i32 * HOST_PITCH);
            under.push(own);
        }

        let need =
            |row: &Vec<Sized>| row.iter().map(|(it, _)| it.rect.width + it.margin()).sum::<i32>();
        let inner = rows.iter().map(need).max().unwrap_or(0).max(MIN_PAGE);
        let beside = strays.len() as i32 * HOST_PITCH;
        let mut layout = Self {
            width: inner + beside + 2 * MARGIN,
            height: HEADING,
            blocks: Vec::new(),
            block_of: vec![None; fabric.nodes().len()],
        };
        let (rise, mut leaves) = ((inner / 10).clamp(80, 150), Vec::new());
        for (level, row) in rows.into_iter().enumerate().rev() {
            leaves = layout.add_row(row, inner);
            layout.height += if level == 0 { 0 } else { rise };
        }
        let homes = leaves.into_iter().map(|leaf| leaf.x + leaf.width / 2).zip(under);
        let stray_home = MARGIN + if switches == 0 { inner / 2 } else { inner } + beside / 2;
        layout.add_hosts(homes.chain([(stray_home, strays)]), &sizer);
        layout
    }

    /// Spreads blocks evenly across the page, and returns their places.
    fn add_row(&mut self, row: Vec<Sized<'a>>, width: i32) -> Vec<Rect> {
        let free = width - row.iter().map(|(block, _)| block.rect.width).sum::<i32>();
        let (count, top, mut x) = (row.len() as i32, self.height, MARGIN);
        let place = |(index, (mut block, nodes)): (i32, Sized<'a>)| {
            let before = i64::from(free) * i64::from(2 * index + 1) / i64::from(2 * count);
            (block.rect.x, block.rect.y) = (x + before as i32, top);
            x += block.rect.width;
            self.add(block, &nodes)
        };
        (0..).zip(row).map(place).collect()
    }

    /// Centres each set of hosts on a point.
    fn add_hosts(&mut self, homes: impl Iterator<Item = (i32, Vec<Node<'a>>)>, sizer: &Sizer) {
        let y = self.height + 44;
        for (middle, hosts) in homes {
            let left = middle - hosts.len() as i32 * HOST_PITCH / 2;
            for (index, node) in (0..).zip(hosts) {
                let (label, x) = (sizer.label(node), left + index * HOST_PITCH + 1);
                let height = text_width(&label) + 2 * SPACE;
                let rect = Rect { x, y, width: HOST_PITCH - 2, height };
                self.add(Block { rect, shape: Shape::Host { node, label } }, &[node]);
            }
        }
    }

    fn add(&mut self, block: Block<'a>, nodes: &[Node<'a>]) -> Rect {
        let rect = block.rect;
        nodes.iter().for_each(|node| self.block_of[node.id().index()] = Some(self.blocks.len()));
        self.height = self.height.max(rect.y + rect.height);
        self.blocks.push(block);
        rect
    }
}

struct Sizer<'m> {
    names: Vec<String>,
    marks: &'m Marks,
    folds_hosts: bool,
    lists_all: bool,
}

impl Sizer<'_> {
    fn name(&self, node: &Node<'_>) -> &str {
        &self.names[node.id().index()]
    }

    fn label(&self, node: Node<'_>) -> String {
        shorten(self.name(&node), MAX_LABEL)
    }

    /// A block for each switch of a tier.
    fn switches<'a>(&self, tier: Vec<Vec<Node<'a>>>) -> Vec<Sized<'a>> {
        let nodes = tier.concat();
        let longest = nodes.iter().map(|&node| text_width(&self.label(node))).max().unwrap_or(0);
        let (level, room) = ((longest + 2 * SPACE).max(120), PAGE / nodes.len() as i32 - SPACE);
        let (width, label_height) = if longest + 2 * SPACE <= room {
            (level.min(room), LINE + 2 * SPACE)
        } else {
            (room.clamp(2 * DOT + SPACE, 4 * DOT + SPACE), longest + 2 * SPACE)
        };
        let folded = |node| host_ports(node).filter(|_| self.folds_hosts).collect::<Vec<_>>();
        let most = nodes.iter().map(|&node| folded(node).len()).max().unwrap_or(0);
        let rows = most.div_ceil(((width - SPACE) / DOT) as usize) as i32;
        let height = label_height + if most == 0 { 0 } else { LINE + rows * DOT + SPACE };
        let block = |node| {
            let (label, hosts) = (self.label(node), folded(node));
            let shape = Shape::Switch { node, label, label_height, hosts };
            (Block { rect: Rect { width, height, ..Rect::default() }, shape }, vec![node])
        };
        nodes.into_iter().map(block).collect()
    }

    /// A block for each group of a tier, as wide as its share of the switches allows.
    fn groups<'a>(&self, tier: Vec<Vec<Node<'a>>>) -> Vec<Sized<'a>> {
        let total: usize = tier.iter().map(Vec::len).sum();
        let block = |nodes: Vec<Node<'a>>| {
            let room = (PAGE as usize * nodes.len() / total) as i32 - 3 * SPACE;
            (self.group(&nodes, room), nodes)
        };
        tier.into_iter().map(block).collect()
    }

    fn group<'a>(&self, nodes: &[Node<'a>], room: i32) -> Block<'a> {
        let hosts = |node: &Node| host_ports(*node).count();
        let mut heading = vec![count(nodes.len(), "switch", "switches")];
        let all_hosts: usize = nodes.iter().map(hosts).sum();
        heading.extend((all_hosts > 0).then(|| count(all_hosts, "CA port", "CA ports")));

        let mut start = shared_start(nodes.iter().map(|node| self.name(node)));
        if !self.lists_all {
            start = "";
            heading.insert(0, self.label(nodes[0]) + if nodes.len() > 1 { " …" } else { "" });
        } else if nodes.len() == 1 {
            start = "";
        } else if !start.is_empty() {
            heading.insert(0, shorten(start, MAX_LABEL) + "*");
        }
        let listed =
            |node: &&Node| self.lists_all || self.marks.around(**node).is_some_and(Mark::is_fault);
        let cell = |node: &Node<'a>| (*node, shorten(&self.name(node)[start.len()..], MAX_LABEL));
        let cells: Vec<_> = nodes.iter().filter(listed).map(cell).collect();

        let tally = if all_hosts > 0 { 3 * CHAR } else { 0 };
        let pitch = cells.iter().map(|(_, label)| text_width(label) + tally).max().unwrap_or(0);
        let pitch = pitch + SPACE + 2;
        let columns = (room / pitch).clamp(1, cells.len().max(1) as i32);
        if text_width(&heading.join(", ")) <= columns * pitch {
            heading = vec![heading.join(", ")];
        }
        let width = heading.iter().map(|line| text_width(line)).fold(columns * pitch, i32::max);
        let lines = heading.len() + cells.len().div_ceil(columns as usize);
        let (width, height) = (width + SPACE, lines as i32 * LINE + SPACE);
        let rect = Rect { width, height, ..Rect::default() };
        Block { rect, shape: Shape::Group { heading, cells, columns } }
    }
}
