//! Where each box goes: a row for each tier, and the hosts below the leaves.

use super::blocks::{Block, BlockMaker, HOST_PITCH};
use super::geometry::{MARGIN, Rect};
use super::marks::Marks;
use super::tiers::{host_ports, is_drawn_as_host, tiers};
use crate::analyze::shape::LEAVES;
use crate::model::{Fabric, Node};

/// The least width of the rows.
const MIN_WIDTH: i32 = 560;
const HEADING_HEIGHT: i32 = 56;
/// Between the leaves and their hosts.
const SPACE_ABOVE_HOSTS: i32 = 44;

pub(super) struct Layout<'a> {
    pub(super) width: i32,
    pub(super) height: i32,
    /// In the order of reading.
    pub(super) blocks: Vec<Block<'a>>,
    /// The block of each node, unless it is folded into its switch.
    pub(super) block_of: Vec<Option<usize>>,
}

impl<'a> Layout<'a> {
    pub(super) fn new(fabric: &'a Fabric, marks: &Marks) -> Self {
        let maker = BlockMaker::new(fabric, marks);
        let mut rows = Vec::new();
        for tier in tiers(fabric, &maker.names) {
            rows.push(maker.row(tier));
        }

        // Each host goes under its first leaf. Those that are left end the row of leaves.
        let mut other_hosts = Vec::new();
        if !maker.folds_hosts {
            other_hosts.extend(fabric.nodes().filter(|&node| is_drawn_as_host(node)));
        }
        let mut hosts_by_leaf = Vec::new();
        if let Some(leaves) = rows.get_mut(LEAVES) {
            for leaf in leaves {
                let hosts = take_hosts_of(leaf.nodes()[0], &mut other_hosts);
                leaf.rect.width = leaf.rect.width.max(width_of_hosts(&hosts));
                hosts_by_leaf.push(hosts);
            }
        }

        let rows_width = width_of_rows(&rows);
        let others_width = width_of_hosts(&other_hosts);
        // Without switches, the hosts have the middle of the page to themselves.
        let others_left = MARGIN + if rows.is_empty() { rows_width / 2 } else { rows_width };
        let mut layout = Self {
            width: rows_width + others_width + 2 * MARGIN,
            height: HEADING_HEIGHT,
            blocks: Vec::new(),
            block_of: vec![None; fabric.nodes().len()],
        };

        let leaves = layout.add_rows(rows, rows_width);
        let top = layout.height + SPACE_ABOVE_HOSTS;
        for (leaf, hosts) in leaves.iter().zip(&hosts_by_leaf) {
            let left = leaf.center_x() - width_of_hosts(hosts) / 2;
            layout.add_hosts(hosts, left, top, &maker);
        }
        layout.add_hosts(&other_hosts, others_left, top, &maker);
        layout
    }

    /// Adds the rows, from the highest tier down. Returns the places of the leaves.
    fn add_rows(&mut self, rows: Vec<Vec<Block<'a>>>, width: i32) -> Vec<Rect> {
        // On a wide page, the lines need more height to stay apart.
        let between_rows = (width / 10).clamp(80, 150);
        let mut places = Vec::new();
        for (tier, row) in rows.into_iter().enumerate().rev() {
            places = self.add_row(row, width);
            if tier != LEAVES {
                self.height += between_rows;
            }
        }
        places
    }

    /// Spreads blocks evenly across the page, and returns their places.
    fn add_row(&mut self, row: Vec<Block<'a>>, width: i32) -> Vec<Rect> {
        let taken: i32 = row.iter().map(|block| block.rect.width).sum();
        let free = i64::from(width - taken);
        let count = row.len() as i64;
        let top = self.height;

        let mut places = Vec::new();
        let mut taken_before = 0;
        for (index, mut block) in (0..).zip(row) {
            // Each block has an equal share of the free room, half on either side.
            let free_before = free * (2 * index + 1) / (2 * count);
            block.rect.x = MARGIN + taken_before + free_before as i32;
            block.rect.y = top;
            taken_before += block.rect.width;
            places.push(block.rect);
            self.add(block);
        }
        places
    }

    fn add_hosts(&mut self, hosts: &[Node<'a>], left: i32, top: i32, maker: &BlockMaker<'_>) {
        for (index, &host) in (0..).zip(hosts) {
            let mut block = maker.host(host);
            block.rect.x = left + index * HOST_PITCH + 1;
            block.rect.y = top;
            self.add(block);
        }
    }

    fn add(&mut self, block: Block<'a>) {
        for node in block.nodes() {
            self.block_of[node.id().index()] = Some(self.blocks.len());
        }
        self.height = self.height.max(block.rect.bottom());
        self.blocks.push(block);
    }
}

/// Takes out of a list the hosts that are cabled to a leaf, in the order of its ports.
fn take_hosts_of<'a>(leaf: Node<'a>, hosts: &mut Vec<Node<'a>>) -> Vec<Node<'a>> {
    let mut taken = Vec::new();
    for port in host_ports(leaf) {
        let Some(peer) = port.peer() else { continue };
        if let Some(index) = hosts.iter().position(|&host| host == peer.node()) {
            taken.push(hosts.remove(index));
        }
    }
    taken
}

fn width_of_hosts(hosts: &[Node<'_>]) -> i32 {
    hosts.len() as i32 * HOST_PITCH
}

fn width_of_rows(rows: &[Vec<Block<'_>>]) -> i32 {
    let mut widest = MIN_WIDTH;
    for row in rows {
        widest = widest.max(row.iter().map(|block| block.rect.width + block.margin()).sum());
    }
    widest
}
