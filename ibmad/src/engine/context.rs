//! What a client's runs share.

use std::time::Duration;

use super::timing::Timing;
use crate::wire::{self, Class, Gid, PKey};
use crate::{Options, Request};

#[derive(Debug)]
pub(crate) struct Context {
    pub(crate) options: Options,
    /// The local P_Key table, once something routed by LID has needed it.
    pub(crate) pkeys: Vec<PKey>,
    /// The local port's.
    pub(crate) gid: Gid,
    /// Counts attempts, so that a reply to an old one matches nothing.
    attempts: u32,
    pub(super) timing: Timing,
}

impl Context {
    pub(crate) fn new(options: Options) -> Self {
        let timing = Timing::new(options.timeout);
        Self { options, pkeys: Vec::new(), gid: Gid::default(), attempts: 0, timing }
    }

    pub(crate) fn pkey_index(&self, pkey: PKey) -> Option<u16> {
        // Full membership first: two limited members cannot talk.
        let find = |key| self.pkeys.iter().position(|&entry| entry == PKey(key));
        Some(find(pkey.0 | 0x8000).or_else(|| find(pkey.partition()))? as u16)
    }

    pub(crate) fn usual_pkey_index(&self) -> u16 {
        self.options.pkey_index.or_else(|| self.pkey_index(PKey::DEFAULT)).unwrap_or(0)
    }

    /// A transaction ID that no earlier attempt has had. Its low byte is the flight's slot.
    #[inline]
    pub(super) fn fresh_tid(&mut self, slot: u8) -> u64 {
        self.attempts = self.attempts.wrapping_add(1);
        (self.attempts << 8 | u32::from(slot)).into()
    }

    /// Adds what a request has left to the client: its key, its service level and its P_Key.
    #[inline]
    pub(super) fn fill_in(&self, request: &mut Request) {
        let key = self.key(request);
        if key != 0 {
            request.mad.set_m_key(key);
        }
        request.address.sl.get_or_insert(self.options.sl);
        request.address.pkey_index.get_or_insert_with(|| self.usual_pkey_index());
    }

    /// The key that a request is to carry, or 0.
    #[inline]
    fn key(&self, request: &Request) -> u64 {
        let (keys, shared) = match request.class() {
            class if class.is_smp() => (&self.options.m_keys, self.options.m_key.0),
            Class::PERF => (&self.options.pm_keys, 0),
            wire::vendor::CLASS => (&self.options.vs_keys, 0),
            _ => return 0,
        };
        keys.as_ref().and_then(|keys| keys.of(request, self.gid.guid())).unwrap_or(shared)
    }

    pub(crate) fn timeout(&self, request: &Request) -> Duration {
        self.options.timeout * if request.class() == Class::SA { 4 } else { 1 }
    }
}
