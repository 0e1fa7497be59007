//! The owner of a local port.

use std::fmt;
use std::sync::Arc;

use ibmad::{Cancel, Client, Options};

use crate::sim::Simulator;
use crate::{NameMap, Result};

/// Owns a local port, and collects facts through it. It only reads, unless told to clear counters.
pub struct Scanner {
    pub(super) client: Client,
    pub(super) names: Arc<NameMap>,
    pub(super) progress: Reporter,
    pub(super) counters: super::counters::Memory,
}

/// How far a long call has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// What is being counted, such as `nodes found`.
    pub what: &'static str,
    /// How many are done.
    pub done: usize,
    /// How many there are, if that is known.
    pub total: Option<usize>,
}

/// Tells the user's callback of progress, if there is one.
#[derive(Default)]
pub(super) struct Reporter(Option<Box<dyn FnMut(Progress) + Send>>);

impl Reporter {
    #[inline]
    pub(super) fn report(&mut self, what: &'static str, done: usize, total: Option<usize>) {
        if let Some(callback) = &mut self.0 {
            callback(Progress { what, done, total });
        }
    }
}

impl Scanner {
    /// Opens a local port through libibumad: the one that the options name, or else the first
    /// InfiniBand port that can send SMPs. This usually needs root.
    pub fn open(options: Options) -> Result<Self> {
        Ok(Client::open(options)?.into())
    }

    /// Attaches to a simulator instead of a real port.
    pub fn simulate(simulator: Simulator, options: Options) -> Result<Self> {
        Ok(Client::new(simulator, options)?.into())
    }

    /// Names the nodes of each fabric that it discovers by this map.
    #[must_use]
    pub fn with_names(self, names: impl Into<Arc<NameMap>>) -> Self {
        Self { names: names.into(), ..self }
    }

    /// Calls `report` at each step of a long call, so it should return quickly.
    #[must_use]
    pub fn on_progress(self, report: impl FnMut(Progress) + Send + 'static) -> Self {
        Self { progress: Reporter(Some(Box::new(report))), ..self }
    }

    /// The flag that stops this scanner from another thread.
    pub fn cancel_handle(&self) -> Cancel {
        self.client.cancel_handle()
    }

    /// The client underneath, for single MADs.
    pub fn client(&mut self) -> &mut Client {
        &mut self.client
    }
}

impl From<Client> for Scanner {
    fn from(client: Client) -> Self {
        Self {
            client,
            names: Arc::default(),
            progress: Reporter::default(),
            counters: Default::default(),
        }
    }
}

impl fmt::Debug for Scanner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Scanner").field(&self.client).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fabric_says_that_it_is_simulated_however_its_scanner_was_made() {
        let mut scanner =
            Scanner::from(Client::new(Simulator::demo(), Options::default()).unwrap());
        assert!(scanner.discover().unwrap().origin().simulated);
    }
}
