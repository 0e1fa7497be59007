//! `health` on the kernel's own sysfs, the access that sending needs, and a port that requires a
//! global route header.

use std::os::unix::process::CommandExt;
use std::process::Command;
use std::{fs, thread};

use ibmad::wire::{Attribute, Gid, Lid, Mad, Method, PathRecord, SaQuery, Status};
use ibmad::{Address, Options, Transport};
use serde_json::Value;

use super::{FOR_EVER, Server, client, own_address, request, shell};

const NOBODY: u32 = 65534;

fn health(flags: &str, status: i32) -> Value {
    let mut command = Command::new("ibfabric");
    command.args(["health", "--json"]).args(flags.split_whitespace()).uid(NOBODY).gid(NOBODY);
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(status), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

pub(super) fn an_ordinary_user_sees_the_health_of_soft_roce() {
    shell("mkdir -p -m 777 /state");
    let flags = "--ports 1 --state /state/health";
    let first = health(flags, 0);
    assert_eq!(first["headline"], "OK: 1 of 1 RoCE port is Active");
    assert!(first["not_checked"]["pcie"].is_string(), "{first}");
    let names = fs::read_dir("/sys/class/infiniband/rxe0/ports/1/hw_counters").unwrap();
    for name in names.map(|file| file.unwrap().file_name().into_string().unwrap()) {
        assert_eq!(first["ports"][0]["counters"][&name].is_u64(), name != "lifespan", "{name}");
    }

    // Nobody serves this class, so the kernel answers.
    client(Options::default()).call(request()).unwrap_err();
    assert_eq!(health(flags, 0)["ports"][0]["rises"]["sent_pkts"], 2);

    shell("/ip link set dummy0 carrier off");
    rigs::wait_until("the port is down", || {
        fs::read_to_string("/sys/class/infiniband/rxe0/ports/1/state").unwrap().contains("DOWN")
    });
    assert_eq!(health("--ports 1", 1)["findings"][0]["code"], "link-down");
    shell("/ip link set dummy0 carrier on");
    rigs::wait_until("the port is up", || {
        fs::read_to_string("/sys/class/infiniband/rxe0/ports/1/state").unwrap().contains("ACTIVE")
    });
    let flap = &health(flags, 1)["findings"][0];
    assert_eq!(flap["code"], "link-flap");
    assert!(flap["evidence"].to_string().contains("carrier_down_count +1"), "{flap}");
}

/// The systemd unit and the manual's udev rule rely on these names, and give no capability.
#[allow(unsafe_code)]
pub(super) fn the_device_file_is_all_the_access_that_sending_needs() {
    let unit = include_str!("../../../../packaging/ibfabric-watch.service");
    let class = unit.split_once("DeviceAllow=char-").unwrap().1.split(' ').next().unwrap();
    let major = fs::read_to_string(format!("/sys/class/{class}/umad0/dev")).unwrap();
    let line = format!("{} {class}\n", major.split(':').next().unwrap());
    assert!(fs::read_to_string("/proc/devices").unwrap().contains(&line), "{line}");

    shell(&format!("chgrp {NOBODY} /dev/infiniband/umad0 && chmod 660 /dev/infiniband/umad0"));
    // SAFETY: each takes only a number.
    assert_eq!(unsafe { (libc::setgid(NOBODY), libc::setuid(NOBODY)) }, (0, 0));
    let mut server = Server::of(&super::get(0));
    thread::spawn(move || {
        let asked = server.next();
        server.answer(asked, 7);
        server.next(); // Closing its port might drop the answer.
    });
    let reply = client(Options::default().timeout(FOR_EVER)).call(request()).unwrap();
    assert_eq!(Mad::from_bytes(&reply).data()[0], 7);
}

/// Like such a virtual function, a RoCE port is refused any MAD without the header.
pub(super) fn a_port_that_requires_a_grh_gets_one_for_the_sa_and_for_a_lid() {
    fs::write("/lid", "0x7\n").unwrap();
    for file in ["lid", "sm_lid"] {
        shell(&format!("mount --bind /lid /sys/class/infiniband/rxe0/ports/1/{file}"));
    }
    // The SA's well-known GID, as the kernel's own queries have it. Nothing else gets a reply.
    shell("/ip addr add fe80::200:0:0:2/64 dev dummy0 nodad");
    let own: Gid = own_address(0).grh.unwrap().gid;
    rigs::wait_until("the port has that GID", || {
        let gid = fs::read_to_string("/sys/class/infiniband/rxe0/ports/1/gids/1").unwrap();
        gid.starts_with("fe80")
    });

    let mut sa = Server::of(&SaQuery::path(Lid(7), Lid(9)).mad(Method::GET));
    let sa = thread::spawn(move || {
        let (asker, query) = sa.next();
        let mut path = PathRecord::decode(query.data()).unwrap();
        let reply = query.reply(Status::OK).with(path.set_dgid(own));
        sa.0.send(&asker, reply.bytes(), Default::default()).unwrap();
        path.dlid()
    });
    let mut server = Server::of(&Mad::ping());
    thread::spawn(move || {
        loop {
            let (asker, ping) = server.next();
            server
                .0
                .send(&asker, ping.pong(b"guest").unwrap().bytes(), Default::default())
                .unwrap();
        }
    });

    // The SA answers once, so its answer must be kept.
    let mut client = client(Options::default().timeout(FOR_EVER));
    for _ in 0..3 {
        assert_eq!(client.ping(Address::gsi(Lid(9))).unwrap().0, b"guest");
    }
    assert_eq!(sa.join().unwrap(), Lid(9));
    shell("ip addr del fe80::200:0:0:2/64 dev dummy0");
}
