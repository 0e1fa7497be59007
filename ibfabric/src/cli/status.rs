//! The exit statuses.

pub(super) const HEALTHY: u8 = 0;
pub(super) const FAULT: u8 = 1;
pub(super) const COULD_NOT_RUN: u8 = 2;
pub(super) const INCOMPLETE: u8 = 3;
pub(super) const INTERRUPTED: u8 = 130;
pub(super) const TERMINATED: u8 = 143;

pub(super) const HELP: &str = "\
Exit status:
  0    Everything was read, and no fault was found
  1    A fault or a difference was found
  2    Could not run
  3    No fault was found, but part of the fabric could not be read
  130  Interrupted";

/// What a subcommand found, which decides the exit status.
#[derive(Clone, Copy)]
pub(super) struct Verdict {
    /// It found a fault or a difference.
    pub(super) fault: bool,
    /// It could read all that it wanted.
    pub(super) complete: bool,
}
