//! The shape, as one screen of text and as JSON.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::json::{Text, gaps, object};
use super::paragraph::paragraph;
use crate::analyze::shape::{Slot, commonest, usual};
use crate::analyze::wording::{list_up_to, tier_count};
use crate::analyze::{Adapter, Host, Shape, Switch, Tier};
use crate::model::{Port, Printable, count, host_list};

/// The most kinds of host that are listed, and the most characters of their names.
const MAX_KINDS: usize = 5;
const MAX_NAMES: usize = 48;

impl Display for Shape<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        paragraph(f, "", &headline(self))?;
        if self.is_tree() {
            writeln!(f)?;
            tier_table(f, self)?;
        }
        writeln!(f)?;
        topic(f, "Hosts", &hosts(self))?;
        topic(f, "Rails", &rails(self))?;
        topic(f, "Pods", &pods(self))?;
        topic(f, "Planes", &planes(self))?;
        topic(f, "Chassis", &chassis(self))?;
        topic(f, "Also", &other_nodes(self))
    }
}

pub(super) fn headline(shape: &Shape<'_>) -> String {
    let named = shape.hosts().iter().filter(|host| host.name.is_some()).count();
    let (hosts, switches) = (count(named, "named host"), count(shape.switches().len(), "switch"));
    let has_hosts = shape.switches().iter().any(|switch| switch.adapters > 0);
    match shape.tiers().len() {
        1 => format!("One switch, with {hosts}."),
        0 if shape.switches().is_empty() => format!("No switch: {hosts}, cabled to each other."),
        0 if !has_hosts => format!("{switches} and no host, so no tiers can be told."),
        0 => format!("This is no tree: {switches} in a chain, a ring or a mesh, with {hosts}."),
        tiers => {
            let rails = if shape.rails() > 0 { ", cabled in rails" } else { "" };
            format!("A tree of {tiers} tiers{rails}: {switches} and {hosts}.")
        }
    }
}

fn tier_table(f: &mut Formatter<'_>, shape: &Shape<'_>) -> fmt::Result {
    let row = |f: &mut Formatter<'_>, [tier, switches, down, up, rate, ratio]: [&str; 6]| {
        let line = format!("{tier:<9}{switches:>8}  {down:>9}  {up:>7}  {rate:<8} {ratio}");
        writeln!(f, "{}", line.trim_end())
    };
    row(f, ["Tier", "Switches", "Down each", "Up each", "Uplinks", "Oversubscription"])?;
    for tier in shape.tiers().iter().rev() {
        let (mut down, mut up, mut rates, mut ratios) = (vec![], vec![], vec![], vec![]);
        for (index, switch) in shape.switches().iter().enumerate() {
            if switch.tier == Some(tier.number) {
                down.push(switch.adapters + switch.downlinks);
                up.push(switch.uplinks);
                rates.extend(shape.uplinks(index).filter_map(|port| shape.planes.rate(port)));
                ratios.extend(switch.oversubscription());
            }
        }
        let rate = usual(rates.iter().map(ToString::to_string)).unwrap_or_default();
        let up = if tier.uplinks > 0 { range(&up) } else { String::new() };
        let name = format!("{} {}", tier.number, tier.name);
        let ratio = oversubscription(tier, &ratios);
        row(f, [&name, &tier.switches.to_string(), &range(&down), &up, &rate, &ratio])?;
    }
    Ok(())
}

/// `18`, or `14-18`.
fn range(numbers: &[usize]) -> String {
    match (numbers.iter().min(), numbers.iter().max()) {
        (Some(least), Some(most)) if least < most => format!("{least}-{most}"),
        (Some(only), _) => only.to_string(),
        _ => String::new(),
    }
}

fn oversubscription(tier: &Tier, of_each: &[f64]) -> String {
    let Some(whole) = tier.oversubscription() else { return String::new() };
    let worst = of_each.iter().copied().fold(whole, f64::max);
    let [whole, worst] = [whole, worst].map(|ratio| (ratio * 100.0).round() / 100.0);
    if worst > whole { format!("{whole}:1, and {worst}:1 at worst") } else { format!("{whole}:1") }
}

/// Lines after a heading, unless there are none.
fn topic(f: &mut Formatter<'_>, mut heading: &str, lines: &[String]) -> fmt::Result {
    for line in lines {
        paragraph(f, &format!("{heading:<9}"), line)?;
        heading = "";
    }
    Ok(())
}

/// A line for each kind of host, the commonest first.
fn hosts(shape: &Shape<'_>) -> Vec<String> {
    let mut kinds: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    let mut unnamed = 0;
    for host in shape.hosts() {
        match &host.name {
            Some(name) => kinds.entry(adapters_of(host)).or_default().push(name),
            None => unnamed += host.adapters.len(),
        }
    }
    let mut kinds = Vec::from_iter(kinds);
    kinds.sort_by_key(|(_, names)| std::cmp::Reverse(names.len()));

    let mut lines = Vec::new();
    for (adapters, names) in kinds.iter().take(MAX_KINDS) {
        lines.push(format!("{} with {adapters}: {}", names.len(), some_names(names)));
    }
    let others: usize = kinds.iter().skip(MAX_KINDS).map(|(_, names)| names.len()).sum();
    if others > 0 {
        lines.push(format!("{others} of other kinds"));
    }
    if unnamed > 0 {
        lines.push(format!("{} without a host name", count(unnamed, "adapter")));
    }
    lines
}

/// Such as `8 x 200 Gb/s`.
fn adapters_of(host: &Host<'_>) -> String {
    let rates = host.adapters.iter().filter_map(|adapter| adapter.gbps);
    match usual(rates.map(|gbps| gbps.round() as u64)) {
        Some(gbps) => format!("{} x {gbps} Gb/s", host.adapters.len()),
        None => count(host.adapters.len(), "adapter"),
    }
}

fn some_names(names: &[&str]) -> String {
    let all = host_list::compress(names.iter().copied());
    let text = match names {
        [first, .., last] if all.len() > MAX_NAMES => format!("{first} ... {last}"),
        _ => all,
    };
    Printable(&text).to_string()
}

fn rails(shape: &Shape<'_>) -> Vec<String> {
    let groups = &shape.groups;
    if shape.rails() == 0 {
        let has_several = shape.hosts().iter().any(|host| host.adapters.len() > 1);
        return if has_several { vec!["none".into()] } else { Vec::new() };
    }
    let leaves: Vec<_> = groups.iter().map(|group| group.leaves.len()).collect();
    let hosts: Vec<_> = groups.iter().map(|group| group.hosts.len()).collect();
    let mut lines = vec![format!(
        "{}, in {} of {} leaves and {} hosts",
        shape.rails(),
        count(groups.len(), "group"),
        range(&leaves),
        range(&hosts),
    )];
    let sets = groups.iter().flat_map(|group| group.homes.keys().map(|&(set, _)| set));
    if let Some((set, _)) = commonest(sets) {
        let names = shape.sets[set].iter().map(Slot::to_string);
        lines.push(format!("the adapters are {}", list_up_to(12, names)));
    }
    lines
}

fn pods(shape: &Shape<'_>) -> Vec<String> {
    if shape.pods() < 2 {
        return Vec::new();
    }
    let mut sizes = vec![[0, 0]; shape.pods()];
    for switch in shape.switches() {
        if let (Some(pod), Some(tier)) = (switch.pod, switch.tier) {
            sizes[pod - 1][tier - 1] += 1;
        }
    }
    let mut alike: BTreeMap<[usize; 2], usize> = BTreeMap::new();
    for size in sizes {
        *alike.entry(size).or_default() += 1;
    }
    let mut kinds = Vec::new();
    for ([leaves, spines], pods) in alike.into_iter().rev() {
        kinds.push(format!(
            "{pods} with {} under {}",
            tier_count(leaves, 0),
            tier_count(spines, 1)
        ));
    }
    vec![list_up_to(4, kinds)]
}

fn planes(shape: &Shape<'_>) -> Vec<String> {
    match shape.planes() {
        1 => Vec::new(),
        planes => vec![format!("{planes} to a port, which count as one above")],
    }
}

fn chassis(shape: &Shape<'_>) -> Vec<String> {
    let mut chips: BTreeMap<_, Vec<&Switch>> = BTreeMap::new();
    for switch in shape.switches() {
        if let Some(guid) = switch.chassis {
            chips.entry(guid).or_default().push(switch);
        }
    }
    if chips.is_empty() {
        return Vec::new();
    }
    let sizes: Vec<_> = chips.values().map(Vec::len).collect();
    let mut names: Vec<_> = chips.values().filter_map(|chips| chips[0].node.host_name()).collect();
    names.sort();
    let names = list_up_to(4, names.iter().map(|name| Printable(name)));
    vec![format!("{}, each of {} of those switches: {names}", chips.len(), range(&sizes))]
}

fn other_nodes(shape: &Shape<'_>) -> Vec<String> {
    let (mut aggregators, mut routers) = (0, 0);
    for node in shape.fabric.nodes() {
        if node.is_aggregator() {
            aggregators += 1;
        } else if !node.is_switch() && !node.is_host() {
            routers += 1;
        }
    }
    let mut lines = Vec::new();
    for (number, noun) in [(aggregators, "SHARP aggregation node"), (routers, "router")] {
        if number > 0 {
            lines.push(count(number, noun));
        }
    }
    for tier in shape.tiers().iter().skip(1).filter(|tier| tier.adapters > 0) {
        lines.push(format!("{} on the {} tier", count(tier.adapters, "adapter"), tier.name));
    }
    lines
}

impl Serialize for Shape<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        object!(serializer, {
            "complete": self.fabric.is_complete(),
            "tree": self.is_tree(),
            "pods": self.pods(),
            "groups": self.groups(),
            "rails": self.rails(),
            "planes": self.planes(),
            "tiers": self.tiers(),
            "switches": self.switches(),
            "hosts": self.hosts(),
            "gaps": gaps(self.fabric),
        })
    }
}

impl Serialize for Tier {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        object!(serializer, {
            "number": self.number,
            "name": self.name,
            "switches": self.switches,
            "adapters": self.adapters,
            "downlinks": self.downlinks,
            "uplinks": self.uplinks,
            "down_gbps": self.down_gbps,
            "up_gbps": self.up_gbps,
            "oversubscription": self.oversubscription(),
        })
    }
}

impl Serialize for Switch<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        object!(serializer, {
            "name": self.node.name(),
            "guid": Text(self.node.guid()),
            "tier": self.tier,
            "pod": self.pod,
            "group": self.group,
            "rail": self.rail,
            "chassis": self.chassis.map(Text),
            "planes": self.planes,
            "adapters": self.adapters,
            "downlinks": self.downlinks,
            "uplinks": self.uplinks,
            "down_gbps": self.down_gbps,
            "up_gbps": self.up_gbps,
            "oversubscription": self.oversubscription(),
        })
    }
}

impl Serialize for Host<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        object!(serializer, {
            "name": self.name,
            "tier": self.tier,
            "pod": self.pod,
            "group": self.group,
            "adapters": self.adapters,
        })
    }
}

impl Serialize for Adapter<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        object!(serializer, {
            "port": self.port,
            "peer": Port::peer(self.port),
            "rail": self.rail,
            "planes": self.planes,
            "gbps": self.gbps,
        })
    }
}
