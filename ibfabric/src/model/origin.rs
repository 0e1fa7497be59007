//! Where a fabric's facts came from.

use std::time::SystemTime;

use super::PortId;

/// Where, when and how a fabric was seen. `None` means that its source does not say.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Origin {
    /// The port from which it was seen: a CA's, or a switch's port 0.
    pub port: Option<PortId>,
    /// That port's device on its host, such as `mlx5_0`.
    pub device: Option<String>,
    /// The name of that host, by its kernel.
    pub host: Option<String>,
    /// When discovery began.
    pub time: Option<SystemTime>,
    /// Whether the simulator answered.
    pub simulated: bool,
    /// Whether every cable was probed from both ends, which is sure to show duplicate GUIDs.
    pub both_ends: bool,
    /// The limit on hops, if there was one.
    pub max_hops: Option<u8>,
    /// That host's other ports that lead to other subnets, such as `mlx5_2 port 1`. Only those are
    /// listed that the choice of a device and a port left open.
    pub other_subnets: Vec<String>,
}
