//! The error for a host with no usable port.

use std::fmt;

use super::LocalPort;
use crate::Failure;
use crate::wire::PhysState;

/// Why a port was passed over.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Reason {
    Unreadable(String),
    NotInfiniBand(String),
    OmniPath,
    Bridge,
    NoSmi,
    NoLink(PhysState),
    NoPermission,
    NoUmadModule,
    NoUmadDevice,
    NotFoundByLibrary,
    Silent(Failure),
    Broken(String),
    ForkedFromIbsim,
}

impl Reason {
    fn cure(&self) -> &'static str {
        match self {
            Self::Unreadable(_) | Self::Broken(_) => "Look for the driver's messages in dmesg.",
            Self::ForkedFromIbsim => "Start this process anew, instead of by a fork.",
            Self::NotInfiniBand(_) => {
                "RoCE has no subnet management: run this on a host with an InfiniBand port."
            }
            Self::OmniPath => {
                "Omni-Path has MADs of its own, and its own tools, such as opareport."
            }
            Self::Bridge => "To read the subnet of the NVSwitches, name one of these devices.",
            Self::NoSmi => {
                "Use the physical function, not a virtual one. On a multi-plane adapter, create \
                 its SMI device: rdma dev add smi0 type SMI parent DEVICE"
            }
            Self::NoLink(_) => "Check the cable, and that the port at its other end is enabled.",
            Self::NoPermission => {
                "Run as root, or get read and write access to /dev/infiniband/umad*."
            }
            Self::NoUmadModule => "Load the kernel module: modprobe ib_umad",
            Self::NoUmadDevice => {
                "In a container, pass /dev/infiniband in. Otherwise: modprobe ib_umad"
            }
            Self::NotFoundByLibrary => {
                "Look for it in /sys/class/infiniband_mad. Before rdma-core 64, libibumad \
                 searches only umad0 to umad63."
            }
            Self::Silent(_) => {
                "If the fabric is protected, give its M_Key or its guid2mkey file. A virtual \
                 function cannot send SMPs."
            }
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unreadable(cause) => write!(f, "could not be read ({cause})"),
            Self::NotInfiniBand(layer) => write!(f, "its link layer is {layer}, not InfiniBand"),
            Self::OmniPath => f.write_str("it is an Omni-Path port, not InfiniBand"),
            Self::Bridge => f.write_str("it is an NVSwitch management bridge, not on the fabric"),
            Self::NoSmi => f.write_str("it cannot send SMPs, and no SMI device shares its GUID"),
            Self::NoLink(state) => write!(f, "it has no link ({state})"),
            Self::NoPermission => f.write_str("permission to open it was denied"),
            Self::NoUmadModule => f.write_str("the kernel module ib_umad is not loaded"),
            Self::NoUmadDevice => f.write_str("it has no device file in /dev/infiniband"),
            Self::NotFoundByLibrary => f.write_str("libibumad finds no umad device for it"),
            Self::Silent(failure) => write!(f, "an SMP to the port itself failed ({failure})"),
            Self::Broken(cause) => f.write_str(cause),
            Self::ForkedFromIbsim => {
                f.write_str("ibsim serves only the process that first used it")
            }
        }
    }
}

/// No local port can be used. `Display` lists each, why it was passed over, and the cures.
#[derive(Clone, Debug, Default)]
pub struct NoPort {
    /// The device or port that was asked for, if any.
    pub(super) wanted: Option<String>,
    /// The names of all ports, for when none is the one asked for.
    pub(super) present: Vec<String>,
    pub(super) passed_over: Vec<(String, Reason)>,
}

impl NoPort {
    pub(crate) fn pass_over(&mut self, port: &LocalPort, reason: Reason) {
        self.passed_over.push((port.to_string(), reason));
    }

    /// Whether a port was passed over only for lack of permission.
    pub fn is_permission_denied(&self) -> bool {
        self.passed_over.iter().any(|(_, reason)| *reason == Reason::NoPermission)
    }
}

impl fmt::Display for NoPort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.passed_over.is_empty() {
            return match &self.wanted {
                Some(wanted) if !self.present.is_empty() => {
                    write!(f, "this host has no {wanted}; it has {}", self.present.join(", "))
                }
                _ => f.write_str(
                    "this host has no InfiniBand device\n\
                     If it has an adapter, load its driver (modprobe mlx5_ib) and look in dmesg.",
                ),
            };
        }
        f.write_str("no usable InfiniBand port")?;
        let mut cures = Vec::new();
        for (port, reason) in &self.passed_over {
            write!(f, "\n  {port}: {reason}")?;
            if !cures.contains(&reason.cure()) {
                cures.push(reason.cure());
            }
        }
        // The ports that came closest to working were tried last.
        cures.iter().rev().try_for_each(|cure| write!(f, "\n{cure}"))
    }
}
