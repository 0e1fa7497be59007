//! Encoding and decoding allocate nothing.

use std::fmt::{Debug, Write};
use std::hint::black_box;

use ibmad::Request;
use ibmad::wire::*;

fn allocations(work: impl FnOnce()) -> u64 {
    allocation_counter::measure(work).count_total
}

/// Takes text, and keeps none.
struct Discard;

impl Write for Discard {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        black_box(text);
        Ok(())
    }
}

/// `Debug` calls each getter.
fn read_all(value: impl Debug) {
    write!(Discard, "{value:?}").unwrap();
}

#[test]
fn the_counter_counts() {
    assert_eq!(allocations(|| drop(black_box(Box::new(1)))), 1);
}

#[test]
fn decoding_allocates_nothing() {
    macro_rules! decode {
        ($bytes:expr => $($attribute:ty),*) => {$(read_all(<$attribute>::decode($bytes).unwrap());)*};
    }
    let query = SaQuery::<NodeRecord>::default().mad(Method::GET_TABLE);
    let table = query.table_reply(&[NodeRecord::default(); 10]);
    let count = allocations(|| {
        for seed in 0..100 {
            let bytes = &mut [0; 256];
            fastrand::Rng::with_seed(seed).fill(bytes);
            black_box((benches::port_info(bytes), benches::port_counters(bytes)));
            read_all((Header::of(bytes), Mad::from_bytes(bytes).path(), Pong::of(bytes)));
            decode!(bytes => NodeDescription, NodeInfo, SwitchInfo, PortInfo, MlnxExtPortInfo);
            decode!(bytes => PKeyBlock, ForwardingBlock, SmInfo, ClassPortInfo, PortCounters);
            decode!(bytes => PortCountersExtended, PortRcvErrorDetails, PortXmitDiscardDetails);
            decode!(bytes => NodeRecord, PathRecord, McMemberRecord);
        }
        assert_eq!(SaQuery::<NodeRecord>::records(&table).unwrap().map(read_all).count(), 10);
    });
    assert_eq!(count, 0);
}

#[test]
fn encoding_allocates_nothing() {
    let count = allocations(|| {
        let (path, lid) = black_box((DrPath::new(&[1, 2]).unwrap().then(3).unwrap(), Lid(7)));
        black_box(benches::directed_smp(&path, 1, 2));
        black_box([Request::get::<NodeInfo>(path, 0), Request::get::<PortInfo>(lid, 1)].as_ref());
        black_box(&Request::perf::<PortCounters>(lid, 1));
        black_box(SaQuery::path(lid, lid).mad(Method::GET_TABLE));
        black_box(Mad::ping().pong(b"host"));
        assert_eq!(Clear::All.mads(1, PerfCapabilities::all()).map(black_box).count(), 2);
    });
    assert_eq!(count, 0);
}
