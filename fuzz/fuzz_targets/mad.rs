//! Any bytes, as a message and as each attribute.

#![no_main]

use ibfabric::ibmad::wire::vendor::*;
use ibfabric::ibmad::wire::*;

fn decode<A: Attribute>(bytes: &[u8]) -> Option<A> {
    let attribute = A::decode(bytes)?;
    assert_eq!(attribute.bytes(), &bytes[..size_of::<A>()]);
    // Debug calls every getter.
    assert!(!format!("{attribute:?}").is_empty());
    Some(attribute)
}

fn records<R: SaRecord>(message: &[u8]) {
    decode::<R>(message);
    let count = SaQuery::<R>::records(message).map_or(0, Iterator::count);
    assert!(count * size_of::<R>() <= message.len());
}

/// The bytes as the reply to a request, with its header and with their own.
fn read<R: Readable>(request: R, bytes: &[u8]) {
    let mut reply = Mad::from_bytes(bytes);
    *reply.header_mut() = *request.get().header();
    for value in R::of(bytes).into_iter().chain([R::of(reply.bytes()).unwrap()]) {
        assert!(!format!("{value:?} {}", value.echoes(&request)).is_empty());
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    assert!(!describe(bytes).to_string().contains(char::is_control));
    let mad = Mad::from_bytes(bytes);
    let _ =
        (mad.path(), mad.oui(), mad.data(), mad.pong(bytes), Pong::of(bytes).map(Pong::host_name));

    if let Some(port) = decode::<PortInfo>(bytes) {
        let rate = Rate { width: port.width(), speed: port.speed(port.capabilities()) };
        assert_eq!(rate.to_string().parse(), Ok(rate));
        let _ = (rate.data_gbps(), port.speeds_supported(port.capabilities()).fastest());
    }
    decode::<NodeInfo>(bytes);
    decode::<NodeDescription>(bytes);
    decode::<SwitchInfo>(bytes);
    decode::<MlnxExtPortInfo>(bytes);
    decode::<PortInfoExtended>(bytes);
    read(GeneralInfo::default(), bytes);
    read(Temperature::default(), bytes);
    read(PortMapping::request(1), bytes);
    read(PhyStatistics::request(1), bytes);
    read(ModuleInfo::request(1), bytes);
    read(LinkDownInfo::request(1), bytes);
    decode::<SmInfo>(bytes);
    decode::<PKeyBlock>(bytes);
    decode::<ForwardingBlock>(bytes);
    decode::<ClassPortInfo>(bytes);
    decode::<PortCounters>(bytes);
    decode::<PortCountersExtended>(bytes);
    decode::<PortRcvErrorDetails>(bytes);
    decode::<PortXmitDiscardDetails>(bytes);
    records::<NodeRecord>(bytes);
    records::<PathRecord>(bytes);
    records::<McMemberRecord>(bytes);
});
