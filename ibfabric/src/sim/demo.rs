//! The built-in fabric.

use super::Simulator;
use super::sketch::Sketch;
use crate::Fabric;

const HOSTS_PER_LEAF: u8 = 18;
const UPLINKS_PER_LEAF: u8 = 4;

impl Simulator {
    /// A small HDR cluster: `spine1` above `leaf1` and `leaf2`, and `node01` to `node36`.
    /// It is seen from `node01`.
    pub fn demo() -> Self {
        Self::new(topology()).expect("the demo has ports")
    }
}

pub(crate) fn topology() -> Fabric {
    let mut sketch = Sketch::default();
    let leaves = ["leaf1", "leaf2"].map(|name| sketch.switch(name, 24));
    let spine = sketch.switch("spine1", 12);
    for (index, leaf) in (0..).zip(leaves) {
        for port in 1..=HOSTS_PER_LEAF {
            sketch.host(&format!("node{:02} mlx5_0", index * HOSTS_PER_LEAF + port), leaf, port);
        }
        for uplink in 1..=UPLINKS_PER_LEAF {
            sketch.cable((leaf, 20 + uplink), (spine, index * UPLINKS_PER_LEAF + uplink));
        }
    }
    sketch.finish()
}
