//! Any bytes, as a message and as each attribute.

#![no_main]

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
