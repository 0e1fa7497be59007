//! InfiniBand management datagrams (MADs): a codec, a libibumad transport and a pipelined client.
//!
//! ```no_run
//! use ibmad::wire::{DrPath, NodeDescription, PortInfo};
//! use ibmad::{Client, Options};
//!
//! let mut client = Client::open(Options::default())?;
//! let switch: DrPath = "0,1".parse()?;
//! let name: NodeDescription = client.get(switch, 0)?;
//! let port: PortInfo = client.get(switch, 17)?;
//! println!("port 17 of {} is {}", name.to_string_lossy(), port.state());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`wire`] holds the formats, [`umad`] the local ports, and [`Client`] sends requests over any
//! [`Transport`]. To discover or diagnose a whole fabric, use the `ibfabric` crate.

pub mod wire;

mod cancel;
mod client;
#[doc(hidden)]
pub mod engine;
mod error;
mod keys;
mod options;
mod request;
mod transport;
pub mod umad;

pub use cancel::Cancel;
pub use client::Client;
pub use error::{Error, Failure, Result};
pub use keys::Keys;
pub use options::Options;
pub use request::{Request, Target};
#[doc(hidden)]
pub use transport::Sealed;
pub use transport::{Address, Grh, Received, Transport};
