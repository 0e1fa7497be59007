//! The section `probes`: tests of the cables that requests were lost on.

use super::Section;
use crate::model::Retries;

/// In the order of their ports. Only the last cable of each route is in doubt: the others were found
/// healthy.
pub(crate) type Probes = Vec<Retries>;

impl Section for Probes {
    /// A probe that is lost is a result too.
    fn is_complete(&self) -> bool {
        true
    }
}
