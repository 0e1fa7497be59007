//! The section `groups`: IPoIB's broadcast groups.

use ibmad::wire::{Gid, Guid, McMemberRecord};

use super::{Answers, without_ids};
use crate::model::{Fabric, Port};

/// By partition, its broadcast group if it has one. The subnet administrator shows only those of
/// the local port's partitions.
pub(crate) type Groups = Answers<u16, Option<McMemberRecord>>;

without_ids!(u16, McMemberRecord);

/// The scope that subnet managers and Linux give a broadcast group, unless they are told another.
pub(crate) const LINK_LOCAL: u8 = 2;

/// The name of a partition's IPv4 broadcast group, which each IPoIB interface must join.
pub(crate) fn broadcast_gid(partition: u16, scope: u8) -> Gid {
    let prefix = 0xff10_401b << 32 | u64::from(scope) << 48 | u64::from(partition | 0x8000) << 16;
    Gid::new(prefix, Guid(0xffff_ffff))
}

impl Fabric {
    /// The IPoIB broadcast groups of the local port's partitions, if the subnet administrator
    /// answered.
    pub fn broadcast_groups(&self) -> Option<Vec<McMemberRecord>> {
        let mut groups = Vec::new();
        for answer in self.sections.groups.as_ref()?.values() {
            match answer {
                Ok(Some(group)) => groups.push(*group),
                Ok(None) => {}
                Err(_) => return None,
            }
        }
        Some(groups)
    }
}

impl Port<'_> {
    /// Why the subnet administrator would not let it join a group.
    pub(crate) fn unfit_for(self, group: &McMemberRecord) -> Option<String> {
        if let Some(rate) = self.rate()
            && let Some(own) = self.total_nominal_gbps()
            && let Some(needed) = group.rate().gbps()
            && own < needed
        {
            return Some(format!(
                "its link is {rate}, {own} Gb/s, and the group needs {needed} Gb/s"
            ));
        }
        let own = self.info()?.neighbor_mtu().bytes()?;
        let needed = group.mtu().bytes()?;
        if own < needed {
            return Some(format!("its MTU is {own}, and the group needs {needed}"));
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_broadcast_group_is_named_after_the_full_key() {
        assert_eq!(broadcast_gid(0x7fff, 2).to_string(), "ff12:401b:ffff::ffff:ffff");
        assert_eq!(broadcast_gid(0x12, 5).to_string(), "ff15:401b:8012::ffff:ffff");
    }
}
