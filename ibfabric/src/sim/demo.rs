//! The built-in fabric.

use ibmad::wire::{Rate, Speed, Width};

use super::Simulator;
use crate::model::{Counter, Fabric, FabricBuilder, PortId, Version};

const HOSTS_PER_LEAF: u8 = 18;
const UPLINKS_PER_LEAF: u8 = 4;
const ONE_LANE_HOST: u8 = 29;

impl Simulator {
    /// A small HDR cluster: `spine1` above `leaf1` and `leaf2`, and `node01` to `node36`.
    /// It is seen from `node01`.
    ///
    /// The cable on port 4 of `leaf1` is gaining symbol errors, port 21 of `leaf2` has a counter
    /// that saturated long ago, `node29` has one lane of four, and three hosts are sending to three
    /// others. Only the physical layer shows that `node17` has old firmware, and that the cable of
    /// `node31` has a high bit error rate.
    pub fn demo() -> Self {
        let mut demo = Self::new(topology()).expect("the demo has ports");
        demo.stage_counters();
        demo.stage_physical_layer();
        demo
    }

    fn demo_port(&self, node: &str, number: u8) -> PortId {
        let node = self.fabric.find(node).expect("the demo has that node");
        node.port(number).expect("the demo has that port").id()
    }

    fn stage_physical_layer(&mut self) {
        self.equip();
        let behind = self.fabric.port(self.demo_port("node17", 1)).node().id();
        if let Some(Ok(firmware)) = self.physical().firmware.get_mut(&behind) {
            firmware.version = Some(Version(20, 31, 1014));
        }
        // Twelve days at 200 Gb/s are 2e17 bits. On `leaf1`, the errors have only just begun.
        for (leaf, number, raw, ber, errors) in
            [("leaf2", 13, 4e-5, 3e-13, 62_208), ("leaf1", 4, 9e-6, 2e-16, 35)]
        {
            let port = self.demo_port(leaf, number);
            if let Some(Ok(counted)) = self.physical().bit_errors.get_mut(&port) {
                (counted.raw_ber, counted.effective_ber, counted.symbol_ber) =
                    (Some(raw), Some(ber), Some(ber));
                (counted.effective_errors, counted.symbol_errors) = (Some(errors), Some(errors));
            }
        }
    }

    fn stage_counters(&mut self) {
        let failing = self.demo_port("leaf1", 4);
        self.set_counter(failing, Counter::SymbolErrors, 35);
        self.grow_counter(failing, Counter::SymbolErrors, 2.0);

        let saturated = self.demo_port("leaf2", 21);
        self.set_counter(saturated, Counter::XmitDiscards, 0xffff);
        self.set_counter(saturated, Counter::InactiveDiscards, 0xffff);

        // From node07, node08 and node09 to the first hosts of leaf2, each by uplinks of its own.
        for (n, bytes_per_second) in [(1, 20e9), (2, 12e9), (3, 3e9)] {
            let host = format!("node{:02}", n + 6);
            let exits = [(&*host, 1), ("leaf1", 21 + n), ("spine1", 5 + n), ("leaf2", n)];
            for (node, number) in exits {
                self.send_traffic(self.demo_port(node, number), bytes_per_second);
            }
        }
    }
}

pub(crate) fn topology() -> Fabric {
    let mut builder = FabricBuilder::new();
    let leaves = [builder.switch("leaf1", 24), builder.switch("leaf2", 24)];
    let spine = builder.switch("spine1", 12);
    for (index, leaf) in (0..).zip(leaves) {
        for port in 1..=HOSTS_PER_LEAF {
            let number = index * HOSTS_PER_LEAF + port;
            let width = if number == ONE_LANE_HOST { Width::X1 } else { Width::X4 };
            builder.rate(Rate { width, speed: Speed::Hdr });
            builder.host(&format!("node{number:02} mlx5_0"), leaf, port);
        }
        for uplink in 1..=UPLINKS_PER_LEAF {
            builder.cable((leaf, 20 + uplink), (spine, index * UPLINKS_PER_LEAF + uplink));
        }
    }
    builder.topology()
}
