//! What a collector works with: a client, and someone to tell of its progress.

use ibmad::Client;

pub(crate) struct Sender {
    pub(crate) client: Client,
    pub(crate) progress: Reporter,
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
pub(crate) struct Reporter(Option<Box<dyn FnMut(Progress) + Send>>);

impl Reporter {
    pub(crate) fn new(callback: impl FnMut(Progress) + Send + 'static) -> Self {
        Self(Some(Box::new(callback)))
    }

    #[inline]
    pub(super) fn report(&mut self, what: &'static str, done: usize, total: Option<usize>) {
        if let Some(callback) = &mut self.0 {
            callback(Progress { what, done, total });
        }
    }
}
