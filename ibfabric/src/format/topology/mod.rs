//! `ibnetdiscover`'s topology files.
//!
//! We add two kinds of comment, so that a partial fabric is still partial when it is read back:
//!
//! ```text
//! # Hop limit: 2
//! # Gap: "S-0002c90300100000"[7] NodeInfo timeout 0,1,7
//! ```

mod assemble;
mod cursor;
mod line;
mod write;

#[cfg(test)]
mod tests;

pub(super) use assemble::read;
pub use write::topology;
