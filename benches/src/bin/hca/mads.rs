//! Round trips, and throughput against the window.

use std::time::Instant;

use benches::median;
use ibfabric::{DrPath, Fabric, Node, Options, Port};
use ibmad::wire::{NodeInfo, PortCounters};
use ibmad::{Client, Request};

use crate::Result;

const ROUND_TRIPS: usize = 101;
/// Each window is tried with this many SMPs, spread over at most `DEVICES`.
const BURST: usize = 2000;
const DEVICES: usize = 128;
/// No wider, as the subnet manager's SMPs share the same small buffers.
const WINDOWS: [usize; 5] = [1, 2, 4, 8, 16];

/// A node, by the port at which a route to it arrives.
struct Device<'a> {
    route: DrPath,
    port: Port<'a>,
}

/// The local node, its neighbour and a sample of the rest, nearest first.
fn devices(fabric: &Fabric) -> Vec<Device<'_>> {
    let local = fabric.local_port().expect("a discovery has a local port").node();
    let sample = fabric.nodes().step_by(fabric.nodes().len().div_ceil(DEVICES));
    let device = |node: Node<'_>| {
        let exits = fabric.shortest_path(local, node)?.into_iter().map(Port::number);
        let route = DrPath::new(&exits.collect::<Vec<_>>())?;
        Some(Device { route, port: fabric.follow(&route)? })
    };
    let nodes = [local].into_iter().chain(local.neighbors().into_iter().take(1)).chain(sample);
    let mut devices: Vec<_> = nodes.filter_map(device).collect();
    devices.sort_by_key(|device| (device.route.ports().len(), device.port.id()));
    devices.dedup_by_key(|device| device.port.id());
    devices
}

pub(crate) fn round_trips(fabric: &Fabric, options: &Options, is_routed: bool) -> Result<()> {
    let mut client = Client::open(options.clone())?;
    let mut time = |request: Request| {
        let microseconds = (0..ROUND_TRIPS).map(|_| {
            let start = Instant::now();
            client.call(request).map(|_| start.elapsed().as_secs_f64() * 1e6)
        });
        match microseconds.collect() {
            Ok(all) => format!("{:.0} µs", median(all)),
            Err(error) => format!("failed: {error}"),
        }
    };

    println!("\n| Round trip to | Device ID | Hops | SMP | PerfMgt |\n|---|---|---|---|---|");
    let mut devices = devices(fabric);
    devices.dedup_by_key(|device| device.route.ports().len());
    for Device { route, port } in devices {
        let (kind, id) = (port.node().kind(), port.node().device_id().unwrap_or(0));
        let smp = time(Request::get::<NodeInfo>(route, 0));
        let perf = match port.lid().filter(|lid| is_routed && lid.is_unicast()) {
            Some(lid) => time(Request::perf::<PortCounters>(lid, port.number().max(1))),
            None => "no LID".into(),
        };
        println!("| {kind} | {id:#06x} | {} | {smp} | {perf} |", route.ports().len());
    }
    Ok(())
}

pub(crate) fn throughput(fabric: &Fabric, options: &Options) -> Result<()> {
    let devices = devices(fabric);
    let requests = devices.iter().map(|device| Request::get::<NodeInfo>(device.route, 0));
    let requests: Vec<_> = requests.cycle().take(BURST).collect();

    println!("\n| SMPs in flight | SMPs a second | Lost, of {BURST} |\n|---|---|---|");
    for window in WINDOWS {
        let mut client = Client::open(options.clone().smp_window(window))?;
        let (start, mut lost) = (Instant::now(), 0);
        client.for_each(&requests, |_, outcome| lost += usize::from(outcome.lost))?;
        println!("| {window} | {:.0} | {lost} |", BURST as f64 / start.elapsed().as_secs_f64());
    }
    Ok(())
}
