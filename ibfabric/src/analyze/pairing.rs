//! Which adapter of one host talks to which of another: the one on the same rail.

use super::{Adapter, Host, Shape};
use crate::model::{Port, Printable, folded_name};

/// The ports that a name, a GUID or a LID stands for, each by its first plane.
pub(crate) struct Party<'s, 'a> {
    pub(crate) ports: Vec<Port<'a>>,
    /// The machine that they are in, if they are all in one.
    host: Option<&'s Host<'a>>,
    /// Its name, if it was asked for by that, and so with all the adapters that it should have.
    pub(crate) name: Option<&'s str>,
}

/// An adapter that a host does not show, although there is reason to expect it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Lack {
    pub(crate) host: String,
    pub(crate) adapter: String,
}

#[derive(Default)]
pub(crate) struct Pairing<'a> {
    pub(crate) pairs: Vec<[Port<'a>; 2]>,
    /// The rails on which only one of the two has an adapter.
    pub(crate) lacks: Vec<Lack>,
}

impl<'s, 'a> Party<'s, 'a> {
    pub(crate) fn new(shape: &'s Shape<'a>, query: &str, mut ports: Vec<Port<'a>>) -> Self {
        ports.retain(|port| !port.is_extra_plane());
        let has = |host: &Host, port: &Port| host.adapters.iter().any(|it| it.port == *port);
        let mut hosts = shape.hosts().iter();
        let host = hosts.find(|host| !ports.is_empty() && ports.iter().all(|it| has(host, it)));

        let is_adapters_name = query.trim().contains(char::is_whitespace);
        let name = host.and_then(|host| host.name.as_deref());
        let name =
            name.filter(|name| !is_adapters_name && folded_name(name) == folded_name(query.trim()));
        Self { ports, host, name }
    }

    /// Whether its ports are those of one machine.
    pub(crate) fn is_one_machine(&self) -> bool {
        self.ports.len() == 1 || self.host.is_some()
    }

    /// The adapters that its peers have, and it does not.
    pub(crate) fn lacks(&self, shape: &Shape<'_>) -> Vec<Lack> {
        let (Some(host), Some(name)) = (self.host, self.name) else { return Vec::new() };
        let Some(peers) = host.peers else { return Vec::new() };
        let slots = shape.lacking(host).into_iter().map(|slot| &shape.sets[peers.set][slot]);
        slots.map(|slot| Lack::new(name, slot)).collect()
    }

    fn adapter(&self, port: Port<'_>) -> Option<&'s Adapter<'a>> {
        self.host?.adapters.iter().find(|adapter| adapter.port == port)
    }

    fn rail(&self, port: Port<'_>) -> Option<String> {
        Some(self.adapter(port)?.rail?.to_string())
    }

    /// Such as `mlx5_2`, unless the host's adapters cannot be told apart by name.
    fn adapter_name(&self, shape: &Shape<'_>, port: Port<'_>) -> Option<String> {
        Some(shape.sets[self.set()?][self.adapter(port)?.slot].to_string())
    }

    /// The set of adapters that the shape expects of it.
    fn set(&self) -> Option<usize> {
        Some(self.host?.peers?.set)
    }

    /// Whether the two should have the same adapters.
    fn is_like(&self, other: &Self) -> bool {
        let (Some(own), Some(others)) = (self.name, other.name) else { return false };
        // A fabric may have too few hosts for the shape to say.
        let letters = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "").to_lowercase();
        (self.set().is_some() && self.set() == other.set()) || letters(own) == letters(others)
    }
}

impl Lack {
    fn new(host: &str, adapter: impl ToString) -> Self {
        Self { host: Printable(host).to_string(), adapter: adapter.to_string() }
    }
}

/// Pairs each adapter of two hosts. Programs choose adapters by name, so hosts of one kind are
/// paired by that, even if one is miscabled. Others are paired by rail, by name, and then in order.
pub(crate) fn pair<'a>(shape: &Shape<'a>, parties: [&Party<'_, 'a>; 2]) -> Pairing<'a> {
    let [a, b] = parties;
    let mut pairing = Pairing::default();
    if a.ports.is_empty() || b.ports.is_empty() {
        return pairing;
    }
    let mut left = [a.ports.clone(), b.ports.clone()];
    let by_name = |side: usize, port: Port<'_>| parties[side].adapter_name(shape, port);
    let by_rail = |side: usize, port: Port<'_>| parties[side].rail(port);
    if a.is_like(b) {
        pairing.match_up(&mut left, by_name);
    }
    pairing.match_up(&mut left, by_rail);
    pairing.match_up(&mut left, by_name);

    // What is left of two hosts of one kind is on a rail that the other has lost. Unless their
    // adapters are just numbered differently, pairing those would compare two rails.
    let is_renumbered = a.set() != b.set() && left.iter().all(|ports| !ports.is_empty());
    if a.is_like(b) && !pairing.pairs.is_empty() && !is_renumbered {
        for (side, other) in [(0, b), (1, a)] {
            for &port in &left[side] {
                let adapter = by_name(side, port).unwrap_or_else(|| format!("adapter like {port}"));
                pairing.lacks.push(Lack::new(other.name.unwrap_or_default(), adapter));
            }
        }
    } else {
        for turn in 0..left[0].len().max(left[1].len()) {
            // The host with fewer starts again from its first, so that each adapter is tried.
            pairing.pairs.push([0, 1].map(|side| match left[side].get(turn) {
                Some(&port) => port,
                None => parties[side].ports[turn % parties[side].ports.len()],
            }));
        }
    }
    pairing.pairs.sort_by_key(|ports| ports.map(Port::id));
    pairing
}

impl<'a> Pairing<'a> {
    /// Takes the ports that have the same label out of what is left of each side.
    fn match_up(
        &mut self,
        left: &mut [Vec<Port<'a>>; 2],
        label: impl Fn(usize, Port<'_>) -> Option<String>,
    ) {
        let [own, others] = left;
        for port in std::mem::take(own) {
            let wanted = label(0, port);
            match others.iter().position(|&it| wanted.is_some() && label(1, it) == wanted) {
                Some(index) => self.pairs.push([port, others.remove(index)]),
                None => own.push(port),
            }
        }
    }
}
