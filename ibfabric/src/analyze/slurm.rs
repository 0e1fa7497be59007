//! The shape as Slurm wants it: each host under one switch, and each switch under one other.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::shape::{LEAVES, SPINES, parts_up_to};
use super::{Host, Shape};
use crate::model::{Fabric, HostList, Node, Port, folded_name, host_list, short_name};
use crate::{Error, Result};

/// What to put in a [`SlurmTopology`].
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct SlurmOptions {
    blocks: bool,
    hosts: Option<HostList>,
}

impl SlurmOptions {
    /// Writes for `topology/block`, instead of `topology/tree`.
    pub fn blocks(self, blocks: bool) -> Self {
        Self { blocks, ..self }
    }

    /// Has only these hosts, and spells each as the list does.
    pub fn hosts(self, hosts: HostList) -> Self {
        Self { hosts: Some(hosts), ..self }
    }
}

/// A `topology.conf`, which `Display` writes.
#[derive(Clone, Debug)]
pub struct SlurmTopology<'a> {
    pub(crate) fabric: &'a Fabric,
    pub(crate) is_blocks: bool,
    /// Each comes after those below it.
    pub(crate) entries: Vec<Entry<'a>>,
    unnamed: Vec<Port<'a>>,
    absent: Vec<String>,
}

/// A line of the file.
#[derive(Clone, Debug)]
pub(crate) struct Entry<'a> {
    pub(crate) name: String,
    /// The switches that it stands for.
    pub(crate) merged: Vec<Node<'a>>,
    /// It has either hosts, or other entries below it.
    pub(crate) hosts: Vec<String>,
    pub(crate) below: Vec<String>,
}

impl<'a> SlurmTopology<'a> {
    /// The adapters that were left out, as their hosts have no name that Slurm takes. With a list
    /// of hosts, there are none unless one of those is [absent](Self::absent).
    pub fn unnamed(&self) -> &[Port<'a>] {
        &self.unnamed
    }

    /// The hosts of the list that are not on the fabric.
    pub fn absent(&self) -> &[String] {
        &self.absent
    }
}

impl Fabric {
    /// The fabric's [shape](Self::shape) for Slurm. It fails if no host has a usable name.
    ///
    /// ```
    /// # use ibfabric::{Options, Scanner, SlurmOptions, sim::Simulator};
    /// # let fabric = Scanner::simulate(Simulator::demo(), Options::default())?.discover()?;
    /// let text = fabric.slurm(&SlurmOptions::default())?.to_string();
    /// assert!(text.contains("SwitchName=leaf2 Nodes=node[19-36]\n"));
    /// # Ok::<(), ibfabric::Error>(())
    /// ```
    pub fn slurm(&self, options: &SlurmOptions) -> Result<SlurmTopology<'_>> {
        let shape = self.shape();
        let Chosen { by_place, unnamed, absent } = Chosen::of(&shape, options.hosts.as_ref());
        if by_place.is_empty() {
            let message = match options.hosts {
                Some(_) => "no host of the list is cabled to a switch of this fabric",
                None => {
                    "no host on a switch has a name that Slurm takes. Start rdma-ndd on the \
                     hosts, or name their adapters in a node-name map"
                }
            };
            return Err(Error::Invalid(message.into()));
        }

        let mut tree = Tree { shape: &shape, entries: Vec::new(), names: FxHashSet::default() };
        let mut row = tree.add_leaves(by_place);
        if !options.blocks {
            let top = shape.tiers().len().saturating_sub(1);
            for level in SPINES..top {
                row = tree.add_row(row, level);
            }
            tree.add_root(&row, top);
        }
        let entries = tree.entries;
        Ok(SlurmTopology { fabric: self, is_blocks: options.blocks, entries, unnamed, absent })
    }
}

/// Which hosts go in, and which do not.
struct Chosen<'a> {
    by_place: BTreeMap<usize, Vec<String>>,
    unnamed: Vec<Port<'a>>,
    absent: Vec<String>,
}

impl<'a> Chosen<'a> {
    fn of(shape: &Shape<'a>, list: Option<&HostList>) -> Self {
        let mut chosen =
            Self { by_place: BTreeMap::new(), unnamed: Vec::new(), absent: Vec::new() };
        let mut sharing: FxHashMap<String, usize> = FxHashMap::default();
        for name in shape.hosts().iter().filter_map(|host| host.name.as_deref()) {
            *sharing.entry(folded_name(name)).or_default() += 1;
        }

        // By its name in lower case: whole, and without its domain if that still tells it apart.
        let mut usable: FxHashMap<String, usize> = FxHashMap::default();
        let mut names = Vec::new();
        for (index, host) in shape.hosts().iter().enumerate() {
            match (&host.name, slurm_name(host, &sharing), host.place) {
                (Some(whole), Some(name), Some(_)) => {
                    usable.insert(whole.to_lowercase(), index);
                    usable.insert(name.to_lowercase(), index);
                    names.push(name);
                }
                _ => chosen.unnamed.extend(host.adapters.iter().map(|adapter| adapter.port)),
            }
        }
        if let Some(list) = list {
            names = list.names().iter().map(String::as_str).collect();
        }

        let mut taken = FxHashSet::default();
        for name in names {
            let folded = name.to_lowercase();
            let found = usable.get(&folded).or_else(|| usable.get(short_name(&folded)));
            match found.filter(|_| host_list::is_valid_name(name)) {
                Some(&index) if taken.insert(index) => {
                    let place = shape.hosts()[index].place.expect("it is usable");
                    chosen.by_place.entry(place).or_default().push(name.into());
                }
                Some(_) => {}
                None => chosen.absent.push(name.into()),
            }
        }
        if list.is_some() && chosen.absent.is_empty() {
            chosen.unnamed.clear();
        }
        chosen
    }
}

/// Slurm knows a node by its short host name, as a rule.
fn slurm_name<'h>(host: &'h Host<'_>, sharing: &FxHashMap<String, usize>) -> Option<&'h str> {
    let whole = host.name.as_deref()?;
    let name = if sharing[&folded_name(whole)] == 1 { short_name(whole) } else { whole };
    if host_list::is_valid_name(name) { Some(name) } else { None }
}

struct Tree<'s, 'a> {
    shape: &'s Shape<'a>,
    entries: Vec<Entry<'a>>,
    /// In lower case.
    names: FxHashSet<String>,
}

/// An entry that has no parent yet.
struct Orphan {
    name: String,
    /// One of the switches with hosts below it.
    place: usize,
}

impl<'a> Tree<'_, 'a> {
    /// An entry for each group, and for each other switch with hosts.
    fn add_leaves(&mut self, by_place: BTreeMap<usize, Vec<String>>) -> Vec<Orphan> {
        let mut row = Vec::new();
        for (place, hosts) in by_place {
            let switch = &self.shape.switches()[place];
            let (switches, generic) = match switch.group {
                Some(group) => {
                    (self.shape.groups[group - 1].leaves.clone(), format!("group{group}"))
                }
                None => (vec![place], format!("switch-{:016x}", switch.node.guid().0)),
            };
            let name = self.add(&switches, generic, hosts, Vec::new());
            row.push(Orphan { name, place });
        }
        row
    }

    /// An entry for the spines of each pod, or for each part of the tree up to a higher tier.
    fn add_row(&mut self, orphans: Vec<Orphan>, level: usize) -> Vec<Orphan> {
        let shape = self.shape;
        let mut parts = parts_up_to(&shape.graph, &shape.levels, level);
        let mut part_of = |switch: usize| match level {
            SPINES => shape.switches()[switch].pod,
            _ => Some(parts.find(switch)).filter(|_| shape.levels[switch] <= level),
        };

        let mut row = Vec::new();
        let mut children: BTreeMap<usize, Vec<Orphan>> = BTreeMap::new();
        for orphan in orphans {
            match part_of(orphan.place) {
                Some(part) => children.entry(part).or_default().push(orphan),
                // It hangs on a higher tier.
                None => row.push(orphan),
            }
        }
        let mut members: BTreeMap<Option<usize>, Vec<usize>> = BTreeMap::new();
        for switch in (0..shape.graph.len()).filter(|&switch| shape.levels[switch] == level) {
            members.entry(part_of(switch)).or_default().push(switch);
        }

        for (number, (part, children)) in (1..).zip(children) {
            let generic = match level {
                SPINES => format!("pod{part}"),
                _ => format!("tier{}-{number}", level + 1),
            };
            let place = children[0].place;
            let below = children.into_iter().map(|child| child.name).collect();
            let switches = members.remove(&Some(part)).unwrap_or_default();
            row.push(Orphan { name: self.add(&switches, generic, Vec::new(), below), place });
        }
        row
    }

    /// Without one switch above all, no job could span the parts.
    fn add_root(&mut self, orphans: &[Orphan], top: usize) {
        if orphans.len() < 2 {
            return;
        }
        let mut switches: Vec<_> = (0..self.shape.graph.len()).collect();
        switches.retain(|&switch| top != LEAVES && self.shape.levels[switch] == top);
        let generic = ["fabric", "spines"].get(top).unwrap_or(&"cores").to_string();
        let below = orphans.iter().map(|orphan| orphan.name.clone()).collect();
        self.add(&switches, generic, Vec::new(), below);
    }

    /// Returns its name: that of its one switch, if Slurm takes it and no other has it.
    fn add(
        &mut self,
        switches: &[usize],
        generic: String,
        hosts: Vec<String>,
        below: Vec<String>,
    ) -> String {
        let merged: Vec<_> = switches.iter().map(|&it| self.shape.switches()[it].node).collect();
        let own = match (switches, &merged[..]) {
            (&[switch], [node]) => node.host_name().filter(|name| {
                let mut owners = self.shape.fabric.nodes_by_name(name);
                host_list::is_valid_name(name)
                    && owners.all(|owner| self.shape.planes.switch_of(owner) == Some(switch))
            }),
            _ => None,
        };
        let mut name = own.filter(|it| !self.names.contains(&it.to_lowercase())).unwrap_or(generic);
        while !self.names.insert(name.to_lowercase()) {
            name.push('_');
        }
        self.entries.push(Entry { name: name.clone(), merged, hosts, below });
        name
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Design, FACTORY_NAME, FIRST_UPLINK, Site};

    fn lines(site: &Site, options: &SlurmOptions) -> Vec<String> {
        let text = site.build().slurm(options).unwrap().to_string();
        text.lines().filter(|line| !line.starts_with('#')).map(String::from).collect()
    }

    #[test]
    fn rails_and_spines_are_merged_whatever_cables_are_wrong() {
        let mut site = Design { pods: 2, cores: 2, ..Design::RAILS }.site();
        let expected = [
            "SwitchName=group1 Nodes=gpu[001-008]",
            "SwitchName=group2 Nodes=gpu[009-016]",
            "SwitchName=group3 Nodes=gpu[017-024]",
            "SwitchName=group4 Nodes=gpu[025-032]",
            "SwitchName=pod1 Switches=group[1-2]",
            "SwitchName=pod2 Switches=group[3-4]",
            "SwitchName=cores Switches=pod[1-2]",
        ];
        assert_eq!(lines(&site, &SlurmOptions::default()), expected);
        site.exchange("gpu001 mlx5_0", "gpu032 mlx5_0")
            .remove("gpu002 mlx5_0")
            .remove("leaf-g2-r1");
        site.unplug("leaf-g3-r0", FIRST_UPLINK);
        site.join("leaf-g3-r0", "spine-p1-1");
        assert_eq!(lines(&site, &SlurmOptions::default()), expected);
    }

    #[test]
    fn a_list_restricts_it_and_spells_the_names() {
        let list = "GPU[002-003,009-012],gpu002,nobody".parse().unwrap();
        let options = SlurmOptions::default().hosts(list).blocks(true);
        let expected = [
            "BlockName=group1 Nodes=GPU[002-003]",
            "BlockName=group2 Nodes=GPU[009-012]",
            "BlockSizes=2,4",
        ];
        assert_eq!(lines(&Design::RAILS.site(), &options), expected);
        assert_eq!(Design::RAILS.site().build().slurm(&options).unwrap().absent(), ["nobody"]);
    }

    #[test]
    fn no_text_from_the_fabric_can_break_the_file() {
        let mut site = Design { pods: 1, hosts: 2, ..Design::PODS }.site();
        site.describe("leaf-g1-r0", "a b\nSwitchName=x \\").describe("leaf-g2-r0", "spines");
        site.describe("gpu001 mlx5_0", "gpu001.lab mlx5_0")
            .describe("gpu002 mlx5_0", "x,y[1#2] mlx5_0");
        site.describe("gpu003 mlx5_0", FACTORY_NAME)
            .describe("leaf-g3-r0", &format!("s{}", "9".repeat(20)));
        let fabric = site.build();
        let [first, last] =
            ["gpu001", "gpu005"].map(|it| fabric.find(it).unwrap().neighbors()[0].guid().0);
        let mut found = lines(&site, &SlurmOptions::default());
        assert!(found.pop().unwrap().starts_with("SwitchName=spines_ Switches=spines,switch-"));
        let expected = [
            format!("SwitchName=switch-{first:016x} Nodes=gpu001"),
            format!("SwitchName=switch-{last:016x} Nodes=gpu[005-006]"),
            "SwitchName=spines Nodes=gpu004".into(),
        ];
        assert_eq!(found, expected);
        let topology = fabric.slurm(&SlurmOptions::default()).unwrap();
        assert!(topology.unnamed().len() == 2 && !topology.to_string().contains('\\'));
    }
}
