//! Hosts that ibsim cannot stage, through a stand-in for libibumad. See `stand_in.c`.

use std::fs;
use std::path::Path;
use std::time::Duration;

use ibmad::umad::UmadTransport;
use ibmad::wire::*;
use ibmad::{Address, Client, Error, Failure, Options, Request, Transport};
use rigs::{Program, is_rerun};

const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/rigs/stand_in.c");

/// A ConnectX-8: a data device without QP0, and an SMI device with a port for each plane.
const SPLIT: &str = "mlx5_0/1:7:flagged,no-qp0 smi0/1:7:no-qp1,down smi0/2:7:no-qp1";

/// Runs the calling test again, where the loader finds the library that `make` writes.
fn rerun_with(ports: &str, make: impl FnOnce(&Path)) {
    let dir = tempfile::tempdir().unwrap();
    make(&dir.path().join("libibumad.so.3"));
    rigs::rerun(|test| test.env("LD_LIBRARY_PATH", dir.path()).env("STAND_IN_PORTS", ports));
}

fn compile(library: &Path, flags: &str) {
    let gcc = Program::new("gcc").args("-shared -fPIC -pthread -Wall -Werror").args(flags);
    gcc.arg(SOURCE).arg("-o").arg(library).run().ok();
}

fn rerun_on(ports: &str) {
    rerun_with(ports, |library| compile(library, ""));
}

fn smp(path: &str) -> Request {
    Request::get::<NodeDescription>(path.parse::<DrPath>().unwrap(), 0)
}

fn perf() -> Request {
    Request::perf::<PortCounters>(Lid(0x123), 1)
}

/// How the stand-in says that a request left.
fn text(reply: &[u8]) -> String {
    NodeDescription::decode(&reply[64..]).unwrap().to_string_lossy().into()
}

fn left_by(client: &mut Client, request: Request) -> String {
    text(&client.call(request).unwrap()).split(' ').next().unwrap().into()
}

#[track_caller]
fn assert_refusal(options: Options, parts: &[&str]) {
    let message = Client::open(options).unwrap_err().to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

#[test]
fn a_split_port_sends_smps_by_one_device_and_the_rest_by_the_other() {
    if !is_rerun() {
        return rerun_on(SPLIT);
    }
    let sa = SaQuery::<NodeRecord>::default().mad(Method::GET_TABLE);
    let table = [
        (smp("0,2"), "smi0/2 lid ffff qp 0 qkey 0 sl 0 pkey 0"),
        (perf(), "mlx5_0/1 lid 123 qp 1 qkey 80010000 sl 3 pkey 1"),
        (Request::get::<NodeInfo>(Lid(0x456), 0), "smi0/2 lid 456 qp 0 qkey 0 sl 0 pkey 0"),
        (Request::new(sa, Address::gsi(Lid(1))), "mlx5_0/1 lid 1 qp 1 qkey 80010000 sl 3 pkey 1"),
        (
            Request::new(Mad::ping(), Address::gsi(Lid(9))),
            "mlx5_0/1 lid 9 qp 1 qkey 80010000 sl 3 pkey 1",
        ),
    ];
    let any = || Options::default().sl(3);
    for options in [any(), any().device("mlx5_0"), any().device("smi0")] {
        let mut client = Client::open(options).unwrap();
        assert_eq!(client.local_port().unwrap().to_string(), "mlx5_0 port 1");
        let replies = client.call_all(&table.map(|row| row.0)).unwrap();
        let routes: Vec<_> = replies.into_iter().map(|reply| text(&reply.unwrap())).collect();
        assert_eq!(routes, table.map(|row| row.1));
    }
}

#[test]
fn a_route_must_start_at_the_plane_that_is_open() {
    if !is_rerun() {
        return rerun_on(SPLIT);
    }
    let mut client = Client::open(Options::default()).unwrap();
    assert_eq!(client.call(smp("0,1")).unwrap_err().failure(), Some(Failure::Unsendable));
    assert_eq!(left_by(&mut client, smp("0,2")), "smi0/2");
}

/// Virtual functions: one says that it lacks SMI, one has no QP0, one drops SMPs, one refuses them.
const VIRTUAL: &str = "vf0/1:1:flagged,no-qp0 vf1/1:2:no-qp0 vf2/1:3:mute vf3/1:6:refuses";

#[test]
fn virtual_functions_and_unreadable_devices_are_passed_over() {
    if !is_rerun() {
        return rerun_on(&format!("{VIRTUAL} bad/1:4:unreadable works/1:5:-"));
    }
    let mut client = Client::open(Options::default()).unwrap();
    assert_eq!([smp("0,1"), perf()].map(|request| left_by(&mut client, request)), ["works/1"; 2]);

    let devices = ibmad::umad::devices().unwrap();
    assert!(devices[0].as_ref().unwrap_err().to_string().starts_with("bad could not be read"));
    assert_eq!(devices.iter().flatten().count(), 5);
    assert_refusal(Options::default().device("bad"), &["bad: could not be read", "dmesg"]);
}

#[test]
fn stat_shows_the_devices_beside_one_that_cannot_be_read() {
    let dir = tempfile::tempdir().unwrap();
    compile(&dir.path().join("libibumad.so.3"), "");
    let stat = Program::new(rigs::ibfabric()).arg("stat").env("LD_LIBRARY_PATH", dir.path());
    let output = stat.env("STAND_IN_PORTS", "a/1:1:- bad/1:2:unreadable c/1:3:down").run().exits(3);
    assert!(output.stdout.contains("'a'") && output.stdout.contains("'c'"), "{output}");
    assert!(output.stderr.contains("bad could not be read"), "{output}");
}

#[test]
fn a_host_with_only_virtual_functions_is_told_why() {
    if !is_rerun() {
        return rerun_on(VIRTUAL);
    }
    let reasons = [
        "vf0 port 1: it cannot send SMPs",
        "vf1 port 1: it cannot send SMPs",
        "vf2 port 1: an SMP to the port itself failed (no answer)",
        "vf3 port 1: an SMP to the port itself failed (the local port would not send it)",
        "Use the physical function",
    ];
    assert_refusal(Options::default(), &reasons);
}

#[test]
fn a_virtual_function_carries_the_other_classes() {
    if !is_rerun() {
        return rerun_on(VIRTUAL);
    }
    let mut client = Client::open(Options::default().needs_smps(false)).unwrap();
    assert_eq!(left_by(&mut client, perf()), "vf0/1");
    let error = client.call(smp("0")).unwrap_err();
    assert!(matches!(error, Error::Io { .. }), "{error}");
    assert!(error.to_string().contains("no queue pair"), "{error}");
}

#[test]
fn a_port_beyond_the_librarys_search_is_told_from_a_missing_file() {
    if !is_rerun() {
        return rerun_on("mlx5_70/1:1:unmapped");
    }
    assert_refusal(Options::default(), &["libibumad finds no umad device", "umad0 to umad63"]);
}

#[test]
fn debug_shows_no_m_key_of_a_message() {
    if !is_rerun() {
        return rerun_on("mlx5_0/1:1:-");
    }
    // The same in either byte order, and unlike any other number here as a byte or a word.
    let key = u64::from_ne_bytes([0xed; 8]);
    let mut shown = String::new();
    let mut client = Client::open(Options::default().m_key(key)).unwrap();
    client.for_each(&[smp("0")], |_, outcome| shown += &format!("{outcome:?}")).unwrap();

    let mad = Mad::from_bytes(&client.call(smp("0")).unwrap());
    assert_eq!(mad.m_key(), key);
    drop(client);
    let (mut port, wait) = (UmadTransport::open("mlx5_0", 1).unwrap(), Duration::from_secs(60));
    port.send(&Address::smi(Lid::PERMISSIVE), mad.bytes(), wait).unwrap();
    shown += &format!("{:?}", port.recv(wait).unwrap().unwrap());
    shown += &format!("{port:?}");
    assert!(!shown.contains("237, 237") && !shown.contains(&key.to_string()), "{shown}");
}

#[test]
fn a_library_that_cannot_be_loaded_is_named_with_its_package() {
    if !is_rerun() {
        return rerun_with("", |library| fs::write(library, "").unwrap());
    }
    assert_refusal(Options::default(), &["libibumad.so.3: file too short", "libibumad3 on Debian"]);
}

/// As before rdma-core 26.
fn rerun_without_the_newer_list(ports: &str) {
    let flags = "-Dumad_get_ca_device_list=absent -Dumad_free_ca_device_list=absent_too";
    rerun_with(ports, |library| compile(library, flags));
}

#[test]
fn an_old_library_lists_and_opens_the_same_devices() {
    if !is_rerun() {
        return rerun_without_the_newer_list("mlx5_0/1:1:down name_of_19_letters_/1:2:-");
    }
    let names = ibmad::umad::devices().unwrap().into_iter().map(|device| device.unwrap().name);
    assert_eq!(Vec::from_iter(names), ["mlx5_0", "name_of_19_letters_"]);
    let mut client = Client::open(Options::default()).unwrap();
    assert_eq!(left_by(&mut client, smp("0,1")), "name_of_19_letters_/1");
}

#[test]
fn the_device_that_an_old_library_makes_up_is_not_listed() {
    if !is_rerun() {
        return rerun_without_the_newer_list("");
    }
    assert!(ibmad::umad::devices().unwrap().is_empty());
}

#[test]
fn a_library_without_a_call_that_is_needed_is_refused() {
    if !is_rerun() {
        return rerun_with("", |library| compile(library, "-Dumad_register_oui=absent"));
    }
    assert_refusal(Options::default(), &["undefined symbol: umad_register_oui"]);
}
