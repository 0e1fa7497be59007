//! Fat trees, all at 4xHDR. The first node of each is a switch, and hosts count from `host1`.

use crate::Topology;

const RATE: &str = "4xHDR";

impl Topology {
    /// Two spines, three leaves and twelve hosts: `two_level(2, 3, 4)`.
    pub fn small() -> Self {
        Self::two_level(2, 3, 4)
    }

    /// Switches `spine1`… and `leaf1`…, with a cable from each leaf to each spine.
    ///
    /// A leaf has its hosts from port 1 up, and then the spines. Port N of a spine leads to leaf N.
    /// The last two ports of each switch are free.
    pub fn two_level(spines: u8, leaves: u8, hosts_per_leaf: u8) -> Self {
        let mut tree = Self::default();
        let tops: Vec<_> =
            (1..=spines).map(|n| tree.switch(&format!("spine{n}"), leaves + 2)).collect();
        let mut hosts = 1..;
        for n in 1..=leaves {
            let leaf = tree.switch(&format!("leaf{n}"), hosts_per_leaf + spines + 2);
            for (port, host) in (1..=hosts_per_leaf).zip(&mut hosts) {
                let host = tree.ca(&format!("host{host}"), 1);
                tree.cable((leaf, port), (host, 1), RATE);
            }
            for (&spine, port) in tops.iter().zip(hosts_per_leaf + 1..) {
                tree.cable((leaf, port), (spine, n), RATE);
            }
        }
        tree
    }

    /// Switches `core1`…, `spine1`… and `leaf1`…, all with `radix` ports.
    ///
    /// Each pod has radix²/4 hosts, and there can be up to `radix` pods: 36 pods of radix 36 hold
    /// 11,664 hosts, and 40 of radix 64 hold 40,960.
    pub fn three_level(radix: u8, pods: u8) -> Self {
        let (mut tree, half) = (Self::default(), radix / 2);
        let cores: Vec<_> = (1..=usize::from(half).pow(2))
            .map(|n| tree.switch(&format!("core{n}"), radix))
            .collect();
        let mut hosts = 1..;
        for pod in 1..=pods {
            let mut row = |name: &str| -> Vec<_> {
                let numbers = (usize::from(pod - 1) * usize::from(half) + 1..).take(half.into());
                numbers.map(|n| tree.switch(&format!("{name}{n}"), radix)).collect()
            };
            let (spines, leaves) = (row("spine"), row("leaf"));
            for (&spine, cores) in spines.iter().zip(cores.chunks(half.into())) {
                for (&core, port) in cores.iter().zip(half + 1..=radix) {
                    tree.cable((spine, port), (core, pod), RATE);
                }
            }
            for (&leaf, down) in leaves.iter().zip(1..) {
                for (&spine, up) in spines.iter().zip(half + 1..=radix) {
                    tree.cable((leaf, up), (spine, down), RATE);
                }
                for (port, host) in (1..=half).zip(&mut hosts) {
                    let host = tree.ca(&format!("host{host}"), 1);
                    tree.cable((leaf, port), (host, 1), RATE);
                }
            }
        }
        tree
    }
}
