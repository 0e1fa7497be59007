//! What a later release's file holds, and this release does not understand.
//!
//! It is kept as text, so that saving the fabric again loses nothing.

use std::sync::Arc;

use super::{Section, without_ids};
use crate::model::{Cause, Fabric, Printable};

#[derive(Clone, Debug, Default)]
pub(crate) struct Unknown {
    /// The name and the JSON of each section.
    pub(crate) sections: Vec<(String, Arc<str>)>,
    pub(crate) gaps: Vec<UnknownGap>,
}

/// Something that a file says is missing. It could be anything, so no verdict is whole.
#[derive(Clone, Debug)]
pub(crate) struct UnknownGap {
    /// Safe for a terminal.
    pub(crate) message: String,
    /// The JSON of its record, if it came as one.
    pub(crate) record: Option<String>,
}

impl UnknownGap {
    /// A file says that it is incomplete, and nothing that this release reads shows why.
    pub(crate) fn unexplained() -> Self {
        let message = "the file is marked incomplete, for a reason that this release does not know";
        Self { message: message.into(), record: None }
    }

    /// A later release could not read an attribute that this one never asks for.
    pub(crate) fn of_attribute(attribute: &str, cause: Cause) -> Self {
        let attribute = Printable(attribute);
        let message =
            format!("cannot read {attribute:.64}, which this release does not know: {cause}");
        Self { message, record: None }
    }
}

/// The record's spacing and escapes may differ from one file to the next.
impl PartialEq for UnknownGap {
    fn eq(&self, other: &Self) -> bool {
        self.message == other.message
    }
}

/// Sections that nothing here can read are no facts of the fabric.
impl PartialEq for Unknown {
    fn eq(&self, other: &Self) -> bool {
        self.gaps == other.gaps
    }
}

// Its text knows nodes by GUID.
without_ids!(Unknown);

impl Section for Unknown {
    fn is_complete(&self) -> bool {
        self.gaps.is_empty()
    }
}

impl Fabric {
    /// What a file of a later release says is missing, where that is no [`Gap`](crate::Gap) that this
    /// release knows: a sentence for each. With any, the fabric is not
    /// [complete](Self::is_complete).
    pub fn unknown_gaps(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.sections.unknown.gaps.iter().map(|gap| gap.message.as_str())
    }
}
