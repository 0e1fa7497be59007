//! Who is asked what, and what becomes of silence, refusals and wrong replies.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use ibmad::wire::vendor::*;
use ibmad::wire::{Attribute, Guid, Lid, Mad, Method, PortInfoExtended, Status};
use ibmad::{Failure, Keys, Transport};

use crate::sim::Simulator;
use crate::testing::{FabricBuilder, Tap, equipped, tree};
use crate::{CheckOptions, Inventory, InventoryOptions, NoReading, Options, Unavailable};

const TIMEOUT: Unavailable = Unavailable::Unread(NoReading::Failed(Failure::Timeout));

/// The LID and the MAD of each request in the vendor class since the last call.
fn asked(tap: &Tap) -> Vec<(Lid, Mad)> {
    let sent = tap.take_sent().into_iter().map(|(to, mad)| (to.lid, mad));
    sent.filter(|(_, mad)| mad.header().class() == CLASS).collect()
}

fn lids(tap: &Tap) -> BTreeSet<Lid> {
    asked(tap).into_iter().map(|(lid, _)| lid).collect()
}

fn serial(inventory: &Inventory, node: &str, number: u8) -> Result<String, Unavailable> {
    let port = inventory.fabric().find(node).unwrap().port(number).unwrap();
    Ok(port.module()?.unwrap().serial_number.clone().unwrap())
}

#[test]
fn each_port_gets_its_own_facts_for_the_requests_that_the_manual_counts() {
    let tap = Tap::new(equipped());
    let inventory = tap.scanner().inventory().unwrap();
    assert!(inventory.is_complete() && inventory.remarks().is_empty());
    let (read, staged) = (inventory.fabric(), tap.simulator().fabric.clone());
    for (read, staged) in read.ports().zip(staged.ports()) {
        assert_eq!(read.serial_number(), staged.serial_number(), "{read}");
        assert_eq!(
            (read.bit_errors(), read.last_down()),
            (staged.bit_errors(), staged.last_down())
        );
        assert_eq!((read.fec(), read.node().firmware()), (staged.fec(), staged.node().firmware()));
        assert_eq!(read.node().temperature(), staged.node().temperature());
    }

    let sent = tap.take_sent();
    assert!(sent.iter().all(|(_, mad)| mad.header().method() == Method::GET));
    assert_eq!(tap.simulator().marks(), 0);
    let to = |node: &str| {
        let lid = tap.simulator().lid(node);
        sent.iter().filter(|(to, mad)| to.lid == lid && mad.header().class() == CLASS).count()
    };
    // A leaf has six links, a free port, and 16 local ports.
    assert_eq!((to("host5"), to("leaf2")), (2 + 3, 2 + 6 * 3 + 2 + 16));
    let of_fec = sent.iter().filter(|(_, mad)| mad.header().attribute() == PortInfoExtended::ID);
    assert_eq!(of_fec.count(), read.links().count());
}

#[test]
fn nothing_is_sent_unless_it_is_asked_for() {
    let tap = Tap::new(equipped());
    let mut scanner = tap.scanner();
    let old = scanner.survey().unwrap();
    scanner.why("host5").unwrap();
    scanner.rediscover(&old).unwrap();
    let sent = tap.take_sent();
    assert!(sent.iter().all(|(_, mad)| mad.header().class() != CLASS));
    assert!(sent.iter().all(|(_, mad)| mad.header().attribute() != PortInfoExtended::ID));

    let mut only = |options: InventoryOptions| drop(scanner.inventory_with(&options).unwrap());
    only(InventoryOptions::default().cables(false).links(false));
    assert_eq!(asked(&tap).len(), 2 * 17);
    only(InventoryOptions::default().node("host5"));
    let ends = ["host5", "leaf2"].map(|node| tap.simulator().lid(node));
    assert_eq!(lids(&tap), ends.into());

    // A job needs the firmware of all, and the modules of its own.
    let job = CheckOptions::default().physical(true).hosts("host[1-2]".parse().unwrap());
    scanner.check_with(&job).unwrap();
    let modules = asked(&tap).into_iter().filter_map(|(_, mad)| ModuleInfo::of(mad.bytes()));
    assert_eq!(modules.filter(|request| request.page() == 3).count(), 4);
}

#[test]
fn a_device_has_one_request_in_flight_also_if_it_is_two_nodes() {
    let mut simulator = equipped();
    for host in ["host5", "host6"] {
        let id = simulator.node(host);
        simulator.fabric.node_mut(id).info.as_mut().unwrap().set_system_guid(Guid(7));
    }
    let card = ["host5", "host6"].map(|host| simulator.lid(host));
    let device = move |lid| if card.contains(&lid) { card[0] } else { lid };

    let tap = Tap::new(simulator);
    let in_flight = Arc::new(Mutex::new((Vec::new(), 0)));
    let (watcher, shared) = (tap.clone(), in_flight.clone());
    tap.on_reply(move |from, reply| {
        let (devices, most) = &mut *shared.lock().unwrap();
        devices.extend(asked(&watcher).into_iter().map(|(lid, _)| device(lid)));
        assert_eq!(BTreeSet::from_iter(devices.iter()).len(), devices.len());
        *most = devices.len().max(*most);
        if reply.header().class() == CLASS {
            devices.retain(|&it| it != device(from));
        }
    });
    assert!(tap.scanner().inventory().unwrap().is_complete());
    assert_eq!(in_flight.lock().unwrap().1, 16, "the devices are asked side by side");
}

#[test]
fn without_its_vendor_key_a_fabric_is_unsupported_after_one_wait() {
    let mut simulator = Simulator::new(tree(6, 20, &[])).unwrap();
    simulator.equip().protect_vendor_class(0x5ec2e7);
    let tap = Tap::new(simulator);
    let inventory = tap.scanner().inventory().unwrap();
    assert!(inventory.is_complete());
    assert!(inventory.devices().all(|node| node.firmware() == Err(Unavailable::Silent)));
    assert_eq!(lids(&tap).len(), 1 + 4 + 4);
    assert!(tap.simulator().now() < Duration::from_secs(2), "{:?}", tap.simulator().now());
    assert!(inventory.links().all(|port| port.fec().is_ok()), "that needs no key");

    let mut keys = Keys::default();
    keys.shared = Some(0x5ec2e7);
    let inventory = tap.scanner_with(Options::default().vs_keys(keys)).inventory().unwrap();
    assert_eq!(inventory.remarks(), [""; 0]);
}

#[test]
fn a_device_that_is_silent_beside_its_peers_is_unread_and_costs_one_wait() {
    let mut simulator = equipped();
    let (host, port) = (simulator.node("host2"), simulator.at("leaf2", 2));
    simulator.physical().firmware.insert(host, Err(TIMEOUT));
    simulator.physical().modules.insert(port, Err(TIMEOUT));
    let tap = Tap::new(simulator);
    let inventory = tap.scanner().inventory().unwrap();

    assert!(!inventory.is_complete() && !inventory.fabric().is_survey_complete());
    assert_eq!(serial(&inventory, "host2", 1), Err(TIMEOUT));
    let of_leaf = [1, 2, 3].map(|number| serial(&inventory, "leaf2", number).err());
    assert_eq!(of_leaf, [None, Some(TIMEOUT), Some(TIMEOUT)]);
    assert!(inventory.remarks().contains(&"firmware of host2: no answer".into()));
    assert!(tap.simulator().now() < Duration::from_secs(4));
}

#[test]
fn other_makers_aggregation_nodes_and_ports_without_the_capability_are_not_asked() {
    let mut builder = FabricBuilder::new();
    let switch = builder.switch("leaf", 8);
    for (name, port) in
        [("near", 1), ("other", 2), ("plain", 3), ("Mellanox Technologies Aggregation Node", 8)]
    {
        builder.host(name, switch, port);
    }
    let mut simulator = Simulator::new(builder.topology()).unwrap();
    simulator.equip();
    let (other, plain) = (simulator.node("other"), simulator.at("plain", 1));
    simulator.fabric.node_mut(other).info.as_mut().unwrap().set_vendor_id(0x1175);
    let info = simulator.fabric.port_mut(plain).info.as_mut().unwrap();
    info.set_capability_mask(info.capability_mask() & !0x0010_0000);

    let tap = Tap::new(simulator);
    let inventory = tap.scanner().inventory().unwrap();
    assert_eq!(lids(&tap), ["leaf", "near"].map(|node| tap.simulator().lid(node)).into());
    let unsupported =
        inventory.devices().filter(|it| it.firmware() == Err(Unavailable::Unsupported));
    assert_eq!((unsupported.count(), inventory.cables().len()), (3, 3));
    assert!(inventory.is_complete());
}

#[test]
fn a_register_that_a_device_lacks_is_asked_for_once() {
    let tap = Tap::new(equipped());
    tap.on_reply(|_, reply| {
        if PhyStatistics::of(reply.bytes()).is_some() {
            *reply = reply.reply(UNSUPPORTED_REGISTER);
        }
    });
    let inventory = tap.scanner().inventory().unwrap();
    assert_eq!(inventory.remarks(), ["BER of all 36 ports: unsupported"]);
    assert!(inventory.is_complete());
    let requests = asked(&tap).into_iter().filter_map(|(_, mad)| PhyStatistics::of(mad.bytes()));
    assert_eq!(requests.count(), 17);
}

#[test]
fn a_reply_about_another_port_and_an_unknown_status_are_unread() {
    let tap = Tap::new(equipped());
    let [leaf, host] = ["leaf2", "host1"].map(|node| tap.simulator().lid(node));
    tap.on_reply(move |from, reply| match ModuleInfo::of(reply.bytes()) {
        Some(mut info) if from == leaf => *reply = info.set_local_port(99).written_to(*reply),
        Some(_) if from == host => *reply = reply.reply(Status(0x2000)),
        _ => {}
    });
    let inventory = tap.scanner().inventory().unwrap();
    let code = |node| serial(&inventory, node, 1).unwrap_err().code();
    assert_eq!([code("leaf2"), code("host1")], ["garbled", "status-0x2000"]);
    assert!(!inventory.is_complete() && serial(&inventory, "leaf1", 1).is_ok());
}

#[test]
fn a_switch_that_gives_no_map_of_its_ports_is_asked_for_no_port() {
    let tap = Tap::new(equipped());
    tap.on_reply(|_, reply| {
        if PortMapping::of(reply.bytes()).is_some() {
            *reply = reply.reply(Status::INVALID_VALUE);
        }
    });
    let inventory = tap.scanner().inventory().unwrap();
    assert_eq!(serial(&inventory, "leaf1", 1), Err(Unavailable::Unsupported));
    let leaf = tap.simulator().lid("leaf1");
    assert!(
        !asked(&tap).iter().any(|(lid, mad)| *lid == leaf && ModuleInfo::of(mad.bytes()).is_some())
    );
}

#[test]
fn a_lid_that_two_ports_share_is_not_asked() {
    let mut simulator = equipped();
    let (lid, port) = (simulator.lid("host5"), simulator.at("host6", 1));
    simulator.set_lid(port, lid);
    let tap = Tap::new(simulator);
    let inventory = tap.scanner().inventory().unwrap();
    assert_eq!(serial(&inventory, "host5", 1), Err(Unavailable::Unread(NoReading::SharedLid)));
    assert!(!lids(&tap).contains(&lid));
}
