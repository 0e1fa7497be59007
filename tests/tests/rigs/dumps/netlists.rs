//! A netlist means to us what it means to ibsim.

use ibfabric::{Fabric, Node};
use rigs::Sim;

use super::load;

const MASKS: &str = r#"Switch 8 "edge" # "rack 1"
[1] "yew"
[2] "elm"[2] w=1
[3] "core"[3] w=16 s=7 e=0x6
[4] "core"[4] s=3

Hca 1 "yew"
[1] "edge"

Hca 2 "elm"
[2] "edge"[2] w=3

caguid=0x500000
Hca 2 "oak"
[1] "core"[1]

speed=7
width=31
Switch 8 "core"
[1] "oak"
[2] "fir"
[3] "edge"[3] e=3
[4] "edge"[4]

Ca 1 "fir"
[1] "core"[2]
"#;

fn nodes(fabric: &Fabric) -> Vec<String> {
    let line = |node: Node| {
        let peers = node.ports().map(|port| port.peer().map(|peer| peer.to_string()));
        format!("{node:?} {} {:?}", node.kind(), Vec::from_iter(peers))
    };
    fabric.nodes().map(line).collect()
}

#[test]
fn nodes_have_the_names_guids_and_cables_that_ibsim_gives_them() {
    for netlist in [MASKS, crate::routes::RING5, crate::routes::TREE] {
        let stock = load(&Sim::start(netlist).command("ibnetdiscover").run().ok());
        assert_eq!(nodes(&load(netlist)), nodes(&stock));
    }
}

#[test]
fn masks_give_the_rates_that_ibsim_gives() {
    let stock = load(&Sim::start(MASKS).command("ibnetdiscover").run().ok());
    let rates = |it: &Fabric| Vec::from_iter(it.links().map(|it| it.rate().unwrap().to_string()));
    assert_eq!(rates(&load(MASKS)), rates(&stock));
    assert_eq!(rates(&stock), ["4xSDR", "12xQDR", "2xEDR", "4xDDR", "4xSDR", "1xSDR"]);
}
