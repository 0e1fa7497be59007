//! What a survey adds to a discovery: subnet managers, partitions, broadcast groups and probes.

use std::collections::BTreeMap;

use ibmad::wire::{Gid, Guid, McMemberRecord, NodeKind, PKey, Rate, SmInfo, SmState, Speed};

use super::{Cause, Fabric, Node, Port, PortId, Retries, Sweep};

/// `None` means "not collected".
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Survey {
    /// Tests of the cables that requests were lost on. Only the last cable of each route is in
    /// doubt: the others were found sound.
    pub(crate) probes: Option<Vec<Retries>>,
    /// By end port, without SM_Keys.
    pub(crate) managers: Option<BTreeMap<PortId, Result<SmInfo, Cause>>>,
    /// By end port, without the unused entries at the end.
    pub(crate) pkeys: Option<BTreeMap<PortId, Result<Vec<PKey>, Cause>>>,
    /// By partition, its IPoIB broadcast group if it has one. The subnet administrator shows only
    /// those of the local port's partitions.
    pub(crate) groups: Option<BTreeMap<u16, Result<Option<McMemberRecord>, Cause>>>,
}

impl Survey {
    /// Whether all that was asked was answered.
    pub(crate) fn is_complete(&self) -> bool {
        self.managers.iter().flatten().all(|(_, info)| info.is_ok())
            && self.pkeys.iter().flatten().all(|(_, table)| table.is_ok())
            && self.groups.iter().flatten().all(|(_, group)| group.is_ok())
    }
}

/// A port that says that a subnet manager runs on it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Manager<'a> {
    /// The port: a CA's, or a switch's port 0.
    pub port: Port<'a>,
    /// What the subnet manager says of itself, with its SM_Key zeroed, or why it did not answer.
    pub info: Result<SmInfo, Cause>,
}

impl Manager<'_> {
    /// Whether it says that it manages the subnet.
    pub fn is_master(&self) -> bool {
        self.info.is_ok_and(|info| info.state() == SmState::Master)
    }
}

/// The end ports that hold one P_Key.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Partition<'a> {
    /// Its number, which is the P_Key without the membership bit.
    pub number: u16,
    /// The members that can talk to all others.
    pub full: Vec<Port<'a>>,
    /// The members that can talk only to full members.
    pub limited: Vec<Port<'a>>,
}

impl Retries {
    /// Whether the losses recur. SMPs have no flow control, so a sound fabric loses the odd one.
    pub(crate) fn is_lossy(&self) -> bool {
        self.lost > 1
    }
}

/// The name of a partition's IPv4 broadcast group, which each IPoIB interface must join.
pub(crate) fn broadcast_gid(partition: u16) -> Gid {
    let prefix = 0xff12_401b << 32 | u64::from(partition | 0x8000) << 16;
    Gid::new(prefix, Guid(0xffff_ffff))
}

impl Fabric {
    /// Whether all that was asked was answered: by discovery, which is all that
    /// [`is_complete`](Self::is_complete) covers, and also for the subnet managers, the P_Key
    /// tables, the broadcast groups and each sweep.
    pub fn is_survey_complete(&self) -> bool {
        self.is_complete()
            && self.survey.is_complete()
            && self.sweeps.iter().all(Sweep::is_complete)
    }

    /// The subnet managers, if they were looked for.
    pub fn managers(&self) -> Option<Vec<Manager<'_>>> {
        let managers = self.survey.managers.as_ref()?.iter();
        Some(managers.map(|(&port, &info)| Manager { port: self.port(port), info }).collect())
    }

    /// The port of the master subnet manager, or of the first if there are several.
    pub(crate) fn master(&self) -> Option<Port<'_>> {
        Some(self.managers()?.into_iter().find(Manager::is_master)?.port)
    }

    /// The partitions by number, if P_Key tables were read. A port that holds both forms of a key
    /// is a full member. One whose table could not be read is left out, and then the
    /// [survey is not complete](Self::is_survey_complete).
    pub fn partitions(&self) -> Option<Vec<Partition<'_>>> {
        let mut partitions = BTreeMap::new();
        for port in self.survey.pkeys.as_ref()?.keys().map(|&port| self.port(port)) {
            for (number, is_full) in port.memberships() {
                let new = || Partition { number, full: Vec::new(), limited: Vec::new() };
                let partition = partitions.entry(number).or_insert_with(new);
                if is_full { &mut partition.full } else { &mut partition.limited }.push(port);
            }
        }
        Some(partitions.into_values().collect())
    }

    /// The IPoIB broadcast groups of the local port's partitions, if the subnet administrator
    /// answered.
    pub fn broadcast_groups(&self) -> Option<Vec<McMemberRecord>> {
        let groups = self.survey.groups.as_ref()?.values();
        groups.filter_map(|group| group.transpose()).map(Result::ok).collect()
    }
}

impl<'a> Port<'a> {
    /// The P_Key table of its [`end_port`](Self::end_port), up to the last entry in use.
    pub fn pkeys(self) -> Option<&'a [PKey]> {
        self.fabric().survey.pkeys.as_ref()?.get(&self.end_port().id())?.as_deref().ok()
    }

    /// Its partitions, and whether it is a full member of each.
    pub(crate) fn memberships(self) -> BTreeMap<u16, bool> {
        let mut memberships = BTreeMap::new();
        for key in self.pkeys().unwrap_or_default().iter().filter(|key| key.partition() != 0) {
            *memberships.entry(key.partition()).or_default() |= key.is_full();
        }
        memberships
    }

    /// The rate by which the subnet administrator knows its link: 40 for 4xQDR, 56 for 4xFDR.
    pub(crate) fn nominal_gbps(self) -> Option<f64> {
        let Rate { width, speed } = self.rate()?;
        let lane = match speed {
            Speed::Sdr | Speed::Ddr | Speed::Qdr => speed.signal_gbps()?,
            _ => speed.data_gbps()?.round(),
        };
        Some(lane * f64::from(width.lanes()?))
    }

    /// Why the subnet administrator would not let it join a group.
    pub(crate) fn unfit_for(self, group: &McMemberRecord) -> Option<String> {
        if let Some((own, needed)) = self.nominal_gbps().zip(group.rate().gbps())
            && own < needed
        {
            let rate = self.rate()?;
            return Some(format!(
                "its link is {rate}, {own} Gb/s, and the group needs {needed} Gb/s"
            ));
        }
        let (own, needed) = self.info()?.neighbor_mtu().bytes().zip(group.mtu().bytes())?;
        (own < needed).then(|| format!("its MTU is {own}, and the group needs {needed}"))
    }
}

impl Node<'_> {
    /// Whether it is the SHARP aggregation node within a switch, which poses as a CA.
    pub(crate) fn is_aggregator(self) -> bool {
        let description = self.description().unwrap_or_default().trim_ascii();
        self.kind() == NodeKind::Ca
            && (self.device_id() == Some(0xcf09) || description.ends_with(b"Aggregation Node"))
    }

    /// Whether it is a CA in a machine of its own.
    pub(crate) fn is_host(self) -> bool {
        self.kind() == NodeKind::Ca && !self.is_aggregator()
    }

    /// What the adapters of one host have in common.
    pub(crate) fn machine(self) -> Result<String, Guid> {
        // Hosts that were never given a name are not one machine.
        self.host_name().filter(|name| !name.starts_with("localhost")).ok_or(self.guid())
    }

    /// Whether it is a switch with a host cabled to it.
    pub(crate) fn is_leaf(self) -> bool {
        self.is_switch() && self.ports().filter_map(Port::peer).any(|peer| peer.node().is_host())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_broadcast_group_is_named_after_the_full_key() {
        assert_eq!(broadcast_gid(0x7fff).to_string(), "ff12:401b:ffff::ffff:ffff");
        assert_eq!(broadcast_gid(0x12).to_string(), "ff12:401b:8012::ffff:ffff");
    }
}
