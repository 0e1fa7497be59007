//! The simulator refuses what hardware refuses.

use std::time::Duration;

use ibmad::wire::{Attribute, DrPath, Header, Lid, Mad, NodeInfo, PortInfo, Speed};
use ibmad::{Address, Client, Failure, Options, Request, Transport};

use super::Simulator;

const SECOND: Duration = Duration::from_secs(1);

fn path(text: &str) -> DrPath {
    text.parse().unwrap()
}

fn failure(request: Request) -> Option<Failure> {
    let mut client = Client::new(Simulator::demo(), Options::default()).unwrap();
    client.call(request).err().map(|error| error.failure().unwrap())
}

#[test]
fn a_route_leaves_by_the_opened_port_and_only_switches_forward() {
    let get = |route| failure(Request::get::<NodeInfo>(path(route), 0));
    assert_eq!(get("0,1,2"), None);
    assert_eq!(get("0,2"), Some(Failure::Unsendable));
    assert_eq!(get("0,1,2,1"), Some(Failure::Timeout));
}

#[test]
fn an_smp_to_the_wrong_queue_pair_is_dropped() {
    let mad = Mad::directed_get(&path("0,1"), NodeInfo::ID, 0);
    assert_eq!(failure(Request::new(mad, Address::gsi(Lid::PERMISSIVE))), Some(Failure::Timeout));
}

#[test]
fn a_timeout_returns_only_the_header_and_a_tid_cannot_be_in_flight_twice() {
    let mut simulator = Simulator::demo();
    let (to, mad) = (Address::smi(Lid::PERMISSIVE), Mad::directed_get(&path("0,1,19"), 0x11, 0));
    simulator.send(&to, mad.bytes(), SECOND).unwrap();
    assert!(simulator.send(&to, mad.bytes(), SECOND).is_err());
    assert_eq!(simulator.marks(), 1);

    let received = simulator.recv(2 * SECOND).unwrap().unwrap();
    assert_eq!((received.timed_out, received.message.len(), received.at), (true, 24, SECOND));
    assert_ne!(Header::of(received.message).unwrap().tid() >> 32, 0);
}

#[test]
fn a_request_without_a_timeout_gets_no_reply() {
    let mut simulator = Simulator::demo();
    let mad = Mad::directed_get(&path("0,1"), NodeInfo::ID, 0);
    simulator.send(&Address::smi(Lid::PERMISSIVE), mad.bytes(), Duration::ZERO).unwrap();
    assert!(simulator.recv(SECOND).unwrap().is_none());
}

#[test]
fn a_switch_has_addresses_only_on_port_0_and_can_withhold_extended_speeds() {
    let mut simulator = Simulator::demo();
    simulator.hide_speeds();
    let mut client = Client::new(simulator, Options::default()).unwrap();
    let mut get = |modifier| client.get::<PortInfo>(Lid(1), modifier).unwrap();
    let capabilities = get(0).capabilities();
    assert_eq!((get(0).lid(), get(1).lid()), (Lid(1), Lid(0)));
    assert_eq!(get(1).speed(capabilities), Speed::Qdr);
    assert_eq!(get(1 | PortInfo::EXTENDED_SPEEDS_MODIFIER).speed(capabilities), Speed::Hdr);
}
