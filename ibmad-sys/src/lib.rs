//! libibumad's C interface, loaded at run time.
//!
//! Nothing is linked, so a build needs neither the library nor its headers. [`Umad::new`] loads
//! [`LIBRARY`] and resolves the functions, all of which rdma-core has since release 26. Most
//! programs want the safe `ibmad` crate instead, which also works with older releases.
//!
//! `bindings.rs` and `base.rs` are bindgen's output; `make bindings` writes them again.

#![allow(non_camel_case_types, unsafe_op_in_unsafe_fn, clippy::all)]

/// The name under which the dynamic loader finds libibumad.
pub const LIBRARY: &str = "libibumad.so.3";

include!("bindings.rs");

/// The functions that rdma-core has had since release 12. This is for `ibmad`, and may change.
#[doc(hidden)]
pub mod base {
    use super::{umad_ca_t, umad_port_t};

    include!("base.rs");
}
