//! libibumad's C interface, loaded at run time.
//!
//! Nothing is linked, so a build needs neither the library nor its headers. [`Umad::new`] loads
//! [`LIBRARY`] and resolves the functions, all of which rdma-core 44 has. Most programs want the
//! safe `ibmad` crate instead.
//!
//! `bindings.rs` is bindgen's output; `make bindings` writes it again.

#![allow(non_camel_case_types, unsafe_op_in_unsafe_fn, clippy::all)]

/// The name under which the dynamic loader finds libibumad.
pub const LIBRARY: &str = "libibumad.so.3";

include!("bindings.rs");
