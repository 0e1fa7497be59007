//! Directed routes.

use std::fmt;
use std::str::FromStr;

use super::ParseError;

/// A directed route: the port by which an SMP leaves each node on its way.
///
/// It needs no LIDs, so it works without a subnet manager. It is written as the stock tools
/// write it: `0` is the local node, and `0,1,17` leaves by port 1 and then by port 17.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DrPath {
    len: u8,
    ports: [u8; Self::MAX_HOPS],
}

impl DrPath {
    /// The longest route that an SMP can hold.
    pub const MAX_HOPS: usize = 63;
    /// The route to the local node.
    pub const LOCAL: Self = Self { len: 0, ports: [0; Self::MAX_HOPS] };

    /// The route that leaves by these ports, unless they are too many.
    pub fn new(ports: &[u8]) -> Option<Self> {
        let mut path = Self::LOCAL;
        path.ports.get_mut(..ports.len())?.copy_from_slice(ports);
        path.len = ports.len() as u8;
        Some(path)
    }

    /// This route and one more hop, unless it would be too long.
    #[inline]
    pub fn then(mut self, port: u8) -> Option<Self> {
        *self.ports.get_mut(usize::from(self.len))? = port;
        self.len += 1;
        Some(self)
    }

    /// The port of each hop.
    #[inline]
    pub fn ports(&self) -> &[u8] {
        &self.ports[..self.len.into()]
    }

    /// The ports with zeros after them, as an SMP holds them.
    #[inline]
    pub(super) fn padded(&self) -> &[u8; Self::MAX_HOPS] {
        &self.ports
    }
}

impl Default for DrPath {
    fn default() -> Self {
        Self::LOCAL
    }
}

impl FromStr for DrPath {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let mut ports = text.split(',').map(|port| port.trim().parse::<u8>().ok());
        let local = (ports.next() == Some(Some(0))).then_some(Self::LOCAL);
        local
            .and_then(|local| ports.try_fold(local, |path, port| path.then(port?)))
            .ok_or(ParseError::expected("a directed route of at most 63 hops, such as 0,1,17"))
    }
}

impl fmt::Display for DrPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("0")?;
        self.ports().iter().try_for_each(|port| write!(f, ",{port}"))
    }
}

impl fmt::Debug for DrPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "DrPath({self})")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_and_writes_the_stock_notation() {
        let path: DrPath = "0, 1,200".parse().unwrap();
        assert_eq!(path.ports(), [1, 200]);
        assert_eq!(path.to_string(), "0,1,200");
        assert_eq!("0".parse(), Ok(DrPath::LOCAL));
        for bad in ["", "1,2", "0,", "0,256", "0,x"] {
            assert!(bad.parse::<DrPath>().is_err(), "{bad}");
        }
    }

    #[test]
    fn stops_at_63_hops() {
        assert_eq!(DrPath::new(&[1; 63]).unwrap().then(1), None);
        assert_eq!(DrPath::new(&[1; 64]), None);
    }
}
