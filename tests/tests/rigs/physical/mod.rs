//! The physical layer, against vendstat, mstflint, libibmad and OpenSM's headers.

mod command;
mod framing;
mod layouts;
