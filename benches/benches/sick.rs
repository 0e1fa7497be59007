//! A check of a fabric in which everything has one fault, beside that of the healthy one.

use std::time::Instant;

use benches::median;
use ibfabric::sim::Simulator;
use ibfabric::{Code, Counter, Fabric, FabricBuilder, Guid, Lid, NewNode, Options, Scanner};

const ROUNDS: usize = 5;

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    None,
    OneGuid,
    GuidsInPairs,
    OneGuidForLeaves,
    OneLid,
    OneName,
    Degraded,
    RisingErrors,
    Silent,
}

/// Each fault, and the finding that shows that it was staged.
const FAULTS: [(&str, Fault, Option<Code>); 8] = [
    ("All hosts have one GUID", Fault::OneGuid, Some(Code::DuplicateGuid)),
    ("Each two hosts have one GUID", Fault::GuidsInPairs, Some(Code::DuplicateGuid)),
    ("All leaves have one GUID", Fault::OneGuidForLeaves, Some(Code::DuplicateGuid)),
    ("All hosts have one LID", Fault::OneLid, Some(Code::DuplicateLid)),
    ("All hosts have one name", Fault::OneName, None),
    ("Every link is degraded", Fault::Degraded, Some(Code::LinkDegraded)),
    ("Every port gains errors", Fault::RisingErrors, Some(Code::ErrorsRising)),
    ("All hosts are silent", Fault::Silent, Some(Code::Unresponsive)),
];

fn main() {
    // `cargo test` only tries it.
    let is_real = std::env::args().any(|arg| arg == "--bench");
    let (radix, rounds) = if is_real { (24, ROUNDS) } else { (6, 1) };
    let healthy = fat_tree(radix, Fault::None);

    println!("| Of {} hosts | Healthy | Sick | Sick / healthy |", healthy.cas().count());
    println!("|---|---|---|---|");
    for (name, fault, code) in FAULTS {
        let sick = fat_tree(radix, fault);
        let (mut before, mut after, mut ratios) = (vec![], vec![], vec![]);
        for round in 0..rounds {
            before.push(time_check(&healthy, Fault::None, None));
            after.push(time_check(&sick, fault, code));
            ratios.push(after[round] / before[round]);
        }
        let [before, after, ratio] = [before, after, ratios].map(median);
        println!("| {name} | {before:.2} s | {after:.2} s | {ratio:.2} |");
    }
}

/// The seconds that it takes to survey, to judge and to word the report.
fn time_check(fabric: &Fabric, fault: Fault, code: Option<Code>) -> f64 {
    let mut simulator = Simulator::new(fabric.clone()).unwrap();
    let local = fabric.local_port().unwrap().node();
    if fault == Fault::Silent {
        for host in fabric.cas().filter(|&host| host != local) {
            simulator.lose_at(host.id(), 1.0);
        }
    }
    if fault == Fault::RisingErrors {
        for port in fabric.ports() {
            simulator.grow_counter(port.id(), Counter::SymbolErrors, 5.0);
        }
    }
    let mut scanner = Scanner::simulate(simulator, Options::default()).unwrap();

    let start = Instant::now();
    let report = scanner.check().unwrap();
    let text = report.to_string();
    let seconds = start.elapsed().as_secs_f64();
    match code {
        Some(code) => assert!(report.findings().iter().any(|it| it.code() == code), "{text}"),
        None => assert!(!report.has_faults(), "{text}"),
    }
    seconds
}

/// Three levels, with radix³/4 hosts.
fn fat_tree(radix: u8, fault: Fault) -> Fabric {
    let (mut builder, half) = (FabricBuilder::new(), radix / 2);
    if fault == Fault::Degraded {
        builder.rate("1xHDR".parse().unwrap());
    }
    let mut cores = Vec::new();
    for n in 0..usize::from(half).pow(2) {
        cores.push(builder.switch(&format!("core{n}"), radix));
    }
    let mut hosts = 0..;
    for pod in 1..=radix {
        let mut spines = Vec::new();
        for (n, cores) in cores.chunks(half.into()).enumerate() {
            let spine = builder.switch(&format!("spine{pod}-{n}"), radix);
            for (&core, port) in cores.iter().zip(half + 1..) {
                builder.cable((spine, port), (core, pod));
            }
            spines.push(spine);
        }
        for n in 1..=half {
            let leaf = builder.switch(&format!("leaf{pod}-{n}"), radix);
            if fault == Fault::OneGuidForLeaves {
                builder.guid(leaf, Guid(1));
            }
            for (&spine, port) in spines.iter().zip(half + 1..) {
                builder.cable((leaf, port), (spine, n));
            }
            for (port, host) in (1..=half).zip(&mut hosts) {
                add_host(&mut builder, (leaf, port), host, fault);
            }
        }
    }
    builder.build().unwrap()
}

fn add_host(builder: &mut FabricBuilder, (leaf, port): (NewNode, u8), number: u64, fault: Fault) {
    let name = if fault == Fault::OneName { "host".into() } else { format!("host{number}") };
    let host = builder.host(&format!("{name} mlx5_0"), leaf, port);
    match fault {
        Fault::OneGuid => _ = builder.guid(host, Guid(1)),
        Fault::GuidsInPairs => _ = builder.guid(host, Guid(1 + number / 2)),
        // The first is the local port, which needs its own.
        Fault::OneLid if number > 0 => _ = builder.lid((host, 1), Lid(9000), 0),
        _ => {}
    }
}
