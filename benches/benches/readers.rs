//! Time and peak heap of each format's reader, at about the size of Selene and at ten times that.

use std::fmt::Write;
use std::hint::black_box;
use std::time::Instant;

use benches::median;
use ibfabric::format::{LinkInfo, port_lines};
use ibfabric::sim::Simulator;
use ibfabric::{Fabric, Node, Options, Scanner};
use rigs::Topology;

const ROUNDS: usize = 7;

/// A file, and the fabric that it is added to if it holds only tables.
struct Input {
    text: String,
    onto: Option<Fabric>,
}

impl Input {
    fn read(&self) {
        let bytes = self.text.as_bytes();
        black_box(match &self.onto {
            Some(fabric) => fabric.clone().routes_from_bytes(bytes).unwrap(),
            None => Fabric::from_bytes(bytes).unwrap(),
        });
    }

    fn megabytes(&self) -> f64 {
        self.text.len() as f64 / 1e6
    }
}

fn fat_tree(radix: u8) -> Fabric {
    Fabric::from_bytes(Topology::three_level(radix, radix).to_string().as_bytes()).unwrap()
}

fn surveyed(radix: u8) -> Fabric {
    let simulator = Simulator::new(fat_tree(radix)).unwrap();
    Scanner::simulate(simulator, Options::default()).unwrap().survey().unwrap()
}

fn netlist(node: Node<'_>) -> String {
    let kind = if node.is_switch() { "Switch" } else { "Hca" };
    let mut text = format!("\n{kind} {} \"{node}\"\n", node.num_ports());
    for (port, peer) in node.ports().filter_map(|port| Some((port, port.peer()?))) {
        writeln!(text, "[{}] \"{}\"[{}]", port.number(), peer.node(), peer.number()).unwrap();
    }
    text
}

/// As `dump_fts -n` prints them. The reader does not care where they lead.
fn tables(fabric: Fabric) -> Input {
    let (top, mut text) = (fabric.nodes().len(), String::new());
    let rows: String = (1..=top).map(|lid| format!("{lid:#06x} {:03} \n", 1 + lid % 4)).collect();
    for switch in fabric.switches() {
        let (lid, guid) = (switch.lid().unwrap(), switch.guid());
        writeln!(text, "Unicast lids [0x0-{top:#x}] of switch Lid {lid} guid {guid} ({switch}):")
            .unwrap();
        writeln!(text, "{rows}{top} valid lids dumped ").unwrap();
    }
    Input { text, onto: Some(fabric) }
}

fn report(name: &str, inputs: [Input; 2]) {
    let mut seconds = [vec![], vec![]];
    for _ in 0..ROUNDS {
        for (input, seconds) in inputs.iter().zip(&mut seconds) {
            let start = Instant::now();
            input.read();
            seconds.push(start.elapsed().as_secs_f64());
        }
    }
    let [small, large] = inputs.each_ref().map(Input::megabytes);
    let growth = large / small;
    print!("| {name} | {small:.1} MB | {large:.0} MB ");

    // A shared machine changes its pace between rounds, so each has a ratio of its own.
    let ratio = median(seconds[0].iter().zip(&seconds[1]).map(|(a, b)| b / a / growth).collect());
    let [small, large] = seconds.map(median);
    print!("| {small:.3} s | {large:.2} s | {ratio:.2} ");

    let heap = |input: &Input| allocation_counter::measure(|| input.read()).bytes_max as f64 / 1e6;
    let [small, large] = inputs.each_ref().map(heap);
    println!("| {small:.1} MB | {large:.0} MB | {:.2} |", large / small / growth);
}

fn main() {
    // `cargo test` only tries it.
    let is_real = std::env::args().any(|arg| arg == "--bench");
    let fabrics = if is_real { [26, 56] } else { [4, 8] }.map(surveyed);
    let each = |write: &dyn Fn(&Fabric) -> String| {
        fabrics.each_ref().map(|fabric| Input { text: write(fabric), onto: None })
    };
    let by_node = |write: &dyn Fn(Node<'_>) -> String| each(&|it| it.nodes().map(write).collect());

    println!("| Format | File | Ten times | Time | Ten times | Ratio | Heap | Ten times | Ratio |");
    println!("|---|---|---|---|---|---|---|---|---|");
    report("`ibdiagnet2.db_csv`", each(&|fabric| rigs::db_csv(fabric, 0, false)));
    report("`ibnetdiscover -p`", by_node(&|node| port_lines(node).to_string()));
    let links = LinkInfo::default();
    report("`iblinkinfo`", by_node(&|node| links.node(node).to_string()));
    report("`iblinkinfo -l`", by_node(&|node| links.one_line(true).node(node).to_string()));
    report("Netlist", by_node(&netlist));
    // Tables grow with the square of a fabric.
    report("`dump_fts -n`", if is_real { [24, 40] } else { [4, 8] }.map(fat_tree).map(tables));
}
