//! On random fabrics, one staged change gives exactly that change.

use std::collections::BTreeMap;

use fastrand::Rng;
use ibmad::wire::NodeDescription;

use super::{as_text, replug, seen, seen_with};
use crate::testing::random_fabric;
use crate::{Change, Fabric, Guid, Lid, Node, NodeId, Port, Width};

/// A random fabric, in which two hosts may share a GUID, and perhaps a name too.
fn drawn(random: &mut Rng) -> Fabric {
    let mut fabric = random_fabric(random.u64(..));
    let hosts = pick(random, fabric.cas().filter(|it| it.num_ports() == 1).map(Node::id));
    if let (&[a, b, ..], true) = (&hosts[..], random.bool()) {
        fabric.node_mut(a).guid = fabric.node(b).guid();
        if random.bool() {
            fabric.node_mut(a).description = fabric.node(b).data().description;
        }
    }
    fabric.finish()
}

fn pick<T>(random: &mut Rng, items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    random.shuffle(&mut items);
    items
}

/// Changes a fabric. Returns the code of the change, and a node that it must name.
fn stage(fabric: &mut Fabric, random: &mut Rng) -> Option<(&'static str, NodeId)> {
    let was = fabric.clone();
    let far = was.nodes().filter(|&node| Some(node) != was.local_port().map(Port::node));
    let node = *pick(random, far).first()?;
    let port = *pick(random, node.ports().filter(|port| port.peer().is_some())).first()?;
    let (id, peer) = (port.id(), port.peer()?.id());
    let free = was.switches().flat_map(Node::ports).filter(|port| port.peer().is_none());
    let free = pick(random, free.map(Port::id));
    let others =
        was.ports().filter(|it| it.peer().is_some_and(|far| far.id() != id) && *it != port);
    let other = pick(random, others.filter(|it| it.node().guid() != node.guid())).first().copied();

    let code = match random.u8(..9) {
        0 => {
            node.ports().for_each(|port| fabric.disconnect(port.id()));
            "missing"
        }
        1 => {
            let other = other?;
            replug(fabric, id, other.peer()?.id());
            replug(fabric, other.id(), peer);
            // Two ports that look alike cannot be seen to trade places.
            let is_plain = port.peer()?.node().guid() != other.peer()?.node().guid();
            is_plain.then_some("swapped")?
        }
        2 => {
            replug(fabric, id, *free.first()?);
            "moved"
        }
        3 => {
            fabric.disconnect(id);
            "cable-lost"
        }
        4 => {
            fabric.node_mut(node.id()).guid = Guid(7);
            "replaced"
        }
        5 => {
            fabric.node_mut(node.id()).description = NodeDescription::new(b"other");
            "renamed"
        }
        6 => {
            fabric.port_mut(port.end_port().id()).lid = Some(Lid(999));
            "lid-changed"
        }
        7 => {
            let width = if port.width() == Some(Width::X1) { Width::X4 } else { Width::X1 };
            [id, peer].into_iter().for_each(|end| fabric.port_mut(end).width = Some(width));
            "rate-changed"
        }
        _ => "none",
    };
    fabric.local_port().filter(|local| local.number() == 0 || local.has_link())?;
    let size = |fabric: &Fabric| (fabric.nodes().len(), fabric.links().count());
    // Anything that was cut off would be a second change.
    let is_whole = code == "missing" || size(&seen(fabric)) == size(fabric);
    is_whole.then_some((code, node.id()))
}

fn names(change: &Change, guid: Guid) -> bool {
    let ports = [change.old_ports(), change.new_ports()].concat();
    let nodes = [change.old_nodes(), change.new_nodes()].concat();
    nodes.into_iter().chain(ports.into_iter().map(Port::node)).any(|node| node.guid() == guid)
}

#[test]
fn a_staged_change_gives_exactly_that_change_and_its_reverse() {
    let mut tried = BTreeMap::<_, u32>::new();
    for seed in 0..600 {
        let random = &mut Rng::with_seed(seed);
        let mut truth = drawn(random);
        let (mut old, was) = (seen(&truth), truth.clone());
        let Some((code, node)) = stage(&mut truth, random) else { continue };
        let mut new = seen(&truth);
        match random.u8(..4) {
            0 => old = as_text(&old),
            1 => new = as_text(&new),
            _ => {}
        }
        let reverse = match code {
            "missing" => "added",
            "cable-lost" => "cable-added",
            code => code,
        };
        for (diff, code) in [(new.diff(&old), code), (old.diff(&new), reverse)] {
            let is_right = match diff.changes() {
                [] => code == "none",
                [change] => change.code() == code && names(change, was.node(node).guid()),
                _ => false,
            };
            assert!(is_right && diff.unseen().is_empty(), "seed {seed}, {code}:\n{diff}");
        }
        *tried.entry(code).or_default() += 1;
    }
    assert!(tried.len() == 9 && tried.values().all(|&count| count > 10), "{tried:?}");
}

#[test]
fn silence_is_never_a_change_and_all_that_it_hides_is_named() {
    let mut hidden = 0;
    for seed in 0..150 {
        let random = &mut Rng::with_seed(seed);
        let truth = drawn(random);
        let local = truth.local_port().unwrap().node();
        let [a, b] = [(); 2].map(|()| {
            seen_with(&truth, |simulator| {
                for node in truth.nodes().filter(|&node| node != local && random.u8(..8) == 0) {
                    simulator.lose_at(node.id(), if node.num_ports() % 3 == 0 { 0.9 } else { 1.0 });
                }
            })
        });
        let whole = seen(&truth);
        // If each side sees only one of two duplicates, nothing shows that there are two.
        let other = if whole.duplicate_guids().is_empty() { &b } else { &a };
        for (old, new) in
            [(&whole, &a), (&a, &whole), (&a, &a), (&a, other), (&whole, &as_text(&b))]
        {
            assert!(new.diff(old).is_empty(), "seed {seed}:\n{}", new.diff(old));
        }
        let unseen: usize = a.diff(&whole).unseen().iter().map(|it| it.nodes().len()).sum();
        assert_eq!(unseen, whole.nodes().len() - a.nodes().len(), "seed {seed}");
        hidden += unseen;
    }
    assert!(hidden > 300, "{hidden}");
}

#[test]
fn a_fabric_in_which_all_nodes_look_alike_equals_itself() {
    for seed in 0..100 {
        let mut fabric = random_fabric(seed);
        fabric.nodes.iter_mut().for_each(|node| (node.guid, node.description) = (Guid(0), None));
        let fabric = fabric.finish();
        assert_eq!(fabric.clone().diff(&fabric).to_string(), "", "seed {seed}");
    }
}
