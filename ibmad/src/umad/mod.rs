//! Local ports, and the real [`Transport`](crate::Transport), through libibumad.
//!
//! The library is loaded on first use, so a program starts on a machine that lacks it.

mod choice;
#[allow(unsafe_code)]
mod ffi;
mod local;
mod lock;
mod no_port;
#[doc(hidden)]
pub mod sysfs;
mod transport;

pub(crate) use choice::{Candidate, candidates};
pub use local::{LocalDevice, LocalPort, UnreadableDevice, devices};
pub use no_port::NoPort;
pub(crate) use no_port::Reason;
pub use transport::UmadTransport;
