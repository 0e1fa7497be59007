//! A client's settings.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crate::{Cancel, Keys};

/// Which port a [`Client`](crate::Client) opens, and how it sends. The defaults are gentle enough
/// for a fabric in production.
///
/// ```
/// # use std::time::Duration;
/// let options = ibmad::Options::default().device("mlx5_0").timeout(Duration::from_secs(1));
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Options {
    pub(crate) device: Option<String>,
    pub(crate) port: Option<u8>,
    pub(crate) needs_smps: bool,
    pub(crate) timeout: Duration,
    pub(crate) attempts: u8,
    pub(crate) smp_window: usize,
    pub(crate) m_key: Secret,
    pub(crate) m_keys: Option<Arc<Keys>>,
    pub(crate) pm_keys: Option<Arc<Keys>>,
    pub(crate) vs_keys: Option<Arc<Keys>>,
    pub(crate) sl: u8,
    pub(crate) pkey_index: Option<u16>,
    pub(crate) cancel: Cancel,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            device: None,
            port: None,
            needs_smps: true,
            timeout: Duration::from_millis(500),
            attempts: 3,
            smp_window: 8,
            m_key: Secret(0),
            m_keys: None,
            pm_keys: None,
            vs_keys: None,
            sl: 0,
            pkey_index: None,
            cancel: Cancel::default(),
        }
    }
}

impl Options {
    /// The most requests that can be in flight.
    pub const MAX_WINDOW: usize = 128;

    /// Uses this device, such as `mlx5_0`, and no other. By default, the first with a usable port.
    pub fn device(self, name: impl Into<String>) -> Self {
        Self { device: Some(name.into()), ..self }
    }

    /// Uses this port of the device. Only a switch has a port 0.
    /// By default, the first that is usable.
    pub fn port(self, number: u8) -> Self {
        Self { port: Some(number), ..self }
    }

    /// With `false`, also accepts a port that cannot send SMPs, such as a virtual function's.
    /// Such a port still carries the other classes.
    pub fn needs_smps(self, needs_smps: bool) -> Self {
        Self { needs_smps, ..self }
    }

    /// How long each attempt waits: from 1 ms to an hour, 500 ms by default. The subnet
    /// administrator gets four times as long.
    pub fn timeout(self, timeout: Duration) -> Self {
        let timeout = timeout.clamp(Duration::from_millis(1), Duration::from_secs(3600));
        Self { timeout, ..self }
    }

    /// How often a request is sent before it fails: at least once, 3 times by default.
    pub fn attempts(self, attempts: u8) -> Self {
        Self { attempts: attempts.max(1), ..self }
    }

    /// How many SMPs are in flight: from 1 to [`MAX_WINDOW`](Self::MAX_WINDOW), 8 by default.
    /// SMPs have no flow control, so a large window can lose the subnet manager's too.
    pub fn smp_window(self, smps: usize) -> Self {
        Self { smp_window: smps.clamp(1, Self::MAX_WINDOW), ..self }
    }

    /// The M_Key of a protected fabric.
    pub fn m_key(self, key: u64) -> Self {
        Self { m_key: Secret(key), ..self }
    }

    /// The M_Key of each port. One that has none among them gets the [shared one](Self::m_key).
    pub fn m_keys(self, keys: Keys) -> Self {
        Self { m_keys: Some(keys.into()), ..self }
    }

    /// The key of each port's performance agent.
    pub fn pm_keys(self, keys: Keys) -> Self {
        Self { pm_keys: Some(keys.into()), ..self }
    }

    /// The key of each port's agent for Mellanox's vendor class, 0x0A.
    pub fn vs_keys(self, keys: Keys) -> Self {
        Self { vs_keys: Some(keys.into()), ..self }
    }

    /// The service level, from 0 to 15, of all but SMPs and SA queries. 0 by default.
    pub fn sl(self, sl: u8) -> Self {
        Self { sl: sl.min(15), ..self }
    }

    /// The entry of the local P_Key table for all but SMPs. By default, the one that holds the
    /// default partition.
    pub fn pkey_index(self, index: u16) -> Self {
        Self { pkey_index: Some(index), ..self }
    }

    /// The flag that stops the client.
    pub fn cancel(self, cancel: Cancel) -> Self {
        Self { cancel, ..self }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Secret(pub(crate) u64);

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("<hidden>")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn debug_hides_the_m_key() {
        let shown = |key| format!("{:?}", Options::default().m_key(key));
        assert_eq!(shown(0x1234), shown(0));
    }
}
