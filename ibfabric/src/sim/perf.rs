//! A simulated node's performance agent.

use ibmad::Address;
use ibmad::wire::{
    Attribute, ClassPortInfo, Mad, Method, PKey, PerfCapabilities as Has, PortCounters,
    PortCountersExtended, PortRcvErrorDetails, PortXmitDiscardDetails, Status,
};

use super::Simulator;
use super::meters::Form;
use crate::model::CounterSource;
use crate::{Counter, Port, PortId};

/// A way in which a performance agent departs from the usual. These are for tests, and may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Quirk {
    /// It answers nothing.
    Silent,
    /// It does not answer for this attribute.
    Ignores(u16),
    /// It says that it lacks this attribute.
    Refuses(u16),
    /// It redirects what comes to QP 1 to this queue pair. With 1, that is a loop.
    Redirects(u32),
    /// It answers for this port, whichever was asked about.
    StuckOn(u8),
    /// As Linux's mlx5 driver, it leaves the 32-bit traffic counters zero, echoes no port, and
    /// answers attributes that it lacks with PortCounters.
    Mlx5,
}

/// The counters in the order of the bits that select them, with the setter of each.
type Layout<A> = [(Counter, fn(&mut A, u64))];

macro_rules! layouts {
    ($($name:ident: $attribute:ty {$($counter:ident $set:ident,)*})*) => {$(
        const $name: &Layout<$attribute> =
            &[$((Counter::$counter, |it, value| _ = it.$set(value as _)),)*];
    )*};
}

macro_rules! with_errors {
    ($name:ident: $attribute:ty {$($before:tt)*} {$($after:tt)*}) => {
        layouts!($name: $attribute {
            $($before)*
            SymbolErrors set_symbol_errors,
            LinkRecoveries set_link_recoveries,
            LinkDowned set_link_downed,
            RcvErrors set_rcv_errors,
            RcvRemotePhysicalErrors set_rcv_remote_physical_errors,
            RcvSwitchRelayErrors set_rcv_switch_relay_errors,
            XmitDiscards set_xmit_discards,
            XmitConstraintErrors set_xmit_constraint_errors,
            RcvConstraintErrors set_rcv_constraint_errors,
            LinkIntegrityErrors set_link_integrity_errors,
            BufferOverruns set_buffer_overruns,
            Vl15Dropped set_vl15_dropped,
            $($after)*
            XmitWait set_xmit_wait,
            Qp1Dropped set_qp1_dropped,
        });
    };
}

with_errors!(NARROW: PortCounters {} {
    XmitData set_xmit_data,
    RcvData set_rcv_data,
    XmitPackets set_xmit_packets,
    RcvPackets set_rcv_packets,
});
with_errors!(WIDE: PortCountersExtended {
    XmitData set_xmit_data,
    RcvData set_rcv_data,
    XmitPackets set_xmit_packets,
    RcvPackets set_rcv_packets,
    UnicastXmitPackets set_unicast_xmit_packets,
    UnicastRcvPackets set_unicast_rcv_packets,
    MulticastXmitPackets set_multicast_xmit_packets,
    MulticastRcvPackets set_multicast_rcv_packets,
} {});
layouts! {
    RCV_DETAILS: PortRcvErrorDetails {
        LocalPhysicalErrors set_local_physical_errors,
        MalformedPacketErrors set_malformed_packet_errors,
        BufferOverrunErrors set_buffer_overrun_errors,
        DlidMappingErrors set_dlid_mapping_errors,
        VlMappingErrors set_vl_mapping_errors,
        LoopingErrors set_looping_errors,
    }
    XMIT_DETAILS: PortXmitDiscardDetails {
        InactiveDiscards set_inactive_discards,
        NeighborMtuDiscards set_neighbor_mtu_discards,
        LifetimeDiscards set_lifetime_discards,
        HoqLifetimeDiscards set_hoq_lifetime_discards,
    }
}

/// What a reserved field holds, so that reading one shows.
const JUNK: u64 = 0x5a5a_5a5a_5a5a_5a5a;

impl Simulator {
    /// The reply to a PerfMgt MAD that arrives at a port, unless the node stays silent.
    pub(super) fn answer_perf(&mut self, arrival: PortId, to: &Address, mad: &Mad) -> Option<Mad> {
        let (header, arrival) = (mad.header(), self.fabric.port(arrival));
        let (node, mut attribute) = (arrival.node(), header.attribute());
        let has = self.meters.capabilities(node);
        let mut number = mad.data()[1];
        let mut is_mlx5 = false;
        let mut qp = 1;
        for &quirk in self.meters.quirks(node.id()) {
            match quirk {
                Quirk::Silent => return None,
                Quirk::Ignores(id) if id == attribute => return None,
                Quirk::Refuses(id) if id == attribute => attribute = 0,
                Quirk::Redirects(next) if to.qp == 1 => return Some(redirect(mad, to, next)),
                Quirk::Redirects(next) => qp = next,
                Quirk::StuckOn(port) => number = port,
                Quirk::Mlx5 => is_mlx5 = true,
                Quirk::Ignores(_) | Quirk::Refuses(_) => {}
            }
        }
        if to.qp != qp {
            return None;
        }
        if header.class_version() != 1 {
            return Some(mad.reply(Status::BAD_VERSION));
        }
        if ![Method::GET, Method::SET].contains(&header.method()) {
            return Some(mad.reply(Status::UNSUPPORTED_METHOD));
        }
        if attribute == ClassPortInfo::ID {
            let mut info = ClassPortInfo::default();
            info.set_base_version(1).set_class_version(1).set_capability_mask(has.bits() as u16);
            let info = info.set_capability_mask2((has.bits() >> 16) as u32);
            return Some(mad.reply(Status::OK).with(info));
        }

        // A CA's port answers only for its own planes, and a base port 0 has no counters.
        let is_counted = |port: &Port| match port.number() {
            0 => node.has_enhanced_port0() == Some(true),
            _ => node.is_switch() || port.first_plane() == arrival.first_plane(),
        };
        let Some(port) = node.port(number).filter(is_counted).map(Port::id) else {
            return Some(mad.reply(Status::INVALID_VALUE));
        };
        if self.meters.is_mute(port) {
            return None;
        }
        let mut reply = self.counters(port, attribute, mad, has, is_mlx5);
        reply.data_mut()[1] = if is_mlx5 { 0 } else { number };
        Some(reply)
    }

    fn counters(&mut self, port: PortId, id: u16, mad: &Mad, has: Has, is_mlx5: bool) -> Mad {
        let (narrow, wide) = (decode::<PortCounters>(mad), decode::<PortCountersExtended>(mad));
        let first = u32::from(narrow.counter_select());
        let exists = |counter| CounterSource::of(counter, has) != CounterSource::Unsupported;
        let is_wide = |counter| CounterSource::of(counter, has) == CounterSource::Extended;
        match id {
            PortCountersExtended::ID if WIDE.iter().any(|&(counter, _)| is_wide(counter)) => {
                let select = first & 0xff | wide.counter_select2() << 8;
                self.fill(port, mad, WIDE, select, |it| is_wide(it).then_some(Form::Wide))
            }
            PortRcvErrorDetails::ID if !is_mlx5 => {
                self.fill(port, mad, RCV_DETAILS, first, |_| Some(Form::Narrow))
            }
            PortXmitDiscardDetails::ID if !is_mlx5 => {
                self.fill(port, mad, XMIT_DETAILS, first, |_| Some(Form::Narrow))
            }
            _ if id == PortCounters::ID || is_mlx5 => {
                let select = first | u32::from(narrow.counter_select2()) << 16;
                let mut reply =
                    self.fill(port, mad, NARROW, select, |it| exists(it).then_some(Form::Narrow));
                if is_mlx5 {
                    reply.data_mut()[24..40].fill(0);
                }
                reply
            }
            _ => mad.reply(Status::UNSUPPORTED_ATTRIBUTE),
        }
    }

    /// Clears the counters that a Set selects, and answers with all of the attribute's.
    fn fill<A: Attribute>(
        &mut self,
        port: PortId,
        mad: &Mad,
        layout: &Layout<A>,
        select: u32,
        form_of: impl Fn(Counter) -> Option<Form>,
    ) -> Mad {
        let mut attribute = A::default();
        for (bit, &(counter, set)) in layout.iter().enumerate() {
            let value = form_of(counter).map_or(JUNK, |form| {
                if mad.header().method() == Method::SET && select >> bit & 1 == 1 {
                    self.meters.clear(port, counter, form, self.now);
                }
                self.meters.read(port, counter, form, self.now)
            });
            set(&mut attribute, value);
        }
        mad.reply(Status::OK).with(&attribute)
    }
}

fn decode<A: Attribute>(mad: &Mad) -> A {
    A::decode(mad.data()).expect("a MAD has room for any attribute")
}

fn redirect(request: &Mad, to: &Address, qp: u32) -> Mad {
    let mut info = ClassPortInfo::default();
    info.set_redirect_lid(to.lid).set_redirect_qp(qp).set_redirect_qkey(to.qkey);
    request.reply(Status::REDIRECT).with(info.set_redirect_pkey(PKey::DEFAULT))
}
