//! Single queries, and the fields of their answers.

use ibfabric::Lid;
use ibfabric::ibmad::Target;
use ibfabric::ibmad::wire::{
    Attribute, ClassPortInfo, ForwardingBlock, McMemberRecord, NodeDescription, NodeInfo,
    NodeRecord, PKeyBlock, PathRecord, PerfAttribute, PortCounters, PortCountersExtended, PortInfo,
    PortRcvErrorDetails, PortXmitDiscardDetails, SaQuery, SaRecord, SmInfo, SmpAttribute,
    SwitchInfo,
};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};

use crate::error::{invalid, parse};
use crate::list::List;
use crate::record::{Fields, Object, Record, none, tuple};
use crate::worker::Worker;

/// Each attribute's class has these getters as fields, any that the block adds, and `raw`.
macro_rules! attributes {
    ($($type:ident [$($field:ident)*] $(|$f:ident| $more:block)?)*) => {$(
        impl Record for $type {
            const MODULE: &'static str = "ibfabric.mad";
            const CLASS: &'static str = stringify!($type);

            fn fields(f: &mut Fields<Self>) {
                $(f.add(stringify!($field), |it| it.$field());)*
                f.object("raw", |it, owner| Ok(PyBytes::new(owner.py(), it.bytes()).into_any()));
                $(let $f = f; $more)?
            }
        }
    )*};
}

attributes! {
    NodeInfo [
        kind num_ports system_guid node_guid port_guid partition_cap device_id revision local_port
        vendor_id
    ]
    NodeDescription [] |f| { f.add("text", |it| it.to_string_lossy().into_owned()) }
    SwitchInfo [
        linear_cap multicast_cap linear_top multicast_top life_time port_state_change
        partition_enforcement_cap enhanced_port0
    ]
    PortInfo [
        gid_prefix lid lmc sm_lid sm_sl capability_mask capability_mask2 local_port state phys_state
        width widths_enabled widths_supported link_speed_active link_speed_enabled
        link_speed_supported link_speed_ext_active link_speed_ext_enabled link_speed_ext_supported
        link_speed_ext2_active link_speed_ext2_enabled link_speed_ext2_supported neighbor_mtu
        mtu_cap vl_cap operational_vls vl_stall_count hoq_life m_key_protection m_key_violations
        p_key_violations q_key_violations subnet_timeout
    ]
    SmInfo [guid activity priority state]
    PKeyBlock [] |f| { f.add("keys", |it| List::of(it.keys())) }
    ForwardingBlock [] |f| {
        f.add("ports", |it| List::of((0..64).map(|lid| it.port(Lid(lid)))))
    }

    ClassPortInfo [class_version capability_mask capability_mask2 response_time]
    PortCounters [
        symbol_errors link_recoveries link_downed rcv_errors rcv_remote_physical_errors
        rcv_switch_relay_errors xmit_discards xmit_constraint_errors rcv_constraint_errors
        link_integrity_errors buffer_overruns qp1_dropped vl15_dropped xmit_data rcv_data
        xmit_packets rcv_packets xmit_wait
    ]
    PortCountersExtended [
        symbol_errors link_recoveries link_downed rcv_errors rcv_remote_physical_errors
        rcv_switch_relay_errors xmit_discards xmit_constraint_errors rcv_constraint_errors
        link_integrity_errors buffer_overruns qp1_dropped vl15_dropped xmit_data rcv_data
        xmit_packets rcv_packets xmit_wait unicast_xmit_packets unicast_rcv_packets
        multicast_xmit_packets multicast_rcv_packets
    ]
    PortRcvErrorDetails [
        local_physical_errors malformed_packet_errors buffer_overrun_errors dlid_mapping_errors
        vl_mapping_errors looping_errors
    ]
    PortXmitDiscardDetails [
        inactive_discards neighbor_mtu_discards lifetime_discards hoq_lifetime_discards
    ]

    NodeRecord [lid] |f| {
        f.object("info", |it, owner| it.info().to_object(owner));
        f.add("description", |it| it.description().to_string_lossy().into_owned());
    }
    PathRecord [sgid dgid slid dlid pkey sl mtu packet_life reversible] |f| {
        f.add("rate_gbps", |it| it.rate())
    }
    McMemberRecord [mgid port_gid mlid qkey pkey sl mtu scope join_state] |f| {
        f.add("rate_gbps", |it| it.rate())
    }
}

/// A request to one device.
pub(crate) struct Request<'a, 'py> {
    py: Python<'py>,
    worker: &'a mut Worker,
    target: Target,
    modifier: u32,
}

impl<'a, 'py> Request<'a, 'py> {
    /// The target is a LID, or the text of a directed route.
    pub(crate) fn new(
        worker: &'a mut Worker,
        target: &Bound<'py, PyAny>,
        modifier: u32,
    ) -> PyResult<Self> {
        let py = target.py();
        let target = if target.is_instance_of::<PyString>() {
            Target::Path(parse(&target.extract::<String>()?)?)
        } else {
            Target::Lid(Lid(target.extract()?))
        };
        Ok(Self { py, worker, target, modifier })
    }

    pub(crate) fn ask(self, attribute: &str) -> Object<'py> {
        let owner = &none(self.py);
        match attribute {
            "NodeInfo" => self.smp::<NodeInfo>()?.to_object(owner),
            "NodeDescription" => self.smp::<NodeDescription>()?.to_object(owner),
            "SwitchInfo" => self.smp::<SwitchInfo>()?.to_object(owner),
            // Keys are never handed out.
            "PortInfo" => self.smp::<PortInfo>()?.with_m_key(0).to_object(owner),
            "SmInfo" => self.smp::<SmInfo>()?.without_key().to_object(owner),
            "PKeyBlock" => self.smp::<PKeyBlock>()?.to_object(owner),
            "ForwardingBlock" => self.smp::<ForwardingBlock>()?.to_object(owner),
            "ClassPortInfo" => self.perf::<ClassPortInfo>()?.to_object(owner),
            "PortCounters" => self.perf::<PortCounters>()?.to_object(owner),
            "PortCountersExtended" => self.perf::<PortCountersExtended>()?.to_object(owner),
            "PortRcvErrorDetails" => self.perf::<PortRcvErrorDetails>()?.to_object(owner),
            "PortXmitDiscardDetails" => self.perf::<PortXmitDiscardDetails>()?.to_object(owner),
            _ => Err(PyTypeError::new_err(format!("a device cannot be asked for {attribute}"))),
        }
    }

    fn smp<A: SmpAttribute + Send>(self) -> PyResult<A> {
        let Self { py, worker, target, modifier } = self;
        worker.run(py, |scanner| Ok(scanner.client().get(target, modifier)?))
    }

    fn perf<A: PerfAttribute + Send>(self) -> PyResult<A> {
        let (Target::Lid(lid), Ok(port)) = (self.target, u8::try_from(self.modifier)) else {
            return Err(invalid(format_args!("{} needs a LID and a port", A::NAME)));
        };
        self.worker.run(self.py, |scanner| Ok(scanner.client().perf(lid, port)?))
    }
}

/// The subnet administrator's records.
pub(crate) fn records<'py, R: SaRecord + Record + Send + Sync>(
    py: Python<'py>,
    worker: &mut Worker,
    query: SaQuery<R>,
) -> Object<'py> {
    let records = worker.run(py, |scanner| Ok(scanner.client().sa(query)?))?;
    tuple(records, &none(py))
}
