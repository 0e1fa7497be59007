//! What the client hands to its transport is what libibmad builds, address and all.

use std::io;
use std::sync::mpsc::{Sender, channel};
use std::time::{Duration, SystemTime};

use fastrand::Rng;
use ibmad::umad::LocalPort;
use ibmad::wire::*;
use ibmad::{Address, Client, Options, Received, Request, Sealed, Transport};
use libibmad::*;

const SM_LID: u16 = 0x1234;
const SM_SL: u8 = 5;
const SL: u8 = 3;
const PKEY_INDEX: u16 = 2;
const M_KEY: u64 = 0x0123_4567_89ab_cdef;

/// Passes on what it is given, and then refuses to send it.
struct Recorder(Sender<(Address, Mad)>);

impl Sealed for Recorder {}

impl Transport for Recorder {
    fn local_port(&mut self) -> io::Result<LocalPort> {
        let mut port = LocalPort::new("recorder", 1);
        (port.state, port.lid) = (PortState::Active, Lid(1));
        (port.sm_lid, port.sm_sl) = (Lid(SM_LID), SM_SL);
        port.pkeys = [0x8001, 0x7fff, 0xffff].map(PKey).into();
        Ok(port)
    }

    fn send(&mut self, to: &Address, message: &[u8], _: Duration) -> io::Result<()> {
        assert_eq!(message.len(), IB_MAD_SIZE as usize);
        self.0.send((*to, Mad::from_bytes(message))).unwrap();
        Err(io::ErrorKind::InvalidInput.into())
    }

    fn recv(&mut self, _: Duration) -> io::Result<Option<Received<'_>>> {
        unreachable!()
    }

    fn serve(&mut self, _: &Mad) -> io::Result<()> {
        unreachable!()
    }

    fn now(&self) -> Duration {
        Duration::ZERO
    }

    fn epoch(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH
    }
}

/// A request in libibmad's terms.
struct Stock {
    rpc: ib_rpc_t,
    to: ib_portid_t,
    data: Bytes,
}

impl Stock {
    fn get(class: u32, attribute: u32, data_offset: u32, lid: u16) -> Self {
        let mut rpc = ib_rpc_t { mgtclass: class as i32, ..Default::default() };
        (rpc.method, rpc.attr.id) = (IB_MAD_METHOD_GET as i32, attribute);
        rpc.dataoffs = data_offset as i32;
        let mut to = ib_portid_t { lid: lid.into(), sl: SL, ..Default::default() };

        match class {
            IB_SMI_CLASS | IB_SMI_DIRECT_CLASS => rpc.mkey = M_KEY,
            _ => (to.qp, to.qkey) = (1, IB_DEFAULT_QP1_QKEY),
        }
        Self { rpc, to, data: [0; 256] }
    }

    fn set(mut self, field: MAD_FIELDS, value: impl Into<u32>) -> Self {
        library().set(&mut self.data, field, value.into());
        self
    }

    #[track_caller]
    fn assert_sent_by<T>(mut self, call: impl FnOnce(&mut Client) -> T) {
        let (sender, sent) = channel();
        let options = Options::default().m_key(M_KEY).sl(SL);
        call(&mut Client::new(Recorder(sender), options).unwrap());
        let (to, mad) = sent.try_recv().unwrap();
        self.rpc.trid = mad.header().tid();
        let (addr, bytes) = library().build(self.rpc, self.to, &self.data);
        assert_eq!(mad.bytes(), bytes);
        assert_eq!((to.lid.0.to_be(), to.qp.to_be()), (addr.lid, addr.qpn));
        assert_eq!((to.qkey.to_be(), to.sl), (addr.qkey, Some(addr.sl)));
        // Until a port is open, libibumad's header has no room for the index.
        assert_eq!(to.pkey_index, Some(if to.qp == 0 { 0 } else { PKEY_INDEX }));
    }
}

fn smp<A: SmpAttribute>(id: u32) {
    let mut rng = Rng::with_seed(id.into());
    for hops in 0..=DrPath::MAX_HOPS {
        let (lid, modifier) = (rng.u16(1..0xc000), rng.u32(..));
        let mut stock = Stock::get(IB_SMI_CLASS, id, IB_SMP_DATA_OFFS, lid);
        stock.rpc.attr.mod_ = modifier;
        stock.assert_sent_by(|client| client.get::<A>(Lid(lid), modifier));

        let mut stock = Stock::get(IB_SMI_DIRECT_CLASS, id, IB_SMP_DATA_OFFS, 0);
        (stock.rpc.attr.mod_, stock.to.drpath.cnt) = (modifier, hops as i32);
        rng.fill(&mut stock.to.drpath.p[1..=hops]);
        let path = DrPath::new(&stock.to.drpath.p[1..=hops]).unwrap();
        stock.assert_sent_by(|client| client.get::<A>(path, modifier));
    }
}

#[test]
fn subnet_management() {
    smp::<NodeDescription>(IB_ATTR_NODE_DESC);
    smp::<NodeInfo>(IB_ATTR_NODE_INFO);
    smp::<SwitchInfo>(IB_ATTR_SWITCH_INFO);
    smp::<PortInfo>(IB_ATTR_PORT_INFO);
    smp::<PKeyBlock>(IB_ATTR_PKEY_TBL);
    smp::<ForwardingBlock>(IB_ATTR_LINEARFORWTBL);
    smp::<SmInfo>(IB_ATTR_SMINFO);
    smp::<MlnxExtPortInfo>(IB_ATTR_MLNX_EXT_PORT_INFO);
}

fn perf(id: u32, port: u8) -> Stock {
    Stock::get(IB_PERFORMANCE_CLASS, id, IB_PC_DATA_OFFS, 0xabc).set(IB_PC_PORT_SELECT_F, port)
}

#[test]
fn performance_management() {
    fn get<A: PerfAttribute>(id: u32, port: u8) {
        perf(id, port).assert_sent_by(|client| client.perf::<A>(Lid(0xabc), 200));
    }
    get::<ClassPortInfo>(CLASS_PORT_INFO, 0);
    get::<PortCounters>(IB_GSI_PORT_COUNTERS, 200);
    get::<PortCountersExtended>(IB_GSI_PORT_COUNTERS_EXT, 200);
    get::<PortRcvErrorDetails>(IB_GSI_PORT_RCV_ERROR_DETAILS, 200);
    get::<PortXmitDiscardDetails>(IB_GSI_PORT_XMIT_DISCARD_DETAILS, 200);
}

#[test]
fn clearing_counters() {
    // Each mask is as perfquery takes it: CounterSelect2, and then 16 bits of CounterSelect.
    let table: &[(Clear, u64, &[u32])] = &[
        (Clear::Errors, 0, &[0x0fff]),
        (Clear::All, 0, &[0xffff]),
        (Clear::Errors, 0x1200, &[0x1_0fff]),
        (Clear::All, 0x1200, &[0x1_ffff, 0xff]),
        (Clear::All, 0x0400, &[0xffff, 0x0f]),
        (Clear::Errors, 0x2_0200, &[0x0fff, 0x0fff_0000]),
        (Clear::Errors, 0x2_8200, &[0x2_0fff, 0x2fff_0000]),
        (Clear::All, 0x2_9200, &[0x3_ffff, 0x3fff_00ff]),
    ];
    let attributes = [
        (IB_GSI_PORT_COUNTERS, IB_PC_COUNTER_SELECT2_F),
        (IB_GSI_PORT_COUNTERS_EXT, IB_PC_EXT_COUNTER_SELECT2_F),
    ];
    for &(clear, has, masks) in table {
        let mads: Vec<_> = clear.mads(200, PerfCapabilities::from_bits_retain(has)).collect();
        assert_eq!(mads.len(), masks.len(), "{clear:?} {has:#x}");
        for ((mad, mask), (id, select2)) in mads.into_iter().zip(masks).zip(attributes) {
            let stock = perf(id, 200).set(IB_PC_COUNTER_SELECT_F, mask & 0xffff);
            let mut stock = stock.set(select2, mask >> 16);
            stock.rpc.method = IB_MAD_METHOD_SET as i32;
            stock.assert_sent_by(|client| client.call(Request::new(mad, Address::gsi(Lid(0xabc)))));
        }
    }
}

#[test]
fn subnet_administration() {
    let table = |id, mask| {
        let mut stock = Stock::get(IB_SA_CLASS, id, IB_SA_DATA_OFFS, SM_LID);
        (stock.rpc.method, stock.rpc.mask) = (IB_MAD_METHOD_GET_TABLE as i32, mask);
        stock.to.sl = SM_SL;
        stock
    };
    table(IB_SA_ATTR_NODERECORD, 0)
        .assert_sent_by(|client| client.sa(SaQuery::<NodeRecord>::default()));
    table(IB_SA_ATTR_NODERECORD, 0x1)
        .set(IB_SA_NR_LID_F, 0xabc_u16)
        .assert_sent_by(|client| client.sa(SaQuery::node_by_lid(Lid(0xabc))));
    table(IB_SA_ATTR_PATHRECORD, 0x1030)
        .set(IB_SA_PR_SLID_F, 0xabc_u16)
        .set(IB_SA_PR_DLID_F, 0xdef_u16)
        .set(IB_SA_PR_NPATH_F, 1_u8)
        .assert_sent_by(|client| client.sa(SaQuery::path(Lid(0xabc), Lid(0xdef))));
    table(IB_SA_ATTR_MCRECORD, 0x80)
        .set(IB_SA_MCM_PKEY_F, 0x8123_u16)
        .assert_sent_by(|client| client.sa(SaQuery::default().partition(PKey(0x8123))));
}

#[test]
fn ping() {
    let mut stock = Stock::get(PING_CLASS, 0, IB_VENDOR_RANGE2_DATA_OFFS, 0xabc);
    stock.rpc.oui = IB_OPENIB_OUI;
    stock.assert_sent_by(|client| client.ping(Address::gsi(Lid(0xabc))));
}
