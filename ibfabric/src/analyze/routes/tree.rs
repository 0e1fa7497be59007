//! All routes to one LID. A switch sends a LID by one port, whoever it came from, so they form a
//! tree, and it takes one step for each switch to follow them all.

use ibmad::wire::Lid;

use super::network::{Destination, Network};
use crate::model::Break;

/// It is made once, and [`follow`](Self::follow) fills it for each LID.
pub(super) struct Tree {
    /// For each switch.
    pub(super) steps: Vec<Step>,
    /// The switches whose routes do not loop, each after the one that it sends to.
    pub(super) order: Vec<u32>,
    /// The places at which routes end.
    pub(super) ends: Vec<End>,
    walk: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Step {
    /// The index of the port by which the switch sends the LID, if it has an entry.
    pub(super) exit: Option<u32>,
    /// The switch behind that port.
    pub(super) next: Option<u32>,
    /// An index into the ends.
    pub(super) end: u32,
    /// The cables between switches up to that end.
    pub(super) hops: u32,
    /// The hosts whose routes start at the switch or pass through it.
    pub(super) sources: u32,
}

#[derive(Clone, Copy)]
pub(super) struct End {
    /// The last switch, or one on the loop.
    pub(super) switch: usize,
    /// `None` if the packets arrive.
    pub(super) broken: Option<Break>,
}

const NOT_SEEN: u32 = u32::MAX;
const ON_THIS_WALK: u32 = u32::MAX - 1;

impl End {
    pub(super) fn is_loop(self) -> bool {
        matches!(self.broken, Some(Break::Loop(_)))
    }

    /// Whether the routes may well go on, through something that could not be read.
    pub(super) fn is_unknown(self) -> bool {
        matches!(self.broken, Some(Break::Unread(..) | Break::Silent(_)))
    }
}

impl Tree {
    pub(super) fn new(network: &Network<'_>) -> Self {
        let steps = vec![Step::default(); network.switches.len()];
        Self { steps, order: Vec::new(), ends: Vec::new(), walk: Vec::new() }
    }

    pub(super) fn follow(&mut self, network: &Network<'_>, to: &Destination<'_>, lid: Lid) {
        for (step, switch) in self.steps.iter_mut().zip(&network.switches) {
            let exit = switch.exit(lid);
            let next = exit.and_then(|exit| network.far_switches[exit]);
            let exit = exit.map(|exit| exit as u32);
            *step = Step { exit, next, end: NOT_SEEN, hops: 0, sources: 0 };
        }
        self.order.clear();
        self.ends.clear();
        for start in 0..self.steps.len() {
            if self.steps[start].end == NOT_SEEN {
                self.walk_from(start, network, to, lid);
            }
        }

        for &leaf in &network.leaves {
            self.steps[leaf].sources = network.senders(leaf, to);
        }
        for &switch in self.order.iter().rev() {
            let Step { next, sources, .. } = self.steps[switch as usize];
            if let Some(next) = next {
                self.steps[next as usize].sources += sources;
            }
        }
    }

    /// Goes on until the route ends or joins an earlier one, and tells each switch on the way.
    fn walk_from(&mut self, start: usize, network: &Network<'_>, to: &Destination<'_>, lid: Lid) {
        let mut at = start;
        while self.steps[at].end == NOT_SEEN {
            self.steps[at].end = ON_THIS_WALK;
            self.walk.push(at as u32);
            let Some(next) = self.steps[at].next else { break };
            at = next as usize;
        }

        let Step { mut end, mut hops, next, .. } = self.steps[at];
        if end == ON_THIS_WALK {
            let broken = match next {
                Some(_) => Some(Break::Loop(network.switches[at].node.id())),
                None => last_step(network, at, to, lid).err(),
            };
            end = self.ends.len() as u32;
            self.ends.push(End { switch: at, broken });
        } else {
            hops += 1;
        }
        let is_loop = self.ends[end as usize].is_loop();
        while let Some(switch) = self.walk.pop() {
            let step = &mut self.steps[switch as usize];
            (step.end, step.hops) = (end, hops);
            hops += 1;
            if !is_loop {
                self.order.push(switch);
            }
        }
    }

    #[inline]
    pub(super) fn end_from(&self, switch: usize) -> End {
        self.ends[self.steps[switch].end as usize]
    }

    /// The two ports of a switch's and the next switch's, if both lead to further switches.
    #[inline]
    pub(super) fn dependency(&self, switch: usize) -> Option<[u32; 2]> {
        let step = self.steps[switch];
        let next = self.steps[step.next? as usize];
        next.next?;
        Some([step.exit?, next.exit?])
    }

    /// The switches on the route from one, which must not loop.
    pub(super) fn route_from(&self, switch: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(switch), |&at| Some(self.steps[at].next? as usize))
    }
}

/// What becomes of a packet at a switch that sends it to no other switch.
fn last_step(
    network: &Network<'_>,
    switch: usize,
    to: &Destination<'_>,
    lid: Lid,
) -> Result<(), Break> {
    let exit = network.switches[switch].node.exit_for(lid)?;
    let arrival = if exit.number() == 0 { exit } else { exit.cross()? };
    if to.owns(arrival) { Ok(()) } else { Err(Break::Astray(arrival.id())) }
}
