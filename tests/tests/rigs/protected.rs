//! What OpenSM knows and we ask for: its keys, its paths' service levels, and its groups' scopes.

use std::fs;

use ibfabric::sim::Simulator;
use ibfabric::{Fabric, Options, Scanner, format};
use ibmad::wire::{Guid, Lid, NodeInfo};
use rigs::{Sim, Topology};

use crate::diagnosis::{assert_says, check};

/// ibsim neither keeps nor checks a key. So keys are put in the files that OpenSM wrote for it, and
/// our simulator checks them on the same fabric.
#[test]
fn opensms_files_lead_each_smp_to_the_key_of_its_port() {
    const KEY: u64 = 0x5ec2_e700_0000_0000;
    let sim = Sim::start(Topology::small());
    let opensm = sim.opensm();
    let file = opensm.dir().join("guid2mkey");
    opensm.once();
    let topology = sim.command("ibnetdiscover").host("host1").run().ok();
    let fabric = Fabric::from_bytes(topology.as_bytes()).unwrap();

    let written = fs::read_to_string(&file).unwrap();
    let assert_is_read = |protect: fn(&mut Simulator, u64) -> &mut Simulator,
                          key: fn(u64) -> u64| {
        let mut text = String::new();
        for line in written.lines() {
            text += &match line.split_once(' ') {
                Some((guid, _)) => {
                    format!("{guid} {:#018x}\n", key(guid.parse::<Guid>().unwrap().0))
                }
                None => "\n".into(),
            };
        }
        fs::write(&file, text).unwrap();
        let mut simulator = Simulator::new(fabric.clone()).unwrap();
        protect(&mut simulator, KEY);
        let options = Options::default().m_keys(format::read_m_keys(&file).unwrap());
        let mut scanner = Scanner::simulate(simulator, options).unwrap();
        let found = scanner.discover().unwrap();
        assert_eq!((found.gaps(), found.links().count()), (&[][..], fabric.links().count()));
        scanner.client().get::<NodeInfo>(Lid(5), 0).unwrap();
    };
    assert_is_read(Simulator::protect, |_| KEY);
    assert_is_read(Simulator::protect_each, |guid| KEY ^ guid);

    let command = sim.ibfabric("errors --debug --debug --m-key-file").arg(&file);
    let output = command.arg("--pm-key-file").arg(&file).host("host1").run().exits(0);
    assert!(!output.to_string().contains("5ec0") && !output.to_string().contains("5ec2"));
}

/// ibsim drops nothing for its service level, so the agent is silent at both.
#[test]
fn a_silent_agent_is_asked_again_at_the_sl_that_opensm_gives_its_path() {
    let sim = Sim::start(Topology::small());
    let policy = "qos-ulps\n default : 3\nend-qos-ulps\n";
    fs::write(sim.dir().join("qos.conf"), policy).unwrap();
    let _master = sim.opensm().args("-Q -Y qos.conf").master();
    sim.console(r#"Error "host9" 100 1"#);
    let log = sim.ibfabric("errors --debug").host("host1").run().exits(3).stderr;
    assert_says(&log, &["host9 port 1 is asked at SL 3"]);
    assert_eq!(log.matches("is asked at SL").count(), 1, "{log}");
}

#[test]
fn a_broadcast_group_is_found_at_any_scope() {
    let sim = Sim::start(Topology::small());
    let partitions = "Default=0x7fff:\n mgid=ff12:401b::ffff:ffff,scope=5\n ALL=full;\n";
    let _master = sim.opensm().partitions(partitions).master();
    assert_says(check(&sim, "", 0), &["MGID ff15:401b:ffff::ffff:ffff", "its scope is 5"]);
}
