//! `missing-plane`: ports that have link on only some of their planes.

use std::collections::BTreeMap;

use super::keys::port_place;
use super::{Checker, Code, Draft};
use crate::analyze::Shape;
use crate::analyze::wording::list;
use crate::model::{Port, count};

const RESEAT: &str = "Reseat or replace the cable. Until then, the port runs on its other planes, \
    if the subnet manager lets it.";
const RESTART: &str = "Look at the switch's log, and restart it.";

pub(super) fn report(checker: &mut Checker<'_>) {
    let shape = checker.shape;
    if shape.planes() == 1 || checker.fabric.origin().max_hops.is_some() {
        return;
    }
    let mut drafts = Vec::new();
    let mut by_switch: BTreeMap<usize, Vec<Draft>> = BTreeMap::new();
    for link in checker.fabric.links() {
        // A host's end comes last, and is the one that people know the cable by.
        let [_, port] = link.ends();
        let planes = shape.planes.all(port);
        if planes[0] != port || planes.len() >= shape.planes.expected(port) {
            continue;
        }
        let dark = dark_planes(shape, port);
        // A plane that has link, and behind which nothing answers, is `unresponsive`.
        if !dark.iter().any(|plane| plane.hides_something()) {
            let draft = of_port(shape, &planes, &dark);
            match short_of_chips(shape, port) {
                Some(switch) => by_switch.entry(switch).or_default().push(draft),
                None => drafts.push(draft),
            }
        }
    }
    let ports = checker.list_of_lines(|ports| {
        let summary = format!("{} lack planes", count(ports, "port"));
        Draft::new(Code::MissingPlane, summary).action(RESEAT)
    });
    let switches = checker.list_of_lines(|switches| {
        Draft::new(Code::MissingPlane, format!("{switches} switches each lack a chip"))
            .action(RESTART)
    });
    let mut drafts: Vec<_> = drafts.into_iter().map(|draft| draft.in_list(ports)).collect();
    for (switch, ports) in by_switch {
        drafts.push(of_switch(shape, switch, ports).in_list(switches));
    }
    for draft in drafts {
        let ports: Vec<_> = draft.ports.iter().map(|&id| checker.fabric.port(id)).collect();
        checker.explain(draft, ports);
    }
}

/// A switch at an end of a cable that has fewer chips than the cable should have planes.
fn short_of_chips(shape: &Shape<'_>, port: Port<'_>) -> Option<usize> {
    let mut switches = port.with_peer().filter_map(|end| shape.planes.switch_of(end.node()));
    // A switch with one chip has all planes on that.
    switches.find(|&it| (2..shape.planes.expected(port)).contains(&shape.planes.chips[it].len()))
}

fn of_switch(shape: &Shape<'_>, switch: usize, ports: Vec<Draft>) -> Draft {
    let chips = &shape.planes.chips[switch];
    let summary = format!(
        "a chip is missing beside {}, and with it a plane of {}",
        list(chips.iter().map(|chip| chip.unique_name())),
        count(ports.len(), "port")
    );
    let mut draft = Draft::new(Code::MissingPlane, summary).action(RESTART);
    draft.subject = chips.iter().map(|chip| chip.guid().to_string()).min();
    for mut port in ports {
        draft.add_evidence_on(shape.fabric.port(port.ports[0]), port.summary);
        draft.ports.append(&mut port.ports);
    }
    draft
}

/// The ports of the switches at a cable's ends on which its missing planes would be.
fn dark_planes<'a>(shape: &Shape<'a>, port: Port<'a>) -> Vec<Port<'a>> {
    let mut dark = Vec::new();
    for end in port.with_peer() {
        let Some(switch) = shape.planes.switch_of(end.node()) else { continue };
        let planes = shape.planes.chips[switch].iter().filter_map(|chip| chip.port(end.number()));
        dark.extend(planes.filter(|plane| plane.peer().is_none()));
    }
    dark
}

fn of_port<'a>(shape: &Shape<'a>, planes: &[Port<'a>], dark: &[Port<'a>]) -> Draft {
    let (port, expected) = (planes[0], shape.planes.expected(planes[0]));
    let summary = format!("{} has {} of {expected} planes", shape.planes.named(port), planes.len());
    let mut draft = Draft::new(Code::MissingPlane, summary).action(RESEAT);
    // Its cable's first plane may be the next to go.
    draft.subject = Some(port_place(shape.planes.named(port)));
    draft.level.set("planes-lost", (expected - planes.len()) as u64);
    if let Some(gbps) = shape.planes.gbps(port) {
        let whole = gbps * expected as f64 / planes.len() as f64;
        draft.add_evidence_on(port, format!("it carries {gbps:.0} of {whole:.0} Gb/s"));
    }
    if !dark.is_empty() {
        draft.add_evidence_on(port, format!("there is no link on {}", list(dark)));
    } else if let Some(peer) = port.peer() {
        draft.add_evidence_on(port, format!("it is cabled to {peer}"));
    }
    draft.add_ports(planes.iter().flat_map(|plane| plane.with_peer()));
    draft.add_ports(dark.iter().copied());
    draft
}
