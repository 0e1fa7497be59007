//! Queries to the subnet administrator, and the tables that answer them.

use zerocopy::FromBytes;
use zerocopy::big_endian::{U16, U32, U64};

use super::{
    Class, Gid, Guid, Header, Lid, Mad, McMemberRecord, Method, NodeInfo, NodeRecord, PKey,
    PathRecord, SaRecord,
};

layout! {
    /// All that comes before the records: the common, RMPP and SA headers.
    pub struct SaHeader[56] {
        common: Header,
        rmpp_version: u8,
        rmpp_type: u8,
        rmpp_flags: u8,
        rmpp_status: u8,
        segment: U32,
        payload_length: U32,
        sm_key: U64,
        attribute_offset: U16,
        reserved: U16,
        component_mask: U64,
    }
}

fields! {
    SaHeader {
        /// The version of RMPP, which sends a long message in segments.
        rmpp_version: u8 = rmpp_version,
        /// Data, acknowledgement, stop or abort.
        rmpp_type: u8 = rmpp_type,
        /// The longest time to answer a segment: 4.096 µs × 2 to this power.
        rmpp_response_time: u8 = rmpp_flags[3; 5],
        /// From bit 0 up: RMPP is in use, the first segment, the last segment.
        rmpp_flags: u8 = rmpp_flags[0; 3],
        /// Why a transfer was stopped.
        rmpp_status: u8 = rmpp_status,
        /// The segment's number, from 1.
        segment: u32 = segment,
        /// In the first segment, the bytes of payload in all of them, or 0.
        payload_length: u32 = payload_length,
        /// The distance between records, in units of 8 bytes.
        attribute_offset: u16 = attribute_offset,
        /// The components that a query selects.
        component_mask: u64 = component_mask,
    }
}

const RMPP_ACTIVE: u8 = 0x01;
const RMPP_FIRST: u8 = 0x02;
/// Each segment carries 220 bytes of payload, of which 20 repeat the SA header.
const SEGMENT_PAYLOAD: usize = 220;
const SEGMENT_OVERHEAD: usize = 20;

/// Which records to ask the SA for. The default matches all.
#[derive(Clone, Copy, Debug, Default)]
pub struct SaQuery<R> {
    template: R,
    mask: u64,
}

impl<R: SaRecord> SaQuery<R> {
    /// The records that equal `template` in the components that `mask` selects.
    pub fn new(template: R, mask: u64) -> Self {
        Self { template, mask }
    }

    /// The query as a MAD. The method is [`Method::GET`] or [`Method::GET_TABLE`].
    pub fn mad(&self, method: Method) -> Mad {
        let mut mad = Mad::new(Class::SA, 2, method, R::ID, 0).with(&self.template);
        mad.bytes_mut()[48..56].copy_from_slice(&self.mask.to_be_bytes());
        mad
    }

    /// The records in a reply to a GetTable, unless the table was cut short.
    pub fn records(reply: &[u8]) -> Option<impl Iterator<Item = R> + '_> {
        let (header, data) = SaHeader::ref_from_prefix(reply).ok()?;
        let stride = usize::from(header.attribute_offset()) * 8;
        let whole = match stride {
            // An empty table. A sender that pads it to one MAD pads with zeros.
            0 => data.iter().all(|&byte| byte == 0),
            _ => stride >= R::default().bytes().len() && data.len() % stride == 0,
        };
        let data = if stride == 0 { &[] } else { data };
        (whole && data.len() >= header.announced_length())
            .then(|| data.chunks_exact(stride.max(1)).filter_map(R::decode))
    }
}

impl SaHeader {
    /// The headers at the start of a message, unless that is too short.
    pub fn of(message: &[u8]) -> Option<&Self> {
        Some(Self::ref_from_prefix(message).ok()?.0)
    }

    /// The SM_Key. `Debug` leaves it out.
    pub fn sm_key(&self) -> u64 {
        self.sm_key.get()
    }

    /// The bytes of records that the first segment announces, or 0 if it announces none.
    fn announced_length(&self) -> usize {
        let first = RMPP_ACTIVE | RMPP_FIRST;
        let payload = self.payload_length() as usize;
        let overhead = payload.div_ceil(SEGMENT_PAYLOAD) * SEGMENT_OVERHEAD;
        if self.rmpp_flags & first == first { payload.saturating_sub(overhead) } else { 0 }
    }
}

impl SaQuery<NodeRecord> {
    /// The port with this base LID.
    pub fn node_by_lid(lid: Lid) -> Self {
        Self::new(NodeRecord::new(lid, Default::default(), Default::default()), 1 << 0)
    }

    /// The port with this GUID.
    pub fn node_by_port_guid(guid: Guid) -> Self {
        let info = *NodeInfo::default().set_port_guid(guid);
        Self::new(NodeRecord::new(Lid(0), info, Default::default()), 1 << 8)
    }

    /// The ports of the node with this GUID.
    #[doc(hidden)]
    pub fn node_by_guid(guid: Guid) -> Self {
        let info = *NodeInfo::default().set_node_guid(guid);
        Self::new(NodeRecord::new(Lid(0), info, Default::default()), 1 << 7)
    }

    /// The ports of the nodes with exactly this description.
    #[doc(hidden)]
    pub fn node_by_description(description: super::NodeDescription) -> Self {
        Self::new(NodeRecord::new(Lid(0), Default::default(), description), 1 << 14)
    }
}

impl SaQuery<PathRecord> {
    /// One path between two LIDs.
    pub fn path(source: Lid, destination: Lid) -> Self {
        let mut path = PathRecord::default();
        path.set_dlid(destination).set_slid(source).set_num_paths(1);
        Self::new(path, 1 << 4 | 1 << 5 | 1 << 12)
    }
}

impl SaQuery<McMemberRecord> {
    /// Only the group with this GID.
    pub fn group(mut self, mgid: Gid) -> Self {
        self.template.set_mgid(mgid);
        Self::new(self.template, self.mask | 1 << 0)
    }

    /// Only the memberships of this port.
    pub fn member(mut self, port: Gid) -> Self {
        self.template.set_port_gid(port);
        Self::new(self.template, self.mask | 1 << 1)
    }

    /// Only the groups of this partition.
    pub fn partition(mut self, pkey: PKey) -> Self {
        self.template.set_pkey(pkey);
        Self::new(self.template, self.mask | 1 << 7)
    }
}

impl Mad {
    /// The component mask of an SA query.
    #[doc(hidden)]
    pub fn component_mask(&self) -> u64 {
        SaHeader::of(self.bytes()).map_or(0, SaHeader::component_mask)
    }

    /// The reply to this GetTable, as Linux takes it for sending in segments.
    #[doc(hidden)]
    pub fn table_reply<R: SaRecord>(&self, records: &[R]) -> Vec<u8> {
        let stride = R::default().bytes().len().next_multiple_of(8);
        let header = SaHeader {
            common: *self.reply(super::Status::OK).header(),
            rmpp_version: 1,
            rmpp_type: 1,
            rmpp_flags: RMPP_ACTIVE,
            attribute_offset: U16::new(if records.is_empty() { 0 } else { stride as u16 / 8 }),
            component_mask: self.component_mask().into(),
            ..SaHeader::default()
        };
        let mut reply = zerocopy::IntoBytes::as_bytes(&header).to_vec();
        for record in records {
            let end = reply.len() + stride;
            reply.extend(record.bytes());
            reply.resize(end, 0);
        }
        reply
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table(count: u16) -> Vec<u8> {
        let record = |lid| NodeRecord::new(Lid(lid), Default::default(), Default::default());
        let query = SaQuery::<NodeRecord>::default().mad(Method::GET_TABLE);
        query.table_reply(&(1..=count).map(record).collect::<Vec<_>>())
    }

    fn lids(reply: &[u8]) -> Option<Vec<u16>> {
        Some(SaQuery::<NodeRecord>::records(reply)?.map(|record| record.lid().0).collect())
    }

    #[test]
    fn records_are_spaced_by_the_attribute_offset() {
        let reply = table(3);
        assert_eq!((reply.len(), reply[3], reply[45]), (56 + 3 * 112, 0x92, 14));
        assert_eq!(lids(&reply), Some(vec![1, 2, 3]));
        assert_eq!(lids(&table(0)), Some(vec![]));
    }

    #[test]
    fn a_cut_table_is_not_taken_as_whole() {
        assert_eq!(lids(&table(3)[..256]), None);
        assert_eq!(lids(&table(3)[..40]), None);

        // Cut between records, but the first of its two segments announces all three.
        let mut reply = table(3);
        reply[26] = RMPP_ACTIVE | RMPP_FIRST;
        reply[32..36].copy_from_slice(&(3 * 112 + 2 * 20u32).to_be_bytes());
        assert_eq!(lids(&reply), Some(vec![1, 2, 3]));
        assert_eq!(lids(&reply[..56 + 2 * 112]), None);
    }
}
