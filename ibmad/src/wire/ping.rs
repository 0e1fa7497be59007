//! The vendor class that `ibping` speaks.

use super::node::until_nul;
use super::{Class, Mad, Method, Status};

const OPENIB_OUI: [u8; 3] = [0x00, 0x14, 0x05];

/// The answer to a ping: the server's host name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pong<'a>(&'a [u8]);

impl<'a> Pong<'a> {
    /// Reads a whole reply, unless it is too short.
    pub fn of(message: &'a [u8]) -> Option<Self> {
        Some(Self(until_nul(message.get(Class::PING.data_offset()..)?)))
    }

    /// The name that the server gave: arbitrary bytes.
    pub fn host_name(self) -> &'a [u8] {
        self.0
    }
}

impl Mad {
    /// A ping.
    pub fn ping() -> Self {
        let mut mad = Self::new(Class::PING, 1, Method::GET, 0, 0);
        mad.bytes_mut()[37..40].copy_from_slice(&OPENIB_OUI);
        mad
    }

    /// The answer to this MAD, if it is a ping. A long name is cut, to leave room for a NUL.
    #[doc(hidden)]
    pub fn pong(&self, host_name: &[u8]) -> Option<Self> {
        let header = self.header();
        let is_ping = header.class() == Class::PING && header.method() == Method::GET;
        (is_ping && self.oui() == Some(OPENIB_OUI)).then(|| {
            let mut pong = self.reply(Status::OK);
            let data = pong.data_mut();
            let len = host_name.len().min(data.len() - 1);
            data.fill(0);
            data[..len].copy_from_slice(&host_name[..len]);
            pong
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pong_holds_the_name_at_byte_40() {
        let pong = Mad::ping().pong(b"node01").unwrap();
        assert_eq!(pong.bytes()[..4], [1, 0x32, 1, 0x81]);
        assert_eq!(pong.bytes()[36..47], *b"\0\0\x14\x05node01\0");
        assert_eq!(Pong::of(pong.bytes()).unwrap().host_name(), b"node01");
        assert_eq!(pong.pong(b"again"), None);
        assert_eq!(Mad::ping().pong(&[b'x'; 300]).unwrap().bytes()[254..], [b'x', 0]);
    }
}
