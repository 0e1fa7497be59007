//! Rings, on which routes can close a credit loop.

use super::FabricBuilder;
use crate::Fabric;
use crate::sim::Simulator;

/// Switches `s0` and so on, whose port 1 leads to port 2 of the next, with hosts from port 3 up.
pub(crate) fn ring(switches: usize, hosts: u8) -> Fabric {
    let mut builder = FabricBuilder::new();
    let ring: Vec<_> = (0..switches).map(|n| builder.switch(&format!("s{n}"), hosts + 2)).collect();
    for (n, &switch) in ring.iter().enumerate() {
        builder.cable((switch, 1), (ring[(n + 1) % switches], 2));
        for host in 0..hosts {
            builder.host(&format!("h{n}-{host}"), switch, 3 + host);
        }
    }
    builder.topology()
}

/// A ring on which each route between hosts goes the shorter way round, as under minhop.
pub(crate) fn ring_of_shortest_routes(switches: usize, hosts: u8) -> Simulator {
    let mut simulator = Simulator::new(ring(switches, hosts)).unwrap();
    for from in 0..switches {
        for ahead in 1..switches {
            let port = if 2 * ahead <= switches { 1 } else { 2 };
            for host in 0..hosts {
                let to = format!("h{}-{host}", (from + ahead) % switches);
                simulator.send_by(&format!("s{from}"), &to, port);
            }
        }
    }
    simulator
}
